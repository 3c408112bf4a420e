import { basename } from "node:path"
import { digestOf } from "../../domain/base/digest.ts"
import type { Finding } from "../../domain/base/finding.ts"
import { maskLabel } from "../../domain/base/secrets/labels.ts"
import { isObject, type JsonObject } from "../../domain/base/values.ts"
import { type Fold, type Folding, joinNeeds } from "../../domain/trace/fold.ts"
import type { TraceFormat } from "../../domain/trace/format.ts"
import { atif } from "../../domain/trace/formats/atif.ts"
import { FORMATS } from "../../domain/trace/formats/index.ts"
import { UNREAD, UNREAD_FORMAT } from "../../domain/trace/formats/unread.ts"
import { makeRecogniser } from "../../domain/trace/recognition.ts"
import { idsOf, knownOf, lostSteps, type TraceHeader, withMaskedResult } from "../../domain/trace/harbor.ts"
import type { Kept } from "../../domain/trace/kept.ts"
import { isDated, markOf } from "../../domain/trace/mark.ts"
import { REPLAY_NEEDS } from "../../domain/trace/replay.ts"
import type { Run } from "../../domain/trace/run.ts"
import { RunLedger } from "../../domain/trace/RunLedger.ts"
import { isInTrial, type Known, MAX_TRIALS, type Reading, type RunSource } from "../../domain/trace/source.ts"
import { TraceFault } from "../../domain/trace/TraceFault.ts"
import type { Disk } from "../disk/Disk.ts"
import { rootedDisk } from "../disk/rootedDisk.ts"
import { cannotRead, explainFailure } from "./explainFailure.ts"
import { Neighbours } from "./Neighbours.ts"
import { liesWithItsAtif } from "./originals.ts"
import { damagedLine, TRACE_NAME, wasMeantAsTrace, whyInDoubt } from "./otherFiles.ts"
import { readSource } from "./readSource.ts"
import { withTests } from "./readTests.ts"
import { replayedBy } from "./resumed.ts"
import { SourceReader } from "./SourceReader.ts"
import { scanTrialResult } from "./trialResult.ts"

/** How runs are read. It must be JSON, since threads get a copy. */
export interface ReadOptions {
  /** Reads each file alone: follows no reference, and counts copied calls again. */
  readonly perFile?: boolean | undefined
  /** Where the reward is in a trial's `verifier_result`, if not at its `usualRewardPath`. */
  readonly rewardPath?: string | ReadonlyArray<string> | undefined
  /** Spares dated trials' own traces the hashing, a fifth of the work. Their runs then have the digest `UNHASHED`. */
  readonly unhashed?: boolean | undefined
  /** The real path of a folder at which relative paths start, and outside which nothing is read. */
  readonly root?: string
}

const readResult = (disk: Disk, path: string): JsonObject => {
  const result = scanTrialResult(disk, path)
  if (isObject(result)) return result
  const message = "A trial's result must be a JSON object."
  throw new TraceFault({ id: "trace.result", message, repair: "Repair or remove the file.", recognised: true })
}

/** The reading of a placeholder that `traces convert` wrote. */
const placeholder = (
  path: string,
  known: Known,
  { status, count, why, ...flags }: NonNullable<Kept["unseen"]>,
): Reading<never> => {
  if (status !== "unreadable") return { status, path, ...known, ...flags, count: Math.min(count, MAX_TRIALS) }
  const message = `This stands for a trace that could not be converted. ${why}`
  const repair = "Repair the original, and convert it again."
  return {
    status,
    path,
    ...known,
    finding: { id: "trace.not_converted", severity: "error", message, place: { file: path }, repair },
  }
}

/**
 * A subagent's log is a run of its own only when its session is not there. Harbor writes a trial's ATIF as
 * agent/trajectory.json, so without that file, other ATIF there is most likely a part of a run whose main trace is lost.
 */
