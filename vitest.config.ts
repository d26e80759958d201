import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "install" ? "test/install.check.ts" : "{src,web,test}/**/*.test.{ts,tsx}"],
    // The default leaves a core free, which on two cores runs the files one by one.
    maxWorkers: "100%",
    // Tests start real processes and browsers. The limits catch hangs; they measure nothing.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000 } },
  },
}));
