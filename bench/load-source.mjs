import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "vite";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Bundles these modules of src/ under `name`, and gives all that they export. */
export async function loadSource(name, parts) {
  const outDir = join(root, ".cache", name);
  const input = `${outDir}.js`;
  mkdirSync(outDir, { recursive: true });
  writeFileSync(
    input,
    parts.map((part) => `export * from ${JSON.stringify(join(root, `src/${part}.ts`))};`).join("\n"),
  );
  await build({
    configFile: false,
    root,
    logLevel: "error",
    ssr: { noExternal: true, external: ["better-sqlite3", "playwright-core"] },
    build: { ssr: input, outDir },
  });
  return import(pathToFileURL(join(outDir, `${name}.js`)));
}
