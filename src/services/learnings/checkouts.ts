// Where a repository's records are kept, and what its files are called, whichever worktree a session is in.
import { homedir } from "node:os"
import { basename, dirname, join, relative, resolve, sep } from "node:path"
import { quietly } from "../../domain/base/fileTrouble.ts"
import { once } from "../../domain/base/maps.ts"
import { isInside } from "../../domain/base/paths.ts"
import { callsIn, type SessionEvent } from "../../domain/learnings/events.ts"
import { RUNTIME } from "../../domain/learnings/layout.ts"
import type { Namer } from "../../domain/learnings/ownEdits.ts"
import { hasMarks, START } from "../../domain/syntax/shell/marks.ts"
import { resolvePath } from "../../domain/syntax/shell/paths.ts"
import type { Disk } from "../disk/Disk.ts"
import { placeOf, repositoryOf } from "../disk/places.ts"
import { readOpening } from "../disk/wholeFiles.ts"

/** Where clients and their users put worktrees inside a checkout. */
const INNER_WORKTREE = /^(?:\.claude\/worktrees|\.worktrees)\/[^/]+(?:\/|$)/

/** Where they put them beside one, as in `app.worktrees/fix` and `app__worktrees/fix`. The group is the checkout. */
const WORKTREE_BESIDE = /^(.*?[^/._-])[._-]+worktrees\/[^/]+/

/** Scratch files lie near the top of the temporary folder. What is deeper may be a checkout, as in a build job. */
const SCRATCH = /^\/(?:dev\/|tmp\/(?:[^/]+\/)?[^/]+$)/

/** The main checkout of a linked worktree, and any other folder itself. A worktree is often removed, with all in it. */
export const mainCheckoutOf = (disk: Disk, checkout: string): string => {
  const pointedTo = (file: string) =>
    placeOf(
      disk,
      resolve(
        dirname(file),
        readOpening(disk, file, 4096)
          .replace(/^gitdir: /, "")
          .trim(),
      ),
    )
  const link = disk.resolve(join(checkout, ".git"))
  const common = quietly(() => {
    if (disk.stat(link)?.kind !== "file") return undefined
    const own = pointedTo(link)
    // Git points back, which a file that came with a download cannot arrange.
    return pointedTo(join(own, "gitdir")) === placeOf(disk, link) ? pointedTo(join(own, "commondir")) : undefined
  })
  return common !== undefined && basename(common) === ".git" ? dirname(common) : checkout
}

/** The checkouts that hold a folder, the nearest first. */
export const checkoutsAround = (disk: Disk, folder: string): Array<string> => {
  const nearest = quietly(() => repositoryOf(disk, folder))
  if (nearest === undefined) return []
  return [nearest, ...(dirname(nearest) === nearest ? [] : checkoutsAround(disk, dirname(nearest)))]
}

/** The checkout of the repository at `home`, a real path, that holds a folder. */
export const checkoutOf = (disk: Disk, home: string, folder: string): string | undefined => {
  const real = placeOf(disk, folder)
  const checkout = checkoutsAround(disk, real).find((one) => one === home || mainCheckoutOf(disk, one) === home)
  return checkout ?? (isInside(home, real) ? home : undefined)
}

const fromRoot = (root: string, path: string) => relative(root, path).replaceAll(sep, "/")

/** The name under which git sees a file that is reached through a link. */
const throughLinks = (disk: Disk, home: string, name: string): string => {
  const real = placeOf(disk, join(home, name))
  return isInside(home, real) ? fromRoot(home, real) : name
}

/** The durable docs, and what those that are links lead to in the repository. */
export const withLinkTargets = (disk: Disk, root: string, durable: ReadonlyArray<string>): Array<string> => {
  const home = placeOf(disk, disk.resolve(root))
  const targets = durable.flatMap((entry) => {
    const name = throughLinks(disk, home, entry.replace(/\/$/, ""))
    return name === "" ? [] : entry.endsWith("/") ? `${name}/` : name
  })
  return [...new Set([...durable, ...targets])]
}

/** A session's folders. If it came into the repository at `home` from another, only those in this one. */
const ownFolders = (disk: Disk, home: string, folders: ReadonlyArray<string>): ReadonlyArray<string> => {
  const [first, name] = [folders[0], basename(home)]
  const isCheckout = (folder: string) => checkoutOf(disk, home, folder) !== undefined
  const isOwn = (folder: string) => folder.split(/(?:[._-]+worktrees)?\//).includes(name) || isCheckout(folder)
  if (first === undefined || folders.length === 1 || isOwn(first)) return folders
  const entry = folders.find((one) => (basename(one) === name && !one.startsWith(`${first}/`)) || isCheckout(one))
  return entry === undefined ? folders : [entry, ...folders.filter(isOwn)]
}

/**
 * Names the paths of a session that worked in `folders`. Where those are no checkouts of `home`, as in a log from another
 * machine, the first stands for the root, and so does a worktree that the session moved into, that it added, or that
 * lies beside the first under its name, and a later folder that is called as `home` is. Where the log names no folder, a
 * path keeps its full name.
 */
export const namerFor = (
  disk: Disk,
  home: string,
  folders: ReadonlyArray<string>,
  events: ReadonlyArray<SessionEvent>,
): Namer => {
  const [first, ...later] = ownFolders(
    disk,
    home,
    folders.map((folder) => resolvePath("/", folder)),
  )
  const movedInto = later.filter(
    (folder) =>
      (folder.includes("worktrees/") || basename(folder) === basename(home)) && !`${folder}/`.startsWith(`${first}/`),
  )
  const roots = [...(first === undefined ? [] : [first]), ...movedInto.sort((a, b) => a.length - b.length)].map(
    (folder) => (quietly(() => disk.stat(folder)) && checkoutsAround(disk, folder)[0]) || folder,
  )
  const added: Array<string> = []
  const main = roots[0] && (WORKTREE_BESIDE.exec(roots[0])?.[1] ?? roots[0])
  const rootOf = (path: string) => {
    const beside = WORKTREE_BESIDE.exec(path)
    const holds = (root: string) => `${path}/`.startsWith(`${root}/`)
    return (
      added.find(holds) ??
      [START, ...roots, ...(main ? [main] : [])].find(holds) ??
      (beside?.[1] === main ? beside?.[0] : undefined)
    )
  }
  for (const { path, from } of callsIn(events).flatMap((call) => call.worktrees ?? []))
    if (rootOf(from) !== undefined) added.push(path)
  const inCheckout = (path: string) => {
    const native = path.replace(/^\/(?=[A-Za-z]:\/)/, "").replace(/^~(?=\/)/, homedir)
    const checkout = path.startsWith(START) ? undefined : checkoutOf(disk, home, native)
    const name = checkout && fromRoot(checkout, placeOf(disk, native))
    if (name !== undefined) return name
    const root = rootOf(path)
    return root && path.slice(root.length + 1)
  }
  return once((path: string) => {
    const name = inCheckout(path)?.replace(INNER_WORKTREE, "")
    if (name === undefined && first === undefined && !hasMarks(path) && !SCRATCH.test(path)) return path
    if (name === undefined || hasMarks(name) || /^\.(?:\.|git)(?:\/|$)/.test(name) || name.startsWith(RUNTIME))
      return undefined
    return throughLinks(disk, home, name)
  })
}
