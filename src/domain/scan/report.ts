import * as Schema from "effect/Schema"
import { Finding, Place } from "../base/finding.ts"
import { Gate, Verdict } from "../base/gates.ts"
import { Count, type Named } from "../base/schemas.ts"
import { AllowedRuns } from "../coverage/gates/LimitTally.ts"
import { TraceCounts } from "../trace/accounting.ts"
import { PassCounts } from "../trace/outcomes.ts"
import { Cause } from "./causes.ts"

const optional = Schema.optionalKey

/** A sum over the runs that record it, or a share. `null` when none does, which is not zero. */
const Amount = Schema.NullOr(Schema.Finite)

/** How a set of runs went, and what it took. */
export const Outcomes = Schema.Struct({
  /** The trials, each step of a multi-step one apart, and the `ungraded` runs, which have no result. */
  runs: Count,
  ungraded: Count,
  task_count: Count,
  ...PassCounts.fields,
  /** The chance that one of `k` tries passes, averaged over the tasks that have at least so many. */
  pass_at_k: optional(Schema.Struct({ k: Count, rate: Schema.Finite, task_count: Count })),
  cost_usd: Amount,
  /** How many runs record a cost, their tokens, and a time. */
  costed_runs: Count,
  runs_with_tokens: Count,
  timed_runs: Count,
  /** The part of `cost_usd` that went on trials which did not pass. `null` when none of them records a cost. */
  failed_cost_usd: Amount,
  input_tokens: Amount,
  cached_tokens: Amount,
  output_tokens: Amount,
  seconds: Amount,
  /** The share of each sum that went on trials which did not pass. */
  failed_share: Schema.Struct({ cost: Amount, tokens: Amount, time: Amount }),
})
export type Outcomes = Named<typeof Outcomes>

export const ScanGroup = Schema.Struct({
  labels: Schema.Record(Schema.String, Schema.String),
  /** One more than the number of groups that are better beyond chance, so groups may share it. `null` with no rate. */
  rank: Schema.NullOr(Count),
  outcomes: Outcomes,
})
export type ScanGroup = Named<typeof ScanGroup>

export const DetectorReport = Schema.Struct({
  id: Schema.String,
  severity: Finding.fields.severity,
  summary: optional(Schema.String),
  why: Schema.String,
  /** The runs in which it fired. */
  run_count: Count,
  /** The part of those whose task the settings allow it for. */
  allowed_count: Count,
  /** Runs that were read, and in which it may have fired. */
  unclear_count: Count,
  /** These four are about the runs in which it fired. */
  trials: Count,
  passed: Count,
  pass_rate: Amount,
  cost_usd: Amount,
  /** With `group_by`: the 20 names that the most of those runs have. */
  names: optional(Schema.Array(Schema.Struct({ name: Schema.String, run_count: Count }))),
  /** The first few runs in which it fired and is not allowed, and the first few in which it is unclear. */
  examples: Schema.Array(Schema.Struct({ trace: Schema.String, place: Place })),
  unclear_examples: Schema.Array(Schema.Struct({ trace: Schema.String, place: Place, doubt: Schema.String })),
})
export type DetectorReport = Named<typeof DetectorReport>

export const SCAN_REPORT_SCHEMA = "probative.scan.v1"

/** The result of `scan`. Its size follows the detectors and the groups, not the number of runs. */
export const ScanReport = Schema.Struct({
  schema: Schema.Literal(SCAN_REPORT_SCHEMA),
  ...Verdict.fields,
  traces: TraceCounts,
  outcomes: Outcomes,
  /** With `--by`, the best first. */
  groups: Schema.Array(ScanGroup),
  /** Each trial that did not pass is under one. The commonest come first. */
  causes: Schema.Array(Schema.Struct({ ...Cause.fields, run_count: Count, cost_usd: Amount, example: Schema.String })),
  /** Tasks of which every run is known to have failed. `tasks` has the 100 that were tried most. */
  never_passed: Schema.Struct({
    count: Count,
    tasks: Schema.Array(Schema.Struct({ task: Schema.String, trials: Count })),
  }),
  /** The 20 tests that fail most. Each failed in `run_count` of the `of` trials of its task that have a test report. */
  failing_tests: Schema.Array(
    Schema.Struct({
      task: Schema.NullOr(Schema.String),
      name: Schema.String,
      run_count: Count,
      of: Count,
      /** Its commonest error, which `error_count` of those trials had. */
      error: optional(Schema.String),
      error_count: optional(Count),
    }),
  ),
  /** Every detector that is on: by severity, then by the runs in which it fired. */
  detectors: Schema.Array(DetectorReport),
  allowed: Schema.Array(AllowedRuns),
  gates: Schema.Array(Gate),
  findings: Schema.Array(Finding),
})
export type ScanReport = Named<typeof ScanReport>
