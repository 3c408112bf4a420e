// The one reader of messages: OpenAI's chat and Responses, Anthropic, Vercel, Bedrock, Gemini, LangChain, ShareGPT,
// Hermes, Inspect and OpenTelemetry.
import { embeddedJson, isArray, isObject, type JsonObject, usable, valueAt } from "../../../base/values.ts"
import { textOf } from "../../atif/steps.ts"
import { argumentsOf } from "../Conversation.ts"
import { hidesCall } from "../marks.ts"
import { listOf } from "../records.ts"
import { callOf, contentText, failedBy, readBlock } from "./blocks.ts"
import { blank, type Message, resultMessage } from "./Message.ts"
import { callsIn, takeTextCalls, takeTextResults } from "./textCalls.ts"
import { metricsOf } from "./usage.ts"

const ROLE_NAMES: Readonly<Record<Message["role"], string>> = {
  system: "system developer exit",
  user: "user human",
  assistant: "assistant ai gpt model agent function_call",
  tool: "tool function observation ipython function_response",
}
const ROLES = new Map(
  Object.entries(ROLE_NAMES).flatMap(([role, names]) =>
    names.split(" ").map((name) => [name, role as Message["role"]] as const),
  ),
)

/** Who speaks, whatever the dialect calls them. LangChain's classes, such as `AIMessageChunk`, are names too. */
export const roleNamed = (name: unknown): Message["role"] | undefined =>
  typeof name === "string"
    ? (ROLES.get(name) ?? ROLES.get(name.toLowerCase().replace(/message(chunk)?$/, "")))
    : undefined

/** LangChain stores a message inside `kwargs` or `data`. */
const unwrapped = (raw: JsonObject): JsonObject => {
  if (isObject(raw.kwargs) && isArray(raw.id)) return { ...raw.kwargs, type: raw.id.at(-1) }
  return isObject(raw.data) && raw.content === undefined && roleNamed(raw.type) ? { ...raw.data, type: raw.type } : raw
}

/** Whether a value is a message or an item of a response, rather than a record that holds some. */
export const isMessage = (raw: unknown): boolean =>
  isObject(raw) &&
  (typeof (raw.role ?? raw.from) === "string" ||
    isObject(raw.kwargs) ||
    roleNamed(raw.type) !== undefined ||
    /^reasoning$|_call(_output|_result)?$/.test(textOf(raw.type)))

const addListedCalls = (raw: JsonObject, message: Message, results: Array<Message>): void => {
  const older = valueAt(raw.additional_kwargs, "function_call") ?? raw.function_call
  const own = raw.tool_calls ?? raw.toolCalls ?? []
  if (!isArray(own)) message.unknown ??= "calls that are not a list"
  // LangChain has each call up to three times: parsed, as the provider gave it, and as a block of the content.
  const parsed = [...listOf(own), ...listOf(raw.invalid_tool_calls)]
  const listed = parsed.length > 0 ? parsed : listOf(valueAt(raw.additional_kwargs, "tool_calls"))
  const inBlocks = message.calls.length > 0 ? new Map(message.calls.map(({ id }, at) => [id, at])) : undefined
  for (const call of (listed.length === 0 && older ? [older] : listed).map(callOf)) {
    const at = inBlocks?.get(call.id)
    if (at === undefined) message.calls.push(call)
    // The listed one is what ran. A block that was streamed may have no input, and a reviewer's edit leaves it as it was.
    else if (call.id !== undefined && Object.keys(argumentsOf(call.arguments)).length > 0)
      message.calls[at] = { ...message.calls[at]!, arguments: call.arguments }
  }
  if (raw.parts !== undefined) return
  for (const toolInvocation of listOf(raw.toolInvocations))
    readBlock({ type: "tool-invocation", toolInvocation }, message, results)
}

/** The keys that are read of what someone says. */
const SAID = new Set(
  `role from content value parts contents refusal id model usage reasoning reasoning_content finish_reason
  tool_calls toolCalls invalid_tool_calls toolInvocations function_call`.split(/\s+/),
)
const holdsAny = (value: unknown): boolean => (isArray(value) ? value.length > 0 : isObject(value))

/** Harnesses without native calls list what they made of an answer. */
const hasAction = ({ action, actions }: JsonObject): boolean =>
  holdsAny(actions ?? action) || usable(action) !== undefined

const RESULT_BLOCK = /^tool[-_](result|error|call_response|approval-response)$/
const isResultBlock = (block: unknown): boolean =>
  isObject(block) &&
  (RESULT_BLOCK.test(textOf(block.type)) || isObject(block.functionResponse ?? block.function_response))

const isBlock = (block: unknown): boolean =>
  isObject(block) &&
  (block.type === "text"
    ? typeof (block.text ?? block.content) === "string"
    : /^(thinking|tool[-_](use|call|result))$/.test(textOf(block.type)))

