import type { ReactElement } from "react";

const PATHS = {
  ask: "M3.5 3h9A1.5 1.5 0 0 1 14 4.5v5a1.5 1.5 0 0 1-1.5 1.5H8l-3 2.5V11H3.5A1.5 1.5 0 0 1 2 9.5v-5A1.5 1.5 0 0 1 3.5 3Z",
  explore: "M2.5 2.5v11h11M6 10.5V8M9 10.5v-6M12 10.5v-4",
  app: "M2.5 2.5h4.25v4.25H2.5ZM9.25 2.5h4.25v4.25H9.25ZM2.5 9.25h4.25v4.25H2.5ZM9.25 9.25h4.25v4.25H9.25Z",
  source: "M3 4c0-2.5 10-2.5 10 0S3 6.5 3 4v8c0 2.5 10 2.5 10 0V4M3 8c0 2.5 10 2.5 10 0",
  table: "M3.5 3h9a1 1 0 0 1 1 1v8a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1V4a1 1 0 0 1 1-1ZM2.5 6.5h11M6.5 6.5V13",
  sql: "m3 4.5 3.5 3.5L3 11.5M8.5 12H13",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0ZM10.3 10.3l3.2 3.2",
  settings:
    "M2.5 5h5M11 5h2.5M2.5 11H5M8.5 11h5M11 5a1.75 1.75 0 1 1-3.5 0A1.75 1.75 0 0 1 11 5ZM8.5 11A1.75 1.75 0 1 1 5 11a1.75 1.75 0 0 1 3.5 0Z",
  approve: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0ZM5.5 8.25l1.75 1.75 3.25-3.75",
  activity: "M2 8h2.5l2-4.5 3 9 2-4.5H14",
  key: "M8 10.75a2.75 2.75 0 1 1-5.5 0 2.75 2.75 0 0 1 5.5 0ZM7.25 8.75 13 3M11 5l2 2",
  upload: "M8 10V2.5M5 5.5l3-3 3 3M2.5 10v2.5a1 1 0 0 0 1 1h9a1 1 0 0 0 1-1V10",
  folder: "M2 4.5a1 1 0 0 1 1-1h3l1.5 2H13a1 1 0 0 1 1 1V12a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1Z",
  plug: "M6 2v3M10 2v3M4 5h8v2.5a4 4 0 0 1-8 0ZM8 11.5V14",
  dash: "M4.5 8h7",
  sync: "M13 8a5 5 0 1 1-1.7-3.75L13 5.75M13 2.5v3.25H9.75",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  save: "M4 2.5h8v11l-4-3-4 3Z",
  open: "M9.5 2.5h4v4M13.5 2.5 9.25 6.75M6.5 13.5h-4v-4M2.5 13.5l4.25-4.25",
  plus: "M8 3.5v9M3.5 8h9",
  close: "m4.5 4.5 7 7M11.5 4.5l-7 7",
  check: "m3.5 8.5 3 3 6-7",
  left: "M10 4 6 8l4 4",
  right: "m6 4 4 4-4 4",
  send: "M8 13V3.5M4 7.5l4-4 4 4",
  stop: "M4.5 4.5h7v7h-7Z",
  alert: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0ZM8 5v3.5M8 11v.01",
  theme: "M13.5 9.5a5.75 5.75 0 1 1-7-7 5.25 5.25 0 0 0 7 7Z",
  menu: "M2.5 4.5h11M2.5 8h11M2.5 11.5h11",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactElement {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
