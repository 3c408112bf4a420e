import { mkdirSync, readdirSync } from "node:fs"
import { gzipSync } from "node:zlib"
import { expect, it } from "vitest"
import { refundRun } from "../support/judging.ts"
import { project } from "../support/project.ts"
import { say } from "../support/ruleFixtures.ts"
import { graded } from "../support/scanFixtures.ts"
import { shopAudit } from "../support/shopAudit.ts"
import { call, step, trace } from "../support/traceFixtures.ts"

const times = (length, make) => Array.from({ length }, (_, index) => make(index))

it("show prints more runs than the heap holds as one document, and leaves no file", async () => {
  const message = (n) => `${n} →${" ".repeat(1_000_000)}.`
  const file = (n) => [
    `runs/${100 + n}.json.gz`,
    gzipSync(JSON.stringify(trace([say(message(n))], { session_id: `${n}` }))),
  ]
  const { start, path } = project(Object.fromEntries(times(50, file)))
  mkdirSync(path("tmp"))
  const env = { TMPDIR: path("tmp"), NODE_OPTIONS: "--max-old-space-size=80" }
  const { status, json } = await start(["traces", "show", "runs", "--json"], env).done
  expect(status).toBe(0)
  expect(json.runs.map(({ steps }, n) => steps[0].message === message(n))).toEqual(times(50, () => true))
  expect(readdirSync(path("tmp"))).toEqual([])
})

it("calls that wait on disk all reach the table, and a folder that cannot take them is named as the cause", async () => {
  const run = (n) =>
    trace(times(1000, (at) => step([call("Note", `c${at}`, { text: `${n} ${at}${" ".repeat(1900)}.` })])))
  const { start, path } = project({ "runs/a.json": run(0), "runs/b.json": run(1), "runs/c.json": run(2), file: "" })
  const table = (TMPDIR) => start(["traces", "table", "runs", "--calls", "--format", "jsonl"], { TMPDIR }).done
  const rows = (await table(path("."))).stdout.trim().split("\n")
  expect(rows.map((row) => /\d+ \d+/.exec(JSON.parse(row).input)![0])).toEqual(
    times(3000, (n) => `${Math.floor(n / 1000)} ${n % 1000}`),
  )
  expect(await table(path("file"))).toMatchObject({ status: 1, stderr: expect.stringContaining("Set TMPDIR") })
})

it.each([
  ["traces", "show"],
  ["traces", "convert", "--out-dir", "out"],
])("an export that the heap cannot hold is named, and the other runs go on: %s %s", (...command) => {
  const input = [{ role: "user", content: `→${" ".repeat(500_000)}.` }]
  const row = (n) =>
    JSON.stringify({ traceId: `t${n}`, id: "o", startTime: "", type: "GENERATION", level: "DEFAULT", input })
  const { runInHeap } = project({
    "runs/good.json": trace([say("Done.")]),
    "runs/rows.jsonl.gz": gzipSync(times(120, row).join("\n")),
  })
  const { status, json } = runInHeap(64, ...command, "runs", "--json")
  expect([status, json.traces.measured]).toEqual([1, 1])
  expect(json.traces.unreadable).toMatchObject([
    { path: "runs/rows.jsonl.gz", message: expect.stringContaining("more memory") },
  ])
})

it("a megabyte of commands that the heap cannot hold is named, and the other runs go on", () => {
  const dense = (at) => call("Bash", `c${at}`, { command: "a;".repeat(90_000) })
  const { runInHeap } = project({
    "runs/good.json": trace([say("Done.")]),
    "runs/dense.json": trace([step(times(6, dense))]),
  })
  const { status, json } = runInHeap(64, "scan", "runs", "--json")
  expect([status, json.traces.measured, json.traces.unreadable.length]).toEqual([1, 1, 1])
})

it("a run whose text the heap cannot hold is not judged, and the others are", () => {
  const huge = refundRun("huge", "Done.", [
    "look",
    "pay",
    step([call("Note", "n", { rows: Array(1_900_000).fill({}) })]),
  ])
  const { runInHeap } = project({
    ...shopAudit(),
    "jobs/a.json": refundRun("a"),
    "jobs/b.json.gz": gzipSync(JSON.stringify(huge)),
  })
  const judging = ["--judge", "--exhaustive", "--model", "file:answers.jsonl", "--json"]
  const { status, json } = runInHeap(64, "coverage", "jobs", "--audit", "audit.md", ...judging)
  expect([status, json.traces.measured, json.judging.usage.pending > 0]).toEqual([1, 2, true])
  expect(json.judging.unreadable).toMatchObject([{ id: "trace.memory", place: { file: "jobs/b.json.gz" } }])
})

it("find prints the matches that the heap holds, and refuses more with a repair", () => {
  const hit = `${"→ ".repeat(40)}${"x ".repeat(80)}${"→ ".repeat(40)}`
  const run = (n) =>
    trace(
      times(2000, () => say(hit)),
      { session_id: `${n}` },
    )
  const file = (n) => [`${n < 2 ? "few" : "more"}/${n}.json.gz`, gzipSync(JSON.stringify(run(n)))]
  const { runInHeap } = project(Object.fromEntries(times(9, file)))
  const find = (...paths) => runInHeap(40, "traces", "find", ...paths, "--message", "(x )+", "--json")
  expect(find("few").json.matches).toHaveLength(4000)
  expect(find("few", "more")).toMatchObject({ status: 2, json: { problems: [{ id: "find.too_many" }] } })
})

/** Trials that each have a task of their own. */
const ownTasks = (job, count) =>
  Object.assign(
    {},
    ...times(count, (n) => graded(`${job}/t${n}`, `task-${n}`, n % 2, {}, trace(["look"], { session_id: job + n }))),
  )

const TOO_MANY = {
  status: 2,
  json: { problems: [{ id: "traces.too_many", repair: expect.stringContaining("raise the heap") }] },
}

it("coverage reports on as many groups as the heap holds, and refuses one more", () => {
  const audit = shopAudit(
    {},
    {},
    times(96, (n) => `tool${n}`),
  )
  // A heap of 48 MB has 24 for the job, and a group of 100 items counts as 208,000 bytes.
  const { runInHeap } = project({ ...audit, ...ownTasks("fit", 120), ...graded("more/t", "other", 1) })
  const cover = (...paths) => runInHeap(48, "coverage", ...paths, "--audit", "audit.md", "--by", "task", "--json")
  expect(cover("fit").json.groups).toHaveLength(120)
  expect(cover("fit", "more")).toMatchObject(TOO_MANY)
})

it.each([
  ["scan", "a", "--by", "task"],
  ["traces", "stats", "a", "--by", "task"],
  ["compare", "a", "b"],
])("%s refuses more than the heap holds, with a repair", (...command) => {
  // A heap of 32 MB has 8 for the job: 1,048 groups, or 1,677 runs to compare.
  const { runInHeap } = project({ ...ownTasks("a", 1049), ...(command[0] === "compare" && ownTasks("b", 629)) })
  expect(runInHeap(32, ...command, "--json")).toMatchObject(TOO_MANY)
})
