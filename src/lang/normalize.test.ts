import fc from "fast-check";
import { expect, test } from "vitest";
import { normalizeLang } from "./normalize.ts";
import { headless } from "./schema.ts";

const textOf = (program) => headless().parse(normalizeLang(program)).root.props.text;

test("a raw newline or a CSS escape leaves the string's other escapes working", () => {
  expect(textOf('root = TextContent("<a class=\\"x\\">\n\\2014 \\f101 \\u00e9 # // ```")')).toBe(
    '<a class="x">\n\\2014 \\f101 é # // ```',
  );
  expect(textOf("root = TextContent('it\\'s \"so\"')")).toBe('it\'s "so"');
});

test.each([
  ['a = "x"\n  + "y" +\n"z"\nb = 1', 'a = "x" + "y" + "z"\nb = 1'],
  ["a = b === c ? d !== e : f // why", "a = b == c ? d != e : f"],
  ['a = q.rows["Booking Date"]\nb = Tag(["x"])', 'a = q.rows."Booking Date"\nb = Tag(["x"])'],
  ["```openui\na = 1\n```", "a = 1"],
  ['a = "cut \\', 'a = "cut '],
])("%j is repaired", (written, repaired) => {
  expect(normalizeLang(written)).toBe(repaired);
});

test("any text survives as a string, and normal text stays as it is", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."\"'\\\n\t#/`]>{}u0aé😀") }), (text) => {
      const program = `root = TextContent(${JSON.stringify(text)})`;
      expect(textOf(program)).toBe(text);
      expect(normalizeLang(normalizeLang(program))).toBe(normalizeLang(program));
    }),
    { seed: 1, numRuns: 500 },
  );
});
