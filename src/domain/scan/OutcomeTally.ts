import { Counter } from "../base/maps.ts"
import { passAtK } from "../statistics/passAtK.ts"
import { PassTally } from "../trace/outcomes.ts"
import type { Spend } from "../trace/run.ts"
import type { Outcomes } from "./report.ts"
import type { ScanRow } from "./row.ts"

/** Sums of fractions leave a trace in the last digits. */
const rounded = (value: number): number => Math.round(value * 1e6) / 1e6

const addTo = (sums: Counter<keyof Spend>, spend: Spend): void => {
  for (const key in spend) sums.add(key as keyof Spend, spend[key as keyof Spend])
}

/** Adds up how runs went, and what they took. */
export class OutcomeTally {
  readonly passes = new PassTally()
  private runs = 0
  private ungraded = 0
  private failed = 0
  /** The runs that record each amount. */
  private readonly recorded = new Counter<keyof Spend>()
  private readonly spent = new Counter<keyof Spend>()
  private readonly spentInVain = new Counter<keyof Spend>()

  add(row: ScanRow): void {
    this.passes.add(row)
    if (row.status === "read" || row.is_trial) this.runs++
    if (row.status === "read" && !row.is_trial) this.ungraded++
    for (const key in row.spend) this.recorded.add(key as keyof Spend)
    addTo(this.spent, row.spend)
    if ((row.whole_trial ?? row).passed !== false) return
    this.failed++
    addTo(this.spentInVain, row.spend)
  }

  /** How many trials every task has. Where some task was tried only once, how many the middle one has. */
  usualTries(): number {
    const tries = [...this.passes.tasks.values()].map(({ of }) => of).sort((a, b) => a - b)
    return tries[tries[0] === 1 ? (tries.length - 1) >> 1 : 0] ?? 0
  }

  /** With a `k` above 1, it has pass@k. */
  totals(k = 0): Outcomes {
    const counts = this.passes.totals()
    const isGraded = counts.pass_rate !== null
    const amount = (key: keyof Spend) => (this.spent.has(key) ? rounded(this.spent.get(key)!) : null)
    const recording = (key: keyof Spend) => this.recorded.get(key) ?? 0
    // What failed trials did not record is unknown, and not nothing.
    const isKnownInVain = (key: keyof Spend) => isGraded && (this.failed === 0 ? this.spent : this.spentInVain).has(key)
    const share = (...keys: ReadonlyArray<keyof Spend>) => {
      const within = (sums: Counter<keyof Spend>) => keys.reduce((total, key) => total + (sums.get(key) ?? 0), 0)
      return keys.some(isKnownInVain) && within(this.spent) > 0 ? within(this.spentInVain) / within(this.spent) : null
    }
    const pass_at_k = isGraded && k > 1 ? passAtK([...this.passes.tasks.values()], k) : undefined
    return {
      runs: this.runs,
      ungraded: this.ungraded,
      task_count: this.passes.taskCount(),
      ...counts,
      ...(pass_at_k && { pass_at_k }),
      cost_usd: amount("cost_usd"),
      costed_runs: recording("cost_usd"),
      runs_with_tokens: Math.max(recording("input_tokens"), recording("output_tokens")),
      timed_runs: recording("seconds"),
      failed_cost_usd: isKnownInVain("cost_usd") ? rounded(this.spentInVain.get("cost_usd") ?? 0) : null,
      input_tokens: amount("input_tokens"),
      cached_tokens: amount("cached_tokens"),
      output_tokens: amount("output_tokens"),
      seconds: amount("seconds"),
      failed_share: { cost: share("cost_usd"), tokens: share("input_tokens", "output_tokens"), time: share("seconds") },
    }
  }
}
