import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { scriptedModel, call as tool } from "../../test/support/scripted-model.ts";
import { openTestApp } from "../../test/support/test-app.ts";

const KEY = "sk-test-0123456789";
const INPUT = { question: "Which year?" };
const usage = { input_tokens: 1, output_tokens: 1 };
const openAiCall = { type: "function_call", id: "fc_1", call_id: "call_1", name: "AskUserQuestion" };

/** One streamed tool call in each provider's own wire format, and where its key travels. */
const WIRE = {
  anthropic: {
    key: (headers) => headers["x-api-key"],
    events: [
      { type: "message_start", message: { id: "msg_1", model: "m", role: "assistant", usage } },
      {
        type: "content_block_start",
        index: 0,
        content_block: { type: "tool_use", id: "toolu_1", name: "AskUserQuestion", input: {} },
      },
      {
        type: "content_block_delta",
        index: 0,
        delta: { type: "input_json_delta", partial_json: JSON.stringify(INPUT) },
      },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: "tool_use" }, usage },
      { type: "message_stop" },
    ],
    check: (body) => expect(body.system.map((part) => part.cache_control?.type)).toEqual(["ephemeral", undefined]),
  },
  openai: {
    key: (headers) => headers.authorization.replace("Bearer ", ""),
    events: [
      { type: "response.created", response: { id: "resp_1", created_at: 1, model: "m" } },
      { type: "response.output_item.added", output_index: 0, item: { ...openAiCall, arguments: "" } },
      {
        type: "response.output_item.done",
        output_index: 0,
        item: { ...openAiCall, arguments: JSON.stringify(INPUT), status: "completed" },
      },
      { type: "response.completed", response: { usage } },
    ],
    check: (body) => expect([body.store, ...body.tools.map(({ strict }) => strict)]).toEqual(Array(6).fill(false)),
  },
  google: {
    key: (headers) => headers["x-goog-api-key"],
    events: [
      {
        candidates: [
          {
            content: {
              role: "model",
              parts: [{ functionCall: { name: "AskUserQuestion", args: INPUT }, thoughtSignature: "signed" }],
            },
            finishReason: "STOP",
          },
        ],
      },
    ],
    check(body) {
      expect(JSON.stringify(body.tools)).not.toMatch(/additionalProperties|\$schema/);
      expect(body.contents[1].parts[0].thoughtSignature).toBe("signed");
    },
  },
};

test.each(Object.keys(WIRE))(
  "%s runs a turn, and gets the stored history back in the form that it needs",
  async (provider) => {
    const { events, key, check } = WIRE[provider];
    const requests = [];
    const server = createServer(async (request, response) => {
      requests.push({ headers: request.headers, body: await json(request) });
      response
        .writeHead(200, { "content-type": "text/event-stream" })
        .end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const { call } = await openTestApp();
    await call("settings.set", {
      model: { provider, model: "m", baseUrl: `http://127.0.0.1:${server.address().port}` },
      apiKey: KEY,
    });

    const asked = await call("ask", { text: "Sales?" });
    expect(asked).toMatchObject({ verdict: "needs_input", text: "Which year?" });
    await call("ask", { text: "2026", thread: asked.thread });
    expect(key(requests[1].headers)).toBe(KEY);
    expect(JSON.stringify(requests[1].body)).toContain("Which year?");
    check(requests[1].body);
  },
);

test("a key is kept in a private file, is never shown, and goes only to the address that it was given for", async () => {
  const first = await scriptedModel([{ status: 401, text: `Incorrect key ${KEY}` }]);
  const second = await scriptedModel([tool("Report", { password: "heron" })]);
  const { call, home } = await openTestApp({ env: { OPENAI_API_KEY: KEY } });
  const model = (baseUrl) => ({ provider: "openai-compatible", model: "m", baseUrl });

  const settings = await call("settings.set", { model: model(first.url), apiKey: KEY });
  const refused = await call("ask", { text: "hi" });
  expect(first.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(settings.model.hasKey).toBe(true);
  expect(refused.error.code).toBe("model_auth");
  expect(
    JSON.stringify([settings, refused, await call("activity"), await call("threads.show", { id: refused.thread })]),
  ).not.toContain(KEY);
  expect(statSync(join(home, "secrets.json")).mode & 0o777).toBe(0o600);

  expect(await call("settings.test", { model: model(second.url) })).toMatchObject({ callsTools: true, warnings: [] });
  expect(second.requests[0].headers.authorization).toBeUndefined();
  await call("settings.set", { model: null });
  expect(readFileSync(join(home, "secrets.json"), "utf8")).not.toContain(KEY);
});

test("the model test tells a model that calls no tools, and one that loses the start of a prompt", async () => {
  const model = await scriptedModel([{ text: "heron" }, tool("Report", { password: "unknown" })]);
  const { call } = await openTestApp({ env: model.env });
  expect(await call("settings.test")).toMatchObject({ callsTools: false, warnings: [{ code: "no_tools" }] });
  expect(await call("settings.test")).toMatchObject({ callsTools: true, warnings: [{ code: "short_context" }] });
});
