import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { invalidInput } from "../../domain/base/errors.ts"
import { OPENINGS } from "../../domain/base/ownReports.ts"
import { worded } from "../../domain/base/worded.ts"
import { callFold } from "../../domain/scan/callFold.ts"
import { scanFold } from "../../domain/scan/fold.ts"
import { scanRowOf } from "../../domain/scan/row.ts"
import {
  type CallTableRow,
  callTableRows,
  type RunTableRow,
  runTableRow,
  type TableFormat,
  tableWriter,
  type TraceTable,
} from "../../domain/scan/table.ts"
import type { Outcome } from "../../domain/trace/accounting.ts"
import { isTrialled } from "../../domain/trace/outcomes.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { claim, guarded } from "../../services/outputs/guard.ts"
import { builtInFold } from "../../services/traces/builtIn.ts"
import { loadSettings } from "../base/loadSettings.ts"
import { detectorRules } from "../criteria/loadDetectors.ts"
import { accountFor } from "../traces/accountFor.ts"
import { foldRuns, type RunChoice } from "../traces/foldRuns.ts"
import { fetched, foldShelved } from "../traces/foldShelved.ts"

export interface TraceTableOptions extends RunChoice {
  /** A row for each call, in place of one for each run. */
  readonly calls?: boolean | undefined
  /** Unless given, JSON Lines for an `out` that ends in `.jsonl`, `.ndjson` or `.json`, and otherwise CSV. */
  readonly format?: TableFormat | undefined
  readonly out?: string | undefined
  /** Without `out`, it gets the table's text, piece by piece. */
  readonly onText?: ((text: string) => Effect.Effect<void>) | undefined
}

/** An outcome for every input, with the rows that it gives. */
type WithRows<Row> = Outcome<unknown> & { readonly rows: ReadonlyArray<Row> }

const runsWithRows = (options: RunChoice) =>
  Stream.unwrap(
    Effect.map(loadSettings(options), ({ settings }) => {
      const rules = detectorRules([], settings)
      const reading = {
        paths: options.paths,
        where: options.where,
        reward: settings.reward ?? {},
        withTests: true,
        read: { unhashed: true },
      }
      return Stream.map(foldRuns(builtInFold("scan", scanFold, rules), reading), (outcome): WithRows<RunTableRow> => ({
        ...outcome,
        rows: isTrialled(outcome) ? [runTableRow(scanRowOf(outcome, { detectors: [], passMark: rules.passMark }))] : [],
      }))
    }),
  )

const callsWithRows = (options: RunChoice) =>
  Stream.unwrap(
    Effect.map(loadSettings(options), ({ settings: { reward = {} } }) => {
      const reading = { paths: options.paths, where: options.where, reward }
      const outcomes = fetched(Stream.unwrap(foldShelved("calls", callFold, null, reading)))
      return Stream.map(outcomes, (outcome): WithRows<CallTableRow> => ({
        ...outcome,
        rows: outcome.status === "read" ? callTableRows(outcome.run, outcome.value, reward.pass) : [],
      }))
    }),
  )

/** A flat row for every run, and for every trial that could not be seen, as soon as it is ready. */
export const tableOfRuns = (options: RunChoice) =>
  Stream.flattenIterable(Stream.map(runsWithRows(options), ({ rows }) => rows))

/** A flat row for every call of the runs that can be read. */
export const tableOfCalls = (options: RunChoice) =>
  Stream.flattenIterable(Stream.map(callsWithRows(options), ({ rows }) => rows))

/** Readers go by these endings, and could not open the file. */
const OTHER_ENDING = /\.(?:parquet|arrow|feather|xlsx?|tsv|gz|zst|zip|db|duckdb|sqlite)$/i

/** Writes runs, or their calls, as CSV or JSON Lines, while they are read. */
export const traceTable = Effect.fn("traceTable")(
  function* (options: TraceTableOptions) {
    const { out, calls = false, onText = () => Effect.void } = options
    const format = options.format ?? (/\.(?:jsonl?|ndjson)$/i.test(out ?? "") ? "jsonl" : "csv")
    if (options.format === undefined && OTHER_ENDING.test(out ?? ""))
      return yield* invalidInput(
        "usage",
        worded`--out ${out!}: the table is plain CSV or JSON Lines.`,
        "End the name in .csv or .jsonl.",
      )
    yield* claim([{ name: "--out", path: out, opening: OPENINGS.table }])
    const file = out === undefined ? undefined : yield* (yield* Filesystem).draft(out)
    const write = (text: string) => (file ? file.write(text) : onText(text))
    const { head, lines } = tableWriter(format, calls)
    type Row = RunTableRow | CallTableRow
    const waiting: Array<ReadonlyArray<Row>> = []
    let count = 0
    const { traces, findings } = yield* accountFor(
      Stream.map(
        calls ? Stream.map(callsWithRows(options), (one): WithRows<Row> => one) : runsWithRows(options),
        (outcome: WithRows<Row>) => (waiting.push(outcome.rows), outcome),
      ),
      options.paths,
      () => {
        const rows = waiting.splice(0).flat()
        if (rows.length === 0) return Effect.void
        const text = (count === 0 ? head : "") + lines(rows)
        count += rows.length
        return write(text)
      },
      undefined,
      !calls,
    )
    if (count === 0) yield* write(head)
    if (file) yield* file.commit
    return {
      schema: "probative.trace_table.v1",
      traces,
      row_count: count,
      format,
      out: out ?? null,
      findings,
    } satisfies TraceTable as TraceTable
  },
  Effect.scoped,
  guarded,
)
