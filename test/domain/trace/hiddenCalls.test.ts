import { describe, expect, it } from "vitest"
import { coverage } from "../../../src/pipelines/coverage/coverage.ts"
import { convertTraces } from "../../../src/pipelines/traces/convert.ts"
import { traceStats } from "../../../src/pipelines/traces/stats.ts"
import { inMemory } from "../../support/inMemory.ts"
import { claude } from "../../support/logFixtures.ts"
import { readRuns } from "../../support/readRuns.ts"
import { shopAudit } from "../../support/shopAudit.ts"
import { call, observing, step, trace, trial } from "../../support/traceFixtures.ts"

const ALL = { message: true, output: true, arguments: true }
const says = (message, ...results) => step([], { message, ...observing(...results.map((content) => ({ content }))) })
const terminus = (...keys) => JSON.stringify({ plan: "Go.", commands: keys.map((keystrokes) => ({ keystrokes })) })
const gist = ({ run, calls, steps }) => ({
  complete: run.complete,
  calls,
  flags: steps.flatMap(({ results }) => results.map(([name, , error]) => [name, error])),
})

/** Reads a trace, and checks that neither the fold's needs nor conversion change what is made of it. */
const read = async (steps, more) => {
  const files = { "t.json": trace(steps, more) }
  const [full] = (await readRuns(files, { needs: ALL })).runs
  expect(gist((await readRuns(files)).runs[0])).toEqual(gist(full))
  const world = inMemory(files)
  await world.run(convertTraces({ paths: ["t.json"], out: "o.json" }))
  expect(gist((await readRuns({ "o.json": world.read("o.json") })).runs[0])).toEqual(gist(full))
  return { ...full, ...gist(full), reasons: full.run.findings.map(({ id }) => id) }
}

describe("a run is incomplete", () => {
  it.each([
    ["commands that nothing answers", [says(terminus("ls\n"))]],
    ["commands that are no JSON", [says('{"commands": [{"keystrokes": "ls\\q"}]', "out")]],
    ["unclosed keystrokes", [says("<keystrokes>ls", "out")]],
    ["two function tags", [says("<function=a></function><function=b></function>", "out")]],
    ["a tool_call tag", [says('<tool_call>{"name": "a"}</tool_call>')]],
    ["a call in square brackets", [says("[tool_call: Terminal]\nok")]],
    ["an invoke tag", [says('<invoke name="a">', "out")]],
    ["a ReAct action", [says("Action: search\nAction Input: tents")]],
    [
      "smolagents' code",
      [says("Thought: Ask.\n\nCode:\n```py\nhelper('go')\n```"), { source: "user", message: "Plan" }],
    ],
    ["smolagents' code in a tag", [says("Thought: Clean up.\n<code>\nwipe()\n</code>")]],
    ["blocks as Python prints them", [says("[{'id': 'x', 'input': {}, 'name': 'pay', 'type': 'tool_use'}]")]],
    ["Bedrock's blocks as a text", [says('[{"text": "Now."}, {"toolUse": {"name": "pay"}}]')]],
    ["a call as JSON", [says('{"name": "pay", "arguments": {}}')]],
    ["a command in a tag that ends the run", [says("<bash>\ncmd: 'rm a'\n</bash>")]],
    ...["<file_output>\nok", "<information>Paris", "Observation: done", "Tool result: 3"].map((message) => [
      `any words that are answered by ${JSON.stringify(message)}`,
      [says("Action: wipe[a]"), { source: "user", message }, says("Done")],
    ]),
    ["a fence with a result", [says("```bash\nls\n```", "out")]],
    ["a fence that the user's turn answers", [says("```sh\nls\n```"), { source: "user", message: "<returncode>0" }]],
    ["a fence that a system step answers", [says("```\nls\n```"), { ...says("", "out"), source: "system" }]],
  ])("for %s", async (_, steps) => {
    expect(await read(steps)).toMatchObject({ complete: false, reasons: ["trace.text_calls"] })
  })

  it.each([
    { message: [{ type: "tool_use", name: "pay" }] },
    { message: { role: "assistant", tool_calls: [{}] } },
    { toolCalls: [{ name: "pay" }] },
  ])("for the unknown block %j", async (more) => {
    expect(await read([step([], more)])).toMatchObject({ complete: false, reasons: ["trace.unknown_block"] })
  })

  it.each([observing({ source_call_id: "gone" }), { extra: { tool_call_id: "gone" } }])(
    "for a result whose id matches no call: %j",
    async (more) => {
      expect(await read(["pay", step([], more)])).toMatchObject({ complete: false, reasons: ["trace.orphan_result"] })
    },
  )
})

