import { getHeapStatistics } from "node:v8"
import { type InvalidInput, invalidInput } from "../../domain/base/errors.ts"
import { MAX_TRIALS } from "../../domain/trace/source.ts"

/** The heap that one trial takes until its command ends, with room to spare. */
export const TRIAL_BYTES = { reading: 1250, merging: 400, page: 8000 } as const

const PROGRAM_MB = 24

/**
 * The megabytes that lasting data can take, in a heap of this size. The size includes V8's young generation, which is
 * three semi-spaces: each is 16 MB on Node 20, and a 32nd of the heap, up to 64 MB, on Node 24.
 */
export const oldSpaceOf = (heapMegabytes: number, nodeFlags: string): number => {
  const asked = (space: string) =>
    [...nodeFlags.matchAll(new RegExp(`--max[-_]${space}[-_]space[-_]size=([1-9]\\d*)`, "g"))].at(-1)?.[1]
  const old = asked("old")
  const semiSpace = asked("semi") ?? (old === undefined ? Math.min(64, Math.max(16, heapMegabytes / 32)) : 16)
  return Math.min(Number(old ?? Infinity), heapMegabytes - 3 * Number(semiSpace))
}

/** The bytes of heap that a command can fill. */
export const heapRoom = (): number => {
  const flags = [process.env["NODE_OPTIONS"], ...process.execArgv].join(" ")
  return (oldSpaceOf(getHeapStatistics().heap_size_limit / 2 ** 20, flags) - PROGRAM_MB) * 2 ** 20
}

/** How many trials this process can take. */
export const trialLimit = (work: keyof typeof TRIAL_BYTES): number => {
  const fitting = heapRoom() / TRIAL_BYTES[work]
  return Math.min(MAX_TRIALS, Math.max(1, Math.floor(fitting / 1000)) * 1000)
}

/** The refusal of more trials than `limit`. `hasLoose` says that some files lie outside trials. */
export const tooManyTrials = (limit: number, hasLoose = false): InvalidInput => {
  const input = hasLoose ? "With each file outside a trial counted as two, the input" : "The input"
  const message = `${input} has more than ${limit} trials, the most that one command can take`
  const split = "Make several reports, each over its own folders"
  return limit === MAX_TRIALS
    ? invalidInput("traces.too_many", `${message}.`, `${split}.`)
    : invalidInput(
        "traces.too_many",
        `${message} in this heap.`,
        `${split}, or raise the heap with NODE_OPTIONS=--max-old-space-size=MEGABYTES.`,
      )
}
