import { useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import type { Check } from "../../src/contract/remote.ts";
import { ApiError, call } from "../api.ts";
import { Icon, type IconName } from "../ui/icon.tsx";
import { pageWording } from "../ui/page-wording.ts";
import { Loaded } from "../ui/states.tsx";

const RESULTS: Record<Check["result"], { icon: IconName; words: string }> = {
  ok: { icon: "check", words: "Works" },
  warning: { icon: "alert", words: "Warning" },
  failed: { icon: "close", words: "Failed" },
  skipped: { icon: "dash", words: "Skipped" },
};

/** A failed check makes the verb refuse, with the checks beside its error. */
async function checksOf(slug: string, signal: AbortSignal): Promise<Check[]> {
  try {
    return (await call("doctor", { slug }, signal)).checks;
  } catch (error) {
    if (error instanceof ApiError && "checks" in error.reply) return error.reply.checks as Check[];
    throw error;
  }
}

/** Probes the source each time that it is shown. */
export function Checks({ slug }: { slug: string }): ReactElement {
  const checked = useQuery({ queryKey: ["doctor", slug], queryFn: ({ signal }) => checksOf(slug, signal), gcTime: 0 });
  return (
    <section className="stack tight" aria-label="Checks">
      <header className="cluster spread">
        <p className="small">A check only reads. It changes nothing at the source.</p>
        <button
          type="button"
          className="button compact"
          aria-busy={checked.isFetching}
          onClick={() => checked.refetch()}
        >
          Check again
        </button>
      </header>
      <Loaded query={checked}>
        {(checks) => (
          <ul className={checked.isFetching ? "entries outgoing" : "entries"}>
            {checks.map(({ name, result, message, hint }) => (
              <li key={name + message} className="check" data-result={result}>
                <Icon name={RESULTS[result].icon} />
                <span>{name}</span>
                <span className="small">{RESULTS[result].words}</span>
                <p className="small">
                  {message} {hint && pageWording(hint)}
                </p>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </section>
  );
}
