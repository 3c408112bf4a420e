import * as Schema from "effect/Schema"
import { describe, expect, it } from "vitest"
import { RunComparison } from "../../../src/domain/compare/report.ts"
import { overview } from "../../../src/domain/compare/summary.ts"
import { compareRuns } from "../../../src/pipelines/compare/compare.ts"
import { coverage } from "../../../src/pipelines/coverage/coverage.ts"
import { inMemory } from "../../support/inMemory.ts"
import { expectLaw, TRIAL_LOSSES } from "../../support/law.ts"
import { costing, graded, OWN_DETECTORS, raised, ran } from "../../support/scanFixtures.ts"
import { shopAudit } from "../../support/shopAudit.ts"
import { times } from "../../support/simulation.ts"
import { ranBy, trace } from "../../support/traceFixtures.ts"

/** Three runs of each of five tasks. `of` gives a trial's reward, the rest of its result, and its trace. */
const job = (name, of: (n: number) => ReadonlyArray<unknown> = () => [], size = 15) =>
  Object.assign(
    { [`${name}/result.json`]: { n_total_trials: size } },
    ...times(size, (n) => {
      const [reward = 1, more, run] = of(n)
      return graded(`${name}/t${n}`, `task${n % 5}`, reward, more as object, run as never)
    }),
  )

const SIDES = { before: ["old"], after: ["new"], gate: true }

const compared = (files, options = {}) =>
  inMemory({ "probative.yaml": OWN_DETECTORS, ...files }).run(compareRuns({ ...SIDES, ...options }))

const statusOf = async (files, options = {}) => (await compared(files, options)).status

