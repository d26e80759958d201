import fc from "fast-check";
import { expect, test } from "vitest";
import { sqlName } from "./names.ts";
import { parameterNames, parameterValue, tokenize } from "./tokens.ts";

test("the coloured copy is always the text itself", () => {
  const unit = fc.constantFrom(..."select '\"`[]-/*:1.é😀\n\r");
  fc.assert(
    fc.property(fc.string({ unit }), (sql) => tokenize(sql).reduce((all, { text }) => all + text, "") === sql),
    { seed: 1 },
  );
});

test("parameters are found outside strings, names and comments, once each", () => {
  const sql = `SELECT '12:mm', "a:b" /* :c */ FROM t WHERE x = :state AND d < :today AND y IN (:state, :año) -- :e`;
  expect(parameterNames(sql)).toEqual(["state", "año"]);
});

test("a parameter is a number only when that loses nothing", () => {
  const typed = ["5", "-2.5", "00420", "0E8", "9007199254740993", "", "NaN", "1."];
  expect(typed.map(parameterValue)).toEqual([5, -2.5, "00420", "0E8", "9007199254740993", "", "NaN", "1."]);
});

test("a name is quoted only when it has to be", () => {
  expect(["city", "order", "Cost Total $", 'a"b'].map(sqlName)).toEqual([
    "city",
    '"order"',
    '"Cost Total $"',
    '"a""b"',
  ]);
});
