import * as Effect from "effect/Effect"
import type * as Stream from "effect/Stream"
import { loadModule } from "../../domain/base/errors.ts"
import type { Finding } from "../../domain/base/finding.ts"
import { allowedOf, parseMaxUnclear } from "../../domain/base/gates.ts"
import { asListLine } from "../../domain/base/inert.ts"
import { OPENINGS } from "../../domain/base/ownReports.ts"
import { childPath } from "../../domain/base/paths.ts"
import { worded } from "../../domain/base/worded.ts"
import { compareSnapshots } from "../../domain/coverage/analysis/baseline.ts"
import { baselineGate, noRewardsText } from "../../domain/coverage/analysis/baselineGate.ts"
import { repeatedRuns } from "../../domain/coverage/analysis/repeatedRuns.ts"
import { unfinished } from "../../domain/classify/summary.ts"
import { allowanceOf } from "../../domain/coverage/gates/limitGates.ts"
import { NO_VERDICT, noVerdictFindings } from "../../domain/coverage/judge/noVerdict.ts"
import { coverageGates, type GateOptions } from "../../domain/coverage/gates/coverageGates.ts"
import { CoverageTally } from "../../domain/coverage/measure/CoverageTally.ts"
import type { JudgmentIndex } from "../../domain/coverage/measure/JudgmentIndex.ts"
import type { Measurement } from "../../domain/coverage/measure/measure.ts"
import { COVERAGE_REPORT_SCHEMA, type CoverageReport, type Judging } from "../../domain/coverage/measure/report.ts"
import type { Detailed } from "../../domain/page/model.ts"
import type { Outcome } from "../../domain/trace/accounting.ts"
import { FIND_REWARDS } from "../../domain/trace/reward.ts"
import type { LabelKey } from "../../domain/trace/selection.ts"
import { unreadableIn } from "../../domain/trace/summary.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { claim, guarded, updating } from "../../services/outputs/guard.ts"
import { groupGuard } from "../../services/traces/trialLimit.ts"
import type { LoadedCriteria } from "../criteria/loadCriteria.ts"
import { type DetailChoice, gatheringFor } from "../page/gathering.ts"
import { accountFor } from "../traces/accountFor.ts"
import { loadBaseline, writeBaseline } from "./baselineFiles.ts"
import { type Demands, type MeasureOptions, measureRuns } from "./measureRuns.ts"

/** What to make of measured runs. */
export interface ReportOptions extends GateOptions {
  /** Also reports each group of runs that share these labels. */
  readonly by?: ReadonlyArray<LabelKey> | undefined
  /** How many times the tasks to keep should cover each item; once unless given. */
  readonly keep?: number | undefined
  /** Writes the tasks to keep here, one a line. */
  readonly keepOut?: string | undefined
  /** An earlier result to compare with. It adds a gate. */
  readonly baseline?: string | undefined
  /** Writes this result here with every task's counts, for a later `baseline`, unless it failed against this file. */
  readonly saveBaseline?: string | undefined
  /** Unreadable inputs are listed, but do not fail the result by themselves. To a gate they are still unknown runs. */
  readonly allowUnreadable?: boolean | undefined
  /** An item whose outcomes are to be shown with their steps. */
  readonly explain?: string | undefined
  /** Adds `detail`, which `coverageHtml` shows. With `excerpts` it holds masked text of the traces. */
  readonly detail?: DetailChoice | undefined
  /** Writes NVIDIA's aggregate report here. */
  readonly out?: string | undefined
  /** Writes NVIDIA's per-trace files under this folder. */
  readonly outDir?: string | undefined
  /** Writes one JSON line per measured run here. */
  readonly rows?: string | undefined
}

export interface CoverageOptions extends MeasureOptions, ReportOptions {}

/** So that a report's size does not follow the number of traces, it has the counts of this many tasks at most. */
const SNAPSHOT_TASKS = 200

const sampledBaseline = (file: string): Finding => ({
  id: "baseline.sampled",
  severity: "note",
  message:
    "The baseline has the counts of only a sample of its tasks, so a small change is less likely to fail the gate.",
  place: { file },
  repair: worded`Make the baseline with --save-baseline.`,
})

