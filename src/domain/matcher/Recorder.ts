import { entryOf } from "../base/maps.ts"
import { canonicalJson } from "../base/values.ts"
import { Sessions } from "../trace/actions/Sessions.ts"
import { refTo, type Step, type StepRef } from "../trace/step.ts"
import { CallView } from "./CallView.ts"
import type { Doubt } from "./doubts.ts"
import { ANSWER_NEEDS, answersIn } from "./finalAnswer.ts"
import { type Match, type Matcher, Matchers } from "./Matchers.ts"
import { Provenance } from "./Provenance.ts"
import type { CallMatcher, ValueCondition, ToolDefinitions } from "./schema.ts"
import { type LoggedStep, StepLog } from "./StepLog.ts"
import { type Line, type Moment, Timeline } from "./Timeline.ts"
import type { Truth } from "./truth.ts"
import { compileValueTest } from "./values.ts"
import { verdictOf } from "./verdict.ts"

/** One match, sure or not. */
export interface Hit extends Moment {
  /** Above `part` when it matches a whole call, and so has no one place among that call's commands. */
  readonly lastPart: number
  readonly sure: boolean
  /** Why it is not sure. */
  readonly doubt?: Doubt | undefined
  /** It stands for any number of matches, in a script that cannot be read. */
  readonly countless?: boolean
  readonly ref: StepRef
  /** Its call returned an error, or is known only from copied context. */
  readonly weak: "failed_call" | "copied_call" | undefined
  /** What the recorder's `note` made of it. */
  readonly note?: unknown
}

/** The texts of a step that can be watched. What a subagent is told does not come from the user. */
const TEXTS = {
  output: (step: Step) => step.results.filter(({ unrecorded }) => !unrecorded).map(({ text }) => text),
  message: (step: Step) => (step.source === "agent" && !step.copied ? answersIn(step) : []),
  task: (step: Step, line: Line) => (step.source === "user" && !step.copied && line.depth === 0 ? [step.message] : []),
}
export type TextKind = keyof typeof TEXTS

/** A match while its step is still in memory: in a call, or in one of the step's texts. */
export type Sighting = Match | (Omit<Match, "view"> & { readonly kind: TextKind; readonly text: string })

/** What the watched matchers found in one run. */
export interface Recording {
  /** By the index that `watchCalls` or `watchText` gave, in the order of the fold. */
  readonly hits: ReadonlyArray<ReadonlyArray<Hit>>
  readonly finalAnswer: { readonly texts: ReadonlyArray<string>; readonly ref: StepRef } | undefined
  /** Empty without `watchSteps`. */
  readonly steps: ReadonlyArray<LoggedStep>
}

/** What the calls so far leave for the next. */
interface Memory {
  readonly sessions: Sessions
  readonly provenance: Provenance | undefined
}

interface Waiting {
  readonly step: Step
  readonly line: Line
  readonly clock: number
  readonly calls: ReadonlyArray<CallView>
}

/** Steps are matched in batches, so that a later step's result can reach its call, and one time limit serves many. */
const BATCH = { steps: 2000, characters: 16_000_000, overlap: 100 }

/** Runs a set of matchers over the steps of each run, and keeps only their hits. */
export class Recorder {
  readonly matchers: Matchers
  private readonly indexes = new Map<string, number>()
  private readonly callWatches: Array<{ readonly index: number; readonly match: Matcher }> = []
  private readonly textWatches = new Map<TextKind, Array<{ index: number; passes: (text: string) => Truth }>>()
  private readonly note: ((ref: StepRef, sighting: Sighting) => unknown) | undefined
  private logs: { readonly comparesAllCalls: boolean } | undefined

  /** `note` keeps something of each match for its hit. When matching starts again, it gets new `ref` objects. */
  constructor(tools?: ToolDefinitions, note?: (ref: StepRef, sighting: Sighting) => unknown) {
    this.note = note
    this.matchers = new Matchers(tools)
  }

  /** Equal matchers share their work. */
  private watch(key: unknown, add: (index: number) => void): number {
    return entryOf(this.indexes, canonicalJson(key), () => (add(this.indexes.size), this.indexes.size))
  }

  watchCalls(matcher: CallMatcher): number {
    return this.watch(matcher, (index) => this.callWatches.push({ index, match: this.matchers.compile(matcher) }))
  }

  watchText(kind: TextKind, test: ValueCondition): number {
    this.matchers.need(kind === "output" ? { output: true } : kind === "message" ? ANSWER_NEEDS : { message: true })
    return this.watch([kind, test], (index) =>
      entryOf(this.textWatches, kind, () => []).push({ index, passes: compileValueTest(test, this.matchers.patterns) }),
    )
  }

  /** Has the recording list the steps. */
  watchSteps(comparesAllCalls = false): void {
    this.logs = { comparesAllCalls: comparesAllCalls || (this.logs?.comparesAllCalls ?? false) }
  }

  /** One that goes on from `from` without changing it. */
  private memory(from?: Memory): Memory {
    const provenance = this.matchers.asksProvenance ? new Provenance(from?.provenance) : undefined
    return { sessions: from?.sessions.copy() ?? new Sessions({ touches: this.matchers.asksTouches }), provenance }
  }

