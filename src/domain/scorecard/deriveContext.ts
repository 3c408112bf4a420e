import { entryOf, valuesByKey } from "../base/maps.ts"
import { NO } from "../matcher/truth.ts"
import type { Thresholds } from "../settings/scorecard.ts"
import { type Handover, readsIn, successes } from "./reuse.ts"
import {
  allOf,
  anyOf,
  counters,
  type Derivation,
  filesOf,
  type Inference,
  needing,
  placesOf,
  signal,
  sumOf,
} from "./signals.ts"
import type { SessionFacts, Sources, TracedRun } from "./sources.ts"

/** A smaller change than this share is taken for chance. */
const CHANGE = 0.1

/** A plan serves one piece of work, and is nothing to use again. */
const isAsset = ({ access: { kind, key } }: Handover) => kind !== "memory" && !/(?:^|\/)plans?[/.]/.test(key)

/** For each measure, its value over some runs (`NaN` when they do not say), and which way is better. */
const MEASURES: ReadonlyArray<readonly [string, (runs: ReadonlyArray<TracedRun>) => number, 1 | -1]> = [
  ["reward", (runs) => sumOf(runs, (r) => r.reward ?? 0) / sumOf(runs, (r) => Number(r.reward !== null)), 1],
  ["tool-error rate", (runs) => sumOf(runs, (r) => r.errors) / sumOf(runs, (r) => r.flagged), -1],
  ["steps", (runs) => sumOf(runs, (r) => r.steps) / runs.length, -1],
]

/**
 * Compares the first and last thirds of the runs of the most repeated task. That tells nothing if the model changed, or
 * if no run failed and none could do better.
 */
const practice = (runs: ReadonlyArray<TracedRun>, least: number): Inference => {
  const tasks = new Map<string, Array<TracedRun>>()
  for (const run of runs) if (run.time !== null && run.task !== null) entryOf(tasks, run.task, () => []).push(run)
  const [same = []] = valuesByKey(tasks).sort((a, b) => b.length - a.length)
  if (same.length < least) return signal("sessions", `Dated runs of one task: ${same.length} (needs ${least})`)
  const third = Math.floor(same.length / 3)
  const changes = MEASURES.map(([name, measure, better]) => {
    const [early, late] = [measure(same.slice(0, third)), measure(same.slice(-third))]
    const gain =
      Math.abs(late - early) < CHANGE * Math.max(Math.abs(early), Math.abs(late)) ? 0 : (late - early) * better
    return { gain, text: `${name} ${early.toFixed(2)} to ${late.toFixed(2)}` }
  }).filter(({ gain }) => !Number.isNaN(gain))
  const setups = new Set(same.map(({ agent, version, model }) => [agent, version, model].filter(Boolean).join(" ")))
  const gains = changes.some(({ gain }) => gain > 0)
  const isTelling = setups.size === 1 && (gains || same.some(({ passed }) => passed === false))
  return signal(
    isTelling ? gains && changes.every(({ gain }) => gain >= 0) : undefined,
    `First and last thirds of ${same.length} runs of ${same[0]!.task}: ${changes.map(({ text }) => text).join(", ")}` +
      (setups.size > 1 ? `; run by ${[...setups].join(", ")}` : ""),
    placesOf([same[0]!, same.at(-1)!]),
  )
}

/** Later records with a failure line that a promoted record also has. */
export const relapses = (sessions: ReadonlyArray<SessionFacts>): Array<{ file: string; failure: string }> => {
  const promoted = new Map<string, number>()
  for (const session of sessions) {
    const { since } = successes([session], "promotion")
    for (const failure of session.failures) promoted.set(failure, Math.min(since, promoted.get(failure) ?? Infinity))
  }
  return sessions.flatMap(({ file, time, failures }) =>
    failures.filter((failure) => time > promoted.get(failure)!).map((failure) => ({ file, failure })),
  )
}

