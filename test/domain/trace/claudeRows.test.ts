import { describe, expect, it } from "vitest"
import { claude, jsonl, uuid } from "../../support/logFixtures.ts"
import { callsByRun, readRaw, readRuns, readSteps } from "../../support/readRuns.ts"

const { agentLog, delegate, log, of, reply, result, row, use, user, work } = claude
const session = (rows) => ({ "s.jsonl": log("s", rows) })
const said = async (rows) =>
  (await readSteps(session(rows))).map(({ source, message }) => `${source} ${message}`.trim())
const reasons = async (files) => {
  const [{ run }] = (await readRuns(files)).runs
  return run.complete ? [] : run.findings.map(({ id }) => id)
}
const queued = (prompt, more = {}) => row("attachment", { attachment: { type: "queued_command", prompt, ...more } })
const queue = (operation, content?: string) => ({ type: "queue-operation", operation, content })
const notice = (id, status) => `<task-notification>\n<task-id>${id}</task-id>\n<status>${status}</status>`

it("takes no message of a teammate for the user's", async () =>
  expect(await said([user('<teammate-message teammate_id="a">'), user("go")])).toEqual([
    'system <teammate-message teammate_id="a">',
    "user go",
  ]))

describe("a result that is logged ahead of its call", () => {
  const failure = result("a", "no", { is_error: true })

  it("is that call's, with its error flag", async () => {
    const steps = await readSteps(session([user("Go."), work("z"), failure, reply([use("a")]), work("b")]))
    expect(steps.map(({ source }) => source)).toEqual(["user", "agent", "agent", "agent"])
    expect(steps[2].results).toMatchObject([{ error: true, call: { id: "a" } }])
  })

  it.each([[[]], [[work("b"), work("c")]]])("makes the run incomplete if the call never comes", async (later) =>
    expect(await reasons(session([user("Go."), work("z"), failure, later]))).toHaveLength(1),
  )
})

describe("a message that is typed during a turn", () => {
  const typed = [queue("enqueue", "Stop."), queue("remove")]

  it.each([
    ["an attachment", [queued("Stop.")]],
    ["an attachment with blocks", [queued([{ type: "text", text: "Stop." }])]],
    ["the queue alone", [queue("enqueue", "Stop."), queue("remove")]],
    ["both", [queue("enqueue", "Stop."), queued("Stop."), queue("remove", "Stop.")]],
    ["both, removed first", [queue("enqueue", "Stop."), queue("remove"), queued("Stop.")]],
    ["both, attached first", [queue("enqueue", "Stop."), queued("Stop."), queue("remove")]],
    ["a row of its own", [queue("enqueue", "Stop."), queue("dequeue"), user("Stop.")]],
    [
      "its second wording",
      [queue("enqueue", "Sto"), queue("popAll", "Sto"), queue("enqueue", "Stop."), queue("remove")],
    ],
    ["a queue with an older notice", [queue("enqueue", notice("x", "completed")), ...typed]],
    ["a queue with a slash command", [queue("enqueue", "/compact"), ...typed]],
    ["a queue with what an earlier process left", [queue("enqueue", "Old."), ...typed]],
  ])("is one user step when it is logged by %s", async (_, rows) => {
    expect(await said([user("Go."), work("a"), rows, work("b")])).toEqual(["user Go.", "agent", "user Stop.", "agent"])
  })

  it("comes once, after a reply that is older than its removal but logged below it", async () => {
    const at = (second) => ({ timestamp: `2026-03-01T09:00:0${second}.000Z` })
    const rows = [queue("enqueue", "Stop."), { ...queue("remove"), ...at(2) }, { ...reply([use("a")]), ...at(1) }]
    const steps = await readSteps(session([user("Go."), rows, result("a", "ok"), queued("Stop."), work("b")]), {})
    expect(steps.map(({ source }) => source)).toEqual(["user", "agent", "user", "agent"])
  })

  it.each([
    ["passes a notice", [queue("dequeue")]],
    ["follows a notice's removal", [queue("remove"), queue("dequeue")]],
  ])("is not repeated when its own row %s", async (_, leaving) => {
    const waiting = [queue("enqueue", notice("x", "completed")), queue("enqueue", "Wait.")]
    const steps = await said([user("Go."), work("a"), waiting, leaving, user("Wait."), work("b"), typed, work("c")])
    expect(steps.filter((step) => step.startsWith("user"))).toEqual(["user Go.", "user Wait.", "user Stop."])
  })
})