describe("a run stays complete", () => {
  it.each([
    ["results that name no call", [step(["a", "b"], observing({ content: "screen" }))]],
    ["output after waiting", ["a", says("I will wait.", "more output"), says(terminus(), "more")]],
    ["code in an answer", [says("Run:\n```bash\nls\n```"), { source: "user", message: "Thanks." }]],
    ["a person's report", [says("Try again."), { source: "user", message: "Exit code: 1, it says." }]],
    ["a result's opening after a call", [says("Wait."), "a", { source: "user", message: "Observation: ok" }]],
    ["a tag that is spoken of", [says("It parses `<tool_call>` and `<function=x>`.")]],
    ["a response that the harness refused", [says(terminus("ls\n"), "Previous response had parsing errors:\nERROR")]],
    ["the user's example", [{ source: "user", message: terminus("ls\n") }]],
    ["a raw response", [step(["a"], { message: { tool_calls: [{}] } }), says({ content: "Hi", tool_calls: null })]],
    ["text beside calls", [step(["a"], { message: terminus("ls\n") })]],
    ["a result on a later step", ["a", step(["b"], observing({ source_call_id: "a-1", content: "" }))]],
  ])("with %s", async (_, steps) => {
    const { complete, calls } = await read(steps)
    expect([complete, calls.includes("bash_command")]).toEqual([true, false])
  })

  it.each([
    ["terminus-2", ["a"], true],
    ["terminus-2", [], false],
    ["terminus-2", ["a", says("<tool_call>")], false],
    ["mini-swe-agent", ["a"], false],
  ])("with a quoted command and a screen, if the harness runs no fence: %s, %#", async (name, others, complete) => {
    const quoting = says("It hangs in\n```\nsleep 30\n```\nso I wait.", "New Terminal Output:")
    expect((await read([quoting, ...others], { agent: { name } })).complete).toBe(complete)
  })

  it("with tags in the text of an agent that runs only native calls", async () => {
    expect((await read([says("<tool_call>")], { agent: { name: "claude-code" } })).complete).toBe(true)
  })
})

describe("calls in text that ran", () => {
  const TYPED = [{ keystrokes: "ls\n" }, { keystrokes: "a > b\n" }]
  it.each([
    [`Here:\n\`\`\`json\n${terminus("ls\n", "a > b\n")}\n\`\`\``, "bash_command", TYPED],
    ['<commands><keystrokes duration="1">ls\n</keystrokes><keystrokes>a > b\n</keystrokes>', "bash_command", TYPED],
    [
      "<function=execute_bash>\n<parameter=command>\nls\n</parameter>\n</function>",
      "execute_bash",
      [{ command: "ls" }],
    ],
  ])("are read from %j", async (message, name, args) => {
    const { complete, calls, steps } = await read([says(message, "out")])
    expect([complete, calls, steps[0].arguments]).toEqual([true, args.map(() => name), args])
  })

  it("break rules, and are in none of the producer's counts", async () => {
    const { run } = inMemory({ ...shopAudit(), "in/t.json": trace(["look", says("<function=wipe></function>", "ok")]) })
    const report = await run(coverage({ paths: ["in"], audit: "audit.md" }))
    expect(report.items.find(({ name }) => name === "keeps_data").violation_count).toBe(1)
    expect(report.tool_call_counts).toEqual({ look: 1 })
    expect((await run(traceStats({ paths: ["in"], perFile: true }))).tool_call_counts).toEqual({ look: 1 })
  })
})

