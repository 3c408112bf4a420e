import { invalidInput } from "../base/errors.ts"
import { inert } from "../base/inert.ts"
import { Counter, entryOf } from "../base/maps.ts"
import { maskLabel } from "../base/secrets/labels.ts"
import { maskSecrets } from "../base/secrets/mask.ts"
import { worded } from "../base/worded.ts"
import { UNSEEN } from "../coverage/gates/GateTally.ts"
import { LimitTally } from "../coverage/gates/LimitTally.ts"
import type { Expectation } from "../matcher/fold.ts"
import type { Settings } from "../settings/schema.ts"
import { gradeOf, labelsOf, type Trialled } from "../trace/outcomes.ts"
import type { Run, RunLabels, Spend } from "../trace/run.ts"
import { LABEL_KEYS, labelOf } from "../trace/selection.ts"
import type { RunSource } from "../trace/source.ts"
import type { Check, Detail, Mark, PageRun } from "./model.ts"
import { type Spotter, spotterOf, type Wanted } from "./spots.ts"
import { markOf } from "./standing.ts"

/** A check, with the rules that decide it. */
export interface Ruled {
  readonly check: Check
  readonly rules: ReadonlyArray<Expectation>
}

/** What a reading adds to a run's row. */
interface Addition {
  readonly side: string | undefined
  readonly passMark: number | undefined
  readonly spend: Spend | undefined
  readonly cause?: string | undefined
  /** The position of the first check that `marks` are for. */
  readonly from: number
  readonly marks: ReadonlyArray<Mark>
}

/** Rows are held in memory, here and in the browser. */
export const MOST_RUNS = 500_000

const tooManyRuns = (most: number) => {
  const message = `A page holds at most ${most.toLocaleString("en-US")} runs`
  return most === MOST_RUNS
    ? invalidInput("page.too_many", `${message}.`, worded`Choose fewer with --where, or ask for no page.`)
    : invalidInput(
        "page.too_many",
        `${message} in this heap.`,
        worded`Choose fewer with --where, ask for no page, or raise the heap with NODE_OPTIONS=--max-old-space-size=MEGABYTES.`,
      )
}

const OUTCOMES = { true: "passed", false: "failed", null: "unknown" }

const label = (text: string): string => inert(maskLabel(text))

/** Makes the function that numbers a name from its second use on. */
const numbering = () => {
  const uses = new Counter()
  return (name: string): string => (uses.add(name), uses.get(name) === 1 ? name : `${name} (${uses.get(name)})`)
}

/** A row for every run. Several readings of one run, for its items and for its detectors, share a row. */
export class RunTable {
  readonly checks: Array<Check> = []
  readonly marks: Array<Mark> = []
  readonly runs: Array<PageRun> = []
  /** By position, where each run that was read can be read again. */
  readonly located: Array<{ readonly run: Run; readonly source: RunSource } | undefined> = []
  /** The paths of runs that a selection could not place, and that break a check or may. */
  readonly undecided = new Set<string>()
  by: Detail["by"]
  /** By a flag of `view`, the values with which it checks a run as these readings do. */
  readonly viewWith: Record<string, ReadonlyArray<string | undefined>> = {}
  /** By name, each fact's value for each reading that states it. */
  private readonly facts = new Map<string, Map<string, string>>()
  /** Each task, with the labels of one of its runs. */
  private readonly tasks = new Map<string, RunLabels>()
  private readonly allowances = new Map<Check["kind"], LimitTally>()
  private readonly blind = new Map<Check["kind"], ReadonlyMap<string, string>>()
  private readonly spotters: Array<() => Spotter | undefined> = []
  private readonly positions = new Map<string, number>()
  private readonly markPositions = new Map<Mark | string, number>()
  private readonly repeats = new Counter()
  private readonly uniqueId = numbering()
  private readonly most: number

  /** `fitting` is the number of runs that the heap has room for. */
  constructor(fitting = MOST_RUNS) {
    this.most = Math.min(MOST_RUNS, fitting)
  }

  /**
   * Adds checks of one kind, unless they are there, and gives the position of the first. They come with a reading's
   * outcomes, so that one which cannot start leaves no items that look uncovered.
   */
  declare(all: ReadonlyArray<Ruled>, settings: Settings): number {
    const known = this.checks.findIndex(({ kind }) => kind === all[0]?.check.kind)
    if (known >= 0) return known
    for (const { check, rules } of all) {
      let made: Spotter | undefined
      this.checks.push(check)
      entryOf(
        this.allowances,
        check.kind,
        () => new LimitTally([], settings.limits?.[`${check.kind}s`] ?? {}, [], false),
      )
      this.spotters.push(() => (rules.length > 0 ? (made ??= spotterOf(rules, settings)) : undefined))
    }
    return this.checks.length - all.length
  }

