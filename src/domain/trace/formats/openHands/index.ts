// OpenHands keeps a conversation's events in one file, in a file each, or in a row of an evaluation's output.
import { basename, dirname } from "node:path"
import { digestOf, hexOf } from "../../../base/digest.ts"
import { entryOf } from "../../../base/maps.ts"
import { isArray, isObject, type JsonObject, usable, valueAt } from "../../../base/values.ts"
import type { Projection } from "../../../syntax/json/projection.ts"
import { pick } from "../../atif/projection.ts"
import { textOf } from "../../atif/steps.ts"
import { perNeeds } from "../../fold.ts"
import type { FileHead, Gathering, TraceFile, TraceFormat } from "../../format.ts"
import { nothingHappened } from "../../logs/sessionLog.ts"
import { alsoListed } from "../../recognition.ts"
import { listOf, readAlone, readRecords } from "../records.ts"
import { EventLog } from "./EventLog.ts"
import { eventFor, STATE } from "./projection.ts"

const EVENT_SIGNS = [
  [".id", ".source", ".action", ".args"],
  [".id", ".source", ".action", ".timestamp", ".message"],
  [".id", ".source", ".observation", ".timestamp", ".message"],
  [".id", ".source", ".observation", ".extras"],
  [".id", ".source", ".timestamp", ".kind"],
  // V1 writes an event's kind last, and its first event is long.
  [".id", ".source", ".timestamp", ".system_prompt"],
]

