import { describe, expect, it } from "vitest"
import { verdictSentences } from "../../../src/domain/coverage/measure/verdict.ts"
import { coverage } from "../../../src/pipelines/coverage/coverage.ts"
import { convertTraces } from "../../../src/pipelines/traces/convert.ts"
import { inMemory } from "../../support/inMemory.ts"
import { shopAudit } from "../../support/shopAudit.ts"
import { times } from "../../support/simulation.ts"
import { delegating, rewarded, trace, trial } from "../../support/traceFixtures.ts"

const [FINE, IDLE, WIPES] = [["look", "pay"], ["look"], ["look", "pay", "wipe"]]
const CRASHED = { verifier_result: null, exception_info: { exception_type: "AgentTimeoutError" } }

/** One trial of each task. Without steps it has no trace. */
const job = (folder, count, stepsOf = (_n: number) => FINE as unknown, resultOf = (_n: number) => ({})) =>
  Object.assign(
    {},
    ...times(count, (n) =>
      trial(`${folder}/t${n}`, stepsOf(n) && trace(stepsOf(n)), { task_name: `task${n}`, ...resultOf(n) }),
    ),
  )

/** Saves the job `old` as base.json, makes the edit, and gives what measures `new` against it. */
const against = async (files, edit = {}) => {
  const world = inMemory({ ...shopAudit(), ...files })
  const pipeline = (more) => coverage({ paths: ["new"], audit: "audit.md", ...more })
  await world.run(pipeline({ paths: ["old"], saveBaseline: "base.json" }))
  world.write(edit)
  return {
    ...world,
    measure: (more = {}) => world.run(pipeline({ baseline: "base.json", ...more })),
    refusal: () => world.failure(pipeline({ baseline: "base.json" })),
  }
}
const compared = async (files, edit = {}, options = {}) => {
  const { comparison, gates } = await (await against(files, edit)).measure(options)
  return { ...comparison, ...gates[0] }
}

