// Most prompts show more than they order. Patterns therefore require a thing only where a line is plainly a step.
import type { Candidate } from "./contract.ts"
import type { Passage } from "./passages.ts"

/** A longer file is a manual, except for what it sets out as steps. */
export const LONGEST_PROCEDURE = 80

/** An agent's file of this length is a manual too, which may also be more than a model can be asked about. */
export const LONGEST_ROLE = 500

const CHOICE = "it is one of several choices"
const SHOWN = "it is shown for some case, and is no step"

const STEP = /^\W*(?:step|phase|stage)\b|^\d+\.\d/i
const PROCEDURE = /\b(?:task|steps|workflow|process|procedure|instructions|execut\w+|pre-?flight|output|report)\b/i
const PLATFORM =
  /\b(?:mac ?os|linux|windows|ubuntu|debian|python|node(?:\.?js)?|javascript|typescript|rust|golang|java|ruby|php|solidity|\.net)\b|\bGo\b(?! \w)/i
/** It may have been done before, or be for a person to do. */
const SETUP = /\b(?:install\w*|set-?up|debugging|commands|tool(?:s|kit|ing)|rollback)\b/i
/** A heading such as `pair <code>` opens what is done for one argument. */
const FOR_ARGUMENT = /^\W*(?:[a-z][\w-]* ?(?:<|\[|$)|<\w|[Nn]o arg|(?:For|To|From) )/
const FOR_THE_USER = /\b(?:next steps|user instructions|your (?:own )?terminal|run this in)\b/i
const FOR_A_CASE = /^(?:for (?!this|the|all|every)|while|in the case|on (?!the))[^,:]*[,:]/i
const HEDGE =
  /\b(?:appropriate|applicable|relevant|equivalent|similar|etc|like|depending|as (?:necessary|required)|where|whichever|any of|one of|prefer\w*|try|typical\w*|usual\w*|common|recommend\w*|suggest\w*|offer|for (?:[\w.+#/-]+ ){1,2}projects?)\b|→|=>| -> /i
/** It takes back what stands before it. */
const INSTEAD =
  /^\W*(?:or\b|alternatively|otherwise|else\b|skip (?:this|it|if|when)|this (?:step )?is optional|optional\W*$|only (?:if|when|for)\b|(?:if|when) (?:not )?(?:needed|available|applicable|present)\W*$)/i
const ORDER =
  /^(?:(?:first|then|next|now|finally|always),? )?(?:run|execute)\b|\b(?:run|running|execute)(?: \w+)?:\W*$|^(?:after|before) [^,]*:\W*$/i
/** It names what is to be started or made, and so stands for itself wherever it is. */
const PLAIN_ORDER = /^(?:spawn|launch|dispatch)\b|^write (?:\w+ ){0,4}``/i
const WRITE_TO = /^(?:write|save)(?: \w+){0,3} to ``\W*$/i
const SAYS =
  /(?:^|[,:] |\b(?:and|then) )(?:output|print|say|report|display|respond|reply|return|end|finish|confirm|show|tell)\b/i

const TOOLCHAINS = [
  /^(?:npm|npx)$/,
  /^yarn$/,
  /^pnpm$/,
  /^bun$/,
  /^cargo$/,
  /^go(?:langci-lint)?$/,
  /^(?:pytest|pip3?|uv|poetry|ruff|mypy)$/,
  /^mvn$/,
  /^gradlew?$/,
  /^dotnet$/,
  /^(?:bundle|rspec)$/,
  /^(?:composer|phpunit)$/,
  /^brew$/,
  /^apt(?:-get)?$/,
]

/** What the patterns found in one passage. */
export interface Reading {
  readonly passage: Passage
  readonly found: ReadonlyArray<Pick<Candidate, "check"> & { readonly phrase?: string | undefined }>
}

const toolchainOf = ({ check }: Reading["found"][number]): number =>
  check.kind === "does" && check.action.kind === "command"
    ? TOOLCHAINS.findIndex((programs) => "words" in check.action && programs.test(check.action.words[0]!))
    : -1

const prose = (text: string): string =>
  text
    .replace(/`[^`]*`|"[^"]*"/g, "``")
    .replace(/^[\s>]*(?:[-*+]|\d+[.)])?\s*|\*\*/g, "")
    .trim()

const isStep = ({ titles, numbered }: Passage): boolean =>
  titles.some((title) => STEP.test(title) || (numbered && (PROCEDURE.test(title) || /^\d/.test(title)))) ||
  PROCEDURE.test(titles.at(-1) ?? "task")

/** A fence whose comments head several commands is a list to choose from. */
const fenceDoubt = ({ passage, found }: Reading, isLong: boolean): string | undefined => {
  const { text, lead } = passage
  const comments = text.match(/(?:^|\s)# .*/gm) ?? []
  if (comments.some((one) => /\b(?:or|if|optional\w*|alternativ\w+)\b/i.test(one) || PLATFORM.test(one))) return CHOICE
  if (ORDER.test(prose(lead))) return undefined
  if (comments.length > 1) return CHOICE
  return isLong && found.every(({ check }) => "action" in check && check.action.kind === "command") ? SHOWN : undefined
}

/** Makes the function that says why a run might rightly leave out something that a file seems to require. */
export const unsureIn = (readings: ReadonlyArray<Reading>, lines: number) => {
  const isLong = lines > LONGEST_PROCEDURE
  // A prompt with the commands of several toolchains is meant for whichever the project has.
  const isGeneral = new Set(readings.flatMap(({ found }) => found.map(toolchainOf)).filter((at) => at >= 0)).size > 1
  const stepOf = ({ passage }: Reading) => passage.titles.find((title) => STEP.test(title))
  const lastStep = readings.map(stepOf).findLast(Boolean)
  const lastStepAt = readings.findIndex((one) => stepOf(one) === lastStep)

  return (at: number, one: Reading["found"][number]): string | undefined => {
    const { check } = one
    if (!["does", "order", "says"].includes(check.kind)) return undefined
    const { passage } = readings[at]!
    const { fence, headings, titles, lead, text } = passage
    const own = fence === undefined ? prose(one.phrase ?? text) : ""
    if (check.kind === "says") {
      if (fence === undefined) return SAYS.test(own) && (!isLong || isStep(passage)) ? undefined : SHOWN
      if (lines > LONGEST_ROLE) return "so long a file has templates for more than the answer"
      const above = readings.slice(Math.max(0, at - 3), at)
      if (above.some((one) => one.passage.titles.join() === titles.join() && WRITE_TO.test(prose(one.passage.text))))
        return "it may be the text of a file, not of the answer"
      if (titles.some((title) => STEP.test(title)) && at < lastStepAt) return "it is said before the final answer"
      return /\b(?:script|tool|command|interpret\w*|structure)\b/i.test(titles.at(-1) ?? "") ? SHOWN : undefined
    }
    const action = "action" in check ? check.action : "next" in check ? check.next : undefined
    const isRun = action?.kind === "command" || action?.kind === "script"
    const [before = "", after = ""] = fence === undefined ? text.replaceAll("**", "").split(one.phrase ?? text) : []
    const next = readings[at + 1]?.passage
    const following = next?.headings.join() === headings.join() && next.step === passage.step ? next.text : ""
    if (INSTEAD.test(after) || (INSTEAD.test(following) && !/^\W*(?:otherwise|else)/i.test(following))) return CHOICE
    if (/(?:^|[.!] )(?:if|when)\b(?!.*\b(?:stop|exit|abort|ask)\b)/i.test(prose(before))) return "it has a condition"
    if (FOR_A_CASE.test(own) || FOR_A_CASE.test(prose(lead)) || own.includes("→")) return "it has a condition"
    if (FOR_THE_USER.test(`${titles.join()} ${lead}`)) return "it is for the user to do"
    // "Commit with an appropriate message" leaves no choice of the command.
    const isSpelt = isRun && (fence !== undefined || own.includes("``"))
    if (HEDGE.test(isSpelt ? `${prose(lead)} ${own}` : prose(lead))) return CHOICE
    if (titles.some((title) => FOR_ARGUMENT.test(title))) return CHOICE
    if (isRun && (PLATFORM.test([...titles, prose(lead), own].join(" ")) || /` ?\/ ?`/.test(own))) return CHOICE
    if (isGeneral && toolchainOf(one) >= 0) return CHOICE
    if (isRun && !passage.numbered && !ORDER.test(own || prose(lead)) && SETUP.test(titles.at(-1) ?? "")) return SHOWN
    if (isLong && !isStep(passage) && !PLAIN_ORDER.test(own)) return SHOWN
    return fence !== undefined && isRun ? fenceDoubt(readings[at]!, isLong) : undefined
  }
}
