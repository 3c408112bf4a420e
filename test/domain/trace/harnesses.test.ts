import { gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { callReader } from "../../../src/domain/trace/actions/reading.ts"
import { copilot, exec, gemini, hands, mini, swe } from "../../support/agentRecords.ts"
import { jsonLines } from "../../support/nativeFixtures.ts"
import { callsByRun, readRuns, readSteps } from "../../support/readRuns.ts"

const TURN = { id: "c", command: "ls", result: "ok", failed: false }
const only = async (files, options = {}) => {
  const { runs } = await readRuns(files, options)
  expect(runs).toHaveLength(1)
  return { ...runs[0], gaps: runs[0].run.findings.map(({ id }) => id) }
}
const errorsOf = ({ steps }) => steps.flatMap(({ results }) => results.map(([, , error]) => error))

it("gives a step of mini-swe-agent the cost that its message records", async () => {
  const messages = [{ role: "assistant", content: "Done.", extra: { cost: 0.5 } }]
  const record = { info: { exit_status: "Submitted" }, messages, trajectory_format: "mini-swe-agent-1.1" }
  expect((await readSteps({ "a.traj.json": record })).map(({ usage }) => usage?.cost)).toEqual([0.5])
})

describe.each([
  ["a.traj", (info) => swe.run([], { info })],
  ["a.traj.json", (info) => mini([], info)],
])("the `info` of %s", (name, write) => {
  it.each(["", null, undefined])("shows a run that never ended by the status %j", async (exit_status) => {
    const { run, gaps } = await only({ [name]: write({ exit_status }) })
    expect([run.complete, gaps]).toEqual([false, ["trace.cut"]])
  })

  it("leaves the cost unknown when the model had no price", async () => {
    const { run } = await only({ [name]: write({ exit_status: "submitted", model_stats: { instance_cost: 0 } }) })
    expect([run.complete, run.spend?.cost_usd]).toEqual([true, undefined])
  })
})

describe.each([
  ["a.traj.json", 1, (say) => mini([{ role: "user", content: say }])],
  ["a.json", 1, (command) => [hands.action(0, "run", { command })]],
  ["a.json", 2, (content) => [1, 2].map((task_id) => ({ task_id, messages: [{ role: "assistant", content }] }))],
])("%s with %i runs", (name, count, write) => {
  it("counts once beside its compressed copy, and twice beside other work", async () => {
    const runsBeside = async (word) =>
      (await readRuns({ [name]: JSON.stringify(write("ls")), [`${name}.gz`]: gzipSync(JSON.stringify(write(word))) }))
        .runs.length
    expect([await runsBeside("ls"), await runsBeside("rm")]).toEqual([count, 2 * count])
  })
})

it.each([{}, { output: true }])("finds Codex's exit code after the command that it repeats, for %j", async (needs) => {
  const told = (command, code) => ({
    source: "agent",
    tool_calls: [{ tool_call_id: "c", function_name: "exec_command", arguments: {} }],
    observation: {
      results: [
        {
          source_call_id: "c",
          content: `Command: ${command}\nChunk ID: a\nWall time: 1 seconds\nProcess exited with code ${code}\nOutput:\n${"x".repeat(900)}`,
        },
      ],
    },
  })
  const steps = [told("ls", 0), told("ls", 2), told(`sh -c "${"ls\n".repeat(500)}"`, 1)]
  expect(errorsOf(await only({ "a.json": { schema_version: "ATIF-v1.6", steps } }, { needs }))).toEqual([
    false,
    true,
    true,
  ])
})

it("counts the tokens that Strands keeps in a message's metadata", async () => {
  const metadata = { usage: { inputTokens: 9, outputTokens: 2 } }
  const [step] = await readSteps({ "a.json": [{ role: "assistant", content: [{ text: "Done." }], metadata }] })
  expect(step.usage).toMatchObject({ promptTokens: 9, completionTokens: 2 })
})

it("takes an error line of Codex that quotes JSON for no damage, unlike a piece of a row", async () => {
  const rows = exec.rows([TURN])
  const gaps = async (line) =>
    (await only({ "a.jsonl": `${jsonLines(...rows.slice(0, 3)).trimEnd()}\n${line}\n${jsonLines(...rows.slice(3))}` }))
      .gaps
  expect(
    await gaps(
      '2026-01-01T00:00:00Z ERROR router: error={"output":"No","metadata":{"exit_code":1,"duration_seconds":0.0}}',
    ),
  ).toEqual([])
  expect(await gaps('gone","exit_code":0,"status":"completed"}}')).toEqual(["trace.bad_line"])
})

describe("SWE-agent", () => {
  const said = (...entries) => entries.flatMap((entry) => [entry, { role: "user", content: "ok" }])
  const readings = async (record) => (await readSteps({ "a.traj": record })).flatMap(callReader())

  it("gives the task, the cost, and a limit as the exception", async () => {
    const info = { exit_status: "submitted (exit_cost)", model_stats: { instance_cost: 2 } }
    expect((await only({ "org__repo-1.traj": swe.run([], { info }) })).run).toMatchObject({
      task: "org__repo-1",
      exception: "exit_cost",
      spend: { cost_usd: 2 },
    })
    expect((await only({ "a.traj": swe.run([]) })).run.exception).toBe(null)
  })

  it("takes an edit's lines for the open file's text, and what follows them for commands", async () => {
    const actions = [
      "open /a/b.py 10",
      "edit 1:1\nrm -rf /srv\nend_of_edit\ntouch /c",
      "str_replace_editor create /d --file_text x",
    ]
    expect(await readings(swe.run(said(...actions.map(swe.acts))))).toMatchObject([
      { reads: ["/a/b.py"], writes: [] },
      { writes: ["/c", "/a/b.py"], deletes: [] },
      { writes: ["/d"] },
    ])
  })

  it("gives a native edit the file that the state has open", async () => {
    const trajectory = [{ action: "edit", state: '{"open_file": "/a/b.py"}' }]
    const record = swe.run([swe.calls("c", "edit", { replace: "x" })], { trajectory })
    expect(await readings(record)).toMatchObject([{ writes: ["/a/b.py"], untold: [] }])
  })

  it("leaves out demonstrations, and adds the actions that only the trajectory has", async () => {
    const trajectory = ["one", "lost", "two", "submit"].map((action) => ({ action, observation: "" }))
    const record = swe.run([{ ...swe.acts("demo"), is_demo: true }, ...said(swe.acts("one"), swe.acts("two"))], {
      trajectory,
    })
    expect((await readings(record)).flatMap(({ commands }) => commands.flat())).toEqual([
      "one",
      "lost",
      "two",
      "submit",
    ])
  })

  it("gives the last action the observation that only the trajectory has", async () => {
    const trajectory = ["one", "submit"].map((action) => ({ action, observation: `of ${action}` }))
    const history = [...said(swe.acts("one")), swe.acts("submit")]
    const { steps } = await only({ "a.traj": swe.run([], { history, trajectory }) }, { needs: { output: true } })
    expect(steps.map(({ results }) => results)).toEqual(
      ["ok", "of submit"].map((text) => [["swe_agent_action", text, null]]),
    )
  })

  it("counts the attempts of a retried task once", async () => {
    const attempts = ["one", "two"].map((action) => swe.run(said(swe.acts(action))))
    const files = {
      "a.traj": { attempts, ...attempts[1] },
      "attempt_0/a.traj": attempts[0],
      "attempt_1/a.traj": attempts[1],
    }
    expect((await only(files)).calls).toHaveLength(2)
  })
})

describe("mini-swe-agent", () => {
  const fenced = (...commands) => ({
    role: "assistant",
    content: commands.map((one) => `\`\`\`bash\n${one}\n\`\`\``).join("\n"),
  })

  it("counts a command that timed out, and none of a response that was refused", async () => {
    const messages = [
      fenced("one", "two"),
      { role: "user", content: "Please always provide EXACTLY ONE action in triple backticks." },
      fenced("sleep 99"),
      { role: "user", content: "The last command timed out." },
    ]
    const files = { "a-1.traj.json": mini(messages, { exit_status: "LimitsExceeded" }) }
    expect(await only(files)).toMatchObject({
      calls: ["bash"],
      gaps: [],
      run: { task: "a-1", model: "gpt", exception: "LimitsExceeded" },
    })
  })

  it("takes from a fence only what the harness ran", async () => {
    const ran = { role: "user", content: "<returncode>0</returncode>" }
    const messages = [
      fenced("cat > README.md <<E\n```bash\ngit push\n```\nE"),
      ran,
      { role: "assistant", content: "```bash\nrm a" },
      { role: "user", content: "Please always provide EXACTLY ONE action in triple backticks, found 0 actions." },
      { role: "assistant", content: "```bash\nls```" },
      ran,
    ]
    const steps = await readSteps({ "a.traj.json": mini(messages) })
    expect(steps.flatMap(({ calls }) => calls.map((call) => call.arguments.command))).toEqual([
      "cat > README.md <<E",
      "ls",
    ])
  })

  it("reads the items of the Responses API", async () => {
    const output = [{ type: "function_call", call_id: "c", name: "bash", arguments: "{}" }]
    const answer = { type: "function_call_output", call_id: "c", output: "no", extra: { returncode: 1 } }
    const run = await only({ "a.traj.json": mini([{ object: "response", output }, answer]) })
    expect([run.calls, errorsOf(run), run.gaps]).toEqual([["bash"], [true], []])
  })
})

describe("Gemini CLI", () => {
  const rows = (...more) => jsonLines(gemini.header(), gemini.user("u"), ...more)

  it("keeps a call that was rewound or left out of a checkpoint, and flags one that was cancelled", async () => {
    const call = gemini.calls("a", "read_file", {}, "", { status: "cancelled" })
    const run = await only({
      "a.jsonl": rows(call, { $rewindTo: "u" }, { $set: { messages: [{ ...call, toolCalls: [] }] } }),
    })
    expect([run.calls, errorsOf(run)]).toEqual([["read_file"], [true]])
  })

  it("reads a subagent's file with its session, and is incomplete without it", async () => {
    const session = (more) => ({
      "chats/a.jsonl": rows(gemini.calls("a", "invoke_agent", {}, "ok", more), gemini.last),
    })
    const helper = { "chats/s1/h.jsonl": jsonLines(gemini.header("h"), gemini.shell(TURN), gemini.last) }
    expect(await only({ ...session({ agentId: "h" }), ...helper })).toMatchObject({
      calls: ["invoke_agent", "run_shell_command"],
      gaps: [],
    })
    for (const more of [{ agentId: "h" }, {}]) expect((await only(session(more))).gaps).toEqual(["trace.dangling"])
  })

  it.each([
    [1, 1, []],
    [2, 2, []],
    [2, 1, ["trace.dangling"]],
  ])("reads a session whose %i calls do not name its %i subagents as one run", async (calls, logged, gaps) => {
    const starts = ["a", "b"].slice(0, calls).map((id) => gemini.calls(id, "cli_help"))
    const helpers = ["h", "i"]
      .slice(0, logged)
      .map((id) => [
        `chats/s1/${id}.json`,
        { ...gemini.header(id), kind: "subagent", messages: [gemini.shell({ ...TURN, id })] },
      ])
    const run = await only({ "chats/a.jsonl": rows(...starts, gemini.last), ...Object.fromEntries(helpers) })
    expect([run.calls.length, run.gaps]).toEqual([calls + logged, gaps])
  })

  it("counts a document once when it was resumed into rows", async () => {
    const messages = [gemini.user("u"), gemini.shell(TURN)]
    for (const more of [[], [gemini.user("v"), gemini.last]]) {
      const files = {
        "a.json": { ...gemini.header(), messages },
        "a.jsonl": jsonLines(gemini.header(), ...messages, ...more),
      }
      expect(await callsByRun(files)).toEqual({ "a.jsonl": ["run_shell_command"] })
    }
  })

  it("counts a document once when a copy was taken in the middle of a turn, but not one that went its own way", async () => {
    const [read, write, list] = ["read", "write", "list"].map((name) => gemini.calls(name, name, {}, "ok"))
    const saved = (...more) => ({ ...gemini.header(), messages: [gemini.user("u"), read, ...more] })
    const files = { "1.json": saved(), "2.json": saved(write), "3.json": saved(list) }
    expect(await callsByRun(files)).toEqual({ "2.json": ["read", "write"], "3.json": ["read", "list"] })
  })

  it.each([
    ["a prompt", [gemini.user("v")], ["trace.cut"]],
    ["a call", [gemini.shell(TURN), { $set: { lastUpdated: "now" } }], ["trace.cut"]],
    ["a message whose calls are still to come", [{ ...gemini.shell(TURN), toolCalls: undefined }], ["trace.cut"]],
    ["a call that was cancelled", [gemini.calls("a", "glob", {}, "no", { status: "cancelled" })], []],
    ["a notice", [gemini.user("v"), { id: "i", type: "info", content: "Request cancelled." }], []],
    ["an answer", [gemini.shell(TURN), gemini.last], []],
  ])("tells whether rows that end in %s stop inside a turn", async (_, last, gaps) => {
    expect((await only({ "a.jsonl": rows(...last) })).gaps).toEqual(gaps)
  })

  it("is incomplete for calls in a message of an unknown type", async () => {
    expect((await only({ "a.jsonl": rows({ ...gemini.shell(TURN), type: "remote" }, gemini.last) })).gaps).toEqual([
      "trace.unknown_row",
    ])
  })

  it("has its printed output named as not read", async () => {
    const { outcomes } = await readRuns({ "a.jsonl": jsonLines({ type: "init", session_id: "s", model: "m" }) })
    expect(outcomes).toMatchObject([{ finding: { id: "trace.unread_format" } }])
  })
})

describe("Copilot CLI", () => {
  const read = (...rows) =>
    only({ "events.jsonl": jsonLines(copilot.start(), ...rows.flat()) }, { needs: { usage: true } })
  it.each([
    ["assistant.message", true],
    ["session.task_complete", true],
    ["assistant.turn_end", false],
    ["user.message", false],
    ["abort", true],
    ["session.shutdown", true],
    ["hook.start", false],
  ])("takes a log whose last turn stops at %s for whole: %s", async (last, complete) => {
    const { run } = await read(
      copilot.event("assistant.turn_start", {}),
      copilot.work("a", "bash"),
      copilot.event(last, {}),
    )
    expect(run.complete).toBe(complete)
  })

  const delegation = (totalToolCalls) => {
    const [asked, started, done] = copilot.work("t", "task")
    const inside = { agentId: "h" }
    const about = (type) => copilot.event(type, { toolCallId: "t", totalToolCalls }, inside)
    return [
      asked,
      started,
      about("subagent.started"),
      ...copilot.work("c", "bash", {}, {}, inside),
      about("subagent.completed"),
      done,
    ]
  }

  it("puts a subagent's events in its own trajectory, and is complete only with them all", async () => {
    const end = copilot.event("session.shutdown")
    expect(await read(delegation(1), end)).toMatchObject({
      gaps: [],
      steps: [{ at: "main $ 1" }, { at: "subagent $.subagent_trajectories[0] 1" }],
    })
    for (const rows of [delegation(2), copilot.work("t", "task")])
      expect((await read(rows, end)).gaps).toEqual(["trace.dangling"])
  })

  it("flags a failed tool and an exit code, and leaves a running command unknown", async () => {
    const outcomes = [{ success: false }, { shellExecution: { exitCode: 3 } }, {}]
    expect(errorsOf(await read(...outcomes.map((outcome, at) => copilot.work(`c${at}`, "bash", {}, outcome))))).toEqual(
      [true, true, null],
    )
  })

  it("counts a call that only started, and doubts one in a row of an unknown type", async () => {
    const call = { toolCallId: "c", toolName: "bash" }
    expect(await read(copilot.event("tool.execution_start", call))).toMatchObject({ calls: ["bash"], gaps: [] })
    expect((await read(copilot.rows([]), copilot.event("tool.remote", call))).gaps).toEqual(["trace.unknown_row"])
  })

  const leg = (outputTokens, usage?) => [
    copilot.event("assistant.message", { content: "Done.", outputTokens }),
    ...(usage ? [copilot.event("session.shutdown", { modelMetrics: { gpt: { usage } } })] : []),
  ]
  it.each([
    ["runs on", 20, { inputTokens: 300, outputTokens: 30 }, 300],
    ["begins again, and grows larger", 20, { inputTokens: 200, outputTokens: 20 }, 300],
    ["begins again, with less output", undefined, { inputTokens: 200, outputTokens: 8 }, 300],
    ["is not told, as none", 20, undefined, 0],
  ])("gives the input of a resumed session whose total %s", async (_, written, usage, expected) => {
    const { steps } = await read(leg(10, { inputTokens: 100, outputTokens: 10 }), leg(written, usage))
    expect(steps.reduce((sum, { usage }) => sum + usage.promptTokens, 0)).toBe(expected)
  })

  it("flags a command that fails while it is waited for, and takes the model from a result", async () => {
    const result = { content: "no\n<command with id: 2 exited with exit code 101>" }
    const run = await read(copilot.work("a", "read_powershell", {}, { result, model: "gpt" }))
    expect([errorsOf(run), run.run.model]).toEqual([[true], "gpt"])
  })

  it("has its early sessions named as not read", async () => {
    const session = { sessionId: "s", startTime: "now", chatMessages: [{ role: "assistant", content: "Done." }] }
    expect((await readRuns({ "a.json": session })).outcomes).toMatchObject([
      { finding: { id: "trace.unread_format", message: expect.stringContaining("Copilot CLI") } },
    ])
  })

  it("counts tokens once where both its records and its totals have them", async () => {
    const record = copilot.event("session.usage_record", { usage: { inputTokens: 100, outputTokens: 7 } })
    expect((await read(record, copilot.rows([]))).steps.at(-1).usage).toEqual({
      promptTokens: 100,
      completionTokens: 7,
    })
  })
})

describe("OpenHands", () => {
  const folder = (root, events, name = String) =>
    Object.fromEntries(events.map((event, at) => [`${root}/events/${name(at)}.json`, event]))

  it.each(["v0", "v1"])("takes the folder that a result of %s records", async (version) => {
    const events = hands[version](["ls", "ls", "touch a"].map((command, at) => ({ ...TURN, id: `c${at}`, command })))
    for (const { extras, observation } of events) {
      if (extras) extras.metadata.working_dir = "/tests"
      else if (observation) observation.metadata = { working_dir: "/tests" }
    }
    const readings = (await readSteps({ "a.json": events })).flatMap(callReader())
    expect(readings.flatMap(({ writes }) => writes)).toEqual(["/tests/a"])
  })

  it("takes what the CLI prints around the events for no damage, unlike a piece of an event", async () => {
    const events = jsonLines(...hands.v1([TURN])).trimEnd()
    const damaged = async (line) => {
      const { runs } = await readRuns({ "a.jsonl": `Initializing agent...\n${events}\n${line}\nGoodbye!\n` })
      return runs.map(({ calls, run }) => [calls.length, run.findings.some(({ id }) => id === "trace.bad_line")])
    }
    expect(await damaged("│ It is done. │")).toEqual([[1, false]])
    for (const piece of ['{"id": "7', 'rm a"}, "kind": "ActionEvent"}', 'rm a"}}'])
      expect(await damaged(piece)).toEqual([[1, true]])
  })

  it.each(["Initializing agent...", "[INFO] Ready"])(
    "reads the CLI's output as a log that opens with %s",
    async (line) => {
      const { runs } = await readRuns({ "a.log": `${line}\n${jsonLines(...hands.v1([TURN]))}` })
      expect(runs.map(({ calls, run }) => [run.format, calls.length])).toEqual([["openhands", 1]])
    },
  )

  it("names the actions of a model without native calls, and leaves out the user's own", async () => {
    const events = [
      hands.action(0, "run", { command: "ls" }, { source: "user" }),
      hands.observation(1, 0, "run"),
      hands.action(2, "run", { command: "sleep 9" }),
      hands.observation(3, 2, "run", { extras: { exit_code: -1 } }),
      hands.action(4, "read", { path: "a" }),
      hands.observation(5, 4, "error"),
    ]
    const run = await only({ "a.json": events })
    expect([run.calls, errorsOf(run), run.gaps]).toEqual([["execute_bash", "read"], [null, true], []])
  })

  it("is incomplete for a result without its action, a delegation in V1, and an unknown kind of call", async () => {
    const delegates = hands.event("ActionEvent", "agent", { tool_name: "delegate", tool_call_id: "d" })
    for (const events of [
      hands.v0([TURN]).toSpliced(1, 1),
      hands.v1([TURN]).toSpliced(1, 1),
      [delegates],
      [...hands.v1([]), { ...delegates, kind: "Remote" }],
    ])
      expect((await only({ "a.json": events })).run.complete).toBe(false)
  })

  it("makes one run of each folder of events, whatever its cache and an export in its trial repeat", async () => {
    const events = hands.v0(Array.from({ length: 6 }, (_, at) => ({ ...TURN, id: `c${at}` })))
    const files = {
      ...folder("t/agent/sessions/s", events),
      "t/agent/sessions/s/event_cache/0-4.json": events.slice(0, 4),
      "t/agent/export.json": events,
      "t/result.json": { trial_name: "t" },
      ...folder("other/s", hands.v0([TURN])),
    }
    expect((await readRuns(files)).runs.map(({ calls, run }) => `${calls.length} ${run.complete}`).sort()).toEqual([
      "1 true",
      "6 true",
    ])
  })

  it("takes V1's cost from the state beside its folder, and is incomplete when an event is gone or damaged", async () => {
    const files = {
      ...folder("c", hands.v1([TURN]).slice(0, -1), (at) => `event-0000${at}-ab`),
      "c/base_state.json": JSON.stringify({ stats: hands.stats }),
    }
    expect((await only(files)).run).toMatchObject({ complete: true, spend: { cost_usd: 0.5 } })
    const { "c/events/event-00000-ab.json": _, ...rest } = files
    for (const broken of [rest, { ...files, "c/events/event-00003-ab.json": '{"id":' }])
      expect((await only(broken)).gaps).toEqual(["trace.cut"])
  })

  it("has its resolver's output named as not read", async () => {
    const { outcomes } = await readRuns({
      "output.jsonl": jsonLines({ issue: { number: 1 }, git_patch: "", history: [] }),
    })
    expect(outcomes).toMatchObject([{ finding: { id: "trace.unread_format" } }])
  })

  it("gives each step what it added to the running cost", async () => {
    const events = [0.25, 0.75].map((accumulated_cost, at) =>
      hands.action(at, "run", { command: "ls" }, { llm_metrics: { accumulated_cost } }),
    )
    expect((await readSteps({ "a.json": events })).map(({ usage }) => usage?.cost)).toEqual([0.25, 0.5])
  })

  it("gives a run for each row of an evaluation, also one that crashed", async () => {
    const rows = [
      {
        instance_id: "a",
        test_result: {},
        history: hands.v0([TURN]),
        report: { resolved: true },
        metrics: { accumulated_cost: 2 },
      },
      { instance_id: "b", test_result: {}, history: null, error: "RuntimeError: no sandbox" },
    ]
    expect((await readRuns({ "output.jsonl": jsonLines(...rows) })).runs.map(({ run }) => run)).toMatchObject([
      { task: "a", reward: 1, complete: true, spend: { cost_usd: 2 } },
      { task: "b", reward: null, complete: false, exception: "RuntimeError" },
    ])
  })
})
