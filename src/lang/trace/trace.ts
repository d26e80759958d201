import { type ASTNode, isReactiveSchema } from "#openui/core";
import { choicesHint, nearest } from "../../contract/nearest.ts";
import type { LangProblem } from "../../contract/problem.ts";
import { COMPONENTS, type ComponentName } from "../components.ts";
import { type Call, childrenOf, isCall, loopName, type Program } from "../program.ts";
import { asList, FUNCTION_NAMES, traceFunction } from "./functions.ts";
import { choose, operate } from "./operators.ts";
import { checkProps } from "./props.ts";
import { queryShape, type Served } from "./query-shape.ts";
import {
  type Element,
  either,
  elementsIn,
  flatten,
  isNull,
  itemsOf,
  literal,
  literalOf,
  member,
  pickFrom,
  type Report,
  record,
  type Shape,
  type Step,
  type Traced,
  unknown,
  value,
} from "./shape.ts";
import { traceTemplate } from "./template.ts";
import { writtenList } from "./written-list.ts";

export type Trace = {
  problems: LangProblem[];
  root: Traced;
  /** Every component that root can show. */
  elements: Element[];
  /** Every action step that root can reach. */
  steps: Step[];
  /** The arguments of each Query and Mutation. */
  argumentsOf: Map<string, Traced>;
  /** The `$variables` that something reads, other than the fields that write them. */
  statesRead: Set<string>;
  /** Components that are defined and never shown. */
  unused: string[];
};

type Scope = { statement: string; loop: Map<string, Traced>; report: Report };

const STEPS = ["Run", "Set", "Reset", "OpenUrl", "ToAssistant", "Stage"];

const hasLiteral = (shape: Shape): boolean => shape.kind === "value" && shape.literal !== undefined;
const isWrittenOut = (node: ASTNode): boolean => !/Ref|Comp/.test(node.k) && childrenOf(node).every(isWrittenOut);

/** The arguments of a call that name a `$variable` to write, not to read. */
function writtenState({ name, args }: Call): ASTNode[] {
  const schemas = Object.hasOwn(COMPONENTS, name) ? Object.values(COMPONENTS[name as ComponentName].props.shape) : [];
  const writes = (i: number) =>
    name === "Reset" || (name === "Set" && i === 0) || (name !== "Callout" && isReactiveSchema(schemas[i]));
  return args.filter((arg, i) => arg.k === "StateRef" && writes(i));
}

/**
 * Runs a program on shapes in place of values, taking every branch, so that each shown value is followed to the query
 * field behind it. A query that is not in `served` failed, and nothing is claimed of its fields.
 */
export function traceProgram(program: Program, served: ReadonlyMap<string, Served>): Trace {
  const first = traceWith(program, served, undefined);
  if (first.statesRead.size === 0) return first;
  // Now that the controls are known, each $variable has the shapes of what they put in it.
  const assigned = new Map<string, Traced>();
  const assign = (name: string | undefined, traced: Traced) =>
    name && assigned.set(name, either(assigned.get(name) ?? [], traced));
  for (const { binds, name, props } of first.elements) {
    const choices = either(...elementsIn(props.items).map((item) => item.props.value ?? []));
    assign(binds, choices.length > 0 ? choices : name === "DatePicker" ? unknown() : value([]));
  }
  for (const { name, target, args } of first.steps) if (name === "Set") assign(target, args[1] ?? []);
  return traceWith(program, served, assigned);
}

