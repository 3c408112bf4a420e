import { relative, sep } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import {
  invalidInput,
  type PipelineError,
  problem,
  problemsOf,
  refuseAny,
  unavailable,
} from "../../domain/base/errors.ts"
import type { Finding } from "../../domain/base/finding.ts"
import { childPath, isInside } from "../../domain/base/paths.ts"
import { SETTINGS_FILES } from "../../domain/base/projectFiles.ts"
import { maskSecrets } from "../../domain/base/secrets/mask.ts"
import { worded } from "../../domain/base/worded.ts"
import { standingRuns } from "../../domain/prompts/attest/decide.ts"
import { describeForeign } from "../../domain/prompts/attest/providers.ts"
import { compactTime, RESULTS_FOLDER, type RunRecord, slugOf, withId } from "../../domain/prompts/attest/record.ts"
import type { AttestPlan, AttestReport } from "../../domain/prompts/attest/reports.ts"
import { type TagState, bindingOf, runnerArguments, UNBOUND } from "../../domain/prompts/attest/tags.ts"
import { CHECKER_VARIABLE } from "../../domain/prompts/evals/assertions.ts"
import type { EntryPoint } from "../../domain/prompts/graph.ts"
import { parseSuite } from "../../domain/prompts/suite.ts"
import { checkerFile } from "../../services/checkerFile.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { Git } from "../../services/Git.ts"
import { Programs } from "../../services/Programs.ts"
import { lastWords } from "../../services/runProgram.ts"
import { timestamp } from "../../services/timestamp.ts"
import { loadPromptTree, type PromptTree, type TreeOptions } from "../prompts/tree.ts"
import { withDeletedFailures } from "./deleted.ts"
import { appendRecord, loadHistory, loadKey } from "./history.ts"
import { readResults } from "./readResults.ts"
import { errorsIn, type CurrentSubject, snapshotOf, suiteFileOf } from "./subject.ts"
import { otherPluginsIn, staleCopiesIn } from "./copies.ts"
import { newContractsOf, otherEntryIn } from "./suiteFit.ts"
import { watchFiles } from "./watchFiles.ts"

export interface AttestOptions extends TreeOptions {
  /** Every entry point that has a suite, unless given. */
  readonly entry?: string | undefined
  /** The program that runs a suite; `promptfoo` unless given. It starts in the root. */
  readonly runner?: string | undefined
  /** A results file to record, in place of a run. */
  readonly results?: string | undefined
  /** Takes results that carry no digests. The record then says that it is not bound. */
  readonly allowUnbound?: boolean | undefined
  /** A PEM file with the private key to sign with. */
  readonly key?: string | undefined
  /** How many tests the runner runs at once. */
  readonly concurrency?: number | undefined
  /** Seconds that one suite may take. */
  readonly timeout?: number | undefined
}

/** Results dated later than this from now would outrank the runs that follow them. */
const CLOCK_SKEW_MS = 5 * 60_000

interface Job {
  readonly entry: EntryPoint
  readonly before: CurrentSubject
  readonly suite: unknown
}

type Outcome = Pick<RunRecord, "time" | "reasons" | "bound" | "results" | "providers" | "counts"> & {
  readonly failures: ReadonlyArray<Finding>
  /** Set when the provider was away, so that the run says nothing about the prompt. */
  readonly outage: string | undefined
}

const isRefused = (binding: TagState, { allowUnbound }: AttestOptions): binding is keyof typeof UNBOUND =>
  binding === "other_files" || (binding === "untagged" && !allowUnbound)

/** Left to itself, a suite takes the tools of the root's settings, which need not be those in force. */
const toolsFor = (tree: PromptTree) =>
  tree.settings.tools ?? (SETTINGS_FILES.some((name) => tree.kindOf(name) === "file") ? {} : undefined)

