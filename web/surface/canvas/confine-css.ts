/** The element that stands for the authored page's `html` and `body`. */
export const PAGE_CLASS = "sf-page";

const ESCAPE = /\\(?:([0-9a-f]{1,6})(?:\r\n|\s)?|(.))/gis;
const NAME_OR_CALL = /((?:[\w-]|\\[0-9a-f]{1,6}(?:\r\n|\s)?|\\.)+)(\((?:[ \t\n]*["']?(?:#|data:))?)?/gis;
const LOADS = /(url|src|image|image-set)$/i;
const PAGE = String.raw`(?::root|html|body)(?![\w-])`;
const PAGE_SELECTOR = new RegExp(String.raw`\[[^\]]*\]|(?<![\w.#:-])${PAGE}(?:\s*>?\s*body(?![\w-]))?`, "gi");

const decode = (name: string): string =>
  name.replace(ESCAPE, (_, hex?: string, char = "") => (hex ? String.fromCharCode(Number.parseInt(hex, 16)) : char));

/**
 * Spoils each CSS function that would fetch, however its name is escaped. The CSP refuses other origins; this also
 * covers the workspace's own. A `url()` of a fragment or of inline data fetches nothing, and stays. The bracket is
 * percent-encoded: that is no call to CSS, while an inline image that has a `url()` of its own decodes it again.
 */
export function withoutLoads(css: string): string {
  return css.replace(NAME_OR_CALL, (whole, name: string, call?: string) => {
    if (!call || !LOADS.test(decode(name))) return whole;
    return call !== "(" && /^url$/i.test(name) ? whole : `${name}%28${call.slice(1)}`;
  });
}

/** A constructed sheet ignores `@import`. Selectors for the document's root are pointed at the canvas's page. */
export function authoredSheet(css: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(withoutLoads(css));
  retarget(sheet.cssRules);
  return sheet;
}

function retarget(rules: CSSRuleList): void {
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) {
      const selector = rule.selectorText.replace(PAGE_SELECTOR, (found) =>
        found.startsWith("[") ? found : `.${PAGE_CLASS}`,
      );
      if (selector !== rule.selectorText) rule.selectorText = selector;
    }
    if ("cssRules" in rule) retarget(rule.cssRules as CSSRuleList);
  }
}
