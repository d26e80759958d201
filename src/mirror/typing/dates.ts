export type DateOrder = "dmy" | "mdy";

export type WrittenDate = {
  /** `YYYY-MM-DD`, or with `THH:MM:SS`, any fraction and any offset. No time zone is ever applied. */
  iso: string;
  shortYear: boolean;
};

const MONTHS = "january february march april may june july august september october november december".split(" ");
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|(?<=\/)\d\d)/;
const DAY_THEN_NAME = /^(\d\d?)\.?[- ]([a-z]{3,9})\.?[- ](\d{4}|\d\d)/i;
const NAME_THEN_DAY = /^([a-z]{3,9})\.? (\d\d?),? (\d{4})/i;
const TIME = /^(?:T|,? )(\d\d?):([0-5]\d)(?::([0-5]\d)(\.\d+)?)?(?: ?([AP])M)?(?: ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?$/i;

const two = (value: number): string => (value < 10 ? `0${value}` : `${value}`);
const monthNamed = (name = ""): number => MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;

export function isCalendarDay(year: number, month: number, day: number): boolean {
  if (month < 1 || month > 12 || day < 1) return false;
  if (month !== 2) return day <= (month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31);
  return day <= (year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28);
}

function splitDay(text: string, order: DateOrder): [length: number, year: string, month: number, day: number] | null {
  let found = YEAR_FIRST.exec(text);
  if (found) return [found[0].length, found[1] ?? "", Number(found[3]), Number(found[4])];
  found = YEAR_LAST.exec(text);
  if (found) {
    const [day, month] = order === "dmy" ? [found[1], found[3]] : [found[3], found[1]];
    return [found[0].length, found[4] ?? "", Number(month), Number(day)];
  }
  found = DAY_THEN_NAME.exec(text);
  if (found) return [found[0].length, found[3] ?? "", monthNamed(found[2]), Number(found[1])];
  found = NAME_THEN_DAY.exec(text);
  return found && [found[0].length, found[3] ?? "", monthNamed(found[1]), Number(found[2])];
}

function readTime(text: string): string | undefined {
  const found = TIME.exec(text);
  if (!found) return undefined;
  const [, written, minute, second = "00", fraction = "", half, zone] = found;
  if (Number(written) > (half ? 12 : 23)) return undefined;
  const hour = half ? (Number(written) % 12) + (half.toUpperCase() === "P" ? 12 : 0) : Number(written);
  return `T${two(hour)}:${minute}:${second}${fraction}${zone ? offsetOf(zone) : ""}`;
}

function offsetOf(zone: string): string {
  if (!/[1-9]/.test(zone)) return "Z";
  return `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}`;
}

/** `order` matters only for dates such as 03/04/2026. */
export function readDate(text: string, order: DateOrder): WrittenDate | undefined {
  const parts = splitDay(text, order);
  if (!parts) return undefined;
  const [length, written, month, day] = parts;
  const shortYear = written.length === 2;
  const year = shortYear ? (Number(written) < 69 ? "20" : "19") + written : written;
  const time = length === text.length ? "" : readTime(text.slice(length));
  if (time === undefined || !isCalendarDay(Number(year), month, day)) return undefined;
  return { iso: `${year}-${two(month)}-${two(day)}${time}`, shortYear };
}
