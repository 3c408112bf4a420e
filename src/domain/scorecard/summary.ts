import { counted } from "../base/counting.ts"
import { jointVerdict, settlingText, verdictOf } from "../base/gates.ts"
import { findingsSummary, joined, type Summary } from "../base/Summary.ts"
import type { Scorecard } from "./report.ts"
import { scoreWords } from "./risk.ts"
import { riskText } from "./riskGate.ts"
import { UNSCORED } from "./validity.ts"

/** What the errors add to a gate's message. Those that are no gap of the scorecard itself may quote a trace. */
const errorsText = ({ findings, violations, traces, worst_case, gates: [gate] = [] }: Scorecard): string => {
  // A gate that is open has said how to get the scores that are unknown.
  const errors = findings.filter(
    ({ id, severity }) => severity === "error" && !(gate?.status === "inconclusive" && id === UNSCORED),
  )
  if (errors.length === 0) return ""
  const gap = gate?.passed ? errors.find(({ id }) => violations.some((one) => one.id === id)) : undefined
  if (gap) return ` ${gap.message} ${gap.repair}`
  const unreadable = traces?.unreadable.length ?? 0
  if (unreadable < errors.length) return " Its findings have errors."
  const allowance = gate?.passed ? ` ${settlingText(worst_case?.unseen_run_count ?? unreadable)}` : ""
  return ` ${counted(unreadable, "input")} cannot be read, and the findings say what to repair.${allowance}`
}

/** The summary of `scorecard`. `file` stands for findings without a place. */
export const scorecardSummary = (card: Scorecard, file = "."): Summary => {
  const { tool, use_case, questions, findings, gates = [] } = card
  const summary = findingsSummary(`Scorecard of ${tool} for ${use_case}`, file, findings)
  return {
    ...summary,
    // An error is an input that cannot be read, or a score without its evidence.
    ...jointVerdict([verdictOf(summary.passed || "inconclusive"), ...gates]),
    headline: `${gates[0]?.message ?? riskText(card)}${errorsText(card)}`,
    gates,
    ungated: gates.length === 0,
    tables: [
      {
        title: "Scores",
        rows: [
          ["Question", "Score", "Basis"],
          ...questions.map((one) => [`${one.id} ${one.name}`, scoreWords(one), one.basis]),
        ],
      },
    ],
  }
}

/** The summary of several scorecards. */
export const scorecardsSummary = (cards: ReadonlyArray<Scorecard>, file = "."): Summary =>
  joined(
    "Scorecards",
    cards.map((card) => scorecardSummary(card, file)),
  )
