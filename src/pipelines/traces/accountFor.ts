import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { InvalidInput } from "../../domain/base/errors.ts"
import { type Outcome, TraceAccount } from "../../domain/trace/accounting.ts"

export type Read<A> = Extract<Outcome<A>, { status: "read" }>

/** Leaves out the runs that may not belong to the selection, and hands the value of each to `onDoubtful`. */
export const withoutDoubtful = <A, E, R>(outcomes: Stream.Stream<Outcome<A>, E, R>, onDoubtful: (value: A) => void) =>
  Stream.map(outcomes, (outcome): Outcome<A> => {
    if (outcome.status !== "read" || !outcome.mayNotBelong) return outcome
    onDoubtful(outcome.value)
    return { status: "excluded", path: outcome.run.path }
  })

/** Drains outcomes, hands over each batch of runs that were read, and fails when the paths hold no trace at all. */
export const accountFor = Effect.fn("readTraces")(function* <A, E, R, E2, R2>(
  outcomes: Stream.Stream<Outcome<A>, E, R>,
  paths: ReadonlyArray<string>,
  onRuns: (runs: ReadonlyArray<Read<A>>) => Effect.Effect<unknown, E2, R2>,
  onOutcome?: (outcome: Outcome<A>) => void,
  /** Trials that left only their results are something to report on. */
  resultsSuffice = false,
) {
  const account = new TraceAccount()
  let hasTrial = false
  yield* Stream.runForEachArray(outcomes, (batch) => {
    for (const outcome of batch) {
      account.add(outcome)
      hasTrial ||= outcome.status === "without_trace" && !outcome.empty
      onOutcome?.(outcome)
    }
    // While threads answer faster than this one works, the event loop would never turn, and Ctrl-C would go unheard.
    return Effect.andThen(onRuns(batch.filter((outcome) => outcome.status === "read")), Effect.yieldNow)
  }).pipe(
    // A plain tally that meets its limit throws.
    Effect.catchDefect((thrown) => (thrown instanceof InvalidInput ? Effect.fail(thrown) : Effect.die(thrown))),
  )
  yield* Effect.annotateCurrentSpan({ paths, ...account.traces, unreadable: account.traces.unreadable.length })
  const nothing = resultsSuffice && hasTrial ? undefined : account.nothingFound(paths)
  return nothing === undefined ? account : yield* nothing
})
