import { symlinkSync } from "node:fs"
import { relative } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { describe, expect, it } from "vitest"
import { foldRuns } from "../../src/pipelines/traces/foldRuns.ts"
import { layerDefault } from "../../src/services/layerDefault.ts"
import outline from "../support/outlineFold.mjs"
import { project } from "../support/project.ts"
import { readRuns, statusesOf } from "../support/readRuns.ts"
import { delegating, ranBy, rewarded, step, trace, trial } from "../support/traceFixtures.ts"

const PAY = trace(["pay"])

describe("finding runs", () => {
  it("takes one run from each trial of a job, and counts a trial without a trace as such", async () => {
    const { statuses } = await readRuns({
      "job/result.json": { n_total_trials: 3, trial_results: [{ trial_name: "a" }] },
      ...trial("job/a", PAY),
      "job/a/agent/episode-0/copy.json": PAY,
      ...trial("job/b", undefined),
      "job/b/agent/gemini-cli.trajectory.json": { messages: [] },
      "job/b/verifier/report.json": PAY,
      "job/c/config.json": {},
      "job/c/trial.log": "",
    })
    expect(statuses).toEqual([
      "other_file job/b/agent/gemini-cli.trajectory.json",
      "other_file job/result.json",
      "read job/a/agent/trajectory.json",
      "without_trace job/b",
      "without_trace job/c",
    ])
  })

  it("accepts a trace under any name, and passes over other JSON that is sound and holds no run", async () => {
    const { statuses } = await readRuns({
      "task/trajectories/m/run_1/ATIF.JSON": PAY,
      "report.json": { checked: PAY },
      "workflow.json": { steps: [{ run: "make" }] },
      "list.json": [PAY],
      "notes.json": "{ // comment",
      "log.jsonl": '{"type":"event"}\n{"type":"event"}\n',
      "notes.txt": "",
      "node_modules/x/t.json": PAY,
    })
    expect(statuses).toEqual([
      ...["log.jsonl", "workflow.json"].map((name) => `other_file ${name}`),
      "read task/trajectories/m/run_1/ATIF.JSON",
      ...["list.json", "notes.json", "report.json"].map((name) => `unreadable ${name}`),
    ])
  })

  it("reports a broken trajectory.json, and goes on with the others", async () => {
    const { statuses } = await readRuns({ "a/trajectory.json": "", ...trial("b", "[]"), "c.json": PAY })
    expect(statuses).toEqual(["read c.json", "unreadable a/trajectory.json", "unreadable b/agent/trajectory.json"])
  })

  it.each([[["d/notes.json"]], [["d/notes.json", "d"]], [["d", "d/notes.json"]]])(
    "reports a named file that is no trace, given %j",
    async (paths) => {
      expect((await readRuns({ "d/notes.json": {} }, { paths })).statuses).toEqual(["unreadable d/notes.json"])
    },
  )

  it.each([
    [["job", "./job/", "job/a", "job/a/agent/trajectory.json"]],
    [["job/a/agent/trajectory.json", "job/a/agent", "job"]],
    [["job/a/agent", "job"]],
    [["job/a/agent/sub.json", "job"]],
  ])("counts a run once, with its trial's labels, given %j", async (paths) => {
    const files = { ...trial("job/a", trace([delegating("sub.json")])), "job/a/agent/sub.json": PAY }
    const { outcomes } = await readRuns(files, { paths })
    expect(outcomes).toMatchObject([{ run: { job: "job", task: "refund", run_id: "a" }, value: { calls: ["pay"] } }])
  })

  it("finds a trial's trace under another name, and its result inside agent/", async () => {
    const { outcomes } = await readRuns({ "t/agent/atif.json": PAY, "t/agent/result.json": { task_name: "refund" } })
    expect(outcomes).toMatchObject([{ run: { path: "t/agent/atif.json", task: "refund" } }])
  })

  it("knows an emptied trial by its folder's name", async () => {
    const { statuses } = await readRuns({
      "job/pay__a1B2c3D/agent/trajectory.json": PAY,
      "job/pay__e4F5g6H/.gitkeep": "",
      "job/notes/.gitkeep": "",
      "model/run_1/.gitkeep": "",
      "model/run_2/README.md": "Notes.",
    })
    expect(statuses).toEqual([
      "read job/pay__a1B2c3D/agent/trajectory.json",
      "without_trace job/pay__e4F5g6H",
      "without_trace model/run_1",
    ])
  })

  it("counts a trial once when its result is lost, and its config lies inside agent/", async () => {
    const { statuses } = await readRuns({
      "job/a/agent/trajectory.json": PAY,
      "job/a/agent/config.json": { trial_name: "a" },
      "job/b/agent/config.json": { trial_name: "b" },
      "tool/agent/config.json": { model: "m" },
    })
    expect(statuses).toEqual([
      "other_file tool/agent/config.json",
      "read job/a/agent/trajectory.json",
      "without_trace job/b",
    ])
  })

  it("knows a trial by its reward alone, but not a task's verifier or its sample rewards", async () => {
    const { statuses } = await readRuns({
      ...trial("job/a", PAY),
      "job/b/verifier/reward.json": { reward: 0 },
      "job/c/verifiers/style/reward.txt": "0",
      "task/verifier/test.sh": "",
      "task/tests/samples/good/verifier/reward.txt": "1",
    })
    expect(statuses).toEqual(["read job/a/agent/trajectory.json", "without_trace job/b", "without_trace job/c"])
  })

  it("pairs each step of a multi-step trial with its own reward, and leaves out what it replays", async () => {
    const step_results = [
      { step_name: "ask", ...rewarded(1) },
      { step_name: "act", ...rewarded(0), exception_info: { exception_type: "Timeout" } },
    ]
    const { runs, statuses } = await readRuns({
      ...trial("t", undefined, { ...rewarded(0.5), step_results }),
      "t/steps/ask/agent/trajectory.json": trace(["look"]),
      "t/steps/act/agent/trajectory.json": trace([step(["look"], { is_copied_context: true }), "pay"]),
      "t/steps/end/agent/log.txt": "",
    })
    expect(runs.map(({ run, calls }) => [run.run_id, run.reward, run.exception, calls])).toEqual([
      ["t/act", 0, "Timeout", ["pay"]],
      ["t/ask", 1, null, ["look"]],
    ])
    expect(statuses).toContain("without_trace t/steps/end")
  })
})

