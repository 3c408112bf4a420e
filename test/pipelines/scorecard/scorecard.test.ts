import { resolve } from "node:path"
import { expect, it } from "vitest"
import { OUTCOME_AGENTS } from "../../../src/domain/learnings/layout.ts"
import { PROBE_IDS, QUESTION_IDS } from "../../../src/domain/scorecard/questions.ts"
import { riskText } from "../../../src/domain/scorecard/riskGate.ts"
import { scorecardSummary } from "../../../src/domain/scorecard/summary.ts"
import { scan, scorecard } from "../../../src/promise.ts"
import { gitIn } from "../../support/git.ts"
import { project } from "../../support/project.ts"
import { call, observing, rewarded, step, trace, trial } from "../../support/traceFixtures.ts"

const MEMORY = ".agents/memories/MEMORY.md"
const day = (n) => `2026-03-${String(n).padStart(2, "0")}T09:00:00Z`

/** A trace on day `n` of calls given as a tool, a path, a result and more arguments. */
const session = (n, ...calls) =>
  trace(
    calls.map(([tool, file_path, result = {}, more = {}], index) =>
      step([call(tool, `c${index}`, { file_path, ...more })], {
        ...(n && { timestamp: day(n) }),
        reasoning_content: "The task needs it.",
        ...observing({ source_call_id: `c${index}`, content: "ok", ...result }),
      }),
    ),
  )

const inFolder = (n, cwd, name, input) =>
  [
    ["user", "Go"],
    ["assistant", [{ type: "tool_use", id: "t", name, input }]],
    ["user", [{ type: "tool_result", tool_use_id: "t", content: "ok" }]],
    ["assistant", [{ type: "text", text: "Done." }]],
  ]
    .map(([type, content], at) => {
      const row = { parentUuid: null, type, sessionId: `s${n}`, cwd, uuid: `${n}-${at}`, timestamp: day(n) }
      return `${JSON.stringify({ ...row, message: { content } })}\n`
    })
    .join("")

const record = (n, outcomes = []) => ({
  recorded_at: day(n),
  files: ["docs/a.md"],
  description: "## Prompt summary\n- Fix it\n- Test it\n\n## Changed files\n- docs/a.md\n",
  outcomes: outcomes.map((outcome) => ({ recorded_at: day(n), ...outcome })),
})

const WORKSPACE = {
  "AGENTS.md": "# Agents\n",
  ".agents/index.md": "# Index\n",
  [MEMORY]: "# Memory\n\n- The staging database is rebuilt every night.\n",
  ".agents/memories/USER.md": "# User\n\n- Prefers short answers.\n",
}

const scoreIn = ({ path, root }, { traces, records, workspace, ...more }) =>
  scorecard(
    {
      tool: "Atlas",
      useCase: "release notes",
      accept: ["It builds."],
      config: false,
      home: project().root,
      traces: traces && [path("t")],
      records: records && path("r"),
      workspace: workspace === true ? root : workspace,
      ...more,
    },
    { state: false },
  )
const score = (files, options) => scoreIn(project(files), options)
const ranges = ({ questions }) => questions.map(({ score, ceiling }) => [score, ceiling])

it("without a source, questions are unscored and the risk is unknown", async () => {
  const card = await score({}, {})
  expect(card).toMatchObject({ composite: null, risk: null, delegation_spec: null, valid: false })
  expect(card.questions.map((question) => question.score)).toEqual([null, null, null])
})

it("an unknown score blocks only a limit that it could break, and excuses no other gap", async () => {
  const full = { score: 1, evidence: [{ statement: "It was seen.", source: "ticket 7" }] }
  const verdict = async (maxRisk: "LOW" | "MEDIUM" | undefined, accept = ["It is right."]) => {
    const declared = { tool: "A", use_case: "b", scores: { Q1: full, Q2: full }, accept }
    return scorecardSummary(await scorecard({ declared, maxRisk, config: false }, { state: false }))
  }
  expect(await verdict("MEDIUM")).toMatchObject({ status: "passed" })
  expect(await verdict("LOW")).toMatchObject({ status: "inconclusive" })
  expect(await verdict(undefined)).toMatchObject({ status: "inconclusive" })
  expect(await verdict("MEDIUM", [])).toMatchObject({
    status: "inconclusive",
    headline: expect.stringContaining("Give acceptance criteria"),
  })
})

