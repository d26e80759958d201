import { fail, ok } from "../../contract/outcome.ts";
import { quoted } from "../../mirror/incoming.ts";
import { type StoredCredential, trialCredentials } from "../remote/credentials.ts";
import type { RemoteKind } from "../remote/kind.ts";
import { locationOf, parseUrl, serverOf } from "./address.ts";
import { checkServer } from "./checks.ts";
import { openConnection } from "./connection.ts";
import { openPool, within } from "./pool.ts";
import { findRelations, loadSchema, saveSchema } from "./schema.ts";

const SCHEMA_SECONDS = 60;

export const postgresKind: RemoteKind = {
  name: "postgres",
  claims: (target) => /^postgres(ql)?:\/\//i.test(target),
  titleOf(target) {
    const parsed = parseUrl(target);
    return parsed.ok ? parsed.value.address.database : "postgres";
  },

  async connect(host, { path, token, tokenEnv, writable }) {
    const parsed = parseUrl(path);
    if (!parsed.ok) return parsed;
    const { address, password, ignored } = parsed.value;
    const earlier = loadSchema(host);
    if (!earlier.ok) return earlier;
    const stored = host.credentials.stored();
    if (!stored.ok) return stored;

    // A stored password goes to no other server than the one that it was given for.
    const moved = earlier.value !== undefined && serverOf(earlier.value.address) !== serverOf(address);
    let credential: StoredCredential | undefined = moved ? undefined : stored.value;
    if (password ?? token) credential = { password: password ?? token };
    if (tokenEnv) credential = { env: tokenEnv };
    const trial = { ...host, credentials: trialCredentials(host.workspace, host.slug, credential), reportAuth() {} };

    return within(await openPool(trial, address).alone({ seconds: SCHEMA_SECONDS }), async (transaction) => {
      const found = await findRelations(transaction);
      const findings = await checkServer(transaction, address, found.length);
      const saved = host.credentials.save(credential);
      if (!saved.ok) return saved;
      saveSchema(host, address, found, earlier.value);
      host.reportAuth();
      const warnings = [
        ...findings.flatMap(({ name, result, message, hint }) =>
          result === "warning" ? { code: name, message: `${message} ${hint}` } : [],
        ),
        ...ignored.map((name) => ({ code: "ignored", message: `The URL's parameter ${quoted(name)} is not used.` })),
      ];
      if (writable && !found.some(({ writes }) => writes?.length)) {
        const message = `${address.user} may change no table. Grant it INSERT, UPDATE or DELETE, and connect again.`;
        warnings.push({ code: "not_writable", message });
      }
      return ok({ location: locationOf(address), warnings });
    });
  },

  open(host) {
    const schema = loadSchema(host);
    if (!schema.ok) return schema;
    if (schema.value) return ok(openConnection(host, schema.value));
    return fail("not_found", `The stored schema of ${host.slug} is missing.`, "Connect it again.");
  },
};
