import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openTestApp } from "./test-app.ts";

/** The product, with shorthands for one API source named `a`. */
export async function openApiApp(env = {}) {
  const place = await openTestApp({ env });
  const connectorPath = join(place.home, "connectors/a/connector.json");
  const stored = () => JSON.parse(readFileSync(connectorPath, "utf8"));
  return {
    ...place,
    connectorPath,
    stored,
    connect: (path, more = {}) => place.call("connect", { path, name: "a", ...more }),
    operation: (name) => stored().connector.operations.find((each) => each.name === name),
    profile: () => place.app.sources.remote.setup("a").value.profile,
    read: (name, args = {}) => place.call("read", { handle: `a_${name}`, args }),
    sync: () => place.call("sync", { slug: "a" }),
    rows: async (sql) => (await place.call("sql", { sql })).rows,
    /** The files of the home that hold this text. */
    holding: (text) =>
      readdirSync(place.home, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
        .map(({ name }) => name),
  };
}
