import { type ReactElement, useState } from "react";
import { minorUnitsIn } from "../../src/contract/currency.ts";
import type { Column, Table } from "../../src/contract/source.ts";
import { parseUnit } from "../../src/contract/unit.ts";
import { useAction } from "../queries.ts";
import { useFormats } from "../surface/reader.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { ErrorNote } from "../ui/states.tsx";
import { currencyName } from "./unit-words.ts";

const KINDS = {
  none: "Plain numbers",
  major: "Money, in whole units such as dollars",
  minor: "Money, in the smallest unit such as cents",
  percent: "A percentage, where 1 is 100%",
  epoch_seconds: "A time, in seconds since 1970",
  epoch_ms: "A time, in milliseconds since 1970",
  unit: "Another unit, such as kg",
};
const COMMON = ["USD", "EUR", "GBP", "JPY", "CAD", "AUD", "CHF", "CNY", "INR"];
const EXAMPLE = 1250;

/** `currency` is a code, `@column`, or empty when it is not known. */
type Draft = { kind: keyof typeof KINDS; currency: string; label: string };

function draftOf(format: string | undefined): Draft {
  const unit = parseUnit(format);
  const draft: Draft = { kind: "none", currency: "", label: "" };
  if (unit?.kind === "measure") return { ...draft, kind: "unit", label: unit.label };
  if (unit?.kind !== "money") return unit ? { ...draft, kind: format as Draft["kind"] } : draft;
  const currency = unit.currency ? ("code" in unit.currency ? unit.currency.code : `@${unit.currency.column}`) : "";
  return { ...draft, kind: unit.minor ? "minor" : "major", currency };
}

function formatOf({ kind, currency, label }: Draft): string {
  if (kind === "unit") return `unit:${label.trim()}`;
  if ((kind !== "major" && kind !== "minor") || !currency) return kind;
  return kind === "major" && !currency.startsWith("@") ? currency : `${kind}:${currency}`;
}

type Props = { slug: string; table: Table; column: Column; defined: boolean; onClose: () => void };

export function UnitDialog({ slug, table, column, defined, onClose }: Props): ReactElement {
  const [draft, setDraft] = useState(draftOf(column.format));
  const [save, forget] = [useAction("definitions.set", "sources"), useAction("definitions.remove", "sources")];
  const { money } = useFormats();
  const key = { slug, column: `${table.name}.${column.name}` };
  const { kind, currency } = draft;
  const perWhole = minorUnitsIn(currency);
  const texts = table.columns.filter(({ type }) => type === "text");

  return (
    <FormDialog
      title={`What is “${column.name}”?`}
      action="Save"
      pending={save.isPending || forget.isPending}
      onSubmit={() => save.mutate({ ...key, unit: formatOf(draft) }, { onSuccess: onClose })}
      onClose={onClose}
    >
      <label className="field">
        Its numbers are
        <select
          className="input"
          value={kind}
          onChange={({ target }) => setDraft({ ...draft, kind: target.value as Draft["kind"] })}
        >
          {Object.entries(KINDS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </label>
      {(kind === "major" || kind === "minor") && (
        <label className="field">
          Currency
          <select
            className="input"
            value={currency}
            onChange={({ target }) => setDraft({ ...draft, currency: target.value })}
          >
            <option value="">Not known</option>
            <Currencies label="Common" codes={COMMON} />
            {texts.length > 0 && (
              <optgroup label="Differs by row">
                {texts.map(({ name }) => (
                  <option key={name} value={`@${name}`}>
                    The code in “{name}”
                  </option>
                ))}
              </optgroup>
            )}
            <Currencies
              label="Others"
              codes={Intl.supportedValuesOf("currency").filter((it) => !COMMON.includes(it))}
            />
          </select>
          {perWhole && (
            <small>
              {EXAMPLE} means {money(kind === "minor" ? EXAMPLE / perWhole : EXAMPLE, currency)}.
            </small>
          )}
        </label>
      )}
      {kind === "unit" && (
        <label className="field">
          Unit
          <input
            className="input"
            required
            maxLength={40}
            placeholder="kg"
            value={draft.label}
            onChange={({ target }) => setDraft({ ...draft, label: target.value })}
          />
        </label>
      )}
      <p className="small">
        New screens follow this. The stored numbers do not change.{" "}
        {defined && (
          <button type="button" className="link" onClick={() => forget.mutate(key, { onSuccess: onClose })}>
            Go back to what was detected
          </button>
        )}
      </p>
      <ErrorNote error={save.error ?? forget.error} />
    </FormDialog>
  );
}

function Currencies({ label, codes }: { label: string; codes: string[] }): ReactElement {
  const named = codes.map((code) => ({ code, name: currencyName(code) }));
  return (
    <optgroup label={label}>
      {named
        .sort((a, b) => a.name.localeCompare(b.name))
        .map(({ code, name }) => (
          <option key={code} value={code}>
            {name}
          </option>
        ))}
    </optgroup>
  );
}
