import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { digestOfValue } from "../../domain/base/digest.ts"
import { invalidInput } from "../../domain/base/errors.ts"
import { parseMaxUnclear } from "../../domain/base/gates.ts"
import { classified, csvColumns, unreadable } from "../../domain/classify/classified.ts"
import { ClassifyTally } from "../../domain/classify/ClassifyTally.ts"
import { checkMinKappa, kappaGate } from "../../domain/classify/kappaGate.ts"
import type { CalibrateReport, ClassifiedItem, ClassifyReport } from "../../domain/classify/reports.ts"
import type { Rubric } from "../../domain/classify/rubric.ts"
import { estimateTokens } from "../../domain/classify/usage.ts"
import { fellShort } from "../../domain/classify/summary.ts"
import { csvHeader, csvLine } from "../../domain/syntax/csv.ts"
import { TraceAccount } from "../../domain/trace/accounting.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { claim, guarded } from "../../services/outputs/guard.ts"
import type { RunChoice } from "../traces/foldRuns.ts"
import { loadRubric } from "./loadRubric.ts"
import { type Panel, type PanelOptions, openPanel } from "./panel.ts"
import { type Specimen, itemQuestion, itemsUnder, lineItems } from "./readItems.ts"

/** What `classify` and `calibrate` share. */
export interface RubricRunOptions extends PanelOptions {
  /** The rubric file. */
  readonly rubric: string
  /** Writes a CSV record for each item. */
  readonly csv?: string | undefined
  /** Writes a JSON line for each item. */
  readonly rows?: string | undefined
  /** Which results the report's `items` keeps; all unless given. Counts and files always have all. */
  readonly keep?: ((item: ClassifiedItem) => boolean) | undefined
}

export interface ClassifyOptions extends RubricRunOptions, RunChoice {
  /** JSON Lines files of items, or paths of traces. */
  readonly paths: ReadonlyArray<string>
}

export interface CalibrateOptions extends RubricRunOptions {
  /** A JSON Lines file of `{text, label}`. */
  readonly labelled: string
  /** A gate, from 0 to 1. */
  readonly minKappa?: number | undefined
  /** How many items, or with `%` what share, may have no answer; none unless given. */
  readonly maxUnclear?: number | string | undefined
}

const claimOutputs = ({ csv, rows }: RubricRunOptions) =>
  claim([
    { name: "--csv", path: csv },
    { name: "--rows", path: rows },
  ])

const askAbout = (panel: Panel, rubric: Rubric, item: Specimen) =>
  "problem" in item
    ? Effect.succeed(unreadable(item))
    : Effect.forEach(
        item.texts,
        (text, page) => panel.ask({ ...itemQuestion(rubric, text, item.guardrail), recipe: item.recipe(page) }),
        { concurrency: panel.concurrency },
      ).pipe(Effect.map((verdicts) => classified(rubric, item.name, verdicts)))

/** Asks about each item, with only a few in memory at once. The files take their names on `commit`. */
const askAll = Effect.fn("askRubric")(function* <E, R>(
  rubric: Rubric,
  options: RubricRunOptions,
  labelled: boolean,
  itemsWithin: (tokens: number) => Stream.Stream<Specimen, E, R>,
) {
  const fs = yield* Filesystem
  const panel = yield* openPanel(options)
  const draft = (path: string | undefined) => (path === undefined || options.dryRun ? Effect.undefined : fs.draft(path))
  const [csv, rows] = [yield* draft(options.csv), yield* draft(options.rows)]
  const columns = csvColumns(rubric, labelled)
  if (csv) yield* csv.write(csvHeader(columns.map(([heading]) => heading)))

  const tally = new ClassifyTally(rubric)
  const seen = new Set<string>()
  const isCopy = (item: Specimen, { label }: ClassifiedItem) =>
    labelled && "texts" in item && seen.size === seen.add(digestOfValue([item.texts, item.guardrail, label])).size
  const items: Array<ClassifiedItem> = []
  yield* itemsWithin(panel.contextTokens - estimateTokens(rubric.prompt_template)).pipe(
    // Results leave in order, so items beyond the limit on calls keep the model busy behind a slow one.
    Stream.mapEffect((specimen) => Effect.map(askAbout(panel, rubric, specimen), (item) => ({ specimen, item })), {
      concurrency: panel.concurrency * 4,
    }),
    Stream.runForEach(
      Effect.fnUntraced(function* ({ specimen, item }) {
        tally.add(item, isCopy(specimen, item))
        if (options.keep?.(item) ?? true) items.push(item)
        if (csv) yield* csv.write(csvLine(columns.map(([, cell]) => cell(item))))
        if (rows) yield* rows.write(`${JSON.stringify(item)}\n`)
      }),
    ),
  )
  yield* Effect.annotateCurrentSpan({ model: panel.model, items: tally.summary.total })
  const commit = Effect.all([csv?.commit ?? Effect.void, rows?.commit ?? Effect.void])
  return { tally, report: { ...tally.summary, usage: panel.usage(), items }, commit }
})

const noItems = (paths: ReadonlyArray<string>) =>
  invalidInput("classify.none", `There is no item in ${paths.join(", ")}.`, 'Write one {"text": "..."} on each line.')

/** Puts a rubric's question to a model, for each line of JSON Lines files and each trace under other paths. */
export const classify = Effect.fn("classify")(
  function* (options: ClassifyOptions) {
    const rubric = yield* loadRubric(options.rubric)
    yield* claimOutputs(options)
    const account = new TraceAccount()
    const { items, tracePaths } = yield* itemsUnder(rubric, options, account)
    const { report, commit } = yield* askAll(rubric, options, false, items)
    const nothing = tracePaths.length > 0 ? account.nothingFound(tracePaths) : undefined
    if (report.total === 0) return yield* nothing ?? noItems(options.paths)
    yield* commit
    const result: ClassifyReport = {
      schema: "probative.classify.v1",
      ...report,
      ...(tracePaths.length > 0 && { traces: account.traces }),
      findings: [...(nothing?.problems ?? []), ...report.findings, ...account.findings],
    }
    return result
  },
  Effect.scoped,
  guarded,
)

/** Classifies labelled lines, and measures how far the answers agree with the labels. The model never sees a label. */
export const calibrate = Effect.fn("calibrate")(
  function* (options: CalibrateOptions) {
    const { labelled: file, minKappa } = options
    yield* Effect.fromResult(checkMinKappa(minKappa))
    const maxUnclear = yield* Effect.fromResult(parseMaxUnclear(options.maxUnclear))
    const rubric = yield* loadRubric(options.rubric)
    yield* claimOutputs(options)
    const { tally, report, commit } = yield* askAll(rubric, options, true, () => lineItems(rubric, file, true))
    if (report.total === 0) return yield* noItems([file])
    yield* commit
    const { agreement } = tally
    const allowance = fellShort(report) ? undefined : maxUnclear
    const missing = allowance
      ? "The votes on them gave no answer: use more votes or a stronger model."
      : "Some were not answered: mend what the findings name, and run it again."
    const gates = minKappa === undefined ? [] : [kappaGate(minKappa, agreement, tally.unlabelled, allowance, missing)]
    const result: CalibrateReport = { schema: "probative.calibrate.v1", ...agreement, gates, ...report }
    return result
  },
  Effect.scoped,
  guarded,
)
