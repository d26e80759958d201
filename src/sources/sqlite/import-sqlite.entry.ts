import { runImport } from "../import/run-import.ts";
import { openSqlite } from "./read.ts";

void runImport(openSqlite);
