import type { ConnectRequest, Source } from "../../src/contract/source.ts";
import { tablePath } from "../address.ts";
import { counted } from "../ui/words.tsx";
import { type Dropped, isDatabase, takesFiles } from "./intake.ts";
import { likelyTable, namesakes, slugFor, type Target } from "./likely-table.ts";

export type Destination = { label: string; detail: string; request: ConnectRequest };

const OPENING_BYTES = 16_384;

/** Where dropped files could go, likeliest first. With only one answer, nobody need be asked. */
export async function destinationsFor(dropped: Dropped, page: string, sources: Source[]): Promise<Destination[]> {
  const { files, folder } = dropped;
  const apart: Destination = {
    label: files.length === 1 ? "Import as a new table" : "Import as new tables",
    detail: "In a source of its own.",
    request: { name: slugFor(folder, sources) },
  };
  // A database shares no source.
  if (files.some(isDatabase)) return [apart];
  const fileSources = sources.filter(takesFiles);
  const here = fileSources.find(({ slug }) => `${page}/`.startsWith(`/sources/${slug}/`));
  const candidates = here ? [here] : fileSources;

  const names = files.map(({ name }) => name);
  const [fullest] = candidates
    .map((source) => ({ source, replaced: namesakes(names, source) }))
    .sort((a, b) => b.replaced.length - a.replaced.length);
  const { source, replaced = [] } = fullest ?? {};
  const only = files.length === 1 && replaced.length <= 1 ? files[0] : undefined;

  const table = here?.tables.find(({ name }) => page === tablePath(here.slug, name));
  const likely = only && likelyTable(only.name, await only.slice(0, OPENING_BYTES).text(), candidates);
  const target = only && here && table ? { source: here, table } : likely;
  const together = source && (replaced.length > 0 ? !target : here) ? [into(source, replaced)] : [];
  const over = target ? replaceOrAppend(target) : [];
  // The first answer is one key away, so it replaces rows only when the file resembles them.
  return target?.table === likely?.table ? [...over, ...together, apart] : [apart, ...together, ...over];
}

function replaceOrAppend({ source, table }: Target): Destination[] {
  const request = { name: source.slug, into: table.name };
  const id = `${source.slug}.${table.name}`;
  const rows = counted(table.rows, "row");
  return [
    { label: `Replace ${id}`, detail: `The file takes the place of its ${rows}.`, request },
    { label: `Append to ${id}`, detail: `The file is added after its ${rows}.`, request: { ...request, append: true } },
  ];
}

/** Files added to a source replace its tables of the same name. */
function into({ slug }: Source, replaced: string[]): Destination {
  const request = { name: slug };
  if (replaced.length === 0) return { label: `Add to ${slug}`, detail: "Beside its other tables.", request };
  return { label: `Update ${slug}`, detail: `Replaces ${replaced.join(", ")}, and adds what is new.`, request };
}
