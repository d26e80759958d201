import { writtenIn } from "./functions.ts";
import { either, isFixed, literal, literalOf, originsOf, type Report, type Traced, value } from "./shape.ts";
import { unitAfter } from "./units.ts";

const single = (traced: Traced | undefined) => traced?.find((shape) => shape.kind === "value");

/** The shapes of `test ? yes : no`. */
export function choose(test: Traced, yes: Traced, no: Traced): Traced {
  const always = test.every(isFixed) ? literalOf(test) : undefined;
  if (always !== undefined) return always ? yes : no;
  const options = either(yes, no);
  // A choice between literals, such as 1 or 0, varies with its test. A literal beside real data is a stand-in for it.
  if (test.every(isFixed) || !options.every(isFixed)) return options;
  return options.map((shape) => (shape.kind === "value" ? { ...shape, fixed: false } : shape));
}

export function operate(op: string, operands: Traced[], report: Report): Traced {
  const [left = [], right = []] = operands;
  if (op === "&&") return choose(left, right, literal(null));
  if (op === "||") return choose(left, left, right);

  const origins = originsOf(...operands);
  const [a, b] = operands.map((operand) => (operand.every(isFixed) ? literalOf(operand) : undefined));
  if (op === "!" && a !== undefined) return literal(!a);
  if ((op === "==" || op === "!=") && a !== undefined && typeof a === typeof b)
    return literal((a === b) === (op === "=="));
  if (/^(!|==|!=)$/.test(op)) return value(origins, "boolean");
  if (operands.flat().some(({ kind }) => kind !== "value" && kind !== "unknown")) {
    report(
      "parse",
      `${op} needs single values, not a list, row or component.`,
      "Take one row, as in q.rows[0].field, or compute it in SQL.",
    );
  }
  if (/^[<>]/.test(op)) return value(origins, "boolean");
  if (op === "+" && typeof a === "string" && typeof b === "string") return literal(a + b);
  if ((op === "/" || op === "%") && b === 0)
    report("parse", "It divides by zero.", "Divide by a field, or by another number.");

  const fixed = operands.every((operand) => operand.every(isFixed)) || (op === "*" && (a === 0 || b === 0));
  // A factor such as 100 is never itself shown.
  const written = fixed || op === "+" || op === "-" ? writtenIn(operands) : undefined;
  const rowField = single(left)?.rowField ?? single(right)?.rowField;
  return [{ kind: "value", origins, written, fixed, rowField, ...unitAfter(op, single(left), single(right)) }];
}
