import { type GraphQLNamedType, type GraphQLSchema, getNamedType, isCompositeType, isObjectType } from "graphql";
import { nameTable, numbered } from "../../../../mirror/names.ts";
import type { Resource } from "../../connector.ts";
import { nounOf } from "../openapi/words.ts";
import { isRequired, wideningOf } from "./arguments.ts";
import { sizeArgument } from "./listing.ts";
import type { Compiled } from "./operation.ts";
import { type Field, isList, plainFields } from "./selection.ts";

/** A first sync should end in minutes, so only the lists that the schema refers to most are mirrored unasked. */
const MOST_USUAL = 12;
/** In a large schema, a type that fewer fields point at is a side matter, such as a public catalogue. */
const CENTRAL = 5;
/** Children, and theirs: a repository's issues, and an issue's comments. */
export const GENERATIONS = 2;

export const rowOf = ({ listing }: Compiled): GraphQLNamedType | undefined => listing?.row;
export const needs = ({ operation }: Compiled): string[] =>
  operation.parameters.filter(({ required }) => required).map(({ name }) => name);

export function idArgument({ args }: Field): string | undefined {
  const required = args.filter(isRequired);
  return required.every(({ name }) => name === "id") ? args.find(({ name }) => name === "id")?.name : undefined;
}

/** A table for each list of objects. It also tells each operation its table. */
export function resourcesOf(schema: GraphQLSchema, reads: Compiled[]): Resource[] {
  const mentions = new Map<unknown, number>();
  for (const type of Object.values(schema.getTypeMap())) {
    for (const field of isObjectType(type) ? plainFields(type) : []) {
      const target = getNamedType(field.type);
      if (!isList(field.type)) mentions.set(target, (mentions.get(target) ?? 0) + 1);
    }
  }
  /** `issues` is the list of Issue, where `issueSearch` and `assignedIssues` show some of them. */
  const isMain = (one: Compiled): boolean => nounOf(one.field.name) === nounOf(rowOf(one)?.name ?? "");
  const lists = reads
    .filter((one) => isCompositeType(rowOf(one)) && !one.operation.deprecated)
    .sort(
      (a, b) =>
        Number(!!a.via) - Number(!!b.via) ||
        Number(isMain(b)) - Number(isMain(a)) ||
        (mentions.get(rowOf(b)) ?? 0) - (mentions.get(rowOf(a)) ?? 0),
    );

  const resources: Resource[] = [];
  const names = new Set<string>();
  /** By type, the table that its children hang from. */
  const homes = new Map<unknown, Resource>();
  const candidates: [Resource, mentions: number][] = [];
  function add(one: Compiled, parent?: Resource["parent"]): void {
    const { operation, via, on, field } = one;
    const owner = on ?? (via && (parent ? getNamedType(via.type).name : via.name));
    const table = nameTable(owner ? [owner, field.name] : [field.name], (name) => names.has(name));
    const key = operation.reply.key ?? [];
    const first = !homes.has(rowOf(one)) && key.length > 0 && (!!parent || needs(one).length === 0);
    // With a size and no way to the next page, a full page may not be all there is.
    const capped = operation.paging?.type === "none" ? sizeArgument(field) : undefined;
    const maxRows =
      typeof capped?.defaultValue === "number" && capped.defaultValue > 0 ? capped.defaultValue : undefined;
    const resource = { table, list: operation.name, key, args: wideningOf(field.args), usual: false, parent, maxRows };
    if (first) homes.set(rowOf(one), resource);
    const whole = isMain(one) || (!via && isObjectType(rowOf(one)) && !/search/i.test(field.name));
    if (first && whole && !parent && !capped) candidates.push([resource, mentions.get(rowOf(one)) ?? 0]);
    operation.table = table;
    names.add(table);
    resources.push(resource);
  }

  const byId = (one: Compiled): boolean => !!one.via && !!idArgument(one.via);
  for (const one of lists) if (!byId(one) && needs(one).length === 0) add(one);
  for (let generation = 0; generation < GENERATIONS; generation++) {
    const parents = new Map(homes);
    for (const one of lists) {
      if (one.operation.table || !one.via || !byId(one)) continue;
      const home = parents.get(one.on ? schema.getType(one.on) : getNamedType(one.via.type));
      const id = numbered("id", (name) => one.field.args.some((argument) => argument.name === name));
      if (home) add(one, { table: home.table, params: { [id]: home.key[0] ?? "id" } });
    }
  }
  for (const one of lists) if (!one.operation.table && (!byId(one) || needs(one).length > 0)) add(one);

  for (const { operation, field, via, listing } of reads) {
    if (!via && !listing && idArgument(field)) operation.table = homes.get(getNamedType(field.type))?.table;
  }
  const crowded = candidates.length > MOST_USUAL;
  for (const [resource, count] of candidates.sort((a, b) => b[1] - a[1]).slice(0, MOST_USUAL)) {
    resource.usual = !crowded || count >= CENTRAL;
  }
  return resources;
}
