// Turns what was read leniently into strictly valid ATIF.
import { isArray, isObject, type JsonObject, usable, valueAt } from "../../base/values.ts"
import { argumentsOf } from "../formats/Conversation.ts"
import { listOf } from "../formats/records.ts"
import type { Step } from "../step.ts"
import { makeStrictCheck } from "../strict.ts"
import { checkStep } from "../strict/stepRules.ts"
import { isIsoTimestamp } from "../strict/timestamp.ts"
import { answeredId } from "./results.ts"

const ATIF_VERSION = "ATIF-v1.8"

export const resultsOf = (step: unknown): ReadonlyArray<unknown> => listOf(valueAt(step, "observation", "results"))

/** A local image would not be found from the new file's folder. References are settled later. */
const isSound = (step: JsonObject, index: number): boolean => {
  let sound = true
  const report = (rule: string) => void (sound &&= rule === "V9")
  checkStep(step, index, "$", { report, localImage: () => (sound = false), embeddedRef: () => {} })
  return sound
}

/** Calls that were read from the message will be read from it again. */
const listedCalls = (step: Step) => step.calls.filter(({ inText }) => !inText)

const rebuilt = (step: Step): JsonObject => {
  const { source, message, reasoning, results, usage, timestamp, copied, unrecorded, past, raw } = step
  const calls = listedCalls(step)
  const used = new Set<string>()
  const ids = new Map(
    calls.map(({ id, ordinal }) => [ordinal, id && used.size < used.add(id).size ? id : `call-${ordinal + 1}`]),
  )
  const isAgent = source === "agent" || calls.length > 0 || usage !== undefined
  const written = results.map(({ call, text, error }, index) => {
    const source_call_id = call && ids.get(call.ordinal)
    // Strict ATIF lets a result name a call of its own step only.
    const earlier = source_call_id === undefined ? answeredId(resultsOf(raw)[index], raw) : undefined
    const extra = { tool_result_is_error: error, source_call_id: call && earlier }
    return {
      source_call_id,
      content: text,
      subagent_trajectory_ref: valueAt(resultsOf(raw)[index], "subagent_trajectory_ref"),
      extra: (error ?? extra.source_call_id) === undefined ? undefined : extra,
    }
  })
  return {
    source: isAgent ? "agent" : source,
    message,
    ...(timestamp !== undefined && isIsoTimestamp(timestamp) && { timestamp }),
    ...(isAgent && { model_name: usable(valueAt(raw, "model_name")), reasoning_content: reasoning || undefined }),
    ...(calls.length > 0 && {
      tool_calls: calls.map(({ ordinal, name, arguments: args, ran }) => ({
        tool_call_id: ids.get(ordinal),
        function_name: name,
        arguments: argumentsOf(args),
        ...(ran && { extra: { probative_ran: ran } }),
      })),
    }),
    ...(written.length > 0 && { observation: { results: written } }),
    ...(usage && {
      metrics: {
        prompt_tokens: Math.round(usage.promptTokens),
        completion_tokens: Math.round(usage.completionTokens),
        ...(usage.cachedTokens && { cached_tokens: Math.round(usage.cachedTokens) }),
        ...(usage.cost !== undefined && { cost_usd: usage.cost }),
      },
    }),
    ...((unrecorded ?? past) && { extra: { probative_unrecorded: unrecorded, probative_past: past } }),
    ...(copied && { is_copied_context: true }),
  }
}

/** A step under a new number: as it was where that is valid, and else `simplified` to what was read of it. */
export const validStep = (step: Step, step_id: number): { step: JsonObject; simplified: boolean } => {
  const kept = isObject(step.raw) && { ...step.raw, step_id, ...(step.copied && { is_copied_context: true }) }
  // Calls that are left out were counted before, which the new file could not always show.
  if (kept && listOf(valueAt(kept, "tool_calls")).length === listedCalls(step).length && isSound(kept, step_id - 1)) {
    return { step: kept, simplified: false }
  }
  return { step: { step_id, ...rebuilt(step) }, simplified: true }
}

const A_STEP = { step_id: 1, source: "system", message: "" }
const STRUCTURE = new Set(["schema_version", "steps", "subagent_trajectories", "continued_trajectory_ref"])

/** A trajectory's own fields, without those that break a rule. */
export const validHeader = (root: unknown): JsonObject => {
  const given = (key: string) => valueAt(root, "agent", key)
  const tools = given("tool_definitions")
  const agent = {
    name: usable(given("name")) ?? "unknown",
    version: usable(given("version")) ?? "unknown",
    model_name: usable(given("model_name")),
    tool_definitions: isArray(tools) ? tools.filter(isObject) : undefined,
  }
  const base = { schema_version: ATIF_VERSION, agent }
  const fits = ([key, value]: [string, unknown]) =>
    !STRUCTURE.has(key) && makeStrictCheck("").finish({ ...base, [key]: value, steps: [A_STEP] }).total === 0
  return { ...base, ...Object.fromEntries(Object.entries(isObject(root) ? root : {}).filter(fits)) }
}
