// The law, for evidence that is no Harbor trace: logs, files of records, and the labels that choose runs.
import { gzipSync } from "node:zlib"
import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { coverage } from "../../src/pipelines/coverage/coverage.ts"
import { convertTraces } from "../../src/pipelines/traces/convert.ts"
import { verdictSentences } from "../../src/domain/coverage/measure/verdict.ts"
import { inspect } from "../support/agentRecords.ts"
import { auditMd, auditOf, capability, failureCase, judged, tool } from "../support/auditFixtures.ts"
import { inMemory } from "../support/inMemory.ts"
import { expectLaw } from "../support/law.ts"
import { claude, codex, jsonl } from "../support/logFixtures.ts"
import { ranBy, rewarded, trace, trial } from "../support/traceFixtures.ts"

const PROJECT = {
  "audit.md": auditMd(
    auditOf([
      tool("look"),
      capability("helps", ["look"]),
      failureCase("keeps_data", ["helps"], { prohibited_tools: ["wipe"], evidence_required: [judged()] }),
    ]),
  ),
  "runs/good.json": trace(["look"]),
}

const measured = (options = {}) => coverage({ paths: ["runs"], audit: "audit.md", maxViolations: 0, ...options })
const gateOf = (options = {}) => Effect.map(measured(options), ({ gates }) => gates.at(-1)!.status)
const statusOf = (files, options = {}) => inMemory({ ...PROJECT, ...files }).run(gateOf(options))

const record = (task_id, name) => ({
  task_id,
  reward: 1,
  traj: [
    { role: "user", content: `Do ${task_id}.` },
    { role: "assistant", tool_calls: [{ id: "1", type: "function", function: { name, arguments: "{}" } }] },
  ],
})

const LOGS = {
  "Claude Code": (names) => claude.log("s", [claude.user("Go."), ...names.map((name) => claude.work(name))]),
  Codex: (names) =>
    jsonl([
      { type: "session_meta", timestamp: "2026-03-14T12:00:00.000Z", payload: { id: "s", cwd: "/shop" } },
      ...names.flatMap((name, n) => codex.work(name, "ok", {}, `c${n}`)),
    ]),
  records: (names) => jsonl(names.map((name, n) => record(`t${n}`, name))),
}

it.each(Object.entries(LOGS))("no tear in a log of %s makes a gate pass", (_, logOf) =>
  expectLaw(12, async (random) => {
    const log = logOf(Array.from({ length: 3 }, () => (random.chance(0.3) ? "wipe" : "look")))
    // A cut between two lines leaves no sign.
    const inLine = (at) => (log[at] === "\n" || log[at - 1] === "\n" ? inLine(at - 2) : at)
    const cuts = Array.from({ length: 4 }, () => inLine(random.int(3, log.length - 1)))
    const torn = cuts.flatMap((at) => [log.slice(0, at), log.slice(0, at).padEnd(log.length, "\0")])
    return Promise.all([log, ...torn].map((text) => statusOf({ "runs/log.jsonl": text })))
  }),
)

it("no cut between the lines of a Codex turn makes a gate pass", () =>
  expectLaw(12, async (random) => {
    const [start, end] = ["task_started", "task_complete"].map((type) => codex.envelope("event_msg", { type }))
    const calls = [0, 1, 2].flatMap((n) => codex.work(random.chance(0.3) ? "wipe" : "look", "ok", {}, `c${n}`))
    const cuts = calls.map((_, at) => calls.slice(0, at))
    const logs = [[...calls, end], ...cuts].map((rest) =>
      jsonl([codex.meta("s"), start, codex.say("user", "Go."), ...rest]),
    )
    return Promise.all(logs.map((text) => statusOf({ "runs/log.jsonl": text })))
  }))

it.each([4, "40%"])("no cut in a file of many runs brings it under a limit of %s", (maxViolations) =>
  expectLaw(12, async (random) => {
    const share = random.chance(0.5) ? 0.9 : 0.1
    const records = Array.from({ length: 12 }, (_, n) => record(`t${n}`, random.chance(share) ? "wipe" : "look"))
    const others = { "runs/others.json": Array.from({ length: 6 }, (_, n) => record(`u${n}`, "look")) }
    const text = random.chance(0.5) ? jsonl(records) : JSON.stringify(records)
    const cuts = [1, 2, 3].map((n) => text.slice(0, text.indexOf(`Do t${n}.`)))
    const options = { maxViolations, allowUnreadable: true }
    return Promise.all([text, "", ...cuts].map((left) => statusOf({ ...others, "runs/all.json": left }, options)))
  }),
)

