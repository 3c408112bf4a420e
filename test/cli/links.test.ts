import { spawnSync } from "node:child_process"
import * as fs from "node:fs"
import { dirname, resolve } from "node:path"
import { describe, expect, it } from "vitest"
import { temporaryBeside } from "../../src/services/disk/temporary.ts"
import { KIT } from "../support/gate.ts"
import { BIN, project } from "../support/project.ts"
import { RUNTIME } from "../support/sessionRecords.ts"

const STORED = resolve(import.meta.dirname, "../stored/v1")
const RUNNER = resolve(import.meta.dirname, "../support/standInRunner.mjs")
const COVERAGE = "coverage jobs --audit audit.md"
const MEASURE = "audit measure --audit audit.md --trace jobs/0.json --out-dir out"
const JUDGE = `${COVERAGE} --judge --model file:answers.jsonl`
const ATTEST = `prompts attest kit:ship --runner ${RUNNER}`
const WAIVE = "prompts waive kit:ship --reason typo --expires 2999-01-01"
const SUITE = "evals/suites/kit/ship"

const repository = () => {
  const repo = project(KIT)
  for (const name of ["jobs", "audit.md"]) fs.cpSync(`${STORED}/${name}`, repo.path(name), { recursive: true })
  const link = (name, target) => {
    fs.rmSync(repo.path(name), { recursive: true, force: true })
    fs.mkdirSync(dirname(repo.path(name)), { recursive: true })
    fs.symlinkSync(target, repo.path(name))
  }
  return { ...repo, link, run: (line) => repo.run(...line.split(" ")) }
}

describe("a link", () => {
  it.each([
    [".probative", ".", COVERAGE],
    [".probative/journal-v1/coverage", ".", COVERAGE],
    [".probative/journal-v1/coverage", "absent", COVERAGE],
    ["state/journal-v1", ".", `${COVERAGE} --state state`],
    [".probative/judgments", ".", JUDGE],
    ["page.html", "marker", `${COVERAGE} --html page.html`],
    ["rows.jsonl", "absent", `${COVERAGE} --rows rows.jsonl`],
    ["out/task=0", ".", `${COVERAGE} --out-dir out`],
    ["out/task=0/run=s1/tool_calls/details.json", "marker", `${COVERAGE} --out-dir out`],
    ["out/task=0/run=s1/tool_calls", ".", MEASURE],
    ["out/0.atif.json", "marker", "traces convert jobs --out-dir out"],
    [".github", ".", "learnings score"],
    [`${RUNTIME}/latest-eval.md`, "marker", "learnings score"],
    [`${RUNTIME}/lock`, ".", "learnings score --record-outcomes"],
    [`${RUNTIME}/records`, ".", "learnings score"],
    [".claude", ".", "learnings install"],
    [".claude/settings.json", "absent", "learnings install"],
    ["evals/suites/kit", ".", "prompts evals kit:ship --force"],
    [`${SUITE}/evals.yaml`, "marker", "prompts test kit:ship --traces jobs"],
    [`${SUITE}/evals.yaml`, "marker", ATTEST],
    [`${SUITE}/prompt.txt`, "marker", "prompts evals kit:ship"],
    [`${SUITE}/prompt.txt`, "marker", ATTEST],
    ["evals/suites", ".", WAIVE],
    [`${SUITE}/evals.yaml`, "absent", WAIVE],
    ["evals/suites", ".", "prompts verify --max-unclear 100%"],
    ["evals/attestations", ".", WAIVE],
    ["evals/attestations", ".", "prompts verify"],
    ["evals/attestations/kit-ship", "absent", ATTEST],
    [".probative/results", ".", ATTEST],
  ])("at %s to %s is named and not followed by %s", (name, target, command) => {
    const [repo, outside] = [repository(), project({ marker: "mine" })]
    repo.link(name, outside.path(target))
    const { status, stdout, stderr } = repo.run(command)
    expect(status).not.toBe(0)
    expect(stdout + stderr).toContain(name)
    expect(stdout + stderr).toContain("it is a symbolic link")
    expect([fs.readdirSync(outside.root), outside.read("marker")]).toEqual([["marker"], "mine"])
  })

  it.each([`${RUNTIME}/sessions`, `${RUNTIME}/last-session.md`])("at %s stops the hook, which exits 0", (name) => {
    const [repo, outside] = [repository(), project({ marker: "mine" })]
    repo.link(name, outside.path(name.endsWith(".md") ? "marker" : "."))
    const options = { cwd: repo.root, input: "{}", encoding: "utf8" }
    const ran = spawnSync(process.execPath, [BIN, "learnings", "record", "sessionStart"], options)
    expect(ran).toMatchObject({ status: 0, stderr: expect.stringContaining(`${name} is a symbolic link`) })
    expect([fs.readdirSync(outside.root), fs.existsSync(repo.path(`${RUNTIME}/prime.txt`))]).toEqual([
      ["marker"],
      false,
    ])
  })

  it("at .agents keeps --fix out, and is named", () => {
    const log = "## 2026-03-01\n## 2026-03-02\n"
    const [repo, outside] = [repository(), project({ "log.md": log })]
    repo.link(".agents", outside.root)
    expect(repo.run("workspace --fix").stderr).toMatch(/log\.md is not repaired.*symbolic link/)
    expect([fs.readdirSync(outside.root), outside.read("log.md")]).toEqual([["log.md"], log])
  })

  it("that the user names as a folder is followed", () => {
    const [repo, outside] = [repository(), project()]
    repo.link("named", outside.root)
    expect(repo.run(`${COVERAGE} --state named --out-dir named --html named/page.html`).status).toBe(0)
    expect(fs.readdirSync(outside.root).sort()).toEqual(["journal-v1", "page.html", "task=0"])
  })
})

