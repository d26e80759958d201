import type { Warning } from "../../contract/problem.ts";
import type { Column } from "../../contract/source.ts";
import { quoted } from "../incoming.ts";
import { DOLLAR } from "./numbers.ts";

const CODE = /(?<![a-z])(USD|CAD|AUD|NZD|HKD|SGD|TWD|MXN|ARS|CLP|COP|BRL)(?![a-z])/i;

/** The format of a column written with `$`, as far as its own name or a column of currencies tells. */
function whichDollar(name: string, columns: readonly Column[]): string | undefined {
  const holder = columns.find((column) => column.type === "text" && /^currency([ _]?code)?$/i.test(column.name));
  return CODE.exec(name)?.[0].toUpperCase() ?? (holder && `major:@${holder.name}`);
}

/** Gives each column written with `$` its currency. Where nothing tells, that is USD, and a warning says so. */
export function settleDollars(columns: Column[]): Warning[] {
  const assumed: string[] = [];
  for (const column of columns.filter(({ format }) => format === DOLLAR)) {
    const told = whichDollar(column.name, columns);
    column.format = told ?? "USD";
    if (!told) assumed.push(quoted(column.name));
  }
  const message = `$ in ${assumed.join(", ")} is read as US dollars, unless you set another currency (snappy-os definitions set).`;
  return assumed.length > 0 ? [{ code: "assumed_currency", message }] : [];
}
