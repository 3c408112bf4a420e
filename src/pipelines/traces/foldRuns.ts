import { basename } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { UNHASHED } from "../../domain/base/digest.ts"
import type { PipelineError } from "../../domain/base/errors.ts"
import { VERSION } from "../../domain/base/version.ts"
import type { Settings } from "../../domain/settings/schema.ts"
import type { Outcome } from "../../domain/trace/accounting.ts"
import { Assembly } from "../../domain/trace/Assembly.ts"
import { Benchmarks } from "../../domain/trace/Benchmarks.ts"
import { ConditionSlips } from "../../domain/trace/ConditionSlips.ts"
import type { Fold, FoldModule } from "../../domain/trace/fold.ts"
import { lostRecords } from "../../domain/trace/lostRecords.ts"
import { underTrial } from "../../domain/trace/outcomes.ts"
import { Repeats } from "../../domain/trace/Repeats.ts"
import { runDigests } from "../../domain/trace/identity.ts"
import type { Run } from "../../domain/trace/run.ts"
import { piecesOf, scatteredRuns, withoutKeys } from "../../domain/trace/scattered.ts"
import {
  couldBeChosen,
  doubtfulKeys,
  excludesByUnknown,
  openKeys,
  parseSelection,
  unknownKeys,
} from "../../domain/trace/selection.ts"
import { SharedTrials } from "../../domain/trace/SharedTrials.ts"
import { isInTrial, mayBeOfAnyJob, type Reading, type RunSource, runsOf } from "../../domain/trace/source.ts"
import { isHeldBy } from "../../services/traces/isHeldBy.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { Journal } from "../../services/Journal.ts"
import { currentLedger } from "../../services/outputs/guard.ts"
import { Progress } from "../../services/Progress.ts"
import { TraceReader } from "../../services/TraceReader.ts"
import type { ReadOptions } from "../../services/traces/readRun.ts"
import { loadSettings, type SettingsChoice } from "../base/loadSettings.ts"
import { resumable, type Staged, type StageName } from "../base/resumable.ts"
import { withNamedRuns } from "./namedRuns.ts"
import { checkLinks, spareOutputs } from "./spareOutputs.ts"

/** Which runs to read. */
export interface RunChoice extends SettingsChoice {
  /** Harbor jobs, trials, plain folders or trace files. */
  readonly paths: ReadonlyArray<string>
  /** Conditions such as `model=gpt-5` or `reward>=0.5`. */
  readonly where?: ReadonlyArray<string> | undefined
}

export interface FoldRunsOptions<A = unknown> extends RunChoice {
  /** Whether to journal a fold's value. Say no to one that a passing condition has spoilt. */
  readonly worthKeeping?: (value: A) => boolean
  readonly read?: ReadOptions
  /** In place of the settings' `reward`. */
  readonly reward?: Settings["reward"]
  /** Keeps the results in the journal under this name. Without it, every run is read. */
  readonly stage?: StageName | undefined
  /** Reads every run again, whatever its files' sizes and times say. */
  readonly rehash?: boolean | undefined
  /** Files and folders under the paths to leave alone, such as the caller's own output. */
  readonly skip?: ReadonlyArray<string>
  /** For a gate: a run that `where` leaves out only for lack of a label comes as `mayNotBelong`. */
  readonly keepUndecided?: boolean | undefined
  /** Also reads each trial's verifier/ctrf.json, for the fold's `facts.tests`. */
  readonly withTests?: boolean | undefined
  /** For readings whose tasks must pair: what tells their benchmarks apart. */
  readonly benchmarks?: Benchmarks | undefined
  /** Files are written as runs arrive, so an output that is a trace must be found before the first run. */
  readonly writesEarly?: boolean | undefined
}

/** Raise it when the reader would make something else of the same bytes. */
export const READER_VERSION = `${VERSION}/79`

/** With someone watching, the work is counted before it starts. */
const watched = <E>(batches: Stream.Stream<ReadonlyArray<RunSource>, E>) =>
  Effect.gen(function* () {
    const report = yield* Progress
    if (report === undefined) return { batches, advance: () => {} }
    const all = yield* Stream.runCollect(batches)
    const total = all.reduce((sum, batch) => sum + batch.length, 0)
    let done = 0
    return {
      batches: Stream.fromIterable(all),
      advance: () => report({ label: "Reading traces", done: ++done, total }),
    }
  })

/** One source with what came of reading it. */
export type SourceReading<A> = Staged<RunSource, Reading<A>>

const rewardOf = (options: Pick<FoldRunsOptions, "reward" | "config">) =>
  options.reward ? Effect.succeed(options.reward) : Effect.map(loadSettings(options), ({ settings }) => settings.reward)

