// What is read of a Claude Code session's rows, and what their parts are.
import { isArray, isObject, type JsonObject, usable, valueAt } from "../../../base/values.ts"
import type { Projection } from "../../../syntax/json/projection.ts"
import { pick } from "../../atif/projection.ts"
import { opening } from "../../exitCodes.ts"
import { type Needs, perNeeds } from "../../fold.ts"
import { CALL_FIELDS, looksLikeCall, spelledOut } from "../sessionLog.ts"
import { type OpenStep, tokens } from "../StepQueue.ts"

const COUNTS = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"]
const USAGE: Projection = {
  fields: { ...Object.fromEntries(COUNTS.map((key) => [key, true])), iterations: { each: pick("type", ...COUNTS) } },
}

/** The first words of a result's text, or a server tool's content. */
const OPENING: Projection = { each: pick("type"), glance: opening, orWhole: true }

/** Rows that repeat the conversation, as it was sent to the model. */
export const isEcho = (type: unknown): boolean => type === "api-request-blob" || type === "api-request"

const inputFor = (needs: Needs) => (typeof needs.arguments === "object" ? pick(...needs.arguments) : needs.arguments)

/** The fields of a `user` or `assistant` row that a `Thread` reads. */
export const messageFieldsFor = perNeeds((asked) => {
  const needs = spelledOut(asked)
  const input = inputFor(needs)
  const block: Projection = {
    fields: {
      ...CALL_FIELDS,
      ...({ type: true, id: true, name: true, server_name: true, tool_use_id: true, is_error: true } as const),
      ...(input && { input }),
      text: needs.message || needs.output || OPENING,
      ...(needs.reasoning && { thinking: needs.reasoning }),
      content: needs.output || (needs.errors ? OPENING : { fields: { type: true, return_code: true } }),
    },
    // Without its text, only a server tool's result says anything in its content.
    enough: ({ type }, key) =>
      key === "content"
        ? type === "tool_result" && !needs.output && !needs.errors
        : key === "input" && !input && type === "tool_use",
  }
  return {
    ...({ type: true, uuid: true, isMeta: true, isCompactSummary: true, promptSource: true } as const),
    ...(needs.timestamp && { timestamp: needs.timestamp }),
    origin: pick("kind"),
    toolUseResult: {
      fields: {
        ...({ agentId: true, status: true, totalToolUseCount: true, backgroundTaskId: true } as const),
        ...({ runId: true, taskId: true } as const),
        task: pick("task_id", "exitCode"),
      },
    },
    message: {
      fields: {
        ...CALL_FIELDS,
        id: true,
        model: true,
        content: { each: block },
        stop_reason: true,
        ...(needs.usage && { usage: USAGE }),
      },
    },
  } as const
})

/** The first row also says which version wrote the session, and where. */
export const projectionsFor = perNeeds((asked): Readonly<Record<"first" | "later", Projection>> => {
  const needs = spelledOut(asked)
  const [input, said] = [inputFor(needs), messageFieldsFor(asked)]
  const text = { each: pick("type", "text") }
  const fields = {
    ...CALL_FIELDS,
    ...said,
    ...({ subtype: true, sessionId: true, requestSessionId: true, agentId: true, isSidechain: true } as const),
    ...({ parentToolUseID: true, tool_use_id: true, operation: true, timestamp: true } as const),
    ...({ toolUseId: true, name: true } as const),
    ...(input && { input }),
    content: text,
    ...(needs.arguments === true && { cwd: needs.arguments }),
    forkedFrom: pick("sessionId"),
    attachment: { fields: { type: true, prompt: text, commandMode: true, isMeta: true, origin: pick("kind") } },
    data: { fields: { agentId: true, hookEvent: true, message: { fields: said } } },
  } as const
  // Most rows of a session report a command's or hook's progress, and hold no message.
  const enough = ({ type, data }: JsonObject) =>
    type === "progress" ? isObject(data) && data.message === undefined : isEcho(type)
  return { first: { fields: { ...fields, version: true, cwd: true }, enough }, later: { fields, enough } }
})

/** The blocks of a message's content. Nothing, where it has another shape. */
export const blocksOf = (content: unknown): ReadonlyArray<JsonObject> | undefined =>
  typeof content === "string"
    ? [{ type: "text", text: content }]
    : isArray(content) && content.every(isObject)
      ? content
      : undefined

