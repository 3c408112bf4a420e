// For formats whose records come as one JSON value, as an array of them, or one a line.
import { isArray, isObject, type JsonObject, parsedOrUndefined } from "../../base/values.ts"
import { JsonFault } from "../../syntax/json/JsonFault.ts"
import type { Projection } from "../../syntax/json/projection.ts"
import type { FileHead, Gathering, TraceFile } from "../format.ts"
import { TraceFault } from "../TraceFault.ts"

export const listOf = (value: unknown): ReadonlyArray<unknown> => (isArray(value) ? value : [])

const opensArray = (head: FileHead): boolean => /^\s*\[/.test(head.text(256))

/** Collectors write one record a line into files named `.json`, so the name decides only when the head cannot. */
const isLines = ({ head, path }: TraceFile): boolean => {
  if (/^\s*[[{]\s*\n/.test(head.text(256))) return false
  if (/\.(jsonl|ndjson)(\.gz|\.zst)?$/i.test(path)) return true
  const text = head.text().trimStart()
  const end = text.indexOf("\n")
  if (end < 0) return !opensArray(head)
  return text.slice(end).trim() !== "" && parsedOrUndefined(text.slice(0, end)) !== undefined
}

const fault = (message: string, repair: string, offset?: number) =>
  new TraceFault({ id: "trace.not_json", message, repair, recognised: true, ...(offset !== undefined && { offset }) })

/** As `file.json`, for a file that is known to be a trace, so that damage is reported wherever it lies. */
export const readDocument = (file: TraceFile, ...scan: Parameters<TraceFile["json"]>): unknown => {
  try {
    return file.json(...scan)
  } catch (error) {
    throw error instanceof JsonFault ? fault(error.message, error.repair, error.offset) : error
  }
}

/** Whether a line that is no JSON was merely printed beside the rows: it neither opens like one nor has their `marks`. */
const isNoise = (marks: RegExp) => (line: string) => !/^\{"|\0/.test(line) && !marks.test(line)

/**
 * Hands over each record as it is scanned: the document, each line, or each element where these are arrays. `index` is
 * an element's position. Given the `marks` of a record, a line of other text is no damage.
 */
export const readRecords = (
  file: TraceFile,
  projection: Projection,
  onRecord: (record: unknown, line: number, index: number | undefined) => void,
  marks?: RegExp,
): void => {
  const opensWithNoise = marks !== undefined && !/^\s*(?:\{|\[\s*[[{])/.test(file.head.text(256))
  const isListed = !opensWithNoise && opensArray(file.head)
  if (opensWithNoise || isLines(file)) {
    let count = 0
    const onRow = (row: unknown, line: number): void => {
      count++
      if (isArray(row) && isListed) row.forEach((record, index) => onRecord(record, line, index))
      else onRecord(row, line, undefined)
    }
    file.lines(isListed ? { each: projection } : projection, onRow, marks && '{"id":', marks && isNoise(marks))
    if (count === 0) throw fault("No line of the file is whole JSON.", "Export it again: it may be cut off.")
    return
  }
  let index = 0
  if (isListed) readDocument(file, { each: projection, streamed: true }, (record) => onRecord(record, 1, index++))
  else onRecord(readDocument(file, projection), 1, undefined)
}

/**
 * Hands over the rows that an agent printed, one a line or as an array. What it wrote to stderr may stand between them:
 * such a line is no damage, unless it opens like a row or has the `marks` of one.
 */
export const readPrinted = (
  file: TraceFile,
  projection: Projection,
  marks: RegExp,
  onRow: (row: JsonObject, line: number) => void,
): void => {
  let rows = 0
  const take = (row: unknown, line: number) => isObject(row) && (rows++, onRow(row, line))
  if (/^\s*\[\s*\{/.test(file.head.text(256))) readRecords(file, projection, take)
  else file.lines(projection, take, '{"type":', isNoise(marks))
  // A trial tells of its own lack of a trace. Elsewhere the run would go unnoticed.
  if (rows === 0 && !/(?:^|[\\/])agent[\\/][^\\/]+$/.test(file.path))
    throw new TraceFault({
      id: "trace.cut",
      message: "The agent's output has no row of JSON, so its run cannot be seen.",
      repair: "Keep all that the agent printed as JSON, or move the file away.",
      recognised: true,
    })
}

/** Reads one file of a format that gathers. */
export const readAlone = (gathering: Gathering, file: TraceFile): void => {
  gathering.add(file)
  gathering.write(file)
}
