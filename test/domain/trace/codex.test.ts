import { describe, expect, it } from "vitest"
import { codex, jsonl } from "../../support/logFixtures.ts"
import { callsByRun, readRaw, readRuns, readSteps } from "../../support/readRuns.ts"

const { childOf, count, envelope, item, meta, say, spawn, turn, work } = codex
const rollout = (rows) => ({ "r.jsonl": jsonl([meta("p"), turn("t1"), ...rows]) })
const promptTokens = ({ steps }) => steps.reduce((sum, { usage }) => sum + (usage?.promptTokens ?? 0), 0)

describe("a rollout", () => {
  it.each([
    ['<codex_internal_context source="goal">', "system"],
    ['<codex_internal_context source="user_goal">', "user"],
    ["# AGENTS.md instructions\n\n<INSTRUCTIONS>", "system"],
    ["<user_shell_command>\n<command>", "system"],
    ["<user_action>\n<context>", "system"],
  ])("takes %j in the user's role for a step of the %s", async (text, source) =>
    expect(await readSteps(rollout([say("user", text)]))).toMatchObject([{ source }]),
  )

  it("starts a step at the first model item after an output, and is valid ATIF", async () => {
    const { steps, problems } = await readRaw(
      rollout([
        say("developer", "rules"),
        say("user", "<environment_context>"),
        say("user", "go"),
        envelope("event_msg", { type: "user_message", message: "go" }),
        item("reasoning", { summary: [{ type: "summary_text", text: "hm" }] }),
        say("assistant", "on it"),
        work("a", [{ type: "input_text", text: "out" }], { x: 1 }),
        count(100, 100),
        envelope("compacted", { message: "so far", replacement_history: work("old").map(({ payload }) => payload) }),
        say("assistant", "done"),
      ]),
    )
    expect(problems).toEqual([])
    expect(steps).toMatchObject([
      { source: "system" },
      { source: "system" },
      { source: "user", message: "go" },
      {
        message: "on it",
        reasoning_content: "hm",
        model_name: "gpt",
        reasoning_effort: "high",
        tool_calls: [{ arguments: { x: 1 } }],
        observation: { results: [{ content: "out" }] },
        metrics: { prompt_tokens: 100 },
      },
      { source: "system", observation: { results: [{ content: "so far" }] } },
      { source: "agent", message: "done" },
    ])
  })

  it("names each kind of call, and keeps free text as input", async () => {
    const { steps, problems } = await readRaw(
      rollout([
        item("custom_tool_call", { call_id: "1", name: "exec", input: "tools.x()" }),
        item("function_call", { call_id: "2", namespace: "mcp__docs__", name: "find", arguments: "{broken" }),
        item("function_call", { call_id: "3", namespace: "mcp__docs", name: "get", arguments: "[1]" }),
        item("web_search_call", { action: { query: "q" } }),
      ]),
    )
    expect(problems).toEqual([])
    expect(steps[0].tool_calls.map((call) => [call.function_name, call.arguments])).toEqual([
      ["exec", { input: "tools.x()" }],
      ["mcp__docs__find", { input: "{broken" }],
      ["mcp__docs__get", { input: [1] }],
      ["web_search_call", { query: "q" }],
    ])
  })

  it.each([
    ['{"output":"no","metadata":{"exit_code":2}}', true],
    ["Exit code: 0\nWall time: 1 seconds\nOutput:\n", false],
    ["Chunk ID: a\nWall time: 1 seconds\nProcess exited with code 1\nOutput:\n", true],
    ["Chunk ID: a\nProcess running with session ID 4\nOutput:\nExit code: 1", null],
    ["Command: sh -c 'ls'\nChunk ID: a\nWall time: 1 seconds\nProcess exited with code 0\nOutput:\n", false],
    ["apply_patch verification failed: no such file", true],
    ["Script failed\nWall time 1 seconds", true],
    ["Script completed\nWall time 1 seconds", null],
  ])("takes the error flag of %j to be %s", async (output, error) => {
    const { runs } = await readRuns(rollout([work("a", output)]), { needs: { errors: true } })
    expect(runs[0].steps[0].results).toEqual([["a", "", error]])
  })

  it("counts a repeated token total once, and keeps the calls of a rolled-back turn", async () => {
    const empty = envelope("event_msg", { type: "token_count", info: null })
    const back = envelope("event_msg", { type: "thread_rolled_back", num_turns: 1 })
    const rows = [empty, work("a"), count(100, 100), count(100, 100), back, work("b"), count(200, 300)]
    const [read] = (await readRuns(rollout(rows), { needs: { usage: true } })).runs
    expect([read.calls, promptTokens(read)]).toEqual([["a", "b"], 300])
    expect(read.run).toMatchObject({ job: "shop", agent: "codex", model: "gpt", run_id: "p" })
  })

  it.each([
    ["holds an aborted turn's response", count(200, 450), 450],
    ["starts again", count(40, 40), 140],
  ])("counts every token when the total %s", async (_, later, expected) => {
    const rows = [work("a"), count(100, 100), work("b"), later]
    expect(promptTokens((await readRuns(rollout(rows), { needs: { usage: true } })).runs[0])).toBe(expected)
  })

  it.each([{ errors: true }, { output: true }])("gives a long command its later exit code, for %j", async (needs) => {
    const told = (state) => `Command: make\nChunk ID: 1\nWall time: 1 seconds\nProcess ${state}\nOutput:\n`
    const start = (id) => work("exec_command", told(`running with session ID ${id}`), { cmd: "make" }, `start${id}`)
    const poll = (session_id, state) => work("write_stdin", told(state), { session_id }, `${session_id} ${state}`)
    const polls = [poll(1, "running with session ID 1"), poll(2, "exited with code 0"), poll(1, "exited with code 2")]
    const { runs } = await readRuns(rollout([start(1), start(2), start(3), ...polls]), { needs })
    expect(runs[0].steps.slice(0, 3).map(({ results }) => results[0][2])).toEqual([true, false, null])
  })

  it("of mid-2025 is refused by name", async () => {
    const rows = [{ id: "p", timestamp: "2025-06-01T00:00:00Z", instructions: null }, { type: "message" }]
    const { outcomes } = await readRuns({ "r.jsonl": jsonl(rows) })
    expect(outcomes).toMatchObject([{ status: "unreadable", finding: { id: "trace.codex_early" } }])
  })
})

