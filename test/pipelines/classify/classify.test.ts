import * as Effect from "effect/Effect"
import fc from "fast-check"
import { describe, expect, it } from "vitest"
import { calibrateSummary } from "../../../src/domain/classify/summary.ts"
import { calibrate, classify, LLMClassifier, loadRubric } from "../../../src/index.ts"
import { linesOf } from "../../../src/services/disk/wholeFiles.ts"
import { inMemory } from "../../support/inMemory.ts"
import { delegating, step, trace } from "../../support/traceFixtures.ts"

const RUBRIC = `prompt_template: "{entry} Is it fruit?"
choices: {yes: It is., no: It is not.}
pass_answers: [yes]
fail_answers: [no]
fail_routing: {default: Move it.}
`
const jsonl = (...lines) => lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n")
const byWord = ({ text }) => (text.includes("olive") ? "hard to say" : text.includes("pear") ? "yes" : "no")

const setUp = (files, script = byWord, limits = {}) => {
  const world = inMemory({ "fruit.yaml": RUBRIC, ...files })
  const prompts = []
  const model = LLMClassifier.layerScripted((prompt) => (prompts.push(prompt.text), script(prompt)), limits)
  const run = (pipeline, options) => world.run(Effect.provide(pipeline({ rubric: "fruit.yaml", ...options }), model))
  return {
    ...world,
    prompts,
    classify: (options = {}) => run(classify, { paths: ["items.jsonl"], ...options }),
    calibrate: (options = {}) => run(calibrate, { labelled: "items.jsonl", ...options }),
  }
}
const answersOf = ({ items }) => items.map(({ answer }) => answer)

describe("a rubric", () => {
  const load = (text) => inMemory({ "r.yaml": text }).run(loadRubric("r.yaml"))

  it("without choices has its passing and failing answers as labels, and may hold any other key", async () => {
    const text = "version: 1\ntarget: notes\nextra: {a: 1}\nfail_routing:\nprompt_template: '{entry}'\n"
    const rubric = await load(`${text}pass_answers: [B, C]\nfail_answers: [A]`)
    expect(rubric).toMatchObject({ id: "r", vote_count: 1, labels: ["A", "B", "C"] })
  })

  it.each([
    [RUBRIC.replace("{entry}", "{item}"), /r.yaml:1 .*no place for the item/],
    [RUBRIC.replace("[no]", "[nope]"), /r.yaml:4 .*`nope` is not among/],
    [RUBRIC.replace("[no]", "[yes]"), /both passes and fails/],
    [`${RUBRIC}vote_count: 0`, /r.yaml:6 .*1 to 99 votes/],
    ["prompt_template: '{entry}'", /two answers or more/],
    ["", /Expected a mapping/],
  ])("is refused with its fault named (%#)", async (text, message) => {
    await expect(load(text)).rejects.toThrow(message)
  })
})