/** Checks every chosen entry before the first run, since runs cost time and money. */
const jobsFor = Effect.fnUntraced(function* (tree: PromptTree, options: AttestOptions) {
  const fs = yield* Filesystem
  if (options.results !== undefined && (options.entry === undefined || options.runner !== undefined)) {
    return yield* invalidInput(
      "usage",
      worded`\`--results\` needs an ENTRY, and goes without \`--runner\`.`,
      "Name the entry that was tested.",
    )
  }
  const hasSuite = (entry: EntryPoint) => tree.kindOf(suiteFileOf(entry)) === "file"
  const chosen =
    options.entry === undefined
      ? yield* fs.attempt("read", tree.root, () => tree.entries)
      : [yield* tree.resolveEntry(options.entry)]
  for (const entry of chosen) yield* fs.own(tree.root, suiteFileOf(entry))
  if (!chosen.some(hasSuite)) {
    const place = chosen[0] && { file: suiteFileOf(chosen[0]) }
    return yield* invalidInput(
      "attest.no_suite",
      "There is no suite to run.",
      "Write one with `probative prompts evals ENTRY`.",
      place,
    )
  }
  const jobs: Array<Job> = []
  for (const entry of chosen.filter(hasSuite)) {
    const before = yield* snapshotOf(tree, entry)
    yield* refuseAny(errorsIn(before.problems))
    yield* refuseAny(
      [otherEntryIn, otherPluginsIn, staleCopiesIn, newContractsOf].flatMap((check) => check(tree, entry)),
    )
    const { value } = yield* Effect.fromResult(parseSuite(tree.text(suiteFileOf(entry)), suiteFileOf(entry)))
    jobs.push({ entry, before, suite: value })
  }
  return { jobs, skipped: chosen.filter((entry) => !hasSuite(entry)) }
})

const imported = Effect.fnUntraced(function* (
  root: string,
  file: string,
  { before, suite }: Job,
  options: AttestOptions,
) {
  const fs = yield* Filesystem
  const read = yield* readResults(file, suite)
  const binding = bindingOf(read.tags, before)
  if (isRefused(binding, options)) {
    return yield* invalidInput(`attest.${binding}`, UNBOUND[binding][0], UNBOUND[binding][1], { file })
  }
  if (read.foreign.length > 0) {
    const repair = "Run the suite without `-r`, or name that provider in the suite."
    return yield* invalidInput("attest.other_provider", describeForeign(read.foreign), repair, { file })
  }
  if (read.time > (yield* Clock.currentTimeMillis) + CLOCK_SKEW_MS) {
    return yield* invalidInput(
      "attest.future",
      "The results are dated in the future.",
      "Check the clocks of both machines.",
      { file },
    )
  }
  const [top, real] = [yield* fs.realPath(root), yield* fs.realPath(file)]
  const results = { file: isInside(top, real) ? relative(top, real).replaceAll(sep, "/") : null, digest: read.digest }
  return { ...read, time: new Date(read.time).toISOString(), bound: binding === "bound", results } satisfies Outcome
})

const executed = Effect.fnUntraced(function* (tree: PromptTree, { entry, before, suite }: Job, options: AttestOptions) {
  const { root } = tree
  const [fs, programs] = [yield* (yield* Filesystem).own(root, RESULTS_FOLDER), yield* Programs]
  const { runner = "promptfoo", timeout } = options
  const time = yield* timestamp
  const file = `${RESULTS_FOLDER}/${slugOf(entry.id)}-${compactTime(time)}.json`
  yield* fs.write(childPath(root, `${RESULTS_FOLDER}/.gitignore`), "*\n")
  yield* fs.remove(childPath(root, file))

  const watch = yield* watchFiles(tree, before)
  yield* Effect.logInfo(`Running the suite of ${entry.id}`)
  const ran = yield* programs.run({
    program: /[/\\]/.test(runner) ? fs.disk.resolve(runner) : ((yield* programs.find(runner)) ?? runner),
    args: runnerArguments(
      fs.disk.resolve(childPath(root, suiteFileOf(entry))),
      fs.disk.resolve(childPath(root, file)),
      before,
      toolsFor(tree),
      options.concurrency,
    ),
    cwd: root,
    env: { [CHECKER_VARIABLE]: checkerFile() },
    timeout,
    maxOutput: 256 * 2 ** 20,
  })
  if (ran.ended === "not_started") {
    return yield* unavailable(
      "program",
      "attest.runner",
      `\`${runner}\` ${ran.how}.`,
      worded`Install promptfoo, or name an executable with \`--runner\`.`,
    )
  }
  const edited = yield* watch.edits
  const reasons = edited.length > 0 ? [`Files changed during the run: ${edited.join(", ")}.`] : []

  const read = yield* Effect.result(readResults(childPath(root, file), suite))
  // Exit 100 is promptfoo's verdict on the rows, which are read here. Any other trouble may have cut the run short.
  const crashed = ran.exitCode !== 0 && ran.exitCode !== 100
  if (crashed) reasons.push(`The runner ${ran.how}.`)
  const said = crashed || read._tag === "Failure" ? maskSecrets(lastWords(ran)).slice(0, 500) : ""
  const failures =
    said === ""
      ? []
      : [
          problem(
            "attest.runner",
            `The runner said: ${said}`,
            worded`Run it yourself with the arguments that \`--dry-run\` prints.`,
          ),
        ]
  if (read._tag === "Failure") {
    const counts = { tests: 0, rows: 0, passed: 0, failed: 0, cached: 0 }
    reasons.push("The runner left no results that can be read.")
    return {
      time,
      reasons,
      bound: false,
      results: null,
      providers: [],
      counts,
      outage: undefined,
      failures: [...failures, ...problemsOf(read.failure)],
    } satisfies Outcome
  }
  const binding = bindingOf(read.success.tags, before)
  if (isRefused(binding, options)) reasons.push(UNBOUND[binding][0])
  if (read.success.foreign.length > 0) reasons.push(describeForeign(read.success.foreign))
  return {
    ...read.success,
    time,
    reasons: [...reasons, ...read.success.reasons],
    bound: binding === "bound",
    results: { file, digest: read.success.digest },
    failures: [...failures, ...read.success.failures],
  } satisfies Outcome
})

