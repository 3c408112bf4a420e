import { describe, expect, it } from "vitest"
import { claude, jsonl, uuid } from "../../support/logFixtures.ts"
import { callsByRun, readRaw, readRuns, readSteps } from "../../support/readRuns.ts"

const { agentLog, delegate, log, of, reply, result, row, use, user, work } = claude
const ALL = { message: true, arguments: true, output: true, usage: true }
const only = async (rows, more = {}) => {
  const { runs } = await readRuns({ "s.jsonl": log("s", rows), ...more }, { needs: ALL })
  expect(runs).toHaveLength(1)
  return runs[0]
}

describe("a session", () => {
  it("makes one step of a response's rows, with the last usage, also when results come between", async () => {
    const usage = (output_tokens) => ({
      input_tokens: 1,
      cache_read_input_tokens: 20,
      cache_creation_input_tokens: 300,
      output_tokens,
    })
    const part = (block, tokens) => reply([block], { id: "m", usage: usage(tokens) })
    const { steps } = await only([
      part({ type: "text", text: "hi" }, 1),
      part(use("a"), 2),
      result("a"),
      part(use("b"), 9),
    ])
    expect(steps).toMatchObject([
      { message: "hi", arguments: [{}, {}], usage: { promptTokens: 321, completionTokens: 9 } },
    ])
  })

  it("pairs parallel results by id, with their error flags", async () => {
    const { steps } = await only([
      reply([use("a"), use("b")]),
      result("b", [{ type: "text", text: "no" }], { is_error: true }),
      result("a"),
    ])
    expect(steps.map(({ results }) => results)).toEqual([
      [
        ["b", "no", true],
        ["a", "ok", false],
      ],
    ])
  })

  it.each([20, 300])("ties a result to its call %i steps later", async (gap) => {
    const rows = [reply([use("slow")]), ...Array.from({ length: gap }, () => user("wait")), result("slow")]
    const { steps } = await only(rows)
    expect(steps[gap < 256 ? 0 : gap + 1].results).toEqual([["slow", "ok", false]])
    expect((await readRaw({ "s.jsonl": log("s", rows) })).problems).toEqual([])
  })

  it.each(["call_0", "functions.Bash:0"])(
    "keeps the calls of later responses that are numbered %s again",
    async (id) => {
      const turn = (name) => [claude.reply([claude.use(name, id)]), claude.result(id, name)]
      const rows = [user("go"), ...turn("a"), ...turn("b")]
      const steps = await readSteps({ "s.jsonl": log("s", [rows, rows].flat()) })
      expect(steps.flatMap(({ calls }) => calls.map(({ name }) => name))).toEqual(["a", "b"])
      expect(steps.flatMap(({ results }) => results.map(({ call, text }) => call.name + text))).toEqual(["aa", "bb"])
    },
  )

  it("takes the tokens of a response whose last row comes after the next response", async () => {
    const part = (id, name, output_tokens) => claude.reply([claude.use(name)], { id, usage: { output_tokens } })
    const { runs } = await readRuns(
      { "s.jsonl": log("s", [part("m", "a", 1), part("n", "b", 20), part("m", "c", 500)]) },
      { needs: { usage: true } },
    )
    expect(runs[0].steps.map(({ usage }) => usage?.completionTokens)).toEqual([500, 20, undefined])
  })

  it("drops rows and calls that it has seen, under any session id", async () => {
    const first = [user("go"), ...work("a")]
    const text = jsonl([of("s", first), of("t", [...first, ...work("a"), ...work("b")])])
    const { runs } = await readRuns({ "s.jsonl": text })
    expect(runs[0].calls).toEqual(["a", "b"])
    expect(runs[0].steps.flatMap(({ results }) => results)).toHaveLength(2)
  })

  it("writes notices, injected text and compactions as system steps of valid ATIF", async () => {
    const { steps, problems } = await readRaw({
      "s.jsonl": log("s", [
        row("queue-operation", {}),
        user(
          [
            { type: "text", text: "see" },
            { type: "image", source: { data: "AAAA" } },
          ],
          { timestamp: "noon" },
        ),
        user("injected", { isMeta: true }),
        reply([{ type: "text", text: "API error" }], { model: "<synthetic>", usage: { input_tokens: 5 } }),
        row("system", { subtype: "compact_boundary" }),
        user("so far", { isCompactSummary: true }),
        row("progress", { message: { content: [use("echo")] } }),
        reply([{ type: "thinking", thinking: "hm" }, use("a", "a", "text")]),
      ]),
    })
    expect(problems).toEqual([])
    expect(steps).toMatchObject([
      { source: "user", message: "see\n[image]" },
      { source: "system", message: "injected" },
      { source: "system", message: "API error" },
      {
        source: "system",
        observation: { results: [{ content: "so far" }] },
        extra: { context_management: { type: "compaction" } },
      },
      { source: "agent", model_name: "opus", reasoning_content: "hm", tool_calls: [{ arguments: { input: "text" } }] },
    ])
  })

  it("is incomplete when a row could hide a call", async () => {
    const { run } = await only([user("go"), row("assistant", { message: { content: 7 } })])
    expect(run).toMatchObject({ complete: false, findings: [{ place: { line: 2 } }] })
  })

  it("is recognised in any order of keys, and labelled by its project", async () => {
    const rows = of("s", work("a")).map((own) => Object.fromEntries(Object.entries(own).reverse()))
    const { runs } = await readRuns({ "x.jsonl": jsonl(rows) })
    expect(runs[0].run).toMatchObject({ job: "shop", agent: "claude-code", model: "opus", run_id: "s" })
  })
})