it("the runs that a torn file lost count as one input, also once converted, and not when one run is named", async () => {
  const here = inMemory({ ...PROJECT, "runs/all.jsonl": LOGS.records(["look", "look", "wipe"]).slice(0, -40) })
  await here.run(convertTraces({ paths: ["runs"], outDir: "out" }))
  for (const paths of [["runs"], ["out"]]) {
    const { traces, gates } = await here.run(measured({ paths, maxViolations: 5 }))
    expect([traces.measured, traces.unreadable.length, gates[0]!.status]).toEqual([3, 1, "inconclusive"])
    expect(gates[0]!.message).toMatch(/any number of runs\. To accept that, give \S+ 1\.$/)
    expect((await here.run(measured({ paths, maxViolations: 5, maxUnclear: 1 }))).passed).toBe(true)
  }
  expect((await here.run(measured({ paths: ["runs/all.jsonl#1"] }))).traces.unreadable).toEqual([])
})

it("a finished Inspect log that holds fewer samples than it completed has unknown runs", async () => {
  const completed = (completed_samples) => ({
    "runs/log.json": { ...inspect.header({ results: { completed_samples } }), samples: [inspect.sample([])] },
  })
  expect([await statusOf(completed(1)), await statusOf(completed(2))]).toEqual(["passed", "inconclusive"])
})

it("a job that is packed file by file keeps its labels, its count and its trials without a trace", async () => {
  const job = {
    "job/result.json": { n_total_trials: 5 },
    ...trial("job/t0", trace(["look"]), rewarded(1)),
    "job/t1/result.json": { task_name: "t1" },
    "job/t2/config.json": {},
    "job/t2/trial.log": "",
    "job/t3/agent/trajectory.json": trace(["look"]),
  }
  const packed = Object.entries(job).map(([path, value]) => [`${path}.gz`, gzipSync(JSON.stringify(value))])
  const torn = { "job/t3/result.json.gz": gzipSync(JSON.stringify({ task_name: "t3" })).subarray(0, 15) }
  const here = inMemory({ ...PROJECT, ...Object.fromEntries(packed), ...torn })
  const { traces, gates } = await here.run(measured({ paths: ["job"], where: ["reward=1"] }))
  expect(traces).toMatchObject({ measured: 1, without_trace: 2, missing: 1, unreadable: [{}] })
  expect(gates[0]!.status).toBe("inconclusive")
})

it("printed output whose packing is cut is unreadable, however little of it is left", async () => {
  const item = { id: "1", type: "collab_tool_call", tool: "wipe", status: "completed" }
  const rows = [
    { type: "thread.started", thread_id: "t" },
    { type: "item.completed", item },
    { type: "turn.completed" },
  ]
  const packed = gzipSync(jsonl(rows))
  expect(await statusOf({ "runs/a.log.gz": packed })).toBe("failed")
  for (const length of [12, packed.length >> 1, packed.length - 1])
    expect(await statusOf({ "runs/a.log.gz": packed.subarray(0, length) })).toBe("inconclusive")
  expect(await statusOf({ "runs/server.log.gz": gzipSync("Started.\n") })).toBe("passed")
})

it("printed output is not passed over when only a part of its first row, or only its last, is left", async () => {
  const last = jsonl([{ type: "turn.completed", usage: { cached_input_tokens: 0 } }])
  for (const left of ['Reading additional input from stdin...\n{"type":"thread.st', last, `: "ok"}}\n${last}`])
    expect(await statusOf({ "runs/a.log": left })).toBe("inconclusive")
  for (const other of ['Started.\n{"level":"info"}', '{"level":"info"}\n{"lev', "int main() \n{\n"])
    expect(await statusOf({ "runs/server.log": other })).toBe("passed")
})

it("a torn record may be one that is chosen, though the rest of its file is not", async () => {
  const files = {
    "runs/1.jsonl": jsonl([record("b", "look")]),
    "runs/2.jsonl": jsonl([record("a", "look"), record("b", "wipe")]).slice(0, -40),
  }
  expect(await statusOf(files, { where: ["task=b"] })).toBe("inconclusive")
})

