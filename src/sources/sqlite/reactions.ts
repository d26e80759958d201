import { quoteName } from "../../contract/sql-text.ts";
import { isWord, sqlTokens } from "../../mirror/sandbox/sql-tokens.ts";
import type { Db } from "../../workspace/database.ts";
import type { Link, Reactions, Trigger } from "../rows/side-effects.ts";

/** A foreign key may spell its parent in another case, and with no columns named means the primary key. */
const LINKS = `
  SELECT child.name AS child, parent.name AS parent, k.on_delete AS onDelete, k.on_update AS onUpdate,
    json_group_array(k."from") AS "from",
    json_group_array((SELECT name FROM pragma_table_xinfo(parent.name)
      WHERE iif(k."to" ISNULL, pk = k.seq + 1, name = k."to" COLLATE NOCASE))) AS "to"
  FROM sqlite_schema child, pragma_foreign_key_list(child.name) k
    JOIN sqlite_schema parent ON parent.type = 'table' AND parent.name = k."table" COLLATE NOCASE
  WHERE child.type = 'table' AND child.rootpage > 0 GROUP BY child.name, k.id ORDER BY child.name, k.id`;

const TRIGGERS = `
  SELECT owner.name AS "table", it.name, it.sql FROM sqlite_schema it
    JOIN sqlite_schema owner ON owner.type = 'table' AND owner.name = it.tbl_name COLLATE NOCASE
  WHERE it.type = 'trigger' ORDER BY it.name`;

export function readReactions(db: Db): Reactions {
  const links = db.prepare<[], Record<keyof Link, string>>(LINKS).all();
  const triggers = db.prepare<[], { table: string; name: string; sql: string }>(TRIGGERS).all();
  return {
    links: links.map((link) => ({
      ...link,
      child: quoteName(link.child),
      parent: quoteName(link.parent),
      from: JSON.parse(link.from),
      to: JSON.parse(link.to),
    })),
    triggers: triggers.map(({ table, name, sql }) => {
      // These words are reserved, so the first of them is the event and never a name.
      const event = sqlTokens(sql).find((token) => isWord(token, "insert", "update", "delete"));
      const actions = [event?.value] as Trigger["actions"];
      return { table: quoteName(table), name: `trigger ${quoteName(name)}`, actions };
    }),
  };
}