describe("relatives", () => {
  const PARENT = "s/2026/03/14/rollout-1-p.jsonl"
  const past = [meta("p"), turn("t1"), say("user", "go"), ...work("a"), count(100, 100)]
  const own = [turn("t2"), ...work("b"), count(50, 150)]

  it.each([
    ["is named by a call", "14", [spawn("c")], childOf("p"), []],
    ["began on the next day", "15", [spawn("c")], { parent_thread_id: "p", session_id: "p" }, []],
    ["is named by no call", "14", [], childOf("p"), []],
    ["replays its parent", "14", [spawn("c")], childOf("p"), past],
    ["inherits only a total", "14", [], childOf("p"), [count(10, 110)]],
  ])("a subagent that %s is part of its parent's run", async (_, day, calls, source, replay) => {
    const files = {
      [PARENT]: jsonl([past, ...calls, count(10, 110)]),
      [`s/2026/03/${day}/rollout-2-c.jsonl`]: jsonl([meta("c", source), replay, own]),
    }
    const { runs } = await readRuns(files, { needs: { usage: true } })
    expect(
      runs.map((read) => [read.calls.filter((name) => name !== "spawn_agent"), read.run.complete, promptTokens(read)]),
    ).toEqual([[["a", "b"], true, 160]])
  })

  it.each([[spawn("c")], [work("spawn_agent", '{"task_name":"/root/c"}')]])(
    "a missing subagent makes the run incomplete",
    async (rows) => {
      expect((await readRuns(rollout([rows]))).runs[0].run).toMatchObject({
        complete: false,
        findings: [{ id: "trace.dangling" }],
      })
    },
  )

  it("a review is the user's request, and the work of a subagent", async () => {
    const review = envelope("event_msg", { type: "entered_review_mode", turn_id: "t2", user_facing_hint: "the locks" })
    const child = jsonl([meta("c", { parent_thread_id: "p" }), turn("t3"), work("b")])
    const { runs } = await readRuns({ ...rollout([review]), "c.jsonl": child })
    expect(runs.map(({ run, calls }) => [run.complete, calls])).toEqual([[true, ["b"]]])
    expect(await readSteps(rollout([review]))).toMatchObject([{ source: "user", message: "/review the locks" }])
  })

  it("a spawn that failed has no subagent to miss", async () => {
    expect((await readRuns(rollout([work("spawn_agent", "agent limit reached")]))).runs[0].run.complete).toBe(true)
  })

  it("a fork is a run of its own, and counts the replay only when its parent is gone", async () => {
    const path = "s/2026/05/01/rollout-2-f.jsonl"
    const rows = [meta("f", { forked_from_id: "p" }), ...past, ...own]
    const fork = { [path]: jsonl(rows.map((row) => ({ ...row, timestamp: "2026-05-01T09:00:00Z" }))) }
    const { runs } = await readRuns({ [PARENT]: jsonl(past), ...fork }, { needs: { usage: true } })
    expect(runs.map((read) => [read.run.run_id, read.calls, read.run.steps, promptTokens(read)])).toEqual([
      ["p", ["a"], 2, 100],
      ["f", ["b"], 1, 50],
    ])
    expect(await callsByRun(fork)).toEqual({ [path]: ["a", "b"] })
  })
})

