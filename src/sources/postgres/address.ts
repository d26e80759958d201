import { resolve } from "node:path";
import { z } from "zod";
import { type Failure, fail, type Outcome, ok } from "../../contract/outcome.ts";
import { quoted } from "../../mirror/incoming.ts";

const SslMode = z.enum(["disable", "allow", "prefer", "require", "verify-ca", "verify-full"]);

/** All that decides where a connection goes, under libpq's names. It holds no secret. */
export const Address = z.object({
  /** A name, an IP address, or the folder of a Unix socket. */
  host: z.string(),
  port: z.int().min(1).max(65_535),
  user: z.string(),
  database: z.string(),
  sslmode: SslMode,
  sslrootcert: z.string().optional(),
  sslcert: z.string().optional(),
  sslkey: z.string().optional(),
  options: z.string().optional(),
});
export type Address = z.infer<typeof Address>;

/** `ignored` names the URL's parameters that mean nothing here. */
export type ParsedUrl = { address: Address; password?: string; ignored: string[] };

/** A message never repeats the URL: when it is malformed, any part of it may be the password. */
const malformed = (why: string): Failure =>
  fail(
    "bad_input",
    `This PostgreSQL URL ${why}.`,
    "Write postgres://user:password@host:5432/database. In a password, write % as %25, / as %2F, ? as %3F and # as %23.",
  );

export function parseUrl(text: string): Outcome<ParsedUrl> {
  const given = new Map<string, string>();
  try {
    const url = new URL(text);
    // An @ past the host means that a / or ? in the password ended the host early.
    if (url.hash || /@/.test(url.pathname) || /^\?[^=]*@/.test(url.search)) throw new URIError();
    const { username: user, password, port } = url;
    const parts = {
      user,
      password,
      port,
      host: url.hostname.replace(/^\[|\]$/g, ""),
      dbname: url.pathname.slice(1),
    };
    for (const [name, value] of Object.entries(parts)) given.set(name, decodeURIComponent(value));
    // As in libpq, a plus is a plus.
    for (const [name, value] of new URLSearchParams(url.search.replaceAll("+", "%2B"))) given.set(name, value);
  } catch {
    return malformed("cannot be read");
  }
  const take = (name: string): string | undefined => {
    const value = given.get(name);
    given.delete(name);
    return value || undefined;
  };
  const file = (name: string): string | undefined => {
    const path = take(name);
    return path && path !== "system" ? resolve(path) : undefined;
  };

  const [host, user, password] = [take("host"), take("user"), take("password")];
  if (!host || host.includes(",")) return malformed("must name one host");
  if (!user) return malformed("names no user");
  const verified = given.get("sslrootcert") === "system" || given.get("ssl") === "true";
  const sslmode = take("sslmode") ?? (verified ? "verify-full" : "prefer");
  if (verified) take("ssl");
  if (!SslMode.safeParse(sslmode).success) {
    return fail("bad_input", `${quoted(sslmode)} is not an sslmode.`, `Use one of ${SslMode.options.join(", ")}.`);
  }
  const address = Address.safeParse({
    host,
    port: Number(take("port") ?? 5432),
    user,
    database: take("dbname") ?? user,
    sslmode,
    sslrootcert: file("sslrootcert"),
    sslcert: file("sslcert"),
    sslkey: file("sslkey"),
    options: take("options"),
  });
  return address.success
    ? ok({ address: address.data, password, ignored: [...given.keys()] })
    : malformed("has no valid port");
}

export const serverOf = ({ host, port }: Address): string => `${host.includes(":") ? `[${host}]` : host}:${port}`;

export const locationOf = (address: Address): string =>
  `postgres://${encodeURIComponent(address.user)}@${serverOf(address).replaceAll("/", "%2F")}/${encodeURIComponent(address.database)}`;
