import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { namesCalls } from "../../domain/scan/BlindDetectors.ts"
import { scanFold, type Sighting } from "../../domain/scan/fold.ts"
import { type ScanRow, scanRowOf } from "../../domain/scan/row.ts"
import { isTrialled } from "../../domain/trace/outcomes.ts"
import { builtInFold } from "../../services/traces/builtIn.ts"
import { loadSettings, type SettingsChoice } from "../base/loadSettings.ts"
import { detectorRules, loadDetectors } from "../criteria/loadDetectors.ts"
import { foldRuns, type FoldRunsOptions, type RunChoice } from "../traces/foldRuns.ts"

export interface ScanRunsOptions extends RunChoice {
  /** Reads every trace again, whatever its size and times say. */
  readonly rehash?: boolean | undefined
}

/** Raise it when `scanFold` would give something else for the same run and rules. */
export const SCAN_VERSION = 22

/** Loads the settings and the detectors. `fold` and `reading` go to `foldRuns`, and its outcomes to `scanRowOf`. */
export const loadScanner = Effect.fnUntraced(function* (choice: SettingsChoice) {
  const loaded = yield* loadSettings(choice)
  const detectors = yield* loadDetectors(loaded)
  const naming = detectors.flatMap((detector, at) => (namesCalls(detector, loaded.settings) ? at : []))
  const groupings = detectors.flatMap(({ group_by }, at) => (group_by ? [[at, group_by] as const] : []))
  const rules = { ...detectorRules(detectors, loaded.settings), naming, groupings }
  const reading = {
    stage: { name: "scan", version: SCAN_VERSION },
    withTests: true,
    reward: loaded.settings.reward ?? {},
    worthKeeping: ({ timedOut }) => timedOut === undefined,
  } satisfies Omit<FoldRunsOptions<Sighting>, "paths">
  return { ...loaded, detectors, passMark: rules.passMark, fold: builtInFold("scan", scanFold, rules), reading }
})
export type Scanner = Effect.Success<ReturnType<typeof loadScanner>>

/** An outcome for every input under the paths. `keepUndecided` is for a gate, as in `foldRuns`. */
export const sightRuns = (
  { fold, reading }: Scanner,
  { paths, where, rehash }: ScanRunsOptions,
  how: Pick<FoldRunsOptions, "keepUndecided" | "read" | "benchmarks"> = {},
) => foldRuns(fold, { ...reading, paths, where, rehash, ...how })

/** A row for every run, and for every trial that could not be seen, as soon as it is ready. */
export const scanRows = (options: ScanRunsOptions) =>
  Stream.unwrap(
    Effect.map(loadScanner(options), (scanner) =>
      sightRuns(scanner, options).pipe(
        Stream.filter(isTrialled),
        Stream.map((outcome): ScanRow => scanRowOf(outcome, scanner)),
      ),
    ),
  )
