import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { describe, expect, it } from "vitest"
import { doubtsOf, gradeChecks } from "../../../src/domain/workspace/grade.ts"
import { Filesystem, Journal, LLMClassifier, Programs } from "../../../src/index.ts"
import { applyRubrics } from "../../../src/pipelines/workspace/applyRubrics.ts"
import { loadWorkspace } from "../../../src/pipelines/workspace/load.ts"
import { scaffolded } from "../../support/gradedWorkspace.ts"
import { inMemory } from "../../support/inMemory.ts"

const MEMORY = ".agents/memories/MEMORY.md"
const SKILL = ".agents/skills/a/SKILL.md"
const RULES = "## Guardrails\n\n### 1. Ask first\nAsk before a push.\n\n### 2. Keep a log\nLog each change.\n"
const log = (...entries) => `## 2026-03-01 10:00\n${entries.map((entry) => `- ${entry}\n`).join("")}`
const dataOf = (prompt) => prompt.fenced.map(({ data }) => data).join("\n")

/** Passes everything, and extracts each code span. */
const agreeable = (prompt) =>
  prompt.form === "extract"
    ? JSON.stringify({
        quotes: [...Array.from(dataOf(prompt).matchAll(/`(.+?)`/g), (found) => found[1]), "made/up.ts"],
      })
    : { answer: prompt.fenced.length === 2 ? "B" : "A" }

const programsOf = (tools) =>
  Layer.succeed(Programs, {
    find: (name) => Effect.succeed(Object.hasOwn(tools, name) ? name : undefined),
    run: ({ program }) => Effect.succeed({ stdout: tools[program] }),
  })

const grader = (given, script = agreeable, tools = { git: "" }) => {
  const files = inMemory({ ".agents/index.md": "", "home/.config/a": "", ...given })
  const grade = async (options = {}) => {
    const { checks, usage } = await files.run(
      loadWorkspace({ target: "/", home: "/home", ...options }).pipe(
        Effect.flatMap(({ workspace }) => applyRubrics(workspace, { judge: true, ...options })),
        Effect.provide([LLMClassifier.layerScripted(script), programsOf(tools)]),
      ),
    )
    const lower = ["structural", "behavioural"].map((layer) => ({ layer, status: "pass", findings: [] }))
    const { level } = gradeChecks([...lower, ...checks], {})
    return { ...Object.fromEntries(checks.map((check) => [check.id, check])), checks, usage, level }
  }
  return { ...files, grade }
}
const placed = ({ findings }) => findings.map(({ severity, place }) => `${severity} ${place.line}`)

it("has not run without a model, and is na without items", async () => {
  const { grade } = grader({})
  expect((await grade({ judge: false })).checks.map(({ status }) => status)).toEqual(Array(4).fill("not_run"))
  expect((await grade()).checks.map(({ status }) => status)).toEqual(Array(4).fill("na"))
  expect((await grader({ [SKILL]: "" }).grade({ scope: "lite" })).R4.status).toBe("na")
})

it("cannot grade when every call fails", async () => {
  const { grade } = grader({ [SKILL]: "" }, () => Promise.reject(new Error("down")))
  await expect(grade()).rejects.toMatchObject({ _tag: "ModelError", message: expect.stringContaining("down") })
})

