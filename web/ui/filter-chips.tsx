import { type ReactElement, useId, useState } from "react";
import type { Filter } from "../../src/contract/explore.ts";
import type { Column } from "../../src/contract/source.ts";
import { parseUnit } from "../../src/contract/unit.ts";
import { AddChip, Chip, ChipPick, ChipValue, type Option } from "./chips.tsx";

type Op = Filter["op"];
const op = (value: Op, label: string): Option<Op> => ({ value, label });

const SAME = [op("=", "is"), op("!=", "is not")];
const TEXT = [...SAME, op("contains", "contains")];
const ORDER = [op(">", ">"), op(">=", "≥"), op("<", "<"), op("<=", "≤")];
const TIME = [op("year", "in year"), op(">", "after"), op(">=", "from"), op("<", "before"), op("<=", "until")];
/** In a filter, these are "is" and "is not" with an empty value. */
const BLANKS = [
  { value: "blank", label: "is blank" },
  { value: "filled", label: "is not blank" },
] as const;
type Blank = (typeof BLANKS)[number]["value"];

const OPS: Record<Column["type"], Option<Op>[]> = {
  text: [...TEXT, ...ORDER],
  json: TEXT,
  boolean: SAME,
  integer: [...SAME, ...ORDER],
  real: [...SAME, ...ORDER],
  date: [...SAME, ...TIME],
  datetime: TIME,
};

/** Text becomes a number only where that loses nothing, so `00420` and 19-digit ids stay as typed. */
function typed(text: string, type: Column["type"]): Filter["value"] {
  if (type === "boolean" && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  const numeric = (type === "integer" || type === "real") && /^-?\d+(\.\d+)?$/.test(text);
  return numeric && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : text;
}

type Props = {
  columns: Column[];
  filters: Filter[];
  /** Values to offer, by column. */
  values?: Record<string, string[]>;
  onChange: (filters: Filter[]) => void;
};

/** A filter counts only once it has a value. Until then it is a draft, which changes nothing. */
export function FilterChips({ columns, filters, values = {}, onChange }: Props): ReactElement {
  const [draft, setDraft] = useState<Filter>();
  const listId = useId();
  function typeOf(column: string): Column["type"] {
    const { type = "text", format } = columns.find(({ name }) => name === column) ?? {};
    return parseUnit(format)?.kind === "epoch" ? "datetime" : type;
  }

  function replace(position: number, ...next: Filter[]): void {
    if (position === filters.length) setDraft(undefined);
    if (position < filters.length || next.length > 0) onChange(filters.toSpliced(position, 1, ...next));
  }
  function compare(position: number, filter: Filter, picked: Op | Blank): void {
    if (picked === "blank" || picked === "filled") {
      replace(position, { ...filter, op: picked === "blank" ? "=" : "!=", value: "" });
    } else if (filter.value !== "") replace(position, { ...filter, op: picked });
    else {
      replace(position);
      setDraft({ ...filter, op: picked });
    }
  }

  function chip(filter: Filter, position: number): ReactElement {
    const { column } = filter;
    const type = typeOf(column);
    const blank = filter.value === "" && filter !== draft;
    const offered = type === "boolean" ? ["true", "false"] : Object.hasOwn(values, column) && values[column];
    const list = offered ? `${listId}-${position}` : undefined;
    return (
      <Chip key={`${position} ${column}`} name={`filter on ${column}`} onRemove={() => replace(position)}>
        <span className="chip-label chip-subject">
          <span className="clip">{column}</span>
        </span>
        <ChipPick<Op | Blank>
          label="Comparison"
          value={blank ? (filter.op === "=" ? "blank" : "filled") : filter.op}
          options={[...OPS[type], ...BLANKS]}
          onPick={(picked) => compare(position, filter, picked)}
        />
        {!blank && (
          <ChipValue
            label="Value"
            value={String(filter.value)}
            placeholder={filter.op === "year" ? "YYYY" : type.startsWith("date") ? "YYYY-MM-DD" : undefined}
            list={list}
            autoFocus={filter === draft}
            onCommit={(text) =>
              text === "" ? replace(position) : replace(position, { ...filter, value: typed(text, type) })
            }
          />
        )}
        {offered && (
          <datalist id={list}>
            {offered.map((value) => (
              <option key={value} value={value} />
            ))}
          </datalist>
        )}
      </Chip>
    );
  }

  return (
    <>
      {[...filters, ...(draft ? [draft] : [])].map(chip)}
      <AddChip
        text="Filter"
        label="Add a filter"
        options={columns.map(({ name }) => name)}
        onPick={(column) => setDraft({ column, op: typeOf(column).startsWith("date") ? ">=" : "=", value: "" })}
      />
    </>
  );
}
