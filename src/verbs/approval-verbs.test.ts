import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { CLOSE, CREATE, DELETE, openTrackerWrites, update } from "../../test/support/tracker-writes.ts";
import { packageFile } from "../workspace/package-files.ts";

const BIN = packageFile("dist/server/snappy-os.js");

async function openTerminal() {
  const place = await openTrackerWrites();
  const env = { ...place.env, PATH: process.env.PATH, NODE: process.execPath, BIN, SNAPPY_HOME: place.home };
  /** Runs a command at a terminal. If it asks, `answer` gives the keys that are typed. */
  async function type(command: string, answer = () => "y\r") {
    const terminal = spawn("script", ["-qec", `"$NODE" "$BIN" ${command}`, "/dev/null"], { env });
    onTestFinished(() => void terminal.kill());
    let screen = "";
    terminal.stdout.setEncoding("utf8").on("data", (text) => {
      const wasAsked = screen.includes("[y/N]");
      screen += text;
      if (!wasAsked && screen.includes("[y/N]")) terminal.stdin.write(answer());
    });
    const [exit] = await once(terminal, "close");
    return { exit, screen };
  }
  return { ...place, type };
}

const shows = (exit: number, words: RegExp) => ({ exit, screen: expect.stringMatching(new RegExp(words, "s")) });

test("approve shows the payload at a terminal, and sends it only on a yes to what was shown", async () => {
  const { run, type, ticket, sent } = await openTerminal();
  const [handle, args] = update({ title: "Safe\u202e" });
  const { id } = (await run("stage", handle, "--args", JSON.stringify(args))).approval;
  expect(await run("approve", id)).toMatchObject({ exit: 4, error: { code: "needs_terminal" } });
  expect(await type(`approve ${id}`, () => "\r")).toEqual(
    shows(
      4,
      /"Ticket 102" → .*PATCH http:\S+\/tickets\/2.*\{"title":"Safe\\u\{202e\}"\}.*Send it\? \[y\/N\].*Nothing was changed/,
    ),
  );
  function changeThenAgree() {
    ticket.title = "Theirs";
    return "y\r";
  }
  expect(await type(`approve ${id}`, changeThenAgree)).toEqual(shows(2, /has changed since it was staged \(title\)/));
  expect(sent()).toEqual([]);

  expect(await type(`approve ${id}`)).toEqual(shows(0, /Changed since it was staged.*is verified\. Receipt rcp_/));
  expect(sent()).toEqual(['PATCH {"title":"Safe\u202e"}']);
});

test("an unknown outcome exits 8, is never offered again, and is settled at a terminal", async () => {
  const { run, type, stage, answerWrites, sent } = await openTerminal();
  const { id } = await stage(...CREATE);
  answerWrites(502);
  expect(await type(`approve ${id}`)).toEqual(shows(8, /may or may not have taken effect.*snappy-os settle/));
  const again = await type(`approve ${id}`);
  expect([again, again.screen.includes("[y/N]")]).toEqual([shows(2, /already outcome unknown/), false]);
  expect(await run("settle", id, "executed")).toMatchObject({ exit: 4, error: { code: "needs_terminal" } });
  expect(await type(`settle ${id} executed`)).toEqual(shows(0, /Record that it took effect\?.*is now executed/));
  expect((await run("approvals", id)).approval).toMatchObject({ state: "executed", proof: "by_hand" });
  expect(sent()).toHaveLength(1);
});

test("approvals lists and shows writes, a deletion stands out, and reject drops one", async () => {
  const { run, type, stage, sent } = await openTerminal();
  const [closing, deleting] = [await stage(...CLOSE), await stage(...DELETE)];
  expect(await run("reject", closing.id)).toMatchObject({ exit: 0, approval: { state: "rejected" } });
  expect(await type("approvals")).toEqual(
    shows(0, RegExp(`${deleting.id} +staged +destructive.*${closing.id} +rejected`)),
  );
  expect(await type(`approvals ${deleting.id}`)).toEqual(shows(0, /DESTRUCTIVE.*Deletes:.*Ticket 102.*DELETE http/));
  expect(sent()).toEqual([]);
});
