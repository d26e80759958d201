import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { googleSeed, googleSources, startEmulator } from "./support/emulator.ts";
import { call, scriptedModel } from "./support/scripted-model.ts";
import { openTestApp } from "./support/test-app.ts";

/** Model-authored, in answer to this very ask. */
const SCREEN = readFileSync(new URL("fixtures/mail-before-meetings.openui", import.meta.url), "utf8");

test("Gmail and Calendar, from their real descriptions, give one screen that relates mail to tomorrow's meetings", async () => {
  const read = (connector, table) => ({
    name: "RunConnectorCommand",
    input: { connector, request: `Look at ${table}`, sql: `SELECT * FROM ${connector}.${table} LIMIT 5` },
  });
  const model = await scriptedModel([
    { calls: [read("gmail", "messages"), read("calendar", "events")] },
    call("ComposeUI", { title: "Mail before meetings", lang: SCREEN }, "Two are from people you meet tomorrow."),
  ]);
  const now = new Date();
  const { call: verb, folder } = await openTestApp({ env: { ...model.env, PATH: process.env.PATH }, now: () => now });
  await verb("settings.set", { timeZone: "UTC" });
  for (const [slug, request] of Object.entries(googleSources(await startEmulator("google", googleSeed(now))))) {
    expect((await verb("connect", request)).error).toBeUndefined();
    expect((await verb("sync", { slug })).error).toBeUndefined();
  }

  const { surface } = await verb("ask", { text: "Show my important unread email before tomorrow's meetings." });
  expect(surface.warnings).toEqual([]);
  const { verdict, text } = await verb("proof", { app: surface.id, out: `${folder}/screen.png` });
  expect(verdict).toBe("painted");
  expect(text).toMatch(
    /email: 3\n2 from people.*09:00 Budget review\nBudget figures.*14:00 Supplier contract\nTwo open points.*Other important unread email\nReport on last night's outage/s,
  );
  expect(text).not.toMatch(/Lunch menu|forecast|Cancelled|retrospective/);
});
