import type { Cell } from "../incoming.ts";
import type { Typing } from "./choose.ts";
import { readDate } from "./dates.ts";
import { ISO_DAY, ISO_MOMENT, PLAIN_DECIMAL, PLAIN_INTEGER, textOf } from "./evidence.ts";
import { readNumber } from "./numbers.ts";

export type Stored = string | number | bigint | null;

/** Turns the cells that `typing` was chosen for into stored values. Those that mean "no value" become null. */
export function converter(typing: Typing, keepsEmptyText: boolean): (cell: NonNullable<Cell>) => Stored {
  const { type, decimal = "point", dateOrder = "dmy" } = typing;
  switch (type) {
    case "text":
      return (cell) => (cell === "" && !keepsEmptyText ? null : textOf(cell));
    case "json":
      return (cell) => (typeof cell === "string" ? null : textOf(cell));
    case "boolean":
      return (cell) => {
        const word = String(cell).trim().toLowerCase();
        return word === "true" ? 1 : word === "false" ? 0 : null;
      };
    case "date":
    case "datetime": {
      const finished = type === "date" ? ISO_DAY : ISO_MOMENT;
      return (cell) => {
        const text = textOf(cell);
        if (finished.test(text)) return text;
        const iso = readDate(text.trim(), dateOrder)?.iso ?? null;
        return type === "datetime" && iso?.length === 10 ? `${iso}T00:00:00` : iso;
      };
    }
    case "integer":
    case "real":
      return (cell) => {
        if (typeof cell === "number" || typeof cell === "bigint") return cell;
        if (typeof cell !== "string") return Number(textOf(cell));
        if (cell === "") return null;
        if (PLAIN_INTEGER.test(cell) || (decimal === "point" && PLAIN_DECIMAL.test(cell))) return Number(cell);
        const number = readNumber(cell.trim(), decimal);
        if (!number) return null;
        return type === "integer" ? BigInt(number.digits) : Number(number.digits);
      };
  }
}