function traceWith(
  program: Program,
  served: ReadonlyMap<string, Served>,
  assigned: Map<string, Traced> | undefined,
): Trace {
  const trace: Trace = {
    problems: [],
    root: [],
    elements: [],
    steps: [],
    argumentsOf: new Map(),
    statesRead: new Set(),
    unused: [],
  };
  const known = new Map<string, Traced>();

  function state(name: string): Traced {
    trace.statesRead.add(name);
    const declaration = program.statements.get(name);
    // A starting value is computed before any query has run, so one that reads a query is null.
    const start = assigned && declaration && isWrittenOut(declaration) ? ofStatement(name, declaration) : undefined;
    const changes = assigned?.get(name);
    if (!start || !changes) return start ?? (changes?.length ? changes : unknown());
    const options = either(start, changes);
    if (options.some(({ kind }) => kind === "record")) return options.filter(({ kind }) => kind !== "value");
    // What the person can change is their choice, and no claim about the data.
    return options.map((shape) =>
      shape.kind === "value"
        ? { ...shape, fixed: false, written: undefined, literal: changes.every(hasLiteral) ? shape.literal : undefined }
        : shape,
    );
  }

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
    const given = args ? evaluate(args, scope) : record("The arguments", []);
    trace.argumentsOf.set(statement, given);
    if (node.name === "Mutation") {
      return record(`The mutation ${statement}`, [
        ["status", value([])],
        ["error", value([])],
        ["data", unknown()],
      ]);
    }
    const result = served.get(statement);
    return result ? queryShape(statement, result, given) : unknown([{ query: statement }]);
  }

  function evaluate(node: ASTNode, scope: Scope): Traced {
    const of = (child: ASTNode) => evaluate(child, scope);
    switch (node.k) {
      case "Str":
      case "Num":
      case "Bool":
        return literal(node.v);
      case "Arr":
        return writtenList(node.els.map(of));
      case "Obj":
        return record(
          `The object {${node.entries.map(([key]) => key).join(", ")}}`,
          node.entries.map(([key, child]) => [key, of(child)]),
        );
      case "Ref":
        return scope.loop.get(node.n) ?? reference(node.n, scope);
      case "StateRef":
        return state(node.n);
      case "Member":
        return member(of(node.obj), node.field, scope.report);
      case "Index":
        return index(of(node.obj), of(node.index), scope);
      case "UnaryOp":
        return operate(node.op, [of(node.operand)], scope.report);
      case "BinOp":
        return operate(node.op, [of(node.left), of(node.right)], scope.report);
      case "Ternary":
        return choose(of(node.cond), of(node.then), of(node.else));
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
          return pickFrom([shape], typeof fixed === "number" ? fixed : undefined);
        }
        if (fixed !== undefined) return member([shape], String(fixed), report);
        return shape.kind === "record" ? either(...shape.fields.values()) : unknown(shape.origins);
      }),
    );
  }

  function call(node: Call, scope: Scope): Traced {
    const { name } = node;
    const { report, statement } = scope;
    if (name === "Each") return each(node, scope);
    const written = writtenState(node);
    const args = node.args.map((arg) => {
      if (written.includes(arg)) return unknown();
      // A dead control, which is what a reader would meet, and not merely a misplaced call.
      return name === "Run" && isCall(arg, "Query", "Mutation") ? unknown() : evaluate(arg, scope);
    });

    if (name === "Action") {
      const parts = args.flatMap(flatten).filter((shape) => !isNull(shape));
      if (parts.some(({ kind }) => kind !== "action"))
        report(
          "dead_control",
          "Action holds something that is not a step.",
          "Write each step out, as in Action([@Set($id, r.id)]). A row cannot supply one.",
        );
      return [
        { kind: "action", origins: [], steps: parts.flatMap((shape) => (shape.kind === "action" ? shape.steps : [])) },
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
    const canvases = (props.template ?? []).flatMap((shape) => {
      const template = literalOf([shape]);
      const data = props.data ?? record("The data of Html (none was passed)", []);
      if (typeof template === "string") return { template, printed: traceTemplate(template, data, report) };
      report(
        "unsafe_html",
        "The template is computed, so data could become markup.",
        'Keep it one literal string, and pass values as data: Html("<h1>{{name}}</h1>", {name: q.rows[0].name}).',
      );
      return [];
    });
    const binds = written[0]?.k === "StateRef" ? written[0].n : undefined;
    const element = {
      kind: "element",
      origins: [],
      name: name as ComponentName,
      statement,
      props,
      binds,
      canvases,
    } as const;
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
    const item = evaluate(body, { ...scope, loop });
    // Over a written-out list, the result is as written-out as the list is.
    const slots = subject.every((shape) => shape.kind === "list" && shape.slots)
      ? subject.flatMap((shape) => (shape.kind === "list" && shape.slots?.map(() => item)) || [])
      : undefined;
    if (slots?.length === 0) return [{ kind: "list", origins: [], item: [], slots }];
    return [
      {
        kind: "list",
        origins: subject.flatMap(({ origins }) => origins),
        item,
        slots,
        sortedBy: subject.find((shape) => shape.kind === "list")?.sortedBy,
      },
    ];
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
  const reached = { root, elements: [...trace.elements], steps: [...trace.steps] };
  const unreached = [...program.statements].filter(([name]) => !known.has(name) && !name.startsWith("$"));
  const unused = unreached.filter(([name, node]) =>
    flatten(ofStatement(name, node)).some(({ kind }) => kind === "element"),
  );
  return { ...trace, ...reached, unused: unused.map(([name]) => name) };
}
