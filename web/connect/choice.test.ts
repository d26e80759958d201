import { expect, test } from "vitest";
import { editedScope, scopeFields, scopeText } from "./choice.ts";

const table = (name, parent, parameters = [], needs = []) => ({
  name,
  summary: "",
  chosen: false,
  parent,
  parameters,
  needs,
});

test("a scope is offered for the parameters of chosen tables and their ancestors, even in a cycle", () => {
  const tables = [
    table("repos", "comments", ["org"]),
    table("issues", "repos", ["repo"]),
    table("comments", "issues", ["index", "kind"], ["kind"]),
    table("teams", undefined, ["team"], ["team"]),
  ];
  expect(scopeFields(tables, new Set(["comments"]))).toEqual([
    { name: "org", neededBy: [] },
    { name: "repo", neededBy: [] },
    { name: "index", neededBy: [] },
    { name: "kind", neededBy: ["comments"] },
  ]);
});

test("typing in one field leaves the others' values as they were, and an empty scope is removed", () => {
  const scope = { id: 7, city: ["Paris, TX"], repo: "old" };
  expect(editedScope(scope, new Map([["repo", " a, b,,a "]]))).toEqual({ ...scope, repo: ["a", "b"] });
  expect(editedScope({ repo: "old" }, new Map([["repo", " "]]))).toBeNull();
  expect(scopeText(scope, "constructor")).toBe("");
});
