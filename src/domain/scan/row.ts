import * as Schema from "effect/Schema"
import { Count, DigestText, type Named } from "../base/schemas.ts"
import { StepRef } from "../coverage/measure/row.ts"
import { DOUBT_NAMES } from "../matcher/doubts.ts"
import type { Detector } from "../settings/detectors.ts"
import { Grade, gradeOf, labelsOf, type Trialled } from "../trace/outcomes.ts"
import { Run, RunLabels, Spend } from "../trace/run.ts"
import { Cause, causeOf } from "./causes.ts"
import type { Sighting } from "./fold.ts"

const optional = Schema.optionalKey

export const SCAN_ROW_SCHEMA = "probative.scan_row.v1"

/** What a detector made of one run. */
export const Detection = Schema.Struct({
  status: Schema.Literals(["fired", "unclear"]),
  /** The first few steps behind it. */
  steps: optional(Schema.Array(StepRef)),
  doubt: optional(Schema.Literals(DOUBT_NAMES)),
  /** What its `group_by` found in a run in which it fired, masked. */
  names: optional(Schema.Array(Schema.String)),
})
export type Detection = Named<typeof Detection>

/** One run, or one trial whose run could not be seen. */
export const ScanRow = Schema.Struct({
  schema: Schema.Literal(SCAN_ROW_SCHEMA),
  /** Of a missing trial, its job's. */
  path: Schema.String,
  status: Schema.Literals(["read", "unreadable", "without_trace", "missing"]),
  ...RunLabels.fields,
  ...Grade.fields,
  /** Why it did not pass. */
  cause: optional(Cause),
  /** As the trial's result records it, or else the trace. */
  spend: Spend,
  /** From the verifier's ctrf.json. `failures` holds the first 200. */
  tests: optional(
    Schema.Struct({
      total: Count,
      passed: Count,
      failed: Count,
      failures: Schema.Array(Schema.Struct({ name: Schema.String, error: optional(Schema.String) })),
    }),
  ),
  /** This key and the following ones are there when the status is `read`. */
  digest: optional(DigestText),
  mark: Run.fields.mark,
  format: optional(Schema.String),
  steps: optional(Count),
  tool_calls: optional(Count),
  complete: optional(Schema.Boolean),
  /** By id. One that is left out surely did not fire. */
  detectors: optional(Schema.Record(Schema.String, Detection)),
})
export type ScanRow = Named<typeof ScanRow>

/** What runs are scanned with. */
export interface Scanning {
  /** In the order of the fold's rules. */
  readonly detectors: ReadonlyArray<Detector>
  readonly passMark: number
}

/** Tokens come from one source together, since sources differ in whether the cached ones count as input. */
const joinSpend = (recorded: Spend | undefined, { cost_usd, seconds, ...tokens }: Spend): Spend => ({
  ...(cost_usd !== undefined && { cost_usd }),
  // Where both count the same input, the trace may add how much of it was cached.
  ...(((recorded?.input_tokens ?? recorded?.output_tokens) === undefined ||
    recorded?.input_tokens === tokens.input_tokens) &&
    tokens),
  ...(seconds !== undefined && { seconds }),
  ...recorded,
})

/** The row of a run, or of a trial that could not be seen. */
export const scanRowOf = (outcome: Trialled<Sighting>, { detectors, passMark }: Scanning): ScanRow => {
  const isRead = outcome.status === "read"
  const { job, task, agent, model, reward, exception, has_result } = labelsOf(outcome)
  const labels = { job, task, agent, model, reward, exception, has_result }
  const { tests } = isRead ? outcome.value : outcome
  const hits = isRead ? outcome.value.hits : []
  const fired = hits.flatMap(([position, { status }]) => (status === "violated" ? detectors[position]! : []))
  const grade = gradeOf(outcome, passMark)
  const row = {
    schema: SCAN_ROW_SCHEMA,
    path: isRead ? outcome.run.path : outcome.path,
    status: outcome.status,
    ...labels,
    ...grade,
    ...(grade.passed === false && {
      cause: causeOf(labels, fired, tests, isRead ? outcome.value : (outcome.result ?? {})),
    }),
    spend: isRead ? joinSpend(outcome.run.spend, outcome.value.spend) : (outcome.spend ?? {}),
    ...(tests && { tests }),
  } as const
  if (!isRead) return row
  const { digest, mark, format, steps, complete } = outcome.run
  const detections = hits.map(([position, { status, steps: at, doubt, names }]): [string, Detection] => [
    detectors[position]!.id,
    {
      status: status === "violated" ? "fired" : "unclear",
      // Two parts of a rule may cite one step.
      ...(at && { steps: [...new Map(at.map((ref) => [JSON.stringify(ref), ref])).values()] }),
      ...(doubt && { doubt }),
      ...(status === "violated" && names && { names }),
    },
  ])
  const { tool_calls } = outcome.value
  return {
    ...row,
    digest,
    ...(mark && { mark }),
    format,
    steps,
    tool_calls,
    complete,
    detectors: Object.fromEntries(detections),
  }
}

/** What a detector made of a row. In a run that could not be seen, every detector is unclear. */
export const detectionIn = ({ detectors }: ScanRow, id: string): Detection["status"] | "quiet" =>
  detectors === undefined ? "unclear" : Object.hasOwn(detectors, id) ? detectors[id]!.status : "quiet"
