import type * as Effect from "effect/Effect"
import { type FileError, fileErrorOf } from "../../domain/base/errors.ts"
import type { Finding } from "../../domain/base/finding.ts"
import { once } from "../../domain/base/maps.ts"
import { conflictIn } from "../../domain/prompts/attest/conflicts.ts"
import type { Subject } from "../../domain/prompts/attest/decide.ts"
import { fileSetOf, HISTORY_FOLDER, type HistoryRecord } from "../../domain/prompts/attest/record.ts"
import { type SuiteFiles, suiteFilesOf } from "../../domain/prompts/attest/suiteFiles.ts"
import { digestOfTools, TOOLS_PATH } from "../../domain/prompts/attest/suiteTools.ts"
import type { EntryPoint } from "../../domain/prompts/graph.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import type { PromptTree } from "../prompts/tree.ts"

/** An entry's files as they are now. With an error among the problems, they are not all known. */
export interface CurrentSubject extends Subject {
  readonly suite_has_patterns: boolean
  readonly problems: ReadonlyArray<Finding>
}

export const suiteFileOf = (entry: EntryPoint): string => `${entry.suite}/evals.yaml`

export const errorsIn = (findings: ReadonlyArray<Finding>): Array<Finding> =>
  findings.filter(({ severity }) => severity === "error")

/** Takes snapshots of one tree. A file that several entries share is examined once. */
export const snapshotsOf = (tree: PromptTree) => {
  const examine = once((path) => {
    try {
      return { digest: tree.digest(path), problems: conflictIn(tree.text(path), path) }
    } catch (error) {
      return { digest: undefined, problems: [fileErrorOf(error, path).finding] }
    }
  })

  /** Unchanged files name the same files as they did, which saves parsing the suite. */
  const suiteOf = (entry: EntryPoint, last: HistoryRecord | undefined): SuiteFiles => {
    const files = last?.suite.files.filter(({ path }) => path !== TOOLS_PATH) ?? []
    const paths = files.map(({ path }) => path)
    const usual = [suiteFileOf(entry), `${entry.suite}/prompt.txt`]
    const unchanged =
      last?.suite_has_patterns === false &&
      paths.includes(suiteFileOf(entry)) &&
      usual.every((path) => paths.includes(path) === (tree.kindOf(path) === "file")) &&
      files.every(({ path, digest }) => tree.kindOf(path) === "file" && examine(path).digest === digest)
    try {
      // Behind a link that dangles or leaves the root, a suite would count as absent.
      for (const path of usual) tree.refuseSuiteLinks(path)
      return unchanged ? { paths, hasPatterns: false, problems: [] } : suiteFilesOf(entry.suite, tree)
    } catch (error) {
      return { paths: [], hasPatterns: false, problems: [fileErrorOf(error, entry.suite).finding] }
    }
  }

  return (entry: EntryPoint, last?: HistoryRecord): CurrentSubject => {
    const chain = tree.closure(entry.path)
    const suite = suiteOf(entry, last)
    const problems: Array<Finding> = []
    // A prompt may pull in the whole root, but a record cannot cover itself.
    const hashed = (paths: ReadonlyArray<string>) =>
      paths
        .filter((path) => !path.startsWith(`${HISTORY_FOLDER}/`))
        .flatMap((path) => {
          const { digest, problems: own } = examine(path)
          problems.push(...own)
          return digest === undefined ? [] : [[path, digest] as const]
        })
    const [closure, own] = [hashed(chain.files), hashed(suite.paths)]
    const tools = digestOfTools(tree.settings.tools ?? {}, () => own.map(([path]) => tree.text(path)))
    return {
      closure: fileSetOf(closure),
      suite: fileSetOf(tools === undefined ? own : [...own, [TOOLS_PATH, tools]]),
      suite_has_patterns: suite.hasPatterns,
      problems: [...problems, ...chain.problems, ...suite.problems],
    }
  }
}

/** One entry's snapshot. */
export const snapshotOf = (tree: PromptTree, entry: EntryPoint): Effect.Effect<CurrentSubject, FileError, Filesystem> =>
  Filesystem.use((fs) => fs.attempt("read", entry.path, () => snapshotsOf(tree)(entry)))
