import fc from "fast-check";
import { Parser } from "htmlparser2";
import { expect, test } from "vitest";
import { createFormats } from "./formats.ts";
import { renderTemplate } from "./render-template.ts";
import { parseTemplate } from "./template.ts";
import { FAILED, LOADING } from "./withheld.ts";

const run = (template: string, data: unknown, locale = "en-US") =>
  renderTemplate(parseTemplate(template).nodes, data, createFormats({ locale, timeZone: "UTC" }));

/** The output as an HTML parser sees it. */
function parsed(template: string, data: unknown, locale?: string) {
  const tags: { name: string; attributes: Record<string, string> }[] = [];
  let text = "";
  new Parser({
    onopentag: (name, attributes) => tags.push({ name, attributes }),
    ontext: (part) => {
      text += part;
    },
  }).end(run(template, data, locale).html);
  return { tags, text, first: tags[0]?.attributes ?? {} };
}

test.each([
  ["{{n}} {{number n}} {{money n 'USD'}} {{percent share}}", { n: 1990, share: 0.25 }, "1990 1,990 $1,990 25%"],
  ["{{a}} {{number a}} {{b}} {{c}}", { a: null, b: 0, c: false }, "– – 0 false"],
  ["{{#if rows}}some{{else}}none{{/if}}", { rows: [] }, "none"],
  ["{{#each rows}}x{{else}}none{{/each}}", { rows: [] }, "none"],
  ["{{#each rows}}{{@index}}{{this}}{{#unless @last}},{{/unless}}{{/each}}", { rows: ["a", "b"] }, "0a,1b"],
  [
    "{{#each rows}}{{unit}}|{{#if n}}{{../unit}}{{@root.unit}}{{/if}}{{/each}}",
    { unit: "kg", rows: [{ n: 1 }] },
    "–|kgkg",
  ],
  ["{{rows.length}} {{rows.0.[Cost Total $]}}", { rows: [{ "Cost Total $": 5 }] }, "1 5"],
  ["{{constructor}} {{rows.map}} {{__proto__}}", { rows: [] }, "– – –"],
  ["{{eq a '7'}} {{eq b ''}} {{eq b null}}", { a: 7, b: null }, "true false true"],
  ["{{gt a 9}} {{gt day '2026-02-28'}} {{lt b 1}}", { a: "10", day: "2026-03-01", b: null }, "true true false"],
  ["{{number id}}", { id: "9007199254740993" }, "9,007,199,254,740,993"],
])("%s reads as it should", (template, data, text) => {
  expect(parsed(template, data).text).toBe(text);
});

test("no value adds a tag or an attribute, wherever it is put", () => {
  const pieces = ["<", ">", '"', "'", " ", "=", "/", "&", "b", "onclick", "</style>", "-->", "<img src=x>", "\n"];
  const template = `<p title="{{v}}" class='a {{v}}' id={{v}} lang=x{{v}} {{v}}>{{v}} <{{v}} </p><!-- {{v}} -->
    <style>p { width: {{v}} }</style><a href="{{v}}"></a><svg><title>{{v}}</title></svg>`;
  const shape = (v: string) =>
    parsed(template, { v }).tags.map(({ name, attributes }) => [name, ...Object.keys(attributes)]);

  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces)), (parts) => {
      const v = parts.join("");
      expect(shape(v)).toEqual([["p", "title", "class", "id", "lang"], ["style"], ["a", "href"], ["svg"], ["title"]]);
      expect(parsed(template, { v }).first.title).toBe(v);
    }),
    { seed: 1 },
  );
});

test("a style takes only a number, written for the browser and not for the reader", () => {
  const style = (v: unknown) => parsed("<i style='width:{{v}}%'>", { v }).first.style;
  expect([12.5, "40", null, "1;background:red"].map(style)).toEqual([
    "width:12.5%",
    "width:40%",
    "width:0%",
    "width:0%",
  ]);
  expect(parsed("<style>a{color:{{v}} }</style>", { v: "red}*{display:none" }).text).toBe("a{color:0 }");
  expect(parsed("<svg><style>a{color:{{v}} }</style></svg>", { v: "red" }).text).toBe("a{color:0 }");
  expect(
    parsed("<rect style='width:{{percent a}}' x='{{number b}}' title='{{number b}}'>", { a: 0.125, b: 1200.5 }, "de")
      .first,
  ).toEqual({
    style: "width:12.5%",
    x: "1200.5",
    title: "1.200,5",
  });
});

test.each([
  ["{{v}}", "https://example.test/a?b=c", "https://example.test/a?b=c"],
  ["{{v}}", "mailto:a@example.test", "mailto:a@example.test"],
  ["{{v}}", " JavaScript:alert(1)", ""],
  ["{{v}}", "/api/read", ""],
  ["java{{v}}", "script:alert(1)", "java"],
  ["https://example.test/{{v}}", "a/b c?d", "https://example.test/a/b%20c%3Fd"],
  ["https://example.test/?q={{v}}", "a&b=/", "https://example.test/?q=a%26b%3D%2F"],
  ["mailto:{{v}}", "a@example.test?bcc=b", "mailto:a@example.test%3Fbcc%3Db"],
])("the link %s with %s is %s", (href, v, address) => {
  expect(parsed(`<a href="${href}">`, { v }).first.href).toBe(address);
});

test("a value is never the address of something that loads", () => {
  expect(parsed("<img src='{{v}}'>", { v: "https://example.test/a.png" }).first.src).toBe("");
});

test("while data is withheld, the template makes no claim about it", () => {
  const template = `<h1>Alerts</h1>{{#each rows}}<p>Overdue: {{@index}} {{number n}}</p>{{else}}None{{/each}}
    {{#if rows}}Trouble{{else}}All clear{{/if}} {{rows.length}}`;
  const words = (rows: unknown) => parsed(template, { rows }).text.replace(/\s+/g, "");
  expect(words(LOADING)).toBe("Alerts");
  expect(words(FAILED)).toBe(`Alerts${"Unavailable".repeat(4)}`);
});

test("a placeholder does not break out of an SVG", () => {
  expect(run("<svg><text>{{n}}</text></svg>", { n: LOADING }).html).toBe("<svg><text>…</text></svg>");
});

test("loops that multiply stop at a limit and say so", () => {
  const rows = Array.from({ length: 10_000 }, (_, n) => n);
  expect(run("{{#each rows}}{{#each @root.rows}}{{#each @root.rows}}{{/each}}{{/each}}{{/each}}", { rows }).cut).toBe(
    true,
  );
  expect(run("{{#each rows}}<p>{{this}}</p>{{/each}}", { rows }).cut).toBe(false);
});

test("each cut of a streaming template draws, and shows none of its own tags", () => {
  const template =
    "<ul>{{#each rows}}<li class='{{#if (gt n 1)}}big{{/if}}'>{{money n 'USD'}}</li>{{else}}none{{/each}}</ul>";
  for (let end = 0; end <= template.length; end++) {
    expect(run(template.slice(0, end), { rows: [{ n: 2 }] }).html).not.toContain("{{");
  }
});
