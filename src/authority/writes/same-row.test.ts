import { expect, test } from "vitest";
import { CLOSE, DELETE, openTrackerWrites, update } from "../../../test/support/tracker-writes.ts";
import { fingerprintOf } from "./same-row.ts";

test("a write is the same one however its arguments are spelled", async () => {
  const { stage } = await openTrackerWrites();
  const first = await stage(...update({ title: "7", state: "closed" }));
  expect((await stage(...update({ state: "closed", title: "7" }, { number: "2" }))).id).toBe(first.id);
  expect((await stage(...update({ title: "8", state: "closed" }))).id).not.toBe(first.id);

  const form = (id, boundary, text) =>
    fingerprintOf(
      id,
      "t_upload",
      {},
      {
        type: "http",
        method: "POST",
        url: "/",
        headers: { key: id, "content-type": `multipart/form-data; boundary=${boundary}` },
        body: `--${boundary}\r\n${text}`,
      },
    );
  expect(form("apr_1", "b1", "one")).toBe(form("apr_2", "b2", "one"));
  expect(form("apr_1", "b1", "one")).not.toBe(form("apr_2", "b2", "two"));
});

test("a lost write takes no credit for a later one that did the same", async () => {
  const { write, show, answerWrites, ticket } = await openTrackerWrites();
  answerWrites(504);
  const [closing, renaming] = [await write(...CLOSE), await write(...update({ title: "Lost" }, { number: 3 }))];
  answerWrites();
  const later = await write(...update({ state: "closed", title: "Again" }));
  expect(ticket.state).toBe("closed");
  expect(await show(closing)).toMatchObject({ state: "outcome_unknown", note: expect.stringContaining(later.id) });
  expect((await show(renaming)).note).not.toContain(later.id);
});

test("the person's own write to other fields is no reason to ask again, unless the next one deletes", async () => {
  const { stage, approve } = await openTrackerWrites();
  const writes = [CLOSE, update({ title: "A" }), update({ title: "B" }), DELETE];
  const staged = [];
  for (const each of writes) staged.push(await stage(...each));
  const states = [];
  for (const approval of staged) states.push((await approve(approval)).approval.state);
  expect(states).toEqual(["verified", "verified", "staged", "staged"]);
});

test("a write that the source took and a read does not show is marked, until one does", async () => {
  const { write, show, api, ticket } = await openTrackerWrites();
  api.intercept = ({ method }) => (method === "PATCH" ? { ...ticket, state: "closed" } : undefined);
  const lagging = await write(...CLOSE);
  expect(lagging).toMatchObject({ state: "executed", contradicted: true });
  ticket.state = "closed";
  const caughtUp = await show(lagging);
  expect([caughtUp.state, caughtUp.contradicted]).toEqual(["verified", undefined]);
});

test("a process that lacks the token's variable leaves the approval staged", async () => {
  const { stage, approve, env, sent, run } = await openTrackerWrites();
  const [approval, token] = [await stage(...CLOSE), env.TOKEN];
  delete env.TOKEN;
  expect(await approve(approval)).toMatchObject({ error: { code: "no_credential" }, approval: { state: "staged" } });
  expect(sent()).toEqual([]);
  env.TOKEN = token;
  expect((await approve(approval)).approval.state).toBe("verified");
  expect((await run("activity", "--since", "2h", "--action", "approve")).receipts).toHaveLength(1);
});
