import { fittingGrain } from "./calendar.ts";
import { capital, spoken } from "./names.ts";
import { breakdownsOf, measuresOf, timesOf } from "./profile/picks.ts";
import type { Profile } from "./profile/profile.ts";
import { usualFn } from "./profile/roles.ts";
import { measureLabel, plural } from "./screen/labels.ts";

const SHORT = 60;

/** Asks of different kinds that suit a table. The caller checks that each is understood. */
export function asksAbout(profile: Profile): string[] {
  const rows = spoken(profile.table.name);
  const [time] = timesOf(profile);
  const measures = measuresOf(profile);
  const summed = measures.find((field) => usualFn(field) === "sum");
  const averaged = measures.find((field) => usualFn(field) === "avg") ?? summed;
  const breakdowns = breakdownsOf(profile);
  const few = breakdowns.filter(({ values }) => values.length <= 12);
  const many = breakdowns.find(({ values }) => values.length > 12);

  const filter = few[1] ?? many ?? few[0];
  const value = filter?.values[0]?.value;

  return [
    time && `${summed ? `${measureLabel("sum", summed, rows)} of ${rows}` : rows} by ${fittingGrain(time, [])}`,
    many && `top 10 ${plural(spoken(many.name))} by number of ${rows}`,
    averaged && few[0] && `${measureLabel("avg", averaged, rows)} by ${spoken(few[0].name)}`,
    filter && typeof value === "string" && `${rows} where ${spoken(filter.name)} is ${value}`,
    few[0] && `${rows} by ${spoken((few[2] ?? few[0]).name)}`,
  ].flatMap((ask) => (ask && ask.length <= SHORT ? capital(ask) : []));
}