describe("subagents", () => {
  it.each(["s/subagents/", "s/subagents/workflows/run1/", ""])("are found in '%s'", async (folder) => {
    const { run, calls } = await only([delegate("x")], { [`${folder}agent-x.jsonl`]: agentLog("s", work("inner")) })
    expect([calls, run.complete, run.steps]).toEqual([["Agent", "inner"], true, 2])
  })

  it.each(["s/subagents/", ""])("are read from '%s' when no call names them", async (folder) => {
    const more = { [`${folder}agent-x.jsonl`]: agentLog("s", work("inner")) }
    expect((await only([work("a")], more)).calls).toEqual(["a", "inner"])
    expect((await readRaw({ "s.jsonl": log("s", work("a")), ...more })).problems).toEqual([])
  })

  it("are tied to a call by their meta file", async () => {
    const { steps } = await readRaw({
      "s.jsonl": log("s", work("Task")),
      "s/subagents/agent-x.jsonl": agentLog("s", work("inner")),
      "s/subagents/agent-x.meta.json": '{"toolUseId":"Task"}',
    })
    expect(steps[0].observation.results[0].subagent_trajectory_ref).toEqual([
      { trajectory_path: "s/subagents/agent-x.jsonl" },
    ])
  })

  it("count once when they nest", async () => {
    const { calls, run } = await only([delegate("x")], {
      "s/subagents/agent-x.jsonl": agentLog("s", delegate("y")),
      "s/subagents/agent-y.jsonl": agentLog("s", work("deep")),
    })
    expect([calls, run.complete]).toEqual([["Agent", "Agent", "deep"], true])
  })

  it("are set apart when their rows are inline", async () => {
    const [call, answer] = delegate("x")
    const rows = [call, ...of("s", work("inner"), { isSidechain: true, agentId: "x" }), answer]
    const { steps, run } = await only(rows)
    expect([steps.map(({ at }) => at), run.complete]).toEqual([
      ["main $ 1", "subagent $.subagent_trajectories[0] 1"],
      true,
    ])
    expect((await readRaw({ "s.jsonl": log("s", rows) })).problems).toEqual([])
  })

  it("make the run incomplete when missing", async () => {
    expect((await only([delegate("x")])).run).toMatchObject({ complete: false, findings: [{ id: "trace.dangling" }] })
  })
})

it("a subagent that is a fork leaves the response that started it to its parent", async () => {
  const [call, answer] = delegate("x")
  call.message.usage = { input_tokens: 100 }
  const prompt = user([...answer.message.content, { type: "text", text: "Help." }])
  const rows = [{ type: "fork-context-ref" }, { ...call, uuid: "copy" }, prompt, ...work("inner")]
  const { calls, steps, run } = await only([user("go"), call, answer], {
    "s/subagents/agent-x.jsonl": agentLog("s", rows),
  })
  expect([calls, run.complete]).toEqual([["Agent", "inner"], true])
  expect(steps.flatMap(({ usage }) => usage?.promptTokens ?? [])).toEqual([100])
})

describe("a session resumed in a new file", () => {
  const [old, next] = [uuid(2), uuid(1)]
  const past = [user("go"), ...work("a"), ...delegate("x")]
  const later = work("b")
  const files = (repeated) => ({
    [`${old}.jsonl`]: log(old, past),
    [`${old}/subagents/agent-x.jsonl`]: agentLog(old, work("inner")),
    [`${next}.jsonl`]: jsonl([repeated, of(next, later)]),
  })

  it.each([
    ["under the old id", of(old, past)],
    ["under the new id", of(next, past)],
    ["from the middle on", of(old, past.slice(1))],
    ["marked as forked", of(next, past.slice(1), { forkedFrom: { sessionId: old } })],
  ])("counts once the rows that it repeats %s", async (_, repeated) => {
    expect(await callsByRun(files(repeated))).toEqual({
      [`${old}.jsonl`]: ["a", "Agent", "inner"],
      [`${next}.jsonl`]: ["b"],
    })
  })

  it("keeps them when the old file is gone, or each file is read alone", async () => {
    const { [`${old}.jsonl`]: _, ...rest } = files(of(old, past))
    expect(await callsByRun(rest)).toEqual({ [`${next}.jsonl`]: ["a", "Agent", "b", "inner"] })
    const alone = await callsByRun(files(of(old, past)), { read: { perFile: true } })
    expect(alone[`${next}.jsonl`]).toEqual(["a", "Agent", "b"])
  })
})
