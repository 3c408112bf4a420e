import { describe, expect, it } from "vitest"
import { AGENT_RECORDS, exec, stream } from "../../support/agentRecords.ts"
import { claude, uuid } from "../../support/logFixtures.ts"
import { jsonLines } from "../../support/nativeFixtures.ts"
import { callsByRun, readRaw, readRuns } from "../../support/readRuns.ts"
import { decide } from "../../support/ruleFixtures.ts"

const read = async (...rows) =>
  (await readRuns({ "out.jsonl": jsonLines(...rows.flat()) }, { needs: { usage: true } })).runs
const gapsOf = async (...rows) => (await read(...rows))[0].run.findings.map(({ id }) => id)
const promptTokens = ({ steps }) => steps.reduce((sum, { usage }) => sum + (usage?.promptTokens ?? 0), 0)
const TURN = { id: "c", command: "ls", result: "ok", failed: false }

describe.each([
  ["claude-code.txt", "Claude Code's stream"],
  ["codex.txt", "codex exec"],
])("a trial's %s", (name, format) => {
  const { write, tool } = AGENT_RECORDS[format]
  const trial = (text, more = {}) => ({ "t/result.json": { trial_name: "t" }, [`t/agent/${name}`]: text, ...more })

  it("is complete with stderr before and among its rows", async () => {
    const text = `[warn] slow\r\n${write([TURN]).replace("\n", '\n2026-01-01 ERROR {"type": "overloaded"}\n')}Killed`
    const [{ run, calls }] = (await readRuns(trial(text))).runs
    expect([run.complete, calls]).toEqual([true, [tool]])
  })

  it("keeps a row that stderr ran into, and is incomplete", async () => {
    const rows = write([TURN]).split("\n")
    const [{ run, calls }] = (await readRuns(trial(rows.map((row, at) => (at ? `oops${row}` : row)).join("\n")))).runs
    expect([run.complete, calls]).toEqual([false, [tool]])
  })

  it("is incomplete without its first or its last row", async () => {
    const rows = write([TURN]).trimEnd().split("\n")
    for (const kept of [rows.slice(1), rows.slice(0, -1)])
      expect((await readRuns(trial(kept.join("\n")))).runs[0].run.findings).toMatchObject([{ id: "trace.cut" }])
  })

  it("does not take the prompt that it lacks for an empty one", async () => {
    const { steps } = await readRaw(trial(write([TURN])))
    expect(await decide("{ not: { task: { contains: push } } }", steps)).toBe("unrecorded_text")
  })

  it("gives way to the agent's own log", async () => {
    const log = claude.log(uuid(1), [claude.user("Go."), claude.reply([claude.use("Read", "r")])])
    expect(await callsByRun(trial(write([TURN]), { "t/agent/sessions/a.jsonl": log }))).toEqual({
      "t/agent/sessions/a.jsonl": ["Read"],
    })
  })

  it("is unreadable outside a trial when it is cut before its first row", async () => {
    expect((await readRuns({ [`logs/${name}`]: "WARNING: proceeding" })).statuses).toEqual([`unreadable logs/${name}`])
  })

  it("leaves the trial without a trace when it is plain text", async () => {
    expect((await readRuns(trial("I fixed it.\n"))).statuses).toContain("without_trace t")
  })
})

