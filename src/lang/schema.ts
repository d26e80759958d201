import { createParser, type Library, type ParseResult } from "#openui/core";
import { createFormats } from "./formats.ts";
import { createLangLibrary } from "./library.ts";
import { callablesOf } from "./repair.ts";

type Headless = {
  library: Library<null>;
  schema: ReturnType<Library["toJSONSchema"]>;
  callables: ReturnType<typeof callablesOf>;
  parse(text: string): ParseResult;
};

let built: Headless | undefined;

/** The library with no drawings, its JSON Schema, and OpenUI's parser for it. Built on first use. */
export function headless(): Headless {
  if (!built) {
    const library = createLangLibrary(createFormats(), () => null);
    const schema = library.toJSONSchema();
    built = { library, schema, callables: callablesOf(library), parse: createParser(schema, library.root).parse };
  }
  return built;
}
