import type { GrantKey } from "../authority/grants.ts";
import { mapOk, ok } from "../contract/outcome.ts";
import type { Verbs } from "./verb.ts";

const deciding = {
  object: "grant",
  grant: "person",
  mode: "human",
  receipt: ({ caller, slug, mode }: GrantKey) => `${caller} ${slug} ${mode}`,
} as const;
const ability = ({ slug, mode }: GrantKey): string =>
  mode === "read" ? `read everything in ${slug}` : `stage writes to ${slug}`;

export const authorityVerbs: Verbs<"grant" | "revoke" | "grants" | "activity"> = {
  grant: {
    ...deciding,
    summary: "Let an outside caller read a source, or stage writes to it",
    action: "grant",
    command: { usage: "grant <caller> <slug> <mode>", confirm: (key) => `Let ${key.caller} ${ability(key)}?` },
    run: ({ grants }, key) => mapOk(grants.give(key), (grant) => ({ grant })),
  },

  revoke: {
    ...deciding,
    summary: "Take a grant back",
    action: "revoke",
    command: {
      usage: "revoke <caller> <slug> <mode>",
      confirm: (key) => `No longer let ${key.caller} ${ability(key)}?`,
    },
    run: ({ grants }, key) => mapOk(grants.revoke(key), (grant) => ({ grant })),
  },

  grants: {
    summary: "List the grants",
    object: "grant",
    action: "list",
    grant: "person",
    mode: "read",
    receipt: "none",
    command: { usage: "grants" },
    run: ({ grants }) => ok({ grants: grants.list() }),
  },

  activity: {
    summary: "Show the latest receipts",
    object: "activity",
    action: "list",
    grant: "person",
    mode: "read",
    receipt: "none",
    command: { usage: "activity", flags: { limit: "how many to show" } },
    run: ({ ledger }, { limit }) => ok({ receipts: ledger.latest(limit) }),
  },
};