describe("a trial's result", () => {
  const named = trace(["pay"], { agent: { name: "opus", version: "1", model_name: "vendor/m0" } })

  it.each([
    [ranBy("shop", "m1"), { task: "refund", agent: "shop", model: "m1" }],
    [ranBy("shop"), { model: "vendor/m0" }],
    [{}, { agent: "opus", reward: null, exception: null }],
    [rewarded(0), { reward: 0 }],
    [rewarded("1"), { reward: 1 }],
    [{ verifier_result: null }, { reward: null }],
    [{ verifier_result: { rewards: { style: 1, speed: 1 } } }, { reward: null }],
    [
      { ...rewarded(0.5), exception_info: { exception_type: "Timeout" } },
      { reward: 0.5, exception: "Timeout" },
    ],
  ])("%j gives %j", async (result, labels) => {
    expect((await readRuns(trial("t", named, result))).runs[0].run).toMatchObject(labels)
  })

  it.each(["[]", '{"task_name": "cut'])("makes the run unreadable when it is %s", async (result) => {
    const { outcomes } = await readRuns({ ...trial("t", PAY), "t/result.json": result })
    expect(outcomes).toMatchObject([{ status: "unreadable", finding: { place: { file: "t/result.json" } } }])
  })
})

describe("symbolic links", () => {
  const read = async (files, links, ...paths) => {
    const { root, path } = project(files)
    for (const [name, target] of Object.entries(links)) symlinkSync(path(target), path(name))
    const found = Stream.runCollect(foldRuns(outline(), { paths: paths.map(path) }))
    const outcomes = await Effect.runPromise(Effect.provide(found, layerDefault({ state: false })))
    const statuses = statusesOf(outcomes.map((each) => ({ ...each, path: relative(root, each.path ?? each.run.path) })))
    return { outcomes, statuses }
  }

  it("are followed, but to no file twice and round no loop", async () => {
    const links = { "in/b.json": "in/a.json", "in/loop": "in", "in/more": "elsewhere", "in/trajectory.json": "gone" }
    const { statuses } = await read({ "in/a.json": PAY, "elsewhere/c.json": PAY }, links, "in")
    expect(statuses).toEqual(["read in/a.json", "read in/more/c.json", "unreadable in/trajectory.json"])
  })

  it("do not take a reference out of the input folder", async () => {
    const files = { ...trial("t", trace([delegating("sub.json")])), "secret.json": PAY }
    const { outcomes } = await read(files, { "t/agent/sub.json": "secret.json" }, "t")
    expect(outcomes).toMatchObject([{ run: { complete: false }, value: { calls: [] } }])
  })

  it("do not part a trace from its trial's result", async () => {
    const files = { ...trial("a", PAY), ...trial("b", undefined), "logs/trajectory.json": PAY }
    const links = { latest: "a/agent", "b/agent": "logs" }
    const { outcomes } = await read(files, links, "latest", "b/agent/trajectory.json")
    expect(outcomes.map(({ run }) => [run.task, run.run_id])).toEqual([
      ["refund", "a"],
      ["refund", "b"],
    ])
  })
})
