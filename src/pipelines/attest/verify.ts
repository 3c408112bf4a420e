import * as Effect from "effect/Effect"
import { type PipelineError, problem } from "../../domain/base/errors.ts"
import { describeFinding, type Finding } from "../../domain/base/finding.ts"
import { parseMaxUnclear } from "../../domain/base/gates.ts"
import { once } from "../../domain/base/maps.ts"
import { childPath } from "../../domain/base/paths.ts"
import { escapeRegExp } from "../../domain/base/text.ts"
import { worded } from "../../domain/base/worded.ts"
import { attestedGate } from "../../domain/prompts/attest/attestedGate.ts"
import { changesSince, decide, HAS_CHANGED, isBelieved, NO_CHANGES } from "../../domain/prompts/attest/decide.ts"
import { lostTargets } from "../../domain/prompts/attest/lost.ts"
import { TOOLS_PATH } from "../../domain/prompts/attest/suiteTools.ts"
import { describeForeign, foreignProviders } from "../../domain/prompts/attest/providers.ts"
import { HISTORY_FOLDER, isRun, type RunRecord } from "../../domain/prompts/attest/record.ts"
import { ENTRY_STATUSES, type EntryResult, type PromptGateReport } from "../../domain/prompts/attest/reports.ts"
import type { EntryPoint } from "../../domain/prompts/graph.ts"
import type { Disk } from "../../services/disk/Disk.ts"
import { digestOfFile } from "../../services/disk/wholeFiles.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import type { Git } from "../../services/Git.ts"
import { timestamp } from "../../services/timestamp.ts"
import { loadPromptTree, type PromptTree } from "../prompts/tree.ts"
import { withDeletedFailures } from "./deleted.ts"
import { type RecordHistory, loadHistory, loadTrustedKeys, type TrustOptions } from "./history.ts"
import { loadRp1, rp1Result } from "./rp1.ts"
import { errorsIn, snapshotsOf, suiteFileOf } from "./subject.ts"
import { staleCopiesIn } from "./copies.ts"
import { newContractsOf, otherEntryIn, suiteValueOf } from "./suiteFit.ts"

export interface VerifyOptions extends TrustOptions {
  /** The version being released. Only the waivers in rp1's manifest need it. */
  readonly release?: string | undefined
  /** How many entry points, or with `%` what share, may be stale or unattested; none unless given. */
  readonly maxUnclear?: number | string | undefined
}

interface Evidence {
  readonly tree: PromptTree
  readonly history: RecordHistory
  readonly rp1: Effect.Success<ReturnType<typeof loadRp1>>
  readonly signedOnly: boolean
  readonly now: string
}

const REGROUPED = "No file of its last run was edited, but its chain now holds other files than that run covered."
const OUTDATED = "Its suite is older than its contracts."

const describeChanges = ({ changed, added, removed, line_ends_only }: EntryResult): string => {
  const how = (path: string) =>
    added.includes(path)
      ? "added"
      : removed.includes(path)
        ? "removed"
        : line_ends_only.includes(path)
          ? "only its line ends changed"
          : "changed"
  return changed.length === 0 ? "" : ` ${changed.map((path) => `${path} (${how(path)})`).join(", ")}.`
}

const blocking = (result: EntryResult): Finding => {
  const { entry, status, reason, path, changed, removed, line_ends_only } = result
  const repair =
    status === "missing"
      ? "Repair its chain or suite first."
      : reason.includes(OUTDATED)
        ? `Bring its suite up to date, then run \`probative prompts attest ${entry}\`.`
        : changed.length > 0 && changed.length === line_ends_only.length
          ? "Keep git from converting between LF and CRLF, with `* -text` or `eol=lf` in .gitattributes."
          : `Run \`probative prompts attest ${entry}\`.`
  const file =
    status === "missing" ? path : (changed.find((one) => !removed.includes(one) && one !== TOOLS_PATH) ?? path)
  return problem(`attest.${status}`, `${entry}: ${status}. ${reason}${describeChanges(result)}`, repair, { file })
}

