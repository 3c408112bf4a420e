import { parseMarkdown } from "../../syntax/markdown/parse.ts"
import { visibleLines } from "../../syntax/markdown/sections.ts"
import { CONSENT } from "./stops.ts"

/** A line of prose or a whole code fence, with what governs it. */
export interface Passage {
  /** For a fence, its first line of content. */
  readonly line: number
  readonly text: string
  /** A fence's language, which may be empty. */
  readonly fence: string | undefined
  /** The headings above it, outermost first. */
  readonly headings: ReadonlyArray<string>
  /** Those of them that are not the file's own title. */
  readonly titles: ReadonlyArray<string>
  /** The line that introduces this fence or list. */
  readonly lead: string
  /** Why it may not apply to every run. */
  readonly doubt: string | undefined
  /** It is an item of a numbered list, or lies inside one. */
  readonly numbered: boolean
  /** Passages with the same step have no stated order. */
  readonly step: number
  /** Passages with the same number here lie in a section that lets its steps run side by side. */
  readonly unordered: number | undefined
}

/** Words that make what they govern depend on something. */
export const CONDITION =
  /\b(?:if|when(?:ever)?|unless|only|optional(?:ly)?|otherwise|else|may|might|can|could|consider|either|as needed|in case|for each|on (?:fail|error|success)\w*|e\.g|for example|such as)\b|^\s*for `|^\W*`\w+ ?==? ?\w+`[^:]*:/i
const CONDITIONAL_HEADING =
  /\b(?:if|when|optional|only|errors?|fail\w*|fallback|troubleshoot\w*|recover\w*|mode|option|cases?|retry|resume|fix loop|alternative\w*|flags|hit|miss|subcommands?)\b|^\W*--[a-z]|\b[a-z-]+ <[\w -]+>\W*$/i
const ILLUSTRATION =
  /\b(?:examples?|usage|samples?|reference|tips?|anti-?patterns?|mistakes|red flags|rationali\w+|bad|good|wrong|templates|patterns|integration|principles|getting started|quick start|additional|useful|best practices|prerequisites)\b/i
const SKIPS_SECTION = /^\W*(?:skip\b|(?:run )?only (?:if|when|for)\b|(?:condition|trigger|when)\W*:)/i
const BRANCH =
  /(?:^\W*|\. )(?:if|else|otherwise|option|to)\b.*:\W*$|^\*\*(?:if|option|for(?! (?:each|all|every|this)\b)(?=[^*]*:\*\*))\b/i
const PARALLEL =
  /\b(?:parallel|concurrent(?:ly)?|simultaneous(?:ly)?|any order|at (?:the same time|once)|(?:single|one) message)\b/i
const MENU = /AskUserQuestion|\b(?:options|choices|menu|choose)\b/i
const LIST_ITEM = /^(\s*)(?:[-*+]|(\d+)[.)])\s/
/** Markdown takes all that follows such a line for HTML, fences too. In a prompt it only marks a part. */
const LONE_TAG = /^[ \t]*<(\/?)([A-Za-z][\w-]*)(?: [^<>\n]*)?>[ \t]*$/

/** Longer lines are data, not instructions, and are read only this far. */
const LONGEST_LINE = 2000

/** The fixed words at the start of a line of a template, if there are enough to tell an answer by. */
export const literalOf = (row: string): string | undefined => {
  const [fixed = ""] = /\p{L}[\p{L}\p{N} ,'-]*/u.exec(row.split(/[[{<$|]/, 1)[0]!) ?? []
  const literal = fixed.replace(/ [XYN]\b.*/, "").replace(/[ ,'-]+$/, "")
  return literal.length >= 4 ? literal : undefined
}

const LINES = new WeakMap<object, ReadonlyArray<string>>()

/** The few lines of a file that follow a line. */
export const linesAfter = (file: { readonly text: string }, line: number, count: number): string => {
  if (!LINES.has(file)) LINES.set(file, file.text.split("\n"))
  const lines = LINES.get(file)!.slice(line, line + count)
  return lines.map((row) => row.slice(0, LONGEST_LINE)).join("\n")
}

/** Reads a prompt with LF line ends as a series of instructions. */
export const passagesOf = (text: string): Array<Passage> => {
  const lines = text.split("\n")
  const tags = lines.map((row) => LONE_TAG.exec(row))
  const document = parseMarkdown(lines.map((row, at) => (tags[at] ? "" : row)).join("\n"))
  const rows = visibleLines(document).map((row) => row.slice(0, LONGEST_LINE))
  const fences = new Map(document.code.map((block) => [block.line - 1, block]))
  // Text before a rule is no heading in a prompt, whatever Markdown makes of it.
  const headingAt = new Map(
    document.headings.filter(({ line, endLine }) => line === endLine).map((one) => [one.line - 1, one]),
  )
  const passages: Array<Omit<Passage, "unordered"> & { readonly within: ReadonlyArray<number> }> = []
  const sections: Array<{ at: number; level: number; title: string; doubt: string | undefined }> = []
  /** Where the sections start that speak of parallel work, before their steps or after. The whole file is -1. */
  const parallel = new Set<number>()
  const openings = new Set<number>()
  let leads: Array<{ indent: number; text: string }> = []
  let branch: string | undefined
  let sample: string | undefined
  /** The unfinished sentence that a wrapped line goes on with, and whether a quotation is open. */
  let wrapped = { sentence: "", quoting: false }
  let step = 0
  const add = (at: number, content: string, fence?: string) => {
    const governing = leads.find(
      (lead) => CONDITION.test(lead.text) || ILLUSTRATION.test(lead.text) || MENU.test(lead.text),
    )
    const doubt =
      sections.find((section) => section.doubt)?.doubt ??
      branch ??
      (sample && `it is inside <${sample}>`) ??
      (wrapped.quoting ? "it is in a quotation" : undefined) ??
      (CONDITION.test(wrapped.sentence) ? "it has a condition" : undefined) ??
      (governing && `it depends on line "${governing.text.trim().slice(0, 60)}"`) ??
      (fence === undefined && /^\s*[|>]/.test(content) ? "it is in a table or a quotation" : undefined)
    const headings = sections.map(({ title }) => title)
    const titles = sections.flatMap(({ level, title }) => (level > 1 ? [title] : []))
    const within = [-1, ...sections.map((section) => section.at)]
    if (PARALLEL.test(content)) {
      // A prompt's opening may say that it runs agents in parallel. That frees no step of its later sections.
      const isOpening = (sections.at(-1)?.level ?? 1) === 1 && !/:\W*$/.test(content)
      if (/\b(?:steps|phases)\b/i.test(content)) parallel.add(-1)
      else (isOpening ? openings : parallel).add(within.at(-1)!)
    }
    const numbered = [content, ...leads.map(({ text }) => text)].some((row) => /^\s*\d+[.)]\s/.test(row))
    const lead = leads.at(-1)?.text ?? ""
    passages.push({ line: at + 1, text: content, fence, headings, titles, lead, doubt, numbered, step, within })
  }

  for (let at = document.bodyLine - 1; at < rows.length; at++) {
    const row = rows[at]!
    const [fence, heading] = [fences.get(at), headingAt.get(at)]
    if (fence || heading || row.trim() === "" || /^\s*(?:\||\*\*)/.test(row) || LIST_ITEM.test(row))
      wrapped = { sentence: "", quoting: false }
    const [, closes, tag] = tags[at] ?? []
    if (tag !== undefined && ILLUSTRATION.test(tag.replaceAll("_", "-"))) sample = closes ? undefined : tag
    if (fence !== undefined) {
      const content = fence.text.replace(/\n$/, "").split("\n")
      const isFenced = fence.endLine - fence.line >= content.length
      add(
        isFenced ? at + 1 : at,
        content.map((one) => one.slice(0, LONGEST_LINE)).join("\n"),
        fence.language.toLowerCase(),
      )
      at = fence.endLine - 1
    } else if (heading !== undefined) {
      const { level, text: title } = heading
      while ((sections.at(-1)?.level ?? 0) >= level) sections.pop()
      const isAside = level > 1 && (CONDITIONAL_HEADING.test(title) || ILLUSTRATION.test(title))
      sections.push({ at, level, title, doubt: isAside ? `it is under "${title}"` : undefined })
      leads = []
      branch = undefined
      if (/^\W*(?:(?:step|phase|stage)\b|P?\d)/i.test(title)) step++
      if (PARALLEL.test(title)) parallel.add(at)
      if (CONSENT.test(title)) add(at, title)
    } else if (row.trim() !== "") {
      const [item, spaces = "", number] = LIST_ITEM.exec(row) ?? []
      const indent = item === undefined ? row.search(/\S/) - 1 : spaces.length
      while (leads.length > 0 && leads.at(-1)!.indent >= indent) leads.pop()
      if (number !== undefined) step++
      const section = sections.at(-1)
      if (section && SKIPS_SECTION.test(row)) section.doubt ??= `its section is skipped in some runs`
      add(at, row)
      wrapped = {
        sentence: `${wrapped.sentence} ${row}`
          .split(/[.!?:][*"')]*(?:\s|$)/)
          .at(-1)!
          .slice(-LONGEST_LINE),
        quoting: wrapped.quoting !== (row.split('"').length % 2 === 0),
      }
      if (item === undefined && BRANCH.test(row)) branch = "it is in a branch"
      if (item !== undefined || /:\W*$/.test(row)) leads.push({ indent, text: row })
    }
  }
  return passages.map(({ within, ...passage }) => ({
    ...passage,
    unordered: within.find((at) => parallel.has(at) || (at === within.at(-1) && openings.has(at))),
  }))
}
