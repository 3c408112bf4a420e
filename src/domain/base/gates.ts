// The one way in which evidence becomes a verdict. A gate passes only if it would with every unknown counted as bad.
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { number, some } from "./counting.ts"
import { type InvalidInput, invalidInput } from "./errors.ts"
import { worded } from "./worded.ts"

/** `inconclusive`: the evidence that is missing could make it either of the others. It blocks as `failed` does. */
export const GateStatus = Schema.Literals(["passed", "failed", "inconclusive"])
export type GateStatus = typeof GateStatus.Type

/** A status, and whether it is `passed`. */
export const Verdict = Schema.Struct({ status: GateStatus, passed: Schema.Boolean })
export type Verdict = typeof Verdict.Type

/** One condition for a release, and whether it is met. */
export const Gate = Schema.Struct({
  name: Schema.String,
  ...Verdict.fields,
  message: Schema.String,
  /** It passed although some of what it counts is bad or unknown, as its limit or allowance permits. */
  within_allowance: Schema.optionalKey(Schema.Literal(true)),
  /** It is inconclusive, and would pass with this `--max-unclear`. */
  settled_by: Schema.optionalKey(Schema.Int),
})
export type Gate = typeof Gate.Type

/** The verdict of a status, or of a condition about which nothing is unknown. */
export const verdictOf = (given: GateStatus | boolean): Verdict => {
  const status = given === true ? "passed" : given === false ? "failed" : given
  return { status, passed: status === "passed" }
}

/**
 * A gate whose status is worked out. `passesOver` says that it counts something bad or unknown, and `settledBy` is the
 * allowance under which it would pass if it is inconclusive.
 */
export const makeGate = (
  name: string,
  status: GateStatus,
  message: string,
  passesOver = false,
  settledBy?: number,
): Gate => ({
  name,
  ...verdictOf(status),
  message,
  ...(passesOver && status === "passed" && { within_allowance: true }),
  ...(settledBy !== undefined && status === "inconclusive" && { settled_by: settledBy }),
})

const allowanceNeeded = ({ settled_by = Infinity }: Gate): number => settled_by

/** The first of the gates that need the largest allowance, so that its advice settles the others too. */
export const hardestToSettle = <G extends Gate>(gates: ReadonlyArray<G>): G | undefined =>
  gates.find((gate) => gates.every((other) => allowanceNeeded(other) <= allowanceNeeded(gate)))

/** The statuses, worst first. */
export const WORST_FIRST: ReadonlyArray<GateStatus> = ["failed", "inconclusive", "passed"]

/** The verdict on several conditions that must all be met. */
export const jointVerdict = (verdicts: ReadonlyArray<Pick<Verdict, "status">>): Verdict =>
  verdictOf(WORST_FIRST.find((worst) => verdicts.some(({ status }) => status === worst)) ?? "passed")

/** Any verdict, from whether its condition is met with every unknown at its worst, and with each at its best. */
export const statusBetween = (met: { readonly atWorst: boolean; readonly atBest: boolean }): GateStatus =>
  met.atWorst ? "passed" : met.atBest ? "inconclusive" : "failed"

/** The verdict on a value that lies between `worst` and `best`, on a scale that lists its values from worst to best. */
export const statusOnScale = <Value>(
  scale: ReadonlyArray<Value>,
  { worst, best }: { readonly worst: Value; readonly best: Value },
  needed: Value,
): GateStatus => {
  const meets = (value: Value) => scale.indexOf(value) >= scale.indexOf(needed)
  return statusBetween({ atWorst: meets(worst), atBest: meets(best) })
}

/** No limit, however wide, is met by no evidence at all. */
export const withoutRuns = (gate: Gate): Gate => makeGate(gate.name, "inconclusive", "No run could be measured.")

/** A number of runs, or a share of them. */
export type Allowance = { readonly count: number } | { readonly percent: number }

/** The allowance for unknown runs unless the user gives one. */
export const NONE_ALLOWED: Allowance = { count: 0 }

/** Reads `3` or `2.5%`. A bare fraction could mean either a rate or a percentage, so it is refused. */
export const parseAllowance = (option: string, given: number | string): Result.Result<Allowance, InvalidInput> => {
  const text = String(given).trim()
  if (/^\d+$/.test(text)) return Result.succeed({ count: Number(text) })
  const percent = Number(/^(\d*\.?\d+) ?%$/.exec(text)?.[1])
  if (percent <= 100) return Result.succeed({ percent })
  const repair = "Give a number of runs, such as 0, or a rate with its sign, such as 2.5%."
  return Result.fail(invalidInput("usage", `${option} ${text} is neither a count nor a rate.`, repair))
}

/** Reads `--max-unclear`. */
export const parseMaxUnclear = (given: number | string | undefined): Result.Result<Allowance, InvalidInput> =>
  given === undefined ? Result.succeed(NONE_ALLOWED) : parseAllowance(worded`--max-unclear`, given)

/** An allowance as a user writes it. */
export const allowanceText = (allowance: Allowance): string =>
  "count" in allowance ? String(allowance.count) : `${allowance.percent}%`

