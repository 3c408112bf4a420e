import { isObject, type JsonObject, usable, valueAt } from "../../base/values.ts"
import type { Projection } from "../../syntax/json/projection.ts"
import { pick } from "../atif/projection.ts"
import { textOf } from "../atif/steps.ts"
import { failureIn } from "../exitCodes.ts"
import { perNeeds } from "../fold.ts"
import type { RunWriter, TraceFile, TraceFormat } from "../format.ts"
import * as log from "../logs/sessionLog.ts"
import { tokens } from "../logs/StepQueue.ts"
import { callOf } from "./messages/blocks.ts"
import { partsFor, when } from "./messages/fields.ts"
import { messageOf, resultMessage } from "./messages/Message.ts"
import { Team } from "./messages/Team.ts"
import { metricsOf, runningTotal, sumOf, topUp } from "./messages/usage.ts"
import { listOf, readPrinted } from "./records.ts"

const projectionFor = perNeeds((asked): Projection => {
  const { needs, said, output, telling, input } = partsFor(asked)
  const call = { toolCallId: true, name: true, toolName: true, arguments: input } as const
  const data = {
    ...call,
    ...({ sessionId: true, copilotVersion: true, model: true, parentToolCallId: true, source: true } as const),
    ...({ success: true, totalToolCalls: true, errorType: true } as const),
    ...when(needs.usage, { usage: true, modelMetrics: true, outputTokens: true }),
    ...when(needs.reasoning, { reasoningText: true }),
    content: said,
    context: pick("cwd"),
    toolRequests: { each: { fields: call } },
    result: { fields: { content: telling } },
    error: { fields: { message: output } },
    shellExecution: pick("exitCode"),
  }
  const time = when(needs.timestamp, { timestamp: true })
  return { fields: { type: true, agentId: true, ...time, data: { fields: data } } }
})

const SHELL = /bash$|powershell$/

const TURN_ENDS: ReadonlySet<unknown> = new Set(["abort", "session.error", "session.shutdown", "session.task_complete"])

/**
 * Whether the agent is at work after this row. Nothing, for one that does not tell. `assistant.turn_end` does not: it
 * follows each call of the model.
 */
const isAtWork = (type: unknown, data: JsonObject): boolean | undefined => {
  if (type === "assistant.message") return listOf(data.toolRequests).length > 0
  if (type === "assistant.turn_start" || (type === "user.message" && !data.source)) return true
  return TURN_ENDS.has(type) ? false : undefined
}

class Session {
  private readonly file: TraceFile
  private readonly run: RunWriter
  private readonly team: Team
  private start: JsonObject = {}
  private exception: string | undefined
  /** The call that started each subagent, by its id. */
  private readonly starters = new Map<unknown, string | undefined>()
  /** How many calls a subagent is said to have made, by the call that started it. */
  private readonly delegated = new Map<string, number>()
  /** Calls that rows of other types name, with the first such row. */
  private readonly mentioned = new Map<string | undefined, readonly [line: number, type: unknown]>()
  private readonly called = new Set<string | undefined>()
  private recorded = sumOf([])
  private total = sumOf([])
  /** The output tokens of the answers that no total has counted yet, if there are any such answers. */
  private untotalled: number | undefined
  /** Older versions name the model only with a result. */
  private model: string | undefined
  private hasResult = false
  private isInTurn = false

  constructor(file: TraceFile) {
    this.file = file
    this.run = file.run()
    this.team = new Team(file)
  }