it("a repository that shows nothing either way has a range of risk, and its own files are seen", async () => {
  const space = project({ ".agents/memory/notes.md": "- Warm the cache first.\n", "CLAUDE.md": "# Rules\n" })
  const card = await scoreIn(space, { workspace: true, maxRisk: "HIGH" })
  expect(card).toMatchObject({ risk: null, risk_range: { worst: "CRITICAL", best: "LOW" } })
  expect(card.questions.map((question) => question.score)).toEqual([null, null, null])
  expect(card.questions[0].to_settle[0]).toContain("traces")
  expect(card.gates[0].status).toBe("inconclusive")

  space.write({ "CLAUDE.md": "@.agents/memory/notes.md\n" })
  const { questions, compensations } = await scoreIn(space, { workspace: true })
  expect(questions[0].score).toBe(0.5)
  expect(compensations[0].parts[0].action).toContain(
    `${space.path("CLAUDE.md")}, ${space.path(".agents/memory/notes.md")}`,
  )
})

it("a repository needs no .agents folder, but something that is meant for an agent", async () => {
  const files = { "CLAUDE.md": "@memory-bank/facts.md\n", "memory-bank/facts.md": "- Staging is small.\n" }
  expect((await score(files, { workspace: true })).questions[0].score).toBe(0.5)
  await expect(score({ "src/memory/a.md": "- A module.\n" }, { workspace: true })).rejects.toThrow("no .agents folder")
})

it.each(["replit.md", "claude.md"])("%s is read as instructions, and .learnings as memory", async (name) => {
  const space = project({ [name]: "@.learnings/ERRORS.md\n", ".learnings/ERRORS.md": "- Staging is small.\n" })
  const { questions, compensations } = await scoreIn(space, { workspace: true })
  expect(questions[0].score).toBe(0.5)
  expect(compensations[0].parts[0].action).toContain(`${space.path(name)}, ${space.path(".learnings/ERRORS.md")}.`)
})

it("memory keeps the days of its former names", async () => {
  const space = project({ "CLAUDE.md": "# Rules\n", "notes.md": "- Staging is small.\n- It is rebuilt at night.\n" })
  const names = ["notes.md", "memory/notes.md", "memory/staging.md"]
  space.write({ "memory/.keep": "" })
  for (const [at, name] of names.entries()) {
    const git = gitIn(space.root, { GIT_AUTHOR_DATE: day(at + 1) })
    for (const args of [at === 0 ? "init -q" : `mv ${names[at - 1]} ${name}`, "add -A", "commit -qm Change"])
      git(...args.split(" "))
  }
  const { questions } = await scoreIn(space, { workspace: true })
  expect(questions[0].evidence[0]).toMatchObject({ status: "met", statement: expect.stringContaining("committed: 3") })
})

it("a USER workspace's history is the one inside .agents", async () => {
  const space = project({ ".agents/knowledge/db.md": "Staging is small.\n" })
  for (const n of [1, 2]) {
    const git = gitIn(space.path(".agents"), { GIT_AUTHOR_DATE: day(n) })
    space.write({ ".agents/knowledge/db.md": `Staging has ${n} hosts.\n` })
    for (const args of ["init -q", "add -A", "commit -qm Change"]) git(...args.split(" "))
  }
  const { questions } = await scoreIn(space, { workspace: space.path(".agents"), home: space.root })
  expect(questions[0].evidence[0]).toMatchObject({ status: "met", statement: expect.stringContaining("committed: 2") })
})

it("an absent source raises the ceiling, and a source that shows nothing lowers it", async () => {
  const files = { "t/a.json": session(1, ["Read", "a.ts"], ["Read", "b.ts"]), "t/b.json": session(2, ["Read", "a.ts"]) }
  expect(ranges(await score(files, { traces: true }))[0]).toEqual([0.25, 1])
  const empty = { ...files, ".agents/index.md": "# Index\n" }
  expect(ranges(await score(empty, { traces: true, workspace: true }))[0]).toEqual([0.25, 0.25])
})

it("neither a scaffold nor entries are memory until sessions use them", async () => {
  const imports = { "AGENTS.md": `# Agents\n\n@${MEMORY}\n` }
  const scaffold = { [MEMORY]: "# Memory\n<!-- Add facts -->\n", ".agents/memories/USER.md": "# User\n\n- Name:\n" }
  const q1 = async (more) => (await score({ ...WORKSPACE, ...more }, { workspace: true })).questions[0].score
  expect([await q1({ ...imports, ...scaffold }), await q1({}), await q1(imports)]).toEqual([null, null, 0.75])
})

