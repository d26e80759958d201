import { keyOf } from "../names.ts";

const STATES = `AL Alabama,AK Alaska,AZ Arizona,AR Arkansas,CA California,CO Colorado,CT Connecticut,DE Delaware,
DC District of Columbia,FL Florida,GA Georgia,HI Hawaii,ID Idaho,IL Illinois,IN Indiana,IA Iowa,KS Kansas,KY Kentucky,
LA Louisiana,ME Maine,MD Maryland,MA Massachusetts,MI Michigan,MN Minnesota,MS Mississippi,MO Missouri,MT Montana,
NE Nebraska,NV Nevada,NH New Hampshire,NJ New Jersey,NM New Mexico,NY New York,NC North Carolina,ND North Dakota,
OH Ohio,OK Oklahoma,OR Oregon,PA Pennsylvania,PR Puerto Rico,RI Rhode Island,SC South Carolina,SD South Dakota,
TN Tennessee,TX Texas,UT Utah,VT Vermont,VA Virginia,WA Washington,WV West Virginia,WI Wisconsin,WY Wyoming`
  .split(/,\s*/)
  .map((state) => [state.slice(0, 2), state.slice(3)]);

/** The other name of a US state, or the name of a country's code, in a column that is named for such places. */
export function placeAlias(columnWords: string[], value: string): string | undefined {
  if (columnWords.includes("state")) {
    const key = keyOf(value);
    const names = STATES.find((names) => names.some((name) => keyOf(name) === key));
    return names?.find((name) => keyOf(name) !== key);
  }
  if (columnWords.includes("country") && /^[A-Z]{2}$/.test(value)) {
    return new Intl.DisplayNames("en", { type: "region", fallback: "none" }).of(value);
  }
  return undefined;
}
