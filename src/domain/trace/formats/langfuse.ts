// Langfuse's observations are spans under other names, so the span reader makes the run.
import { digestOf, hexOf } from "../../base/digest.ts"
import { entryOf } from "../../base/maps.ts"
import { isObject, type JsonObject, usable, valueAt } from "../../base/values.ts"
import type { Projection } from "../../syntax/json/projection.ts"
import { pick } from "../atif/projection.ts"
import { textOf } from "../atif/steps.ts"
import { perNeeds } from "../fold.ts"
import type { Gathering, Recorded, Sign, TraceFile, TraceFormat } from "../format.ts"
import { alsoListed, makeRecogniser } from "../recognition.ts"
import { TraceFault } from "../TraceFault.ts"
import { answerIn, structured } from "./messages/exchange.ts"
import { gatherSpans, type OnWhole } from "./otlp/gathering.ts"
import { inputAt, inputOf } from "./otlp/messages.ts"
import type { Span } from "./otlp/span.ts"
import { listOf, readAlone, readRecords } from "./records.ts"

/** Vercel's tool spans were stored as plain ones before Langfuse had a type for tools. */
const isTool = ({ type, name }: JsonObject): boolean => type === "TOOL" || textOf(name).startsWith("ai.toolCall")

/** Exports to blob storage, and the SDK for Python, write the keys in snake case. */
const SNAKE = {
  traceId: "trace_id",
  traceName: "trace_name",
  parentObservationId: "parent_observation_id",
  startTime: "start_time",
  endTime: "end_time",
  usageDetails: "usage_details",
  costDetails: "cost_details",
  calculatedTotalCost: "calculated_total_cost",
  model: "provided_model_name",
}
const field = (raw: JsonObject, key: keyof typeof SNAKE): unknown => raw[key] ?? raw[SNAKE[key]]

const KEYS = [
  ...Object.entries(SNAKE).flat(),
  ..."id type name level usage inputUsage outputUsage input output metadata".split(" "),
]
const ABOUT = {
  id: true,
  name: true,
  scores: { each: pick("name", "value", "observationId", "observation_id") },
} as const

const projectionsFor = perNeeds((needs) => {
  const readsResults = needs.raw || needs.output || needs.errors
  const observation = {
    fields: Object.fromEntries(KEYS.map((key) => [key, true] as const)),
    // Most bytes are in the metadata of generations, the results of tools, and the input and output of plain spans.
    enough: (built: JsonObject, key: string) =>
      (key === "metadata" || ((key === "input" || key === "output") && built.type !== "GENERATION")) &&
      built.type !== undefined &&
      built.name !== undefined &&
      (!isTool(built) || (key === "output" && !readsResults)),
    late: { key: "input", wanted: (built: JsonObject) => built.type !== "GENERATION" || isTool(built) || inputAt },
  }
  // A download has every observation in its trace again.
  const trace = { fields: { ...ABOUT, observations: { each: pick("id") } } }
  return {
    trace: { fields: { ...ABOUT, observations: { each: observation }, trace } },
    rows: { ...observation, fields: { ...observation.fields, data: { each: observation } } },
  } satisfies Record<string, Projection>
})

/** Cached and reasoning tokens stand apart, under keys such as `input_cache_read`. */
const metricsOf = (raw: JsonObject): JsonObject | undefined => {
  const usage = field(raw, "usageDetails") ?? raw.usage ?? { input: raw.inputUsage, output: raw.outputUsage }
  const counts = Object.entries(usage).filter(([key, n]) => !/cost/i.test(key) && /^\d+$/.test(textOf(n)))
  if (counts.length === 0) return undefined
  const sum = (keys: RegExp) => counts.reduce((total, [key, n]) => total + (keys.test(key) ? Number(n) : 0), 0)
  const cost_usd = valueAt(field(raw, "costDetails"), "total") ?? (field(raw, "calculatedTotalCost") || undefined)
  return {
    prompt_tokens: sum(/input/),
    completion_tokens: sum(/output/),
    cached_tokens: sum(/cache_read|cached/),
    ...(typeof cost_usd === "number" && { cost_usd }),
  }
}

const workOf = (raw: JsonObject): Span["work"] => {
  const name = usable(raw.name)
  if (isTool(raw)) {
    const metadata = structured(raw.metadata)
    const attribute = (...keys: ReadonlyArray<string>) =>
      keys.map((key) => usable(valueAt(metadata, "attributes", key) ?? valueAt(metadata, key))).find(Boolean)
    const result = structured(raw.output) ?? undefined
    return {
      kind: "tool",
      id: attribute("gen_ai.tool.call.id", "ai.toolCall.id"),
      name:
        attribute("gen_ai.tool.name", "ai.toolCall.name", "tool.name") ??
        usable(name?.replace(/^(execute_tool |running tool: |ai\.toolCall ?)/, "")),
      arguments: structured(raw.input) ?? undefined,
      result: result === undefined ? result : textOf(result),
    }
  }
  if (raw.type === "AGENT") return { kind: "agent", name, certain: false }
  if (raw.type !== "GENERATION") return undefined
  // An answer that was not captured may be stored as the word for nothing.
  const output = typeof raw.output === "string" && /^"?(null|None)"?$/.test(raw.output) ? [] : answerIn(raw.output)
  const model = usable(field(raw, "model"))
  return { kind: "model", model, metrics: metricsOf(raw), input: inputOf(raw.input), output }
}

