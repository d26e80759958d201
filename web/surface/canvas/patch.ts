type KeepText = (old: Node, fresh: Node) => void;

/**
 * Makes `target`'s children match `source`'s, keeping the nodes that can be kept. Focus, scroll positions, selections
 * and running animations live on nodes, so they survive a repaint. Text is left to `keepText`.
 */
export function patchChildren(target: Node, source: Node, keepText: KeepText): void {
  let old = target.firstChild;
  for (const fresh of [...source.childNodes]) {
    if (old?.nodeName === fresh.nodeName) {
      if (old instanceof Element) patchElement(old, fresh as Element, keepText);
      else keepText(old, fresh);
      old = old.nextSibling;
    } else {
      const next = old?.nextSibling ?? null;
      if (old) old.replaceWith(fresh);
      else target.appendChild(fresh);
      old = next;
    }
  }
  while (old) {
    const next = old.nextSibling;
    old.remove();
    old = next;
  }
}

function patchElement(old: Element, fresh: Element, keepText: KeepText): void {
  // Whether a <details> is open is the reader's choice.
  const isReaders = (name: string): boolean => name === "open" && old.localName === "details";
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !isReaders(name)) old.removeAttribute(name);
  }
  for (const { name, value, namespaceURI } of fresh.attributes) {
    if (old.getAttribute(name) === value || isReaders(name)) continue;
    if (namespaceURI) old.setAttributeNS(namespaceURI, name, value);
    else old.setAttribute(name, value);
  }
  patchChildren(old, fresh, keepText);
}
