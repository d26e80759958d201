import { navigate } from "wouter/use-browser-location";
import { address, tablePath } from "../address.ts";
import { orToast, useAsk } from "../ask/use-ask.ts";
import { pickFiles, startIntake } from "../intake/intake.ts";
import { useVerb } from "../queries.ts";
import { isSignedOut, reconnecting } from "../remote/reconnect.tsx";
import { chooseTheme, THEMES } from "../theme.ts";
import type { IconName } from "../ui/icon.tsx";
import { PLACES, SETTINGS } from "./places.ts";

export type Command = { id: string; label: string; icon: IconName; kind?: string; keys?: string; run(): void };

const SHOWN = 40;

const link = (href: string, label: string, icon: IconName, kind?: string): Command => ({
  id: href,
  label,
  icon,
  kind,
  run: () => navigate(href),
});
const action = (label: string, icon: IconName, run: () => void): Command => ({
  id: label,
  label,
  icon,
  kind: "Action",
  run,
});

/** What matches every word, with names that start with them first; then things to do with the words themselves. */
export function useCommands(words: string): Command[] {
  const apps = useVerb("apps.list", {}).data?.apps ?? [];
  const threads = useVerb("threads.list", {}).data?.threads ?? [];
  const sources = useVerb("sources", {}).data?.sources ?? [];
  const model = useVerb("settings.show", {}).data?.model;
  const ask = orToast(useAsk());

  const all = [
    ...[...PLACES, SETTINGS].map(({ href, label, icon, key }) => ({ ...link(href, label, icon), keys: `G ${key}` })),
    ...apps.map(({ slug, title }) => link(`/apps/${slug}`, title, "app", "App")),
    ...sources.flatMap(({ slug, remote }) => (remote ? link(`/sources/${slug}`, slug, "source", "Source") : [])),
    ...sources.flatMap(({ slug, tables }) =>
      tables.map(({ name }) => link(tablePath(slug, name), `${slug}.${name}`, "table", "Table")),
    ),
    action("Add files", "upload", () => pickFiles()),
    link("/connect", "Connect an API or database", "plug", "Action"),
    ...sources.filter(isSignedOut).map(({ slug }) => action(`Reconnect ${slug}`, "plug", () => reconnecting.set(slug))),
    action("Connect by path", "folder", () => startIntake({ by: "path" })),
    ...THEMES.map((name) => action(`Use the ${name} theme`, "theme", () => chooseTheme(name))),
    ...threads.map(({ id, title }) => link(`/t/${id}`, title, "ask", "Thread")),
  ];
  if (!words) return all.slice(0, SHOWN);

  const wanted = words.toLowerCase();
  const leads = ({ label }: Command): number => Number(label.toLowerCase().startsWith(wanted));
  const matches = all
    .filter(({ label, kind = "" }) =>
      wanted.split(/\s+/).every((word) => `${label} ${kind}`.toLowerCase().includes(word)),
    )
    .sort((a, b) => leads(b) - leads(a));
  return [
    ...matches.slice(0, SHOWN),
    ...(model ? [action(`Ask “${words}”`, "ask", () => ask(words))] : []),
    link(address("/explore", { q: words }), `Explore “${words}”`, "explore", "Action"),
    link(address("/search", { q: words }), `Search all rows for “${words}”`, "search", "Action"),
  ];
}
