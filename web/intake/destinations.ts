import type { ConnectRequest, Source } from "../../src/contract/source.ts";
import { tablePath } from "../address.ts";
import { counted } from "../ui/words.tsx";
import type { Dropped } from "./intake.ts";
import { likelyTable, slugFor } from "./likely-table.ts";

export type Destination = { label: string; detail: string; request: ConnectRequest };

const OPENING_BYTES = 16_384;

/** Where dropped files could go, likeliest first. With only one answer, nobody need be asked. */
export async function destinationsFor(
  { files, folder }: Dropped,
  page: string,
  sources: Source[],
): Promise<Destination[]> {
  const takers = sources.filter(({ kind }) => kind !== "sqlite");
  const onSource = takers.find(({ slug }) => `${page}/`.startsWith(`/sources/${slug}/`));
  const onTable = onSource?.tables.find(({ name }) => page === tablePath(onSource.slug, name));
  const apart: Destination = {
    label: files.length === 1 ? "Import as a new table" : "Import as new tables",
    detail: "In a source of its own. Nothing that you have changes.",
    request: { name: slugFor(folder, sources) },
  };

  const [file] = files;
  const target =
    file &&
    files.length === 1 &&
    (onSource && onTable
      ? { source: onSource, table: onTable }
      : likelyTable(file.name, await file.slice(0, OPENING_BYTES).text(), onSource ? [onSource] : takers));
  if (target) {
    const { source, table } = target;
    const request = { name: source.slug, into: table.name };
    const id = `${source.slug}.${table.name}`;
    const rows = counted(table.rows, "row");
    return [
      { label: `Replace ${id}`, detail: `The file takes the place of its ${rows}. Saved apps follow.`, request },
      {
        label: `Append to ${id}`,
        detail: `The file is added after its ${rows}.`,
        request: { ...request, append: true },
      },
      apart,
    ];
  }
  if (!onSource) return [apart];
  const beside = {
    label: `Add to ${onSource.slug}`,
    detail: "Beside its other tables.",
    request: { name: onSource.slug },
  };
  return [beside, apart];
}
