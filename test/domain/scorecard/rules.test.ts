import fc from "fast-check"
import { expect, it } from "vitest"
import { CallView } from "../../../src/domain/matcher/CallView.ts"
import { accessFinder } from "../../../src/domain/scorecard/access.ts"
import { buildScorecard, recheck } from "../../../src/domain/scorecard/build.ts"
import { PROBE_IDS } from "../../../src/domain/scorecard/questions.ts"
import { isScore } from "../../../src/domain/scorecard/risk.ts"
import { riskGate } from "../../../src/domain/scorecard/riskGate.ts"
import { storeAt } from "../../../src/domain/scorecard/stores.ts"
import { Session } from "../../../src/domain/trace/actions/Session.ts"

const evidence = [{ statement: "Seen in the trial.", source: "ticket 7" }]
const card = ([a, b, c], more = {}, settings = {}) =>
  buildScorecard(
    {
      tool: "Helpwell",
      use_case: "refunds",
      accept: ["The amount is right."],
      scores: { Q1: { score: a, evidence }, Q2: { score: b, evidence }, Q3: { score: c, evidence } },
      ...more,
    },
    {},
    settings,
  )
const ids = (findings) => findings.map(({ id }) => id)

it.each([
  [[0.75, 0.75, 0.75], 2.25, "LOW", ""],
  [[0.75, 0.75, 0.74], 2.24, "MEDIUM", "Q3"],
  [[1, 0.25, 1], 2.25, "LOW", "Q2"],
  [[0.7, 0.6, 0.2], 1.5, "MEDIUM", "Q1 Q2 Q3"],
  [[0.5, 0.5, 0.49], 1.49, "HIGH", "Q1 Q2 Q3"],
  [[0.3, 0.35, 0.1], 0.75, "HIGH", "Q1 Q2 Q3"],
  [[0.25, 0.25, 0.24], 0.74, "CRITICAL", "Q1 Q2 Q3"],
  [[0, 1, 0], 1, "HIGH", "Q1 Q3"],
])("%j sums exactly to %d, which is %s", (scores, composite, risk, weak) => {
  const made = card(scores)
  expect(made).toMatchObject({ composite, risk, valid: true })
  expect(made.compensations.map(({ question }) => question).join(" ")).toBe(weak)
})

it("the 125 combinations of anchors fall 20, 52, 43 and 10 into the levels", () => {
  const anchors = [0, 0.25, 0.5, 0.75, 1]
  const counts = { LOW: 0, MEDIUM: 0, HIGH: 0, CRITICAL: 0 }
  for (const a of anchors) for (const b of anchors) for (const c of anchors) counts[card([a, b, c]).risk]++
  expect(counts).toEqual({ LOW: 20, MEDIUM: 52, HIGH: 43, CRITICAL: 10 })
})

it("every hundredth is a score, and nothing finer or outside 0 to 1 is", () => {
  expect(Array.from({ length: 101 }, (_, n) => n / 100).every(isScore)).toBe(true)
  expect([0.745, -0.25, 1.01, NaN].some(isScore)).toBe(false)
})

it("a weak question keeps the level, but is warned of and rules out fire-and-forget", () => {
  const made = card([1, 0.25, 1], { mode: "fire-and-forget" })
  expect([made.risk, made.delegation_spec.execution.mode]).toEqual(["LOW", "hybrid"])
  expect(ids(made.warnings)).toEqual(["scorecard.weak", "scorecard.mode"])
  // `check` prints these without the rest of the card.
  expect(made.warnings.map(({ repair }) => repair)).toEqual([
    expect.stringContaining("`probative scorecard`"),
    "Delegate as hybrid.",
  ])
})

it.each([
  [[1, 0.5, 1], "fire-and-forget", 50],
  [[0.5, 0.5, 0.5], "hybrid", 15],
  [[0.5, 0.5, 0], "supervised", 1],
  [[0, 0.5, 0], "none", 0],
])("the risk of %j caps the mode at %s and the steps at %d", (scores, mode, max_autonomous_steps) => {
  const { execution, notice } = card(scores, { mode: "fire-and-forget" }).delegation_spec
  expect(execution).toMatchObject({ mode, max_autonomous_steps })
  expect(notice !== null).toBe(mode === "none")
})

