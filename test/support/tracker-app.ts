import { trackerApi } from "./api-server.ts";
import { openTestApp } from "./test-app.ts";

/** The product with the tracker connected as `t`, its token in TOKEN, and a clock that the test moves. */
export async function openTrackerApp({ synced = true, files = {}, env = {} } = {}) {
  const api = await trackerApi();
  const clock = { ahead: 0 };
  const now = () => new Date(Date.now() + clock.ahead);
  const home = await openTestApp({ files, env: { TOKEN: api.token, ...env }, now });
  const steps = [
    ["connect", { path: api.specUrl, name: "t", tokenEnv: "TOKEN" }],
    ...(synced ? [["sync", { slug: "t" }]] : []),
  ];
  for (const [verb, input] of steps) {
    const reply = await home.call(verb, input);
    if (!reply.ok) throw new Error(reply.error.message);
  }
  api.requests.length = 0;
  return {
    ...home,
    api,
    clock,
    read: (handle, args = {}) => home.call("read", { handle, args }),
    sql: (sql) => home.call("sql", { sql }),
    source: async () => (await home.call("sources")).sources.find(({ slug }) => slug === "t"),
  };
}
