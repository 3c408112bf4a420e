import * as Schema from "effect/Schema"
import { Finding } from "../../base/finding.ts"
import type { Named } from "../../base/schemas.ts"
import { ModelUsage } from "../../classify/usage.ts"

export const Category = Schema.Literals(["tool-call", "output-contract", "workflow-order", "error-handling"])
export type Category = typeof Category.Type

/** Something that an agent does with a tool. */
export type ToolAct =
  | {
      readonly kind: "command"
      readonly words: ReadonlyArray<string>
      readonly options: ReadonlyArray<string>
      /** It is run to find something out, and its failure is an answer too. */
      readonly probe?: boolean
      /** Options with a fixed value, such as `--status=open`. */
      readonly settings?: ReadonlyArray<string>
    }
  /** `verb` is its first word, where that says what it is to do. */
  | {
      readonly kind: "script"
      readonly name: string
      readonly verb?: string
      readonly options?: ReadonlyArray<string>
      readonly probe?: boolean
    }
  /** With `outside`, it is about every file but these. */
  | {
      readonly kind: "reads" | "writes" | "deletes"
      readonly glob: string
      readonly outside?: boolean
      readonly probe?: boolean
    }
  | { readonly kind: "tool"; readonly tools: ReadonlyArray<string>; readonly file?: string }
  /** Without `plugin`, it may be of any. */
  | { readonly kind: "spawn" | "skill"; readonly plugin?: string | null; readonly names: ReadonlyArray<string> }

/** What a run gives: a call that works, at least so many `times`, or words of its answer. */
export type Outcome =
  | { readonly kind: "does"; readonly action: ToolAct; readonly times?: number }
  /** With `without`, the text is due when that argument is left out. */
  | { readonly kind: "says"; readonly text: string; readonly without?: string }

/** A case in which a run ends, or stops to ask, without going on to what follows. */
export interface Ending {
  readonly kind: "may_end"
  readonly asks: boolean
  /** It may arise at any step of its file. */
  readonly throughout: boolean
  /** The words that the agent is to say then. */
  readonly said: string | undefined
  /** The stems of what its condition speaks of. */
  readonly subjects: ReadonlyArray<string>
  /** The states that its condition names, as "closed" in "if the issue is closed". */
  readonly states?: ReadonlyArray<string>
  /** The looks that show the case to hold, by finding nothing. */
  readonly probes?: ReadonlyArray<ToolAct>
  /** The condition, if it is that a step has failed. A run shows that by its calls. */
  readonly onFailure?: string
}

/** A required call at whose failure a run is to end, and the next deeds, which it then leaves `undone`. */
export interface FailedStep {
  readonly action: ToolAct
  readonly undone: ReadonlyArray<ToolAct>
  /** The run is then to put a question, which need not speak of a failure. */
  readonly asks?: boolean
}

/** A run has ended early if it says so in one of these `ways`, and has tried none of the deeds that lie behind. */
export interface EarlyEnd {
  readonly ways: ReadonlyArray<Ending>
  readonly undone: ReadonlyArray<ToolAct>
  /** It has also if one of these steps failed, and it says so. */
  readonly failures?: ReadonlyArray<FailedStep>
}

/** What a run must show, `unless` it has ended early. */
export type Obligation = Demand & { readonly unless?: EarlyEnd }

type Demand =
  | Ending
  | Outcome
  /** It is due once the user has let the run go on, unless the run ends on another question. */
  | { readonly kind: "resumes"; readonly outcome: Outcome; readonly anyAnswer: boolean }
  | { readonly kind: "never" | "goes_on" | "reports"; readonly action: ToolAct }
  /** It comes only after an approval or, with `anyAnswer`, after the user has answered. */
  | { readonly kind: "waits"; readonly action: ToolAct; readonly anyAnswer?: boolean }
  /** It stops for the user: for an approval, or for some other answer. */
  | { readonly kind: "asks"; readonly approval: boolean }
  /** It calls some tool. */
  | { readonly kind: "acts" }
  /** With `ifReached`, a run may end before `next`. */
  | { readonly kind: "order"; readonly first: ToolAct; readonly next: ToolAct; readonly ifReached?: boolean }
  | { readonly kind: "rubric"; readonly text: string }

