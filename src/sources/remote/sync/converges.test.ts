import fc from "fast-check";
import { expect, test } from "vitest";
import { fakeTable, refusal, testMirror } from "./test-source.ts";
import { writeThrough } from "./write-through.ts";

const Edit = fc.record({
  type: fc.constantFrom("add", "add", "change", "move", "delete", "toggle_box"),
  box: fc.nat(2),
  at: fc.nat(20),
  value: fc.oneof(fc.string({ maxLength: 3 }), fc.integer(), fc.constant(null)),
});
const Mishap = fc.constantFrom("source_error", "forbidden", "rate_limited", "abort", "live_read");
/** Edits, then a sync, during which each request may meet an edit or a mishap. */
const Round = fc.record({
  edits: fc.array(Edit, { maxLength: 6 }),
  during: fc.array(fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, Edit, Mishap), {
    maxLength: 12,
    size: "max",
  }),
  hours: fc.constantFrom(0, 1, 3, 30),
  full: fc.constantFrom(false, false, false, true),
});
const Source = fc.record({ incremental: fc.boolean(), totals: fc.boolean(), concurrency: fc.constantFrom(1, 3) });

test("whatever edits, failures and stops came before, a clean sync leaves the mirror equal to the source", async () => {
  const property = fc.asyncProperty(Source, fc.array(Round, { minLength: 1, maxLength: 5 }), async (source, rounds) => {
    let lastId = 0;
    const lists = [0, 1, 2].map(() => Array.from({ length: 5 }, () => ({ id: ++lastId, value: "first" })));
    const boxes = fakeTable("boxes", { rows: lists.map((_, id) => ({ id })) });
    const items = fakeTable("items", {
      ...source,
      parameters: ["box"],
      parent: { table: "boxes", params: { box: "id" } },
      columns: [{ name: "value", type: "text" }],
      rowsFor: ({ box }) => lists[box],
    });
    const mirror = testMirror(boxes, items);
    const profile = { concurrency: source.concurrency };

    function apply({ type, box, at, value }) {
      const list = lists[box];
      const place = at % (list.length || 1);
      if (type === "toggle_box") {
        const others = boxes.rows.filter(({ id }) => id !== box);
        boxes.rows = others.length < boxes.rows.length ? others : [...others, { id: box }];
      } else if (type === "add") list.splice(place, 0, items.touch({ id: ++lastId, value }));
      else if (list.length > 0) {
        const [{ id }] = list.splice(place, 1);
        if (type !== "delete") list.splice(type === "move" ? 0 : place, 0, items.touch({ id, value }));
      }
    }

    for (const { edits, during, hours, full } of rounds) {
      const stopper = new AbortController();
      const events = [...during];
      edits.forEach(apply);
      boxes.before = items.before = ({ args: { box = 0 } }) => {
        const event = events.shift();
        if (typeof event === "object") apply(event);
        else if (event === "abort") stopper.abort();
        else if (event === "live_read")
          writeThrough({ ...mirror, table: items, args: { box }, rows: lists[box], listed: true });
        else if (event) return refusal(event);
      };
      mirror.wait(hours);
      await mirror.sync({ profile, full, signal: stopper.signal });
      if (mirror.record("items")?.asOf) expect(mirror.record("items").rows).toBe(mirror.rows("items").length);
    }

    // The first sync finishes what was paused, as of when that began. Without totals, deletions wait for a day.
    boxes.before = items.before = undefined;
    await mirror.sync({ profile });
    const asOf = mirror.wait(source.incremental && !source.totals ? 25 : 1);
    await mirror.sync({ profile });

    const spell = (box, { id, value }) => `${box} ${id} ${value ?? ""}`;
    const expected = boxes.rows.flatMap(({ id }) => lists[id].map((row) => spell(id, row)));
    expect(
      mirror
        .rows("items")
        .map((row) => spell(row.box, row))
        .sort(),
    ).toEqual(expected.sort());
    const { partial, problem, warnings, ...record } = mirror.record("items");
    expect([partial, problem, warnings, record.asOf]).toEqual([undefined, undefined, [], asOf]);
  });
  await fc.assert(property, { seed: 20_260_301, numRuns: 40 });
});
