// One cause for each run that did not pass: from its exception, else its detectors, else the verifier's tests.
import * as Schema from "effect/Schema"
import type { Named } from "../base/schemas.ts"
import type { Predicate } from "../matcher/schema.ts"
import type { Detector } from "../settings/detectors.ts"
import type { RunLabels } from "../trace/run.ts"
import type { VerifierTests } from "../trace/verifierTests.ts"
import type { CutShort } from "./cutShort.ts"

export const SIDES = ["agent", "infrastructure", "unknown"] as const

export const Cause = Schema.Struct({
  /** An exception's type, a detector's id, or a name for what the tests show. */
  id: Schema.String,
  /** Whose trouble it is. `unknown` when the records do not tell. */
  side: Schema.Literals(SIDES),
  message: Schema.String,
  /** The id is an exception's type. */
  is_exception: Schema.optionalKey(Schema.Literal(true)),
})
export type Cause = Named<typeof Cause>

const STOPPED = /^(Cancelled|KeyboardInterrupt)/
const SET_UP = { environment_setup: "the sandbox failed", agent_setup: "the agent could not be set up" }

/** The types that Harbor, BenchFlow, their sandboxes and the model clients raise, and how agents name their limits. The first that fits decides. */
const EXCEPTIONS: ReadonlyArray<readonly [RegExp, Cause["side"], string]> = [
  [/^AgentTimeout|^(idle_)?timeout$/, "agent", "ran out of time"],
  [/^Context(Length|Window)Exceeded|^exit_context$/, "agent", "filled the model's context"],
  [/^Output(Length|Token)Exceeded/, "agent", "wrote past the model's output limit"],
  [/^(LimitsExceeded|exit_cost|error_max_turns|error_max_budget_usd)$/, "agent", "used up its steps or its budget"],
  [/^AgentSafetyRefusal/, "agent", "the model refused"],
  [/^NonZeroAgentExitCode/, "unknown", "the agent's program exited with an error"],
  [/^VerifierTimeout|^verifier_timeout$/, "infrastructure", "the verifier ran out of time"],
  [/^(Verifier|verifier_|RewardFile|AddTestsDir|DownloadVerifierDir)/, "infrastructure", "the verifier gave no reward"],
  [/^AgentSetup|^install_failure$/, "infrastructure", SET_UP.agent_setup],
  [
    /^(Environment|Sandbox|Healthcheck|Docker|Daytona|Modal|E2B|Runloop|sandbox_setup$)/,
    "infrastructure",
    SET_UP.environment_setup,
  ],
  [STOPPED, "infrastructure", "the job was stopped"],
  [/RateLimit|UsageLimit|^provider_rate_limit$/, "infrastructure", "the model's provider limited its use"],
  [
    /^(Unknown)?(Api|API)|Authentication|^(InternalServer|ServiceUnavailable|BadGateway|ModelNotFound|api_error$|provider_auth$)/,
    "infrastructure",
    "the model's provider failed",
  ],
  [/Connect(ion)?(Reset|Refused)?Error$/, "infrastructure", "a connection failed"],
]

/** Whatever is raised before the agent starts is not the agent's trouble, nor its model's. */
const ofException = (id: string, stoppedIn: unknown): Cause => {
  if ((stoppedIn === "environment_setup" || stoppedIn === "agent_setup") && !STOPPED.test(id))
    return { id, side: "infrastructure", message: SET_UP[stoppedIn], is_exception: true }
  const [, side = "unknown", message = "ended in an exception"] = EXCEPTIONS.find(([type]) => type.test(id)) ?? []
  return { id, side, message, is_exception: true }
}

const CUT_SHORT: Readonly<Record<CutShort, Omit<Cause, "id">>> = {
  provider_failed: { side: "infrastructure", message: "ended on an error of the model's provider" },
  no_answer: { side: "unknown", message: "the model never answered" },
}

const ABSENT_FILE = /^FileNotFoundError\b|No such file or directory|^AssertionError: .*\/.* (does not exist|not found)/

const SOME_TESTS_FAILED: Cause = { id: "tests_failed", side: "agent", message: "failed some of the tests" }

const ofTests = ({ passed, failed, failures }: VerifierTests): Cause => {
  if (passed + failed === 0) return { id: "no_test_ran", side: "unknown", message: "the verifier ran no test" }
  if (failed === 0) return { id: "no_test_failed", side: "unknown", message: "no test failed, yet it did not pass" }
  if (ABSENT_FILE.test(failures[0]?.error ?? ""))
    return { id: "file_missing", side: "agent", message: "a file that the tests need is not there" }
  return passed === 0
    ? { id: "all_tests_failed", side: "agent", message: "failed every test that ran" }
    : SOME_TESTS_FAILED
}

const asksReward = ({ reward, all = [], any = [], not }: Predicate): boolean =>
  reward !== undefined || [...all, ...any, ...(not ? [not] : [])].some(asksReward)

/** One that fires because the run failed says less of why than the tests do. */
const explains = ({ when = {}, expect }: Detector): boolean => ![when, expect].some(asksReward)

/** Why a run did not pass. `fired` are its detectors, worst first. */
export const causeOf = (
  { exception, reward }: RunLabels,
  fired: ReadonlyArray<Detector>,
  tests: VerifierTests | undefined,
  { cut, stopped_in }: { readonly cut?: CutShort; readonly stopped_in?: unknown },
): Cause => {
  if (exception !== null) {
    const raised = ofException(exception, stopped_in)
    // An agent's program exits with the same error whatever stopped it.
    if (raised.side !== "unknown" || cut !== "provider_failed") return raised
  }
  if (cut !== undefined) return { id: cut, ...CUT_SHORT[cut] }
  const tested = tests && ofTests(tests)
  if (tested?.side === "unknown") return tested
  const causal = fired.filter(({ cause }) => cause !== undefined)
  const detector = causal.find(explains) ?? (tested ? undefined : causal[0])
  if (detector) return { id: detector.id, side: "agent", message: detector.cause! }
  if (tested) return tested
  return reward !== null && reward > 0
    ? { id: "partial_reward", side: "agent", message: "earned only a part of the reward" }
    : { id: "no_reward_earned", side: "unknown", message: "earned nothing, and no test report says why" }
}

/** Orders the causes of a trial's steps as `causeOf` orders those of one run. The lowest is the trial's. */
export const precedenceAmong = (detectors: ReadonlyArray<Detector>): ((cause: Cause) => number) => {
  const ids = [
    ...Object.keys(CUT_SHORT),
    "no_test_ran",
    "no_test_failed",
    ...detectors.filter(explains).map(({ id }) => id),
    "file_missing",
    "all_tests_failed",
    "tests_failed",
    ...detectors.filter((one) => !explains(one)).map(({ id }) => id),
    "partial_reward",
    "no_reward_earned",
  ]
  return ({ id, is_exception }) => (is_exception ? -1 : ids.indexOf(id))
}

/** A step's cause, said of its whole trial, in which another step may have passed a test. */
export const ofWholeTrial = (cause: Cause, passedSomeTest: boolean): Cause =>
  cause.id === "all_tests_failed" && passedSomeTest ? SOME_TESTS_FAILED : cause
