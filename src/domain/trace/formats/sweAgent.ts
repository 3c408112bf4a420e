import { basename } from "node:path"
import { digestOf } from "../../base/digest.ts"
import { embeddedJson, isArray, isObject, type JsonObject, usable, valueAt } from "../../base/values.ts"
import type { Projection } from "../../syntax/json/projection.ts"
import { pick } from "../atif/projection.ts"
import { textOf } from "../atif/steps.ts"
import { perNeeds } from "../fold.ts"
import type { Recorded, RunWriter, TraceFile, TraceFormat } from "../format.ts"
import { reportOpenTurn, rootOf } from "../logs/sessionLog.ts"
import type { InnerCall } from "../step.ts"
import { TraceFault } from "../TraceFault.ts"
import { argumentsOf } from "./Conversation.ts"
import { contentText } from "./messages/blocks.ts"
import { messagesIn } from "./messages/dialects.ts"
import { Dialogue } from "./messages/Dialogue.ts"
import { partsFor, when } from "./messages/fields.ts"
import { type AskedCall, blank, type Message, messageOf, resultMessage } from "./messages/Message.ts"
import { priced, sumOf, topUp } from "./messages/usage.ts"
import { listOf, readDocument } from "./records.ts"

/** What is read of `info`, in SWE-agent and in the mini one. */
export const INFO = { exit_status: true, model_stats: true } as const

const projectionFor = perNeeds((asked): Projection => {
  const { needs, output, input } = partsFor(asked)
  const call = {
    fields: { id: true, function: { fields: { name: true, arguments: needs.arguments ? true : input } } },
  } as const
  const entry: Projection = {
    fields: { role: true, content: true, action: true, is_demo: true, tool_call_ids: true, tool_calls: { each: call } },
    enough: ({ role = "assistant" }, key) =>
      key === "content" && role !== "assistant" && !needs.output && !needs.message,
  }
  const attempt = {
    history: { each: entry },
    trajectory: { each: { fields: { action: true, observation: output, ...when(needs.arguments, { state: true }) } } },
    info: { fields: { ...INFO, swe_agent_version: true } },
    replay_config: { fields: { agent: { fields: { model: pick("name") } } } },
  } as const
  return { fields: { ...attempt, attempts: { each: { fields: attempt } } } }
})

/** The labels that a trajectory's name and `info` give. */
export const recordedIn = (file: TraceFile, info: unknown): Recorded => {
  // What was submitted after a limit was reached has the limit in brackets.
  const status = usable(valueAt(info, "exit_status"))?.replace(/^submitted(?: \((.*)\))?$/i, "$1")
  return {
    task: /^(.+)\.traj(?:\.json)?(?:\.gz|\.zst)?$/i.exec(basename(file.path))?.[1],
    cost_usd: priced(valueAt(info, "model_stats", "instance_cost")),
    exception: status || undefined,
  }
}

/** Both harnesses save after each step, and give `info` its status only when the run ends. */
export const checkEnded = (file: TraceFile, run: RunWriter, info: unknown): void => {
  if (isObject(info) && usable(info.exit_status) === undefined) reportOpenTurn(file, run)
}

const TEXT_EDIT = /^((?:edit|insert)(?: [\d: ]*)?)\r?\n([^]*?)^(end_of_(?:edit|insert))[ \r]*$/m
const FILE_COMMAND = /^(create|open|edit|insert|str_replace_editor +(\w+))(?: +(?:"([^"]*)"|'([^']*)'|(\S+)))?(?=\s|$)/
const EDITS: ReadonlySet<unknown> = new Set(["edit", "insert"])

/** Follows which file is open, since `edit` and `insert` do not name the one that they change. */
class Editor {
  private path: string | undefined

  see(state: unknown): void {
    const open = usable(valueAt(typeof state === "string" ? embeddedJson(state) : state, "open_file"))
    if (open?.startsWith("/")) this.path = open
  }

  /** A native call. */
  call(asked: AskedCall): AskedCall {
    const args = argumentsOf(asked.arguments)
    if (asked.name === "open" || asked.name === "create") this.path = usable(args.path ?? args.filename)
    return EDITS.has(asked.name) && this.path ? { ...asked, arguments: { path: this.path, ...args } } : asked
  }

  /** An action as text. The lines of an edit become a here-document, as they do when SWE-agent runs it. */
  action(action: string): AskedCall {
    const edit = TEXT_EDIT.exec(action)
    const [whole = "", first = "", text = "", end = ""] = edit?.index === 0 ? edit : []
    const command = whole ? `${first} <<'${end}'\n${text}${end}${action.slice(whole.length)}` : action
    const [, program, verb, ...spellings] = FILE_COMMAND.exec(action) ?? []
    const named = spellings.find((path) => path !== undefined)
    if (program === "open" || program === "create") this.path = named
    const path = EDITS.has(program) ? this.path : named
    const isRead = program === "open" || verb === "view"
    const ran: InnerCall = {
      name: isRead ? "open" : "edit",
      arguments: { path, ...(!isRead && { text: text || action }) },
    }
    return { id: undefined, name: "swe_agent_action", arguments: { command }, ran: program ? [ran] : undefined }
  }
}

