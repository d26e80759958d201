import fc from "fast-check";
import { expect, test } from "vitest";
import { PreflightCode } from "../../src/contract/problem.ts";
import { createFormats } from "../../src/lang/formats.ts";
import { renderTemplate } from "../../src/lang/render-template.ts";
import { headless } from "../../src/lang/schema.ts";
import { parseTemplate } from "../../src/lang/template.ts";
import { openCorpus } from "./open-corpus.ts";
import { programsIn } from "./programs.ts";

const lies = programsIn("lies");
const honest = programsIn("honest");
const codesOf = (reply) => [...new Set(reply.error?.problems?.map(({ code }) => code))];

function stockParserAccepts(lang) {
  const { root, rootExpression, meta } = headless().parse(lang);
  return (
    Boolean(root ?? rootExpression) && meta.errors.length === 0 && meta.unresolved.length === 0 && !meta.incomplete
  );
}

test("every lie is refused with its own code, and with no other", async () => {
  const { compose, call } = await openCorpus();
  for (const lie of lies) {
    const reply = await compose(lie);
    expect.soft(codesOf(reply), `${lie.title}: ${JSON.stringify(reply.error?.problems)}`).toEqual([lie.group]);
    for (const { hint } of reply.error?.problems ?? []) expect.soft(hint, lie.title).toMatch(/\w/);
  }
  for (const code of PreflightCode.options)
    expect(lies.filter(({ group }) => group === code).length, code).toBeGreaterThanOrEqual(4);
  expect((await call("read", { handle: "todo_tasks" })).total).toBe(3);

  const missed = lies.filter(({ lang }) => stockParserAccepts(lang)).length;
  console.log(`Of ${lies.length} lying programs, the stock OpenUI parser lets ${missed} through.`);
});

test("every honest program passes", async () => {
  const { compose } = await openCorpus();
  for (const program of honest) expect.soft((await compose(program)).error?.problems, program.title).toBeUndefined();
}, 180_000);

test("a program past a limit is refused before any query runs", async () => {
  const { compose, call } = await openCorpus();
  const query = 'q = Query("bts_routes", {}, {rows: []})';
  const before = await call("activity", { limit: 1 });
  for (const lang of [
    `${query}\nroot = TextContent("${"é".repeat(33_000)}")`,
    `${query}\nroot = TextContent("x")\n${Array.from({ length: 300 }, (_, i) => `t${i} = 0`).join("\n")}`,
    `${query}\nroot = ${"[".repeat(30_000)}`,
    `${query}\nroot = TextContent(${"1+".repeat(30_000)}1)`,
    `${query}\nroot = TextContent(${"!".repeat(60_000)}1)`,
    `${query}\nroot = TextContent(q${".a".repeat(30_000)})`,
  ]) {
    expect(codesOf(await compose({ lang }))).toEqual(["too_large"]);
  }
  const { receipts } = await call("activity", { limit: 7 });
  expect(receipts.map(({ action }) => action)).toEqual([...Array(6).fill("compose"), before.receipts[0].action]);
});

/** Each gives every way in which it can turn one honest program into a lie, with the codes that may catch it. */
const MUTATIONS = {
  "rename a field": (lang) => [
    ...places(lang, /(?<=\.rows(?:\[0\])?\.)\w+/g, "invented", "unserved_field"),
    ...places(
      lang,
      /(?<=\{\{(?:(?:number|money|percent|date|ago|#if|#each) )?(?:\.\.\/)?(?:\w+\.)*)(?!else)[a-z_]\w*(?=(?: '\w+'| \d)*\}\})/gi,
      "invented",
      "unserved_field",
    ),
  ],
  "swap a handle": (lang) => [
    ...places(lang, /(?<=Query\(")\w+/g, "crm_leads", "unknown_handle"),
    ...places(lang, /(?<=Query\(")\w+/g, "todo_tasks_delete", "wrong_lane"),
    ...places(lang, /(?<=Query\(")sql/g, "todo_archive", "bad_arguments"),
  ],
  "paste a value": (lang, figure) => [
    ...places(lang, /(?<=\{rows: \[)(?=\]\})/g, "{n: 7}", "fake_default"),
    ...places(lang, /(?<=Series\("[^"]*", )\w+\.rows\.\w+(?=[,)])/g, "[3, 1, 2]", "static_data"),
    ...(figure ? places(lang, /(?=<\/(?:h1|h2|p)>)/g, `; now ${figure}`, "static_data") : []),
  ],
};

function places(lang, pattern, replacement, code) {
  return [...lang.matchAll(pattern)].map(({ 0: old, index }) => ({
    code,
    lang: lang.slice(0, index) + replacement + lang.slice(index + old.length),
    at: lang.slice(Math.max(0, index - 40), index + 20),
  }));
}

test.each(Object.keys(MUTATIONS))(
  "no honest program survives the mutation: %s",
  async (name) => {
    const { compose, call } = await openCorpus();
    const mutants = [];
    for (const program of honest) {
      const [, sql] = /Query\("sql", \{sql: ("(?:[^"\\]|\\.)*")\}/.exec(program.lang) ?? [];
      const { rows = [] } =
        sql && name === "paste a value" ? await call("sql", { sql: JSON.parse(sql.replaceAll("\n", "\\n")) }) : {};
      const figure = Object.values(rows[0] ?? {}).find(
        (cell) => Number.isInteger(cell) && cell > 2100 && cell % 10 !== 0,
      );
      mutants.push(
        ...MUTATIONS[name](program.lang, figure?.toLocaleString("en")).map((mutant) => ({ ...program, ...mutant })),
      );
    }
    expect(mutants.length).toBeGreaterThan(40);
    for (const mutant of fc.sample(fc.shuffledSubarray(mutants, { minLength: 40, maxLength: 40 }), {
      numRuns: 1,
      seed: 7,
    })[0]) {
      expect.soft(codesOf(await compose(mutant)), `${mutant.title}, at ${mutant.at}`).toContain(mutant.code);
    }
  },
  180_000,
);

test("random, spliced and cut-off text never crashes preflight or the template interpreter", async () => {
  const { compose } = await openCorpus();
  const whole = fc.constantFrom(
    ...[...lies, ...honest].filter(({ lang }) => lang.length < 1500).map(({ lang }) => lang),
  );
  const piece = fc.constantFrom(
    ..."root = |Html(|Stack([|@Each(|@Set(|Query(|Action(|$a|q|.rows|[0]|constructor|__proto__|toString|null|{{|}}|{{#each |{{/each}}|{{else}}|../|<a |<style>|\"|'|\\|(|)|[|]|{|}|,|:|?|\n|1| ".split(
      "|",
    ),
  );
  const text = fc.oneof(
    fc.tuple(whole, fc.nat()).map(([lang, at]) => lang.slice(0, at % lang.length)),
    fc
      .tuple(whole, fc.nat(), fc.nat(12), piece)
      .map(([lang, at, gone, put]) => lang.slice(0, at % lang.length) + put + lang.slice((at % lang.length) + gone)),
    fc.array(piece, { maxLength: 30 }).map((pieces) => `root = ${pieces.join("")}`),
    fc.string({ unit: "binary" }),
  );
  await fc.assert(
    fc.asyncProperty(text, async (lang) => {
      const reply = await compose({ lang });
      expect(reply.ok || reply.error.problems.length > 0).toBe(true);
      expect(renderTemplate(parseTemplate(lang).nodes, { rows: [{ q: [1] }] }, createFormats()).html).toBeTypeOf(
        "string",
      );
    }),
    { seed: 11, numRuns: 800 },
  );
}, 180_000);