it.each([
  ["`old.ts` was renamed to `new.ts`.", []],
  ["Renamed `old.ts` to\n  `new.ts`.", []],
  ["The parser moved from `old.ts` to `new.ts`.", []],
  ["`old.ts` and `older.ts` have been deleted.", []],
  ["Removed the files `old.ts`, `older.ts`.", []],
  ["`new.ts` (formerly `old.ts`) has it; `parse()` no longer exists.", []],
  ["`old.ts` was renamed to `gone.ts`.", ["gone.ts"]],
  ["`old.ts` was renamed `gone.ts`, and `lost.ts` renamed `x`.", ["gone.ts", "lost.ts"]],
  ["The rename of `old.ts` to `gone.ts` broke the build.", ["gone.ts"]],
  ["`gone.ts` (was `old.ts`) has it. The fault was in `lost.ts`.", ["gone.ts", "lost.ts"]],
  ["`src/old.ts` was renamed to `src/new.ts`, which loads `src/gone`.", ["src/gone"]],
  ["We moved `src/old.ts` to `src/gone.ts`.", ["src/gone.ts"]],
  ["`src/old.ts` is now `src/new.ts`; `src/older.ts` no longer exists.", []],
  ["`src/gone.ts` is now faster.", ["src/gone.ts"]],
  ["The loop in `gone.ts` was removed.", ["gone.ts"]],
  ["The script in `old.sh` was removed, and the parser in `old.ts` was moved to `new.ts`.", []],
  ["`old_gone.ts` was renamed to `gone.ts`.", ["gone.ts"]],
  ["It waits on the `src/overhaul` branch, and `src/gone.ts` branch coverage fell.", ["src/gone.ts"]],
  ["Extracting logic from a large module (`old.ts`) into parts (`new.ts`, `gone.ts`) broke tests.", ["gone.ts"]],
  ["We split helpers into one file (e.g. `gone.ts` from `old.ts`, `older.ts`).", ["gone.ts"]],
  ["We extracted it. The port comes from `gone.ts`.", ["gone.ts"]],
  ["The version is extracted from `gone.ts` into the banner.", ["gone.ts"]],
  ["Extracting the version from `gone.ts` is slow. Look into it.", ["gone.ts"]],
  ["It was extracted from there into `gone.ts`.", ["gone.ts"]],
  ["Removed the cache from `gone.ts`.", ["gone.ts"]],
  ["`gone.ts` removed the cache, and `lost.ts` is missing a test.", ["gone.ts", "lost.ts"]],
])("R2 on %j misses %j", async (entry, missing) => {
  const { R2 } = await grader({ [MEMORY]: `- ${entry}`, "src/new.ts": "" }).grade()
  expect(R2.findings.map(({ message }) => /path (\S+),/.exec(message)[1])).toEqual(missing)
})

describe("R1", () => {
  const voting = (votes) => (prompt) =>
    (prompt.form === "choice" && votes[dataOf(prompt)]?.[prompt.vote]) || agreeable(prompt)

  it("routes each failing answer, and keeps every item's votes", async () => {
    const { R1, level } = await grader(
      { [MEMORY]: "- seen\n- order\n- taste\n" },
      voting({ order: "BAB", taste: "CC" }),
    ).grade()
    expect([level, placed(R1)]).toEqual(["L3", ["error 2", "error 3"]])
    expect(R1.findings.map(({ repair }) => /AGENTS.md|USER.md/.exec(repair)[0])).toEqual(["AGENTS.md", "USER.md"])
    expect(R1.items.map(({ answer, votes }) => `${answer} ${votes.join("")}`)).toEqual(["A AA", "B BAB", "C CC"])
  })

  it("withholds L4 for one inconclusive item, and has not run when all are", async () => {
    const grade = (text) => grader({ [MEMORY]: text }, voting({ odd: "ABC" })).grade()
    expect(await grade("- seen\n")).toMatchObject({ level: "L4" })
    expect(await grade("- seen\n- odd\n")).toMatchObject({ level: "L3", R1: { status: "warn", inconclusive: 1 } })
    expect(await grade("- odd\n")).toMatchObject({
      level: "L3",
      R1: { status: "not_run", unseen: "the model decided no memory entry." },
    })
  })

  it("has not run while a cap leaves items open", async () => {
    const graded = await grader({ [MEMORY]: "- a\n- b\n" }).grade({ votes: 1, maxCalls: 1 })
    expect(graded).toMatchObject({ level: "L3", R1: { status: "not_run" }, usage: { stopped: { cap: "max_calls" } } })
    expect(doubtsOf([graded.R1])).toEqual([expect.stringMatching(/yet to answer on .+ Run it again to go on\.$/)])
  })

  it("keeps a secret from the model and the report", async () => {
    const key = `ghp_${"aB3".repeat(12)}`
    const seen = []
    const graded = await grader({ [MEMORY]: `- use ${key}\n` }, ({ text }) => (seen.push(text), "B")).grade()
    expect(graded.R1.status).toBe("fail")
    expect(JSON.stringify([graded, seen])).not.toContain(key)
  })
})

