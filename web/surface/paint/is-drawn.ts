const PICTURES = "img, svg, hr, input, select, textarea, progress, meter";

function takesRoom(node: Element | Text): boolean {
  const range = new Range();
  range.selectNode(node);
  const { width, height } = (node instanceof Element ? node : range).getBoundingClientRect();
  return width > 0 && height > 0;
}

function hasInk(element: Element): boolean {
  const style = getComputedStyle(element);
  // What is fading in will be seen.
  if (style.display === "none" || (style.opacity === "0" && element.getAnimations().length === 0)) return false;
  const visible = style.visibility === "visible";
  const filled = style.backgroundImage !== "none" || style.backgroundColor !== "rgba(0, 0, 0, 0)";
  if (visible && (filled || element.matches(PICTURES)) && takesRoom(element)) return true;

  const children =
    element instanceof HTMLSlotElement ? element.assignedNodes() : (element.shadowRoot ?? element).childNodes;
  return [...children].some((child) =>
    child instanceof Text
      ? visible && child.data.trim() !== "" && takesRoom(child)
      : child instanceof Element && hasInk(child),
  );
}

/** Whether the stage has height beyond its own padding, and anything on it that a reader can see. */
export function isDrawn(stage: HTMLElement): boolean {
  return stage.clientHeight > 2 * Number.parseFloat(getComputedStyle(stage).paddingTop) && hasInk(stage);
}