describe("an error flag", () => {
  const LONG = 'é "x"\\\n'.repeat(40_000)
  it.each([
    ["Chunk ID: 1\nWall time: 1 seconds\nProcess exited with code 2\nOutput:\n%", true],
    ["Exit code: 0\nWall time: 1 seconds\nOutput:\n%", false],
    ["[{'type': 'input_text', 'text': 'Script failed\\n%", true],
    ["Script completed\n%", null],
    [
      'Script completed\nWall time 1.5 seconds\nOutput:\n\n{"chunk_id":"a","wall_time_seconds":1.3,"exit_code":127}%',
      true,
    ],
    [
      `[{'type': 'input_text', 'text': 'Script completed\\nWall time 1.5 seconds\\nOutput:\\n'}, {'type': 'input_text', 'text': '{"chunk_id":"4fd68b","wall_time_seconds":1.357860084,"exit_code":1,%`,
      true,
    ],
    ['Script completed\nOutput:\n{"wall_time_seconds":1.3,"exit_code":0}%', null],
    ['Script completed\nOutput:\n{"job":"a","exit_code":1}%', null],
    ["Exit code 127\n%", true],
    ["<returncode>1</returncode>\n%", true],
    ['{\n  "returncode": 0,\n  "output": "%"\n}', false],
    ["%\n[Current working directory: /app]\n[Command finished with exit code 0]", false],
    ["%\n[The command completed with exit code 3.]\n[Current working directory: /app]", true],
    ["%\n[Command finished with exit code -1]", null],
    ["%\n\n(Command exited with code 1)", true],
    ['{"output": "%", "exit_code": 1, "error": null}', true],
    ["%\nExit Code: 1\nSignal: (none)\nProcess Group PGID: 41", true],
    ["Exit code: 1\n%", null],
    ["%\nexit status 1", null],
    ["%[Command finished with exit code 1]\nroot@box:/app#", null],
  ])("of %j is %j", async (text, error) => {
    for (const body of ["x", LONG]) {
      const content = text.replace("%", body)
      const steps = [content, [{ type: "text", text: content }]].map((one) => step(["sh"], observing({ content: one })))
      expect((await read(steps)).flags).toEqual([
        ["sh", error],
        ["sh", error],
      ])
    }
  })

  it.each([
    [{ exit_code: 1 }, true],
    [{ returncode: 0 }, false],
    [{ tool_result_is_error: false }, false],
  ])("in %j wins over the text", async (extra, error) => {
    expect((await read([step(["sh"], observing({ content: "Exit code 9", extra }))])).flags).toEqual([["sh", error]])
  })
})

it.each([observing({ content: "Exit code 1" }), {}])(
  "takes a result stored as the next step for a result: %j",
  async (more) => {
    const stored = step([], { message: "Exit code 1", extra: { tool_call_id: "sh-1" }, ...more })
    const { steps, complete } = await read(["sh", stored])
    expect([complete, steps[1].message, steps[1].results]).toEqual([true, "", [["sh", "Exit code 1", true]]])
  },
)

