// With Harbor's `resume_trajectory`, the trace of each step of a trial starts with all the steps before it, unmarked.
import { digestOfValue } from "../base/digest.ts"
import { isArray, type JsonObject, valueAt } from "../base/values.ts"
import type { Needs } from "./fold.ts"
import { stepNames } from "./harbor.ts"

/** What tells a step from another. */
export const REPLAY_NEEDS: Needs = { message: true, timestamp: true, arguments: true }

/** Whether a trial's config says that each step goes on with the session of the one before. */
export const resumes = (config: unknown): boolean => valueAt(config, "agent", "resume_trajectory") === true

/** The steps of a trial whose session this step goes on with, the latest first. */
export const resumedSteps = (result: JsonObject, step: string): Array<string> => {
  if (!resumes(result.config)) return []
  const names = stepNames(result)
  return names.slice(0, Math.max(0, names.indexOf(step))).reverse()
}

/** The same for an ATIF step and its replay, and for no other. */
const markOf = (step: unknown): string => {
  const calls = valueAt(step, "tool_calls")
  const made = isArray(calls)
    ? calls.map((call) => ["tool_call_id", "function_name", "arguments"].map((key) => valueAt(call, key)))
    : []
  return digestOfValue([...["source", "timestamp", "message"].map((key) => valueAt(step, key)), made])
}

/** What a step has alike in an agent's log and in Harbor's ATIF of it, which groups and spells calls in its own way. */
const looseMarksOf = (step: unknown): Array<string> => {
  const calls = valueAt(step, "tool_calls")
  return isArray(calls) && calls.length > 0
    ? calls.map((call) =>
        digestOfValue(valueAt(call, "tool_call_id") || [valueAt(call, "function_name"), valueAt(call, "arguments")]),
      )
    : [digestOfValue([valueAt(step, "source"), valueAt(step, "message")])]
}

/** The steps of an earlier trace, each of which a later one may replay once. */
export class Replay {
  private readonly left = new Map<string, number>()
  private readonly marksOf: (step: unknown) => ReadonlyArray<string>

  /** `isAlike` says that both traces are ATIF, or both an agent's log. */
  constructor(isAlike: boolean) {
    this.marksOf = isAlike ? (step) => [markOf(step)] : looseMarksOf
  }

  add(step: unknown): void {
    for (const mark of this.marksOf(step)) this.left.set(mark, (this.left.get(mark) ?? 0) + 1)
  }

  /** Whether the step is one of them. */
  take(step: unknown): boolean {
    return this.marksOf(step).every((mark) => {
      const left = this.left.get(mark) ?? 0
      this.left.set(mark, left - 1)
      return left > 0
    })
  }
}
