import { counted } from "../base/counting.ts"
import { describeFinding, type Finding } from "../base/finding.ts"
import { hardestToSettle, inSettings, unmetText, jointVerdict, verdictOf } from "../base/gates.ts"
import type { Summary } from "../base/Summary.ts"
import { calibrateSummary } from "../classify/summary.ts"
import { coverageSummary } from "../coverage/measure/coverageSummary.ts"
import { notCheckedText, unknownText, violationsText } from "../coverage/measure/verdict.ts"
import { promptGateSummary } from "../prompts/summary.ts"
import { scanSummary } from "../scan/summary.ts"
import { scorecardSummary } from "../scorecard/summary.ts"
import type { SectionName } from "../settings/check.ts"
import { workspaceSummary } from "../workspace/summary.ts"
import type { CheckReport } from "./report.ts"

/** A report's gates under its section's name. One more stands for the verdict where those do not account for it. */
export const gatesOf = (section: string, { status, passed, headline, gates }: Summary): CheckReport["gates"] => {
  const accounted = gates.length > 0 && status === jointVerdict(gates).status
  return [
    ...gates.map((gate) => ({
      ...gate,
      name: `${section} ${gate.name}`,
      message: inSettings(gate.message),
      ran: true,
    })),
    ...(accounted
      ? []
      : [
          {
            name: section,
            status,
            passed,
            message: `${inSettings(headline)}${passed ? "" : " See its findings."}`,
            ran: true,
          },
        ]),
  ]
}

export const unrunGate = (name: string, problems: ReadonlyArray<Finding>): CheckReport["gates"][number] => ({
  name,
  ...verdictOf("inconclusive"),
  message: `It could not run. ${problems.slice(0, 1).map(describeFinding).join("")}`,
  ran: false,
})

/** For each section, the summaries of its report. The compiler refuses a section of the settings that is not here. */
export const partsOf = ({
  settings,
  prompts_root,
  gates,
  reports,
}: CheckReport): Record<SectionName, Summary | Array<Summary> | undefined> => ({
  scan: reports.scan && scanSummary(reports.scan, settings),
  coverage: reports.coverage && coverageSummary(reports.coverage),
  prompts: reports.prompts && promptGateSummary(reports.prompts, prompts_root),
  workspace: reports.workspace && workspaceSummary(reports.workspace),
  classifiers: reports.classifiers?.map(calibrateSummary),
  scorecard: reports.scorecard && {
    ...scorecardSummary(reports.scorecard, settings),
    ...jointVerdict(gates.filter(({ name }) => name.startsWith("scorecard"))),
  },
})

/** Why `check` has its verdict: how many gates passed, which did not, and the worst items. */
export const checkSentences = ({ gates, reports: { coverage } }: CheckReport): Array<string> => {
  const { status } = jointVerdict(gates)
  // Where a limit on violations is missed, the broken items say why.
  const unmet = gates.filter(
    (gate) =>
      !gate.passed &&
      gate.status === status &&
      !(status === "failed" && gate.name.startsWith("coverage max-violations")),
  )
  const first = hardestToSettle(unmet)
  return [
    `${gates.filter((gate) => gate.passed).length} of ${counted(gates.length, "gate")} passed.`,
    ...(coverage ? violationsText(coverage) : []),
    ...unmetText(gates),
    ...(first ? [`${first.name}: ${first.message}`] : []),
    ...(coverage ? [...unknownText(coverage), ...notCheckedText(coverage)] : []),
  ]
}

/** The summary of `check`: all the gates, then a part for each report. */
export const checkSummary = (report: CheckReport): Summary => {
  const { settings, gates, findings } = report
  const parts = Object.values(partsOf(report)).flat()
  return {
    title: "Release check",
    ...jointVerdict(gates),
    headline: checkSentences(report).join(" "),
    brokenItems: report.reports.coverage && violationsText(report.reports.coverage)[0],
    file: settings,
    gates,
    findings,
    tables: [],
    parts: parts.flatMap((part) => (part ? { ...part, headline: inSettings(part.headline), gates: [] } : [])),
  }
}
