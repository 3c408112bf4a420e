// What kind of thing a memory entry names. In doubt it is `other`, since a wrong kind would fail a true entry.
import { oneLine } from "../../base/text.ts"
import { names } from "../../syntax/shell/options.ts"
import { BUILT_IN_FUNCTIONS } from "./functions.ts"

/** `certain` is off where the words could name something else, so that not finding it proves nothing. */
export interface Reference {
  readonly kind: "path" | "function" | "command" | "other"
  readonly name: string
  readonly certain: boolean
  /** The entry itself says that it is no longer there. */
  readonly isGone?: boolean
}

const SOURCE_ENDINGS = names(`
  js jsx mjs cjs ts tsx mts cts vue svelte astro py pyi rb go rs java kt kts scala swift c h cc cpp cxx hpp cs fs php sh
  bash zsh ps1 pl pm lua r jl dart ex exs erl clj hs ml zig sql groovy m mm`)
const OTHER_ENDINGS = names(`
  md mdx rst txt json jsonl jsonc yaml yml toml ini cfg conf xml html css scss csv tsv lock tf proto graphql ipynb gradle
  png svg pdf`)

const endingOf = (path: string) => /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? ""

export const isSourceFile = (path: string): boolean => SOURCE_ENDINGS.has(endingOf(path))

