import type { ReactElement } from "react";
import { problemOf } from "../api.ts";
import { useAction } from "../queries.ts";
import { Icon } from "../ui/icon.tsx";
import { toast } from "../ui/toast.tsx";

export function SyncButton({ slug, only }: { slug: string; only?: string }): ReactElement {
  const sync = useAction("sync", "sources");
  const run = (): void =>
    sync.mutate(
      { slug, only },
      {
        onSuccess: ({ tables }) =>
          toast(tables.find((table) => table.problem)?.problem?.message ?? `${only ?? slug} is up to date.`),
        onError: (error) => toast(problemOf(error).message),
      },
    );
  return (
    <button type="button" className="button quiet" aria-label="Sync now" aria-busy={sync.isPending} onClick={run}>
      <Icon name="sync" /> <span className="desk-only">Sync now</span>
    </button>
  );
}
