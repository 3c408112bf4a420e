import { entryOf } from "../base/maps.ts"
import { maskSecrets } from "../base/secrets/mask.ts"
import { valueAt } from "../base/values.ts"
import { wasNotMade } from "../learnings/callEvent.ts"
import { requestIn } from "../learnings/prompts.ts"
import { CallView } from "../matcher/CallView.ts"
import { resolvePath } from "../syntax/shell/paths.ts"
import { ACTION_NEEDS, Sessions } from "../trace/actions/Sessions.ts"
import { checkStrictly } from "../trace/checkFold.ts"
import { type Fold, joinNeeds } from "../trace/fold.ts"
import { millisecondsOf } from "../trace/spend.ts"
import { refTo, type Step, type StepRef, type Trajectory } from "../trace/step.ts"
import { accessFinder, type AccessOptions } from "./access.ts"
import { storeAt } from "./stores.ts"
import { type Access, accessesOf, type Touched } from "./storeUse.ts"

/** Raise it when `habitsFold` would give something else for the same run. */
export const HABITS_VERSION = 7

/** What one run shows of how the agent works. Its only text from the trace is names and paths, masked. */
export interface Habits {
  /** Its first timestamp. */
  time: number | null
  /** The folder in which it began, where the trace gives it. */
  folder: string | null
  valid: boolean
  /** The agent's version, where the trace gives it. */
  version: string | null
  agentSteps: number
  callingSteps: number
  reasonedSteps: number
  calls: number
  /** Calls with arguments and a result. */
  completeCalls: number
  /** Results that say whether they are errors, and those that are. A call that was refused or dropped has neither. */
  flagged: number
  errors: number
  /** The commands that failed, each by its first two words. */
  failing: Array<string>
  tools: Array<string>
  accesses: Array<Access>
  written: number
  writtenText: number
  /** Documents of a stage, written before the last write to another file. */
  artifacts: Array<{ readonly path: string; readonly at: StepRef }>
  /** Where it changed a file of its own again, after the user had come back. */
  redone: StepRef | null
}

/** A path that says that it is a stage of the work. */
const STAGE =
  /(?<![a-z])(?:plan|draft|note|design|outline|proposal|review|analysis|adr|todo|spec|research)s?(?![a-z]).*\.(?:md|txt|rst|adoc|org)$|reports?\.md$/i
/** What lies in these is the product or its test data, whatever it is called. */
const PRODUCT = /(?:^|\/)(?:content|fixtures|testdata)\/./
const BINARY = /\.(?:png|jpe?g|gif|webp|pdf|docx?|xlsx?|pptx?|zip|gz|tar|bin|db|sqlite3?|pkl|parquet|mp[34]|wav)$/i
/** Fewer words than this, as in "Running tests", explain nothing. */
const EXPLANATION = /^\s*(?:\S+\s+){3}\S/
const MAX_ARTIFACTS = 5

const writtenBy = (touched: ReadonlyArray<Touched>) => {
  const writes = touched.filter(({ action }) => action === "write")
  const isStage = ({ path, store }: Touched): boolean =>
    (store === undefined || store.kind === "doc") &&
    STAGE.test(path.split("/").slice(-2).join("/")) &&
    !PRODUCT.test(path)
  const firsts = new Map<string, Touched>()
  for (const write of writes) entryOf(firsts, write.path, () => write)
  // Subagents' steps come after the main agent's, so the first write that is listed may not be the earliest.
  const earliest = new Map<string, number>()
  for (const { path, turn } of writes) if (turn < (earliest.get(path) ?? Infinity)) earliest.set(path, turn)
  const files = [...firsts.keys()].filter((path) => path.includes("."))
  const isFollowed = ({ path, ordinal }: Touched) =>
    (writes.findLast((one) => one.path !== path)?.ordinal ?? -1) > ordinal
  return {
    written: files.length,
    writtenText: files.filter((path) => !BINARY.test(path)).length,
    artifacts: [...firsts.values()]
      .filter((write) => isStage(write) && isFollowed(write))
      .slice(0, MAX_ARTIFACTS)
      .map(({ path, at }) => ({ path: maskSecrets(path), at })),
    redone: writes.find(({ path, turn }) => turn > earliest.get(path)!)?.at ?? null,
  }
}

