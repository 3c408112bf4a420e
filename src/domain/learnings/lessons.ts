// What a lesson is made of: what went wrong, what the user corrected, and what then worked.
import { excerptOf } from "../base/secrets/excerpt.ts"
import { commandHead } from "../syntax/shell/commandWords.ts"
import { IN_THE_BACKGROUND, TIMED_OUT } from "../trace/errorLines.ts"
import { callsIn, type SessionEvent, type ToolEvent } from "./events.ts"
import type { Namer } from "./ownEdits.ts"

const MOST = 10
/** Another command counts as a second try only this soon after the failure. */
const TRIES = 3
/** A failure is not linked to a success that comes more than this many calls later. */
const REACH = 200

/** A client's own complaints about how its tools were used. They say nothing of the repository. */
const SLIP =
  /^(?:File (?:has not been read|has been (?:unexpectedly )?modified|does not exist|content \()|String to replace not found|Found \d+ matches|No (?:changes to make|match found)|InputValidationError|(?:Path|Directory) does not exist|EISDIR)/

const NO_ERROR = "it printed no error"

const teachesNothing = (error: string) => [NO_ERROR, IN_THE_BACKGROUND, TIMED_OUT].includes(error) || SLIP.test(error)

const distinct = (lines: ReadonlyArray<string>) => [...new Set(lines)]
const some = (items: ReadonlyArray<string>, most: number) =>
  items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "")

const subjectOf = ({ subject = "", commands }: ToolEvent, nameOf: Namer) =>
  (commands === undefined && subject.startsWith("/") && nameOf(subject)) || subject

/** Each error once, with the call that it came from. Slips come last, so they take the place of nothing that matters. */
export const failuresIn = (events: ReadonlyArray<SessionEvent>, nameOf: Namer): Array<string> => {
  const failures = new Map<string, { line: string; isSlip: boolean }>()
  for (const event of events) {
    if ((event.kind !== "tool" && event.kind !== "error") || event.text === undefined) continue
    const subject = event.kind === "tool" ? subjectOf(event, nameOf) : ""
    const error = `${event.name}: ${event.text || NO_ERROR}`
    const line = subject ? `${error} (from \`${subject}\`)` : error
    if (!failures.has(error)) failures.set(error, { line, isSlip: teachesNothing(event.text || NO_ERROR) })
  }
  return [...failures.values()]
    .sort((a, b) => +a.isSlip - +b.isSlip)
    .slice(0, MOST)
    .map(({ line }) => line)
}

/** The errors among a record's failures, without the calls that they came from and without the slips. */
export const errorsAmong = (failures: ReadonlyArray<string>): Array<string> =>
  failures
    .map((line) => line.split(" (from `")[0]!)
    .filter((error) => !teachesNothing(error.slice(error.indexOf(": ") + 2)))