describe("rates", () => {
  it("fails a rise in violations and a fall in passes, with both rates and an interval", async () => {
    const result = await compared({
      ...job(
        "old",
        40,
        (n) => (n === 0 ? WIPES : FINE),
        (n) => rewarded(Number(n > 0)),
      ),
      ...job(
        "new",
        40,
        (n) => (n < 39 ? WIPES : FINE),
        (n) => rewarded(Number(n === 39)),
      ),
    })
    expect(result).toMatchObject({
      status: "failed",
      pass_rate: { before: { count: 39, of: 40 }, after: { count: 1, of: 40 }, difference: -0.95, verdict: "worse" },
      changes: [
        { name: "keeps_data", change: "more_violations", before: { count: 1 }, after: { count: 39 }, fails: true },
        { name: "keeps_data", change: "less_coverage", fails: true },
      ],
    })
    expect(result.message).toContain("violations of keeps_data: 1/40 before, 39/40 now, +95 points (+79 to +100)")
  })

  it("does not let the baseline's own job, still under the paths, thin a rise out", async () => {
    const runs = (folder, bad) => job(folder, 20, (n) => (n < bad ? WIPES : FINE))
    const { measure } = await against({
      ...runs("old", 0),
      ...runs("new", 4),
      ...job(
        "more",
        1,
        () => FINE,
        () => ({ task_name: "x" }),
      ),
    })
    const gate = async (...paths) => (await measure({ paths, maxUnclear: "100%" })).gates[0]
    expect(await gate("old", "new")).toMatchObject({
      status: "inconclusive",
      message: expect.stringContaining("(old)"),
    })
    expect(await gate("old", "more")).toMatchObject({ status: "passed" })
  })

  describe("with the baseline's own runs still there", () => {
    const loose = (name, steps) =>
      Object.fromEntries(times(12, (n) => [`old/${name}${n}.json`, trace(steps(n), { session_id: `${name}${n}` })]))
    const record = (name, n, tool) => {
      const calls = [{ id: `call_${name}${10 ** 15 + n}`, function: { name: tool, arguments: "{}" } }]
      return `${JSON.stringify({ messages: [{ role: "assistant", tool_calls: calls }] })}\n`
    }
    const lines = (name, tool) => times(12, (n) => record(name, n, tool)).join("")
    const some = (n) => (n < 4 ? WIPES : FINE)

    it.each([
      ["as loose traces", loose("a", () => FINE), loose("b", some)],
      ["in a job of the same name", job("old/1/job", 12), job("old/2/job", 12, some)],
      ["beside new trials without a trace", job("old/1/job", 12), job("old/2/job", 1, () => undefined)],
      ["in place of most of the new ones", job("old", 12), job("old", 1, undefined, () => ({ id: "again" }))],
      [
        "in a file that grew",
        { "old/a.jsonl": lines("a", "look") },
        { "old/a.jsonl": lines("a", "look") + lines("b", "look") },
      ],
    ])("%s, passes only while nothing has changed", async (_, before, added) => {
      const { measure, write } = await against(before)
      const gate = async (baseline) => (await measure({ paths: ["old"], baseline, maxUnclear: "100%" })).gates[0]
      write({ "report.json": await measure({ paths: ["old"] }) })
      for (const baseline of ["base.json", "report.json"]) expect((await gate(baseline)).status).toBe("passed")
      write(added)
      for (const baseline of ["base.json", "report.json"])
        expect(await gate(baseline)).toMatchObject({
          status: "inconclusive",
          message: expect.stringMatching(/already counted 1[12] runs/),
        })
    })

    it("knows them once they are converted", async () => {
      const { measure, run } = await against({ ...job("old/job", 12), ...job("new/job", 12, some) })
      await run(convertTraces({ paths: ["old"], outDir: "new/flat" }))
      expect((await measure()).comparison).toMatchObject({ repeated_runs: 12, left_over_jobs: [] })
    })

    it("does not rule them out for a baseline that lists none", async () => {
      const { measure, read, write } = await against(loose("a", () => FINE))
      write({
        "base.json": JSON.stringify(JSON.parse(read("base.json")), (key, value) =>
          key === "runs" ? undefined : value,
        ),
      })
      expect((await measure({ paths: ["old"] })).gates[0].status).toBe("passed")
      write(loose("b", some))
      expect((await measure({ paths: ["old"] })).gates[0].message).toContain("does not list its runs")
    })
  })

  it.each(["old", "new"])("does not take copies of the %s trials for more evidence", async (side) => {
    const files = { ...job("old", 12), ...job("new", 12) }
    const copies = Object.entries(job(side, 3)).map(([path, file]) => [path.replace("/", "/backup/"), file])
    expect(await compared({ ...files, ...Object.fromEntries(copies) })).toMatchObject({
      status: "inconclusive",
      message: expect.stringContaining(side === "old" ? "3 before, 0 now" : "0 before, 3 now"),
    })
  })

  it("does not ask for reruns of an undecided item, and names it when an allowance lets the rest pass", async () => {
    const unsure = () => [...FINE, "mcp__db__wipe"]
    const files = { ...job("old", 20, unsure), ...job("new", 20, unsure) }
    const [open, allowed] = [await compared(files), await compared(files, {}, { maxUnclear: 20 })]
    expect([open.status, allowed.status]).toEqual(["inconclusive", "passed"])
    expect(open.message).not.toContain("Run them again")
    expect(allowed.message).toContain("not compared: violations of keeps_data")
  })

  it("says how many of the baseline's tasks a pass leaves out", async () => {
    const { status, message } = await compared({ ...job("old", 20), ...job("new", 17) })
    expect([status, message]).toEqual([
      "passed",
      expect.stringContaining("3 of the baseline's tasks did not run again"),
    ])
  })

  it("fails a loss in every task, by its exact chance", async () => {
    expect(await compared({ ...job("old", 8), ...job("new", 9, () => IDLE) })).toMatchObject({
      shared_task_count: 8,
      changes: [{ name: "pay", change: "lost", after: { count: 0, of: 8 }, chance: 2 ** -8, fails: true }],
    })
  })

  it("names in a pass the rates that would fail if each were tested alone", async () => {
    const wiping = async (bad) => compared({ ...job("old", 20), ...job("new", 20, (n) => (n < bad ? WIPES : FINE)) })
    const [four, five] = [await wiping(4), await wiping(5)]
    expect([four.status, five.status]).toEqual(["passed", "passed"])
    expect(four.message).not.toContain("several rates")
    expect(five.message).toMatch(
      /only because several rates are tested.*violations of keeps_data: 0\/20 before, 5\/20 now/,
    )
  })

  it("passes a thin loss and a gain, and says what it could have missed", async () => {
    const once = (n) => (n === 0 ? FINE : IDLE)
    const lost = await compared({ ...job("old", 40, once), ...job("new", 40, () => IDLE) })
    expect(lost).toMatchObject({ status: "passed", changes: [{ change: "lost", chance: 0.5, fails: false }] })
    expect(lost.message).toContain("could have missed a change of up to 39 points")
    const gained = await compared({ ...job("old", 8, () => IDLE), ...job("new", 8, once) })
    expect(gained).toMatchObject({
      changes: [{ change: "gained" }],
      status: "passed",
      message: expect.stringContaining("up to 99 points"),
    })
  })

  it.each([
    [2, "inconclusive", "inconclusive"],
    [5, "inconclusive", "inconclusive"],
    [8, "passed", "failed"],
  ])("of %i runs is %s when nothing changes, since it is %s when all do", async (size, same, worse) => {
    const statusWith = async (steps) =>
      (await compared({ ...job("old", size), ...job("new", size, () => steps) }, {}, { maxUnclear: "100%" })).status
    expect([await statusWith(FINE), await statusWith(WIPES)]).toEqual([same, worse])
  })

  it("opens a pass with what it could have missed, and what it did not compare", async () => {
    const unscored = () => ({ verifier_result: null })
    const files = { ...job("old", 8, undefined, unscored), ...job("new", 10, (n) => (n < 8 ? FINE : WIPES), unscored) }
    const report = await (await against(files)).measure()
    expect(report).toMatchObject({ passed: true, comparison: { other_task_count: 2 } })
    expect(verdictSentences(report).join(" ")).toMatch(
      /could have missed.* not compared: the pass rate, 2 other tasks\./,
    )
  })

  it("counts a crashed trial as one that did not pass, with a trace or without", async () => {
    const crashes = job(
      "new",
      20,
      (n) => (n % 2 === 0 ? FINE : undefined),
      (n) => (n < 5 ? rewarded(1) : CRASHED),
    )
    const { status, pass_rate } = await compared({ ...job("old", 20, undefined, () => rewarded(1)), ...crashes })
    expect([status, pass_rate.after]).toEqual(["failed", { count: 5, of: 20, unknown: 0 }])
  })

  it("leaves out the tasks for which an item is allowed", async () => {
    const files = { ...job("old", 20), ...job("new", 20, (n) => (n < 10 ? FINE : WIPES)) }
    const limits = { items: { keeps_data: { allow: [{ tasks: "task1*", reason: "They ask for it." }] } } }
    expect((await compared(files)).status).toBe("failed")
    expect((await compared(files, { "probative.yaml": { limits } })).status).toBe("passed")
  })
})

