// What a suite's JavaScript calls, so that promptfoo decides `config.match` with the matcher of `prompts test`.
import { existsSync, readFileSync } from "node:fs"
import * as Result from "effect/Result"
import { SETTINGS_FILES } from "./domain/base/projectFiles.ts"
import { valueAt } from "./domain/base/values.ts"
import { DOUBTS } from "./domain/matcher/doubts.ts"
import { TOOLS_VARIABLE, unpackTools } from "./domain/prompts/attest/suiteTools.ts"
import { isMet, outcomesOn, type ReportedCall, textOf } from "./domain/prompts/runs/reported.ts"
import { predicateOf } from "./domain/prompts/traceChecks.ts"
import { parseSettings } from "./domain/settings/parseSettings.ts"

/** promptfoo's result of one assertion. */
export interface Grade {
  readonly pass: boolean
  readonly score: number
  readonly reason: string
}

const grade = (pass: boolean, reason: string): Grade => ({ pass, score: Number(pass), reason })

const isCall = (value: unknown): value is ReportedCall => typeof valueAt(value, "name") === "string"

/** The settings that `attest` hands over, or else those of the folder in which promptfoo runs. */
const settingsIn = (context: unknown) => {
  const packed = valueAt(context, "vars", TOOLS_VARIABLE)
  if (typeof packed === "string") return parseSettings(unpackTools(packed), TOOLS_VARIABLE)
  const file = SETTINGS_FILES.find((name) => existsSync(name))
  return parseSettings(file === undefined ? "" : readFileSync(file, "utf8"), file ?? "")
}

/** Grades a provider's response by the assertion's `config.match`. It takes what promptfoo gives an assertion. */
export const check = (output: unknown, context: unknown): Grade => {
  const predicate = predicateOf({ fields: { type: "javascript", config: valueAt(context, "config") }, at: [] })
  if (Result.isFailure(predicate)) return grade(false, `The assertion needs a valid config.match: ${predicate.failure}`)
  const loaded = settingsIn(context)
  if (Result.isFailure(loaded)) return grade(false, `The settings cannot be read: ${loaded.failure.message}`)
  const calls = valueAt(context, "providerResponse", "metadata", "toolCalls")
  // A provider that reports no calls proves nothing, not even that a command was avoided.
  if (!Array.isArray(calls) || !calls.every(isCall))
    return grade(false, "The provider gave no metadata.toolCalls, as a list of { name, input, is_error }.")
  const outcome = outcomesOn({ calls, answer: textOf(output) }, [predicate.success], loaded.success.settings.tools)[0]!
  if (outcome.doubt !== undefined) return grade(false, `It is unclear: ${DOUBTS[outcome.doubt]}.`)
  return grade(isMet(outcome), isMet(outcome) ? "The run kept to it." : "The run broke it.")
}
