// What one span says, in the words of any convention.
import { isObject, type JsonObject, usable, valueAt } from "../../../base/values.ts"
import type { Projection } from "../../../syntax/json/projection.ts"
import { textOf } from "../../atif/steps.ts"
import type { Needs } from "../../fold.ts"
import { structured } from "../messages/exchange.ts"
import { listOf } from "../records.ts"
import type { AskedCall, Message } from "../messages/Message.ts"
import { CLAUDE_CODE_KEYS, claudeCodeSpan } from "./claudeCode.ts"
import { FINISH_KEY, KIND_KEY, type Seeming, seemingOf, tellsOfCall } from "./strangers.ts"
import { type Attributes, INPUT_KEYS, inputAt, MESSAGE_KEY, messagesOf, perKey } from "./messages.ts"

export interface ModelWork {
  readonly kind: "model"
  model: string | undefined
  metrics: JsonObject | undefined
  input: ReadonlyArray<Message>
  output: ReadonlyArray<Message>
  /** Its output, if any was captured, has no call, and some other attribute tells of one. */
  readonly hidesCall?: boolean
  /** Its producer records no words, and gives a span to every tool that runs. */
  readonly isWordless?: boolean
}

export interface ToolWork extends AskedCall {
  readonly kind: "tool"
  readonly result: string | undefined
  /** The span has only some of the arguments. */
  readonly isPartial?: boolean
}

export interface AgentWork {
  readonly kind: "agent"
  readonly name: string | undefined
  /** False where the kind may stand on a mere helper. */
  readonly certain: boolean
  /** What the user asked, where no model span has it. */
  readonly prompt?: string | undefined
}

export interface Span {
  readonly id: string
  readonly parent: string | undefined
  /** In nanoseconds, rounded to some hundreds. */
  readonly start: number
  readonly end: number
  readonly failed: boolean | undefined
  /** Whether the tool around it failed, where the child is the one to say so. */
  readonly parentFailed?: boolean | undefined
  readonly session: string | undefined
  /** Its writer left attributes out, as an SDK does past its limit. */
  readonly droppedSome?: boolean
  readonly work: ModelWork | ToolWork | AgentWork | undefined
  /** What a span without known work seems to be, in the words of some other convention. */
  readonly seems?: Seeming
}

const plain = (value: unknown): unknown => {
  if (!isObject(value)) return undefined
  if (value.stringValue !== undefined) return value.stringValue
  if (value.intValue !== undefined) return Number(value.intValue)
  if (value.arrayValue !== undefined) return listOf(valueAt(value.arrayValue, "values")).map(plain)
  if (value.kvlistValue !== undefined) return Object.fromEntries(attributesOf(valueAt(value.kvlistValue, "values")))
  return value.doubleValue ?? value.boolValue ?? value.bytesValue
}

const attributesOf = (list: unknown): Attributes => {
  const attributes = new Map<string, unknown>()
  for (const entry of listOf(list)) {
    if (isObject(entry) && typeof entry.key === "string") attributes.set(entry.key, plain(entry.value) ?? "")
  }
  return attributes
}

