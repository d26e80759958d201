import { type Dropped, isDataFile } from "./intake.ts";

/** Must be called within the drop event, after which the browser empties `transfer`. */
export async function readDrop(transfer: DataTransfer): Promise<Dropped> {
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const files = await Promise.all(
    items.map(({ entry, file }) => (entry?.isDirectory ? filesUnder(entry) : (file ?? []))),
  );
  const only = items.length === 1 ? items[0]?.entry : undefined;
  return { files: files.flat(), folder: only?.isDirectory ? only.name : undefined };
}

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    if (!isDataFile(entry)) return [];
    return [await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  // A reader gives a batch at a time, and an empty one at the end.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    for (const child of batch) if (!child.name.startsWith(".")) files.push(...(await filesUnder(child)));
  }
}
