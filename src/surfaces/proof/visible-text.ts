/**
 * What a reader gets from an element, a line for each block, through shadow roots and slots. A chart gives its text
 * alternative in place of its ticks. This runs in the page, so it can use nothing from outside itself.
 */
export function visibleText(root: Element): string {
  const NOT_THE_SCREEN = ".sf-tool, .sf-actions, .sf-legend, .sf-plot text:not(.sf-axis-title *)";

  function generated(element: Element, side: string): string {
    const strings = getComputedStyle(element, side).content.match(/"(?:[^"\\]|\\.)*"/g) ?? [];
    return strings.map((quoted) => quoted.slice(1, -1).replace(/\\(["\\])/g, "$1")).join("");
  }

  function ownWords(element: Element): string | undefined {
    if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.text ?? "";
    if (element instanceof HTMLImageElement) return element.alt;
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
      if (/^(checkbox|radio)$/.test(element.type)) return element.matches(":checked") ? "[x]" : "[ ]";
      return (element.type !== "password" && element.value) || element.placeholder;
    }
    return element.matches("[role=img]:empty") ? (element.ariaLabel ?? "") : undefined;
  }

  function inside(element: Element, style: CSSStyleDeclaration): string {
    const closed = element instanceof HTMLDetailsElement && !element.open;
    const children =
      element instanceof HTMLSlotElement ? element.assignedNodes() : (element.shadowRoot ?? element).childNodes;
    const words = [...children].map((child) => {
      if (closed && child.nodeName !== "SUMMARY") return "";
      if (child instanceof Element) return wordsOf(child, style);
      return child instanceof Text && style.visibility === "visible" ? child.data.replace(/\s+/g, " ") : "";
    });
    return generated(element, "::before") + words.join("") + generated(element, "::after");
  }

  function wordsOf(element: Element, parent?: CSSStyleDeclaration): string {
    const style = getComputedStyle(element);
    // An author can type the host's class names, but only inside a shadow root.
    if (element.getRootNode() === document && element.matches(NOT_THE_SCREEN)) return "";
    if (style.display === "none" || style.opacity === "0") return "";
    if (element instanceof SVGElement && element.matches("title, desc, defs")) return "";
    if (element.localName === "br") return "\n";

    const words = ownWords(element) ?? inside(element, style);
    if (style.display === "table-cell") return `${words.replaceAll("\n", " ")}\t`;
    if (style.display === "inline" || style.display === "contents") return words;
    const inRow = parent?.display.endsWith("flex") && parent.flexDirection.startsWith("row");
    return inRow || style.display.startsWith("inline") ? ` ${words} ` : `\n${words}\n`;
  }

  return wordsOf(root)
    .split("\n")
    .map((line) =>
      line
        .replace(/ +/g, " ")
        .replace(/ ?\t ?/g, "\t")
        .trim(),
    )
    .filter(Boolean)
    .join("\n");
}
