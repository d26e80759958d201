import type { ReadResult } from "../../contract/read.ts";

type Figure = { value: number; where: string; headline: boolean; labels: string[] };
/** `where` is absent for a figure that nothing served. */
export type Pasted = { written: string; where?: string };

/** As many rows of a result as a model is shown, and so could copy from. */
const ROWS = 20;
const WRITTEN =
  /(?<![\w.,:/#+–-])\+?(?:[$€£¥] ?)?(\d{1,3}(?:[,. \u00a0\u202f]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)?)(\s?%|\s?(?:k|m|bn?|thousand|million|billion)\b)?(?![\w/+–]|[:.,-]\d|-[a-z]| (?:or|and) (?:more|less|fewer|over|under|above|below|up))/gi;
const SCALES: Record<string, number> = {
  "%": 0.01,
  k: 1e3,
  thousand: 1e3,
  m: 1e6,
  million: 1e6,
  b: 1e9,
  bn: 1e9,
  billion: 1e9,
};
/** Words after which a number is a bound, a rank or a name, and no measurement. */
const LEAD_IN =
  /(?:\b(?:top|bottom|first|last|latest|next|past|previous|newest|oldest|largest|up to|at least|at most|per|every|within|step|week|day|page|part|tier|level|phase|version|no\.)|\b(?:target|goal|limit|threshold|budget)(?: of| is|:)?|[<>≤≥]=?) ?$/i;
/** Before these, a short number is a span of time or a date. */
const TIME_WORD =
  /^ ?(?:(?:minute|hour|day|week|month|year)s?|noon|[ap]\.?m|o'clock|jan|feb|mar(?:ch)?\b|apr|may\b|jun|jul|aug|sep|oct|nov|dec(?:ember)?\b)/i;
/** After these, a round number is a bound. An exact one is a measurement all the same. */
const BOUND_LEAD_IN = /\b(?:over|under|above|below|than|between|and|to|from|after|before|beyond|exceeding)\s?$/i;

/** Finds figures that the author typed out, as against numbers that are merely part of the words. */
export function figureFinder(
  results: readonly ReadResult[],
  thresholds: ReadonlySet<number>,
): (line: string, decided: boolean) => Pasted[] {
  const figures: Figure[] = [];
  const names: string[] = [];
  for (const { rows, columns, total, limited } of results) {
    if (total !== null && total > 1 && !limited)
      figures.push({ value: total, where: "a query's total", headline: true, labels: [] });
    names.push(...columns.map(({ name }) => name));
    for (const row of rows.slice(0, ROWS)) {
      const labels = Object.values(row).filter(
        (cell): cell is string => typeof cell === "string" && cell.length > 1 && cell.length < 200,
      );
      names.push(...labels);
      for (const { name, fixedBy } of columns) {
        const value = row[name];
        if (typeof value === "number" && !fixedBy)
          figures.push({
            value: Math.abs(value),
            where: `the column ${name}`,
            headline: rows.length === 1 && columns.length <= 8,
            labels,
          });
      }
    }
  }
  figures.sort((a, b) => a.value - b.value);
  // "Boeing 737" is a name that the data itself uses.
  const numberedNames = [...new Set(names.filter((name) => /\d/.test(name) && /\p{L}/u.test(name)))];

  return (line, decided) => {
    if (!/\d/.test(line)) return [];
    const text = numberedNames.reduce((rest, name) => (rest.includes(name) ? rest.replaceAll(name, " ") : rest), line);
    return [...text.matchAll(WRITTEN)].flatMap(({ 0: written, 1: digits = "", 2: suffix = "", index }) => {
      const before = text.slice(Math.max(0, index - 20), index);
      const significant = digits.replace(/\D/g, "").replace(/^0+|0+$/g, "").length;
      const isShort = significant < 3;
      const after = text.slice(index + written.length);
      if (
        /^(19|20)\d\d$/.test(written) ||
        LEAD_IN.test(before) ||
        (isShort && (BOUND_LEAD_IN.test(before) || TIME_WORD.test(after)))
      )
        return [];
      const scale = SCALES[suffix.trim().toLowerCase()] ?? 1;
      const numbers = readings(digits);
      if (
        numbers.some(
          ({ value }) => value * scale === 1 || value === 0 || thresholds.has(value) || thresholds.has(value * scale),
        )
      )
        return [];

      for (const { value, step } of numbers) {
        // A short number matches something by chance, so it must be a headline figure or stand beside its row's name.
        const isMeant = ({ value: served, headline, labels }: Figure) =>
          (!isShort || (!decided && (headline || labels.some((label) => line.includes(label))))) &&
          (significant >= 2 || suffix !== "" || served === value);
        const found = (scale === 0.01 ? [scale, 1] : [scale])
          .flatMap((by) => between(figures, (value - step / 2) * by, (value + step / 2) * by))
          .find(isMeant);
        if (found) return [{ written: written.trim(), where: found.where }];
      }

      // Matching nothing makes it no truer. It reads as data when it is precise and dressed as a figure, or heads a card.
      const dressed = /[^\d\s]/.test(written);
      const standsOut = (index === 0 && line.split(" ").length <= 3) || written.startsWith("+");
      const isFigure =
        (dressed && !isShort) || (standsOut && significant >= 2 && (dressed || !isShort) && !/^[27]5\b/.test(written));
      return isFigure && !decided && !BOUND_LEAD_IN.test(before) ? [{ written: written.trim() }] : [];
    });
  };
}

/** "1.042" is 1042 to some readers and just over 1 to others. `step` is the size of the last digit. */
function readings(digits: string): { value: number; step: number }[] {
  return [".", ","].flatMap((point) => {
    const [whole = "", fraction = "", extra] = digits.split(point);
    const grouped = /^\d+$|^\d{1,3}(\D\d{3})+$/.test(whole) && /^\d*$/.test(fraction) && extra === undefined;
    return grouped ? [{ value: Number(`${whole.replace(/\D/g, "")}.${fraction}`), step: 10 ** -fraction.length }] : [];
  });
}

function between(sorted: Figure[], least: number, most: number): Figure[] {
  const firstFrom = (bound: number): number => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((sorted[middle]?.value ?? 0) < bound) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return sorted.slice(firstFrom(least), firstFrom(most));
}
