import { shown } from "../../syntax/shell/marks.ts"
import type { Call, Result, Step } from "../step.ts"
import type { TouchKind, Untold } from "./Action.ts"
import { Session } from "./Session.ts"
import { actionsOf, Sessions } from "./Sessions.ts"

/**
 * What a call did. In its text, `${_}` stands for what is unknown, `*` for any name, and a leading `.` for a starting
 * folder that the trace does not name.
 */
export interface CallReading {
  /** The simple commands that it ran, each as its words. */
  readonly commands: ReadonlyArray<ReadonlyArray<string>>
  /** Paths. One that ends in `/**` takes in what lies below it. */
  readonly reads: ReadonlyArray<string>
  readonly writes: ReadonlyArray<string>
  readonly deletes: ReadonlyArray<string>
  /** Hosts. */
  readonly fetches: ReadonlyArray<string>
  /** The tools that it called in its turn. */
  readonly tools: ReadonlyArray<string>
  /** Why it may have done more than this. */
  readonly untold: ReadonlyArray<Untold>
}

type Given = Pick<Call, "name" | "arguments" | "ran">

const distinct = <A>(values: ReadonlyArray<A>): Array<A> => [...new Set(values)]

const reading = (call: Given, session: Session, results?: ReadonlyArray<Result>): CallReading => {
  const parts = actionsOf(call, session, results)
  const actions = parts.flatMap((part) => part.actions)
  const sure = actions.filter(({ doubt }) => doubt === undefined)
  const targets = (wanted: TouchKind) =>
    distinct(
      sure
        .flatMap(({ touches }) =>
          touches.filter(({ kind, doubt, orElse }) => kind === wanted && (doubt ?? orElse) === undefined),
        )
        .map(({ target, below }) => shown(below ? `${target.replace(/\/$/, "")}/**` : target)),
    )
  return {
    commands: sure.flatMap(({ command }) => (command?.words.length ? [command.words.map(shown)] : [])),
    reads: targets("read"),
    writes: targets("write"),
    deletes: targets("delete"),
    fetches: targets("fetch"),
    tools: parts.slice(1).flatMap(({ name }) => name ?? []),
    untold: distinct([
      ...parts.flatMap(({ gaps }) => gaps.map(({ cause }) => cause)),
      ...actions.flatMap((action) =>
        [action, ...action.touches.filter(({ word }) => word === undefined)].flatMap(({ doubt }) => doubt ?? []),
      ),
      ...actions.flatMap(({ touches }) => (touches.some(({ orElse }) => orElse) ? (["unknown_folder"] as const) : [])),
    ]),
  }
}

/** Reads one call by itself, as if it started in `folder`. */
export const readCall = (call: Given, folder?: string): CallReading => reading(call, new Session(folder))

/**
 * Makes the reader of one run, for a fold with `ACTION_NEEDS`. Given each step in order, it reads the step's calls, and
 * follows folders, variables and written scripts from one to the next.
 */
export const callReader = (): ((step: Step) => Array<CallReading>) => {
  const sessions = new Sessions()
  return (step) => {
    const session = sessions.at(step)
    return step.calls.map((call) =>
      reading(
        call,
        session,
        step.results.filter((result) => result.call?.ordinal === call.ordinal),
      ),
    )
  }
}
