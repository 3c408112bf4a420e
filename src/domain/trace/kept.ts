// What `traces convert` keeps beside a run's steps, so that a gate gives the same verdict on the converted files.
import { digestOf, hexOf } from "../base/digest.ts"
import { isObject, type JsonObject, usable, valueAt } from "../base/values.ts"
import { MARK } from "./identity.ts"
import type { Run, Spend } from "./run.ts"
import type { Unseen } from "./source.ts"

/** The key in the root's `extra`. */
export const KEPT = "probative"

export interface Kept {
  readonly job: string | undefined
  /** The trial's result in Harbor's shape, so that the settings' `reward.path` still applies. */
  readonly result: JsonObject | undefined
  readonly task: string | undefined
  /** It lay in a trial's folder, and has no result to say so. */
  readonly inTrial: boolean
  /** The trial had Harbor's config.json, and no result.json. */
  readonly lostResult: boolean
  /** Names its trial, where that held several runs or nothing else says that it was one. */
  readonly trialId: string | undefined
  readonly spend: Spend | undefined
  readonly mark: string | undefined
  readonly ids: { readonly task_id: string; readonly run_id: string } | undefined
  /** Set in a placeholder, which stands for what had no trace to convert. */
  readonly unseen:
    | {
        readonly status: Unseen["status"]
        readonly count: number
        readonly why: string
        readonly empty?: boolean
        readonly split?: boolean
      }
    | undefined
}

const SPEND_KEYS = ["cost_usd", "input_tokens", "cached_tokens", "output_tokens", "seconds", "agent_seconds"] as const

/** Reads what a converted file keeps, from its root's `extra`. */
export const keptIn = (extra: unknown): Kept | undefined => {
  const kept = valueAt(extra, KEPT)
  if (!isObject(kept)) return undefined
  const { result, spend, unseen } = kept
  const [task_id, run_id] = [usable(valueAt(kept.ids, "task_id")), usable(valueAt(kept.ids, "run_id"))]
  return {
    job: usable(kept.job),
    task: usable(kept.task),
    inTrial: kept.in_trial === true || kept.lost_result === true,
    lostResult: kept.lost_result === true,
    trialId: usable(kept.trial_id),
    result: isObject(result) ? result : undefined,
    spend: isObject(spend)
      ? Object.fromEntries(SPEND_KEYS.filter((key) => Number.isFinite(spend[key])).map((key) => [key, spend[key]]))
      : undefined,
    mark: MARK.exec(usable(kept.mark) ?? "")?.[0],
    ids: task_id && run_id ? { task_id, run_id } : undefined,
    unseen: isObject(unseen)
      ? {
          status: unseen.status === "without_trace" || unseen.status === "missing" ? unseen.status : "unreadable",
          count: Number.isSafeInteger(unseen.count) ? Math.max(1, unseen.count as number) : 1,
          why: usable(unseen.why) ?? "",
          ...(unseen.empty === true && { empty: true }),
          ...(unseen.split === true && { split: true }),
        }
      : undefined,
  }
}

/** The id may be a folder's path, which stays out of the file. */
const trialIdOf = (id: string | undefined) => id && hexOf(digestOf(id)).slice(0, 16)

/** A converted root, with what was settled once all files were read: its task's name, and its share of a trial. */
export const withSettled = (root: JsonObject, run: Run): JsonObject => {
  const kept = valueAt(root.extra, KEPT)
  if (!isObject(root.extra) || !isObject(kept)) return root
  const { task, spend } = run
  const trial_id = trialIdOf(run.whole_trial?.id)
  const result = isObject(kept.result) && kept.task !== task ? { ...kept.result, task_name: task } : kept.result
  return { ...root, extra: { ...root.extra, [KEPT]: { ...kept, task, result, spend, trial_id } } }
}

const WHY = {
  without_trace: "The trial left no trace.",
  missing: "The job's result.json counts trials that are not there.",
}

/** The ATIF document that stands for `count` inputs of which no run could be read. */
export const placeholderFor = (unseen: Unseen, count: number): JsonObject => {
  const { status, labels, spend, result, trial, whole_trial } = unseen
  const why = unseen.status === "unreadable" ? unseen.finding.message : WHY[unseen.status]
  return {
    schema_version: "ATIF-v1.8",
    agent: { name: labels.agent ?? "unknown", version: "unknown" },
    extra: {
      probative_incomplete: true,
      [KEPT]: {
        job: labels.job,
        task: labels.task,
        result,
        spend,
        trial_id: trialIdOf(whole_trial?.id ?? (status === "unreadable" ? trial?.folder : undefined)),
        unseen: {
          status,
          count,
          why,
          ...("empty" in unseen && { empty: unseen.empty }),
          ...("split" in unseen && { split: unseen.split }),
        },
      },
    },
    steps: [{ step_id: 1, source: "system", message: `This is a placeholder, and no run. ${why}` }],
  }
}
