import { expect, onTestFinished, test } from "vitest";
import { CLOSE, CREATE, DELETE, openTrackerWrites, update } from "../../../test/support/tracker-writes.ts";
import { openApp } from "../../app.ts";

const DAY_MS = 86_400_000;
const shownAs = (...approvals) => ({ approvals: approvals.map(({ id, digest }) => ({ id, digest })) });

test("a changed target is put to the person again, and only what they then saw is sent", async () => {
  const { stage, approve, ticket, sent, story } = await openTrackerWrites();
  const staged = await stage(...update({ title: "Mine" }));
  ticket.title = "Theirs";
  const asked = await approve(staged);
  expect(asked.error).toMatchObject({ code: "conflict", message: expect.stringContaining("(title)") });
  expect(asked.approval).toMatchObject({
    state: "staged",
    drift: [{ field: "title", before: "Ticket 102", after: "Theirs" }],
    changes: [{ field: "title", before: "Theirs", after: "Mine" }],
  });
  for (const digest of [staged.digest, "", undefined])
    expect((await approve({ id: staged.id, digest })).error.code).toBe("conflict");
  expect(sent()).toEqual([]);

  expect((await approve(asked.approval)).approval).toMatchObject({ state: "verified", after: { title: "Mine" } });
  expect(await story(staged)).toEqual(["stage ok", "approve conflict", "approve ok", "execute ok", "verify ok"]);
});

test("a field that differs at every read is no change, and hides none", async () => {
  const { api, stage, approve, write, ticket } = await openTrackerWrites();
  api.intercept = () => void Object.assign(ticket, { link: `signed-${api.requests.length}` });
  expect((await write(...CLOSE)).state).toBe("verified");
  const staged = await stage(...DELETE);
  ticket.title = "Still needed";
  expect((await approve(staged)).approval).toMatchObject({ state: "staged", drift: [{ field: "title" }] });
});

test("nothing is sent at a target that was unseen, has gone or cannot be read, or to a source that has moved", async () => {
  const { api, call, stage, approve, ticket, sent } = await openTrackerWrites();
  const deny = () => Response.json({ message: "Not now" }, { status: 400 });
  const [unread, gone, moved] = [await stage(...CLOSE), await stage(...DELETE), await stage(...CREATE)];
  api.intercept = deny;
  const unseen = await stage(...update({ title: "A" }));
  expect(unseen.note).toContain("Not now");
  expect((await approve(unread)).approval).toMatchObject({ state: "failed" });

  api.intercept = () => undefined;
  expect((await approve(unseen)).approval).toMatchObject({ state: "staged", before: { title: ticket.title } });
  api.tickets.splice(api.tickets.indexOf(ticket), 1);
  expect((await approve(gone)).approval).toMatchObject({ state: "failed", problem: { code: "not_found" } });
  expect((await call("profile.set", { slug: "t", baseUrl: `${api.origin}/v2` })).error).toBeUndefined();
  expect((await approve(moved)).approval).toMatchObject({ state: "failed", problem: { code: "conflict" } });
  expect(sent()).toEqual([]);
});

test("an approval outlives its process until it expires, and can then only be staged again", async () => {
  const { app, api, home, clock, stage, sent } = await openTrackerWrites();
  const [kept, old] = [await stage(...CLOSE), await stage(...CREATE)];
  await app.close();
  const now = () => new Date(Date.now() + clock.ahead);
  const { approvals, close } = openApp({ home, env: { TOKEN: api.token }, now }).value;
  onTestFinished(close);

  clock.ahead = DAY_MS - 600_000;
  expect((await approvals.approve(kept.id, kept.digest)).value.state).toBe("verified");
  clock.ahead = DAY_MS;
  expect((await approvals.approve(old.id, old.digest)).problem.message).toBe(`${old.id} is already expired.`);
  expect((await approvals.stage({ caller: { name: "person" } }, old)).value.state).toBe("staged");
  expect(sent()).toEqual(['PATCH {"state":"closed"}']);
});

test("a home that cannot be written sends nothing, and leaves the write to be approved later", async () => {
  const { app, call, clock, stage, approve, sent } = await openTrackerWrites();
  const staged = await stage(...CLOSE);
  await call("settings.set", { limits: { approvalSeconds: 1 } });
  await stage(...CREATE);
  clock.ahead = 1_000;
  app.workspace.db.exec("CREATE TEMP TRIGGER fault BEFORE UPDATE ON approvals BEGIN SELECT RAISE(ABORT, 'full'); END");
  await expect(app.approvals.approve(staged.id, staged.digest)).rejects.toThrow("full");
  expect([sent(), app.leases.held(`write:${staged.id}`)]).toEqual([[], undefined]);
  app.workspace.db.exec("DROP TRIGGER fault");
  expect((await approve(staged)).approval.state).toBe("verified");
});

test("a batch sends each write once and in order, passes over those that it cannot, and stops at a rate limit or an unknown outcome", async () => {
  const { api, call, stage, sent, answerWrites } = await openTrackerWrites();
  const staged = [];
  for (const number of [1, 2, 3, 4, 5, 6, 7]) staged.push(await stage(...update({ title: `T${number}` }, { number })));
  const [first, changed, dropped, last, limited, lost, spared] = staged;
  const states = async (...approvals) =>
    (await call("approvals.approve", shownAs(...approvals))).approvals.map(({ state }) => state).join(" ");
  api.tickets.find(({ id }) => id === changed.before.id).title = "Theirs";
  await call("reject", { id: dropped.id });

  expect(await states(last, changed, dropped, first, last)).toBe("verified staged rejected verified verified");
  answerWrites(429);
  expect(await states(limited, spared)).toBe("failed staged");
  expect((await call("approvals.approve", shownAs(lost, { id: "apr_none", digest: "" }))).error.code).toBe("not_found");
  answerWrites(500);
  expect(await states(lost, spared)).toBe("outcome_unknown staged");
  expect(sent()).toEqual(["T4", "T1", "T5", "T6"].map((title) => `PATCH {"title":"${title}"}`));
});
