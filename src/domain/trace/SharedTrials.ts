import { entryOf } from "../base/maps.ts"
import { UNREAD_FORMAT } from "./formats/unread.ts"
import type { Run, RunLabels, Spend } from "./run.ts"
import { type Reading, type RunSource, runsOf, trialOf } from "./source.ts"

interface Shared {
  /** The file of each run. */
  sources: Array<RunSource>
  /** What the trial's result records. */
  recorded?: Spend
  /** The first file in a format that is not read. */
  unread?: string
  isBegun?: boolean
}

type Share = Pick<Run, "spend" | "whole_trial">

/** A harness may write such a file for each turn, so their number says nothing of that of the runs. */
const isUnread = ({ trial }: RunSource, reading: Reading<unknown>): boolean =>
  reading.status === "unreadable" &&
  reading.finding.id === UNREAD_FORMAT &&
  (trial?.result !== undefined || trial?.lostResult === true)

/**
 * A trial without agent/trajectory.json may hold many runs, readable or not. Like the steps of a trial they count once
 * in a pass rate, and what the trial's result records as spent stands on the first of them.
 */
export class SharedTrials {
  private readonly trials = new Map<string, Shared>()
  private readonly isPart: (source: RunSource) => boolean

  constructor(isPart: (source: RunSource) => boolean) {
    this.isPart = isPart
  }

  /** Takes every reading, before any is asked about. */
  offer(source: RunSource, reading: Reading<unknown>): void {
    const key = trialOf(source)
    if (key === undefined) return
    const trial = entryOf(this.trials, key, (): Shared => ({ sources: [] }))
    if (isUnread(source, reading) && (trial.unread ??= source.real) !== source.real) return
    if (reading.status === "without_trace") trial.recorded = reading.spend ?? {}
    else if (reading.status === "unreadable") trial.sources.push(source)
    else runsOf(reading).forEach(() => trial.sources.push(source))
  }

  /** Whether another file of its trial stands for it. */
  isSpokenFor(source: RunSource, reading: Reading<unknown>): boolean {
    return isUnread(source, reading) && (this.trials.get(trialOf(source)!)?.unread ?? source.real) !== source.real
  }

  /** What takes the place of a run's own figures. Ask once for each run. */
  shareOf(source: RunSource, labels: RunLabels, own: Share): Share | undefined {
    const { trial } = source
    // Without a result, a record that has its own outcome is a trial by itself.
    if (trial === undefined || (trial.result === undefined && (!trial.lostResult || labels.has_result)))
      return undefined
    const shared = this.trials.get(trialOf(source)!)
    if (shared === undefined) return undefined
    const isFirst = !shared.isBegun
    if (isFirst) Object.assign(shared, { isBegun: true, sources: shared.sources.filter((one) => !this.isPart(one)) })
    if (shared.sources.length < 2) return undefined
    const whole_trial = own.whole_trial ?? { id: trial.folder, reward: labels.reward, exception: labels.exception }
    if (isFirst || trial.result === undefined) return { whole_trial }
    const counted = Object.keys(shared.recorded ?? own.spend ?? {}).map((key) => [key, 0])
    return { whole_trial, spend: { ...own.spend, ...Object.fromEntries(counted) } }
  }
}
