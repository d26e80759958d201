import { ok } from "../contract/outcome.ts";
import { CATALOGUE } from "../sources/catalogue/catalogue.ts";
import type { Verbs } from "./verb.ts";

export const signinVerbs: Verbs<"catalogue"> = {
  catalogue: {
    summary: "List the services that can be connected by name",
    object: "source",
    action: "browse",
    grant: "none",
    mode: "read",
    receipt: "none",
    command: { usage: "catalogue" },
    run: () => ok({ entries: [...CATALOGUE] }),
  },
};
