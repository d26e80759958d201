import { fail, type Outcome, ok } from "../../../../contract/outcome.ts";
import type { Connector } from "../../connector.ts";
import { authOf, schemesOf } from "./auth.ts";
import { baseUrlOf } from "./base-url.ts";
import { Document, listOf, nodeOf, textOf } from "./document.ts";
import { draftOperations } from "./operations.ts";
import { resourcesOf } from "./resources.ts";
import { upgrade } from "./upgrade.ts";
import { plainText } from "./words.ts";

/**
 * Compiles a parsed OpenAPI 3 or Swagger 2 description, valid or not. `from` is the address that it was read from.
 * It reaches neither the network nor the disk.
 */
export async function compileOpenApi(description: unknown, from?: URL): Promise<Outcome<Connector>> {
  const upgraded = await upgrade(description);
  if (!upgraded.ok) return upgraded;
  const document = new Document(upgraded.value);
  const { info, servers } = document.root;

  const keys = schemesOf(document).map(([, scheme]) => `${textOf(scheme.in)} ${textOf(scheme.name).toLowerCase()}`);
  const drafts = draftOperations(document, new Set(keys));
  if (drafts.length === 0) {
    return fail(
      "bad_file",
      "This description has no operations.",
      "Give the document that lists the API's paths. If they are in other files, bundle those into one first.",
    );
  }

  const resources = resourcesOf(drafts);
  const mirrored = new Set(
    resources.filter(({ usual }) => usual).flatMap(({ list, detail }) => [list, detail?.operation]),
  );
  const wanted = drafts.filter(({ operation }) =>
    mirrored.size > 0 ? mirrored.has(operation.name) : operation.effect === "read",
  );
  const address = baseUrlOf(listOf(servers).length > 0 ? servers : drafts.find((each) => each.servers)?.servers, from);
  return ok({
    from: "openapi",
    title: plainText(textOf(nodeOf(info).title), 100) || from?.hostname || "API",
    ...(address?.startsWith("/") ? { basePath: address } : { baseUrl: address }),
    auth: authOf(document, drafts, wanted, address),
    operations: drafts.map(({ operation }) => operation),
    resources,
  });
}