/** Words with which people set an agent right. */
const CORRECTING = [
  /^(?:(?:hm+|oh|ah|um+|hey|well|sorry|actually|ok(?:ay)?)\W+)*(?:no+(?:pe)?(?:[,.!:;]| -| (?:i|we|it|that|the|this|not|don't|use|just|let's)\b)|wait\b(?! (?:for|until))|stop\b(?! (?:the|hook))|wrong\b|not (?:quite|that|like|there)\b|(?:please )?(?:don['’]?t|do not|never|undo|revert) )/i,
  /\b(?:(?:that|this|it)(?:['’]s| is| was) (?:not (?:right|correct|true|what|how)|wrong|incorrect)|you (?:forgot|missed|broke|should(?:n['’]t| not)? have|were supposed|(?:must|should) (?:not|never))|i (?:told you|meant|didn['’]t (?:ask|say|mean|want))|why (?:the \w+ |on earth )?(?:did|are|would) (?:you|u)|we (?:never|always) (?:use|run|do))\b/i,
]

/** What the user said when refusing a call, on stopping the agent, or in words that set it right. */
export const correctionsIn = (events: ReadonlyArray<SessionEvent>, nameOf: Namer): Array<string> => {
  const corrections: Array<{ line: string; isSure: boolean }> = []
  let stopped: string | undefined
  let hasActed = false
  for (const event of events) {
    if (event.kind === "tool" && event.objection !== undefined) {
      const subject = subjectOf(event, nameOf)
      const refusing = `On refusing ${event.name}${subject && ` \`${subject}\``}`
      if (event.objection) corrections.push({ line: `${refusing}: ${event.objection}`, isSure: true })
      stopped = event.objection ? undefined : (stopped ?? refusing)
    } else if (event.kind === "interrupt" && hasActed) stopped ??= "On stopping the agent"
    else if (event.kind === "prompt") {
      const corrects = hasActed && CORRECTING.some((pattern) => pattern.test(event.text))
      const goesOn =
        /^(?:[/!]|Implement the following plan|(?:(?:please|sorry),? )?(?:continue|go (?:on|ahead)|carry on|proceed|resume|retry|try again|yes|ok)\W*$)/i.test(
          event.text,
        )
      if (corrects || (stopped && !goesOn))
        corrections.push({ line: stopped ? `${stopped}: ${event.text}` : event.text, isSure: corrects })
      stopped = undefined
    } else if (event.kind === "answer") stopped = undefined
    hasActed ||= event.kind === "tool" || event.kind === "answer"
  }
  const kept = new Set(corrections.toSorted((a, b) => +b.isSure - +a.isSure).slice(0, MOST))
  return distinct(corrections.filter((one) => kept.has(one)).map(({ line }) => line))
}

/** Commands that only look. */
const LOOKS = /^(?:ls|cat|sed|nl|stat|file|find|grep|rg|jq|which|git (?:status|log|diff|show|branch|rev-parse))$/

type Words = ReadonlyArray<string>
const isSame = (a: Words, b: Words) => a.join(" ") === b.join(" ")

/** The same command with more words, with other options, or with another program for the same arguments. */
const isVariant = (failed: Words, tried: Words): boolean => {
  const operands = (words: Words) => words.filter((word) => !word.startsWith("-"))
  const isKept = operands(failed).every((word) => tried.includes(word))
  if (commandHead(failed) !== commandHead(tried))
    return (
      isKept || (failed.length > 1 && isSame(failed.slice(1), tried.slice(1)) && isRunner(failed) && isRunner(tried))
    )
  // Fewer tests may pass where all of them did not.
  return isKept && !tried.some((word) => /^(?:-run|-k|-t|--help|-h|--dry-run)$/.test(word) && !failed.includes(word))
}
const isRunner = (words: Words) => !LOOKS.test(commandHead(words))

const textOf = ({ script, subject = "" }: ToolEvent) => script ?? subject

/** What set a second run apart, where its subject is that of the first. */
const changeOf = (failed: ToolEvent, fix: ToolEvent): string => {
  const [before, after] = [textOf(failed).split(" "), textOf(fix).split(" ")]
  const at = (before.length > after.length ? before : after).findIndex((_, at) => before[at] !== after[at])
  const from = (words: Words) => `\`... ${excerptOf(words.slice(at - 1).join(" "), 100)}\``
  if (at >= 0) return ` with ${from(after)} in place of ${from(before)}`
  if (failed.ranIn !== fix.ranIn) return " in another folder"
  return textOf(fix).endsWith("...") ? " in a form that starts the same way" : ""
}

const stashes = ({ commands = [] }: ToolEvent) =>
  commands.some((words) => commandHead(words) === "git stash" && !/^(?:pop|apply|list|show|drop)$/.test(words[2] ?? ""))

const fixOf = (failed: ToolEvent, later: ReadonlyArray<ToolEvent>, nameOf: Namer): string | undefined => {
  // A run with the work stashed asks whether the fault was there before. Only git itself is helped by a stash.
  const isOfGit = failed.commands!.every(([program]) => program === "git")
  const scripts = later.filter((call) => call.commands !== undefined && (isOfGit || !stashes(call)))
  const passes = (call: ToolEvent, matches: typeof isSame) =>
    call.result === "success" &&
    !call.isDoubtful &&
    (!call.isFiltered || textOf(call) === textOf(failed)) &&
    failed.commands!.every((words) => call.commands!.some((tried) => matches(words, tried)))
  const isRepeat = (call: ToolEvent) => passes(call, isSame) && (!failed.isFed || textOf(call) === textOf(failed))
  const fix = scripts.find((call, at) => isRepeat(call) || (at < TRIES && passes(call, isVariant)))
  if (fix === undefined) return undefined
  const between = later.slice(0, later.indexOf(fix))
  const edited = distinct(
    between.flatMap(({ edits = [] }) => edits.flatMap(({ path, how }) => (how !== "restore" && nameOf(path)) || [])),
  )
  // What runs after the first edit most likely checks it.
  const firstEdit = between.findIndex(({ edits }) => edits !== undefined)
  const ran = (edited.length > 0 ? between.slice(0, firstEdit) : between)
    .filter((call) => scripts.includes(call))
    .filter(
      ({ commands, result, isFiltered, isDoubtful }) =>
        result === "success" && !isFiltered && !isDoubtful && commands?.some(isRunner),
    )
    .map(({ subject }) => `\`${subject}\``)
  const steps = [...distinct(ran).slice(-2), ...(edited.length > 0 ? [`edits to ${some(edited, 5)}`] : [])]
  const after = steps.length > 0 ? ` after ${steps.join(", then ")}` : ""
  if (fix.subject !== failed.subject) return `\`${failed.subject}\` failed, and \`${fix.subject}\` succeeded${after}`
  const again = firstEdit < 0 ? " when it was run again" : " after changes to files that are not listed"
  return `\`${failed.subject}\` failed, and succeeded${changeOf(failed, fix) + after || again}`
}

/** For each command that failed, the later run of it that succeeded, and what was done in between. */
export const fixesIn = (events: ReadonlyArray<SessionEvent>, nameOf: Namer): Array<string> => {
  const calls = callsIn(events)
  const fixes = new Map<string | undefined, string>()
  for (const [at, call] of calls.entries()) {
    if (call.result !== "failure" || !call.commands || !call.text || fixes.has(call.subject)) continue
    const fix = fixOf(call, calls.slice(at + 1, at + 1 + REACH), nameOf)
    if (fix !== undefined && fixes.set(call.subject, fix).size === MOST) break
  }
  return [...fixes.values()]
}

/** The agent's last reply. One after which the session went on says so, since it does not tell how the work ended. */
export const closingAnswerIn = (events: ReadonlyArray<SessionEvent>): Array<string> => {
  const at = events.findLastIndex((event) => event.kind === "answer" && event.text)
  const answer = events[at]
  if (answer?.kind !== "answer") return []
  const wentOn = events.slice(at).some(({ kind }) => kind === "prompt" || kind === "tool")
  return [`${wentOn ? "(The session went on after this.) " : ""}${answer.text}`]
}
