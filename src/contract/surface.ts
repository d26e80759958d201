import { z } from "zod";

export const Surface = z.object({
  id: z.string(),
  title: z.string(),
  lang: z.string(),
  /** Carries no credentials. */
  url: z.string(),
  createdAt: z.string(),
  /** The app that this surface is a version of. */
  app: z.object({ slug: z.string(), version: z.int() }).optional(),
});
export type Surface = z.infer<typeof Surface>;

export const App = z.object({
  slug: z.string(),
  title: z.string(),
  version: z.int(),
  updatedAt: z.string(),
  url: z.string(),
  /** The slugs of the sources that it reads. */
  sources: z.array(z.string()),
});
export type App = z.infer<typeof App>;