const readOptionsOf = (options: Pick<FoldRunsOptions, "reward" | "config" | "read">) =>
  Effect.map(rewardOf(options), (reward) => ({ rewardPath: reward?.path, ...options.read }))

/** Reads every source under the paths, or takes its reading from the journal, in a fixed order. */
export const readSources = <A>(
  fold: Fold<A> | FoldModule<A>,
  options: FoldRunsOptions<A> & { readonly only?: (source: RunSource) => boolean },
): Stream.Stream<SourceReading<A>, PipelineError, Filesystem | TraceReader | Journal> =>
  Effect.gen(function* () {
    const traces = yield* TraceReader
    const read = yield* readOptionsOf(options)
    const reader = yield* traces.open(fold, read)
    const ledger = yield* currentLedger
    const outputs = ledger?.isWary ? spareOutputs(ledger, reader) : undefined
    const skip = [...(options.skip ?? []), ...(ledger?.earlierReports ?? [])]
    const find = (only: typeof options.only) =>
      traces
        .find(options.paths, {
          skip,
          only: outputs ? (source) => outputs.isInput(source) && (only?.(source) ?? true) : only,
          perFile: read.perFile,
          withTests: options.withTests,
        })
        .pipe(Stream.concat(outputs?.settle ?? Stream.empty))
    if (outputs && options.writesEarly) yield* Stream.runDrain(find(undefined))
    const { batches, advance } = yield* watched(find(options.only))

    // A reading with digests serves whoever needs none, so both kinds share one book.
    const { unhashed, ...deciding } = read
    const suffices = (reading: Reading<A>) =>
      unhashed || runsOf(reading).every(({ run }) => !runDigests(run).includes(UNHASHED))
    const readings = resumable(batches, {
      name: options.stage?.name ?? "",
      version: `${READER_VERSION}/${options.stage?.version}`,
      settings: [options.stage?.settings, deciding, traces.ownFormats, "start" in fold ? null : fold.options],
      concurrency: reader.concurrency,
      key: ({ kind, path, real }) => `${kind} ${path} ${real}`,
      fingerprint: ({ stamp }) => stamp,
      run: reader.read,
      reusable: (reading, source) => !options.rehash && suffices(reading) && traces.stillHolds(reading, source),
      worthKeeping: (reading) =>
        reading.status !== "unreadable" && runsOf(reading).every(({ value }) => options.worthKeeping?.(value) ?? true),
    })
    return Stream.map(
      options.stage === undefined ? Stream.provide(readings, Journal.layerNone) : readings,
      (staged) => {
        if (ledger?.isWary) checkLinks(ledger, staged.result)
        advance()
        return staged
      },
    )
  }).pipe(Stream.unwrap)

/**
 * Turns readings into outcomes: joins the files of one run, and applies `where`. Loose files are held until all have
 * been read, unless the same readings can be had `again`. Files that hold pieces of one run go through `fold` together.
 */
