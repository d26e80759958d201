import type { Provider } from "../../src/contract/settings.ts";

export const PROVIDERS: Record<Provider, string> = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  google: "Google",
  "openai-compatible": "OpenAI-compatible server",
};

/** Well-known OpenAI-compatible servers at their usual addresses. */
export const PRESETS = [
  {
    name: "Ollama",
    baseUrl: "http://127.0.0.1:11434/v1",
    advice: "Ollama's default context window drops the start of the prompt. Start it with OLLAMA_CONTEXT_LENGTH=16384.",
  },
  {
    name: "LM Studio",
    baseUrl: "http://127.0.0.1:1234/v1",
    advice: "Start its local server, with a model that can call tools.",
  },
  {
    name: "llama.cpp",
    baseUrl: "http://127.0.0.1:8080/v1",
    advice: "Start llama-server with --jinja, so that it can call tools.",
  },
  {
    name: "OpenRouter",
    baseUrl: "https://openrouter.ai/api/v1",
    advice: "It needs a key, and names a model as maker/model.",
  },
];
