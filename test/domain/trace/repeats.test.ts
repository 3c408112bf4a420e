import { describe, expect, it } from "vitest"
import { AGENT_RECORDS, stream } from "../../support/agentRecords.ts"
import { answer, asks, chat, DELEGATION, exported, jsonLines, user } from "../../support/nativeFixtures.ts"
import { callsByRun, readRuns, readSteps } from "../../support/readRuns.ts"

const ATIF = { schema_version: "ATIF-v1.7", agent: { name: "a" }, steps: [] }
const RESULT = { trial_name: "t", task_name: "x" }
const UNREAD = jsonLines({ type: "session", id: "1", cwd: "/" })

/** What a logger writes for each call to the model. */
const perCall = (...commands: Array<string>) =>
  commands.map((_, turn) => {
    const said = commands.slice(0, turn + 1).map((command) => asks(["c", "bash", JSON.stringify({ command })]))
    const before = said.slice(0, -1).flatMap((message) => [message, answer("c", "ok")])
    return { messages: [user("Go"), ...before], response: { choices: [{ message: said.at(-1) }] } }
  })

describe("a run counts once", () => {
  it("when each call to the model has a file or a line", async () => {
    const [first, second, third] = perCall("a", "b", "c")
    const three = ["bash", "bash", "bash"]
    expect(await callsByRun({ "1.json": third, "2.json": first, "3.json": second })).toEqual({ "1.json": three })
    expect(await callsByRun({ "log.jsonl": jsonLines(first, third) })).toEqual({ "log.jsonl#2": three })
  })

  it("and does not take its last call's tokens and cost for its own", async () => {
    const usage = { prompt_tokens: 5, completion_tokens: 1 }
    const [first, second] = perCall("a", "b").map((call) => ({
      ...call,
      cost: 2,
      response: { ...call.response, usage },
    }))
    const spent = async (...log: Array<unknown>) => [
      (await readRuns({ "a.json": log })).runs[0].run.spend?.cost_usd,
      (await readSteps({ "a.json": log })).at(-1).usage?.promptTokens,
    ]
    expect(await spent(first)).toEqual([2, 5])
    expect(await spent(first, second)).toEqual([undefined, undefined])
  })

  it("when a session of Copilot CLI was saved again, as it was or once it had grown", async () => {
    const session = (sessionId: string, ...names: Array<string>) =>
      jsonLines(
        { type: "session.start", data: { sessionId } },
        ...names.map((name) => ({ type: "assistant.message", data: { toolRequests: [{ toolCallId: name, name }] } })),
      )
    const files = {
      "early.jsonl": session("s", "a"),
      "late.jsonl": session("s", "a", "b"),
      "saved/late.jsonl": session("s", "a", "b"),
      "fork.jsonl": session("s", "x"),
      "other.jsonl": session("t", "a"),
    }
    expect(await callsByRun(files)).toEqual({ "late.jsonl": ["a", "b"], "fork.jsonl": ["x"], "other.jsonl": ["a"] })
  })

  it("when a session of Claude Code went on under a new id, and an archive holds both", async () => {
    const session = (sessionId: string, ...names: Array<string>) =>
      jsonLines(
        { type: "custom-title", sessionId, customTitle: sessionId },
        ...[
          user("Go"),
          ...names.map((name) => ({ role: "assistant", content: [{ type: "tool_use", id: name, name }] })),
        ].map((message, at) => ({
          type: message.role,
          sessionId,
          cwd: `/${sessionId}`,
          uuid: `896bd000-1af7-${at}`,
          message,
        })),
      )
    const files = {
      "1/full.jsonl": session("s", "a"),
      "2/full.jsonl": session("t", "a", "b"),
      "3/full.jsonl": session("u", "a", "b", "c"),
      "4/full.jsonl": session("v", "x"),
    }
    expect(await callsByRun(files)).toEqual({ "3/full.jsonl": ["a", "b", "c"], "4/full.jsonl": ["x"] })
  })

  it("when a call failed, whether or not it was tried again", async () => {
    const [first, second] = perCall("a", "b")
    const failed = (call) => ({ ...call, response: { error: { message: "Overloaded" } } })
    const log = [failed(first), first, failed(second)]
    expect(await callsByRun({ "a.json": log })).toEqual({ "a.json#3": ["bash"] })
    expect(await callsByRun({ "a.json": [...log, second] })).toEqual({ "a.json#4": ["bash", "bash"] })
  })

  it("but one that went another way, or lies in another folder, is a run of its own", async () => {
    const files = {
      "log.jsonl": jsonLines(...perCall("a", "b"), ...perCall("a", "x", "c")),
      "d/1.json": perCall("a")[0],
    }
    expect(Object.keys(await callsByRun(files)).sort()).toEqual(["d/1.json", "log.jsonl#2", "log.jsonl#5"])
  })

  it("and chats that merely begin alike all count", async () => {
    const { runs } = await readRuns({ "a.json": chat("a"), "b.json": [...chat("a"), ...chat("b")] })
    expect(runs).toHaveLength(2)
  })

  it("when LangGraph streams its state, unless the answers' ids differ", async () => {
    const state = (id: string, ...names: Array<string>) => ({
      messages: [
        { type: "human", content: "Go" },
        ...names.flatMap((name) => [
          { type: "ai", id: `run-${id}-0a1b-${name}`, content: "", tool_calls: [{ id: name, name, args: {} }] },
          { type: "tool", tool_call_id: name, content: "ok" },
        ]),
      ],
    })
    const states = jsonLines(state("0000000a", "a"), state("0000000a", "a", "b"), state("0000000b", "a"))
    expect(await callsByRun({ "s.jsonl": states })).toEqual({ "s.jsonl#2": ["a", "b"], "s.jsonl#3": ["a"] })
  })

  it("when a file of several runs was copied", async () => {
    const rows = (...names: Array<string>) => jsonLines(...names.map((name) => ({ messages: chat(name) })))
    const files = { "a.jsonl": rows("a", "b"), "copy/z.jsonl": rows("a", "b"), "d.jsonl": rows("a", "c") }
    expect(Object.keys(await callsByRun(files))).toEqual(["a.jsonl#1", "a.jsonl#2", "d.jsonl#1", "d.jsonl#2"])
  })

  it("when a file of several traces of spans was copied", async () => {
    const spans = exported(...DELEGATION, ...DELEGATION.map((span) => ({ ...span, traceId: "f".repeat(32) })))
    expect((await readRuns({ "a.json": spans, "b.json": spans })).runs).toHaveLength(2)
  })

  it("when a page of Langfuse's observations was copied", async () => {
    const page = {
      data: [{ id: "g", traceId: "t", type: "GENERATION", startTime: "2025-01-01T00:00:00Z", output: "Hi" }],
    }
    expect((await readRuns({ "a.json": page, "b.json": page })).runs).toHaveLength(1)
  })

  it("when OpenHands has written its row for the attempt and for the evaluation", async () => {
    const row = (timestamp: string, more = {}) => ({
      instance_id: "i",
      test_result: {},
      history: [{ id: 0, timestamp, source: "user", action: "message", args: { content: "Go" } }],
      ...more,
    })
    const crashed = { instance_id: "j", test_result: {}, history: [], error: "Failed" }
    const { runs } = await readRuns({
      "output.critic_attempt_1.jsonl": jsonLines(row("1"), crashed),
      "output.critic_attempt_2.jsonl": jsonLines(row("2")),
      "output.jsonl": jsonLines(row("2", { report: { resolved: true } })),
      "output_errors.jsonl": jsonLines(crashed),
    })
    expect(runs.map(({ run }) => [run.path, run.reward])).toEqual([
      ["output.critic_attempt_1.jsonl#1", null],
      ["output.jsonl", 1],
      ["output_errors.jsonl", null],
    ])
  })

  it("but OpenHands' rows without times are not taken for copies", async () => {
    const row = (content: string) => ({
      instance_id: "i",
      test_result: {},
      history: [{ id: 0, source: "user", action: "message", args: { content } }],
    })
    const { runs } = await readRuns({ "first.jsonl": jsonLines(row("Go")), "output.jsonl": jsonLines(row("Retry")) })
    expect(runs).toHaveLength(2)
  })

  it("when Harbor has exported each of its episodes", async () => {
    const episodes = [1, 2].map((count) => ({
      episode: `episode-${count}`,
      conversations: ["a", "b"].slice(0, count).flatMap((name) => chat(name)),
    }))
    expect(await callsByRun({ "x.traces.json": episodes })).toEqual({ "x.traces.json#2": ["a", "b"] })
    expect(await callsByRun({ "x.traces.json": episodes, "x.trajectory.json": ATIF })).toEqual({
      "x.trajectory.json": [],
    })
  })

  it("when its trial has it in several formats, of which one is not read", async () => {
    const trial = { "t/result.json": RESULT, "t/agent/chat.json": chat("a"), "t/agent/pi.jsonl": UNREAD }
    expect((await readRuns(trial)).statuses).toEqual(["other_file t/agent/pi.jsonl", "read t/agent/chat.json"])
    expect(await callsByRun({ ...trial, "t/agent/run.json": ATIF })).toEqual({ "t/agent/run.json": [] })
  })

  it.each(Object.keys(AGENT_RECORDS))(
    "when its trial has two copies of %s, and again in another trial",
    async (name) => {
      const { write, ending = ".json" } = AGENT_RECORDS[name]
      const text = write([{ id: "c", command: "ls", result: "ok", failed: false }])
      const runs = await callsByRun({
        "t/result.json": RESULT,
        [`t/agent/a${ending}`]: text,
        [`t/agent/kept/b${ending}`]: text,
        "u/result.json": { ...RESULT, trial_name: "u" },
        [`u/agent/a${ending}`]: text,
      })
      expect(
        Object.keys(runs)
          .map((path) => path[0])
          .toSorted(),
      ).toEqual(["t", "u"])
    },
  )

  it("when its rows are kept both one a line and as an array, and not when they differ", async () => {
    const [rows, other] = ["ls", "pwd"].map((command) => stream.rows([{ id: "c", command, result: "ok" }]))
    const count = async (first: ReadonlyArray<object>, second: unknown) => {
      const files = { "t/agent/a.jsonl": jsonLines(...first), "t/agent/b.json": JSON.stringify(second, null, 2) }
      return (await readRuns({ "t/result.json": RESULT, ...files })).runs.length
    }
    const said = (content: string) => [user("Go"), { role: "assistant", content }]
    expect([await count(rows!, rows), await count(said("Yes"), said("Yes"))]).toEqual([1, 1])
    expect([await count(rows!, other), await count(said("Yes"), said("No"))]).toEqual([2, 2])
  })

  it("when an agent's folder has its ATIF, also without a result", async () => {
    const { statuses } = await readRuns({
      "t/agent/trajectory.json": ATIF,
      "t/agent/pi.jsonl": UNREAD,
      "t/agent/c.json": chat("a"),
    })
    expect(statuses.filter((status) => !status.startsWith("other_file"))).toEqual(["read t/agent/trajectory.json"])
  })

  it("and a trial with nothing but a format that is not read is unreadable", async () => {
    const { statuses } = await readRuns({ "t/result.json": RESULT, "t/agent/pi.jsonl": UNREAD })
    expect(statuses).toEqual(["unreadable t/agent/pi.jsonl"])
  })
})
