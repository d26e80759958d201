import { nameTable, numbered, plainTableName, snakeCase } from "../../../../mirror/names.ts";
import { textOf } from "./document.ts";
import type { List } from "./lists.ts";
import { type Draft, isSlot } from "./operations.ts";
import { byName } from "./words.ts";

const plainName = byName(plainTableName);

/**
 * A table's read handle is its name, so operations and tables draw on the same names. A table's plain name wins, but
 * the `unsure` ones take what is left.
 */
export function nameAll(drafts: Draft[], lists: List[], unsure: List[]): Map<List, string> {
  const wanted = drafts.map(
    ({ node, operation }) => snakeCase(textOf(node.operationId)) || snakeCase(`${operation.method} ${operation.path}`),
  );
  const handles = new Set(wanted);
  const taken = new Set<string>();
  const isSpoken = (name: string): boolean => taken.has(name) || handles.has(name);
  const tables = new Map<List, string>();
  // Every plain name is given out before any longer one, which could be another list's own.
  for (const plain of [true, false]) {
    for (const list of lists.filter((each) => !tables.has(each))) {
      const own = plainName(list.names.at(-1) ?? "");
      if (plain && taken.has(own)) continue;
      const name = plain ? own : nameTable(list.names, isSpoken);
      taken.add(name);
      tables.set(list, name);
      list.operation.table = name;
    }
  }
  drafts.forEach(({ operation, segments }, at) => {
    const own = wanted[at] ?? "";
    const longer = (): string => {
      const parent = segments.findLast((segment) => !isSlot(segment) && !own.includes(snakeCase(segment)));
      return numbered(snakeCase(`${parent ?? operation.method} ${own}`), isSpoken);
    };
    operation.name = taken.has(own) ? longer() : own;
    taken.add(operation.name);
  });
  for (const list of unsure) {
    const name = nameTable(list.names, isSpoken);
    taken.add(name);
    tables.set(list, name);
    list.operation.table = name;
  }
  return tables;
}
