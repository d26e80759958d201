import type { Caller, Grant, GrantMode } from "../contract/authority.ts";
import { type Failure, fail, type Outcome, ok } from "../contract/outcome.ts";
import { newId } from "../workspace/ids.ts";
import type { Workspace } from "../workspace/workspace.ts";

export type GrantKey = { caller: string; slug: string; mode: GrantMode };

export type Grants = {
  /** What allows this: a grant's id or a built-in caller's name. Undefined when nothing does. */
  deciding(caller: Caller, slug: string, mode: GrantMode, handle?: string): string | undefined;
  give(key: GrantKey): Outcome<Grant>;
  revoke(key: GrantKey): Outcome<Grant>;
  list(): Grant[];
};

const BUILT_IN = ["person", "agent", "system"];

/** The outside caller that some work is done by or for, if any. */
export function outsider(caller: Caller | undefined): string | undefined {
  return caller && (BUILT_IN.includes(caller.name) ? outsider(caller.onBehalfOf) : caller.name);
}

/** The same words whether or not the source exists, so that a refusal discloses nothing. */
export function notGranted(caller: Caller, slug: string, mode: GrantMode): Failure {
  const name = outsider(caller) ?? caller.name;
  return fail(
    "not_granted",
    `${name} has no ${mode} grant for "${slug}".`,
    `Ask the person to run: snappy-os grant ${name} ${slug} ${mode}`,
  );
}

export function grantTable({ db, now }: Workspace): Grants {
  const MATCH = "caller = :caller AND source = :slug AND mode = :mode";
  const find = db.prepare<[GrantKey], Grant>(`SELECT * FROM grants WHERE ${MATCH}`);

  const deciding: Grants["deciding"] = ({ name, onBehalfOf }, slug, mode) => {
    const own = BUILT_IN.includes(name) ? name : find.get({ caller: name, slug, mode })?.id;
    if (own === undefined || !onBehalfOf) return own;
    const theirs = deciding(onBehalfOf, slug, mode);
    return theirs !== undefined && !BUILT_IN.includes(name) ? own : theirs;
  };

  return {
    deciding,
    give(key) {
      if (BUILT_IN.includes(key.caller)) {
        return fail("bad_input", `"${key.caller}" is a built-in caller and needs no grant.`, "Name an outside caller.");
      }
      db.prepare(
        "INSERT OR IGNORE INTO grants SELECT :id, :caller, slug, :mode, :at FROM sources WHERE slug = :slug",
      ).run({
        ...key,
        id: newId("grt"),
        at: now().toISOString(),
      });
      const grant = find.get(key);
      return grant
        ? ok(grant)
        : fail("not_found", `No source is named "${key.slug}".`, "List them with snappy-os sources.");
    },
    revoke(key) {
      const grant = db.prepare<[GrantKey], Grant>(`DELETE FROM grants WHERE ${MATCH} RETURNING *`).get(key);
      return grant
        ? ok(grant)
        : fail("not_found", `${key.caller} has no such grant.`, "List them with snappy-os grants.");
    },
    list: () => db.prepare<[], Grant>("SELECT * FROM grants ORDER BY caller, source, mode").all(),
  };
}