/** A conversation's events, as an array or one a line. */
export const openHands: TraceFormat = {
  name: "OpenHands events",
  // It is an export, where a trial also has the agent's own files.
  rank: 2,
  signs: alsoListed(...EVENT_SIGNS),
  read: (file) => {
    const events = new EventLog(file, file.run())
    let known = 0
    const onEvent = (event: unknown, line: number): void => {
      if (typeof (valueAt(event, "kind") ?? valueAt(event, "action") ?? valueAt(event, "observation")) === "string")
        known++
      events.add(event, line)
    }
    // The CLI prints its greeting and a summary around the events.
    readRecords(file, eventFor(file.needs), onEvent, /"\w+": ?["[{\d]|["\]}]\}\s*$/)
    if (known === 0 || events.talk.steps.length === 0) throw nothingHappened([])
    if (!/^\s*\[\s*[[{]/.test(file.head.text(256))) events.checkWhole()
    events.end()
  },
}

const rowFor = perNeeds((needs): Projection => {
  const event = eventFor(needs)
  return {
    fields: {
      instance_id: true,
      attempt: true,
      error: true,
      // Early versions list pairs of an action and its observation.
      history: { each: { ...event, fields: { ...event.fields, timestamp: true }, orWhole: true } },
      metrics: pick("accumulated_cost", "accumulated_token_usage", "model_name"),
      report: pick("resolved"),
      test_result: { fields: { report: pick("resolved") } },
    },
  }
})

const FINAL_OUTPUT = /^output(?:_errors)?\.jsonl/

/** An evaluation also writes each row to a file for its attempt. A graded copy counts first, then one in the final output. */
const historyOf = ({ path }: TraceFile, row: JsonObject, isGraded: boolean): Array<string> => {
  const times = listOf(row.history)
    .flat()
    .map((event) => valueAt(event, "timestamp"))
  // Without times, nothing tells a copy from another attempt.
  if (times.includes(undefined)) return []
  const own = hexOf(digestOf(JSON.stringify([dirname(path), row.instance_id, row.attempt, row.error ?? null, times])))
  const standing = (isGraded ? 2 : 0) + Number(FINAL_OUTPUT.test(basename(path)))
  return Array.from({ length: standing + 1 }, (_, level) => `${own} ${level}`)
}

const writeRow = (file: TraceFile, row: JsonObject, line: number): void => {
  const run = file.run(String(line))
  const events = new EventLog(file, run)
  if (isArray(row.history) && row.history.length > 0) for (const event of row.history.flat()) events.add(event, line)
  else run.ledger.missing("trace.cut", "The row has no history.", "Run the task again.", { file: file.path, line })
  if (isObject(row.metrics)) events.count({ usage_to_metrics: { all: row.metrics } })
  const resolved = valueAt(row.report, "resolved") ?? valueAt(row.test_result, "report", "resolved")
  events.end({
    task: usable(textOf(row.instance_id)),
    reward: typeof resolved === "boolean" ? Number(resolved) : undefined,
    history: historyOf(file, row, typeof resolved === "boolean"),
    exception: usable(row.error) && (/^\w+(?:Error|Exception)\b/.exec(usable(row.error)!)?.[0] ?? "error"),
  })
}

/** The `output.jsonl` of an evaluation, with a run in each row. */
export const openHandsOutput: TraceFormat = {
  name: "OpenHands evaluation output",
  signs: [
    [".instance_id", ".test_result"],
    ...[".history[]", ".history[][]"].flatMap((at) => EVENT_SIGNS.map((sign) => sign.map((mark) => at + mark))),
  ],
  read: (file) => {
    const others: Array<Parameters<typeof writeRow>> = []
    let hasRuns = false
    readRecords(file, rowFor(file.needs), (row, line) => {
      if (!isObject(row)) return
      // OpenHands leaves out the keys that have no value, so the row of a task that crashed has only its error.
      if ("history" in row || usable(row.error)) {
        hasRuns = true
        writeRow(file, row, line)
      } else others.push([file, row, line])
    })
    // A file of such rows alone is a grader's report.
    if (hasRuns) for (const other of others) writeRow(...other)
  },
}

/** The name of one event's file. Its folder is `events`, unless it was copied under another name. */
const EVENT_FILE = /(?:^|[\\/])(?:event-(\d+)(?:-[\w-]+)?|(\d+))\.json$/
/** V0 also keeps pages of events, for speed. */
const PAGE = /(?:^|[\\/])event_cache[\\/]\d+-\d+\.json$/

const OPENS_EVENT = /^\{\s*(?:"kind": ?"\w+",\s*)?"id": ?(?:\d+|"[\w-]+"),\s*"timestamp":/

const isEventFile = (head: FileHead): boolean => {
  const isPage = PAGE.test(head.path)
  if (!isPage && !EVENT_FILE.test(head.path)) return false
  // Traces of any format may have such a name.
  const isPlaced = isPage || /(?:^|[\\/])events[\\/][^\\/]+$/.test(head.path)
  const text = head.text(1024)
  return (isPlaced || OPENS_EVENT.test(text)) && /"source": ?"(agent|user|environment|hook)"/.test(text)
}

const gatherEvents = (): Gathering => {
  const conversations = new Map<string, { readonly folder: string; readonly events: Map<number, unknown> }>()
  return {
    add: (file) => {
      const own = dirname(file.path)
      const folder = /^event(s|_cache)$/.test(basename(own)) ? dirname(own) : own
      const [, v1, v0] = EVENT_FILE.exec(file.path) ?? []
      // Conversations in different folders may have one name.
      const key = hexOf(digestOf(folder)).slice(0, 12)
      const { events } = entryOf(conversations, key, () => ({ folder, events: new Map<number, unknown>() }))
      readRecords(file, eventFor(file.needs), (event) => events.set(Number(v1 ?? v0 ?? valueAt(event, "id")), event))
      return [key]
    },
    write: (file: TraceFile) => {
      for (const [key, { folder, events }] of conversations) {
        const run = file.run(key)
        const log = new EventLog(file, run)
        const numbers = [...events.keys()].sort((a, b) => a - b)
        for (const number of numbers) log.add(events.get(number), 1)
        const gap = numbers.findIndex((number, at) => number !== at)
        // Each file is first read alone, and must not cost a look at all the others.
        const names = gap >= 0 ? [] : file.list(PAGE.test(file.path) ? "../events" : ".")
        if (gap >= 0 || names.filter((name) => EVENT_FILE.test(name)).length > numbers.length) {
          const message = `Event ${gap < 0 ? numbers.length : gap} is missing, so calls may be hidden.`
          run.ledger.missing("trace.cut", message, "Pass the conversation's whole folder.", { file: file.path })
        } else {
          let state: unknown
          file.consult(`${folder === dirname(file.path) ? "." : ".."}/base_state.json`, STATE, (row) => (state = row))
          log.count(valueAt(state, "stats"))
          log.checkWhole(valueAt(state, "execution_status"))
        }
        log.end({}, usable(basename(folder)))
      }
    },
  }
}

/** A conversation's folder of events, one a file. */
export const openHandsFolder: TraceFormat = {
  name: "OpenHands event folders",
  recognises: isEventFile,
  gather: gatherEvents,
  read: (file) => readAlone(gatherEvents(), file),
}
