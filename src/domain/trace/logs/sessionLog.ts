import { win32 } from "node:path"
import { isObject, type JsonObject, usable } from "../../base/values.ts"
import type { Projection } from "../../syntax/json/projection.ts"
import type { Needs } from "../fold.ts"
import type { RunWriter, TraceFile } from "../format.ts"
import { shown } from "../strict/shapes.ts"
import { TraceFault } from "../TraceFault.ts"

/** `raw` spelt out. */
export const spelledOut = (needs: Needs): Needs =>
  needs.raw ? { message: true, reasoning: true, timestamp: true, arguments: true, output: true, usage: true } : needs

/** A log's name without its ending. */
export const stemOf = (name: string): string => name.replace(/\.jsonl(\.gz|\.zst)?$/, "")

/** The name of the folder that the agent worked in, on any system. */
export const projectOf = (cwd: unknown): string | undefined => usable(win32.basename(usable(cwd) ?? ""))

/** The root of a log's trajectory. */
export const rootOf = (name: string, version: unknown, model: string | undefined, ids: JsonObject): JsonObject => ({
  schema_version: "ATIF-v1.7",
  ...Object.fromEntries(Object.entries(ids).filter(([, id]) => id !== undefined)),
  agent: { name, version: usable(version) ?? "unknown", ...(model && { model_name: model }) },
})

/** For a log in which nothing happened. In a folder it is passed over. */
export const nothingHappened = (repeated: ReadonlyArray<string>): TraceFault =>
  new TraceFault({
    id: repeated.length > 0 ? REPEATED : "trace.empty",
    message: repeated.length > 0 ? `The log only repeats ${repeated.join(", ")}.` : "The log holds no message.",
    repair: "Pass a session in which something was said.",
    recognised: false,
  })

/** The note on a log that leaves a part of its rows to other files. */
export const REPEATED = "trace.repeated"

export const noteRepeats = (file: TraceFile, run: RunWriter, repeated: ReadonlyArray<string>): void => {
  if (repeated.length === 0) return
  run.ledger.odd(REPEATED, `What this log repeats of ${repeated.join(", ")} counts there.`, { file: file.path })
}

/** For printed output that lacks its first or last row. */
export const reportCut = (file: TraceFile, run: RunWriter, row: string): void =>
  run.ledger.missing(
    "trace.cut",
    `The output has no \`${row}\` row, so a part of the run may be missing.`,
    "Keep all that the agent printed, or pass its session log.",
    { file: file.path },
  )

/** For a log whose last turn began and never ended, as when it is cut between two lines. */
export const reportOpenTurn = (file: TraceFile, run: RunWriter, isSubagent = false): void =>
  run.ledger[isSubagent ? "missingSubagent" : "missing"](
    "trace.cut",
    "The log stops in the middle of a turn, so a part of the run may be missing.",
    "Let the turn end, and pass the whole log.",
    { file: file.path },
  )

/** For a subagent of which the file shows nothing, or only a part. */
export const reportUnseenSubagent = (file: TraceFile, run: RunWriter, repair: string): void =>
  run.ledger.missingSubagent("trace.dangling", "A call started a subagent whose steps are not all there.", repair, {
    file: file.path,
  })

export const reportBadRow = (file: TraceFile, run: RunWriter, line: number): void =>
  run.ledger.missing(
    "trace.shape",
    `Line ${line} has an unknown shape, so calls may be hidden.`,
    "Repair or remove the line.",
    { file: file.path, line },
  )

const CALL_KEYS = "input arguments command tool tool_name tool_input tool_calls tool_use_id call_id".split(" ")

/** The keys that give away a call in a row or block of an unknown type. */
export const CALL_FIELDS: Readonly<Record<string, Projection>> = Object.fromEntries(
  CALL_KEYS.map((key) => [key, { each: { fields: {} }, skipsText: true }]),
)

/** Whether something of an unknown type could be a call, or the result of one. */
export const looksLikeCall = (value: unknown): boolean =>
  isObject(value) &&
  (/(^tool|tool[-_]?use|call)s?$/i.test(usable(value.type) ?? "") || CALL_KEYS.some((key) => key in value))

/** For a row, or a part of one, of a type that is not known. */
export const reportUnknown = (
  file: TraceFile,
  run: RunWriter,
  line: number,
  part: "row" | "block",
  type: unknown,
): void =>
  run.ledger.missing(
    `trace.unknown_${part}`,
    `Line ${line} has a ${part} of the unknown type ${shown(type)}, which may hold a call.`,
    "Update probative, or report the type.",
    { file: file.path, line },
  )