/** Tables and spans keep a list of blocks as a text of JSON. Any other JSON is what was said. */
const blocksIn = (content: unknown): ReadonlyArray<unknown> => {
  if (isArray(content)) return content
  const listed = typeof content === "string" && /^\[\s*\{/.test(content) ? embeddedJson(content) : undefined
  return isArray(listed) && listed.some(isBlock) ? listed : content === undefined ? [] : [content]
}

const toolResult = (raw: JsonObject, content: unknown): Array<Message> => {
  const answers = usable(raw.tool_call_id ?? raw.toolCallId ?? listOf(raw.tool_call_ids)[0])
  const failed = raw.error === false ? false : raw.error || raw.is_error === true ? true : failedBy(raw.status)
  const text = contentText(content) || textOf(valueAt(raw.error, "message"))
  // tau2-bench names the call in `id`, where others have the message's own.
  const id = answers ?? (raw.requestor === undefined ? undefined : usable(raw.id))
  const message = resultMessage(id, text, failed, usable(raw.name ?? raw.function))
  const tagged = id === undefined ? takeTextResults(message) : []
  return tagged.length > 0 ? tagged : [message]
}

const readItem = (raw: JsonObject): Array<Message> => {
  const [message, results] = [blank("assistant"), new Array<Message>()]
  message.isItem = true
  readBlock(raw, message, results)
  return message.calls.length > 0 || message.reasoning || message.text || message.unknown
    ? [message, ...results]
    : results
}

/**
 * One message of any dialect, as what was said and the results that it holds. `fallback` is the role of one that names
 * none. Nothing is dropped in silence: what may be a call and was not understood is in `unknown`.
 */
export const messagesIn = (given: unknown, fallback?: Message["role"]): Array<Message> => {
  if (!isObject(given)) return [{ ...blank("system", textOf(given)), unknown: "a value that is no message" }]
  const raw = unwrapped(given)
  const speaker = raw.role ?? raw.from ?? undefined
  const isTyped = speaker === undefined && typeof raw.type === "string"
  if (isTyped && raw.type !== "message" && (raw.type === "function_call" || !roleNamed(raw.type))) return readItem(raw)

  const role = speaker === undefined ? (roleNamed(raw.type) ?? fallback) : roleNamed(speaker)
  const content = raw.parts ?? raw.content ?? raw.value ?? raw.contents ?? raw.text ?? raw.message ?? undefined
  const blocks = role === "tool" && typeof content === "string" ? [content] : blocksIn(content)
  if (role === "tool" && !blocks.some(isResultBlock))
    return toolResult(raw, raw.parts ? blocks.map((part) => valueAt(part, "content") ?? part) : content)

  const [message, results] = [blank(role === "tool" ? "user" : (role ?? "system")), new Array<Message>()]
  if (role === undefined) message.unknown = `the unknown role \`${textOf(speaker).slice(0, 40)}\``
  if (speaker === "function_call") for (const call of callsIn(textOf(content))) message.calls.push(call)
  else for (const block of blocks) readBlock(block, message, results)
  addListedCalls(raw, message, results)
  // tau2-bench's simulated user has tools too, and says so in each call.
  if (role !== "assistant" && message.calls.length > 0 && valueAt(raw.tool_calls, "0", "requestor") !== "user")
    message.unknown ??= "a call that is not in the assistant's turn"
  if (role === "assistant") {
    message.text ||= textOf(raw.refusal)
    message.reasoning ||= textOf(raw.reasoning_content ?? raw.reasoning)
    if (message.calls.length === 0) takeTextCalls(message)
    // It stopped in order to call, so its text is the calls, or else they were lost.
    if (message.calls.length === 0 && raw.finish_reason === "tool_calls")
      for (const call of callsIn(message.text)) message.calls.push(call)
    if (message.calls.length === 0 && hasAction(raw)) message.unknown ??= "an action that is no call"
  }
  if (hidesCall(raw, SAID, message.calls)) message.unknown ??= "a call under an unknown key"
  if (role === "assistant") {
    if (raw.type === "message" && raw.stop_reason === undefined) message.isItem = true
    message.model = usable(raw.model ?? valueAt(raw.response_metadata, "model_name"))
    message.metrics = metricsOf(
      raw.usage ??
        raw.usage_metadata ??
        valueAt(raw.response_metadata, "token_usage") ??
        valueAt(raw.metadata, "usage"),
    )
    return [message, ...results]
  }
  if (role === "user") for (const result of takeTextResults(message)) results.push(result)
  // A message of results alone is no turn of the user's.
  const saysNothing = message.text === "" && message.calls.length === 0 && message.unknown === undefined
  return saysNothing && (results.length > 0 || role === "tool") ? results : [...results, message]
}
