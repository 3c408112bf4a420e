import { expect, it } from "vitest"
import { causeTable, outcomeRows, testTable } from "../../../src/domain/scan/wording.ts"
import { compareRuns } from "../../../src/pipelines/compare/compare.ts"
import { scan } from "../../../src/pipelines/scan/scan.ts"
import { scanShard } from "../../../src/pipelines/scan/shards.ts"
import { traceTable } from "../../../src/pipelines/scan/table.ts"
import { convertTraces } from "../../../src/pipelines/traces/convert.ts"
import { findInTraces } from "../../../src/pipelines/traces/find.ts"
import { traceStats } from "../../../src/pipelines/traces/stats.ts"
import { inMemory } from "../../support/inMemory.ts"
import { costing, ctrf, graded, raised, ran } from "../../support/scanFixtures.ts"
import { rewarded } from "../../support/traceFixtures.ts"

const paths = ["job"]

const stepped = (folder, reward, ofSteps) => ({
  [`${folder}/result.json`]: {
    task_name: folder,
    ...rewarded(reward),
    step_results: ofSteps.map((own, at) => ({ step_name: `s${at}`, ...rewarded(own), ...costing(2) })),
  },
  ...Object.fromEntries(ofSteps.map((_, at) => [`${folder}/steps/s${at}/agent/trajectory.json`, ran(`ls ${at}`)])),
})

it("a multi-step trial is in one group, and under one cause with all of its cost", async () => {
  const { run } = inMemory({ ...stepped("job/a", 0.5, [1, 0]), ...stepped("job/b", 0.5, [1, 1]) })
  const { groups, causes } = await run(scan({ paths, by: ["reward"] }))
  expect(groups).toMatchObject([{ labels: { reward: "0.5" }, outcomes: { trials: 2, mean_reward: 0.5 } }])
  expect((await run(traceStats({ paths, by: ["reward"] }))).groups).toMatchObject([{ trials: 2 }])
  expect(causes).toMatchObject([
    { id: "no_reward_earned", run_count: 1, cost_usd: 4 },
    { id: "no_step_failed", run_count: 1, cost_usd: 4 },
  ])
})

it.each([
  ["unreadable files", () => "{"],
  ["traces", (name) => ran(`ls ${name}`)],
])("a trial with several %s counts once, and so does its cost", async (_, content) => {
  const { run } = inMemory({
    ...graded("job/a", "a", 0, costing(2), null),
    ...graded("job/b", "b", 1, costing(1)),
    ...ctrf("job/a", { t: "no" }),
    ...Object.fromEntries(["x", "y", "z"].map((name) => [`job/a/agent/${name}.json`, content(name)])),
  })
  const { outcomes, causes, failing_tests } = await run(scan({ paths }))
  expect(outcomes).toMatchObject({ trials: 2, passed: 1, mean_reward: 0.5, cost_usd: 3, failed_cost_usd: 2 })
  expect(causes).toMatchObject([{ id: "all_tests_failed", run_count: 1, cost_usd: 2 }])
  expect(failing_tests).toMatchObject([{ run_count: 1, of: 1 }])
  expect((await run(traceStats({ paths, by: ["job"] }))).groups).toMatchObject([{ trials: 2, passed: 1 }])

  await run(convertTraces({ paths, outDir: "once" }))
  await run(convertTraces({ paths: ["once"], outDir: "twice" }))
  for (const folder of ["once", "twice"]) expect((await run(scan({ paths: [folder] }))).outcomes).toEqual(outcomes)
})

it.each([1, 3])("a trial with no result and %i unreadable files is one unknown trial once converted", async (count) => {
  const broken = Array.from({ length: count }, (_, at) => [`job/a/agent/${at}.json`, "{"])
  const config = { trial_name: "a", task: { path: "a" }, agent: { name: "x" } }
  const { run } = inMemory({ ...graded("job/b", "b", 1), "job/a/config.json": config, ...Object.fromEntries(broken) })
  await run(convertTraces({ paths, outDir: "out" }))
  for (const folder of ["job", "out"])
    expect((await run(scan({ paths: [folder] }))).outcomes).toMatchObject({ trials: 2, passed: 1, unknown: 1 })
})

