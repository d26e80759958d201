import { expect, test } from "vitest";
import { CLOSE, CREATE, openTrackerWrites, update } from "../../../test/support/tracker-writes.ts";

test("a lost update is settled by a read, however often the person looked before the source caught up", async () => {
  const { app, call, clock, write, show, story, answerWrites, ticket, sent, sql } = await openTrackerWrites({
    synced: true,
  });
  answerWrites(504);
  const lost = await write(...CLOSE);
  expect(lost).toMatchObject({ state: "outcome_unknown", proof: "none", problem: { code: "outcome_unknown" } });
  for (let looks = 0; looks < 5; looks++)
    expect(await show(lost)).toMatchObject({
      state: "outcome_unknown",
      note: 'A read shows state as "open", not "closed".',
    });

  ticket.state = "closed";
  clock.ahead = 300_000;
  app.approvals.keep();
  await expect.poll(async () => (await call("approvals.list")).approvals[0].state).toBe("verified");
  expect((await show(lost)).problem).toBeUndefined();
  expect((await story(lost)).slice(2)).toEqual(["execute outcome_unknown", "verify unconfirmed", "verify ok"]);
  expect((await sql(`SELECT state FROM t.tickets WHERE id = ${ticket.id}`)).rows).toEqual([{ state: "closed" }]);
  expect(sent()).toHaveLength(1);
});

test("a lost create is settled only by hand, once, and the mirror then shows it", async () => {
  const { api, call, write, show, story, answerWrites, sql } = await openTrackerWrites({ synced: true });
  answerWrites(504);
  const lost = await write(...CREATE);
  await show(lost);
  api.tickets.push({ id: 200, project: 1, number: 13, title: "New", state: "open", updated_at: new Date() });
  expect((await show(lost)).state).toBe("outcome_unknown");

  const settle = (outcome) => call("settle", { id: lost.id, outcome });
  await settle("executed");
  await expect
    .poll(async () => (await sql("SELECT id FROM t.tickets WHERE title = 'New'")).rows)
    .toEqual([{ id: 200 }]);
  expect((await settle("failed")).error.code).toBe("conflict");
  expect(await show(lost)).toMatchObject({
    state: "executed",
    proof: "by_hand",
    note: "You said that it took effect.",
  });
  expect((await story(lost)).at(-1)).toBe("settle ok");
});

test("a row that a read does not find never makes a write failed", async () => {
  const { api, call, clock, write, show, answerWrites, ticket } = await openTrackerWrites();
  api.intercept = ({ method }) => (method === "POST" ? { id: 200, number: 13, title: "New" } : undefined);
  const created = await write(...CREATE);
  answerWrites(500);
  const lost = await write(...CLOSE);
  api.tickets.splice(api.tickets.indexOf(ticket), 1);

  clock.ahead = 86_400_000;
  const note = expect.stringContaining("no proof of failure");
  expect(await show(created)).toMatchObject({ state: "executed", proof: "reply_only", note });
  expect(await show(lost)).toMatchObject({ state: "outcome_unknown", note });
  expect((await call("settle", { id: created.id, outcome: "failed" })).error.code).toBe("conflict");
});

test("a value that the source altered is not verified, and the note says what it holds", async () => {
  const { api, write, ticket } = await openTrackerWrites();
  api.intercept = ({ method }) => (method === "PATCH" ? Object.assign(ticket, { title: "A long" }) : undefined);
  expect(await write(...update({ title: "A long title" }))).toMatchObject({
    state: "executed",
    proof: "reply_only",
    note: 'A read shows title as "A long", not "A long title".',
  });
});