const fault = (message: string) =>
  new TraceFault({ id: "trace.malformed", message, repair: "Export whole traces, or observations.", recognised: true })

const spanOf = (raw: unknown): Span => {
  const id = usable(valueAt(raw, "id"))
  if (!isObject(raw) || id === undefined) throw fault("This Langfuse export does not hold its observations.")
  const time = (key: "startTime" | "endTime") =>
    Date.parse(textOf(field(raw, key)).replace(/^(.{10})[ T]([\d:.]+)$/, "$1T$2Z")) * 1e6 || 0
  const work = workOf(raw)
  return {
    id,
    parent: usable(field(raw, "parentObservationId")),
    start: time("startTime"),
    end: time("endTime"),
    failed: raw.level === "ERROR" || undefined,
    session: undefined,
    work: work?.kind === "tool" && work.name?.startsWith("(merged") ? undefined : work,
  }
}

const recordedIn = (trace: JsonObject): Recorded => ({
  task: usable(trace.name),
  rewards: Object.fromEntries(
    listOf(trace.scores)
      .filter(isObject)
      .flatMap(({ name, value, observationId, observation_id }) =>
        typeof value === "number" && !(observationId ?? observation_id) ? [[textOf(name), value]] : [],
      ),
  ),
})

/** A trace that the file repeats as it was counts once. One that has changed meanwhile is a run of its own. */
const eachTrace = (file: TraceFile, onWhole: OnWhole): void => {
  const states = new Map<string, Array<string>>()
  let count = 0
  const take = (record: unknown): void => {
    if (!isObject(record)) return
    const trace = isObject(record.trace) ? record.trace : record
    const [spans, recorded] = [listOf(record.observations).map(spanOf), recordedIn(trace)]
    if (record.observations === undefined || listOf(trace.observations).length > spans.length)
      throw fault("This Langfuse export does not hold its observations.")
    const id = usable(trace.id) ?? hexOf(digestOf(`${file.path}#${++count}`)).slice(0, 32)
    const state = JSON.stringify([recorded, spans.length, spans.filter(({ end }) => end === 0).length])
    const earlier = entryOf(states, id, () => [])
    if (!earlier.includes(state)) onWhole(earlier.push(state) === 1 ? id : `${id}-${earlier.length}`, spans, recorded)
  }
  const { trace } = projectionsFor(file.needs)
  const projection = { fields: { ...trace.fields, traces: { each: trace, streamed: take } } }
  readRecords(file, projection, (record) => valueAt(record, "traces") === undefined && take(record))
}

const IDS = pick("traceId", SNAKE.traceId)
const ROW_IDS: Projection = { fields: { traceId: true, [SNAKE.traceId]: true, data: { each: IDS } } }

/** One trace may lie in several exports, of either kind. */
const gather = (): Gathering =>
  gatherSpans({
    label: "langfuse",
    // The same trace may lie beside it as OTLP, whose pieces go by the bare id.
    prefix: "trace-",
    each: (file, idsOnly, onSpan, onWhole) => {
      if (kindOf(file.head) === langfuse) return idsOnly ? undefined : eachTrace(file, onWhole)
      readRecords(file, idsOnly ? ROW_IDS : projectionsFor(file.needs).rows, (record) => {
        for (const raw of listOf(valueAt(record, "data") ?? [record])) {
          const trace = isObject(raw) ? usable(field(raw, "traceId")) : undefined
          if (!isObject(raw) || trace === undefined) throw fault("An observation has no `traceId`.")
          onSpan(trace, raw)
        }
      })
    },
    spanOf,
    taskOf: (raw) => usable(field(raw, "traceName")),
  })

const READING = { rank: 3, gather, read: (file: TraceFile) => readAlone(gather(), file) }

/** Each sign as it is, and in snake case. */
const inBothCases = (...signs: ReadonlyArray<Sign>): Array<Sign> =>
  signs.flatMap((sign) => [sign, sign.map((mark) => mark.replace(/(?<=[a-z])[A-Z]/g, (c) => `_${c.toLowerCase()}`))])

/** Whole traces, as Langfuse's page downloads them or its API gives them. */
export const langfuse: TraceFormat = {
  name: "Langfuse traces",
  signs: [
    ...alsoListed(
      [".trace.projectId", ".trace.timestamp"],
      [".projectId", ".timestamp", ".bookmarked"],
      [".htmlPath", ".timestamp"],
      ...inBothCases([".observations[].traceId", ".observations[].startTime"], [".id", ".timestamp", ".htmlPath"]),
    ),
    ...inBothCases([".traces[].htmlPath"], [".traces[].observations[].traceId", ".traces[].observations[].startTime"]),
  ],
  ...READING,
}

/** Observations without their traces, as rows or as pages of the API. */
export const langfuseObservations: TraceFormat = {
  name: "Langfuse observations",
  signs: inBothCases(
    ...alsoListed(
      ...[".level", ".type=GENERATION", ".type=TOOL"].map((mark) => [".traceId", ".startTime", ".type", mark]),
      // Where the keys are sorted, these two stand before a long input.
      [".endTime", ".id", ".traceId", ".startTime", ".type", ".level"],
    ),
    [".data[].traceId", ".data[].startTime", ".data[].type"],
  ),
  ...READING,
}

const kindOf = makeRecogniser([langfuse, langfuseObservations])