const leftBehind = ({ kind, trial, path }: RunSource, isAtif: boolean, header?: TraceHeader): Array<Finding> => {
  const warn = (message: string, repair: string): Array<Finding> => [
    { id: "trace.left_behind", severity: "warning", message, place: { file: path }, repair },
  ]
  if (header?.isSubagent)
    return warn(
      "This is the log of a subagent, and the session that started it is not among the inputs.",
      "Restore that session's log, and pass the folder that holds both.",
    )
  const inside = isAtif && kind === "candidate" && trial ? path.slice(trial.folder.length) : ""
  if (!/(?:^|\/)agent\//.test(inside) || /(?:\/trajectory\.json|\.atif\.[a-z.]+)(?:\.gz)?$/i.test(inside)) return []
  return warn(
    "The trial has no agent/trajectory.json, so this may be only a part of its run.",
    "Restore that file. If this is the whole trace, give it that name, or pass the file itself.",
  )
}

/** Stands in for the fold on the runs of a file that are not asked for. */
const IGNORING: Folding<never> = {
  step: () => {},
  end: () => {
    throw new Error("An ignored run has no value.")
  },
}

/** Makes the function that reads one source with a fold. It never throws: every failure is a `Reading`. */
export const makeRunReader = <A>(whole: Disk, fold: Fold<A>, options: ReadOptions, own: ReadonlyArray<TraceFormat>) => {
  const disk = options.root === undefined ? whole : rootedDisk(whole, options.root)
  const recognise = makeRecogniser([...own, ...FORMATS])
  const formats = [...own, ...FORMATS].filter((format) => !UNREAD.includes(format))
  const neighbours = options.perFile ? undefined : new Neighbours(disk)
  const stepNeeds = joinNeeds(fold.needs, REPLAY_NEEDS)
  const withFormats = (finding: Finding, error: unknown): Finding =>
    error instanceof TraceFault && !error.recognised && !TRACE_NAME.test(basename(finding.place?.file ?? ""))
      ? {
          ...finding,
          repair: `${finding.repair} These formats are read, also as gzip or zstd: ${formats.map(({ name }) => name).join("; ")}.`,
        }
      : finding

  const knownFor = (source: RunSource, result: JsonObject | undefined, header?: TraceHeader) =>
    withTests(disk, source, knownOf(source, result, options.rewardPath, header))

  const unseenFor = (...given: Parameters<typeof knownFor>) => withMaskedResult(knownFor(...given))

  const unreadable = (source: RunSource, finding: Finding): Reading<A> => {
    let result: JsonObject | undefined
    try {
      if (source.trial?.result !== undefined) result = readResult(disk, source.trial.result)
    } catch {
      // The trial is unreadable either way, and its labels stay unknown.
    }
    return { status: "unreadable", path: source.path, finding, ...unseenFor(source, result) }
  }

  return (source: RunSource): Reading<A> => {
    const { kind, path, trial } = source
    if (kind === "blocked") return unreadable(source, cannotRead(path, source.stamp))
    if (kind === "job")
      return {
        status: "missing",
        path,
        ...knownOf(source, undefined),
        count: source.missing ?? 1,
        ...(source.isSplit && { split: true }),
      }
    // Without a result, the trace in agent/ may be that of a step which has not ended.
    const isStep = (trial?.step !== undefined || trial?.lostResult === true) && !options.perFile
    const reader = new SourceReader(disk, source, recognise, isStep ? stepNeeds : fold.needs, neighbours)
    let atFault = path
    const result = () => (trial?.result === undefined ? undefined : readResult(disk, (atFault = trial.result)))
    try {
      if (kind === "trial")
        return {
          status: "without_trace",
          path,
          ...(trial === undefined && { empty: true }),
          ...unseenFor(source, result()),
        }
      const whole = isStep || kind === "trace" ? result() : undefined
      atFault = path
      // Copies among other files, and among trials that record no time, are told by their digests.
      reader.hashed = !(options.unhashed && kind === "trace" && isDated(whole))
      const replay = isStep ? replayedBy(disk, reader, source, whole) : undefined
      const wanted = source.keys && new Set(source.keys)
      const isWanted = (key = "") => wanted?.has(key) ?? true
      const { file, runs, holders, format } = readSource(reader, source, (key) => ({
        ledger: new RunLedger(
          options.perFile ? "all" : (trial?.step ?? replay) === undefined ? "once" : "none",
          replay,
        ),
        folding: isWanted(key) ? fold.start(path, key) : IGNORING,
      }))
      if (format !== atif && !own.includes(format) && liesWithItsAtif(disk, source))
        return { status: "other_file", path }
      if (runs.length === 0 && reader.damage) return unreadable(source, damagedLine(path, reader.damage))
      if (runs.length === 0 && holders.size === 0) {
        throw new TraceFault({
          id: "trace.empty",
          message: "The file holds no run.",
          repair: "Pass one that does.",
          recognised: false,
        })
      }

      const outcome = whole ?? result()
      const first = runs[0]?.header
      if (first?.kept?.unseen)
        return placeholder(path, unseenFor(source, outcome, { ...first, agent: undefined }), first.kept.unseen)
      const orphan = options.perFile
        ? []
        : [...leftBehind(source, format === atif, first), ...lostSteps(source, outcome)]
      const finished = runs
        .filter(({ key }) => isWanted(key))
        .map((open) => {
          const { key = "", header, references, ledger, folding } = open
          const parts = references.length === 0 || options.perFile ? [] : reader.follow(open, references)
          const files = holders.get(key) ?? [file]
          const isAlone = runs.length === 1 && files.length === 1
          // A run that is not just one file is known by its first file and its key, and has its files as first parts.
          const identity = isAlone
            ? file
            : {
                path: `${files[0]!.path}#${key}`,
                digest: digestOf(`${files.map(({ digest }) => digest).join()}#${key}`),
                bytes: 0,
              }
          const known = knownFor(source, outcome, header)
          const run: Run = Object.assign(
            identity,
            { parts: isAlone ? parts : [...files, ...parts], format: header.format },
            known.labels,
            {
              ...(known.reward_key !== undefined && { reward_key: known.reward_key }),
              ...(known.whole_trial && { whole_trial: known.whole_trial }),
              ...(header.kept?.inTrial && { in_trial: true }),
            },
            { ...(known.spend && { spend: known.spend }), ...idsOf(source, outcome, header, identity.digest) },
            {
              steps: ledger.steps,
              complete: ledger.complete && orphan.length === 0,
              findings: ledger.findings.concat(known.findings ?? [], orphan),
            },
          )
          Object.assign(run, { mark: markOf(run, source, outcome, header, ledger.ids) })
          return {
            key,
            run,
            ...(known.dataSet && { dataSet: known.dataSet }),
            ...(header.history && { history: header.history }),
            ...(header.opening && { opening: header.opening }),
            ...(header.taskSigns && outcome === undefined && { taskSigns: header.taskSigns }),
            value: folding.end(run, {
              traceAgent: maskLabel(header.agent),
              tokens: header.tokens,
              inTrial: isInTrial(run, source),
              isMainWhole: ledger.isMainWhole && orphan.length === 0,
              verifier: known.result?.verifier_result,
              result: known.result,
              tests: known.tests,
            }),
          }
        })
      const reach = {
        links: reader.links,
        ...(format.rank && trial && !options.perFile ? { rank: format.rank } : undefined),
        ...(holders.size > 0 && !options.perFile && { pieces: [...holders.keys()] }),
      }
      return finished.length === 1
        ? { status: "read", ...finished[0]!, ...reach }
        : { status: "several", runs: finished, ...reach }
    } catch (error) {
      if (error instanceof TraceFault && error.id === UNREAD_FORMAT && liesWithItsAtif(disk, source))
        return { status: "other_file", path }
      if (atFault === path && !wasMeantAsTrace(source, error)) {
        const doubt = reader.damage ? damagedLine(path, reader.damage) : whyInDoubt(disk, source, error)
        if (doubt) return unreadable(source, doubt)
        return { status: "other_file", path, ...(reader.links.length > 0 && { links: reader.links }) }
      }
      const finding = explainFailure(disk, atFault, error) ?? {
        id: "trace.fold",
        severity: "error",
        message: `The work on this trace failed: ${String(error)}`,
        place: { file: path },
        repair: "If the fold is your own, repair it. Otherwise please report this.",
      }
      return unreadable(source, withFormats(finding, error))
    }
  }
}
