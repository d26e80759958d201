/**
 * A hint gives its step in plain words, and the command line's spelling of it in brackets: "Choose another name
 * (--name)." The page has controls for those steps, so it leaves the brackets out.
 */
export const pageWording = (hint: string): string => hint.replace(/ \((?:[a-z ]*--[a-z]|snappy-os )[^()]*\)/g, "");
