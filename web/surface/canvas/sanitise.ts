import DOMPurify, { type Config } from "dompurify";
import { linkAddress } from "../../../src/lang/render-template.ts";
import { withoutLoads } from "./confine-css.ts";

/** Holds a link's real address. Its `href` leads nowhere, so no gesture or prefetch gets past the host's dialog. */
export const LINK_ATTRIBUTE = "data-sf-link";

const FORMS = ["form", "input", "textarea", "datalist"];
const MEDIA = ["audio", "video", "source", "track", "canvas", "map", "area"];
// These draw in the browser's top layer, which no containment clips, and need no script to get there.
const TOP_LAYER_TAGS = ["dialog", "select"];
const TOP_LAYER_ATTRIBUTES = ["popover", "popovertarget", "command", "commandfor", "interestfor"];

const CONFIG = {
  USE_PROFILES: { html: true, svg: true, svgFilters: true },
  ADD_TAGS: ["use"],
  FORBID_TAGS: [...FORMS, ...MEDIA, ...TOP_LAYER_TAGS, "style", "slot", "template"],
  FORBID_ATTR: [...TOP_LAYER_ATTRIBUTES, "srcset", "poster", "background", "download", "autofocus", LINK_ATTRIBUTE],
  // Keeps a leading <style>, which would otherwise be parsed into the head.
  FORCE_BODY: true,
  // Ids in a shadow root cannot shadow the document's properties, and authors use ones such as "title".
  SANITIZE_DOM: false,
  RETURN_DOM_FRAGMENT: true,
} satisfies Config;

const PROSE = /^(title|alt|class|id|src|(xlink:)?href|aria-.*|data-.*)$/;
const INLINE_IMAGE = /^data:image\//i;

/** Markup that can run nothing and fetch nothing, with a slot in each mount, and its style sheets apart. */
export function sanitise(html: string): { content: DocumentFragment; css: string[] } {
  const css: string[] = [];
  // Styles are taken out first and never parsed as markup again. DOMPurify would drop any that holds a "<".
  DOMPurify.addHook("beforeSanitizeElements", (node) => {
    if (!(node instanceof Element) || node.localName !== "style") return;
    css.push(node.textContent);
    node.replaceChildren();
  });
  // The fragment belongs to an inert document, so nothing in it loads before it is confined.
  const content = DOMPurify.sanitize(html, CONFIG) ?? new DocumentFragment();
  DOMPurify.removeHook("beforeSanitizeElements");

  for (const element of content.querySelectorAll("*")) {
    if (element.hasAttributes()) confine(element);
  }
  for (const mount of content.querySelectorAll("[data-openui-mount]")) {
    const slot = content.ownerDocument.createElement("slot");
    slot.name = mount.getAttribute("data-openui-mount") ?? "";
    mount.replaceChildren(slot);
  }
  return { content, css };
}

function confine(element: Element): void {
  for (const attribute of [...element.attributes]) {
    const { name, value } = attribute;
    if (!PROSE.test(name) && value.includes("(")) attribute.value = withoutLoads(value);
    if (name !== "src" && !name.endsWith("href")) continue;

    if (element.localName === "a") {
      const address = value.startsWith("#") ? value : linkAddress(value);
      element.removeAttributeNode(attribute);
      if (address === undefined) continue;
      element.setAttribute(LINK_ATTRIBUTE, address);
      element.setAttribute("href", "#");
    } else {
      const isImage = /^(img|image|feImage)$/.test(element.localName);
      if (!(isImage ? INLINE_IMAGE.test(value) : name !== "src" && value.startsWith("#"))) {
        element.removeAttributeNode(attribute);
      }
    }
  }
}
