import * as Schema from "effect/Schema"
import { Finding } from "../base/finding.ts"
import { Gate, Verdict } from "../base/gates.ts"
import { Count, type Named, Strings } from "../base/schemas.ts"
import { ItemChange } from "../coverage/analysis/schema.ts"
import { KnownRate, RateChange } from "../statistics/compareRates.ts"
import { TraceCounts } from "../trace/accounting.ts"

const Share = Schema.NullOr(Schema.Finite)

const Side = Schema.Struct({ paths: Strings, where: Strings, traces: TraceCounts })

/** What the `run_count` runs that record it spent. `per_run` weighs each task alike, and takes only those that record it on both sides. */
const Spent = Schema.Struct({ total: Share, run_count: Count, per_run: Share })
export type Spent = Named<typeof Spent>

const SpentTwice = Schema.Struct({ before: Spent, after: Spent })

/** The result of `compare`. All its figures are of the tasks that both sides ran. */
export const RunComparison = Schema.Struct({
  schema: Schema.Literal("probative.compare.v1"),
  ...Verdict.fields,
  before: Side,
  after: Side,
  /** With `gate`, `assessment`; otherwise none. */
  gates: Schema.Array(Gate),
  /** Whether anything is worse than chance explains. */
  assessment: Gate,
  pass_rate: Schema.Struct({
    /** Passes out of all trials. They are `null` where no outcome is known, or only crashes beside ungraded runs. */
    before: Share,
    after: Share,
    /** The later rate less the earlier, within tasks, and its 95% interval. */
    difference: Share,
    interval: RateChange.fields.interval,
    /** The counts and their test. `null` when neither side has a trial. */
    test: Schema.NullOr(RateChange),
  }),
  tasks: Schema.Struct({
    /** Runs that name no task count together as one. */
    shared: Count,
    only_before: Count,
    only_after: Count,
    /** Every task whose pass rate rose, or fell, the furthest first. */
    better: Strings,
    worse: Strings,
    moved: Schema.Array(Schema.Struct({ task: Schema.String, before: KnownRate, after: KnownRate })),
  }),
  spend: Schema.Struct({
    cost_usd: SpentTwice,
    input_tokens: SpentTwice,
    output_tokens: SpentTwice,
    seconds: SpentTwice,
  }),
  /** Every detector that is on. One that is not `held` is below the severity that the gate holds. */
  detectors: Schema.Array(
    Schema.Struct({ id: Schema.String, severity: Finding.fields.severity, held: Schema.Boolean, ...RateChange.fields }),
  ),
  audit: Schema.NullOr(Schema.String),
  items: Schema.Array(
    Schema.Struct({ name: Schema.String, measure: Schema.Literals(["violations", "coverage"]), ...RateChange.fields }),
  ),
  /** The items and held detectors whose rate moved, or may have. Those that keep the gate from passing come first. */
  changes: Schema.Array(ItemChange),
  findings: Schema.Array(Finding),
})
export type RunComparison = Named<typeof RunComparison>
