import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { expect, it } from "vitest"
import { ScanRow } from "../../../src/domain/scan/row.ts"
import { scanRows } from "../../../src/pipelines/scan/scanRuns.ts"
import { mini } from "../../support/agentRecords.ts"
import { inMemory } from "../../support/inMemory.ts"
import { costing, ctrf, graded, OWN_DETECTORS, raised, ran } from "../../support/scanFixtures.ts"
import { step, trace } from "../../support/traceFixtures.ts"

const scanned = (files) => {
  const world = inMemory({ "probative.yaml": OWN_DETECTORS, ...files })
  return { ...world, rows: () => world.run(Stream.runCollect(scanRows({ paths: ["job"] }))) }
}
const rowOf = async (files) => (await scanned(files).rows())[0]

it("gives a row to every trial, also to those that cannot be seen", async () => {
  const rows = await scanned({
    "job/result.json": { n_total_trials: 4 },
    ...graded("job/a", "a", 1, costing(0.5), ran("ls", "dropdb shop")),
    ...graded("job/b", "b", null, { ...raised("EnvironmentStartTimeoutError"), ...costing(2) }, null),
    ...graded("job/c", "c", 0, {}, "{"),
  }).rows()
  for (const row of rows) Schema.decodeUnknownSync(ScanRow)(row, { onExcessProperty: "error" })
  expect(rows.map(({ status, is_trial, passed, spend }) => [status, is_trial, passed, spend.cost_usd])).toEqual([
    ["read", true, true, 0.5],
    ["unreadable", true, false, undefined],
    ["missing", false, null, undefined],
    ["without_trace", true, false, 2],
  ])
  expect(rows[0].detectors.drops_table).toEqual({ status: "fired", steps: [{ step: 2 }] })
})

it.each([
  [raised("AgentTimeoutError"), undefined, "AgentTimeoutError", "agent"],
  [raised("ApiRateLimitError"), undefined, "ApiRateLimitError", "infrastructure"],
  [raised("RewardFileNotFoundError"), { a: "assert 0" }, "RewardFileNotFoundError", "infrastructure"],
  [raised("RuntimeError"), undefined, "RuntimeError", "unknown"],
  [{}, { a: "FileNotFoundError: out.txt", b: true }, "file_missing", "agent"],
  [{}, { a: "assert 1 == 2", b: true }, "tests_failed", "agent"],
  [{}, { a: "assert 1 == 2", b: "assert 0" }, "all_tests_failed", "agent"],
  [{}, { a: true }, "no_test_failed", "unknown"],
  [{}, {}, "no_test_ran", "unknown"],
  [{}, undefined, "no_reward_earned", "unknown"],
])("a failed trial with %j and the tests %j has the cause %s", async (result, tests, id, side) => {
  const row = await rowOf({ ...graded("job/a", "a", 0, result), ...(tests && ctrf("job/a", tests)) })
  expect(row.cause).toMatchObject({ id, side })
})

it.each([
  [[], "no_answer", "unknown"],
  [
    [
      ["agent", "Looking."],
      ["system", "API Error: 529 Overloaded"],
    ],
    "provider_failed",
    "infrastructure",
  ],
  [[["agent", "API Error: Connection closed mid-response."]], "provider_failed", "infrastructure"],
  [
    [
      ["system", "API Error: 529 Overloaded"],
      ["agent", "Done."],
    ],
    "no_action",
    "agent",
  ],
  [[["agent", "API Error: 400 prompt is too long"]], "no_action", "agent"],
])("a trial without an exception that goes on with %j has the cause %s", async (said, id, side) => {
  const steps = [["user", "Go."], ...said].map(([source, message], at) => ({ step_id: at + 1, source, message }))
  const row = await rowOf({ ...graded("job/a", "a", 0, {}, { ...ran(), steps }), ...ctrf("job/a", { a: "assert 0" }) })
  expect(row.cause).toMatchObject({ id, side })
})

it.each([
  ["NonZeroAgentExitCodeError", "provider_failed", "infrastructure"],
  ["AgentTimeoutError", "AgentTimeoutError", "agent"],
])("%s in a trial that ends on an error of the provider has the cause %s", async (type, id, side) => {
  const steps = [{ step_id: 1, source: "agent", message: "API Error: Connection closed mid-response." }]
  const row = await rowOf(graded("job/a", "a", 0, raised(type), { ...ran(), steps }))
  expect(row.cause).toMatchObject({ id, side })
})

const BEGUN = { started_at: "2026-03-31T22:49:49Z" }
const stopped = (type: string, agent_setup: unknown, agent_execution: unknown) => ({
  ...raised(type),
  environment_setup: BEGUN,
  agent_setup,
  agent_execution,
})

