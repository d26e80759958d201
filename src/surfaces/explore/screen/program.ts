/** A piece of Lang. A plain string is always text, so nothing that a user wrote can become code. */
export class Code {
  constructor(readonly source: string) {}
}

export type Arg = Code | string | number | boolean | null | undefined | Arg[];

const quoted = (text: string): string => JSON.stringify(text);

function write(arg: Arg): string {
  if (arg instanceof Code) return arg.source;
  if (Array.isArray(arg))
    return `[${arg
      .filter((item) => item !== undefined)
      .map(write)
      .join(", ")}]`;
  if (typeof arg === "string") return quoted(arg);
  return String(arg ?? null);
}

/** A component or a function. Trailing arguments that are undefined are left out. */
export function call(name: string, ...args: Arg[]): Code {
  const given = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
  return new Code(`${name}(${given.map(write).join(", ")})`);
}

/** An expression. Whatever is put into it is written as an argument is. */
export const code = (parts: TemplateStringsArray, ...args: Arg[]): Code =>
  new Code(parts.reduce((source, part, i) => source + write(args[i - 1]) + part));

/** Text with figures in it. */
export const text = (...parts: (string | Code | undefined)[]): Code =>
  new Code(
    parts
      .filter((part) => part !== undefined && part !== "")
      .map(write)
      .join(" + "),
  );

/** A query's result: whole columns, and the cells of its first row. */
export type Result = { rows: Code; column(name: string): Code; first(name: string): Code };

export const resultOf = (rows: Code): Result => ({
  rows,
  column: (column) => new Code(`${rows.source}.${column}`),
  first: (column) => new Code(`${rows.source}[0].${column}`),
});

export const resultNamed = (query: string): Result => resultOf(new Code(`${query}.rows`));

export class Program {
  private readonly layout: string[] = [];
  private readonly queries: string[] = [];
  private readonly names = new Set(["root"]);
  private readonly params = new Map<string, string | number>();

  private free(wanted: string): string {
    let name = wanted;
    for (let n = 2; this.names.has(name); n++) name = `${wanted}${n}`;
    this.names.add(name);
    return name;
  }

  /** The SQL that stands for a value. */
  param(value: string | number): string {
    const name = [...this.params].find(([, known]) => known === value)?.[0] ?? `p${this.params.size + 1}`;
    this.params.set(name, value);
    return `:${name}`;
  }

  define(wanted: string, value: Code): Code {
    const name = this.free(wanted);
    this.layout.push(`${name} = ${value.source}`);
    return new Code(name);
  }

  query(wanted: string, sql: string, limit?: number): Result {
    const name = this.free(wanted);
    const unquoted = sql.replace(/"[^"]*"/g, "");
    const params = [...this.params]
      .filter(([key]) => new RegExp(`:${key}\\b`).test(unquoted))
      .map(([key, value]) => `${key}: ${write(value)}`);
    const args = [
      `sql: ${quoted(sql)}`,
      params.length > 0 && `params: {${params.join(", ")}}`,
      limit && `limit: ${limit}`,
    ];
    this.queries.push(`${name} = Query("sql", {${args.filter(Boolean).join(", ")}}, {rows: []})`);
    return resultNamed(name);
  }

  finish(root: Code): string {
    return `${[`root = ${root.source}`, ...this.layout, ...this.queries].join("\n")}\n`;
  }
}
