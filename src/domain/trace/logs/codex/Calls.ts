import { withoutEcho } from "../../exitCodes.ts"
import type { InnerCall } from "../../step.ts"
import { IdSet } from "../IdSet.ts"
import { flagged, type OpenCall, type OpenResult, type OpenStep, type StepQueue } from "../StepQueue.ts"

interface Made {
  readonly step: OpenStep
  readonly call: OpenCall
  /** When an `exec` was called and answered, in milliseconds. */
  readonly began: number
  ended: number
  /** The session that a `write_stdin` goes to. */
  readonly session: unknown
  result: OpenResult | undefined
  error: boolean | undefined
}

const RUNNING = /^(?:(?:Chunk ID|Wall time)[^\n]*\n)+Process running with session ID (\d+)/

const millisecondsOf = (time: unknown): number => (typeof time === "string" ? Date.parse(time) : NaN)

/**
 * Ties Codex's records of what ran to the calls of the model. A plain call's record has the call's id. One from inside
 * `exec` has an id of its own and is written when it ends, perhaps many calls later, so it goes by when it started.
 */
export class Calls {
  private readonly queue: StepQueue
  private readonly ids = new IdSet()
  private readonly held = new Map<string, Made>()
  private readonly scripts: Array<Made> = []
  /** The commands that outlasted their calls, by session. */
  private readonly running = new Map<unknown, Made>()

  constructor(queue: StepQueue) {
    this.queue = queue
  }

  made(step: OpenStep, time: unknown, session: unknown): void {
    for (const [id, old] of this.held) {
      if (this.queue.holds(old.step)) break
      this.held.delete(id)
    }
    while (this.scripts.length > 0 && !this.queue.holds(this.scripts[0]!.step)) this.scripts.shift()
    const call = step.tool_calls!.at(-1)!
    const isScript = call.function_name === "exec"
    const began = isScript ? millisecondsOf(time) : NaN
    const made: Made = { step, call, began, ended: Infinity, session, result: undefined, error: undefined }
    this.ids.add(call.tool_call_id)
    this.held.delete(call.tool_call_id)
    this.held.set(call.tool_call_id, made)
    if (isScript) this.scripts.push(made)
    // A command may outlast its call, and is recorded when it ends.
    if (isScript || call.function_name === "exec_command") this.queue.expectMore(call.tool_call_id)
  }

  has(id: unknown): boolean {
    return typeof id === "string" && this.ids.has(id)
  }

  answered(id: string | undefined, result: OpenResult, time: unknown): void {
    const made = this.held.get(id ?? "")
    if (made === undefined) return
    if (made.call.function_name === "exec") made.ended = millisecondsOf(time)
    made.result = result
    this.flag(made)
  }

  /** Without records of what ran, a long command's exit code stands only in the result of a later `write_stdin`. */
  followed(id: string | undefined, text: string, error: boolean | undefined): void {
    const made = this.held.get(id ?? "")
    const session = made?.call.function_name === "exec_command" ? RUNNING.exec(withoutEcho(text))?.[1] : undefined
    if (session !== undefined) this.running.set(Number(session), made!)
    const command = this.running.get(made?.session)
    if (command === undefined || error === undefined) return
    this.running.delete(made!.session)
    command.error ??= error
    this.flag(command)
  }

  /** Says whether the record has found its place. */
  ran(id: string | undefined, act: InnerCall, started: unknown): boolean {
    const own = this.held.get(id ?? "")
    if (own !== undefined && own.call.function_name !== "exec") {
      own.error = act.error ?? own.error
      this.flag(own)
      return true
    }
    if (own === undefined && id !== undefined && !this.ids.add(id)) return true
    const script = own ?? this.scriptAt(typeof started === "number" ? started : Infinity)
    if (script === undefined || !this.queue.holds(script.step)) return false
    ;(script.call.extra ??= { probative_ran: [] }).probative_ran.push(act)
    return true
  }

  /** The calls of one response run in order. A script may also go on after its answer, until the next begins. */
  private scriptAt(time: number): Made | undefined {
    const { scripts } = this
    const latest = scripts.findLastIndex(({ began }) => !(began > time))
    let at = latest
    while (at > 0 && scripts[at - 1]!.step === scripts[latest]!.step && scripts[at - 1]!.ended >= time) at--
    return scripts[Math.max(at, 0)]
  }

  private flag({ result, error }: Made): void {
    if (result !== undefined && error !== undefined) flagged(result, error)
  }
}