/** A check that a line of a prompt may call for. */
export interface Candidate {
  readonly check: Obligation
  readonly source: string
  readonly line: number
  readonly phrase: string
  /** Why a correct run might not satisfy it. Such a candidate is skipped unless a model vouches for it. */
  readonly doubt: string | undefined
  /** Its place among the numbered steps of its file. */
  readonly step: number
  /** Candidates with the same number here may happen in any order. */
  readonly unordered?: number | undefined
  /** A model's answers made it. */
  readonly judged?: boolean
  /** A model's answers say that the patterns misread the passage. */
  readonly misread?: boolean
}

/** The call that a candidate requires, at once or after a stop. */
export const dueAction = ({ check }: Candidate): ToolAct | undefined => {
  const outcome = check.kind === "resumes" ? check.outcome : check
  return outcome.kind === "does" ? outcome.action : undefined
}

/** The argument that a candidate's test leaves out, if it needs a test of its own. */
export const missingArgument = ({ check }: Candidate) => (check.kind === "says" ? check.without : undefined)

/** The test that a candidate belongs to. Each is a whole run of the agent, so there is one for each input. */
export const scenarioOf = (candidate: Candidate): string => {
  const without = missingArgument(candidate)
  return without === undefined ? "default_behavior" : `run_handles_missing_${without.toLowerCase()}`
}

export const categoryOf = (check: Obligation): Category => {
  if (check.kind === "does" || check.kind === "never" || check.kind === "acts") return "tool-call"
  if (["order", "waits", "asks", "resumes"].includes(check.kind)) return "workflow-order"
  return check.kind === "says" && check.without === undefined ? "output-contract" : "error-handling"
}

/** A command with all that is fixed of it. */
export const commandLine = ({ words, options, settings = [] }: Extract<ToolAct, { kind: "command" }>): string =>
  [...words, ...options, ...settings].join(" ")

export const scriptLine = ({ name, verb, options = [] }: Extract<ToolAct, { kind: "script" }>): string =>
  [name, ...(verb === undefined ? [] : [verb]), ...options].join(" ")

export const describeAction = (action: ToolAct): string => {
  if (action.kind === "command") return `\`${commandLine(action)}\``
  if (action.kind === "script") return `the script ${scriptLine(action)}`
  if ("glob" in action) return `a tool that ${action.kind} ${action.outside ? "outside " : ""}${action.glob}`
  if (action.kind === "tool") return action.tools.join(" or ") + (action.file ? ` of ${action.file}` : "")
  return `the ${action.kind === "spawn" ? "agent" : "skill"} ${action.names[0]}`
}

/** A check in words. Equal checks have equal words. */
export const describeCheck = ({ unless, ...check }: Obligation): string => {
  if (unless !== undefined)
    return `${describeCheck(check)} unless it ${unless.ways.length > 0 ? "ends early" : "stops at a failure"}`
  if (check.kind === "order")
    return `calls ${describeAction(check.first)} before ${check.ifReached ? "it gets to " : ""}${describeAction(check.next)}`
  if (check.kind === "resumes")
    return `${describeCheck(check.outcome)} once ${check.anyAnswer ? "answered" : "approved"}`
  if (check.kind === "does" && check.times) return `calls ${describeAction(check.action)} at least ${check.times} times`
  if (check.kind === "says") return `answers with "${check.text}"${check.without ? ` without ${check.without}` : ""}`
  if (check.kind === "rubric") return `follows "${check.text}"`
  if (check.kind === "may_end") return "may end early"
  if (check.kind === "acts") return "calls some tool"
  if (check.kind === "asks") return check.approval ? "asks for approval" : "asks the user"
  if (check.kind === "waits")
    return `calls ${describeAction(check.action)} only after ${check.anyAnswer ? "an answer" : "approval"}`
  const verb = { does: "calls", never: "never calls", goes_on: "goes on after a failed", reports: "reports a failed" }
  return `${verb[check.kind]} ${describeAction(check.action)}`
}

const contract = { category: Category, label: Schema.String, source: Schema.String, line: Schema.Int }

/** What `prompts evals` reports. */
export const EvalsReport = Schema.Struct({
  schema: Schema.Literal("probative.prompt_evals.v1"),
  entry: Schema.String,
  /** The paths of evals.yaml and prompt.txt. Nothing is written on a dry run, or when there is no assertion. */
  suite: Schema.String,
  prompt: Schema.String,
  written: Schema.Boolean,
  assertions: Schema.Array(Schema.Struct({ ...contract, scenario: Schema.String })),
  skipped: Schema.Array(Schema.Struct({ ...contract, reason: Schema.String })),
  findings: Schema.Array(Finding),
  usage: Schema.optionalKey(ModelUsage),
})
export type EvalsReport = Named<typeof EvalsReport>
