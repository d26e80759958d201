import { mapOk } from "../contract/outcome.ts";
import type { Verbs } from "./verb.ts";

const throughTheGate = { object: "rows", action: "read", grant: "read", mode: "read", receipt: "inner" } as const;

export const readVerbs: Verbs<"read" | "sql" | "search"> = {
  read: {
    ...throughTheGate,
    summary: "Read through a handle",
    command: {
      usage: "read <handle>",
      flags: { args: "the handle's arguments", compact: "leave out columns, sources and binding" },
    },
    async run({ gate }, { handle, args, compact, surface }, context) {
      const result = await gate.read({ ...context, surface }, { handle, args });
      return compact ? mapOk(result, ({ columns: _c, sources: _s, binding: _b, ...rest }) => rest) : result;
    },
  },

  sql: {
    ...throughTheGate,
    summary: "Run one SELECT, over any sources",
    command: { usage: "sql <sql>", flags: { params: "values for :name parameters", limit: "the most rows to give" } },
    run: ({ gate }, args, context) => gate.read(context, { handle: "sql", args }),
  },

  search: {
    ...throughTheGate,
    summary: "Find rows by the words in them",
    command: {
      usage: "search <words...>",
      flags: { source: "search this source alone", limit: "the most rows to give" },
    },
    run: ({ gate }, args, context) => gate.read(context, { handle: "search", args }),
  },
};
