import { isObject, type JsonObject, usable, valueAt } from "../../base/values.ts"
import type { Projection } from "../../syntax/json/projection.ts"
import { textOf } from "../atif/steps.ts"
import { perNeeds } from "../fold.ts"
import type { RunWriter, TraceFile, TraceFormat } from "../format.ts"
import * as log from "../logs/sessionLog.ts"
import { alsoListed } from "../recognition.ts"
import { contentText } from "./messages/blocks.ts"
import { Dialogue } from "./messages/Dialogue.ts"
import { partsFor, when } from "./messages/fields.ts"
import { blank, type Message, messageOf, resultMessage } from "./messages/Message.ts"
import { metricsOf, runningTotal, sumOf, topUp } from "./messages/usage.ts"
import { readPrinted } from "./records.ts"
import { noteLackOfTask } from "./unrecorded.ts"

const projectionFor = perNeeds((asked): Projection => {
  const { needs, output, input } = partsFor(asked)
  const item = {
    ...({ id: true, type: true, status: true, exit_code: true, command: true, server: true, tool: true } as const),
    ...when(needs.message || needs.reasoning, { text: true, message: true }),
    ...when(needs.arguments, { changes: true, query: true, action: true, items: true, prompt: true }),
    arguments: input,
    aggregated_output: output,
    result: { fields: { content: output } },
    error: { fields: { message: output } },
  }
  return { fields: { ...log.CALL_FIELDS, type: true, thread_id: true, usage: true, item: { fields: item } } }
})

/** The items that are calls, with the keys that are their arguments. */
const CALLS: ReadonlyMap<unknown, ReadonlyArray<string>> = new Map([
  ["command_execution", ["command"]],
  ["file_change", ["changes"]],
  ["web_search", ["query", "action"]],
  ["todo_list", ["items"]],
  ["collab_tool_call", ["prompt"]],
  ["mcp_tool_call", []],
])

/** A shell or interpreter with no script, at which more may be typed. The output does not show what. */
const INTERACTIVE =
  /(?:^|-l?c ['"]?|[;&] )(?:[\w/]*\/)?(?:(?:ba|z)?sh|python[\d.]*|node)(?: -[il]+| --(?:login|norc|noprofile))*['"]?$/

const callIn = (item: JsonObject, id: string, isOver: boolean): Array<Message> => {
  const { type, server, tool, status, exit_code, result, error } = item
  const keys = CALLS.get(type)!.filter((key) => item[key] !== undefined)
  const asked =
    type === "mcp_tool_call"
      ? { name: `mcp__${textOf(server)}__${textOf(tool)}`, arguments: item.arguments }
      : {
          name: usable(type === "collab_tool_call" ? tool : type),
          arguments: Object.fromEntries(keys.map((key) => [key, item[key]])),
        }
  const call = messageOf("assistant", { isItem: true, calls: [{ id, ...asked }] })
  if (!isOver) return [call]
  const text = contentText(item.aggregated_output ?? valueAt(error, "message") ?? valueAt(result, "content"))
  const isKnown = typeof exit_code === "number" || (status === "completed" && type !== "command_execution")
  const failed = status === "failed" || status === "declined" || (isKnown ? (exit_code ?? 0) !== 0 : undefined)
  return [call, resultMessage(id, text, failed)]
}

/** What only a row has. Codex's own error lines quote an `exit_code` too, but with no `status` after it. */
const MARKS = /"(item|aggregated_output|thread_id)":|"exit_code":[^,]*, ?"status"/

/** One thread, which may have been resumed with its output appended. */
class Exec {
  readonly id: unknown
  private readonly file: TraceFile
  private readonly run: RunWriter
  /** The last row of each item, in the order of the first. Ids start again with each process. */
  private readonly items = new Map<string, { item: JsonObject; isOver: boolean; line: number }>()
  private processes = 0
  private ending: "turn.completed" | "turn.failed" | undefined
  private tokens = sumOf([])

  constructor(file: TraceFile, key: string, id: unknown) {
    this.id = id
    this.file = file
    this.run = file.run(key)
  }

  row(row: JsonObject, line: number): void {
    const { type, item } = row
    if (isObject(item)) {
      const id = `${usable(item.id) ?? `line_${line}`}${this.processes > 1 ? `.${this.processes}` : ""}`
      this.items.set(id, { item, isOver: type === "item.completed", line })
      if (item.type !== "error") this.ending = undefined
    } else if (type === "thread.started") this.processes++
    else if (type === "turn.started") this.ending = undefined
    else if (type === "turn.completed" || type === "turn.failed") {
      this.ending = type
      this.tokens = runningTotal(this.tokens, sumOf([metricsOf(row.usage)]))
    } else if (usable(type)?.startsWith("item.") || log.looksLikeCall(row))
      log.reportUnknown(this.file, this.run, line, "row", type)
  }

  end(): void {
    const { file, run } = this
    const talk = new Dialogue(file.needs)
    for (const [id, { item, isOver, line }] of this.items) talk.add(this.messagesIn(item, id, isOver, line))
    if (this.processes === 0) log.reportCut(file, run, "thread.started")
    if (this.ending === undefined) log.reportCut(file, run, "turn.completed")
    topUp(this.tokens, talk.steps)
    noteLackOfTask(talk.steps)
    talk.writeTo(run, file.path)
    const exception = this.ending === "turn.failed" ? this.ending : undefined
    run.end(log.rootOf("codex", undefined, undefined, { session_id: usable(this.id) }), "codex-exec", undefined, {
      exception,
    })
  }

  private messagesIn(item: JsonObject, id: string, isOver: boolean, line: number): Array<Message> {
    const { file, run } = this
    const repair = "Pass the rollouts under ~/.codex/sessions in its place."
    if (item.type === "agent_message") return [messageOf("assistant", { text: textOf(item.text), isItem: true })]
    if (item.type === "reasoning") return [messageOf("assistant", { reasoning: textOf(item.text), isItem: true })]
    if (item.type === "error") return [blank("system", textOf(item.message))]
    if (item.type === "collab_tool_call" && item.status !== "failed") log.reportUnseenSubagent(file, run, repair)
    if (INTERACTIVE.test(textOf(item.command).slice(-200))) {
      const message = `Line ${line} starts a shell or interpreter, and what was typed at it is not shown.`
      run.ledger.missing("trace.typed_input", message, repair, { file: file.path, line })
    }
    if (CALLS.has(item.type)) return callIn(item, id, isOver)
    log.reportUnknown(file, run, line, "row", item.type)
    return []
  }
}

/** What `codex exec --json` prints. It shows what ran, where a rollout shows what the model asked for. */
export const codexExec: TraceFormat = {
  name: "the output of `codex exec --json`",
  rank: 2,
  signs: alsoListed(
    [".type=thread.started"],
    [".type=item.*", ".item.id"],
    [".type=turn.completed", ".usage.cached_input_tokens"],
  ),
  endings: ["codex.txt"],
  read: (file) => {
    let exec: Exec | undefined
    let count = 0
    readPrinted(file, projectionFor(file.needs), MARKS, (row, line) => {
      if (
        row.type === "thread.started"
          ? exec === undefined || row.thread_id !== exec.id
          : !exec && (row.item || row.usage)
      ) {
        exec?.end()
        exec = new Exec(file, String(++count), row.thread_id)
      }
      exec?.row(row, line)
    })
    exec?.end()
  },
}