it.each([
  user("Go on.", { origin: { kind: "task-notification" } }),
  user("Go on.", { promptSource: "system" }),
  user(notice("x", "completed")),
  user("<local-command-stdout>Done</local-command-stdout>"),
  queued("Go on.", { commandMode: "task-notification" }),
  [queue("enqueue", "<agent-notification>"), queue("remove")],
])("what the harness says in the user's place is a system step, whatever is read: %#", async (...rows) => {
  const steps = await readSteps(session([user("Go.", { origin: { kind: "human" } }), ...rows]), {})
  expect(steps.map(({ source }) => source)).toEqual(["user", "system"])
})

it.each([
  ["nothing", [], undefined],
  ["a notification", [queued(notice("t", "failed"))], true],
  ["a notification", [user(notice("t", "completed"))], false],
  ["a notification that is only queued", [queue("enqueue", notice("t", "failed"))], true],
  [
    "its output",
    [reply([use("out")]), result("out", "", {}, { toolUseResult: { task: { task_id: "t", exitCode: 1 } } })],
    true,
  ],
])("a command in the background has the error flag that %s gives", async (_, later, error) => {
  const start = [reply([use("Bash")]), result("Bash", "", {}, { toolUseResult: { backgroundTaskId: "t" } })]
  const between = Array.from({ length: 20 }, () => user("wait"))
  expect((await readSteps(session([start, between, later]), {}))[0].results[0].error).toBe(error)
})

it.each([{ errors: true }, { output: true }])("going to the background is no success, for %j", async (needs) => {
  const rows = [
    reply([use("Bash")]),
    result("Bash", "Command running in background with ID: b1. Output is being written"),
  ]
  const steps = await readSteps(session(rows), needs)
  expect(steps[0].results.map(({ error }) => error)).toEqual([undefined])
})

it.each([{}, { message: true }])("the note beside a loaded tool is not the user's, for %j", async (needs) => {
  const content = [
    { type: "tool_result", tool_use_id: "ToolSearch", content: [] },
    { type: "text", text: "Tool loaded." },
  ]
  const steps = await readSteps(session([user("Go."), reply([use("ToolSearch")]), user(content)]), needs)
  expect(steps.map(({ source }) => source)).toEqual(["user", "agent", "system"])
})

it.each([
  ["its message follows", work("a", { command: "ls" })],
  ["only its result follows", [result("a")]],
  ["nothing follows", []],
])("a call that is logged as started counts once when %s", async (_, later) => {
  const started = { type: "call-started", toolUseId: "a", name: "a", input: { command: "ls" } }
  const files = session([started, user("Go."), later])
  const calls = (await readSteps(files)).flatMap((step) => step.calls)
  expect([calls, await reasons(files)]).toMatchObject([[{ name: "a", arguments: { command: "ls" } }], []])
})

it("reads the results of server tools, and an advisor's tokens", async () => {
  const served = (id, type, content) => [
    { type: "server_tool_use", id, name: id },
    { type, tool_use_id: id, content },
  ]
  const blocks = [
    served("advisor", "advisor_tool_result", { type: "advisor_result", text: "Migrate." }),
    served("search", "web_search_tool_result", { type: "web_search_tool_result_error" }),
    served("run", "bash_code_execution_tool_result", { return_code: 2 }),
  ]
  const counts = (type, n) => ({ type, input_tokens: n, output_tokens: n / 10 })
  const usage = { ...counts("", 100), iterations: [counts("message", 100), counts("advisor_message", 9000)] }
  const files = session([reply(blocks.flat(), { usage })])
  const [step] = await readSteps(files)
  expect([step.results[0].text, step.usage]).toEqual(["Migrate.", { promptTokens: 9100, completionTokens: 910 }])
  expect((await readSteps(files, {}))[0].results.map(({ error }) => error)).toEqual([false, true, true])
})

