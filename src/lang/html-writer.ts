/** Where the next character would land. In text, `holds` is what the open element can contain. */
export type Place =
  | { kind: "text"; holds: "elements" | "text" | "rows" }
  | { kind: "style" }
  | { kind: "attribute"; name: string; before: string }
  | { kind: "markup" };

type State = "text" | "open" | "tagName" | "tag" | "name" | "afterName" | "beforeValue" | "value" | "comment" | "raw";

const RAW = /^(style|script|title|textarea)$/;
const BETWEEN_CELLS = /^(table|thead|tbody|tfoot|tr|\/(thead|tbody|tfoot|tr|td|th|caption))$/;
const isSpace = (char: string): boolean => " \n\t\r\f".includes(char);
const entity = (char: string): string => `&#${char.codePointAt(0)};`;

/** Builds HTML while following the tokenizer's state, so that each value is escaped for the place where it lands. */
export class HtmlWriter {
  html = "";
  #state: State = "text";
  #tag = "";
  #name = "";
  #quote = "";
  /** The attribute value so far, or the last few characters of a comment or raw element. */
  #seen = "";
  #svgDepth = 0;

  place(): Place {
    switch (this.#state) {
      case "text":
      case "open":
        if (this.#svgDepth > 0) return this.#tag === "style" ? { kind: "style" } : { kind: "text", holds: "text" };
        return { kind: "text", holds: BETWEEN_CELLS.test(this.#tag) ? "rows" : "elements" };
      case "raw":
        if (this.#tag === "script") return { kind: "markup" };
        return this.#tag === "style" ? { kind: "style" } : { kind: "text", holds: "text" };
      case "beforeValue":
      case "value":
        return { kind: "attribute", name: this.#name, before: this.#seen };
      default:
        return { kind: "markup" };
    }
  }

  /** Adds the author's markup. When `wordless`, its text is left out and its tags are kept. */
  markup(source: string, wordless = false): void {
    for (const char of source) {
      if (wordless && this.#state === "text" && char !== "<" && !isSpace(char)) continue;
      if (wordless) this.html += char;
      this.#step(char);
    }
    if (!wordless) this.html += source;
  }

  /** Adds text that can neither end the present place nor begin another. */
  value(text: string): void {
    if (this.#state === "text") this.html += text.replace(/[&<>"']/g, entity);
    // An unquoted value that is empty would swallow the next attribute.
    else if (this.#state === "beforeValue" && text === "") this.markup(entity(" "));
    // After a bare "<", even a letter would open a tag.
    else if (this.#state === "open") this.markup(text.replace(/^.|[&<>"']/gsu, entity));
    else this.markup(text.replace(/[&<>"'`=\s]/g, entity));
  }

  #step(char: string): void {
    switch (this.#state) {
      case "text":
        if (char === "<") this.#state = "open";
        break;
      case "open":
        if (/[a-z/!?]/i.test(char)) {
          this.#tag = char.toLowerCase();
          this.#state = "tagName";
        } else if (char !== "<") this.#state = "text";
        break;
      case "tagName":
        if (char === ">") this.#endTag(false);
        else if (isSpace(char) || char === "/") this.#enter("tag", char);
        else {
          this.#tag += char.toLowerCase();
          if (this.#tag === "!--") this.#enter("comment", "--");
        }
        break;
      case "tag":
      case "name":
      case "afterName":
        if (char === ">") this.#endTag(this.#state === "tag" && this.#seen === "/");
        else if (char === "=" && this.#state !== "tag") this.#enter("beforeValue", "");
        else if (char === "/") this.#enter("tag", char);
        else if (isSpace(char)) this.#enter(this.#state === "tag" ? "tag" : "afterName", "");
        else {
          this.#name = (this.#state === "name" ? this.#name : "") + char.toLowerCase();
          this.#state = "name";
        }
        break;
      case "beforeValue":
        if (char === ">") this.#endTag(false);
        else if (!isSpace(char)) {
          this.#quote = char === '"' || char === "'" ? char : "";
          this.#enter("value", this.#quote ? "" : char);
        }
        break;
      case "value":
        if (this.#quote ? char === this.#quote : isSpace(char)) this.#enter("tag", "");
        else if (!this.#quote && char === ">") this.#endTag(false);
        else this.#seen += char;
        break;
      case "comment":
        this.#seen = (this.#seen + char).slice(-4);
        if (/--!?>$/.test(this.#seen)) this.#state = "text";
        break;
      case "raw": {
        const closing = `</${this.#tag}`;
        if (this.#seen === closing && (char === ">" || char === "/" || isSpace(char))) {
          this.#tag = closing.slice(1);
          this.#state = "tagName";
          this.#step(char);
        } else this.#seen = (this.#seen + char.toLowerCase()).slice(-closing.length);
      }
    }
  }

  #enter(state: State, seen: string): void {
    this.#state = state;
    this.#seen = seen;
  }

  #endTag(selfClosing: boolean): void {
    if (this.#tag === "svg" && !selfClosing) this.#svgDepth++;
    if (this.#tag === "/svg" && this.#svgDepth > 0) this.#svgDepth--;
    // Inside SVG no element is raw: a tag may follow anywhere.
    this.#enter(RAW.test(this.#tag) && this.#svgDepth === 0 ? "raw" : "text", "");
  }
}
