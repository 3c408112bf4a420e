// Where a prompt stops for the user. Nobody answers during an eval, so a correct run ends there.
import { CHANGING, isDeed } from "./actions.ts"
import { type Candidate, describeAction, type Obligation } from "./contract.ts"
import type { Source } from "./extract.ts"

/** Words for a user's consent. */
export const CONSENT = /\b(?:approv(?:al|es?|ed)|confirm(?:ation|s|ed)|permission|consent|sign-?off|go-ahead)\b/i
const FOR_CONSENT =
  /\b(?:wait|pause|stop|ask)\b[^.]{0,40}\b(?:for|until|to)\b[^.]{0,30}\b(?:approv|confirm|permission|sign-?off|go-ahead)|\b(?:get|obtain|request|require)s? (?:the )?(?:explicit|user|their|human)\b[^.]{0,20}\b(?:approval|confirmation)|\b(?:not|never|don't) (?:proceed|continue|start|begin|go on|move on)\b[^.]{0,40}\b(?:until|without|before)\b[^.]{0,40}\b(?:approv|confirm)|\b(?:user|human) approval required|\buntil the user (?:\w+ )?(?:approves|confirms)|^ask (?:if|whether) the user wants/i
const FOR_ANSWER =
  /\bwait for (?:the )?(?:user|their|answers?|a (?:reply|response))|^(?:then |first,? )?ask (?:the )?user\b|\b(?:confirm|check) with (?:the )?user\W*$|^(?:use|call) (?:the )?\W*AskUserQuestion/i
/** It may be for a case or for good. Either way, what follows it is not sure to happen. */
const HALT = /^Stop here\b|\bthen (?:STOP|PAUSE)\b|^PAUSE\b|^Do not (?:continue|proceed) until\b/
/** It announces stops, and is none. */
const GENERAL = /\b(?:each|every|all|any) (?:\w+ )?(?:checkpoint|gate|phase|step|stage)s?\b|\bcheckpoints\b/i
const DENIED = /\b(?:not|never|don't|without|no need to) (?:\w+ )?(?:wait|paus|stop|ask|requir)/i

/** The stop that a sentence or heading makes, if it makes one. */
export const stopIn = (text: string): Obligation | undefined => {
  if (GENERAL.test(text) || DENIED.test(text)) return undefined
  if (FOR_CONSENT.test(text)) return { kind: "asks", approval: true }
  return FOR_ANSWER.test(text) || HALT.test(text) ? { kind: "asks", approval: false } : undefined
}

const isDue = (check: Obligation): boolean =>
  ["does", "order", "asks"].includes(check.kind) || (check.kind === "says" && check.without === undefined)

/** What only some runs do is still done only after the approval. A mere example is not held to it. */
const SOME_RUNS = /condition|branch|depends on|some case|choices/

/** Above its numbered steps a prompt sums up what they will do, unless it says that something comes first. */
export const isOpening = ({ step, phrase }: Candidate): boolean => step === 0 && !/\bfirst\b/i.test(phrase)

/** What the opening foretells is not yet due at a stop among the steps, nor if the stop itself names its loose words again. */
const isForetold = (candidate: Candidate, stop: Candidate | undefined, all: ReadonlyArray<Candidate>): boolean => {
  const { check, phrase, source } = candidate
  if (stop === undefined || check.kind !== "does" || !isOpening(candidate)) return false
  if (!isDeed(check.action) && check.action !== CHANGING) return false
  const label = describeAction(check.action)
  const repeats = (one: Candidate) =>
    one.source === source &&
    one.line === stop.line &&
    one.check.kind === "does" &&
    describeAction(one.check.action) === label
  return (
    stop.step > 0 ||
    (check.action.kind === "command" && !phrase.includes(check.action.words.join(" ")) && all.some(repeats))
  )
}

/** A skill that is always to be used is loaded before a stop too, wherever the prompt says so. */
const isStanding = ({ check, phrase }: Candidate): boolean =>
  check.kind === "does" && check.action.kind === "skill" && /^\W*always\b/i.test(phrase)

/** What a model found to be required is still due in a run that the user lets go on. */
const resumed = (candidate: Candidate, anyAnswer: boolean): Array<Candidate> => {
  const { check: outcome, judged, doubt } = candidate
  return judged && doubt === undefined && (outcome.kind === "does" || outcome.kind === "says")
    ? [{ ...candidate, check: { kind: "resumes", outcome, anyAnswer } }]
    : []
}

/**
 * What lies behind a stop is required only of a run that goes on, and what lies behind an approval must wait for it.
 * A stop in a skill also stops the prompt that loads it.
 */
export const behindStops = (sources: ReadonlyArray<Source>, candidates: ReadonlyArray<Candidate>): Array<Candidate> => {
  const sureStops = candidates.filter(({ check, doubt }) => check.kind === "asks" && doubt === undefined)
  const stopping = new Map(sureStops.map((stop) => [stop.source, stop]))
  const approving = new Set(
    sureStops.flatMap(({ check, source }) => ("approval" in check && check.approval ? [source] : [])),
  )
  const skills = sources.flatMap(({ delegates }) => delegates.filter(({ action }) => action.kind === "skill"))
  const stoppingSkills = new Set(skills.filter(({ path }) => stopping.has(path)).map(({ action }) => action))
  const stops = new Map<string, { readonly line: number; readonly approval: boolean }>()
  // The entry comes first, so these hold all that it may do unapproved by the time that another file is reached.
  const unapproved = new Set<string>()
  const unasked = new Set<string>()

  return candidates.flatMap((candidate): Array<Candidate> => {
    const { check, source, line, doubt } = candidate
    if (candidate.misread) return [candidate]
    const stop = stops.get(source)
    const isFinal = check.kind === "says" && check.without === undefined && stopping.has(source)
    if (stop === undefined && (isFinal || isForetold(candidate, stopping.get(source), candidates)))
      return [
        { ...candidate, doubt: doubt ?? "a run may end on its question to the user" },
        ...resumed(candidate, !approving.has(source)),
      ]
    const isStop = check.kind === "asks" || (check.kind === "does" && stoppingSkills.has(check.action))
    if (isStop && doubt === undefined && !stop?.approval)
      stops.set(source, { line: stop?.line ?? line, approval: check.kind === "asks" && check.approval })
    if (check.kind === "does" && !stop?.approval) unapproved.add(describeAction(check.action))
    if (check.kind === "does" && stop === undefined) unasked.add(describeAction(check.action))
    if (stop === undefined || !isDue(check)) return [candidate]
    const later = [
      { ...candidate, doubt: doubt ?? `it comes after line ${stop.line}, which waits for the user` },
      ...resumed(candidate, !stop.approval),
    ]
    const allowed = stop.approval ? unapproved : unasked
    if (
      check.kind !== "does" ||
      !isDeed(check.action) ||
      allowed.has(describeAction(check.action)) ||
      isStanding(candidate)
    )
      return later
    // Patterns cannot tell whether the request makes a mere question needless.
    if (!(stop.approval || candidate.judged) || (doubt !== undefined && !SOME_RUNS.test(doubt))) return later
    const waits = { kind: "waits", action: check.action, anyAnswer: !stop.approval } as const
    return [...later, { ...candidate, check: waits, doubt: undefined }]
  })
}
