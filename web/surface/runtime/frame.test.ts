import { expect, test } from "vitest";
import { createParser } from "#openui/core";
import type { ReadResult } from "../../../src/contract/read.ts";
import { createFormats } from "../../../src/lang/formats.ts";
import { FAILED, LOADING, PARTIAL } from "../../../src/lang/withheld.ts";
import { runtimeFor } from "../components/library.tsx";
import { evaluateFrame, evaluateNow } from "./frame.ts";
import { keyOf, type ReadState } from "./reads.ts";
import { runAction } from "./run-action.ts";
import { openWrites } from "./writes.ts";

const runtime = runtimeFor(createFormats({ locale: "en-US" }));
const parser = createParser(runtime.library.toJSONSchema(), "Html");
const loading: ReadState = { status: "loading" };
const failed: ReadState = { status: "failed", problem: { code: "busy", message: "", hint: "" }, refreshing: false };
const ready = (truncated: boolean): ReadState => ({
  status: "ready",
  result: { rows: [{ n: 2 }, { n: 3 }], total: 9, truncated } as unknown as ReadResult,
  refreshing: false,
});

function frameOf(lang: string, state: ReadState) {
  const program = parser.parse(`${lang}\nq = Query("t", {}, {rows: []})`);
  const reads = new Map([[keyOf({ handle: "t", args: {} }), state]]);
  return evaluateFrame({ program, runtime, getState: () => null, reads });
}

const shown = (expression: string, state: ReadState): unknown =>
  frameOf(`root = Metric("m", ${expression})`, state).root?.props.value;

test.each([
  ["q.rows[0].n / (q.rows[0].n - 2)", null],
  ["q.rows[7].n + 1", null],
  ["@Round(-q.rows[7].n)", null],
  ["@Avg([q.rows[0].n, q.rows[7].n])", 2],
  ['@Max(@Filter(q.rows, "n", ">", 5).n)', null],
  ['@Sum(@Filter(q.rows, "n", ">", 5).n)', 0],
  ['@Filter(q.rows, "n", ">", 5) ? "some" : "none"', "none"],
  ['@Count(@Filter([{d: "2026-03-01"}, {d: "2025-12-31"}, {d: null}], "d", ">", "2026-01-01"))', 1],
  ['@Count(@Filter([{city: "Åre"}, {city: "Oslo"}], "city", "contains", "åR"))', 1],
  ['@Count(@Filter([{code: "0E0"}, {code: ""}, {code: 0}], "code", "==", 0))', 1],
  ['"2026-03-01" > "2026-02-28" && q.rows[0].n == "2"', true],
])("%s is not what OpenUI would silently make of it", (expression, right) => {
  expect(shown(expression, ready(false))).toBe(right);
});

/** Presses the root button. `staged` is whether staging succeeds. */
async function press(action: string, { drawn = ready(false), pressed = drawn, staged = true } = {}) {
  const inputsOf = (state: ReadState, note: string) => ({
    program: parser.parse(`$note = ""\nroot = Button("Go", ${action})\nq = Query("t", {}, {rows: []})`),
    runtime,
    getState: () => note,
    reads: new Map([[keyOf({ handle: "t", args: {} }), state]]),
  });
  const done = [];
  await runAction(evaluateFrame(inputsOf(drawn, "as drawn")).root?.props.action, "Go", [], {
    refresh: (name) => done.push(name),
    async stage(writes) {
      done.push(writes.map((write) => evaluateNow(write, inputsOf(pressed, "as pressed"))));
      return staged;
    },
  });
  return done;
}

test("steps from @Each are staged in order, beside other steps, with the state of the gesture", async () => {
  const action = 'Action([@Each(q.rows, "r", @Stage("w", {n: r.n, note: $note})), @Run(q)])';
  const batch = [2, 3].map((n) => ["w", { n, note: "as pressed" }]);
  expect(await press(action)).toEqual([batch, "q"]);
  expect(await press(action, { staged: false })).toEqual([batch]);
});

test("a write whose data has failed since it was drawn is refused before any request", async () => {
  const [batch] = await press('Action([@Stage("w", {n: q.rows[0].n || 0})])', { pressed: failed });
  const notices = [];
  expect(await openWrites("srf_1", (notice) => notices.push(notice)).stage(batch)).toBe(false);
  expect(notices).toMatchObject([{ title: "Nothing was staged.", detail: expect.stringContaining("not been read") }]);
});

test.each([
  ["@Sum(q.rows.n)", 5, PARTIAL],
  ['"Rows: " + q.rows.length', "Rows: 2", PARTIAL],
  ["@Money(@Max(q.rows.n) * 2, 'USD')", "$6", PARTIAL],
  ["q.rows[0].n || 0", 2, 2],
  ["q.total", 9, 9],
  ['@Count(q.rows) > 0 ? "some" : "none"', "some", "some"],
  ['@Count(q.rows) > 5 ? "many" : "few"', "few", PARTIAL],
])("%s is shown only when it is known", (expression, whole, truncated) => {
  const states = [loading, failed, ready(false), ready(true)];
  expect(states.map((state) => shown(expression, state))).toEqual([LOADING, FAILED, whole, truncated]);
});

test("a control keeps its place beside data that is withheld, inside a condition too", () => {
  const { root } = frameOf('root = $tab == null ? Stack([Input("a"), Metric("m", q.total)]) : Stack([])', failed);
  expect(root?.props.children).toMatchObject([{ typeName: "Input" }, { props: { value: FAILED, reads: "q" } }]);
});

test("a button that retries a failed query still works", () => {
  const { root } = frameOf('root = Button("Retry", Action([@Run(q)]))', failed);
  expect(root?.props.action).toMatchObject({ steps: [{ type: "run", statementId: "q" }] });
});

test("a query is never sent with arguments from one that has no answer", () => {
  const lang = 'root = Metric("m", next.total)\nnext = Query("u", {n: q.rows[0].n}, {rows: []})';
  expect(frameOf(lang, loading).queries[0]).toEqual({ name: "next", state: loading });
  expect(frameOf(lang, failed).queries[0]).toEqual({ name: "next", state: failed });
  expect(frameOf(lang, ready(false)).queries[0]?.binding).toEqual({ handle: "u", args: { n: 2 } });
});

test("a name that has not streamed in yet totals to no zero", () => {
  expect(shown("@Sum(later.rows.n)", ready(false))).toBe(LOADING);
});
