import * as Effect from "effect/Effect"
import { Counter, entryOf, valuesByKey } from "../../domain/base/maps.ts"
import type { Outcome } from "../../domain/trace/accounting.ts"
import { type CommandCounts, CommandTally } from "../../domain/trace/commandCounts.ts"
import { isTrialled, trialLabelsOf } from "../../domain/trace/outcomes.ts"
import type { FileStats, TraceStats } from "../../domain/trace/reports.ts"
import type { RunLabels } from "../../domain/trace/run.ts"
import { groupKey, groupLabels, type LabelKey } from "../../domain/trace/selection.ts"
import { type RunCounts, statsFold } from "../../domain/trace/stats.ts"
import { fileStats, StatsTally } from "../../domain/trace/StatsTally.ts"
import { builtInFold } from "../../services/traces/builtIn.ts"
import { groupGuard } from "../../services/traces/trialLimit.ts"
import { loadSettings } from "../base/loadSettings.ts"
import { accountFor } from "./accountFor.ts"
import { foldRuns, type RunChoice } from "./foldRuns.ts"

export interface TraceStatsOptions extends RunChoice {
  readonly by?: ReadonlyArray<LabelKey> | undefined
  /** Counts and lists each file alone: no reference is followed, and copied calls count again. */
  readonly perFile?: boolean | undefined
  /** Also counts the commands inside shell calls. */
  readonly commands?: boolean | undefined
}

/** Counts runs, steps, calls and tokens. */
export const traceStats = Effect.fn("traceStats")(function* ({
  paths,
  where,
  config,
  by = [],
  perFile = false,
  commands = false,
}: TraceStatsOptions) {
  const all = new StatsTally()
  const shell = new CommandTally()
  const formats = new Counter()
  const groups = new Map<string, { labels: Record<string, string>; tally: StatsTally }>()
  const files: Array<FileStats> = []
  const { reward = {} } = (yield* loadSettings({ config })).settings
  const guardGroups = groupGuard()
  const talliesOf = (labels: RunLabels): Array<StatsTally> => {
    if (by.length === 0) return [all]
    const make = () => ({ labels: groupLabels(labels, by), tally: new StatsTally() })
    return [all, entryOf(groups, groupKey(labels, by), make).tally]
  }
  const add = (outcome: Outcome<readonly [RunCounts, CommandCounts | null]>): void => {
    if (!isTrialled(outcome)) return
    const tallies = talliesOf(trialLabelsOf(outcome))
    guardGroups(groups.size)
    for (const tally of tallies) tally.addOutcome(outcome, reward.pass)
    if (outcome.status !== "read") return
    const { run, value } = outcome
    const [counts, commandCounts] = value
    for (const tally of tallies) tally.add(run, counts)
    if (commandCounts !== null) shell.add(commandCounts)
    formats.add(run.format)
    if (perFile) files.push(fileStats(run, counts))
  }
  const outcomes = foldRuns(builtInFold("stats", statsFold, { commands }), { paths, where, reward, read: { perFile } })
  const { traces, findings } = yield* accountFor(outcomes, paths, () => Effect.void, add, true)
  return {
    schema: "probative.trace_stats.v1",
    traces,
    ...all.totals(),
    formats: formats.toRecord(),
    groups: valuesByKey(groups).map(({ labels, tally }) => ({ labels, run_count: tally.runs, ...tally.totals() })),
    ...(commands ? shell.totals() : undefined),
    ...(perFile ? { files } : undefined),
    findings,
  } satisfies TraceStats as TraceStats
})
