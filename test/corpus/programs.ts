import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { packageFile } from "../../src/workspace/package-files.ts";

const folder = packageFile("test/corpus");
const SHARED = readFileSync(join(folder, "queries.openui"), "utf8")
  .split("\n")
  .filter((line) => /^\w+ = /.test(line));

/** Adds each shared query that a program names and does not define. */
function withQueries(lang: string): string {
  const code = lang.replace(/"(?:[^"\\]|\\.)*"/gs, '""');
  const needed = SHARED.filter((line) => {
    const [name] = line.split(" ");
    return new RegExp(`(?<![\\w.$])${name}\\b(?!:)`).test(code) && !new RegExp(`^${name} =`, "m").test(code);
  });
  return [...needed, lang].join("\n");
}

/**
 * The programs of one folder. In a file, `## title` starts a program. Under it, `#as <caller>` composes as an outside
 * caller, each `#read <binding>` makes it an agent's turn that has read this, and `#notes <JSON>` gives its notes.
 */
export function programsIn(kind: "lies" | "honest") {
  return readdirSync(join(folder, kind)).flatMap((file) =>
    readFileSync(join(folder, kind, file), "utf8")
      .split(/^## /m)
      .slice(1)
      .map((section) => {
        const [title, ...lines] = section.trim().split("\n");
        const given = (word: string) =>
          lines.filter((line) => line.startsWith(`#${word} `)).map((line) => line.slice(word.length + 2));
        return {
          group: basename(file, ".openui"),
          title,
          caller: given("as")[0],
          reads: given("read").map((line) => JSON.parse(line)),
          notes: given("notes").flatMap((line) => JSON.parse(line)),
          lang: withQueries(lines.filter((line) => !/^#(as|read|notes) /.test(line)).join("\n")),
        };
      }),
  );
}
