import type { ReactElement } from "react";
import { Link } from "wouter";
import { Empty } from "../ui/states.tsx";

export function NoSources({ to }: { to: string }): ReactElement {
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
