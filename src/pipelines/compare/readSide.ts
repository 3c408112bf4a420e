import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { canonicalJson } from "../../domain/base/values.ts"
import type { ComparedSide } from "../../domain/compare/compare.ts"
import { SideTally } from "../../domain/compare/SideTally.ts"
import { SnapshotTally } from "../../domain/coverage/analysis/SnapshotTally.ts"
import { CoverageTally } from "../../domain/coverage/measure/CoverageTally.ts"
import { BlindDetectors } from "../../domain/scan/BlindDetectors.ts"
import { RewardHints } from "../../domain/scan/RewardHints.ts"
import { scanRowOf } from "../../domain/scan/row.ts"
import type { Benchmarks } from "../../domain/trace/Benchmarks.ts"
import { isTrialled } from "../../domain/trace/outcomes.ts"
import { numbersIn } from "../../domain/trace/reward.ts"
import { type loadInputs, type MeasureOptions, measureOutcomes, observation } from "../coverage/measureRuns.ts"
import type { Gathering } from "../page/gathering.ts"
import { type Scanner, sightRuns } from "../scan/scanRuns.ts"
import { accountFor, withoutDoubtful } from "../traces/accountFor.ts"
import { foldRuns } from "../traces/foldRuns.ts"

type AuditInputs = Effect.Success<ReturnType<typeof loadInputs>>

/** Both sides have the same `benchmarks`, so that a task has one name on both. `onRun` is told of each run that is kept. */
type SideOptions = MeasureOptions & { readonly benchmarks: Benchmarks; readonly onRun: () => void }

/** What takes each outcome for a page. */
interface ToPage {
  readonly item: ReturnType<Gathering["items"]> | undefined
  readonly detector: ReturnType<Gathering["detectors"]>
}

/** The items of a side, as `coverage` counts them for a baseline. */
const measureItems = Effect.fnUntraced(function* (inputs: AuditInputs, options: SideOptions, toPage?: ToPage) {
  const { fold, reading } = yield* observation(inputs.loaded, options, { listCalls: false, withoutDigests: true })
  const { outcomes } = yield* measureOutcomes(
    inputs,
    foldRuns(fold, { ...reading, benchmarks: options.benchmarks }),
    {},
  )
  const tally = new CoverageTally(inputs.loaded)
  yield* accountFor(
    outcomes,
    options.paths,
    (runs) => Effect.sync(() => runs.forEach(({ value }) => tally.add(value.row))),
    (outcome) => {
      tally.addUnmeasured(outcome)
      toPage?.item?.(outcome)
    },
    true,
  )
  return { snapshot: tally.tasks.snapshot(), blind: [...tally.grounds().blind.values()] }
})

/** Reads one set of runs. `identities` names its runs, by whatever path they were reached, and each has the `marks` of its copies. */
export const readSide = Effect.fnUntraced(function* (
  scanner: Scanner,
  audit: AuditInputs | undefined,
  options: SideOptions,
  toPage?: ToPage,
) {
  const runs = new SideTally()
  const trials = new SnapshotTally({ settings: scanner.settings })
  const blindDetectors = new BlindDetectors(scanner.settings)
  const rewards = new RewardHints()
  const identities = new Set<string>()
  const marks: Array<ReadonlyArray<string>> = []
  const how = { keepUndecided: true, benchmarks: options.benchmarks }
  const sighted = Stream.map(sightRuns(scanner, options, how), (outcome) => {
    toPage?.detector(outcome)
    return outcome
  })
  const account = yield* accountFor(
    withoutDoubtful(sighted, () => trials.addUnseen()),
    options.paths,
    () => Effect.void,
    (outcome) => {
      if (!isTrialled(outcome)) return
      options.onRun()
      const row = scanRowOf(outcome, scanner)
      runs.add(row)
      rewards.add(
        row,
        outcome.status === "read" ? outcome.value.reward_paths : numbersIn(outcome.result?.verifier_result),
      )
      // A graded trial without a trace is known by its folder, or by just what it took.
      if (outcome.status === "without_trace" && row.reward !== null)
        marks.push([resolve(row.path), ...(row.spend.seconds ? [canonicalJson([row.task, row.spend])] : [])])
      if (outcome.status !== "read") return trials.addUnseen(row, outcome.whole_trial)
      trials.add({ ...outcome.run, items: {} })
      blindDetectors.add(outcome.run, outcome.value)
      const { real, keys = [] } = outcome.source
      identities.add([real, ...keys].join("#"))
      // A trial that is graded again may get a new id, but a steady agent does not take just as long a second time.
      const { mark = real, digest } = outcome.run
      marks.push(row.spend.seconds ? [mark, `${digest} ${row.spend.seconds}`] : [mark])
    },
    true,
  )
  const items = audit ? yield* measureItems(audit, options, toPage) : { snapshot: trials.snapshot(), blind: [] }
  const side: ComparedSide = { runs, rewards, blindDetectors, ...items }
  return { ...side, identities, marks, traces: account.traces, findings: account.findings }
})
