import type { Cell } from "../incoming.ts";
import { isCalendarDay, readDate } from "./dates.ts";
import { fitsInteger, fitsReal, readNumber, type WrittenNumber } from "./numbers.ts";

/** The ways to read a cell, as bits. A column can be read in the ways that all of its cells share. */
export const AS = { point: 1, comma: 2, dmy: 4, mdy: 8, boolean: 16, json: 32 } as const;
export const AS_NUMBER = AS.point | AS.comma;
export const AS_DATE = AS.dmy | AS.mdy;

export const PLAIN_INTEGER = /^(?:0|-?[1-9]\d{0,14})$/;
export const PLAIN_DECIMAL = /^-?(?:0|[1-9]\d*)\.\d+$/;
export const ISO_DAY = /^\d{4}-\d\d-\d\d$/;
export const ISO_MOMENT = /^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?Z?$/;
const BOOLEAN = /^(?:true|false)$/i;
/** How exports spell "no value". In a column of text these are text. */
const NO_VALUE = /^(?:n\/?a|null|nan|none|\\N|[-–—]|#(?:N\/A|DIV\/0!|VALUE!|REF!|NAME\?|NUM!|NULL!))$/i;

const SAMPLE_VALUES = 50;

export const meansNoValue = (text: string): boolean => text === "" || NO_VALUE.test(text);

/** What the cells of one column have shown so far. */
export class Evidence {
  ways: number = AS_NUMBER | AS_DATE | AS.boolean | AS.json;
  values = 0;
  /** The ways under which some number has a fraction. */
  fractions = 0;
  /** Some cell was a number or a boolean in its source's own terms. */
  native = false;
  /** Some number is negative or has a fraction, as no code does. */
  measured = false;
  codeLike = false;
  /** An integer that a float cannot hold. */
  huge = false;
  time = false;
  shortYear = false;
  /** The formats of its numbers, with "" for a bare one. Zero counts for none. */
  readonly formats = new Set<string>();
  /** The same for numbers that a workbook only displays so. Mixing these does not change what they are. */
  readonly shownAs = new Set<string>();
  readonly noValues = new Map<string, number>();
  /** A value that comes out differently under two of the ways. */
  twoFaced: string | undefined;
  /** The value that left only text. */
  misfit: string | undefined;
  /** How many values are numbers, dates or booleans. Once only text is left, just the first few are counted. */
  typed = 0;
  /** The first few values of a column of text. */
  readonly texts: string[] = [];

  /** Further cells can teach nothing. */
  get settled(): boolean {
    return this.ways === 0 && this.values >= SAMPLE_VALUES;
  }

  see(cell: Cell): void {
    if (cell === null || cell === undefined || cell === "" || this.settled) return;
    if (this.ways === 0) {
      this.values++;
      this.texts.push(textOf(cell));
      if (isValue(cell)) this.typed++;
      return;
    }
    const ways = typeof cell === "string" ? this.#waysOfText(cell) : this.#waysOfNative(cell);
    if (ways === undefined) return;
    this.ways &= ways;
    this.values++;
    if (this.ways !== 0) this.typed++;
    else {
      this.misfit = textOf(cell);
      this.texts.push(this.misfit);
    }
  }

  #waysOfText(cell: string): number | undefined {
    // Nearly every cell of a large file takes one of these three short roads.
    if (this.ways & AS_NUMBER) {
      if (PLAIN_INTEGER.test(cell)) return this.#bare(cell !== "0", cell[0] === "-", AS_NUMBER);
      if (cell.length < 17 && (this.ways === AS.point || cell.at(-4) !== ".") && PLAIN_DECIMAL.test(cell)) {
        this.fractions |= AS.point;
        return this.#bare(Number(cell) !== 0, true, AS.point);
      }
    }
    if (this.ways & AS_DATE && (ISO_DAY.test(cell) || ISO_MOMENT.test(cell))) {
      this.time ||= cell.length > 10;
      return isCalendarDay(+cell.slice(0, 4), +cell.slice(5, 7), +cell.slice(8, 10)) ? AS_DATE : 0;
    }

    const text = cell.trim();
    if (BOOLEAN.test(text)) return AS.boolean;
    if (meansNoValue(text)) {
      if (text) this.noValues.set(text, (this.noValues.get(text) ?? 0) + 1);
      return undefined;
    }
    return (this.ways & AS_NUMBER && this.#waysOfNumber(text)) || (this.ways & AS_DATE && this.#waysOfDate(text));
  }

  #bare(nonZero: boolean, measured: boolean, ways: number): number {
    if (nonZero) this.formats.add("");
    this.measured ||= measured;
    return ways;
  }

  #waysOfNumber(text: string): number {
    const point = this.ways & AS.point ? readNumber(text, "point") : undefined;
    const comma = this.ways & AS.comma ? readNumber(text, "comma") : undefined;
    if (point && comma && point.digits !== comma.digits) this.twoFaced ??= text;
    return this.#takeNumber(point, AS.point) | this.#takeNumber(comma, AS.comma);
  }

  #takeNumber(number: WrittenNumber | undefined, way: number): number {
    if (!number || !(number.whole ? fitsInteger(BigInt(number.digits)) : fitsReal(number.digits))) return 0;
    const value = Number(number.digits);
    if (number.whole) this.huge ||= !Number.isSafeInteger(value);
    else this.fractions |= way;
    if (number.codeLike) this.codeLike = true;
    else this.measured ||= value < 0 || !number.whole;
    if (value !== 0 || number.format) this.formats.add(number.format ?? "");
    return way;
  }

  #waysOfDate(text: string): number {
    const dmy = this.ways & AS.dmy ? readDate(text, "dmy") : undefined;
    const mdy = this.ways & AS.mdy ? readDate(text, "mdy") : undefined;
    const date = dmy ?? mdy;
    if (!date) return 0;
    if (dmy && mdy && dmy.iso !== mdy.iso) this.twoFaced ??= text;
    this.time ||= date.iso.length > 10;
    this.shortYear ||= date.shortYear;
    return (dmy ? AS.dmy : 0) | (mdy ? AS.mdy : 0);
  }

  #waysOfNative(cell: Exclude<Cell, string | null | undefined>): number {
    this.native = true;
    if (typeof cell === "boolean") return AS.boolean;
    if (typeof cell === "bigint") {
      this.huge = true;
      return fitsInteger(cell) ? AS_NUMBER : 0;
    }
    if (typeof cell === "object" && "json" in cell) return AS.json;
    const value = typeof cell === "number" ? cell : cell.amount;
    if (!Number.isSafeInteger(value)) this.fractions |= AS_NUMBER;
    if (typeof cell === "object") this.shownAs.add(cell.format);
    else if (value !== 0) this.shownAs.add("");
    return AS_NUMBER;
  }
}

export function textOf(cell: NonNullable<Cell>): string {
  if (typeof cell !== "object") return String(cell);
  return "json" in cell ? cell.json : String(cell.amount);
}

/** Whether a cell reads as a number, a date or a boolean, as a column's name seldom does. */
export function isValue(cell: Cell): boolean {
  const evidence = new Evidence();
  evidence.see(cell);
  return evidence.values > 0 && evidence.ways !== 0;
}
