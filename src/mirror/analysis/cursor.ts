import { type SqlToken, sqlTokens } from "../sandbox/sql-tokens.ts";
import type { Span } from "./syntax.ts";

/** Steps through a statement's tokens. It throws at what it does not expect, and so always comes to an end. */
export class Cursor {
  private readonly tokens: SqlToken[];
  private at = 0;

  constructor(sql: string) {
    this.tokens = sqlTokens(sql);
  }

  peek(ahead = 0): SqlToken | undefined {
    return this.tokens[this.at + ahead];
  }

  /** The keyword or symbol ahead; "" for anything quoted, for a value, and at the end. */
  word(ahead = 0): string {
    const token = this.peek(ahead);
    return token?.kind === "word" || token?.kind === "symbol" ? token.value : "";
  }

  sees(...words: string[]): boolean {
    return words.includes(this.word());
  }

  next(): SqlToken {
    const token = this.tokens[this.at++];
    if (!token) throw new SyntaxError("The statement ends too soon");
    return token;
  }

  /** Passes these words if all of them come next, in this order. */
  take(...words: string[]): boolean {
    const found = words.every((word, i) => this.word(i) === word);
    if (found) this.at += words.length;
    return found;
  }

  expect(word: string): void {
    if (!this.take(word)) throw new SyntaxError(`Expected ${word} at ${this.start}`);
  }

  name(): string {
    const { kind, value } = this.next();
    if (kind !== "word" && kind !== "name" && kind !== "string") throw new SyntaxError(`${value} is no name`);
    return value.toLowerCase();
  }

  path(): string[] {
    return this.list(() => this.name(), ".");
  }

  list<T>(read: () => T, separator = ","): T[] {
    const items = [read()];
    while (this.take(separator)) items.push(read());
    return items;
  }

  bracketed<T>(read: () => T): T {
    this.expect("(");
    const inside = read();
    this.expect(")");
    return inside;
  }

  /** Passes all that is left inside the current brackets, and gives it as text. */
  rest(): string {
    const depth = this.peek()?.depth;
    const passed: string[] = [];
    if (!this.sees(")")) while (this.peek()?.depth !== (depth ?? 0) - 1) passed.push(this.next().value);
    return passed.join(" ");
  }

  /** Where the next token starts. */
  get start(): number {
    return this.peek()?.start ?? this.end;
  }

  /** Where the last token that was passed ends. */
  get end(): number {
    return this.tokens[this.at - 1]?.end ?? 0;
  }

  spanned<T>(read: () => T): T & Span {
    const { start } = this;
    return { ...read(), start, end: this.end };
  }
}
