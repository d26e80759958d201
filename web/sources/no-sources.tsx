import type { ReactElement } from "react";
import { Link } from "wouter";
import { connectPath } from "../address.ts";
import { useVerb } from "../queries.ts";
import { Empty } from "../ui/states.tsx";

/** With a remote source there is data, but none in a mirror. */
export function NoSources({ to }: { to: string }): ReactElement {
  const remote = useVerb("sources", {}).data?.sources.find((source) => source.remote);
  if (remote) {
    return (
      <Empty icon="source" title={`Nothing to ${to} yet`} detail="This works on mirrored tables, and none is synced.">
        <Link href={connectPath(remote.slug, "tables")} className="button primary">
          Choose tables of {remote.slug}
        </Link>
      </Empty>
    );
  }
  return (
    <Empty
      icon="source"
      title={`Nothing to ${to} yet`}
      detail="Drop a file anywhere on this page, connect an API or database, or start with the samples."
    >
      <Link href="/sources" className="button primary">
        Add data
      </Link>
    </Empty>
  );
}
