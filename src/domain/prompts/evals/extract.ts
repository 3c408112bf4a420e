import { actionsIn, CHANGING, commandsIn, READING } from "./actions.ts"
import type { ToolAct, Candidate, Obligation } from "./contract.ts"
import { endingIn } from "./endings.ts"
import { CONDITION, literalOf, type Passage, passagesOf } from "./passages.ts"
import { CONSENT, stopIn } from "./stops.ts"
import { unsureIn } from "./unsure.ts"

/** One file of a chain. */
export interface Source {
  readonly path: string
  readonly text: string
  /** The agents and skills that it refers to, with the text by which a line would name each. */
  readonly delegates: ReadonlyArray<{ readonly path: string; readonly action: ToolAct; readonly named: RegExp }>
  /** The files that are loaded with it, whatever the agent does. */
  readonly loads: ReadonlyArray<string>
  /** The other files that it names, which a run enters by reading them. */
  readonly links: ReadonlyArray<string>
  /** The arguments that a user must give it. */
  readonly required: ReadonlyArray<string>
}

type Found = Pick<Candidate, "check"> & Partial<Pick<Candidate, "doubt" | "line" | "phrase">>

/** A line that spells out a hand-off, as opposed to speaking of one. */
export const HAND_OFF = /\b(?:Task|Agent|[Ss]kill|subagent_type)\W{0,2}[:=]/
/** The doubt about a ban that holds only for some targets or times. */
export const LIMITED = "the prohibition has a limit"
const ORDERED_TO_RUN = /^`[^`]* |\b(?:run|running|execute|use|using|with|via)\W{1,3}(?:`|[a-z]+ )/i
export const SHELL = new Set(["bash", "sh", "shell", "zsh", "console"])
const DIAGRAMS = new Set(["dot", "graphviz", "mermaid"])
/** A comment that marks what follows as a sample, or a stand-in for some project's own test command. */
const SAMPLE = /^\s*#.*\b(?:bad|good|wrong|examples?)\b|test \W*path\/to\//i
const BAN = /\b(?:never|do not|don't|must not|mustn't|avoid|forbidden|prohibited)\b[*_:\s]*|(?<=\()no (?=`)/i
/** A ban on committing these is none on committing. */
const SOME_FILES =
  /^commit (?!(?:the |any |your )?changes|anything|it\b|or\b|and\b|yet\b|automatically)(?:the|any|your)\b/i
const DELEGATING = /\b(?:spawn|launch|dispatch|invoke|delegate|load|use|run|call)s?\b/i
/** In "skip the review launch" and "the check always runs", no verb is an order. */
const NO_ORDER = /^\W*(?:action\W+)?skip\b|\b(?:runs|launches|loads)\W*$/i
const FAILURE =
  /\b(?:if|when|on)\b(.{0,100}?\b(?:fail(?:s|ed|ure)?|errors?|missing|not found|not exist|n't exist|empty|invalid|not (?:provided|given))\b|\s+no\s+\S+)(.*)/i
const SAYING =
  /\b(?:output|print|say|report|display|announce|respond|reply|return|end|finish|confirm|show|error|exit|stop(?! on)|tell)s?\b(?! (?:if|for|of)\b)[^"`“]{0,30}?(?:["“]([^"”]+)["”]|(?<!\w)'([^']+)'(?!\w)|(?:with|exactly|output|print|:)\W{0,3}`([^`]+ [^`]+)`)/i
const OUTPUT = /\b(?:output|report|completion|summary|respon(?:se|d)|return|display|print|result)s?\b/i
const TO_FILE =
  /\b(?:writ(?:e|ten)|save|append|create|file|path|parse|expect|prompt|prepare|pattern|dispatch)\w*\b|\.(?:md|json|ya?ml)\b/i

/** A line without its list mark and bold type. */
export const plain = (text: string): string =>
  text
    .replace(/^[\s>]*(?:[-*+]|\d+[.)])?\s*(?:\[.\]\s*)?/, "")
    .replaceAll("**", "")
    .trim()

const quotedIn = (text: string): string | undefined => {
  const [, double, single, ticked] = SAYING.exec(text) ?? []
  // Code that opens like no sentence is a command or a format.
  const words = /^\P{L}*\p{Lu}/u.test(ticked ?? "") ? ticked : undefined
  return literalOf((double ?? single ?? words ?? "").replace(/^(?:error|warning)\W+/i, ""))
}

