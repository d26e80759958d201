import type { Bound, Transaction } from "./transaction.ts";

/** The part of EXPLAIN's JSON that is read here. */
export type Plan = {
  "Node Type": string;
  "Parent Relationship"?: string;
  "Subplan Name"?: string;
  "Relation Name"?: string;
  "CTE Name"?: string;
  "Function Call"?: string;
  "One-Time Filter"?: string;
  "Join Filter"?: string;
  "Subplans Removed"?: number;
  Filter?: string;
  Schema?: string;
  Alias?: string;
  Output?: string[];
  Plans?: Plan[];
};

/** Plans the query as a cursor's, and runs nothing. */
export async function explain(transaction: Transaction, { text, values }: Bound): Promise<Plan> {
  const { rows } = await transaction.query<{ "QUERY PLAN": [{ Plan: Plan }] }>({
    text: `EXPLAIN (VERBOSE, COSTS OFF, FORMAT JSON) DECLARE planned NO SCROLL CURSOR FOR ${text}`,
    values,
  });
  return rows[0]?.["QUERY PLAN"][0].Plan ?? { "Node Type": "Result" };
}

export const nodesOf = (plan: Plan): Plan[] => [plan, ...(plan.Plans ?? []).flatMap(nodesOf)];

/** A view is not among them, but its tables are. So are partitions, in place of their parent. */
export const scannedBy = (plan: Plan): { schema: string; relation: string }[] =>
  nodesOf(plan).flatMap(({ Schema: schema, "Relation Name": relation }) =>
    schema && relation ? { schema, relation } : [],
  );
