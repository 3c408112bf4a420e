import { isObject, type JsonObject, valueAt } from "../../../base/values.ts"
import { blocksOf, isCallBlock, isResultBlock, isTyped } from "./rows.ts"

/** What is typed for the program itself, a subagent's warm-up, and the mark of an interruption. None needs an answer. */
const UNANSWERED = /^\s*(?:(?:<|\\u003c)(?:command|local-command|bash|user-memory)-|\[Request interrupted|Warmup$)/

/** A hook may copy the log before the answer is written, but after the row which says that it runs. */
const marksEnd = ({ subtype, data }: JsonObject): boolean =>
  subtype === "turn_duration" || subtype === "stop_hook_summary" || valueAt(data, "hookEvent") === "Stop"

/** Tells whether a log stops inside a turn. Only the last counts, since one that was killed may have been resumed. */
export class Turn {
  isOpen = false
  /** An answer that must fit a schema is given as a call, and only its result follows. */
  private isAnswered = false

  /** Takes each row that is the agent's own. */
  add(row: JsonObject): void {
    const { type, message } = row
    if (marksEnd(row)) this.isOpen = false
    if (!isObject(message) || row.isCompactSummary === true) return
    const blocks = blocksOf(message.content) ?? []
    if (type === "assistant") {
      const last = blocks.at(-1) ?? {}
      this.isAnswered = isCallBlock(last) && last.name === "StructuredOutput"
      // Many versions give no reason to stop, so words with no call after them pass for the answer.
      this.isOpen = last.type === "text" ? message.stop_reason === "tool_use" : !this.isAnswered
    } else if (type !== "user") return
    else if (blocks.some(({ text }) => typeof text === "string" && UNANSWERED.test(text))) this.isOpen = false
    else if (blocks.some(isResultBlock)) this.isOpen ||= !this.isAnswered || blocks.some((one) => one.is_error === true)
    else this.isOpen ||= isTyped(row, message.content)
  }
}
