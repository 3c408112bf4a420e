import { entryOf } from "../../base/maps.ts"
import { WrittenFiles } from "../../syntax/shell/Shell.ts"
import type { Needs } from "../fold.ts"
import type { Call, Result, Step, Trajectory } from "../step.ts"
import type { Actions } from "./Action.ts"
import { decodedArguments, fieldsOf, shellTextOf, toolOf } from "./calls.ts"
import { folderAt, resetAfter } from "./folders.ts"
import { innerCalls } from "./innerCalls.ts"
import { Session } from "./Session.ts"

/** What a fold must ask for in order to read actions. Messages and output tell the folder, which only paths need. */
export const ACTION_NEEDS: Needs = { arguments: true, message: true, output: true }

const MOVES = /(?<![\w-])(?:cd|pushd|popd|(?:Set|Push|Pop)-Location|ssh|su|exit|source)(?![\w-])/

/** Whether calls may change the folder, so that what follows them does not tell where they started. */
const mayMove = (calls: Step["calls"]): boolean => {
  const scripts = calls.flatMap(({ name, arguments: args }) => {
    const fields = fieldsOf(decodedArguments(args))
    return shellTextOf(toolOf(name, fields), fields)?.script ?? []
  })
  return scripts.length === 0 ? calls.length > 0 : scripts.some((script) => MOVES.test(script))
}

/** The actions of a call, and then those of each call inside it. */
export const actionsOf = (
  call: Pick<Call, "name" | "arguments" | "ran">,
  session: Session,
  results?: ReadonlyArray<Result>,
): Array<Actions & { readonly name: string | undefined }> =>
  [call, ...innerCalls(call, results)].map((one) => ({
    name: one.name,
    ...session.read({ ...one, arguments: decodedArguments(one.arguments) }),
  }))

/** Keeps a session for each agent of one run. They share the files that are written. */
export class Sessions {
  private files = new WrittenFiles()
  private readonly touches: boolean
  private readonly sessions = new Map<Trajectory | "past", Session>()

  /** Without `touches`, commands come without the files and hosts that they touch, at half the cost. */
  constructor({ touches = true } = {}) {
    this.touches = touches
  }

  /** One that goes on from here without changing this one. */
  copy(): Sessions {
    const copy = new Sessions({ touches: this.touches })
    copy.files = new WrittenFiles(this.files)
    for (const [trajectory, session] of this.sessions) copy.sessions.set(trajectory, session.copy(copy.files))
    return copy
  }

  private of(trajectory: Trajectory): Session {
    const { parent, role } = trajectory
    if (parent !== undefined && role === "continuation") return this.of(parent)
    return entryOf(this.sessions, trajectory, () =>
      parent ? this.of(parent).delegate() : new Session(undefined, this.files, this.touches),
    )
  }

  /** The session that is to read a step's calls. Call it for each step, in order. */
  at(step: Step): Session {
    const session = this.of(step.trajectory)
    if (!step.copied) this.locate(session, step)
    for (const call of step.past ?? [])
      actionsOf(
        call,
        entryOf(this.sessions, "past", () => session.delegate()),
      )
    return session
  }

  private locate(session: Session, step: Step): void {
    const shown = step.folder === undefined ? folderAt(step) : undefined
    const told = shown === undefined || mayMove(step.calls) ? session.resetTo : shown
    if (told !== undefined) session.locate(told)
    if (step.folder !== undefined) session.record(step.folder)
    session.resetTo = resetAfter(step)
  }
}
