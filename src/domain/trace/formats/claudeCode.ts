import { basename } from "node:path"
import { isObject, type JsonObject, usable, valueAt } from "../../base/values.ts"
import type { TraceFile, TraceFormat } from "../format.ts"
import { EarlierSessions, isBoundary, originOf } from "../logs/claude/EarlierSessions.ts"
import { blocksOf, callLikeParts, isEcho, projectionsFor, rowIdOf } from "../logs/claude/rows.ts"
import { agentOf } from "../logs/claude/SubagentFiles.ts"
import { Subagents, UNNAMED } from "../logs/claude/Subagents.ts"
import { type Shared, Thread } from "../logs/claude/Thread.ts"
import { Turn } from "../logs/claude/Turn.ts"
import { TypedAhead } from "../logs/claude/TypedAhead.ts"
import { IdSet } from "../logs/IdSet.ts"
import {
  looksLikeCall,
  noteRepeats,
  nothingHappened,
  projectOf,
  reportOpenTurn,
  reportUnknown,
  rootOf,
  spelledOut,
} from "../logs/sessionLog.ts"

const isMessage = ({ type }: JsonObject): boolean => type === "user" || type === "assistant"

/** Sorts the rows of one file into the threads of its agents. */
class Session {
  first: JsonObject | undefined
  private readonly shared: Shared
  private readonly main: Thread
  private readonly earlier: EarlierSessions
  private readonly subagents: Subagents
  private readonly turn = new Turn()
  private readonly typedAhead = new TypedAhead()
  /** A call is logged as it starts, ahead of its message, which a session that is killed never gets to write. */
  private readonly started = new Map<unknown, { readonly row: JsonObject; readonly line: number }>()
  /** A compaction that comes before any message. It waits until it is known whose past it is. */
  private opening: JsonObject | undefined
  /** A subagent that is a fork opens with its parent's response, up to its own prompt. */
  private repeatsParent = false
  /** Of the latest row that was new. */
  private sessionId: string | undefined
  private origin: string | undefined

  constructor(file: TraceFile) {
    this.earlier = new EarlierSessions(file)
    this.shared = {
      file,
      run: file.run(),
      needs: spelledOut(file.needs),
      seen: new IdSet(),
      inherited: this.earlier.ids,
      onCall: (thread, id, name) => {
        this.started.delete(id)
        this.subagents.called(thread, id, name)
      },
      onResult: (thread, id, result, row) => this.subagents.answered(thread, id, result, row),
    }
    this.main = new Thread(this.shared, this.shared.run.step)
    this.subagents = new Subagents(this.shared)
  }

  row(row: JsonObject, line: number): void {
    const { type, data, attachment } = row
    if (row.isSidechain !== true || (this.first ?? row).isSidechain) this.turn.add(row)
    if (isMessage(row)) this.message(row, line)
    else if (isBoundary(row)) {
      if (this.first === undefined) this.opening ??= row
      else this.boundary(row)
    } else if (type === "queue-operation") {
      this.typedAhead.operation(row)
      this.main.notified(row.content)
      this.subagents.notified(row.content)
    } else if (type === "fork-context-ref") this.repeatsParent = this.first === undefined
    else if (type === "call-started") this.started.set(row.toolUseId ?? line, { row, line })
    else if (isObject(attachment) && attachment.type === "queued_command") {
      this.typedAhead.attached(attachment.prompt)
      if (this.isNew(row)) this.threadOf(row).prompt(attachment, attachment.prompt, row.timestamp)
    } else if (isObject(data) && isObject(data.message) && isMessage(data.message)) {
      if (!this.isNew(row)) return
      const agent = usable(data.agentId) ?? usable(row.parentToolUseID) ?? UNNAMED
      const thread = this.subagents.reporting(agent, row.parentToolUseID)
      if (thread !== undefined && this.isFirstSight(data.message)) thread.message(data.message, line)
    } else if (!isEcho(type) && this.mayHoldCall(row))
      reportUnknown(this.shared.file, this.shared.run, line, "row", type)
  }

