let context: CanvasRenderingContext2D | null | undefined;

/** About how wide a text is in the page's typeface, erring wide. Digits are taken as tabular. */
export function textWidth(text: string, fontSize: number): number {
  if (context === undefined) {
    context = document.createElement("canvas").getContext("2d");
    if (context) context.font = `500 100px ${getComputedStyle(document.documentElement).getPropertyValue("--font")}`;
  }
  const width = context?.measureText(text.replace(/\d/g, "0").replace(/[,.:-]/g, "r")).width ?? text.length * 60;
  return (width * fontSize * 1.04) / 100;
}

/** The text, cut with an ellipsis to fit a width. */
export function fitText(text: string, width: number, fontSize: number): string {
  if (textWidth(text, fontSize) <= width) return text;
  const letters = [...text].slice(0, Math.ceil(width / 3));
  while (letters.length > 1 && textWidth(`${letters.join("")}…`, fontSize) > width) letters.pop();
  return `${letters.join("").trimEnd()}…`;
}
