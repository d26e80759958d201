import { PERSON } from "../../src/contract/authority.ts";
import { toReply } from "../../src/contract/outcome.ts";
import { openTestApp } from "../support/test-app.ts";
import { CORPUS_NOW, corpusSources } from "./workspace.ts";

/** The product on the corpus's data, with a way to compose each program as its headers say. */
export async function openCorpus() {
  const opened = await openTestApp({ now: () => CORPUS_NOW });
  const { app, call, folder, file } = opened;
  await call("samples");
  for (const source of corpusSources(folder, file)) await call("connect", source);
  await call("grant", { caller: "guest", slug: "faa", mode: "read" });

  async function compose({ title = "Program", lang, caller = undefined, reads = [], notes = [] }) {
    const context = { caller: caller ? { name: caller } : PERSON };
    const results = [];
    for (const binding of reads) {
      const read = await app.gate.read(context, binding);
      if (!read.ok) throw new Error(`${title}: ${read.problem.message}`);
      results.push(read.value);
    }
    const turn = reads.length > 0 ? { reads: results, notes, sendsBack: () => false } : undefined;
    return toReply(await app.compose(context, { title, lang, turn }));
  }
  return { ...opened, compose };
}