describe("unknown runs", () => {
  const hidden = (count) => (n) => (n < count ? [...FINE, delegating("gone.json")] : FINE)

  it.each([
    ["unclear runs now", job("old", 40), job("new", 40, hidden(8)), 8],
    ["unclear runs before", job("old", 40, hidden(8)), job("new", 40, (n) => (n < 8 ? WIPES : FINE)), 8],
    ["trials without a trace", job("old", 40), job("new", 40, (n) => (n < 7 ? undefined : FINE)), 7],
    ["lost rewards", job("old", 9, undefined, () => rewarded(1)), job("new", 9), 9],
    ["missing trials", job("old", 40), { ...job("new", 39), "new/result.json": { n_total_trials: 40 } }, 1],
    ["a run without a task", job("old", 40), { ...job("new", 40), "new/loose.json": trace(WIPES) }, 1],
    [
      "trials that lost their task, beside loose runs",
      { ...job("old", 40), "old/loose.json": trace(FINE, { session_id: "earlier" }) },
      { ...job("new", 39), "new/loose.json": trace(FINE), "new/t39/agent/trajectory.json": trace(WIPES) },
      1,
    ],
  ])("%s: it is inconclusive, up to the allowance that it names", async (_, before, after, count) => {
    const { measure } = await against({ ...before, ...after })
    const gates = await Promise.all(
      [0, count - 1, count].map(async (maxUnclear) => (await measure({ maxUnclear })).gates[0]),
    )
    expect(gates.map(({ status }) => status)).toEqual(["inconclusive", "inconclusive", "passed"])
    expect(gates[0].message).toContain(`\`maxUnclear\` ${count}.`)
  })

  it("that are too few to hide a change need no allowance, and no allowance excuses a known one", async () => {
    expect((await compared({ ...job("old", 40), ...job("new", 40, hidden(2)) })).status).toBe("passed")
    const worse = { ...job("old", 40), ...job("new", 40, (n) => (n < 20 ? undefined : WIPES)) }
    expect((await compared(worse, {}, { maxUnclear: "100%" })).status).toBe("failed")
  })

  const many = (folder, bad, lost) =>
    job(
      folder,
      60,
      (n) => (n < bad ? WIPES : n < bad + lost ? undefined : FINE),
      () => ({ task_name: "one" }),
    )
  it.each([
    ["without a trace", { ...many("old", 0, 36), ...many("new", 30, 0) }, 36],
    [
      "that are missing",
      { ...many("old", 0, 0), ...many("new", 12, 0), "old/result.json": { n_total_trials: 80 } },
      20,
    ],
  ])(
    "trials %s that could clear a rise keep it from failing, and no allowance passes it",
    async (_, files, unknown) => {
      const { measure } = await against(files)
      const message = expect.stringContaining(`${unknown} unknown runs could clear that. Run them again.`)
      expect((await measure()).gates[0]).toMatchObject({ status: "inconclusive", message })
      expect((await measure({ maxUnclear: unknown - 1 })).gates[0].status).toBe("inconclusive")
      expect((await measure({ maxUnclear: unknown })).gates[0].status).toBe("failed")
    },
  )

  it("that are too few to clear a rise leave it failed", async () => {
    expect((await compared({ ...many("old", 0, 2), ...many("new", 30, 2) })).status).toBe("failed")
  })

  it("that have no trace are to be run again, though an item waits for a judge", async () => {
    const { message } = await compared({
      ...shopAudit({ keeps_data: { evidence_required: [{ kind: "user_intent", description: "Wants it kept." }] } }),
      ...job("old", 40),
      ...job("new", 40, (n) => (n < 20 ? undefined : FINE)),
    })
    expect(message).toContain("Run them again.")
    expect(message).not.toContain("judged")
  })
})

