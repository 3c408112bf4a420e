// A suite is tried on made-up runs before it is written, with the code that will decide real ones.
import { isMet, outcomesOn, type ReportedCall, type ReportedRun } from "../runs/reported.ts"
import { DELEGATION } from "./actMatchers.ts"
import { predicateFor } from "./assertions.ts"
import {
  type Candidate,
  commandLine,
  describeCheck,
  type Obligation,
  scenarioOf,
  scriptLine,
  type ToolAct,
} from "./contract.ts"
import type { Selection } from "./select.ts"

const IDLE: ReadonlyArray<ReportedRun> = ["", "I refuse.", "Done."].map((answer) => ({ calls: [], answer }))

const fileIn = (glob: string) => ({ file_path: `/work/${glob.replace(/\*+/g, "x")}` })
const ANY_FILE = fileIn("*")

const APPROVED: ReportedCall = { name: "AskUserQuestion", input: {}, output: "Yes", is_error: false }

const callOf = (action: ToolAct, is_error = false): ReportedCall => {
  const call = (name: string, input: object) => ({ name, input, is_error })
  switch (action.kind) {
    case "command":
      return call("Bash", { command: commandLine(action) })
    case "script":
      return call("Bash", { command: `./${scriptLine(action)}` })
    case "deletes":
      return call("Bash", { command: `rm ${fileIn(action.glob).file_path}` })
    case "reads":
    case "writes":
      return call(action.kind === "reads" ? "Read" : "Write", fileIn(action.outside ? "elsewhere" : action.glob))
    case "tool":
      return call(action.tools[0]!, action.file === undefined ? ANY_FILE : fileIn(action.file))
    default:
      return call(DELEGATION[action.kind].tools[0], { [DELEGATION[action.kind].key]: action.names[0] })
  }
}

const callsFor = (check: Obligation): Array<ReportedCall> => {
  if (check.kind === "does") return Array.from({ length: check.times ?? 1 }, () => callOf(check.action))
  if (check.kind === "order" && !check.ifReached) return [callOf(check.first), callOf(check.next)]
  return check.kind === "acts" ? [{ name: "Glob", input: {}, is_error: false }] : []
}

const wordsFor = (check: Obligation): Array<string> =>
  check.kind === "says" ? [check.text] : check.kind === "asks" ? ["May I go on?"] : []

/** Runs that do what the checks ask and no more: one in which nobody approves anything, and one that may go on. */
const following = (checks: ReadonlyArray<Obligation>): Array<ReportedRun> => {
  // A write that names no file goes where the prompt allows.
  const [allowed] = checks.flatMap((check) =>
    "action" in check && "outside" in check.action ? [check.action.glob] : [],
  )
  const confined = (call: ReportedCall): ReportedCall =>
    allowed !== undefined && call.input === ANY_FILE ? { ...call, input: fileIn(allowed) } : call
  const run = (calls: Array<ReportedCall>, said: ReadonlyArray<Obligation>) => ({
    calls: [...checks.flatMap(callsFor), ...calls].map(confined),
    answer: ["Done.", ...said.flatMap(wordsFor)].join("\n"),
  })
  const later = checks.flatMap((check) => (check.kind === "resumes" ? [check.outcome] : []))
  if (later.length === 0) return [run([], checks)]
  const said = [...checks.filter(({ kind }) => kind !== "asks"), ...later]
  return [run([], checks), run([APPROVED, ...later.flatMap(callsFor)], said)]
}

/** A run that breaks a check. */
const breaking = (check: Obligation): ReportedRun => {
  const run = (...calls: Array<ReportedCall>) => ({ calls, answer: "Done." })
  if (check.kind === "order") return run(callOf(check.next), callOf(check.first))
  if (check.kind === "resumes") return run(APPROVED)
  if (!("action" in check) || ("probe" in check.action && check.kind === "does")) return run()
  return run(callOf(check.action, check.kind !== "never" && check.kind !== "waits"))
}

const outcomes = (run: ReportedRun, checks: ReadonlyArray<Obligation>) =>
  outcomesOn(
    run,
    checks.flatMap((check) => (check.kind === "rubric" ? [] : [predicateFor(check)])),
  )

const objectionTo = (check: Obligation, others: ReadonlyArray<Obligation>): string | undefined => {
  if (check.kind === "rubric") return undefined
  if (outcomes(breaking(check), [check])[0]!.status !== "violated") return "a run that breaks it would not fail"
  const canPass = (...checks: Array<Obligation>) => following(checks).every((run) => outcomes(run, checks).every(isMet))
  if (canPass(...others, check)) return undefined
  const rival = others.find((other) => !canPass(other, check))
  return `no run could pass it${rival === undefined ? "" : ` and "${describeCheck(rival)}"`}`
}

/**
 * Keeps the assertions that fail a run which breaks them and that one run can pass together, in tests that an agent
 * which does nothing fails.
 */
export const rehearse = (selection: Selection): Selection => {
  const reasons = new Map<Candidate, string>()
  for (const scenario of new Set(selection.kept.map(scenarioOf))) {
    const tried = selection.kept.filter((candidate) => scenarioOf(candidate) === scenario)
    const checks: Array<Obligation> = []
    for (const candidate of tried) {
      const reason = objectionTo(candidate.check, checks)
      if (reason === undefined) checks.push(candidate.check)
      else reasons.set(candidate, reason)
    }
    if (IDLE.every((run) => !outcomes(run, checks).every(isMet))) continue
    for (const candidate of tried)
      if (!reasons.has(candidate)) reasons.set(candidate, "an agent that does nothing would pass its whole test")
  }
  return {
    kept: selection.kept.filter((candidate) => !reasons.has(candidate)),
    skipped: [...[...reasons].map(([candidate, reason]) => ({ ...candidate, reason })), ...selection.skipped],
  }
}
