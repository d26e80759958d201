import { statSync } from "node:fs";
import { basename, extname } from "node:path";
import { formatOf } from "../files/formats.ts";
import type { RemoteKind } from "../remote/kind.ts";
import { applyProfile } from "./apply-profile.ts";
import { connectApi, isHttp } from "./connect.ts";
import { openConnection } from "./connection.ts";
import { isDescriptionFile } from "./press/signs.ts";
import { loadConnector } from "./store.ts";

export const apiKind: RemoteKind = {
  name: "api",
  claims(target) {
    if (isHttp(target)) return true;
    try {
      if (!statSync(target).isFile()) return false;
      return /\.(ya?ml|har|graphqls?|gql)$/i.test(target) || (/\.json$/i.test(target) && isDescriptionFile(target));
    } catch {
      // The files kind says why a path cannot be read.
      return false;
    }
  },
  titleOf(target) {
    if (!isHttp(target)) return basename(target, extname(target));
    const { hostname, pathname } = new URL(target);
    if (formatOf(pathname) && !/(openapi|swagger|api-docs|schema|spec)[^/]*$/i.test(pathname))
      return basename(pathname, extname(pathname));
    // The owner's name stands before the domain's ending: api.example.com, example.co.uk.
    return /([a-z][a-z0-9-]*)\.((co|com|org|gov|ac)\.[a-z]{2}|[a-z]+)$/.exec(hostname)?.[1] ?? "api";
  },
  connect: connectApi,
  open(host, profile) {
    const stored = loadConnector(host.folder);
    const connector = stored.ok ? applyProfile(stored.value.connector, profile) : stored;
    return connector.ok ? openConnection(host, connector.value, profile) : connector;
  },
};
