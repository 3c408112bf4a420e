import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { invalidInput } from "../../domain/base/errors.ts"
import { type Finding, FindingDigest } from "../../domain/base/finding.ts"
import { allowedOf, jointVerdict, parseMaxUnclear, verdictOf } from "../../domain/base/gates.ts"
import { entryOf, valuesByKey } from "../../domain/base/maps.ts"
import { OPENINGS } from "../../domain/base/ownReports.ts"
import { didYouMean } from "../../domain/base/similar.ts"
import { noErrorIn } from "../../domain/base/Summary.ts"
import { worded } from "../../domain/base/worded.ts"
import { timeoutFinding } from "../../domain/matcher/timeoutFinding.ts"
import type { Detailed } from "../../domain/page/model.ts"
import { BlindDetectors } from "../../domain/scan/BlindDetectors.ts"
import { DetectorTally } from "../../domain/scan/DetectorTally.ts"
import { FailureTally } from "../../domain/scan/FailureTally.ts"
import type { Sighting } from "../../domain/scan/fold.ts"
import { OutcomeTally } from "../../domain/scan/OutcomeTally.ts"
import { type Grouped, ranked } from "../../domain/scan/ranking.ts"
import { SCAN_REPORT_SCHEMA, type ScanReport } from "../../domain/scan/report.ts"
import { RewardHints } from "../../domain/scan/RewardHints.ts"
import { scanRowOf } from "../../domain/scan/row.ts"
import { ScanGates } from "../../domain/scan/ScanGates.ts"
import { type Outcome, unseenCount } from "../../domain/trace/accounting.ts"
import { isTrialled, trialLabelsOf } from "../../domain/trace/outcomes.ts"
import { numbersIn } from "../../domain/trace/reward.ts"
import { groupKey, groupLabels, type LabelKey } from "../../domain/trace/selection.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { claim, guarded } from "../../services/outputs/guard.ts"
import { groupGuard } from "../../services/traces/trialLimit.ts"
import type { SettingsChoice } from "../base/loadSettings.ts"
import { type DetailChoice, gatheringFor } from "../page/gathering.ts"
import { accountFor } from "../traces/accountFor.ts"
import { loadScanner, type Scanner, type ScanRunsOptions, sightRuns } from "./scanRuns.ts"

/** What to make of scanned runs. */
export interface ScanReportOptions extends SettingsChoice {
  /** Also ranks the groups of runs that share these labels. */
  readonly by?: ReadonlyArray<LabelKey> | undefined
  /** Adds a gate that no run may set off a detector of this severity, or of a worse one. */
  readonly failOn?: Finding["severity"] | undefined
  /** How many unknown runs a gate may pass over, such as `2` or `"1%"`; none unless given. */
  readonly maxUnclear?: number | string | undefined
  /** Unreadable inputs are listed, but do not fail the result by themselves. To a gate they are still unknown runs. */
  readonly allowUnreadable?: boolean | undefined
  /** A detector of which to keep 50 examples, and not 3. */
  readonly explain?: string | undefined
  /** Writes one JSON line for each run, and each trial that cannot be seen, here. */
  readonly rows?: string | undefined
  /** Adds `detail`, which `scanHtml` shows. With `excerpts` it holds masked text of the traces. */
  readonly detail?: DetailChoice | undefined
}

export interface ScanOptions extends ScanRunsOptions, ScanReportOptions {}

/** Scanned runs, wherever they come from. */
interface Sighted<E, R> {
  readonly outcomes: Stream.Stream<Outcome<Sighting>, E, R>
  readonly paths: ReadonlyArray<string>
  readonly where: ReadonlyArray<string> | undefined
}

const checkOptions = Effect.fnUntraced(function* (options: ScanReportOptions, scanner: Scanner, gates: ScanGates) {
  const { explain, maxUnclear } = options
  const ids = scanner.detectors.map(({ id }) => id)
  if (explain !== undefined && !ids.includes(explain)) {
    const repair = didYouMean(explain, ids) ?? `Name one of ${ids.join(", ")}.`
    return yield* invalidInput("usage", worded`--explain ${explain}: no such detector is on.`, repair)
  }
  if (maxUnclear !== undefined && !gates.isOn)
    return yield* invalidInput("usage", worded`--max-unclear is for a gate.`, worded`Add --fail-on.`)
  return yield* Effect.fromResult(parseMaxUnclear(maxUnclear))
})

