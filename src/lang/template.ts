/** `up` counts the `../` before it. No segments means `this`. */
export type PathExpr = { kind: "path"; up: number; root: boolean; segments: string[] };

export type Expr =
  | PathExpr
  | { kind: "literal"; value: string | number | boolean | null }
  | { kind: "loop"; name: "index" | "first" | "last" }
  | { kind: "helper"; name: HelperName; args: Expr[] };

export type TemplateNode = { kind: "text"; text: string } | { kind: "value"; expr: Expr } | Block;

export type Block = { kind: "each" | "if" | "unless"; expr: Expr; body: TemplateNode[]; otherwise: TemplateNode[] };
export type TemplateError = { message: string; hint: string };

/** Each helper's least and most arguments. */
export const HELPERS = {
  eq: [2, 2],
  gt: [2, 2],
  lt: [2, 2],
  number: [1, 2],
  money: [2, 3],
  percent: [1, 2],
  date: [1, 1],
  ago: [1, 1],
} as const;
export type HelperName = keyof typeof HELPERS;

const MAX_DEPTH = 32;
const SYNTAX = `Templates have paths, ../, [a name with spaces], #each, #if, #unless, else, @index and the helpers ${Object.keys(HELPERS).join(", ")}. Compute anything else in SQL; to number rows from 1, use <ol> or row_number().`;
const WORD = /\s*([()]|"[^"]*"|'[^']*'|(?:\[[^\][]*\]|[^\s()"'[\]])+)/y;
const SEGMENT = /\[([^\]]*)\]|[^.[\]]+/g;
const PLAIN_SEGMENT = /^[\p{L}\p{N}_$][\p{L}\p{N}_$-]*$/u;
const KEYWORDS = new Map<string, boolean | null>([
  ["true", true],
  ["false", false],
  ["null", null],
]);

class TagError extends Error {}

/**
 * Parses the Handlebars subset. It always gives nodes, with open blocks closed and a cut-off tag dropped, so that a
 * template can paint while it streams. A finished template must also have no errors.
 */
export function parseTemplate(source: string): { nodes: TemplateNode[]; errors: TemplateError[] } {
  const nodes: TemplateNode[] = [];
  const errors: TemplateError[] = [];
  // A block opened by `{{else if}}` is chained: it closes with the block before it.
  const open: { block: Block; into: TemplateNode[]; chained: boolean }[] = [];
  const target = (): TemplateNode[] => open.at(-1)?.into ?? nodes;

  function openBlock(tag: string, chained: boolean): void {
    const [, kind, rest = ""] = /^(each|if|unless)\b(.*)$/s.exec(tag) ?? [];
    if (!kind) throw new TagError("there is no such block");
    if (open.length >= MAX_DEPTH) throw new TagError(`blocks nest deeper than ${MAX_DEPTH}`);
    const block: Block = {
      kind: kind as Block["kind"],
      expr: { kind: "literal", value: null },
      body: [],
      otherwise: [],
    };
    target().push(block);
    open.push({ block, into: block.body, chained });
    block.expr = parseExpr(rest);
  }

  function readTag(tag: string): void {
    const top = open.at(-1);
    if (tag.startsWith("!")) return;
    if (tag.startsWith("{")) throw new TagError("values are always escaped, so use two braces");
    if (tag.startsWith("#")) openBlock(tag.slice(1).trim(), false);
    else if (/^else(\s|$)/.test(tag)) {
      if (!top || top.into === top.block.otherwise) throw new TagError("it belongs to no open block");
      top.into = top.block.otherwise;
      if (tag !== "else") openBlock(tag.slice(4).trim(), true);
    } else if (tag.startsWith("/")) {
      while (open.at(-1)?.chained) open.pop();
      const closed = open.pop()?.block.kind;
      if (closed !== tag.slice(1).trim())
        throw new TagError(closed ? `the open block is #${closed}` : "no block is open");
    } else target().push({ kind: "value", expr: parseExpr(tag) });
  }

  for (let at = 0; at < source.length; ) {
    const start = source.indexOf("{{", at);
    if (start !== at) target().push({ kind: "text", text: source.slice(at, start < 0 ? undefined : start) });
    if (start < 0) break;
    const end = source.indexOf("}}", start);
    if (end < 0) {
      errors.push({ message: `The tag ${source.slice(start, start + 30)} is never closed.`, hint: "End it with }}." });
      break;
    }
    const tag = source
      .slice(start + 2, end)
      .replace(/^~|~$/g, "")
      .trim();
    try {
      readTag(tag);
    } catch (error) {
      if (!(error instanceof TagError)) throw error;
      errors.push({ message: `{{${tag.slice(0, 80)}}} is not valid: ${error.message}.`, hint: SYNTAX });
    }
    at = end + 2;
  }

  for (const { block, chained } of open) {
    if (!chained)
      errors.push({ message: `{{#${block.kind}}} is never closed.`, hint: `End it with {{/${block.kind}}}.` });
  }
  return { nodes, errors };
}

function parseExpr(source: string): Expr {
  const words: string[] = [];
  const text = source.trim();
  for (WORD.lastIndex = 0; WORD.lastIndex < text.length; ) {
    const word = WORD.exec(text)?.[1];
    if (word === undefined) throw new TagError("a quote or bracket is not closed");
    words.push(word);
  }

  let at = 0;
  function call(depth: number): Expr {
    if (depth > MAX_DEPTH) throw new TagError(`helpers nest deeper than ${MAX_DEPTH}`);
    const name = words[at] ?? "";
    const parts: Expr[] = [];
    while (at < words.length && words[at] !== ")") {
      const word = words[at++] ?? "";
      parts.push(word === "(" ? call(depth + 1) : operand(word));
    }
    if ((words[at++] === ")") !== depth > 0) throw new TagError("its brackets do not match");

    const [first, ...args] = parts;
    if (!first) throw new TagError("it names no value");
    // A lone word is a path even when a helper shares its name: `{{date}}` is the column.
    if (args.length === 0) return first;
    if (!Object.hasOwn(HELPERS, name)) throw new TagError(`"${name}" is no helper`);
    const [least, most] = HELPERS[name as HelperName];
    if (args.length < least || args.length > most) {
      throw new TagError(
        name === "money"
          ? "money takes a value and a currency, as in {{money total 'USD'}}"
          : `${name} takes ${least === most ? least : `${least} or ${most}`} arguments`,
      );
    }
    return { kind: "helper", name: name as HelperName, args };
  }
  return call(0);
}

function operand(word: string): Expr {
  if (/^["']/.test(word)) return { kind: "literal", value: word.slice(1, -1) };
  if (/^-?\d+(\.\d+)?$/.test(word)) return { kind: "literal", value: Number(word) };
  if (KEYWORDS.has(word)) return { kind: "literal", value: KEYWORDS.get(word) ?? null };
  if (word === "@index" || word === "@first" || word === "@last") {
    return { kind: "loop", name: word.slice(1) as "index" | "first" | "last" };
  }

  const [prefix = "", ups = "", base] = /^((?:\.\.\/)*)(?:(@root|this)(?:\.|$)|\.\/|\.$)?/.exec(word) ?? [];
  const segments = [...word.slice(prefix.length).matchAll(SEGMENT)].map(([segment, bracketed]) => {
    if (bracketed === undefined && !PLAIN_SEGMENT.test(segment)) throw new TagError(`"${word}" is no path`);
    return bracketed ?? segment;
  });
  return { kind: "path", up: ups.length / 3, root: base === "@root", segments };
}
