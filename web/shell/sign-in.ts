import { call, connection, session } from "../api.ts";

/** Trades a link's one-time code for the token. A spent code does no harm: the stored token, if any, still stands. */
export async function signInFromLink(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get("signin");
  if (code) {
    history.replaceState(null, "", location.pathname + location.search);
    const opened = await call("session.open", { code }).catch(() => undefined);
    if (opened) {
      session.keep(opened.token);
      connection.set("open");
    }
  }
  if (!session.token()) connection.set("signed_out");
}
