import { cpSync, existsSync, linkSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { gzipSync } from "node:zlib"
import { expect, it } from "vitest"
import { HOOK_FILES } from "../../src/domain/learnings/hookSettings.ts"
import { RECORDS, SESSIONS } from "../../src/domain/learnings/layout.ts"
import { HISTORY_FOLDER, RESULTS_FOLDER } from "../../src/domain/prompts/attest/record.ts"
import { RP1_MANIFEST } from "../../src/domain/prompts/attest/rp1.ts"
import { SUITES } from "../../src/domain/prompts/entries.ts"
import { coverage, reportCoverage } from "../../src/promise.ts"
import { project } from "../support/project.ts"

const AUDIT = ".eval-author/audit.md"
const TRIAL = "jobs/atlas-mini/rename-product__6debcc5"
const TRACE = `${TRIAL}/agent/trajectory.json`
const CONTINUATION = `${TRIAL}/agent/trajectory.cont-1.json`
const RECORD = ".github/hooks/.runtime/records/1777971660000.json"
const JUDGMENT = "judgments/erase-my-account__a207ae6.erasure_request.json"
const COVERAGE = `coverage ${TRIAL}`
const CLASSIFY = "classify claims-success.yaml model-labelled.jsonl --model file:answers.jsonl"

const copyOf = (example) => {
  const here = project()
  cpSync(resolve(import.meta.dirname, "../../examples", example), here.root, { recursive: true })
  return { ...here, run: (line) => here.run(...line.split(" ")) }
}

const contents = ({ root }) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !/\.probative(\/|$)/.test(entry.parentPath))
      .map(({ parentPath, name }) => [join(parentPath, name), readFileSync(join(parentPath, name), "latin1")]),
  )

