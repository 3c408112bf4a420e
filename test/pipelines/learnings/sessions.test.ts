import { createHash } from "node:crypto"
import { existsSync, readdirSync, symlinkSync, utimesSync } from "node:fs"
import { basename } from "node:path"
import { setTimeout } from "node:timers/promises"
import { describe, expect, test } from "vitest"
import { bulletsOf } from "../../../src/domain/learnings/sections.ts"
import * as probative from "../../../src/promise.ts"
import { gitIn } from "../../support/git.ts"
import { codex, jsonl } from "../../support/logFixtures.ts"
import { agent, repository, RUNTIME, session } from "../../support/sessionRecords.ts"

const started = (files = {}) => {
  const repo = repository([], { "docs/a.md": "1\n", ...files })
  repo.commit()
  const recordsOf = async () => (await probative.loadRecords(repo.path(`${RUNTIME}/records`))).records
  const claude = (session_id, cwd = repo.root) => {
    const send = (event, more = {}) => probative.recordSessionEvent({ event, payload: { session_id, cwd, ...more } })
    const call = (tool_name, tool_input) => send("PostToolUse", { tool_name, tool_input })
    return {
      send,
      call,
      ask: (prompt) => send("UserPromptSubmit", { prompt }),
      end: () => send("SessionEnd", { reason: "other" }),
      /** Files are stamped by a coarser clock than events. */
      run: async (command, effect) => {
        await setTimeout(15)
        await effect()
        await call("Bash", { command })
      },
    }
  }
  const filesOf = async () => (await recordsOf()).map(({ record }) => record.files)
  return { ...repo, git: gitIn(repo.root), claude, recordsOf, filesOf }
}

describe("a session's own edits", () => {
  test("are not what git brought in, nor what the user or another session wrote meanwhile", async () => {
    const repo = started()
    repo.write({ "docs/a.md": "2\n" })
    repo.commit()
    const [mine, other] = [repo.claude("a"), repo.claude("b")]
    await mine.ask("Look at the old version")
    await mine.run("git checkout -q HEAD~1 && make", () => repo.git("checkout", "-q", "HEAD~1"))
    await mine.run("ls", () => repo.write({ "by-hand.txt": "1" }))
    await mine.run("make gen", async () => {
      repo.write({ "gen.txt": "made here\n", "AGENTS.md": "Theirs." })
      await other.call("Write", { file_path: repo.path("AGENTS.md"), content: "Theirs." })
    })
    await mine.end()
    const [{ record }] = await repo.recordsOf()
    expect(record).toMatchObject({ files: ["gen.txt"], diff: "+++ gen.txt\n@@\n+made here" })
  })

  test("keep no password that a program put into a file without its name", async () => {
    const pod = (value) => `- name: DB_PASSWORD\n  value: ${value}\n`
    const repo = started({ "pod.yaml": pod("swordfish") })
    const mine = repo.claude("a")
    await mine.ask("Rotate them")
    const written = { "pod.yaml": pod("marlin"), db: "marlin\n", "prod.env": "A=marlin\nB=1\n" }
    await mine.run("make rotate", () => repo.write(written))
    await mine.end()
    const [{ record }] = await repo.recordsOf()
    expect(record.files).toEqual(["db", "pod.yaml", "prod.env"])
    expect(record.diff).not.toMatch(/swordfish|marlin/)
  })

  test("stay when they are committed on a branch that it leaves, and go when they are undone or ignored", async () => {
    const repo = started({ ".gitignore": "out\n" })
    const mine = repo.claude("a")
    await mine.ask("Work")
    repo.git("checkout", "-qb", "side")
    repo.write({ "kept.txt": "1", "out/x.txt": "1" })
    for (const name of ["kept.txt", "out/x.txt", "docs/a.md"]) await mine.call("Edit", { file_path: repo.path(name) })
    repo.commit()
    repo.git("checkout", "-q", "-")
    await mine.end()
    expect(await repo.filesOf()).toEqual([["kept.txt"]])
  })
})

