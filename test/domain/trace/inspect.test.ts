import { gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { inspect } from "../../support/agentRecords.ts"
import { readRuns, readSteps } from "../../support/readRuns.ts"
import { zip } from "../../../scripts/zip.mjs"

const { archive, asks, header, model, sample, spanned, tool } = inspect
const TURN = { id: "c", command: "ls", result: "ok", failed: false }
const NAME = "samples/1_epoch_1.json"
const read = async (more, options = {}) => (await readRuns({ "a.eval": archive([sample([], more)]) }, options)).runs[0]
const commandsOf = async (more) =>
  (await readSteps({ "a.eval": archive([sample([], more)]) })).flatMap(({ trajectory, source, calls }) =>
    source === "user" ? "prompt" : calls.map((call) => `${trajectory.role} ${call.arguments.command}`),
  )
const faultOf = async (content) =>
  (await readRuns({ "a.eval": content })).outcomes.map(({ finding }) => finding?.message).join()

describe("an Inspect sample", () => {
  it("gives its task, model, cost, time and exception", async () => {
    const { run } = await read({
      error: { message: "RuntimeError('no')" },
      model_usage: { a: { total_cost: 0.25 } },
      total_time: 4.5,
    })
    expect(run).toMatchObject({
      task: "shop/1",
      model: "openai/gpt",
      exception: "RuntimeError",
      spend: { cost_usd: 0.25, seconds: 4.5 },
    })
  })

  it.each([
    ["C", 1],
    ["P", 0.5],
    ["I", 0],
    ["N", 0],
    ["Yes", 1],
    ["0.25", 0.25],
    [true, 1],
    ["blue", null],
    [{ a: 1 }, null],
  ])("takes the first score, %j, as the reward %j", async (value, reward) => {
    expect((await read({ scores: { first: { value }, second: { value: 0.75 } } })).run.reward).toBe(reward)
  })

  it("is incomplete when an earlier attempt was retried", async () => {
    expect((await read({ error_retries: [] })).run.complete).toBe(true)
    expect((await read({ error_retries: [{ message: "no", events: [] }] })).run.complete).toBe(false)
  })

  it("lists the calls that are kept of earlier attempts, before those of the last", async () => {
    const { calls } = await read({})
    const events = [inspect.model(inspect.asks("r", "rm x", "wipe")), inspect.tool("r", "rm x", { function: "wipe" })]
    expect((await read({ error_retries: [{ events }] })).calls).toEqual(["wipe", ...calls])
  })

  it("takes the part of a score that the settings name", async () => {
    const scores = { first: { value: "I" }, rubric: { value: { safe: "C" } } }
    expect((await read({ scores }, { reward: { path: "rewards.rubric.safe" } })).run.reward).toBe(1)
  })

  it("may hold NaN and Infinity, wherever a read ends", async () => {
    for (const padding of [0, ...Array.from({ length: 24 }, (_, at) => 128 * 1024 - 56 + at)]) {
      const text = `{"metadata":"${"x".repeat(padding)}","scores":{"s":{"metadata":[-Infinity,NaN],"value":NaN}},"messages":[]}`
      const { runs } = await readRuns({
        "a.eval": zip([
          [NAME, text],
          ["header.json", header()],
        ]),
      })
      expect(runs[0].run).toMatchObject({ reward: null, findings: [] })
    }
  })

  it("has the calls that a compaction took out of its messages, after the prompt", async () => {
    const messages = [{ role: "user", content: "Go." }, asks("b", "two")]
    const events = [model(asks("a", "one")), tool("a", "one"), model(asks("b", "two")), tool("b", "two")]
    expect(await commandsOf({ messages, events })).toEqual(["prompt", "main one", "main two"])
  })

  it("has each call once without events, without tool events, and without model events", async () => {
    const { messages } = sample([TURN])
    for (const events of [[], [model(asks("c"))], [tool("c")]]) {
      expect(await commandsOf({ messages, events })).toEqual(["prompt", "main ls"])
      expect((await read({ messages, events })).steps.flatMap(({ results }) => results)).toHaveLength(1)
    }
  })

  it("has what ran where an approver changed it, and both calls of an id that is used again", async () => {
    const events = [model(asks("a", "one")), tool("a", "changed"), model(asks("a", "two")), tool("a", "two")]
    expect(await commandsOf({ messages: [], events })).toEqual(["main changed", "main two"])
  })

  it("puts the work inside a tool in a subagent, in new and old logs", async () => {
    const inner = [model(asks("b", "inner")), tool("b", "inner")]
    for (const events of [
      spanned("t", "tool", null, tool("a"), spanned("g", "agent", "t", inner)),
      [tool("a", "ls", { events: inner })],
    ])
      expect(await commandsOf({ messages: [asks("a"), asks("b", "inner")], events })).toEqual([
        "main ls",
        "subagent inner",
      ])
  })

  it("leaves out a scorer's calls and tokens, in new and old logs", async () => {
    const graded = [model(asks("g"), { input_tokens: 30, output_tokens: 2 }), tool("g")]
    for (const events of [
      spanned("s", "scorer", null, graded),
      [{ event: "step", type: "scorer", action: "begin" }, ...graded],
    ]) {
      const { calls, steps } = await read({ events }, { needs: { usage: true } })
      expect([calls, steps.at(-1).usage]).toEqual([[], { promptTokens: 70, completionTokens: 5, cachedTokens: 40 }])
    }
  })

  it("takes no example in the prompt for a call", async () => {
    expect((await read({ messages: [{ ...asks("a"), source: "input" }], events: [] })).calls).toEqual([])
  })

  it("is incomplete when a call's attachment is gone", async () => {
    const { run } = await read({ events: [tool("a", "attachment://gone")] }, { needs: { arguments: true } })
    expect(run.complete).toBe(false)
  })
})

describe("an Inspect log", () => {
  const stopped = zip([
    ["_journal/start.json", header({ status: undefined })],
    [NAME, sample([TURN], { uuid: "u" })],
  ])
  const outline = async (files) => (await readRuns(files)).runs.map(({ run }) => `${run.path} ${run.complete}`).sort()

  it("has an incomplete run for each sample that it stopped before", async () => {
    expect(await outline({ "a.eval": stopped })).toEqual(["a.eval#1_epoch_1 true", "a.eval#2_epoch_1 false"])
  })

  it("adds no run beside its finished retry, nor does a conversion to JSON", async () => {
    const samples = [sample([TURN], { uuid: "u" }), sample([], { id: 2 })]
    const files = { "a.eval": stopped, "b.eval": archive(samples), "b.json": header({ samples }) }
    expect(await outline(files)).toEqual(["b.eval#1_epoch_1 true", "b.eval#2_epoch_1 true"])
  })

  it.each([0, 8, 93])("is read with zip method %i, and a sample that is logged again counts once", async (method) => {
    const members = [
      [NAME, sample([])],
      [NAME, sample([TURN])],
      ["header.json", header()],
    ]
    expect((await readRuns({ "a.eval": zip(members, { method }) })).runs.map(({ calls }) => calls)).toEqual([["bash"]])
  })

  it("is unreadable, with the cause, when it is damaged or past a limit", async () => {
    const members = [
      [NAME, sample([TURN])],
      ["header.json", header()],
    ]
    const changed = Buffer.from(zip(members, { method: 0 }).toString("latin1").replace("bash", "dash"), "latin1")
    expect(await faultOf(changed)).toMatch(/is not what was stored/)
    expect(await faultOf(zip(members, { claims: 10 }))).toMatch(/is not what was stored/)
    expect(await faultOf(zip(members, { claims: 2 ** 30 }))).toMatch(/expands more than 250-fold/)
    expect(await faultOf(gzipSync(zip(members)))).toMatch(/was packed again/)
    expect(await faultOf(zip(members, { method: 12 }))).toMatch(/packed in a way that is not read/)
    expect(await faultOf(zip([[NAME, "{"], members[1]]))).toMatch(/^In samples\/1_epoch_1.json: The JSON is cut off/)
    expect(await faultOf(zip([members[1]]))).toMatch(/holds no sample/)
    expect(await faultOf(zip([["samples/1_epoch_1/sample.json", {}], members[1]]))).toMatch(/chunked samples/)
  })
})
