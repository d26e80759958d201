import { expect, test } from "vitest";
import { checkArguments, describeArguments } from "./arguments.ts";

const input = {
  required: ["id"],
  properties: {
    state: { type: "string", enum: ["open", "closed"] },
    id: { type: "integer" },
    labels: { type: "array", items: { type: "string" } },
    body: { type: "object", required: ["title"], properties: { title: { type: "string" }, due: { type: "object" } } },
  },
};
const check = (args) => checkArguments("t_op", input, args);

test("an id passes as text or as a number, and an unset control's value is left out", () => {
  expect(check({ id: "9007199254740993", state: "", labels: null })).toEqual({
    ok: true,
    value: { id: "9007199254740993" },
  });
  expect(check({ id: 7, body: { title: "", due: "" } }).value).toEqual({ id: 7, body: { title: "" } });
  expect(check({ id: 7, labels: "bug" }).value).toEqual({ id: 7, labels: ["bug"] });
});

test.each([
  [{}, "id is required"],
  [{ id: null }, "id is required"],
  [{ id: 1.5 }, "id must be integer"],
  [{ id: 1, stat: "open" }, 'no argument "stat" (did you mean state?)'],
  [{ id: 1, state: "done" }, "state must be one of open|closed"],
  [{ id: 1, labels: [{}] }, "labels[0] must be string"],
  [{ id: 1, body: { title: null } }, "body.title is required"],
  [JSON.parse('{"id": 1, "__proto__": 1}'), 'no argument "__proto__"'],
])("%j is refused: %s", (args, message) => {
  expect(check(args).problem).toMatchObject({ code: "bad_arguments", message: expect.stringContaining(message) });
});

test("a signature names the required arguments first, and keeps to its budget", () => {
  expect(describeArguments(input)).toBe(
    "{id: integer, state?: open|closed, labels?: string[], body?: {title: string, due?: object}}",
  );
  expect(describeArguments(input, 40)).toBe("{id: integer, state?: open|closed, …}");
});