describe("a subagent's progress rows", () => {
  const inner = work("inner")
  const reports = inner.map((message) => row("progress", { parentToolUseID: "Task", data: { agentId: "x", message } }))
  const task = (toolUseResult) => [reply([use("Task")]), reports, result("Task", "done", {}, { toolUseResult })]

  it.each([{ agentId: "x", totalToolUseCount: 1 }, "Error: interrupted"])(
    "stand in for its file: %j",
    async (outcome) => {
      const files = session(task(outcome))
      const steps = await readSteps(files)
      expect(steps[1]).toMatchObject({ trajectory: { role: "subagent", parentStep: 1 }, calls: [{ name: "inner" }] })
      expect([await reasons(files), (await readRaw(files)).problems]).toEqual([[], []])
    },
  )

  it("give way to its file", async () => {
    const files = {
      ...session(task({ agentId: "x" })),
      "s/subagents/agent-x.jsonl": agentLog("s", [inner, work("more")]),
    }
    expect(await callsByRun(files)).toEqual({ "s.jsonl": ["Task", "inner", "more"] })
  })

  it.each([{ totalToolUseCount: 2 }, { status: "async_launched" }])("are not all of it, given %j", async (outcome) => {
    expect(await reasons(session(task({ agentId: "x", ...outcome })))).toEqual(["trace.partial_subagent"])
  })
})

describe("a workflow", () => {
  const launched = { ...result("w"), toolUseResult: { status: "async_launched", taskId: "t", runId: "wf_1" } }
  const started = [user("Go."), reply([use("Workflow", "w")]), launched]
  const ended = (agents) => queue("enqueue", `${notice("t", "completed")}<agent_count>${agents}</agent_count>`)
  const agentIn = (folder) => ({ [`s/subagents/workflows/${folder}/agent-x.jsonl`]: agentLog("s", [work("inner")]) })

  it.each([
    ["its subagents' files", [ended(1)], agentIn("wf_1"), []],
    ["no subagent", [ended(0)], {}, []],
    ["none of its subagents' files", [ended(2)], {}, ["trace.dangling"]],
    ["only another's files", [], agentIn("wf_2"), ["trace.dangling"]],
    ["files that are not those of a task beside it", work("Task"), agentIn("wf_1"), ["trace.dangling"]],
  ])("with %s is complete or not", async (_, rows, files, findings) =>
    expect(await reasons({ ...session([started, rows]), ...files })).toEqual(findings),
  )
})

it("keeps, once, the words of a response whose rows lie among another's", async () => {
  const part = (id, block) => row("assistant", { message: { id, content: [block] } })
  const words = () => part("m1", { type: "text", text: "Done." })
  const rows = [part("m1", { type: "thinking" }), part("m2", use("a")), words(), part("m3", use("b")), words()]
  expect((await said(rows)).filter((step) => step === "agent Done.")).toHaveLength(1)
})