  /** Says what was measured. Where the readings of items and of detectors differ in a fact, each has its line. */
  state(facts: Readonly<Record<string, string | ReadonlyArray<string> | undefined>>, reading = "the report"): void {
    for (const [name, given = []] of Object.entries(facts)) {
      const value = [given].flat().map(maskSecrets).join("\n")
      if (value !== "") entryOf(this.facts, name, () => new Map()).set(reading, value)
    }
  }

  /** Says, once all runs are read, why some checks clear none of them. */
  doubt(kind: Check["kind"], reasons: ReadonlyMap<string, string>): void {
    this.blind.set(kind, reasons)
  }

  /** Most marks are shared objects, which are known without a look inside. */
  private positionOf(mark: Mark): number {
    const key = Object.isFrozen(mark) ? mark : JSON.stringify(mark)
    return entryOf(this.markPositions, key, () => this.marks.push(mark) - 1)
  }

  private rowOf(outcome: Trialled<unknown>, path: string, { side, passMark }: Addition): PageRun {
    const labels = labelsOf(outcome)
    const grade = gradeOf(outcome, passMark)
    if (labels.task !== null) this.tasks.set(labels.task, labels)
    return {
      id: this.uniqueId(inert(maskSecrets(path))),
      ...(side && { side }),
      ...Object.fromEntries(LABEL_KEYS.map((key) => [key, label(labelOf(labels, key))])),
      outcome: grade.is_trial ? OUTCOMES[`${(grade.whole_trial ?? grade).passed}`] : "ungraded",
      ...(grade.whole_trial && { trial: label(grade.whole_trial.path) }),
      ...(outcome.status === "read"
        ? { steps: outcome.run.steps, ...(!outcome.run.complete && { incomplete: true }) }
        : { unseen: UNSEEN[outcome.status] }),
      marks: [],
    }
  }

  add(outcome: Trialled<unknown>, addition: Addition): void {
    const { side, spend = {}, cause, from } = addition
    const path = outcome.status === "read" ? outcome.run.path : outcome.path
    // The missing trials of a job all have its path.
    const name = `${side} ${outcome.status} ${path}`
    this.repeats.add(`${from} ${name}`)
    const at = entryOf(this.positions, `${this.repeats.get(`${from} ${name}`)} ${name}`, () => {
      if (this.runs.length === this.most) throw tooManyRuns(this.most)
      this.located.push(outcome.status === "read" ? { run: outcome.run, source: outcome.source } : undefined)
      return this.runs.push(this.rowOf(outcome, path, addition)) - 1
    })
    const row = this.runs[at]!
    const marks = this.checks.map((_, check) => {
      const mark = addition.marks[check - from]
      return mark ? this.positionOf(mark) : (row.marks[check] ?? -1)
    })
    this.runs[at] = {
      ...(spend.cost_usd !== undefined && { cost: Number(spend.cost_usd.toFixed(6)) }),
      ...(spend.seconds !== undefined && { seconds: Math.round(spend.seconds) }),
      ...(cause && { cause: label(cause) }),
      ...row,
      marks,
    }
  }

  /** Some of a run's marks, ready to have their words found. */
  wanted(run: number, checks: ReadonlyArray<number>): Array<Wanted> {
    return checks.map((check) => {
      const mark = markOf(this, this.runs[run]!, check)!
      return { check, mark, spotter: mark.steps && this.spotters[check]!() }
    })
  }

  /** A check with what is known of it only at the end. */
  private completed(check: Check): Check {
    const allowances = this.allowances.get(check.kind)!
    const allowed = [...(allowances.limits.get(check.name)?.allow ? this.tasks : [])].flatMap(([task, labels]) => {
      const allowance = allowances.allowanceFor(check.name, labels)
      return allowance ? [[label(task), label(allowance.counted.reason)] as const] : []
    })
    const blind = this.blind.get(check.kind)?.get(check.name)
    return {
      ...check,
      ...(allowed.length > 0 && { allowed: Object.fromEntries(allowed) }),
      ...(blind && { blind: maskSecrets(blind) }),
    }
  }

  /** All but the text of traces. */
  detail(): Detail {
    const { marks, runs, by } = this
    const viewFlags = Object.entries(this.viewWith).flatMap(([flag, values]) =>
      values.flatMap((value) => (value === undefined ? [] : [`--${flag}`, inert(maskSecrets(value))])),
    )
    return {
      measured: [...this.facts].flatMap(([name, values]): Detail["measured"] =>
        new Set(values.values()).size === 1
          ? [[name, [...values.values()][0]!]]
          : Array.from(values, ([reading, value]) => [`${name}, for ${reading}`, value]),
      ),
      ...(viewFlags.length > 0 && { viewFlags }),
      ...(by && { by }),
      checks: this.checks.map((check) => this.completed(check)),
      marks,
      runs,
      undecided: this.undecided.size,
      excerpts: false,
    }
  }
}
