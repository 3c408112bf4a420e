import { digestOf } from "../../domain/base/digest.ts"
import { troubleCode } from "../../domain/base/fileTrouble.ts"
import { entryOf } from "../../domain/base/maps.ts"
import { valueAt } from "../../domain/base/values.ts"
import { scanLines } from "../../domain/syntax/json/lines.ts"
import { JsonFault } from "../../domain/syntax/json/JsonFault.ts"
import { scanJson } from "../../domain/syntax/json/scanner.ts"
import { conversationIn, isClosingRow } from "../../domain/trace/logs/claude/rows.ts"
import type { Holding } from "../../domain/trace/logs/LogCopies.ts"
import { TraceFault } from "../../domain/trace/TraceFault.ts"
import type { Disk } from "../disk/Disk.ts"
import { type OpenTrace, withTrace } from "./openTrace.ts"

const PIECE = 128 * 1024

const agree = ({ bytes: start }: OpenTrace, { bytes: whole }: OpenTrace): boolean => {
  const [ours, theirs] = [Buffer.allocUnsafe(PIECE), Buffer.allocUnsafe(PIECE)]
  for (let count; (count = start(ours, 0, PIECE)) > 0;) {
    for (let filled = 0, more; filled < count; filled += more)
      if ((more = whole(theirs, filled, count - filled)) === 0) return false
    if (ours.compare(theirs, 0, count, 0, count) !== 0) return false
  }
  return true
}

/** The rows of a log, one a line or as one array. */
const scanRows = (
  { head, bytes }: OpenTrace,
  onRow: (row: unknown) => void,
  onBad = () => {},
  isDone?: () => boolean,
) =>
  /^\s*\[\s*\{/.test(head.text(256))
    ? scanJson(bytes, { each: true, streamed: true }, onRow)
    : scanLines(bytes, true, onRow, onBad, isDone)

/** Whether the `essence` of each row of one log stands in the other. Exporters redact a row differently from one day to the next. */
const hasRows =
  (essence: (row: unknown) => unknown, inOrder: boolean) =>
  (part: OpenTrace, whole: OpenTrace): boolean => {
    const places = new Map<unknown, Array<number>>()
    let count = 0
    const note = (row: unknown) => {
      for (const key of [digestOf(JSON.stringify(essence(row) ?? null)), valueAt(row, "uuid")])
        if (key !== undefined) entryOf(places, key, () => []).push(count)
      count++
    }
    scanRows(whole, note)
    let from = 0
    let isHeld = true
    const find = (row: unknown) => {
      const kept = isClosingRow(row) ? undefined : essence(row)
      if (kept === undefined) return
      const text = JSON.stringify(kept)
      const keys = [digestOf(text), text.includes("REDACTED") ? valueAt(row, "uuid") : undefined]
      const at = Math.min(...keys.map((key) => places.get(key)?.find((place) => place >= from) ?? Infinity))
      isHeld &&= at < count
      if (inOrder) from = at + 1
    }
    scanRows(
      part,
      find,
      () => (isHeld = false),
      () => !isHeld,
    )
    return isHeld
  }

const TESTS = { rows: [agree, hasRows((row) => row, true)], conversation: [hasRows(conversationIn, false)] }

/** Whether a log, unpacked, is the start of another or a part of its rows. What cannot be read is not known to be. */
export const isHeldBy = (disk: Disk, part: string, whole: string, by: Holding): boolean => {
  try {
    return TESTS[by].some((test) =>
      withTrace(disk, part, false, (ours) => withTrace(disk, whole, false, (theirs) => test(ours, theirs))),
    )
  } catch (error) {
    if (error instanceof TraceFault || error instanceof JsonFault || troubleCode(error) !== undefined) return false
    throw error
  }
}
