import { nearest } from "../../contract/nearest.ts";
import type { ComponentName } from "../components.ts";
import { FORMAT_NAMES, isCurrency } from "../formats.ts";
import { headless } from "../schema.ts";
import { describe, flatten, isNull, type Report, type Shape, type Traced } from "./shape.ts";

type PropSchema = { type?: string; enum?: unknown[]; items?: PropSchema; $ref?: string };

/** What the open (`any`) props take, which their schemas cannot say. */
const OPEN_PROPS: Record<string, PropSchema> = {
  children: { type: "content" },
  content: { type: "content" },
  input: { type: "content" },
  labels: { type: "array", items: { type: "scalar" } },
  "Col.data": { type: "array", items: { type: "cell" } },
  "Metric.value": { type: "scalar" },
  "SelectItem.value": { type: "scalar" },
  "SelectItem.label": { type: "scalar" },
};

let signatures: Record<string, { signature: string }> | undefined;

export function signatureOf(name: string): string {
  signatures ??= headless().library.toSpec().components;
  return signatures[name]?.signature ?? name;
}

/** Names a call's arguments and checks each against the component's schema, wherever the call stands. */
export function checkProps(name: ComponentName, args: Traced[], report: Report): Record<string, Traced> {
  const { properties = {}, required = [] } = headless().schema.$defs?.[name] ?? {};
  const names = Object.keys(properties);
  const refuse = (message: string, hint = "") => report("parse", message, `${hint} ${signatureOf(name)}`.trim());
  if (args.length > names.length) refuse(`${name} takes at most ${names.length} arguments, not ${args.length}.`);

  const props: Record<string, Traced> = {};
  for (const [i, prop] of names.entries()) {
    const arg = args[i];
    if (!arg || (arg.length > 0 && arg.every(isNull))) {
      if (required.includes(prop)) refuse(`${name} needs its ${prop}.`);
      continue;
    }
    props[prop] = arg;
    const schema = OPEN_PROPS[`${name}.${prop}`] ?? OPEN_PROPS[prop] ?? (properties[prop] as PropSchema);
    for (const shape of arg) {
      const wrong = prop === "format" ? wrongFormat(shape) : mismatch(shape, schema);
      if (wrong)
        refuse(
          `${describe(wrong.shape)} cannot be in the ${prop} of ${name}, which takes ${wrong.expected}.`,
          advice(wrong.shape, schema),
        );
    }
  }
  return props;
}

type Mismatch = { shape: Shape; expected: string };

function wrongFormat(shape: Shape): Mismatch | undefined {
  const format = shape.kind === "value" ? shape.literal : undefined;
  if (format === undefined || format === null || isCurrency(format) || FORMAT_NAMES.includes(String(format)))
    return undefined;
  return {
    shape,
    expected: `${FORMAT_NAMES.join(", ")} or a currency code such as "USD"; other units go in the label`,
  };
}

function mismatch(shape: Shape, schema: PropSchema): Mismatch | undefined {
  if (shape.kind === "unknown" || isNull(shape)) return undefined;
  const unless = (fits: boolean, expected: string) => (fits ? undefined : { shape, expected });
  const firstOf = (shapes: readonly Shape[], item: PropSchema) =>
    shapes.map((each) => mismatch(each, item)).find(Boolean);
  const ref = schema.$ref?.split("/").at(-1);
  // What else stands there is a dead control, which has a check of its own.
  if (ref === "ActionExpression") return undefined;
  if (ref) return unless(shape.kind === "element" && shape.name === ref, `${ref}(…)`);

  switch (schema.type) {
    case "content":
      return shape.kind === "list"
        ? firstOf(flatten([shape]), schema)
        : unless(shape.kind === "element" || shape.kind === "value", "components");
    case "array": {
      if (shape.kind !== "list") return { shape, expected: "a list" };
      const { items = {} } = schema;
      return firstOf(items.$ref ? flatten([shape]) : shape.item, items);
    }
    case "cell":
      return unless(shape.kind !== "record" || shape.origins.some(({ field }) => field), "values or components");
    case "object":
      return unless(shape.kind === "record", "an object");
    case "number": {
      const wordy =
        shape.kind === "value" && (typeof shape.literal === "string" || /^(text|date)/.test(shape.type ?? ""));
      return unless(shape.kind === "value" && !wordy, "numbers");
    }
    case "string":
    case "boolean":
    case "scalar": {
      const fixed = shape.kind === "value" ? shape.literal : undefined;
      if (schema.enum && fixed !== undefined) return unless(schema.enum.includes(fixed), schema.enum.join(", "));
      return unless(shape.kind === "value", "one value");
    }
    default:
      return undefined;
  }
}

function advice(shape: Shape, schema: PropSchema): string {
  if (shape.kind === "list") return "Take one row, as in q.rows[0].field.";
  if (shape.kind === "record") return "Name a field, as in q.rows.field.";
  const near = shape.kind === "value" && nearest(String(shape.literal), schema.enum?.map(String) ?? []);
  return near ? `Did you mean "${near}"?` : "";
}
