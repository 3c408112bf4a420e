import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { expect, it } from "vitest"
import { scorecardSummary } from "../../src/domain/scorecard/summary.ts"
import { calibrate, Git, gradeWorkspace, LLMClassifier, Programs, testPrompt } from "../../src/index.ts"
import { scorecard } from "../../src/promise.ts"
import { AGENT, gate } from "../support/gate.ts"
import { SCAFFOLD, scaffolded } from "../support/gradedWorkspace.ts"
import { inMemory } from "../support/inMemory.ts"
import { expectLaw, TRIAL_LOSSES } from "../support/law.ts"
import { project } from "../support/project.ts"
import { times } from "../support/simulation.ts"
import { call, delegating, observing, rewarded, step, trace, trial } from "../support/traceFixtures.ts"

const statusOf = ({ gates }) => gates[0].status

/** A job of five trials, then the same after each kind of loss among the bad ones. The first trial is always good. */
const jobWithLosses = (random, filesOf) => {
  const chance = random.next() * 0.6
  const trials = times(5, (n) => ({ folder: `job/t${n}`, bad: n > 0 && random.chance(chance) }))
  const whole = Object.assign({ "job/result.json": { n_total_trials: 5 } }, ...trials.map(filesOf))
  const bad = trials.filter((one) => one.bad)
  return [whole, ...TRIAL_LOSSES.map((lose) => bad.reduce((files, { folder }) => lose(files, folder), whole))]
}

it("a shallow clone never turns a workspace's gate into a pass", async () => {
  await expectLaw(8, async (random) => {
    const space = scaffolded()
    space.commit("2026-03-01 09:00")
    // The later commits are all logged, so that a shallow clone sees nothing amiss.
    for (const [at, isLogged] of [random.chance(0.5), true, true].entries()) {
      const when = `2026-03-${10 + 3 * at} 10:00`
      if (isLogged) space.log(when, "- Edited SOUL.md.")
      space.commit(when, { ".agents/SOUL.md": `# Soul\n\n${at}\n` })
    }
    const options = { minLevel: random.pick(["L3", undefined]), strict: random.chance(0.5) }
    const clones = [1, random.int(2, 3)].map((depth) => {
      space.git(["clone", "-q", `--depth=${depth}`, `file://${space.path(".")}`, `../clone${depth}`])
      return space.path(`../clone${depth}`)
    })
    return Promise.all([space.path("."), ...clones].map((target) => space.grade({ ...options, target }).then(statusOf)))
  })
})

/** A model that gives each numbered item its answer, and abstains on those that are lost. */
const answering = (answers, isLost = (_item: number) => false) =>
  LLMClassifier.layerScripted(({ text }) => {
    const item = Number(/item (\d+)/.exec(text)![1])
    return isLost(item) ? "hard to say" : { answer: answers[item] }
  })

it("a lost answer never turns a workspace's gate into a pass", async () => {
  await expectLaw(12, async (random) => {
    const answers = times(4, () => (random.chance(0.2) ? "no" : "yes"))
    const files = {
      ...SCAFFOLD,
      "home/.keep": "",
      ".agents/memories/MEMORY.md": answers.map((_, item) => `- Fact item ${item}.\n`).join(""),
      "rubrics/fact.yaml": {
        id: "fact",
        target: "MEMORY.md",
        prompt_template: "{entry}",
        pass_answers: ["yes"],
        fail_answers: ["no"],
      },
    }
    const minLevel = random.pick(["L4", undefined])
    const graded = (isLost) => {
      const model = LLMClassifier.layerScripted(({ form, text }) => {
        const item = Number(/item (\d+)/.exec(text)?.[1])
        if (form === "extract") return '{"quotes": []}'
        return !/\byes\b/.test(text) ? { answer: "A" } : isLost(item) ? "hard to say" : { answer: answers[item] }
      })
      const none = [
        Layer.succeed(Programs, {} as never),
        Layer.succeed(Git, {
          history: () => Effect.succeed({ state: "none" }),
          firstAdded: () => Effect.succeed(new Map()),
        } as never),
      ]
      const options = { target: "/", home: "/home", judge: true, rubrics: ["rubrics"], minLevel }
      return inMemory(files).run(Effect.provide(gradeWorkspace(options), [model, ...none]))
    }
    const losses = [() => false, (item) => answers[item] === "no", () => true]
    return (await Promise.all(losses.map(graded))).map(statusOf)
  })
})