  row({ type, agentId, timestamp: time, data: given }: JsonObject, line: number): void {
    const data = isObject(given) ? given : {}
    const id = usable(data.toolCallId)
    if (type === "subagent.started") this.starters.set(agentId, id)
    const owner =
      usable(data.parentToolCallId) ?? (agentId ? (this.starters.get(agentId) ?? usable(agentId)) : undefined)
    const talk = this.team.under(owner)
    const text = textOf(data.content)
    if (owner === undefined) this.isInTurn = isAtWork(type, data) ?? this.isInTurn
    if (type === "session.start") this.start = data
    else if (type === "user.message") talk.add([messageOf(data.source ? "system" : "user", { text, time })])
    else if (type === "assistant.message" || (type === "tool.execution_start" && !this.waits(owner, id))) {
      const calls = (type === "assistant.message" ? listOf(data.toolRequests) : [data]).map(callOf)
      const [reasoning, model] = [textOf(data.reasoningText), usable(data.model)]
      // The shell lasts, so the session's folder is sure only for the first call.
      const folder = this.called.size === 0 ? usable(valueAt(this.start.context, "cwd")) : undefined
      talk.add([messageOf("assistant", { text, calls, reasoning, model, time, folder, metrics: metricsOf(data) })])
      for (const call of calls) this.called.add(call.id)
      this.untotalled = (this.untotalled ?? 0) + tokens(data.outputTokens)
      this.hasResult = false
      if (owner === undefined) this.exception = undefined
    } else if (type === "tool.execution_complete") this.complete(owner, id, data)
    else if (type === "subagent.completed" && id) this.delegated.set(id, Number(data.totalToolCalls ?? 0))
    else if (type === "session.usage_record") this.recorded = sumOf([this.recorded, metricsOf(data.usage)])
    else if (type === "session.shutdown") {
      const models = Object.values(isObject(data.modelMetrics) ? data.modelMetrics : {})
      const told = sumOf(models.map((model) => metricsOf(valueAt(model, "usage"))))
      this.total = runningTotal(this.total, told, this.untotalled)
      this.untotalled = undefined
    } else if (type === "session.error" && owner === undefined) this.exception = usable(data.errorType) ?? "error"
    else if (type === "result") this.hasResult = true
    else if ((data.toolName ?? data.toolRequests) && !this.mentioned.has(id)) this.mentioned.set(id, [line, type])
  }

  private waits(owner: string | undefined, id: string | undefined): boolean {
    const call = this.team.under(owner).callWithId(id)
    return call !== undefined && call.result === undefined
  }

  private complete(owner: string | undefined, id: string | undefined, data: JsonObject): void {
    const talk = this.team.under(owner)
    const name = talk.callWithId(id)?.call.function_name ?? ""
    const text = textOf(valueAt(data.result, "content") ?? valueAt(data.error, "message"))
    if (owner === undefined) this.model ??= usable(data.model)
    const code = valueAt(data.shellExecution, "exitCode")
    // A command that ran is a success to the tool, whatever its exit code.
    const byCode = typeof code === "number" ? code !== 0 : SHELL.test(name) ? failureIn(text) : false
    talk.add([resultMessage(id, text, data.success === false || byCode)])
    if (name === "task" && data.success !== false && id && !this.delegated.has(id)) this.delegated.set(id, 0)
  }

  end(isPrinted: boolean): void {
    const { file, run, team, start } = this
    if (team.main.steps.length === 0) throw log.nothingHappened([])
    for (const [id, count] of this.delegated) {
      const { steps } = team.under(id)
      if (steps.length === 0 || steps.flatMap(({ tool_calls = [] }) => tool_calls).length < count)
        log.reportUnseenSubagent(file, run, "Use a version of Copilot CLI that logs its subagents.")
    }
    for (const [id, [line, type]] of this.mentioned)
      if (id === undefined || !this.called.has(id)) log.reportUnknown(file, run, line, "row", type)
    if (isPrinted && !this.hasResult) log.reportCut(file, run, "result")
    if (!isPrinted && this.isInTurn) log.reportOpenTurn(file, run)
    topUp(this.recorded, team.main.steps, team.subagentSteps)
    // The total from before a resume is not the run's.
    if (this.untotalled === undefined) topUp(this.total, team.main.steps, team.subagentSteps)
    const root = log.rootOf("copilot-cli", start.copilotVersion, team.main.model ?? this.model, {
      session_id: usable(start.sessionId),
    })
    run.end(team.writeTo(run, root), "copilot-cli", log.projectOf(valueAt(start.context, "cwd")), {
      exception: this.exception,
    })
  }
}

const reader = (isPrinted: boolean) => (file: TraceFile) => {
  const session = new Session(file)
  const marks = isPrinted ? /"(toolCallId|timestamp|parentId)":/ : /^/
  readPrinted(file, projectionFor(file.needs), marks, (row, line) => session.row(row, line))
  session.end(isPrinted)
}

/** The `events.jsonl` of a Copilot CLI session. */
export const copilotCli: TraceFormat = {
  name: "Copilot CLI sessions",
  signs: [[".type=session.start", ".data.sessionId"]],
  read: reader(false),
}

/** What Copilot CLI prints with `--output-format json`: the same events, without the first. */
export const copilotOutput: TraceFormat = {
  name: "Copilot CLI's JSON output",
  rank: 2,
  signs: ["user.message", "assistant.message"].map((type) => [`.type=${type}`, ".data.content"]),
  read: reader(true),
}
