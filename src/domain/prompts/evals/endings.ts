// Where a run may rightly end early, as at "If nothing has changed, say so and stop". Not every path leads past such a line.
import { once } from "../../base/maps.ts"
import { commandsIn, GIT_STATUS, isDeed } from "./actions.ts"
import {
  type Candidate,
  describeAction,
  dueAction,
  type FailedStep,
  missingArgument,
  type Obligation,
  type ToolAct,
} from "./contract.ts"
import type { Source } from "./extract.ts"
import { linesAfter, literalOf, type Passage } from "./passages.ts"

const CASE = /(?:^\W*|[:;,—] \W*)(?:if|when|unless|in case)\b((?:`[^`]*`|[^,:→—])*)(.*)/i
/** A case without its "if", as in "No findings → stop". */
const LACK_AND_ARROW = /^\W*(No [^→]{3,80}(?= →)|No [^:]{3,40} found)(?: →|:)/
const ENDS =
  /\b(?:stop|exit|abort|halt|quit|bail|end (?:here|the)|nothing to|(?:not|never|don't) (?:proceed|continue))\b/i
const TELLS = /\b(?:tell|inform|notify|report|say|print|show|display|output|respond|reply|suggest)\b/i
const ASKS = /\b(?:ask|prompt the user|confirm\b.{0,60} with|wait for)\b|AskUserQuestion/i
const GOES_ON =
  /(?<!not |never |don't )\b(?:continue|proceed|skip|carry on)\b|\b(?:not|never|don't) (?:stop|exit|abort|ask)/i
const LACKING = /\b(?:no|not|none|nothing|empty|missing|already|clean|zero)\b|n't\b/i
/** A suite's run has its arguments, its programs and no option. */
const OUT_OF_THE_ORDINARY = /^\W*--[a-z]|\b(?:unavailable|installed|authenticated|declines?)\b/i
const FAILING =
  /\b(?:fail\w*|errors?|non-?(?:zero|success)|unsuccessful)\b|`[a-z]+ [^`]+` is not (?:configured|set up)/i
/** The order may come before its condition, as in "Do not proceed if the tests fail". */
const STOPS_IF = /^\W*(?:stop|abort|halt|(?:do not|don't|never) (?:proceed|continue))\b[^.,]{0,40}?\b(?:if|when)\b(.*)/i
const ARGUMENT = /argument|\$\d|\b(?:provided|given|specified)\b/i
/** Such a section holds for the whole run, wherever it stands. */
const THROUGHOUT = /\b(?:errors?|edge cases?|notes?|rules|important|guidelines|constraints)\b/i
const COMMON = /^(?:there|that|this|with|have|been|were|does|from|they|none|nothing|found|exists?|user|output|empty)$/

const subjectsOf = (condition: string): Array<string> => {
  const words = (condition.toLowerCase().match(/[a-z]{4,}/g) ?? []).filter((word) => !COMMON.test(word))
  return words.map((word) => word.slice(0, Math.max(4, word.length - 3))).slice(0, 6)
}

const STATE = /\bis (?:already |an? )?([a-z]{3,}ed|draft)(?=\s*(?:[,.;(]|or\b|$))/g

/** The states of which each is reason enough to end. */
const statesOf = (condition: string): Array<string> => {
  const cases = condition
    .toLowerCase()
    .replace(/\([^)]{3,}\)/g, "")
    .split(/\b(?:if|whether)\b(?! so)/)
    .at(-1)!
  return /\b(?:and|but)\b/.test(cases) ? [] : [...cases.matchAll(STATE)].map(([, state]) => state!)
}

/** The words that a sentence quotes, or that it announces with a colon and the next line gives. */
const saidAt = (sentence: string, line: number, source: Source): string | undefined => {
  const next = /:\W*$/.test(sentence) ? /^\s*(?:```.*\n|>)\s*(.*)/.exec(linesAfter(source, line, 4))?.[1] : undefined
  return literalOf(/["“]([^"”]+)["”]/.exec(sentence)?.[1] ?? next ?? "")
}

/** The condition at the end of an order to stop, or in the list that it opens. */
const casesAfter = (sentence: string, line: number, source: Source): string | undefined => {
  const cases = STOPS_IF.exec(sentence)?.[1]
  return cases === undefined || /\w/.test(cases) ? cases : linesAfter(source, line, 8).trim().split("\n\n")[0]
}

/** An order without a condition may have it in the sentence before, as in "Non-zero means it is behind. Offer to rebase." */
const caseBeside = (sentence: string, line: number, source: Source): string =>
  /^\W*non-?zero\b[^.]*/i.exec(linesAfter(source, line - 1, 1))?.[0] ?? sentence

const LISTING = /^`(?:ls|find|grep|rg)\b| (?:list|view|status|diff|log|search)\b/
const UNCHANGED = /\b(?:no (?:\w+ )?changes|nothing (?:to commit|(?:has )?changed)|is clean)\b/i
const ABSENT_FILE = /`([\w./-]+\.[a-z]{2,4})`.{0,20}(?:missing|(?:not|n't) (?:exist|found))/i
/** "If not found" speaks of the file that was named just before. */
const IT_IS_ABSENT = /^\W*(?:it (?:is |does )?)?(?:missing|not (?:found|exist))\W*$/i
const LAST_FILE = /`([\w./-]+\.[a-z]{2,4})`[^`]*\bIf\b[^\n]*$/

const listingsIn = (text: string): Array<ToolAct> =>
  [...text.matchAll(/`([^`\n]+ [^`\n]+)`|^\s*((?:git|gh|ls|find) .*)/gm)]
    .flatMap(([, span, row]) => commandsIn(span ?? row!, false, true))
    .filter((action) => LISTING.test(describeAction(action)))

/** What a run would look at to find that something is lacking: what the condition names, else the last listing above. */
const probesFor = (condition: string, line: number, source: Source): Array<ToolAct> => {
  if (!LACKING.test(condition)) return []
  const near = linesAfter(source, Math.max(0, line - NEAR), Math.min(line, NEAR))
  const named = ABSENT_FILE.exec(condition) ?? (IT_IS_ABSENT.test(condition) ? LAST_FILE.exec(near) : null)
  const file = named?.[1]?.replace(/^(?:\.*\/)+/, "")
  if (file !== undefined && !file.includes("..")) return [{ kind: "reads", glob: file }]
  const own = listingsIn(condition)
  if (own.length > 0) return own
  const above = listingsIn(near).slice(-1)
  return UNCHANGED.test(condition) ? [...above, GIT_STATUS] : above
}

/** Whether a sentence turns to the user in some case, so that a model is to say whether a run ends there. */
export const mayEnd = (sentence: string): boolean => CASE.test(sentence) && TELLS.test(sentence)

/** The early end that a sentence allows. `isSure` says that a model has found one in it. */
export const endingIn = (
  sentence: string,
  { lead, headings, line }: Pick<Passage, "lead" | "headings" | "line">,
  source: Source,
  isSure = false,
): Array<Obligation> => {
  const [, own = casesAfter(sentence, line, source), rest] = CASE.exec(sentence.replace(LACK_AND_ARROW, "If $1,")) ?? []
  const condition =
    own ?? CASE.exec(lead.replace(/^\s*\d+[.)]/, ""))?.[1] ?? (isSure ? caseBeside(sentence, line, source) : undefined)
  if (condition === undefined || OUT_OF_THE_ORDINARY.test(condition)) return []
  if (source.required.length > 0 && ARGUMENT.test(condition)) return []
  const response = rest || sentence
  const asks =
    (ASKS.test(response) || (isSure && /\boffer to\b/i.test(response))) &&
    !/\b(?:not|never|don't|without) ask/i.test(response)
  const ends = ENDS.test(response) || (TELLS.test(response) && LACKING.test(condition) && !GOES_ON.test(response))
  if (!isSure && !ends && !asks) return []
  const throughout = !asks && headings.length > 1 && THROUGHOUT.test(headings.at(-1)!)
  if (FAILING.test(condition))
    return isSure || (ENDS.test(response) && !GOES_ON.test(response))
      ? [
          {
            kind: "may_end",
            asks,
            throughout: throughout || /^stop\b/i.test(headings.at(-1) ?? ""),
            said: undefined,
            subjects: [],
            onFailure: condition,
          },
        ]
      : []
  const [said, probes] = [saidAt(sentence, line, source), probesFor(condition, line, source)]
  // In "If so, stop", the case is what its line has said before.
  const whole = /^\W*so\W*$/.test(condition) ? linesAfter(source, line - 1, 1) : condition
  const subjects = subjectsOf(whole)
  const states = /\bunless\b/i.test(sentence) ? [] : statesOf(whole)
  return [{ kind: "may_end", asks, throughout, said, subjects, states, probes }]
}

/** A few deeds are enough to show that a run went on. */
const MOST_DEEDS = 4

/** Of a great many ends, the nearest count. */
const MOST_ENDS = 20

/** Each assertion behind a step that may fail has to repeat it. */
const MOST_FAILURES = 6

/** "If it fails" speaks of a step at most so many lines above. */
const NEAR = 5

const isDue = ({ kind }: Obligation) => ["does", "says", "order", "asks", "resumes"].includes(kind)

/** The required call by which a run enters each file. */
const entrances = (sources: ReadonlyArray<Source>, kept: ReadonlyArray<Candidate>) => {
  const delegates = sources.flatMap((source) => source.delegates)
  const enters = (action: ToolAct | undefined, path: string) =>
    action?.kind === "reads"
      ? `/${path}`.endsWith(`/${action.glob}`)
      : delegates.some((one) => one.action === action && one.path === path)
  return once((path) => kept.find((one) => one.source !== path && enters(dueAction(one), path)))
}

/** The ways in which shell code tests a command that has just run, each up to the end of what it then does. */
const ON_FAILURE = [
  /^[^\n]*\|\|\s*(\{[^]*?[;\n]\s*\}|.*)/,
  /^\s*if ! ([^]*?)\b(?:else|fi)\b/,
  /^[^\n]*(?:[;\n]\s*\w+=\$\?)?[;\n]\s*if \[+ "?\$(?:\?|\w+)"? (?:-ne|!=|-gt) "?0\b([^]*?)\b(?:else|fi)\b/,
]

/** Whether the code block that holds a step gives up when the step fails. */
const exitsOnFailure = ({ source, line }: Candidate, sources: ReadonlyArray<Source>): boolean => {
  const lines = linesAfter(
    sources.find(({ path }) => path === source)!,
    line - 1,
    4 * NEAR,
  )
  const code = lines.split("```")[0]!.replaceAll("\\\n", " ")
  return ON_FAILURE.some((test) => {
    const [all = "", response = ""] = test.exec(code) ?? []
    return /\$\?|\|\||if ! /.test(all) && /\bexit (?:[1-9]|"?\$)/.test(response)
  })
}

/**
 * The required calls at whose failure the prompt ends a run: the one named, else the one just above, or all of a file;
 * and those whose own code exits.
 */
const failedSteps = (
  sources: ReadonlyArray<Source>,
  kept: ReadonlyArray<Candidate>,
  found: ReadonlyArray<Candidate>,
): Map<Candidate, FailedStep> => {
  const steps = kept.filter(dueAction)
  const stopping = found.flatMap(({ check, source, line, misread }) => {
    if (check.kind !== "may_end" || !check.onFailure || misread) return []
    const own = steps.filter((one) => one.source === source)
    const named = commandsIn(/`([^`]+)`/.exec(check.onFailure)?.[1] ?? "").map(describeAction)
    const labelOf = (one: Candidate) => describeAction(dueAction(one)!)
    const near = own.findLast((one) => one.line <= line && line - one.line <= NEAR)
    // A command that is run twice may fail the first time too.
    const isMeant = (one: Candidate) =>
      named.length > 0
        ? named.some((name) => labelOf(one).startsWith(name.replace(/`$/, "")))
        : check.throughout || (near !== undefined && one.line <= line && labelOf(one) === labelOf(near))
    return own.filter(isMeant).map((one) => [one, check.asks] as const)
  })
  const exiting = steps.filter((step) => exitsOnFailure(step, sources)).map((one) => [one, false] as const)
  const asking = new Set(stopping.flatMap(([one, asks]) => (asks ? [one] : [])))
  return new Map(
    [...new Set([...stopping, ...exiting].map(([one]) => one))].slice(0, MOST_FAILURES).map((step) => {
      const later = steps.filter((one) => one.source === step.source && one.line > step.line)
      const undone = later.flatMap((one) => dueAction(one)!).filter(isDeed)
      return [step, { action: dueAction(step)!, undone: undone.slice(0, MOST_DEEDS), asks: asking.has(step) }]
    }),
  )
}

/**
 * Lets a run leave out what lies behind an early end: in its file, in those entered from there, and in the one that
 * loaded it. `kept` is in the order of the chain, and `found` holds all candidates.
 */
export const behindEndings = (
  sources: ReadonlyArray<Source>,
  kept: ReadonlyArray<Candidate>,
  found: ReadonlyArray<Candidate>,
): Array<Candidate> => {
  const entranceTo = entrances(sources, kept)
  const endings = found.flatMap(({ check, source, line, misread }) => {
    if (check.kind !== "may_end" || check.onFailure || misread) return []
    const way = entranceTo(source)
    // An agent that ends only returns to its caller.
    const above = way && dueAction(way)?.kind !== "spawn" ? [{ check, source: way.source, line: way.line }] : []
    return [{ check, source, line: check.throughout ? 0 : line }, ...above]
  })
  endings.sort((a, b) => a.line - b.line)
  const before = new Map<Candidate | undefined, typeof endings>()
  for (const candidate of kept) {
    const { source, line, phrase } = candidate
    const last = /^(?:otherwise|else)\b/i.test(phrase) ? line : line - 1
    const own = endings.filter((one) => one.source === source && one.line <= last)
    before.set(candidate, [...(before.get(entranceTo(source)) ?? []), ...own].slice(-MOST_ENDS))
  }
  const stopping = [...failedSteps(sources, kept, found)]
  const failuresBefore = (candidate: Candidate | undefined): Array<FailedStep> =>
    stopping.flatMap(([{ source, line }, step]) =>
      source === candidate?.source && line <= candidate.line ? [step] : [],
    )
  return kept.map((candidate) => {
    const { check } = candidate
    const ends = before.get(candidate)!
    const end = ends.at(-1)
    if (!isDue(check) || missingArgument(candidate) !== undefined) return candidate
    const failures = [...failuresBefore(entranceTo(candidate.source)), ...failuresBefore(candidate)]
    if (end === undefined)
      return failures.length === 0
        ? candidate
        : { ...candidate, check: { ...check, unless: { ways: [], undone: [], failures } } }
    const behind = [candidate, ...kept.filter((one) => before.get(one)!.includes(end))]
    // What a run may also do on its way to the end does not show that it went past.
    const ahead = found.filter(({ source, line }) => source === end.source && line <= end.line)
    const known = new Set(ahead.flatMap((one) => dueAction(one) ?? []).map(describeAction))
    const deeds = new Set(behind.flatMap((one) => dueAction(one) ?? []))
    const undone = [...deeds].filter((one) => isDeed(one) && !known.has(describeAction(one))).slice(0, MOST_DEEDS)
    return { ...candidate, check: { ...check, unless: { ways: ends.map((one) => one.check), undone, failures } } }
  })
}