/** What a row shares only with its repeats. The rows of an answer that was not streamed have one uuid, and a block each. */
export const rowIdOf = ({ type, uuid, message }: JsonObject): string | undefined => {
  const id = usable(uuid)
  if (id === undefined || type !== "assistant") return id
  const content = valueAt(message, "content")
  const block: unknown = isArray(content) ? content[0] : undefined
  return isObject(block) ? `${id} ${usable(block.id) ?? usable(block.type)}` : id
}

/** New versions keep adding types of rows, so one that is not known is judged by its shape, and by its message's. */
export const callLikeParts = (row: JsonObject): ReadonlyArray<JsonObject> => {
  const message = isObject(row.message) ? row.message : {}
  const blocks = blocksOf(message.content) ?? []
  return (row.type === "system" ? blocks : [row, message, ...blocks]).filter(looksLikeCall)
}

/** The tools that always start subagents. */
export const DELEGATING: ReadonlySet<string> = new Set(["Agent", "Task", "Workflow"])

export const isCallBlock = ({ type }: JsonObject): boolean =>
  type === "tool_use" || type === "server_tool_use" || type === "mcp_tool_use"

export const isResultBlock = ({ type }: JsonObject): boolean => typeof type === "string" && type.endsWith("tool_result")

/** The blocks that hold neither a call nor a result. */
export const PLAIN_BLOCKS: ReadonlySet<unknown> = new Set(
  "text thinking redacted_thinking connector_text image document search_result container_upload compaction fallback".split(
    " ",
  ),
)

/** A server tool has no flag, and says in its content that it failed. */
export const errorOf = ({ type, is_error, content }: JsonObject): boolean => {
  if (is_error === true || type === "tool_result" || !isObject(content)) return is_error === true
  return usable(content.type)?.endsWith("_error") === true || (content.return_code ?? 0) !== 0
}

const HARNESS_TEXT =
  /^\s*<((task|agent|bash)-notification|(local-command|bash)-std(out|err))>|^\s*<teammate-message |^\{"task_id":.*"task_type":"(local|remote|in_process)_\w+"\}$/

/** Whether the user wrote what a row or a queued command says. Early versions show it only in the text. */
export const isTyped = ({ isMeta, origin, promptSource, commandMode }: JsonObject, content: unknown): boolean =>
  isMeta !== true &&
  (valueAt(origin, "kind") ?? "human") === "human" &&
  promptSource !== "system" &&
  commandMode !== "task-notification" &&
  !(typeof content === "string" && HARNESS_TEXT.test(content))

/** A response's own counts leave out those of an advisor, and of a compaction by the server. */
export const metricsOf = (usage: JsonObject): OpenStep["metrics"] => {
  const iterations = isArray(usage.iterations) ? usage.iterations.filter(isObject) : []
  const counted = [usage, ...iterations.filter(({ type }) => type === "advisor_message" || type === "compaction")]
  const sum = (key: string) => counted.reduce((total, counts) => total + tokens(counts[key]), 0)
  const cached_tokens = sum("cache_read_input_tokens")
  return {
    prompt_tokens: sum("input_tokens") + cached_tokens + sum("cache_creation_input_tokens"),
    completion_tokens: sum("output_tokens"),
    cached_tokens,
  }
}

/** Whether a row is one that the program writes as a turn or a session ends, and that holds nobody's work. */
export const isClosingRow = (row: unknown): boolean => {
  const [type, content] = [valueAt(row, "type"), valueAt(row, "message", "content")]
  if (type === "progress") return valueAt(row, "data", "type") === "hook_progress"
  if (type === "user") return typeof content === "string" && /^<(?:local-command-|command-name>\/exit<)/.test(content)
  return type === "system" || type === "summary" || type === "file-history-snapshot"
}

/** What of a row is carried over when its session goes on under a new id. Nothing, for one that only keeps house. */
export const conversationIn = (row: unknown): unknown => {
  if (!isObject(row) || isEcho(row.type)) return undefined
  const { type, uuid, timestamp, message, data, attachment } = row
  const said = message ?? valueAt(data, "message") ?? valueAt(attachment, "prompt")
  if (said !== undefined) return [type, uuid, timestamp, said]
  return type === "call-started" || looksLikeCall(row) ? { ...row, sessionId: undefined } : undefined
}