/** Q3: what later runs get from earlier ones. */
export const deriveContext = (sources: Sources, limits: Thresholds): Derivation => {
  const { inTraces, overTime, handedOver, inWorkspace, inHistory, inRecords, check, unlessIsolated, refutable } =
    counters(sources)
  const { traces, records } = sources
  const least = limits.sessions
  const sessions = records?.sessions ?? []
  const promoted = successes(sessions, "promotion")
  const acted = successes(sessions)
  const trend = (met: (improving: number, declining: number) => boolean): Inference =>
    records?.areas
      ? signal(
          met(records.improving.length, records.declining.length),
          `Areas improving: ${records.improving.join(", ") || "none"}; declining: ${records.declining.join(", ") || "none"}`,
          [{ file: records.folder }],
        )
      : signal("records", "Trend: too few scored records")
  const again = relapses(sessions)
  const relapsed = new Set(again.map(({ failure }) => failure))

  const carried = unlessIsolated(
    handedOver("Memories, instructions, skills or docs that one run wrote and a later one used", () => true),
    inRecords("Sessions that changed durable docs", () => ({
      places: filesOf(sessions.filter(({ changedDocs }) => changedDocs)),
      least,
    })),
  )
  const promotionUsed = allOf(
    inRecords("Promotions that succeeded", () => promoted),
    anyOf(
      overTime("Traces that read durable docs after a promotion", (runs) => ({
        places: readsIn(
          runs.filter(({ time }) => time! > promoted.since),
          ({ kind }) => kind === "doc" || kind === "instructions",
        ),
        ...(sessions.length === 0 && { total: 0 }),
      })),
      inWorkspace("Sessions that start with the instructions after a promotion", (w) => ({
        places: w.loaded.size > 0 ? filesOf(sessions.filter(({ time }) => time > promoted.since)) : [],
        ...(sessions.length === 0 && { total: 0 }),
      })),
    ),
  )
  const reused = unlessIsolated(
    handedOver("Instructions, skills or lasting docs that one run wrote and a later one used", isAsset),
    promotionUsed,
  )
  const improving = trend((rising, falling) => rising > 0 && falling === 0)
  const practised = refutable("Runs of one task") ?? practice(traces?.runs ?? [], limits.task_runs)

  return {
    anchors: [
      anyOf(
        inTraces("Traces kept", (runs) => ({ places: placesOf(runs), least })),
        inRecords("Records kept", () => ({ places: filesOf(sessions), least })),
        inWorkspace("Log sections with entries", (w) => ({ places: w.events, least })),
        inHistory("Days on which memory was committed", (git) => ({ places: git.memoryDays, least })),
      ),
      carried,
      reused,
      allOf(
        inRecords("Records with a stored score", () => ({
          places: filesOf(sessions.filter(({ evaluated }) => evaluated)),
          least: limits.evaluated_records,
        })),
        inRecords("Promotions and syntheses that succeeded", () => acted),
        inRecords("Scored records since the first of them", () => ({
          places: filesOf(sessions.filter(({ evaluated, time }) => evaluated && time > acted.since)),
        })),
        improving,
      ),
    ],
    probes: [
      [
        // Without anything that carries over, a later run can be better only by chance.
        carried.truth === NO ? carried : allOf(carried, anyOf(practised, improving)),
        "Other tasks, or the form of the records, can explain a change.",
      ],
      [
        needing(
          carried,
          anyOf(
            handedOver(
              "Memories, instructions or skills that one run changed for a later one",
              ({ access }) => access.kind !== "doc",
            ),
            promotionUsed,
          ),
        ),
        "What was passed on may not be an outcome.",
      ],
      [
        allOf(
          trend((_, declining) => declining === 0),
          !sessions.some(({ time }) => time > promoted.since)
            ? signal("records", "Failures that return after their promotion: no session after a promotion")
            : signal(again.length === 0, `Failures that return after their promotion: ${again.length}`, filesOf(again)),
          ...["S1", "S7", "B5"].map((id) => check(id, "does not warn")),
        ),
        "It looks for signs of rot, and cannot see who noticed them.",
      ],
      [
        needing(
          carried,
          anyOf(
            handedOver(
              "Notes on a failed command that a run wrote unasked, and a later one used without that failure",
              ({ access: { kind, lesson }, usedBy }) =>
                kind !== "doc" && lesson !== null && !usedBy.failing.includes(lesson),
            ),
            inRecords("Promoted failures that later sessions did not meet again", () => ({
              places: filesOf(
                sessions.filter((one) => {
                  const { since } = successes([one], "promotion")
                  const isClosed = one.failures.some((failure) => !relapsed.has(failure))
                  return isClosed && since < Infinity && sessions.some(({ time }) => time > since)
                }),
              ),
            })),
          ),
        ),
        "A note may name a command without mending it.",
      ],
    ],
  }
}
