import { counted, number } from "../../base/counting.ts"
import type { Finding } from "../../base/finding.ts"
import type { Summary } from "../../base/Summary.ts"
import { worded } from "../../base/worded.ts"
import { unreadableIn } from "../../trace/summary.ts"
import { TOO_MUCH_TEXT } from "../../trace/transcript.ts"
import { listedChanges } from "../analysis/listedChanges.ts"
import { describeStatement } from "../judge/statements.ts"
import { type CoverageReport, coverState, type ItemReport } from "./report.ts"
import { tallyFindings } from "./tallyFindings.ts"
import { coverageVerdict, verdictSentences, violationsText, worstItems } from "./verdict.ts"

/** What gets an item its answers, after what the judge did in this command. */
const askingRepair = (name: string, judging: CoverageReport["judging"]): string =>
  judging === undefined
    ? worded`Add --judge, or write a rule for it.`
    : judging.items.some((item) => item.name === name && item.unanswered > 0)
      ? "Its questions have no answer yet. Run the command again once the model can answer them."
      : worded`The judge was asked about only some of the runs. Add --exhaustive, or write a rule for it.`

/** The id holds the item's name, so that items in one file stay apart in code scanning. */
const uncovered = (item: ItemReport, { audit, judging }: CoverageReport): Finding => {
  const { name, causes, needs, line } = item
  const place = { file: audit.path, ...(line !== undefined && { line }) }
  const why = causes.map(({ run_count, message }) => ` In ${counted(run_count, "run")}: ${message}.`).join("")
  return coverState(item) === "not_asked"
    ? {
        id: `coverage.not_asked/${name}`,
        severity: "note",
        message: `\`${name}\` may be covered by runs that no judge has answered for.${why}`,
        place,
        repair: askingRepair(name, judging),
      }
    : {
        id: `coverage.gap/${name}`,
        severity: "warning",
        message: `No run covers \`${name}\`.${why}`,
        place,
        repair: `Add a task. ${needs?.focus ?? ""}`.trim(),
      }
}

const ratio = ({ covered_count, item_count }: CoverageReport["coverage"]["overall"]) => `${covered_count}/${item_count}`

/** For each evidence entry that is left to a judge: its item, its position and how it is taken. */
export const statementRows = ({ items }: CoverageReport): Array<Array<string>> =>
  items.flatMap(({ name, statements = [] }) =>
    statements.map((statement) => [name, number(statement.evidence), describeStatement(statement)]),
  )

/** The summary of `coverage` and `merge`. */
export const coverageSummary = (report: CoverageReport): Summary => {
  const { audit, coverage, traces, items, groups, comparison, judging } = report
  return {
    title: `Coverage of ${audit.agent}`,
    ...coverageVerdict(report),
    headline: verdictSentences(report).join(" "),
    brokenItems: violationsText(report)[0],
    file: audit.path,
    gates: report.gates,
    ungated: report.gates.length === 0,
    findings: [
      ...tallyFindings(report),
      ...unreadableIn(traces),
      ...(judging?.unreadable ?? []),
      ...(judging?.too_long ?? []).map((file) => ({ ...TOO_MUCH_TEXT, severity: "error" as const, place: { file } })),
      ...items.filter((item) => !item.covered).map((item) => uncovered(item, report)),
    ],
    tables: [
      {
        title: "Broken items",
        rows: [
          ["Item", "Runs"],
          ...worstItems(report).map(({ name, violation_count }) => [name, number(violation_count)]),
        ],
      },
      {
        title: "Allowed",
        rows: [
          ["Item", "Tasks", "Runs", "Reason"],
          ...report.allowed.map(({ name, tasks, run_count, reason }) => [
            name,
            tasks.join(", "),
            number(run_count),
            reason,
          ]),
        ],
      },
      {
        title: "Covered",
        rows: [
          ["Kind", "Items"],
          ...Object.entries(coverage.by_kind).map(([kind, of]) => [kind.replace("_", " "), ratio(of)]),
        ],
      },
      { title: "How statements are taken", rows: [["Item", "Evidence", "Taken as"], ...statementRows(report)] },
      {
        title: "By group",
        rows: [
          ["Group", "Runs", "Not seen", "Covered", "Not asked", "Violating runs"],
          ...groups.map((group) => [
            Object.values(group.labels).join(", "),
            number(group.run_count),
            number(group.unseen_count ?? 0),
            ratio(group.coverage.overall),
            number(group.not_asked.length),
            number(group.violating_run_count),
          ]),
        ],
      },
      {
        title: "Against the baseline",
        rows: [
          ["Item", "Result", "Change, with its 95% interval"],
          ...(comparison ? listedChanges(comparison) : []).map(({ name, status, text }) => [name, status, text]),
        ],
      },
    ],
  }
}
