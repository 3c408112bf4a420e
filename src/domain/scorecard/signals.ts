import type { Place } from "../base/finding.ts"
import { and, NO, or, type Truth, truthOf, UNCLEAR, YES } from "../matcher/truth.ts"
import type { Signal } from "./report.ts"
import { type Handover, tallyOf } from "./reuse.ts"
import type { GitFacts, RecordFacts, Sources, TracedRun, WorkspaceFacts } from "./sources.ts"

/** Evidence that is missing. */
export type Lack = "traces" | "sessions" | "workspace" | "history" | "records"

/** Whether something holds, and the signals that say so. */
export interface Inference {
  readonly truth: Truth
  readonly signals: ReadonlyArray<Signal>
  /** What could settle it, while it is unknown. */
  readonly lacks: ReadonlyArray<Lack>
}

/** What the sources say about one question: the anchors 0.25 to 1, and the probes a to d with their limits. */
export interface Derivation {
  readonly anchors: readonly [Inference, Inference, Inference, Inference]
  readonly probes: ReadonlyArray<readonly [claim: Inference, limit?: string]>
}

export const MAX_PLACES = 5

export const statusOf = (truth: Truth): Signal["status"] => (truth === YES ? "met" : truth === NO ? "unmet" : "unknown")

/** One signal. What it lacks makes it unknown, and `undefined` does where no source could tell. */
export const signal = (
  met: boolean | Lack | undefined,
  statement: string,
  places: ReadonlyArray<Place> = [],
): Inference => {
  const truth = typeof met === "boolean" ? truthOf(met) : UNCLEAR
  const signals = [{ status: statusOf(truth), statement, places: places.slice(0, MAX_PLACES) }]
  return { truth, signals, lacks: typeof met === "string" ? [met] : [] }
}

const joined = (truth: Truth, claims: ReadonlyArray<Inference>): Inference => ({
  truth,
  signals: claims.flatMap(({ signals }) => signals),
  lacks: truth === UNCLEAR ? claims.flatMap(({ lacks }) => lacks) : [],
})

export const allOf = (...claims: ReadonlyArray<Inference>): Inference =>
  joined(
    claims.reduce<Truth>((all, { truth }) => and(all, truth), YES),
    claims,
  )

/** Once one way holds, the others are beside the point and are not cited. */
export const anyOf = (...claims: ReadonlyArray<Inference>): Inference => {
  const truth = claims.reduce<Truth>((any, claim) => or(any, claim.truth), NO)
  return joined(truth, truth === YES ? claims.filter((claim) => claim.truth === YES) : claims)
}

/** For what the sources can show but not refute: it is false only where `ground`, which it needs, is false. */
export const needing = (ground: Inference, claim: Inference): Inference =>
  claim.truth === YES ? claim : ground.truth === NO ? ground : { ...claim, truth: UNCLEAR }

/** What a source showed. With `total`, `least` is a share of it. `count` is the number of places unless given. */
interface Tally {
  readonly places: ReadonlyArray<Place>
  readonly count?: number
  readonly total?: number
  readonly least?: number
  /** The source is too small or too patchy for a shortfall to mean anything. */
  readonly partial?: boolean
}

const judge = (what: string, searched: ReadonlyArray<Place>, tally: Tally, lack?: Lack): Inference => {
  const { places, count = places.length, total, least = 1, partial } = tally
  if (total === 0) return signal(lack === "history" ? "traces" : lack, `${what}: nothing to count`)
  const met = (total === undefined ? count : count / total) >= least
  const figure = total === undefined ? `${count}` : `${count} of ${total}`
  const needed = total !== undefined ? ` (needs ${+(least * 100).toFixed(2)}%)` : least > 1 ? ` (needs ${least})` : ""
  const doubt = !met && partial ? ", from too little to tell" : ""
  return signal(doubt ? lack : met, `${what}: ${figure}${needed}${doubt}`, places.length > 0 ? places : searched)
}

export const placesOf = (runs: ReadonlyArray<TracedRun>): Array<Place> => runs.map(({ path }) => ({ file: path }))

export const filesOf = (items: ReadonlyArray<{ readonly file: string }>): Array<Place> =>
  items.map(({ file }) => ({ file }))

export const sumOf = <A>(items: ReadonlyArray<A>, count: (item: A) => number): number =>
  items.reduce((sum, item) => sum + count(item), 0)

