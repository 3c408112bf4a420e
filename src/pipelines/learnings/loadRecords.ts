import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as SchemaJITCompiler from "effect/schema/SchemaJITCompiler"
import { fileErrorOf, problem } from "../../domain/base/errors.ts"
import { quietly } from "../../domain/base/fileTrouble.ts"
import type { Finding } from "../../domain/base/finding.ts"
import { childPath } from "../../domain/base/paths.ts"
import { RECORDS } from "../../domain/learnings/layout.ts"
import { SessionRecord } from "../../domain/learnings/record.ts"
import { type ScoredRecord, scoreRecord } from "../../domain/learnings/score.ts"
import { decodeDocument } from "../../domain/syntax/documents/decode.ts"
import { parseJsonDocument } from "../../domain/syntax/documents/json.ts"
import { closing, type Disk } from "../../services/disk/Disk.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { mainCheckoutOf } from "../../services/learnings/checkouts.ts"
import { countAsRead, reserveRecords } from "../../services/outputs/guard.ts"

export interface LoadRecordsOptions {
  /** Read only the newest files, this many. */
  readonly limit?: number | undefined
  /** The durable docs: files, and folders with a final slash. Those that each record names unless given. */
  readonly durable?: ReadonlyArray<string> | undefined
}

const MOST_MIB = 4
// Compiled, the check takes a quarter of the time.
SchemaJITCompiler.enable(SessionRecord.ast)
const isRecord = Schema.is(SessionRecord)
const utf8 = new TextDecoder("utf-8", { fatal: true })
let buffer: Buffer | undefined

type Read = { readonly text: string; readonly record: SessionRecord } | { readonly problems: ReadonlyArray<Finding> }

const parseRecord = (text: string, file: string): Read => {
  const parsed = parseJsonDocument(text, file)
  if (Result.isFailure(parsed)) return { problems: parsed.failure.problems }
  if (isRecord(parsed.success)) return { text, record: parsed.success }
  const { problems } = Result.getOrThrow(Result.flip(decodeDocument(SessionRecord, parsed.success, { file })))
  const wrong = problems.find(({ id }) => id !== "document.unknown_key")
  return { problems: wrong ? [wrong] : problems.slice(-1) }
}

/** One record with its text, or what is wrong with it. All reads share a buffer, which saves a `stat` for each. */
export const readRecord = (disk: Disk, file: string): Read => {
  const bytes = (buffer ??= Buffer.allocUnsafe(MOST_MIB * 2 ** 20 + 1))
  try {
    const size = closing(disk.openReader(file), ({ read }) => {
      let filled = 0
      for (let count; (count = read(bytes, filled, bytes.length - filled)) > 0;) filled += count
      return filled
    })
    if (size < bytes.length) return parseRecord(utf8.decode(bytes.subarray(0, size)), file)
    const repair = "Shorten it, or move it out of this folder."
    return { problems: [problem("learnings.too_large", `A record may have ${MOST_MIB} MiB.`, repair, { file })] }
  } catch (error) {
    return { problems: [fileErrorOf(error, file).finding] }
  }
}

/** The folder under which a checkout's records lie. A worktree without records of its own has the main checkout's. */
export const recordsRootOf = (disk: Disk, root: string): string =>
  quietly(() => disk.stat(join(root, RECORDS))) ? root : mainCheckoutOf(disk, root)

export interface LoadedRecords {
  readonly records: Array<ScoredRecord>
  readonly findings: Array<Finding>
}

/** Reads and scores a folder's session records, newest first. A malformed one is a finding; a missing folder is empty. */
export const loadRecords = Effect.fn("loadRecords")(function* (
  folder: string,
  { limit, durable }: LoadRecordsOptions = {},
) {
  const fs = yield* Filesystem
  yield* reserveRecords(folder)
  const entries = yield* fs.attempt("read", folder, (disk) => (disk.stat(folder) ? disk.list(folder) : []))
  const names = entries.filter(({ name, kind }) => name.endsWith(".json") && kind !== "other").map(({ name }) => name)
  // Records past the limit are records all the same.
  if (limit !== undefined) yield* countAsRead(names.map((name) => childPath(folder, name)))
  const loaded: LoadedRecords = { records: [], findings: [] }
  for (const name of names.sort().reverse().slice(0, limit)) {
    const file = childPath(folder, name)
    const read = readRecord(fs.disk, file)
    if ("problems" in read) loaded.findings.push(...read.problems)
    else loaded.records.push({ file, record: read.record, result: scoreRecord(read.record, durable) })
  }
  return loaded
})
