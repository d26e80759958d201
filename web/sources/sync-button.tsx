import type { ReactElement } from "react";
import { problemOf } from "../api.ts";
import { useAction } from "../queries.ts";
import { Icon } from "../ui/icon.tsx";
import { toast } from "../ui/toast.tsx";

type Props = { slug: string; only?: string; full?: boolean; label?: string; className?: string };

export function SyncButton({ slug, only, full, label, className = "button quiet" }: Props): ReactElement {
  const sync = useAction("sync", "sources");
  const run = (): void =>
    sync.mutate(
      { slug, only, full },
      {
        onSuccess: ({ tables }) =>
          toast(tables.find((table) => table.problem)?.problem?.message ?? `${only ?? slug} is up to date.`),
        onError: (error) => toast(problemOf(error).message),
      },
    );
  return (
    <button
      type="button"
      className={className}
      aria-label={label ?? "Sync now"}
      aria-busy={sync.isPending}
      onClick={run}
    >
      {label ?? (
        <>
          <Icon name="sync" /> <span className="desk-only">Sync now</span>
        </>
      )}
    </button>
  );
}
