import placeholderCss from "../components/placeholder.css?inline";
import baseCss from "./base.css?inline";
import { authoredSheet, PAGE_CLASS } from "./confine-css.ts";
import { patchChildren } from "./patch.ts";
import { LINK_ATTRIBUTE, sanitise } from "./sanitise.ts";

let base: CSSStyleSheet | undefined;

function baseSheet(): CSSStyleSheet {
  if (!base) {
    base = new CSSStyleSheet();
    // In a layer, so that any authored rule outranks it.
    base.replaceSync(`@layer base { ${baseCss} } ${placeholderCss}`);
  }
  return base;
}

/** The shadow root that holds authored markup. The host element's own children show through its slots. */
export class Canvas {
  readonly #root: ShadowRoot;
  readonly #page = document.createElement("div");
  #css: string | undefined;

  constructor(host: HTMLElement, openLink: (address: string) => void) {
    this.#root = host.attachShadow({ mode: "open" });
    this.#page.className = PAGE_CLASS;
    this.#root.append(this.#page);

    const follow = (event: MouseEvent): void => {
      const address = (event.target as Element).closest(`[${LINK_ATTRIBUTE}]`)?.getAttribute(LINK_ATTRIBUTE);
      if (!address) {
        // A control that is mounted inside a link must not follow the link's stand-in address.
        if (event.composedPath().some((node) => node instanceof Element && node.hasAttribute(LINK_ATTRIBUTE))) {
          event.preventDefault();
        }
        return;
      }
      event.preventDefault();
      if (event.button > 1) return;
      if (address.startsWith("#")) this.#root.getElementById(address.slice(1))?.scrollIntoView();
      else openLink(address);
    };
    this.#page.addEventListener("click", follow);
    this.#page.addEventListener("auxclick", follow);
  }

  /** While `waiting` for data, the canvas keeps its height, and the control that has the focus keeps a slot. */
  paint(html: string, waiting: boolean): void {
    const host = this.#root.host as HTMLElement;
    host.style.minHeight = waiting && this.#css !== undefined ? `${host.offsetHeight}px` : "";

    const { content, css } = sanitise(html);
    const focused = waiting && [...host.children].find((mount) => mount.contains(document.activeElement));
    if (focused && ![...content.querySelectorAll("slot")].some(({ name }) => name === focused.slot)) {
      content.append(Object.assign(document.createElement("slot"), { name: focused.slot }));
    }
    if (css.join() !== this.#css) {
      this.#css = css.join();
      this.#root.adoptedStyleSheets = [baseSheet(), ...css.map(authoredSheet)];
    }
    patchChildren(this.#page, content);
  }
}
