import { isObject, type JsonObject, valueAt } from "../../../base/values.ts"
import { tokens } from "../../logs/StepQueue.ts"

const first = (usage: JsonObject, paths: ReadonlyArray<ReadonlyArray<string>>): number | undefined => {
  for (const path of paths) {
    const count = valueAt(usage, ...path)
    if (typeof count === "number") return count
  }
  return undefined
}

const paths = (text: string) => text.split(" ").map((path) => path.split("."))

const PROMPT = paths("prompt_tokens input_tokens inputTokens promptTokens promptTokenCount prompt_token_count")
const COMPLETION = paths(
  "completion_tokens output_tokens outputTokens completionTokens candidatesTokenCount candidates_token_count",
)
/** Anthropic, Bedrock and Inspect count the cache apart from the input, and Gemini the thoughts apart from the output. */
const CACHE_READ = paths("cache_read_input_tokens cacheReadInputTokens input_tokens_cache_read")
const CACHE_WRITE = paths(
  "cache_creation_input_tokens cacheCreationInputTokens cacheWriteInputTokens input_tokens_cache_write",
)
const THOUGHTS = paths("thoughtsTokenCount thoughts_token_count")
/** What Gemini's own tools gave the model is input too. */
const FROM_TOOLS = paths("toolUsePromptTokenCount tool_use_prompt_token_count")
const CACHED_WITHIN = paths(
  "prompt_tokens_details.cached_tokens input_tokens_details.cached_tokens input_token_details.cache_read " +
    "inputTokenDetails.cacheReadTokens cachedInputTokens cached_input_tokens cacheReadTokens cache_read_tokens cachedContentTokenCount",
)

/** A count that was not recorded stays unknown. */
const plus = (count: number | undefined, more: number) => (more > 0 ? (count ?? 0) + more : count)

/** A provider's count of tokens as ATIF's `metrics`, whose prompt tokens include the cached ones. */
export const metricsOf = (usage: unknown): JsonObject | undefined => {
  if (!isObject(usage)) return undefined
  const [prompt, completion] = [first(usage, PROMPT), first(usage, COMPLETION)]
  if (prompt === undefined && completion === undefined) return undefined
  const read = first(usage, CACHE_READ)
  // A gateway that writes `prompt_tokens` has added the cache already.
  const apart = "prompt_tokens" in usage ? 0 : (read ?? 0) + (first(usage, CACHE_WRITE) ?? 0)
  return {
    prompt_tokens: plus(prompt, apart + (first(usage, FROM_TOOLS) ?? 0)),
    completion_tokens: plus(completion, first(usage, THOUGHTS) ?? 0),
    cached_tokens: read ?? first(usage, CACHED_WITHIN),
  }
}

/** A harness that does not know its model's price writes a cost of 0. */
export const priced = (cost: unknown): number | undefined => (typeof cost === "number" && cost > 0 ? cost : undefined)

/** Metrics with what their step cost, if that is recorded. */
export const withCost = (metrics: JsonObject | undefined, cost: unknown): JsonObject | undefined =>
  priced(cost) ? { ...metrics, cost_usd: cost } : metrics

const COUNTS = ["prompt_tokens", "completion_tokens", "cached_tokens"] as const

/** Counts of tokens, under the names of ATIF's `metrics`. */
export type Tokens = Record<(typeof COUNTS)[number], number>

const counted = (count: (key: keyof Tokens) => number): Tokens => ({
  prompt_tokens: count("prompt_tokens"),
  completion_tokens: count("completion_tokens"),
  cached_tokens: count("cached_tokens"),
})

export const sumOf = (metrics: ReadonlyArray<JsonObject | undefined>): Tokens =>
  counted((key) => metrics.reduce((sum, one) => sum + tokens(one?.[key]), 0))

/** What is left of `total` without `part`, and never less than nothing. */
export const less = (total: Tokens, part: Tokens): Tokens => counted((key) => Math.max(0, total[key] - part[key]))

/**
 * The total after a count that either runs on from the one before or began again. It began again if any part is lower,
 * or if its output is nearer to what is known to be `written` since than to both together.
 */
export const runningTotal = (before: Tokens, told: Tokens, written = 0): Tokens =>
  COUNTS.every((key) => told[key] >= before[key]) && told.completion_tokens >= written + before.completion_tokens / 2
    ? told
    : sumOf([before, told])

interface Metered {
  readonly source: string
  metrics?: JsonObject | undefined
}

/** Gives the last answer what a run's total has beyond the counts of its own steps, and of its subagents'. */
export const topUp = (total: Tokens, steps: ReadonlyArray<Metered>, others: ReadonlyArray<Metered> = []): void => {
  const last = steps.findLast(({ source }) => source === "agent")
  const rest = less(total, sumOf([...steps, ...others].map(({ metrics }) => metrics)))
  if (last !== undefined && COUNTS.some((key) => rest[key] > 0))
    last.metrics = { ...last.metrics, ...sumOf([last.metrics, rest]) }
}
