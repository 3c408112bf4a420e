// What tools, terminals and logs add to a text on its way into a trace.
import { GUTTER } from "./lines.ts"
import type { Wrapping } from "./readings.ts"

const dropped = (pattern: RegExp): Wrapping => [pattern, () => ""]
const character = (digits: string, base: number) => String.fromCharCode(Number.parseInt(digits, base))

/** Before a line: a code frame's number, the time in a log, a container's name, or what any rule knows as a gutter. */
const LINE_PREFIX = String.raw`(?:[ >]{0,8}\d{1,6} [|│] |\d{4}-\d\d-\d\dT[\d:.]{8,18}Z |[\w-]{1,48}[-_]\d {1,24}\| | {0,8}(?![+<>-])${GUTTER})?(?:[+-]|[<>] )?`

const LETTERS: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" }
/** One level of the escapes of JSON, Python, a shell or Markdown. */
const ESCAPES: Wrapping = [
  /\\(?!<br>)(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|033|[nrt -/:-@[-`{-~])/g,
  (found) =>
    found.length === 2 ? (LETTERS[found[1]!] ?? found[1]!) : character(found.slice(2), found[1] === "0" ? 8 : 16),
]

const NAMED: Readonly<Record<string, string>> = { lt: "<", gt: ">", quot: '"', apos: "'", amp: "&", nbsp: " " }
const ENTITIES: Wrapping = [
  /&(?:amp;)?(?:lt|gt|quot|apos|nbsp|#\d{2,3}|#x[\da-fA-F]{2});|&amp;/g,
  (found) => {
    const name = found.slice(1, -1).replace("amp;", "")
    return NAMED[name] ?? character(name.replace(/#x?/, ""), name[1] === "x" ? 16 : 10)
  },
]

/** A URL's escapes, and among them a form's `+` for a space. */
const PERCENTS: Wrapping = [
  /%[0-7][\dA-F]|%[CD][\dA-F]%[89AB][\dA-F]|%E[\dA-F](?:%[89AB][\dA-F]){2}|\+(?:(?<=%[0-7][\dA-F][\w.*+-]{1,128})|(?=[\w.*+-]{0,128}%[0-7][\dA-F]))/g,
  (found) => (found === "+" ? " " : (new URLSearchParams(`=${found}`).get("") ?? "")),
]

/** How a shell spells a single quote between single quotes. */
const SHELL_QUOTES: Wrapping = [/'\\''|'"'"'/g, () => "'"]
const COLOURS = dropped(/\x1b\[[\d;]{0,32}[mK]/g)
const RETURNS = dropped(/\r(?=\n)/g)

const FULL_LINE = [80, 100, 120, 132, 160, 200].map((width) => String.raw`(?<=^.{${width}}\r?\n)(?=.{1,${width}}$)`)
/** A line of its own is indented or has a gutter, or is a setting below another. */
const OWN_LINE = String.raw`[ +-] |\d{1,6}[→\t]|(?=[+-]?\w{2,64}(?:=[^\s=]|: ))(?<=\w(?:=|: )\S{1,200}\r?\n)`
const WHOLE_ID = String.raw`(?:[\da-f]{64}|[\da-f]{40}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})`
/** Joined to the word across a line's end, a digest or a UUID would look generated. */
const BESIDE_ID = String.raw`(?<=\b${WHOLE_ID}\r?\n)\w{0,3}[g-zG-Z]|(?=${WHOLE_ID}\b)(?<=[g-z][a-z]{2,4}\r?\n)`
/** A line that fills a terminal of a usual width goes on in the next. A mask has changed its line's width. */
const TERMINAL_BREAKS = dropped(
  new RegExp(
    String.raw`\r?\n(?<=.{80}\r?\n)(?:${FULL_LINE.join("|")})(?!${OWN_LINE}|${BESIDE_ID})(?<!\[masked\].*\r?\n)`,
    "gm",
  ),
)
const CELL_BREAKS: Wrapping = [/<br ?\/?>/g, () => "\n"]
const PREFIXES = dropped(new RegExp(`^(?=[^])${LINE_PREFIX}(?<!^)`, "gm"))
const CONTINUATIONS = dropped(/\\\n[ \t]{0,48}/g)
/** Words that go on about a name, and give it no value. */
const PROSE = String.raw`:? (?:[^\0-~]|[A-Za-z]{1,24}[.,:;)]?(?:\s|$)(?!= ))`
/** Markdown's marks around a name. */
const EMPHASIS = dropped(
  new RegExp(String.raw`(\*\*|\x60)(?:(?=[\w./-]{1,96}\1(?!${PROSE}))|(?<=\1[\w./-]{1,96}\1)(?!${PROSE}))`, "g"),
)
/** Other code and bold text inside a sentence end as a line does. */
const SPAN_EDGES: Wrapping = [/`(?<!``)(?!`)|\*\*(?<!\*\*\*)(?!\*)/g, () => "\n`\n"]

/** First how a text was stored inside another, then how it was laid out. A rule may need the layout, as of a list. */
export const WRAPPINGS: ReadonlyArray<ReadonlyArray<Wrapping>> = [
  [
    TERMINAL_BREAKS,
    PERCENTS,
    ENTITIES,
    SHELL_QUOTES,
    ESCAPES,
    SHELL_QUOTES,
    ESCAPES,
    ESCAPES,
    ENTITIES,
    COLOURS,
    CELL_BREAKS,
  ],
  [RETURNS, TERMINAL_BREAKS, PREFIXES, CONTINUATIONS, EMPHASIS, SPAN_EDGES],
]