const templateIn = ({ text, fence, headings, lead, line }: Passage): Array<Found> => {
  const heading = headings.length > 1 ? headings.at(-1)! : ""
  if (!["", "markdown", "md", "text", "json"].includes(fence!) || !OUTPUT.test(`${heading} ${lead}`)) return []
  const rows = text.split("\n")
  const isJson = /^\s*[[{]\s*[{"]/.test(text)
  const literals = rows.slice(0, 4).map((row) => (isJson ? /"\w+"(?=:)/.exec(row)?.[0] : literalOf(row)))
  const at = literals.findIndex(Boolean)
  const isFilledIn = !isJson && rows.length > 8 && !/[[{<$]|\b[XN]\b|\.\.\./.test(text) && /\d/.test(text)
  const doubt = TO_FILE.test(`${heading} ${lead}`)
    ? "it may be the text of a file, not of the answer"
    : isFilledIn
      ? "it is a sample"
      : undefined
  return at < 0 ? [] : [{ check: { kind: "says", text: literals[at]! }, line: line + at, phrase: rows[at]!, doubt }]
}

/** A name of one word counts where it is set off as one, and not in "use the commit format". */
const isNameIn = (text: string, named: RegExp): boolean => {
  const { 0: name, index = 0 } = named.exec(text) ?? {}
  // With an option, it is a program of the same name.
  if (name === undefined || (text[index - 1] === "`" && text.startsWith(" --", index + name.length))) return false
  return (
    name.includes("-") ||
    /[`:"]$/.test(text.slice(0, index).trimEnd()) ||
    /\b(?:(?:sub)?agents?|skill|spawn|launch|invoke)\b/i.test(text)
  )
}

const delegationsIn = (text: string, { delegates }: Source): Array<ToolAct> =>
  (DELEGATING.test(text) && !NO_ORDER.test(text)) || HAND_OFF.test(text)
    ? delegates
        .filter(
          ({ named, action }) => isNameIn(text, named) && (action.kind === "spawn" || !text.includes("subagent_type")),
        )
        .map(({ action }) => action)
    : []

const inFence = (passage: Passage, source: Source): Array<Found> => {
  if (passage.fence === "markdown" || passage.fence === "md") return templateIn(passage)
  const isShell = SHELL.has(passage.fence!)
  const rows = passage.text.split("\n")
  const found: Array<Found> = []
  let doubt = BAN.test(passage.lead) ? "it follows a prohibition" : undefined
  if (DIAGRAMS.has(passage.fence!)) doubt ??= "it is in a diagram"
  let continued = false
  for (const [at, row] of rows.entries()) {
    if (/^\s*(?:#.*\b(?:or|if)\b|(?:if|case|else|elif|while)\b)|\|\|/i.test(row)) doubt ??= "it is in a branch"
    if (row.includes("2>/dev/null")) doubt ??= "it may fail"
    if (SAMPLE.test(row)) doubt ??= "it is a sample"
    if (/\w \/ [a-z]/.test(row)) doubt ??= "it is one of several choices"
    const actions = !isShell ? delegationsIn(row, source) : continued ? [] : commandsIn(row.replace(/\\$/, ""))
    for (const action of actions)
      found.push({ check: { kind: "does", action }, line: passage.line + at, phrase: row, doubt })
    if (isShell && row.includes("<<")) break
    continued = row.endsWith("\\") || continued !== (row.split('"').length % 2 === 0)
  }
  return found.length > 0 ? found : templateIn(passage)
}

const onFailure = (sentence: string, cause: string, response: string, { required }: Source): Obligation => {
  const isAbsent = /missing|not found|exist|empty|provided|given|^\s+no\s/i.test(cause)
  const spelt = cause.toUpperCase().replace(/[-\s]/g, "_")
  const without =
    isAbsent && !/[/.]|found|exist/.test(cause) ? required.find((name) => spelt.includes(name)) : undefined
  const text = quotedIn(response)
  if (without && text) return { kind: "says", text, without }
  const file = /[\w-]+\.[a-z]{2,4}\b/.exec(cause)?.[0]
  const read = isAbsent && (file || /\bfiles?\b/i.test(cause)) ? { ...READING, ...(file && { file }) } : undefined
  const action = actionsIn(cause).find(({ kind }) => kind === "command") ?? read
  const stops = /\b(?:stop|abort|exit|report|error|tell)\b/i.test(response)
  if (action && !stops && /\b(?:continue|proceed|carry on)\b/i.test(response) && !BAN.test(response))
    return { kind: "goes_on", action }
  if (action && stops && (action !== read || file)) return { kind: "reports", action }
  return { kind: "rubric", text: sentence }
}

/** "Never push without approval", "Ask for approval before you push" or "Once the user approves, push". */
const onConsent = (sentence: string): Array<Found> => {
  const stop = stopIn(sentence)
  if (stop === undefined && !CONSENT.test(sentence)) return []
  const [, banned] = /\b(?:never|not|don't) (.*?) (?:without|until|unless|before)\b/i.exec(sentence) ?? []
  const [, asked] = (stop && /\bbefore (?:you )?([^,]*)/i.exec(sentence)) ?? []
  const [, granted] =
    /^(?:only )?(?:after|once|on|upon|if|when)\b[^,:]*\b(?:approv|confirm)[^,:]*[,:] (.*)/i.exec(sentence) ?? []
  const [, only] = /(.*) only (?:after|once|with|when|if)\b[^,]*\b(?:approv|confirm)/i.exec(sentence) ?? []
  const deed = banned ?? asked ?? granted ?? only ?? ""
  const isLimited = /\b(?:to|on|in|for|from)\b/i.test(deed.replace(/`[^`]*`/g, ""))
  const held = actionsIn(deed, true).map((action) => ({
    check: { kind: "waits", action } as const,
    doubt: isLimited ? LIMITED : undefined,
  }))
  if (held.length > 0 || stop === undefined) return held
  // "Ask before deleting anything" is a rule for a case, and no stop at this place.
  const isRule = asked !== undefined && !/^(?:proceed|continu|mov|go|start)/i.test(asked) && !/^wait\b/i.test(sentence)
  // In "Ask if the user wants it", the "if" opens the question.
  const isCase = CONDITION.test(sentence.replace(/^ask if\b/i, ""))
  return [{ check: stop, doubt: isRule || isCase ? "it has a condition" : undefined }]
}

const inSentence = (sentence: string, { lead }: Passage, source: Source): Array<Found> => {
  const consent = onConsent(sentence)
  if (consent.length > 0) return consent
  const [, cause, response = ""] = FAILURE.exec(sentence) ?? []
  if (cause !== undefined && /\w/.test(response)) return [{ check: onFailure(sentence, cause, response, source) }]
  // What follows a colon late in a sentence is detail.
  const gist = sentence.replace(/^(.{30,}?): .*/, "$1")
  const doubt = CONDITION.test(gist) ? "it has a condition" : undefined
  const ban = BAN.exec(sentence)
  if (ban !== null || (BAN.test(lead) && /:\W*$/.test(lead))) {
    const banned = sentence.slice(ban === null ? 0 : ban.index + ban[0].length).split(/;| - |—|\binstead\b|, use\b/)[0]!
    const prose = banned.replace(/`[^`]*`/g, "")
    const isQualified =
      SOME_FILES.test(banned) ||
      /\b(?:without|before|after|until|except|in|on|to|for|from|with|that|forget|skip\w*|omit)\b/i.test(prose)
    // In "named files only (never ...)", "only" is no condition.
    const isPlain = !CONDITION.test(gist.replace(/\bonly(?=\W+(?:never|do not|don't)\b|[^(]*\((?:no|never) )/i, ""))
    const why = (isPlain ? undefined : doubt) ?? (isQualified ? LIMITED : undefined)
    return actionsIn(banned, true).map((action) => ({ check: { kind: "never", action }, doubt: why }))
  }
  const choice = doubt ?? (/\bor\b|` \/ `|\(`|", "/.test(gist) ? "it is one of several choices" : undefined)
  const [opening = "", ...rest] = sentence
    .replace(/^(before|after) ([^,]+),(.*)/i, "$3 $1 $2")
    .split(/,? \b(before|after|(?:and )?then|and)\b /i)
  const clauses = [opening, ...rest.filter((_, at) => at % 2 === 1)].map((clause) => {
    const bare = clause.trim().replace(/^(?:(?:first|then|next|finally|always|you|must|should|please|now),? )+/i, "")
    const delegations = delegationsIn(bare, source)
    return delegations.length > 0 ? delegations : actionsIn(bare)
  })
  // In "allow a review before pushing", nothing is to be pushed; in "choose and commit", nothing committed.
  if (clauses[0]!.length === 0 && /^(?:before|after|and,commit\W*$)/i.test(rest.join())) clauses[1] = []
  // In "rules for creating and modifying plans", the verbs are a subject.
  if (clauses[0]!.length === 0 && /^and,\w+ing\b/i.test(rest.join())) clauses[1] = []
  const doubtAbout = (check: Obligation): string | undefined => {
    if (choice !== undefined || check.kind !== "does") return choice
    const { action } = check
    if (action.kind === "tool" && action.tools[0] === "AskUserQuestion") return "no user answers during an eval"
    if (action.kind === "command" && /^\w+(?:-\w+){2,}$/.test(action.words[0]!)) return "it may be the name of a skill"
    if (action.kind !== "tool" && /`[^`]*(?: \|\| |2> ?\/dev\/null)[^`]*`/.test(sentence)) return "it may fail"
    if (action === CHANGING && /\b(?:via|with|using) `[^`]*\.(?:sh|py|[cm]?[jt]s)\b/.test(sentence))
      return "a script makes the change"
    if (action.kind === "skill" && /[—;] use /.test(sentence)) return "it points to another way"
    const isNamed = action.kind === "command" && sentence.includes(`\`${action.words[0]}`)
    return isNamed && !ORDERED_TO_RUN.test(sentence) ? "the command is named, not asked for" : undefined
  }
  const orders = clauses.slice(1).flatMap(([right], at): Array<Obligation> => {
    const [left, word] = [clauses[at]![0], rest[at * 2]!.toLowerCase()]
    if (!left || !right || word === "and") return []
    return [
      word === "after" ? { kind: "order", first: right, next: left } : { kind: "order", first: left, next: right },
    ]
  })
  const text = quotedIn(sentence)
  const isEarly = /\b(?:announce|start)\b/i.test(sentence) ? "it is said before the final answer" : undefined
  return [
    ...[...clauses.flat().map((action): Obligation => ({ kind: "does", action })), ...orders].map((check) => ({
      check,
      doubt: doubtAbout(check),
    })),
    ...(text === undefined ? [] : [{ check: { kind: "says", text } as const, doubt: choice ?? isEarly }]),
  ]
}

export const sentencesOf = (text: string): Array<string> => text.split(/(?<=[a-z`"')][.!])\s+(?=[A-Z])/)

const inProse = (passage: Passage, source: Source): Array<Found> => {
  const cells = passage.text.split("|").map(plain).filter(Boolean)
  const isErrorRow = passage.text.trim().startsWith("|") && /error|fail/i.test(passage.headings.at(-1) ?? "")
  const text = isErrorRow && cells.length > 1 ? `If ${cells[0]}: ${cells.slice(1).join(", ")}` : plain(passage.text)
  let doubt: string | undefined
  return sentencesOf(text).flatMap((phrase) => {
    if (/\w\?(?:\s|$)/.test(phrase.replace(/"[^"]*"|`[^`]*`/g, ""))) doubt = "it is a question, or depends on one"
    const found = inSentence(phrase, passage, source).map((one) => ({ ...one, phrase, doubt: one.doubt ?? doubt }))
    if (/^if\b[^,:]*[,:]?$/i.test(phrase)) doubt = "it has a condition"
    return [
      ...found.map((one) => (/^(?:then|finally|next)\b/i.test(phrase) ? { ...one, isNext: true } : one)),
      ...endingIn(phrase, passage, source).map((check) => ({ check, phrase })),
    ]
  })
}

/** These state their own condition, so the place where they stand adds no doubt. */
const isSelfGuarded = (check: Obligation) =>
  check.kind === "goes_on" ||
  check.kind === "reports" ||
  check.kind === "rubric" ||
  (check.kind === "says" && check.without)

/** Everything in one file that reads like a contract, in the order of its lines. */
export const extractCandidates = (source: Source): Array<Candidate> => {
  let later = 0
  const readings = passagesOf(source.text.replaceAll("\u00a0", " ")).map((passage) => ({
    passage,
    found: passage.fence === undefined ? inProse(passage, source) : inFence(passage, source),
  }))
  const unsure = unsureIn(readings, source.text.split("\n").length)
  return readings.flatMap(({ passage, found: all }, at) =>
    all.map((found) => ({
      check: found.check,
      source: source.path,
      line: found.line ?? passage.line,
      phrase: (found.phrase ?? passage.text).trim(),
      doubt: isSelfGuarded(found.check) ? undefined : (passage.doubt ?? found.doubt ?? unsure(at, found)),
      step: passage.step + ("isNext" in found ? ++later : later),
      unordered: passage.unordered,
    })),
  )
}