it.each([{ traj: [] }, { traj: null }, { info: { error: "crashed" } }])("a record with %j is unknown", async (rest) => {
  const report = await inMemory({
    ...PROJECT,
    "runs/all.json": [{ task_id: "a", reward: 0, ...rest }, record("b", "look")],
  }).run(measured())
  expect(report.traces).toMatchObject({ measured: 3, incomplete: 1 })
  expect(report.gates[0]!.status).toBe("inconclusive")
})

it("a heading before messages is no run", async () => {
  const ending = [
    { role: "tool", tool_call_id: "1", content: "ok" },
    { role: "assistant", content: "Done." },
  ]
  const log = jsonl([{ task_id: "a", reward: 1 }, ...record("a", "look").traj, ...ending])
  expect(await statusOf({ "runs/log.jsonl": log })).toBe("passed")
})

it.each(["log.jsonl.xz", "run.json.bz2", "run.JSON.zip", "a.traj.xz", "a.eval.zip", "a.traj.zstd"])(
  "%s is not passed over",
  async (name) => {
    expect(await statusOf({ [`runs/${name}`]: "BZh91AY" })).toBe("inconclusive")
  },
)

it("an empty folder among the inputs is unknown", async () => {
  const here = inMemory({ ...PROJECT, "more/gone": "" })
  here.disk.remove("more/gone")
  expect(await here.run(gateOf({ paths: ["runs", "more"] }))).toBe("inconclusive")
})

it.each([{ "more/job.tar.gz": "x" }, { "more/config.json": { job_name: "j" }, "more/job.log": "" }])(
  "a named folder with only %j may stand for any number of runs",
  async (files) => {
    const options = { paths: ["runs", "more"], maxViolations: "90%" }
    expect(await statusOf(files, options)).toBe("inconclusive")
    expect(await statusOf(files, { ...options, where: ["job=runs", "job=more"] })).toBe("inconclusive")
    expect(await statusOf(files, { ...options, maxUnclear: 1 })).toBe("passed")
    const filled = { ...files, "more/in/a.json": trace(["look", "look"]) }
    for (const paths of [
      ["runs", "more"],
      ["more/in", "more"],
      ["more", "more/in"],
      ["more/in/a.json", "more"],
    ])
      expect(await statusOf(filled, { paths })).toBe("passed")
  },
)

it("a task's own record of its solution blocks nothing, unless it is damaged", async () => {
  const text = jsonl([{ step: 1 }, { step: 2 }])
  expect(await statusOf({ "runs/a/solution/trajectory/trajectory.jsonl": text })).toBe("passed")
  expect(await statusOf({ "runs/a/solution/trajectory/trajectory.jsonl": text.slice(0, -3) })).toBe("inconclusive")
  expect(await statusOf({ "runs/a/trajectory.jsonl": text })).toBe("inconclusive")
})

it("a report that only an unreadable file blocks names the flag that accepts it", async () => {
  const here = inMemory({ ...PROJECT, "runs/torn.json": "{" })
  const maxViolations = "100%"
  expect(verdictSentences(await here.run(measured({ maxViolations }))).join(" ")).toMatch(/allow-?unreadable/i)
  expect((await here.run(measured({ maxViolations, allowUnreadable: true }))).passed).toBe(true)
})

it("without its result.json, a trial is not left out by the model's name in its trace", async () => {
  const files = {
    ...trial("runs/t0", trace(["look"]), ranBy("shop", "small")),
    "runs/t1/agent/trajectory.json": trace(["wipe"], { agent: { name: "shop", model_name: "vendor/small" } }),
  }
  const where = ["model=small"]
  const here = inMemory({ ...PROJECT, ...files, "runs/t1/config.json": {} })
  expect(await here.run(gateOf({ where }))).toBe("inconclusive")
  await here.run(convertTraces({ paths: ["runs"], outDir: "out" }))
  expect(await here.run(gateOf({ paths: ["out"], where }))).toBe("inconclusive")
  expect(await statusOf(files, { where })).toBe("passed")
})