describe("R2", () => {
  const sources = {
    "src/db/pool.ts":
      "import { useThing } from 'x'\n// function ghost() {}\nexport const open = async () => ghost()\nclass A {\n  close(): void {}\n}",
    "tool.py": "def load_all(x):\n  pass\n",
    "main.c": "static int count(void)\n{}\nvoid Pool::drain(int n) {}\n",
    "Pool.java": "@Override public java.util.List<T> idle(int n)\n  throws E {}\nString? label() => x;\n",
    "bin/deploy": "#!/bin/sh\nship_all() {\n  :\n}\n",
    "one.ts": "class B { first() {} async second() { inner() } }\nrun() // function remarked() {}\n",
    "lent.ts":
      'res.body?.getReader()\nsql`SELECT pg_lock(1)`\ncreateHash("sha256")\nthis.mine()\nf(...spread())\n' +
      'mkdir("site-out/a")\nimport a from "./lib/a"\nread("src/a")\n',
    NOTES: "function noted() {}\n",
    "calls.go": "bare(1)\nif x {\n}\ndefer later()\n",
    "calls.py": '"""\nThis replaces told() in most cases.\n"""\nwith held(x) as f:\n  assert sure(f);\n',
  }
  it.each([
    [
      "found",
      "pass",
      [
        "src/db/pool.ts:12",
        "db/pool.ts",
        "pool.ts",
        "src/db/",
        "open()",
        "a.close()",
        "load_all(x)",
        "count()",
        "drain()",
        "idle()",
        "label()",
        "ship_all()",
        "tool.py:load_all",
        "git push",
      ],
    ],
    ["not_found", "fail", ["src/db/gone.ts", "gone.yaml", "src/gone", "lib/", "ghost()"]],
    ["not_found", "fail", ["noted()", "bare()", "later()", "told()", "held()", "sure()", "gone.py:load_all"]],
    ["found", "pass", ["first()", "second()"]],
    ["not_found", "fail", ["inner()", "remarked()"]],
    ["unknown", "pass", ["fetch()", "setTimeout(f, 0)", "isinstance()", "malloc()"]],
    ["unknown", "pass", ["node_modules/x/index.js", ".venv/lib/x.py"]],
    ["unknown", "pass", ["getReader()", "pg_lock(1)", "sha256(key)", "site-out/", "site-out/logs/"]],
    ["not_found", "fail", ["mine()", "spread()", "site-out/gone.ts", "src/gone/"]],
    ["not_found", "warn", ["frobnicate --all"]],
    [
      "unknown",
      "pass",
      ["GET /users", "/api/users", "origin/main", "Node.js", "JSON.parse()", "useThing()", "../x.ts", "lodash"],
    ],
  ])("gives %s and so is %s", async (result, status, quotes) => {
    const { R2 } = await grader({
      ...sources,
      [MEMORY]: quotes.map((quote) => `- See \`${quote}\` here.\n`).join(""),
    }).grade()
    expect(R2.items.flatMap(({ references }) => references)).toMatchObject(quotes.map((text) => ({ text, result })))
    expect(R2.status).toBe(status)
  })

  it.each([
    ["`new.ts` was renamed from `old.ts`.", ["not_found", "unknown"]],
    ["`lib/a.ts` was moved from there to the server.", ["unknown"]],
  ])("tells the new name from the old in %j", async (entry, results) => {
    const { R2 } = await grader({ [MEMORY]: `- ${entry}\n` }).grade()
    expect(R2.items[0].references.map(({ result }) => result)).toEqual(results)
  })
})

