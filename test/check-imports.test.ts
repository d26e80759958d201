import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { testHome } from "./support/home.ts";

test("the import check refuses each import that points up or sideways, and no other", () => {
  const { file, folder } = testHome();
  file(
    "src/mirror/up.ts",
    'import {\n  a,\n} from "../agent/turns.ts";\nimport type { B } from "../contract/read.ts";\n',
  );
  file("src/jobs/sideways.ts", 'await import("../models/x.ts");\n');
  file("src/lang/io.ts", 'import "node:fs";\n');
  file("web/page.tsx", 'export { c } from "../src/mirror/up.ts";\nimport { d } from "../src/lang/io.ts";\n');
  const { status, stdout } = spawnSync(process.execPath, ["scripts/check-imports.mjs", folder], { encoding: "utf8" });
  expect(status).toBe(1);
  expect(stdout.match(/^\S+/gm).sort()).toEqual([
    "src/jobs/sideways.ts",
    "src/lang/io.ts",
    "src/mirror/up.ts",
    "web/page.tsx",
  ]);
});
