import { expect, test } from "vitest";
import { scriptedModel, call as tool } from "../../test/support/scripted-model.ts";
import { openTrackerApp } from "../../test/support/tracker-app.ts";
import { printOutput } from "../doors/cli/print.ts";

const BY_STATE = "SELECT state, count(*) AS n FROM t.tickets WHERE number <= :upto GROUP BY 1";
const proposal = (questions, insight = "It shows where work stalls.") =>
  tool("Propose", {
    insight,
    questions: Object.entries(questions).map(([name, sql]) => ({ name, summary: name, sql, params: { upto: 12 } })),
  });

async function open(replies, options = {}) {
  const model = await scriptedModel(replies);
  const app = await openTrackerApp({
    files: { hr: { "staff.csv": "name\nKim Private\n" } },
    env: model.env,
    ...options,
  });
  const profile = async () => (await app.call("profile.show", { slug: "t" })).profile;
  return { ...app, model, profile, propose: (slug = "t") => app.call("propose", { slug }) };
}

test("questions that run become handles, a failure gets one try, and the rest are dropped with the reason", async () => {
  const { app, model, propose, profile, read } = await open([
    proposal({
      by_state: BY_STATE,
      typo: "SELECT titel FROM t.tickets",
      broken: "SELECT nothing FROM t.tickets",
      no_table: "SELECT date(:today) AS day",
      pasted: "SELECT title, 16 AS open FROM t.tickets",
      foreign: "SELECT name FROM hr.staff",
      writes: "DELETE FROM t.tickets",
      list_projects: BY_STATE,
      mine: BY_STATE,
      "Bad name": BY_STATE,
    }),
    proposal(
      { by_state: BY_STATE, typo: "SELECT title FROM t.tickets", broken: "SELECT still FROM t.tickets" },
      "Mended.",
    ),
    proposal({ broken: BY_STATE }),
  ]);
  const mine = { summary: "My own", sql: "SELECT name FROM t.projects" };
  app.sources.remote.editProfile("t", { questions: { mine } });
  const reply = await propose();

  expect(model.requests).toHaveLength(2);
  expect(model.requests[0].body.messages[1].content).toMatch(/t\.tickets.*title text.*untrustedRows.*Ticket 1\d\d/);
  expect(JSON.stringify(model.requests)).not.toContain("Kim Private");
  expect(reply.kept).toMatchObject([
    { handle: "t_by_state", rows: 2 },
    { handle: "t_typo", rows: 24 },
  ]);
  expect(Object.fromEntries(reply.dropped.map(({ name, reason }) => [name, reason]))).toEqual({
    broken: expect.stringContaining("still"),
    no_table: "It reads no table.",
    pasted: expect.stringContaining('"open" is a constant'),
    foreign: expect.stringContaining("hr"),
    writes: expect.stringContaining("SELECT"),
    list_projects: "The handle t_list_projects is taken.",
    mine: "The handle t_mine is taken.",
    "Bad name": expect.stringContaining("lower-case"),
  });
  expect(printOutput("propose", reply)).toMatch(/written by the model: It shows.*t_by_state.*Dropped broken/s);

  const { insight, questions } = await profile();
  expect([insight, questions.mine]).toEqual(["It shows where work stalls.", mine]);
  expect(Object.keys(questions).sort()).toEqual(["by_state", "mine", "typo"]);
  expect((await read("t_by_state", { upto: 1 })).rows).toEqual([
    { state: "closed", n: 1 },
    { state: "open", n: 1 },
  ]);
});

test("what passed is kept when the model fails at mending", async () => {
  const { propose } = await open([proposal({ good: BY_STATE, bad: "SELECT" }), { status: 400, text: "No." }]);
  expect(await propose()).toMatchObject({ kept: [{ handle: "t_good" }], dropped: [{ name: "bad" }] });
});

test("with nothing to study or nothing proposed, it says why and saves nothing", async () => {
  const { call, model, propose, profile } = await open([{ text: "Nice data." }], { synced: false });
  expect((await propose()).error.hint).toContain("sync t");
  expect((await propose("hr")).error.code).toBe("bad_input");
  expect(model.requests).toEqual([]);

  await call("sync", { slug: "t" });
  expect((await propose()).error.code).toBe("model_error");
  expect((await profile()).insight).toBeUndefined();
});
