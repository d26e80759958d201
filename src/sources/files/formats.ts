import { extname } from "node:path";

export type Format = "csv" | "json" | "jsonl" | "xlsx";

const FORMATS = new Map<string, Format>([
  [".csv", "csv"],
  [".tsv", "csv"],
  [".tab", "csv"],
  [".json", "json"],
  [".jsonl", "jsonl"],
  [".ndjson", "jsonl"],
  [".xlsx", "xlsx"],
  [".xlsm", "xlsx"],
]);

export const formatOf = (path: string): Format | undefined => FORMATS.get(extname(path).toLowerCase());