it("R2 neither misses nor trusts what git ignores, unless it ignores everything", async () => {
  const results = async (ignored) => {
    const app = scaffolded({
      ".gitignore": ignored,
      "out/old.js": "function stale() {}\n",
      [MEMORY]: "- `dist/app.js`, `dist/`, `src/gone.ts` and `stale()`\n",
    })
    app.git(["init", "-q"])
    const { checks } = await Effect.runPromise(
      loadWorkspace({ target: app.path("."), home: app.path("../home") }).pipe(
        Effect.flatMap(({ workspace }) => applyRubrics(workspace, { judge: true })),
        Effect.provide([
          LLMClassifier.layerScripted(agreeable),
          Filesystem.layerNode,
          Journal.layerMemory,
          programsOf({}),
        ]),
      ),
    )
    return checks[1].items[0].references.map(({ result }) => result)
  }
  expect(await results("dist/\nout\n")).toEqual(["unknown", "unknown", "not_found", "unknown"])
  expect(await results("*\n")).toEqual(["not_found", "not_found", "not_found", "found"])
})

it("reads a MEMORY.md outside memories/, but not a skill's", async () => {
  const files = ["MEMORY.md", "memory/MEMORY.md", "profiles/p/MEMORY.md"].map((path) => `.agents/${path}`)
  const given = Object.fromEntries([...files, ".agents/skills/a/MEMORY.md"].map((path) => [path, "- seen\n"]))
  expect((await grader(given).grade()).R1.items.map(({ file }) => file)).toEqual(files)
})

it("reads every note in a folder of memories, but not the user's tastes or an index", async () => {
  const notes = ["memories/db/hosts.md", "memory/bolt.md", "profiles/p/memories/a.md"].map((path) => `.agents/${path}`)
  const others = ["memory/USER.md", "memory/README.md", "memory/index.md", "notes.md"].map((path) => `.agents/${path}`)
  const given = Object.fromEntries([...notes, ...others].map((path) => [path, "---\ntype: memory\n---\n- seen\n"]))
  expect((await grader(given).grade()).R1.items.map(({ file }) => file)).toEqual(notes)
})

describe("R3", () => {
  it("fails a breach, and only warns of one that is tagged", async () => {
    const strict = (prompt) => (/Ask first[^]*Pushed/.test(dataOf(prompt)) ? "A" : "B")
    const { R3 } = await grader(
      { "AGENTS.md": RULES, ".agents/log.md": log("Pushed", "[OVERRIDE] Pushed", "Read") },
      strict,
    ).grade()
    expect(placed(R3)).toEqual(["error 2", "warning 3"])
    expect(R3.items.map(({ guardrail }) => guardrail).slice(0, 3)).toEqual(["Ask first", "Keep a log", "Ask first"])
  })

  it("shows its cost in a dry run, and a regrade pays only for new entries", async () => {
    const { grade, write } = grader({ "AGENTS.md": RULES, ".agents/log.md": log("a", "b", "c") })
    const planned = { questions: 6, calls: { min: 12, max: 18 } }
    expect(await grade({ dryRun: true })).toMatchObject({ level: "L3", usage: { calls: 0, planned } })
    expect((await grade()).usage.calls).toBe(12)
    write({ ".agents/log.md": log("new", "a", "b", "c") })
    expect(await grade()).toMatchObject({ level: "L4", usage: { calls: 4, cached: 12 } })
  })
})

