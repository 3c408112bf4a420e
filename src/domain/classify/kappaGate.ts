import * as Result from "effect/Result"
import { counted, sum } from "../base/counting.ts"
import { type InvalidInput, invalidInput } from "../base/errors.ts"
import { type Allowance, allowedOf, type Gate, makeGate, settlingText, statusBetween } from "../base/gates.ts"
import { worded } from "../base/worded.ts"
import { kappaText } from "./ClassifyTally.ts"
import { chanceOfGuessing, cohensKappa, type Matrix } from "./kappa.ts"
import type { Agreement } from "./reports.ts"

/** Refuses a limit that kappa cannot sensibly be held to. */
export const checkMinKappa = (least: number | undefined): Result.Result<void, InvalidInput> =>
  least === undefined || (least >= 0 && least <= 1)
    ? Result.void
    : Result.fail(
        invalidInput("usage", worded`--min-kappa ${least} is out of range.`, "Give a number from 0 to 1, such as 0.7."),
      )

/** Agreement that guessing reaches more often than this is no evidence, whatever its kappa is. */
const MOST_LUCK = 0.05

/** The confusion if each abstention had been the right answer. */
const allRight = ({ confusion, per_label }: Agreement): Matrix =>
  confusion.map((row, i) => row.with(i, row[i]! + per_label[i]!.abstentions))

/**
 * Passes only when every line was read, kappa would reach `least` whatever the abstentions had been, and the items are
 * enough to rule out luck. If `maxUnclear` covers all the abstentions, the answered items decide. There is no
 * `maxUnclear` where the command fell short, since no allowance would then settle its verdict. `missing` says how to get
 * the answers that are lacking.
 */
export const kappaGate = (
  least: number,
  agreement: Agreement,
  unreadLines: number,
  maxUnclear: Allowance | undefined,
  missing: string,
): Gate => {
  const { kappa, worst_case_kappa: worst, abstentions, labelled, per_label } = agreement
  const name = "min-kappa"
  if (unreadLines > 0)
    return makeGate(name, "inconclusive", `Lines that cannot be read: ${unreadLines}. Repair or remove them.`)
  if (worst === null || per_label.filter(({ count }) => count > 0).length < 2)
    return makeGate(name, "inconclusive", "Kappa needs items of at least two labels. Add some.")

  const answeredLabels = per_label.filter(({ count, abstentions: open }) => count > open).length
  const agreed = sum(agreement.confusion.map((row, i) => row[i]!))
  const isNoLuck = (matrix: Matrix) => chanceOfGuessing(matrix.map(sum), agreed) <= MOST_LUCK
  const allSuffice = worst >= least && isNoLuck(allRight(agreement))
  const answersSuffice = kappa !== null && kappa >= least && answeredLabels >= 2 && isNoLuck(agreement.confusion)
  const canExcuse = answersSuffice && maxUnclear !== undefined
  const isExcused = !allSuffice && canExcuse && abstentions <= allowedOf(maxUnclear, labelled)
  const status = statusBetween({
    atWorst: allSuffice || isExcused,
    atBest: cohensKappa(allRight(agreement))!.value >= least,
  })

  const open = counted(abstentions, "abstention")
  const found = isExcused
    ? worded`${kappaText(kappa)}, without the ${open} that --max-unclear allows`
    : `${kappaText(worst)}${abstentions === 0 ? "" : `, with ${open} counted as wrong`}`
  const repair =
    worst >= least
      ? `On ${counted(labelled, "item")}, guessing could agree as often. Label more, above all of the rarer labels.`
      : missing
  const doubt = ` ${repair}${canExcuse ? ` ${settlingText(abstentions)}` : ""}`
  return makeGate(
    name,
    status,
    `Kappa is ${found}; the least is ${least}.${status === "inconclusive" ? doubt : ""}`,
    isExcused,
    canExcuse ? abstentions : undefined,
  )
}
