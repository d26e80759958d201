import { type Dropped, isDataFile, isJunk } from "./intake.ts";

/** Must be called within the drop event, after which the browser empties `transfer`. */
export async function readDrop(transfer: DataTransfer): Promise<Dropped> {
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const skipped: string[] = [];
  const files = await Promise.all(
    items.map(({ entry, file }) => (entry?.isDirectory ? filesUnder(entry, skipped) : (file ?? []))),
  );
  const only = items.length === 1 ? items[0]?.entry : undefined;
  return { files: files.flat(), skipped, folder: only?.isDirectory ? only.name : undefined };
}

async function filesUnder(entry: FileSystemEntry, skipped: string[]): Promise<File[]> {
  if (entry.isFile) {
    const file = entry as FileSystemFileEntry;
    if (isDataFile(file)) return [await new Promise<File>((resolve, reject) => file.file(resolve, reject))];
    skipped.push(file.name);
    return [];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  // A reader gives a batch at a time, and an empty one at the end.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    for (const child of batch) if (!isJunk(child)) files.push(...(await filesUnder(child, skipped)));
  }
}
