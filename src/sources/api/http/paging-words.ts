// What APIs commonly call the means of paging. The compiler looks for these in a description, and a walk in a reply.
// Names are compared in lower case, without their punctuation.

export const CURSOR =
  /^((next|start|after|page|paging|pagination)?cursor|(next)?(page|paging|pagination|continuation|continue|skip|start)token|nexttoken|(next|page)?marker|continuation|continue|(page)?after|next|nextpage|bookmark|scrollid|pagekey|startkey)$/;
export const NEXT_CURSOR =
  /next(page)?(token|cursor|marker|key|offset|id)$|(continuation|pagination)token$|(endcursor|cursors?(after|next)|nextafter|scrollid|bookmark)$/;
export const LAST_ID = /^(startingafter|startafter|afterid|sinceid|fromid|lastid|idafter)$/;

/** A field beside a reply's rows. `inFull` joins the words of every step to it. */
export type Named = { word: string; inFull: string };

/** The field that holds the next value of the cursor `argument`. A field with a vaguer name must pass `mayHold`. */
export function cursorAmong<T extends Named>(fields: T[], argument: string, mayHold: (field: T) => boolean) {
  const vague = fields.filter(mayHold);
  return (
    fields.find(({ inFull }) => NEXT_CURSOR.test(inFull)) ??
    vague.find(({ inFull }) => inFull.endsWith(`next${argument}`)) ??
    vague.find(({ word }) => word === argument && word !== "page") ??
    vague.find(({ word }) => /^next(page)?$/.test(word))
  );
}

export const isCursorHeader = (word: string, argument: string): boolean =>
  NEXT_CURSOR.test(word) || word.endsWith(argument);
