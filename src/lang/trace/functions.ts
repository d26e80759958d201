import { choicesHint } from "../../contract/nearest.ts";
import {
  countOf,
  describe,
  flatten,
  isFixed,
  isNull,
  itemsOf,
  literalOf,
  mapValues,
  member,
  originsOf,
  over,
  pickFrom,
  type Report,
  type Traced,
  unknown,
} from "./shape.ts";
import { formatted } from "./units.ts";

type Rule = { usage: string; arity: [least: number, most: number]; result(args: Traced[], check: Checks): Traced };

type Checks = {
  /** The first argument, which must be a list. */
  rows(): Traced;
  /** A string argument must name a field of each item. */
  field(at: number): void;
  oneOf(at: number, choices: string[]): void;
  numbers(items: Traced): void;
  report: Report;
};

const aggregate = (name: "Sum" | "Avg" | "Min" | "Max"): Rule => ({
  usage: `@${name}(q.rows.field)`,
  arity: [1, 1],
  result(_, check) {
    const rows = check.rows();
    const items = itemsOf(rows);
    check.numbers(items);
    const { unit, misscaled } = items.find((shape) => shape.kind === "value") ?? {};
    const origins = [...over(rows, name), ...originsOf(items)];
    return [
      {
        kind: "value",
        type: "real",
        origins,
        unit,
        misscaled,
        fixed: items.every(isFixed),
        written: writtenIn([items]),
      },
    ];
  },
});

const pick = (name: string, position: number): Rule => ({
  usage: `@${name}(list)`,
  arity: [1, 1],
  result: (_, check) => pickFrom(check.rows(), position),
});

/** These two kinds take one value, or each value of a list. */
const rounding = (usage: string, most: number): Rule => ({
  usage,
  arity: [1, most],
  result([subject = []], check) {
    check.numbers(flatten(subject));
    return mapValues(subject, (each) => ({ ...each, literal: undefined }));
  },
});

const formatting = (helper: string, usage: string, arity: Rule["arity"]): Rule => ({
  usage,
  arity,
  result([subject = [], currency], check) {
    const whole = flatten(subject).find(({ kind }) => kind !== "value" && kind !== "unknown");
    if (whole)
      check.report(
        "parse",
        `${describe(whole)} is not a value that can be formatted.`,
        `Name a field, and write ${usage}.`,
      );
    return formatted(subject, helper, currency, check.report);
  },
});

export const writtenIn = (args: Traced[]) =>
  args.flatMap(flatten).flatMap((shape) => (shape.kind === "value" ? (shape.written ?? []) : []));

const RULES: Record<string, Rule> = {
  Count: { usage: "@Count(q.rows)", arity: [1, 1], result: (_, check) => countOf(check.rows()) },
  First: pick("First", 0),
  Last: pick("Last", -1),
  Sum: aggregate("Sum"),
  Avg: aggregate("Avg"),
  Min: aggregate("Min"),
  Max: aggregate("Max"),
  Sort: {
    usage: '@Sort(q.rows, "field", "desc")',
    arity: [2, 3],
    result([, field, direction], check) {
      check.field(1);
      check.oneOf(2, ["asc", "desc"]);
      return check.rows().map((shape) => ({
        ...shape,
        origins: over([shape], "Sort"),
        sortedBy: `${literalOf(field)} ${literalOf(direction) ?? "asc"}`,
      }));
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
  Round: rounding("@Round(number, decimals?)", 2),
  Abs: rounding("@Abs(number)", 1),
  Floor: rounding("@Floor(number)", 1),
  Ceil: rounding("@Ceil(number)", 1),
  Number: formatting("number", "@Number(value, decimals?)", [1, 2]),
  Money: formatting("money", '@Money(value, "USD", decimals?)', [2, 3]),
  Percent: formatting("percent", "@Percent(fraction, decimals?)", [1, 2]),
  Date: formatting("date", "@Date(value)", [1, 1]),
  Ago: formatting("ago", "@Ago(value)", [1, 1]),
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
    report,
    rows: () => asList(subject, (what) => misuse(`${what} is not a list, which @${name} needs.`)),
    field(at) {
      const paths = (args[at] ?? []).flatMap((shape) => literalOf([shape]) ?? []).map(String);
      const items = itemsOf(asList(subject, () => {}));
      for (const path of paths.filter(Boolean))
        path.split(".").reduce((found, key) => member(found, key, report), items);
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
