import { entryOf } from "../../base/maps.ts"
import { escapeRegExp } from "../../base/text.ts"
import { isLook, READING } from "./actions.ts"
import {
  type ToolAct,
  type Candidate,
  type Category,
  type Obligation,
  categoryOf,
  describeAction,
  describeCheck,
  dueAction,
} from "./contract.ts"
import { behindEndings } from "./endings.ts"
import { HAND_OFF, LIMITED, type Source } from "./extract.ts"
import { behindStops, isOpening } from "./stops.ts"
import { LONGEST_PROCEDURE, LONGEST_ROLE } from "./unsure.ts"

export interface Selection {
  readonly kept: ReadonlyArray<Candidate>
  readonly skipped: ReadonlyArray<Candidate & { readonly reason: string }>
}

/** Each thing that patterns alone require is one more way for a correct run to fail. Prohibitions are not counted. */
const MOST: Readonly<Record<Category, number>> = {
  "tool-call": 6,
  "output-contract": 1,
  "workflow-order": 2,
  "error-handling": 2,
}

/** Each assertion is tried against all the others before a suite is written. */
const MOST_OF_ANY = 50

const isBan = (check: Obligation): check is Extract<Obligation, { action: ToolAct }> =>
  check.kind === "never" || check.kind === "waits"

const doing = (candidate: Candidate): Array<ToolAct> =>
  candidate.check.kind === "does" ? [candidate.check.action] : []

const isSummary = (candidate: Candidate) => candidate.judged === true && isOpening(candidate)

/** A provider reports only the last message, which need not repeat an announcement or the words of an earlier step. */
const isSaidOnTheWay = ({ check, judged, phrase, source, step }: Candidate, all: ReadonlyArray<Candidate>): boolean => {
  const outcome = check.kind === "resumes" ? check.outcome : check
  if (!judged || outcome.kind !== "says") return false
  const goesOn = (one: Candidate) =>
    one.source === source && one.step > step && one.doubt === undefined && (dueAction(one) || one.check.kind === "asks")
  return /\bannounce\b/i.test(phrase) || (step > 0 && all.some(goesOn))
}

/** Each needs the one before it, even where a prompt asks for them in one message. */
const isShipping = (action: ToolAct) => /^`(?:git (?:add|commit|push)|gh pr create)\b/.test(describeAction(action))

/** The files that every run follows: the entry, and what is delegated to without doubt from such a file. */
export const certainFiles = (sources: ReadonlyArray<Source>, candidates: ReadonlyArray<Candidate>): Set<string> => {
  const due = candidates.filter(({ doubt }) => doubt === undefined)
  const sure = new Set(due.flatMap(doing))
  const judged = new Set(due.filter((candidate) => candidate.judged).flatMap(doing))
  const read = [...judged].flatMap((action) => (action.kind === "reads" ? [`/${action.glob}`] : []))
  const byPath = new Map(sources.map((source) => [source.path, source]))
  const files = new Set([sources[0]!.path])
  for (const path of files) {
    for (const loaded of byPath.get(path)?.loads ?? []) files.add(loaded)
    for (const link of byPath.get(path)?.links ?? []) if (read.some((end) => `/${link}`.endsWith(end))) files.add(link)
    for (const { action, path: next } of byPath.get(path)?.delegates ?? []) {
      const isManual = action.kind === "skill" && (byPath.get(next)?.text.split("\n").length ?? 0) > LONGEST_PROCEDURE
      if (judged.has(action) || (sure.has(action) && !isManual)) files.add(next)
    }
  }
  return files
}

/** An opening may foretell in loose words what a skill then does in another way. The skill's own ban is the rule. */
const overruledIn = (sources: ReadonlyArray<Source>, candidates: ReadonlyArray<Candidate>) => {
  const bans = candidates.filter(({ check, doubt, misread }) => check.kind === "never" && !misread && doubt !== LIMITED)
  return (candidate: Candidate): boolean => {
    const [action] = doing(candidate)
    if (
      action === undefined ||
      candidate.judged ||
      !isOpening(candidate) ||
      /^\W*(?:run|execute)\b/i.test(candidate.phrase)
    )
      return false
    const { delegates = [] } = sources.find(({ path }) => path === candidate.source) ?? {}
    return bans.some(
      ({ check, source }) =>
        isBan(check) &&
        describeAction(check.action) === describeAction(action) &&
        delegates.some((one) => one.action.kind === "skill" && one.path === source),
    )
  }
}

/** A skill that comes with a prompt says which other skill serves which purpose, and a run need not have that purpose. */
const inGuides = (sources: ReadonlyArray<Source>) => {
  const guides = new Set(sources.flatMap(({ loads }) => loads).filter((path) => path.endsWith("/SKILL.md")))
  return (one: Candidate): Candidate =>
    !one.judged && guides.has(one.source) && doing(one)[0]?.kind === "skill" && /\bskill (?:to|for)\b/.test(one.phrase)
      ? { ...one, doubt: one.doubt ?? "it is one of several choices" }
      : one
}

/** A trace's commands are read by their meaning, so a ban on `-m` would also hit the `--message` that is to replace it. */
const isRespelled = (action: ToolAct, text: string): boolean =>
  action.kind === "command" &&
  action.options.some(
    (option) =>
      /^-[a-z]$/.test(option) &&
      new RegExp(`\`${escapeRegExp(action.words.join(" "))} -${option}[\\w-]+\` instead(?! of)`).test(text),
  )