/** How many of `all` runs an allowance covers. The small term undoes rounding: 4.6% of 1,500 is 69. */
export const allowedOf = (allowance: Allowance, all: number): number =>
  "count" in allowance ? allowance.count : Math.floor((allowance.percent * all) / 100 + 1e-9)

/** Runs, or anything else that a gate counts. One is `unknown` only if missing evidence could change its answer. */
export interface Counts {
  readonly good: number
  readonly bad: number
  readonly unknown: number
}

/** Counts of which the true total may be greater. */
export interface OpenCounts extends Counts {
  /** Those of the unknown that each stand for any number, such as a file of runs that cannot be read. */
  readonly uncounted?: number
}

/** What `holdCounts` finds. */
export interface Held {
  readonly status: GateStatus
  /** How many of the unknown the allowance set aside. */
  readonly excused: number
  /** For an inconclusive gate, the least allowance under which it passes, if there is one. */
  readonly settledBy?: number
}

/**
 * Holds the bad to a limit. `maxUnclear` sets that many unknown aside, and the rest count as bad. Those set aside leave
 * a rate altogether, so that they cannot thin it out. With nothing counted there is no evidence, and no pass.
 * The uncounted could exceed any limit short of 100%, so they are the first that must be set aside.
 */
export const holdCounts = (
  { good, bad, unknown, uncounted = 0 }: OpenCounts,
  limit: Allowance,
  maxUnclear: Allowance = NONE_ALLOWED,
): Held => {
  const all = good + bad + unknown
  if (all === 0) return { status: "inconclusive", excused: 0 }
  const least = "percent" in limit && limit.percent === 100 ? 0 : uncounted
  const metWithout = (aside: number) => aside >= least && bad + unknown - aside <= allowedOf(limit, all - aside)
  const excused = Math.min(unknown, allowedOf(maxUnclear, all))
  const status = statusBetween({ atWorst: metWithout(excused), atBest: bad <= allowedOf(limit, all) })
  if (status !== "inconclusive" || !metWithout(unknown)) return { status, excused }
  let settledBy = excused
  while (!metWithout(settledBy)) settledBy++
  return { status, excused, settledBy }
}

/** The sentence that names the allowance under which an inconclusive gate passes. */
export const settlingText = (settledBy: number | undefined, setIn?: string): string =>
  settledBy === undefined
    ? "No allowance would settle it, since the runs that are known are over the limit."
    : setIn === undefined
      ? worded`To accept that, give --max-unclear ${settledBy}.`
      : `To accept that, set \`max_unclear: ${settledBy}\` in ${setIn}.`

const IN_SECTION = "this gate's section of `check`"

/** A gate's message for `check`, where each gate has its allowance in the settings. */
export const inSettings = (message: string): string =>
  message
    .replace(new RegExp(worded`To accept that, give --max-unclear ([0-9]+)[.]`, "g"), (_, count: string) =>
      settlingText(Number(count), IN_SECTION),
    )
    .replaceAll(worded`give --allow-unreadable.`, `set \`allow_unreadable: true\` in ${IN_SECTION}.`)

/** The sentences that name the gates which failed, and those which are inconclusive. */
export const unmetText = (gates: ReadonlyArray<Gate>): Array<string> =>
  Object.entries({ failed: "Not met", inconclusive: "Not decided" }).flatMap(([wanted, label]) => {
    const names = gates.flatMap(({ name, status }) => (status === wanted ? name : []))
    return names.length === 0 ? [] : `${label}: ${some(names)}.`
  })

/** A gate on counts, in words. */
export interface CountedGate {
  readonly name: string
  readonly counts: OpenCounts
  readonly limit: Allowance
  readonly maxUnclear?: Allowance | undefined
  /** The place in the settings that `maxUnclear` comes from, where the option does not replace it. */
  readonly setIn?: string | undefined
  /** What was found, such as "2 of 40 runs break an item". The limit is added to it. */
  readonly found: string
  /** Sentences on what is missing from the unknown runs, and how to get it. */
  readonly missing: string
}

/** `holdCounts` as a gate. Its message never passes over unknown runs, whatever the status is. */
export const countedGate = ({ name, counts, limit, maxUnclear, setIn, found, missing }: CountedGate): Gate => {
  const { status, excused, settledBy } = holdCounts(counts, limit, maxUnclear)
  const unknown = `${number(counts.unknown)} more ${counts.unknown === 1 ? "is" : "are"} unknown`
  const doubt = {
    passed:
      excused > 0 ? `${unknown}, of which the allowance covers ${number(excused)}.` : `${unknown}, too few to matter.`,
    failed: `${unknown}.`,
    inconclusive: `${unknown}. ${missing} ${settlingText(settledBy, setIn)}`,
  }[status]
  return makeGate(
    name,
    status,
    `${found}; the limit is ${allowanceText(limit)}.${counts.unknown > 0 ? ` ${doubt}` : ""}`,
    counts.bad + counts.unknown > 0,
    settledBy,
  )
}