it("an index may name a memory in a code span, from the root or its own folder", async () => {
  const indexes = async (path) => {
    const files = { [MEMORY]: WORKSPACE[MEMORY], ".agents/index.md": `# Index\n\n- \`${path}\`: notes\n` }
    const [{ evidence }] = (await score(files, { workspace: true })).questions
    return evidence.find(({ statement }) => statement.startsWith("Indexes of memory")).status
  }
  const paths = [MEMORY, "memories/MEMORY.md", "memories/gone.md"]
  expect(await Promise.all(paths.map(indexes))).toEqual(["met", "met", "unmet"])
})

const NOTE = "- The staging database is rebuilt every night."
const write = (n, result = {}, path = `/one/${MEMORY}`, content = NOTE) =>
  session(n, ["Read", "a.ts"], ["Write", path, result, { content }])
const read = (n, content = `   3→${NOTE}`, path = `/two/${MEMORY}`) => session(n, ["Read", path, { content }])

it("a memory counts only when a later trace reads it, and both steps are cited", async () => {
  const q1 = async (a, b) => (await score({ "t/z.json": a, "t/a.json": b }, { traces: true })).questions[0]
  const used = await q1(write(1), read(2))
  expect(used.score).toBe(0.5)
  expect(used.evidence.find(({ anchor }) => anchor === 0.5)).toMatchObject({
    basis: "derived",
    status: "met",
    places: [
      { file: expect.stringMatching(/z\.json$/), step: 2 },
      { file: expect.stringMatching(/a\.json$/), step: 1 },
    ],
  })
  expect((await q1(write(2), read(1))).score).toBe(0.25)
  expect((await q1(write(0), read(0))).score).toBe(0.25)
  expect((await q1(write(1, { extra: { tool_result_is_error: true } }), read(2))).score).toBe(0.25)
})

it("a later part of the same session shows no memory", async () => {
  const part = (n, sessionId, name, input, content) =>
    [
      ["user", "Go on"],
      ["assistant", [{ type: "tool_use", id: `t${n}`, name, input: { file_path: `/one/${MEMORY}`, ...input } }]],
      ["user", [{ type: "tool_result", tool_use_id: `t${n}`, content }]],
      ["assistant", [{ type: "text", text: "Done." }]],
    ]
      .map(([type, content], at) => {
        const row = { parentUuid: null, type, sessionId, uuid: `${n}-${at}`, timestamp: day(n), message: { content } }
        return `${JSON.stringify(row)}\n`
      })
      .join("")
  const q1 = async (later) => {
    const files = {
      "t/1/full.jsonl": part(1, "a", "Write", { content: NOTE }, "ok"),
      "t/2/full.jsonl": part(2, later, "Read", {}, NOTE),
    }
    return (await score(files, { traces: true })).questions[0].score
  }
  expect([await q1("a"), await q1("b")]).toEqual([0.25, 0.5])
})

it("another file of the same name, or what was there before the edit, is no memory", async () => {
  const q1 = async (a, b) => (await score({ "t/z.json": a, "t/a.json": b }, { traces: true })).questions[0].score
  const edit = session(
    1,
    ["Read", "a"],
    ["Edit", MEMORY, {}, { old_string: NOTE, new_string: `${NOTE}\n${NOTE} Or so.` }],
  )
  expect(await q1(write(1), read(2, "- The other project deploys on Mondays, after lunch."))).toBe(0.25)
  expect(await q1(edit, read(2))).toBe(0.25)
  expect(await q1(write(1, {}, MEMORY, "Go"), read(2, "", MEMORY))).toBe(0.25)
  expect(await q1(write(1, {}, MEMORY, "Use pnpm, not npm."), read(2, "Use pnpm, not npm."))).toBe(0.5)

  const guide = (name) =>
    [NOTE, ..."abcdef".split("").map((one) => `Build it with the script for ${name} ${one}.`)].join("\n")
  expect(await q1(write(1, {}, "/a/CLAUDE.md", guide("a")), read(2, guide("b"), "/b/CLAUDE.md"))).toBe(0.25)
  expect(await q1(write(1, {}, "/a/CLAUDE.md", guide("a")), read(2, guide("a"), "/b/CLAUDE.md"))).toBe(0.5)
})

