import type { Warning } from "../../contract/problem.ts";
import type { Column } from "../../contract/source.ts";
import { quoted } from "../incoming.ts";
import { DOLLAR } from "./numbers.ts";

const CODE = /(?<![a-z])(USD|CAD|AUD|NZD|HKD|SGD|TWD|MXN|ARS|CLP|COP|BRL)(?![a-z])/i;

/** A column with its first few values, if it holds text. */
type Sampled = { column: Column; texts: readonly string[] };

/** A column of currencies that names yen or euros is about some other amount than one written with `$`. */
const namesDollars = ({ column, texts }: Sampled): boolean =>
  /^currency([ _]?code)?$/i.test(column.name) && texts.length > 0 && texts.every((text) => CODE.test(text));

/**
 * Gives each column written with `$` the currency that its name or a column of currencies tells. Where nothing tells,
 * that is USD, and a warning says so.
 */
export function settleDollars(columns: readonly Sampled[]): Warning[] {
  const holder = columns.find(namesDollars)?.column;
  const assumed: string[] = [];
  for (const { column } of columns.filter(({ column }) => column.format === DOLLAR)) {
    const told = CODE.exec(column.name)?.[0].toUpperCase() ?? (holder && `major:@${holder.name}`);
    column.format = told ?? "USD";
    if (!told) assumed.push(quoted(column.name));
  }
  const message = `$ in ${assumed.join(", ")} is read as US dollars, unless you set another currency (snappy-os definitions set).`;
  return assumed.length > 0 ? [{ code: "assumed_currency", message }] : [];
}
