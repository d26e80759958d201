import { either, isFixed, mapValues, type Shape, type Traced } from "./shape.ts";

/** A long list of literals is known by its first few, since each is followed through every use of the list. */
const LITERAL_ITEMS = 24;

const isLiteral = (shape: Shape): boolean =>
  shape.kind === "record" ? [...shape.fields.values()].every((field) => field.every(isLiteral)) : isFixed(shape);

function asRow(shape: Shape, position: number): Traced {
  if (shape.kind === "list") return mapValues([shape], (each) => ({ ...each, rowField: each.rowField ?? "" }));
  if (shape.kind !== "record" || shape.origins.length > 0) return [shape];
  const fields = [...shape.fields].map(([rowField, field], i): [string, Traced] => [
    rowField,
    mapValues(field, (each) => ({
      ...each,
      rowField: each.rowField || rowField,
      numbersRow: each.numbersRow || (i === 0 && each.literal === position + 1),
    })),
  ]);
  return [{ ...shape, fields: new Map(fields) }];
}

/** The shape of `[a, b, …]`. Objects and lists in it are marked as written-out rows. */
export function writtenList(items: Traced[]): Traced {
  const slots = items.map((item, position) => item.flatMap((shape) => asRow(shape, position)));
  const followed = slots.filter((slot, position) => position < LITERAL_ITEMS || !slot.every(isLiteral));
  return [{ kind: "list", origins: [], item: either(...followed), slots }];
}
