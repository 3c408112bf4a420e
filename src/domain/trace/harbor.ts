import { basename, parse } from "node:path"
import { type Digest, digestOfValue, hexOf } from "../base/digest.ts"
import type { Finding } from "../base/finding.ts"
import { maskLabel } from "../base/secrets/labels.ts"
import { maskSecrets } from "../base/secrets/mask.ts"
import { namesSecret } from "../base/secrets/names.ts"
import { MASK } from "../base/secrets/spans.ts"
import { atPath, isArray, isObject, type JsonObject, usable, valueAt } from "../base/values.ts"
import type { Projection } from "../syntax/json/projection.ts"
import { BENCHFLOW_FIELDS } from "./benchFlow.ts"
import type { Recorded } from "./format.ts"
import type { Kept } from "./kept.ts"
import { usualRewardKey, usualRewardPath, withRewardNamed } from "./reward.ts"
import type { Run, RunLabels, Spend, WholeTrial } from "./run.ts"
import type { Known, RunSource } from "./source.ts"
import { SPEND_FIELDS, spendOf, type TokenCounts } from "./spend.ts"

const outcome = {
  verifier_result: true,
  exception_info: { fields: { exception_type: true } },
  ...SPEND_FIELDS,
} as const

/** The part of a trial's config that says whether its steps share a session. */
export const RESUMING: Projection = { fields: { agent: { fields: { resume_trajectory: true } } } }

/** The parts of a trial's result.json that are read. `config` can hold keys, so only one flag of it is built. */
export const TRIAL_RESULT: Projection = {
  fields: {
    n_total_trials: true,
    stats: { fields: { evals: true } },
    id: true,
    config: RESUMING,
    task_name: true,
    trial_name: true,
    source: true,
    task_checksum: true,
    agent_info: { fields: { name: true, model_info: { fields: { name: true } } } },
    environment_setup: { fields: { started_at: true } },
    agent_setup: { fields: { started_at: true } },
    ...outcome,
    ...BENCHFLOW_FIELDS,
    step_results: { each: { fields: { step_name: true, ...outcome } } },
  },
}

/** The name in a trial's config.json or result.json. A job's has none. */
export const trialNameIn = (record: unknown): string | undefined => usable(valueAt(record, "trial_name"))

const TASK_PLACE = { task: { fields: { path: true, name: true } } } as const

/** The parts of a trial's config.json or result.json that say which task it ran. */
export const TRIAL_TASK: Projection = { fields: { ...TASK_PLACE, task_name: true, config: { fields: TASK_PLACE } } }

/** Stands for the task that a trial's config names, by its folder or its package. */
export const taskPlaceIn = (config: unknown): string | undefined => {
  const parts = ["path", "name"].map((key) => usable(valueAt(config, "task", key)))
  return parts.some(Boolean) ? JSON.stringify(parts) : undefined
}

/** Tells a trial's result.json from a job's, and from any other file of that name. */
export const isTrialResult = (result: unknown): boolean =>
  isObject(result) && (usable(result.trial_name) ?? usable(result.task_name)) !== undefined

/** The trials that a job's result.json counts. It names those that have ended in a reward or an exception. */
export interface JobRoll {
  readonly id: string | undefined
  readonly counted: number
  readonly named: ReadonlySet<string>
}

const valuesOf = (value: unknown): Array<unknown> => (isObject(value) ? Object.values(value) : [])

/** There is none in any other file. */
export const rollOf = (result: unknown): JobRoll | undefined => {
  const counted = valueAt(result, "n_total_trials")
  if (typeof counted !== "number" || !Number.isSafeInteger(counted)) return undefined
  const lists = valuesOf(valueAt(result, "stats", "evals")).flatMap((group) =>
    [...valuesOf(valueAt(group, "reward_stats")), valueAt(group, "exception_stats")].flatMap(valuesOf),
  )
  const named = new Set(lists.flat().flatMap((name) => usable(name) ?? []))
  return { id: usable(valueAt(result, "id")), counted, named }
}

