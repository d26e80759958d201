import { expect, test } from "vitest";
import { createParser } from "#openui/core";
import type { ReadResult } from "../../../src/contract/read.ts";
import { createFormats } from "../../../src/lang/formats.ts";
import { FAILED, LOADING, PARTIAL } from "../../../src/lang/withheld.ts";
import { runtimeFor } from "../components/library.ts";
import { evaluateFrame } from "./frame.ts";
import { keyOf, type ReadState } from "./reads.ts";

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