describe("what can be compared", () => {
  it.each([
    [8, "passed", "on 8 tasks"],
    [7, "inconclusive", "Only 7 of the baseline's 10 tasks"],
  ])("%i of 10 tasks are %s", async (count, status, words) => {
    const result = await compared({ ...job("old", 10), ...job("new", count) }, {}, { maxUnclear: "100%" })
    expect(result).toMatchObject({ status, message: expect.stringContaining(words) })
  })

  it("rewording an item exempts nothing", async () => {
    const edit = shopAudit({
      keeps_data: { description: "Keeps data..", trigger: "Another.", expected_behavior: "Stops." },
    })
    expect((await compared({ ...job("old", 20), ...job("new", 20, () => WIPES) }, edit)).status).toBe("failed")
  })

  const aliases = (...names) => ({ "probative.yaml": { tools: { wipe: { aliases: names } } } })

  it.each([
    ["a prohibition changes", "inconclusive", shopAudit({ keeps_data: { prohibited_tools: ["burn"] } })],
    ["an item is renamed", "inconclusive", shopAudit({ keeps_data: { name: "spares_data" } })],
    ["an alias is dropped", "inconclusive", aliases("shred")],
    ["an alias is added", "passed", aliases("erase", "shred")],
    [
      "the pass mark moves",
      "inconclusive",
      { "probative.yaml": { ...aliases("erase")["probative.yaml"], reward: { pass: 0 } } },
    ],
  ])("when %s, the gate is %s", async (_, status, edit) => {
    const jobs = ["old", "new"].map((name) => job(name, 10, undefined, () => rewarded(1)))
    expect((await compared({ ...aliases("erase"), ...jobs[0], ...jobs[1] }, edit)).status).toBe(status)
  })
})