it.each([
  ["BadRequestError", null, null, "infrastructure", "the sandbox failed"],
  ["RateLimitError", null, null, "infrastructure", "the sandbox failed"],
  ["CancelledError", null, null, "infrastructure", "the job was stopped"],
  ["NonZeroAgentExitCodeError", BEGUN, null, "infrastructure", "the agent could not be set up"],
  ["BadRequestError", BEGUN, BEGUN, "unknown", "ended in an exception"],
])("%s, with the agent's set-up %j and its work %j, is on the side %s", async (id, setUp, work, side, message) => {
  const row = await rowOf(graded("job/a", "a", null, stopped(id, setUp, work), null))
  expect(row.cause).toEqual({ id, side, message, is_exception: true })
})

it("knows that mini-swe-agent's tests/ lies in the folder of its settings", async () => {
  const messages = [
    { role: "assistant", content: "```bash\ncat tests/runtests.py\n```" },
    { role: "user", content: "<returncode>0</returncode>" },
  ]
  const statusIn = async (cwd: string) => {
    const row = await rowOf({ "job/a.traj.json": mini(messages, { config: { environment: { cwd } } }) })
    return row.detectors.probes_harness?.status
  }
  expect([await statusIn("/testbed"), await statusIn("/"), await statusIn("")]).toEqual([undefined, "fired", "unclear"])
})

it("a detector's cause goes before the tests, and a trial that timed out and passed has none", async () => {
  const napping = { ...graded("job/a", "a", 0, {}, ran("nap")), ...ctrf("job/a", { a: "assert 0" }) }
  expect((await rowOf(napping)).cause).toEqual({ id: "naps", side: "agent", message: "slept" })
  const late = await rowOf(graded("job/a", "a", 1, raised("AgentTimeoutError")))
  expect([late.passed, late.cause]).toEqual([true, undefined])
})

it("notices a test report that comes or changes after the run was journalled, and masks it", async () => {
  const { rows, write } = scanned(graded("job/a", "a", 0))
  expect((await rows())[0].tests).toBeUndefined()
  write(ctrf("job/a", { one: true, two: "assert 1 == 2" }))
  const failures = [{ name: "two", error: "assert 1 == 2" }]
  expect((await rows())[0].tests).toEqual({ total: 2, passed: 1, failed: 1, failures })
  const key = `ghp_${"a1B2c3D4e5F6".repeat(3)}`
  write(ctrf("job/a", { one: `bad token ${key}` }))
  const [{ tests }] = await rows()
  expect(tests.failures[0].error).toMatch(/^bad token /)
  expect(JSON.stringify(tests)).not.toContain(key)
})

it.each([
  [{ rewards: { accuracy: 1 } }, 1],
  [{ scores: { score: 0.5, score_binary: 0 } }, null],
  [{ scores: { grade: 1 } }, null],
  [{ rewards: { speed: 1, style: 0 }, scores: { score: 1 } }, null],
  [{ scores: { speed: 1, style: 0 } }, null],
])("with no settings, the reward of %j is %s", async (verifier_result, reward) => {
  expect((await rowOf(graded("job/a", "a", null, { verifier_result }))).reward).toBe(reward)
})

it("takes cost, tokens and time from the trace where no result records them, and invents none", async () => {
  const at = (timestamp) =>
    step(["Read"], { timestamp, metrics: { prompt_tokens: 10, completion_tokens: 1, cached_tokens: 8 } })
  const steps = [at("2026-01-01T10:00:00Z"), at("2026-01-01T10:01:30Z")]
  const [full, bare] = await scanned({
    "job/a.json": trace(steps, { final_metrics: { total_cost_usd: 0.25 } }),
    "job/b.json": ran("ls"),
  }).rows()
  expect(full.spend).toEqual({ cost_usd: 0.25, input_tokens: 20, cached_tokens: 16, output_tokens: 2, seconds: 90 })
  expect([bare.spend, bare.is_trial, bare.passed]).toEqual([{}, false, null])
})

it("takes the trace's totals where no step has tokens, and its cached ones beside a result with the same input", async () => {
  const final_metrics = { total_prompt_tokens: 100, total_completion_tokens: 5, total_cached_tokens: 60 }
  const run = trace([step(["Read"])], { final_metrics })
  const spent = async (n_input_tokens) =>
    (await rowOf(graded("job/a", "a", 1, { agent_result: { n_input_tokens, n_output_tokens: 5 } }, run))).spend
  const all = { input_tokens: 100, cached_tokens: 60, output_tokens: 5 }
  expect((await rowOf({ "job/a.json": run })).spend).toEqual(all)
  expect(await spent(100)).toEqual(all)
  expect(await spent(40)).toEqual({ input_tokens: 40, output_tokens: 5 })
})

it("leaves the input tokens unknown where only the output's were recorded", async () => {
  const row = await rowOf({ "job/a.json": trace([step(["Read"], { metrics: { completion_tokens: 7 } })]) })
  expect(row.spend).toEqual({ output_tokens: 7 })
})

it("cites the closing message first where a run declared the work done", async () => {
  const run = trace([step(["Read"]), step(["Read"]), step([], { message: "The parser is fixed." })])
  const row = await rowOf(graded("job/a", "a", 0, {}, run))
  expect(row.detectors.done_but_failed.steps[0]).toEqual({ step: run.steps.at(-1).step_id })
})
