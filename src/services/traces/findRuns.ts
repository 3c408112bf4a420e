import { basename, dirname } from "node:path"
import { quietly, troubleCode } from "../../domain/base/fileTrouble.ts"
import { endsInFirstRecord, endsInOneOf, type Recognise } from "../../domain/trace/recognition.ts"
import { MAX_TRIALS, type RunSource } from "../../domain/trace/source.ts"
import { TraceFault } from "../../domain/trace/TraceFault.ts"
import type { Disk, Stat } from "../disk/Disk.ts"
import { type JobFolder, JobRolls } from "./JobRolls.ts"
import { withTrace } from "./openTrace.ts"
import { child, type Context, type Location, TRACE, TrialLayout, type TrialStep } from "./TrialLayout.ts"
import { tooManyTrials, trialLimit } from "./trialLimit.ts"

const CANDIDATE = /\.((jsonl?|ndjson)(\.gz|\.gzip|\.zstd?)?|atif\.tar\.zst)$/i
/** Where a program's output is commonly sent. Most such files are no JSON, so only their head makes them candidates. */
const PRINTED = /(?:\.(?:log|txt|out)|(?:^|[./])stdout)(?:\.gz|\.zst)?$/i
/** A state folder may have any name, so the journal inside it is known by its own. */
const NEVER_ENTERED = new Set([".git", "node_modules", ".probative", "journal-v1"])
/** Harbor downloads the trials that it grades again into this folder, beside the jobs made from them. */
const DOWNLOADS = ".sources"
/**
 * A trial's own bulk. Terminus alone writes some 150 files a trial into `episode-N` folders.
 * `user-agent` holds the runs of a simulated user.
 */
const NOT_ENTERED_IN_TRIALS = /^(verifier|artifacts|user-agent|episode-\d+|(config|result)\.json(\.gz|\.zst)?)$/

/** Folders without a trace are remembered too, and a set can hold no more. */
const MAX_SEEN = 2 ** 24 - 2

export interface FindOptions {
  /** Files and folders to leave alone, such as the caller's own output. A final `*` stands for any ending. */
  readonly skip?: ReadonlyArray<string> | undefined
  /** Also gives the files beside a trial's trace, which are otherwise reached by reference only. */
  readonly perFile?: boolean | undefined
  /** Also looks for each trial's test report, which then counts in its stamp. */
  readonly withTests?: boolean | undefined
  /** The endings of files that may be traces, besides those of JSON. */
  readonly endings?: ReadonlyArray<string> | undefined
  /** Tells which files of printed output are traces. */
  readonly recognise?: Recognise | undefined
  /** Sees every source once, in order, and says whether to give it. */
  readonly only?: ((source: RunSource) => boolean) | undefined
}

class Walk {
  boundary = ""
  readonly layout: TrialLayout
  private readonly disk: Disk
  /** Real paths. A file or folder that is reached again, by a link or a second argument, counts once. */
  private readonly seen: Set<string>
  /** Of those, the folders that are no trials, with the number of trials under each. */
  private readonly trialsUnder: Map<string, number>
  /** Goes up for each trial that is passed, also one that was given before. */
  private trials = 0
  private readonly rolls = new JobRolls((trial) => this.layout.trialName(trial))
  /** For each job that is being walked, the trials that were passed. */
  private readonly present = new Set<Array<Location>>()
  private readonly skippedPrefixes: ReadonlyArray<string>
  /** A file that the user named must be a trace, also when a folder leads to it first. */
  private readonly named: ReadonlySet<string>
  private readonly perFile: boolean
  private readonly isCandidate: (path: string) => boolean
  private readonly recognise: Recognise | undefined

  constructor(disk: Disk, roots: ReadonlyArray<Root>, options: FindOptions) {
    const { skip = [], perFile = false, withTests = false, endings = [] } = options
    this.disk = disk
    this.layout = new TrialLayout(disk, withTests)
    this.skippedPrefixes = skip.filter((path) => path.endsWith("*")).map((path) => path.slice(0, -1))
    this.named = new Set(roots.filter(({ stat }) => stat.kind === "file").map(({ real }) => real))
    this.seen = new Set(skip)
    this.trialsUnder = new Map(skip.map((real) => [real, 0]))
    this.perFile = perFile
    this.recognise = options.recognise
    const hasEnding = endsInOneOf(endings)
    this.isCandidate = (path) => CANDIDATE.test(path) || hasEnding(path)
  }

  private isNew({ real }: Location): boolean {
    if (this.seen.size > MAX_SEEN) throw tooManyTrials(MAX_TRIALS)
    return !this.skippedPrefixes.some((prefix) => real.startsWith(prefix)) && this.seen.size < this.seen.add(real).size
  }