/** Makes the report on scanned runs, and writes its rows. The options are checked before any run is read. */
export const reportScan = Effect.fn("scan")(
  function* <E, R, E2, R2>(
    options: ScanReportOptions,
    sight: (scanner: Scanner, keepUndecided: boolean) => Effect.Effect<Sighted<E, R>, E2, R2>,
  ) {
    const { by = [], rows } = options
    yield* claim([{ name: "--rows", path: rows, opening: OPENINGS.rows }])
    const scanner = yield* loadScanner(options)
    const limits = scanner.settings.limits?.detectors ?? {}
    const gating = new ScanGates(scanner.detectors, limits, options.failOn)
    const maxUnclear = yield* checkOptions(options, scanner, gating)
    const { outcomes, paths, where } = yield* sight(scanner, gating.isOn)
    const rowFile = rows === undefined ? undefined : yield* (yield* Filesystem).draft(rows)

    const gathering = yield* gatheringFor(options.detail)
    const addToPage = gathering?.detectors(scanner, { paths, where, by, failOn: options.failOn })
    const all = new OutcomeTally()
    const groups = new Map<string, Grouped>()
    const failures = new FailureTally(scanner.detectors)
    const detectors = new DetectorTally(scanner.detectors, limits, options.explain)
    const rewards = new RewardHints()
    const blind = new BlindDetectors(scanner.settings)
    const timeouts = new FindingDigest()
    const lines: Array<string> = []
    const guardGroups = groupGuard()
    const add = (outcome: Outcome<Sighting>): void => {
      if (!isTrialled(outcome)) return
      const row = scanRowOf(outcome, scanner)
      for (const tally of [all, failures, detectors]) tally.add(row)
      gating.add(row, outcome.status === "read" ? undefined : outcome)
      if (by.length > 0) {
        const labels = trialLabelsOf(outcome)
        const make = () => ({ labels: groupLabels(labels, by), tally: new OutcomeTally() })
        entryOf(groups, groupKey(labels, by), make).tally.add(row)
        guardGroups(groups.size)
      }
      if (rowFile) lines.push(`${JSON.stringify(row)}\n`)
      if (outcome.status !== "read") return rewards.add(row, numbersIn(outcome.result?.verifier_result))
      rewards.add(row, outcome.value.reward_paths)
      blind.add(outcome.run, outcome.value)
      for (const pattern of outcome.value.timedOut ?? []) timeouts.add(timeoutFinding(pattern, row.path))
    }
    const chosen = Stream.map(outcomes, (outcome): Outcome<Sighting> => {
      addToPage?.(outcome)
      if (outcome.status !== "read" || !outcome.mayNotBelong) return outcome
      gating.addPossible(scanRowOf(outcome, scanner))
      return { status: "excluded", path: outcome.run.path }
    })
    const writeRows = () => rowFile?.write(lines.splice(0).join("")) ?? Effect.void
    const account = yield* accountFor(chosen, paths, writeRows, add, true)
    if (rowFile) yield* rowFile.commit

    const { traces } = account
    const gates = gating.gates(maxUnclear, blind.among(scanner.detectors))
    gathering?.table.doubt("detector", blind.among(scanner.detectors))
    const unchecked = timeouts.list("runs")
    // An allowance that has room for every damaged input need not be given a second time.
    const hasRoom = traces.unreadable.length <= allowedOf(maxUnclear, traces.measured + unseenCount(traces))
    const isWhole = noErrorIn(unchecked) && (options.allowUnreadable === true || hasRoom)
    const report: Detailed<ScanReport> = {
      schema: SCAN_REPORT_SCHEMA,
      ...jointVerdict([...gates, verdictOf(isWhole || "inconclusive")]),
      traces,
      outcomes: all.totals(all.usualTries()),
      groups: ranked(valuesByKey(groups)),
      ...failures.totals(all.passes),
      ...detectors.totals(),
      gates,
      findings: [...unchecked, ...rewards.findings(scanner.settings.reward), ...account.findings],
      ...(gathering && (yield* gathering.finish)),
    }
    return report
  },
  Effect.scoped,
  guarded,
)

/** Says how the runs under the paths went, what they took, why they failed, and what the detectors saw in them. */
export const scan = (options: ScanOptions) =>
  reportScan(options, (scanner, keepUndecided) => {
    // Only rows and labels hold the digests.
    const read = { unhashed: (options.rows ?? options.detail?.labelled) === undefined }
    const { paths, where } = options
    return Effect.succeed({ outcomes: sightRuns(scanner, options, { keepUndecided, read }), paths, where })
  })
