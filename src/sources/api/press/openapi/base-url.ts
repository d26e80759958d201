import { isSimple, listOf, nodeOf, textOf } from "./document.ts";

/** The first server's address, without a closing slash. It is a bare path when nothing names a host. */
export function baseUrlOf(servers: unknown, from?: URL): string | undefined {
  const origin = from && /^https?:$/.test(from.protocol) ? from : undefined;
  const addresses = listOf(servers).map(addressOf);
  const first = addresses.find((address) => !address.includes("{")) ?? (addresses.length > 0 ? undefined : "/");
  if (first === undefined) return undefined;

  const secure = first.replace(/^http:/, "https:");
  const address = addresses.includes(secure) ? secure : first;
  if (!origin && !/^(\w+:)?\/\//.test(address))
    return `/${address.replace(/^\.?\/?/, "")}`.replace(/\/+$/, "") || undefined;
  const url = URL.parse(address, origin?.href ?? "https://host");
  return url && /^https?:$/.test(url.protocol) ? `${url.origin}${url.pathname.replace(/\/+$/, "")}` : undefined;
}

function addressOf(server: unknown): string {
  const { url, variables } = nodeOf(server);
  return (textOf(url).trim() || "/")
    .replace(/\{([^{}]*)\}/g, (slot, name: string) => {
      const variable = nodeOf(nodeOf(variables)[name]);
      const value = variable.default ?? listOf(variable.enum)[0] ?? slot;
      return isSimple(value) ? String(value) : slot;
    })
    .replace(/^(?=[\w-]+(\.[\w-]+)*\.[a-z]{2,}(:\d+)?(\/|$))/i, "//");
}