describe("one record for one session", () => {
  test("that moves into a worktree, which is then removed", async () => {
    const repo = started()
    await repo.claude("a").ask("The first prompt")
    repo.git("worktree", "add", "-q", ".claude/worktrees/w")
    const moved = repo.claude("a", repo.path(".claude/worktrees/w"))
    await moved.call("Bash", { command: "echo 3 > docs/a.md" })
    const { results } = await probative.scoreLearnings({ root: repo.path(".claude/worktrees/w") })
    repo.git("worktree", "remove", "--force", ".claude/worktrees/w")
    await moved.send("SessionEnd", { cwd: repo.root })
    const [{ record }, ...others] = await repo.recordsOf()
    expect([results.length, others, record.files]).toEqual([1, [], ["docs/a.md"]])
    expect(record.description).toContain("- The first prompt")
  })

  test("that edits a worktree from outside it, which is then removed", async () => {
    const [repo, beside] = [started(), repository([]).path("fix")]
    const mine = repo.claude("a")
    await mine.run(`git worktree add -b fix ${beside}`, () => repo.git("worktree", "add", "-qb", "fix", beside))
    await mine.call("Write", { file_path: `${beside}/AGENTS.md`, content: "A lesson." })
    repo.git("worktree", "remove", "--force", beside)
    await mine.end()
    expect(await repo.filesOf()).toEqual([["AGENTS.md"]])
  })

  test("that never ends: it is scored at once, and decided on after an hour of silence", async () => {
    const repo = started()
    await repo.claude("a").ask("Killed")
    const score = () => probative.scoreLearnings({ root: repo.root, recordOutcomes: true })
    expect(await score()).toMatchObject({ results: [{}], outcomesAppended: 0 })
    utimesSync(repo.path(`${RUNTIME}/sessions/session-a.jsonl`), 1e9, Date.now() / 1000 - 3700)
    await repo.claude("b").send("SessionStart")
    expect((await repo.recordsOf()).map(({ record }) => record.description)).toEqual([
      expect.stringContaining("End reason: abandoned"),
    ])
    expect(await score()).toMatchObject({ results: [{}], outcomesAppended: 1 })
  })

  test("whose log is damaged: an event that is not what was written counts as absent", async () => {
    const repo = started()
    const mine = repo.claude("a")
    await mine.ask("Work")
    await mine.call("Edit", { file_path: repo.path("docs/a.md"), old_string: "a b", new_string: "a c" })
    await mine.ask("Go on")
    const log = `${RUNTIME}/sessions/session-a.jsonl`
    repo.write({ [log]: repo.read(log).replace('"path"', '"pati"').replace("Go on", "Go oo") })
    await mine.end()
    const [{ record }] = await repo.recordsOf()
    expect(bulletsOf(record.description, "prompts")).toEqual(["Work"])
  })

  test("that is resumed, and is then due again", async () => {
    const repo = started()
    const mine = repo.claude("a")
    for (const prompt of ["First", "Second"]) {
      await mine.ask(prompt)
      await mine.end()
      expect((await probative.scoreLearnings({ root: repo.root, recordOutcomes: true })).outcomesAppended).toBe(1)
    }
    const [{ record }, ...others] = await repo.recordsOf()
    expect([others, bulletsOf(record.description, "prompts")]).toEqual([[], ["First", "Second"]])
    expect(record).toMatchObject({ earlier_outcomes: [{ agent: "markdown-eval" }] })
  })

  test("of Copilot, which runs both files of hooks and gives its subagents ids of their own", async () => {
    const repo = started()
    let timestamp = 1000
    const both = async (own, other, sessionId, camel = {}, snake = camel) => {
      const send = (event, payload) => probative.recordSessionEvent({ event, payload: { cwd: repo.root, ...payload } })
      await send(own, { sessionId, timestamp: ++timestamp, ...camel })
      await send(other, { session_id: sessionId, timestamp: new Date(timestamp).toISOString(), ...snake })
    }
    const ran = (id, parent, text, more = {}) =>
      both(
        "postToolUse",
        "PostToolUse",
        id,
        {
          parentAgentId: parent,
          toolName: "bash",
          toolResult: { resultType: "success", textResultForLlm: text, ...more },
        },
        {
          parent_agent_id: parent,
          tool_name: "Bash",
          tool_result: { result_type: "success", text_result_for_llm: text },
        },
      )
    await both("userPromptSubmitted", "UserPromptSubmit", "a", { prompt: "Work" })
    await ran("a", undefined, "bad\n<shellId: 0 completed with exit code 3>")
    await ran("child", "a", "worse", { toolTelemetry: { metrics: { exit_code: 1 } } })
    await ran("grandchild", "child", "fine\n<shellId: 0 completed with exit code 0>")
    await both("sessionEnd", "SessionEnd", "a", { reason: "complete" })
    const [{ record }, ...others] = await repo.recordsOf()
    expect(["prompts", "tools", "failures"].map((name) => bulletsOf(record.description, name))).toEqual([
      ["Work"],
      ["bash: 1 success, 2 failure"],
      ["bash: bad", "bash: worse"],
    ])
    expect([others, readdirSync(repo.path(`${RUNTIME}/sessions`)).sort()]).toEqual([[], [".gitignore", "ended"]])
  })
})

describe("CLAUDE.md", () => {
  test.each(["CLAUDE.md", "AGENTS.md", "rules/main.md"])("is a main doc, when its text is in %s", async (real) => {
    const repo = started({ [real]: "Old." })
    if (real !== "CLAUDE.md") symlinkSync(real, repo.path("CLAUDE.md"))
    const mine = repo.claude("a")
    repo.write({ [real]: "New." })
    await mine.call("Edit", { file_path: repo.path("CLAUDE.md") })
    await mine.end()
    expect(await repo.recordsOf()).toMatchObject([{ record: { files: [real] }, result: { score: { reusability: 2 } } }])
  })

  test("leaves the score of an older record as it was, unless it is named", async () => {
    const { root } = repository([session("old", { files: ["CLAUDE.md"] })])
    const points = async (durable) => (await probative.scoreLearnings({ root, durable })).results[0].score.reusability
    expect([await points(undefined), await points(["CLAUDE.md"])]).toEqual([0, 2])
  })
})