const stepResults = (result: unknown): ReadonlyArray<unknown> => {
  const steps = valueAt(result, "step_results")
  return isArray(steps) ? steps : []
}

/** The steps that a multi-step trial began, in their order. */
export const stepNames = (result: unknown): Array<string> =>
  stepResults(result).flatMap((step) => usable(valueAt(step, "step_name")) ?? [])

/** Whether a trial, or a step of it, has a reward under the name `reward`. */
export const namesReward = (result: unknown): boolean =>
  [result, ...stepResults(result)].some((part) => valueAt(part, "verifier_result", "rewards", "reward") !== undefined)

/** What a trace says about itself. */
export interface TraceHeader extends Recorded {
  readonly format: string
  readonly id: string | undefined
  readonly agent: string | undefined
  readonly model: string | undefined
  readonly job?: string | undefined
  readonly kept?: Kept | undefined
  readonly tokens?: TokenCounts | undefined
}

/** The part of a result that is about this source: for a step of a multi-step trial, that step's own. */
const outcomeOf = ({ trial }: RunSource, result: JsonObject | undefined): unknown =>
  trial?.step === undefined ? result : stepResults(result).find((step) => valueAt(step, "step_name") === trial.step)

const NUMBER = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i

const rewardFrom = (value: unknown): number | undefined => {
  const number = typeof value === "boolean" || (typeof value === "string" && NUMBER.test(value)) ? Number(value) : value
  return typeof number === "number" && Number.isFinite(number) ? number : undefined
}

/** The reward in a `verifier_result`, with the paths that were tried and what each holds. */
const rewardIn = (verifier: unknown, rewardPath: string | ReadonlyArray<string> | undefined) => {
  const paths = [rewardPath ?? usualRewardPath(verifier)].flat()
  const rewards = paths.map((path) => atPath(verifier, path) ?? undefined)
  return { paths, rewards, reward: rewards.map(rewardFrom).find((reward) => reward !== undefined) ?? null }
}

/** The type of the exception in a result, or in a step of one, as it was recorded. */
export const exceptionOf = (part: unknown) => usable(valueAt(part, "exception_info", "exception_type"))

/** The stage of its set-up that a trial never got past. Harbor writes `null` for the stages that did not begin. */
const stageStoppedIn = (result: JsonObject): string | undefined =>
  result.agent_execution === null && !result.verifier_result && stepResults(result).length === 0
    ? ["agent_setup", "environment_setup"].find((stage) => isObject(result[stage]))
    : usable(result.stopped_in)

const verifierOf = ({ trial }: RunSource, part: unknown): unknown =>
  trial?.namesReward ? withRewardNamed(valueAt(part, "verifier_result")) : valueAt(part, "verifier_result")

const endedUnverified = (step: unknown): boolean => Boolean(exceptionOf(step)) && !valueAt(step, "verifier_result")

/**
 * Harbor joins the rewards of a trial's steps into the trial's own, and leaves their exceptions with the steps. A step
 * that crashed unverified ends the trial and is left out of that mean, which is then no reward of the whole.
 */
const wholeTrialOf = (source: RunSource, result: JsonObject): JsonObject => ({
  id: hexOf(digestOfValue([source.job, source.trial?.name, result])).slice(0, 16),
  [stepResults(result).some(endedUnverified) ? "partial_result" : "verifier_result"]: verifierOf(source, result),
  exception_info: { exception_type: [result, ...stepResults(result)].map(exceptionOf).find(Boolean) },
})

const endOf = (trial: JsonObject, rewardPath: string | ReadonlyArray<string> | undefined): WholeTrial => {
  const partial_reward = rewardIn(trial.partial_result, rewardPath).reward
  return {
    id: String(trial.id),
    reward: rewardIn(trial.verifier_result, rewardPath).reward,
    exception: maskLabel(exceptionOf(trial) ?? null),
    ...(partial_reward !== null && { partial_reward }),
  }
}

