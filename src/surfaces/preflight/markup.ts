import { Parser } from "htmlparser2";
import { parseTemplate, type TemplateNode } from "../../lang/template.ts";

/** Opens what stands in the markup wherever the template prints a value: the value's number follows. */
export const BOUND = "\ue000";
export const BOUND_VALUE = /\ue000(\d+)\ue001/g;
const [LOOP_START, LOOP_END] = ["\ue002", "\ue003"];

export type Tag = { name: string; attributes: Record<string, string>; inLoop: boolean };

export type Markup = {
  tags: Tag[];
  /** Style elements and style attributes. */
  css: string[];
  /** What a reader sees, a line for each block. */
  lines: string[];
  /** The start of each table cell and list item, and whether it or its row prints a value. */
  items: { tag: string; text: string; bound: boolean }[];
  /** Sections, lists and tables that hold nothing, or only a heading. */
  hollow: string[];
};

const INLINE = /^(a|abbr|b|code|data|em|i|mark|output|s|small|span|strong|sub|sup|time|tspan|u|wbr)$/;
const CONTAINER = /^(section|article|aside|ul|ol|dl|table)$/;
const HEADING = /^(h[1-6]|caption|thead)$/;
/** These need no text to be something. A class or style can draw a shape. */
const isDrawing = ({ name, attributes }: Tag): boolean =>
  /^(svg|img|hr|meter|progress)$/.test(name) || "data-openui-mount" in attributes;

function everyBranch(nodes: TemplateNode[], count: { values: number }): string {
  const parts = nodes.map((node) => {
    if (node.kind === "text") return node.text.replace(/[\ue000-\ue003]/g, "");
    if (node.kind === "value") return `${BOUND}${count.values++}\ue001`;
    const body = everyBranch(node.body, count);
    return (node.kind === "each" ? LOOP_START + body + LOOP_END : body) + everyBranch(node.otherwise, count);
  });
  return parts.join("");
}

/** The HTML that a template can give, with every branch taken once. */
export function readMarkup(template: string): Markup {
  const markup: Markup = { tags: [], css: [], lines: [], items: [], hollow: [] };
  const open: { name: string; start: number; contentBefore: number; itemsBefore: number }[] = [];
  let text = "";
  let content = 0;
  let headings = 0;
  let loops = 0;
  let afterTag = false;
  const withoutLoops = (part: string): string =>
    part.replace(/[\ue002\ue003]/g, (mark) => {
      loops += mark === LOOP_START ? 1 : -1;
      return "";
    });

  new Parser({
    onopentag(name, raw) {
      afterTag = true;
      const inLoop = loops > 0;
      const attributes = Object.fromEntries(Object.entries(raw).map((pair) => pair.map(withoutLoops)));
      const tag = { name, attributes, inLoop };
      markup.tags.push(tag);
      if (name === "style" || attributes.style) markup.css.push(attributes.style ?? "");
      if (attributes.title) markup.lines.push(attributes.title);
      if (
        isDrawing(tag) ||
        (headings === 0 && !CONTAINER.test(name) && !HEADING.test(name) && (attributes.class || attributes.style))
      )
        content++;
      if (HEADING.test(name)) headings++;
      if (!INLINE.test(name)) text += "\n";
      open.push({ name, start: text.length, contentBefore: content, itemsBefore: markup.items.length });
    },
    ontext(raw) {
      const part = withoutLoops(raw);
      if (open.at(-1)?.name === "style") markup.css.push(`${markup.css.pop()}${part}`);
      else {
        // <b>3,376</b><span>airports</span> is two words to a reader.
        if (afterTag && /\p{L}[\d$€£¥]|[\d%]\p{L}|[kmb]\p{L}/iu.test(text.slice(-1) + part.charAt(0))) text += " ";
        afterTag = false;
        text += part.replace(/\s+/g, " ");
        if (part.trim() && headings === 0) content++;
      }
    },
    onclosetag() {
      afterTag = true;
      const { name = "", start = 0, contentBefore = 0, itemsBefore = 0 } = open.pop() ?? {};
      if (HEADING.test(name)) headings--;
      if (name === "td" || name === "li") {
        const words = text.slice(start, start + 200).trim();
        markup.items.push({ tag: name, text: words, bound: words.includes(BOUND) });
      }
      if (name === "tr" && text.includes(BOUND, start))
        for (const item of markup.items.slice(itemsBefore)) item.bound = true;
      // A section with an h1 is a title, and whole as it is.
      if (name === "h1") content++;
      if (CONTAINER.test(name) && content === contentBefore)
        markup.hollow.push(`<${name}> ${text.slice(start, start + 60).trim()}`.trim());
      if (!INLINE.test(name)) text += "\n";
    },
  }).end(everyBranch(parseTemplate(template).nodes, { values: 0 }));

  const generated = markup.css.flatMap((css) =>
    [...css.matchAll(/content\s*:\s*["']([^"'\\]*)/g)].map(([, words = ""]) => words),
  );
  markup.lines = [...text.split("\n"), ...markup.lines, ...generated].map((line) => line.trim()).filter(Boolean);
  return markup;
}
