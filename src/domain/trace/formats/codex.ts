import { embeddedJson, isObject, type JsonObject, usable, valueAt } from "../../base/values.ts"
import type { Needs } from "../fold.ts"
import type { RunWriter, TraceFile, TraceFormat } from "../format.ts"
import { callOfAct, isAct, isKnownEvent, OTHER_ITEMS, qualified } from "../logs/codex/acts.ts"
import { Calls } from "../logs/codex/Calls.ts"
import { Children } from "../logs/codex/Children.ts"
import { parentThreadOf, predatesSubagent, RolloutFiles } from "../logs/codex/RolloutFiles.ts"
import { isInjected, outcomeOf, PASSIVE_ITEMS, projectionsFor, textOfParts } from "../logs/codex/rows.ts"
import { Spending } from "../logs/codex/Spending.ts"
import { Turn } from "../logs/codex/Turn.ts"
import {
  looksLikeCall,
  noteRepeats,
  nothingHappened,
  projectOf,
  reportBadRow,
  reportOpenTurn,
  reportUnknown,
  rootOf,
  spelledOut,
} from "../logs/sessionLog.ts"
import { joined, noteFolder, type OpenStep, StepQueue, tokens } from "../logs/StepQueue.ts"
import { TraceFault } from "../TraceFault.ts"

/** Gathers the rows of one rollout into steps. */
class Rollout {
  private readonly file: TraceFile
  private readonly run: RunWriter
  private readonly needs: Needs
  private readonly queue: StepQueue
  private readonly calls: Calls
  private readonly relatives: RolloutFiles
  private readonly children: Children
  private readonly spending: Spending
  private readonly turn = new Turn()
  private meta: JsonObject | undefined
  private context: JsonObject = {}
  private model: string | undefined
  /** The latest agent step, and whether the next model item still belongs to it. */
  private response: OpenStep | undefined
  private isResponding = false
  private isReplaying = false
  /** A subagent whose parent is not at hand: whether the turn is the parent's, and how many of the first steps are. */
  private isHandedDown = false
  private handedDown = 0
  /** Of the row that is being read. The time is there only if the fold needs it. */
  private line = 0
  private time: unknown

  constructor(file: TraceFile) {
    this.file = file
    this.run = file.run()
    this.needs = spelledOut(file.needs)
    this.queue = new StepQueue(file.needs, (step) =>
      this.run.step(step.step_id <= this.handedDown ? { ...step, is_copied_context: true } : step),
    )
    this.calls = new Calls(this.queue)
    this.relatives = new RolloutFiles(file)
    this.children = new Children(this.relatives)
    this.spending = new Spending(this.relatives)
  }

  /** Whether the next row may say who the thread, its parent or a subagent is. That is read whatever the fold needs. */
  get expectsIds(): boolean {
    return this.response === undefined || this.children.isSpawning
  }

  row(row: JsonObject, line: number): void {
    const { relatives } = this
    const { type, payload, timestamp } = row
    this.line = line
    this.time = this.needs.timestamp ? timestamp : undefined
    relatives.activeAt(timestamp)
    if (!isObject(payload)) {
      if (type === "response_item" || looksLikeCall(row)) reportBadRow(this.file, this.run, line)
    } else if (type === "session_meta") {
      if (this.meta === undefined && this.needs.arguments === true && parentThreadOf(payload) === undefined)
        for (const call of relatives.callsBy(usable(payload.forked_from_id), timestamp)) this.queue.past.push(call)
      this.meta ??= payload
      relatives.inherit(payload.id === this.meta.id ? usable(payload.forked_from_id) : usable(payload.id))
    } else if (type === "turn_context" || payload.type === "task_started") {
      if (type === "turn_context") this.context = payload
      this.isReplaying = relatives.inherited.has(usable(payload.turn_id))
      this.isHandedDown = !this.isReplaying && predatesSubagent(payload.turn_id, this.meta)
    } else if (payload.type === "entered_review_mode" && payload.turn_id !== undefined) {
      // It is logged before its turn starts.
      if (!relatives.inherited.has(usable(payload.turn_id))) this.review(payload)
    } else if (type === "event_msg" && payload.type === "token_count")
      this.spend(this.spending.count(payload, this.meta))
    else if (type === "token_usage_record") this.spend(this.spending.record(payload))
    else if (this.isReplaying || relatives.inherited.has(usable(payload.call_id))) return
    else if (type === "response_item") this.item(payload, timestamp)
    else if (type === "event_msg") this.event(payload)
    else if (type === "compacted") {
      const summary = usable(payload.message)
      this.queue.compaction(this.time).observation = summary ? { results: [{ content: summary }] } : undefined
      this.isResponding = false
    } else if ((looksLikeCall(row) || looksLikeCall(payload)) && !this.calls.has(payload.call_id)) this.unknown(type)
    if (this.isHandedDown) this.handedDown = this.queue.count
    if (isObject(payload) && !this.isReplaying) this.turn.add(payload)
  }

  end(): void {
    const { meta = {}, file, run, relatives } = this
    const id = usable(meta.id)
    const { unnamed, someMissing } = this.children.end(id)
    this.queue.end(unnamed)
    if (this.queue.count === 0) throw nothingHappened(relatives.replayed)
    if (someMissing) {
      const repair = "Pass the folder that holds all the rollouts."
      run.ledger.missingSubagent("trace.dangling", "The rollout of a subagent is missing.", repair, { file: file.path })
    }
    if (this.turn.isOpen) reportOpenTurn(file, run)
    noteRepeats(file, run, relatives.replayed)
    run.end(rootOf("codex", meta.cli_version, this.model, { session_id: id }), "codex", projectOf(meta.cwd), {
      isSubagent: parentThreadOf(meta) !== undefined,
    })
  }