it("a later run starts with the repository's instructions, and not with another file of their name", async () => {
  const scores = async (file_path, rules = "# Rules\n") => {
    const files = {
      "AGENTS.md": rules,
      "t/a.jsonl": inFolder(1, "/app", "Write", { file_path, content: NOTE }),
      "t/b.jsonl": inFolder(2, "/app", "Bash", { command: "ls" }),
    }
    const { questions } = await score(files, { traces: true, workspace: true })
    return [questions[0].score, questions[2].score]
  }
  for (const path of ["/tmp/fixture/AGENTS.md", "/app/test/data/AGENTS.md"])
    expect(await scores(path)).toEqual([0.25, 0.25])
  expect(await scores("/app/AGENTS.md")).toEqual([0.5, 0.75])
  expect(await scores("/worktree/AGENTS.md", NOTE)).toEqual([0.5, 0.75])
})

it("a session whose client does not say how it went is left out of the track record", async () => {
  const ended = (n, status) => record(n, [{ agent: "github-copilot", status }])
  const files = { "r/1.json": ended(1, "partial"), "r/2.json": ended(2, "failure"), "r/3.json": ended(3, "success") }
  expect((await score(files, { records: true })).track_record.sessions).toEqual({ failed: 1, of: 2 })
})

it("trials that start afresh show no memory, unless one reads what another noted", async () => {
  const job = (a, b) => score({ ...trial("t/a", a, rewarded(0)), ...trial("t/b", b, rewarded(0)) }, { traces: true })
  const own = (n, path) =>
    session(n, ["Read", path], ["Write", path, {}, { content: NOTE }], ["Read", path, { content: NOTE }])
  for (const path of ["/app/MEMORY.md", "/app/AGENTS.md", "/app/docs/plan.md"]) {
    const card = await job(own(1, path), own(2, path))
    expect([ranges(card)[0], ranges(card)[2], card.risk_range]).toEqual([
      [0.25, 0.25],
      [0.25, 0.25],
      { worst: "HIGH", best: "HIGH" },
    ])
  }
  const typed = (n) =>
    trace([
      step([call("Bash", "c", { command: `cat MEMORY.md; echo '${NOTE}' >> MEMORY.md; cat MEMORY.md` })], {
        timestamp: day(n),
        ...observing({ source_call_id: "c", content: NOTE }),
      }),
      step([]),
    ])
  expect(ranges(await job(typed(1), typed(2)))[0]).toEqual([0.25, 0.25])
  const shared = await job(write(1), read(2))
  expect([shared.questions[0].score, shared.risk]).toEqual([0.5, "MEDIUM"])
  expect(shared.warnings.map(({ id }) => id)).toContain("scorecard.failing")
})

it("the track record is that of scan", async () => {
  const run = (n) => session(n, ["Read", "a.ts"])
  const space = project({
    ...trial("t/late", run(1), { ...rewarded(1), exception_info: { exception_type: "AgentTimeoutError" } }),
    ...trial("t/failed", run(2), rewarded(0)),
    ...trial("t/ungraded", run(3), { ...rewarded(0), verifier_result: null }),
    "t/lost/result.json": { trial_name: "lost", task_name: "a", ...rewarded(0) },
  })
  const options = { tool: "A", useCase: "b", traces: [space.path("t")], config: false as const }
  const { track_record } = await scorecard(options, { state: false })
  expect(track_record).toMatchObject({ runs: { failed: 2, of: 4 }, outcomes: { passed: 1, unknown: 1 } })
  expect((await scan({ paths: options.traces, config: false }, { state: false })).outcomes).toMatchObject(
    track_record.outcomes,
  )
})

it("a second scorecard takes its runs from the journal, and says the same", async () => {
  const options = {
    tool: "A",
    useCase: "b",
    traces: [resolve(import.meta.dirname, "../../../examples/support-agent/jobs")],
  }
  const state = project().path("state")
  const [first, second] = [await scorecard(options, { state }), await scorecard(options, { state })]
  expect(second).toEqual({ ...first, traces: { ...first.traces, reused: first.traces.measured } })
})

it("Q3d is met by a note on a failed command that a later session reads", async () => {
  const lesson = "Run npm test only after the cache has been warmed."
  const failing = step([call("Bash", "b", { command: "npm test" })], {
    timestamp: day(1),
    ...observing({ source_call_id: "b", content: "1 failed", extra: { tool_result_is_error: true } }),
  })
  const q3d = async (...before) => {
    const first = trace([...before, ...write(1, {}, "CLAUDE.md", lesson).steps])
    const card = await score({ "t/a.json": first, "t/b.json": read(2, lesson, "CLAUDE.md") }, { traces: true })
    expect(card.delegation_spec.post_flight.extract_learnings_to).toBe("CLAUDE.md")
    return card.questions[2].probes[3].status
  }
  expect([await q3d(failing), await q3d(), await q3d(failing, { source: "user", message: "Note it." })]).toEqual([
    "met",
    "unknown",
    "unknown",
  ])
})