/** What a source took. Harbor times only the whole trial, so a step lasts until the next begins, and they add up to it. */
const spentBy = (own: unknown, result: JsonObject): Spend | undefined => {
  if (own === result || !isObject(own)) return spendOf(own)
  const startOf = (step: unknown) => valueAt(step, "agent_execution", "started_at")
  const begun = stepResults(result).filter((step, at) => at === 0 || startOf(step))
  const at = begun.indexOf(own)
  if (at < 0) return spendOf(own)
  const started_at = at === 0 ? result.started_at : startOf(own)
  return spendOf({ started_at, finished_at: startOf(begun[at + 1]) ?? result.finished_at, ...own })
}

const oddReward = (file: string, path: string, value: unknown): Finding => ({
  id: "trace.reward",
  severity: "warning",
  message: `The reward ${maskSecrets(JSON.stringify(value)).slice(0, 40)} is no number, so it is unknown.`,
  place: { file, json_path: `$.verifier_result.${maskSecrets(path)}` },
  repair: "Write a number, true or false, or point `reward.path` in the settings at one.",
})

const LOST_RESULT = "trace.lost_result"

/** Whether a run's Harbor trial has no result.json. */
export const hasLostResult = ({ findings }: Pick<Run, "findings">): boolean =>
  findings.some(({ id }) => id === LOST_RESULT)

const lostResult = (file: string): Finding => ({
  id: LOST_RESULT,
  severity: "note",
  message: "The trial has no result.json, so its agent and model are named as in its trace.",
  place: { file },
  repair: "Let the trial finish, or restore that file.",
})

/** A trial that was cut short has only its last step's trace in agent/. Read as the whole trial, it lacks the others. */
export const lostSteps = ({ kind, trial, path }: RunSource, result: unknown): Array<Finding> => {
  if (kind !== "trace" || trial?.step !== undefined || !exceptionOf(result) || stepNames(result).length < 2) return []
  const message = "The trial's result names earlier steps, whose traces are not there."
  const repair = "Restore the trial's steps/ folder."
  return [{ id: "trace.lost_steps", severity: "warning", message, place: { file: path }, repair }]
}

/** A record's own outcome, in the shape of a trial's result. */
const resultOf = ({ task, reward, rewards, exception }: Recorded): JsonObject | undefined => {
  const all = { ...rewards, ...(reward !== undefined && { reward }) }
  if (Object.keys(all).length === 0 && exception === undefined) return undefined
  // A record's sole score may measure anything, so `reward: null` keeps it from being taken for the reward.
  return {
    task_name: task,
    verifier_result: { rewards: { reward: null, ...all } },
    exception_info: { exception_type: exception },
  }
}

