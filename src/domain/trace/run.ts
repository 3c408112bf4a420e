import * as Schema from "effect/Schema"
import { Finding } from "../base/finding.ts"
import { DigestText, type Named } from "../base/schemas.ts"
import { MARK } from "./identity.ts"

const Label = Schema.NullOr(Schema.String)

/** What runs are chosen and grouped by, with secrets masked. `null` is unknown. */
export const RunLabels = Schema.Struct({
  /** The name of the folder that holds the trial, or the file. */
  job: Schema.String,
  task: Label,
  agent: Label,
  model: Label,
  reward: Schema.NullOr(Schema.Finite),
  /** The exception's type. With `has_result`, `null` means that there was none. */
  exception: Label,
  has_result: Schema.Boolean,
})
export type RunLabels = Named<typeof RunLabels>

/** How a trial ended. */
export const TrialEnd = Schema.Struct({ reward: RunLabels.fields.reward, exception: Label })
export type TrialEnd = Named<typeof TrialEnd>

/** How a trial of several runs ended. They share the `id`; steps do so also on another machine and once converted. */
export const WholeTrial = Schema.Struct({
  id: Schema.String,
  ...TrialEnd.fields,
  /** Where a step crashed unverified: Harbor's reward for the steps before it. It counts in a mean, and is no pass. */
  partial_reward: Schema.optionalKey(Schema.Finite),
})
export type WholeTrial = Named<typeof WholeTrial>

/** Whether a trial passed. Without a reward, one that has an exception did not, and of any other it is not known. */
export const didPass = ({ reward, exception }: TrialEnd, passMark = 1): boolean | undefined =>
  reward !== null ? reward >= passMark : exception === null ? undefined : false

const Amount = Schema.optionalKey(Schema.Finite)

/** What a trial's result.json says that it took. A key is absent where nothing is recorded, which is not zero. */
export const Spend = Schema.Struct({
  cost_usd: Amount,
  /** As recorded: some producers count the cached tokens in these, and some apart. */
  input_tokens: Amount,
  cached_tokens: Amount,
  output_tokens: Amount,
  /** The whole trial, with its set-up and its verifier. */
  seconds: Amount,
  agent_seconds: Amount,
})
export type Spend = Named<typeof Spend>

export const RunFile = Schema.Struct({ path: Schema.String, digest: DigestText, bytes: Schema.Int })
export type RunFile = typeof RunFile.Type

/** One trace with its subagents and continuations: what it is, and which bytes it was read from. */
export const Run = Schema.Struct({
  ...RunFile.fields,
  /** The subagent and continuation files that were read with it. */
  parts: Schema.Array(RunFile),
  /** The format and its version, such as `ATIF-v1.7`. */
  format: Schema.String,
  ...RunLabels.fields,
  /** The name of the verifier's sole number, if that was taken for the reward and is not `reward`. */
  reward_key: Schema.optionalKey(Schema.String),
  spend: Schema.optionalKey(Spend),
  /** For one step of a multi-step trial, whose labels are the step's own: how the whole trial ended. */
  whole_trial: Schema.optionalKey(WholeTrial),
  /** It was converted from a trial that had no result. */
  in_trial: Schema.optionalKey(Schema.Boolean),
  /** The ids of NVIDIA's files. Different runs may share them. */
  task_id: Schema.String,
  run_id: Schema.String,
  /** What a run shares with its copies. Rows of 0.1.0 have none. */
  mark: Schema.optionalKey(Schema.String.check(Schema.isPattern(MARK))),
  steps: Schema.Int,
  /** False when a part of the run could not be seen, so that nothing can be concluded from absence. */
  complete: Schema.Boolean,
  findings: Schema.Array(Finding),
})
export type Run = Named<typeof Run>
