import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Digest } from "../../domain/base/digest.ts"
import { invalidInput, problem, refuseAny } from "../../domain/base/errors.ts"
import { type Finding, FindingDigest } from "../../domain/base/finding.ts"
import { type Allowance, allowedOf, parseMaxUnclear } from "../../domain/base/gates.ts"
import { entryOf } from "../../domain/base/maps.ts"
import { didYouMean } from "../../domain/base/similar.ts"
import { byCodePoint } from "../../domain/base/text.ts"
import { noErrorIn } from "../../domain/base/Summary.ts"
import { worded } from "../../domain/base/worded.ts"
import { checkMinKappa, kappaGate } from "../../domain/classify/kappaGate.ts"
import { unfinished } from "../../domain/classify/summary.ts"
import { readLabels, type StandingLabel } from "../../domain/coverage/calibrate/labels.ts"
import { missingIn } from "../../domain/coverage/calibrate/missing.ts"
import { type RunAnswer, type RunCalibration, scoresOf } from "../../domain/coverage/calibrate/report.ts"
import { noVerdictFindings } from "../../domain/coverage/judge/noVerdict.ts"
import type { Judging } from "../../domain/coverage/measure/report.ts"
import type { RunRow } from "../../domain/coverage/measure/row.ts"
import { detectionIn, scanRowOf } from "../../domain/scan/row.ts"
import type { Outcome } from "../../domain/trace/accounting.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { guarded } from "../../services/outputs/guard.ts"
import type { PanelOptions } from "../classify/panel.ts"
import { loadInputs, type MeasureOptions, measureOutcomes, observation } from "../coverage/measureRuns.ts"
import { loadScanner, sightRuns } from "../scan/scanRuns.ts"
import { accountFor, type Read } from "../traces/accountFor.ts"
import { foldRuns } from "../traces/foldRuns.ts"

export interface CalibrateRunsOptions extends Omit<MeasureOptions, "judge"> {
  /** A JSON Lines file of `RunLabel`s. */
  readonly labels: string
  /** Has the `LLMClassifier` judge the labelled runs. Without it, rules and `judgments` give the answers. */
  readonly judge?: PanelOptions | boolean | undefined
  /** A gate on each item and detector, from 0 to 1. */
  readonly minKappa?: number | undefined
  /** How many runs of each item, or with `%` what share, may have no answer; none unless given. */
  readonly maxUnclear?: number | string | undefined
}

/** A misspelt name would be scored against nothing. */
const refuseUnknown = (file: string, labels: ReadonlyArray<StandingLabel>, names: ReadonlyArray<string>) => {
  const unknown = new Map(labels.filter(({ name }) => !names.includes(name)).map((one) => [one.name, one]))
  return refuseAny(
    Array.from(unknown.values(), ({ kind, name, line }) => {
      const message = kind === "item" ? `The audit has no item \`${name}\`.` : `No detector \`${name}\` is enabled.`
      return problem(`labels.${kind}`, message, didYouMean(name, names) ?? "Remove its lines.", { file, line })
    }),
  )
}

/** The runs that have labels, by path. Copies of a trace share its digest, and so its labels. */
const labelledRuns = Effect.fnUntraced(function* <A, E, R>(
  outcomes: Stream.Stream<Outcome<A>, E, R>,
  paths: ReadonlyArray<string>,
  labels: ReadonlyArray<StandingLabel>,
) {
  const wanted = new Set(labels.map(({ run }) => run))
  const found: Array<Read<A>> = []
  const { traces } = yield* accountFor(outcomes, paths, (runs) =>
    Effect.sync(() => found.push(...runs.filter(({ run }) => wanted.has(run.digest)))),
  )
  found.sort((a, b) => byCodePoint(a.run.path, b.run.path))
  return { traces, runs: found }
})

/** Why the judge left questions open. Where no call is to blame, a run could not be put to it. */
const unjudged = ({ usage, items, unreadable = [] }: Judging): Array<Finding> => {
  const known = [...unreadable, ...unfinished({ usage })]
  if (known.length > 0 || usage.planned || items.every(({ unanswered }) => unanswered === 0)) return known
  const repair = "Use a model with a longer context, or withdraw the labels of the longest runs."
  return [{ id: "model.unfinished", severity: "error", message: "Some runs are too long to be judged.", repair }]
}

const NOT_FOUND: RunAnswer = { answer: null, cause: "run_not_found" }

/** Copies of a trace may have other rewards, as after a regrade. If their answers differ, a label cannot say which it means. */
const answerOfCopies = (copies: ReadonlyArray<RunAnswer>): RunAnswer => {
  const first = copies.find(({ answer }) => answer !== null) ?? copies[0] ?? NOT_FOUND
  const isShared = copies.every(({ answer }) => answer === null || answer === first.answer)
  return isShared ? first : { trace: first.trace!, answer: null, cause: "copies_differ" }
}