describe("learnings import", () => {
  const TOKEN = `ghp_${"a1B2".repeat(9)}`
  const REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
  /** A step is a prompt, `{say}`, or `[tool, input, output, isError]`. */
  const log = (sessionId, cwd, steps) =>
    steps
      .flatMap((step, id) =>
        typeof step === "string"
          ? [["user", step]]
          : step.say
            ? [["assistant", [{ type: "text", text: step.say }]]]
            : [
                ["assistant", [{ type: "tool_use", id: `t${id}`, name: step[0], input: step[1] }]],
                ["user", [{ type: "tool_result", tool_use_id: `t${id}`, content: step[2] ?? "", is_error: step[3] }]],
              ],
      )
      .map(([type, content], at) => {
        const timestamp = new Date(1.8e12 + at * 1000).toISOString()
        return `${JSON.stringify({ parentUuid: null, type, sessionId, cwd, uuid: `${sessionId}${at}`, timestamp, message: { content } })}\n`
      })
      .join("")
  const LESSON = [
    "<command-name>/clear</command-name>",
    "<command-name>/remote-env</command-name>",
    "<local-command-stdout>Set</local-command-stdout>",
    "Make the tests pass",
    [
      "Bash",
      { command: "npm test" },
      `Exit code 1\n> app@1.0.0 test\n> vitest\n\nError: no database for ${TOKEN}`,
      true,
    ],
    ["Edit", { file_path: "/gone/app/src/a.ts", old_string: "a", new_string: "b" }, `${REFUSAL}start it instead`, true],
    ["Bash", { command: "git checkout main; echo 1 > a.txt; mv a.txt b.txt; rm b.txt; echo 1 > /tmp/x.txt" }],
    ["Edit", { file_path: "/gone/app/CLAUDE.md", old_string: "# App\nOld", new_string: `# App\nUse ${TOKEN}` }],
    ["Bash", { command: "npm test | tail" }, "Error: still none"],
    "No, use the script",
    ["Bash", { command: "./with-db.sh npm test" }, "ok"],
    { say: "The tests need the database." },
  ]

  const importIn = async (repo) => {
    const { skipped } = await probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    return { skipped, records: (await repo.recordsOf()).map(({ record }) => record) }
  }

  test("keeps Claude Code's note out of what the user said, and tells of a fix outside the repository", async () => {
    const steps = [
      "Build it",
      ["Bash", { command: "make" }, "Exit code 2\nno config", true],
      ["Write", { file_path: "/etc/app.conf", content: "a = 1" }, "ok"],
      ["Bash", { command: "make" }, "ok"],
      ["Bash", { command: "git push" }, `${REFUSAL}not yet\n\nNote: The user's next message may contain a wish.`, true],
    ]
    const [{ description }] = (await importIn(started({ "logs/a.jsonl": log("a", "/gone/app", steps) }))).records
    expect(description).toContain("- On refusing Bash `git push`: not yet")
    expect(description).not.toContain("next message")
    expect(description).toContain("`make` failed, and succeeded after changes to files that are not listed")
  })

  test("does not credit a subagent of Codex with the turns that it was handed", async () => {
    const { childOf, meta, say, turn, work } = codex
    const id = (second) => `019d7e2f-000${second}-7000-8000-000000000000`
    const writes = (file) => work("exec_command", "ok", { cmd: `echo a b > ${file}` }, file)
    const rows = [
      meta(id(3), { ...childOf(id(1)), forked_from_id: id(1), cwd: "/gone/app" }),
      [turn(id(2)), say("user", "Write the docs"), writes("docs/a.md")],
      [turn(id(4)), say("user", "Add a test"), writes("a.test.ts")],
    ]
    const { records } = await importIn(started({ "logs/a.jsonl": jsonl(rows.flat(2)) }))
    expect(records.map(({ files, description }) => [files, bulletsOf(description, "prompts")])).toEqual([
      [["a.test.ts"], ["Add a test"]],
    ])
  })

  test.each([
    ["lint 2>&1 | tee /tmp/out | wc -l", "1047", 0],
    ["lint > /tmp/out 2>&1; diff /tmp/old /tmp/out", "4c4", 0],
    ["lint > /tmp/out 2>&1; tail /tmp/out", "0 issues", 1],
  ])("takes `%s` for a fix only if it shows how the command ended", async (command, output, fixes) => {
    const steps = ["Lint", ["Bash", { command: "lint" }, "Exit code 1\nbad name", true], ["Bash", { command }, output]]
    const [{ description }] = (await importIn(started({ "logs/a.jsonl": log("a", "/gone/app", steps) }))).records
    expect(description.split(" succeeded").length - 1).toBe(fixes)
  })

  test.each([
    "This command requires approval",
    "Hook PreToolUse:Bash denied this tool",
    "Tool permission request failed: Error: Stream closed",
    "This Bash command contains multiple operations. The following part requires approval: make",
    "Command contains quoted characters in flag names",
    "cd in '/a' was blocked. For security, Claude Code may only change directories to the allowed working directories",
  ])("counts %j as a denial", async (output) => {
    const steps = ["Build it", ["Bash", { command: "make" }, output, true]]
    const [{ description }] = (await importIn(started({ "logs/a.jsonl": log("a", "/gone/app", steps) }))).records
    expect(bulletsOf(description, "tools")).toEqual(["Bash: 1 denied"])
  })

  test("takes no look at a file for a fix, also inside a shell", async () => {
    const bash = (script, ...ending) => ["Bash", { command: `bash -lc '${script}'` }, ...ending]
    const steps = ["Build", bash("make", "Exit code 2\nno rule", true), bash("./configure", "")]
    steps.push(bash("grep all Makefile", "all:"), bash("make", "ok"))
    const [{ description }] = (await importIn(started({ "logs/a.jsonl": log("a", "/gone/app", steps) }))).records
    expect(bulletsOf(description, "fixes")).toEqual([
      "`bash -lc 'make'` failed, and succeeded after `bash -lc './configure'`",
    ])
  })

  test("keeps a reproach that is put as a question", async () => {
    const said = ["why are u applying them by hand?", "why the hell did you change it?", "why is the sky blue?"]
    const steps = ["Migrate", ["Bash", { command: "make" }, "ok"], ...said]
    const [{ description }] = (await importIn(started({ "logs/a.jsonl": log("a", "/gone/app", steps) }))).records
    expect(bulletsOf(description, "corrections")).toEqual(said.slice(0, 2))
  })

  test("lists the edits to a checkout in the temporary folder, where the log names no folder", async () => {
    const changes = ["/tmp/job-1/app/src/a.ts", "/tmp/try.py", "/tmp/x/try.py"].map((path) => ({
      path,
      kind: "update",
    }))
    const rows = [
      { type: "thread.started", thread_id: "a" },
      { type: "item.completed", item: { id: "1", type: "file_change", changes, status: "completed" } },
    ]
    const [{ files }] = (await importIn(started({ "logs/a.jsonl": jsonl(rows) }))).records
    expect(files).toEqual(["/tmp/job-1/app/src/a.ts"])
  })

  test("states no start for a log without times", async () => {
    const rows = [codex.meta("a"), codex.say("user", "Hello")].map((row) => ({ ...row, timestamp: undefined }))
    const [{ description }] = (await importIn(started({ "logs/a.jsonl": jsonl(rows) }))).records
    expect(description).toContain("- Started: unknown")
  })

  test("takes Gemini CLI's sessions of this folder, in which a refusal is no failure", async () => {
    const repo = started()
    const chat = (sessionId, folder) => {
      const call = (id, name, args, status, response) => ({
        id,
        name,
        args,
        status,
        result: [{ functionResponse: { response } }],
      })
      const refusal = { error: "[Operation Cancelled] Reason: User denied execution." }
      const toolCalls = [
        call("1", "write_file", { file_path: `${folder}/src/a.ts`, content: "a b" }, "success", { output: "ok" }),
        call("2", "run_shell_command", { command: "make" }, "cancelled", refusal),
      ]
      const messages = [
        { id: "u", type: "user", content: `Do ${sessionId}` },
        { id: "g", type: "gemini", content: "", toolCalls },
        { id: "e", type: "gemini", content: "Done." },
      ]
      return JSON.stringify({ sessionId, projectHash: createHash("sha256").update(folder).digest("hex"), messages })
    }
    repo.write({ "logs/a.json": chat("a", repo.root), "logs/b.json": chat("b", "/gone/other") })
    const { skipped, records } = await importIn(repo)
    expect(skipped.elsewhere).toBe(1)
    expect(records.map(({ files }) => files)).toEqual([["src/a.ts"]])
    expect(records[0].description).toContain("run_shell_command: 1 denied")
    expect(records[0].description).not.toContain("Operation Cancelled")
  })

  test("names the command that failed in a script of Codex, and passes over its reviewer of approvals", async () => {
    const rollout = (id, text) => {
      const result = JSON.stringify({ chunk_id: "7f", wall_time_seconds: 0.1, exit_code: 1, output: "no such host\n" })
      const input = 'text(JSON.stringify(await tools.exec_command({ cmd: "app login" })))'
      return [
        ["session_meta", { id, cwd: "/gone/app", originator: "codex_cli_rs", cli_version: "0.144.0" }],
        ["response_item", { type: "message", role: "user", content: [{ type: "input_text", text }] }],
        ["event_msg", { type: "user_message", message: text }],
        ["response_item", { type: "custom_tool_call", call_id: id, name: "exec", input }],
        [
          "response_item",
          { type: "custom_tool_call_output", call_id: id, output: `Script completed\nOutput:\n${result}` },
        ],
      ]
        .map(([type, payload]) => `${JSON.stringify({ timestamp: "2027-01-01T00:00:00Z", type, payload })}\n`)
        .join("")
    }
    const review = "The following is the Codex agent history whose request action you are assessing."
    const { skipped, records } = await importIn(
      started({ "logs/a.jsonl": rollout("a", "Log in"), "logs/b.jsonl": rollout("b", review) }),
    )
    expect(skipped.empty).toBe(1)
    expect(records.map(({ description }) => bulletsOf(description, "failures"))).toEqual([
      ["exec: no such host (from `app login`)"],
    ])
  })

  test("hands over the session with lessons before a newer one that scores as high", async () => {
    const plain = [
      "Tidy up",
      ["Edit", { file_path: "/gone/app/CLAUDE.md", old_string: "a b", new_string: "c d" }],
      { say: "Tidy. ".repeat(40) },
    ]
    const newer = log("b", "/gone/app", plain).replaceAll("2027-", "2028-")
    const repo = started({ "logs/a.jsonl": log("a", "/gone/app", LESSON), "logs/b.jsonl": newer })
    await probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    const { results, due } = await probative.scoreLearnings({ root: repo.root })
    expect(results.map(({ id, score }) => [id.slice(0, 4), score.total])).toEqual([
      ["2028", 9],
      ["2027", 9],
    ])
    expect(due.promotion).toEqual([results[1].id, results[0].id])
  })

  test.each([
    ["npm test | head -3", "a\nb\nc", 0],
    ["npm test | head -30", "a\nb\nc", 1],
    ["npm test > log 2>&1; echo exit: $?", "exit: 1", 0],
    ["npm test > log 2>&1; echo exit: $?", "exit: 0", 1],
  ])("after a failure, `%s` that prints %j is %d fixes", async (command, output, count) => {
    const steps = [
      "Work",
      ["Bash", { command: "npm test" }, "Exit code 1\nError: no", true],
      ["Bash", { command }, output],
    ]
    const repo = started({ "logs/a.jsonl": log("a", "/gone/app", steps) })
    await probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    expect(bulletsOf((await repo.recordsOf())[0].record.description, "fixes")).toHaveLength(count)
  })

  test("gives a command that outlasts its call the error that a later call fetched", async () => {
    const called = (call_id, name, input, state, output = "") => [
      { type: "function_call", call_id, name, arguments: JSON.stringify(input) },
      { type: "function_call_output", call_id, output: `Wall time: 9 seconds\nProcess ${state}\nOutput:\n${output}` },
    ]
    const items = [
      { type: "message", role: "user", content: [{ type: "input_text", text: "Build it" }] },
      ...called("a", "exec_command", { cmd: "make" }, "running with session ID 7"),
      ...called("b", "write_stdin", { session_id: 7, chars: "" }, "running with session ID 7", "error: no linker"),
      ...called("c", "write_stdin", { session_id: 7, chars: "" }, "exited with code 2"),
    ]
    const rows = [
      { type: "session_meta", payload: { id: "a", cwd: "/gone/app", cli_version: "1.0.0" } },
      ...items.map((payload) => ({ type: "response_item", payload })),
    ].map((row, at) => JSON.stringify({ timestamp: `2027-01-01T00:00:0${at}Z`, ...row }))
    const repo = started({ "logs/a.jsonl": `${rows.join("\n")}\n` })
    await probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    expect(bulletsOf((await repo.recordsOf())[0].record.description, "failures")).toEqual([
      "exec_command: error: no linker (from `make`)",
    ])
  })

  test("takes a command with its brackets quoted for what worked", async () => {
    const refused = ["Bash", { command: "git add app/[id]/a.ts" }, "Exit code 1\nno matches found", true]
    const repo = started({
      "logs/a.jsonl": log("a", "/gone/app", ["Work", refused, ["Bash", { command: "git add 'app/[id]/a.ts'" }]]),
    })
    await probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    expect(bulletsOf((await repo.recordsOf())[0].record.description, "fixes")).toEqual([
      "`git add app/[id]/a.ts` failed, and `git add 'app/[id]/a.ts'` succeeded",
    ])
  })

  test("keeps what a lesson is made of, masked, and hands it to the promoting agent", async () => {
    const repo = started({ "logs/a.jsonl": log("a", "/gone/app", LESSON) })
    await probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    const [{ record, file }] = await repo.recordsOf()
    expect(record.description.split("\n\n").slice(2).join("\n\n")).toBe(`## Prompt summary
- Make the tests pass
- No, use the script

## Changed files
- CLAUDE.md

## Tool outcomes
- Bash: 3 success, 1 failure
- Edit: 1 success, 1 denied

## Failures observed
- Bash: Error: no database for [masked] (from \`npm test\`)

## User corrections
- On refusing Edit \`src/a.ts\`: start it instead
- No, use the script

## What then worked
- \`npm test\` failed, and \`./with-db.sh npm test\` succeeded after edits to CLAUDE.md

## Closing answer
- The tests need the database.`)
    expect(repo.read(file.slice(repo.root.length))).not.toContain("ghp_")
    await probative.scoreLearnings({ root: repo.root, recordOutcomes: true, agentCommand: agent("edit") })
    expect(repo.calls()[0].prompt).toMatch(
      /no database[^]+start it instead[^]+with-db[^]+need the database[^]+\+\+\+ CLAUDE.md\n@@\n-Old\n\+Use \[masked\]/,
    )
  })

  const imported = async (...steps) => {
    const repo = started({ "logs/a.jsonl": log("a", "/gone/app", steps) })
    await probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    return (await repo.recordsOf())[0].record
  }
  const bash = (command, error?) => ["Bash", { command }, error, error !== undefined]

  test("credits edits in this repository's worktrees, and not in another's", async () => {
    const { files } = await imported(
      "Go",
      bash("git worktree add -b fix ../fix main; cd /gone/lib; git worktree add ../other"),
      ...["fix/a.ts", "app__worktrees/x/b.ts", "other/c.ts", "app-docs.worktrees/x/d.ts"].map((path) => [
        "Write",
        { file_path: `/gone/${path}`, content: "1" },
      ]),
    )
    expect(files).toEqual(["a.ts", "b.ts"])
  })

  test("credits no file that is written on another machine", async () => {
    const { files } = await imported(
      "Go",
      bash(`ssh web 'bash -c "echo port 1 -> 2; sed -i s/a/b/ docs/a.md"'`),
      bash("ssh web touch CLAUDE.md"),
      bash("ssh web cat nginx.conf > copy.conf; echo 1 > after.txt"),
      bash("docker exec web touch AGENTS.md; kubectl exec web -- cat a.log > pod.txt"),
    )
    expect(files).toEqual(["after.txt", "copy.conf", "pod.txt"])
  })

  test.each([
    ["a repository that is gone", () => ["/gone/lib", "/gone/NAME"], ["a.ts"]],
    ["a repository on this machine", (root) => [started().root, root], ["a.ts"]],
    ["a worktree of this one", () => ["/gone/NAME.worktrees/fix", "/gone/NAME"], ["a.ts", "docs/first.md"]],
  ])("credits only this repository's files to a session that moved in from %s", async (_, foldersFor, files) => {
    const repo = started()
    const [first, here] = foldersFor(repo.root).map((folder) => folder.replace("NAME", basename(repo.root)))
    const writes = [`${first}/docs/first.md`, `${here}/a.ts`].map((file_path) => ["Write", { file_path, content: "1" }])
    repo.write({
      "logs/a.jsonl": log("a", here, ["Go", ...writes])
        .split("\n")
        .map((row, at) => (at < 3 ? row.replace(`"cwd":"${here}"`, `"cwd":"${first}"`) : row))
        .join("\n"),
    })
    await probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    expect(await repo.filesOf()).toEqual([files])
  })

  test("keeps the user's words, and not the client's preamble before them", async () => {
    const preamble = `<system_instruction>${"You work inside an app. ".repeat(30)}</system_instruction>\n\n`
    const notice = JSON.stringify({ task_id: "b1", description: "Run the tests", task_type: "local_bash" })
    const refused = ["ExitPlanMode", {}, `${REFUSAL}${preamble}Keep the old table`, true]
    const { description } = await imported(`${preamble}Add a column`, refused, "Tool loaded.", notice)
    expect([bulletsOf(description, "prompts"), bulletsOf(description, "corrections")]).toEqual([
      ["Add a column"],
      ["On refusing ExitPlanMode: Keep the old table"],
    ])
  })

  test("keeps a correction that opens with a word of address", async () => {
    const { description } = await imported("Go", bash("ls"), "hey dont use the live domain", "hey, add a footer")
    expect(bulletsOf(description, "corrections")).toEqual(["hey dont use the live domain"])
  })

  test("does not take a changed command, or one in another folder, for the same one run again", async () => {
    const fixes = async (...steps) => bulletsOf((await imported("Go", ...steps)).description, "fixes")
    const long = `tracker add "${"word ".repeat(80)}end"`
    expect(await fixes(bash(`${long} --set a`, "Error: unknown flag"), bash(`${long} --meta a`))).toEqual([
      expect.stringContaining('failed, and succeeded with `... end" --meta a` in place of `... end" --set a`'),
    ])
    expect(await fixes(bash("make", "Error: no makefile"), bash("cd sub"), bash("make"))).toEqual([
      "`make` failed, and succeeded in another folder",
    ])
    const commit = (files, error?) => bash(`git add ${files} && git commit -m "$(cat <<'E'\nFix\nE\n)"`, error)
    expect(await fixes(commit("a", "Error: stale client"), bash("make client"), commit("a b"))).toEqual([
      expect.stringMatching(/git add a b .* succeeded after `make client`$/),
    ])
    const python = (code, error?) => bash(`python3 - <<E\n${code}\nE`, error)
    expect(await fixes(python("a()", "Error: a"), bash("ls"), bash("ls"), bash("ls"), python("b()"))).toEqual([])
  })

  test("does not take a run with the work stashed for what worked", async () => {
    const fixes = async (...steps) => bulletsOf((await imported("Go", ...steps)).description, "fixes")
    const edit = ["Edit", { file_path: "/gone/app/a.ts", old_string: "a b", new_string: "b" }]
    const before = bash("git stash && make lint; git stash pop")
    expect(await fixes(bash("make lint", "Error: a"), before, edit, bash("make lint"))).toEqual([
      "`make lint` failed, and succeeded after edits to a.ts",
    ])
    expect(await fixes(bash("git pull", "error: local changes"), bash("git stash && git pull"))).toEqual([
      "`git pull` failed, and `git stash && git pull` succeeded",
    ])
  })

  test("credits the files that inline code writes, unless it failed", async () => {
    const { files, diff } = await imported(
      "Go",
      bash(`cd src && python3 - <<'E'\np = 'a.ts'\ns = open(p).read()\nopen(p, 'w').write(s + "${TOKEN}")\nE`),
      bash(`node -e "fs.writeFileSync('/gone/app/.env', 'A=swordfish'); fs.writeFileSync('b.ts', '')"`),
      bash(`python3 -c "open('c.ts', 'w').write(x)"`, "NameError: x"),
    )
    expect(files).toEqual([".env", "src/a.ts", "src/b.ts"])
    expect(diff).toContain("+++ src/a.ts\n@@\n(written by this code)\np = 'a.ts'")
    expect(diff).not.toMatch(/ghp_|swordfish/)
  })

  test("leaves out what git ignores, unless it is tracked or a durable doc", async () => {
    const names = [".env", "out/a.db", "kept.db", "CLAUDE.md", ":a.ts"]
    const writes = names.map((name) => ["Write", { file_path: `/gone/app/${name}`, content: "1" }])
    const repo = started({ "kept.db": "", "logs/a.jsonl": log("a", "/gone/app", ["Go", ...writes]) })
    repo.write({ ".gitignore": ".env\n*.db\nCLAUDE.md\n" })
    await probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    expect(await repo.filesOf()).toEqual([[":a.ts", "CLAUDE.md", "kept.db"]])
  })

  test.each([
    `python3 -c "s = open('db.ini').read(); open('db.ini', 'w').write(s.replace('swordfish', 'marlin'))"`,
    `python3 - <<'E'\nold = "swordfish"\nnew = "marlin"\nopen("db.ini", "w").write(s.replace(old, new))\nE`,
    `python3 -c "open('db.ini', 'w').write(connect('ann', 'swordfish1'))"`,
    `node -e "fs.writeFileSync('db.ini', 'swordfish')"`,
    "sed -i 's/swordfish/marlin/' db.ini",
    "echo swordfish > db.ini",
    "cat > db.ini <<E\nswordfish\nE",
  ])("keeps no lone word that a script writes: %j", async (script) => {
    const record = await imported("Go", bash(script))
    expect(record.files).toEqual(["db.ini"])
    expect(JSON.stringify(record)).not.toMatch(/swordfish|marlin/)
  })

  test("keeps no value that an edit replaced without its name", async () => {
    const edit = { file_path: "/gone/app/db.yaml", old_string: "swordfish", new_string: "marlin" }
    expect(await imported("Go", ["Edit", edit])).toMatchObject({ diff: "+++ db.yaml\n@@\n(one word replaced)" })
  })

  test.each([
    ["pod.yaml", "    value: swordfish", "    value: marlin", ""],
    ["task.json", '  "value": "swordfish"', '  "value": "marlin"', ""],
    ["secret.yaml", "  db: swordfish1", "  db: bWFybGlu==", ""],
    ["netrc", "  password swordfish1", "  password marlin123", ""],
    ["pod.yaml", "replicas: 2", "replicas: 3", "\n@@\n-replicas: 2\n+replicas: 3"],
    ["pod.yaml", "- name: MODE\n  value: a", "- name: MODE\n  value: b", "\n@@\n-  value: a\n+  value: b"],
    ["app.py", "value = one()", "value = two()", "\n@@\n-value = one()\n+value = two()"],
  ])("keeps no secret whose name stands above an edit of %s: %j", async (file, old_string, new_string, kept) => {
    const edit = { file_path: `/gone/app/${file}`, old_string, new_string }
    expect(await imported("Go", ["Edit", edit])).toMatchObject({ diff: `+++ ${file}${kept}` })
  })

  test("says when the last answer is not the end, and when a subagent's log is missing", async () => {
    const text = log("a", "/gone/app", ["Plan", { say: "Planned." }, "Go", ["Task", { prompt: "Do it" }, "Done"]])
    const withAgent = text.replace(
      /\}\n$/,
      `,"toolUseResult":{"agentId":"a1","status":"completed","totalToolUseCount":2}}\n`,
    )
    const repo = started({ "logs/a.jsonl": withAgent })
    await probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    expect((await repo.recordsOf())[0].record.description).toMatch(
      /Part of the log is missing[^]+- \(The session went on after this\.\) Planned\.$/,
    )
  })

  test("lists files by their full paths when the log names no folder", async () => {
    const steps = ["Go", ["Bash", { command: "echo 1 | tee /app/a.txt b.txt /tmp/c.txt" }]]
    const repo = started({ "logs/a.jsonl": log("a", undefined, steps) })
    await probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    expect(await repo.filesOf()).toEqual([["/app/a.txt", "b.txt"]])
  })

  test("gives a session one record, however often it is copied or imported", async () => {
    const repo = started({ "logs/early.jsonl": log("a", "/gone/app", LESSON.slice(0, 5)) })
    const run = () => probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    expect((await run()).records).toMatchObject([{ updated: false }])
    repo.write({ "logs/late.jsonl": log("a", "/gone/app", LESSON) })
    expect(await run()).toMatchObject({ records: [{ updated: true }], skipped: { copies: 1 } })
    expect(await run()).toMatchObject({ records: [], skipped: { already_recorded: 1 } })
    expect(await repo.filesOf()).toEqual([["CLAUDE.md"]])
    expect(existsSync(repo.path(`${RUNTIME}/.gitignore`))).toBe(true)
  })

  test("joins the parts of a session, and takes what they share once", async () => {
    const edit = (name) => ["Edit", { file_path: `/gone/app/${name}`, old_string: "a b", new_string: "c d" }]
    const turns = ["a.ts", "b.ts", "CLAUDE.md"].flatMap((name) => [`Edit ${name}`, edit(name), { say: `Did ${name}` }])
    const rows = log("a", "/gone/app", turns).split(/(?<=\n)/)
    const part = (from, to) => rows.slice(from, to).join("")
    const repo = started({ "logs/2/full.jsonl": part(4, 8) })
    const run = () => probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    await run()
    repo.write({ "logs/1/full.jsonl": part(0, 4) })
    expect(await run()).toMatchObject({ records: [{ updated: true }], skipped: { copies: 0 } })
    repo.write({ "logs/3/full.jsonl": part(4), "logs/copy.jsonl": part(0, 3) })
    expect(await run()).toMatchObject({ records: [{ updated: true }], skipped: { copies: 1 } })
    const [{ record }, ...others] = await repo.recordsOf()
    expect([others, record.files]).toEqual([[], ["CLAUDE.md", "a.ts", "b.ts"]])
    expect(["prompts", "tools", "answer"].map((name) => bulletsOf(record.description, name))).toEqual([
      ["Edit a.ts", "Edit b.ts", "Edit CLAUDE.md"],
      ["Edit: 3 success"],
      ["Did CLAUDE.md"],
    ])
  })

  test("gives a session that went on under a new id one record, and a fork its own", async () => {
    const start = ["Invert the flag", ["Grep", { pattern: "flag" }]]
    const whole = log("new", "/gone/app", [...start, "Test it", { say: "Done" }])
    const [early, late] = [started(), started()]
    const run = (repo) => probative.importLearnings({ root: repo.root, paths: [repo.path("logs")] })
    for (const repo of [early, late]) repo.write({ "logs/1/full.jsonl": log("old", "/gone/app", start) })
    await run(early)
    for (const repo of [early, late]) {
      repo.write({ "logs/2/full.jsonl": whole })
      expect(await run(repo)).toMatchObject({ records: [{ updated: repo === early }], skipped: { copies: 1 } })
      expect((await run(repo)).records).toEqual([])
      const records = await repo.recordsOf()
      expect(records.map(({ record }) => bulletsOf(record.description, "prompts"))).toEqual([[start[0], "Test it"]])
    }
    late.write({ "logs/3/full.jsonl": log("fork", "/gone/app", [...start, "Undo it"]) })
    expect((await run(late)).records).toMatchObject([{ updated: false }])
  })

  test("leaves out other projects' sessions and those that the hook has, and names a bad file", async () => {
    const [repo, other] = [started(), started()]
    const folders = { here: repo.path("docs"), hooked: repo.root, other: other.root, gone: "/gone/app" }
    for (const [id, cwd] of Object.entries(folders))
      repo.write({ [`logs/${id}.jsonl`]: log(id, cwd, [id, { say: "Done." }]) })
    repo.write({ "bad.json": "{" })
    await repo.claude("hooked").ask("hooked")
    await repo.claude("hooked").end()
    const run = (anyFolder) =>
      probative.importLearnings({ root: repo.root, paths: ["logs", "bad.json"].map(repo.path), anyFolder })
    expect(await run(false)).toMatchObject({
      records: [{ trace: expect.stringContaining("here.jsonl") }],
      skipped: { elsewhere: 2, already_recorded: 1 },
      traces: { unreadable: [{ path: expect.stringContaining("bad.json") }] },
    })
    expect((await run(true)).records).toHaveLength(2)
  })
})