const answered = (answers, more = {}) => {
  const given = Object.entries(answers).map(([id, answer]) => [id, { answer, ...evidence[0] }])
  return card([], { scores: {}, answers: Object.fromEntries(given), ...more })
}

it.each([
  [{ Q2a: "yes" }, 0.5, 1],
  [{ Q2a: "yes", Q2b: "no" }, 0.5, 0.5],
  [{ Q2a: "yes", Q2b: "yes", Q2c: "yes" }, 0.75, 1],
  [{ Q2a: true, Q2b: true, Q2c: true, Q2d: true }, 1, 1],
  [{ Q2a: "no", Q2d: "yes" }, 0.25, 0.25],
  [{ Q2b: "no" }, null, 0.5],
])("the answers %j give a score from %s to %d", (answers, score, ceiling) => {
  expect(answered(answers).questions[1]).toMatchObject({ score, ceiling })
})

it.each(PROBE_IDS)("%s bears on its score, also on one that is declared", (id) => {
  const all = Object.fromEntries(PROBE_IDS.map((one) => [one, "yes"]))
  const scores = { [id.slice(0, 2)]: { score: 1, evidence } }
  expect(answered(all)).toMatchObject({ composite: 3, valid: true })
  expect(answered({ ...all, [id]: "no" }).composite).toBeLessThan(3)
  expect(answered({ ...all, [id]: "no" }, { scores }).composite).toBeLessThan(3)
})

it("a saved score above what its sources allowed is invalid", () => {
  const saved = card([1, 1, 1])
  const questions = saved.questions.with(0, { ...saved.questions[0], derived: { score: 0.25, ceiling: 0.5 } })
  expect([recheck(saved).valid, recheck({ ...saved, questions }).valid]).toEqual([true, false])
})

it("an answer needs its evidence", () => {
  const answers = { Q1a: { answer: "yes", statement: "TBD", source: "ticket 7" } }
  expect(ids(card([1, 1, 1], { answers }).violations)).toEqual(["scorecard.evidence"])
})

it("the gate passes only on the worst end of the range, and fails only on its best", () => {
  const made = card([], { scores: { Q1: { score: 0.5, evidence }, Q2: { score: 0.5, evidence } } })
  expect(made.risk_range).toEqual({ worst: "HIGH", best: "MEDIUM" })
  const statuses = ["HIGH", "MEDIUM", "LOW"].map((most) => riskGate(made, most, { count: 0 }).status)
  expect(statuses).toEqual(["passed", "inconclusive", "failed"])
})

it.each([
  ["/w/.agents/memory/bolt.md", "memory"],
  ["/u/.claude/projects/-w/memory/db.md", "memory"],
  ["/memories/a.txt", "memory"],
  ["C:\\w\\CLAUDE.md", "instructions"],
  ["/w/.claude/skills/a/run.sh", "skill"],
  ["/w/docs/memory/buffer.md", "doc"],
  ["/w/src/memory/README.md", undefined],
  ["/w/src/skills/a/index.ts", undefined],
  ["/w/docs/conf.py", undefined],
])("%s is a store of the kind %s", (path, kind) => expect(storeAt(path)?.kind).toBe(kind))

it("the settings change the step limit", () => {
  expect(card([1, 1, 1], {}, { max_steps: { LOW: 8 } }).delegation_spec.execution.max_autonomous_steps).toBe(8)
})

it.each([
  ["no evidence", { scores: { Q1: { score: 1 }, Q2: { score: 1, evidence }, Q3: { score: 1, evidence } } }, "evidence"],
  ["a placeholder for a compensation", { compensations: { memory_proxy: "TBD" } }, "compensation"],
  ["no acceptance criteria", { accept: [] }, "delegation_spec"],
  ["a placeholder in the spec", { accept: ["<criteria>"] }, "delegation_spec"],
])("an evaluation with %s is invalid", (_, more, rule) => {
  const made = card([0.5, 1, 1], more)
  expect([made.valid, ids(made.violations)]).toEqual([false, [`scorecard.${rule}`]])
})

