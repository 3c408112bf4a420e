import { Counter, entryOf, valuesByKey } from "../base/maps.ts"
import { byCodePoint } from "../base/text.ts"
import type { Detector } from "../settings/detectors.ts"
import type { PassTally } from "../trace/outcomes.ts"
import { type Cause, ofWholeTrial, precedenceAmong } from "./causes.ts"
import type { ScanReport } from "./report.ts"
import type { ScanRow } from "./row.ts"

type Mutable<A> = { -readonly [Key in keyof A]: A[Key] }

interface Failure {
  cause?: Cause
  path: string
  cost_usd?: number | undefined
  passedSomeTest?: boolean
}

const NO_STEP_FAILED: Cause = { id: "no_step_failed", side: "unknown", message: "no step is known to have failed" }

const LISTED = { tasks: 100, tests: 20 }

/** Errors may differ in every trial, so only this many of a test's are told apart. */
const MAX_ERRORS = 50

interface FailingTest {
  readonly task: string | null
  readonly name: string
  run_count: number
  readonly errors: Counter
}

/** Why trials fail: their causes, and the tests that fail. */
export class FailureTally {
  private readonly causes = new Map<string, Mutable<ScanReport["causes"][number]>>()
  private readonly tests = new Map<string, FailingTest>()
  /** Trials with a test report, by task. */
  private readonly tested = new Counter()
  /** The multi-step trials that did not pass. Each has the foremost of its steps' causes, and the cost of all. */
  private readonly stepped = new Map<string, Failure>()
  /** The multi-step trials with a test report, and the tests that each has failed, so that each counts once. */
  private readonly counted = new Set<string>()
  private readonly precedence: (cause: Cause) => number

  constructor(detectors: ReadonlyArray<Detector>) {
    this.precedence = precedenceAmong(detectors)
  }

  private count({ cause: given = NO_STEP_FAILED, path, cost_usd, passedSomeTest = false }: Failure): void {
    const cause = ofWholeTrial(given, passedSomeTest)
    // One type of exception may be raised in the set-up and in the agent's work.
    const own = entryOf(this.causes, `${cause.id}\0${cause.message}`, () => ({
      ...cause,
      run_count: 0,
      cost_usd: null,
      example: path,
    }))
    own.run_count++
    if (cost_usd !== undefined) own.cost_usd = (own.cost_usd ?? 0) + cost_usd
  }

  add({ cause, tests, task, path, whole_trial, spend: { cost_usd } }: ScanRow): void {
    if (whole_trial?.passed === false) {
      const trial = entryOf(this.stepped, whole_trial.path, (): Failure => ({ path }))
      if (cause && (!trial.cause || this.precedence(cause) < this.precedence(trial.cause)))
        Object.assign(trial, { cause, path })
      if (tests?.passed) trial.passedSomeTest = true
      if (cost_usd !== undefined) trial.cost_usd = (trial.cost_usd ?? 0) + cost_usd
    } else if (cause && whole_trial === undefined) this.count({ cause, path, cost_usd })
    if (tests === undefined) return
    const isNew = (key: string) => !whole_trial || this.counted.size < this.counted.add(whole_trial.path + key).size
    if (isNew("")) this.tested.add(task ?? "")
    // The cases of a test with parameters may share its name.
    for (const { name, error } of new Map(tests.failures.toReversed().map((one) => [one.name, one])).values()) {
      if (!isNew(`\0${name}`)) continue
      const test = entryOf(this.tests, `${task ?? ""}\0${name}`, () => ({
        task,
        name,
        run_count: 0,
        errors: new Counter(),
      }))
      test.run_count++
      if (error && (test.errors.size < MAX_ERRORS || test.errors.has(error))) test.errors.add(error)
    }
  }

  totals({ tasks, ungraded }: PassTally): Pick<ScanReport, "causes" | "never_passed" | "failing_tests"> {
    for (const trial of this.stepped.values()) this.count(trial)
    this.stepped.clear()
    const commonestFirst = <A extends { run_count: number }>(map: ReadonlyMap<string, A>) =>
      valuesByKey(map).sort((a, b) => b.run_count - a.run_count)
    const never = [...tasks]
      .flatMap(([task, { count, of, unknown }]) =>
        count + unknown === 0 && !ungraded.has(task) ? { task, trials: of } : [],
      )
      .sort((a, b) => b.trials - a.trials || byCodePoint(a.task, b.task))
    return {
      causes: commonestFirst(this.causes),
      never_passed: { count: never.length, tasks: never.slice(0, LISTED.tasks) },
      failing_tests: commonestFirst(this.tests)
        .slice(0, LISTED.tests)
        .map(({ errors, ...test }) => {
          const [commonest] = errors.ranked()
          return {
            ...test,
            of: this.tested.get(test.task ?? "")!,
            ...(commonest && { error: commonest[0], error_count: commonest[1] }),
          }
        }),
    }
  }
}