describe("classify", () => {
  it("keeps order and ids when replies come out of order, and makes no call on a rerun", async () => {
    const lines = jsonl({ id: "p", text: "pear" }, { id: 7, text: "leek" }, '{"id": 12345678901234567891, "text": "x"}')
    const slowly = (prompt) =>
      new Promise((done) => setTimeout(done, byWord(prompt) === "yes" ? 20 : 0, byWord(prompt)))
    const { classify } = setUp({ "items.jsonl": lines }, slowly)
    expect((await classify()).items).toMatchObject([
      { id: "p", answer: "yes", outcome: "pass", votes: [{ answer: "yes" }] },
      { id: 7, answer: "no", outcome: "fail", advice: "Move it." },
      { id: "12345678901234567891" },
    ])
    expect((await classify()).usage).toMatchObject({ calls: 0, cached: 3 })
  })

  it("reports each bad line by number, and loses no other", async () => {
    const text = jsonl("{oops", { text: "pear" }, "", { id: "b", text: 3 }, "[]", { text: "café" }, { text: "leek" })
    const report = await setUp({ "items.jsonl": Buffer.from(text, "latin1") }).classify()
    expect(answersOf(report)).toEqual([null, "yes", null, null, null, "no"])
    expect(report.findings.map(({ place }) => place.line)).toEqual([1, 4, 5, 6])
    expect(report.items[2]).toMatchObject({ id: "b", reason: "unreadable" })
  })

  it("reads a file with a byte-order mark and CRLF", async () => {
    const report = await setUp({ "items.jsonl": '\ufeff{"text": "pear"}\r\n\r\n{"text": "leek"}\r\n' }).classify()
    expect(answersOf(report)).toEqual(["yes", "no"])
  })

  it("does not send a text that is longer than the context", async () => {
    const { classify, prompts } = setUp({ "items.jsonl": jsonl({ text: "pear ".repeat(500) }) }, byWord, {
      contextTokens: 300,
    })
    const { items, findings } = await classify()
    expect([items[0].reason, findings[0].id, prompts]).toEqual(["too_long", "classify.too_long", []])
  })

  it("fills a guardrail from the line, and leaves an item's braces alone", async () => {
    const { classify, prompts } = setUp({
      "fruit.yaml": RUBRIC.replace("Is it", "{guardrail} {other}"),
      "items.jsonl": jsonl({ text: "pear {guardrail}", guardrail: "no stones" }, { text: "leek" }),
    })
    expect((await classify()).findings[0].message).toContain("`guardrail` is missing")
    expect(prompts).toEqual([expect.stringMatching(/pear \{guardrail\}.*no stones.*\{other\}/s)])
  })

  it("gives the quotes of an extractor", async () => {
    const files = {
      "fruit.yaml": "method: llm-extractor-then-script\nprompt_template: '{entry}'",
      "items.jsonl": jsonl({ text: "see a.ts" }),
    }
    const { items } = await setUp(files, () => '{"quotes": ["a.ts", "b.ts"]}').classify()
    expect(items).toMatchObject([{ answer: "found", quotes: ["a.ts"] }])
  })

  it("takes traces among items, and passes neither a broken nor an incomplete one", async () => {
    const said = (message) => step([], { message })
    const { items, traces } = await setUp({
      "items.jsonl": jsonl({ text: "leek" }),
      "runs/a.json": trace([said("pear")]),
      "runs/b.json": trace([said("pear"), step([], delegating("gone.json"))]),
      "runs/trajectory.json": "{",
    }).classify({ paths: ["runs", "items.jsonl"] })
    expect(items.map(({ file, answer, outcome }) => [file, answer, outcome])).toEqual(
      expect.arrayContaining([
        ["runs/a.json", "yes", "pass"],
        ["runs/b.json", "yes", null],
        ["runs/trajectory.json", null, null],
      ]),
    )
    expect([items[3].file, traces.found]).toEqual(["items.jsonl", 3])
  })

  it.each(["word ", "言葉"])("reads all of a long trace of %j, and answers only if its parts agree", async (word) => {
    const steps = Array.from({ length: 9 }, (_, n) => step([], { message: `${word.repeat(400)} end-${n}` }))
    const files = { "a.json": trace(steps), "b.json": trace([...steps, step([], { message: "pear" })]) }
    const { classify, prompts } = setUp(files, byWord, { contextTokens: 2000 })
    const report = await classify({ paths: ["a.json", "b.json"] })
    expect(report.items).toMatchObject([{ answer: "no" }, { answer: null, reason: "parts_disagree" }])
    expect(report.findings.map(({ id }) => id)).toContain("classify.parts")
    for (const n of steps.keys()) expect(prompts.join()).toContain(`end-${n}`)
  })

  it("writes CSV in which no cell is a formula", async () => {
    const { classify, read } = setUp({
      "items.jsonl": jsonl({ id: '=A1,"x"', text: "pear" }, { id: -3, text: "leek" }),
    })
    await classify({ csv: "out.csv" })
    expect(read("out.csv").split("\r\n")).toEqual([
      "\ufeffid,file,line,answer,outcome,reason,votes,votes_yes,votes_no,parts,incomplete,quotes,problem",
      `"'=A1,""x""",items.jsonl,1,yes,pass,,1,1,0,,,,`,
      "-3,items.jsonl,2,no,fail,,1,0,1,,,,",
      "",
    ])
  })

  it("refuses to write over its input, and to succeed on no items", async () => {
    const { classify } = setUp({ "items.jsonl": "\n" })
    await expect(classify({ rows: "./items.jsonl" })).rejects.toThrow("would replace an input")
    await expect(classify()).rejects.toThrow("There is no item")
  })
})

