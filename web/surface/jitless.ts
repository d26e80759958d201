import { z } from "zod";

// The page's CSP forbids eval. Zod probes for it as each object schema is made, so this is imported before any is.
z.config({ jitless: true });
