import { createStore } from "../store.ts";

export type Dropped = {
  files: File[];
  /** Set when the files are one folder's. */
  folder?: string;
  /** The names of a folder's other files. */
  skipped?: string[];
};

/** Data on its way in. `page` is the path of the view that it was given to. */
export type Intake = ({ by: "path" } | ({ by: "files" } & Dropped)) & { page?: string };

export const intake = createStore<Intake | null>(null);

/** One at a time: a second drop never replaces an import that is under way. */
export function startIntake(next: Intake): void {
  if (!intake.get()) intake.set({ ...next, page: location.pathname });
}

export const EXTENSIONS = [".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".xlsx", ".xlsm"];

/** Hidden files, and the lock files beside an open workbook. */
export const isJunk = ({ name }: { name: string }): boolean => /^(\.|~\$)/.test(name);

/** A folder holds all sorts, so only its data files are taken. A file given by itself is left to the server to judge. */
export const isDataFile = ({ name }: { name: string }): boolean =>
  EXTENSIONS.some((extension) => name.toLowerCase().endsWith(extension));

export const isDatabase = ({ name }: { name: string }): boolean => /\.(sqlite3?|db3?)$/i.test(name);

export function pickFiles(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => input.files?.length && startIntake({ by: "files", files: [...input.files] });
  input.click();
}
