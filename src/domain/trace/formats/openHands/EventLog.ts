import { isObject, type JsonObject, usable, valueAt } from "../../../base/values.ts"
import { textOf } from "../../atif/steps.ts"
import type { Recorded, RunWriter, TraceFile } from "../../format.ts"
import * as log from "../../logs/sessionLog.ts"
import { callOf, contentText } from "../messages/blocks.ts"
import { Dialogue } from "../messages/Dialogue.ts"
import { type AskedCall, blank, type Message, messageOf, resultMessage } from "../messages/Message.ts"
import { metricsOf, priced, sumOf, topUp, withCost } from "../messages/usage.ts"
import { listOf } from "../records.ts"

const words = (text: string): ReadonlySet<unknown> => new Set(text.split(" "))

/** V0's actions that call nothing. */
const IDLE = words("null recall change_agent_state condensation condensation_request add_task modify_task")
/** The tools that V0's actions stand for, where the model had no native calls. */
const TOOL_OF: Readonly<Record<string, string>> = {
  run: "execute_bash",
  run_ipython: "execute_ipython_cell",
  browse: "web_read",
  browse_interactive: "browser",
}
/** V0's observations that only a call can have. */
const OUTCOMES = words("run run_ipython read write edit browse mcp")
/** V1's tools whose subagents keep their events elsewhere. */
const DELEGATES = words("delegate task")
/** The states, of V0 and of V1, in which a conversation has come to an end. */
const STOPPED = words("finished stopped rejected error stuck")
const COMMANDS = words("execute_bash terminal execute_ipython_cell")

/** Makes steps from the events of one conversation, of V0 or of V1. */
export class EventLog {
  readonly talk: Dialogue
  private readonly file: TraceFile
  private readonly run: RunWriter
  /** The id of the call that each of V0's actions made, or `null` where it made none. */
  private readonly causes = new Map<unknown, string | null>()
  private readonly responses = new Set<unknown>()
  private response: unknown
  private stats: unknown
  /** Where the last command that ended left the shell. */
  private folder: string | undefined
  private exception: string | undefined
  /** The agent has answered, or was stopped, since it was last given something to do. */
  private isOver = false

  constructor(file: TraceFile, run: RunWriter) {
    this.file = file
    this.run = run
    this.talk = new Dialogue(file.needs)
  }

  add(event: unknown, line: number): void {
    if (!isObject(event)) log.reportBadRow(this.file, this.run, line)
    else if (typeof event.kind === "string") this.kind(event, line)
    else if (typeof event.action === "string") this.action(event)
    else if (typeof event.observation === "string") this.observation(event)
    else log.reportBadRow(this.file, this.run, line)
  }

  /** Takes V1's running totals of tokens and cost. */
  count(stats: unknown): void {
    this.stats = valueAt(stats, "usage_to_metrics") ?? valueAt(stats, "service_to_metrics") ?? this.stats
  }

  /** For events one a line or one a file. `status` is the conversation's, where it is kept apart from them. */
  checkWhole(status?: unknown): void {
    // An agent that has `finished` says so in an event, so that status excuses no missing end.
    const isOver = this.isOver || this.exception !== undefined || status === "stuck" || status === "error"
    const isStopped = this.exception !== undefined || !this.isOver
    this.talk.checkWhole(this.run, this.file.path, isOver, (tool) => !isStopped && COMMANDS.has(tool))
  }

  end(recorded: Recorded = {}, id?: string): void {
    const { talk, run } = this
    const used = Object.values(isObject(this.stats) ? this.stats : {})
    topUp(sumOf(used.map((one) => metricsOf(valueAt(one, "accumulated_token_usage")))), talk.steps)
    const cost = used.reduce<number>((sum, one) => sum + (priced(valueAt(one, "accumulated_cost")) ?? 0), 0)
    talk.writeTo(run, this.file.path)
    const model = talk.model ?? usable(valueAt(used[0], "model_name"))
    run.end(log.rootOf("openhands", undefined, model, { session_id: id }), "openhands", undefined, {
      ...recorded,
      cost_usd: recorded.cost_usd ?? priced(cost),
      exception: recorded.exception ?? this.exception,
    })
  }

  /** The calls of one response share a step, and its tokens count once. */
  private speak(message: Partial<Message>, response: unknown): void {
    const isNew = response === undefined || this.responses.size < this.responses.add(response).size
    const goesOn = response !== undefined && response === this.response
    this.response = response
    this.exception = undefined
    const whole = messageOf("assistant", { ...message, folder: goesOn ? undefined : this.folder })
    this.isOver = message.calls?.every(({ name }) => name === "finish") ?? true
    if (!isNew) whole.metrics = undefined
    if (goesOn) this.talk.extend(whole)
    else this.talk.add([whole])
  }

