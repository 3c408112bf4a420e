// Pieces of patterns for text that runs over lines: raw, escaped as in JSON, or as a tool shows a file.

export const NEWLINE = String.raw`(?:\r?\n|(?:\\r)?\\n)`
const BLANK = String.raw`(?:\s|\\{1,2}[nrt])`
/** What a tool puts before each line of a file: its number, grep's name of the file, or a diff's mark. */
export const GUTTER = String.raw`(?:\d{1,6}(?:[→\t:|-]|\\t)|(?:[\w./-]{0,160}[./]\w{1,16}|\w{1,16}file)[:-](?:\d{1,6}[:-]|(?= ))|[+-]|[<>](?= ))`
export const MARGIN = `(?: {0,8}${GUTTER})?`
export const LINE_START = String.raw`(?:^|\n|\\n)${MARGIN}`
export const LINE_END = String.raw`(?:$|[\r\n]|\\[rn])`
/** White space, over the gutters of the lines that it crosses. */
export const GAP = String.raw`${BLANK}{1,48}(?:(?<=(?:\n|\\n) {0,8})${GUTTER}${BLANK}{0,48}){0,2}`
/** A quote, which may be escaped in the same way. */
export const QUOTE = String.raw`\\{0,3}["']`