/** Ways to count something in each source. An absent source gives an unknown, and a count of none cites where it looked. */
export const counters = ({ workspace, git, traces, records }: Sources) => {
  const unseen = traces !== undefined && traces.unseen > 0
  const distinct = traces?.runs.filter(({ isRepeat }) => !isRepeat) ?? []
  /** For what the unseen runs could refute, once they are taken to meet no signal. */
  const refutable = (what: string): Inference | undefined =>
    traces?.atWorst ? signal(unseen && "sessions", `${what}: not all runs can be seen`) : undefined
  const inTraces = (what: string, tally: (runs: ReadonlyArray<TracedRun>) => Tally): Inference => {
    if (!traces?.runs.length) return refutable(what) ?? signal("traces", `${what}: no traces`)
    const counted = tally(traces.runs)
    // With them any share may fall short, and runs that are now too few to tell may be enough.
    const doubted = counted.total !== undefined && refutable(what)
    if (doubted) return doubted
    const partial = (counted.partial && !traces.atWorst) || (unseen && counted.total === undefined)
    const searched = traces.paths.map((file) => ({ file }))
    const given = judge(what, searched, { ...counted, partial }, "sessions")
    if (distinct.length === traces.runs.length || given.truth === UNCLEAR) return given
    // Runs that are alike may be copies or reruns, so a signal must hold either way.
    const once = judge(what, searched, { ...tally(distinct), partial }, "sessions")
    return once.truth === given.truth
      ? given
      : signal("sessions", `${given.signals[0]!.statement}, but not so if runs that are alike count once`, searched)
  }
  /** For what needs an order: only runs with a timestamp take part. */
  const overTime = (what: string, tally: (runs: ReadonlyArray<TracedRun>) => Tally): Inference =>
    inTraces(what, (runs) => {
      const timed = runs.filter(({ time }) => time !== null)
      return { partial: timed.length < Math.max(2, runs.length), ...tally(timed) }
    })
  const inWorkspace = (what: string, tally: (facts: WorkspaceFacts) => Tally): Inference =>
    workspace
      ? judge(what, [{ file: workspace.target }], tally(workspace))
      : signal("workspace", `${what}: no workspace`)
  const isIsolated = !workspace && !records && (traces?.runs.every(({ trial }) => trial !== null) ?? false)
  return {
    /** Trials are all that is named. */
    isIsolated,
    refutable,
    inTraces,
    overTime,
    inWorkspace,
    /** The stores from which one run's write reached a later run. A run that used none needs no place in time. */
    handedOver: (what: string, test: (handover: Handover) => boolean): Inference =>
      inTraces(what, (runs) => ({
        ...tallyOf(traces!.handovers.filter(test)),
        partial: runs.length < 2 || runs.some(({ time, accesses }) => time === null && accesses.length > 0),
      })),
    /** Trials start afresh, so what they do not show did not carry over. */
    unlessIsolated: (shown: Inference, ...others: ReadonlyArray<Inference>): Inference =>
      isIsolated ? shown : anyOf(shown, ...others),
    inHistory: (what: string, tally: (facts: GitFacts) => Tally): Inference =>
      workspace && git
        ? judge(what, [{ file: workspace.target }], { partial: git.shallow && !git.atWorst, ...tally(git) }, "history")
        : signal(workspace ? "history" : "workspace", `${what}: no history`),
    inRecords: (what: string, tally: (facts: RecordFacts) => Tally): Inference =>
      records?.sessions.length
        ? judge(what, [{ file: records.folder }], tally(records), "records")
        : signal("records", `${what}: no session records`),
    /** A check of AgentFS. Having had nothing to judge, it has not failed, but neither has it passed. */
    check: (id: string, wanted: "passes" | "does not warn" | "does not fail"): Inference => {
      const what = `Workspace check ${id} ${wanted}`
      if (!workspace) return signal("workspace", `${what}: no workspace`)
      const check = workspace.checks.find((result) => result.id === id)
      // Its log and indexes mean nothing in a repository that never adopted them.
      if (!check || !workspace.isAgentFs) return allOf()
      const na = wanted !== "passes" || undefined
      const hidden = git?.atWorst ? false : ("history" as const)
      const met = { pass: true, warn: wanted === "does not fail", fail: false, na, not_run: hidden }
      const places = check.findings.flatMap(({ place }) => place ?? [])
      const cited = places.length > 0 ? places : [{ file: workspace.target }]
      return signal(met[check.status], `${what}: ${check.status === "na" ? check.summary : check.status}`, cited)
    },
  }
}