const expectRefused = (here, line) => {
  const before = contents(here)
  const { status, stdout, stderr } = here.run(line)
  expect(stdout + stderr).toMatch(
    /would replace an input|would replace (an agent|a trace|an ATIF trace|a file of a suite|a session's log or record)|would both write here|may be an input/,
  )
  expect(status).toBe(2)
  expect(contents(here)).toEqual(before)
}

it.each([
  ["support-agent", `${COVERAGE} --rows rows.jsonl --markdown ${AUDIT}`],
  ["support-agent", `${COVERAGE} --html probative.yaml`],
  ["support-agent", `scan ${TRIAL} --markdown ${AUDIT}`],
  ["support-agent", `scan ${TRIAL} --rows ETHOS.md`],
  ["support-agent", "traces table jobs --out jobs/atlas-mini/result.json"],
  ["support-agent", `${COVERAGE} --keep-out ETHOS.md`],
  ["support-agent", `${COVERAGE} --save-baseline new/../${AUDIT}`],
  ["support-agent", `coverage jobs --out-dir each --rows ${TRACE}`],
  ["support-agent", `coverage jobs --out-dir each --out ${CONTINUATION}`],
  ["support-agent", `coverage jobs --where job=atlas-large --sarif ${TRIAL}/result.json`],
  ["support-agent", `${COVERAGE} --judgments judgments --junit ${JUDGMENT}`],
  ["support-agent", `${COVERAGE} --rows a --html ./a`],
  ["support-agent", `${COVERAGE} --out-dir a --out a/task=x/report.json`],
  ["support-agent", `${COVERAGE} --shard 1/2 --partial ${CONTINUATION}`],
  ["support-agent", `${COVERAGE} --shard 2/2 --partial ${CONTINUATION}`],
  ["support-agent", `check --sarif a.sarif --html ${TRACE}`],
  ["support-agent", `traces check jobs --junit ${CONTINUATION}`],
  ["support-agent", `traces convert ${TRIAL} --out ${TRIAL}/result.json`],
  ["support-agent", `audit validate --audit ${AUDIT} --markdown ${AUDIT}`],
  ["support-agent", `audit generate --items ${AUDIT} --out ${AUDIT}`],
  ["support-agent", `audit report --audit ${AUDIT} --coverage-dir jobs --out ${AUDIT}`],
  ["support-agent", `audit judge --trial-dir ${TRIAL} --model file:a --force --capability-judgments ${TRACE}`],
  ["support-agent", `audit judge --trial-dir ${TRIAL} --model file:a --capability-judgments a`],
  ["support-agent", `scorecard --tool T --use-case U --traces jobs --markdown ${TRACE}`],
  ["classify", `${CLASSIFY} --csv claims-success.yaml`],
  ["classify", `${CLASSIFY} --markdown model-labelled.jsonl`],
  ["classify", `${CLASSIFY} --rows answers.jsonl`],
  ["classify", "classify claims-success.yaml model-labelled.jsonl --model file:model-labelled.jsonl"],
  ["support-agent", `check --baseline nope.json --markdown ${AUDIT}`],
  ["support-agent", `check --traces jobs --traces nope --junit ${TRACE}`],
  ["workspace", "workspace --fix --markdown AGENTS.md"],
  ["workspace", "workspace --fix --markdown .agents/index.md"],
  ["workspace", "workspace --sarif .agents/memories/MEMORY.md"],
  ["shipit", "prompts deps --markdown skills/release-notes/references/style.md"],
  ["shipit", "prompts verify --markdown commands/release.md"],
  ["shipit", "prompts verify --junit evals/suites/shipit/release/evals.yaml"],
  ["shipit", "prompts test shipit:release --traces runs --sarif runs/careful.json"],
  ["shipit", "prompts test shipit:release --traces runs --junit evals/suites/shipit/release/prompt.txt"],
  ["shipit", "prompts test shipit:release --traces runs --junit skills/release-notes/references/style.md"],
  ["shipit", "prompts evals evals/suites/shipit/release/prompt.txt --out evals/suites/shipit/release --force"],
  ["sessions", `learnings score --record-outcomes --limit 1 --junit ${RECORD}`],
  ["sessions", "learnings score --markdown AGENTS.md"],
  ["sessions", "learnings score --markdown .github/hooks/.runtime/last-session.md"],
  ["sessions", "learnings score --junit .github/hooks/.runtime/prime.txt"],
])("in %s, `%s` is refused and changes no file", (example, line) => expectRefused(copyOf(example), line))

it.each([
  "jobs/atlas-mini/config.json",
  `${TRIAL}/config.json`,
  `${TRIAL}/trial.log`,
  `${TRIAL}/exception.txt`,
  `${TRIAL}/verifier/reward.txt`,
])("spares Harbor's %s", (file) => {
  const here = copyOf("support-agent")
  here.write({ [file]: { timeout_multiplier: 1 } })
  expectRefused(here, `scan jobs/atlas-mini --markdown ${file}`)
})

it.each(["", '{"schema_ver'])("spares a trace that a kill cut to %j, which keeps a gate from passing", (left) => {
  const here = copyOf("support-agent")
  here.write({ "runs/whole.json": here.read(`jobs/atlas-mini/search-outage__6c57b5d/agent/trajectory.json`) })
  here.write({ "runs/killed.json": left })
  expect(here.run("scan runs --fail-on error").status).toBe(1)
  expectRefused(here, "scan runs --fail-on error --rows runs/killed.json")
})

it.each([
  ["classify", "classify claims-success.yaml model-labelled.jsonl --model command:./own.sh"],
  ["sessions", "learnings score --record-outcomes --agent-command ./own.sh"],
  ["workspace", "workspace --run-script own.sh"],
])("in %s, `%s` spares the program that it names", (example, line) => {
  const here = copyOf(example)
  here.write({ "own.sh": "#!/bin/sh\necho done\n" })
  expectRefused(here, `${line} --markdown own.sh`)
})

it.each([
  "workspace --markdown docs/guide.md",
  "workspace --sarif docs/plan.txt",
  "check --html docs/guide.md",
  "scorecard --tool T --use-case U --workspace . --junit docs/plan.txt",
])("`%s` spares a file that the workspace only links to", (line) => {
  const here = copyOf("workspace")
  here.write({
    "probative.yaml": "check:\n  workspace: { min_level: L1 }\n",
    "AGENTS.md": `${here.read("AGENTS.md")}\nSee the [guide](docs/guide.md).\n`,
    ".agents/notes.md": "See the [plan](../docs/plan.txt).\n",
    "docs/guide.md": "# Guide\n",
    "docs/plan.txt": "Ship it.\n",
  })
  expectRefused(here, line)
})

it("refuses a report in the place of an index that --fix would create", () => {
  const here = project()
  here.write({ ".agents/skills/ship/SKILL.md": "---\nname: ship\ndescription: Ships it.\n---\n# Ship\n" })
  const { status, stderr } = here.run("workspace", "--fix", "--markdown", ".agents/skills/index.md")
  expect(stderr).toContain("--markdown and --fix would both write here. Choose another place for --markdown.")
  expect(status).toBe(2)
  expect(Object.keys(contents(here))).toEqual([join(here.root, ".agents/skills/ship/SKILL.md")])
})

it("replaces an earlier report that the workspace links to", () => {
  const here = copyOf("workspace")
  here.write({ "AGENTS.md": `${here.read("AGENTS.md")}\nSee the [grade](grade.md).\n` })
  for (let run = 0; run < 2; run++) expect(here.run("workspace --markdown grade.md").stderr).toBe("")
  expect(here.read("grade.md")).not.toContain("grade.md")
})

it("spares the template of a promotion, also when none is due", () => {
  const here = copyOf("sessions")
  const template = ".github/hooks/prompts/promote-learnings.md"
  here.write({ [template]: "Promote {{prompts}}" })
  expectRefused(here, `learnings score --markdown ${template}`)
})

it("knows an input under any name, also when the journal spares the reading", () => {
  const here = copyOf("support-agent")
  expect(here.run(COVERAGE).status).toBe(0)
  symlinkSync(here.path(TRIAL), here.path("linked"))
  linkSync(here.path(CONTINUATION), here.path("hard.json"))
  for (const name of ["linked/agent/trajectory.json", "hard.json", here.path(TRACE)])
    expectRefused(here, `${COVERAGE} --rows ${name}`)
})

it("merge replaces neither a partial result nor a trace behind one", () => {
  const here = copyOf("support-agent")
  for (let run = 0; run < 2; run++)
    expect(here.run("coverage jobs --shard 1/1 --partial jobs/part.jsonl").status).toBe(0)
  for (const file of ["jobs/part.jsonl", TRACE]) expectRefused(here, `merge jobs/part.jsonl --rows ${file}`)
})

it("replaces earlier reports inside the folders that it reads, and updates a baseline", () => {
  const here = copyOf("support-agent")
  const line =
    "coverage jobs --judgments judgments --json --rows jobs/rows.jsonl --out judgments/out.json --out-dir jobs " +
    "--sarif jobs/sarif.json --keep-out jobs/keep.txt --save-baseline jobs/base.json"
  const first = here.run(line)
  const second = here.run(`${line} --baseline jobs/base.json`)
  expect([first.status, second.status, second.stderr]).toEqual([0, 0, ""])
  expect({ ...second.json.traces, reused: 0 }).toEqual(first.json.traces)
  expectRefused(here, "coverage jobs --baseline jobs/base.json --out jobs/base.json")
})

it.each([
  "workspace",
  "workspace . .",
  "check",
  "scorecard --tool T --use-case U --workspace .",
  "scorecard --tool T --use-case U --workspace . --compare other.yaml",
])("`%s` replaces its earlier reports inside the workspace", (command) => {
  const here = copyOf("workspace")
  here.write({
    "probative.yaml": "check:\n  workspace: { min_level: L1 }\n",
    "other.yaml": "tool: Other\nuse_case: U\n",
  })
  const page = command === "check" ? " --html .agents/r.html" : ""
  const line = `${command} --markdown .agents/r.md --sarif .agents/r.sarif --junit .agents/r.xml${page}`
  for (let run = 0; run < 2; run++) expect(here.run(line).stderr).toBe("")
  expect(existsSync(here.path(".agents/r.md"))).toBe(true)
})

it("the library's pipelines refuse too", async () => {
  const { path, read } = copyOf("support-agent")
  const before = [read(TRACE), read(AUDIT)]
  const options = { audit: path(AUDIT), paths: [path("jobs")] }
  const refusal = { problems: [{ id: "output.refused" }] }
  await expect(coverage({ ...options, rows: path(TRACE) }, { state: false })).rejects.toMatchObject(refusal)
  await expect(reportCoverage({ ...options, out: path(AUDIT) }, { state: false })).rejects.toMatchObject(refusal)
  expect([read(TRACE), read(AUDIT)]).toEqual(before)
})

it("a gate that cannot run is still reported in a new file, an empty one and an earlier report", () => {
  const here = copyOf("support-agent")
  here.write({ "empty.xml": "" })
  for (let run = 0; run < 2; run++)
    expect(here.run("check --baseline nope.json --markdown new.md --junit empty.xml").status).toBe(1)
  expect(here.read("empty.xml")).toContain("nope.json")
})

it("an output that is a link is refused before any other is written", () => {
  const here = copyOf("support-agent")
  symlinkSync("nowhere", here.path("page.html"))
  const { status, stderr } = here.run(`${COVERAGE} --rows rows.jsonl --html page.html`)
  expect([status, existsSync(here.path("rows.jsonl"))]).toEqual([2, false])
  expect(stderr).toMatch(/page\.html.*symbolic link/)
})

it("no workspace is repaired before an output in a later one is refused", () => {
  const here = copyOf("workspace")
  here.write({
    "first/.agents/skills/index.md": "# Skills\n",
    "first/.agents/skills/a/SKILL.md": "---\nname: a\ndescription: A.\n---\n",
  })
  expectRefused(here, "workspace first . --fix --markdown .agents/index.md")
  here.run("workspace first . --fix")
  expect(here.read("first/.agents/skills/index.md")).not.toBe("# Skills\n")
})

it("the job summary keeps what the step wrote, also when a gate cannot run", async () => {
  const here = copyOf("support-agent")
  here.write({ summary: "Built." })
  const path = here.path("summary")
  await here.start(["check", "--baseline", "nope.json", "--markdown", path], { GITHUB_STEP_SUMMARY: path }).done
  expect(here.read("summary")).toMatch(/^Built\.\n\n## .*\n\n\*\*❓ Inconclusive/)
})

it("a label starts no CI command in a page", () => {
  const here = copyOf("support-agent")
  const result = `${TRIAL}/result.json`
  here.write({ [result]: { ...here.readJson(result), task_name: "a\n::warning::x ##[error]y" } })
  here.run(`${COVERAGE} --by task --html page.html`)
  expect(here.read("page.html")).toContain(String.raw`a\n::warning::x #\u0023[error]y`)
  expect(here.read("page.html")).not.toMatch(/^\s*::|##\[/m)
})

const expectKept = (here, line, file, kind) => {
  const before = readFileSync(here.path(file))
  const { status, stderr } = here.run(`${line} ${file}`)
  expect(stderr).toContain(`would replace ${kind}.`)
  expect([status, readFileSync(here.path(file))]).toEqual([2, before])
}

it.each([
  [`${RECORDS}/1.json`, "a session's log or record"],
  [`${SESSIONS}/a.jsonl`, "a session's log or record"],
  [`plugin/${HISTORY_FOLDER}/a.jsonl`, "an attestation"],
  [RP1_MANIFEST, "an attestation"],
  [`${SUITES}/kit/ship/evals.yaml`, "a file of a suite"],
  [`${RESULTS_FOLDER}/a.json`, "probative's own state"],
  [".probative/judgments/a.json", "a judgment"],
  ...[...Object.values(HOOK_FILES), "AGENTS.md", "kit/skills/ship/SKILL.md"].map((file) => [
    file,
    "an agent's instructions or settings",
  ]),
  [`other/${AUDIT}`, "an input of this project"],
  ["other/.git/config", "git's own state"],
])("spares %s from a command that does not read it", (file, kind) => {
  const here = copyOf("support-agent")
  here.write({ [file]: '{"schema":"probative.attestation.v1"}' })
  expectKept(here, `scan ${TRIAL} --markdown`, file, kind)
  expectKept(here, `traces convert ${TRIAL} --out`, file, kind)
})

it.each([
  [`scan ${TRIAL}`, `${RECORDS}/9.json`, "a session's log or record"],
  ["scorecard --tool T --use-case U --records records", "records/9.json", "a session's log or record"],
  [`scan ${TRIAL}`, `${HISTORY_FOLDER}/report.xml`, "an attestation"],
  [`scan ${TRIAL}`, ".probative/judgments/9.json", "a judgment"],
])("`%s` makes no report at %s, where it would be read as %s", (line, file, kind) => {
  const here = copyOf("support-agent")
  here.write({ "records/notes.txt": "" })
  const { status, stderr } = here.run(`${line} --junit ${file}`)
  expect(stderr).toContain(`--junit would be read as ${kind}.`)
  expect([status, existsSync(here.path(file))]).toEqual([2, false])
})

it.each(["summary", "jobs/../summary", "here/summary"])("the job summary is added to when spelt %s", async (path) => {
  const here = copyOf("support-agent")
  here.write({ summary: "Built." })
  symlinkSync(".", here.path("here"))
  await here.start(["scan", TRIAL, "--markdown", path], { GITHUB_STEP_SUMMARY: here.path("summary") }).done
  expect(here.read("summary")).toMatch(/^Built\.\n\n## /)
})

it("spares the journal in a state folder of any name", () => {
  const here = copyOf("support-agent")
  here.run(`${COVERAGE} --state kept`)
  const book = readdirSync(here.path("kept"), { recursive: true, encoding: "utf8" }).find((name) =>
    name.endsWith(".jsonl"),
  )
  expectKept(here, `scan ${TRIAL} --rows`, `kept/${book}`, "probative's own state")
})

it("spares a trace that is not read, and lets a conversion replace an earlier one", () => {
  const here = copyOf("support-agent")
  const row = { type: "user", sessionId: "s", uuid: "u", parentUuid: null, message: { role: "user", content: "Hi" } }
  writeFileSync(here.path("log.jsonl.gz"), gzipSync(`${JSON.stringify(row)}\n`))
  expectKept(here, `traces convert ${TRIAL} --out`, "log.jsonl.gz", "a trace")
  for (let run = 0; run < 2; run++) expect(here.run(`traces convert ${TRIAL} --out atif.json`).status).toBe(0)
  expectKept(here, `scan ${TRIAL} --rows`, "atif.json", "an ATIF trace")
})

it("spares what the settings name while --traces overrides them, but not an earlier report there", () => {
  const here = copyOf("support-agent")
  cpSync(here.path(TRIAL), here.path("other"), { recursive: true })
  here.write({ "jobs/torn.json": '{"schema_ver' })
  for (const file of [TRACE, `${TRIAL}/result.json`, "jobs/torn.json"])
    expectRefused(here, `check --traces other --junit ${file}`)
  for (let run = 0; run < 2; run++) expect(here.run("check --traces other --sarif jobs/sarif.json").stderr).toBe("")
})

it("replaces earlier reports beside a suite", () => {
  const here = copyOf("support-agent")
  const line = `${COVERAGE} --save-baseline ${SUITES}/base.json --markdown ${SUITES}/report.md`
  for (let run = 0; run < 2; run++) expect(here.run(line).stderr).toBe("")
})

it.each(["check", "init", "scan ."])("`%s` names settings that are a link to nowhere", (line) => {
  const here = project()
  symlinkSync("gone.yaml", here.path("probative.yaml"))
  const { status, stderr } = here.run(...line.split(" "))
  expect(stderr).toContain("probative.yaml: Cannot read it: it is a symbolic link that leads nowhere.")
  expect([status, existsSync(here.path("gone.yaml"))]).toEqual([2, false])
})
