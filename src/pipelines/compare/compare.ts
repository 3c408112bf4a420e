import * as Effect from "effect/Effect"
import { counted } from "../../domain/base/counting.ts"
import { invalidInput } from "../../domain/base/errors.ts"
import type { Finding } from "../../domain/base/finding.ts"
import { allowedOf, jointVerdict, parseMaxUnclear, verdictOf } from "../../domain/base/gates.ts"
import { DEFAULT_AUDIT } from "../../domain/base/projectFiles.ts"
import { noErrorIn } from "../../domain/base/Summary.ts"
import { worded } from "../../domain/base/worded.ts"
import { compareSides } from "../../domain/compare/compare.ts"
import type { RunComparison } from "../../domain/compare/report.ts"
import { sideName } from "../../domain/compare/summary.ts"
import type { Detailed } from "../../domain/page/model.ts"
import { Benchmarks } from "../../domain/trace/Benchmarks.ts"
import { alternativeKey, maskCondition } from "../../domain/trace/selection.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { comparedGuard } from "../../services/traces/trialLimit.ts"
import { loadInputs, type MeasureOptions } from "../coverage/measureRuns.ts"
import { settingsForAudit } from "../criteria/auditSettings.ts"
import { type DetailChoice, gatheringFor } from "../page/gathering.ts"
import { loadScanner } from "../scan/scanRuns.ts"
import { readSide } from "./readSide.ts"

export interface CompareRunsOptions extends Omit<MeasureOptions, "paths" | "judge" | "audit"> {
  /** Harbor jobs, trials, plain folders or trace files. */
  readonly before: ReadonlyArray<string>
  readonly after: ReadonlyArray<string>
  /** Conditions on one side, besides `where` on both. */
  readonly beforeWhere?: ReadonlyArray<string> | undefined
  readonly afterWhere?: ReadonlyArray<string> | undefined
  /** Also compares its items. Unless given, `.eval-author/audit.md` if there is one; `false` for none. */
  readonly audit?: string | false | undefined
  /** The result passes only if nothing is worse than chance explains. */
  readonly gate?: boolean | undefined
  /** The gate holds the detectors of this severity or a worse one; `warning` unless given. */
  readonly severity?: Finding["severity"] | undefined
  /** How many unknown runs of each side the gate may pass over: a number, or a rate such as `5%`. */
  readonly maxUnclear?: number | string | undefined
  /** Unreadable inputs are listed, but do not fail the result by themselves. To the gate they are still unknown runs. */
  readonly allowUnreadable?: boolean | undefined
  /** Adds `detail`, which `compareHtml` shows. With `excerpts` it holds masked text of the traces. */
  readonly detail?: DetailChoice | undefined
}

const sameRuns = (count: number): Finding => ({
  id: "compare.same_runs",
  severity: "warning",
  message: `The two sides have ${counted(count, "run")} in common, as the same files or as copies, which hides any change.`,
  repair:
    "Name only the earlier runs first, and then only the later ones. Reruns that are alike need an id or a time of their own.",
})

const inBoth = (some: ReadonlySet<string>, others: ReadonlySet<string>): number =>
  [...some].filter((one) => others.has(one)).length

