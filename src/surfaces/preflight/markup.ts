import { Parser } from "htmlparser2";
import { parseTemplate, type TemplateNode } from "../../lang/template.ts";

/** Stands in the markup wherever the template prints a value. */
export const BOUND = "\ue000";

export type Markup = {
  tags: { name: string; attributes: Record<string, string> }[];
  /** Style elements and style attributes. */
  css: string[];
};

function everyBranch(nodes: TemplateNode[]): string {
  return nodes
    .map((node) =>
      node.kind === "text"
        ? node.text
        : node.kind === "value"
          ? BOUND
          : everyBranch(node.body) + everyBranch(node.otherwise),
    )
    .join("");
}

/** The HTML that a template can give, with every branch taken once. */
export function readMarkup(template: string): Markup {
  const markup: Markup = { tags: [], css: [] };
  let inStyle = false;
  new Parser({
    onopentag(name, attributes) {
      markup.tags.push({ name, attributes });
      inStyle = name === "style";
      if (inStyle || attributes.style) markup.css.push(attributes.style ?? "");
    },
    ontext(text) {
      if (inStyle) markup.css.push(`${markup.css.pop()}${text}`);
    },
    onclosetag() {
      inStyle = false;
    },
  }).end(everyBranch(parseTemplate(template).nodes));
  return markup;
}
