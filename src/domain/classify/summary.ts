import { counted, number } from "../base/counting.ts"
import type { Finding } from "../base/finding.ts"
import { jointVerdict, verdictOf } from "../base/gates.ts"
import { noErrorIn, type Summary } from "../base/Summary.ts"
import { kappaText } from "./ClassifyTally.ts"
import type { CalibrateReport, ClassifyReport } from "./reports.ts"
import { isUnfinished } from "./usage.ts"

type RubricRun = ClassifyReport | CalibrateReport

/** Whether an input could not be judged, or work is left for another run. */
export const fellShort = ({ findings, usage }: Pick<RubricRun, "findings" | "usage">): boolean =>
  isUnfinished(usage) || !noErrorIn(findings)

/** The finding on questions that got no answer. */
export const unfinished = ({ usage }: Pick<RubricRun, "usage">): Array<Finding> => {
  if (!isUnfinished(usage)) return []
  const { pending, errors, stopped, last_error = "" } = usage
  const message = `Questions left open: ${pending} unanswered, ${errors} by failed calls, ${stopped?.left ?? 0} by a cap. ${last_error}`
  return [{ id: "model.unfinished", severity: "error", message: message.trim(), repair: "Run it again to go on." }]
}

/** The summary of `classify`. */
export const classifySummary = (report: RubricRun): Summary => {
  const open = Object.values(report.unanswered).reduce((sum, count) => sum + count, 0)
  const rows = [
    ...Object.entries(report.answers).map(([answer, count]) => [answer, number(count)]),
    ...Object.entries(report.unanswered).map(([reason, count]) => [`no answer: ${reason}`, number(count)]),
  ]
  return {
    title: `Answers to ${report.rubric.id}`,
    ...verdictOf(fellShort(report) ? "inconclusive" : "passed"),
    headline: `${counted(report.total, "item")}, ${number(open)} without an answer.`,
    file: report.rubric.file,
    gates: [],
    ungated: true,
    findings: [...report.findings, ...unfinished(report)],
    tables: [{ title: "Answers", rows: [["Answer", "Items"], ...rows] }],
  }
}

/** The summary of `calibrate`. */
export const calibrateSummary = (report: CalibrateReport): Summary => {
  const { rubric, gates, kappa, confusion } = report
  const answers = classifySummary(report)
  const rows = confusion.map((row, index) => [rubric.labels[index]!, ...row.map(number)])
  // A gate that is open has said so itself.
  const left = gates[0]?.passed && isUnfinished(report.usage) ? " Questions are left open: run it again to go on." : ""
  return {
    ...answers,
    title: `Calibration of ${rubric.id}`,
    ...jointVerdict([answers, ...gates]),
    headline: `${gates[0]?.message ?? `Kappa is ${kappa === null ? "undefined" : kappaText(kappa)}.`} ${answers.headline}${left}`,
    gates,
    ungated: gates.length === 0,
    tables: [{ title: "Answers by label", rows: [["Label", ...rubric.labels], ...rows] }],
  }
}
