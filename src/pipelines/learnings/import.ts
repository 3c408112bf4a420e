import { basename, dirname, isAbsolute, join } from "node:path"
import * as Effect from "effect/Effect"
import { quietly } from "../../domain/base/fileTrouble.ts"
import { entryOf, once } from "../../domain/base/maps.ts"
import { isArray, usable } from "../../domain/base/values.ts"
import { DURABLE, durableEntry, RECORDS, RUNTIME } from "../../domain/learnings/layout.ts"
import { namedChanges } from "../../domain/learnings/ownEdits.ts"
import type { SessionRecord } from "../../domain/learnings/record.ts"
import type { LearningsImport } from "../../domain/learnings/report.ts"
import { bulletsOf } from "../../domain/learnings/sections.ts"
import {
  joinLogs,
  type LoggedSession,
  marksOf,
  sessionFold,
  withEarlierIds,
} from "../../domain/learnings/sessionFold.ts"
import { type MadeRecord, recordOf } from "../../domain/learnings/sessionRecord.ts"
import { sessionIdOf } from "../../domain/trace/sessionId.ts"
import type { Disk } from "../../services/disk/Disk.ts"
import { placeOf } from "../../services/disk/places.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { holdLock } from "../../services/folderLock.ts"
import { ignoredIn } from "../../services/learnings/changedFiles.ts"
import { checkoutOf, checkoutsAround, namerFor, withLinkTargets } from "../../services/learnings/checkouts.ts"
import { saveRecord } from "../../services/learnings/saveRecord.ts"
import { prepareFolder } from "../../services/learnings/sessionEdges.ts"
import { builtInFold } from "../../services/traces/builtIn.ts"
import { accountFor, type Read } from "../traces/accountFor.ts"
import { foldRuns, type RunChoice } from "../traces/foldRuns.ts"
import { durableIn } from "./durableDocs.ts"
import { loadRecords, recordsRootOf } from "./loadRecords.ts"

export interface ImportLearningsOptions extends RunChoice {
  /** The repository's root; the working folder unless given. */
  readonly root?: string | undefined
  /** The durable docs, when they are not the usual ones. */
  readonly durable?: ReadonlyArray<string> | undefined
  /** Also takes the sessions that ran outside this repository. */
  readonly anyFolder?: boolean | undefined
}

const idOf = (run: Read<unknown>["run"]) => sessionIdOf(run) ?? run.digest

interface Candidate {
  readonly record: MadeRecord
  readonly trace: string
  readonly started: number
  readonly marks: ReadonlySet<string>
  readonly ran: "here" | "in another repository" | "somewhere" | "untold"
}

const whereItRan = (disk: Disk, home: string, folders: ReadonlyArray<string>): Candidate["ran"] => {
  const [folder] = folders
  if (folder === undefined) return "untold"
  if (folders.some((one) => checkoutOf(disk, home, one) !== undefined)) return "here"
  return quietly(() => disk.stat(folder)) && checkoutsAround(disk, folder).length > 0
    ? "in another repository"
    : "somewhere"
}

/** Git is asked once for this many sessions, whose events are held until then. */
const AT_ONCE = 100

/** Each session with the files that it changed, less those that git ignores. */
const withChanges = (
  disk: Disk,
  home: string,
  durable: ReadonlyArray<string>,
  reads: ReadonlyArray<Read<LoggedSession>>,
) => {
  const sessions = reads.map((read) => {
    const { events, folders } = read.value
    const nameOf = namerFor(disk, home, folders, events)
    const ran = whereItRan(disk, home, folders)
    return { ...read, nameOf, ran, changes: namedChanges(events, nameOf) }
  })
  const lists = sessions.flatMap(({ ran, changes }) => (ran === "in another repository" ? [] : [changes]))
  // Git answers for none if one lies behind a link.
  const isPlain = once((folder) => placeOf(disk, join(home, folder)) === join(home, folder))
  // A durable doc holds a lesson even where it is kept out of git.
  const asked = [...new Set(lists.flatMap((changes) => [...changes.keys()]))].filter(
    (file) => !isAbsolute(file) && durableEntry(file, durable) === undefined && isPlain(dirname(file)),
  )
  for (const file of ignoredIn(home, asked)) for (const changes of lists) changes.delete(file)
  return sessions
}

const candidateOf = (disk: Disk, durable: ReadonlyArray<string>, session: ReturnType<typeof withChanges>[number]) => {
  const {
    run,
    source,
    value: { events },
    nameOf,
    ran,
    changes,
  } = session
  const started = events.find(({ at }) => at > 0)?.at ?? Math.floor(disk.stat(source.path)?.modifiedMs ?? 0)
  const record = recordOf({
    id: idOf(run),
    agent: run.agent ?? "agent",
    source: "imported",
    reason: run.exception === null ? "unknown" : "error",
    isPartial: !run.complete,
    changes,
    started,
    events,
    nameOf,
    durable,
  })
  return record && { record, trace: run.path, started, ran, marks: marksOf(events) }
}

/** A record without a session's id is known by its first prompt and its time. */
const isOfSameSession = (stored: SessionRecord, { record, started }: Candidate): boolean =>
  Date.parse(stored.evidence?.date ?? "") - 60_000 <= started &&
  started <= Date.parse(stored.recorded_at ?? "") &&
  bulletsOf(stored.description, "prompts").includes(bulletsOf(record.description, "prompts")[0]!)

