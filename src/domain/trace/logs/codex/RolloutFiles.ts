import { basename, dirname } from "node:path"
import { usable, valueAt } from "../../../base/values.ts"
import type { Projection } from "../../../syntax/json/projection.ts"
import { pick } from "../../atif/projection.ts"
import type { Survey, TraceFile } from "../../format.ts"
import type { InnerCall } from "../../step.ts"
import { stemOf } from "../sessionLog.ts"

const DAY_FOLDER = /(^|[\\/])\d{4}[\\/]\d\d[\\/]\d\d$/
const ARCHIVE = "archived_sessions"
const DAY_MS = 86_400_000

export const TOKEN_COUNTS = pick("input_tokens", "cached_input_tokens", "output_tokens")
export const META_FIELDS = { id: true, source: true, parent_thread_id: true, forked_from_id: true } as const

/** The thread that started this one as its subagent. */
export const parentThreadOf = (meta: unknown): string | undefined =>
  usable(valueAt(meta, "source", "subagent", "thread_spawn", "parent_thread_id")) ??
  usable(valueAt(meta, "parent_thread_id"))

/** Ids of version 7 start with their time. */
const timeIn = (id: unknown) => /^[\da-f]{8}-[\da-f]{4}(?=-7)/.exec(usable(id) ?? "")?.[0]

/** Whether a turn began before the subagent whose rollout holds it, and so is its parent's. */
export const predatesSubagent = (turn: unknown, meta: unknown): boolean => {
  const [began, born] = [timeIn(turn), timeIn(valueAt(meta, "id"))]
  return began !== undefined && born !== undefined && began < born && parentThreadOf(meta) !== undefined
}

/** Tells one running total of tokens from another. */
export const totalOf = (payload: unknown): string | undefined => {
  const total = valueAt(payload, "info", "total_token_usage")
  return total ? JSON.stringify(total) : undefined
}

const byThread: Survey = {
  names: /\.jsonl(\.gz|\.zst)?$/,
  projection: { fields: { type: true, payload: { fields: META_FIELDS } } },
  keysOf: (row) => {
    const meta = valueAt(row, "payload")
    return valueAt(row, "type") === "session_meta"
      ? [`id ${usable(valueAt(meta, "id"))}`, `parent ${parentThreadOf(meta)}`]
      : []
  },
}

const CALLS: Projection = {
  fields: { timestamp: true, payload: pick("forked_from_id", "call_id", "name", "arguments", "input") },
}
const IDS: Projection = {
  fields: {
    payload: {
      fields: {
        turn_id: true,
        call_id: true,
        response_id: true,
        info: { fields: { total_token_usage: TOKEN_COUNTS } },
      },
    },
  },
}

/**
 * The files around a rollout: those of its subagents, and the one that it replays. Each lies in a folder for the day on
 * which it began, until it is archived.
 */
export class RolloutFiles {
  readonly replayed: Array<string> = []
  /** The ids of turns, calls and responses, and the token totals, of the replayed rollouts. */
  readonly inherited = new Set<string | undefined>()
  private readonly file: TraceFile
  /** The way to the folder that holds the years, where the rollout lies as Codex left it. */
  private readonly years: string | undefined
  private readonly folders = new Set(["."])
  private readonly asked = new Set<string>()
  private today = ""

  constructor(file: TraceFile) {
    this.file = file
    const folder = dirname(file.path)
    if (DAY_FOLDER.test(folder)) {
      this.years = "../../.."
      this.folders.add(`../../../../${ARCHIVE}`)
    } else if (basename(folder) === ARCHIVE) this.years = "../sessions"
  }

  /** Notes a time at which the rollout was at work. Folders go by local time, and rows by UTC. */
  activeAt(time: unknown): void {
    if (!this.years || typeof time !== "string" || (this.today && time.startsWith(this.today))) return
    this.today = time.slice(0, 10)
    const noon = Date.parse(`${this.today}T12:00Z`)
    for (const shift of Number.isNaN(noon) ? [] : [-1, 0, 1]) {
      const day = new Date(noon + shift * DAY_MS).toISOString().slice(0, 10).replaceAll("-", "/")
      if (!dirname(this.file.path).replaceAll("\\", "/").endsWith(day)) this.folders.add(`${this.years}/${day}`)
    }
  }

  pathOf(thread: string): string | undefined {
    return this.find(`id ${thread}`)[0]
  }

  childrenOf(thread: string): Array<string> {
    const paths = this.find(`parent ${thread}`)
    // Of a rollout that lies in two places, the first is the one that `pathOf` gives.
    const first = new Map(paths.toReversed().map((path) => [stemOf(basename(path)), path]))
    return paths.filter((path) => first.get(stemOf(basename(path))) === path)
  }

  /** Learns what a thread holds, so that a replay of it can be told from new work. */
  inherit(thread: string | undefined): void {
    if (thread === undefined || this.asked.has(thread)) return
    this.asked.add(thread)
    const path = this.pathOf(thread) ?? this.onAnyDay(thread)
    if (path === undefined) return
    this.replayed.push(path)
    this.file.consult(path, IDS, (row) => {
      const payload = valueAt(row, "payload")
      const ids = ["turn_id", "call_id", "response_id"].map((key) => usable(valueAt(payload, key)))
      for (const id of [...ids, totalOf(payload)]) if (id !== undefined) this.inherited.add(id)
    })
  }

  /** The calls that a thread had made by this time, after those of the threads that it is a fork of. */
  callsBy(thread: string | undefined, now: unknown, seen = new Set<string | undefined>([undefined])): Array<InnerCall> {
    const path = seen.has(thread) ? undefined : (this.pathOf(thread!) ?? this.onAnyDay(thread!))
    if (path === undefined) return []
    seen.add(thread)
    const calls: Array<InnerCall> = []
    let meta: unknown
    this.file.consult(path, CALLS, (row) => {
      const field = (key: string) => usable(valueAt(row, "payload", key))
      const [name, id, time] = [field("name"), field("call_id"), usable(valueAt(row, "timestamp")) ?? ""]
      meta ??= row
      if (name === undefined || seen.has(id) || (typeof now === "string" && time > now)) return
      seen.add(id)
      calls.push({ name, arguments: field("arguments") ?? { input: field("input") } })
    })
    const original = usable(valueAt(meta, "payload", "forked_from_id"))
    return this.callsBy(original, valueAt(meta, "timestamp"), seen).concat(calls)
  }

  private find(key: string): Array<string> {
    return [...this.folders].flatMap((folder) => this.file.find(folder, byThread, key))
  }

  private onAnyDay(thread: string): string | undefined {
    const below = (folders: ReadonlyArray<string>, name: RegExp) =>
      folders.flatMap((folder) =>
        this.file.list(folder).flatMap((entry) => (name.test(entry) ? `${folder}/${entry}` : [])),
      )
    if (!this.years) return undefined
    const days = below(below(below([this.years], /^\d{4}$/), /^\d\d$/), /^\d\d$/)
    return below(days, byThread.names).find((path) => path.includes(`-${thread}.jsonl`))
  }
}
