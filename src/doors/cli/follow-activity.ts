import { setTimeout as sleep } from "node:timers/promises";
import type { Input } from "../../contract/api.ts";
import { PERSON, type Receipt } from "../../contract/authority.ts";
import type { Failure } from "../../contract/outcome.ts";
import type { Rooms } from "../../verbs/verb.ts";
import { callVerb } from "../../verbs/verbs.ts";
import { printable } from "./text-table.ts";

const POLL_MS = 250;

const lineOf = ({ lastAt, caller, action, object, outcome, count, id }: Receipt): string =>
  printable([lastAt, caller, action, object, count > 1 ? `${outcome} ×${count}` : outcome, id].join("  "));

/** Prints the latest receipts, oldest first, then each new one, until the reader leaves or the ledger cannot be read. */
export async function followActivity(
  rooms: Rooms,
  filter: Input<"activity">,
  json: boolean,
): Promise<Failure | undefined> {
  let reading = true;
  process.stdout.once("error", () => {
    reading = false;
  });
  for (let request = filter; reading; ) {
    const page = await callVerb(rooms, "activity", request, { caller: PERSON });
    if (!page.ok) return page;
    const { receipts, cursor } = page.value;
    for (const receipt of receipts.reverse()) console.log(json ? JSON.stringify(receipt) : lineOf(receipt));
    request = { ...filter, after: cursor, limit: 1_000 };
    await sleep(receipts.length < request.limit ? POLL_MS : 0);
  }
  return undefined;
}
