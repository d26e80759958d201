import type { ASTNode } from "#openui/core";
import { choicesHint, nearest } from "../../contract/nearest.ts";
import type { LangProblem } from "../../contract/problem.ts";
import { COMPONENTS, type ComponentName } from "../components.ts";
import { type Call, isCall, loopName, type Program } from "../program.ts";
import { asList, FUNCTION_NAMES, traceFunction, writtenIn } from "./functions.ts";
import { checkProps } from "./props.ts";
import {
  type Element,
  either,
  flatten,
  isNull,
  itemsOf,
  list,
  literal,
  literalOf,
  member,
  originsOf,
  queryShape,
  type Report,
  record,
  type Served,
  type Step,
  type Traced,
  unknown,
  value,
} from "./shape.ts";
import { traceTemplate } from "./template.ts";

export type Trace = {
  problems: LangProblem[];
  /** Every component that root can show. */
  elements: Element[];
  /** Every action step that root can reach. */
  steps: Step[];
  /** The arguments of each Query and Mutation. */
  argumentsOf: Map<string, Traced>;
  /** Components that are defined and never shown. */
  unused: string[];
};

type Scope = { statement: string; loop: Map<string, Traced>; report: Report };

const STEPS = ["Run", "Set", "Reset", "OpenUrl", "ToAssistant", "Stage"];

/**
 * Runs a program on shapes in place of values, taking every branch, so that each shown value is followed to the query
 * field behind it. A query that is not in `served` failed, and nothing is claimed of its fields.
 */