it("a saved risk that the scores do not give is a violation, and is computed again", () => {
  const checked = recheck({ ...card([0.5, 0.5, 0]), risk: "LOW" })
  expect([checked.risk, ids(checked.violations)]).toEqual(["HIGH", ["scorecard.risk"]])
})

it("TODO in the use case or in a file's name is no placeholder", () => {
  expect(card([0, 1, 0], { use_case: "triage TODO comments", context: ["TODO.md"] }).valid).toBe(true)
})

it("the notes file has the same name however the use case's accents are encoded", () => {
  const { post_flight } = card([1, 1, 1], { use_case: "Résumé reviews".normalize("NFD") }).delegation_spec
  expect(post_flight.extract_learnings_to).toBe("notes/résumé-reviews.md")
})

it("secrets in a declaration are masked", () => {
  const token = `ghp_${"a1B2".repeat(9)}`
  expect(JSON.stringify(card([1, 1, 1], { tools: [`GitHub ${token}`] }))).not.toContain(token)
})

const find = accessFinder({ writes: { tool: "notes.save" } })
const accesses = (name, args) => {
  const view = new CallView({ name, arguments: args }, { own: [], stepResults: [] })
  view.read(new Session())
  return find(view).map((a) => a.join(" "))
}

it.each([
  ["Read", { file_path: "/app/a.md" }, ["read /app/a.md"]],
  ["Write", { file_path: "a.md", content: "see b.md" }, ["write a.md"]],
  ["str_replace_editor", { command: "view", path: "a.md" }, ["read a.md"]],
  ["apply_patch", { input: "*** Begin Patch\n*** Add File: a.md\n+x" }, ["write a.md"]],
  ["Bash", { command: "cat a.md && grep x docs/ 2>/dev/null" }, ["read a.md", "search docs"]],
  ["Bash", { command: "cat <<'EOF' > a.md\nx > b.md\nEOF" }, ["write a.md"]],
  ["Bash", { command: "echo 'cat a.md > b.md'" }, []],
  ["Bash", { command: "echo x | ssh web 'cat >> MEMORY.md'" }, []],
  ["Bash", { command: "ssh web cat a.md > b.md" }, ["write b.md"]],
  ["Bash", { command: "echo x | sudo docker exec -i web tee MEMORY.md" }, []],
  ["Bash", { command: "docker compose exec web cat a.md > b.md" }, ["write b.md"]],
  ["Bash", { command: "kubectl exec web -- sh -c 'echo x > MEMORY.md'" }, []],
  ["Bash", { command: "docker cp a.md web:/app/MEMORY.md" }, ["read a.md"]],
  ["Bash", { command: "docker cp web:/app/MEMORY.md a.md" }, ["write a.md"]],
  ["Bash", { command: "scp a.md web:MEMORY.md" }, ["read a.md"]],
  ["Bash", { command: "ssh web touch a.md; touch a.md" }, ["write a.md"]],
  ["Bash", { command: "scp web:MEMORY.md a.md" }, ["write a.md"]],
  ["Bash", { command: "rsync a.md me@web:/app/MEMORY.md" }, ["read a.md"]],
  ["Bash", { command: "rsync a.md b.md" }, ["write b.md", "read a.md"]],
  ["save_memory", { fact: "x" }, ["write memory tool"]],
  ["notes.save", { path: "a.md" }, ["write a.md"]],
])("%s with %j gives %j", (name, args, expected) => expect(accesses(name, args)).toEqual(expected))

it("quoted text never counts as a redirection", () => {
  const text = fc.array(fc.constantFrom(">", " ", "a.md", "<<", "EOF", '"', "\n")).map((parts) => parts.join(""))
  fc.assert(
    fc.property(text, (quoted) => {
      expect(accesses("Bash", { command: `echo '${quoted}' >> out.md` })).toEqual(["write out.md"])
    }),
    { seed: 1 },
  )
})
