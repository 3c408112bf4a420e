import { isAmount } from "../spend.ts"
import { isArray, isObject, type JsonObject, usable, valueAt } from "../../base/values.ts"
import { failureIn } from "../exitCodes.ts"
import type { Needs } from "../fold.ts"
import type { RunLedger } from "../RunLedger.ts"
import type { Call, InnerCall, Result, Step, Trajectory, Usage } from "../step.ts"
import { HiddenCalls } from "./HiddenCalls.ts"
import { asPrinted } from "./quotedOutput.ts"
import { answeredId, errorFlag, isResultStep } from "./results.ts"

/** A result's pointer to a subagent. */
export interface Delegation {
  readonly step: number
  readonly copied: boolean
  readonly id: string | undefined
  readonly path: string | undefined
}

const NONE: ReadonlyArray<never> = []
/** Up to this many calls, searching a step costs less than indexing it. */
const FEW_CALLS = 16

/** A message or result as text: parts are joined, media are named, and any other value is shown as JSON. */
export const textOf = (content: unknown): string => {
  if (typeof content === "string") return content
  if (content === undefined || content === null) return ""
  if (isArray(content)) return content.map(textOf).join("\n")
  if (isObject(content) && typeof content.type === "string") {
    if (typeof content.text === "string") return content.text
    if (content.type === "image" || content.type === "audio") return `[${content.type}]`
  }
  return JSON.stringify(content)
}

const contentOf = (result: unknown): string => textOf(isObject(result) ? result.content : result)

const unrecordedIn = ({ extra }: JsonObject): Step["unrecorded"] =>
  isObject(extra) && isArray(extra.probative_unrecorded) ? extra.probative_unrecorded : undefined

/** Turns the steps of one ATIF trajectory into `Step`s, leniently, and notes what it had to overlook. */
export class StepDecoder {
  readonly delegations: Array<Delegation> = []
  readonly hiddenCalls: HiddenCalls
  count = 0
  private readonly needs: Needs
  private readonly trajectory: Trajectory
  private readonly ledger: RunLedger

  constructor(trajectory: Trajectory, ledger: RunLedger, needs: Needs) {
    this.needs = needs.raw ? { message: true, output: true } : needs
    this.hiddenCalls = new HiddenCalls(ledger, (suffix) => this.at(suffix))
    this.trajectory = trajectory
    this.ledger = ledger
  }

  decode(raw: unknown): Step {
    const number = ++this.count
    this.ledger.steps++
    const step = isObject(raw) ? raw : this.hidden("", "a step object", {})
    const id = typeof step.step_id === "number" ? step.step_id : undefined
    if (id !== number) {
      this.ledger.odd(
        "trace.step_ids",
        "Step ids do not count up from 1, so steps go by position.",
        this.at(".step_id"),
      )
    }
    const copied = this.ledger.replay?.take(step) === true || step.is_copied_context === true
    const listed = this.list(step.tool_calls, ".tool_calls")
    const isResult = isResultStep(step)
    const source = step.source === "user" ? "user" : step.source === "system" || isResult ? "system" : "agent"
    const message = isResult ? "" : textOf(step.message)
    let given = this.listedResults(step)
    if (isResult && given.length === 0) given = [{ content: step.message }]
    if (source === "agent") this.hiddenCalls.inBlocks(step, listed.length > 0)
    const calls =
      listed.length > 0 ? this.calls(listed, copied) : source === "agent" ? this.spoken(message, given, copied) : NONE
    const onlyCall = (listed.length || calls.length) === 1 ? calls[0] : undefined
    const results = given.length === 0 ? NONE : this.results(step, given, calls, onlyCall, copied)
    if (source !== "agent")
      this.hiddenCalls.inReply(
        message,
        results.some(({ call }) => call === undefined) &&
          given.every((one) => !valueAt(one, "subagent_trajectory_ref")),
      )
    return {
      trajectory: this.trajectory,
      number,
      id,
      source,
      copied,
      timestamp: typeof step.timestamp === "string" ? step.timestamp : undefined,
      folder: isObject(step.extra) ? usable(step.extra.cwd) : undefined,
      compacts: (source === "system" && isObject(step.extra) && isObject(step.extra.context_management)) || undefined,
      unrecorded: unrecordedIn(step),
      message: this.needs.message ? message : "",
      reasoning: textOf(step.reasoning_content),
      calls,
      past: this.past(step, copied ? listed : NONE),
      results,
      usage: step.metrics === undefined || step.metrics === null ? undefined : this.usage(step.metrics),
      raw,
    }
  }

  private at(suffix: string) {
    return { file: this.trajectory.file, json_path: `${this.trajectory.jsonPath}.steps[${this.count - 1}]${suffix}` }
  }

  /** A value of the wrong shape may hide calls, so the run is no longer a whole view. */
  private hidden<A>(suffix: string, expected: string, fallback: A): A & JsonObject {
    const message = `Expected ${expected}, so calls may be hidden.`
    this.ledger.missing("trace.shape", message, "Repair the trace, or the program that wrote it.", this.at(suffix))
    return fallback as A & JsonObject
  }

  private list(value: unknown, suffix: string): ReadonlyArray<unknown> {
    return isArray(value) ? value : value === undefined || value === null ? NONE : this.hidden(suffix, "a list", NONE)
  }

