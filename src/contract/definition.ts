import { z } from "zod";

const saved = { source: z.string(), updatedAt: z.string() };

/** What a word means for one source, in the person's own words. */
export const TermDefinition = z.object({ ...saved, term: z.string(), meaning: z.string() });
export type TermDefinition = z.infer<typeof TermDefinition>;

/** `column` is `table.column`. `unit` is a format (see `parseUnit`), or `none` for plain numbers. */
export const UnitDefinition = z.object({ ...saved, column: z.string(), unit: z.string() });
export type UnitDefinition = z.infer<typeof UnitDefinition>;

export const Definition = z.union([TermDefinition, UnitDefinition]);
export type Definition = z.infer<typeof Definition>;

/** Names one definition, by its term or by its column. */
export const DefinitionKey = z.strictObject({
  slug: z.string(),
  term: z.string().trim().min(1).max(80).optional(),
  column: z.string().min(1).optional(),
});
export type DefinitionKey = z.infer<typeof DefinitionKey>;

/** A term with its meaning, or a column with its unit. */
export const DefinitionRequest = DefinitionKey.extend({
  meaning: z.string().trim().min(1).max(500).optional(),
  unit: z.string().trim().min(1).max(200).optional(),
});
export type DefinitionRequest = z.infer<typeof DefinitionRequest>;