/** The commit that the root is at. It only helps a reader of the history, so a broken repository does not stop a record. */
export const commitOf = (root: string): Effect.Effect<string | null, never, Git> =>
  Git.use((git) => git.head(root)).pipe(Effect.match({ onSuccess: (head) => head ?? null, onFailure: () => null }))

/** Runs an entry's suite, or takes its results, and adds the outcome to the history, whether it passed or not. */
export const attestPrompts = Effect.fn("attestPrompts")(function* (
  options: AttestOptions = {},
): Effect.fn.Return<AttestReport, PipelineError, Filesystem | Programs | Git> {
  const tree = yield* loadPromptTree(options)
  const { root } = tree
  const key = options.key === undefined ? undefined : yield* loadKey(options.key, "private")
  const { jobs, skipped } = yield* jobsFor(tree, options)
  const history = yield* withDeletedFailures(tree, yield* loadHistory(tree, []), [])
  const commit = yield* commitOf(root)
  const records: Array<AttestReport["records"][number]> = []
  const findings: Array<Finding> = [
    ...history.problems,
    ...skipped.map((entry) =>
      problem(
        "attest.no_suite",
        `${entry.id} has no suite, and was not run.`,
        "Write one with `probative prompts evals`.",
        { file: entry.path },
      ),
    ),
  ].map((finding) => ({ ...finding, severity: "warning" }))

  const outages: Array<string> = []
  for (const job of jobs) {
    const { problems, ...subject } = job.before
    const { time, reasons, bound, results, providers, counts, failures, outage } =
      options.results === undefined
        ? yield* executed(tree, job, options)
        : yield* imported(root, options.results, job, options)
    if (outage !== undefined) {
      outages.push(`${job.entry.id} was not tested, and nothing was recorded. ${outage}`)
      continue
    }
    // Results from a file may be old, so they rank by their own time alone.
    const supersedes = options.results === undefined ? standingRuns(history.of(job.entry.id), subject, false) : []
    const record = withId({
      schema: "probative.attestation.v1",
      entry: job.entry.id,
      time,
      passed: reasons.length === 0,
      reasons,
      bound,
      commit,
      providers,
      counts,
      results,
      supersedes: supersedes.map((run) => run.record.id),
      ...subject,
    })
    records.push(yield* appendRecord(root, record, key))
    findings.push(...problems, ...failures)
  }
  const again = "Run it again when the provider answers."
  if (outages.length === jobs.length) return yield* unavailable("program", "attest.provider", outages.join("\n"), again)
  findings.push(...outages.map((message) => problem("attest.provider", message, again)))
  const passed = outages.length === 0 && records.every(({ record }) => "passed" in record && record.passed)
  return { schema: "probative.prompt_attest.v1", passed, records, findings }
})

/** The runner's arguments for each entry, for running a suite elsewhere. Nothing is run or written. */
export const planAttestation = Effect.fn("planAttestation")(function* (
  options: AttestOptions = {},
): Effect.fn.Return<AttestPlan, PipelineError, Filesystem> {
  const tree = yield* loadPromptTree(options)
  const { jobs } = yield* jobsFor(tree, options)
  const runs = jobs.map(({ entry, before }) => ({
    entry: entry.id,
    closure: before.closure.digest,
    suite: before.suite.digest,
    args: runnerArguments(
      suiteFileOf(entry),
      `${slugOf(entry.id)}.results.json`,
      before,
      toolsFor(tree),
      options.concurrency,
    ),
  }))
  return { schema: "probative.prompt_plan.v1", runs }
})