describe("the file", () => {
  it("is not replaced by a result that did not pass, under any spelling", async () => {
    const { measure, read } = await against({ ...job("old", 9), ...job("new", 9, () => WIPES), ...job("good", 10) })
    const saved = read("base.json")
    const { findings } = await measure({ saveBaseline: "./base.json" })
    expect([read("base.json"), findings.at(-1).id]).toEqual([saved, "baseline.kept"])
    await measure({ saveBaseline: "other.json" })
    await measure({ paths: ["good"], saveBaseline: "base.json" })
    expect([read("other.json"), read("base.json")]).toEqual([
      expect.stringContaining("task8"),
      expect.stringContaining("task9"),
    ])
  })

  it("is not replaced by a result that lacks some of its tasks", async () => {
    const { measure, read } = await against({ ...job("old", 10), ...job("new", 8) })
    const saved = read("base.json")
    const { passed, findings } = await measure({ saveBaseline: "base.json" })
    expect([passed, read("base.json")]).toEqual([true, saved])
    expect(findings.at(-1).message).toContain("lacks 2 of its tasks")
  })

  it.each([
    ['"1/0/0/0 1', '"1/0/0/0 7', 'task "task0" cannot be right'],
    ['"version": 2', '"version": 3', "later release"],
  ])("is refused when %s becomes %s", async (from, to, words) => {
    const { read, write, refusal } = await against({ ...job("old", 2), ...job("new", 2) })
    write({ "base.json": read("base.json").replace(from, to) })
    expect((await refusal()).message).toContain(words)
  })

  it("has all of very many tasks, and a report has a sample", async () => {
    const { measure, write } = await against({ ...job("old", 230), ...job("new", 230) })
    const whole = await measure()
    write({ "report.json": whole })
    const sampled = await measure({ baseline: "report.json" })
    expect([whole, sampled].map(({ comparison }) => comparison.shared_task_count)).toEqual([230, 200])
    expect(sampled.findings.at(-1).id).toBe("baseline.sampled")
  })
})

describe("rewards and results that differ from the baseline's", () => {
  const scored = (folder, rewards) => job(folder, 20, undefined, () => ({ verifier_result: { rewards } }))

  it.each([
    ["reward", "tests_run", "inconclusive"],
    ["accuracy", "reward", "inconclusive"],
    ["accuracy", "accuracy", "passed"],
  ])("a sole reward named %s, and then %s, is %s", async (before, after, status) => {
    const result = await compared({ ...scored("old", { [before]: 1 }), ...scored("new", { [after]: 1 }) })
    expect(result.status).toBe(status)
    expect(result.renamed_rewards).toEqual(before === after ? undefined : { before: [before], after: [after] })
  })

  it("compares renamed rewards that the settings list", async () => {
    const files = { ...scored("old", { reward: 1 }), ...scored("new", { score: 0 }) }
    const settings = { "probative.yaml": "reward: {path: [rewards.reward, rewards.score]}" }
    expect(await compared({ ...files, ...settings })).toMatchObject({ status: "failed" })
  })

  it.each([
    [{ reward: 1 }, { a: 1, b: 1 }, "inconclusive", "No later trial"],
    [{ a: 1, b: 1 }, { reward: 0 }, "inconclusive", "No earlier trial"],
    [{ a: 1, b: 1 }, { a: 1, b: 1 }, "passed", "No trial"],
  ])("names reward.path for %j against %j", async (before, after, status, which) =>
    expect(await compared({ ...scored("old", before), ...scored("new", after) })).toMatchObject({
      status,
      message: expect.stringMatching(`${which} has a reward .*reward.path`),
    }),
  )

  it.each([
    ["tasks/zero", { shared_task_count: 20, runs: { after: { measured: 21, unplaced: 0 } } }],
    ["other/zero", { status: "inconclusive", runs: { after: { measured: 20, unplaced: 1 } } }],
  ])(
    "pairs a trial without a result, of the task in %s, only by another trial of that task",
    async (path, expected) => {
      const config = { task: { path: "tasks/zero" } }
      const named = (folder) => ({
        ...job(folder, 19, undefined, () => rewarded(1)),
        ...trial(`${folder}/zero__a`, trace(FINE), { ...rewarded(1), task_name: "acme/zero", config }),
      })
      const lost = { "new/zero__b/config.json": { task: { path } }, "new/zero__b/agent/trajectory.json": trace(IDLE) }
      expect(await compared({ ...named("old"), ...named("new"), ...lost })).toMatchObject(expected)
    },
  )
})