  /** Without `memory`, no call is read for its actions, and no matcher of those can match. */
  private match(steps: ReadonlyArray<Waiting>, memory: Memory | undefined): Array<Array<Hit>> {
    const hits = Array.from(this.indexes, (): Array<Hit> => [])
    const callWatches = this.callWatches.filter(({ match }) => memory !== undefined || !match.seesActions)
    for (const { step, line, clock, calls } of steps) {
      let ref: StepRef | undefined
      const hit = (
        call: number,
        sighting: Sighting,
        { verdict, part, lastPart, countless, view }: Omit<Match, "view"> & Partial<Match> = sighting,
      ): Hit => ({
        line,
        clock,
        call,
        part,
        lastPart,
        sure: verdict === true,
        doubt: verdict === true ? undefined : verdict,
        countless,
        ref: (ref ??= refTo(step)),
        weak:
          view &&
          (view.context.own.some(({ error }) => error) ? "failed_call" : step.copied ? "copied_call" : undefined),
        note: this.note?.(ref, sighting),
      })
      for (const [kind, watches] of this.textWatches) {
        if (step.unrecorded?.includes(kind)) {
          const sighting = {
            verdict: "unrecorded_text",
            part: 0,
            lastPart: 0,
            countless: true,
            kind,
            text: "",
          } as const
          for (const { index } of watches) hits[index]!.push(hit(-1, sighting))
        }
        for (const text of TEXTS[kind](step, line)) {
          for (const { index, passes } of watches) {
            const verdict = verdictOf(passes(text))
            if (verdict !== false)
              hits[index]!.push(hit(-1, { verdict, part: 0, lastPart: 0, countless: false, kind, text }))
          }
        }
      }
      for (const message of TEXTS.task(step, line)) memory?.provenance?.hear(message)
      const session = memory?.sessions.at(step)
      calls.forEach((view, position) => {
        const { ordinal } = step.calls[position]!
        if (session !== undefined) view.read(session, memory?.provenance)
        let watch = 0
        const onMatch = (one: Match) => hits[watch]!.push(hit(ordinal, one))
        for (const { index, match } of callWatches) {
          watch = index
          match(view, onMatch)
        }
        view.release()
      })
    }
    return hits
  }

  /** Starts on one run. `finish` gives the recording to `conclude`, under the same time limit as the matchers. */
  start() {
    const timeline = new Timeline()
    const timedOut = new Set<string>()
    const waiting: Array<Waiting> = []
    const views = new Map<number, CallView>()
    const earlier = Array.from(this.indexes, (): Array<Hit> => [])
    let characters = 0
    let isFirstBatch = true
    let answer: Step | undefined
    let memory = this.memory()
    const log = this.logs && new StepLog(this.logs.comparesAllCalls)
    const record = (batch: ReadonlyArray<Waiting>) =>
      batch.forEach(({ step, line, calls }) => log?.add(step, line, calls))
    const watchesAllSteps = log !== undefined || this.textWatches.has("message")

    const flush = () => {
      const batch = waiting.splice(0, Math.max(1, waiting.length - BATCH.overlap))
      // What a later batch holds is not known yet, and may depend on any call of this one.
      const reads = this.matchers.readsActions
      const [hits, after] = this.matchers.patterns.within(timedOut, () => {
        const copy = this.memory(memory)
        return [this.match(batch, reads ? copy : undefined), copy] as const
      })
      memory = after
      record(batch)
      isFirstBatch = false
      hits.forEach((some, index) => some.forEach((hit) => earlier[index]!.push(hit)))
      for (const { step } of batch) for (const { ordinal } of step.calls) views.delete(ordinal)
      characters = 0
    }

    return {
      timedOut,
      step: (step: Step): void => {
        const line = timeline.advance(step)
        if (line.depth === 0 && step.source === "agent" && !step.copied)
          answer = answersIn(step).length > 0 ? step : step.unrecorded?.includes("message") ? undefined : answer
        const isIdle = step.calls.length + step.results.length === 0 && step.source !== "user" && !step.unrecorded
        if (isIdle && !watchesAllSteps && !step.past) return
        characters += step.message.length
        const calls = step.calls.map((call) => {
          const view = new CallView(call, { own: [], stepResults: step.results })
          views.set(call.ordinal, view)
          return view
        })
        for (const result of step.results) {
          characters += result.text.length
          if (result.call !== undefined && !step.copied) views.get(result.call.ordinal)?.context.own.push(result)
        }
        if (waiting.push({ step, line, clock: line.clock, calls }) >= BATCH.steps || characters > BATCH.characters)
          flush()
      },
      finish: <A>(conclude: (recording: Recording) => A): A => {
        record(waiting)
        return this.matchers.patterns.within(timedOut, () => {
          const { readsActions, cues } = this.matchers
          const hasPast = !isFirstBatch || waiting.some(({ step }) => step.past)
          const reads = readsActions && (hasPast || cues.mayShowIn([...views.values()]))
          const hits = this.match(waiting, reads ? this.memory(memory) : undefined).map((some, index) =>
            earlier[index]!.length === 0 ? some : earlier[index]!.concat(some),
          )
          const finalAnswer = answer && { texts: answersIn(answer), ref: refTo(answer) }
          return conclude({ hits, finalAnswer, steps: log?.steps ?? [] })
        })
      },
    }
  }
}
