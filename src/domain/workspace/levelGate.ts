import { counted, sum } from "../base/counting.ts"
import { type Allowance, allowedOf, type Gate, makeGate, settlingText, statusBetween } from "../base/gates.ts"
import { worded } from "../base/worded.ts"
import { LEVELS } from "../settings/scales.ts"
import { doubtsOf, isFaulty, LADDER, repairOf } from "./grade.ts"
import type { CheckResult, WorkspaceReport } from "./report.ts"

type Graded = Pick<WorkspaceReport, "checks" | "strict" | "level" | "proven_level" | "min_level">

/** The sentence that states a workspace's level. */
const levelText = ({ level, proven_level, min_level }: Graded): string =>
  `The level is ${level}, proven ${proven_level}${min_level === null ? "" : `; ${min_level} is required`}.`

/**
 * The gate on `min_level`, or without one on every check that `wasAsked` for. `maxUnclear` counts the items on which
 * a model was inconclusive.
 */
export const levelGate = (graded: Graded, wasAsked: (check: CheckResult) => boolean, maxUnclear: Allowance): Gate => {
  const { strict, min_level } = graded
  const name = min_level === null ? "checks" : "min-level"
  if (graded.checks.length === 0 && min_level !== "L0")
    return makeGate(name, "failed", `${levelText(graded)} There is no .agents/ folder.`)

  const layers = LADDER.filter(([from]) => LEVELS.indexOf(from) < LEVELS.indexOf(min_level ?? "L4"))
  const checks = graded.checks.filter((check) => layers.some(([, layer]) => layer === check.layer))
  // A check that nobody asked for is no doubt, unless a level that rests on it is.
  const wanted = checks.filter((check) => min_level !== null || (wasAsked(check) && check.status !== "na"))
  const doubtsIn = (some: ReadonlyArray<CheckResult>) =>
    layers.flatMap(([, layer]) => doubtsOf(some.filter((check) => check.layer === layer)))

  const unclear = sum(wanted.map(({ inconclusive = 0 }) => inconclusive))
  const isAllowed = unclear <= allowedOf(maxUnclear, sum(wanted.map(({ items = [] }) => items.length)))
  const others = doubtsIn(wanted.map((check) => ({ ...check, inconclusive: 0 })))
  const repairs = checks.filter((check) => isFaulty(check, strict)).map((check) => repairOf(check, strict))
  const atBest = repairs.length === 0
  const status = statusBetween({ atBest, atWorst: atBest && isAllowed && others.length === 0 })
  const why = {
    passed: unclear > 0 ? [worded`--max-unclear allows ${counted(unclear, "inconclusive item")}.`] : [],
    failed: repairs,
    inconclusive: others.length > 0 ? doubtsIn(wanted) : [...doubtsIn(wanted), settlingText(unclear)],
  }[status]
  return makeGate(
    name,
    status,
    [levelText(graded), ...why].join(" "),
    unclear > 0,
    others.length === 0 ? unclear : undefined,
  )
}
