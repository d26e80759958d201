import { createParser, type Library, type ParseResult } from "#openui/core";
import { createFormats } from "./formats.ts";
import { createLangLibrary } from "./library.ts";

let built:
  | { library: Library<null>; schema: ReturnType<Library["toJSONSchema"]>; parse(text: string): ParseResult }
  | undefined;

/** The library with no drawings, its JSON Schema, and OpenUI's parser for it. Built on first use. */
export function headless(): NonNullable<typeof built> {
  if (!built) {
    const library = createLangLibrary(createFormats(), () => null);
    const schema = library.toJSONSchema();
    built = { library, schema, parse: createParser(schema, library.root).parse };
  }
  return built;
}