it("trials that left only their results are counted and compared, and are no evidence against themselves", async () => {
  const job = (name, reward, second) => {
    const took = { started_at: "2026-01-01T00:00:00Z", finished_at: `2026-01-01T00:00:${second}Z` }
    return Array.from({ length: 20 }, (_, at) => graded(`${name}/t${at}`, `t${at}`, reward, took, null))
  }
  const jobs = [job("old", 1, 10), job("copy", 1, 10), job("same", 1, 11), job("worse", 0, 12)]
  const { run } = inMemory(Object.assign({}, ...jobs.flat()))
  const against = (after, maxUnclear) => run(compareRuns({ before: ["old"], after: [after], gate: true, maxUnclear }))
  expect(await run(traceStats({ paths: ["old", "worse"] }))).toMatchObject({ trials: 40, passed: 20 })
  expect(await against("worse")).toMatchObject({ status: "failed", pass_rate: { before: 1, after: 0 } })
  expect(await against("same")).toMatchObject({ status: "inconclusive" })
  expect(await against("same", "100%")).toMatchObject({ status: "passed" })
  for (const again of ["old", "copy"]) expect(await against(again, "100%")).toMatchObject({ status: "inconclusive" })
})

it("folders that hold no trial are nothing to report on", async () => {
  const { run } = inMemory({ "a/notes.txt": "", "b/notes.txt": "" })
  for (const report of [scan, traceStats])
    await expect(run(report({ paths: ["a", "b"] }))).rejects.toThrow("No trace was found")
})

const UNREAD = JSON.stringify({
  summary: { role: "assistant", tool_calls: [{ function: { name: "ls", arguments: "{}" } }] },
})

/** A passing and a failing trial, one that has lost its result, and one that is missing. */
const withFilesForTraces = (content) =>
  inMemory({
    "job/result.json": JSON.stringify({ n_total_trials: 4 }),
    ...graded("job/a", "a", 1, costing(2), null),
    ...graded("job/b", "b", 0, costing(1)),
    "job/c/config.json": JSON.stringify({ trial_name: "c" }),
    ...Object.fromEntries(
      ["a", "c"].flatMap((trial) =>
        ["x", "y", "z"].map((name) => [`job/${trial}/agent/${name}.json`, content(trial + name)]),
      ),
    ),
  })

it.each([
  ["unreadable files", () => "{"],
  ["files in a format that is not read", () => UNREAD],
  ["traces", (name) => ran(`ls ${name}`)],
])("a trial with several %s counts the same once converted", async (_, content) => {
  const { run } = withFilesForTraces(content)
  await run(convertTraces({ paths, outDir: "converted" }))
  const raw = await run(scan({ paths, failOn: "error" }))
  const converted = await run(scan({ paths: ["converted"], failOn: "error" }))
  expect(raw.outcomes).toMatchObject({ trials: 3, passed: 1, unknown: 1, cost_usd: 3 })
  expect(converted.outcomes).toEqual(raw.outcomes)
  expect(converted.gates).toEqual(raw.gates)
})

it("to a gate, a trial's files in a format that is not read are one unknown run", async () => {
  const { gates, traces } = await withFilesForTraces(() => UNREAD).run(scan({ paths, failOn: "error" }))
  expect(traces.unreadable.map(({ finding }) => finding.id)).toEqual(["trace.unread_format", "trace.unread_format"])
  expect(gates).toMatchObject([
    { status: "inconclusive", message: expect.stringMatching(/^0 of 4 runs .* 3 more are/) },
  ])
})

it("a gate sends the reader to the finding that says what an incomplete run lacks", async () => {
  const { run } = inMemory(graded("job/a", "a", 1, {}, { ...ran("ls"), continued_trajectory_ref: "gone.json" }))
  const { gates, findings } = await run(scan({ paths, failOn: "error" }))
  expect(gates[0].message).toContain("part of the run cannot be seen (the findings say which part")
  expect(findings).toMatchObject([{ id: "trace.dangling" }])
})

it("the table of runs lists trials that left only their results", async () => {
  const { run } = inMemory(graded("job/a", "a", 1, costing(2), null))
  expect(await run(traceTable({ paths }))).toMatchObject({ row_count: 1 })
  await expect(run(traceTable({ paths, calls: true }))).rejects.toThrow("No trace was found")
})

const scanSteps = (reward, ofSteps, tests = [], more = {}) => {
  const step_results = ofSteps.map((own, at) => ({ step_name: `s${at}`, ...own }))
  const files = Object.assign(
    stepped("job/a", reward, ofSteps),
    { "job/a/result.json": { task_name: "a", ...rewarded(reward), step_results, ...more } },
    ...tests.map((own, at) => ctrf(`job/a/steps/s${at}`, own)),
  )
  return inMemory(files).run(scan({ paths }))
}

it("a trial whose step crashed unverified did not pass, adds Harbor's reward to the mean, and has that cause", async () => {
  const crashed = raised("VerifierTimeoutError")
  expect((await scanSteps(1, [rewarded(1), crashed])).outcomes).toMatchObject({ trials: 1, passed: 0, mean_reward: 1 })
  const { outcomes, causes } = await scanSteps(0.5, [rewarded(0.5), crashed], [{ a: true, b: "no" }])
  expect(outcomes.mean_reward).toBe(0.5)
  expect(causes).toMatchObject([{ id: "VerifierTimeoutError", side: "infrastructure", run_count: 1 }])
})