const judge = (disk: Disk, { tree, history, rp1, signedOnly, now }: Evidence) => {
  const findings: Array<Finding> = [...history.problems, ...rp1.problems]
  const remark = (severity: Finding["severity"], ...parts: Parameters<typeof problem>) =>
    findings.push({ ...problem(...parts), severity })
  const snapshot = snapshotsOf(tree)
  const digestOfResults = once((file) => digestOfFile(disk, childPath(tree.root, file)))
  const withoutResults: Array<string> = []

  const hasOtherResults = ({ entry, results }: RunRecord): boolean => {
    if (results?.file && tree.kindOf(results.file) === "file") return digestOfResults(results.file) !== results.digest
    withoutResults.push(entry)
    return false
  }

  /** Records from before `attest` looked at providers may hold any. Most need no parsing of the suite. */
  const foreignTo = (entry: EntryPoint, { providers }: RunRecord): Array<string> => {
    const isListed = (id: string) =>
      new RegExp(`^providers:[\\s[-]+(?:id: )?"?${escapeRegExp(id)}"?\\]?$`, "m").test(tree.text(suiteFileOf(entry)))
    return providers.every(isListed) ? [] : foreignProviders(suiteValueOf(tree, entry), providers)
  }

  const fromRp1 = (id: string, chain: ReadonlyArray<string>): EntryResult | undefined => {
    const verdicts = rp1.verdicts.get(id)
    if (verdicts === undefined || history.of(id).length > 0) return undefined
    const { result, warning } = rp1Result(id, verdicts, chain, signedOnly)
    findings.push(warning)
    return result
  }

  const fromHistory = (entry: EntryPoint): EntryResult => {
    const records = history.of(entry.id)
    const subject = snapshot(entry, records.findLast((stored) => isBelieved(stored, signedOnly))?.record)
    const chain = tree.closure(entry.path)
    const problems = [...subject.problems, ...lostTargets(chain.unresolved, records)]
    for (const finding of problems) findings.push(finding)
    const { status, reason, basis, since, failedBefore } = decide(records, subject, signedOnly, now)
    const run = basis && isRun(basis.record) ? basis.record : undefined
    const changes = since
      ? changesSince(since, subject, (path) => (path === TOOLS_PATH ? undefined : tree.bytes(path)))
      : NO_CHANGES
    const isRegrouped =
      status === "stale" &&
      !changes.changed.includes(TOOLS_PATH) &&
      changes.changed.every(
        (path) => changes.added.includes(path) || (changes.removed.includes(path) && tree.kindOf(path) === "file"),
      )
    const result: EntryResult = fromRp1(entry.id, chain.files) ?? {
      entry: entry.id,
      path: entry.path,
      status,
      reason: isRegrouped ? reason.replace(HAS_CHANGED, REGROUPED) : reason,
      ...changes,
      ...(failedBefore ? { failed_before: failedBefore } : {}),
      record: basis
        ? {
            file: basis.place.file,
            format: "probative",
            time: basis.record.time,
            bound: run?.bound ?? true,
            signature: basis.signature,
          }
        : null,
    }
    const [broken] = errorsIn(problems)
    if (broken)
      return {
        ...result,
        status: "missing",
        reason: `Its files are not all sound: ${describeFinding({ ...broken, repair: "" }).trim()}`,
      }
    if (result.record?.format === "rp1" || status === "waived" || status === "failed") return result
    // A copy may have taken the id, so that an edit to the original changes no file that is hashed.
    const hasNamesake = tree.catalog.named(entry.name).length > 1
    const [other] = [...otherEntryIn(tree, entry), ...(hasNamesake ? staleCopiesIn(tree, entry) : [])]
    if (other && status !== "stale") return { ...result, status: "missing", reason: other.message }
    if (other) findings.push({ ...other, severity: "warning" })
    const outdated = newContractsOf(tree, entry)
    for (const finding of outdated) findings.push({ ...finding, severity: "warning" })
    if (outdated.length > 0) {
      return status === "current"
        ? { ...result, status: "stale", reason: OUTDATED }
        : { ...result, reason: `${OUTDATED} ${result.reason}` }
    }
    if (status !== "current" || run === undefined) return result
    const foreign = foreignTo(entry, run)
    if (foreign.length > 0) return { ...result, status: "failed", reason: describeForeign(foreign) }
    if (failedBefore) {
      const repair = "The prompt or its suite may be unreliable. `probative prompts history` lists the runs."
      remark("warning", "attest.passed_after_failures", `${entry.id}: ${reason}`, repair, basis?.place)
    }
    if (hasOtherResults(run))
      return { ...result, status: "failed", reason: `${run.results?.file} is not the results file that was attested.` }
    if (run.bound) return result
    remark(
      "warning",
      "attest.unbound",
      `${entry.id} is unbound: its results did not say which files they tested.`,
      "Attest it again with a run.",
      basis?.place,
    )
    return result
  }

  const results = tree.entries.map(fromHistory)
  const gated = new Set(results.map(({ entry }) => entry))
  // rp1 may attest a prompt that is no entry point here, such as a built copy.
  if (tree.settings.prompts?.entries === undefined) {
    for (const id of rp1.verdicts.keys())
      results.push(...[gated.has(id) ? undefined : fromRp1(id, [])].filter((one) => one !== undefined))
  }
  for (const id of new Set(history.records.map(({ record }) => record.entry))) {
    if (gated.has(id)) continue
    remark(
      "note",
      "attest.not_gated",
      `${id} has records, but is no entry point now.`,
      "If it should be gated, restore it or list it under `prompts.entries`.",
      history.of(id).at(-1)?.place,
    )
  }
  if (withoutResults.length > 0) {
    const message = `The results files of ${withoutResults.length} of the entries are not here, and were not compared with their records.`
    remark("note", "attest.results_absent", message, "That is usual in a fresh checkout.", { file: HISTORY_FOLDER })
  }
  if (results.length === 0) {
    remark("error", "attest.no_entries", "There is no command, agent or skill to check.", worded`Check \`--root\`.`, {
      file: tree.root,
    })
  }
  return { results, findings }
}

