import { counted } from "../base/counting.ts"
import {
  type Allowance,
  allowedOf,
  type Gate,
  makeGate,
  settlingText,
  statusOnScale,
  withoutRuns,
} from "../base/gates.ts"
import type { Finding } from "../base/finding.ts"
import { worded } from "../base/worded.ts"
import { type Risk, RISKS } from "../settings/scales.ts"
import type { Scorecard } from "./report.ts"
import { riskRange } from "./risk.ts"
import { settlingOf, UNSCORED, unsupportedIn } from "./validity.ts"

/** A scorecard's risk, or its range while evidence is missing. */
export const riskWords = ({ risk, questions }: Pick<Scorecard, "risk" | "questions">): string => {
  const { worst, best } = riskRange(questions)
  const range = `${worst} at worst, ${best} at best`
  return worst === best ? worst : risk === null ? `unknown (${range})` : range
}

/** The sentence that states a scorecard's risk. Runs that cannot be seen in full may take it out of that range. */
export const riskText = (card: Scorecard): string => {
  const { worst, best } = riskRange(card.questions)
  const { risk = worst, best_risk = best } = card.worst_case ?? {}
  const opening = risk === worst && best_risk === best ? "The risk" : "On what can be seen, the risk"
  return `${opening} is ${riskWords(card)}${card.composite === null ? "" : `, with a composite of ${card.composite.toFixed(2)} out of 3`}.`
}

const isAllowed = ({ traces, worst_case }: Scorecard, maxUnclear: Allowance): boolean => {
  const unseen = worst_case?.unseen_run_count ?? 0
  const seen = traces === null ? 0 : traces.measured - traces.incomplete - (worst_case?.repeated_run_count ?? 0)
  return unseen <= allowedOf(maxUnclear, seen + unseen)
}

/** What would settle the open questions. Evidence that serves them all is named once. */
const settlingSentences = ({ questions }: Scorecard): string => {
  const open = questions.filter(({ score, ceiling }) => (score ?? 0) < ceiling)
  const isShared = (remedy: string) => open.length > 1 && open.every(({ to_settle }) => to_settle?.includes(remedy))
  const shared = open[0]?.to_settle?.filter(isShared) ?? []
  if (shared.length === 0) return open.map(({ id, to_settle }) => ` For ${id}, give ${settlingOf(to_settle)}.`).join("")
  const own = open.map(({ id, to_settle = [] }) => ({ id, rest: to_settle.filter((remedy) => !isShared(remedy)) }))
  const others = own.flatMap(({ id, rest }) => (rest.length > 0 ? ` Or for ${id}, ${settlingOf(rest)}.` : []))
  return ` For ${open.map(({ id }) => id).join(", ")}, give ${settlingOf(shared)}.${others.join("")}`
}

/**
 * The gate on a scorecard's risk. A score counts only the signals that are known to be met, and its ceiling those that
 * may be. `maxUnclear` counts the runs that cannot be seen in full.
 */
export const riskGate = (card: Scorecard, most: Risk, maxUnclear: Allowance): Gate => {
  const { questions, worst_case } = card
  const { worst: known, best: knownBest } = riskRange(questions)
  const unseen = worst_case?.unseen_run_count ?? 0
  const withUnseen = worst_case === undefined ? known : (worst_case.risk ?? "CRITICAL")
  const worst = isAllowed(card, maxUnclear) ? known : withUnseen
  // A cut trace holds a share down, which the whole one might not.
  const best = worst_case?.best_risk ?? knownBest
  // With no score at all there is no evidence, and no pass.
  const statusAt = (one: Risk) =>
    questions.every(({ score }) => score === null) && most === "CRITICAL"
      ? "inconclusive"
      : statusOnScale(RISKS.toReversed(), { worst: one, best }, most)
  const status = statusAt(worst)
  const stated = `${riskText(card)} The limit is ${most}.`
  const [baseless] = questions.filter(({ score }) => score !== null).flatMap(unsupportedIn)
  if (status === "passed" && baseless)
    return makeGate("max-risk", "inconclusive", `${stated} ${baseless.message} ${baseless.repair}`)

  const runs = `${counted(unseen, "run")} that cannot be seen in full`
  const isExcused = status === "passed" && statusAt(withUnseen) !== "passed"
  const why =
    status === "inconclusive"
      ? statusAt(known) === "passed"
        ? ` It could be ${worst} with the ${runs}: restore their traces, or run them again. ${settlingText(unseen)}`
        : `${best === knownBest ? "" : ` It could be ${best} with the ${runs}: restore their traces, or run them again.`}${settlingSentences(card)}`
      : isExcused
        ? worded` --max-unclear allows the ${runs}.`
        : ""
  const gate = makeGate("max-risk", status, stated + why, isExcused, statusAt(known) === "passed" ? unseen : undefined)
  return card.traces?.measured === 0 && status !== "failed" ? withoutRuns(gate) : gate
}

const keyOf = ({ id, place }: Finding): string => `${id} ${place?.file}`

/**
 * A scorecard with its gate. One that passes has counted an unknown score as 0, so that is only a warning. So is an
 * unreadable input for which the allowance has room.
 */
export const withRiskGate = (card: Scorecard, most: Risk, maxUnclear: Allowance): Scorecard => {
  const gate = riskGate(card, most, maxUnclear)
  const allowed = new Set(
    isAllowed(card, maxUnclear) ? card.traces?.unreadable.map(({ finding }) => keyOf(finding)) : [],
  )
  const isHarmless = (finding: Finding) => gate.passed && (finding.id === UNSCORED || allowed.has(keyOf(finding)))
  const findings = card.findings.map((one) => (isHarmless(one) ? { ...one, severity: "warning" as const } : one))
  return { ...card, findings, gates: [gate] }
}