export function traceProgram(program: Program, served: ReadonlyMap<string, Served>): Trace {
  const trace: Trace = { problems: [], elements: [], steps: [], argumentsOf: new Map(), unused: [] };
  const known = new Map<string, Traced>();

  function ofStatement(statement: string, node: ASTNode): Traced {
    const report: Report = (code, message, hint) => trace.problems.push({ code, statement, message, hint });
    const traced = known.get(statement) ?? declared(node, { statement, loop: new Map(), report });
    known.set(statement, traced);
    return traced;
  }

  function declared(node: ASTNode, scope: Scope): Traced {
    if (!isCall(node, "Query", "Mutation")) return evaluate(node, scope);
    const { statement } = scope;
    const [, args] = node.args;
    trace.argumentsOf.set(statement, args ? evaluate(args, scope) : record("The arguments", []));
    if (node.name === "Mutation") {
      return record(`The mutation ${statement}`, [
        ["status", value([])],
        ["error", value([])],
        ["data", unknown()],
      ]);
    }
    const result = served.get(statement);
    return result ? queryShape(statement, result) : unknown([{ query: statement }]);
  }

  function evaluate(node: ASTNode, scope: Scope): Traced {
    const of = (child: ASTNode) => evaluate(child, scope);
    switch (node.k) {
      case "Str":
      case "Num":
      case "Bool":
        return literal(node.v);
      case "Arr": {
        const slots = node.els.map(of);
        return [{ kind: "list", origins: [], item: either(...slots), slots }];
      }
      case "Obj":
        return record(
          `The object {${node.entries.map(([key]) => key).join(", ")}}`,
          node.entries.map(([key, child]) => [key, of(child)]),
        );
      case "Ref":
        return scope.loop.get(node.n) ?? reference(node.n, scope);
      case "StateRef":
        return unknown();
      case "Member":
        return member(of(node.obj), node.field, scope.report);
      case "Index":
        return index(of(node.obj), of(node.index), scope);
      case "UnaryOp":
        return operate(node.op, [of(node.operand)], scope);
      case "BinOp":
        return operate(node.op, [of(node.left), of(node.right)], scope);
      case "Ternary":
        of(node.cond);
        return either(of(node.then), of(node.else));
      case "Comp":
        return call(node, scope);
      default:
        return literal(null);
    }
  }

  function reference(name: string, { report, loop }: Scope): Traced {
    const target = program.statements.get(name);
    if (target) return ofStatement(name, target);
    const near = nearest(name, [...program.statements.keys(), ...loop.keys()]);
    report(
      "parse",
      `${name} is not defined.`,
      `${near ? `Did you mean ${near}?` : "Define it."} A loop variable exists only inside its own @Each(…), not in other statements.`,
    );
    return unknown();
  }

  function index(subject: Traced, key: Traced, { report }: Scope): Traced {
    const fixed = literalOf(key);
    return either(
      ...subject.map((shape) => {
        if (shape.kind === "list") {
          if (key.some((each) => each.kind === "value" && typeof each.literal === "string") || Number(fixed) < 0) {
            report(
              "parse",
              "A list's index is a number from 0.",
              'Take a column with rows["name"], and the last row with @Last(rows).',
            );
          }
          return shape.slots?.[Number(fixed)] ?? shape.item;
        }
        if (fixed !== undefined) return member([shape], String(fixed), report);
        return shape.kind === "record" ? either(...shape.fields.values()) : unknown(shape.origins);
      }),
    );
  }

  function operate(op: string, operands: Traced[], { report }: Scope): Traced {
    const origins = originsOf(...operands);
    if (op === "&&") return either(operands[1] ?? [], literal(null));
    if (op === "||") return either(...operands);
    if (/^(!|==|!=)$/.test(op)) return value(origins, "boolean");
    if (operands.flat().some(({ kind }) => kind !== "value" && kind !== "unknown")) {
      report(
        "parse",
        `${op} needs single values, not a list, row or component.`,
        "Take one row, as in q.rows[0].field, or compute it in SQL.",
      );
    }
    if (/^[<>]/.test(op)) return value(origins, "boolean");
    const [left, right] = operands.map(literalOf);
    if (op === "+" && typeof left === "string" && typeof right === "string") return literal(left + right);
    return [{ kind: "value", origins, written: writtenIn(operands) }];
  }

  function call(node: Call, scope: Scope): Traced {
    const { name } = node;
    const { report, statement } = scope;
    if (name === "Each") return each(node, scope);
    const args = node.args.map((arg) => evaluate(arg, scope));

    if (name === "Action") {
      return [
        {
          kind: "action",
          origins: [],
          steps: flatten(args[0]).flatMap((shape) => (shape.kind === "action" ? shape.steps : [])),
        },
      ];
    }
    if (STEPS.includes(name)) {
      const [first] = node.args;
      const step: Step = {
        name,
        args,
        statement,
        target: first?.k === "Ref" || first?.k === "StateRef" ? first.n : undefined,
      };
      trace.steps.push(step);
      return [{ kind: "action", origins: [], steps: [step] }];
    }
    if (node.fn || FUNCTION_NAMES.includes(name)) return traceFunction(name, args, report);
    if (name === "Query" || name === "Mutation") {
      report(
        "parse",
        `${name}(…) cannot stand inside an expression.`,
        `Give it a statement of its own, as in q = ${name}(…).`,
      );
      return unknown();
    }
    if (!Object.hasOwn(COMPONENTS, name)) {
      report("parse", `There is no component ${name}.`, choicesHint(name, Object.keys(COMPONENTS), "components"));
      return unknown();
    }

    const props = checkProps(name as ComponentName, args, report);
    for (const template of props.template ?? []) {
      const text = literalOf([template]);
      if (typeof text === "string")
        traceTemplate(text, props.data ?? record("The data of Html (none was passed)", []), report);
      else
        report(
          "unsafe_html",
          "The template is computed, so data could become markup.",
          'Keep it one literal string, and pass values as data: Html("<h1>{{name}}</h1>", {name: q.rows[0].name}).',
        );
    }
    const element = { kind: "element", origins: [], name: name as ComponentName, statement, props } as const;
    trace.elements.push(element);
    return [element];
  }

  function each(node: Call, scope: Scope): Traced {
    const [rows, , body] = node.args;
    const misuse = (message: string) => scope.report("parse", message, 'Write @Each(q.rows, "r", Tag(r.field)).');
    if (!rows || !body || node.args.length > 3 || !loopName(node)) {
      misuse("@Each takes a list, a name and one expression.");
      return unknown();
    }
    const subject = asList(evaluate(rows, scope), (what) => misuse(`${what} is not a list, which @Each needs.`));
    const loop = new Map(scope.loop).set(loopName(node), itemsOf(subject));
    return list(
      evaluate(body, { ...scope, loop }),
      subject.flatMap(({ origins }) => origins),
    );
  }

  const root = ofStatement("root", program.statements.get("root") ?? { k: "Null" });
  if (
    root.every(isNull) ||
    root.some((shape) => shape.kind !== "element" && shape.kind !== "unknown" && !isNull(shape))
  ) {
    trace.problems.push({
      code: "parse",
      statement: "root",
      message: "root is not a component.",
      hint: "Write root = Html(…) or root = Stack([…]).",
    });
  }

  // The other statements are checked too, but what they hold is never shown.
  const reached = { elements: [...trace.elements], steps: [...trace.steps] };
  const unreached = [...program.statements].filter(([name]) => !known.has(name));
  const unused = unreached.filter(([name, node]) =>
    flatten(ofStatement(name, node)).some(({ kind }) => kind === "element"),
  );
  return { ...trace, ...reached, unused: unused.map(([name]) => name) };
}
