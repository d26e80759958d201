import { z } from "zod";

const KB = 1024;
const MB = 1024 * KB;
const limit = (value: number, label: string) => z.int().positive().default(value).describe(label);

export const Limits = z.object({
  langBytes: limit(64 * KB, "Bytes in a Lang program"),
  langStatements: limit(300, "Statements in a Lang program"),
  langDepth: limit(32, "Nesting depth of a Lang program"),
  readRows: limit(1_000, "Rows in a read, unless more are asked for"),
  readMaxRows: limit(10_000, "Most rows in a read"),
  readBytes: limit(8 * MB, "Most bytes in a read"),
  sqlSeconds: limit(10, "Seconds for one SQL statement"),
  sqlMemoryBytes: limit(512 * MB, "Bytes of memory for one SQL statement"),
  sqlTempBytes: limit(2048 * MB, "Bytes of temporary files for one SQL statement"),
  modelRows: limit(20, "Rows of one read that the model sees"),
  modelBytes: limit(6 * KB, "Bytes of one read that the model sees"),
  turnSteps: limit(12, "Model steps in a turn"),
  turnRefusals: limit(3, "Refused compositions in a turn"),
  fileBytes: limit(2048 * MB, "Bytes in a file"),
  fileColumns: limit(1_900, "Columns in a file"),
  jsonDepth: limit(200, "Nesting depth of a JSON file"),
  requestBytes: limit(MB, "Bytes in a request, uploads aside"),
});
export type Limits = z.infer<typeof Limits>;

export const Provider = z.enum(["anthropic", "openai", "google", "openai-compatible"]);
export type Provider = z.infer<typeof Provider>;

export const ModelChoice = z.object({
  provider: Provider,
  model: z.string().trim().min(1),
  /** Required for `openai-compatible`; otherwise it replaces the provider's own address. */
  baseUrl: z.url({ protocol: /^https?$/ }).optional(),
});
export type ModelChoice = z.infer<typeof ModelChoice>;

/** What any door may know of the model. The key itself never leaves the home. */
export const ModelStatus = ModelChoice.extend({ from: z.enum(["settings", "environment"]), hasKey: z.boolean() });
export type ModelStatus = z.infer<typeof ModelStatus>;

export const Settings = z.object({
  model: ModelStatus.nullable(),
  timeZone: z.string(),
  limits: Limits,
  home: z.string(),
  version: z.string(),
});
export type Settings = z.infer<typeof Settings>;
