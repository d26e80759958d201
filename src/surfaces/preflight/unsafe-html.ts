import type { Report } from "../../lang/trace/shape.ts";
import { BOUND, type Markup } from "./markup.ts";

const NO_SCRIPT = "The canvas runs no script. For behaviour, mount a Button or a field with HtmlMount and use $state.";
const NO_CONTROLS = "Mount Form, Input, Select or Button with HtmlMount.";
const NO_OVERLAY = "Nothing may float above the host. Use <details>, or a section that $state shows.";
const NO_LOADS = "The canvas loads nothing. Use CSS, inline SVG or a data: image, and the host's own font.";

const REFUSED_TAGS = new Map(
  Object.entries({
    "script noscript template": NO_SCRIPT,
    "iframe frame frameset object embed applet portal foreignobject": "The canvas holds no other page. Link to it.",
    "form input textarea select": NO_CONTROLS,
    dialog: NO_OVERLAY,
    canvas: "Draw with a chart component, inline SVG or CSS.",
    "link base video audio": NO_LOADS,
  }).flatMap(([names, hint]) => names.split(" ").map((name) => [name, hint] as const)),
);

const LOADING_ATTRIBUTES = ["src", "srcset", "poster", "background", "ping", "href", "xlink:href"];
const isLocal = (url: string): boolean => /^(#|data:image\/)/i.test(url);

/** Refuses what the browser's sanitiser and CSP would silently drop, so that the author hears of it. */
export function checkSafety({ tags, css }: Markup, report: Report): void {
  const refuse = (what: string, hint: string) => report("unsafe_html", `The template has ${what}.`, hint);
  const styles = [...css];

  for (const { name, attributes } of tags) {
    const hint = REFUSED_TAGS.get(name);
    if (hint) refuse(`<${name}>`, hint);
    for (const [attribute, raw] of Object.entries(attributes)) {
      // Browsers ignore these characters in a URL's scheme.
      const url = raw.replace(/[\s\p{Cc}]/gu, "");
      if (attribute.startsWith("on")) refuse(`the handler ${attribute} on <${name}>`, NO_SCRIPT);
      else if (attribute.includes(BOUND))
        refuse(
          `a value in place of an attribute of <${name}>`,
          "Bind values only inside a quoted attribute or as text.",
        );
      else if (/^(popover|command|interestfor)/.test(attribute)) refuse(`${attribute} on <${name}>`, NO_OVERLAY);
      else if (attribute === "http-equiv") refuse("<meta http-equiv>", NO_LOADS);
      else if (name === "a" && attribute.endsWith("href")) {
        if (!/^(https?:|mailto:|#)/i.test(url) && !url.startsWith(BOUND))
          refuse(`a link to "${raw.slice(0, 40)}"`, "A link is http, https or mailto.");
      } else if (LOADING_ATTRIBUTES.includes(attribute)) {
        if (!isLocal(url)) refuse(`<${name} ${attribute}>, which loads from outside`, NO_LOADS);
      } else if (/^(fill|stroke|filter|mask|clip-path|marker.*|cursor)$/.test(attribute)) styles.push(raw);
    }
  }

  for (const text of styles.map(plainCss)) {
    const urls = [...text.matchAll(/url\(\s*["']?\s*([^"')]{0,20})/gi)].map(([, url = ""]) => url);
    if (/@import|image-set\(/i.test(text) || !urls.every(isLocal)) refuse("CSS that loads from outside", NO_LOADS);
  }
}

/** CSS without comments, escapes, or the contents of inline images, which may hold url(#…) of their own. */
function plainCss(text: string): string {
  return text
    .replace(/\/\*[\s\S]*?(?:\*\/|$)/g, "")
    .replace(
      /\\([\da-f]{1,6})\s?|\\(.)/gi,
      (_, hex?: string, plain?: string) => plain ?? String.fromCharCode(Number.parseInt(hex ?? "", 16)),
    )
    .replace(/"data:image\/[^"]*"|'data:image\/[^']*'/gi, "#");
}