it("a lost answer or line never turns the gate on kappa into a pass", async () => {
  await expectLaw(30, async (random) => {
    const labels = times(12, (item) => "ABC"[item < 2 ? item : random.int(0, 2)])
    const errors = random.next() * 0.5
    const answers = labels.map((label) => (random.chance(errors) ? random.pick(["A", "B", "C"]) : label))
    const isWrong = (item) => answers[item] !== labels[item]
    const minKappa = random.pick([0.4, 0.7, 0.9])
    const calibrated = (isLost, isTorn = (_item) => false) => {
      const lines = labels.map((label, item) =>
        JSON.stringify({ text: `item ${item}`, label }).slice(0, isTorn(item) ? 9 : undefined),
      )
      const rubric = { prompt_template: "{entry}", choices: { A: "a", B: "b", C: "c" } }
      const work = calibrate({ rubric: "r.yaml", labelled: "l.jsonl", minKappa })
      return inMemory({ "r.yaml": rubric, "l.jsonl": lines.join("\n") }).run(
        Effect.provide(work, answering(answers, isLost)),
      )
    }
    const some = labels.map(() => random.chance(0.3))
    const reports = [
      calibrated(undefined),
      calibrated(isWrong),
      calibrated((item) => some[item]),
      calibrated(undefined, isWrong),
    ]
    return (await Promise.all(reports)).map(statusOf)
  })
})

it("a lost trace never turns `prompts test` into a pass", async () => {
  const match = { not: { called: { tool: "wipe" } } }
  const prompt = {
    "commands/go.md": "Go.",
    "evals/suites/project/go/evals.yaml": {
      tests: [{ assert: [{ type: "javascript", value: "true", config: { match } }] }],
    },
  }
  await expectLaw(12, async (random) => {
    const where = random.pick([[], ["task=refund"], ["reward=pass"]])
    const jobs = jobWithLosses(random, ({ folder, bad }) => ({
      ...trial(folder, trace(["look", delegating("helper.json")], { session_id: folder }), rewarded(1)),
      [`${folder}/agent/helper.json`]: trace([bad ? "wipe" : "pay"]),
    }))
    const tested = (files) =>
      inMemory({ ...prompt, ...files }).run(testPrompt({ entry: "go", paths: ["job"], where, runs: "all" }))
    return (await Promise.all(jobs.map(tested))).map(statusOf)
  })
})

it("a damaged record, or an edit after a failed run, never turns `prompts verify` into a pass", async () => {
  await expectLaw(12, async (random) => {
    const world = gate()
    await world.attest()
    const fails = random.chance(0.6)
    const { records } = await world.attest({}, (document) => void (document.results.results[0].success = !fails))
    const { file } = records[0]
    const text = world.read(file)
    const statuses = [statusOf(await world.verify())]
    for (const damaged of ["", text.slice(0, random.int(1, text.length - 2))]) {
      world.write({ [file]: damaged })
      statuses.push(statusOf(await world.verify()))
    }
    world.write({ [file]: text })
    world.edit(AGENT, "Load", "Use")
    return [...statuses, statusOf(await world.verify())]
  })
})

it("a cut trace leaves the gate on risk open, where the whole one passes", async () => {
  const given = { score: 0.5, evidence: [{ statement: "It keeps notes between runs.", source: "Manual, page 3" }] }
  const declared = { tool: "Atlas", use_case: "notes", accept: ["It builds."], scores: { Q1: given, Q3: given } }
  const whole = JSON.stringify(trace([step([call("Read", "c")], observing({ source_call_id: "c", content: "ok" }))]))
  const cardWith = (text, more = {}) => {
    const { path, root } = project({ ...trial("job/a", whole, rewarded(1)), ...trial("job/b", text, rewarded(1)) })
    // Trials alone would deny the declared memory.
    const sources = { traces: [path("job")], records: project().root }
    const options = { declared, ...sources, maxRisk: "MEDIUM" as const, config: false as const, home: root }
    return scorecard({ ...options, ...more }, { state: false, jobs: 0 })
  }
  const gateWith = async (text) => (await cardWith(text)).gates![0]
  expect(await gateWith(whole)).toMatchObject({ status: "passed" })
  expect(await gateWith(whole.slice(0, -9))).toMatchObject({
    status: "inconclusive",
    message: expect.stringContaining("restore their traces"),
  })
  // The allowance that the verdict names settles it, whether or not the gate itself is met.
  for (const maxRisk of ["HIGH", "CRITICAL"]) {
    const under = async (maxUnclear) => scorecardSummary(await cardWith(whole.slice(0, -9), { maxRisk, maxUnclear }))
    expect(await under(0)).toMatchObject({
      status: "inconclusive",
      headline: expect.stringContaining("`maxUnclear` 1."),
    })
    expect(await under(1)).toMatchObject({ status: "passed" })
  }
})

