import { childPath, isInside } from "../../domain/base/paths.ts"
import type { JsonObject } from "../../domain/base/values.ts"
import { RESUMING } from "../../domain/trace/harbor.ts"
import { Replay, resumedSteps, resumes } from "../../domain/trace/replay.ts"
import { RunLedger } from "../../domain/trace/RunLedger.ts"
import type { RunSource, Trial } from "../../domain/trace/source.ts"
import type { Step } from "../../domain/trace/step.ts"
import type { Disk } from "../disk/Disk.ts"
import { explainFailure } from "./explainFailure.ts"
import type { SourceReader } from "./SourceReader.ts"
import { CONFIGS, TRACE } from "./TrialLayout.ts"
import { legibleResult } from "./trialResult.ts"

/** Codex keeps a log in `sessions/YEAR/MONTH/DAY/`, and Claude Code in `sessions/projects/NAME/`. */
const LOG_FOLDERS = /^(?:\d+|projects)$/
const LOG = /\.jsonl(?:\.gz|\.zst)?$/

const logsIn = (reader: SourceReader, folder: string, depth = 0): Array<string> =>
  reader.list(folder).flatMap((name) => {
    const path = childPath(folder, name)
    if (LOG.test(name)) return depth > 0 && reader.watch(path, "file") ? path : []
    return depth < 3 && (LOG_FOLDERS.test(name) || folder.endsWith("projects")) ? logsIn(reader, path, depth + 1) : []
  })

/** The files that a step is read from: its ATIF, or else its agent's log, which keeps its name in each step. */
const filesOf = (reader: SourceReader, folder: string, step: string, logNames: Array<string> = []): Array<string> => {
  const inStep = (name: string) => childPath(folder, `steps/${step}/${name}`)
  const file = [TRACE, ...logNames].map(inStep).find((one) => reader.watch(one, "file"))
  return file === undefined ? logsIn(reader, inStep("agent/sessions")) : [file]
}

/** Only a result lists the steps in order. Without one, a step holds more than those before it, so they go by size. */
const smallerSteps = (disk: Disk, reader: SourceReader, { folder, step }: Trial): Array<string> => {
  const names = reader.list(childPath(folder, "steps"))
  if (names.length === 0) return []
  const config = CONFIGS.map((name) => childPath(folder, name)).find((path) => reader.watch(path, "file"))
  if (config === undefined || !resumes(legibleResult(disk, config, RESUMING))) return []
  const bytesOf = (name: string) =>
    filesOf(reader, folder, name).reduce((sum, file) => sum + (disk.stat(file)?.size ?? 0), 0)
  const sizes = new Map(names.map((name) => [name, bytesOf(name)]))
  const ordered = names.toSorted((a, b) => sizes.get(a)! - sizes.get(b)!)
  return ordered.slice(0, step === undefined ? undefined : Math.max(0, ordered.indexOf(step))).reverse()
}

/**
 * What a step of a resumed trial replays of the latest earlier one that can be read. That one must be among the inputs,
 * or its calls would count nowhere.
 */
export const replayedBy = (
  disk: Disk,
  reader: SourceReader,
  { path, trial, boundary }: RunSource,
  result: JsonObject | undefined,
): Replay | undefined => {
  if (trial === undefined) return undefined
  const ownNames = path.split(`/steps/${trial.step}/`).slice(1).slice(-1)
  const earlier = result === undefined ? smallerSteps(disk, reader, trial) : resumedSteps(result, trial.step ?? "")
  for (const name of earlier) {
    if (name.includes("/") || name === "..") continue
    const files = filesOf(reader, trial.folder, name, ownNames).filter((file) =>
      isInside(boundary, disk.realPath(file)),
    )
    if (files.length === 0) continue
    const replay = new Replay(files[0]!.endsWith(TRACE) === path.endsWith(TRACE))
    const open = () => ({
      ledger: new RunLedger("all"),
      folding: { step: ({ raw }: Step) => replay.add(raw), end: () => {} },
    })
    let file = files[0]!
    try {
      for (file of files) {
        const { runs } = reader.read(
          { role: "main", file, inMainFile: true, parent: undefined, parentStep: undefined },
          open,
        )
        // The logs of its subagents are copied with it.
        if (!file.endsWith(TRACE)) for (const run of runs) reader.follow(run, run.references)
      }
      return replay
    } catch (error) {
      // It is reported where it is read for its own sake.
      if (explainFailure(disk, file, error) === undefined) throw error
    }
  }
  return undefined
}