/** For each meaning, its attributes, the preferred one first. */
const NAMES = {
  kind: ["openinference.span.kind", "gen_ai.operation.name", "llm.request.type", "ai.operationId"],
  session: ["gen_ai.conversation.id", "session.id"],
  agent: ["gen_ai.agent.name", "agent.name"],
  model: ["gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "ai.model.id"],
  prompt: [
    "gen_ai.usage.input_tokens",
    "gen_ai.usage.prompt_tokens",
    "llm.token_count.prompt",
    "ai.usage.inputTokens",
    "ai.usage.promptTokens",
  ],
  completion: [
    "gen_ai.usage.output_tokens",
    "gen_ai.usage.completion_tokens",
    "llm.token_count.completion",
    "ai.usage.outputTokens",
    "ai.usage.completionTokens",
  ],
  cached: [
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "llm.token_count.prompt_details.cache_read",
    "ai.usage.inputTokenDetails.cacheReadTokens",
    "ai.usage.cachedInputTokens",
  ],
  tool: ["gen_ai.tool.name", "tool.name", "ai.toolCall.name"],
  callId: ["gen_ai.tool.call.id", "tool.id", "ai.toolCall.id"],
  exitCode: ["process.exit.code"],
  arguments: [
    "gen_ai.tool.call.arguments",
    "gcp.vertex.agent.tool_call_args",
    "ai.toolCall.args",
    "ai.toolCall.input",
    "input.value",
  ],
  result: [
    "gen_ai.tool.call.result",
    "gcp.vertex.agent.tool_response",
    "ai.toolCall.result",
    "ai.toolCall.output",
    "output.value",
  ],
}

/** The projection of an attribute. Most of a trace's bytes are values that a fold has no use for. */
export const attributeProjection = (needs: Needs): Projection => {
  const [args, output] = [needs.raw || needs.arguments, needs.raw || needs.output]
  const { arguments: argumentNames, result: resultNames, ...always } = NAMES
  const names = new Set([
    ...Object.values(always).flat(),
    ...CLAUDE_CODE_KEYS,
    ...(args ? argumentNames : []),
    ...(output ? [...resultNames, "output", "content"] : []),
  ])
  let role: JsonObject | undefined
  /** The key of the attribute whose value is being scanned, if it came first. */
  let current: unknown
  const treatment = perKey((key) => {
    if (!MESSAGE_KEY.test(key)) return names.has(key) || KIND_KEY.test(key) || FINISH_KEY.test(key)
    if (key.endsWith(".role")) return "role"
    if (!/^(llm\.input_messages|gen_ai\.prompt)\./.test(key)) return true
    return key.endsWith(".content")
      ? { roleKey: `${key.slice(0, -"content".length)}role` }
      : !key.includes(".tool_calls.")
  })
  const isWanted = (attribute: JsonObject, key: string): boolean => {
    const how = treatment(key)
    if (how === "role") role = attribute
    if (typeof how !== "object") return how !== false
    // What the model said is taken from outputs. A role comes just before its content, or else the content is kept.
    const speaker = role?.key === how.roleKey ? plain(role.value) : undefined
    role = undefined
    return speaker !== "assistant" && (speaker !== "tool" || Boolean(output))
  }
  return {
    fields: {
      key: true,
      value: {
        fields: {
          stringValue: true,
          intValue: true,
          doubleValue: true,
          boolValue: true,
          arrayValue: true,
          kvlistValue: true,
        },
        late: { key: "stringValue", wanted: () => !INPUT_KEYS.some((key) => key === current) || inputAt },
      },
    },
    enough: (attribute) => typeof (current = attribute.key) === "string" && !isWanted(attribute, current),
  }
}

const MODEL_KINDS = new Set(["llm", "chat", "generate_content", "text_completion", "completion"])

/** Vercel's outer span, such as `ai.generateText`, is one agent's loop around the model's calls. */
const kindOf = (given: string | undefined): string | undefined => {
  if (!given?.startsWith("ai.")) return given?.toLowerCase()
  return given === "ai.toolCall"
    ? "tool"
    : /\.do(Generate|Stream)$/.test(given)
      ? "llm"
      : /(Text|Object)$/.test(given)
        ? "loop"
        : given
}

const first = (attributes: Attributes, meaning: keyof typeof NAMES): unknown => {
  for (const name of NAMES[meaning]) if (attributes.has(name)) return attributes.get(name)
  return undefined
}

const workOf = (attributes: Attributes, spanName: string | undefined): Span["work"] => {
  const text = (meaning: keyof typeof NAMES) => usable(first(attributes, meaning))
  const tokens = (meaning: keyof typeof NAMES) => {
    const given = first(attributes, meaning)
    const count = given === "" ? undefined : Number(given)
    return Number.isInteger(count) ? count : undefined
  }
  const kind = kindOf(text("kind"))
  if (kind === "tool" || kind === "execute_tool") {
    const name = text("tool") ?? spanName?.replace(/^execute_tool /, "")
    const result = first(attributes, "result")
    const args = first(attributes, "arguments")
    return {
      kind: "tool",
      id: text("callId"),
      name,
      arguments: args,
      result: result === undefined ? result : textOf(attributes.has("ai.toolCall.name") ? structured(result) : result),
    }
  }
  if (kind === "loop") return { kind: "agent", name: text("agent"), certain: false }
  if (kind === "agent" || kind === "invoke_agent") {
    return { kind: "agent", name: text("agent") ?? spanName, certain: kind !== "agent" || text("agent") !== undefined }
  }
  const [prompt_tokens, completion_tokens] = [tokens("prompt"), tokens("completion")]
  if (kind === undefined ? completion_tokens === undefined : !MODEL_KINDS.has(kind)) return undefined
  const counted = (prompt_tokens ?? completion_tokens) !== undefined
  const metrics = counted ? { prompt_tokens, completion_tokens, cached_tokens: tokens("cached") } : undefined
  const { input, output } = messagesOf(attributes)
  const hidesCall = output.every(({ calls }) => calls.length === 0) && tellsOfCall(attributes)
  return { kind: "model", model: text("model"), metrics, input, output, hidesCall }
}

const readWork = (attributes: Attributes, name: string | undefined): Pick<Span, "work" | "seems"> => {
  const work = attributes.size === 0 ? undefined : workOf(attributes, name)
  // Google's kit sums up parallel calls, which have their own spans, in one more.
  if (work?.kind === "tool" && work.name?.startsWith("(merged")) return { work: undefined }
  return { work, seems: work === undefined ? seemingOf(attributes, name) : undefined }
}

const FAILED = new Map<unknown, boolean>([
  [1, false],
  ["STATUS_CODE_OK", false],
  [2, true],
  ["STATUS_CODE_ERROR", true],
])

export const spanOf = (raw: JsonObject, id: string): Span => {
  const events = listOf(raw.events).filter((event) => valueAt(event, "name") === "tool.output")
  const attributes = attributesOf(
    events.flatMap((event) => listOf(valueAt(event, "attributes"))).concat(listOf(raw.attributes)),
  )
  const [name, exitCode] = [usable(raw.name), first(attributes, "exitCode")]
  const parent = usable(raw.parentSpanId)
  return {
    id,
    // Some exporters write an id of zero bytes for no parent.
    parent: parent === undefined || /^(0{16}|A{11}=)$/.test(parent) ? undefined : parent,
    start: Number(raw.startTimeUnixNano) || 0,
    end: Number(raw.endTimeUnixNano) || 0,
    failed: (exitCode !== undefined && Number(exitCode) !== 0) || FAILED.get(valueAt(raw.status, "code")),
    session: usable(first(attributes, "session")),
    droppedSome: Number(raw.droppedAttributesCount) > 0,
    ...(name?.startsWith("claude_code.")
      ? claudeCodeSpan(name.slice("claude_code.".length), attributes)
      : readWork(attributes, name)),
  }
}
