import { basename, dirname } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { invalidInput, problem } from "../../domain/base/errors.ts"
import { Counter, entryOf } from "../../domain/base/maps.ts"
import { childPath, echoPath } from "../../domain/base/paths.ts"
import { worded } from "../../domain/base/worded.ts"
import { shortHash } from "../../domain/coverage/measure/methods.ts"
import { isUnseen, type Outcome } from "../../domain/trace/accounting.ts"
import { placeholderFor, withSettled } from "../../domain/trace/kept.ts"
import type { TraceConversion } from "../../domain/trace/reports.ts"
import type { Run } from "../../domain/trace/run.ts"
import { isInTrial, type Unseen } from "../../domain/trace/source.ts"
import { descriptorOf } from "../../services/disk/Disk.ts"
import { makeTemporaryFolder } from "../../services/disk/temporary.ts"
import { writeWhole } from "../../services/disk/wholeFiles.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { Host } from "../../services/Host.ts"
import { claim, countAsRead, guarded } from "../../services/outputs/guard.ts"
import { builtInFold } from "../../services/traces/builtIn.ts"
import { documentOf, type Spooled, spoolInto } from "../../services/traces/spool.ts"
import { accountFor, type Read } from "./accountFor.ts"
import { foldRuns, type RunChoice } from "./foldRuns.ts"

/** Give one of `outDir`, `out` and `onText`. The last two take a single run. */
export interface ConvertTracesOptions extends RunChoice {
  /** Gets one `NAME.atif.json` for each run. It is not searched for traces. */
  readonly outDir?: string | undefined
  readonly out?: string | undefined
  /** Takes the document in pieces. */
  readonly onText?: ((text: string) => Effect.Effect<void>) | undefined
}

type Converted = Read<{ main: Spooled; simplified: number }>

/** What a file is written for: the path of its input, and the name that it would like. */
interface Wanted {
  readonly path: string
  readonly name: string
}