it("the tests of a trial's steps count together", async () => {
  const report = await scanSteps(1 / 3, [1, 0, 0].map(rewarded), [{ a: true }, { b: "no" }, { b: "no" }])
  expect(report.causes).toMatchObject([{ id: "tests_failed", run_count: 1 }])
  expect(report.failing_tests).toMatchObject([{ name: "b", run_count: 1, of: 1 }])
})

it("the steps of a trial share its whole duration", async () => {
  const at = (minute) => `2026-01-01T00:0${minute}:00Z`
  const steps = [1, 4, 6].map((minute) => ({ ...rewarded(1), agent_execution: { started_at: at(minute) } }))
  const { outcomes } = await scanSteps(1, steps, [], { started_at: at(0), finished_at: at(9) })
  expect(outcomes).toMatchObject({ seconds: 540, timed_runs: 3 })
})

it("what failed trials did not record is unknown, and each sum says how many runs it lacks", async () => {
  const spent = { agent_result: { cost_usd: 1, n_input_tokens: 5, n_output_tokens: 2 } }
  const { outcomes } = await inMemory({ ...graded("job/a", "a", 1, spent), ...graded("job/b", "b", 0) }).run(
    scan({ paths }),
  )
  expect(outcomes).toMatchObject({ failed_cost_usd: null, failed_share: { cost: null, tokens: null } })
  expect(outcomeRows(outcomes)).toContainEqual(["tokens", "5 in, 2 out, unknown for 1 run"])
})

it("a cause names its exception however that is spelt, and a limit is the agent's trouble", async () => {
  const files = { ...graded("job/a", "a", 0, raised("exit_cost")), ...graded("job/b", "b", 0, raised("error")) }
  expect(causeTable((await inMemory(files).run(scan({ paths }))).causes).slice(1)).toEqual([
    ["agent", "1", "used up its steps or its budget (exit_cost)"],
    ["either", "1", "ended in an exception (error)"],
  ])
})

it("a search cannot tell, as its rule cannot, where the tool is spelt otherwise", async () => {
  const { run } = inMemory(graded("job/a", "a", 1))
  const found = (tool) => run(findInTraces({ paths, tool: [tool] }))
  expect(await found("bash")).toMatchObject({ run_count: 0, unclear: [{ doubt: "other_spelling", at: { step: 1 } }] })
  expect(await found("Bash")).toMatchObject({ run_count: 1, unclear: [] })
  expect(await found("refund")).toMatchObject({ run_count: 0, unclear: [] })
})

it("refuses what would give another result than was asked for", async () => {
  const { failure } = inMemory({ ...graded("job/a", "a", 1), "runs.json": [] })
  const sides = { before: paths, after: paths, where: ["task=a", "task=b"], afterWhere: ["Task=a"] }
  expect((await failure(compareRuns(sides))).message).toContain("chooses by task")
  expect((await failure(traceTable({ paths, out: "runs.parquet" }))).message).toContain(".csv or .jsonl")
  const shard = scanShard({ paths: ["runs.json#1"], shard: "1/2", partial: "part.jsonl" })
  expect((await failure(shard)).message).toContain("whole files")
})

it("a failing test is shown with its commonest error, and how many trials had it", async () => {
  const errors = ["no such file", "wrong output", "wrong output"]
  const files = errors.map((error, at) => ({ ...graded(`job/${at}`, "a", 0), ...ctrf(`job/${at}`, { sums: error }) }))
  const { failing_tests } = await inMemory(Object.assign({}, ...files)).run(scan({ paths }))
  expect(failing_tests).toEqual([
    { task: "a", name: "sums", run_count: 3, of: 3, error: "wrong output", error_count: 2 },
  ])
  expect(testTable(failing_tests)[1]).toEqual(["3/3", "a", "sums", "(in 2 of them) wrong output"])
})

it("waiting is not why a trial failed that ended in time", async () => {
  const waited = ran("python train.py", ...Array.from({ length: 20 }, () => "sleep 60"))
  const files = { ...graded("job/a", "a", 0, {}, waited), ...ctrf("job/a", { runs: true, sums: "wrong output" }) }
  const { causes, detectors } = await inMemory(files).run(scan({ paths }))
  expect(detectors.find(({ id }) => id === "idle_polling")).toMatchObject({ run_count: 1 })
  expect(causes).toMatchObject([{ id: "tests_failed", run_count: 1 }])
})
