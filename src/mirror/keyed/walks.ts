import type { Args } from "../../contract/read.ts";
import type { Db } from "../../workspace/database.ts";
import { asText } from "./cells.ts";
import { ownValue } from "./layout.ts";

/** One list of a table, for one set of arguments. `state` is the sync's own, and absent until a page is stored. */
export type Walk<State = unknown> = { id: number; args: Args; state?: State };

type WalkRow = { id: number; args: string; state: string | null };

/** The walks of one table. */
export function walksOf<State>(db: Db, table: string, parameters: readonly string[]) {
  const spell = (args: Args): string => JSON.stringify(parameters.map((name) => [name, asText(ownValue(args, name))]));
  const parse = ({ id, state }: WalkRow, args: Args): Walk<State> => ({
    id,
    args,
    state: JSON.parse(state ?? "null") ?? undefined,
  });
  const select = db.prepare<[string, string], WalkRow>("SELECT * FROM _snappy_walks WHERE name = ? AND args = ?");
  const upsert = db.prepare<[string, string, string], WalkRow>(
    `INSERT INTO _snappy_walks (name, args, wanted_by) VALUES (?, ?, ?)
     ON CONFLICT DO UPDATE SET wanted_by = excluded.wanted_by WHERE wanted_by <> excluded.wanted_by RETURNING *`,
  );
  const every = db.prepare<[string], WalkRow>("SELECT * FROM _snappy_walks WHERE name = ?");
  const update = db.prepare("UPDATE _snappy_walks SET state = ? WHERE id = ?");
  const others = db.prepare<[string, string, number], WalkRow>(
    "SELECT * FROM _snappy_walks WHERE +name = ? AND wanted_by <> ? AND id > ? ORDER BY id LIMIT 200",
  );

  return {
    find(args: Args): Walk<State> | undefined {
      const found = select.get(table, spell(args));
      return found && parse(found, args);
    },
    /** Notes that a sync wants this walk. Undefined when it has already asked, so that no list is walked twice. */
    want(sync: string, args: Args): Walk<State> | undefined {
      const found = upsert.get(table, spell(args), sync);
      return found && parse(found, args);
    },
    /** The next few walks that a sync did not ask for. Their arguments are text. */
    unwanted: (sync: string, after: number): Walk<State>[] =>
      others.all(table, sync, after).map((row) => parse(row, Object.fromEntries(JSON.parse(row.args)))),
    /** Their arguments are text. */
    all: (): Walk<State>[] => every.all(table).map((row) => parse(row, Object.fromEntries(JSON.parse(row.args)))),
    save: ({ id, state }: Walk<State>): void => void update.run(JSON.stringify(state), id),
  };
}

export type Walks<State> = ReturnType<typeof walksOf<State>>;
