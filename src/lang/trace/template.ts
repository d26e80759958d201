import { type Expr, type PathExpr, parseTemplate, type TemplateNode } from "../template.ts";
import { asList } from "./functions.ts";
import {
  describe,
  either,
  itemsOf,
  literal,
  member,
  originsOf,
  type Printed,
  pickFrom,
  type Report,
  type Traced,
  unknown,
  value,
} from "./shape.ts";
import { formatted } from "./units.ts";

/** Follows every path of a template through its data, and gives what each tag prints. */
export function traceTemplate(source: string, data: Traced, report: Report): Printed[] {
  const { nodes, errors } = parseTemplate(source);
  for (const { message, hint } of errors) report("parse", message, hint);
  const printed: Printed[] = [];

  function path({ up, root, segments }: PathExpr, scopes: Traced[]): Traced {
    const scope = root ? data : scopes[scopes.length - 1 - up];
    if (!scope) {
      report(
        "unserved_field",
        `${"../".repeat(up)}${segments.join(".")} goes above the template's data.`,
        "Only #each opens a level; #if does not.",
      );
      return unknown();
    }
    return segments.reduce((subject, name, i) => {
      const outer =
        i === 0
          ? scopes.findLastIndex((each) => each.some((shape) => shape.kind === "record" && shape.fields.has(name)))
          : -1;
      const hinted: Report = (code, message, hint) => {
        const elsewhere =
          outer >= 0 && `It is at another level: write {{${"../".repeat(scopes.length - 1 - outer)}${name}}}.`;
        report(
          code,
          `In the template: ${message}`,
          elsewhere || hint.replace(/use \.rows\[0\]\.(\S+) for one value.*/, "use rows.0.$1, or #each over the rows."),
        );
      };
      return either(
        ...subject.map((shape) => {
          if (shape.kind !== "list" || name === "length") return member([shape], name, hinted);
          if (/^\d+$/.test(name)) return pickFrom([shape], Number(name));
          hinted(
            "unserved_field",
            `${describe(shape)} has no field "${name}".`,
            `Use #each, or take its first row as .0.${name}.`,
          );
          return unknown(shape.origins);
        }),
      );
    }, scope);
  }

  function evaluate(expr: Expr, scopes: Traced[]): Traced {
    if (expr.kind === "literal") return literal(expr.value);
    if (expr.kind === "path") return path(expr, scopes);
    if (expr.kind === "loop") {
      if (scopes.length === 1) report("parse", `@${expr.name} stands outside #each.`, "Move it inside the loop.");
      return value([], "integer");
    }
    const args = expr.args.map((arg) => single(evaluate(arg, scopes)));
    if (expr.name === "eq" || expr.name === "gt" || expr.name === "lt") return value(originsOf(...args), "boolean");
    return formatted(args[0] ?? [], expr.name, args[1], report);
  }

  function single(traced: Traced): Traced {
    // A JSON column prints as its text. A row or a whole result is never meant.
    const whole = traced.find(
      (shape) => shape.kind !== "value" && shape.kind !== "unknown" && !shape.origins.some(({ field }) => field),
    );
    if (whole) {
      const hint =
        whole.kind === "element" ? "Put components in an HtmlMount." : "Name a field of one row, or use #each.";
      report("parse", `In the template: ${describe(whole)} is not one value.`, hint);
    }
    return traced;
  }

  function walk(body: TemplateNode[], scopes: Traced[]): void {
    for (const node of body) {
      if (node.kind === "text") continue;
      const subject = evaluate(node.expr, scopes);
      if (node.kind === "value") {
        printed.push({ traced: single(subject), inLoop: scopes.length > 1 });
        continue;
      }
      const complain = (what: string) =>
        report(
          "parse",
          `In the template: ${what} is not a list, which #each needs.`,
          "Pass the query's rows, as in {rows: q.rows}.",
        );
      walk(node.body, node.kind === "each" ? [...scopes, itemsOf(asList(subject, complain))] : scopes);
      walk(node.otherwise, scopes);
    }
  }

  walk(nodes, [data]);
  return printed;
}
