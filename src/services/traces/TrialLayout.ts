import { basename, dirname, sep } from "node:path"
import { quietly } from "../../domain/base/fileTrouble.ts"
import { entryOf } from "../../domain/base/maps.ts"
import { childPath } from "../../domain/base/paths.ts"
import { byCodePoint } from "../../domain/base/text.ts"
import {
  exceptionOf,
  isTrialResult,
  type JobRoll,
  namesReward,
  rollOf,
  stepNames,
  trialNameIn,
} from "../../domain/trace/harbor.ts"
import type { Trial } from "../../domain/trace/source.ts"
import { TESTS_FILE } from "../../domain/trace/verifierTests.ts"
import type { Disk, Stat } from "../disk/Disk.ts"
import { TaskNames } from "./TaskNames.ts"
import { legibleResult, partOf, scanTrialResult } from "./trialResult.ts"

export const TRACE = "agent/trajectory.json"

/** `gzip -r` and `zstd -r` pack a job's own files with its traces. */
const alsoPacked = (name: string) => [name, `${name}.gz`, `${name}.zst`]

/** Some publishers keep result.json and config.json inside agent/. */
const RESULTS = [...alsoPacked("result.json"), "agent/result.json"]
export const CONFIGS = alsoPacked("config.json")
const INNER_CONFIG = "agent/config.json"
/** Beside its config, these show that a trial began. */
const BEGUN = ["agent", ...alsoPacked("trial.log")]
const REWARDS = ["reward.txt", "reward.json"]
/** What may be left of a trial that has neither result nor config. */
const REMAINS = /^(agent|artifacts|verifiers?|exception\.txt|trial\.log|\..*)$/
/** Harbor ends a trial's name in a short id, and some publishers number them. */
const TRIAL_NAME = /.__[A-Za-z0-9]{7}$|^run_\d+$/
/** A task may keep sample rewards, to test its verifier with. */
const IN_TASK = /[\\/](tests|solution)([\\/][^\\/]+){0,2}$/

/** Harbor's records of a job or a trial, from its folder. Even those that are never opened tell the walk what it is. */
export const RECORDS = [
  ...RESULTS,
  ...CONFIGS,
  INNER_CONFIG,
  ...["trial.log", "job.log", "exception.txt"].flatMap((name) => alsoPacked(name)),
  ...[...REWARDS, "ctrf.json", "test-stdout.txt", "test-stderr.txt"].map((name) => `verifier/${name}`),
]

/** A path as the user would write it, and without links. */
export interface Location {
  readonly path: string
  readonly real: string
}

/** A trial as the walk knows it, with what each of its sources inherits. */
export interface Context {
  readonly trial: Trial
  readonly job: string
  readonly stamp: string
  /** The real path of the folder that holds the trial, if it has a result. */
  readonly jobFolder?: string
}

export const child = ({ path, real }: Location, name: string): Location => ({
  path: childPath(path, name),
  real: real + (real.endsWith(sep) ? "" : sep) + (sep === "/" ? name : name.replaceAll("/", sep)),
})

/** One step of a multi-step trial: its trace, a folder without the usual trace, or a folder that is gone. */
export interface TrialStep {
  readonly at: Location
  readonly context: Context
  readonly holds: Stat | "other files" | "nothing"
}

/** Where Harbor puts the parts of a trial. */
export class TrialLayout {
  private readonly disk: Disk
  private readonly withTests: boolean
  private readonly tasks: TaskNames
  /** For each job's real path: whether some trial of it has `rewards.reward`. */
  private readonly rewardNaming = new Map<string, boolean>()

  constructor(disk: Disk, withTests: boolean) {
    this.disk = disk
    this.withTests = withTests
    this.tasks = new TaskNames(disk, RESULTS)
  }

  /** Cutting the last name off a path such as `.`, or off a link, would lead to some other folder. */
  private parent({ path, real }: Location): Location {
    const above = [basename(real), "agent"].includes(basename(path)) ? dirname(path) : childPath(path, "..")
    return { path: above, real: this.disk.realPath(above) }
  }

