// No output replaces an input or another output. Inputs are not listed: they are whatever is read under `guarded`.
import { dirname, sep } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { InvalidInput } from "../../domain/base/errors.ts"
import { describeFinding, type Finding } from "../../domain/base/finding.ts"
import type { Disk } from "../disk/Disk.ts"
import { placeOf } from "../disk/places.ts"
import { type Files, Filesystem } from "../Filesystem.ts"
import { Ledger, LISTED, type Output } from "./Ledger.ts"

const CurrentLedger = Context.Reference<Ledger | undefined>("probative/OutputGuard", { defaultValue: () => undefined })

/** What each watched `Filesystem` was made from. It may be one that refuses links, which must stay so. */
const originals = new WeakMap<Files, Files>()
const unwatched = (fs: Files): Files => originals.get(fs) ?? fs

const watched = (given: Files, ledger: Ledger, updated?: string): Files => {
  const fs = unwatched(given)
  const watch = (disk: Disk): Disk => ({
    ...disk,
    openReader: (path, ...rest) => (ledger.read(path, updated), disk.openReader(path, ...rest)),
    openWriter: (...all) => (ledger.beforeWrite(), disk.openWriter(...all)),
  })
  const reading = (path: string) => Effect.sync(() => ledger.read(path, updated))
  const writing = Effect.sync(() => ledger.beforeWrite())
  const files: Files = {
    ...fs,
    own: (...all) => Effect.map(fs.own(...all), (own) => watched(own, ledger, updated)),
    disk: watch(fs.disk),
    attempt: (action, path, work) => fs.attempt(action, path, (disk) => work(watch(disk))),
    readBytes: (path, ...rest) => Effect.andThen(reading(path), fs.readBytes(path, ...rest)),
    readText: (path, ...rest) => Effect.andThen(reading(path), fs.readText(path, ...rest)),
    write: (...all) => Effect.andThen(writing, fs.write(...all)),
    append: (...all) => Effect.andThen(writing, fs.append(...all)),
    draft: (...all) =>
      Effect.map(Effect.andThen(writing, fs.draft(...all)), (draft) => ({
        ...draft,
        commit: Effect.andThen(writing, draft.commit),
      })),
  }
  originals.set(files, fs)
  return files
}

/**
 * Runs work that may `claim` outputs, and fails it as soon as one proves to be an input or another output. Inside other
 * guarded work, the two share their inputs and outputs.
 */
export const guarded = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | InvalidInput, R | Filesystem> =>
  Effect.gen(function* () {
    const fs = yield* Filesystem
    const ledger = (yield* CurrentLedger) ?? new Ledger(fs.disk)
    return yield* work.pipe(
      Effect.provideService(Filesystem, watched(fs, ledger)),
      Effect.provideService(CurrentLedger, ledger),
      // The ledger throws, so that no handler of bad files takes the refusal for one on its way here.
      Effect.catchCause((cause): Effect.Effect<never, E | InvalidInput> =>
        ledger.refusal ? Effect.fail(ledger.refusal) : Effect.failCause(cause),
      ),
    )
  })

/** The ledger of the guarded work around, for inputs that are not read through `Filesystem`. */
export const currentLedger: Effect.Effect<Ledger | undefined> = CurrentLedger

/** Names outputs of the guarded work around. Call it before the first write. */
export const claim = (outputs: ReadonlyArray<Output>): Effect.Effect<void> =>
  Effect.gen(function* () {
    const ledger = yield* currentLedger
    ledger?.claim(outputs)
    // The audit is read in order to be updated, which shows what it is.
    if (!ledger?.isWary || outputs.every(({ writes }) => writes === "an input of this project")) return
    // The formats load only when a file that is no earlier report is about to be replaced.
    const { traceKindOf } = yield* Effect.promise(() => import("./traceKind.ts"))
    ledger.spare((real) => traceKindOf(ledger.disk, real), outputs)
  })

/** Names traces and their folders that this run leaves unread. A torn trace and a trial's result are spared too. */
export const spareTraces = (paths: ReadonlyArray<string>): Effect.Effect<void> =>
  Effect.map(currentLedger, (ledger) =>
    ledger?.spare((real) => {
      const places = paths.map((path) => placeOf(ledger.disk, path))
      const isJson = /\.(?:nd)?jsonl?(?:\.\w+)?$/i.test(real)
      const isNamed = places.some((place) => real === place || (isJson && real.startsWith(place + sep)))
      return isNamed ? "an input of this project" : undefined
    }),
  )

/** Names a folder whose every JSON file is read as a session's record. */
export const reserveRecords = (folder: string): Effect.Effect<void> =>
  Effect.map(currentLedger, (ledger) =>
    ledger?.reserve((real) =>
      real.endsWith(".json") && ledger.areSame(dirname(real), folder) ? "a session's log or record" : undefined,
    ),
  )

/** Names inputs that this run does not read through `Filesystem`, such as files that are only listed. */
export const countAsRead = (paths: Iterable<string>): Effect.Effect<void> =>
  Effect.map(currentLedger, (ledger) => {
    for (const path of paths) ledger?.read(path, LISTED)
  })

/** For work that goes on after a part of it failed: the inputs of that part are not all known. */
export const missInputs = (problems: ReadonlyArray<Finding>): Effect.Effect<void> =>
  Effect.map(currentLedger, (ledger) =>
    ledger?.missInputs(`not all of them could be read.\n${problems.map(describeFinding).join("\n")}`),
  )

const readingWith =
  (fsOf: (fs: Files, ledger: Ledger) => Files) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R | Filesystem> =>
    CurrentLedger.use((ledger): Effect.Effect<A, E, R | Filesystem> =>
      ledger ? Effect.updateService(work, Filesystem, (fs) => fsOf(fs, ledger)) : work,
    )

/** For work that reads the output of this name in order to update it. To other outputs, what it reads is input. */
export const updating = (name: string) => readingWith((fs, ledger) => watched(fs, ledger, name))

/** For a look at a file that may prove to be no input. If it is one, say so with `countAsRead`. */
export const peeking = readingWith(unwatched)