it("a file that is reworked after a user's step answers Q2c, but not where a harness is the user", async () => {
  const edit = session(1, ["Write", "a.ts"]).steps[0]
  const run = trace([edit, { source: "user", message: "Not so." }, edit])
  const q2c = async (files) => (await score(files, { traces: true })).questions[1].probes[2].status
  expect([await q2c({ "t/a.json": run }), await q2c(trial("t/a", run, rewarded(1)))]).toEqual(["met", "unknown"])
})

it("neither a subagent's work before the user came back nor a client's message answers Q2c", async () => {
  const edit = session(1, ["Write", "a.ts"]).steps[0]
  const user = (message) => ({ source: "user", message })
  const delegates = step([call("Task", "d", {})], {
    ...observing({ source_call_id: "d", content: "ok", subagent_trajectory_ref: [{ trajectory_id: "helper" }] }),
  })
  const q2c = async (...steps) => {
    const helpers = steps.includes(delegates) ? [{ ...trace([edit]), trajectory_id: "helper" }] : []
    const run = { ...trace(steps), subagent_trajectories: helpers }
    return (await score({ "t/a.json": run }, { traces: true })).questions[1].probes[2].status
  }
  expect(await q2c(edit, delegates, user("Commit it."))).toBe("unknown")
  expect(await q2c(edit, user("Stop hook feedback: lint"), edit)).toBe("unknown")
  expect(await q2c(edit, user("Not so."), delegates)).toBe("met")
  expect(await q2c(delegates, user("Not so."), edit)).toBe("met")
})