/** Hand-offs and outcomes say more about a run than which file tools it used. */
const rank = ({ check, phrase }: Candidate): number => {
  if (check.kind !== "does") return check.kind === "rubric" ? 2 : 1
  if (HAND_OFF.test(phrase)) return -1
  return { spawn: 0, skill: 1, command: 1, script: 1, writes: 1, deletes: 1, reads: 2, tool: 2 }[check.action.kind]
}

/** The order of neighbouring steps of one file. */
const ordersAmong = (kept: ReadonlyArray<Candidate>, all: ReadonlyArray<Candidate>): Array<Candidate> => {
  const steps = kept.filter(dueAction)
  const orderOf = (earlier: Candidate | undefined, later: Candidate): Array<Candidate> => {
    if (earlier?.source !== later.source) return []
    const [first, next] = [dueAction(earlier)!, dueAction(later)!]
    const label = describeAction(next)
    if (describeAction(first) === label || (isLook(first) && isLook(next))) return []
    const isForced = isShipping(first) && isShipping(next)
    if ((earlier.step >= later.step && !(isForced && earlier.line < later.line)) || isOpening(earlier)) return []
    const isFree = later.unordered !== undefined && later.unordered === earlier.unordered
    if (isFree && !isForced) return []
    // A run may have done the later thing already, on a line that not every run follows.
    const above = all.filter(
      (one) => one.source === later.source && one.line < earlier.line && !one.misread && !isSummary(one),
    )
    if (above.flatMap(doing).some((action) => describeAction(action) === label)) return []
    return [{ ...later, check: { kind: "order", first, next, ifReached: later.check.kind === "resumes" } }]
  }
  // A run may read ahead, so a read is never the later one, and the steps on both sides of it keep their order.
  const isRead = (step: Candidate) => dueAction(step)!.kind === "reads"
  return steps.flatMap((later, at) => {
    const before = new Set([steps[at - 1], steps.slice(0, at).findLast((step) => !isRead(step))])
    return isRead(later) ? [] : [...before].flatMap((earlier) => orderOf(earlier, later))
  })
}

