import { entryOf } from "../base/maps.ts"
import { decodedArguments, fieldsOf } from "../trace/actions/calls.ts"
import { ACTION_NEEDS, Sessions } from "../trace/actions/Sessions.ts"
import { withoutEcho } from "../trace/exitCodes.ts"
import type { Fold } from "../trace/fold.ts"
import type { Call } from "../trace/step.ts"
import { callEvent, type Ending } from "./callEvent.ts"
import { GOES_ON } from "../trace/errorLines.ts"
import type { SessionEvent } from "./events.ts"
import { answerEvent, asksForApproval, promptEvents } from "./prompts.ts"

/** A session as its log tells it. Times are 0 where the log has none. */
export interface LoggedSession {
  readonly events: ReadonlyArray<SessionEvent>
  /** The folders that the agent worked in, the first one first. */
  readonly folders: ReadonlyArray<string>
}

/**
 * One session from several of its logs, the fullest first, and the logs that add to it. They may be copies, or parts
 * that follow each other or overlap. An event is known by its time and kind.
 */
export const joinLogs = <A extends { readonly value: LoggedSession }>(logs: ReadonlyArray<A>) => {
  const keyOf = ({ at, kind }: SessionEvent) => `${at} ${kind}`
  const known = new Set<string>()
  const adding = logs.flatMap((log) => {
    const events = log.value.events.filter((event) => !known.has(keyOf(event)))
    for (const event of events) known.add(keyOf(event))
    return events.length > 0 ? { log, events } : []
  })
  const parts = adding.sort((a, b) => a.events[0]!.at - b.events[0]!.at).map(({ log }) => log)
  const session: LoggedSession = {
    events: adding.flatMap(({ events }) => events).sort((a, b) => a.at - b.at),
    folders: [...new Set(parts.flatMap(({ value }) => value.folders))],
  }
  return { session, parts }
}

/** What tells a session's events from those of any other. Without times, nothing does. */
export const marksOf = (events: ReadonlyArray<SessionEvent>): ReadonlySet<string> =>
  new Set(
    events.some(({ at }) => at === 0)
      ? []
      : events.map(
          (one) => `${one.at} ${one.kind === "prompt" ? one.text : one.kind === "tool" ? one.name : one.kind}`,
        ),
  )

/** The sessions that stand, each with those that it goes on from under a new id: it opens as they do, and has all of them. */
export const withEarlierIds = <A extends { readonly marks: ReadonlySet<string> }>(sessions: ReadonlyArray<A>) => {
  const byOpening = new Map<unknown, Array<A & { readonly earlier: Array<A> }>>()
  for (const session of sessions.toSorted((a, b) => b.marks.size - a.marks.size)) {
    const marks = [...session.marks]
    const rivals = entryOf(byOpening, marks[0] ?? session, () => [])
    const whole = rivals.find((rival) => marks.every((mark) => rival.marks.has(mark)))
    if (whole) whole.earlier.push(session)
    else rivals.push({ ...session, earlier: [] })
  }
  return [...byOpening.values()].flat()
}

const endingOf = (error: boolean | undefined, output = ""): Ending => ({
  result: error === undefined ? "unknown" : error ? "failure" : "success",
  output,
})

/** The command that a call asks after, by the name that it got when it outlasted its own call. */
const askedAfter = (call: Call): string => {
  const { session_id, task_id } = fieldsOf(decodedArguments(call.arguments))
  return String(Number.isInteger(session_id) ? Number(session_id) : typeof task_id === "string" ? task_id : "")
}

/** Reads a run into the events that the hook would have kept of it. */
export const sessionFold = (): Fold<LoggedSession> => ({
  needs: { ...ACTION_NEEDS, timestamp: true },
  start: () => {
    const sessions = new Sessions()
    const events: Array<SessionEvent> = []
    const folders = new Set<string>()
    /** What completes the event of each call that has no result yet. */
    const waiting = new Map<number | undefined, (ending: Ending) => void>()
    /** What adds later output to each command that outlasted its call and failed. */
    const outlasting = new Map<string, (output: string) => void>()
    const lastly: Array<() => void> = []
    let at = 0
    let isReview = false
    /** Only the last reply is kept, so no other is masked. */
    let reply: { readonly place: number; readonly message: string } | undefined
    return {
      step: (step) => {
        const session = sessions.at(step)
        if (step.copied) return
        const time = (at = Date.parse(step.timestamp ?? "") || at)
        if (step.folder !== undefined) folders.add(step.folder)
        if (step.trajectory.role !== "subagent") {
          isReview ||= step.source === "user" && events.length === 0 && asksForApproval(step.message)
          if (step.source === "user") events.push(...promptEvents(step.message, time))
          // A command that the client answered itself asked nothing of the agent.
          const last = events.at(-1)
          if (step.message.startsWith("<local-command-stdout>") && last?.kind === "prompt" && last.text.startsWith("/"))
            events.pop()
          if (step.source === "agent" && step.calls.length === 0 && step.message.trim() !== "")
            reply = { place: events.push({ kind: "answer", at: time }) - 1, message: step.message }
        }
        for (const call of step.calls) {
          for (const inner of call.ran ?? [])
            events.push({ ...callEvent(inner, session)(endingOf(inner.error, inner.output)), at: time })
          if (call.ran?.length) continue
          const ended = callEvent(call, session)
          // A terminal shows the output of all of a step's calls at once.
          const untied = step.results.some((result) => result.call === undefined) ? endingOf(undefined) : undefined
          const place = events.push({ ...ended(untied), at: time }) - 1
          waiting.set(call.ordinal, (ending) => {
            const event = (events[place] = { ...ended(ending), at: time })
            const tell = outlasting.size > 0 ? outlasting.get(askedAfter(call)) : undefined
            const name = GOES_ON.exec(withoutEcho(ending.output).slice(0, 1000))?.[1]
            if (tell) {
              // The error is the command's, and not that of the call that fetched it.
              tell(ending.output)
              events[place] = { ...event, text: undefined }
            } else if (name !== undefined && ending.result === "failure") {
              let { output } = ending
              outlasting.set(name, (more) => (output += `\n${more}`))
              lastly.push(() => (events[place] = { ...ended({ ...ending, output }), at: time }))
            } else if (name !== undefined && event.commands) outlasting.delete(name)
          })
        }
        for (const { call, error, text } of step.results) {
          waiting.get(call?.ordinal)?.(endingOf(error, text))
          waiting.delete(call?.ordinal)
        }
      },
      end: () => {
        if (isReview) return { events: [], folders: [] }
        for (const complete of lastly) complete()
        if (reply !== undefined) events[reply.place] = answerEvent(reply.message, events[reply.place]!.at)
        // Subagents' steps come after the main agent's, wherever they belong in time.
        return { events: events.sort((a, b) => a.at - b.at), folders: [...folders] }
      },
    }
  },
})