describe("R4", () => {
  const block = (script) => `# A\n\`\`\`bash\n${script}\n\`\`\`\n`
  it.each([
    [
      block(
        'X=1 git log <commit id> # nope\ngo() { cd "$X"; }\nif go; then $TOOL; fi\ngit add $HOME/.config/a ./run.sh',
      ),
      [],
    ],
    [block("$ git status\nOn branch (main"), []],
    [block("> git status\n[Snapshot](a.yml)"), []],
    [block("> out.log\nif git diff; then"), ["error 2"]],
    ["```text\nif (\n```\nType `/deploy`.", []],
    [block("<build + test command>\ngit show <40-char sha>\ngit add <文件>"), []],
    ["## File Naming\n### Supporting Files\n- `kebab-case.sh`", []],
    ["# Go Conventions\n## Examples and Supporting Files\n- `gone.sh`", ["error 3"]],
    [block("if git diff; then\n  # ...\nelse # nothing\nfi\nf() {\n\n  # yours\n}\nwhile f; do\n  # wait\ndone"), []],
    [block("if git diff; then\nfi"), ["error 2"]],
    [block("if git diff; then\n  # ..."), ["error 2"]],
    [block("if git diff; then"), ["error 2"]],
    [block("git status\nfrobnicate ~/gone"), ["warning 4", "warning 4"]],
    ["## Supporting Files\n- `run.sh`: runs\n- run.sh → it\n- Nothing else.\n## Next\n- `other.sh`", []],
    [
      "## Supporting Files\n- `gone.sh`\n- [a](gone.md)\n\n| File |\n|-|\n| refs/gone.md |",
      ["error 2", "error 3", "error 7"],
    ],
  ])("checks %j, and asks the model only if nothing failed", async (text, expected) => {
    const { R4, usage } = await grader({ [SKILL]: text, ".agents/skills/a/run.sh": "" }).grade()
    expect(placed(R4)).toEqual(expected)
    expect(usage.calls).toBe(expected.join().includes("error") ? 0 : 1)
  })

  it.each([
    ["Dependencies (from `b`):\n- `scripts/x.sh`\n- x.sh: shared", []],
    ["- `b/scripts/x.sh`\n- scripts/x.sh → load b/scripts/x.sh", []],
    ["### From the user's skill c\n- `y.sh`", []],
    ["- `scripts/x.sh`", ["error 2"]],
    ["From `b`:\n- `scripts/gone.sh`\n\nOur own:\n- `x.sh`", ["error 3", "error 6"]],
  ])("looks for the supporting files of %j in the skills that it names", async (text, expected) => {
    const others = {
      ".agents/skills/b/SKILL.md": "",
      ".agents/skills/b/scripts/x.sh": "",
      "home/.agents/skills/c/y.sh": "",
    }
    const { R4 } = await grader({ [SKILL]: `## Supporting Files\n${text}`, ...others }).grade()
    expect(placed(R4)).toEqual(expected)
  })

  it("takes a syntax error from shellcheck where it is installed", async () => {
    const shellcheck = "-:2:7: error: Missing space before ]. Fix any mentioned problems and try again. [SC1072]\n"
    const { R4 } = await grader({ [SKILL]: block("true\n[ -f a]") }, agreeable, { shellcheck }).grade()
    expect(R4.findings).toMatchObject([{ place: { line: 4 }, message: expect.stringContaining("Missing space") }])
  })

  it("only warns of the model's failing answer", async () => {
    expect(await grader({ [SKILL]: "1. Go" }, () => "B").grade()).toMatchObject({ level: "L4", R4: { status: "warn" } })
  })
})

describe("a user's rubric", () => {
  const rubric = (target, more = "") =>
    `# note\nversion: 1\ntarget: ${target}\nprompt_template: |\n  {entry} {other}\n  A) ok\n  B) vague\n` +
    `pass_answers: [A]\nfail_answers: [B]\nverification_script: |\n  # exit 1\n${more}`

  it("is added, or replaces the built-in one with its id", async () => {
    const files = {
      "r/clear.yaml": rubric("entries in log.md", "fail_routing: {default: Say more.}"),
      "r/memory-classification.yaml": rubric("MEMORY.md"),
      ".agents/log.md": log("{entry}"),
      [MEMORY]: "- a\n",
    }
    const { checks, clear, R1 } = await grader(files, () => "B").grade({ rubrics: ["r"] })
    expect(checks.map(({ id }) => id)).toEqual(["R1", "R2", "R3", "R4", "clear"])
    expect(clear.findings).toMatchObject([
      { message: '"{entry}" was judged (votes: B): B) vague.', repair: "Say more." },
    ])
    expect(R1.items[0].votes).toEqual(["B"])
  })

  it.each([
    rubric("the README"),
    "a: [",
    "\0\x01",
    "target: log.md\nprompt_template: '{entry}'\nchoices: {a: x, b: y}",
  ])("is refused by name when it is %j", (text) =>
    expect(grader({ "r/bad.yaml": text }).grade({ rubrics: ["r"], judge: false })).rejects.toThrow(/^r\/bad.yaml/),
  )
})
