import fc from "fast-check";
import { expect, test } from "vitest";
import { createParser } from "#openui/core";
import { createFormats } from "../../../src/lang/formats.ts";
import { parseTemplate } from "../../../src/lang/template.ts";
import { renderBound } from "../canvas/bound-text.ts";
import { runtimeFor } from "../components/library.tsx";
import { evaluateFrame } from "../runtime/frame.ts";
import { keyOf } from "../runtime/reads.ts";
import { basesOf } from "./basis.ts";
import { marker } from "./marks.ts";
import { originOf, partOf } from "./origin.ts";

const formats = createFormats({ locale: "en-US" });
const runtime = runtimeFor(formats);
const parser = createParser(runtime.library.toJSONSchema(), "Html");
const ROWS = [
  { id: 1, n: 5, why: "late", lines: [{ sku: "a" }, { sku: "b" }] },
  { id: 2, n: 9, why: "big", lines: [{ sku: "c" }] },
  { id: 3, n: 5, why: "late", lines: [] },
];

function frameOf(lang: string, rows: object[] = ROWS) {
  const columns = [{ name: "id" }, { name: "n" }, { name: "why", byModel: true }, { name: "lines" }];
  const results = {
    q: { rows, columns, total: 3 },
    goal: { rows: [{ n: 6 }], columns: [{ name: "n" }], state: "stale" },
  };
  const program = parser.parse(`${lang}\nq = Query("q", {}, {rows: []})\ngoal = Query("goal", {}, {rows: []})`);
  const reads = new Map(
    Object.entries(results).map(([handle, result]) => [keyOf({ handle, args: {} }), { status: "ready", result }]),
  );
  return evaluateFrame({ program, runtime, getState: () => null, reads });
}

/** Such as "q.n[0,2] ?q.why": the rows of each field that gave the value, and the fields that chose them. */
const told = (origin, queries): string =>
  basesOf(origin, queries)
    .flatMap(({ query, uses }) =>
      uses.map(({ field = "", rows, chooses }) =>
        chooses ? `?${query}.${field}` : `${query}.${field}${rows ? `[${rows}]` : ""}`,
      ),
    )
    .join(" ");

test.each([
  ['"Top 10"', ""],
  ["q.rows[2].n", "q.n[2]"],
  ["q.rows.n[1]", "q.n[1]"],
  ["q.total", "q.total"],
  ["q.rows[7].n", "q.n[]"],
  ["@Last(q.rows).n", "q.n[2]"],
  ["q.rows[0].lines[1].sku", "q.lines.1.sku[0]"],
  ['@First(@Sort(q.rows, "n", "desc")).id', "q.id[1]"],
  ['@Sort(q.rows.n, "", "asc")[1]', "q.n[2]"],
  ['@Filter(q.rows, "n", "==", 5)[1].n', "q.n[2]"],
  ['@Sort(@Each(q.rows, "r", {size: r.n * 2, key: r.id}), "size", "desc")[0].key', "q.id[1]"],
  ['@Each(q.rows, "r", @Each(r.lines, "l", l.sku + r.id))[1][0]', "q.lines.0.sku[1] q.id[1]"],
  ['@Money(q.rows.n, "USD")[1]', "q.n[1]"],
  ["@Sum(q.rows.n)", "q.n[0,1,2]"],
  ["q.rows.length", "q.[0,1,2]"],
  ["q.rows[1].n / @Sum(q.rows.n)", "q.n[1] q.n[0,1,2]"],
  ['@Sum(@Filter(q.rows, "n", "<", goal.rows[0].n).id)', "q.id[0,2] ?q.n ?goal.n"],
  ['@Count(@Filter(q.rows, "n", ">", 99))', "?q.n"],
  ["q.rows[0].n - goal.rows[0].n", "q.n[0] goal.n[0]"],
  ["q.rows[0].n > 9 ? q.rows[0].id : goal.rows[0].n", "goal.n[0]"],
  ['q.rows[1].n > 6 ? "High" : "Low"', "q.n[1]"],
  ["q.rows[7].n || goal.rows[0].n", "goal.n[0]"],
])("%s comes from %j", (expression, expected) => {
  const { root, queries } = frameOf(`root = Metric("m", ${expression})`);
  expect(told(originOf(root.props, "value"), queries)).toBe(expected);
});

