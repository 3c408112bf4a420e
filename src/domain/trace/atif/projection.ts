import { isArray } from "../../base/values.ts"
import type { Projection } from "../../syntax/json/projection.ts"
import { opening, tellingEnds } from "../exitCodes.ts"
import type { Needs } from "../fold.ts"
import { KEPT } from "../kept.ts"
import { FOREIGN_KEYS } from "./HiddenCalls.ts"

/** These keys of an object, whole. */
export const pick = (...keys: ReadonlyArray<string>): Projection => ({
  fields: Object.fromEntries(keys.map((key) => [key, true])),
})

const glancedPart: Record<string, Projection> = { type: true }
/** Enough of a result's content, or of each of its parts, to find an exit code or a refusal. */
export const GLANCED: Projection = { each: { fields: glancedPart }, glance: tellingEnds, orWhole: true }
glancedPart.text = GLANCED

/** Only in a step without calls can the text stand for a call or a result. A prompt's opening shows which it is. */
const LATE_MESSAGE = {
  key: "message",
  wanted: ({ source, tool_calls }: Readonly<Record<string, unknown>>) =>
    source === "user" || source === "system" ? opening : !isArray(tool_calls) || tool_calls.length === 0,
}

const stepProjection = (needs: Needs): Projection => {
  if (needs.raw) return true
  const flags = ["tool_result_is_error", "is_error", "status", "exit_code", "returncode"]
  const args = typeof needs.arguments === "object" ? pick(...needs.arguments) : needs.arguments
  const onDemand = [
    ...(needs.arguments === true ? ["cwd", "probative_past"] : []),
    ...(needs.output ? ["context_management"] : []),
    ...(needs.output || needs.message ? ["probative_unrecorded"] : []),
  ]
  const given = args && { arguments: args }
  const inner = { name: true, error: true, ...given, ...(needs.output && { output: true as const }) } as const
  const extra = { fields: { probative_ran: { each: { fields: inner } } } }
  const call = { function_name: true, tool_call_id: true, extra, ...given } as const
  const result = {
    source_call_id: true,
    subagent_trajectory_ref: true,
    extra: pick(...flags, "source_call_id"),
    content: needs.output || GLANCED,
  } as const
  return {
    fields: {
      step_id: true,
      source: true,
      is_copied_context: true,
      extra: pick(...flags, "tool_call_id", "openclaw_role", ...onDemand),
      tool_calls: { each: { fields: call } },
      observation: { fields: { results: { each: { fields: result } } } },
      message: true,
      ...Object.fromEntries(FOREIGN_KEYS.map((key) => [key, { each: pick() }])),
      ...(needs.reasoning && { reasoning_content: true }),
      ...(needs.timestamp && { timestamp: true }),
      ...(needs.usage && { metrics: pick("prompt_tokens", "completion_tokens", "cached_tokens", "cost_usd") }),
    },
    ...(!needs.message && { late: LATE_MESSAGE }),
  }
}

/** The parts of an ATIF file that a fold with these needs depends on. With `streamed`, root steps are not kept. */
export const atifProjection = (needs: Needs, streamed = false): Projection => {
  const step = stepProjection(needs)
  if (needs.raw) return { fields: { steps: { each: step, streamed } }, rest: true }
  const trajectory: Record<string, Projection> = {
    schema_version: true,
    session_id: true,
    trajectory_id: true,
    continued_trajectory_ref: true,
    extra: pick("probative_incomplete", KEPT),
    agent: pick("name", "model_name"),
    steps: { each: step },
  }
  trajectory.subagent_trajectories = { each: { fields: trajectory } }
  // `type` and `meta` open a v2 file, which is recognised in order to be refused by name.
  const final_metrics = pick("total_cost_usd", "total_prompt_tokens", "total_completion_tokens", "total_cached_tokens")
  return {
    fields: { ...trajectory, steps: { each: step, streamed }, final_metrics, type: true, meta: pick("schema_version") },
  }
}
