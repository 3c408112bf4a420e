// How a set of trials went. `scan` and `traces stats` count with the same denominator.
import * as Schema from "effect/Schema"
import { entryOf } from "../base/maps.ts"
import { Count, type Named } from "../base/schemas.ts"
import { type Rate, rateInterval } from "../statistics/rate.ts"
import type { Outcome } from "./accounting.ts"
import { didPass, RunLabels, type TrialEnd } from "./run.ts"

/** An outcome that stands for a run, seen or not. */
export type Trialled<A> = Exclude<Outcome<A>, { status: "other_file" | "excluded" }>

export const isTrialled = <A>(outcome: Outcome<A>): outcome is Trialled<A> =>
  outcome.status !== "other_file" && outcome.status !== "excluded"

export const labelsOf = (outcome: Trialled<unknown>): RunLabels =>
  outcome.status === "read" ? outcome.run : outcome.labels

/** The labels by which a run is chosen, and grouped for a pass rate. The steps of a trial stay together, under its own end. */
export const underTrial = <Labels extends RunLabels>(labels: Labels, whole: TrialEnd | undefined): Labels =>
  whole ? { ...labels, reward: whole.reward, exception: whole.exception } : labels

export const trialLabelsOf = (outcome: Trialled<unknown>): RunLabels =>
  underTrial(labelsOf(outcome), (outcome.status === "read" ? outcome.run : outcome).whole_trial)

/** How one run counts in a pass rate. */
export const Grade = Schema.Struct({
  /**
   * Whether it counts. A trial that has lost its result does. A session that nobody graded does not, and nor does a
   * trial that is not there, which may never have started, or a named folder that holds no run.
   */
  is_trial: Schema.Boolean,
  /** `null` when that is not known. */
  passed: Schema.NullOr(Schema.Boolean),
  /** For one step of a multi-step trial: the whole trial, which counts once. Once converted, its id is its `path`. */
  whole_trial: Schema.optionalKey(
    Schema.Struct({ path: Schema.String, reward: RunLabels.fields.reward, passed: Schema.NullOr(Schema.Boolean) }),
  ),
})
export type Grade = Named<typeof Grade>

export const gradeOf = (outcome: Trialled<unknown>, passMark?: number): Grade => {
  const labels = labelsOf(outcome)
  const [trial, whole] =
    outcome.status === "read" ? [outcome.source.trial, outcome.run.whole_trial] : [outcome.trial, outcome.whole_trial]
  const path = trial?.step === undefined ? whole?.id : trial.folder
  const end = whole ?? labels
  const reward = whole?.partial_reward ?? end.reward
  return {
    is_trial:
      labels.has_result ||
      (trial ?? whole) !== undefined ||
      (outcome.status === "read"
        ? outcome.run.in_trial === true
        : outcome.status === "without_trace" && !outcome.empty),
    passed: didPass(labels, passMark) ?? null,
    ...(path !== undefined && { whole_trial: { path, reward, passed: didPass(end, passMark) ?? null } }),
  }
}

const Share = Schema.NullOr(Schema.Finite)

/** Passes out of trials. The rates are `null` when no trial's outcome is known, or when nothing was graded. */
export const PassCounts = Schema.Struct({
  trials: Count,
  passed: Count,
  /** Trials with neither a reward nor an exception. As in Harbor, they are in the denominator and add nothing. */
  unknown: Count,
  /** Trials that a job counts and that are not there. They are not among `trials`. */
  missing: Count,
  pass_rate: Share,
  /** 95%, counting reruns of a task for less than new tasks. */
  interval: Schema.NullOr(Schema.Tuple([Schema.Finite, Schema.Finite])),
  /** The sum of the rewards over all trials, as Harbor has it. */
  mean_reward: Share,
})
export type PassCounts = Named<typeof PassCounts>

/** What the tally needs of a run. */
export interface Graded extends Grade, Pick<RunLabels, "task" | "reward"> {
  readonly status: Trialled<unknown>["status"]
}

/** Counts passes, in all and for each task. */
export class PassTally {
  /** `count` of a task's trials passed, and `unknown` may have. */
  readonly tasks = new Map<string, { count: number; of: number; unknown: number }>()
  /** The tasks of the runs that nobody graded, any of which may have succeeded. */
  readonly ungraded = new Set<string | null>()
  private readonly counts = { trials: 0, passed: 0, unknown: 0, missing: 0 }
  private readonly taskless = { count: 0, of: 0, unknown: 0 }
  private readonly stepped = new Set<string>()
  private rewards = 0
  private hasReward = false

  add(run: Graded): void {
    const { status, is_trial, task, whole_trial } = run
    if (status === "missing") this.counts.missing++
    if (status === "read" && !is_trial) this.ungraded.add(task)
    if (!is_trial || (whole_trial && this.stepped.size === this.stepped.add(whole_trial.path).size)) return
    const { passed, reward } = whole_trial ?? run
    const own = task === null ? this.taskless : entryOf(this.tasks, task, () => ({ count: 0, of: 0, unknown: 0 }))
    this.counts.trials++
    own.of++
    this.rewards += reward ?? 0
    this.hasReward ||= reward !== null
    if (passed === null) {
      this.counts.unknown++
      own.unknown++
    } else if (passed) {
      this.counts.passed++
      own.count++
    }
  }

  /** How many tasks the runs name, graded or not. */
  taskCount(): number {
    return this.tasks.size + [...this.ungraded].filter((task) => task !== null && !this.tasks.has(task)).length
  }

  totals(): PassCounts {
    const { trials, passed, unknown } = this.counts
    // Of runs that nobody graded, only those that crashed are trials, and their share of passes says nothing.
    if (trials === unknown || (this.ungraded.size > 0 && !this.hasReward))
      return { ...this.counts, pass_rate: null, interval: null, mean_reward: null }
    // A trial that names no task is a task of its own.
    const { count, of } = this.taskless
    const alone = Array.from({ length: of }, (_, index): Rate => ({ count: index < count ? 1 : 0, of: 1 }))
    const interval = rateInterval([...this.tasks.values(), ...alone])
    return { ...this.counts, pass_rate: passed / trials, interval, mean_reward: this.rewards / trials }
  }
}