describe("completeness", () => {
  it.each([
    ["trace.unknown_block", [reply([{ type: "teleport" }])]],
    ["trace.unknown_block", [user([use("a")])]],
    ["trace.unknown_row", [row("act", { name: "Bash", input: {} })]],
    ["trace.unknown_row", [row("helper", { message: { content: [use("a")] } })]],
    ["trace.unknown_row", [row("tool", { message: { role: "tool", content: "ok" } })]],
    ["trace.unknown_row", [row("act", { message: { tool_name: "Bash", tool_input: {} } })]],
    ["trace.orphan_result", [result("gone")]],
    ["trace.dangling", [reply([use("Agent")])]],
    ["trace.dangling", work("Task")],
  ])("is lost with %s: %#", async (id, rows) => {
    expect(await reasons(session([user("Go."), rows]))).toEqual([id])
  })

  it.each([
    ["a new row that holds no call", [row("mood", { tools: ["Bash"] })]],
    ["a row about a known call", [...work("a"), row("verdict", { tool_use_id: "a" })]],
    ["an echo of a request", [row("api-request-blob", { message: { content: [use("old")] } })]],
    ["hidden thinking", [reply([{ type: "redacted_thinking" }])]],
    ["a subagent that was refused", work("Task", {}, { is_error: true })],
    [
      "a subagent that called nothing",
      [reply([use("Task")]), result("Task", "", {}, { toolUseResult: { agentId: "x", totalToolUseCount: 0 } })],
    ],
  ])("is kept with %s", async (_, rows) => {
    expect(await reasons(session([user("Go."), rows]))).toEqual([])
  })

  it("is kept when a line end is lost, and lost when a record is", async () => {
    const [first, second] = [log("s", work("a")).trimEnd(), log("s", work("b"))]
    for (const [damage, expected] of [
      ["", []],
      ['{"parentUuid":"x","ty', ["trace.bad_line"]],
    ]) {
      const files = { "s.jsonl": first + damage + second }
      expect([await callsByRun(files), await reasons(files)]).toEqual([{ "s.jsonl": ["a", "b"] }, expected])
    }
  })
})

describe("a fork", () => {
  const [original, fork, third] = [uuid(3), uuid(2), uuid(1)]
  const past = [user("Go."), ...delegate("x")]
  const agent = { [`${original}/subagents/agent-x.jsonl`]: agentLog(original, work("inner")) }
  const calls = async (logs, more = {}) => {
    const files = Object.fromEntries(
      Object.entries(logs).map(([id, rows]) => [`${id}.jsonl`, jsonl([...rows, claude.turnEnd])]),
    )
    const { runs } = await readRuns({ ...files, ...more })
    expect(runs.filter(({ run }) => !run.complete)).toEqual([])
    return Object.fromEntries(runs.map((read) => [read.run.run_id, read.calls]))
  }

  it("that ended first is known by the folder of its subagent", async () => {
    const logs = { [fork]: of(fork, [past, work("b")]), [original]: of(original, [past, work("a")]) }
    expect(await calls(logs, agent)).toEqual({ [original]: ["Agent", "a", "inner"], [fork]: ["b"] })
  })

  it("that ended first is known by the session that its requests name", async () => {
    const shared = [user("Go."), ...work("old")]
    const logs = {
      [fork]: [of(fork, shared, { requestSessionId: original }), of(fork, work("b"))],
      [original]: of(original, [shared, work("a")]),
    }
    expect(await calls(logs)).toEqual({ [original]: ["old", "a"], [fork]: ["b"] })
  })

  it("that opens at a compaction leaves what follows it to the original", async () => {
    const tail = [
      row("system", { subtype: "compact_boundary" }),
      user("So far.", { isCompactSummary: true }),
      ...work("a"),
    ]
    const logs = {
      [original]: of(original, [user("Go."), tail]),
      [fork]: of(fork, [tail, work("b")]),
      [third]: of(third, [tail, work("c")]),
    }
    expect(await calls(logs)).toEqual({ [original]: ["a"], [fork]: ["b"], [third]: ["c"] })
  })

  it("of a fork whose original is gone loses nothing", async () => {
    const shared = [user("Go."), ...work("old")]
    const from = (sessionId) => ({ forkedFrom: { sessionId } })
    const logs = {
      [third]: [of(third, shared, from(fork)), of(third, work("c"))],
      [fork]: [of(fork, shared, from(original)), of(fork, work("b"))],
    }
    expect(await calls(logs)).toEqual({ [fork]: ["old", "b"], [third]: ["c"] })
  })

  it("may answer a call of its original", async () => {
    const shared = [user("Go."), reply([use("a")])]
    const logs = { [original]: of(original, shared), [fork]: of(fork, [shared, result("a"), work("b")]) }
    expect(await calls(logs)).toEqual({ [original]: ["a"], [fork]: ["b"] })
  })
})
