/** One piece of Lang text. Strings may be cut off, as they are while a program streams. */
export const LEXEME =
  /"(?:[^"\\]|\\[\s\S]?)*("|$)|'(?:[^'\\]|\\[\s\S]?)*('|$)|(?:#|\/\/|```)[^\n]*|\s+|[$@]?[A-Za-z_]\w*|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|[=!]==?|[<>]=|&&|\|\||[\s\S]/g;

// \b and \f are left out: nobody means a backspace, and CSS escapes such as \f101 start with them.
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "'": "'", "\\": "\\", "/": "/" };
const JOINS_LINES = /^(?:[+*/%.?:<>=]|[<>=!]=|&&|\|\|)$/;

function cleanString(lexeme: string, closed: boolean): string {
  const value = lexeme
    .slice(1, closed ? -1 : undefined)
    .replace(/\\(u[\da-fA-F]{4}|[\s\S]|$)/g, (whole, code: string) => {
      if (code.length === 5) return String.fromCharCode(Number.parseInt(code.slice(1), 16));
      return code === "" ? "" : (ESCAPES[code] ?? whole);
    });
  // The renderer reads "]]>" as the start of a message envelope.
  const json = JSON.stringify(value).replaceAll("]]>", "]]\\u003e");
  return closed ? json : json.slice(0, -1);
}

/** `rows["Booking Date"]` gives the first row upstream, where `rows."Booking Date"` gives that column. */
function endsInNamedIndex(out: string[]): boolean {
  const [subject = "", bracket, name = ""] = out.slice(-3);
  return bracket === "[" && /^"\D/.test(name) && /[\w")\]]$/.test(subject);
}

/**
 * Rewrites what the OpenUI parser would misread without an error: raw newlines and CSS escapes in strings, `===`,
 * a column in brackets, and an expression continued on the next line. Comments and code fences go. Normal text comes back unchanged.
 */
export function normalizeLang(text: string): string {
  const out: string[] = [];
  let space = "";
  for (const [lexeme, doubleEnd, singleEnd] of text.matchAll(LEXEME)) {
    if (/^(#|\/\/|```)/.test(lexeme)) continue;
    if (/^\s/.test(lexeme)) {
      if (lexeme.includes("\n")) space = lexeme.slice(lexeme.lastIndexOf("\n"));
      else space ||= " ";
      continue;
    }
    const previous = out.at(-1);
    const continues =
      JOINS_LINES.test(lexeme) || lexeme === "-" || previous === "-" || JOINS_LINES.test(previous ?? "");
    if (previous !== undefined && space) out.push(continues ? " " : space);
    space = "";
    if (/^["']/.test(lexeme)) out.push(cleanString(lexeme, Boolean(doubleEnd || singleEnd)));
    else if (lexeme === "]" && endsInNamedIndex(out)) out.splice(-2, 1, ".");
    else out.push(lexeme === "===" || lexeme === "!==" ? lexeme.slice(0, 2) : lexeme);
  }
  return out.join("");
}
