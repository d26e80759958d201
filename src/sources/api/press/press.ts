import { readFile, stat } from "node:fs/promises";
import { basename, extname } from "node:path";
import { describeBytes } from "../../../contract/bytes.ts";
import { type Failure, fail, type Outcome, ok } from "../../../contract/outcome.ts";
import { Unreadable } from "../../../mirror/incoming.ts";
import { fileProblem } from "../../import/problems.ts";
import type { Connector } from "../connector.ts";
import { type Description, readDescription, unreadable, WHAT_TO_GIVE } from "./read-description.ts";

/** Where a description came from. `url` is absent for a file, and `baseUrl` is what the person said. */
export type Origin = { title: string; url?: URL; baseUrl?: string };

/** The most bytes to read, and what the person said. */
export type Reading = { limit: number; encoding?: string; baseUrl?: string };

/** Each compiler is loaded only when it is needed. Throws `Unreadable`. */
export async function compile(description: Description, { title, url, baseUrl }: Origin): Promise<Outcome<Connector>> {
  switch (description.kind) {
    case "openapi":
      return (await import("./openapi/compile.ts")).compileOpenApi(description.document, url);
    case "har":
      return (await import("./har/compile.ts")).compileHar(description.document, baseUrl);
    case "sdl":
    case "introspection": {
      const { compileGraphql } = await import("./graphql/compile.ts");
      return ok(compileGraphql(description.kind === "sdl" ? description.text : description.document, title));
    }
    case "data":
      throw unreadable("it is JSON, but describes no API.", WHAT_TO_GIVE);
  }
}

export const tooLarge = (name: string, limit: number): Failure =>
  fail(
    "too_large",
    `${name} is larger than the limit of ${describeBytes(limit)} for an API description.`,
    "Raise the descriptionBytes limit in Settings. If it is data, download it and connect the file.",
  );

export const refusal = (name: string, { problem }: Unreadable): Failure =>
  fail(problem.code, `${name} cannot be connected: ${problem.message}`, problem.hint);

export async function pressFile(path: string, { limit, encoding, baseUrl }: Reading): Promise<Outcome<Connector>> {
  const name = basename(path);
  try {
    if ((await stat(path)).size > limit) return tooLarge(name, limit);
    const description = await readDescription(await readFile(path), name, encoding);
    return await compile(description, { title: basename(name, extname(name)), baseUrl });
  } catch (error) {
    return error instanceof Unreadable ? refusal(name, error) : { ok: false, problem: fileProblem(path, error) };
  }
}
