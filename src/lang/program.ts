import { type ASTNode, parseExpression, split, tokenize } from "#openui/core";
import { describeBytes } from "../contract/bytes.ts";
import type { LangProblem } from "../contract/problem.ts";
import type { Limits } from "../contract/settings.ts";
import { COMPONENTS } from "./components.ts";
import { normalizeLang } from "./normalize.ts";
import { checkSyntax, tooDeep } from "./syntax.ts";

export type Call = Extract<ASTNode, { k: "Comp" }>;

/** A program as it was written: names are not yet replaced by their statements. */
export type Program = { text: string; statements: Map<string, ASTNode> };
export type ProgramLimits = Pick<Limits, "langBytes" | "langStatements" | "langDepth">;

/** The work that OpenUI may be given, in tree nodes and pairs of characters, once names are replaced and loops unrolled. */
const MOST_NODES = 200_000;

export function childrenOf(node: ASTNode): ASTNode[] {
  switch (node.k) {
    case "Comp":
      return node.args;
    case "Arr":
      return node.els;
    case "Obj":
      return node.entries.map(([, value]) => value);
    case "BinOp":
      return [node.left, node.right];
    case "UnaryOp":
      return [node.operand];
    case "Ternary":
      return [node.cond, node.then, node.else];
    case "Member":
      return [node.obj];
    case "Index":
      return [node.obj, node.index];
    case "Assign":
      return [node.value];
    default:
      return [];
  }
}

export const isCall = (node: ASTNode | undefined, ...names: string[]): node is Call & { name: string } =>
  node?.k === "Comp" && names.includes(node.name);

/** The Query or Mutation statements, by name. */
export function callsTo({ statements }: Program, kind: "Query" | "Mutation"): [string, Call][] {
  return [...statements].flatMap(([name, node]) => (isCall(node, kind) ? [[name, node]] : []));
}

/** Normalises and parses. A program that comes back is safe to walk and to give to OpenUI. */
export function readProgram(source: string, limits: ProgramLimits): Program | LangProblem[] {
  const tooLarge = (message: string): LangProblem[] => [
    {
      code: "too_large",
      statement: "",
      message,
      hint: "Bind data with Query in place of writing it out, or split the screen in two.",
    },
  ];
  if (source.length > limits.langBytes || new TextEncoder().encode(source).length > limits.langBytes) {
    return tooLarge(`The program passes the limit of ${describeBytes(limits.langBytes)}.`);
  }

  const text = normalizeLang(source);
  const faults = checkSyntax(text, limits.langDepth);
  if (faults.length > 0) return faults;

  const parts = split(tokenize(text));
  if (parts.length > limits.langStatements)
    return tooLarge(`The program passes the limit of ${limits.langStatements} statements.`);
  const statements = new Map<string, ASTNode>();
  for (const { id, tokens } of parts) {
    if (statements.has(id))
      faults.push({
        code: "parse",
        statement: id,
        message: `${id} is defined twice.`,
        hint: "Keep one, or rename the other.",
      });
    statements.set(id, parseExpression(tokens));
  }
  if (!statements.has("root")) {
    faults.push({
      code: "parse",
      statement: "root",
      message: "The program has no root.",
      hint: "Start with root = Html(…) or root = Stack([…]).",
    });
  }
  faults.push(...checkExpansion(statements, limits));
  return faults.length > 0 ? faults : { text, statements };
}

/** `items` is how many times a loop over it runs. */
type Extent = { depth: number; nodes: number; items: number };
const NOTHING: Extent = { depth: 0, nodes: 0, items: 0 };
/** Stands for a query's rows, of which there may be any number: loops over them can nest only a few deep. */
const SOME_ROWS = 5;

