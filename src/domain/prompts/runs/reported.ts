// A run as a promptfoo provider reports it: a flat list of calls, and the answer.
import type { RuleOptions, RuleOutcome } from "../../matcher/fold.ts"
import type { Predicate } from "../../matcher/schema.ts"
import type { Run } from "../../trace/run.ts"
import type { Step, Trajectory } from "../../trace/step.ts"
import { checkPromptRun } from "./fold.ts"

/** An element of `metadata.toolCalls`. */
export interface ReportedCall {
  readonly name: string
  readonly input?: unknown
  readonly output?: unknown
  readonly is_error?: boolean | undefined
}

export interface ReportedRun {
  readonly calls: ReadonlyArray<ReportedCall>
  readonly answer: string
}

const MAIN: Trajectory = {
  role: "main",
  file: "",
  inMainFile: true,
  jsonPath: "$",
  parent: undefined,
  parentStep: undefined,
  id: undefined,
}

const stepAt = (index: number, content: Partial<Step>): Step => ({
  trajectory: MAIN,
  number: index + 1,
  id: undefined,
  source: "agent",
  copied: false,
  timestamp: undefined,
  message: "",
  reasoning: "",
  calls: [],
  results: [],
  usage: undefined,
  raw: undefined,
  ...content,
})

export const textOf = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value ?? ""))

/** Decides predicates on a reported run, as they would be on its trace. */
export const outcomesOn = (
  { calls, answer }: ReportedRun,
  predicates: ReadonlyArray<Predicate>,
  tools?: RuleOptions["tools"],
): ReadonlyArray<RuleOutcome> => {
  const rules = predicates.map((expect) => ({ expect }))
  const folding = checkPromptRun({ tools, rules, matchers: [], passMark: 1 }).start("")
  calls.forEach(({ name, input, output, is_error: error }, ordinal) => {
    const call = { ordinal, id: undefined, name, arguments: input }
    folding.step(stepAt(ordinal, { calls: [call], results: [{ call, text: textOf(output), error }] }))
  })
  folding.step(stepAt(calls.length, { message: answer }))
  // Predicates read nothing else of a run's row.
  const run = { complete: true, reward: null } as Run
  return folding.end(run, { traceAgent: undefined, verifier: undefined }).rules
}

/** Whether an assertion passes. One that cannot be decided does not. */
export const isMet = ({ status }: RuleOutcome): boolean => status === "held" || status === "not_applicable"
