import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { fail, messageOf, type Outcome, ok } from "../../contract/outcome.ts";
import type { Rooms } from "../../verbs/verb.ts";
import { DEFAULT_PORT, originOf } from "../../workspace/address.ts";
import { httpApp } from "./http-app.ts";

/** `close` is absent when another process is this home's server. */
export type Listening = { origin: string; close?(): void };

/** A home has one server, on a remembered port, because links and the browser's sign-in belong to that port. */
export async function listen(rooms: Rooms, asked: number | undefined): Promise<Outcome<Listening>> {
  const { settings } = rooms.workspace;
  let lease = rooms.leases.acquire("server");
  while (!lease) {
    // The other server notes its origin once it is listening, and lets go if it cannot.
    const served = rooms.leases.held("server")?.note;
    if (typeof served === "string") {
      if (!asked || asked === Number(new URL(served).port)) return ok({ origin: served });
      return fail(
        "conflict",
        `This home is already served at ${served}.`,
        "Stop that server before you choose another port.",
      );
    }
    await sleep(50);
    lease = rooms.leases.acquire("server");
  }

  let origin = "";
  // An upload of a large file may take longer than Node's default allows a request.
  const server = createServer(
    { requestTimeout: 0 },
    getRequestListener(httpApp(rooms, () => origin).fetch, { overrideGlobalObjects: false }),
  );
  const bind = (port: number) => once(server.listen(port, "127.0.0.1"), "listening");
  const chosen = asked ?? settings.get("port");
  try {
    await (chosen === undefined ? bind(DEFAULT_PORT).catch(() => bind(0)) : bind(chosen));
  } catch (error) {
    lease.release();
    const cause =
      Object(error).code === "EADDRINUSE" ? "is in use by another program" : `cannot be used: ${messageOf(error)}`;
    return fail(
      "port_busy",
      `Port ${chosen} ${cause}.`,
      "Stop that program, or choose another port with snappy-os serve --port <number>.",
    );
  }

  settings.set("port", (server.address() as AddressInfo).port);
  origin = originOf(settings);
  lease.note(origin);
  return ok({
    origin,
    close() {
      server.close().closeAllConnections();
      lease.release();
    },
  });
}