it("recognises a rollout under any name after its keys were sorted", async () => {
  const sorted = [meta("p"), ...work("shell")].map(({ payload, timestamp, type }) => ({ payload, timestamp, type }))
  expect(await callsByRun({ "r.jsonl": jsonl(sorted) })).toEqual(await callsByRun(rollout(work("shell"))))
})

describe("usage records", () => {
  const record = (response_id, input_tokens) => envelope("token_usage_record", { response_id, usage: { input_tokens } })
  const tokensOf = async (files) => (await readRuns(files, { needs: { usage: true } })).runs.map(promptTokens)

  it("count once, with a running total after them or without", async () => {
    const rows = [
      work("a"),
      count(10, 10),
      work("b"),
      record("1", 200),
      count(200, 210),
      record("1", 200),
      record("2", 3000),
    ]
    expect(await tokensOf(rollout(rows))).toEqual([3210])
  })

  it("count for a subagent whose totals are its parent's by chance", async () => {
    const parent = [meta("p"), turn("t1"), spawn("c"), record("1", 100), count(100, 100)]
    const child = [meta("c", childOf("p")), ...parent, turn("t2"), work("a"), record("2", 100), count(100, 100)]
    expect(await tokensOf({ "p.jsonl": jsonl(parent), "c.jsonl": jsonl(child) })).toEqual([200])
  })
})