  end(): void {
    const { first, main, earlier } = this
    const { file, run } = this.shared
    this.deliver()
    for (const id of this.started.keys()) this.unwritten(id)
    main.settle()
    for (const { thread } of this.subagents.inline.values()) thread.settle()
    main.queue.end(this.subagents.end())
    if (main.queue.count === 0) throw nothingHappened(earlier.paths)
    if (this.turn.isOpen) reportOpenTurn(file, run, first?.isSidechain === true)
    const root = ({ model }: Thread, trajectory_id: string | undefined) =>
      rootOf("claude-code", first?.version, model, { session_id: this.sessionId, trajectory_id })
    const embedded = [...this.subagents.inline].map(
      ([id, { thread, steps }]) => (thread.queue.end(), { ...root(thread, id), steps }),
    )
    const agent = first?.isSidechain ? (usable(first.agentId) ?? agentOf(basename(file.path))) : undefined
    noteRepeats(file, run, earlier.paths)
    run.end(
      { ...root(main, agent), ...(embedded.length > 0 && { subagent_trajectories: embedded }) },
      "claude-code",
      projectOf(first?.cwd),
      {
        // Some versions warm their subagents up at each start, also when no session follows.
        isSubagent: first?.isSidechain === true && valueAt(first.message, "content") !== "Warmup",
        opening: first?.isSidechain ? undefined : usable(first?.uuid),
      },
    )
  }

  private message(row: JsonObject, line: number): void {
    if (this.first === undefined) {
      this.first = row
      const uuid = usable(row.uuid)
      if (uuid !== undefined) this.earlier.openingWith(uuid, this.opening)
      if (this.opening !== undefined) this.boundary(this.opening)
    }
    if ((this.repeatsParent &&= row.type === "assistant" && row.isSidechain === true)) this.earlier.leave(row)
    if (row.type === "user") this.typedAhead.prompted(valueAt(row.message, "content"))
    if (!this.isNew(row)) return void this.typedAhead.delivered()
    if (row.type === "assistant") {
      for (const call of this.earlier.callsBy(row.timestamp)) this.main.queue.past.push(call)
      if (!this.typedAhead.isAheadOf(row)) this.deliver()
    } else if (this.started.size > 0)
      for (const { tool_use_id } of blocksOf(valueAt(row.message, "content")) ?? []) this.unwritten(tool_use_id)
    this.threadOf(row).message(row, line)
  }

  /** Writes a call that was started, unless a message has it. */
  private unwritten(id: unknown): void {
    const start = this.started.get(id)
    this.started.delete(id)
    if (start === undefined || this.earlier.ids.has(id) || this.shared.seen.has(String(id))) return
    const { toolUseId, name, input, timestamp } = start.row
    const content = [{ type: "tool_use", id: toolUseId, name, input }]
    this.threadOf(start.row).message({ type: "assistant", timestamp, message: { content } }, start.line)
  }

  private boundary(row: JsonObject): void {
    if (this.isNew(row)) this.threadOf(row).boundary(row.timestamp)
  }

  private deliver(): void {
    for (const row of this.typedAhead.delivered()) this.main.prompt(row, row.content, row.timestamp)
  }

  private mayHoldCall(row: JsonObject): boolean {
    if (row.message === undefined && !looksLikeCall(row)) return false
    const isKnown = (id: unknown) => this.shared.seen.has(usable(id) ?? "")
    // A message's own id is not that of a call.
    return callLikeParts(row).some((part) => !isKnown(part.tool_use_id ?? (part === row.message ? undefined : part.id)))
  }

  private isFirstSight(row: JsonObject): boolean {
    const id = rowIdOf(row)
    return id === undefined || (!this.earlier.ids.has(row.uuid) && this.shared.seen.add(id))
  }

  private isNew(row: JsonObject): boolean {
    const [session, origin] = [usable(row.sessionId), originOf(row)]
    if (origin !== undefined && origin !== this.origin) this.earlier.named(origin)
    if (!this.isFirstSight(row)) return false
    if (session === this.sessionId && origin === this.origin) return true
    this.sessionId = session ?? this.sessionId
    this.origin = origin
    if ((this.first ?? row).isSidechain) return true
    // A fork whose original is gone still finds the subagents of its past.
    for (const id of [session, origin])
      if (id !== undefined) this.subagents.files.search(id, !this.earlier.paths.some((path) => path.startsWith(id)))
    return true
  }

  private threadOf(row: JsonObject): Thread {
    if (row.isSidechain !== true || (this.first ?? row).isSidechain) return this.main
    return this.subagents.threadOf(usable(row.agentId) ?? UNNAMED)
  }
}

/** A session of Claude Code, or one of its subagents. */
export const claudeCode: TraceFormat = {
  name: "Claude Code sessions",
  signs: [
    [".parentUuid"],
    [".type", ".sessionId"],
    ...["queue-operation", "file-history-snapshot", "summary"].map((type) => [`.type=${type}`]),
  ],
  read: (file) => {
    const session = new Session(file)
    const { first, later } = projectionsFor(file.needs)
    file.lines(
      () => (session.first === undefined ? first : later),
      (row, line) => isObject(row) && session.row(row, line),
      '{"parentUuid":',
    )
    session.end()
  },
}
