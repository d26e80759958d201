import { jsonSchema, type Schema } from "ai";
import { z } from "zod";

/** A tool's input schema in the plain form that every provider takes: Gemini refuses the keywords left out here. */
export function toolSchema<S extends z.ZodType>(schema: S): Schema<z.output<S>> {
  const left = ["$schema", "additionalProperties", "propertyNames", "minimum", "maximum"];
  const plain = JSON.stringify(z.toJSONSchema(schema), (key, value) => (left.includes(key) ? undefined : value));
  return jsonSchema(JSON.parse(plain), {
    validate(input) {
      // Models that were trained on strict schemas send null for what they mean to leave out.
      const given = Object.fromEntries(Object.entries(Object(input)).filter(([, value]) => value !== null));
      const parsed = schema.safeParse(given);
      return parsed.success
        ? { success: true, value: parsed.data }
        : { success: false, error: new Error(z.prettifyError(parsed.error)) };
    },
  });
}