/** What a trial's result, or else a converted file, says of a run. It wins over the trace, whose names are free text. */
export const knownOf = (
  source: RunSource,
  given: JsonObject | undefined,
  rewardPath?: string | ReadonlyArray<string>,
  header?: TraceHeader,
): Known => {
  const kept = given === undefined ? header?.kept : undefined
  const whole = given ?? kept?.result ?? (header && resultOf(header))
  const own = given === undefined ? whole : outcomeOf(source, whole)
  const verifier_result = verifierOf(source, own)
  const { paths, rewards, reward } = rewardIn(verifier_result, rewardPath)
  const exception = exceptionOf(own) ?? exceptionOf(whole) ?? null
  // Every output takes its labels from here.
  const labels: RunLabels = {
    job: maskLabel((source.trial === undefined ? (kept?.job ?? header?.job) : undefined) ?? source.job),
    task: maskLabel(usable(whole?.task_name) ?? source.trial?.task ?? header?.task ?? null),
    agent: maskLabel(usable(valueAt(whole, "agent_info", "name")) ?? header?.agent ?? null),
    model: maskLabel(usable(valueAt(whole, "agent_info", "model_info", "name")) ?? header?.model ?? null),
    reward,
    exception: maskLabel(exception),
    has_result: whole !== undefined,
  }
  const stated = kept ? kept.spend : given && spentBy(own, given)
  const costed = header?.cost_usd === undefined ? stated : { cost_usd: header.cost_usd, ...stated }
  const spend = header?.seconds === undefined ? costed : { seconds: header.seconds, ...costed }
  const shared = kept?.trialId && { whole_trial: { id: kept.trialId, reward, exception: labels.exception } }
  if (whole === undefined) {
    const isLost = header !== undefined && (source.trial?.lostResult ?? kept?.lostResult)
    return { labels, ...shared, ...(spend && { spend }), ...(isLost && { findings: [lostResult(source.path)] }) }
  }
  const odd = labels.reward === null ? rewards.findIndex((value) => value !== undefined) : -1
  const exception_info = exception === null ? null : { exception_type: exception }
  const { task_name, agent_info } = whole
  const stopped_in = stageStoppedIn(whole)
  const name = /^\d+$/.test(labels.task ?? "") ? maskLabel(usable(whole.source)) : undefined
  const checksum = usable(whole.task_checksum)
  const whole_trial =
    given && source.trial?.step !== undefined ? wholeTrialOf(source, given) : kept?.result?.whole_trial
  const rewardKey = rewardPath === undefined && reward !== null ? usualRewardKey(verifier_result) : "reward"
  return {
    labels,
    ...(rewardKey !== "reward" && { reward_key: maskLabel(rewardKey) }),
    result: {
      task_name,
      agent_info,
      verifier_result,
      exception_info,
      ...(stopped_in && { stopped_in }),
      ...(isObject(whole_trial) && { whole_trial }),
      ...(name && { source: name, task_checksum: checksum }),
    },
    ...(name && { dataSet: { name, checksum } }),
    ...(spend && { spend }),
    ...(isObject(whole_trial) ? { whole_trial: endOf(whole_trial, rewardPath) } : shared),
    ...(odd >= 0 && { findings: [oddReward(source.trial?.result ?? source.path, paths[odd]!, rewards[odd])] }),
  }
}

const maskTexts = (value: unknown, key = ""): unknown => {
  if (typeof value === "string") return namesSecret(key) ? MASK : maskLabel(value)
  if (isArray(value)) return value.map((one) => maskTexts(one, key))
  if (!isObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([name, one]) => [maskLabel(name), maskTexts(one, name)]))
}

/** What is known of a run that cannot be seen. No rule reads its result, which goes to the journal and to shards. */
export const withMaskedResult = (known: Known): Known =>
  known.result === undefined ? known : { ...known, result: maskTexts(known.result) as JsonObject }

/** The task and run ids that NVIDIA's scripts give a trial folder, or a file named with `--trace`. */
export const idsOf = (
  { kind, path, trial }: RunSource,
  result: JsonObject | undefined,
  header: TraceHeader,
  digest: Digest,
): { readonly task_id: string; readonly run_id: string } => {
  if (trial === undefined && header.kept?.ids) return header.kept.ids
  const ownRun = header.id ?? `trace-sha256-${hexOf(digest).slice(0, 12)}`
  if (trial === undefined || (kind === "named" && basename(path) !== "trajectory.json")) {
    return { task_id: parse(path).name, run_id: ownRun }
  }
  // Masking a new name for each trial is dear, and gains nothing where the trace's path holds that name too.
  const named = usable(result?.trial_name)
  const run =
    (named === trial.name ? named : maskLabel(named)) ??
    (kind === "named" && trial.folder === "." ? ownRun : trial.name)
  return {
    task_id: maskLabel(usable(result?.task_name)) ?? (kind === "named" ? "trajectory" : trial.name),
    run_id: trial.step === undefined ? run : `${run}/${trial.step}`,
  }
}