  private action({
    id,
    source,
    action,
    args,
    tool_call_metadata: about,
    timestamp: time,
    llm_metrics,
  }: JsonObject): void {
    const { content, thought, final_thought, ...given } = isObject(args) ? args : ({} as JsonObject)
    this.causes.set(id, null)
    const [before = 0, after] = [valueAt(this.stats, "llm_metrics"), llm_metrics].map((one) =>
      valueAt(one, "accumulated_cost"),
    )
    const cost = Number(after) - Number(before)
    if (llm_metrics) this.stats = { llm_metrics }
    if (action === "message" && source === "user") this.isOver = false
    if (action === "system" || (action === "message" && source !== "agent"))
      return this.talk.add([messageOf(source === "user" ? "user" : "system", { text: textOf(content), time })])
    if (!about && (source !== "agent" || IDLE.has(action))) return
    const text = textOf(usable(final_thought) ?? (action === "message" ? content : thought))
    if (!about && (action === "message" || action === "finish")) return this.speak({ text, time }, undefined)

    const response = valueAt(about, "model_response")
    const callId = usable(valueAt(about, "tool_call_id")) ?? `event-${textOf(id)}`
    const listed = listOf(valueAt(response, "choices", "0", "message", "tool_calls")).map(callOf)
    const name = usable(valueAt(about, "function_name") ?? valueAt(TOOL_OF, textOf(action)) ?? action)
    // `args` are the harness's own, and stand in only where the model's are not recorded.
    const own = listed.find((call) => call.id === callId)?.arguments
    const fallback = action === "run" ? { command: given.command, is_input: given.is_input } : { ...given, content }
    const call: AskedCall = { id: callId, name, arguments: own ?? fallback }
    this.causes.set(id, callId)
    const [model, metrics] = [usable(valueAt(response, "model")), withCost(metricsOf(valueAt(response, "usage")), cost)]
    this.speak({ text, time, model, metrics, calls: [call] }, valueAt(response, "id") ?? undefined)
  }

  private observation({ source, observation, cause, content, extras }: JsonObject): void {
    const id = this.causes.get(cause)
    if (observation === "agent_state_changed" && valueAt(extras, "agent_state") === "error") this.exception = "error"
    this.isOver ||= STOPPED.has(valueAt(extras, "agent_state"))
    if (observation === "null" || observation === "agent_state_changed" || id === null) return
    const text = textOf(content)
    if (id === undefined) {
      if (OUTCOMES.has(observation) && source !== "user")
        this.talk.add([resultMessage(`of event ${textOf(cause)}`, text)])
      else if (observation === "error") this.talk.add([blank("system", text)])
      return
    }
    this.folder = usable(valueAt(extras, "metadata", "working_dir")) ?? this.folder
    const code = valueAt(extras, "metadata", "exit_code") ?? valueAt(extras, "exit_code")
    const isRefused = observation === "error" || observation === "user_rejected" || valueAt(extras, "error") === true
    this.answer(id, text, isRefused || text.startsWith("ERROR:\n"), code)
  }

  /** An exit code of -1 is a command that has not ended. */
  private answer(id: string | undefined, text: string, isError: boolean, code: unknown): void {
    const isCommand = COMMANDS.has(this.talk.callWithId(id)?.call.function_name)
    const byCode = typeof code === "number" && code !== -1 ? code !== 0 : isCommand ? undefined : false
    this.talk.add([resultMessage(id, text, isError || byCode)])
  }

  private kind(event: JsonObject, line: number): void {
    const { kind, source, observation, timestamp: time } = event
    const [id, response] = [usable(event.tool_call_id), event.llm_response_id ?? undefined]
    if (kind === "MessageEvent" && source === "user") this.isOver = false
    if (event.key === "execution_status") this.isOver ||= STOPPED.has(event.value)
    if (kind === "ActionEvent") {
      const name = usable(event.tool_name)
      const calls = [{ id, name, arguments: callOf(event.tool_call).arguments }]
      const text = (name === "finish" && usable(valueAt(event.action, "message"))) || contentText(event.thought)
      this.speak({ text, reasoning: textOf(event.reasoning_content), time, calls }, response)
      if (DELEGATES.has(name)) log.reportUnseenSubagent(this.file, this.run, "Run the task without delegation.")
    } else if (kind === "ObservationEvent") {
      const text = contentText(valueAt(observation, "content") ?? valueAt(observation, "output"))
      this.folder = usable(valueAt(observation, "metadata", "working_dir")) ?? this.folder
      this.answer(id, text, valueAt(observation, "is_error") === true, valueAt(observation, "exit_code"))
    } else if (kind === "AgentErrorEvent" || kind === "UserRejectObservation")
      this.answer(id, textOf(event.error ?? event.rejection_reason), true, undefined)
    else if (kind === "MessageEvent") {
      const text = contentText(valueAt(event.llm_message, "content"))
      if (source === "agent") this.speak({ text, time }, response)
      else this.talk.add([messageOf(source === "user" ? "user" : "system", { text, time })])
    } else if (kind === "SystemPromptEvent") this.talk.add([blank("system", contentText(event.system_prompt))])
    else if (kind === "ConversationStateUpdateEvent") this.count(valueAt(event.value, "stats") ?? event.value)
    else if (kind === "ConversationErrorEvent") this.exception = usable(event.code) ?? "error"
    else if (kind !== "HookExecutionEvent" && (id !== undefined || event.tool_name))
      log.reportUnknown(this.file, this.run, line, "row", kind)
  }
}
