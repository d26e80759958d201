import { fail, messageOf, type Outcome, ok } from "../../../../contract/outcome.ts";
import { isNode, type Node, nodeOf } from "./document.ts";

/** The description as OpenAPI 3. */
export async function upgrade(document: unknown): Promise<Outcome<Node>> {
  if (!isNode(document) || !(document.openapi || document.swagger || document.paths)) {
    return fail("bad_file", "This is not an OpenAPI description.", "Give an OpenAPI 3 or Swagger 2 document.");
  }
  if (document.openapi || !(document.swagger || document.definitions)) return ok(document);

  const { default: converter } = await import("swagger2openapi");
  // `text` spares it from writing the whole document out as YAML.
  const options = { patch: true, warnOnly: true, anchors: true, resolve: false, text: "-" };
  try {
    const info = { title: nodeOf(document.info).title, version: nodeOf(document.info).version };
    return ok((await converter.convertObj({ ...document, swagger: "2.0", info }, options)).openapi);
  } catch (error) {
    return fail(
      "bad_file",
      `This Swagger 2 description cannot be read: ${messageOf(error)}`,
      "Check it with a Swagger validator, or ask its publisher for OpenAPI 3.",
    );
  }
}