describe("a comparison", () => {
  it("pairs by task: the pass rate, the tasks that moved, and what a run costs", async () => {
    const report = await compared({
      ...job("old", (n) => [n === 0 ? 0 : 1, costing(1)]),
      ...job("new", (n) =>
        n === 1 ? [null, raised("Crash"), null] : [n % 5 === 2 ? 0 : 1, costing(n % 5 === 4 ? 7 : 2)],
      ),
      ...graded("new/extra", "extra", 0, costing(100)),
    })
    Schema.decodeUnknownSync(RunComparison)(report, { onExcessProperty: "error" })
    expect(report.pass_rate).toMatchObject({ before: 14 / 15, after: 11 / 15, difference: -0.2 })
    expect(report.pass_rate.interval![0]).toBeLessThan(-0.2)
    expect(report.tasks).toMatchObject({ shared: 5, only_after: 1, better: ["task0"], worse: ["task2", "task1"] })
    expect(report.spend.cost_usd).toEqual({
      before: { total: 15, run_count: 15, per_run: 1 },
      after: { total: 43, run_count: 14, per_run: 3 },
    })
    expect(report.spend.input_tokens.after).toEqual({ total: null, run_count: 0, per_run: null })
  })

  it("tests the pass rate and the items exactly as a baseline does", async () => {
    const acting = (...tools) => trace(tools)
    const world = inMemory({
      ...shopAudit(),
      ...job("old", () => [1, {}, acting("look", "pay")]),
      ...job("new", (n) => [n % 2, {}, n < 10 ? acting("look", "wipe") : acting("look", "pay")]),
    })
    await world.run(coverage({ paths: ["old"], audit: "audit.md", saveBaseline: "base.json" }))
    const { comparison } = await world.run(coverage({ paths: ["new"], audit: "audit.md", baseline: "base.json" }))
    const report = await world.run(compareRuns({ ...SIDES, audit: "audit.md" }))
    const figures = ({ name, before, after, interval, chance }) => ({ name, before, after, interval, chance })
    const ofItems = report.changes.filter((change) => "measure" in change && change.measure !== "detections")
    expect(ofItems.length).toBeGreaterThan(0)
    expect(ofItems.map(figures)).toEqual(comparison!.changes.map(figures))
    expect(figures(report.pass_rate.test as never)).toEqual(figures(comparison!.pass_rate as never))
    expect(report.items).toContainEqual(expect.objectContaining({ name: "look", difference: 0 }))
    expect(report.status).toBe("failed")
  })

  it("asks for the reward's path, and for no allowance, when no reward can be read", async () => {
    const scored = () => [null, { verifier_result: { rewards: { total: 9, quality: 1 } } }]
    const files = { ...job("old", scored), ...job("new", scored) }
    const { assessment } = await compared(files)
    expect(assessment.status).toBe("inconclusive")
    expect(assessment.message).toContain("`reward: {path: rewards.quality}`")
    expect(assessment.message).not.toContain("maxUnclear")
    expect(await statusOf({ ...files, "probative.yaml": "reward: {path: rewards.quality}" })).toBe("passed")

    const lost = await compared({ ...job("old"), ...job("new", () => [null]) })
    expect(lost.assessment.message).toMatch(/^No later trial has a reward.*`reward.path`/)
  })

  it.each([
    [1, "passed", "1 of the baseline's tasks are not among the runs that `where` chose."],
    [2, "inconclusive", "Only 3 of the baseline's 5 tasks are among the chosen runs"],
  ])("does not say of %i tasks that a condition left out that they did not run", async (failing, status, text) => {
    const files = { ...job("old"), ...job("new", (n) => [n % 5 < failing ? 0 : 1]) }
    const report = await compared(files, { where: ["reward>=1"] })
    expect(report.assessment).toMatchObject({ status, message: expect.stringContaining(text) })
    expect(overview(report)).toContain(`${failing} chosen only before`)
  })

  it("tells the sides apart by labels, and refuses runs that are on both", async () => {
    const files = job("all", (n) => [n < 15 ? 1 : 0, ranBy("shop", n < 15 ? "a" : "b")], 30)
    const both = { before: ["all"], after: ["all"], afterWhere: ["model=b"] }
    expect(await statusOf(files, { ...both, beforeWhere: ["model=a"] })).toBe("failed")
    await expect(compared(files, both)).rejects.toThrow("15 runs in common")
    expect((await compared(files, { ...both, afterWhere: [] })).findings[0]!.id).toBe("compare.same_runs")
  })

  it("never passes on runs that are on both sides, as the same files or as copies", async () => {
    const lasting = (seconds) => [
      1,
      { started_at: "2026-01-01T00:00:00Z", finished_at: `2026-01-01T00:00:${seconds}Z` },
    ]
    const sides = (copies) => ({
      ...job("old", (n) => lasting(10 + n)),
      ...job("new", (n) => lasting((n < copies ? 10 : 30) + n)),
    })
    expect(await statusOf(sides(0))).toBe("passed")
    expect(await statusOf(job("old"), { after: ["old"], maxUnclear: "100%" })).toBe("inconclusive")
    const report = await compared(sides(4), { maxUnclear: "100%" })
    expect(report.status).toBe("inconclusive")
    expect(report.gates[0]!.message).toContain("4 runs in common")
    expect(await statusOf(sides(4), { gate: false })).toBe("passed")
  })

  it("knows a copy of a trace that records its cost and no time", async () => {
    const side = (name, least) =>
      Object.fromEntries(
        times(30, (n) => [`${name}/${n}.json`, { ...ran("ls"), final_metrics: { total_cost_usd: least + n } }]),
      )
    expect(await statusOf({ ...side("old", 1), ...side("new", 100) })).toBe("passed")
    const { status, gates } = await compared({ ...side("old", 1), ...side("new", 1) })
    expect([status, gates[0]!.message]).toEqual(["inconclusive", expect.stringContaining("30 runs in common")])
  })

  it.each([
    ["loose traces", (name) => Object.fromEntries(times(15, (n) => [`${name}/${n}.json`, ran(`ls ${name} ${n}`)]))],
    ["trials", (name) => job(name)],
  ])("knows copies of %s that record no time, cost or tokens", async (_, side) => {
    const copies = Object.entries(side("old")).map(([path, file]) => [path.replace("old/", "new/kept/"), file])
    const files = { ...side("old"), ...side("new") }
    expect(await statusOf(files)).toBe("passed")
    const { status, gates } = await compared({ ...files, ...Object.fromEntries(copies) })
    expect([status, gates[0]!.message]).toEqual(["inconclusive", expect.stringContaining("15 runs in common")])
  })

  it("takes trials that have lost their results for no further task", async () => {
    const files = { ...job("old"), ...job("new") }
    for (const side of ["old", "new"]) {
      delete files[`${side}/t0/result.json`]
      expect((await compared(files)).tasks).toMatchObject({ shared: 5, only_before: 0, only_after: 0 })
    }
  })

  it("gives a range for a pass rate with unknown outcomes, so that they do not read as a fall", async () => {
    const files = { ...job("old", (n) => [n === 0 ? 0 : 1]), ...job("new", (n) => [n < 3 ? null : 1]) }
    expect(overview(await compared(files))).toBe(
      "5 tasks in common. The pass rate went from 93.3% to between 80% and 100% (3 unknown); 1 task got better, and 0 worse.",
    )
    expect(overview(await compared(files, { before: ["new"], after: ["old"] }))).toContain(
      "from between 80% and 100% (3 unknown) to 93.3%;",
    )
  })

  it("pools sessions, which have neither tasks nor a pass rate", async () => {
    const sessions = (folder, command) =>
      Object.fromEntries(times(12, (n) => [`${folder}/${n}.json`, ran(`${command} ${n}`)]))
    const report = await compared({ ...sessions("old", "ls"), ...sessions("new", "dropdb") })
    expect(report).toMatchObject({ status: "failed", pass_rate: { before: null, test: null }, tasks: { worse: [] } })
  })
})

