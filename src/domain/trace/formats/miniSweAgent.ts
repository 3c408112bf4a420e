import { isArray, isObject, type JsonObject, usable, valueAt } from "../../base/values.ts"
import type { Projection } from "../../syntax/json/projection.ts"
import { pick } from "../atif/projection.ts"
import { failureIn, isRefusal, tellingEnds } from "../exitCodes.ts"
import { perNeeds } from "../fold.ts"
import type { TraceFormat } from "../format.ts"
import { rootOf } from "../logs/sessionLog.ts"
import { TraceFault } from "../TraceFault.ts"
import { addResult } from "./Conversation.ts"
import { contentText } from "./messages/blocks.ts"
import { messagesIn } from "./messages/dialects.ts"
import { Dialogue } from "./messages/Dialogue.ts"
import { answerIn } from "./messages/exchange.ts"
import { partsFor } from "./messages/fields.ts"
import { type AskedCall, type Message, messageOf, resultMessage } from "./messages/Message.ts"
import { fencedCalls } from "./messages/textCalls.ts"
import { metricsOf, withCost } from "./messages/usage.ts"
import { readDocument } from "./records.ts"
import { checkEnded, INFO, recordedIn } from "./sweAgent.ts"

const projectionFor = perNeeds((asked): Projection => {
  const { needs } = partsFor(asked)
  const message: Projection = {
    fields: {
      ...({ role: true, type: true, object: true, content: true, output: true, usage: true, model: true } as const),
      ...({ tool_calls: true, tool_call_id: true, call_id: true } as const),
      ...(needs.reasoning && { reasoning_content: needs.reasoning }),
      extra: {
        fields: { actions: true, interrupt_type: true, returncode: true, cost: true, response: pick("usage", "model") },
      },
    },
    late: {
      key: "content",
      wanted: ({ role }) => role === "assistant" || needs.output || needs.message || tellingEnds,
    },
  }
  const config = { fields: { model: pick("model_name"), environment: pick("cwd") } }
  const info = { ...INFO, mini_version: true, config } as const
  return { fields: { instance_id: true, info: { fields: info }, messages: { each: message } } }
})

/** Without native calls, the harness runs the commands that it lists, or in older versions a message's only fence. */
const commandsIn = ({ extra }: JsonObject, text: string): Array<AskedCall> => {
  const actions = valueAt(extra, "actions")
  if (isArray(actions))
    return actions.map((action) => ({
      id: undefined,
      name: "bash",
      arguments: { command: valueAt(action, "command") },
    }))
  const fenced = [...fencedCalls(text, "mswea_bash_command"), ...fencedCalls(text, "bash")]
  return fenced.length === 1 ? fenced : []
}

const spentOn = ({ extra }: JsonObject) => ({
  model: usable(valueAt(extra, "response", "model")),
  metrics: withCost(metricsOf(valueAt(extra, "response", "usage")), valueAt(extra, "cost")),
})

const answerOf = (raw: JsonObject, next: unknown): Array<Message> => {
  if (raw.object === "response") return answerIn(raw)
  const text = contentText(raw.content)
  const [native] = messagesIn({ ...raw, extra: undefined, content: isArray(raw.content) ? raw.content : undefined })
  const calls =
    native!.calls.length > 0 || isRefusal(contentText(valueAt(next, "content"))) ? native!.calls : commandsIn(raw, text)
  return [{ ...native!, text: native!.text || text, calls, ...spentOn(raw) }]
}

const awaitsAnswer = ({ steps }: Dialogue): boolean => {
  const last = steps.at(-1)
  return last?.source === "agent" && !last.observation
}

const add = (talk: Dialogue, raw: unknown, next: unknown): void => {
  if (!isObject(raw)) return talk.add(messagesIn(raw))
  if (raw.role === "assistant" || raw.object === "response") return talk.add(answerOf(raw, next))
  // A response that could not be parsed ran nothing, and is kept at most in the complaint about it.
  const isComplaint = valueAt(raw.extra, "interrupt_type") === "FormatError"
  if (isComplaint && !awaitsAnswer(talk)) talk.add([messageOf("assistant", spentOn(raw))])
  const [text, code, last] = [
    contentText(raw.content ?? raw.output),
    valueAt(raw.extra, "returncode"),
    talk.steps.at(-1),
  ]
  const id = usable(raw.tool_call_id ?? raw.call_id)
  const isAnswer = raw.role === "user" && last !== undefined && awaitsAnswer(talk)
  if (isAnswer && !last.tool_calls && (isComplaint || isRefusal(text))) addResult(last, { content: text })
  else if (id !== undefined || (raw.role === "user" && code !== undefined) || (isAnswer && last.tool_calls))
    talk.add([resultMessage(id, text, typeof code === "number" ? code !== 0 : failureIn(text))])
  else talk.add(messagesIn(raw))
}

/** A `.traj.json` file of mini-swe-agent. The bare list of messages that early versions wrote is read as a chat. */
export const miniSweAgent: TraceFormat = {
  name: "mini-swe-agent trajectories",
  signs: [[".trajectory_format=mini-swe-agent*"], [".info.mini_version"], [".info.model_stats.api_calls", ".messages"]],
  endings: [".traj.json"],
  read: (file) => {
    const root = readDocument(file, projectionFor(file.needs))
    const { info, messages, instance_id } = isObject(root) ? root : ({} as JsonObject)
    if (!isArray(messages) || messages.length === 0) {
      const repair = "Run the task again, or move the file away."
      throw new TraceFault({ id: "trace.empty", message: "The trajectory has no messages.", repair, recognised: true })
    }
    const talk = new Dialogue(file.needs)
    messages.forEach((raw, at) => add(talk, raw, messages[at + 1]))
    const cwd = usable(valueAt(info, "config", "environment", "cwd"))
    if (cwd?.startsWith("/")) for (const step of talk.steps) if (step.tool_calls) step.extra = { cwd }
    const [run, recorded] = [file.run(), recordedIn(file, info)]
    talk.writeTo(run, file.path)
    checkEnded(file, run, info)
    const model = usable(valueAt(info, "config", "model", "model_name")) ?? talk.model
    const header = rootOf("mini-swe-agent", valueAt(info, "mini_version"), model, {})
    run.end(header, "mini-swe-agent", undefined, { ...recorded, task: usable(instance_id) ?? recorded.task })
  },
}
