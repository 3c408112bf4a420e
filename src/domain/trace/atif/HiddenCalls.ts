import type { Place } from "../../base/finding.ts"
import { isArray, isObject, type JsonObject } from "../../base/values.ts"
import { isRefusal } from "../exitCodes.ts"
import type { RunLedger } from "../RunLedger.ts"
import {
  FENCE,
  isResultOf,
  NATIVE_ONLY,
  type Notation,
  notationIn,
  type SpokenCall,
  UNKNOWN_NOTATION,
} from "./spokenCalls.ts"

/** The kinds of a message's parts that hold no call. */
const PLAIN_PARTS: ReadonlySet<unknown> = new Set(
  `text input_text output_text refusal thinking redacted_thinking reasoning image image_url input_image audio input_audio
  video document file`.split(/\s+/),
)

/** Where other formats keep a step's calls. */
export const FOREIGN_KEYS = ["toolCalls", "tool_call", "function_call", "actions"] as const

const holdsAny = (value: unknown): boolean => (isArray(value) ? value.length > 0 : isObject(value))

const NAMES_CALL = /"(?:tool_?calls?|tool_?use|function_?call|actions?)"(?!:(?:null|\[\]))/i

/** A part without a type is a model's raw response. Where its step lists calls, those that it holds are the same. */
const isPlain = (part: unknown, hasCalls: boolean): boolean =>
  isObject(part) && part.type !== undefined
    ? PLAIN_PARTS.has(part.type)
    : hasCalls || !NAMES_CALL.test(JSON.stringify(part))

/** A message that may make calls. */
interface Suspect {
  readonly notation: Notation
  readonly place: Place
  readonly endsInFence?: boolean
}

/** A person's answer may follow a fence that ends a message. So often, in a run without calls, a harness runs them. */
const FENCES_OF_A_HARNESS = 3

/** Watches one trajectory for the signs of a call that its `tool_calls` do not list. */
export class HiddenCalls {
  private readonly ledger: RunLedger
  private readonly here: (suffix: string) => Place
  /** The first message that seems to make calls. */
  private spoken: Suspect | undefined
  /** The first message with a fence and a result of its own. */
  private fenced: Suspect | undefined
  /** The message of the step before, if it has neither calls nor a result. */
  private unanswered: Suspect | undefined
  /** Whether this step has a part of an unknown kind. Its text then shows that part, which is reported already. */
  private hasUnknown = false
  private readonly answeredFences: Array<Suspect> = []
  private readonly orphans = new Map<string, Place>()

  /** `here` gives a place in the current step. */
  constructor(ledger: RunLedger, here: (suffix: string) => Place) {
    this.ledger = ledger
    this.here = here
  }

  /** For every step of the agent. */
  inBlocks(step: JsonObject, hasCalls: boolean): void {
    this.unanswered = undefined
    const { message } = step
    const key = hasCalls ? undefined : FOREIGN_KEYS.find((one) => holdsAny(step[one]))
    this.hasUnknown = typeof message === "object" && ![message].flat().every((part) => isPlain(part, hasCalls))
    if (key === undefined && !this.hasUnknown) return
    this.ledger.missing(
      "trace.unknown_block",
      `A step of the agent has ${key ? `the key \`${key}\`` : "a part of an unknown kind"}, so calls may be hidden.`,
      "Have the trace's writer put calls under `tool_calls`.",
      this.here(`.${key ?? "message"}`),
    )
  }

  /** For a step of the agent without calls, given its results. Gives the calls that it surely made in its text. */
  inText(message: string, results: ReadonlyArray<string>): ReadonlyArray<SpokenCall> {
    const notation = notationIn(message) ?? (FENCE.sign.test(message) ? FENCE : UNKNOWN_NOTATION)
    // Plain words with a result of their own are a wait.
    if (results.length > 0 && (notation === UNKNOWN_NOTATION || results.every(isRefusal))) return []
    const calls = notation.read?.(message)
    // `finish` ends the run, so nothing answers it.
    if (calls && (results.length > 0 || calls[0]?.name === "finish")) return calls
    const place = this.here(".message")
    if ((notation === FENCE || notation === UNKNOWN_NOTATION) && results.length === 0)
      this.unanswered = { notation, place, endsInFence: message.trimEnd().endsWith("```") }
    else if (!this.hasUnknown) this[notation === FENCE ? "fenced" : "spoken"] ??= { notation, place }
    return []
  }

  /** For every other step. */
  inReply(message: string, hasLooseResult: boolean): void {
    const before = this.unanswered
    if (before && ((hasLooseResult && before.notation === FENCE) || isResultOf(before.notation, message)))
      this.spoken ??= before
    if (before?.endsInFence) this.answeredFences.push(before)
    this.unanswered = undefined
  }

  /** For a result whose id no call has had so far. */
  orphan(id: string): void {
    if (!this.orphans.has(id)) this.orphans.set(id, this.here(".observation"))
  }

  /** A file may name its agent after its steps, and a call after its result. */
  end(agent: string | undefined): void {
    for (const [id, place] of this.orphans) {
      if (this.ledger.callWithId(id) !== undefined) continue
      const message = `A result answers the call ${id.slice(0, 80)}, which the trace does not hold.`
      this.ledger.missing("trace.orphan_result", message, "Export the whole run, with each call.", place)
      break
    }
    if (this.answeredFences.length >= FENCES_OF_A_HARNESS && this.ledger.ids.length === 0)
      this.spoken ??= this.answeredFences[0]
    // Terminus runs no fence, and shows its screen after every step. A step that lists calls shows that they are recorded.
    if (!agent?.startsWith("terminus") || this.ledger.ids.length === 0) this.spoken ??= this.fenced
    if (this.spoken === undefined || NATIVE_ONLY.has(agent)) return
    this.ledger.missing(
      "trace.text_calls",
      `A step without calls has ${this.spoken.notation.name} in its text, and what ran cannot be told.`,
      "Run the agent with native tool calls, or have the trace's writer put them under `tool_calls`.",
      this.spoken.place,
    )
  }
}