const pathReference = (written: string, pointed: boolean): Reference => {
  const name = written
    .replace(/(?:(?::\d+){1,2}(?:-\d+)?|#[\w-]*|::.*|(?<=\.\w+):[A-Za-z_$][\w$.]*(?:\(\))?)$/, "")
    .replaceAll("\\", "/")
  if (/^[/~@$]|^\w:|[*?<>{}]|\.\.\.|^(?:[\w-]+\.)+(?:com|org|net|io|dev)\//.test(name))
    return { kind: "other", name, certain: false }
  // `Node.js` is a product, and `origin/main` a branch. `res.json` may be a method.
  const isFile =
    (isSourceFile(name) || OTHER_ENDINGS.has(endingOf(name))) && !/^[A-Z]\w*\.js$|^res(?:ponse)?\./.test(name)
  return { kind: "path", name, certain: pointed || isFile || /^\.\/|\/$/.test(name) }
}

const sorted = (text: string, entry: string, at: number): Reference => {
  const before = entry.slice(Math.max(0, at - 20), at)
  const after = entry.slice(at + text.length, at + text.length + 20)
  const called = (words: string) =>
    new RegExp(`\\b(?:${words}) \`?$`, "i").test(before) || new RegExp(`^\`? (?:${words})\\b`, "i").test(after)

  if (/^[a-z][\w+.-]*:\/\/|^(?:GET|POST|PUT|PATCH|DELETE|HEAD) /.test(text))
    return { kind: "other", name: text, certain: false }
  const [, owner, name, call] = /^((?:[\w$]+(?:\.|::|#))*)([A-Za-z_$][\w$]*)(\(.*\))?$/s.exec(text) ?? []
  if (name !== undefined && (call !== undefined || after.startsWith("(") || called("function|method")))
    return { kind: "function", name, certain: owner === "" && !BUILT_IN_FUNCTIONS.has(name) }
  // A branch such as `docs/overhaul` may start like a folder of the project.
  if (!/\.[a-z]+$/i.test(text) && called("branch|tag|label|repo|repository|image"))
    return { kind: "other", name: text, certain: false }
  const [first = "", ...rest] = text.replace(/^\$ /, "").split(/\s+/)
  if (/[/\\.]/.test(first)) {
    const path = pathReference(first, rest.length === 0 && first.includes("/") && called("file|folder|directory"))
    // With more words it may be a script and its arguments, or a path with spaces.
    return rest.length === 0 || first.startsWith("./") ? path : { ...pathReference(text, false), certain: false }
  }
  if (!/^[a-z][\w+-]*$/.test(first) || /[A-Z]/.test(first)) return { kind: "other", name: text, certain: false }
  const typed = rest.length > 0 && (before.endsWith("`") || rest.some((word) => word.startsWith("-")))
  return { kind: "command", name: first, certain: typed || called("run|ran|running|command") }
}

const ENDED = "renamed|moved|removed|deleted|dropped|replaced|retired|merged|split|superseded"
const WAS_RENAMED = "(?<=\\b(?:was|were|been|got) )renamed"
const KIND = "(?:files?|folders?|director(?:y|ies)|functions?|methods?|scripts?|modules?|helpers?)"
/** Another name in the same list. */
const OTHER = "(?:`[^`]+`|\\S*[./(]\\S*[\\w)])"
const JOINT = "(?:,? (?:and|or)|,)"

const GONE_BEFORE = new RegExp(
  // "Was renamed" comes before the new name.
  `\\b(?:(?!${WAS_RENAMED} )(?:${ENDED})|renaming|formerly|previously|used to (?:be|live)(?: at| in| called| named)?|there (?:is|was) no(?: longer an?)?|no more|` +
    `(?:rename|move|removal|deletion) of|git (?:mv|rm)|(?<=\\()was(?: at| in| called| named)?|` +
    `(?:renamed|moved|migrated)\\b[^.;]* from|replaces|supersedes|instead of|rather than|old|former)` +
    `:? (?:the )?(?:old )?(?:${KIND} )?(?:${OTHER}${JOINT} )*[\`*"']*$`,
  "i",
)
const GONE_AFTER = new RegExp(
  `^(?:\\(\\))?[\`*"']*(?:${JOINT} ${OTHER})*(?: ${KIND})? \\(?(?:(?:was|were|is|are|has|have|had|been|got|now|since|later|both|all|\\w+ly) )*` +
    // "Was renamed from" follows the new name.
    `(?!(?:renamed|moved|split) from\\b(?!.*\\b(?:to|into)\\b))` +
    `(?:(?:${ENDED})(?=\\s*(?:[^\\w\\s\`]|$)| (?:to|into|by|with|in|on|from|as|and|when|because|last|during|after)\\b)|` +
    `${WAS_RENAMED}|gone|missing(?! [\\w\`])|became|no longer (?:exists?|there)|(?:does|do|did)(?: not|n['’]t) exist|never existed|now (?:called|named|lives|(?:(?:in|at|under) )?(?=\`))|→|-+>)`,
  "i",
)

/** What code was taken out of, to make another file, need not have outlived that. */
const SOURCE_BEFORE = new RegExp(
  `\\b(?<!\\b(?:is|are) )(?:extract(?:ed|ing)|split(?:ting)?)\\b(?:e\\.g\\.|(?!\\.\\s)[^;])* (?:from|out of) (?:(?!(?:in)?to\\b)[\\w-]+ ){0,4}\\(?(?:${OTHER}${JOINT} )*[\`*"']*$`,
  "i",
)

/** In "the loop in a.ts was removed" the file stays. It may go with all its code, or when that is moved. */
const PART_BEFORE =
  /\b(?<!\b(?:files?|scripts?|modules?|code|contents?|everything|all) )(?:in|inside|within) (?:the )?(?:file )?[`*"']*$/i
const MOVED_AFTER = /^[^.;]*\b(?:moved|merged|split|now)\b/i

/** Where a name stands by itself, and not as the end or the start of a longer one. */
const placeOf = (text: string, entry: string): number => {
  for (let at = entry.indexOf(text); at >= 0 && text !== ""; at = entry.indexOf(text, at + 1)) {
    const end = at + text.length
    if (!/[\w./-]/.test(entry.charAt(at - 1)) && !/^[./-]?\w/.test(entry.slice(end, end + 2))) return at
  }
  return entry.indexOf(text)
}

/** Sorts a quote from an entry, with the help of the words around it. What the entry says is gone need not be found. */
export const referenceOf = (quote: string, written: string): Reference => {
  const text = oneLine(quote)
    .replace(/^[\s`"'*]+/, "")
    .replace(/(?<![\s`"'*.,;])[\s`"'*.,;]+$/, "")
  const entry = oneLine(written)
  const at = placeOf(text, entry)
  const end = at + text.length
  const [before, after] = [entry.slice(Math.max(0, at - 120), at), entry.slice(end, end + 120)]
  const losesPart = PART_BEFORE.test(before) && !text.endsWith("/") && !MOVED_AFTER.test(after)
  const taking = SOURCE_BEFORE.exec(entry.slice(Math.max(0, at - 240), at))?.[0]
  const isSource = taking !== undefined && /\binto\b/.test(taking + after.split(/\.\s|;/)[0])
  const isGone = isSource || GONE_BEFORE.test(before) || (GONE_AFTER.test(after) && !losesPart)
  return { ...sorted(text, entry, at), isGone }
}