const fileStem = (path: string): string =>
  basename(path.replaceAll(/(?<=#.*)\//g, "_")).replace(/(\.atif)?\.(jsonl?|ndjson)(\.gz|\.zst)?(?=#|$)/i, "")

/** A placeholder takes its trial's name, so that converting the repaired trial replaces it. */
const placeholderStem = ({ status, path, labels }: Unseen): string => {
  if (status === "missing") return `${labels.job}.missing`
  const trial = path.replace(/\/agent\/trajectory\.json$/, "").replace(/\/steps\/([^/]+)$/, "-$1")
  return status === "unreadable" && trial === path ? fileStem(path) : basename(trial)
}

/** Names files after their trial or input. Those that would share a name are each marked with a hash of their path. */
const namesOf = (files: ReadonlyArray<Wanted>): Array<string> => {
  const stems = files.map(({ name }) => name.replaceAll(/[^\w.-]+/g, "-").slice(0, 150))
  const uses = new Counter()
  for (const stem of stems) uses.add(stem.toLowerCase())
  return stems.map((stem, index) => {
    const mark = uses.get(stem.toLowerCase())! > 1 ? `-${shortHash(files[index]!.path)}` : ""
    return `${stem}${mark}.atif.json`
  })
}

const inputsOf = (outcome: Outcome<unknown>): Array<string> =>
  outcome.status === "read" ? [outcome.run, ...outcome.run.parts].map(({ path }) => path) : [outcome.path]

/** A run that cannot be converted, as what its placeholder stands for. */
const unconverted = (run: Run, id: string, message: string, repair: string): Unseen => {
  const { path, job, task, agent, model, reward, exception, has_result } = run
  const finding = problem(id, message, repair, { file: path })
  return { status: "unreadable", path, finding, labels: { job, task, agent, model, reward, exception, has_result } }
}

/** Writes runs of any format as strictly valid ATIF: one file each, with subagents embedded and continuations joined. */
export const convertTraces = Effect.fn("convertTraces")(
  function* (options: ConvertTracesOptions) {
    const { paths, where, config, outDir, out, onText } = options
    if ([outDir, out, onText].filter(Boolean).length !== 1) {
      return yield* invalidInput(
        "usage",
        "The output needs exactly one place.",
        worded`Pass either --out or --out-dir.`,
      )
    }
    const fs = yield* Filesystem
    yield* claim([{ name: "--out", path: out, writes: "an ATIF trace" }])
    // Beside the output there is room for it, which a temporary folder held in memory may lack.
    const beside =
      outDir ??
      (out && descriptorOf(out) === undefined && (yield* fs.stat(out))?.kind !== "other"
        ? dirname(out)
        : (yield* Host).temporaryFolder())
    const scratch = yield* Effect.acquireRelease(
      fs.attempt("write", beside, (disk) => makeTemporaryFolder(disk, beside)),
      (folder) => Effect.ignore(fs.remove(folder)),
    )

    const runs: Array<Converted> = []
    const inputs = [...paths]
    const unseen = new Map<string, { readonly outcome: Unseen; count: number }>()
    const noted = (outcome: Outcome<Converted["value"]>) => {
      if (isUnseen(outcome)) entryOf(unseen, outcome.path, () => ({ outcome, count: 0 })).count++
      return outcome
    }
    // To a gate, a task's run that may belong is unknown, so it must not vanish here.
    const orLeftOut = (outcome: Outcome<Converted["value"]>): typeof outcome => {
      if (outcome.status !== "read" || !outcome.mayNotBelong) return outcome
      const { run, source } = outcome
      const why = worded`It lacks a label that --where tests, so it may belong.`
      if (isInTrial(run, source) || run.task !== null) noted(unconverted(run, "where", why, "See its result.json."))
      return { status: "excluded", path: run.path }
    }
    const choice = { paths, where, config, skip: outDir ? [outDir] : [], keepUndecided: outDir !== undefined }
    const fold = builtInFold("spool", (folder: string) => spoolInto(fs.disk, folder), scratch)
    const outcomes = foldRuns(fold, choice).pipe(
      Stream.map((outcome) => (inputs.push(...inputsOf(outcome)), noted(orLeftOut(outcome)))),
    )
    const { traces, findings } = yield* accountFor(outcomes, paths, (batch) =>
      Effect.sync(() => batch.forEach((run) => runs.push(run))),
    )
    const count = runs.length + traces.unreadable.length + traces.without_trace + traces.missing
    if (!outDir && runs.length > 0 && count > 1) {
      return yield* invalidInput("usage", `There are ${count} runs, and room for one.`, worded`Pass --out-dir.`)
    }

    const gaps = outDir ? [...unseen.values()] : []
    const wanted = [
      ...runs.map(({ run, source }) => ({ path: run.path, name: source.trial ? run.run_id : fileStem(run.path) })),
      ...gaps.map(({ outcome }) => ({ path: outcome.path, name: placeholderStem(outcome) })),
    ]
    const targets = outDir ? namesOf(wanted).map((name) => childPath(echoPath(outDir), name)) : [out]
    if (outDir) yield* claim(targets.map((path) => ({ name: "--out-dir", path, writes: "an ATIF trace" })))
    yield* countAsRead(inputs)

    const files = yield* Effect.forEach(
      runs,
      Effect.fnUntraced(function* ({ run, value }, index) {
        const main = { ...value.main, header: withSettled(value.main.header, run) }
        const [target, pieces] = [targets[index], documentOf(fs.disk, main)]
        if (target) yield* fs.attempt("write", target, (disk) => writeWhole(disk, target, pieces))
        else for (const piece of pieces) yield* onText!(piece)
        yield* Effect.yieldNow
        return { trace: run.path, format: run.format, out: target ?? null, simplified_steps: value.simplified }
      }),
    )
    const placeholders = yield* Effect.forEach(gaps, (gap, index) => {
      const target = targets[runs.length + index]!
      const text = `${JSON.stringify(placeholderFor(gap.outcome, gap.count))}\n`
      const written = fs.attempt("write", target, (disk) => writeWhole(disk, target, [text]))
      return Effect.as(written, { trace: gap.outcome.path, out: target })
    })
    return {
      schema: "probative.trace_convert.v1",
      traces,
      files,
      placeholders,
      findings,
    } satisfies TraceConversion as TraceConversion
  },
  Effect.scoped,
  guarded,
)
