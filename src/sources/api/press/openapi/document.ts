import { unescape as percentDecoded } from "node:querystring";

/** An object of the description. Nothing about it is trusted: any member may be missing or of the wrong type. */
export type Node = Record<string, unknown>;

const NOTHING: Node = Object.freeze({});

export const isNode = (value: unknown): value is Node =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const nodeOf = (value: unknown): Node => (isNode(value) ? value : NOTHING);
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string => (typeof value === "string" ? value : "");
export const textsOf = (value: unknown): string[] => listOf(value).filter((item) => typeof item === "string");

/** Text, a number, a boolean or null. Only these are copied out, since YAML can make an object that holds itself. */
export const isSimple = (value: unknown): boolean => typeof value !== "object" || value === null;

const MOST_HOPS = 32;

/** A description whose references are followed when they are needed, and once each. */
export class Document {
  readonly root: Node;
  readonly #targets = new Map<string, unknown>();

  constructor(root: Node) {
    this.root = root;
  }

  /** Undefined when the reference is broken or leads to another document, which is never opened. */
  target(ref: string): unknown {
    let target = this.#targets.get(ref);
    if (target === undefined && ref.startsWith("#/")) {
      target = ref.slice(2).split("/").reduce(stepInto, this.root);
      this.#targets.set(ref, target);
    }
    return target;
  }

  /** The object that `value` is or refers to. Empty when there is none. */
  follow(value: unknown): Node {
    let node = nodeOf(value);
    for (let hops = 0; typeof node.$ref === "string" && hops < MOST_HOPS; hops++) node = nodeOf(this.target(node.$ref));
    return node;
  }
}

function stepInto(value: unknown, step: string): unknown {
  const key = /[%~]/.test(step) ? percentDecoded(step).replaceAll("~1", "/").replaceAll("~0", "~") : step;
  return typeof value === "object" && value !== null && Object.hasOwn(value, key) ? (value as Node)[key] : undefined;
}