it.each([[["Q1", "Q3"]], [["Q1", "Q2", "Q3"]]])(
  "a lost trace never turns the gate on risk into a pass, with %j declared",
  async (ids) => {
    const given = (score) => ({
      score,
      evidence: [{ statement: "It keeps notes between runs.", source: "Manual, page 3" }],
    })
    const declared = {
      tool: "Atlas",
      use_case: "notes",
      accept: ["It builds."],
      scores: Object.fromEntries(ids.map((id) => [id, given(0.5)])),
    }
    await expectLaw(6, async (random) => {
      const where = random.pick([[], ["task=refund"]])
      // Calls without a result hold the second question at 0.25, and the risk at HIGH.
      const work = (bad) => step([call("Read", "c")], bad ? {} : observing({ source_call_id: "c", content: "ok" }))
      const jobs = jobWithLosses(random, ({ folder, bad }) => ({
        ...trial(folder, trace([work(false), delegating("helper.json")], { session_id: folder }), rewarded(1)),
        [`${folder}/agent/helper.json`]: trace([work(bad)]),
      }))
      const scored = (files) => {
        const { path, root } = project(files)
        const options = {
          declared,
          traces: [path("job")],
          records: project().root,
          where,
          maxRisk: "MEDIUM" as const,
          config: false as const,
          home: root,
        }
        return scorecard(options, { state: false, jobs: 0 })
      }
      return (await Promise.all(jobs.map(scored))).map(statusOf)
    })
  },
)

const declaring = (evidence) => {
  const given = { score: 0.75, evidence }
  return { tool: "Atlas", use_case: "notes", accept: ["It builds."], scores: { Q1: given, Q2: given, Q3: given } }
}

it("a declared score does not stand in for lost traces, where those that are left are too few to deny it", async () => {
  const declared = declaring([{ statement: "It keeps notes between runs.", source: "Manual, page 3" }])
  const whole = (session_id) => JSON.stringify(trace([step([call("Read", "c")]), step([])], { session_id }))
  const gateWith = async (first, second, maxUnclear = 0) => {
    const { path, root } = project({ ...trial("job/a", first, rewarded(1)), ...trial("job/b", second, rewarded(1)) })
    const options = { declared, traces: [path("job")], maxRisk: "MEDIUM" as const, maxUnclear, home: root }
    return (await scorecard({ ...options, config: false }, { state: false, jobs: 0 })).gates![0]
  }
  expect(await gateWith(whole("a"), whole("b"))).toMatchObject({ status: "failed" })
  expect(await gateWith(whole("a"), "")).toMatchObject({ status: "inconclusive", settled_by: 1 })
  expect(await gateWith(whole("a"), "", 1)).toMatchObject({ status: "passed", within_allowance: true })
  expect(await gateWith("", "", 2)).toMatchObject({ status: "inconclusive", message: "No run could be measured." })
})

it("a declared score does not stand in for the history that a shallow clone hides", async () => {
  const space = scaffolded()
  space.commit("2026-03-01 09:00")
  space.commit("2026-03-10 10:00", { ".agents/SOUL.md": "# Soul\n\nNobody logged this.\n" })
  space.git(["clone", "-q", "--depth=1", `file://${space.path(".")}`, "../clone"])
  const declared = declaring([{ statement: "It keeps notes between runs.", source: "Manual, page 3" }])
  const gateIn = async (workspace) => {
    const options = { declared, workspace, maxRisk: "LOW" as const, config: false as const, home: project({}).root }
    return (await scorecard(options, { state: false, jobs: 0 })).gates![0]
  }
  expect(await gateIn(space.path("."))).toMatchObject({ status: "failed" })
  expect(await gateIn(space.path("../clone"))).toMatchObject({
    status: "inconclusive",
    message: expect.stringContaining("For Q2, give that repository's whole git history."),
  })
})

it.each([[[]], [[{ statement: "TODO", source: "TBD" }]]])(
  "scores with the evidence %j meet no limit",
  async (given) => {
    const { gates } = await scorecard({ declared: declaring(given), maxRisk: "LOW", config: false }, { state: false })
    expect(gates).toMatchObject([{ status: "inconclusive", message: expect.stringContaining("rests on no evidence") }])
  },
)

it("evidence that would settle every open question is named once", async () => {
  const options = { tool: "Atlas", useCase: "notes", maxRisk: "LOW" as const, config: false as const }
  const { headline } = scorecardSummary(await scorecard(options, { state: false }))
  expect(headline.split("traces of its sessions")).toHaveLength(2)
  expect(headline).toMatch(/For Q1, Q2, Q3, give .* Or for Q3, your answers to Q3a, Q3b, Q3c, Q3d \(`declared`\)\.$/)
})
