import * as Effect from "effect/Effect"
import { quietly } from "../../domain/base/fileTrouble.ts"
import { childPath } from "../../domain/base/paths.ts"
import { byCodePoint } from "../../domain/base/text.ts"
import type { Subject } from "../../domain/prompts/attest/decide.ts"
import { TOOLS_PATH } from "../../domain/prompts/attest/suiteTools.ts"
import { parentOf } from "../../domain/prompts/catalog.ts"
import type { Disk } from "../../services/disk/Disk.ts"
import { digestOfFile } from "../../services/disk/wholeFiles.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { listTree } from "../prompts/listing.ts"
import type { PromptTree } from "../prompts/tree.ts"

/**
 * Starts to watch a subject's files. `edits` lists those that have been edited, removed or added to a
 * skill since, and reads nothing else of the tree.
 */
export const watchFiles = Effect.fnUntraced(function* (tree: PromptTree, { closure, suite }: Subject) {
  const fs = yield* Filesystem
  const files = [...closure.files, ...suite.files.filter(({ path }) => path !== TOOLS_PATH)]
  // An edit that is undone before the run ends leaves the digests alone, but not the times.
  const timesOn = (disk: Disk) => files.map(({ path }) => disk.stat(childPath(tree.root, path))?.modifiedMs)
  const before = yield* fs.attempt("read", tree.root, timesOn)

  const edits = fs.attempt("read", tree.root, (disk) => {
    const after = timesOn(disk)
    const edited = files.filter(
      ({ path, digest }, at) =>
        after[at] !== before[at] || quietly(() => digestOfFile(disk, childPath(tree.root, path))) !== digest,
    )
    const listing = listTree(disk, disk.realPath(tree.root))
    const added = closure.files
      .filter(({ path }) => tree.catalog.units.get(path)?.kind === "skill" && listing.kindOf(path) === "file")
      .flatMap(({ path }) => listing.filesUnder(parentOf(path)))
      .filter((path) => tree.kindOf(path) === undefined)
    return [...new Set([...edited.map(({ path }) => path), ...added])].sort(byCodePoint)
  })
  return { edits }
})
