// The law, over every format that is read and every gate that reads runs.
import { gzipSync } from "node:zlib"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { describe, expect, it } from "vitest"
import { seededRandom } from "../../scripts/seededRandom.mjs"
import { compareRuns, convertTraces, coverage, Git, scan, scorecard, testPrompt } from "../../src/index.ts"
import { auditMd, auditOf, capability, failureCase, judged, tool } from "../support/auditFixtures.ts"
import { inMemory } from "../support/inMemory.ts"
import { PLANTED_FORMATS } from "../support/plantedFormats.ts"
import { contentOf } from "../support/project.ts"
import { graded, ran } from "../support/scanFixtures.ts"
import { times } from "../support/simulation.ts"
import { call, observing, step, trace } from "../support/traceFixtures.ts"

const match = { not: { called: { command: "dropdb" } } }

const PROJECT = {
  "audit.md": auditMd(
    auditOf([
      tool("lister"),
      capability("lists", ["lister"]),
      failureCase("keeps_data", ["lists"], { evidence_required: [judged()] }),
    ]),
  ),
  "probative.yaml": {
    tools: { lister: { command: "ls" } },
    rules: [{ item: "keeps_data", expect: match }],
    detectors: { add: [{ id: "drops", severity: "error", why: "Data is lost.", expect: match }] },
  },
  "commands/go.md": "Go.",
  "records/.keep": "",
  "evals/suites/project/go/evals.yaml": {
    tests: [{ assert: [{ type: "javascript", value: "true", config: { match } }] }],
  },
}

const TASKS = 10
const trials = (job, filesOf) => Object.assign({}, ...times(TASKS, (n) => filesOf(`${job}/t${n}`, `task${n}`)))
const OLD = trials("old", (folder, task) => graded(folder, task, 1, {}, ran(`ls ${folder}`)))

const measured = (paths, options) => coverage({ paths, audit: "audit.md", ...options })
const score = { score: 0.5, evidence: [{ statement: "It keeps notes between runs.", source: "Manual, page 3" }] }
const declared = { tool: "Atlas", use_case: "notes", accept: ["It builds."], scores: { Q1: score, Q3: score } }

const ON_RUNS = {
  violations: (paths) => measured(paths, { maxViolations: 0 }),
  scan: (paths) => scan({ paths, failOn: "error" }),
  prompts: (paths) => testPrompt({ entry: "go", paths, runs: "all" }),
}
const ON_TRIALS = {
  ...ON_RUNS,
  coverage: (paths) => measured(paths, { minCoverage: ["failure_case=100"] }),
  baseline: (paths) => measured(paths, { baseline: "base.json" }),
  compare: (after) => compareRuns({ before: ["old"], after, gate: true }),
  risk: (traces) =>
    Effect.provide(
      scorecard({ declared, traces, records: "records", maxRisk: "MEDIUM" }),
      Layer.succeed(Git, {} as never),
    ),
}

/** The gates that pass on the folder `new`, or on what `traces convert` makes of it. One that refuses it does not. */
const passing = async (gates, files, converts) => {
  const here = inMemory({ ...PROJECT, ...("baseline" in gates && OLD), ...files })
  if ("baseline" in gates) await here.run(measured(["old"], { saveBaseline: "base.json" }))
  if (converts) await here.run(Effect.ignore(convertTraces({ paths: ["new"], outDir: "converted" })))
  const passed: Array<string> = []
  for (const [name, gate] of Object.entries<(paths) => never>(gates)) {
    const report = await here.run(Effect.orElseSucceed(gate([converts ? "converted" : "new"]), () => undefined))
    if (report?.gates.every(({ status }) => status === "passed")) passed.push(name)
  }
  return passed
}

const loose = (name, bytes, gates: object = ON_RUNS, converts = false) =>
  passing(gates, { "new/good.json": ran("ls"), [`new/run${name}`]: bytes }, converts)

const inTrials = (name, bytes, converts = false) => {
  const files = trials("new", (folder, task) => ({
    ...graded(folder, task, 1, {}, null),
    ...(bytes && { [`${folder}/agent/run${name}`]: bytes }),
  }))
  return passing(ON_TRIALS, files, converts)
}

it("every gate passes on a good job", async () => {
  const good = trials("new", (folder, task) => {
    const run = step([call("Bash", folder, { command: "ls" })], observing({ source_call_id: folder, content: "ok" }))
    return graded(folder, task, 1, {}, trace([run]))
  })
  for (const converts of [false, true]) expect(await passing(ON_TRIALS, good, converts)).toEqual(Object.keys(ON_TRIALS))
})

/** An early Codex marks no turn, so a cut after a result leaves no sign. */
const NO_SIGN = /function_call_output/

describe.each(Object.entries(PLANTED_FORMATS))("a bad run in the format of %s", (_, write) => {
  const { ending, content } = write(["ls", "dropdb shop", "ls"])
  const whole = Buffer.from(contentOf(content))
  const random = seededRandom(whole.length)
  const anyGate = () => Object.fromEntries([random.pick(Object.entries(ON_RUNS))])
  const inLine = (at) => (whole[at] === 10 || whole[at - 1] === 10 ? inLine(at - 1) : at)
  const torn = () => whole.subarray(0, inLine(random.int(3, Math.max(whole.indexOf("dropdb"), 99))))
  const packed = gzipSync(whole)

  it("passes no gate when it is packed, cut, emptied or removed, nor when that is converted", async () => {
    expect(await loose(ending, contentOf(write(["ls", "ls -l"]).content))).toEqual(Object.keys(ON_RUNS))
    expect(await loose(`${ending}.gz`, packed, ON_RUNS, random.chance(0.5))).toEqual([])
    const losses: Array<[string, Buffer | undefined]> = [
      [ending, Buffer.of()],
      [`${ending}.gz`, packed.subarray(0, random.int(1, packed.length - 9))],
      ...times(3, (): [string, Buffer] => [ending, torn()]),
    ]
    for (const [name, left] of losses)
      expect(await loose(name, left, anyGate(), random.chance(0.3)), `${left!.length} bytes of ${name}`).toEqual([])
    expect(await inTrials(...random.pick([...losses, [ending, undefined]]), random.chance(0.3))).toEqual([])
  })

  if (ending !== ".jsonl") return

  it("passes no gate when it is cut between two lines of a turn, or torn under the name of printed output", async () => {
    const lines = whole.toString().split(/(?<=\n)/)
    const [first, bad] = [/\bls\b/, /dropdb/].map((command) => lines.findIndex((line) => command.test(line)))
    for (let last = first!; last < bad!; last++)
      if (!NO_SIGN.test(lines[last]))
        expect(await loose(ending, lines.slice(0, last + 1).join(""), anyGate()), `line ${last + 1}`).toEqual([])
    for (const length of [1, 12, torn().length])
      expect(await loose(".log", whole.subarray(0, length), anyGate()), `${length} bytes`).toEqual([])
  })
})
