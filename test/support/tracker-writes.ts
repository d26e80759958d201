import { rowWrites } from "./row-writes.ts";
import { openTrackerApp } from "./tracker-app.ts";

const AT = { project_id: 1, number: 2 };

/** A handle and its arguments. All but `CREATE` are aimed at `ticket`. */
export const update = (body: object, at = {}) => ["t_update_ticket", { ...AT, ...at, body }] as const;
export const CLOSE = update({ state: "closed" });
export const CREATE = ["t_create_ticket", { project_id: 1, body: { title: "New" } }] as const;
export const DELETE = ["t_delete_ticket", AT] as const;

/** The tracker app, with shorthands for its writes. */
export async function openTrackerWrites({ synced = false } = {}) {
  const place = await openTrackerApp({ synced });
  const { api, call } = place;
  return {
    ...place,
    ...rowWrites(call),
    ticket: api.tickets.find(({ project, number }) => project === AT.project_id && number === AT.number),
    /** The write requests that have reached the API. */
    sent: () => api.requests.filter(({ method }) => method !== "GET").map(({ method, body }) => `${method} ${body}`),
    /** Answers writes with this status, and applies none. With no status, the API is well again. */
    answerWrites(status?: number) {
      api.intercept = ({ method }) =>
        status && method !== "GET" ? Response.json({ message: "No way" }, { status }) : undefined;
    },
    /** Looks for its effect, as `approvals <id>` does. */
    show: async ({ id }) => (await call("approvals.show", { id })).approval,
    /** Its receipts, oldest first. */
    story: async ({ id }) =>
      (await call("activity", { approval: id })).receipts
        .map(({ action, outcome }) => `${action} ${outcome}`)
        .reverse(),
  };
}