it.each(["/dev/stdout | cat >> log", "/dev/stdout >> log", "/dev/fd/3 3>> log"])("writes to %s", (ending) => {
  const repo = repository()
  repo.write({ log: "earlier\n" })
  repo.run(`${COVERAGE} --rows rows`)
  spawnSync("sh", ["-c", `"$0" "$1" ${COVERAGE} --rows ${ending}`, process.execPath, BIN], { cwd: repo.root })
  expect(repo.read("log")).toContain(`earlier\n${repo.read("rows")}`)
})

it("refuses to replace the file that stdout goes to", () => {
  const repo = repository()
  repo.write({ log: "earlier\n" })
  const line = `"$0" "$1" ${COVERAGE} --rows log >> log`
  const { status, stderr } = spawnSync("sh", ["-c", line, process.execPath, BIN], { cwd: repo.root, encoding: "utf8" })
  expect([status, repo.read("log")]).toEqual([2, "earlier\n"])
  expect(stderr).toContain("--rows and stdout would both write here")
})

it("clears the temporary files of ended runs, and leaves those that may be in use", () => {
  const repo = repository()
  repo.run(COVERAGE)
  const ended = (name) => name.replace(`_${process.pid}_`, `_${spawnSync(process.execPath, ["-v"]).pid}_`)
  const [live, elsewhere, old] = [temporaryBeside("out/x"), "out/.probative-far_1_a.tmp", "out/.probative-far_1_b.tmp"]
  const left = [ended(live), `${ended(temporaryBeside("out/x"))}/0.tmp`, old]
  left.push(ended(temporaryBeside(".probative/journal-v1/coverage/x")))
  repo.write(Object.fromEntries([live, elsewhere, ...left].map((name) => [name, ""])))
  for (const name of [live, old]) fs.utimesSync(repo.path(name), 1, 1)
  expect(repo.run(`${COVERAGE} --rows out/rows`).status).toBe(0)
  expect([live, elsewhere, ...left].filter((name) => fs.existsSync(repo.path(name)))).toEqual([live, elsewhere])
})
