import type { RowAction } from "../../contract/source.ts";

/** A foreign key. The rules are in SQL's words, such as CASCADE. */
export type Link = {
  child: string;
  from: string[];
  parent: string;
  to: string[];
  onDelete: string;
  onUpdate: string;
};
/** `name` has its kind before it, as in `trigger audit`. */
export type Trigger = { table: string; name: string; actions: RowAction[] };
/** All that a database does of its own accord when a row changes. */
export type Reactions = { links: Link[]; triggers: Trigger[] };

type Step = { table: string; action: RowAction; columns: string[] };

const DOES: Record<string, string> = {
  CASCADE: "changes",
  "SET NULL": "clears",
  "SET DEFAULT": "resets",
};

/** A sentence for each cascade and trigger that a change can set off, however far they lead. It reads no rows. */
export function sideEffects({ links, triggers }: Reactions, first: Step): string[] {
  const sentences = new Set<string>();
  const steps = [first];
  for (const { table, action, columns } of steps) {
    for (const { name } of triggers.filter((it) => it.table === table && it.actions.includes(action))) {
      sentences.add(`It may set off the ${name} on ${table}, which can change other rows.`);
    }
    for (const { child, from, parent, to, onDelete, onUpdate } of links) {
      const moved = action === "update" && to.some((column) => columns.includes(column));
      const rule = action === "delete" ? onDelete : onUpdate;
      if (parent !== table || !(action === "delete" || moved) || !DOES[rule]) continue;
      const deletes = action === "delete" && rule === "CASCADE";
      const what = deletes ? "deletes any rows" : `${DOES[rule]} ${from.join(", ")} in any rows`;
      const whom = `${moved ? "changed" : "deleted"} row of ${parent}`;
      const sentence = `It also ${what} of ${child} that refer to a ${whom} (ON ${action.toUpperCase()} ${rule}).`;
      if (!sentences.has(sentence)) steps.push({ table: child, action: deletes ? "delete" : "update", columns: from });
      sentences.add(sentence);
    }
  }
  return [...sentences];
}
