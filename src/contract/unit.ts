/** A currency is a code, the value of another column of the same row, or not known. */
export type Currency = { code: string } | { column: string } | undefined;

export type Unit =
  | { kind: "money"; minor: boolean; currency: Currency }
  | { kind: "epoch"; perSecond: 1 | 1000 }
  | { kind: "percent" }
  | { kind: "measure"; label: string };

/**
 * Reads a column's `format`: `USD`, `major:@currency`, `minor:USD`, `minor:@currency`, `minor`, `epoch_seconds`,
 * `epoch_ms`, `percent` (a fraction) or `unit:kg`.
 */
export function parseUnit(format: string | undefined): Unit | undefined {
  if (format === undefined) return undefined;
  if (/^[A-Z]{3}$/.test(format)) return { kind: "money", minor: false, currency: { code: format } };
  if (format === "epoch_seconds" || format === "epoch_ms")
    return { kind: "epoch", perSecond: format === "epoch_ms" ? 1000 : 1 };
  if (format === "percent") return { kind: "percent" };
  if (/^unit:./.test(format)) return { kind: "measure", label: format.slice("unit:".length) };
  const [, scale, code, column] = /^(minor|major)(?::(?:([A-Z]{3})|@(.+)))?$/s.exec(format) ?? [];
  return scale
    ? { kind: "money", minor: scale === "minor", currency: code ? { code } : column ? { column } : undefined }
    : undefined;
}
