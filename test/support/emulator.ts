import { createEmulator } from "emulate";
import { onTestFinished } from "vitest";
import { specPath } from "../../scripts/test-parts.mjs";

export const EMULATOR_TOKEN = "emulator-token";
export const ME = "operations@example.test";

const HOUR_MS = 3_600_000;

/** Starts one of `emulate`'s services on loopback for this test, and gives its origin. `login` owns the token. */
export async function startEmulator(service: string, seed: object, login = ME): Promise<string> {
  const tokens = { [EMULATOR_TOKEN]: { login } };
  const emulator = await createEmulator({ service, port: 0, hostname: "127.0.0.1", seed: { tokens, [service]: seed } });
  onTestFinished(() => emulator.close());
  return `http://127.0.0.1:${new URL(emulator.url).port}`;
}

/**
 * A mailbox and a calendar around `now`, with days counted in UTC. Tomorrow has two meetings. Of the mail that is both
 * important and unread, `budget` and `contract` come from people who attend them, and `outage` does not.
 */
export function googleSeed(now = new Date(), { newsletters = 0 } = {}) {
  const midnight = Date.parse(now.toISOString().slice(0, 10));
  const at = (day: number, hour: number) => new Date(midnight + (day * 24 + hour) * HOUR_MS).toISOString();
  const mail = (id: string, role: string, subject: string, hoursAgo: number, ...labels: string[]) => ({
    id,
    from: `${role} <${role.toLowerCase()}@example.test>`,
    to: ME,
    subject,
    body_text: `${subject}. The details follow.`,
    label_ids: ["INBOX", ...labels],
    date: new Date(now.getTime() - hoursAgo * HOUR_MS).toISOString(),
  });
  const meeting = (id: string, summary: string, day: number, hour: number, ...roles: string[]) => ({
    id,
    summary,
    start_date_time: at(day, hour),
    end_date_time: at(day, hour + 1),
    attendees: [ME, ...roles.map((role) => `${role}@example.test`)].map((email) => ({ email })),
  });
  return {
    users: [{ email: ME, name: "Operations" }],
    messages: [
      mail("budget", "Finance", "Budget figures need your sign-off", 2, "UNREAD", "IMPORTANT"),
      mail("contract", "Legal", "Two open points in the supplier contract", 5, "UNREAD", "IMPORTANT"),
      mail("outage", "Support", "Report on last night's outage", 7, "UNREAD", "IMPORTANT"),
      mail("forecast", "Finance", "Last quarter's forecast", 30, "IMPORTANT"),
      mail("lunch", "Legal", "Lunch menu", 3, "UNREAD"),
      mail("archive", "Finance", "Last year's accounts", 24 * 60, "UNREAD", "IMPORTANT"),
      ...Array.from({ length: newsletters }, (_, i) => mail(`news${i}`, "News", `Bulletin ${i}`, 48 + i / 10)),
    ],
    calendars: [
      { id: "primary", summary: ME, primary: true, time_zone: "UTC" },
      { id: "company#holidays@example.test", summary: "Holidays", time_zone: "UTC" },
    ],
    calendar_events: [
      meeting("review", "Budget review", 1, 9, "finance"),
      meeting("signing", "Supplier contract", 1, 14, "legal", "purchasing"),
      meeting("retro", "Outage retrospective", 5, 10, "support"),
      meeting("past", "Kick-off", -200, 10, "finance"),
      { ...meeting("dropped", "Cancelled catch-up", 1, 11, "support"), status: "cancelled" },
      {
        id: "closed",
        calendar_id: "company#holidays@example.test",
        summary: "Office closed",
        start_date: at(10, 0).slice(0, 10),
        end_date: at(11, 0).slice(0, 10),
      },
    ],
  };
}

/** Requests for `connect` that read Google's real descriptions and point at an emulator. */
export const googleSources = (origin: string) => ({
  gmail: { catalogue: "gmail", path: specPath("googleapis.com/gmail"), baseUrl: origin, token: EMULATOR_TOKEN },
  calendar: {
    catalogue: "calendar",
    path: specPath("googleapis.com/calendar"),
    baseUrl: `${origin}/calendar/v3`,
    token: EMULATOR_TOKEN,
  },
});