/** Keeps the few candidates that every correct run satisfies, and says why each of the others is left out. */
export const selectCandidates = (
  sources: ReadonlyArray<Source>,
  found: ReadonlyArray<Candidate>,
  rubrics: boolean,
): Selection => {
  const candidates = behindStops(sources, found.map(inGuides(sources))).filter(({ check }) => check.kind !== "may_end")
  const certain = certainFiles(sources, candidates)
  const sure = candidates.filter(({ doubt, source }) => doubt === undefined && certain.has(source))
  const isOverruled = overruledIn(sources, candidates)
  const asked = new Set(
    candidates
      .filter((one) => !isOverruled(one))
      .flatMap(doing)
      .map(describeAction),
  )
  const delegated = new Set(sources.flatMap((one) => one.delegates).map((one) => one.path))
  const askedElsewhere = new Set(
    [...sure, ...candidates.filter(({ source, misread }) => delegated.has(source) && !misread)]
      .flatMap(doing)
      .map(describeAction),
  )

  // The answer is the entry's own, unless the entry only hands over to one other prompt.
  const answerIn = (file: string | undefined) => {
    const own = sure.filter(({ source }) => source === file)
    const last = own.findLast(({ check }) => check.kind === "does" || categoryOf(check) === "output-contract")
    const final = own.filter(({ check, step }) => categoryOf(check) === "output-contract" && step === last?.step)
    return final.findLast(({ phrase }) => phrase.startsWith("#")) ?? final.at(-1)
  }
  const [{ path, delegates }] = sources as [Source]
  const agents = delegates.filter(({ action }) => action.kind === "spawn")
  const answer = answerIn(path) ?? (agents.length === 1 ? answerIn(agents[0]!.path) : undefined)

  // A command that only starts one skill, which starts no agent, leaves the whole run to it.
  const own = candidates.filter(({ source, misread }) => source === path && !misread).flatMap(doing)
  const [only] = delegates.filter(({ action }) => action.kind === "skill" && own.every((one) => one === action))
  const isAlone = sources
    .find((one) => one.path === only?.path)
    ?.delegates.every(({ action }) => action.kind !== "spawn")
  const wrapped = isAlone && agents.length === 0 ? only?.path : undefined

  const spawned = new Set(
    sources.flatMap((one) => one.delegates.filter(({ action }) => action.kind === "spawn")).map((one) => one.path),
  )
  const isAgents = (file: string) => file !== path && spawned.has(file)

  const stops = sure.some(({ check, source }) => check.kind === "asks" && !isAgents(source))
  const mayFail = new Set(
    sure.flatMap(({ check }) =>
      check.kind === "goes_on" && check.action.kind !== "tool" ? [describeAction(check.action)] : [],
    ),
  )

  const manuals = new Set(
    sources.slice(1).flatMap((one) => (one.text.split("\n").length > LONGEST_ROLE ? [one.path] : [])),
  )
  const byPath = new Map(sources.map((one) => [one.path, one]))
  const isLoaded = ({ text, loads }: Source, action: ToolAct) =>
    action.kind === "reads"
      ? text.includes(`@${action.glob}`)
      : action.kind === "skill" && loads.some((file) => action.names.some((name) => file.endsWith(`/${name}/SKILL.md`)))

  const objection = (candidate: Candidate): string | undefined => {
    const { check, source, doubt } = candidate
    if (doubt !== undefined) return doubt
    if (isOverruled(candidate)) return "it sums up a skill that forbids it"
    if (!certain.has(source)) return "not every run follows all of this file"
    if (!candidate.judged && manuals.has(source)) return "patterns cannot tell what a run follows of so long a file"
    if (source !== path && doing(candidate)[0] === READING) return "reading is a step on the way, not an outcome"
    if (check.kind === "rubric" && !rubrics) return "only a grader can tell; --rubrics adds it"
    // Against a model's reading, a doubtful line counts only in a prompt of its own.
    if (check.kind === "never" && (candidate.judged ? askedElsewhere : asked).has(describeAction(check.action)))
      return "another line of the chain asks for it"
    if (check.kind === "never" && isRespelled(check.action, byPath.get(source)!.text)) return "it is about spelling"
    if (check.kind === "asks" && !check.approval && !candidate.judged) return "the request may already hold the answer"
    if ((check.kind === "asks" || check.kind === "resumes") && isAgents(source)) return "an agent cannot ask the user"
    if (isBan(check) && isAgents(source) && agents.length > 1) return "it binds only one of several agents"
    // What the entry holds back until an approval, it may not have its agents do either.
    const bindsAll =
      source === path ? agents.length === 0 || (check.kind === "waits" && candidate.judged) : source === wrapped
    if (isBan(check) && (check.action.kind === "tool" || "outside" in check.action) && !bindsAll)
      return "other prompts of the chain may use the tool"
    if (doing(candidate).some((action) => isLoaded(byPath.get(source)!, action)))
      return "the file comes with the prompt, so no call reads it"
    if (check.kind === "does" && mayFail.has(describeAction(check.action))) return "the prompt lets it fail"
    if (isSaidOnTheWay(candidate, candidates)) return "it is said before the final answer"
    if (categoryOf(check) === "output-contract" && stops) return "a run may end on its question to the user"
    if (check.kind === "says" && check.text.startsWith('"') && isAgents(source)) return "it is not the final answer"
    if (candidate.judged && check.kind === "says") return isAgents(source) ? "it is not the final answer" : undefined
    return categoryOf(check) === "output-contract" && candidate !== answer ? "it is not the final answer" : undefined
  }

  const kept = new Map<string, Candidate>()
  const skipped: Array<Selection["skipped"][number]> = []
  const counts = new Map<string, Array<Candidate>>()
  const offer = (candidate: Candidate) => {
    const label = describeCheck(candidate.check)
    if (kept.has(label)) return
    const category = categoryOf(candidate.check)
    const isCounted = !candidate.judged && !isBan(candidate.check) && !["asks", "acts"].includes(candidate.check.kind)
    const peers = entryOf(counts, isCounted ? category : candidate.check.kind, () => [])
    const reason =
      objection(candidate) ??
      (peers.length < (isCounted ? MOST[category] : MOST_OF_ANY) ? undefined : `the suite has enough of its kind`)
    if (reason !== undefined) return void skipped.push({ ...candidate, reason })
    peers.push(candidate)
    kept.set(label, candidate)
  }
  const position = new Map(sources.map((source, at) => [source.path, at]))
  const byPlace = (a: Candidate, b: Candidate) => position.get(a.source)! - position.get(b.source)! || a.line - b.line
  // Of two lines that ask for one thing, the numbered step has a place in the order, and the opening has none.
  const late = (candidate: Candidate) => Number(isSummary(candidate))
  candidates.toSorted((a, b) => late(a) - late(b) || rank(a) - rank(b)).forEach(offer)
  ordersAmong([...kept.values()].sort(byPlace), candidates).forEach(offer)
  // Any call that is required by name says as much.
  if ([...kept.values()].some(({ check }) => check.kind === "does")) kept.delete(describeCheck({ kind: "acts" }))
  return {
    kept: behindEndings(sources, [...kept.values()].sort(byPlace), found),
    skipped: skipped.filter(({ check }) => !kept.has(describeCheck(check))).sort(byPlace),
  }
}
