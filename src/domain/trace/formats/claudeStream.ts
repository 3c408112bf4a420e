import { entryOf } from "../../base/maps.ts"
import { isObject, type JsonObject, usable, valueAt } from "../../base/values.ts"
import type { Projection } from "../../syntax/json/projection.ts"
import { pick } from "../atif/projection.ts"
import { perNeeds } from "../fold.ts"
import type { TraceFile, TraceFormat } from "../format.ts"
import { callLikeParts, DELEGATING, messageFieldsFor, rowIdOf } from "../logs/claude/rows.ts"
import { type Shared, Thread } from "../logs/claude/Thread.ts"
import { IdSet } from "../logs/IdSet.ts"
import * as log from "../logs/sessionLog.ts"
import type { OpenResult, OpenStep } from "../logs/StepQueue.ts"
import { alsoListed } from "../recognition.ts"
import { less, metricsOf, sumOf, topUp } from "./messages/usage.ts"
import { readPrinted } from "./records.ts"
import { notRead } from "./unread.ts"
import { noteLackOfTask } from "./unrecorded.ts"

const KEYS = `subtype session_id parent_tool_use_id tool_use_id isSynthetic model cwd claude_code_version is_error
  total_cost_usd usage modelUsage result_index task_id status`.split(/\s+/)

const projectionFor = perNeeds((needs): Projection => {
  const { toolUseResult, ...said } = messageFieldsFor(needs)
  const own = Object.fromEntries(KEYS.map((key) => [key, true] as const))
  return { fields: { ...log.CALL_FIELDS, ...said, ...own, tool_use_result: toolUseResult, tool_name: pick() } }
})

/** Rows that speak of calls which other rows hold. */
const ECHOES: ReadonlySet<unknown> = new Set(["system", "stream_event", "tool_progress", "tool_use_summary"])

const NOTHING = { tokens: sumOf([]), cost: 0 }

/** What is known of the work under one call. */
interface Delegation {
  readonly steps: Array<OpenStep>
  thread?: Thread
  calls: number
  /** How many calls Claude Code says that it made. */
  reported: number
  /** A subagent was started, and its end has not been seen. */
  isOpen: boolean
  result?: OpenResult
}

/** The rows of one session. Those that name a parent call are its subagent's. */
class Stream {
  init: JsonObject | undefined
  /** The `result` row, while no message has come after it. */
  result: JsonObject | undefined
  private readonly shared: Shared
  private readonly steps: Array<OpenStep> = []
  private readonly main: Thread
  private readonly delegations = new Map<string, Delegation>()
  private spent = { tokens: sumOf([]), cost: undefined as number | undefined }
  /** The totals of the latest `result` row that had any. */
  private told = NOTHING

  constructor(file: TraceFile, key: string) {
    this.shared = {
      file,
      run: file.run(key),
      needs: log.spelledOut(file.needs),
      seen: new IdSet(),
      inherited: new Set(),
      onCall: (thread, id, name) => {
        if (thread !== this.main && this.speaking) this.speaking.calls++
        if (DELEGATING.has(name)) this.under(id).isOpen = true
      },
      onResult: (thread, id, result, row) => this.answered(thread, id, result, row.toolUseResult),
    }
    this.main = new Thread(this.shared, (step) => this.steps.push(step))
  }

  /** The subagent whose row is being read. */
  private speaking: Delegation | undefined

  row(row: JsonObject, line: number): void {
    const { type, subtype } = row
    const [call, uses] = [usable(row.tool_use_id), valueAt(row.usage, "tool_uses")]
    if (type === "user" || type === "assistant") this.message(row, line)
    else if (type === "result") this.finish(row)
    else if (type === "tool_call" && subtype === "started") throw notRead("the stream-json output of Cursor")
    else if (!ECHOES.has(type)) {
      if (callLikeParts(row).length > 0) log.reportUnknown(this.shared.file, this.shared.run, line, "row", type)
    } else if (subtype === "init") [this.init, this.result] = [this.init ?? row, undefined]
    else if (subtype === "compact_boundary") this.main.boundary(row.timestamp)
    else if (call !== undefined && typeof uses === "number") {
      const work = this.under(call)
      work.reported = Math.max(work.reported, uses)
      if (subtype === "task_notification") work.isOpen = false
    } else if (subtype === "task_notification") this.main.reported(row.task_id, row.status)
  }

