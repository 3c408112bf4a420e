// Collects spans by their trace. They come in any order, and from any number of files.
import { Counter, entryOf } from "../../../base/maps.ts"
import type { JsonObject } from "../../../base/values.ts"
import type { Gathering, Recorded, TraceFile } from "../../format.ts"
import { TraceFault } from "../../TraceFault.ts"
import type { Message } from "../messages/Message.ts"
import type { Span } from "./span.ts"
import { writeTrace } from "./trajectory.ts"

/** Takes all the spans of a trace that one record holds. */
export type OnWhole = (trace: string, spans: ReadonlyArray<Span>, recorded: Recorded) => void

/** How one format keeps its spans. */
export interface SpanRows {
  readonly label: string
  /** What a run's key has before the id of its trace. */
  readonly prefix: string
  /** Hands over each span of a file, or each whole trace. With `idsOnly`, only the ids of loose spans are needed. */
  readonly each: (
    file: TraceFile,
    idsOnly: boolean,
    onSpan: (trace: string, raw: JsonObject) => void,
    onWhole: OnWhole,
  ) => void
  readonly spanOf: (raw: JsonObject) => Span
  /** The task, where a span names that of its trace. */
  readonly taskOf?: (raw: JsonObject) => string | undefined
}

interface Open {
  readonly spans: Map<string, Span>
  readonly texts: Map<string, string>
  task?: string | undefined
  rewards?: JsonObject
}

const changed = () =>
  new TraceFault({
    id: "trace.changed",
    message: "The file gained spans while it was read.",
    repair: "Wait for its writer to finish, or pass a copy.",
    recognised: true,
  })

/** Every input repeats the history, whose texts are kept once. A result is looked up by its id, which is quicker. */
const shareTexts = (input: ReadonlyArray<Message>, texts: Map<string, string>): void => {
  for (const message of input) {
    const { answers, text } = message
    const key = answers === undefined || (texts.get(answers) ?? text) !== text ? text : answers
    const known = texts.get(key)
    if (known === text) message.text = known
    else texts.set(key, text)
  }
}

const detailOf = ({ work, end }: Span): number =>
  Number(end > 0) +
  (work?.kind === "model"
    ? work.output.reduce((sum, { calls }) => sum + 1 + calls.filter(({ name }) => name).length, 0)
    : work?.kind === "tool"
      ? Number(work.arguments !== undefined) + Number(work.result !== undefined)
      : 0)

/** Of two records of a span, one may be from before its end, or from an export that leaves out content. */
const keep = ({ spans }: Open, span: Span): void => {
  const known = spans.get(span.id)
  if (known === undefined || detailOf(span) >= detailOf(known)) spans.set(span.id, span)
}

/** Once the files were counted, a trace is written at its last span and let go. Otherwise all wait for the end. */
export const gatherSpans = ({ label, prefix, each, spanOf, taskOf }: SpanRows): Gathering => {
  const open = new Map<string, Open>()
  const [counted, met] = [new Counter(), new Counter()]
  const written = new Set<string>()
  const opened = (id: string): Open => entryOf(open, id, (): Open => ({ spans: new Map(), texts: new Map() }))
  const write = (file: TraceFile, id: string): boolean => {
    const { spans, task, rewards } = opened(id)
    open.delete(id)
    written.add(id)
    return writeTrace(id, spans, file, prefix + id, label, { task, rewards })
  }
  return {
    count: (file) =>
      each(
        file,
        true,
        (id) => counted.add(id),
        () => {},
      ),
    add: (file, wanted) => {
      const keys = new Set<string>()
      const onSpan = (id: string, raw: JsonObject): void => {
        if (written.has(id)) throw changed()
        keys.add(prefix + id)
        met.add(id)
        if (wanted?.has(prefix + id) === false) return
        const [trace, span] = [opened(id), spanOf(raw)]
        if (span.work?.kind === "model") shareTexts(span.work.input, trace.texts)
        keep(trace, span)
        trace.task ??= taskOf?.(raw)
        if (wanted === undefined && met.get(id) === counted.get(id)) write(file, id)
      }
      const onWhole: OnWhole = (id, spans, { task, rewards }) => {
        if (wanted?.has(prefix + id) === false) return void keys.add(prefix + id)
        const trace = opened(id)
        for (const span of spans) keep(trace, span)
        trace.task = task ?? trace.task
        trace.rewards = { ...trace.rewards, ...rewards }
        if (wanted !== undefined || write(file, id)) keys.add(prefix + id)
      }
      each(file, false, onSpan, onWhole)
      return [...keys]
    },
    write: (file) => open.forEach((_, id) => write(file, id)),
  }
}
