import { Topic } from "../contract/api.ts";
import type { Db } from "./database.ts";

export type Change = { topic: Topic; key: string };
export type ChangeLog = {
  announce(topic: Topic, key?: string): void;
  since(after: number | undefined): { cursor: number; changes: Change[] };
};

const KEPT = 1_000;

/** How news travels up the rooms and between processes. A key of "" means everything under the topic. */
export function changeLog(db: Db): ChangeLog {
  const insert = db.prepare("INSERT INTO changes (topic, key) VALUES (?, ?)");
  const prune = db.prepare("DELETE FROM changes WHERE id <= ?");
  const latest = db.prepare<[], number>("SELECT coalesce(max(id), 0) FROM changes").pluck();
  const between = db.prepare<[number, number], Change>(
    "SELECT DISTINCT topic, key FROM changes WHERE id > ? AND id <= ?",
  );
  return {
    announce(topic, key = "") {
      const id = Number(insert.run(topic, key).lastInsertRowid);
      if (id % KEPT === 0) prune.run(id - KEPT);
    },
    since(after) {
      const cursor = latest.get() ?? 0;
      if (after === undefined) return { cursor, changes: [] };
      const missedSome = after > cursor || after < cursor - KEPT;
      return {
        cursor,
        changes: missedSome ? Topic.options.map((topic) => ({ topic, key: "" })) : between.all(after, cursor),
      };
    },
  };
}