  end(): void {
    const { file, run } = this.shared
    const root = (model: string | undefined, trajectory_id?: string) =>
      log.rootOf("claude-code", this.init?.claude_code_version, model, {
        session_id: usable(this.init?.session_id),
        trajectory_id,
      })
    const unnamed: Array<JsonObject> = []
    const embedded = [...this.delegations].flatMap(([id, { thread, steps, calls, reported, isOpen, result }]) => {
      if (isOpen || calls < reported) log.reportUnseenSubagent(file, run, "Pass the session's log in its place.")
      if (thread === undefined) return []
      thread.queue.end()
      if (result === undefined) unnamed.push({ trajectory_id: id })
      return { ...root(thread.model, id), steps }
    })
    this.main.queue.end(unnamed)
    if (!this.init || !this.result) log.reportCut(file, run, this.init ? "result" : "init")
    if (this.shared.needs.usage)
      topUp(
        this.spent.tokens,
        this.steps,
        embedded.flatMap(({ steps }) => steps),
      )
    noteLackOfTask(this.steps)
    for (const step of this.steps) run.step(step)
    const { is_error, subtype } = this.result ?? {}
    const exception = usable(subtype)?.startsWith("error") ? usable(subtype) : is_error === true ? "error" : undefined
    run.end(
      {
        ...root(this.main.model ?? usable(this.init?.model)),
        ...(embedded.length > 0 && { subagent_trajectories: embedded }),
      },
      "claude-code-stream",
      undefined,
      { cost_usd: this.spent.cost, exception },
    )
  }

  private under(call: string): Delegation {
    return entryOf(this.delegations, call, () => ({ steps: [], calls: 0, reported: 0, isOpen: false }))
  }

  private message(row: JsonObject, line: number): void {
    const [parent, id] = [usable(row.parent_tool_use_id), rowIdOf(row)]
    if (id !== undefined && !this.shared.seen.add(id)) return
    const work = (this.speaking = parent === undefined ? undefined : this.under(parent))
    const thread = work ? (work.thread ??= new Thread(this.shared, (step) => work.steps.push(step))) : this.main
    if (row.type === "assistant") this.result = undefined
    // An answer that is printed before it has stopped has only a placeholder for its output tokens.
    const usage = valueAt(row.message, "usage")
    if (isObject(usage) && !valueAt(row.message, "stop_reason")) Object.assign(usage, { output_tokens: 0 })
    const asLogged = { toolUseResult: row.tool_use_result, isMeta: row.isSynthetic, cwd: this.init?.cwd }
    thread.message(Object.assign(row, asLogged), line)
  }

  private answered(thread: Thread, id: string, result: OpenResult, outcome: unknown): void {
    const work = this.delegations.get(id)
    if (work === undefined) return
    const total = valueAt(outcome, "totalToolUseCount")
    if (typeof total === "number") work.reported = total
    const isSeen = work.thread !== undefined || total === 0 || result.extra?.tool_result_is_error === true
    if (isSeen && valueAt(outcome, "status") !== "async_launched") work.isOpen = false
    if (thread !== this.main || work.thread === undefined) return
    result.subagent_trajectory_ref = [{ trajectory_id: id }]
    work.result = result
  }

  /**
   * `usage` is the main agent's in one turn. `modelUsage` and the cost run on within a process, and over a resume that
   * kept them. Results that waited for work in the background are printed together, each with the same totals.
   */
  private finish(row: JsonObject): void {
    const isSameProcess = this.result !== undefined || Number(row.result_index) > 0
    this.result = row
    const { spent, told } = this
    const turn = sumOf([metricsOf(row.usage)])
    const whole = sumOf(Object.values(isObject(row.modelUsage) ? row.modelUsage : {}).map(metricsOf))
    const paid = typeof row.total_cost_usd === "number" ? row.total_cost_usd : undefined
    const hasTotals = whole.completion_tokens > 0
    const least = told.tokens.completion_tokens + (isSameProcess ? 0 : turn.completion_tokens)
    const counted = hasTotals && whole.completion_tokens >= least ? told : NOTHING
    if (hasTotals) this.told = { tokens: whole, cost: paid ?? 0 }
    this.spent = {
      tokens: sumOf([less(spent.tokens, counted.tokens), hasTotals ? whole : turn]),
      cost: paid === undefined ? spent.cost : (spent.cost ?? 0) - counted.cost + paid,
    }
  }
}

/** What Claude Code prints with `--output-format stream-json`, as its SDK and its GitHub action keep it too. */
export const claudeStream: TraceFormat = {
  name: "Claude Code's stream-json",
  rank: 2,
  signs: alsoListed([".type=system", ".subtype=init", ".session_id"], [".parent_tool_use_id", ".session_id"]),
  endings: ["claude-code.txt"],
  read: (file) => {
    const streams = new Map<unknown, Stream>()
    let latest: unknown
    let count = 0
    readPrinted(file, projectionFor(file.needs), /"(session_id|parent_tool_use_id|tool_use_id)":/, (row, line) => {
      const opens = row.subtype === "init"
      const id = row.session_id ?? latest
      if (!streams.has(id) && (opens || row.type === "assistant" || row.type === "user")) {
        // Runs that are appended to one file are not all held.
        for (const [other, stream] of streams) if (stream.result && streams.delete(other)) stream.end()
        streams.set((latest = id), new Stream(file, String(++count)))
      }
      ;(streams.get(id) ?? streams.get(latest))?.row(row, line)
    })
    for (const stream of streams.values()) stream.end()
  },
}
