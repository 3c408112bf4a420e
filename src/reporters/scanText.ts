import { some } from "../domain/base/counting.ts"
import { describePlace, FindingDigest } from "../domain/base/finding.ts"
import type { DetectorReport, ScanReport } from "../domain/scan/report.ts"
import { firedIn, firedText, hasVerdict } from "../domain/scan/summary.ts"
import {
  allowedTable,
  causeTable,
  testErrorText,
  detectorTable,
  groupTable,
  outcomeRows,
  passText,
} from "../domain/scan/wording.ts"
import {
  andMore,
  bold,
  counted,
  dim,
  findingLines,
  findingsSection,
  gatesSection,
  headed,
  inline,
  number,
  section,
  statusLine,
  table,
} from "./terminal.ts"
import { traceCountsLine } from "./traceCounts.ts"

/** So that the report stays near one screen. */
const SHOWN = { groups: 20, causes: 8, tasks: 3, tests: 3, examples: 6 }

const IN_JSON = ", which --json lists"

const tabled = ([head = [], ...rows]: ReadonlyArray<ReadonlyArray<string>>): Array<string> => headed(head, rows)

const rankingLines = ({ groups }: ScanReport): Array<string> => {
  const [head = [], ...rows] = groupTable(groups)
  const hasTie = head[0] === "rank" && rows.some(([rank]) => rank!.endsWith("="))
  return [
    ...headed(head, rows.slice(0, SHOWN.groups)),
    ...andMore(groups.length - SHOWN.groups, IN_JSON),
    ...(hasTie ? [dim("  = Chance could explain the differences within this rank.")] : []),
  ]
}

/** Generated names run to hundreds of characters, and differ at either end. */
const shortName = (task: string): string => (task.length > 80 ? `${task.slice(0, 56)}...${task.slice(-20)}` : task)

const failureLines = ({ causes, never_passed, failing_tests, outcomes }: ScanReport): Array<string> => {
  const never = never_passed.tasks.map(({ task, trials }) => `${shortName(task)} (0/${trials})`)
  const share = `${number(never_passed.count)} of ${counted(outcomes.task_count, "task")}`
  return [
    ...tabled(causeTable(causes.slice(0, SHOWN.causes))),
    ...andMore(causes.length - SHOWN.causes, IN_JSON),
    ...(never.length > 0
      ? [`  ${inline(`${share} never passed: ${some(never, SHOWN.tasks, never_passed.count)}`)}`]
      : []),
    ...failing_tests.slice(0, SHOWN.tests).map((test) => {
      const { task, name, run_count, of, error } = test
      return `  ${inline(`${name}${task === null ? "" : ` of ${shortName(task)}`} failed in ${run_count} of ${of}`)}${error ? dim(`: ${inline(testErrorText(test))}`) : ""}`
    }),
  ]
}

const detectorLines = (report: ScanReport): Array<string> => {
  const fired = firedIn(report)
  const [head, ...rows] = tabled(detectorTable(fired))
  const doubtful = report.detectors.filter(({ run_count, unclear_count }) => run_count === 0 && unclear_count > 0)
  const unclear = doubtful.map(({ id, unclear_count }) => `${id} (${number(unclear_count)})`)
  const exampleOf = (at: number) =>
    fired[at]!.examples.slice(0, at < SHOWN.examples ? 1 : 0).map(({ place }) =>
      dim(`    ${inline(describePlace(place))}`),
    )
  return [
    ...(head === undefined ? [] : [head, ...rows.flatMap((row, at) => [row, ...exampleOf(at)])]),
    ...(unclear.length > 0 ? [`  Not seen, but unclear in some runs: ${some(unclear)}.`] : []),
    ...(fired.length + unclear.length > 0
      ? [dim("  --explain DETECTOR lists its runs and steps, and `probative traces show` prints a run.")]
      : [report.traces.measured > 0 ? "  Nothing was seen." : "  They had no trace to look at."]),
  ]
}

const unreadableLines = ({ traces }: ScanReport): Array<string> => {
  const kinds = new FindingDigest()
  for (const { finding } of traces.unreadable) kinds.add(finding)
  return section("Unreadable", kinds.list(`inputs${IN_JSON}`).flatMap(findingLines))
}

const verdictLine = ({ status, gates, findings }: ScanReport): string => {
  const reason = gates.some((gate) => gate.status === status)
    ? `${gates.filter(({ passed }) => passed).length} of ${counted(gates.length, "gate")} passed.`
    : findings.some(({ id }) => id === "rules.timeout")
      ? "A pattern ran out of time."
      : "Some inputs cannot be read. --allow-unreadable accepts that."
  return statusLine(status, reason)
}

/** A scan that has a verdict opens with it, and ends with it too, since the end stays in view. */
const withVerdict = (report: ScanReport, lines: ReadonlyArray<string>): string => {
  if (!hasVerdict(report)) return lines.join("\n")
  const unmet = report.gates.filter(({ passed, status }) => !passed && status === report.status).slice(0, 1)
  const reasons = [...unmet.map(({ name, message }) => `${name}: ${message}`), firedText(report)]
  const verdict = verdictLine(report)
  return [
    verdict,
    ...reasons.map((one) => `  ${inline(one)}`),
    "",
    ...lines,
    ...gatesSection(report.gates),
    "",
    verdict,
  ].join("\n")
}

/** Outcomes, causes and detectors. Notes on how the traces were read are left to the JSON. */
export const scanText = (report: ScanReport): string => {
  const { traces, outcomes, detectors, findings } = report
  return withVerdict(report, [
    traceCountsLine(traces, "scanned"),
    ...section("Outcomes", [`  ${passText(outcomes)}`, ...table(outcomeRows(outcomes))]),
    ...section(outcomes.pass_rate === null ? "Groups" : "Ranking", rankingLines(report)),
    ...section("Why trials fail", failureLines(report)),
    ...section(`Detectors: ${firedIn(report).length} of ${detectors.length} fired`, detectorLines(report)),
    ...section("Allowed", tabled(allowedTable(report.allowed))),
    ...unreadableLines(report),
    ...findingsSection(findings.filter(({ id, severity }) => severity !== "note" || id.startsWith("scan."))),
  ])
}

/** One detector, with the runs and steps in which it fired or is unclear. */
export const detectorText = (report: ScanReport, detector: DetectorReport): string => {
  const { id, why, run_count, allowed_count, unclear_count, examples, unclear_examples } = detector
  const more = (left: number) => andMore(left, ", which --rows lists")
  return withVerdict(report, [
    traceCountsLine(report.traces, "scanned"),
    "",
    bold(id),
    `  ${inline(why)}`,
    ...tabled(detectorTable([detector])),
    ...section("Fired", [
      ...examples.map(({ place }) => `  ${inline(describePlace(place))}`),
      ...more(run_count - allowed_count - examples.length),
    ]),
    ...section("Unclear", [
      ...unclear_examples.map(({ place, doubt }) => `  ${inline(describePlace(place))}: ${doubt}`),
      ...more(unclear_count - unclear_examples.length),
    ]),
    ...unreadableLines(report),
  ])
}