export const settle = <A, E, R>(
  fold: Fold<A> | FoldModule<A>,
  readings: Stream.Stream<SourceReading<A>, E, R>,
  options: Pick<FoldRunsOptions, "where" | "reward" | "config" | "read" | "keepUndecided" | "benchmarks"> & {
    readonly picked?: ReadonlySet<string> | undefined
  },
  again?: Stream.Stream<SourceReading<A>, E, R>,
): Stream.Stream<Outcome<A>, E | PipelineError, R | Filesystem | TraceReader> =>
  Effect.gen(function* () {
    const chosen = yield* Effect.fromResult(parseSelection(options.where ?? [], (yield* rewardOf(options))?.pass))
    const slips = new ConditionSlips(options.keepUndecided ? (options.where ?? []) : [])
    const assembly = new Assembly()
    const sharing = new SharedTrials((input) => assembly.isPart(input))
    const outcomesOf = ({ input, result, reused }: SourceReading<A>): Array<Outcome<A>> => {
      const ofRun = ({ run: own, value }: { run: Run; value: A }, source: RunSource): Outcome<A> => {
        const share = sharing.shareOf(source, own, own)
        const run = share ? { ...own, ...share } : own
        const read = { status: "read", run, value, reused, source } as const
        const lostLabels = options.keepUndecided && isInTrial(run, source) && !run.has_result
        const labels = underTrial(run, run.whole_trial)
        slips.add(labels)
        if (chosen(labels) && !(lostLabels && excludesByUnknown(options.where ?? [], doubtfulKeys(labels, source))))
          return read
        return options.keepUndecided && couldBeChosen(chosen, labels, doubtfulKeys(labels, source))
          ? { ...read, mayNotBelong: true }
          : { status: "excluded", path: run.path }
      }
      if (result.status === "read") return [ofRun(result, input)]
      if (result.status === "several" && result.runs.length === 0) return [{ status: "other_file", path: input.path }]
      if (result.status === "several") return result.runs.map((one) => ofRun(one, { ...input, keys: [one.key] }))
      if (result.status === "other_file") return [result]
      if (sharing.isSpokenFor(input, result)) return [{ status: "other_file", path: input.path }]
      const { count = 1, ...known } = { ...result, ...sharing.shareOf(input, result.labels, result) }
      const needsTrial = input.trial && (input.trial.step !== undefined || !known.labels.has_result)
      const unseen = needsTrial ? { ...known, trial: input.trial } : known
      const isJobKnown = input.trial !== undefined || !mayBeOfAnyJob(unseen)
      const labels = underTrial(unseen.labels, unseen.whole_trial)
      slips.add("empty" in unseen ? { ...labels, job: basename(input.real) } : labels)
      const mayBeChosen = options.keepUndecided
        ? couldBeChosen(chosen, labels, [...unknownKeys(labels), ...(isJobKnown ? [] : ["job" as const])])
        : chosen(labels, openKeys(labels, isJobKnown))
      return Array<Outcome<A>>(count).fill(mayBeChosen ? unseen : { status: "excluded", path: input.path })
    }

    const withLost = (reading: SourceReading<A>): Array<Outcome<A>> => {
      const lost = lostRecords(reading.input, reading.result)
      return lost ? [...outcomesOf(reading), ...outcomesOf({ ...reading, result: lost })] : outcomesOf(reading)
    }

    const { disk } = yield* Filesystem
    const repeats = new Repeats(options.picked)
    const held: Array<SourceReading<A>> = []
    const withPieces: Array<Parameters<typeof scatteredRuns>[0][number]> = []
    const isSettled = (reading: SourceReading<A>): boolean => {
      const pieces = piecesOf(reading.result)
      if (pieces.length > 0) withPieces.push({ input: reading.input, pieces })
      if (assembly.offer(reading)) return true
      repeats.offer(reading.input, reading.result)
      if (!options.read?.perFile) sharing.offer(reading.input, reading.result)
      if (again === undefined || held.length === 0) held.push(reading)
      return false
    }
    const { benchmarks = new Benchmarks() } = options
    const once = (reading: SourceReading<A>) => ({
      ...reading,
      result: benchmarks.named(reading.input.real, repeats.without(reading.input, reading.result)),
    })
    const together = (sources: ReadonlyArray<RunSource>) =>
      Effect.gen(function* () {
        const reader = yield* (yield* TraceReader).open(fold, yield* readOptionsOf(options))
        const read = (input: RunSource) =>
          Effect.map(reader.read([input]), ([result]) => ({ input, result: result!, reused: false }))
        return Stream.mapEffect(Stream.fromIterable(sources), read, { concurrency: reader.concurrency })
      }).pipe(Stream.unwrap)
    const rest = Stream.suspend(
      (): Stream.Stream<SourceReading<A>, E | PipelineError, R | Filesystem | TraceReader> => {
        const late = held.length > 0 && again ? again : Stream.fromIterable(held, { chunkSize: 64 })
        if (!options.read?.perFile)
          repeats.findCopies(
            (input) => assembly.isPart(input),
            (part, whole, by) => isHeldBy(disk, part, whole, by),
          )
        const standing = Stream.map(
          Stream.filter(late, (reading) => assembly.standsLate(reading)),
          once,
        )
        const { shared, sources } = scatteredRuns(withPieces)
        if (sources.length === 0) return standing
        return Stream.map(standing, (reading) => {
          const result = withoutKeys(reading.result, shared)
          return result === undefined ? [] : [{ ...reading, result }]
        }).pipe(Stream.flattenIterable, Stream.concat(Stream.map(together(sources), once)))
      },
    )
    return readings.pipe(
      Stream.filter(isSettled),
      Stream.concat(rest),
      Stream.chunks,
      Stream.map((batch) => batch.flatMap((one) => withLost({ ...one, result: benchmarks.namedTrial(one.result) }))),
      Stream.flattenIterable,
      Stream.onEnd(Effect.suspend(() => slips.refusal() ?? Effect.void)),
    )
  }).pipe(Stream.unwrap)

/** Runs a fold over every run under the paths, and gives an outcome for every input, in a fixed order. */
export const foldRuns = <A>(
  fold: Fold<A> | FoldModule<A>,
  options: FoldRunsOptions<A>,
): Stream.Stream<Outcome<A>, PipelineError, Filesystem | TraceReader | Journal> =>
  Stream.unwrap(
    Effect.map(rewardOf(options), (reward = {}) =>
      withNamedRuns(options.paths, (paths, picked) =>
        settle(fold, readSources(fold, { ...options, paths, reward }), { ...options, reward, picked }),
      ),
    ),
  ).pipe(Stream.withSpan("foldRuns", { attributes: { paths: options.paths } }))
