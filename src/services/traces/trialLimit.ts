import { getHeapStatistics } from "node:v8"
import { type InvalidInput, invalidInput } from "../../domain/base/errors.ts"
import { worded } from "../../domain/base/worded.ts"
import { MAX_TRIALS } from "../../domain/trace/source.ts"

/** The heap that one trial takes until its command ends, with room to spare. */
export const TRIAL_BYTES = { reading: 1250, merging: 400, page: 8000 } as const

/** The same for a group of `--by`, which in `coverage` also takes `item` for each item, and for a run that is compared. */
export const HELD_BYTES = { group: 8000, item: 2000, compared: 5000 } as const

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

const RAISE_HEAP = "raise the heap with NODE_OPTIONS=--max-old-space-size=MEGABYTES"

const guardOf = (what: string, bytesEach: number, repair: string) => {
  const limit = Math.max(100, Math.floor(heapRoom() / bytesEach))
  return (count: number): void => {
    if (count <= limit) return
    const message = `There are more than ${limit} ${what}, the most that fit in this heap.`
    throw invalidInput("traces.too_many", message, `${repair}, or ${RAISE_HEAP}.`)
  }
}

/** Gives the check that throws `InvalidInput` for more groups than fit, where each reports on this many items. */
export const groupGuard = (items = 0) =>
  guardOf(
    "groups",
    HELD_BYTES.group + items * HELD_BYTES.item,
    worded`Give --by fewer labels, choose runs with --where`,
  )

/** The same for the runs of both sides of a comparison. */
export const comparedGuard = () => guardOf("runs to compare", HELD_BYTES.compared, "Compare fewer jobs at a time")

/** The refusal of more trials than `limit`. `hasLoose` says that some files lie outside trials. */
export const tooManyTrials = (limit: number, hasLoose = false): InvalidInput => {
  const input = hasLoose ? "With each file outside a trial counted as two, the input" : "The input"
  const message = `${input} has more than ${limit} trials, the most that one command can take`
  const split = "Make several reports, each over its own folders"
  return limit === MAX_TRIALS
    ? invalidInput("traces.too_many", `${message}.`, `${split}.`)
    : invalidInput("traces.too_many", `${message} in this heap.`, `${split}, or ${RAISE_HEAP}.`)
}
