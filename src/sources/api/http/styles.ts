import { isRow } from "../../../contract/is-row.ts";
import type { Parameter } from "../connector.ts";
import { isNothing, writeExactly } from "./json.ts";

type Styled = Pick<Parameter, "style" | "explode"> & Partial<Pick<Parameter, "schema">>;
type Escape = (text: string) => string;

const SEPARATORS: Partial<Record<NonNullable<Styled["style"]>, string>> = { spaceDelimited: "%20", pipeDelimited: "|" };

export const percentEncode: Escape = (text) => encodeURIComponent(text.toWellFormed());

export const textOf = (value: unknown): string =>
  typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");

/** A list's items, an object's names and values, or the one value. */
function partsOf(value: unknown, explode: boolean, encode: Escape): string[] {
  if (!isRow(value)) return [value].flat().map((item) => encode(textOf(item)));
  const entries = Object.entries(value).filter(([, member]) => !isNothing(member));
  return entries.map(([name, member]) => `${encode(name)}${explode ? "=" : ","}${encode(textOf(member))}`);
}

/** A value in a path or a header: the styles `simple`, `label` and `matrix`. */
export function inlineValue(name: string, value: unknown, { style, explode = false, schema }: Styled, encode: Escape) {
  if (style === "json") return encode(writeExactly(value, schema));
  const parts = partsOf(value, explode, encode);
  if (style === "label") return `.${parts.join(explode ? "." : ",")}`;
  if (style !== "matrix") return parts.join(",");
  if (!explode) return `;${name}=${parts.join(",")}`;
  return parts.map((part) => (isRow(value) ? `;${part}` : `;${name}=${part}`)).join("");
}

/** A value in a query, a cookie or a form, as encoded `name=value` pairs. */
export function formPairs(name: string, value: unknown, { style = "form", explode, schema }: Styled): string[] {
  const key = percentEncode(name);
  if (style === "json") return [`${key}=${percentEncode(writeExactly(value, schema))}`];
  if (style === "deepObject") return bracketed(name, value);
  if (!(explode ?? style === "form")) {
    const separator = SEPARATORS[style] ?? ",";
    const parts = partsOf(isRow(value) ? Object.entries(value).flat() : value, false, percentEncode);
    return parts.length > 0 ? [`${key}=${parts.join(separator)}`] : [];
  }
  if (isRow(value)) return Object.entries(value).flatMap(([inner, member]) => bracketed(inner, member));
  const items = [value].flat();
  if (items.some((item) => typeof item === "object" && item !== null)) return bracketed(name, value);
  return items.map((item) => `${key}=${percentEncode(textOf(item))}`);
}

/** `created[gte]=1`, `expand[]=customer`, `items[0][price]=p`: nesting as Rails, PHP and Express read it. */
function bracketed(name: string, value: unknown): string[] {
  if (value === undefined) return [];
  if (isRow(value)) return Object.entries(value).flatMap(([inner, member]) => bracketed(`${name}[${inner}]`, member));
  if (!Array.isArray(value)) return [`${percentEncode(name)}=${percentEncode(textOf(value))}`];
  const list = name.replace(/\[\]$/, "");
  return value.flatMap((item, at) => bracketed(`${list}[${typeof item === "object" ? at : ""}]`, item));
}
