import { expect, test } from "vitest";
import { packageFile } from "../workspace/package-files.ts";
import { succeeded, testSources } from "./test-sources.ts";

test("the sample files import whole, typed and without a warning", async () => {
  const { sources, query } = testSources();
  const source = succeeded(await sources.connect({ path: packageFile("samples/faa"), name: "s", credit: "FAA" }));

  expect(source).toMatchObject({ kind: "files", state: "cached", credit: "FAA" });
  expect(source.tables).toMatchObject([
    { name: "airports", rows: 3376, complete: true, warnings: [] },
    { name: "birdstrikes", rows: 10_000, complete: true, warnings: [] },
  ]);
  expect(source.tables[1]?.columns).toContainEqual({ name: "Flight Date", type: "date" });
  expect(source.tables[1]?.columns).toContainEqual({ name: "Cost Total $", type: "integer" });
  expect(query("SELECT iata FROM airports WHERE iata GLOB '0E[08]'")).toEqual([{ iata: "0E0" }, { iata: "0E8" }]);
});
