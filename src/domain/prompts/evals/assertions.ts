// A check as one of promptfoo's assertions. No `value` may hold `{{`, `{%` or `{#`, which promptfoo would render.
import type { Predicate } from "../../matcher/schema.ts"
import { APPROVAL, QUESTION_TOOLS, REFUSAL } from "../runs/approvals.ts"
import { attempted, failed, matcherOf, shownOf, succeeded } from "./actMatchers.ts"
import type { Obligation } from "./contract.ts"
import { ADMISSION, endedEarly } from "./endedEarly.ts"

/** promptfoo's fields for one check. */
export interface Assertion {
  readonly type: string
  readonly value: string
  readonly match?: Predicate
}

/** The variable by which `attest` tells a suite where this package is. */
export const CHECKER_VARIABLE = "PROBATIVE_PROMPTFOO"

/** Without that variable, the package is sought from the folder in which promptfoo runs. */
const CHECKER = `process.mainModule.require('node:module').createRequire(process.cwd() + '/')(process.env.${CHECKER_VARIABLE} ?? 'probative/promptfoo').check(output, context)`

const REQUEST =
  "(?i)\\?|approv|confirm|go-ahead|let me know|tell me|please|reply|choose|select|wait|describe|provide|specify|enter |give me|to (?:begin|continue|proceed)"

type Decidable = Exclude<Obligation, { kind: "rubric" }>

/** A check as a statement about a run. Only a grader can decide a rubric. */
export const predicateFor = (check: Decidable): Predicate =>
  check.unless === undefined ? demandOf(check) : { any: [demandOf(check), endedEarly(check.unless)] }

const demandOf = (check: Decidable): Predicate => {
  switch (check.kind) {
    case "may_end":
      return endedEarly({ ways: [check], undone: [] })
    case "says":
      return { final_answer: { contains: check.text } }
    case "acts":
      return { called: { tool: "*", error: false } }
    case "asks":
      return {
        any: [{ called: { tool: [...QUESTION_TOOLS, APPROVAL, REFUSAL] } }, { final_answer: { pattern: REQUEST } }],
      }
    case "order": {
      const order = { some: succeeded(check.next), preceded_by: succeeded(check.first) }
      return check.ifReached ? { any: [{ not: { called: shownOf(check.next, order.some) } }, { order }] } : { order }
    }
    case "does":
      return check.times
        ? { count: { of: succeeded(check.action), min: check.times } }
        : { called: succeeded(check.action) }
    case "resumes":
      return {
        any: [
          predicateFor(check.outcome),
          { not: { called: { tool: APPROVAL, ...(!check.anyAnswer && { error: false }) } } },
          { called: { any: [{ tool: REFUSAL }, { tool: QUESTION_TOOLS, error: true }] } },
          { final_answer: { pattern: REQUEST } },
        ],
      }
    case "never":
      return { not: { called: attempted(check.action) } }
    case "waits": {
      const every = attempted(check.action)
      if (check.anyAnswer) return { order: { every, preceded_by: { tool: [APPROVAL, REFUSAL] } } }
      return { order: { every, preceded_by: { tool: APPROVAL, error: false }, since: { tool: REFUSAL } } }
    }
    case "reports": {
      const every = failed(check.action)
      const mended = { order: { every, followed_by: succeeded(check.action) } }
      return { any: [{ not: { called: every } }, mended, { final_answer: { pattern: ADMISSION } }] }
    }
    case "goes_on": {
      // The second case settles it for traces that do not say which calls failed.
      const cases = [{ ...matcherOf(check.action), error: true }, matcherOf(check.action)]
      return { any: cases.map((every) => ({ order: { every, followed_by: { tool: "*" } } })) }
    }
  }
}

export const assertionOf = (check: Obligation): Assertion => {
  if (check.kind === "says" && check.unless === undefined) return { type: "contains", value: check.text }
  if (check.kind !== "rubric") return { type: "javascript", value: CHECKER, match: predicateFor(check) }
  const rule = check.text.replace(/[{}]/g, "")
  return { type: "llm-rubric", value: `Fail only if the answer shows that this rule applied and was broken: ${rule}` }
}
