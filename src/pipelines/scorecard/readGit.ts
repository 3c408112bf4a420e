import { join, relative, resolve, sep } from "node:path"
import * as Effect from "effect/Effect"
import { isInside } from "../../domain/base/paths.ts"
import type { GitFacts } from "../../domain/scorecard/sources.ts"
import { isMemory, storeAt } from "../../domain/scorecard/stores.ts"
import { MEMORY_FILE, type Repository, shownIn } from "../../domain/scorecard/workspaceFacts.ts"
import type { Commit, GitError } from "../../domain/workspace/git/history.ts"
import { DAY } from "../../domain/workspace/stamp.ts"
import { AGENTS } from "../../domain/workspace/workspace.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { Git } from "../../services/Git.ts"

const MAX_ARTIFACTS = 200

/** A trace names a path on its own machine, so any end of an absolute one may be its path here. */
const candidatesFor = (path: string): Array<string> => {
  const parts = path.split(/[\\/]/).filter((part) => part !== "" && part !== ".")
  if (parts.includes("..")) return []
  return /^(?:[\\/~]|\w:)/.test(path)
    ? parts.map((_, from) => parts.slice(from).join("/")).slice(-8)
    : [parts.join("/")]
}

/** Each costs a call to git. */
const MAX_ARRIVALS = 50

/** A commit whose changes have the names that their files have today. */
interface NamedCommit extends Omit<Commit, "changes"> {
  readonly changes: ReadonlyArray<Commit["changes"][number] & { readonly now: string }>
}

/**
 * The commits that touch a memory under any of its names. Git sees a move only between paths that it is asked about, so
 * it is asked again about the files that went away when a memory came.
 */
const memoryCommits = Effect.fnUntraced(function* (
  root: string,
  paths: ReadonlyArray<string>,
  commits: ReadonlyArray<Commit>,
  isKept: (path: string) => boolean,
  asked = new Set<string>(),
): Effect.fn.Return<Array<NamedCommit>, GitError, Git> {
  const git = yield* Git
  const names = new Map<string, string>()
  const found: Array<NamedCommit> = []
  const former: Array<string> = []
  for (const commit of commits) {
    const changes = commit.changes.map((change) => ({ ...change, now: names.get(change.path) ?? change.path }))
    for (const { from, now } of changes) if (from !== undefined) names.set(from, now)
    const ofMemory = changes.filter(({ now }) => isKept(now))
    if (ofMemory.length > 0) found.push({ ...commit, changes })
    if (!ofMemory.some(({ status }) => status === "added") || asked.has(commit.hash) || asked.size >= MAX_ARRIVALS)
      continue
    asked.add(commit.hash)
    former.push(
      ...(yield* git.removedBy(root, commit.hash)).filter((path) => path.endsWith(".md")).slice(0, MAX_ARTIFACTS),
    )
  }
  if (former.length === 0) return found
  const more = [...paths, ...former]
  const history = yield* git.history(root, more)
  return history.state === "none" ? found : yield* memoryCommits(root, more, history.commits, isKept, asked)
})

/** Reads from the history how memory was kept, and whether the artifacts are committed. */
export const readGit = Effect.fnUntraced(function* (repository: Repository, artifacts: ReadonlyArray<string>) {
  const { target, workspace, markdown } = repository
  const git = yield* Git
  const real = yield* Filesystem.use((fs) => fs.realPath(target))
  // The repository of a USER workspace is the .agents folder itself.
  const folder = workspace?.real ?? real
  const wanted = [...new Set(artifacts)].sort().slice(0, MAX_ARTIFACTS)
  const memories = [...markdown.keys()].filter((path) => !path.startsWith(`${AGENTS}/`) && isMemory(storeAt(path)))
  const beside = [...memories, ...wanted.flatMap(candidatesFor)].map((path) => join(real, path))
  const paths = [...(workspace ? [folder] : []), ...new Set(beside)]
  const history = yield* git.history(folder, paths)
  if (history.state === "none") return undefined
  const fromTarget = (path: string) => {
    const whole = resolve(history.root, path)
    const way = workspace && isInside(folder, whole) ? join(AGENTS, relative(folder, whole)) : relative(real, whole)
    return way.replaceAll(sep, "/")
  }

  const present = new Set<string>()
  for (const { changes } of history.commits.toReversed()) {
    for (const { status, path, from } of changes) {
      const file = fromTarget(path)
      if (from !== undefined) present.delete(fromTarget(from))
      if (status === "deleted") present.delete(file)
      else present.add(file)
    }
  }
  const isKept = (path: string) => markdown.has(fromTarget(path)) && isMemory(storeAt(fromTarget(path)))
  const commits = yield* memoryCommits(history.root, paths, history.commits, isKept)
  const memoryDays = new Map(
    commits
      .toReversed()
      .map(({ time, offset, changes }) => [
        Math.floor((time + offset * 60_000) / DAY),
        { file: shownIn(repository, fromTarget(changes.findLast(({ now }) => isKept(now))!.now)) },
      ]),
  )

  const edits = commits.flatMap(({ hash, changes }) => {
    const kept = changes.filter(({ status }) => status !== "deleted")
    const name = kept.find(({ now }) => fromTarget(now) === MEMORY_FILE)?.path
    const grown = kept.find(
      ({ now, from }) => from === undefined && ["knowledge", "skill"].includes(storeAt(fromTarget(now))?.kind ?? ""),
    )
    return name === undefined ? [] : { hash, name, grown: grown && fromTarget(grown.now) }
  })
  const lines = new Set(
    markdown
      .get(MEMORY_FILE)
      ?.document.text.split("\n")
      .map((line) => line.trimEnd()),
  )
  const lost = new Set<string>()
  for (const name of new Set(edits.map((edit) => edit.name)))
    for (const [line, hash] of yield* git.firstAdded(history.root, name))
      if (!lines.has(line) && !/^(?:#|<!--)/.test(line)) lost.add(hash)
  // Commits come newest first, so those before this one are later than a line that is gone by now.
  const oldestLoss = edits.findLastIndex(({ hash }) => lost.has(hash))
  const consolidations = edits
    .slice(0, Math.max(0, oldestLoss))
    .flatMap(({ grown }) => (grown ? { file: shownIn(repository, grown) } : []))

  const facts: GitFacts = {
    memoryDays: [...memoryDays.values()],
    consolidations,
    shallow: history.state === "shallow",
    tracked: new Map(wanted.map((path) => [path, candidatesFor(path).find((one) => present.has(one))])),
  }
  return facts
})