/** The fold behind `scorecard`. */
export const habitsFold = (options: AccessOptions): Fold<Habits> => {
  const touchedBy = accessFinder(options)
  const strict = checkStrictly()
  return {
    needs: joinNeeds(strict.needs, { ...ACTION_NEEDS, reasoning: true, timestamp: true }),
    start: (file) => {
      const check = strict.start(file)
      const counts = { agentSteps: 0, callingSteps: 0, reasonedSteps: 0, calls: 0, flagged: 0, errors: 0 }
      const tools = new Set<string>()
      const [described, answered, failed] = [new Set<number>(), new Set<number>(), new Set<number>()]
      const touched: Array<Touched> = []
      /** By ordinal: the output of each call that read a store, and the last command of each that ran any. */
      const outputs = new Map<number, string>()
      const commands = new Map<number, { readonly turn: number; readonly start: string }>()
      const sessions = new Sessions()
      let time = Number.NaN
      let folder: string | undefined
      let version: unknown
      /** How often the user has come back, and that count at each step. */
      let returns = 0
      const turns = new Map<Trajectory | undefined, Array<number>>()

      /** A subagent works in the turn that started it. That is `NaN` where the trace does not say. */
      const turnOf = ({ trajectory, number, source, message }: Step) => {
        const { role, parent, parentStep = 0 } = trajectory
        if (role !== "subagent" && source === "user" && counts.agentSteps > 0 && requestIn(message)) returns++
        const turn = role === "subagent" ? (turns.get(parent)?.[parentStep] ?? Number.NaN) : returns
        return (entryOf(turns, trajectory, () => [])[number] = turn)
      }

      const noteCalls = (step: Step, turn: number) => {
        const loose = step.results.filter(({ call }) => call === undefined)
        const session = sessions.at(step)
        for (const call of step.calls) {
          const { ordinal, name, arguments: args } = call
          tools.add(name)
          if (args !== undefined && args !== null) described.add(ordinal)
          if (loose.length > 0) answered.add(ordinal)
          const outer = new CallView(call, { own: [], stepResults: step.results })
          outer.read(session)
          for (const view of [outer, ...outer.inner]) {
            if (view.call.error) continue
            for (const [action, path] of touchedBy(view)) {
              const store = storeAt(path)
              const written = store && action === "write" ? view.call.arguments : undefined
              touched.push({ action, path, store, ordinal, turn, written, at: refTo(step) })
              if (store && action !== "write") outputs.set(ordinal, loose.map(({ text }) => text).join("\n"))
            }
          }
          const words = outer.done.actions.findLast(({ command }) => command?.feeds.length === 0)?.command?.words ?? []
          if (words.length > 1) commands.set(ordinal, { turn, start: `${words[0]} ${words[1]}` })
        }
        counts.calls += step.calls.length
        counts.callingSteps++
        if (step.reasoning.trim() !== "" || EXPLANATION.test(step.message)) counts.reasonedSteps++
      }

      const noteResults = (step: Step) => {
        for (const { call, error, text } of step.results) {
          const isOutcome = error === false || (error === true && !wasNotMade(text))
          if (isOutcome) counts.flagged++
          if (isOutcome && error) counts.errors++
          if (call === undefined) continue
          answered.add(call.ordinal)
          if (error) failed.add(call.ordinal)
          if (error && !isOutcome) commands.delete(call.ordinal)
          if (outputs.has(call.ordinal)) outputs.set(call.ordinal, `${outputs.get(call.ordinal)}\n${text}`)
        }
      }

      const failedBefore = (touch: Touched) =>
        [...failed].flatMap((ordinal) => {
          const command = commands.get(ordinal)
          return command?.turn === touch.turn && ordinal < touch.ordinal ? command.start : []
        })

      return {
        step: (step) => {
          check.step(step)
          if (step.copied) return
          folder ??= step.folder
          if (Number.isNaN(time)) time = millisecondsOf(step.timestamp)
          const turn = turnOf(step)
          if (step.source === "agent") counts.agentSteps++
          if (step.calls.length > 0) noteCalls(step, turn)
          noteResults(step)
        },
        file: (path, root) => {
          version ??= valueAt(root, "agent", "version")
          check.file?.(path, root)
        },
        end: (run, facts) => {
          const done = touched.filter(({ ordinal }) => !failed.has(ordinal))
          return {
            ...counts,
            ...writtenBy(done),
            time: Number.isNaN(time) ? null : time,
            folder: folder === undefined ? null : maskSecrets(resolvePath("/", folder)),
            version: typeof version === "string" ? maskSecrets(version) : null,
            valid: !run.format.startsWith("ATIF") || check.end(run, facts).total === 0,
            completeCalls: [...described].filter((ordinal) => answered.has(ordinal)).length,
            failing: [...new Set([...failed].flatMap((one) => commands.get(one)?.start ?? []))].map((start) =>
              maskSecrets(start),
            ),
            tools: [...tools].map((name) => maskSecrets(name)),
            accesses: accessesOf(done, (ordinal) => outputs.get(ordinal) ?? "", failedBefore),
          }
        },
      }
    },
  }
}
