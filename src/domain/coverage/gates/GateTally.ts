// What the gates of coverage need to know of the runs, those that could not be seen among them.
import { entryOf } from "../../base/maps.ts"
import { worded } from "../../base/worded.ts"
import { type Doubt, DOUBTS } from "../../matcher/doubts.ts"
import type { Undecided } from "../../trace/accounting.ts"
import { groupLabels, type LabelKey, unknownKeys } from "../../trace/selection.ts"
import type { RunLabels } from "../../trace/run.ts"
import { isUnbounded, mayBeOfAnyJob, type Unseen } from "../../trace/source.ts"
import type { Criteria } from "../measure/Criteria.ts"
import { breakableItems } from "../measure/itemTools.ts"
import type { JudgeDoubt, MayBreak, RunRow } from "../measure/row.ts"
import { LimitTally, type Standing } from "./LimitTally.ts"

/** What a gate says of each kind of run that could not be seen. */
export const UNSEEN: Readonly<Record<Unseen["status"], string>> = {
  without_trace: "the trial has no trace: run it again",
  missing: "the job counts a trial that is not there: finish the job, or fetch all of it",
  unreadable: "the input cannot be read: repair it, or move it away if it is no trace",
}

const NO_RUN = "a folder that was named holds no run: fill or unpack it, or leave it out"

/** A run that could not be seen may break anything. */
export const unseenStanding = (unseen: Unseen, names: ReadonlyArray<string>): Standing => {
  const { status, labels } = unseen
  return {
    broken: [],
    unknown: names.map((name) => [name, "empty" in unseen ? NO_RUN : UNSEEN[status]]),
    isLost: status === "missing" || (status === "without_trace" && !labels.has_result),
    isUncounted: isUnbounded(unseen),
  }
}

export const UNDECIDED = worded`the run lacks a label that --where tests, so it may belong: see its result.json`

const REPAIRS: Partial<Record<Doubt, string>> = {
  incomplete_run: "the findings say which part, and how to get it",
  no_reward: "verify the trial again, or set `reward.path`",
  respelt_argument: "spell it as the calls do, or give both names under `any`",
  timeout: "simplify the pattern",
}

/** Why the trace cannot decide an item or a detector, and what would settle it. */
export const whyUnclear = (name: string, doubt: Doubt): string =>
  `\`${name}\` is unclear, since ${DOUBTS[doubt]} (${REPAIRS[doubt] ?? worded`--explain ${name} shows where`})`

const OF_JUDGE: Readonly<Record<JudgeDoubt, (item: string) => string>> = {
  not_asked: (item) =>
    worded`no judge has answered whether \`${item}\` is broken (that takes a rule, or --judge with model calls that succeed)`,
  judged_unclear: (item) => worded`the judgment of \`${item}\` is unclear (--explain ${item} shows why)`,
  low_confidence: (item) =>
    worded`the judgment of \`${item}\` is below --min-confidence, so it decides nothing (judge it again, with more votes)`,
  judged_otherwise: (item) => worded`\`${item}\` was not judged as an absence (judge it again, without --judgments)`,
  missing_unexplained: (item) =>
    worded`\`${item}\` is judged missing, which may be a breach (judge it again, without --judgments)`,
}

const isOfJudge = (doubt: MayBreak["doubt"]): doubt is JudgeDoubt => doubt in OF_JUDGE

/** Why a run may break an item, and what would settle it. */
export const reasonFor = ({ item, doubt, tool, called }: MayBreak): string => {
  if (isOfJudge(doubt)) return OF_JUDGE[doubt](item)
  return called === undefined
    ? whyUnclear(item, doubt)
    : `the run calls ${called}, which looks like \`${tool}\` of \`${item}\`: list it among that tool's aliases in the settings, or give each a tool item if they differ (for a prohibited one, \`known_names\` will do)`
}

/** The items that a run breaks. */
const brokenIn = ({ items }: Pick<RunRow, "items">): Array<string> =>
  Object.keys(items).filter((name) => items[name]!.status === "violated")

/** What the gates keep of a run of which `where` cannot tell whether it belongs. */
export const undecided = (row: RunRow): Undecided => ({
  labels: row,
  breaks: [...brokenIn(row), ...(row.may_break ?? []).map(({ item }) => item)],
  covers: Object.keys(row.items).filter((name) => row.items[name]!.status === "covered"),
})

/** The labels of an unseen run that could have any value. A file outside a trial may name its own job. */
export const unseenKeys = (unseen: Unseen): Array<LabelKey> => [
  ...unknownKeys(unseen.labels),
  ...(mayBeOfAnyJob(unseen) ? (["job"] as const) : []),
]

/** What runs that were not measured might cover. */
interface Unmeasured {
  readonly known: Readonly<Record<string, string>>
  /** Runs that could cover anything. */
  unseen: number
  readonly covers: Set<string>
}

/** Counts runs for the gates, in any order. */
export class GateTally {
  readonly breaches: LimitTally
  private readonly by: ReadonlyArray<LabelKey>
  private readonly unmeasured = new Map<string, Unmeasured>()

  constructor(criteria: Criteria, by: ReadonlyArray<LabelKey>, hasSharedGate: boolean) {
    this.breaches = new LimitTally(breakableItems(criteria), criteria.settings.limits?.items ?? {}, by, hasSharedGate)
    this.by = by
  }

  /** `violates` spares a look at every item of the many runs that break none. */
  add(row: RunRow, violates: boolean): void {
    const unknown = row.may_break?.map((open) => [open.item, reasonFor(open)] as const) ?? []
    this.breaches.add(row, {
      broken: violates ? brokenIn(row) : [],
      unknown,
      stepOf: row.whole_trial?.id,
      mark: row.mark,
    })
  }

  private unmeasuredLike(labels: RunLabels, open: ReadonlyArray<LabelKey>): Unmeasured {
    const known = groupLabels(
      labels,
      this.by.filter((key) => !open.includes(key)),
    )
    return entryOf(this.unmeasured, JSON.stringify(known), () => ({ known, unseen: 0, covers: new Set() }))
  }

  /** A run that could not be seen may break anything, and cover anything. */
  addUnseen(unseen: Unseen): void {
    const { labels, whole_trial } = unseen
    const open = unseenKeys(unseen)
    this.breaches.add(labels, { ...unseenStanding(unseen, this.breaches.names), stepOf: whole_trial?.id }, open)
    this.unmeasuredLike(labels, open).unseen++
  }

  /** A run that may belong to the selection counts only where it could do harm. */
  addUndecided({ labels, breaks, covers }: Undecided): void {
    if (breaks.length > 0)
      this.breaches.addPossible(
        labels,
        breaks.map((name) => [name, UNDECIDED] as const),
      )
    for (const name of covers) this.unmeasuredLike(labels, unknownKeys(labels)).covers.add(name)
  }

  /** What unmeasured runs that may belong to a group might cover. */
  unmeasuredIn(labels: Readonly<Record<string, string>>): { unseen: number; covers: ReadonlySet<string> } {
    const fitting = [...this.unmeasured.values()].filter(({ known }) =>
      Object.entries(labels).every(([key, value]) => (known[key] ?? value) === value),
    )
    return {
      unseen: fitting.reduce((total, { unseen }) => total + unseen, 0),
      covers: new Set(fitting.flatMap(({ covers }) => [...covers])),
    }
  }
}
