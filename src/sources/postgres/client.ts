import { readFileSync } from "node:fs";
import { connect } from "node:net";
import type { ConnectionOptions } from "node:tls";
import type { Client } from "pg";
import { messageOf } from "../../contract/outcome.ts";
import { Unreadable } from "../../mirror/incoming.ts";
import { type Address, serverOf } from "./address.ts";

const CONNECT_MS = 10_000;
const CANCEL_MS = 2_000;
const CANCEL_REQUEST = 80_877_102;

/** Connects to `address` and nowhere else: neither the PG* variables nor ~/.pgpass have a say. */
export async function openClient(address: Address, password: string | undefined): Promise<Client> {
  const { default: pg } = await import("pg");
  const { host, port, user, database, options, sslmode } = address;

  async function attempt(ssl: ConnectionOptions | false): Promise<Client> {
    const client = new pg.Client({
      ...{ host, port, user, database, ssl },
      password() {
        if (password) return password;
        const hint = "Put it in the URL, or name the variable that holds it with --token-env.";
        throw new Unreadable("no_credential", `PostgreSQL at ${serverOf(address)} asks for ${user}'s password.`, hint);
      },
      sslnegotiation: "postgres",
      enableChannelBinding: true,
      application_name: "snappy-os",
      connectionTimeoutMillis: CONNECT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
    });
    // The driver fills these two from the environment whenever they are empty.
    Object.assign(Object(client).connectionParameters, { options, replication: undefined });
    // A lost connection also fails whichever statement uses it next.
    client.on("error", () => {});
    try {
      await client.connect();
      return client;
    } catch (error) {
      client.connection.stream.destroy();
      throw error;
    }
  }

  if (sslmode === "disable" || host.startsWith("/")) return attempt(false);
  return attempt(tlsOptions(address)).catch((error) => {
    const optional = sslmode === "prefer" || sslmode === "allow";
    if (optional && /does not support SSL/.test(messageOf(error))) return attempt(false);
    throw error;
  });
}

/** As in libpq, `require` checks the certificate only when an authority is named. */
export const checksCertificate = ({ sslmode, sslrootcert }: Address): boolean =>
  sslmode.startsWith("verify") || sslrootcert !== undefined;

function tlsOptions(address: Address): ConnectionOptions {
  const [ca, cert, key] = [address.sslrootcert, address.sslcert, address.sslkey].map((path) => {
    try {
      return path && readFileSync(path);
    } catch (error) {
      throw new Unreadable("bad_file", `A TLS file cannot be read: ${messageOf(error)}.`, "Check its path in the URL.");
    }
  });
  // Without an authority of one's own, anyone can get a valid certificate, and only its name proves anything.
  const anyName = ca !== undefined && address.sslmode !== "verify-full";
  return {
    ...{ ca, cert, key },
    rejectUnauthorized: checksCertificate(address),
    ...(anyName && { checkServerIdentity: () => undefined }),
  };
}

/** Drops the connection, and has the server stop what it is running: it would not notice until it next wrote. */
export function cancel(client: Client): void {
  const { processID, secretKey } = Object(client);
  const request = Buffer.alloc(16);
  for (const [at, word] of [16, CANCEL_REQUEST, processID, secretKey].entries()) request.writeInt32BE(word, at * 4);
  const { host, port } = client;
  const socket = connect(host.startsWith("/") ? { path: `${host}/.s.PGSQL.${port}` } : { host, port });
  socket.setTimeout(CANCEL_MS, () => socket.destroy());
  socket.on("error", () => {}).write(request);
  client.connection.stream.destroy();
}