  /** In a job whose verifier says `reward`, as most do, this reads one result. */
  namesReward(job: string): boolean {
    const isIn = ({ name }: { readonly name: string }) =>
      RESULTS.some((result) => namesReward(legibleResult(this.disk, childPath(job, `${name}/${result}`))))
    const trials = () => (quietly(() => this.disk.list(job)) ?? []).filter(({ kind }) => kind !== "file")
    return entryOf(this.rewardNaming, job, () => trials().some(isIn))
  }

  context(folder: Location, step?: string): Context {
    const names = { folder: folder.path, name: basename(folder.real), ...(step === undefined ? undefined : { step }) }
    const jobFolder = dirname(folder.real)
    const job = basename(jobFolder)
    for (const name of RESULTS) {
      const result = childPath(folder.path, name)
      const stat = this.disk.stat(result)
      if (stat === undefined) continue
      return this.tested({ trial: { ...names, result }, job, stamp: stat.stamp, jobFolder })
    }
    const config =
      CONFIGS.map((name) => childPath(folder.path, name)).find((path) => this.disk.stat(path)) ??
      this.innerConfig(folder.path)
    if (config === undefined) return { trial: names, job, stamp: "" }
    const task = this.tasks.of(folder.real, config)
    return { trial: { ...names, lostResult: true, ...(task && { task }) }, job, stamp: `lost ${task ?? ""}`.trim() }
  }

  /** An agent may have a config of its own there, which names no trial. */
  private innerConfig(folder: string): string | undefined {
    const path = childPath(folder, INNER_CONFIG)
    return quietly(() => this.disk.stat(path)) && trialNameIn(legibleResult(this.disk, path)) ? path : undefined
  }

  /** Whether a reward is all that shows a trial. Some publishers give each of several verifiers a folder. */
  private hasOnlyReward({ path, real }: Location, names: ReadonlySet<string>): boolean {
    if (![...names].every((name) => REMAINS.test(name)) || IN_TASK.test(real)) return false
    const has = (file: string) => quietly(() => this.disk.stat(childPath(path, file))) !== undefined
    const several = names.has("verifiers") ? quietly(() => this.disk.list(childPath(path, "verifiers"))) : undefined
    const verifiers = ["verifier", ...(several ?? []).map(({ name }) => `verifiers/${name}`)]
    return !has(TRACE) && verifiers.some((verifier) => REWARDS.some((name) => has(`${verifier}/${name}`)))
  }

  /** Whether a name is all that shows a trial: its folder holds no file. */
  private isEmptied({ path, real }: Location, names: ReadonlySet<string>): boolean {
    const isEmpty = (name: string) => quietly(() => this.disk.list(childPath(path, name)))?.length === 0
    return TRIAL_NAME.test(basename(real)) && [...names].every((name) => name.startsWith(".") || isEmpty(name))
  }

  private tested(context: Context): Context {
    if (!this.withTests) return context
    const { trial, stamp } = context
    const tests = childPath(trial.folder, trial.step === undefined ? TESTS_FILE : `steps/${trial.step}/${TESTS_FILE}`)
    const stat = quietly(() => this.disk.stat(tests))
    return stat?.kind === "file" ? { ...context, trial: { ...trial, tests }, stamp: `${stamp} ${stat.stamp}` } : context
  }

  /** The trial that an `agent` folder belongs to, for input that was named from inside the trial. */
  contextAround(folder: Location): Context | undefined {
    if (basename(folder.real) !== "agent" && basename(folder.path) !== "agent") return undefined
    const owner = this.parent(folder)
    const isStep = basename(dirname(owner.real)) === "steps"
    return isStep ? this.context(this.parent(this.parent(owner)), basename(owner.real)) : this.context(owner)
  }

  names(folder: Location) {
    return this.disk.list(folder.path).sort((a, b) => byCodePoint(a.name, b.name))
  }