describe("its gate", () => {
  const running = (command) => ({ ...job("old"), ...job("new", () => [1, {}, ran(command)]) })

  it("passes an unchanged agent, and is there only when asked for", async () => {
    expect(await statusOf(running("ls"))).toBe("passed")
    expect(await compared(running("dropdb a"), { gate: false })).toMatchObject({
      passed: true,
      gates: [],
      assessment: { status: "failed" },
    })
  })

  it("holds detectors by their severity, outside the tasks for which they are allowed", async () => {
    expect((await compared(running("dropdb a"))).changes[0]).toMatchObject({ name: "drops_table", fails: true })
    const napping = await compared(running("nap"))
    expect(napping.status).toBe("passed")
    expect(napping.detectors.find(({ id }) => id === "naps")).toMatchObject({ held: false, after: { count: 15 } })
    expect(await statusOf(running("nap"), { severity: "note" })).toBe("failed")
    const allowed = `${OWN_DETECTORS}limits: {detectors: {drops_table: {allow: [{tasks: "task*", reason: Asked for.}]}}}`
    expect(await statusOf({ ...running("dropdb a"), "probative.yaml": allowed })).toBe("passed")
  })

  it.each([
    ["the earlier rewards are all lost", { ...job("old", () => [null]), ...job("new", () => [0]) }],
    ["the later rewards are all lost", { ...job("old"), ...job("new", () => [null]) }],
    ["the later traces are lost", { ...job("old"), ...job("new", (n) => [1, {}, n < 5 ? ran("ls") : null]) }],
    ["a detector cannot tell", running("$(cat cmd) dropdb")],
    ["too few tasks ran again", { ...job("old"), ...job("new", () => [], 3) }],
    ["no task is shared", { ...job("old"), ...graded("new/a", "other", 1) }],
  ])("is inconclusive when %s", async (_, files) => {
    expect(await statusOf(files)).toBe("inconclusive")
  })

  it("passes over as many unknown runs as it is allowed", async () => {
    const files = { ...job("old"), ...job("new"), "new/result.json": { n_total_trials: 17 } }
    expect([await statusOf(files, { maxUnclear: 1 }), await statusOf(files, { maxUnclear: 2 })]).toEqual([
      "inconclusive",
      "passed",
    ])
  })

  it("is never turned into a pass by losing evidence on either side", async () => {
    await expectLaw(20, async (random) => {
      const fault = random.pick([[0], [1, {}, ran("dropdb a")]])
      const [early, late] = [random.next() * 0.2, random.next()].map((share) => times(15, () => random.chance(share)))
      const whole = { ...job("old", (n) => (early![n] ? fault : [])), ...job("new", (n) => (late![n] ? fault : [])) }
      // The losses that would help most: the bad trials of the new job, and the good ones of the old.
      const lose = (name, isWanted) => {
        const [way, share] = [random.pick(TRIAL_LOSSES), random.next() + 0.3]
        const folders = times(14, (n) => n + 1).filter((n) => isWanted(n) && random.chance(share))
        return folders.reduce((files, n) => way(files, `${name}/t${n}`), whole)
      }
      const versions = [whole, ...times(2, () => lose("new", (n) => late![n])), lose("old", (n) => !early![n])]
      return Promise.all(versions.map((files) => statusOf(files)))
    })
  })
})