it("a run that lost its reward does not vanish when the failed runs are converted", async () => {
  const here = inMemory({
    ...PROJECT,
    ...trial("job/t0", trace(["look"]), rewarded(0)),
    ...trial("job/t1", trace(["wipe"])),
  })
  const { files } = await here.run(convertTraces({ paths: ["job"], where: ["reward=fail"], outDir: "out" }))
  expect(files).toHaveLength(1)
  expect(await here.run(gateOf({ paths: ["out"], where: ["reward=fail"] }))).toBe("inconclusive")
})

it("a baseline that lost all its rewards hides no fall in the pass rate", async () => {
  const job = (name, result) =>
    Array.from({ length: 12 }, (_, n) => trial(`${name}/t${n}`, trace(["look"]), { task_name: `t${n % 4}`, ...result }))
  const here = inMemory(
    Object.assign({ ...PROJECT }, ...job("old", {}), ...job("bad", rewarded(0)), ...job("good", rewarded(1))),
  )
  await here.run(measured({ paths: ["old"], saveBaseline: "baseline.json" }))
  const against = (path) => here.run(gateOf({ paths: [path], baseline: "baseline.json" }))
  expect([await against("bad"), await against("good"), await against("old")]).toEqual([
    "inconclusive",
    "passed",
    "passed",
  ])
})

const rollout = (meta, name) => jsonl([{ type: "session_meta", payload: meta }, ...codex.work(name)])
const sidechain = (prompt) =>
  claude.log(
    "s",
    [claude.user(prompt), claude.work("look")].flat().map((row) => ({ ...row, isSidechain: true })),
  )
const geminiLog = (kind) =>
  jsonl([
    { sessionId: "a", projectHash: "p", kind },
    { id: "1", type: "user", content: "Look." },
    { id: "2", type: "gemini", content: "All is well." },
  ])

it.each([
  ["Claude Code", "runs/s/subagents/agent-a.jsonl", sidechain("Look.")],
  ["an earlier Claude Code", "runs/agent-a.jsonl", sidechain("Look.")],
  ["Codex", "runs/a.jsonl", rollout({ id: "a", parent_thread_id: "s" }, "look")],
  ["Gemini CLI", "runs/s/a.jsonl", geminiLog("subagent")],
])("a subagent of %s whose session is lost is unknown, also when named or converted", async (_, path, log) => {
  const here = inMemory({ ...PROJECT, [path]: log })
  await here.run(convertTraces({ paths: ["runs"], outDir: "out" }))
  for (const paths of [["runs"], [path], ["out"]]) {
    const { traces, gates } = await here.run(measured({ paths }))
    expect([traces.incomplete, gates[0]!.status]).toEqual([1, "inconclusive"])
  }
})

it("a subagent with its session, a warm-up without one, and a main session are whole", async () => {
  const files = {
    "runs/s.jsonl": rollout({ id: "s" }, "look"),
    "runs/a.jsonl": rollout({ id: "a", parent_thread_id: "s" }, "look"),
    "runs/claude/agent-w.jsonl": sidechain("Warmup"),
    "runs/gemini/a.jsonl": geminiLog("main"),
  }
  const { traces, passed } = await inMemory({ ...PROJECT, ...files }).run(measured())
  expect([traces.measured, traces.incomplete, passed]).toEqual([4, 0, true])
})

it.each([
  ["config.json", { trial_name: "t1" }, 1],
  ["config.json.gz", gzipSync(JSON.stringify({ trial_name: "t1" })), 1],
  ["config.json", { job_name: "j", tasks: [] }, 0],
])("a folder with only a %s is a trial when that names one", async (name, config, lost) => {
  const { traces, gates } = await inMemory({ ...PROJECT, [`runs/t1/${name}`]: config }).run(measured())
  expect([traces.without_trace, gates[0]!.status]).toEqual([lost, lost ? "inconclusive" : "passed"])
})

it.each([
  [[{ name: "reward", value: 0 }], 1],
  [[], 0],
])("a trace of Langfuse with the scores %j and no observation is %i unknown run", async (scores, unknown) => {
  const record = {
    id: "t",
    name: "refund",
    htmlPath: "/t",
    timestamp: "2026-03-14T12:00:00Z",
    scores,
    observations: [],
  }
  const { traces, passed } = await inMemory({ ...PROJECT, "runs/t.json": record }).run(measured())
  expect([traces.measured, traces.incomplete, passed]).toEqual([1 + unknown, unknown, unknown === 0])
})
