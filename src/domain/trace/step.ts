import type { Place } from "../base/finding.ts"

/** One agent's own line of steps. A run has a main one, and perhaps continuations and subagents. */
export interface Trajectory {
  readonly role: "main" | "continuation" | "subagent"
  readonly file: string
  /** Whether `file` is the run's own file. */
  readonly inMainFile: boolean
  /** Where it is in its file: `$`, `$.subagent_trajectories[0]`, ... */
  readonly jsonPath: string
  /** What it continues, or what delegated to it. */
  readonly parent: Trajectory | undefined
  /** The step of `parent` that delegated, where the trace says so. */
  readonly parentStep: number | undefined
  /** A file may give the id after the steps, so it is certain only when the fold ends. */
  id: string | undefined
}

/** Something that the producer says ran inside a call, in the shape of a plain call of that tool. */
export interface InnerCall {
  readonly name: string
  /** With `needs.arguments`. */
  readonly arguments: unknown
  /** From the exit code or status. Absent when the producer does not say. */
  readonly error?: boolean
  /** With `needs.output`. */
  readonly output?: string
}

export interface Call {
  /** Numbers the run's calls from 0, in the order of the fold. Ids can repeat; this cannot. */
  readonly ordinal: number
  readonly id: string | undefined
  readonly name: string
  readonly arguments: unknown
  /**
   * What the producer says ran inside it, as in Codex's `exec`, in the order in which each ended. It need not be all:
   * some tools leave no record, nor does a command that never ended, and older versions record none.
   */
  readonly ran?: ReadonlyArray<InnerCall>
  /** It was read from the step's message. The producer lists no such call, so its own counts leave it out. */
  readonly inText?: true
}

export interface Result {
  /** The call that this answers, perhaps of an earlier step. Absent when the trace does not tie it to one call. */
  readonly call: Pick<Call, "ordinal" | "name"> | undefined
  readonly text: string
  /** `undefined` when the producer does not say, which is not success. */
  readonly error: boolean | undefined
  /** The producer did not keep its text, which is therefore not known to be empty. */
  readonly unrecorded?: true
}

export interface Usage {
  readonly promptTokens: number
  /** Those that were read from the provider's cache, if any were. */
  readonly cachedTokens?: number
  readonly completionTokens: number
  /** In US dollars, where the step records it. */
  readonly cost?: number
}

/** A step of any format. Fields that the fold did not ask for in its `needs` may be empty. */
export interface Step {
  readonly trajectory: Trajectory
  /** Its position in its trajectory, from 1. This is its address: the producer's `id` may repeat. */
  readonly number: number
  readonly id: number | undefined
  readonly source: "system" | "user" | "agent"
  /** It repeats earlier work. Those of its calls that were already counted are left out. */
  readonly copied: boolean
  readonly timestamp: string | undefined
  /** The agent's working folder, where the producer records it, with all of `needs.arguments`. */
  readonly folder?: string | undefined
  /** It shortens the context, so its results are a summary and no tool's output. Known with `needs.output`. */
  readonly compacts?: true | undefined
  /** Texts that the producer did not keep: `message`, `output` or the run's `task`. Known with the need for it. */
  readonly unrecorded?: ReadonlyArray<unknown> | undefined
  readonly message: string
  readonly reasoning: string
  readonly calls: ReadonlyArray<Call>
  /** Calls of the run that this one goes on from, with all of `needs.arguments`. They count there, but their files last. */
  readonly past?: ReadonlyArray<InnerCall> | undefined
  readonly results: ReadonlyArray<Result>
  readonly usage: Usage | undefined
  /** The step as the file has it, with `needs.raw`. */
  readonly raw: unknown
}

/** The address of a step inside a run. `file` and `json_path` are absent for the main trajectory. */
export interface StepRef {
  readonly step: number
  readonly file?: string
  readonly json_path?: string
}

export const refTo = ({ number, trajectory }: Pick<Step, "number" | "trajectory">): StepRef => ({
  step: number,
  ...(trajectory.inMainFile ? undefined : { file: trajectory.file }),
  ...(trajectory.jsonPath === "$" ? undefined : { json_path: trajectory.jsonPath }),
})

/** A step's address in words. */
export const describeRef = ({ step, file, json_path }: StepRef): string =>
  [file, json_path, `step ${step}`].filter(Boolean).join(" ")

export const placeOf = (runPath: string, ref: StepRef | undefined): Place => ({ file: runPath, ...ref })
