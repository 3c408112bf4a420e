import { basename } from "node:path"
import { entryOf } from "../../base/maps.ts"
import { byCodePoint } from "../../base/text.ts"
import { DRAWN } from "../mark.ts"
import { piecesOf } from "../scattered.ts"
import { type Reading, type RunSource, runsOf, trialOf } from "../source.ts"
import { REPEATED, stemOf } from "./sessionLog.ts"

/** Their subagents and forks share the session's id, so the file's name tells them apart. */
const NAMED = new Set(["claude-code", "codex"])
/** These hold ids that no second run repeats, whatever their files are called. */
const WITH_IDS = new Set(["claude-code-stream", "codex-exec", "copilot-cli", "gemini-cli", "openhands"])
/** No second run of these has the same bytes, and neither has a file of several runs. */
const UNIQUE = new Set(["inspect", "mini-swe-agent", "swe-agent"])
const PACKED = /\.(?:gz|zst)$/i
/** A file is compared with no more than this many others, unless their digests are the same. */
const MAX_RIVALS = 8

/** How one log stands in another: row for row, or as the past of a session that went on under a new id. */
export type Holding = "rows" | "conversation"

interface Log {
  readonly input: RunSource
  readonly digest: string
  readonly steps: number
  readonly complete: boolean
  readonly parts: ReadonlyArray<string>
  /** What it leaves to other files. */
  readonly repeats: string | undefined
}

/**
 * Finds the logs that lie among the inputs twice, as after archiving or a backup. A log only grows, so one whose rows
 * all stand in another, with no subagent that the other lacks, holds nothing of its own.
 */
export class LogCopies {
  private readonly byName = new Map<string, Array<Log>>()
  /** A packed copy has other bytes, so where those name a run, it is looked for by its file's name. */
  private readonly byStem = new Map<string, Array<Log>>()
  private readonly byOpening = new Map<string, Array<Log>>()

  offer(input: RunSource, reading: Reading<unknown>): void {
    const [first, second] = runsOf(reading)
    // Files that hold pieces of the same runs are read together, and so count once already.
    if (first === undefined || piecesOf(reading).length > 0) return
    const { format, run_id, digest, steps, complete, parts, findings } = first.run
    const grows = second === undefined && (NAMED.has(format) || WITH_IDS.has(format))
    const isOneAttempt = second === undefined && input.trial?.result !== undefined
    if (!grows && !isOneAttempt && second === undefined && !UNIQUE.has(format)) return
    const stem = NAMED.has(format) ? stemOf(basename(input.path)) : format
    const name = grows ? `${run_id} ${stem}` : isOneAttempt ? `${format} ${steps}` : digest
    const trial = trialOf(input)
    const log = {
      input,
      digest,
      steps,
      complete,
      parts: parts.filter(({ path }) => path !== input.path).map((part) => part.digest),
      repeats: findings.find(({ id }) => id === REPEATED)?.message,
    }
    // A trial's file is a copy only of another in that trial.
    const add = (logs: Map<string, Array<Log>>, key: string) => entryOf(logs, `${trial} ${key}`, () => []).push(log)
    add(this.byName, name)
    if (!NAMED.has(format)) add(this.byStem, `${format} ${steps} ${basename(input.path).replace(PACKED, "")}`)
    const { opening = "" } = first
    if (log.repeats === undefined && DRAWN.test(opening)) add(this.byOpening, opening)
  }

  /** The real paths of the copies. Of equals, one that is part of another run is kept. */
  found(
    isPart: (input: RunSource) => boolean,
    isHeldBy: (part: string, whole: string, by: Holding) => boolean,
  ): Set<string> {
    const fullestFirst = (a: Log, b: Log) =>
      b.steps - a.steps ||
      b.input.bytes - a.input.bytes ||
      Number(isPart(b.input)) - Number(isPart(a.input)) ||
      Number(b.complete) - Number(a.complete) ||
      byCodePoint(a.input.path, b.input.path)
    const holds = (whole: Log | undefined, log: Log, by: Holding): boolean =>
      whole !== undefined &&
      (whole.repeats === undefined || whole.repeats === log.repeats) &&
      log.parts.every((part) => whole.parts.includes(part)) &&
      (whole.digest === log.digest || isHeldBy(log.input.real, whole.input.real, by))

    const copies = new Set<string>()
    const sift = (logs: ReadonlyArray<Log>, by: Holding) => {
      const rivals: Array<Log> = []
      const byDigest = new Map<string, Log>()
      for (const log of logs.filter(({ input }) => !copies.has(input.real)).sort(fullestFirst)) {
        if ([byDigest.get(log.digest), ...rivals].some((whole) => holds(whole, log, by))) copies.add(log.input.real)
        else if (rivals.length < MAX_RIVALS) rivals.push(log)
        if (!byDigest.has(log.digest)) byDigest.set(log.digest, log)
      }
    }
    for (const logs of this.byName.values()) sift(logs, "rows")
    for (const logs of this.byStem.values())
      if (new Set(logs.map(({ input }) => basename(input.path))).size > 1) sift(logs, "rows")
    for (const logs of this.byOpening.values()) sift(logs, "conversation")
    return copies
  }
}
