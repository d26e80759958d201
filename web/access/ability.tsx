import type { ReactElement } from "react";

/** What a grant opens, in the words that follow "can". */
export function ability({ source, mode, handle }: { source: string; mode: string; handle?: string }): ReactElement {
  const words = handle
    ? { read: "read through", stage: "stage the write" }
    : { read: "read everything in", stage: "stage any write to" };
  return (
    <>
      {mode === "read" ? words.read : words.stage} {handle ? <code>{handle}</code> : <b>{source}</b>}
    </>
  );
}
