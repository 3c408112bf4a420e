import { counted, number, some } from "../../base/counting.ts"
import {
  type Allowance,
  allowedOf,
  type Gate,
  type GateStatus,
  makeGate,
  NONE_ALLOWED,
  settlingText,
  statusBetween,
} from "../../base/gates.ts"
import { worded } from "../../base/worded.ts"
import { isWorseAlone, type RateChange } from "../../statistics/compareRates.ts"
import { changeText, couldMissText } from "../../statistics/rateText.ts"
import type { Comparison, ItemChange } from "./schema.ts"

/** The least share of the baseline's tasks that a comparison needs. */
const LEAST_TASKS_PERCENT = 80

const TOO_FEW =
  "So few runs are decided on both sides that chance could explain even a change in all of them. Run more tasks, or each more often."

const PASS_RATE = "the pass rate"
const SHOWN = 3
const SIDES = ["before", "after"] as const

const isSurelyWorse = ({ verdict, could_clear }: RateChange): boolean => verdict === "worse" && !could_clear

/** What a rate, or an item that differs, makes of the gate where no unknown run is allowed. */
export const statusOfChange = (change: ItemChange | RateChange): GateStatus =>
  "verdict" in change
    ? statusBetween({ atWorst: change.verdict === "no_worse", atBest: !isSurelyWorse(change) })
    : statusBetween({ atWorst: change.change === "added", atBest: true })

/** What to say if a side has no reward at all, from the advice for each side that has none. */
export const noRewardsText = (earlier: string | undefined, later: string | undefined): string | undefined => {
  const which = earlier && later ? "" : earlier ? "earlier " : "later "
  const repair = later ?? earlier
  return repair && `No ${which}trial has a reward that can be read, so the pass rate cannot be compared. ${repair}`
}

/** What the caller knows of the runs, besides their counts. */
export interface Circumstances {
  /** Why the rules of some items prove nothing in any run. */
  readonly blind?: Iterable<string>
  /** Takes the place of the advice on unknown runs, which names options of `coverage`. */
  readonly repair?: string | undefined
  /** Says where the rewards are to be found, if no trial of some side has one. An allowance would not mend that. */
  readonly noRewards?: string | undefined
  /** A condition left later runs out, so a task that is absent may well have run. */
  readonly isFiltered?: boolean
}

/** Why the comparison is too narrow for a pass, whatever the unknown runs hold. */
const gapsIn = (comparison: Comparison, isFiltered: boolean): Array<string> => {
  const { baseline, baseline_task_count: all, shared_task_count: shared, changes, reward_changed } = comparison
  if (shared === 0) return [`No task is shared with ${baseline}, so nothing can be compared.`]
  const {
    judged_on_one_side: judgedOnce = [],
    left_over_jobs: leftOver = [],
    repeated_runs: repeated,
    doubled_runs: doubled,
    renamed_rewards: renamed,
  } = comparison
  const altered = [
    ...changes.flatMap(({ name, change }) =>
      change === "changed" && !judgedOnce.includes(name) ? name : change === "removed" ? `${name} (removed)` : [],
    ),
    ...(reward_changed ? [PASS_RATE] : []),
  ]
  const [state, widen] = isFiltered
    ? ["are among the chosen runs", worded`Widen --where, or run any that are missing.`]
    : ["ran again", "Run the others too."]
  const few = `Only ${number(shared)} of the baseline's ${counted(all, "task")} ${state}, and ${LEAST_TASKS_PERCENT}% are needed. ${widen}`
  const orWording = comparison.bound_to_wording
    ? ", or only its wording, which a baseline of 0.1.0 cannot tell apart"
    : ""
  const stale = worded`What decides ${some(altered)} has changed${orWording}. Measure the baseline's runs again with --save-baseline.`
  const unjudged = worded`Only one side was judged for breaches of ${some(judgedOnce)}. Measure both with --judge --exhaustive, or with --judgments.`
  const thinned = `Jobs of the baseline (${some(leftOver, SHOWN)}) are counted with new ones, which thins out any change. Name only the new jobs.`
  const again =
    repeated === null
      ? worded`The baseline does not list its runs, and they may all be among these, which are more. Measure the baseline's runs again with --save-baseline.`
      : `The baseline already counted ${counted(repeated ?? 0, "run")} of these, or more, which thins out any change. Name only the new runs. If these are new, have each trace record its own id or time.`
  return [
    ...(leftOver.length > 0 ? [thinned] : repeated === undefined ? [] : [again]),
    ...(doubled
      ? [
          `Copies of trials are counted as further ones: ${number(doubled.before)} before, ${number(doubled.after)} now. Give each trial once.`,
        ]
      : []),
    ...(shared * 100 < all * LEAST_TASKS_PERCENT ? [few] : []),
    ...(altered.length > 0 ? [stale] : []),
    ...(renamed
      ? [
          `The reward was named ${some(renamed.before)}, and is now named ${some(renamed.after)}, so the pass rate cannot be compared. If they measure the same, list both under \`reward.path\`, and measure both sides again.`,
        ]
      : []),
    ...(judgedOnce.length > 0 ? [unjudged] : []),
  ]
}

/**
 * Fails on a rate that is worse than chance explains with every unknown run at its best, and passes if none is with each
 * at its worst. Where `maxUnclear` covers the runs that leave the doubt on each side, the known runs decide.
 */