describe("completeness", () => {
  const completed = (own) => envelope("event_msg", { type: "item_completed", item: own })

  it.each([
    ["trace.unknown_row", item("teleport", {})],
    ["trace.unknown_row", envelope("act", { name: "shell", arguments: "{}" })],
    ["trace.unknown_row", completed({ type: "Teleport", id: "exec-1" })],
    ["trace.orphan_result", item("function_call_output", { call_id: "gone", output: "" })],
    ["trace.dangling", envelope("event_msg", { type: "entered_review_mode" })],
    ["trace.dangling", completed({ type: "EnteredReviewMode" })],
    ["trace.dangling", envelope("event_msg", { type: "sub_agent_activity", kind: "started", agent_thread_id: "c" })],
    ["trace.dangling", completed({ type: "SubAgentActivity", kind: "started", agent_thread_id: "c" })],
    ["trace.dangling", completed({ type: "CollabAgentToolCall", tool: "spawn_agent", receiver_thread_ids: ["c"] })],
    ["trace.unknown_row", envelope("event_msg", { type: "tool_call", name: "bash", call_id: "b", input: {} })],
    [undefined, envelope("event_msg", { type: "tool_call", call_id: "a" })],
    [undefined, envelope("event_msg", { type: "web_search_end", call_id: "ws_1" })],
    [undefined, envelope("mood", { score: 1 })],
    [undefined, item("additional_tools", { tools: [] })],
    [undefined, completed({ type: "Teleport", id: "a" })],
    [undefined, item("function_call_output", { call_id: "a", output: "more" })],
  ])("has the finding %s for %j", async (id, row) => {
    const [{ run }] = (await readRuns(rollout([work("a"), row]))).runs
    expect([run.complete, run.findings[0]?.id]).toEqual([id === undefined, id])
  })

  it("is kept when a line end is lost", async () => {
    const { runs } = await readRuns({ "r.jsonl": jsonl([meta("p"), work("a")]).trimEnd() + jsonl([work("b")]) })
    expect(runs).toMatchObject([{ calls: ["a", "b"], run: { complete: true } }])
  })
})

it("takes a message from another agent or the harness for a system step", async () => {
  const by = (type) => ({
    internal_chat_message_metadata_passthrough: { content_item_metadata: [{ provenance: { type } }] },
  })
  const message = (text, more) => item("message", { ...say("user", text).payload, ...more })
  const rows = [
    item("agent_message", { content: [] }),
    message("Go.", by("harness")),
    say("user", "<turn_aborted>"),
    message("<skill>", by("user")),
  ]
  expect((await readSteps(rollout(rows), {})).map(({ source }) => source)).toEqual([
    "system",
    "system",
    "system",
    "user",
  ])
})

describe("the end of a rollout", () => {
  const [started, completed, aborted] = ["task_started", "task_complete", "turn_aborted"].map((type) =>
    envelope("event_msg", { type, turn_id: "t1" }),
  )
  const whole = [
    started,
    say("user", "go"),
    say("assistant", "on it"),
    ...work("a"),
    say("assistant", "done"),
    completed,
  ]
  const findingsOf = async (rows) => {
    const [{ run }] = (await readRuns(rollout(rows))).runs
    return [run.complete, ...run.findings.map(({ id }) => id)]
  }

  it.each([2, 3, 4, 5, 6])("is missed when it is cut after %i rows of a turn", async (count) =>
    expect(await findingsOf(whole.slice(0, count))).toEqual([false, "trace.cut"]),
  )

  it("is missed after a call without output, where no turn is marked", async () =>
    expect(await findingsOf([work("a")[0], ...work("b")])).toEqual([false, "trace.cut"]))

  const answer = item("message", { role: "assistant", phase: "final_answer", content: [] })

  it.each([
    ["a further request", [say("user", "and push")]],
    ["more work", work("b")],
    ["the next turn's start", [completed, started]],
  ])("is missed when %s follows the final answer", async (_, rows) =>
    expect(await findingsOf([started, ...work("a"), answer, ...rows])).toEqual([false, "trace.cut"]),
  )

  it.each([
    ["a whole turn", whole],
    ["the final answer, where a hook takes its copy", [started, ...work("a"), answer]],
    ["an interrupted turn", [started, work("a")[0], aborted]],
    ["a turn that was killed and resumed", [started, work("b")[0], ...whole]],
    ["a search on the server, where no turn is marked", [item("web_search_call", {})]],
  ])("is there after %s", async (_, rows) => expect(await findingsOf(rows)).toEqual([true]))
})