describe("calibrate", () => {
  const easy = [
    { text: "pear", label: "YES " },
    { text: "pear 2", label: "yes" },
    { text: "leek", label: "no" },
  ]
  const gated = (lines, minKappa = 0.9) => setUp({ "items.jsonl": jsonl(...lines) }).calibrate({ minKappa })

  it("names no allowance while work is left, since none would settle the verdict", async () => {
    const lines = Array.from({ length: 20 }, (_, n) => ({ ...easy[n % 3], text: `${easy[n % 3].text} ${n}` }))
    const { gates } = await setUp({ "items.jsonl": jsonl(...lines) }).calibrate({
      minKappa: 0.99,
      maxCalls: 17,
      votes: 1,
      maxUnclear: "50%",
    })
    expect(gates).toMatchObject([{ status: "inconclusive", message: expect.stringMatching(/run it again\.$/) }])
  })

  it("says that work is left where that alone keeps the verdict open", async () => {
    const lines = Array.from({ length: 20 }, (_, n) => ({ ...easy[n % 3], text: `${easy[n % 3].text} ${n}` }))
    const report = await setUp({ "items.jsonl": jsonl(...lines) }).calibrate({ minKappa: 0.5, maxCalls: 19, votes: 1 })
    expect(calibrateSummary(report)).toMatchObject({
      status: "inconclusive",
      gates: [{ status: "passed" }],
      headline: expect.stringMatching(/run it again to go on\.$/),
    })
  })

  it("takes no copy of an item for more evidence", async () => {
    const { gates } = await gated(Array.from({ length: 30 }, (_, n) => easy[n % 3]))
    expect(gates).toMatchObject([{ status: "inconclusive", message: expect.stringContaining("On 3 items") }])
  })

  it("lets no copies of easy items lift kappa over the limit", async () => {
    const right = Array.from({ length: 15 }, (_, n) => ({ ...easy[n % 3], text: `${easy[n % 3].text} ${n}` }))
    const lines = [...right, { text: "plum", label: "yes" }, { text: "plum 2", label: "yes" }]
    const once = await gated(lines, 0.85)
    const padded = await gated([...lines, ...right, ...right], 0.85)
    expect([once.gates[0]!.status, padded.gates[0]!.status]).toEqual(["failed", "failed"])
    expect(padded).toMatchObject({ total: 47, labelled: 17, kappa: once.kappa, findings: [{ id: "classify.copy" }] })
  })

  it("counts a text under each label that it is given", async () => {
    expect(await gated([...easy, { text: "pear", label: "no" }])).toMatchObject({ labelled: 4, accuracy: 0.75 })
  })

  it("gives the confusion matrix, precision and recall", async () => {
    expect(await gated([...easy, { text: "plum", label: "yes" }], 0.5)).toMatchObject({
      confusion: [
        [2, 1],
        [0, 1],
      ],
      per_label: [
        { precision: 1, recall: 2 / 3 },
        { precision: 0.5, recall: 1 },
      ],
      kappa: 0.5,
      gates: [
        { status: "inconclusive", message: expect.stringContaining("On 4 items, guessing could agree as often") },
      ],
    })
  })

  it.each([
    [1, 1, "inconclusive"],
    [3, 3, "passed"],
    [19, 1, "inconclusive"],
  ])("with %i and %i items of two labels, all answered rightly, is %s", async (yes, no, status) => {
    const lines = Array.from({ length: yes + no }, (_, n) =>
      n < yes ? { text: `pear ${n}`, label: "yes" } : { text: `leek ${n}`, label: "no" },
    )
    expect(await gated(lines)).toMatchObject({ kappa: 1, gates: [{ status }] })
  })

  it("does not let a model pass by abstaining on hard items", async () => {
    const report = await gated([...easy, { text: "olive", label: "yes" }])
    expect(report).toMatchObject({ abstentions: 1, kappa: 1, worst_case_kappa: 0.5, gates: [{ passed: false }] })
  })

  it("fails the gate on a line with an unknown label, and on lines of one label", async () => {
    const report = await gated([...easy, { text: "fig", label: "maybe" }])
    expect(report).toMatchObject({ labelled: 3, gates: [{ passed: false }], findings: [{ place: { line: 4 } }] })
    expect(await gated(easy.slice(0, 2), 0)).toMatchObject({ kappa: null, gates: [{ passed: false }] })
  })
})

it("a line past the limit is dropped alone, however the reads fall", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ minLength: 1 })), fc.integer({ min: 1, max: 9 }), (lines, most) => {
      const { disk } = inMemory({ file: lines.join("\n") })
      const openReader = (path) => {
        const reader = disk.openReader(path)
        return { ...reader, read: (target, offset, length) => reader.read(target, offset, Math.min(length, most)) }
      }
      const read = Array.from(linesOf({ ...disk, openReader }, "file", 5), ({ bytes }) => bytes?.toString())
      expect(read).toEqual(lines.map((line) => (line.length > 5 ? undefined : line)))
    }),
    { seed: 1 },
  )
})
