import { counted, number, some } from "../../base/counting.ts"
import { hardestToSettle, jointVerdict, unmetText, type Verdict, verdictOf } from "../../base/gates.ts"
import { worded } from "../../base/worded.ts"
import { NO_VERDICT } from "../judge/noVerdict.ts"
import type { CoverageReport } from "./report.ts"

const SHOWN_ITEMS = 5

/** The verdict of a report. What blocks it besides the gates is always something that could not be checked. */
export const coverageVerdict = ({ gates, passed }: CoverageReport): Verdict =>
  jointVerdict([...gates, verdictOf(passed || "inconclusive")])

/** Without a gate, a report that nothing blocks has passed no test. */
export const hasVerdict = ({ gates, passed }: CoverageReport): boolean => gates.length > 0 || !passed

/** The items that runs break, the most often broken first. */
export const worstItems = ({ items }: CoverageReport) =>
  items.filter(({ violation_count }) => violation_count > 0).sort((a, b) => b.violation_count - a.violation_count)

const limitsViolations = (gates: CoverageReport["gates"]): boolean =>
  gates.some(({ name }) => name.startsWith("max-violations"))

/** The sentence on how many runs break which items, or nothing when none does. */
export const violationsText = (report: CoverageReport): Array<string> => {
  const worst = worstItems(report).map(({ name, violation_count }) => {
    const allowed = report.allowed.reduce((sum, one) => sum + (one.name === name ? one.run_count : 0), 0)
    return `${name} in ${number(violation_count)}${allowed > 0 ? ` (${number(allowed)} allowed)` : ""}`
  })
  const bad = report.violating_run_count
  const { measured, without_trace, missing, unreadable } = report.traces
  // A gate's total takes in the runs that were not measured. One report must not give two totals.
  const hasOtherTotal = limitsViolations(report.gates) && without_trace + missing + unreadable.length > 0
  const runs = hasOtherTotal
    ? `${counted(bad, "run")} ${bad === 1 ? "breaks" : "break"} an item`
    : `${number(bad)} of ${number(measured)} runs break an item`
  return worst.length === 0 ? [] : [`${runs}: ${some(worst, SHOWN_ITEMS)}.`]
}

/** A slip in a rule's `when`, or in its `every`, looks just like a job in which the case never arose. */
const idleRulesText = ({ rules }: CoverageReport): Array<string> => {
  const idle = rules.flatMap(({ item, held, violated, unclear, not_applicable }) =>
    held + violated + unclear === 0 && not_applicable > 0 ? item : [],
  )
  return idle.length === 0
    ? []
    : [`Not checked by a rule that applies to no run: ${some([...new Set(idle)], SHOWN_ITEMS * 2)}.`]
}

const unbreakableText = ({ items, not_checked }: CoverageReport): Array<string> => {
  if (not_checked.length === 0) return []
  const why = items.some(({ name, violation_count }) => violation_count > 0 && not_checked.includes(name))
    ? "Not checked in every run, since they have no rule or prohibition"
    : items.some(({ statements }) => statements !== undefined)
      ? "Not checked, since no rule or prohibition can break them"
      : "Not checked, since they have no rule or prohibited tool, and no judge is asked"
  return [`${why}: ${some(not_checked, SHOWN_ITEMS * 2)}.`]
}

/** The sentences that name what a gate on violations says nothing about. */
export const notCheckedText = (report: CoverageReport): Array<string> =>
  limitsViolations(report.gates) ? [...unbreakableText(report), ...idleRulesText(report)] : []

/** The sentence on what could not be seen or decided, or nothing. */
export const unknownText = ({
  traces,
  violating_run_count,
  unclear_run_count,
  judging,
}: CoverageReport): Array<string> => {
  // A run that breaks one item is not counted again for another that it may break, as that item's own gate does.
  const runs = counted(unclear_run_count, violating_run_count > 0 ? "other run" : "run")
  const open = judging?.items.filter(({ unanswered }) => unanswered > 0).length ?? 0
  const parts = [
    [unclear_run_count, `${runs} that may break an item`],
    [traces.without_trace, `${counted(traces.without_trace, "trial")} without a trace`],
    [traces.missing, counted(traces.missing, "missing trial")],
    [traces.unreadable.length, counted(traces.unreadable.length, "unreadable input")],
    [open, `questions that the judge left open on ${counted(open, "item")}`],
  ] as const
  const there = parts.flatMap(([count, text]) => (count > 0 ? text : []))
  return there.length === 0 ? [] : [`Unknown: ${there.join(", ")}.`]
}

/** What blocks a report whose gates are all met, with the flag that accepts it where there is one. */
const uncheckedText = ({ traces, findings, judging }: CoverageReport): string => {
  const unjudged = findings.find(({ id, severity }) => id === NO_VERDICT && severity === "error")
  if (unjudged) return unjudged.message
  const isExcusable =
    traces.measured > 0 &&
    !findings.some(({ id }) => id === "rules.timeout") &&
    !judging?.items.some(({ unanswered }) => unanswered > 0)
  return `Some of the input could not be checked.${isExcusable ? worded` To accept that, give --allow-unreadable.` : ""}`
}

/** Why a report has its verdict, a sentence for each thing: the worst comes first, and what is covered last. */
export const verdictSentences = (report: CoverageReport): Array<string> => {
  const { covered_count, item_count } = report.coverage.overall
  const unmet = unmetText(report.gates)
  const baseline = report.gates.find(({ name }) => name === "baseline")
  const open = hardestToSettle(report.gates.filter((gate) => gate.status === "inconclusive" && gate !== baseline))
  return [
    ...(baseline?.passed === false ? [baseline.message] : []),
    ...violationsText(report),
    ...unmet,
    ...(open && coverageVerdict(report).status === "inconclusive" ? [`${open.name}: ${open.message}`] : []),
    ...(!report.passed && unmet.length === 0 ? [uncheckedText(report)] : []),
    ...(report.passed && report.gates.length > 0 ? ["Every gate is met."] : []),
    ...(report.passed && baseline ? [baseline.message] : []),
    ...unknownText(report),
    `${covered_count} of ${item_count} items are covered by ${counted(report.traces.measured, "run")}.`,
    ...notCheckedText(report),
  ]
}