  private unknown(type: unknown): void {
    reportUnknown(this.file, this.run, this.line, "row", type)
  }

  private agentStep(): OpenStep {
    if (this.isResponding && this.queue.holds(this.response)) return this.response
    const step = (this.response = this.queue.add("agent", this.time))
    step.model_name = usable(this.context.model)
    step.reasoning_effort = usable(this.context.effort)
    if (this.needs.arguments === true) noteFolder(step, this.context.cwd ?? this.meta?.cwd)
    this.model ??= step.model_name
    this.isResponding = true
    return step
  }

  private spend(counts: JsonObject | undefined): void {
    if (counts === undefined || this.isReplaying) return
    const step = this.queue.holds(this.response) ? this.response : this.agentStep()
    const metrics = (step.metrics ??= { prompt_tokens: 0, completion_tokens: 0, cached_tokens: 0 })
    metrics.prompt_tokens += tokens(counts.input_tokens)
    metrics.completion_tokens += tokens(counts.output_tokens)
    metrics.cached_tokens += tokens(counts.cached_input_tokens)
  }

  /** Events repeat other rows for the screen, except for the records of what ran. */
  private event(event: JsonObject): void {
    const record = event.type === "item_completed" && isObject(event.item) ? event.item : event
    const id = usable(record.id) ?? usable(record.call_id)
    if (record.type === "entered_review_mode" || record.type === "EnteredReviewMode") return this.review(record)
    if (OTHER_ITEMS.has(record.type)) return this.children.recorded(record)
    if (!isAct(record)) {
      const mayBeCall = record !== event || (looksLikeCall(event) && !isKnownEvent(event.type))
      return mayBeCall && !this.calls.has(id) ? this.unknown(record.type) : undefined
    }
    // What the user ran after `!` is not the agent's doing.
    if (record.source === "user_shell") return
    const act = callOfAct(record, this.needs)
    if (this.calls.ran(id, act, event.started_at_ms)) return
    const made = this.queue.call(this.agentStep(), id ?? `line-${this.line}`, act.name, act.arguments)
    this.queue.result(made, this.time, act.output, act.error)
  }

  private review({ user_facing_hint: hint }: JsonObject): void {
    this.children.reviewed()
    this.queue.add("user", this.time, this.needs.message ? `/review ${usable(hint) ?? ""}`.trim() : "")
    this.isResponding = false
  }

  private item(item: JsonObject, timestamp: unknown): void {
    const type = usable(item.type) ?? ""
    if (type === "message" || type === "agent_message") this.message(item)
    else if (type === "reasoning") {
      const step = this.agentStep()
      step.reasoning_content = joined(step.reasoning_content, textOfParts(item.summary)) || undefined
    } else if (type.endsWith("_output")) this.output(item, timestamp)
    else if (type.endsWith("_call")) {
      const name = type === "function_call" || type === "custom_tool_call" ? usable(item.name) : type
      if (name === undefined) return reportBadRow(this.file, this.run, this.line)
      const space = usable(item.namespace)
      const full = space?.startsWith("mcp__") ? qualified(space, name) : name
      const isWanted = this.needs.arguments || full === "write_stdin"
      const parsed = isWanted && typeof item.arguments === "string" ? embeddedJson(item.arguments) : undefined
      const input = parsed ?? item.arguments ?? item.input ?? item.action
      const step = this.agentStep()
      const id = this.queue.call(step, usable(item.call_id), full, input)
      this.calls.made(step, timestamp, full === "write_stdin" ? valueAt(input, "session_id") : undefined)
      if (full === "spawn_agent") this.children.called(id)
    } else if (!PASSIVE_ITEMS.has(type)) this.unknown(item.type)
  }

  private message(item: JsonObject): void {
    const text = textOfParts(item.content)
    const shown = this.needs.message ? text : ""
    if (item.role === "assistant") {
      const step = this.agentStep()
      step.message = joined(step.message, shown)
      return
    }
    this.queue.add(item.role === "user" && !isInjected(item, text) ? "user" : "system", this.time, shown)
    this.isResponding = false
  }

  private output(item: JsonObject, timestamp: unknown): void {
    const { needs } = this
    const id = usable(item.call_id)
    const { text, error } = outcomeOf(item.tools === undefined ? textOfParts(item.output) : JSON.stringify(item.tools))
    const result = this.queue.result(
      id,
      this.time,
      needs.output ? text : undefined,
      needs.output || needs.errors ? error : undefined,
    )
    this.calls.answered(id, result, timestamp)
    if (needs.output || needs.errors) this.calls.followed(id, text, error)
    this.children.answered(id, text, result)
    this.isResponding = false
  }
}

/** A rollout of the Codex CLI: a session, a fork of one, or a subagent. */
export const codex: TraceFormat = {
  name: "Codex rollouts",
  signs: [
    ...["session_meta", "turn_context", "response_item", "event_msg"].map((type) => [`.type=${type}`]),
    [".id", ".timestamp", ".instructions"],
  ],
  read: (file) => {
    const rollout = new Rollout(file)
    const { plain, full } = projectionsFor(file.needs)
    let isBare: boolean | undefined
    file.lines(
      () => (rollout.expectsIds ? full : plain),
      (row, line) => {
        if (!isObject(row)) return
        if ((isBare ??= row.type === undefined)) {
          const message = "This rollout has the Codex format of mid-2025, which is not supported."
          const repair = "Move it out of the folder, or pass --allow-unreadable."
          throw new TraceFault({ id: "trace.codex_early", message, repair, recognised: true })
        }
        rollout.row(row, line)
      },
      '{"timestamp":',
    )
    rollout.end()
  },
}
