import { type Formats, isNull, MISSING, plainText } from "./formats.ts";
import { HtmlWriter } from "./html-writer.ts";
import type { Block, Expr, HelperName, PathExpr, TemplateNode } from "./template.ts";
import { isWithheld, LOADING, type Withheld } from "./withheld.ts";

type Scope = { value: unknown; path: string[]; parent?: Scope; index?: number; count?: number };

/** Sees each value that lands in text, with the paths into the data that it came from, and may give a stand-in. */
export type StandIn = (text: string, paths: string[][]) => string | undefined;

/** Nested loops multiply, so a small template could otherwise freeze the page. */
const MAX_STEPS = 1_000_000;
const MAX_LENGTH = 8_000_000;
const PLACEHOLDER_ROWS = 3;
const NUMBER = /^-?\d+(\.\d+)?$/;
const LINK = /^(https?:\/\/|mailto:)/i;
/** Attributes that a person reads. In any other, a formatted number must stay one that a browser can parse. */
const PROSE_ATTRIBUTE = /^(title|alt|label|placeholder|aria-(label|description|valuetext)|data-.*)$/;
const LOADING_ATTRIBUTE = /^(src|srcset|srcdoc|poster|background|action|formaction|ping|data|on.*)$/;

/** The address in its canonical form, when it is one that a surface may link to. */
export function linkAddress(value: unknown): string | undefined {
  const text = typeof value === "string" ? value.trim() : "";
  return LINK.test(text) && URL.canParse(text) ? new URL(text).href : undefined;
}

/**
 * Interprets a template. A bound value is always text: it can be only a number in a style, and only an http(s) or
 * mailto address in a link. The authored markup is passed through, so the result must still be sanitised.
 * `cut` says that the output reached its limit and stops early.
 */
