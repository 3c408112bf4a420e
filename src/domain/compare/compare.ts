// The baseline's test on two sets of runs, with the detectors' rates beside those of the items.
import { counted, sum } from "../base/counting.ts"
import type { Allowance } from "../base/gates.ts"
import { byCodePoint } from "../base/text.ts"
import { compareSnapshots, countsUnder, type NamedRate } from "../coverage/analysis/baseline.ts"
import { baselineGate, noRewardsText } from "../coverage/analysis/baselineGate.ts"
import { rewardDigest, type Yardstick } from "../coverage/analysis/definitions.ts"
import { NO_TASK, type Snapshot } from "../coverage/analysis/snapshot.ts"
import type { BlindDetectors } from "../scan/BlindDetectors.ts"
import type { RewardHints } from "../scan/RewardHints.ts"
import { SEVERITIES } from "../settings/chooseDetectors.ts"
import type { Detector } from "../settings/detectors.ts"
import { compareRates, type KnownRate } from "../statistics/compareRates.ts"
import type { RunComparison, Spent } from "./report.ts"
import type { SideTally, SpendKey, TaskRuns } from "./SideTally.ts"

/** All that is known of one set of runs. `blind` says why the rules of some items prove nothing in it. */
export interface ComparedSide {
  readonly runs: SideTally
  readonly rewards: RewardHints
  readonly snapshot: Snapshot
  readonly blind: ReadonlyArray<string>
  readonly blindDetectors: BlindDetectors
}

/** What the sides are held to. */
export interface Terms {
  readonly name: string
  readonly yardstick: Yardstick
  readonly detectors: ReadonlyArray<Detector>
  /** The gate holds the detectors of this severity or a worse one. */
  readonly severity: Detector["severity"]
  readonly maxUnclear: Allowance
  /** How many runs are on both sides. With any, the gate does not pass. */
  readonly copied: number
  /** A condition left later runs out. */
  readonly isFiltered: boolean
}

interface SharedTask {
  readonly task: string
  readonly before: TaskRuns
  readonly after: TaskRuns
}

/** What to do about the runs that leave the gate inconclusive. */
const repairFor = (rates: ReadonlyArray<{ readonly measure: string; readonly verdict: string }>): string => {
  const unclear = rates.filter(({ verdict }) => verdict === "unclear")
  if (unclear.length === 0) return "Run them again."
  return unclear.some(({ measure }) => measure === "detections")
    ? "`probative scan --rows FILE` says why a detector cannot tell."
    : "`probative coverage --explain ITEM` says why a run is undecided."
}

const shareOf = ({ count, of }: KnownRate): number => count / of

/** A side to which `scan` gives no pass rate has none here. */
const passRateOf = ({ runs }: ComparedSide, rate: KnownRate | undefined): number | null =>
  rate === undefined || rate.of === 0 || runs.passes.totals().pass_rate === null
    ? null
    : rate.count / (rate.of + rate.unknown)

const movedTasks = (shared: ReadonlyArray<SharedTask>): Pick<RunComparison["tasks"], "better" | "worse" | "moved"> => {
  const rise = ({ before, after }: Record<"before" | "after", KnownRate>) => shareOf(after) - shareOf(before)
  const moved = shared
    .map(({ task, before, after }) => ({ task, before: before.passes, after: after.passes }))
    .filter((one) => one.task !== NO_TASK && one.before.of > 0 && one.after.of > 0 && rise(one) !== 0)
    .sort((a, b) => Math.abs(rise(b)) - Math.abs(rise(a)))
  const named = (sign: number) => moved.filter((one) => Math.sign(rise(one)) === sign).map(({ task }) => task)
  return { better: named(1), worse: named(-1), moved }
}

const spending = (shared: ReadonlyArray<SharedTask>, key: SpendKey) => {
  const paired = shared.filter(({ before, after }) => before.spent(key).runs > 0 && after.spent(key).runs > 0)
  const of = (side: "before" | "after"): Spent => {
    const all = shared.map((task) => task[side].spent(key))
    const run_count = sum(all.map(({ runs }) => runs))
    const means = paired.map((task) => task[side].spent(key)).map(({ total, runs }) => total / runs)
    return {
      total: run_count === 0 ? null : sum(all.map(({ total }) => total)),
      run_count,
      per_run: means.length === 0 ? null : sum(means) / means.length,
    }
  }
  return { before: of("before"), after: of("after") }
}