/** The logs show all that an imported record was made from, and more. The hook's record knows more than a log does. */
const outgrows = ({ record, started }: Candidate, stored: SessionRecord): boolean => {
  const gains = [
    Date.parse(stored.evidence?.date ?? "") - started,
    Date.parse(record.recorded_at) - Date.parse(stored.recorded_at ?? ""),
  ]
  const isImported = isArray(stored.tags) && stored.tags.includes("imported")
  return isImported && gains.every((gain) => gain >= 0) && gains.some((gain) => gain > 0)
}

/** Makes a record of each session in the logs under the paths. A session that has one already gets no second. */
export const importLearnings = Effect.fn("importLearnings")(function* (options: ImportLearningsOptions) {
  const { paths, where, config } = options
  const outer = yield* Filesystem
  yield* outer.list(options.root ?? ".")
  const root = recordsRootOf(outer.disk, options.root ?? ".")
  const fs = yield* outer.own(root, RUNTIME)
  const home = yield* fs.realPath(root)
  const durable = withLinkTargets(fs.disk, root, (yield* durableIn(root, options.durable)) ?? DURABLE)

  const skipped = { already_recorded: 0, copies: 0, empty: 0, elsewhere: 0 }
  const sessions = new Map<string, Candidate | undefined>()
  const take = (reads: ReadonlyArray<Read<LoggedSession>>) => {
    for (const session of withChanges(fs.disk, home, durable, reads))
      sessions.set(idOf(session.run), candidateOf(fs.disk, durable, session))
  }
  const readAll = (from: ReadonlyArray<string>, onRun: (read: Read<LoggedSession>) => void) => {
    const choice = { paths: from, where, config, skip: [join(root, RUNTIME)] }
    const outcomes = foldRuns(builtInFold("learnings", sessionFold, {}), choice)
    return accountFor(outcomes, from, (reads) => Effect.sync(() => reads.forEach(onRun)))
  }
  const held: Array<Read<LoggedSession>> = []
  /** Where each log of a session is. Runs that are known by their digest are exact copies, and need no path. */
  const logsOf = new Map<string, Array<string | undefined>>()
  const { traces, findings } = yield* readAll(paths, (read) => {
    entryOf(logsOf, idOf(read.run), () => []).push(sessionIdOf(read.run) && read.source.path)
    if (held.push(read) === AT_ONCE) take(held.splice(0))
  })
  take(held)

  // Only now is it known which sessions lie in several logs. Those are read again, so that no other's events are held.
  const scattered = [...logsOf.values()].filter((logs) => logs.length > 1)
  const toJoin = new Map<string, Array<Read<LoggedSession>>>()
  const again = scattered.flat().filter((path) => path !== undefined)
  if (again.length > 0) yield* readAll(again, (read) => entryOf(toJoin, idOf(read.run), () => []).push(read))
  skipped.copies = scattered.flat().length - scattered.length
  take(
    Array.from(toJoin.values(), (reads) => {
      const { session, parts } = joinLogs(reads.sort((a, b) => b.run.steps - a.run.steps))
      skipped.copies -= Math.max(0, parts.length - 1)
      const first = parts[0] ?? reads[0]!
      return { ...first, run: { ...first.run, complete: parts.every(({ run }) => run.complete) }, value: session }
    }),
  )

  const made = [...sessions.values()].filter((one) => one !== undefined)
  skipped.empty = sessions.size - made.length
  // A client keeps the logs of all projects together. Where none is from this checkout, they were brought to it.
  const candidates = withEarlierIds(made).sort((a, b) => a.started - b.started)
  skipped.copies += made.length - candidates.length
  const someRanHere = candidates.some(({ ran }) => ran === "here")
  const ours = candidates.filter(
    ({ ran }) => options.anyFolder || ran === "here" || ran === "untold" || (ran === "somewhere" && !someRanHere),
  )
  skipped.elsewhere = candidates.length - ours.length

  const folder = join(root, RECORDS)
  yield* fs.attempt("write", folder, (disk) => prepareFolder(disk, join(root, RUNTIME)))
  yield* holdLock(join(root, RUNTIME, "lock"))
  const stored = (yield* Effect.provideService(loadRecords(folder), Filesystem, fs)).records
  const byId = new Map(stored.map((one) => [one.record.metadata?.sessionId, one]))
  const nameless = stored.flatMap(({ record }) => (record.metadata?.sessionId === undefined ? [record] : []))
  const records: Array<LearningsImport["records"][number]> = []
  for (const candidate of ours) {
    const { record, trace, started } = candidate
    const outgrown = candidate.earlier
      .map((one) => byId.get(one.record.metadata.sessionId))
      .find((one) => one !== undefined && outgrows(candidate, one.record))
    const earlier = byId.get(record.metadata.sessionId) ?? outgrown
    const isNews = earlier
      ? outgrows(candidate, earlier.record)
      : !nameless.some((other) => isOfSameSession(other, candidate))
    if (!isNews) skipped.already_recorded++
    else {
      // A record keeps its name when an earlier part of its session turns up.
      const named = Number.parseInt(basename(earlier?.file ?? ""), 10)
      const starts = Number.isNaN(named) ? [started] : [started, named]
      const storedAs = usable(earlier?.record.metadata?.sessionId)
      const file = yield* fs.attempt("write", folder, (disk) => saveRecord(disk, folder, starts, record, storedAs))
      records.push({ file, trace, updated: earlier !== undefined })
    }
  }
  const report: LearningsImport = { schema: "probative.learnings_import.v1", traces, records, skipped, findings }
  return report
}, Effect.scoped)