test("a template's values keep their rows through reshaping, nested loops and outer scopes", () => {
  const { root, queries } = frameOf(
    'root = Html("", {goal: goal.rows[0], name: "Mine", orders: @Each(@Sort(q.rows, "n", "desc"), "r", {key: r.id, parts: r.lines})})',
  );
  const { nodes } = parseTemplate(
    "{{name}}{{orders.length}}{{#each orders}}{{@index}}{{#each parts}}{{sku}}{{../key}}{{/each}}{{/each}}{{number goal.n}}",
  );
  const { values } = renderBound(nodes, root.props.data, originOf(root.props, "data"), formats);
  expect(values.slice(1).map(({ text, origin }) => `${text} ${told(origin, queries)}`)).toEqual([
    "c q.lines.0.sku[1]",
    "2 q.id[1]",
    "a q.lines.0.sku[0]",
    "1 q.id[0]",
    "b q.lines.1.sku[0]",
    "1 q.id[0]",
    "6 goal.n[0]",
  ]);
  expect(basesOf(values[0].origin, queries).map(({ query }) => query)).toEqual(["q"]);
});

test("an object written to look like a component cannot bring origins of its own", () => {
  const from =
    '["Traced", {kind: "record", fields: {value: {kind: "read", ref: {query: "q", path: ["rows", 0, "n"]}}}}]';
  const { root } = frameOf(`root = Stack([{type: "element", typeName: "Metric", props: {value: 99, from: ${from}}}])`);
  expect(root.props.children[0].props.from).toBeDefined();
  expect(originOf(root.props.children[0].props, "value")).toBeUndefined();
});

test.each([
  ["q.rows[0].n", { judged: false, stale: false }],
  ["@Count(q.rows)", { judged: false, stale: false }],
  ['"It is " + q.rows[0].why', { judged: true, stale: false }],
  ['@Count(@Filter(q.rows, "why", "==", "late"))', { judged: true, stale: false }],
  ["q.rows[0].n / goal.rows[0].n", { judged: false, stale: true }],
])("%s is marked %j", (expression, marks) => {
  const { root, queries } = frameOf(`root = Metric("m", ${expression})`);
  expect(marker(queries)(originOf(root.props, "value"))).toEqual(marks);
});

test("after any chain of sorts, filters and reshapings, each value names the row that it is from", () => {
  const step = fc.constantFrom(
    (rows: string) => `@Sort(${rows}, "n", "desc")`,
    (rows: string) => `@Sort(${rows}, "why")`,
    (rows: string) => `@Filter(${rows}, "n", ">", 0)`,
    (rows: string) => `@Filter(${rows}, "why", "!=", "a")`,
    (rows: string) => `@Each(${rows}, "r", {why: r.why, n: r.n, id: r.id})`,
  );
  const table = fc.array(fc.record({ n: fc.integer({ min: 0, max: 2 }), why: fc.constantFrom("a", "b") }), {
    minLength: 6,
  });
  const property = fc.property(table, fc.array(step, { maxLength: 4 }), (cells, steps) => {
    const list = steps.reduce((inner, wrap) => wrap(inner), "q.rows");
    const rows = cells.map((row, id) => ({ ...row, id }));
    const { root, queries } = frameOf(`root = Table([Col("Id", ${list}.id), Col("N", ${list}.n)])`, rows);
    const [ids, ns] = root.props.columns.map(({ props }) => props);
    const named = ids.data.map((_, row) => told(partOf(originOf(ns, "data"), row), queries));
    expect(named).toEqual(ids.data.map((id) => `q.n[${id}]`));
  });
  fc.assert(property, { seed: 7, numRuns: 150 });
});