/** The figures of a comparison, and what the gate makes of them. */
export const compareSides = (before: ComparedSide, after: ComparedSide, terms: Terms) => {
  const { yardstick, detectors } = terms
  const shared = [...before.runs.tasks.keys()]
    .filter((task) => after.runs.tasks.has(task))
    .sort(byCodePoint)
    .map((task): SharedTask => ({ task, before: before.runs.tasks.get(task)!, after: after.runs.tasks.get(task)! }))

  const limits = new Map(Object.entries(yardstick.settings.limits?.detectors ?? {}))
  const rateOf = ({ id }: Detector): NamedRate => {
    const counts = countsUnder(limits.get(id))
    const tasks = () =>
      shared.flatMap((one) =>
        counts(one.task) ? { before: one.before.detections(id), after: one.after.detections(id) } : [],
      )
    return { name: id, measure: "detections", rate: { worse: "rise", tasks } }
  }
  const isHeld = ({ severity }: Detector) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(terms.severity)
  const [held, shown] = [detectors.filter(isHeld), detectors.filter((detector) => !isHeld(detector))]

  // Trials that have all lost their rewards have a pass rate that is unknown, and not none.
  const hasTrials = before.runs.hasTrials || after.runs.hasTrials
  const earlier = hasTrials ? { ...before.snapshot, reward: rewardDigest(yardstick.settings.reward) } : before.snapshot
  const { comparison, rates } = compareSnapshots(terms.name, earlier, after.snapshot, yardstick, held.map(rateOf))
  const detections = [
    ...rates.flatMap(({ name: _, measure, ...rate }) => (measure === "detections" ? rate : [])),
    ...compareRates(shown.map((detector) => rateOf(detector).rate)),
  ]
  // A name that only one side has is known.
  const blindBefore = before.blindDetectors.among(held)
  const blindOnBoth = [...after.blindDetectors.among(held)].flatMap(([id, why]) => (blindBefore.has(id) ? why : []))
  const overlap = terms.copied > 0 ? [`the two sides have ${counted(terms.copied, "run")} in common`] : []
  const blind = new Set([...overlap, ...before.blind, ...after.blind, ...blindOnBoth])
  const gate = baselineGate(comparison, terms.maxUnclear, {
    blind,
    repair: repairFor(rates),
    noRewards: noRewardsText(before.rewards.repair(), after.rewards.repair()),
    isFiltered: terms.isFiltered,
  })
  const test = comparison.pass_rate
  const passRates = { before: passRateOf(before, test?.before), after: passRateOf(after, test?.after) }
  const change = passRates.before === null || passRates.after === null ? null : test
  // Trials that have lost the names of their tasks are no further task.
  const strays = (side: ComparedSide) => (side.snapshot.unlabelled ? 1 : 0)
  const taskCount = (side: ComparedSide) => side.runs.tasks.size - strays(side)
  const sharedCount = shared.filter(({ task }) => task !== NO_TASK || strays(before) + strays(after) === 0).length

  return {
    assessment: { ...gate, name: "compare" },
    pass_rate: {
      ...passRates,
      difference: change?.difference ?? null,
      interval: change?.interval ?? null,
      test,
    },
    tasks: {
      shared: sharedCount,
      only_before: taskCount(before) - sharedCount,
      only_after: taskCount(after) - sharedCount,
      ...movedTasks(shared),
    },
    spend: {
      cost_usd: spending(shared, "cost_usd"),
      input_tokens: spending(shared, "input_tokens"),
      output_tokens: spending(shared, "output_tokens"),
      seconds: spending(shared, "seconds"),
    },
    detectors: [...held, ...shown].map(({ id, severity }, at) => ({
      id,
      severity,
      held: at < held.length,
      ...detections[at]!,
    })),
    items: rates.flatMap(({ measure, ...rate }) => (measure === "detections" ? [] : { ...rate, measure })),
    changes: comparison.changes,
  } satisfies Partial<RunComparison>
}