/** Measures the labelled runs as `coverage --judge --exhaustive` does, and gives each one's outcome for an item. */
const itemAnswers = Effect.fnUntraced(function* (
  options: CalibrateRunsOptions,
  labels: ReadonlyArray<StandingLabel>,
  maxUnclear: Allowance,
) {
  const inputs = yield* loadInputs(options)
  const names = inputs.loaded.audit.items.map(({ name }) => name)
  yield* refuseUnknown(options.labels, labels, names)
  const { fold, reading } = yield* observation(inputs.loaded, options, { listCalls: false, skip: [options.labels] })
  const { traces, runs } = yield* labelledRuns(
    foldRuns(fold, { ...reading, keepUndecided: false }),
    options.paths,
    labels,
  )
  const judge = options.judge && { ...(options.judge === true ? {} : options.judge), exhaustive: true }
  const { outcomes, judging } = yield* measureOutcomes(inputs, Stream.fromIterable(runs), { judge })
  const rows = new Map<Digest, Array<RunRow>>()
  for (const one of yield* Stream.runCollect(outcomes))
    if (one.status === "read") entryOf(rows, one.run.digest, () => []).push(one.value.row)

  const answerIn = (row: RunRow, name: string): RunAnswer => {
    const { status, cause, steps, quote } = row.items[name]!
    // A run that may still break the item is not known to leave it uncovered.
    const doubt = status === "not_covered" ? row.may_break?.find(({ item }) => item === name)?.doubt : undefined
    return {
      trace: row.path,
      answer: status === "unknown" || doubt ? null : status,
      ...((doubt ?? cause) && { cause: doubt ?? cause }),
      ...(steps && { steps }),
      ...(quote !== undefined && { quote }),
    }
  }
  return {
    traces,
    answerTo: ({ run, name }: StandingLabel) => answerOfCopies((rows.get(run) ?? []).map((row) => answerIn(row, name))),
    usage: judging?.usage,
    findings: [
      ...inputs.judgments.findings(false),
      ...noVerdictFindings(judging?.items ?? [], (item) =>
        allowedOf(maxUnclear, labels.filter(({ name }) => name === item).length),
      ),
      ...(judging ? unjudged(judging) : []),
    ],
  }
})

const DETECTED = { fired: "present", quiet: "absent", unclear: null }

/** Scans the labelled runs as `scan` does, and gives what a detector made of each. */
const detectorAnswers = Effect.fnUntraced(function* (
  options: CalibrateRunsOptions,
  labels: ReadonlyArray<StandingLabel>,
) {
  const scanner = yield* loadScanner(options)
  yield* refuseUnknown(
    options.labels,
    labels,
    scanner.detectors.map(({ id }) => id),
  )
  const { traces, runs } = yield* labelledRuns(sightRuns(scanner, options), options.paths, labels)
  const copies = new Map<Digest, typeof runs>()
  for (const read of runs) entryOf(copies, read.run.digest, () => []).push(read)
  const answerIn = (read: (typeof runs)[number], name: string): RunAnswer => {
    const row = scanRowOf(read, scanner)
    const { steps, doubt } = row.detectors?.[name] ?? {}
    return {
      trace: row.path,
      answer: DETECTED[detectionIn(row, name)],
      ...(doubt && { cause: doubt }),
      ...(steps && { steps }),
    }
  }
  const answerTo = ({ run, name }: StandingLabel) =>
    answerOfCopies((copies.get(run) ?? []).map((read) => answerIn(read, name)))
  return { traces, answerTo }
})

/** Scores the judge, the rules and the detectors against labels on runs. No model ever sees a label. */
export const calibrateRuns = Effect.fn("calibrateRuns")(
  function* (options: CalibrateRunsOptions) {
    const { labels: file, minKappa } = options
    yield* Effect.fromResult(checkMinKappa(minKappa))
    const maxUnclear = yield* Effect.fromResult(parseMaxUnclear(options.maxUnclear))
    const { labels, problems } = readLabels(yield* (yield* Filesystem).readText(file), file)
    if (labels.length === 0) {
      yield* refuseAny(problems.slice(0, 10))
      return yield* invalidInput("labels.none", "It holds no label.", "Write one on each line.", { file })
    }
    const of = (wanted: StandingLabel["kind"]) => labels.filter(({ kind }) => kind === wanted)
    // Detectors go first, so that a fault in their labels costs no call.
    const detector = of("detector").length > 0 ? yield* detectorAnswers(options, of("detector")) : undefined
    const item = of("item").length > 0 ? yield* itemAnswers(options, of("item"), maxUnclear) : undefined
    const { usage, findings = [] } = item ?? {}

    const scores = scoresOf(labels, (label) => ({ item, detector })[label.kind]!.answerTo(label))
    const listed = new FindingDigest()
    for (const finding of problems) listed.add(finding)
    for (const { line, trace } of scores.flatMap(({ differences }) => differences)) {
      if (trace !== undefined) continue
      const repair = worded`Add its folder with --traces. If the trace has changed, label it again.`
      // A gate counts such a label as an abstention, for which there is an allowance.
      const severity = minKappa === undefined ? "error" : "warning"
      listed.add({
        ...problem("labels.run", "No run that was read has this digest.", repair, { file, line }),
        severity,
      })
    }
    const allowance = noErrorIn(findings) ? maxUnclear : undefined
    const gates = scores.flatMap((score) => {
      const gate =
        minKappa === undefined ? undefined : kappaGate(minKappa, score, problems.length, allowance, missingIn(score))
      return gate ? { ...gate, name: `${gate.name} ${score.name}` } : []
    })
    const report: RunCalibration = {
      schema: "probative.calibrate_runs.v1",
      file,
      traces: (item ?? detector)!.traces,
      scores,
      ...(usage && { usage }),
      gates,
      findings: [...listed.list("lines"), ...findings],
    }
    return report
  },
  Effect.scoped,
  guarded,
)
