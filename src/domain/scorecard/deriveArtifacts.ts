import type { Thresholds } from "../settings/scorecard.ts"
import { UNREAD_FORMAT } from "../trace/formats/unread.ts"
import { placeOf } from "../trace/step.ts"
import { allOf, anyOf, counters, type Derivation, filesOf, needing, placesOf, sumOf } from "./signals.ts"
import type { Sources, TracedRun } from "./sources.ts"

type PerRun = (run: TracedRun) => number

/** Q2: how much a person can look into. */
export const deriveArtifacts = (sources: Sources, limits: Thresholds): Derivation => {
  const { inTraces, inWorkspace, inHistory, inRecords, check, isIsolated } = counters(sources)
  const unreadable = sources.traces?.counts.unreadable ?? []
  /** Logs in a format that is not read may well be sound, where a broken one is not. */
  const foreign = unreadable.filter(({ finding }) => finding.id === UNREAD_FORMAT).length

  /** A share that falls short cites the runs that hold it down. */
  const share = (what: string, part: PerRun, whole: PerRun, least: number, unread = 0) =>
    inTraces(what, (runs) => {
      const [count, total] = [sumOf(runs, part), sumOf(runs, whole) + unread]
      const cited = runs.filter((run) => (count / total >= least ? part(run) > 0 : part(run) < whole(run)))
      const partial = unread > 0 && (count + foreign) / total >= least
      return { count, total, least, partial, places: placesOf(cited) }
    })
  const shareOfRuns = (what: string, test: (run: TracedRun) => boolean, least: number, unread = 0) =>
    share(
      what,
      (run) => Number(test(run)),
      () => 1,
      least,
      unread,
    )

  const reasoned = share(
    "Tool-calling steps that give a reason",
    (run) => run.reasonedSteps,
    (run) => run.callingSteps,
    limits.reasoning_share,
  )

  return {
    anchors: [
      anyOf(
        inTraces("Traces", (runs) => ({ places: placesOf(runs) })),
        inRecords("Session records", ({ sessions }) => ({ places: filesOf(sessions) })),
        inWorkspace("Log sections with entries", (w) => ({ places: w.events })),
      ),
      allOf(
        shareOfRuns("Valid traces", (run) => run.valid, limits.valid_share, unreadable.length),
        share(
          "Calls with a name, arguments and a result",
          (run) => run.completeCalls,
          (run) => run.calls,
          limits.complete_call_share,
        ),
      ),
      allOf(
        inTraces("Traces that write a plan or draft before their last write", (runs) => ({
          places: runs.flatMap(({ path, artifacts }) => artifacts.slice(0, 1).map(({ at }) => placeOf(path, at))),
          total: runs.length,
          least: limits.artifact_share,
        })),
        check("B1", "does not fail"),
      ),
      allOf(
        isIsolated
          ? inTraces("Documents that outlast their trial", () => ({ places: [] }))
          : inHistory("Those documents that the latest commit has, under the same name", ({ tracked }) => {
              const loose = [...tracked].filter(([, path]) => path === undefined)
              const cited = (loose.length > 0 ? loose : [...tracked]).map(([file]) => ({ file }))
              return { places: cited, count: tracked.size - loose.length, total: tracked.size }
            }),
        reasoned,
        ...["S2", "B1", "B2"].map((id) => check(id, "passes")),
        shareOfRuns("Traces whose subagents and continuations are all there", (run) => run.complete, 1),
      ),
    ],
    probes: [
      [
        share(
          "Traces with calls that show a call's result",
          (run) => Number(run.completeCalls > 0),
          (run) => Number(run.calls > 0),
          limits.valid_share,
        ),
      ],
      [
        share(
          "Written files that are text",
          (run) => run.writtenText,
          (run) => run.written,
          limits.valid_share,
        ),
        "Judged by the ending of each name.",
      ],
      [
        needing(
          allOf(),
          inTraces("Sessions that rework a file of their own after the user comes back", (runs) => ({
            // In a trial it is the harness that speaks as the user.
            places: runs.flatMap(({ path, redone, trial }) =>
              redone === null || trial !== null ? [] : placeOf(path, redone),
            ),
          })),
        ),
      ],
      [reasoned, "A reason that is given may not be the true one."],
    ],
  }
}
