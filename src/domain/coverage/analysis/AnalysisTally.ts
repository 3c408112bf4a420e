import { entryOf, valuesByKey } from "../../base/maps.ts"
import { didPass, type RunLabels } from "../../trace/run.ts"
import { groupKey, groupLabels, type LabelKey } from "../../trace/selection.ts"
import type { Criteria } from "../measure/Criteria.ts"
import type { RunRow } from "../measure/row.ts"
import type { Analysis, GroupReport } from "./schema.ts"
import { cellsOf, type Marks, Slice } from "./Slice.ts"
import { coverageCurve, greedyCover, type TaskCover } from "./taskSets.ts"

/** Counts runs by some of their labels. */
export class Grouping {
  private readonly criteria: Criteria
  private readonly by: ReadonlyArray<LabelKey>
  private readonly groups = new Map<string, { labels: GroupReport["labels"]; slice: Slice }>()

  constructor(criteria: Criteria, by: ReadonlyArray<LabelKey>) {
    this.criteria = criteria
    this.by = by
  }

  get size(): number {
    return this.groups.size
  }

  private sliceOf(labels: RunLabels): Slice {
    const make = () => ({ labels: groupLabels(labels, this.by), slice: new Slice(this.criteria.audit.items.length) })
    return entryOf(this.groups, groupKey(labels, this.by), make).slice
  }

  add(row: RunRow, marks: Marks): void {
    if (this.by.length > 0) this.sliceOf(row).add(marks)
  }

  /** Adds a trial whose run could not be seen. */
  addUnseen(labels: RunLabels): void {
    if (this.by.length > 0) this.sliceOf(labels).unseen++
  }

  /** The groups, in the order of their labels. */
  report(): Array<GroupReport> {
    return valuesByKey(this.groups).map(({ labels, slice }) => slice.report(this.criteria.audit, labels))
  }
}

/** Counts runs by task and by reward, in any order. */
export class AnalysisTally {
  private readonly criteria: Criteria
  private readonly all: Slice
  private readonly passing: Slice
  private readonly failing: Slice
  private readonly taskless: Slice
  private readonly tasks = new Map<string, Slice>()
  /** Runs whose task is not known, by what they cover. Of those that cover the same, only the first few are named. */
  private readonly loose = new Map<string, { items: Array<number>; count: number; paths: Array<string> }>()
  private readonly times: number
  private hasReward = false

  /** `times` is how often the tasks to keep should cover each item. */
  constructor(criteria: Criteria, times = 1) {
    this.criteria = criteria
    this.times = times
    ;[this.all, this.passing, this.failing, this.taskless] = [this.slice(), this.slice(), this.slice(), this.slice()]
  }

  private slice(): Slice {
    return new Slice(this.criteria.audit.items.length)
  }

  add(row: RunRow, verdict: Marks["verdict"]): Marks {
    const marks = { cells: cellsOf(this.criteria.audit, row), verdict }
    this.all.add(marks)
    const passed = didPass(row, this.criteria.settings.reward?.pass)
    if (passed !== undefined) (passed ? this.passing : this.failing).add(marks)
    this.hasReward ||= row.reward !== null
    if (row.task !== null) entryOf(this.tasks, row.task, () => this.slice()).add(marks)
    else {
      this.taskless.add(marks)
      const alone = this.slice()
      alone.add(marks)
      const items = alone.covered()
      const alike = entryOf(this.loose, items.join(), () => ({ items, count: 0, paths: [] }))
      alike.count++
      alike.paths.push(row.path)
      alike.paths.sort().splice(this.times)
    }
    return marks
  }

  /** All runs together. */
  total(): GroupReport {
    return this.all.report(this.criteria.audit, {})
  }

  report(): Analysis {
    const { audit } = this.criteria
    const named = [...this.tasks].map(([task, slice]): TaskCover => ({ task, items: slice.covered() }))
    const tasksPerItem = audit.items.map(() => 0)
    for (const { items } of named) for (const item of items) tasksPerItem[item]!++
    for (const { items, count } of this.loose.values()) for (const item of items) tasksPerItem[item]! += count
    const candidates = [
      ...named,
      ...[...this.loose.values()].flatMap(({ items, paths }) => paths.map((task) => ({ task, items }))),
    ]
    candidates.sort((a, b) => (a.task < b.task ? -1 : 1))
    const task_count = this.tasks.size + this.taskless.runs

    return {
      task_count,
      passing: this.hasReward ? this.passing.report(audit, { reward: "pass" }) : null,
      fragile: audit.items.flatMap(({ name }, item) => {
        const runs = this.all.count(item, "covered")
        const reasons = [
          ...(runs === 1
            ? (["single_run"] as const)
            : runs > 1 && tasksPerItem[item] === 1
              ? (["single_task"] as const)
              : []),
          ...(runs > 0 && this.failing.count(item, "covered") === runs ? (["failed_runs_only"] as const) : []),
        ]
        return reasons.length === 0 ? [] : [{ name, reasons, not_asked_count: this.all.count(item, "not_asked") }]
      }),
      keep: {
        method: "greedy",
        times: this.times,
        tasks: greedyCover(candidates, tasksPerItem, this.times).map(({ task, items }) => ({
          task,
          items: items.map((item) => audit.items[item]!.name),
        })),
      },
      ...coverageCurve(task_count, tasksPerItem),
    }
  }
}