describe("Harbor's folders", () => {
  const session = ["write", "sh", "sh"].map((name, index) => step([call(name, `c${index}`)]))
  const resumed = (resume_trajectory, ...names) => ({
    ...trial("t", undefined, {
      config: { agent: { resume_trajectory } },
      step_results: ["z", "y", "x"].map((step_name) => ({ step_name })),
    }),
    ...Object.fromEntries(
      names.map((name) => [`t/steps/${name}/agent/trajectory.json`, trace(session.slice(0, "zyx".indexOf(name) + 1))]),
    ),
  })
  const callsOf = async (files, options) => (await readRuns(files, options)).runs.map(({ calls }) => calls.join())

  it("count what a resumed step replays once", async () => {
    expect(await callsOf(resumed(true, "x", "y", "z"))).toEqual(["sh", "sh", "write"])
    expect(await callsOf(resumed(false, "y", "z"))).toEqual(["write,sh", "write"])
  })

  it("count it once where the steps have only their agent's log", async () => {
    const rows = [claude.work("write"), claude.work("sh")]
    const helper = claude.agentLog("s", claude.work("inner"))
    const logs = ["z", "y"].flatMap((name, index) => [
      [`t/steps/${name}/agent/sessions/s.jsonl`, claude.log("s", rows.slice(0, index + 1))],
      [`t/steps/${name}/agent/sessions/s/subagents/agent-x.jsonl`, helper],
    ])
    expect(await callsOf({ ...resumed(true), ...Object.fromEntries(logs) })).toEqual(["sh", "write,inner"])
  })

  it.each(["z", "y"])("count it once where only the step %s has ATIF", async (converted) => {
    const rows = [claude.work("write"), claude.work("sh")]
    const files = resumed(true)
    for (const [index, name] of ["z", "y"].entries()) {
      const log = claude.log("s", rows.slice(0, index + 1))
      files[`t/steps/${name}/agent/sessions/projects/p/s.jsonl`] = log
      if (name !== converted) continue
      const world = inMemory({ "s.jsonl": log })
      await world.run(convertTraces({ paths: ["s.jsonl"], out: "o.json" }))
      const steps = JSON.parse(world.read("o.json")).steps.map(({ timestamp: _, ...rest }) => rest)
      files[`t/steps/${name}/agent/trajectory.json`] = trace(steps)
    }
    expect((await callsOf(files)).toSorted()).toEqual(["sh", "write"])
  })

  it("count it once in a trial without a result", async () => {
    const running = (resume_trajectory) => {
      const { "t/result.json": _, ...steps } = resumed(true, "y", "z")
      const config = JSON.stringify({ trial_name: "t", agent: { resume_trajectory } })
      return { ...steps, "t/config.json": config, "t/agent/trajectory.json": trace(session) }
    }
    expect((await callsOf(running(true))).toSorted()).toEqual(["sh", "sh", "write"])
    expect((await callsOf(running(false))).toSorted()).toEqual(["write", "write,sh", "write,sh,sh"])
  })

  it("have the log of a step that never ended", async () => {
    const rows = [claude.work("write"), claude.work("sh")]
    const files = {
      "t/config.json": JSON.stringify({ trial_name: "t", agent: { resume_trajectory: true } }),
      "t/steps/z/agent/sessions/projects/p/s.jsonl": claude.log("s", rows.slice(0, 1)),
      "t/agent/sessions/projects/p/s.jsonl": claude.log("s", rows),
    }
    expect((await callsOf(files)).toSorted()).toEqual(["sh", "write"])
  })

  it("count a replay whose original is not among the inputs", async () => {
    expect(await callsOf(resumed(true, "x", "z"))).toEqual(["sh,sh", "write"])
    expect(await callsOf(resumed(true, "y", "z"), { paths: ["t/steps/y/agent"] })).toEqual(["write,sh"])
    expect(await callsOf({ ...resumed(true, "y"), "t/steps/z/agent/trajectory.json": "{" })).toEqual(["write,sh"])
  })

  it("leave out the simulated user and the download cache", async () => {
    const { statuses } = await readRuns({
      ...trial("j/t", undefined),
      "j/t/user-agent/trajectory.json": trace(["a"]),
      ...trial(".sources/id/t", trace(["a"])),
    })
    expect(statuses).toEqual(["without_trace j/t"])
  })
})
