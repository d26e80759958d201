import type { ReactNode } from "react";
import type { Source, Table } from "../../src/contract/source.ts";
import { isMirrored } from "../sources/readable-tables.ts";
import { Note, ProblemNote } from "../ui/states.tsx";
import { Ago } from "../ui/words.tsx";
import { isSignedOut, ReconnectButton } from "./reconnect.tsx";

/** What is wrong with a source as a whole. The age given is that of `table`, or else of its oldest rows. */
export function SourceProblem({ source, table }: { source: Source; table?: Table }): ReactNode {
  const { slug, problem } = source;
  if (!isSignedOut(source)) return problem && <ProblemNote problem={problem} />;

  const tables = (table ? [table] : source.tables).filter(isMirrored);
  const [oldest] = tables.flatMap(({ asOf }) => asOf ?? []).sort();
  const detail = (
    <>
      {problem?.message}{" "}
      {oldest && (
        <>
          The rows here were read <Ago at={oldest} />.
        </>
      )}
    </>
  );
  return (
    <Note tone="bad" title={`${slug} is signed out.`} detail={detail}>
      <ReconnectButton slug={slug} className="button compact" />
    </Note>
  );
}