/** The release gate. It passes when every entry point in the tree, as it is now, has passed its suite or is waived. */
export const verifyPrompts = Effect.fn("verifyPrompts")(function* (
  options: VerifyOptions = {},
): Effect.fn.Return<PromptGateReport, PipelineError, Filesystem | Git> {
  const fs = yield* Filesystem
  const maxUnclear = yield* Effect.fromResult(parseMaxUnclear(options.maxUnclear))
  const tree = yield* loadPromptTree(options)
  const keys = yield* loadTrustedKeys(tree, options)
  const evidence = {
    tree,
    history: yield* loadHistory(tree, keys),
    rp1: yield* loadRp1(tree, options.release),
    signedOnly: keys.length > 0,
    now: yield* timestamp,
  }
  const judgeBy = (history: RecordHistory) =>
    fs.attempt("read", tree.root, (disk) => judge(disk, { ...evidence, history }))
  const onDisk = yield* judgeBy(evidence.history)
  const unproven = onDisk.results.flatMap(({ entry, status, record }) =>
    status === "current" && record?.format === "probative" ? [] : entry,
  )
  const whole = yield* withDeletedFailures(tree, evidence.history, keys, unproven)
  const { results, findings } = whole === evidence.history ? onDisk : yield* judgeBy(whole)
  const gate = attestedGate(results, findings, maxUnclear)
  const blocked = results
    .filter(({ status }) => status !== "current" && status !== "waived")
    .map((result): Finding => ({ ...blocking(result), severity: gate.passed ? "warning" : "error" }))
  const counts = Object.fromEntries(
    ENTRY_STATUSES.map((status) => [status, results.filter((one) => one.status === status).length]),
  )
  return {
    schema: "probative.prompt_verify.v1",
    passed: gate.passed,
    gates: [gate],
    counts: counts as PromptGateReport["counts"],
    results,
    findings: [...new Map([...blocked, ...findings].map((finding) => [describeFinding(finding), finding])).values()],
  }
})
