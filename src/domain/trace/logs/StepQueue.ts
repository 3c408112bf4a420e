import { isObject, type JsonObject } from "../../base/values.ts"
import type { Needs } from "../fold.ts"
import type { InnerCall } from "../step.ts"
import { isIsoTimestamp } from "../strict/timestamp.ts"

export interface OpenResult {
  source_call_id?: string | undefined
  content?: string | undefined
  subagent_trajectory_ref?: Array<JsonObject> | undefined
  extra?: JsonObject | undefined
}

export interface OpenCall {
  readonly tool_call_id: string
  readonly function_name: string
  readonly arguments: unknown
  extra?: { readonly probative_ran: Array<InnerCall> }
}

/** An ATIF step that later rows may still add to. */
export interface OpenStep {
  readonly step_id: number
  readonly source: "system" | "user" | "agent"
  readonly timestamp: string | undefined
  message: string
  model_name: string | undefined
  reasoning_effort: string | undefined
  reasoning_content: string | undefined
  tool_calls: Array<OpenCall> | undefined
  observation: { results: Array<OpenResult> } | undefined
  metrics: { prompt_tokens: number; completion_tokens: number; cached_tokens: number } | undefined
  extra: JsonObject | undefined
}

/** How many steps are held back: always a few, and more while the oldest waits for a result. */
const HELD_STEPS = { always: 8, waiting: 256 } as const

/** A count of tokens. Anything else is none. */
export const tokens = (value: unknown): number => (Number.isSafeInteger(value) ? (value as number) : 0)

/** Says of a result, once that is known, whether its call failed. */
export const flagged = (result: OpenResult, error: boolean): void => {
  result.extra = { ...result.extra, tool_result_is_error: error }
}

/** Keeps the working folder where Harbor's converters put it. */
export const noteFolder = (step: OpenStep, cwd: unknown): void => {
  if (typeof cwd === "string") step.extra = { cwd, ...step.extra }
}

/** Two pieces of one text. */
export const joined = (first: string | undefined, second: string): string =>
  first && second ? `${first}\n${second}` : first || second

/** Gathers the rows of a log into steps, in bounded memory, with each result on the step of its call. */
export class StepQueue {
  count = 0
  /** Calls of the log that this one goes on from. The next step of the agent takes them. */
  readonly past: Array<InnerCall> = []
  private readonly held: Array<OpenStep> = []
  private readonly waiting = new Map<string, OpenStep>()
  private readonly expected = new WeakSet<OpenStep>()
  private readonly needs: Needs
  private readonly write: (step: OpenStep) => void

  constructor(needs: Needs, write: (step: OpenStep) => void) {
    this.needs = needs
    this.write = write
  }

  add(source: OpenStep["source"], time: unknown, message = ""): OpenStep {
    const { held } = this
    while (held.length >= HELD_STEPS.always && (held.length >= HELD_STEPS.waiting || !this.waits(held[0]!)))
      this.release()
    const step: OpenStep = {
      step_id: ++this.count,
      source,
      timestamp: typeof time === "string" && isIsoTimestamp(time) ? time : undefined,
      message,
      model_name: undefined,
      reasoning_effort: undefined,
      reasoning_content: undefined,
      tool_calls: undefined,
      observation: undefined,
      metrics: undefined,
      extra: source === "agent" && this.past.length > 0 ? { probative_past: this.past.splice(0) } : undefined,
    }
    held.push(step)
    return step
  }

  /** Whether the step can still be added to. */
  holds(step: OpenStep | undefined): step is OpenStep {
    return step !== undefined && step.step_id > this.count - this.held.length
  }

  /** Whether this call has been made and has no result yet. */
  awaits(call: string): boolean {
    return this.waiting.has(call)
  }

  /** Holds a call's step back for as long as one that waits for a result. */
  expectMore(call: string): void {
    const step = this.callerOf(call)
    if (step !== undefined) this.expected.add(step)
  }

  /** Gives the call's id, which is made up where the log has none. */
  call(step: OpenStep, id: string | undefined, name: string, input: unknown): string {
    const calls = (step.tool_calls ??= [])
    const tool_call_id = id ?? `call-${step.step_id}-${calls.length + 1}`
    const wanted = this.needs.raw || this.needs.arguments
    const args = !wanted ? undefined : isObject(input) ? input : input === undefined ? {} : { input }
    calls.push({ tool_call_id, function_name: name, arguments: args })
    if (id !== undefined) this.waiting.set(id, step)
    return tool_call_id
  }

  result(id: string | undefined, time: unknown, content: string | undefined, error: boolean | undefined): OpenResult {
    const extra = error === undefined ? undefined : { tool_result_is_error: error }
    const result: OpenResult = { source_call_id: id, content, extra }
    const step = id === undefined ? undefined : (this.waiting.get(id) ?? this.callerOf(id))
    if (id !== undefined) this.waiting.delete(id)
    // Strict ATIF lets a result name a call of its own step only.
    if (step === undefined && this.needs.raw)
      Object.assign(result, { source_call_id: undefined, extra: { ...extra, source_call_id: id } })
    ;((step ?? this.add("system", time)).observation ??= { results: [] }).results.push(result)
    return result
  }

  /** A step that marks where the context was replaced by a summary. */
  compaction(time: unknown): OpenStep {
    const step = this.add("system", time, this.needs.raw || this.needs.message ? "The context was compacted." : "")
    step.extra = { context_management: { type: "compaction", boundary: "replace" } }
    return step
  }

  /** Writes what is held, and then a step for the subagents that no call names. */
  end(unnamed: Array<JsonObject> = []): void {
    if (unnamed.length > 0)
      this.add("system", undefined).observation = { results: [{ subagent_trajectory_ref: unnamed }] }
    while (this.held.length > 0) this.release()
  }

  private callerOf(id: string): OpenStep | undefined {
    return this.held.findLast(({ tool_calls }) => tool_calls?.some(({ tool_call_id }) => tool_call_id === id))
  }

  private waits(step: OpenStep): boolean {
    const calls = step.tool_calls ?? []
    return this.expected.has(step) || calls.some(({ tool_call_id }) => this.waiting.get(tool_call_id) === step)
  }

  private release(): void {
    const step = this.held.shift()!
    for (const { tool_call_id } of step.tool_calls ?? [])
      if (this.waiting.get(tool_call_id) === step) this.waiting.delete(tool_call_id)
    // The round trip drops the keys that were never set.
    this.write(this.needs.raw ? JSON.parse(JSON.stringify(step)) : step)
  }
}