  *source(kind: RunSource["kind"], at: Location, stat: Stat | undefined, context?: Context): Generator<RunSource> {
    if (kind !== "trial" && !this.isNew(at)) return
    const job = context?.job ?? basename(dirname(at.real))
    const isNamed = context?.jobFolder !== undefined && this.layout.namesReward(context.jobFolder)
    const stamp = `${stat?.stamp ?? ""} ${context?.stamp ?? ""}${isNamed ? " reward" : ""}`
    const source = { kind, path: at.path, real: at.real, boundary: this.boundary, job, bytes: stat?.size ?? 0, stamp }
    if (context === undefined) yield source
    else yield Object.assign(source, { trial: isNamed ? { ...context.trial, namesReward: true } : context.trial })
  }

  /** Whatever lies inside a trial is no further trial. */
  private passTrial(folder: Location, before: number): void {
    this.trials = before + 1
    for (const trials of this.present) {
      while (trials.length > 0 && trials.at(-1)!.path.startsWith(`${folder.path}/`)) trials.pop()
      trials.push(folder)
    }
  }

  *folder(folder: Location, within?: Context): Generator<RunSource> {
    const before = this.trials
    if (!this.isNew(folder)) {
      if (this.trialsUnder.has(folder.real)) this.trials += this.trialsUnder.get(folder.real)!
      else if (this.seen.has(folder.real)) this.passTrial(folder, before)
      return
    }
    try {
      if (yield* this.contents(folder, within)) this.passTrial(folder, before)
      else if (within === undefined) this.trialsUnder.set(folder.real, this.trials - before)
    } catch (error) {
      const stamp = troubleCode(error)
      if (stamp === undefined) throw error
      this.passTrial(folder, before)
      yield { kind: "blocked", ...folder, boundary: this.boundary, job: "", bytes: 0, stamp }
    }
  }

  /**
   * Among several inputs, a folder without a run stands where runs were expected, as after a download that failed. Only
   * reading tells whether a loose file is a run, so `Assembly` has the last word.
   */
  *input(folder: Location, isAlone: boolean): Generator<RunSource> {
    const before = this.trials
    let isLoose = !isAlone && !this.seen.has(folder.real)
    for (const source of this.folder(folder, this.layout.contextAround(folder))) {
      isLoose &&= source.kind === "candidate"
      yield source
    }
    if (isLoose && this.trials === before) yield* this.source("trial", folder, undefined)
  }

  private *job({ path, real, boundary }: JobFolder, missing: number, isSplit = false): Generator<RunSource> {
    if (missing > MAX_TRIALS) throw tooManyTrials(MAX_TRIALS)
    if (missing > 0)
      yield {
        kind: "job",
        path,
        real,
        boundary,
        job: basename(real),
        missing,
        bytes: 0,
        stamp: `${missing} ${isSplit}`,
        ...(isSplit && { isSplit }),
      }
  }

  /** Once all inputs have been walked: the jobs whose trials were in none of them. */
  *lackingJobs(): Generator<RunSource> {
    for (const lack of this.rolls.rest()) yield* this.job(...lack)
  }

  /** Says whether the folder is a trial. */
  private *contents(folder: Location, within: Context | undefined): Generator<RunSource, boolean> {
    // Probing a few known paths costs far less than listing a trial.
    const trace = child(folder, TRACE)
    const stat = this.disk.stat(trace.path)
    const context = this.layout.context(folder)
    if (stat !== undefined && (yield* this.steps(this.layout.steps(folder, context, stat, this.perFile)))) return true
    if (stat !== undefined) yield* this.trace(trace, stat, context)
    if (stat !== undefined && context.trial.result !== undefined) return true

    const entries = this.layout.names(folder)
    const names = new Set(entries.map(({ name }) => name))
    if (stat === undefined && names.has("steps") && (yield* this.steps(this.layout.steps(folder, context)))) return true
    const { isTrial, roll } = within === undefined ? this.layout.identify(folder, context, names) : { isTrial: false }
    if (isTrial) {
      if (stat === undefined) yield* this.traceless(folder, context)
      return true
    }
    const before = this.trials
    const trials: Array<Location> = []
    if (roll) this.present.add(trials)
    yield* this.entries(folder, entries, within)
    this.present.delete(trials)
    if (roll) {
      const job = { ...folder, boundary: this.boundary, roll, found: this.trials - before, trials }
      yield* this.job(job, this.rolls.call(job))
    }
    return stat !== undefined
  }

  private *trace(at: Location, stat: Stat, context: Context): Generator<RunSource> {
    yield* this.source("trace", at, stat, context)
    if (this.perFile) yield* this.folder({ path: dirname(at.path), real: dirname(at.real) }, context)
  }

  /** Says whether there were any. */
  private *steps(steps: ReadonlyArray<TrialStep>): Generator<RunSource, boolean> {
    for (const { at, context, holds } of steps) {
      if (holds === "nothing") yield* this.source("trial", at, undefined, context)
      else if (holds === "other files") yield* this.traceless(at, context)
      else yield* this.trace(at, holds, context)
    }
    return steps.length > 0
  }