/** Measured runs, wherever they come from. */
interface Measured<E, R> {
  readonly loaded: LoadedCriteria
  readonly judgments: JudgmentIndex
  readonly outcomes: Stream.Stream<Outcome<Measurement>, E, R>
  readonly judging: Judging | undefined
  readonly paths: ReadonlyArray<string>
  readonly where: ReadonlyArray<string> | undefined
}

/** Makes the report on measured runs, and writes its outputs. The options are checked before any run is read. */
export const reportOn = Effect.fn("coverage")(
  function* <E, R, E2, R2>(
    options: ReportOptions & Pick<MeasureOptions, "judgments" | "judge">,
    measure: (demands: Demands) => Effect.Effect<Measured<E, R>, E2, R2>,
  ) {
    const { out, outDir, rows, keepOut, saveBaseline, explain, by = [] } = options
    const fs = yield* Filesystem
    const gatesFor = yield* Effect.fromResult(coverageGates(options, by.length > 0))
    yield* claim([
      { name: "--out", path: out, opening: OPENINGS.aggregate },
      { name: "--out-dir", path: outDir, prefix: "task=" },
      { name: "--rows", path: rows, opening: OPENINGS.rows },
      { name: "--keep-out", path: keepOut },
      { name: "--save-baseline", path: saveBaseline },
    ])
    const earlier =
      options.baseline === undefined ? undefined : yield* updating("--save-baseline")(loadBaseline(options.baseline))
    // The output folder may hold traces too, so only what is written into it is left alone.
    const realOutDir = outDir && (yield* Effect.orElseSucceed(fs.realPath(outDir), () => outDir))
    const skip = [options.baseline, realOutDir && childPath(realOutDir, "task=*")].filter((path) => path !== undefined)
    const { loaded, judgments, outcomes, judging, paths, where } = yield* measure({
      listCalls: outDir !== undefined,
      skip,
      writesEarly: outDir !== undefined,
      withoutDigests: (rows ?? out ?? outDir ?? explain ?? options.detail?.labelled) === undefined,
    })

    const tally = new CoverageTally(loaded, by, options.keep, options.maxViolations !== undefined)
    const guardGroups = groupGuard(loaded.audit.items.length)
    const explaining =
      explain === undefined
        ? undefined
        : yield* (yield* loadModule(() => import("./explain.ts"))).itemExplainer(loaded, explain)
    const gathering = yield* gatheringFor(options.detail)
    const addToPage = gathering?.items(loaded, { paths, where, by })
    gathering?.table.state({ Judge: judging?.model, Baseline: options.baseline })
    const saved = gathering && typeof options.judge === "object" ? options.judge.saveTo : undefined
    gathering?.judgments(options.judgments, saved && (yield* fs.stat(saved)) ? saved : undefined)
    const rowFile = rows === undefined ? undefined : yield* fs.draft(rows)
    const reference =
      (out ?? outDir) === undefined
        ? undefined
        : yield* (yield* loadModule(() => import("./referenceOutputs.ts"))).referenceOutputs(loaded, judgments, options)

    const account = yield* accountFor(
      outcomes,
      paths,
      Effect.fnUntraced(function* (runs) {
        for (const read of runs) {
          tally.add(read.value.row)
          explaining?.add(read)
        }
        guardGroups(tally.grouping.size)
        if (rowFile) yield* rowFile.write(runs.map(({ value }) => `${JSON.stringify(value.row)}\n`).join(""))
        if (reference) yield* reference.add(runs.map(({ value }) => value))
      }),
      (outcome) => {
        tally.addUnmeasured(outcome)
        addToPage?.(outcome)
      },
    )
    if (rowFile) yield* rowFile.commit
    const written = reference ? yield* reference.finish : []

    const { traces, findings: ofTraces } = account
    const { findings: ofRuns, ...totals } = tally.finish()
    const total = tally.analysis.total()
    const maxUnclear = yield* Effect.fromResult(parseMaxUnclear(options.maxUnclear))
    const now = earlier && tally.tasks.snapshot(Infinity, (task) => Object.hasOwn(earlier.tasks, task))
    const comparison = earlier &&
      now && {
        ...compareSnapshots(options.baseline!, earlier, now, loaded).comparison,
        other_task_count: tally.tasks.countBesides(earlier),
        left_over_jobs: tally.tasks.jobsLeftOver(earlier),
        ...repeatedRuns(earlier, now),
      }
    // A baseline of 0.1.0 holds no rewards whatever its trials had, and sessions are not meant to have any.
    const noRewards =
      earlier?.version && tally.tasks.hasTrials
        ? noRewardsText(earlier.reward ? undefined : FIND_REWARDS, now?.reward ? undefined : FIND_REWARDS)
        : undefined
    // Where the other side has rewards, an allowance may still settle the gate, so its message stays.
    const advice = comparison?.pass_rate ? { repair: noRewards } : { noRewards }
    const grounds = tally.grounds()
    gathering?.table.doubt("item", grounds.blind)
    const gates = [
      ...gatesFor(grounds, total, totals.groups),
      ...(comparison
        ? [
            baselineGate(comparison, maxUnclear, {
              blind: grounds.blind.values(),
              isFiltered: traces.excluded > 0,
              ...advice,
            }),
          ]
        : []),
    ]
    const findings = [
      ...judgments.findings(traces.excluded === 0),
      ...written,
      ...ofTraces,
      ...loaded.findings,
      ...ofRuns,
      ...(earlier?.sampled ? [sampledBaseline(options.baseline!)] : []),
      ...noVerdictFindings(judging?.items ?? [], (name) => {
        const own = loaded.settings.limits?.items?.[name]?.max_unclear
        return allowedOf(own === undefined ? maxUnclear : allowanceOf(own), traces.measured)
      }),
      ...(judging ? unfinished(judging) : []),
    ]
    // An allowance that has room for every damaged input need not be given a second time.
    const hasRoom =
      traces.unreadable.length + tally.damaged <=
      allowedOf(maxUnclear, traces.found + traces.without_trace + traces.missing)
    const ofInputs = new Set([...ofTraces, ...unreadableIn(traces)])
    // A pattern that ran out of time, or a judge without a verdict, is no unreadable input: its item was not checked.
    const excused = (finding: Finding) =>
      finding.severity !== "error" ||
      (!["rules.timeout", NO_VERDICT].includes(finding.id) &&
        (options.allowUnreadable === true || (hasRoom && ofInputs.has(finding))))
    const unanswered = judging?.usage.planned === undefined && judging?.items.some((item) => item.unanswered > 0)
    const report: Detailed<CoverageReport> = {
      schema: COVERAGE_REPORT_SCHEMA,
      passed:
        traces.measured > 0 &&
        !unanswered &&
        gates.every(({ passed }) => passed) &&
        [...findings, ...unreadableIn(traces)].every(excused),
      audit: { path: loaded.path, agent: loaded.audit.agent, status: loaded.audit.status },
      traces,
      ...totals,
      items: totals.items.map((item) => {
        const line = loaded.itemLines.get(item.name)
        return line === undefined ? item : { ...item, line }
      }),
      analysis: tally.analysis.report(),
      ...(judging && { judging }),
      ...(comparison && { comparison }),
      gates,
      ...(explaining && { explanation: yield* explaining.finish }),
      ...(gathering && (yield* gathering.finish)),
      findings,
      snapshot: tally.tasks.snapshot(SNAPSHOT_TASKS),
    }
    if (keepOut !== undefined)
      yield* fs.write(keepOut, report.analysis.keep.tasks.map(({ task }) => asListLine(task)).join(""))
    if (saveBaseline !== undefined)
      findings.push(...(yield* writeBaseline(saveBaseline, report, tally.tasks.snapshot())))
    return report
  },
  Effect.scoped,
  guarded,
)

/** Measures every trace under the paths against an audit, and reports what they cover together. */
export const coverage = (options: CoverageOptions) => reportOn(options, (demands) => measureRuns(options, demands))
