import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { fail, type Outcome, ok } from "../../contract/outcome.ts";
import type { Row } from "../../contract/read.ts";
import type { Column, Source } from "../../contract/source.ts";
import { packageFile } from "../../workspace/package-files.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { IndexedSource, Job, Reply } from "./job.ts";
import { phrasesOf } from "./terms.ts";

export type SearchResult = {
  rows: Row[];
  columns: Column[];
  total: number | null;
  truncated: boolean;
  /** The tables that were searched. */
  tables: { source: string; table: string }[];
};

export type SearchIndex = {
  /** Brings these sources' indexes up to date. It never rejects: the next search meets the same fault and names it. */
  refresh(sources: Source[]): Promise<void>;
  /** Refreshes first, so it never answers from old rows. Rows are {source, table, column, snippet, row}, best first. */
  search(words: string, sources: Source[], limit: number): Promise<Outcome<SearchResult>>;
  close(): Promise<void>;
};

const MAX_CHARACTERS = 500;

const COLUMNS: Column[] = [
  { name: "source", type: "text" },
  { name: "table", type: "text" },
  { name: "column", type: "text" },
  { name: "snippet", type: "text" },
  { name: "row", type: "json" },
];

/** Indexing and ranking run in a process of their own, which holds no file once it has answered. */
export function openSearchIndex(workspace: Workspace): SearchIndex {
  const running = new Set<ChildProcess>();
  /** By slug, the tables that this process last had indexed, so that an idle refresh starts nothing. */
  const refreshed = new Map<string, string>();
  let refreshing = Promise.resolve();
  let closed = false;

  const indexed = ({ slug, tables }: Source): IndexedSource => ({
    slug,
    mirrorPath: workspace.mirrorPath(slug),
    tables: tables.map(({ name }) => name),
  });

  function run(job: Job): Promise<Reply> {
    const stopped = fail("source_error", "The search stopped before it finished.", "Search again.");
    if (closed) return Promise.resolve(stopped);
    const child = fork(packageFile("dist/server/search.js"), {
      execArgv: [],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    running.add(child);
    return new Promise<Reply>((resolve) => {
      child.once("message", (reply) => resolve(reply as Reply));
      child.on("error", () => resolve(stopped));
      child.once("close", () => {
        running.delete(child);
        resolve(stopped);
      });
      child.send(job);
    });
  }

  return {
    refresh(sources) {
      refreshing = refreshing.then(async () => {
        for (const source of sources) {
          const state = JSON.stringify(source.tables.map(({ name, version }) => [name, version]));
          if (refreshed.get(source.slug) === state) continue;
          if ((await run({ sources: [indexed(source)] })).ok) refreshed.set(source.slug, state);
        }
      });
      return refreshing;
    },

    async search(words, sources, limit) {
      if (words.length > MAX_CHARACTERS) {
        return fail("too_large", `A search takes at most ${MAX_CHARACTERS} characters.`, "Search for a few words.");
      }
      const phrases = phrasesOf(words);
      if (phrases.length === 0) {
        return fail("bad_input", "There are no letters or digits to search for.", "Type a word or a number.");
      }
      const reply = await run({ sources: sources.map(indexed), query: { phrases, limit } });
      if (!reply.ok) return reply;
      const { hits, total, tables } = reply.value;
      return ok({ rows: hits, columns: COLUMNS, total, truncated: hits.length < total, tables });
    },

    async close() {
      closed = true;
      await Promise.all([...running].map((child) => child.kill("SIGKILL") && once(child, "close")));
    },
  };
}