  /** A trial without agent/trajectory.json may have its trace under another name. */
  private *traceless(folder: Location, context: Context): Generator<RunSource> {
    const found = [...this.entries(folder, this.layout.names(folder), context)]
    yield* found
    if (found.some(({ kind }) => kind === "trace")) return
    if (!(yield* this.steps(this.layout.lostSteps(folder, context))))
      yield* this.source("trial", folder, undefined, context)
  }

  private *entries(folder: Location, entries: ReturnType<Disk["list"]>, within?: Context): Generator<RunSource> {
    // Harbor made trajectory.json from the agent's own logs in `sessions`, so they are the same run.
    const isConverted = basename(folder.real) === "agent" && entries.some(({ name }) => name === "trajectory.json")
    for (const { name, kind } of entries) {
      if (isConverted && name === "sessions") continue
      if (NEVER_ENTERED.has(name) || name === DOWNLOADS || (within !== undefined && NOT_ENTERED_IN_TRIALS.test(name)))
        continue
      if (kind === "directory") yield* this.folder(child(folder, name), within)
      else if (kind === "link" || this.isCandidate(name) || PRINTED.test(name))
        yield* this.fileOrLink(child(folder, name), kind === "link", within)
    }
  }

  /** With `> report.json`, the shell has just made an empty file, which is no lost trace. */
  private isOwnOutput({ kind, stamp }: Stat): boolean {
    return kind === "file" && stamp === quietly(() => this.disk.stat("/dev/stdout"))?.stamp
  }

  /** What an agent prints may have stderr before its rows. A trace of any other format opens with a record. */
  private isPrintedTrace(path: string): boolean {
    if (!PRINTED.test(path)) return false
    try {
      return withTrace(this.disk, path, false, ({ head }) => {
        const format = this.recognise?.(head)
        if (format === undefined) return endsInFirstRecord(head)
        return format.rank === 2 || /^\s*(?:\[\s*)?\{/.test(head.text(256))
      })
    } catch (error) {
      if (!(error instanceof TraceFault) && troubleCode(error) === undefined) throw error
      // A start that cannot be read is not known to be no trace's, and reading the file says what is wrong.
      return true
    }
  }

  private *fileOrLink(entry: Location, isLink: boolean, within: Context | undefined): Generator<RunSource> {
    let at = entry
    let stat: Stat | undefined
    try {
      stat = this.disk.stat(entry.path)
      if (isLink) at = { path: entry.path, real: this.disk.realPath(entry.path) }
    } catch (error) {
      // A broken link stays a candidate, so that reading it says what is wrong.
      if (troubleCode(error) === undefined) throw error
    }
    if (stat?.size === 0 && this.isOwnOutput(stat)) return
    if (stat?.kind === "directory") yield* this.folder(at, within)
    else if (stat?.kind !== "other" && (this.isCandidate(entry.path) || (!within && this.isPrintedTrace(entry.path))))
      yield* this.source(this.named.has(at.real) ? "named" : "candidate", at, stat, within)
  }
}

/** An input path that is known to exist. */
export interface Root extends Location {
  readonly stat: Stat
}

function* walkRoots(disk: Disk, roots: ReadonlyArray<Root>, options: FindOptions): Generator<RunSource> {
  const walk = new Walk(disk, roots, options)
  for (const root of roots) {
    if (root.stat.kind === "directory") {
      walk.boundary = root.real
      yield* walk.input({ path: root.path, real: root.real }, roots.length === 1)
    } else {
      const folder = { path: dirname(root.path), real: disk.realPath(dirname(root.path)) }
      const context = walk.layout.contextAround(folder)
      walk.boundary = context === undefined || basename(folder.real) !== "agent" ? folder.real : dirname(folder.real)
      yield* walk.source("named", root, root.stat, context)
    }
  }
  yield* walk.lackingJobs()
}

/** The reading of a loose file is held until the end, which takes as much again as the rest. */
const trialsIn = ({ kind }: RunSource): number => (kind === "candidate" || kind === "named" ? 2 : 1)

/**
 * Finds what may be a run under the roots, lazily, in the order of their names. `skip` must hold real paths. Throws
 * `InvalidInput` for more trials than `limit`.
 */
export function* findRuns(
  disk: Disk,
  roots: ReadonlyArray<Root>,
  options: FindOptions,
  limit = trialLimit("reading"),
): Generator<RunSource> {
  let given = 0
  let counted = false
  for (const source of walkRoots(disk, roots, options)) {
    // Walking is far quicker than reading, so a large input is counted before most of it is read.
    if (!counted && (given += trialsIn(source)) > limit / 16) {
      let [all, sources] = [0, 0]
      for (const one of walkRoots(disk, roots, options)) {
        sources++
        if ((all += trialsIn(one)) > limit) throw tooManyTrials(limit, all > sources)
      }
      counted = true
    }
    yield source
  }
}
