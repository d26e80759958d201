import type { UseQueryResult } from "@tanstack/react-query";
import { Children, type ReactElement, type ReactNode } from "react";
import { Link } from "wouter";
import type { Problem } from "../../src/contract/problem.ts";
import { problemOf, UNREACHABLE } from "../api.ts";
import { Icon, type IconName } from "./icon.tsx";
import { pageWording } from "./page-wording.ts";

type NoteProps = { tone: "bad" | "warn" | "good"; title: string; detail?: ReactNode; children?: ReactNode };

/** Something that the person should know, with what they can do about it as children. */
export function Note({ tone, title, detail, children }: NoteProps): ReactElement {
  return (
    <div className={`note note-${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon name={tone === "good" ? "check" : "alert"} />
      <div>
        <p className="note-title">{title}</p>
        {detail && <p className="muted">{detail}</p>}
        {Children.toArray(children).length > 0 && <div className="cluster">{children}</div>}
      </div>
    </div>
  );
}

export function ProblemNote({ problem, children }: { problem: Problem; children?: ReactNode }): ReactElement {
  return (
    <Note tone="bad" title={problem.message} detail={pageWording(problem.hint)}>
      {children}
    </Note>
  );
}

/** Draws nothing when there is no error. */
export const ErrorNote = ({ error }: { error: Error | null }): ReactNode =>
  error && <ProblemNote problem={problemOf(error)} />;

type EmptyProps = { icon: IconName; title: string; detail: ReactNode; children?: ReactNode };

export function Empty({ icon, title, detail, children }: EmptyProps): ReactElement {
  return (
    <div className="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{detail}</p>
      {children && <div className="cluster">{children}</div>}
    </div>
  );
}

export function Missing({ title }: { title: string }): ReactElement {
  return (
    <Empty icon="search" title={title} detail="It may have been removed, or the link is cut short.">
      <Link href="/" className="button">
        Go to Ask
      </Link>
    </Empty>
  );
}

/** Appears only after a moment, so that a quick answer never flashes it. */
export function Loading(): ReactElement {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

type LoadedProps<T> = { query: UseQueryResult<T>; children: (data: T) => ReactNode };

/** A query's data, or why there is none. What is on screen stays there while the server is away. */
export function Loaded<T>({ query, children }: LoadedProps<T>): ReactNode {
  const problem = query.error && problemOf(query.error);
  if (!problem || problem === UNREACHABLE) return query.data === undefined ? <Loading /> : children(query.data);
  if (problem.code === "not_found") return <Missing title={problem.message} />;
  return (
    <ProblemNote problem={problem}>
      <button type="button" className="button" onClick={() => query.refetch()}>
        Try again
      </button>
    </ProblemNote>
  );
}
