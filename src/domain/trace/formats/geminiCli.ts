import { digestOf, hexOf } from "../../base/digest.ts"
import { isObject, type JsonObject, usable, valueAt } from "../../base/values.ts"
import type { Projection } from "../../syntax/json/projection.ts"
import { pick } from "../atif/projection.ts"
import { textOf } from "../atif/steps.ts"
import { closing, failureIn, opening } from "../exitCodes.ts"
import { perNeeds } from "../fold.ts"
import type { RunWriter, TraceFile, TraceFormat } from "../format.ts"
import * as log from "../logs/sessionLog.ts"
import { tokens } from "../logs/StepQueue.ts"
import { addResult, type DraftCall, resultOf } from "./Conversation.ts"
import { callOf } from "./messages/blocks.ts"
import { messagesIn } from "./messages/dialects.ts"
import { Dialogue } from "./messages/Dialogue.ts"
import { partsFor, UNBUILT, when } from "./messages/fields.ts"
import { type Message, messageOf, resultMessage } from "./messages/Message.ts"
import { listOf, readRecords } from "./records.ts"

const projectionFor = perNeeds((asked): Projection => {
  const { needs, said, output, input } = partsFor(asked)
  const response = { fields: { output: needs.output || { each: UNBUILT, glance: closing }, error: output } }
  const functionResponse = { fields: { id: true, name: true, response } } as const
  const call = { id: true, name: true, args: input } as const
  const repeated = { fields: { id: true, name: true, response: { fields: { output, error: output } } } } as const
  const part = { text: said, thought: true, functionCall: { fields: call }, functionResponse: repeated } as const
  const result = { each: { fields: { functionResponse } }, skipsText: !needs.output }
  const message = {
    ...({ id: true, type: true, model: true } as const),
    ...when(needs.timestamp, { timestamp: true }),
    ...when(needs.usage, { tokens: true }),
    ...when(needs.reasoning, { thoughts: { each: pick("description") } }),
    content: { each: { fields: part }, orWhole: true, ...(!needs.message && { glance: opening }) },
    toolCalls: { each: { fields: { ...call, status: true, agentId: true, result } } },
  } as const
  const messages = { each: { fields: message } }
  return {
    fields: {
      ...log.CALL_FIELDS,
      ...message,
      sessionId: true,
      projectHash: true,
      kind: true,
      messages,
      $set: { fields: { messages } },
    },
  }
})

/** The tools that start a subagent. Newer versions give it a file, and older ones keep nothing of its work. */
const DELEGATES = /^(invoke_agent|delegate_to_agent|codebase_investigator|generalist|browser_agent|cli_help)$/
const NOTICES: ReadonlySet<unknown> = new Set(["info", "warning", "error"])

