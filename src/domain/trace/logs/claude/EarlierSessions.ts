import { basename } from "node:path"
import { byCodePoint } from "../../../base/text.ts"
import { type JsonObject, usable, valueAt } from "../../../base/values.ts"
import type { Projection } from "../../../syntax/json/projection.ts"
import { pick } from "../../atif/projection.ts"
import type { Survey, TraceFile } from "../../format.ts"
import { listOf } from "../../formats/records.ts"
import type { InnerCall } from "../../step.ts"
import { spelledOut, stemOf } from "../sessionLog.ts"
import { agentOf } from "./SubagentFiles.ts"

const SESSION_FILE = /^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl(\.gz|\.zst)?$/i

const text = (row: unknown, ...keys: ReadonlyArray<string>) => usable(valueAt(row, ...keys))
const blocksIn = (row: unknown) => listOf(valueAt(row, "message", "content"))
const isMessage = (row: unknown) => text(row, "type") === "user" || text(row, "type") === "assistant"

/** Whether a row marks a compaction. */
export const isBoundary = (row: unknown): boolean =>
  valueAt(row, "type") === "system" && valueAt(row, "subtype") === "compact_boundary"

/** The session in which a row was first written, as far as the row says. */
export const originOf = (row: unknown): string | undefined =>
  text(row, "forkedFrom", "sessionId") ?? text(row, "requestSessionId") ?? text(row, "sessionId")

const byFirstMessage: Survey = {
  names: SESSION_FILE,
  projection: pick("type", "uuid"),
  keysOf: (row) => (isMessage(row) ? [text(row, "uuid") ?? ""] : undefined),
}
const byCompaction: Survey = {
  names: SESSION_FILE,
  projection: pick("type", "subtype", "uuid"),
  keysOf: (row) => (isBoundary(row) ? [text(row, "uuid") ?? ""] : undefined),
  everyRow: true,
}
const LINEAGE: Projection = {
  fields: {
    ...({ type: true, sessionId: true, requestSessionId: true, timestamp: true } as const),
    forkedFrom: pick("sessionId"),
    toolUseResult: pick("agentId"),
  },
}
const IDS: Projection = {
  fields: { uuid: true, message: { fields: { content: { each: pick("id"), skipsText: true } } } },
}
const CALLS: Projection = {
  fields: {
    ...({ uuid: true, timestamp: true } as const),
    message: { fields: { content: { each: pick("id", "name", "input"), skipsText: true } } },
  },
}

/** The rows that a resumed or forked session took over from other files. */
export class EarlierSessions {
  readonly paths: Array<string> = []
  /** Of their rows and calls. */
  readonly ids = new Set<unknown>()
  private readonly calls: Array<{ readonly time: string; readonly call: InnerCall }> = []
  private readonly file: TraceFile
  private readonly own: string
  /** The sessions on which it is settled whether they are earlier. */
  private readonly settled = new Set<string>()

  constructor(file: TraceFile) {
    this.file = file
    this.own = basename(file.path)
    this.settled.add(stemOf(this.own))
  }

  /**
   * Sessions that open with one message share a past, which counts in the oldest. A fork that was made after a
   * compaction opens with that `boundary`, which its original has further down.
   */
  openingWith(uuid: string, boundary: JsonObject | undefined): void {
    if (!SESSION_FILE.test(this.own)) return
    const others = this.file.find(".", byFirstMessage, uuid)
    for (const path of others) this.settled.add(stemOf(path))
    const order = others.length === 0 ? [this.own] : this.oldestFirst([this.own, ...others])
    for (const path of order.slice(0, order.indexOf(this.own))) this.take(path)

    const compaction = text(boundary, "uuid")
    if (compaction === undefined) return
    for (const path of this.file.find(".", byCompaction, compaction)) if (!others.includes(path)) this.take(path)
  }

  /** Takes in the session that a row says it came from. */
  named(session: string): void {
    if (this.settled.has(session) || !SESSION_FILE.test(this.own)) return
    this.settled.add(session)
    const path = this.file.list(".").find((name) => SESSION_FILE.test(name) && stemOf(name) === session)
    if (path !== undefined) this.take(path)
  }

  /** The calls that were made by this time in the sessions taken in since it was last asked. */
  callsBy(now: unknown): Array<InnerCall> {
    return this.calls.splice(0).flatMap(({ time, call }) => (typeof now === "string" && time > now ? [] : call))
  }

  /**
   * A session comes after those that its rows name, or that have the file of its subagent; else after those that ended
   * before it. All of them work out the same order, so no two can leave their past to each other.
   */
  private oldestFirst(paths: ReadonlyArray<string>): Array<string> {
    const sessions = paths.map((path) => {
      const id = stemOf(path)
      const sources = new Set<string | undefined>([id])
      const started = new Set<string | undefined>()
      let last = ""
      this.file.consult(path, LINEAGE, (row) => {
        if (!isMessage(row)) return
        sources.add(originOf(row) ?? id)
        started.add(text(row, "toolUseResult", "agentId"))
        last = text(row, "timestamp") ?? last
      })
      const filed = this.file.list(`${id}/subagents`).flatMap((name) => agentOf(name) ?? [])
      return { path, id, sources, started, filed, last }
    })
    for (const { sources, started, filed } of sessions)
      for (const other of sessions)
        if (other.filed.some((agent) => started.has(agent) && !filed.includes(agent))) sources.add(other.id)

    const byId = new Map<unknown, (typeof sessions)[number]>(sessions.map((session) => [session.id, session]))
    for (const { sources } of sessions)
      for (const source of sources) for (const further of byId.get(source)?.sources ?? []) sources.add(further)
    return sessions
      .sort((a, b) => a.sources.size - b.sources.size || byCodePoint(a.last, b.last) || byCodePoint(a.path, b.path))
      .map(({ path }) => path)
  }

  private take(path: string): void {
    if (this.paths.includes(path)) return
    this.paths.push(path)
    this.file.consult(path, spelledOut(this.file.needs).arguments === true ? CALLS : IDS, (row) => {
      for (const block of blocksIn(row)) {
        const name = text(block, "name")
        if (name !== undefined && !this.ids.has(text(block, "id")))
          this.calls.push({ time: text(row, "timestamp") ?? "", call: { name, arguments: valueAt(block, "input") } })
      }
      this.leave(row)
    })
  }

  /** Leaves a row and its calls to another file. */
  leave(row: unknown): void {
    for (const id of [text(row, "uuid"), ...blocksIn(row).map((block) => text(block, "id"))])
      if (id !== undefined) this.ids.add(id)
  }
}