  private calls(listed: ReadonlyArray<unknown>, copied: boolean): Array<Call> {
    const calls: Array<Call> = []
    for (let index = 0; index < listed.length; index++) {
      const raw = listed[index]
      if (!isObject(raw) || typeof raw.function_name !== "string") {
        this.hidden(`.tool_calls[${index}]`, "a call with a function_name", NONE)
        continue
      }
      const name = raw.function_name.trim()
      const call = name && this.ledger.admit(this.trajectory, copied, usable(raw.tool_call_id), name, raw.arguments)
      if (!call) continue
      const ran = isObject(raw.extra) ? raw.extra.probative_ran : undefined
      calls.push(
        ran === undefined ? call : { ...call, ran: this.ran(ran, `.tool_calls[${index}].extra.probative_ran`) },
      )
    }
    return calls
  }

  /** A subagent shares its parent's files, which may have changed since. */
  private past({ extra }: JsonObject, copies: ReadonlyArray<unknown>): Step["past"] {
    const given = isObject(extra) ? extra.probative_past : undefined
    if (this.trajectory.parent !== undefined) return undefined
    if (given !== undefined) return this.ran(given, ".extra.probative_past")
    if (copies.length === 0 || this.ledger.copies !== "none") return undefined
    return copies.map((raw) => ({
      name: usable(valueAt(raw, "function_name")) ?? "",
      arguments: valueAt(raw, "arguments"),
    }))
  }

  private ran(listed: unknown, suffix: string): Array<InnerCall> {
    return this.list(listed, suffix).flatMap((raw): InnerCall | ReadonlyArray<never> => {
      if (!isObject(raw) || typeof raw.name !== "string") return this.hidden(suffix, "calls with a name", NONE)
      const { name, error, output } = raw
      return {
        name,
        arguments: raw.arguments,
        ...(typeof error === "boolean" && { error }),
        ...(typeof output === "string" && { output }),
      }
    })
  }

  private listedResults({ observation }: JsonObject): ReadonlyArray<unknown> {
    if (isArray(observation)) return this.hidden(".observation", "an object with results", NONE)
    return isObject(observation) ? this.list(observation.results, ".observation.results") : NONE
  }

  /** The calls that a step without any made in its message. Those of a copy were looked for in its original. */
  private spoken(message: string, results: ReadonlyArray<unknown>, copied: boolean): ReadonlyArray<Call> {
    if (message === "" || (copied && (this.ledger.copies === "none" || this.trajectory.parent))) return NONE
    return this.hiddenCalls.inText(message, results.map(contentOf)).map(({ name, arguments: args }) => ({
      ...this.ledger.admit(this.trajectory, false, undefined, name, args)!,
      inText: true,
    }))
  }

  private results(
    step: JsonObject,
    listed: ReadonlyArray<unknown>,
    calls: ReadonlyArray<Call>,
    onlyCall: Call | undefined,
    copied: boolean,
  ): ReadonlyArray<Result> {
    // A flag on the step says which result failed only when there is just one.
    const stepError = listed.length === 1 ? errorFlag(step.extra) : undefined
    const lacksOutput = unrecordedIn(step)?.includes("output")
    const results: Array<Result> = []
    const byId = calls.length > FEW_CALLS ? new Map(calls.toReversed().map((own) => [own.id, own])) : undefined
    for (const entry of listed) {
      const raw = isObject(entry) ? entry : { content: entry }
      const refs = raw.subagent_trajectory_ref
      if (refs !== undefined && refs !== null) this.delegate(isArray(refs) ? refs : [refs], copied)
      const id = answeredId(raw, step)
      const call =
        id === undefined
          ? onlyCall
          : ((byId ? byId.get(id) : calls.find((own) => own.id === id)) ?? this.ledger.callWithId(id))
      if (id !== undefined && call === undefined && !copied) this.hiddenCalls.orphan(id)
      const text = textOf(raw.content)
      const result = {
        call,
        text: this.needs.output ? asPrinted(text) : "",
        error: errorFlag(raw.extra) ?? stepError ?? failureIn(text),
      }
      results.push(lacksOutput && text === "" ? { ...result, unrecorded: true } : result)
    }
    return results
  }

  private delegate(refs: ReadonlyArray<unknown>, copied: boolean): void {
    for (const entry of refs) {
      const ref = isObject(entry) ? entry : {}
      this.delegations.push({
        step: this.count,
        copied,
        id: usable(ref.trajectory_id),
        path: usable(ref.trajectory_path),
      })
    }
  }

  private usage(metrics: unknown): Usage | undefined {
    if (!isObject(metrics)) {
      this.ledger.odd(
        "trace.metrics",
        "`metrics` is not an object, so its tokens are not counted.",
        this.at(".metrics"),
      )
      return undefined
    }
    const tokens = (key: string): number => {
      const value = metrics[key] ?? 0
      if (typeof value === "number" && Number.isFinite(value)) return value
      this.ledger.odd(
        "trace.metrics",
        "A token count is not a number, so it is not counted.",
        this.at(`.metrics.${key}`),
      )
      return 0
    }
    const usage = { promptTokens: tokens("prompt_tokens"), completionTokens: tokens("completion_tokens") }
    const cachedTokens = tokens("cached_tokens")
    const { cost_usd: cost } = metrics
    return { ...usage, ...(cachedTokens > 0 && { cachedTokens }), ...(isAmount(cost) && { cost }) }
  }
}