it("advice names a run's documents only where they are committed", async () => {
  const space = project({
    ...WORKSPACE,
    "plans/one.md": "A plan.\n",
    "t/a.json": session(1, ["Write", "/tmp/draft.md"], ["Write", "/app/plans/one.md"], ["Write", "/app/a.ts"]),
    "t/b.json": session(2, ["Read", "/app/guide.md"], ["Write", "/app/guide.md"], ["Write", "/app/a.ts"]),
    "t/c.json": session(3, ["Write", "/app/README.md"], ["Write", "/app/a.ts"]),
  })
  const advice = async () => JSON.stringify((await scoreIn(space, { traces: true, workspace: true })).compensations[1])
  expect(await advice()).not.toMatch(/draft\.md|plans\//)
  for (const args of ["init -q", "add -A", "commit -qm Change"]) gitIn(space.root)(...args.split(" "))
  expect(await advice()).toContain(`${space.path("plans")}/, as some already do`)
})

it("advice says when the file that should import memory is not there yet", async () => {
  const run = session(1, ["Read", "/app/a.ts"], ["Write", "/app/a.ts"])
  const advice = async (more) => {
    const files = { ".agents/memory/db.md": "- Staging is small.\n", "t/a.json": run, ...more }
    return JSON.stringify((await score(files, { traces: true, workspace: true })).compensations[0])
  }
  expect(await advice({})).toMatch(/ from a new \S+AGENTS\.md,/)
  expect(await advice({ "CLAUDE.md": "Be brief.\n" })).toMatch(/ from \S+CLAUDE\.md,/)
})

it.each(["/app/chapters/one.md", "/app/content/notes/one.md"])("%s is the work itself, and no plan", async (path) => {
  const card = await score({ "t/a.json": session(1, ["Write", path], ["Write", "/app/a.ts"]) }, { traces: true })
  expect(card.questions[1].anchors[2].status).toBe("unmet")
})

it("a plan before the last write earns Q2 0.75, unless the threshold is raised", async () => {
  const space = project({
    ...WORKSPACE,
    "t/a.json": session(1, ["Write", "/app/plan.md"], ["Write", "/app/a.ts"]),
    "t/b.json": session(2, ["Write", "/app/a.ts"], ["Write", "/app/notes.md"]),
    "strict.yaml": "scorecard: {thresholds: {artifact_share: 0.6}}",
  })
  const q2 = async (config) => (await scoreIn(space, { traces: true, workspace: true, config })).questions[1].score
  expect([await q2(false), await q2(space.path("strict.yaml"))]).toEqual([0.75, 0.5])
})

it("history shows consolidation, and which artifacts are committed", async () => {
  const space = project({
    ...WORKSPACE,
    "AGENTS.md": `@${MEMORY}\n@.agents/memories/USER.md\n`,
    ".agents/log.md": "# Log\n\n## 2026-03-01 09:00\n\n- Started.\n",
    "work/plan.md": "A plan.\n",
    "t/a.json": session(1, ["Write", "/app/work/plan.md"], ["Write", "/app/draft.md"], ["Write", "/app/a.ts"]),
  })
  const git = gitIn(space.root)
  const commit = (files) => (space.write(files), git("add", "-A"), git("commit", "-qm", "Change"))
  const questions = async () => (await scoreIn(space, { traces: true, workspace: true })).questions
  git("init", "-q")
  commit({ ".agents/knowledge/db.md": "Staging is small.\n" })
  expect((await questions())[0].score).toBe(0.75)
  commit({ [MEMORY]: "- Deploys are on Mondays.\n", ".agents/knowledge/db.md": "Staging is rebuilt every night.\n" })
  const [memory, artifacts] = await questions()
  expect(memory.score).toBe(1)
  expect(artifacts.evidence).toContainEqual(
    expect.objectContaining({ status: "unmet", places: [{ file: "/app/draft.md" }] }),
  )
})

it.each([
  ["before MEMORY.md got its name counts", { ".agents/knowledge/db.md": "Staging is rebuilt every night.\n" }, 1],
  ["is not shown by a lost line and a move", {}, 0.75],
])("consolidation %s", async (_, knowledge, expected) => {
  const space = project({
    ...WORKSPACE,
    "AGENTS.md": `@${MEMORY}\n@.agents/memories/USER.md\n`,
    ".agents/log.md": "# Log\n\n## 2026-03-01 09:00\n\n- Started.\n",
    ".agents/knowledge/db.md": "Staging is small.\n",
    "t/a.json": session(1, ["Write", "/app/a.ts"]),
  })
  const git = gitIn(space.root)
  const commit = (files) => (space.write(files), git("add", "-A"), git("commit", "-qm", "Change"))
  git("init", "-q")
  git("add", "-A")
  git("mv", MEMORY, "NOTES.md")
  commit({})
  commit({ "NOTES.md": "- Deploys are on Mondays.\n", ...knowledge })
  git("mv", "NOTES.md", MEMORY)
  git("mv", ".agents/knowledge/db.md", ".agents/knowledge/staging.md")
  commit({})
  expect((await scoreIn(space, { traces: true, workspace: true })).questions[0].score).toBe(expected)
})

it("Q3 is 1 only with stored scores that improve after a promotion that succeeded", async () => {
  const q3 = async (status, points) => {
    const records = Array.from({ length: 10 }, (_, n) => [
      `r/${n}.json`,
      record(n + 1, [
        { agent: "markdown-eval", test_results: `score=${points(n)}/11` },
        ...(n === 2 ? [{ agent: "markdown-promote", status }] : []),
      ]),
    ])
    records[2][1].description += `\n## Failures observed\n- npm test: the cache is cold\n`
    return (await score({ ...WORKSPACE, ...Object.fromEntries(records) }, { records: true, workspace: true }))
      .questions[2].score
  }
  expect([await q3("success", (n) => n), await q3("success", (n) => 10 - n), await q3("pending", (n) => n)]).toEqual([
    1, 0.75, 0.5,
  ])
})

it("a declared score stops at the ceiling of the derived one", async () => {
  const declared = { scores: { Q2: { score: 1, evidence: [{ statement: "It plans.", source: "the demo" }] } } }
  const card = await score({ "t/a.json": session(1, ["Read", "a.ts"]) }, { traces: true, declared })
  expect(card.questions[1]).toMatchObject({ score: 0.5, ceiling: 0.5, derived: { score: 0.5, ceiling: 0.5 } })
  expect(card.warnings.map(({ id }) => id)).toContain("scorecard.contradicted")
})

const said = { statement: "I saw it.", source: "the demo" }
it.each([
  ["twelve yeses", { answers: Object.fromEntries(PROBE_IDS.map((id) => [id, { answer: "yes", ...said }])) }],
  ["full scores", { scores: Object.fromEntries(QUESTION_IDS.map((id) => [id, { score: 1, evidence: [said] }])) }],
])("%s do not pass against the traces, even when one of those is cut", async (_, declared) => {
  const files = {
    ...trial("t/a", session(1, ["Read", "a.ts"], ["Write", "a.ts"]), rewarded(1)),
    ...trial("t/b", session(2, ["Read", "b.ts"], ["Write", "b.ts"]), rewarded(1)),
  }
  const options = { traces: true, declared, maxRisk: "LOW" }
  const card = await score(files, options)
  expect(ranges(card)).toEqual([
    [0.25, 0.25],
    [0.5, 0.5],
    [0.25, 0.25],
  ])
  expect(card.gates[0].status).toBe("failed")
  expect(card.warnings.filter(({ id }) => id === "scorecard.contradicted").length).toBeGreaterThan(1)
  for (const maxUnclear of [0, 1]) {
    const cut = await score({ ...files, "t/c/trajectory.json": '{"steps": [' }, { ...options, maxUnclear })
    expect([cut.risk, cut.gates[0].status]).toEqual(["HIGH", "inconclusive"])
  }
  expect((await score({}, { declared, maxRisk: "LOW" })).gates[0].status).toBe("passed")
})

it("a risk that unseen runs could take out of its range says that it is of what can be seen", async () => {
  const card = await score({ "t/a.json": session(1, ["Read", "a.ts"], ["Write", "a.ts"]) }, { traces: true })
  const { worst, best } = card.risk_range
  const opening = (risk, best_risk) =>
    riskText({ ...card, worst_case: { unseen_run_count: 1, risk, best_risk } }).split(" is ")[0]
  expect([riskText(card).split(" is ")[0], opening(worst, best), opening("CRITICAL", best)]).toEqual([
    "The risk",
    "The risk",
    "On what can be seen, the risk",
  ])
})

it("copies of a good trace neither raise a share nor widen an allowance", async () => {
  const cardOf = (nameOf) =>
    score(
      Object.assign(
        { "t/silent.json": trace(["Read"]), "t/cut/trajectory.json": '{"steps": [' },
        ...Array.from({ length: 40 }, (_, n) => ({ [`t/${n}.json`]: session(1, ["Read", nameOf(n)]) })),
      ),
      { traces: true },
    )
  const [distinct, copied] = [await cardOf((n) => `${n}.ts`), await cardOf(() => "a.ts")]
  const results = ({ questions }) => questions[1].probes[0].status
  expect([results(distinct), results(copied)]).toEqual(["met", "unknown"])
  expect([distinct, copied].map((card) => card.worst_case.repeated_run_count)).toEqual([undefined, 39])
})

it("the compensations and the spec name the agent's own files and tools", async () => {
  const lookups = (n) => session(n, ["orders.lookup", "x"], ["orders.lookup", "y"])
  const space = project({ ...WORKSPACE, "t/a.json": lookups(1), "t/b.json": lookups(2) })
  const card = await scoreIn(space, { traces: true, workspace: true })
  expect(card.delegation_spec.pre_flight).toMatchObject({
    context_package: ["AGENTS.md", ".agents/memories/USER.md", MEMORY].map(space.path),
    tool_access: ["orders.lookup"],
  })
  expect(card.compensations[0].parts[1].action).toContain(space.path(MEMORY))
  expect(card.compensations[1].parts[0].action).toContain("orders.lookup")
})

it("unreadable traces and records are named, and the rest is scored", async () => {
  const files = {
    "t/a.json": session(1, ["Read", "a"]),
    "t/b.json": session(2, ["Read", "a"]),
    "t/trajectory.json": '{"steps": [',
    "r/1.json": record(1),
    "r/2.json": "{",
  }
  const card = await score(files, { traces: true, records: true })
  const named = card.findings.filter(({ severity }) => severity === "error").map(({ place }) => place.file)
  expect(named).toEqual([expect.stringMatching(/r\/2\.json$/), expect.stringMatching(/t\/trajectory\.json$/)])
  expect(card.questions[1].score).toBe(0.25)
})

it("a log in a format that is not read leaves open whether the traces are valid", async () => {
  const pi = [
    { type: "session", version: 3, id: "s", timestamp: "2026-01-01T00:00:00Z", cwd: "/app" },
    { type: "message", id: "m", parentId: null, message: { role: "user", content: [{ type: "text", text: "Hi" }] } },
  ]
  const files = {
    "t/a.json": session(1, ["Read", "a"]),
    "t/b.json": session(2, ["Read", "a"]),
    "t/c.jsonl": pi.map((row) => `${JSON.stringify(row)}\n`).join(""),
  }
  const card = await score(files, { traces: true })
  expect(card.findings.map(({ id }) => id)).toContain("trace.unread_format")
  expect(card.questions[1]).toMatchObject({ score: 0.25, ceiling: 0.5 })
})

it("scores a workspace under another name as it does .agents, and cites the files that are there", async () => {
  const scored = async (name) => {
    const folder = project({
      [`${name}/index.md`]: "# Index\n",
      [`${name}/log.md`]: "## 2026-03-02 09:00\n\n- Read.\n\n## 2026-03-01 09:00\n\n- Set up.\n",
      [`${name}/skills/index.md`]: "# Skills\n",
      [`${name}/memories/MEMORY.md`]: WORKSPACE[MEMORY],
    })
    const git = gitIn(folder.path(name))
    for (const args of ["init -q", "add -A", "commit -qm Work"]) git(...args.split(" "))
    const { questions } = await scoreIn(folder, { workspace: folder.path(name) })
    return { questions, text: JSON.stringify(questions).replaceAll(folder.root, "") }
  }
  const [usual, clone] = [await scored(".agents"), await scored("dots")]
  const scores = ({ questions }) => Object.values(questions).map(({ score, ceiling }) => [score, ceiling])
  expect(scores(clone)).toEqual(scores(usual))
  expect(clone.text).toContain('"/dots/log.md"')
  expect(clone.text).not.toContain('"/.agents/')
})

it("a session starts with its folder's instructions, and with Claude Code's own memory", async () => {
  const q1 = async (file_path, cwd, workspace?) => {
    const files = {
      "AGENTS.md": "# Rules\n",
      "t/a.jsonl": inFolder(1, "/app", "Write", { file_path, content: `- [Cache](cache.md): ${NOTE}` }),
      "t/b.jsonl": inFolder(2, cwd, "Bash", { command: "ls" }),
    }
    const { score: earned, probes } = (await score(files, { traces: true, workspace })).questions[0]
    return [earned, probes[2].status, probes[3].status]
  }
  const own = "/home/u/.claude/projects/-app/memory/MEMORY.md"
  expect(await q1(own, "/app", true)).toEqual([0.5, "unknown", "met"])
  expect(await q1(own, "/other", true)).toEqual([0.25, "unknown", "met"])
  expect(await q1("/app/CLAUDE.md", "/app")).toEqual([0.5, "unknown", "unknown"])
  expect(await q1("/app/test/CLAUDE.md", "/app")).toEqual([0.25, "unknown", "unknown"])
})

const erring = (content) => ({ content, extra: { tool_result_is_error: true } })

it("a call that was refused or dropped did not fail", async () => {
  const errors = [
    "File does not exist.",
    "<tool_use_error>Sibling tool call errored</tool_use_error>",
    "The user doesn't want to proceed with this tool use.",
  ]
  const run = session(1, ...errors.map((text) => ["Read", "a.ts", erring(text)]))
  expect((await score({ "t/a.json": run }, { traces: true })).track_record.tool_calls).toEqual({ failed: 1, of: 1 })
})

it("Q3d is not met by a note after which the command fails again", async () => {
  const lesson = "Run npm test only after the cache has been warmed."
  const failing = (n) => session(n, ["Bash", undefined, erring("1 failed"), { command: "npm test" }]).steps
  const q3d = async (...after) => {
    const files = {
      "t/a.json": trace([...failing(1), ...write(1, {}, "CLAUDE.md", lesson).steps]),
      "t/b.json": trace([...read(2, lesson, "CLAUDE.md").steps, ...after]),
    }
    return (await score(files, { traces: true })).questions[2].probes[3].status
  }
  expect([await q3d(), await q3d(...failing(2))]).toEqual(["met", "unknown"])
})

it("Q3c needs a session after a promotion", async () => {
  const scored = { agent: OUTCOME_AGENTS.evaluation, status: "success" }
  const q3c = async (promotedOn) => {
    const promotion = { agent: OUTCOME_AGENTS.promotion, status: "success", recorded_at: day(promotedOn) }
    const records = [1, 2, 4].map((n) => [`r/${n}.json`, record(n, n === 1 ? [scored, promotion] : [scored])])
    const card = await score(
      { "AGENTS.md": "# Rules\n", ...Object.fromEntries(records) },
      { records: true, workspace: true },
    )
    return card.questions[2].probes[2].status
  }
  expect([await q3c(3), await q3c(5)]).toEqual(["met", "unknown"])
})