export function renderTemplate(
  nodes: TemplateNode[],
  data: unknown,
  formats: Formats,
  standIn?: StandIn,
): { html: string; cut: boolean } {
  const out = new HtmlWriter();
  const root: Scope = { value: data, path: [] };
  let steps = 0;
  let standsFor = 0;
  let cut = false;

  function startOf({ root: fromRoot, up }: PathExpr, scope: Scope): Scope | undefined {
    let from: Scope | undefined = fromRoot ? root : scope;
    for (let left = fromRoot ? 0 : up; left > 0; left--) from = from?.parent;
    return from;
  }

  function pathsOf(expr: Expr, scope: Scope): string[][] {
    if (expr.kind === "helper") return expr.args.flatMap((arg) => pathsOf(arg, scope));
    const from = expr.kind === "path" && startOf(expr, scope);
    return from ? [[...from.path, ...expr.segments]] : [];
  }

  function evaluate(expr: Expr, scope: Scope, machine = false): unknown {
    switch (expr.kind) {
      case "literal":
        return expr.value;
      case "loop":
        if (isWithheld(scope.value) || scope.index === undefined) return isWithheld(scope.value) ? scope.value : null;
        return { index: scope.index, first: scope.index === 0, last: scope.index + 1 === scope.count }[expr.name];
      case "path":
        return expr.segments.reduce(member, startOf(expr, scope)?.value);
      case "helper": {
        const args = expr.args.map((arg) => evaluate(arg, scope));
        return args.find(isWithheld) ?? (machine ? forMachine(expr.name, args) : undefined) ?? help(expr.name, args);
      }
    }
  }

  function help(name: HelperName, [a, b, c]: unknown[]): unknown {
    if (name === "eq") return isNull(a) || isNull(b) ? isNull(a) && isNull(b) : plainText(a) === plainText(b);
    if (name === "gt") return greater(a, b);
    if (name === "lt") return greater(b, a);
    return formats[name](a, b, c);
  }

  function writeValue(expr: Expr, scope: Scope): void {
    const place = out.place();
    if (place.kind === "markup") return;
    const attribute = place.kind === "attribute" ? place.name : undefined;
    const prose = place.kind === "text" || (attribute !== undefined && PROSE_ATTRIBUTE.test(attribute));
    const value = evaluate(expr, scope, !prose);

    if (place.kind === "text") {
      if (isWithheld(value)) writePlaceholder(value);
      else writeText(isNull(value) ? MISSING : plainText(value), pathsOf(expr, scope));
    } else if (place.kind === "style" || attribute === "style") {
      // Anything else becomes 0, not nothing: a bar with no valid width would fill its whole track.
      const text = isWithheld(value) ? "" : plainText(value);
      out.markup(Number.isFinite(value) || NUMBER.test(text.replace(/%$/, "")) ? text : "0");
    } else if (isWithheld(value) || LOADING_ATTRIBUTE.test(place.name)) out.value("");
    else out.value(place.name.endsWith("href") ? linkPart(place.before, plainText(value)) : plainText(value));
  }

  function writeText(text: string, paths: string[][]): void {
    const token = standIn?.(text, paths);
    if (token !== undefined) standsFor += text.length - token.length;
    out.value(token ?? text);
  }

  function writePlaceholder(reason: Withheld): void {
    const place = out.place();
    if (place.kind !== "text" || place.holds === "rows") return;
    if (place.holds === "text") out.value(reason === LOADING ? "…" : (reason.description ?? ""));
    else if (reason === LOADING) out.markup('<span class="sf-loading" role="img" aria-label="Loading"></span>');
    else out.markup(`<span class="sf-withheld">${reason.description}</span>`);
  }

  function writeBlock(block: Block, scope: Scope, wordless: boolean): void {
    const value = evaluate(block.expr, scope);
    if (block.kind !== "each") {
      // Either branch would be a claim about data that has not been read.
      if (isWithheld(value)) writePlaceholder(value);
      else write(truthy(value) === (block.kind === "if") ? block.body : block.otherwise, scope, wordless);
    } else if (isWithheld(value)) {
      // Rows keep the author's layout while they wait, but none of the author's words about them.
      const rows = value === LOADING && !wordless ? PLACEHOLDER_ROWS : 1;
      for (let row = 0; row < rows; row++) write(block.body, { value, path: [], parent: scope }, true);
    } else {
      const items = typeof value === "object" && value !== null ? Object.entries(value) : [];
      const [path = []] = pathsOf(block.expr, scope);
      if (items.length === 0) write(block.otherwise, scope, wordless);
      for (let index = 0; index < items.length && !cut; index++) {
        const [key = "", item] = items[index] ?? [];
        write(block.body, { value: item, path: [...path, key], parent: scope, index, count: items.length }, wordless);
      }
    }
  }

  function write(body: TemplateNode[], scope: Scope, wordless: boolean): void {
    steps += 1 + body.length;
    cut ||= steps > MAX_STEPS || out.html.length + standsFor > MAX_LENGTH;
    for (const node of body) {
      if (cut) return;
      if (node.kind === "text") out.markup(node.text, wordless);
      else if (node.kind === "value") writeValue(node.expr, scope);
      else writeBlock(node, scope, wordless);
    }
  }

  write(nodes, root, false);
  return { html: out.html, cut };
}

const truthy = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
const isNumeric = (value: unknown): boolean => typeof value === "number" || NUMBER.test(plainText(value));

function member(value: unknown, name: string): unknown {
  if (isWithheld(value)) return value;
  if (typeof value === "string" && name === "length") return value.length;
  return typeof value === "object" && value !== null && Object.hasOwn(value, name) ? Reflect.get(value, name) : null;
}

/** Numbers compare as numbers, and anything else as text, which orders ISO dates. */
function greater(a: unknown, b: unknown): boolean {
  if (isNull(a) || isNull(b)) return false;
  return isNumeric(a) && isNumeric(b) ? Number(a) > Number(b) : plainText(a) > plainText(b);
}

/** `width: {{percent share}}` needs 12.5%, whatever the reader's locale writes. */
function forMachine(name: HelperName, [value]: unknown[]): string | undefined {
  if (name !== "number" && name !== "percent") return undefined;
  if (!isNumeric(value)) return "";
  return name === "number" ? plainText(value) : `${Number((Number(value) * 100).toFixed(4))}%`;
}

/** A value is a whole address, or a part that cannot change the meaning of what the author wrote before it. */
function linkPart(before: string, text: string): string {
  if (before.trim() === "") return linkAddress(text) ?? "";
  if (!LINK.test(before.trim()) && !before.startsWith("#")) return "";
  const encoded = encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\uFFFD"));
  if (/[?#]/.test(before)) return encoded;
  return /^\s*mailto:/i.test(before) ? encoded.replaceAll("%40", "@") : encoded.replaceAll("%2F", "/");
}
