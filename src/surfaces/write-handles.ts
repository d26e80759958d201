import type { ASTNode } from "#openui/core";
import { childrenOf, constantText, isCall, type ProgramLimits, readProgram } from "../lang/program.ts";

/** A stored program passed the limits of its day. */
const NO_LIMITS: ProgramLimits = {
  langBytes: Number.POSITIVE_INFINITY,
  langStatements: Number.POSITIVE_INFINITY,
  langDepth: 128,
};

/** The write handles that a stored surface names. Preflight has checked each, and they are all that it may stage. */
export function writeHandlesOf(lang: string): string[] {
  const program = readProgram(lang, NO_LIMITS);
  if (Array.isArray(program)) return [];
  const within = (node: ASTNode): string[] => [
    ...((isCall(node, "Mutation", "Stage") && [constantText(program, node.args[0]) ?? []].flat()) || []),
    ...childrenOf(node).flatMap(within),
  ];
  return [...new Set([...program.statements.values()].flatMap(within))];
}