  /** Whether a folder is a trial, and which trials it should hold if it is a job. */
  identify(
    folder: Location,
    { trial }: Context,
    names: ReadonlySet<string>,
  ): { isTrial: boolean; roll?: JobRoll | undefined } {
    const hasOne = (wanted: ReadonlyArray<string>) => wanted.some((name) => names.has(name))
    if (trial.result === undefined) {
      // A job has a config too, but only a trial's gives a trial's name.
      const isOfTrial = (config: string) =>
        hasOne(BEGUN) || trialNameIn(legibleResult(this.disk, childPath(trial.folder, config))) !== undefined
      const hasConfig = CONFIGS.some((name) => names.has(name) && isOfTrial(name))
      const isLeftOver = () => this.hasOnlyReward(folder, names) || this.isEmptied(folder, names)
      return { isTrial: hasConfig || this.innerConfig(trial.folder) !== undefined || isLeftOver() }
    }
    try {
      const result = scanTrialResult(this.disk, trial.result)
      return { isTrial: isTrialResult(result), roll: rollOf(result) }
    } catch (error) {
      const part = partOf(error)
      return { isTrial: isTrialResult(part) || names.has("agent"), roll: rollOf(part) }
    }
  }

  /** What a trial's own records call it. */
  trialName({ path }: Location): string | undefined {
    for (const file of [...RESULTS, ...CONFIGS, INNER_CONFIG]) {
      const name = trialNameIn(legibleResult(this.disk, childPath(path, file)))
      if (name !== undefined) return name
    }
    return undefined
  }

  private resultOf({ trial }: Context): unknown {
    return trial.result && legibleResult(this.disk, trial.result)
  }

  /**
   * The steps of a trial, which may have a `loose` trace in agent/. There are none when `steps` is some other folder.
   * With `perFile`, a loose trace is given even where it repeats the steps.
   */
  steps(folder: Location, whole: Context, loose?: Stat, perFile = false): Array<TrialStep> {
    const steps = child(folder, "steps")
    if (this.disk.stat(steps.path)?.kind !== "directory") return []
    const names = this.names(steps).flatMap(({ name, kind }) => (kind === "file" || name.startsWith(".") ? [] : name))
    if (!names.some((name) => this.disk.stat(child(steps, `${name}/agent`).path))) return []
    const result = this.resultOf(whole)
    const begun = stepNames(result)
    // Harbor moves a trace out of agent/ when its step ends, so that of a step which was cut short is still there.
    const cutShort = exceptionOf(result) && begun.at(-1)
    const found = [...new Set([...names, ...begun])].map((name): TrialStep => {
      const context = this.context(folder, name)
      const trace = child(steps, `${name}/${TRACE}`)
      const stat = names.includes(name) ? this.disk.stat(trace.path) : undefined
      if (stat) return { at: trace, context, holds: stat }
      if (loose && name === cutShort) return { at: child(folder, TRACE), context, holds: loose }
      return { at: child(steps, name), context, holds: names.includes(name) ? "other files" : "nothing" }
    })
    // Where a result names the steps, each is accounted for, and any other trace in agent/ only repeats them.
    if (loose && (begun.length === 0 || perFile)) found.push({ at: child(folder, TRACE), context: whole, holds: loose })
    // A step that never ended has only its agent's own log there.
    const agent = child(folder, "agent")
    if (
      !loose &&
      begun.length === 0 &&
      this.disk.stat(agent.path)?.kind === "directory" &&
      this.names(agent).length > 0
    )
      found.push({ at: agent, context: whole, holds: "other files" })
    return found
  }

  /** The steps that the result of a trial without any trace names. */
  lostSteps(folder: Location, whole: Context): Array<TrialStep> {
    const begun = whole.trial.step === undefined ? stepNames(this.resultOf(whole)) : []
    return [...new Set(begun)].map((name) => ({
      at: child(folder, `steps/${name}`),
      context: this.context(folder, name),
      holds: "nothing",
    }))
  }
}