/** Refuses cycles, and programs that are small as text but deep or vast once names are replaced. */
function checkExpansion(
  statements: Map<string, ASTNode>,
  { langDepth: maxDepth, langBytes }: ProgramLimits,
): LangProblem[] {
  const mostNodes = Math.max(MOST_NODES, langBytes * 3);
  const known = new Map<string, Extent>();
  const path: string[] = [];
  let problem: LangProblem | undefined;
  const refuse = (fault: Omit<LangProblem, "statement">): Extent => {
    problem ??= { ...fault, statement: path.at(-1) ?? "" };
    return NOTHING;
  };

  function ofStatement(name: string, dynamic: boolean, above: number, node: ASTNode): Extent {
    if (path.includes(name)) {
      const cycle = [...path.slice(path.indexOf(name)), name].join(" → ");
      return refuse({
        code: "parse",
        message: `${name} contains itself: ${cycle}.`,
        hint: "Give each part its own name.",
      });
    }
    path.push(name);
    const key = `${dynamic} ${name}`;
    const extent = known.get(key) ?? measure(node, dynamic, above, new Map());
    known.set(key, extent);
    if (above + extent.depth > maxDepth) refuse(tooDeep(maxDepth));
    if (extent.nodes > mostNodes) {
      refuse({
        code: "too_large",
        message: `${name} expands to more than ${mostNodes} parts.`,
        hint: "Nest fewer loops and functions, repeat less text, and compute in SQL.",
      });
    }
    path.pop();
    // A Query stays a name wherever it is used.
    return isCall(node, "Query", "Mutation") ? { depth: 0, nodes: 1, items: SOME_ROWS } : extent;
  }

  function measure(node: ASTNode, dynamic: boolean, above: number, loop: Map<string, Extent>): Extent {
    if (problem) return NOTHING;
    if (above > maxDepth) return refuse(tooDeep(maxDepth));
    if (node.k === "Str") return { ...NOTHING, nodes: 1 + node.v.length / 2 };
    if (node.k === "Ref") {
      const target = statements.get(node.n);
      return loop.get(node.n) ?? (target ? ofStatement(node.n, dynamic, above, target) : NOTHING);
    }

    const [list, , body] = childrenOf(node);
    if (node.k === "Comp" && node.name === "Each" && list && body) {
      const rows = measure(list, true, above + 1, loop);
      const item = {
        depth: 0,
        nodes: 1 + rows.nodes / Math.max(rows.items, 1),
        items: Math.min(rows.items, SOME_ROWS),
      };
      const each = measure(body, true, above + 1, new Map(loop).set(loopName(node), item));
      const items = Math.max(rows.items, 1);
      return { depth: 1 + Math.max(rows.depth, each.depth), nodes: rows.nodes + items * each.nodes, items };
    }

    // An operator nests far less than a bracket does: long sums of text are ordinary.
    const step = node.k === "Comp" || node.k === "Arr" || node.k === "Obj" ? 1 : 1 / 16;
    // Inside an expression OpenUI keeps each argument twice, by position and by name, and walks both.
    const inExpression = dynamic || (node.k === "Comp" ? !isComponentCall(node) : step < 1);
    const copies = node.k === "Comp" && inExpression && !isCall(node, "Action", "Query", "Mutation") ? 2 : 1;
    const children = childrenOf(node);
    const parts = children.map((child) => measure(child, inExpression, above + step, loop));
    return {
      depth: parts.reduce((most, part) => Math.max(most, step + part.depth), 0),
      // A string is one node to a walk, however long it is.
      nodes: parts.reduce((sum, part, i) => sum + (children[i]?.k === "Str" ? 1 : copies) * part.nodes, 1),
      items: parts.reduce((most, part) => Math.max(most, part.items), node.k === "Arr" ? parts.length : 0),
    };
  }

  for (const [name, node] of statements) ofStatement(name, false, 0, node);
  return problem ? [problem] : [];
}

const isComponentCall = (call: Call): boolean => Object.hasOwn(COMPONENTS, call.name);

export function loopName({ args: [, name] }: Call): string {
  return name?.k === "Str" ? name.v : name?.k === "Ref" ? name.n : "";
}

/** What a name stands for, through any number of other names. */
export function dereference(program: Program, node: ASTNode | undefined): ASTNode | undefined {
  const target = node?.k === "Ref" ? program.statements.get(node.n) : undefined;
  return target ? dereference(program, target) : node;
}

/** The text that an expression always gives: strings, joined and named, but nothing computed. */
export function constantText(program: Program, expression: ASTNode | undefined): string | undefined {
  const node = dereference(program, expression);
  if (node?.k === "Str") return node.v;
  if (node?.k !== "BinOp" || node.op !== "+") return undefined;
  const left = constantText(program, node.left);
  const right = left === undefined ? undefined : constantText(program, node.right);
  return right === undefined ? undefined : left + right;
}
