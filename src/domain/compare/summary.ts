import { counted, dollars, number } from "../base/counting.ts"
import type { Finding } from "../base/finding.ts"
import type { Gate } from "../base/gates.ts"
import type { Summary, SummaryTable } from "../base/Summary.ts"
import { worded } from "../base/worded.ts"
import type { KnownRate, RateChange } from "../statistics/compareRates.ts"
import { differenceText, knownRateText } from "../statistics/rateText.ts"
import { unreadableIn } from "../trace/summary.ts"
import type { RunComparison, Spent } from "./report.ts"

const VERDICTS = { worse: "worse", unclear: "cannot tell", no_worse: "" }

const rateCells = (rate: RateChange, note = VERDICTS[rate.verdict]): Array<string> => [
  knownRateText(rate.before),
  knownRateText(rate.after),
  differenceText(rate),
  note,
]

const RATE_COLUMNS = ["Before", "After", "Change (95% interval)", "Result"]

const rounded = (value: number): string => number(Math.round(value))

const SPENDING = [
  ["cost_usd", "cost", dollars],
  ["input_tokens", "input tokens", rounded],
  ["output_tokens", "output tokens", rounded],
  ["seconds", "seconds", rounded],
] as const

const spendRows = ({ spend }: RunComparison): Array<Array<string>> =>
  SPENDING.flatMap(([key, name, amount]) => {
    const { before, after } = spend[key]
    if (before.total === null && after.total === null) return []
    const each = ({ per_run }: Spent) => (per_run === null ? "unknown" : amount(per_run))
    const all = ({ total, run_count }: Spent) =>
      total === null ? "unknown" : `${amount(total)} in ${counted(run_count, "run")}`
    const rise =
      before.per_run && after.per_run !== null ? Math.round((after.per_run / before.per_run - 1) * 100) : null
    return [
      [name, each(before), each(after), rise === null ? "" : `${rise > 0 ? "+" : ""}${rise}%`, all(before), all(after)],
    ]
  })

/** A side as the user named it. */
export const sideName = ({ paths, where }: Pick<RunComparison["before"], "paths" | "where">): string =>
  paths.join(", ") + (where.length > 0 ? ` (${where.join(", ")})` : "")

const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`

/** Trials of unknown outcome make it a range: counted as failures, they could show a rise as a fall. */
const passRateText = (share: number | null, { count, of, unknown }: KnownRate): string => {
  if (share === null) return "unknown"
  if (unknown === 0) return percent(share)
  return `between ${percent(share)} and ${percent((count + unknown) / (of + unknown))} (${number(unknown)} unknown)`
}

/** The sentence on the tasks and the pass rate. */
export const overview = ({ tasks, pass_rate: { before, after, test }, ...sides }: RunComparison): string => {
  const verb = sides.before.traces.excluded + sides.after.traces.excluded > 0 ? "chosen" : "ran"
  const alone = tasks.only_before + tasks.only_after > 0
  return [
    `${counted(tasks.shared, "task")} in common${alone ? `; ${number(tasks.only_before)} ${verb} only before, and ${number(tasks.only_after)} only after` : ""}.`,
    ...(test === null || tasks.shared === 0
      ? []
      : [
          before === null && after === null
            ? "The pass rate is unknown."
            : `The pass rate went from ${passRateText(before, test.before)} to ${passRateText(after, test.after)}; ${counted(tasks.better.length, "task")} got better, and ${number(tasks.worse.length)} worse.`,
        ]),
  ].join(" ")
}

const VERDICTS_WORST_FIRST = Object.keys(VERDICTS)

const byConcern = (a: RateChange, b: RateChange): number =>
  VERDICTS_WORST_FIRST.indexOf(a.verdict) - VERDICTS_WORST_FIRST.indexOf(b.verdict) || a.chance - b.chance

/** The tables of every report of a comparison. A detector that fired in no run has no row. */
export const comparisonTables = (report: RunComparison): Array<SummaryTable> => {
  const { pass_rate, tasks, detectors, items } = report
  const taskTable = (title: string, names: ReadonlyArray<string>) => {
    const wanted = new Set(names)
    const rows = tasks.moved
      .filter(({ task }) => wanted.has(task))
      .map(({ task, before, after }) => [task, knownRateText(before), knownRateText(after)])
    return { title, rows: [["Task", "Before", "After"], ...rows] }
  }
  const detectorRows = detectors
    .filter(({ before, after, held, verdict }) => before.count + after.count > 0 || (held && verdict === "unclear"))
    .sort((a, b) => Number(b.held) - Number(a.held) || byConcern(a, b))
    .map((rate) => [rate.id, rate.severity, ...rateCells(rate, rate.held ? undefined : "not gated")])
  const itemRows = items.toSorted(byConcern).map((rate) => [rate.name, rate.measure, ...rateCells(rate)])
  return [
    {
      title: "Passes",
      rows: [
        RATE_COLUMNS,
        ...(pass_rate.test && tasks.shared > 0
          ? [rateCells({ ...pass_rate.test, difference: pass_rate.difference, interval: pass_rate.interval })]
          : []),
      ],
    },
    {
      title: "Spending",
      rows: [["Per run", "Before", "After", "Change", "In all before", "In all after"], ...spendRows(report)],
    },
    { title: "Detectors", rows: [["Detector", "Severity", ...RATE_COLUMNS], ...detectorRows] },
    { title: "Items", rows: [["Item", "Rate of", ...RATE_COLUMNS], ...(tasks.shared > 0 ? itemRows : [])] },
    taskTable("Tasks that got worse", tasks.worse),
    taskTable("Tasks that got better", tasks.better),
  ]
}

const ungated = ({ message }: Gate): Finding => ({
  id: "compare.not_gated",
  severity: "warning",
  message,
  repair: worded`To have this block a release, give --gate.`,
})

/** The summary of `compare`. */
export const compareSummary = (report: RunComparison): Summary => {
  const { status, passed, before, after, gates, assessment } = report
  const unreadable = [...unreadableIn(before.traces), ...unreadableIn(after.traces)]
  const isDamaged = !passed && gates.every((gate) => gate.passed)
  return {
    title: `${sideName(after)} against ${sideName(before)}`,
    status,
    passed,
    headline: [...(isDamaged ? ["Some inputs cannot be read."] : []), assessment.message, overview(report)].join(" "),
    file: report.audit ?? after.paths[0] ?? ".",
    gates,
    ungated: gates.length === 0,
    findings: [
      ...(gates.length === 0 && !assessment.passed ? [ungated(assessment)] : []),
      ...unreadable,
      ...report.findings,
    ],
    tables: comparisonTables(report),
  }
}