export const baselineGate = (
  comparison: Comparison,
  maxUnclear: Allowance = NONE_ALLOWED,
  { blind = [], repair, noRewards, isFiltered = false }: Circumstances = {},
): Gate => {
  const { changes, pass_rate, runs, shared_task_count: shared, measured_task_count: measured } = comparison
  const rates = [
    ...(pass_rate ? [{ ...pass_rate, what: PASS_RATE }] : []),
    ...changes.flatMap((change) =>
      "measure" in change ? { ...change, what: `${change.measure} of ${change.name}` } : [],
    ),
  ]
  const listed = (chosen: typeof rates) => {
    const texts = chosen.map((rate) => `${rate.what}: ${changeText(rate)}`)
    return [...texts.slice(0, SHOWN), ...(texts.length > SHOWN ? [`and ${texts.length - SHOWN} more`] : [])].join("; ")
  }

  const worse = rates.filter(({ verdict }) => verdict === "worse")
  // No other rate can bring a pass once one is worse.
  const unclear = worse.length > 0 ? worse : rates.filter(({ verdict }) => verdict === "unclear")
  const isThin = measured * 100 < comparison.baseline_task_count * LEAST_TASKS_PERCENT
  const sides = SIDES.map((side) => {
    const { measured: seen, unseen, unplaced, undecided } = runs[side]
    // A rate without unknown runs can be in doubt too, since its threshold depends on how many others vary.
    const behind = (rate: RateChange) => (rate.before.unknown + rate.after.unknown > 0 ? rate[side].unknown : undecided)
    const unknown = unplaced + Math.max(isThin ? unseen : 0, ...unclear.map(behind))
    return { unknown, isAllowed: unknown <= allowedOf(maxUnclear, seen + unseen + unplaced) }
  })
  const unknown = Math.max(...sides.map((side) => side.unknown))
  const gaps = [
    ...gapsIn(comparison, isFiltered),
    ...Array.from(blind, (reason) => `A rate cannot be compared, since ${reason}.`),
  ]
  const isAllowed = sides.every((side) => side.isAllowed)
  // A test that even the worst result might not fail is no evidence, whatever is allowed.
  const couldFail = comparison.could_miss[0] < 1
  const status = statusBetween({
    atBest: !worse.some((rate) => isAllowed || isSurelyWorse(rate)),
    atWorst: worse.length === 0 && couldFail && gaps.length === 0 && isAllowed,
  })

  const unplaced = runs.before.unplaced + runs.after.unplaced
  // A run in which an item is undecided would be so again.
  const lacksRuns =
    unplaced + runs.before.unseen + runs.after.unseen > 0 || unclear.some(({ what }) => what === PASS_RATE)
  const isUnasked = changes.some((change) => change.change === "not_asked")
  const advice = [
    ...(lacksRuns || unclear.length === 0 ? ["Run them again."] : []),
    ...(isUnasked
      ? [worded`Have ${lacksRuns ? "those with a trace" : "them"} judged, with --judge --exhaustive.`]
      : unclear.length > 0
        ? [worded`--explain ITEM shows why a run is undecided.`]
        : []),
  ]
  const doubts = [
    unclear.length > 0 && `Unknown runs could hide a change for the worse in ${listed(unclear)}.`,
    isThin && `Only ${number(measured)} of the ${counted(shared, "shared task")} have a trace on both sides.`,
    unplaced > 0 &&
      `Runs that are missing, unreadable or without a task, and cannot be paired: ${number(runs.before.unplaced)} before, ${number(runs.after.unplaced)} now.`,
    repair ?? advice.join(" "),
    couldFail ? settlingText(unknown) : TOO_FEW,
  ]
  const unmatched = [
    ...(pass_rate ? [] : [PASS_RATE]),
    ...(comparison.other_task_count ? [counted(comparison.other_task_count, "other task")] : []),
    ...changes.flatMap(({ name, change }) => (change === "added" ? name : [])),
  ]
  const untold = rates.flatMap(({ difference, what }) => (difference === null ? what : []))
  const absent = comparison.baseline_task_count - shared
  const lacksRewards = noRewards !== undefined && pass_rate?.verdict === "unclear"
  const worseSoFar = [
    `The known runs are worse than chance explains: ${listed(worse)}. ${counted(unknown, "unknown run")} could clear that.`,
    repair ?? advice.join(" "),
  ]
  const undecided = gaps.length > 0 ? gaps : lacksRewards ? [noRewards] : unknown > 0 ? doubts : [TOO_FEW]
  const leads = rates.filter(isWorseAlone)
  const sentences = {
    failed: [`Worse than chance explains: ${listed(worse)}.`],
    inconclusive:
      worse.length > 0 ? [...worseSoFar, worded`With --max-unclear ${String(unknown)} it fails.`, ...gaps] : undecided,
    passed: [
      `Nothing is worse than chance explains, on ${counted(shared, "task")}.`,
      couldMissText(comparison.could_miss),
      leads.length > 0 &&
        `Chance explains these only because several rates are tested, so run more to be sure: ${listed(leads)}.`,
      untold.length > 0 && `Decided in no task on both sides, and so not compared: ${some(untold)}.`,
      absent > 0 &&
        `${number(absent)} of the baseline's tasks ${isFiltered ? worded`are not among the runs that --where chose` : "did not run again"}.`,
      unmatched.length > 0 && `Not in the baseline, and so not compared: ${some(unmatched)}.`,
      !pass_rate && noRewards,
      unknown > 0 && worded`--max-unclear allows ${counted(unknown, "unknown run")}.`,
    ],
  }[status]
  const settledBy = worse.length === 0 && undecided === doubts && couldFail ? unknown : undefined
  return makeGate("baseline", status, sentences.filter(Boolean).join(" "), unknown > 0, settledBy)
}