/** A command's status says only that it was run. Newer versions leave out an exit code of 0. */
const shellFailure = (text: string): boolean | undefined => {
  const end = text.slice(-120)
  if (/\nSignal: (?!0\n|\(none)/.test(end)) return true
  return failureIn(text) ?? (/\nProcess Group PGID: \d+\s*(<\/untrusted_context>)?$/.test(end) ? false : undefined)
}

const answerTo = ({ id, name, status, result }: JsonObject): Array<Message> => {
  if (status !== "success" && status !== "error" && status !== "cancelled") return []
  const response = valueAt(result, "0", "functionResponse", "response")
  const text = textOf(valueAt(response, "output") ?? valueAt(response, "error") ?? response ?? usable(result))
  return [resultMessage(usable(id), text, status !== "success" || (name === "run_shell_command" && shellFailure(text)))]
}

const metricsIn = ({ input, tool, output, thoughts, cached }: JsonObject): JsonObject => ({
  prompt_tokens: tokens(input) + tokens(tool),
  completion_tokens: tokens(output) + tokens(thoughts),
  cached_tokens: tokens(cached),
})

/** Whether the agent is at work after this row. Nothing, for one that does not tell. A subagent answers with a call. */
const isAtWork = (row: unknown): boolean | undefined => {
  const type = valueAt(row, "type")
  const goesOn = (call: unknown) => valueAt(call, "status") !== "cancelled" && valueAt(call, "name") !== "complete_task"
  const calls = listOf(valueAt(row, "toolCalls"))
  // A message is first written without its calls.
  if (type === "gemini") return calls.length > 0 ? calls.some(goesOn) : valueAt(row, "content") === ""
  if (type !== "user") return NOTICES.has(type) ? false : undefined
  return listOf(valueAt(row, "content")).some((part) => valueAt(part, "functionResponse")) ? undefined : true
}

/** A log has only the SHA-256 of its project's folder, which is looked for above the paths that its calls name. */
const folderOf = (hash: unknown, messages: Iterable<JsonObject>): string | undefined => {
  const tried = new Set<string>()
  for (const { toolCalls } of messages)
    for (const call of listOf(toolCalls))
      for (const key of ["file_path", "absolute_path", "dir_path", "path", "command"]) {
        const text = textOf(valueAt(call, "args", key)).slice(0, 500)
        for (const path of key === "command" ? (text.match(/\/[^\s"';|&]+/g) ?? []) : [text])
          for (const { index } of `${path}/`.matchAll(/[/\\]/g)) {
            const folder = path.slice(0, index)
            if (!tried.has(folder) && hexOf(digestOf(folder)) === hash) return folder
            tried.add(folder)
          }
      }
  return undefined
}

class Session {
  id: string | undefined
  private projectHash: unknown
  private folder: string | undefined
  isSubagent = false
  readonly talk: Dialogue
  /** A mark for each message, since a copy may be taken in the middle of a turn. A later copy has them all. */
  readonly history: Array<string> = []
  /** A message is written again as its calls go on, and the last counts. What was rewound has run all the same. */
  private readonly messages = new Map<unknown, JsonObject>()
  /** The subagents' files that a call names, and the calls that started one and name none. */
  private readonly named = new Set<string>()
  private readonly unnamed: Array<DraftCall | undefined> = []
  private readonly file: TraceFile
  private readonly run: RunWriter

  constructor(file: TraceFile, run: RunWriter) {
    this.file = file
    this.run = run
    this.talk = new Dialogue(file.needs)
  }

  row(row: unknown, line: number): void {
    if (!isObject(row)) return log.reportBadRow(this.file, this.run, line)
    this.id ??= usable(row.sessionId)
    this.projectHash ??= row.projectHash
    this.isSubagent ||= row.kind === "subagent"
    if (row.type === "user" || row.type === "gemini" || NOTICES.has(row.type)) this.messages.set(row.id ?? row, row)
    else if (row.toolCalls || log.looksLikeCall(row)) log.reportUnknown(this.file, this.run, line, "row", row.type)
    for (const message of listOf(row.messages)) this.row(message, line)
    // A checkpoint repeats the conversation, perhaps with less in it.
    for (const message of listOf(valueAt(row.$set, "messages")))
      if (!this.messages.has(valueAt(message, "id"))) this.row(message, line)
  }

  end(): void {
    if (this.file.needs.arguments === true) this.folder = folderOf(this.projectHash, this.messages.values())
    for (const [at, row] of [...this.messages.values()].entries()) {
      if (row.type === "gemini") this.answer(row)
      else this.prompt(row)
      if (usable(row.id) !== undefined) this.history.push(`${this.id} ${at} ${textOf(row.id)}`)
    }
    if (this.unnamed.length > 0) this.adopt()
  }

  /** Some versions log a subagent in the session's folder, and do not say which call started it. */
  private adopt(): void {
    const { id = "", file, talk, unnamed } = this
    const paths = (/^[\w-]+$/.test(id) ? file.list(id) : [])
      .filter((name) => /\.jsonl?$/.test(name) && !this.named.has(name.replace(/\.jsonl?$/, "")))
      .map((name) => ({ trajectory_path: `${id}/${name}` }))
    if (paths.length < unnamed.length)
      log.reportUnseenSubagent(file, this.run, "Use a version of Gemini CLI that logs its subagents.")
    if (paths.length === 0) return
    const starter = unnamed.length === 1 ? unnamed[0] : undefined
    const result = starter ? resultOf(starter) : addResult(talk.say("system", ""), {})
    result.subagent_trajectory_ref = paths
  }

  private prompt({ type, content, timestamp: time }: JsonObject): void {
    const parts = [content].flat().filter((part) => typeof part === "string" || valueAt(part, "text") !== undefined)
    const text = parts.map((part) => textOf(valueAt(part, "text") ?? part)).join("\n")
    const role = type === "user" && !text.startsWith("<session_context>") ? "user" : "system"
    // The results that it hands to the model are mostly those that the calls have already.
    const results = listOf(content).filter((part) => {
      const answer = valueAt(part, "functionResponse")
      return answer && this.talk.callWithId(usable(valueAt(answer, "id")))?.result === undefined
    })
    if (results.length > 0) this.talk.add(messagesIn({ role: "user", parts: results }))
    if (parts.length > 0) this.talk.add([messageOf(role, { text, time })])
  }

  private answer(row: JsonObject): void {
    const { talk } = this
    const listed = listOf(row.toolCalls).map((call): JsonObject => (isObject(call) ? call : {}))
    const parts = [row.content ?? []].flat()
    const ids = new Set(listed.map(({ id }) => id))
    const inParts = parts.flatMap((part) => valueAt(part, "functionCall") ?? []).map(callOf)
    const said = parts.filter((part) => !valueAt(part, "thought")).map((part) => valueAt(part, "text") ?? part)
    talk.add([
      messageOf("assistant", {
        text: said.filter((text) => typeof text === "string").join(""),
        calls: [...listed.map(callOf), ...inParts.filter(({ id }) => !ids.has(id) && !talk.callWithId(id))],
        reasoning: textOf(listOf(row.thoughts).map((thought) => valueAt(thought, "description"))),
        time: row.timestamp,
        model: usable(row.model),
        folder: this.folder,
        metrics: isObject(row.tokens) ? metricsIn(row.tokens) : undefined,
      }),
      ...listed.flatMap(answerTo),
    ])
    for (const { id, name, agentId } of listed) {
      const [agent, call] = [usable(agentId), talk.callWithId(usable(id))]
      if (agent && call) {
        this.named.add(agent)
        resultOf(call).subagent_trajectory_ref = [{ trajectory_path: `${this.id}/${agent}.jsonl` }]
      } else if (DELEGATES.test(textOf(name))) this.unnamed.push(call)
    }
  }
}

/** A session of Gemini CLI, or one of its subagents, as one document or as rows. */
export const geminiCli: TraceFormat = {
  name: "Gemini CLI sessions",
  signs: [[".sessionId", ".projectHash"]],
  read: (file) => {
    const run = file.run()
    const session = new Session(file, run)
    let rows = 0
    let isInTurn = false
    readRecords(file, projectionFor(file.needs), (row, line) => {
      rows++
      isInTurn = isAtWork(row) ?? isInTurn
      session.row(row, line)
    })
    session.end()
    const { id, talk, history, isSubagent } = session
    if (talk.steps.length === 0) throw log.nothingHappened([])
    if (isInTurn) log.reportOpenTurn(file, run, isSubagent)
    talk.writeTo(run, file.path)
    // Resuming a document copies it into rows, and leaves it where it was.
    run.end(log.rootOf("gemini-cli", undefined, talk.model, { session_id: id }), "gemini-cli", undefined, {
      history: rows > 1 && history.length > 0 ? [...history, `${history.at(-1)} rows`] : history,
      isSubagent,
    })
  },
}