describe("Claude Code's stream", () => {
  const started = [stream.init(), stream.use("a", "Agent")]
  const inside = [stream.use("b", "Bash", {}, "a"), stream.answer("b", "ok", false, { parent_tool_use_id: "a" })]
  const back = (tool_use_result) => stream.answer("a", "ok", false, { tool_use_result })

  it("reads each block of an answer whose rows share a uuid, and a repeated row once", async () => {
    const blocks = [{ type: "text", text: "Now." }, claude.use("Write", "w"), claude.use("Bash", "b")]
    const answer = blocks.map((block) => ({ ...stream.reply("m", block), uuid: "one" }))
    const rows = [...answer, ...answer, stream.answer("w"), stream.answer("b")]
    const logged = rows.map(({ type, uuid: id, message }) => claude.row(type, { uuid: id, message }))
    const { runs } = await readRuns(
      {
        "out.jsonl": jsonLines(stream.init(), ...rows, stream.result()),
        "session.jsonl": claude.log(uuid(1), logged),
      },
      { needs: { message: true } },
    )
    const read = runs.map(({ run, calls, steps }) => [run.complete, calls, steps.map(({ message }) => message)])
    expect(read).toEqual(Array.from({ length: 2 }, () => [true, ["Write", "Bash"], ["Now."]]))
  })

  it("gives the model, the cost and how it ended", async () => {
    const [{ run }] = await read(stream.init(), stream.result({ subtype: "error_max_turns", is_error: true }))
    expect(run).toMatchObject({
      agent: "claude-code",
      model: "opus",
      exception: "error_max_turns",
      spend: { cost_usd: 0.5 },
    })
  })

  it("takes no placeholder for an answer's output tokens, and the run's from its result", async () => {
    const answer = (id, stop_reason, output_tokens) => {
      const row = stream.use(id, "Read")
      return { ...row, message: { ...row.message, stop_reason, usage: { input_tokens: 9, output_tokens } } }
    }
    const result = stream.result({ modelUsage: { opus: { inputTokens: 27, outputTokens: 500 } } })
    const [{ steps }] = await read(
      stream.init(),
      answer("a", null, 3),
      answer("b", "tool_use", 80),
      answer("c", null, 1),
      result,
    )
    expect(steps.map(({ usage }) => usage.completionTokens)).toEqual([0, 80, 420])
  })

  it("puts the rows under a call in its subagent", async () => {
    const [{ run, steps }] = await read(started, inside, back({ totalToolUseCount: 1 }), stream.result())
    expect([run.complete, steps.map(({ at }) => at)]).toEqual([
      true,
      ["main $ 1", "subagent $.subagent_trajectories[0] 1"],
    ])
  })

  it("is complete only when a subagent's work is all there", async () => {
    const launched = back({ status: "async_launched" })
    for (const rows of [
      [back({})],
      [...inside, back({ totalToolUseCount: 2 })],
      [launched, ...inside],
      [launched, ...inside, stream.task("task_notification", "a", 2)],
    ])
      expect(await gapsOf(started, rows, stream.result())).toEqual(["trace.dangling"])
    expect(await gapsOf(started, launched, inside, stream.task("task_notification", "a", 1), stream.result())).toEqual(
      [],
    )
  })

  it("counts the tokens and cost of a resumed session once, whether they run on or start again", async () => {
    const usage = (turns) => ({ modelUsage: { opus: { inputTokens: 100 * turns, outputTokens: 7 * turns } } })
    const turn = (id, result) => [stream.init(), stream.use(id, "Read"), stream.result(result)]
    for (const second of [{ ...usage(2), total_cost_usd: 1 }, usage(1)]) {
      const [one, ...rest] = await read(turn("a", usage(1)), turn("b", second))
      expect([promptTokens(one), one.run.spend, rest]).toEqual([200, { cost_usd: 1 }, []])
    }
  })

  it.each([0, 1])("counts the totals once that %i numbered results repeat after work in the background", async (n) => {
    const totals = { modelUsage: { opus: { inputTokens: 300, outputTokens: 21 } } }
    const results = [
      stream.result(totals),
      ...(n ? [stream.init()] : []),
      stream.result({ ...totals, result_index: n }),
    ]
    const [one] = await read(stream.init(), stream.use("a", "Read"), results)
    expect([promptTokens(one), one.run.spend]).toEqual([300, { cost_usd: 0.5 }])
  })

  it.each(["failed", "completed"])("knows that a command in the background %s", async (status) => {
    const [{ steps }] = await read(
      stream.init(),
      stream.use("a", "Bash"),
      back({ backgroundTaskId: "b1" }),
      { type: "system", subtype: "task_notification", task_id: "b1", tool_use_id: "a", status },
      stream.result(),
    )
    expect(steps[0].results[0][2]).toBe(status === "failed")
  })

  it("has a run for each session of a file", async () => {
    const other = stream.rows([TURN, { ...TURN, id: "d" }]).map((row) => ({ ...row, session_id: "s2" }))
    expect((await read(stream.rows([TURN]), other)).map(({ calls }) => calls.length)).toEqual([1, 2])
  })

  it("takes a row of an unknown type for a call only if it looks like one", async () => {
    const around = (row) => gapsOf(stream.init(), row, stream.result())
    expect(await around({ type: "rate_limit_event", rate_limit_info: {} })).toEqual([])
    expect(await around({ type: "remote", tool_name: "Bash" })).toEqual(["trace.unknown_row"])
    expect(await around({ type: "remote", message: { tool_name: "Bash" } })).toEqual(["trace.unknown_row"])
  })

  it("names Cursor's output, which opens in the same way", async () => {
    const { outcomes } = await readRuns({
      "a.jsonl": jsonLines(stream.init(), { type: "tool_call", subtype: "started" }),
    })
    expect(outcomes).toMatchObject([
      { finding: { id: "trace.unread_format", message: expect.stringContaining("Cursor") } },
    ])
  })
})

describe("the output of codex exec", () => {
  it("has one call for each item, also one that only started", async () => {
    const [{ calls, steps }] = await read(
      exec.start(),
      exec.item("1", "todo_list", {}, "started"),
      exec.item("2", "mcp_tool_call", { server: "gh", tool: "find", status: "failed" }),
      exec.item("1", "todo_list", {}, "updated"),
      exec.item("3", "command_execution", { command: "sleep 9" }, "started"),
      exec.end(),
    )
    expect(calls).toEqual(["todo_list", "mcp__gh__find", "command_execution"])
    expect(steps.flatMap(({ results }) => results)).toEqual([["mcp__gh__find", "", true]])
  })

  it("keeps the items of a resume apart, and counts its tokens once", async () => {
    const runs = await read(exec.rows([TURN]), exec.rows([TURN]).with(-1, exec.end(250)))
    expect(runs.map((run) => [run.calls.length, promptTokens(run)])).toEqual([[2, 250]])
  })

  it("has a run for each thread", async () => {
    expect(await read(exec.rows([TURN]), exec.start("t2"), exec.end())).toHaveLength(2)
  })

  it("has an exception for a failed turn, and none for an error that was retried", async () => {
    const retry = { type: "error", message: "Reconnecting" }
    expect((await read(exec.start(), retry, exec.end()))[0].run.exception).toBe(null)
    expect((await read(exec.start(), { type: "turn.failed" }, retry))[0].run).toMatchObject({
      exception: "turn.failed",
      complete: true,
    })
  })

  it.each([
    ["trace.dangling", "collab_tool_call", { tool: "spawn_agent", status: "completed" }],
    ["trace.typed_input", "command_execution", { command: "/bin/bash -lc bash" }],
    ["trace.typed_input", "command_execution", { command: "/bin/zsh -lc 'cd app && python3 -i'" }],
    ["trace.unknown_row", "computer_use", {}],
  ])("is incomplete for work that it does not show: %s", async (id, type, more) => {
    expect(await gapsOf(exec.start(), exec.item("1", type, more), exec.end())).toEqual([id])
  })
})
