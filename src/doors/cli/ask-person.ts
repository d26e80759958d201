import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";

/** Asks at the terminal, on standard error. Undefined when the person leaves with Ctrl-C or Ctrl-D. */
export async function askPerson(question: string, { hidden = false } = {}): Promise<string | undefined> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  // The terminal stops echoing here, before the question invites any typing.
  const prompt = createInterface({ input: process.stdin, output, ...(hidden && { terminal: true }) });
  const left = new AbortController();
  prompt.once("close", () => left.abort());
  if (hidden) process.stderr.write(question);
  const answer = await prompt.question(question, { signal: left.signal }).catch(() => undefined);
  prompt.close();
  if (hidden) process.stderr.write("\n");
  return answer;
}