const actionOf = (entry: unknown): string | undefined => usable(valueAt(entry, "action"))

/** `history` has the conversation. `trajectory` repeats its actions, and has a few that never reached it. */
const messagesOf = ({ history, trajectory }: JsonObject): Array<Message> => {
  const entries = listOf(history).filter((entry) => valueAt(entry, "is_demo") !== true)
  const steps = listOf(trajectory).filter(actionOf)
  const [messages, editor] = [new Array<Message>(), new Editor()]
  let [at, surplus, hasActed] = [0, steps.length - entries.filter(actionOf).length, false]
  const catchUp = (action: string | undefined): void => {
    for (; surplus > 0 && at < steps.length && actionOf(steps[at]) !== action; surplus--) {
      const step = steps[at++]
      editor.see(valueAt(step, "state"))
      messages.push(messageOf("assistant", { calls: [editor.action(actionOf(step)!)] }))
      messages.push(resultMessage(undefined, textOf(valueAt(step, "observation"))))
    }
  }

  /** The step of `trajectory` that the latest answer took. */
  let taken: unknown
  for (const entry of entries) {
    const { role, content, tool_calls, tool_call_ids } = isObject(entry) ? entry : ({} as JsonObject)
    const [text, action, last] = [contentText(content), actionOf(entry), messages.at(-1)]
    if (role === "assistant") {
      if (action !== undefined) catchUp(action)
      taken = action !== undefined && actionOf(steps[at]) === action ? steps[at] : undefined
      if (action !== undefined) editor.see(valueAt(steps[at++], "state"))
      const [said] = messagesIn({ role, content: isArray(content) ? content : undefined, tool_calls })
      const native = said!.calls.map((call) => editor.call(call))
      const calls = native.length > 0 || !action ? native : [editor.action(action)]
      messages.push(messageOf(role, { text, calls, unknown: said!.unknown }))
      hasActed = true
    } else if (role === "tool" || (role === "user" && last?.calls.length))
      messages.push(resultMessage(usable(listOf(tool_call_ids)[0]), text))
    else if (role === "user" || role === "system") messages.push(blank(hasActed ? "system" : role, text))
    else messages.push(messageOf("system", { text, unknown: "an entry of an unknown role" }))
  }
  // The model was never shown what its last action gave.
  const observation = valueAt(taken, "observation")
  if (messages.at(-1)?.calls.length && typeof observation === "string")
    messages.push(resultMessage(undefined, observation))
  catchUp(undefined)
  return messages
}

/** A `.traj` file of SWE-agent. */
export const sweAgent: TraceFormat = {
  name: "SWE-agent trajectories",
  signs: [
    ...["", ".attempts[]"].map((at) => ["action", "observation", "response"].map((key) => `${at}.trajectory[].${key}`)),
    [".history[].agent", ".history[].role"],
  ],
  endings: [".traj"],
  read: (file) => {
    const root = readDocument(file, projectionFor(file.needs))
    const attempts = listOf(valueAt(root, "attempts")).filter(isObject)
    const records = attempts.length > 0 ? attempts : [root].filter(isObject)
    const talk = new Dialogue(file.needs)
    for (const record of records) talk.add(messagesOf(record))
    if (talk.steps.length === 0) {
      const repair = "Pass a file that SWE-agent wrote, or move this one away."
      throw new TraceFault({ id: "trace.empty", message: "The trajectory has no history.", repair, recognised: true })
    }
    const info = valueAt(root, "info") ?? records.at(-1)!.info
    const stats = valueAt(info, "model_stats")
    const used = { prompt_tokens: valueAt(stats, "tokens_sent"), completion_tokens: valueAt(stats, "tokens_received") }
    topUp(sumOf([used]), talk.steps)

    // With retries, each attempt also has a file of its own, which is no further run.
    const recorded = recordedIn(file, info)
    const isPart = /(?:^|[\\/])attempt_\d+[\\/][^\\/]*$/.test(file.path)
    const marks = () =>
      records.map(({ history }) => digestOf(`${recorded.task} ${listOf(history).map(actionOf).join()}`))
    const history = attempts.length > 0 ? [...marks(), file.path] : isPart ? marks() : undefined
    const config = valueAt(root, "replay_config")
    const model = valueAt(typeof config === "string" ? embeddedJson(config) : config, "agent", "model", "name")
    const run = file.run()
    talk.writeTo(run, file.path)
    checkEnded(file, run, info)
    const header = rootOf("swe-agent", valueAt(info, "swe_agent_version"), usable(model), {})
    run.end(header, "swe-agent", undefined, { ...recorded, history })
  },
}
