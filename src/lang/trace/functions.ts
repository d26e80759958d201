import { choicesHint } from "../../contract/nearest.ts";
import {
  describe,
  either,
  flatten,
  isNull,
  itemsOf,
  list,
  literalOf,
  member,
  originsOf,
  type Report,
  type Traced,
  unknown,
  value,
} from "./shape.ts";

type Rule = { usage: string; arity: [least: number, most: number]; result(args: Traced[], check: Checks): Traced };

type Checks = {
  /** The first argument, which must be a list. */
  rows(): Traced;
  /** The field that a string argument names on each item. */
  field(at: number): Traced;
  oneOf(at: number, choices: string[]): void;
  numbers(items: Traced): void;
};

const aggregate = (name: string): Rule => ({
  usage: `@${name}(q.rows.field)`,
  arity: [1, 1],
  result(args, check) {
    check.numbers(itemsOf(check.rows()));
    return [{ kind: "value", type: "real", origins: originsOf(...args), written: writtenIn(args) }];
  },
});

const pick = (name: string): Rule => ({
  usage: `@${name}(list)`,
  arity: [1, 1],
  result: (_, check) => itemsOf(check.rows()),
});

/** A function of one value, or of each value in a list. */
const each = (usage: string, arity: Rule["arity"], type: "real" | "text", numeric: boolean): Rule => ({
  usage,
  arity,
  result([subject = []], check) {
    if (numeric) check.numbers(flatten(subject));
    const apply = (traced: Traced): Traced =>
      either(
        ...traced.map((shape): Traced => {
          if (shape.kind === "list") return list(apply(shape.item), shape.origins);
          return shape.kind === "unknown"
            ? [shape]
            : [{ kind: "value", type, origins: shape.origins, written: writtenIn([[shape]]) }];
        }),
      );
    return apply(subject);
  },
});

export const writtenIn = (args: Traced[]) =>
  args.flatMap(flatten).flatMap((shape) => (shape.kind === "value" ? (shape.written ?? []) : []));

const RULES: Record<string, Rule> = {
  Count: {
    usage: "@Count(q.rows)",
    arity: [1, 1],
    result: (_, check) =>
      value(
        check.rows().flatMap((shape) => shape.origins),
        "integer",
      ),
  },
  First: pick("First"),
  Last: pick("Last"),
  Sum: aggregate("Sum"),
  Avg: aggregate("Avg"),
  Min: aggregate("Min"),
  Max: aggregate("Max"),
  Sort: {
    usage: '@Sort(q.rows, "field", "desc")',
    arity: [2, 3],
    result(_, check) {
      check.field(1);
      check.oneOf(2, ["asc", "desc"]);
      return check.rows();
    },
  },
  Filter: {
    usage: '@Filter(q.rows, "field", "==", value)',
    arity: [4, 4],
    result(_, check) {
      check.field(1);
      check.oneOf(2, ["==", "!=", ">", "<", ">=", "<=", "contains"]);
      return check.rows();
    },
  },
  Round: each("@Round(number, decimals?)", [1, 2], "real", true),
  Abs: each("@Abs(number)", [1, 1], "real", true),
  Floor: each("@Floor(number)", [1, 1], "real", true),
  Ceil: each("@Ceil(number)", [1, 1], "real", true),
  Number: each("@Number(value, decimals?)", [1, 2], "text", false),
  Money: each('@Money(value, "USD", decimals?)', [2, 3], "text", false),
  Percent: each("@Percent(fraction, decimals?)", [1, 2], "text", false),
  Date: each("@Date(value)", [1, 1], "text", false),
  Ago: each("@Ago(value)", [1, 1], "text", false),
};

export const FUNCTION_NAMES = [...Object.keys(RULES), "Each"];

/** The shape that an @ function gives, with a problem for each misuse that OpenUI would answer with 0 or nothing. */
export function traceFunction(name: string, args: Traced[], report: Report): Traced {
  const rule = Object.hasOwn(RULES, name) ? RULES[name] : undefined;
  if (!rule) {
    report(
      "parse",
      `There is no function @${name}.`,
      `${choicesHint(name, FUNCTION_NAMES, "functions")} Compute anything else in SQL.`,
    );
    return unknown(originsOf(...args));
  }
  const misuse = (message: string) => report("parse", message, `Write ${rule.usage}.`);
  const [subject = []] = args;
  if (args.length < rule.arity[0] || args.length > rule.arity[1]) {
    misuse(`@${name} cannot take ${args.length} arguments.`);
    return unknown(originsOf(...args));
  }

  return rule.result(args, {
    rows: () => asList(subject, (what) => misuse(`${what} is not a list, which @${name} needs.`)),
    field(at) {
      const paths = (args[at] ?? []).flatMap((shape) => literalOf([shape]) ?? []).map(String);
      const items = itemsOf(asList(subject, () => {}));
      return either(
        ...paths.map((path) => (path ? path.split(".") : []).reduce((found, key) => member(found, key, report), items)),
      );
    },
    oneOf(at, choices) {
      const given = literalOf(args[at]);
      if (given === undefined || given === null || choices.includes(String(given))) return;
      report("parse", `@${name} does not know "${given}".`, `Use one of ${choices.join(", ")}.`);
    },
    numbers(items) {
      const wrong = items.find(
        (shape) => shape.kind !== "unknown" && (shape.kind !== "value" || /^(text|date)/.test(shape.type ?? "")),
      );
      if (wrong)
        report(
          "parse",
          `${describe(wrong)} is not a number, which @${name} needs.`,
          `Write ${rule.usage}, or compute it in SQL.`,
        );
    },
  });
}

/** Keeps what is, or may be, a list, and complains of the rest. */
export function asList(subject: Traced, complain: (what: string) => void): Traced {
  return subject.flatMap((shape) => {
    if (shape.kind === "list" || shape.kind === "unknown" || isNull(shape)) return shape;
    complain(describe(shape));
    return unknown(shape.origins);
  });
}