/** Compares two sets of runs, task by task: their passes, spending and detectors, and the items of an audit. */
export const compareRuns = Effect.fn("compareRuns")(function* (options: CompareRunsOptions) {
  const { severity = "warning" } = options
  const maxUnclear = yield* Effect.fromResult(parseMaxUnclear(options.maxUnclear))
  // Joined, these would be alternatives, and a side's own condition would widen it.
  const ownKeys = [...(options.beforeWhere ?? []), ...(options.afterWhere ?? [])].map(alternativeKey)
  const key = options.where?.map(alternativeKey).find((one) => one !== undefined && ownKeys.includes(one))
  if (key !== undefined) {
    const message = worded`--where chooses by ${key}, and so does a side's own condition.`
    return yield* invalidInput("usage", message, worded`Choose by it only with --before-where and --after-where.`)
  }
  const audit = (options.audit ?? ((yield* (yield* Filesystem).stat(DEFAULT_AUDIT)) && DEFAULT_AUDIT)) || undefined
  if (audit === undefined && options.judgments?.length)
    return yield* invalidInput("usage", worded`--judgments needs an audit.`, worded`Name it with --audit.`)
  const inputs = audit === undefined ? undefined : yield* loadInputs({ ...options, audit })
  const scanner = yield* loadScanner(audit === undefined ? options : yield* settingsForAudit(audit, options))

  const gathering = yield* gatheringFor(options.detail)
  gathering?.judgments(options.judgments)
  const benchmarks = new Benchmarks()
  const guard = comparedGuard()
  let runs = 0
  const onRun = () => guard(++runs)
  const read = (name: "before" | "after", own: ReadonlyArray<string> = []) => {
    const paths = options[name]
    const where = [...(options.where ?? []), ...own].map(maskCondition)
    const reading = { paths, where, side: name, failOn: options.gate ? severity : undefined }
    const toPage = gathering && {
      item: inputs && gathering.items(inputs.loaded, reading),
      detector: gathering.detectors(scanner, reading),
    }
    return Effect.map(
      readSide(scanner, inputs, { ...options, audit, paths, where, benchmarks, onRun }, toPage),
      (side) => ({
        ...side,
        paths,
        where,
      }),
    )
  }
  const before = yield* read("before", options.beforeWhere)
  const after = yield* read("after", options.afterWhere)

  // A run on both sides makes them look alike, which would help the gate.
  const twice = inBoth(before.identities, after.identities)
  const isSame = twice > 0 && twice === before.identities.size && twice === after.identities.size
  if (twice > 0 && !isSame) {
    const repair = worded`Name folders that do not hold each other, or tell the runs apart with --before-where and --after-where.`
    return yield* invalidInput("compare.overlap", `The two sides have ${counted(twice, "run")} in common.`, repair)
  }

  // Copies are compared, since they may have been graded again, but say nothing of a change in the agent.
  const earlier = new Set(before.marks.flat())
  const copied = after.marks.filter((marks) => marks.some((mark) => earlier.has(mark))).length
  const repeated = copied > 0 ? [sameRuns(copied)] : []

  const { detectors } = scanner
  const yardstick = inputs?.loaded ?? { settings: scanner.settings }
  const isFiltered = after.traces.excluded > 0
  const terms = { name: sideName(before), yardstick, detectors, severity, maxUnclear, copied, isFiltered }
  const figures = compareSides(before, after, terms)
  const gates = options.gate ? [figures.assessment] : []
  // An allowance that has room for every unreadable input need not be given a second time.
  const isSound = [before, after].every(
    ({ traces, findings }) =>
      options.allowUnreadable ||
      traces.unreadable.length + (noErrorIn(findings) ? 0 : 1) <=
        allowedOf(maxUnclear, traces.found + traces.without_trace + traces.missing),
  )
  const ofAudit = inputs
    ? [...inputs.loaded.findings, ...inputs.judgments.findings(before.traces.excluded + after.traces.excluded === 0)]
    : []
  const shown = ({ paths, where, traces }: typeof before) => ({ paths, where, traces })
  return {
    schema: "probative.compare.v1",
    ...jointVerdict([...gates, verdictOf((isSound && noErrorIn(ofAudit)) || "inconclusive")]),
    before: shown(before),
    after: shown(after),
    gates,
    ...figures,
    audit: inputs?.loaded.path ?? null,
    findings: [...repeated, ...(isSame ? [] : before.findings), ...after.findings, ...ofAudit],
    ...(gathering && (yield* gathering.finish)),
  } satisfies Detailed<RunComparison> as Detailed<RunComparison>
})
