import { Counter, entryOf } from "../base/maps.ts"
import { NO_TASK } from "../coverage/analysis/snapshot.ts"
import type { ScanRow } from "../scan/row.ts"
import type { KnownRate } from "../statistics/compareRates.ts"
import { PassTally } from "../trace/outcomes.ts"

export const SPEND_KEYS = ["cost_usd", "input_tokens", "output_tokens", "seconds"] as const
export type SpendKey = (typeof SPEND_KEYS)[number]

/** One task's runs on one side. */
export class TaskRuns {
  private read = 0
  private unseen = 0
  readonly passes = { count: 0, of: 0, unknown: 0 }
  /** Under `fired ID` and `unclear ID`, and for what was spent under `total KEY` and `runs KEY`. */
  private readonly counts = new Counter()

  /** Takes a trial once, however many steps it has. */
  addTrial({ is_trial, ...row }: ScanRow): void {
    const { passed } = row.whole_trial ?? row
    if (passed !== null) {
      this.passes.of++
      if (passed) this.passes.count++
    } else if (is_trial) this.passes.unknown++
  }

  addRun({ status, detectors = {}, spend, whole_trial }: ScanRow): void {
    this[status === "read" ? "read" : "unseen"]++
    for (const [id, detection] of Object.entries(detectors)) this.counts.add(`${detection.status} ${id}`)
    for (const key of SPEND_KEYS) {
      // A run has 0 where another run of its trial carries the trial's whole amount.
      if (spend[key] === undefined || (whole_trial && spend[key] === 0)) continue
      this.counts.add(`total ${key}`, spend[key])
      this.counts.add(`runs ${key}`)
    }
  }

  private count(key: string): number {
    return this.counts.get(key) ?? 0
  }

  /** How often a detector fired. It may have in any run that could not be seen. */
  detections(id: string): KnownRate {
    const unclear = this.count(`unclear ${id}`)
    return { count: this.count(`fired ${id}`), of: this.read - unclear, unknown: unclear + this.unseen }
  }

  spent(key: SpendKey): { readonly total: number; readonly runs: number } {
    return { total: this.count(`total ${key}`), runs: this.count(`runs ${key}`) }
  }
}

/** Counts one side's runs by task. */
export class SideTally {
  readonly tasks = new Map<string, TaskRuns>()
  readonly passes = new PassTally()
  /** Whether some run should have a result. */
  hasTrials = false
  private readonly stepped = new Set<string>()

  add(row: ScanRow): void {
    this.passes.add(row)
    this.hasTrials ||= row.is_trial || row.passed !== null
    // The baseline's test counts these apart, as runs that cannot be paired.
    if (row.status !== "read" && row.task === null) return
    const task = entryOf(this.tasks, row.task ?? NO_TASK, () => new TaskRuns())
    task.addRun(row)
    if (!row.whole_trial || this.stepped.size < this.stepped.add(row.whole_trial.path).size) task.addTrial(row)
  }
}
