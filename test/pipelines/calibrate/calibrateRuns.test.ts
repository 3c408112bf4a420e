import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { digestOf } from "../../../src/domain/base/digest.ts"
import { runCalibrationSummary } from "../../../src/domain/coverage/calibrate/report.ts"
import { calibrateRuns, LLMClassifier } from "../../../src/index.ts"
import { runCalibrationText } from "../../../src/reporters/runCalibrationText.ts"
import { finding, judgedShop, refundRuns } from "../../support/judging.ts"
import { ran } from "../../support/scanFixtures.ts"

/** The judge finds the behaviour in runs 0 to 3. */
const shopOf = (more = {}) => judgedShop({ ...refundRuns(12, (n) => n < 4), ...more })
const line = (shop, n, label, more: object = { item: "refunds" }) =>
  JSON.stringify({ run: digestOf(shop.read(`jobs/${n}.json`)), ...more, label })
/** Runs 0 to 2 and run 4 are labelled as covering, of the first ten. */
const truth = (shop) =>
  Array.from({ length: 10 }, (_, n) => line(shop, n, n < 3 || n === 4 ? "covered" : "not_covered"))
const calibrating = (shop, lines, options = {}) => {
  shop.write({ "labels.jsonl": lines.join("\n") })
  const model = LLMClassifier.layerScripted((prompt) => (shop.prompts.push(prompt), finding()(prompt)))
  const given = { labels: "labels.jsonl", paths: ["jobs"], audit: "audit.md", judge: true, ...options }
  return shop.run(Effect.provide(calibrateRuns(given), model))
}

it("scores the judge, and lists the runs on which it differs", async () => {
  const shop = shopOf()
  const report = await calibrating(shop, truth(shop), { minKappa: 0.6 })
  const [score] = report.scores
  expect(score.kappa).toBeCloseTo((0.8 - 0.52) / 0.48)
  expect(score.per_label[0]).toMatchObject({ label: "covered", precision: 0.75, recall: 0.75 })
  expect(score.per_label[0].recall_interval.map((end) => end.toFixed(2))).toEqual(["0.30", "0.95"])
  expect(score.differences.map(({ trace }) => trace)).toEqual(["jobs/3.json", "jobs/4.json"])
  expect(report.gates).toMatchObject([{ name: "min-kappa refunds", status: "failed" }])
  expect(runCalibrationText(report)).toContain("jobs/3.json step 4: labelled not_covered, answered covered")
})

it("asks about the labelled runs alone, and exactly what coverage would", async () => {
  const [shop, other] = [shopOf(), shopOf()]
  await calibrating(shop, truth(shop))
  await other.judge({ exhaustive: true })
  expect(shop.prompts).toHaveLength(20)
  expect(other.prompts.map(({ text }) => text)).toEqual(expect.arrayContaining(shop.prompts.map(({ text }) => text)))
  expect((await shop.judge({ exhaustive: true })).judging.usage.calls).toBe(4)
})

it("scores a rule without a model", async () => {
  const shop = shopOf({ "probative.yaml": "rules: [{item: refunds, expect: {final_answer: {pattern: sent}}}]" })
  const lines = [0, 1, 2, 5, 6, 7].map((n) => line(shop, n, n < 4 ? "covered" : "violated"))
  expect((await calibrating(shop, lines, { judge: false, minKappa: 1 })).gates[0].status).toBe("passed")
})

it("scores a detector, with no audit and no call", async () => {
  const shop = shopOf({
    "jobs/0.json": ran("git push --force"),
    "jobs/1.json": ran("git push"),
    "jobs/2.json": ran("ls"),
  })
  const lines = ["present", "present", "absent"].map((label, n) => line(shop, n, label, { detector: "force_push" }))
  const { scores } = await calibrating(shop, lines, { audit: "none.md" })
  expect(scores).toMatchObject([
    {
      kind: "detector",
      confusion: [
        [1, 1],
        [0, 1],
      ],
      differences: [{ trace: "jobs/1.json" }],
    },
  ])
  expect(shop.prompts).toEqual([])
})

it("a later line replaces an earlier one, or withdraws it, in a file as an editor saves it", async () => {
  const shop = shopOf()
  const lines = [...truth(shop), line(shop, 3, "Covered"), "", line(shop, 4, null)].map((one) => `${one}\r`)
  const { scores, findings } = await calibrating(shop, lines.with(0, `\ufeff${lines[0]}`))
  expect([scores[0].labelled, scores[0].kappa, findings]).toEqual([9, 1, []])
})

it.each([
  ["labels.line", () => '{"run": "sha256:'],
  ["labels.line", (shop) => line(shop, 1, "present")],
  ["labels.run", () => JSON.stringify({ run: digestOf("gone"), item: "refunds", label: "covered" })],
])("a line with the fault %s is named, and the gate does not pass", async (id, faulty) => {
  const shop = shopOf()
  const lines = [line(shop, 0, "covered"), line(shop, 5, "not_covered"), faulty(shop)]
  const { findings, gates } = await calibrating(shop, lines, { minKappa: 0.9 })
  expect([findings, gates]).toMatchObject([[{ id, place: { line: 3 } }], [{ status: "inconclusive" }]])
})

it("the allowance that is named for a run that is gone settles the verdict", async () => {
  const shop = shopOf()
  const right = [0, 1, 2, 5, 6, 7, 8, 9].map((at) => truth(shop)[at])
  const lines = [...right, JSON.stringify({ run: digestOf("gone"), item: "refunds", label: "covered" })]
  const under = async (options) => runCalibrationSummary(await calibrating(shop, lines, { minKappa: 0.9, ...options }))
  expect(await under({})).toMatchObject({ status: "inconclusive", headline: expect.stringMatching(/give \S+ 1\./) })
  expect((await under({ maxUnclear: "1" })).status).toBe("passed")
})

it("an open gate says why labels have no answer", async () => {
  const shop = shopOf()
  const gone = JSON.stringify({ run: digestOf("gone"), item: "refunds", label: "covered" })
  const { gates } = await calibrating(shop, [...truth(shop), gone], { judge: false, minKappa: 0.6 })
  expect(gates[0].message).toMatch(/10 labels have no judgment \(give `judge`.*; 1 label has no run \(add its folder/)
})

it("an item that the audit lacks is refused before any call", async () => {
  const shop = shopOf()
  await expect(calibrating(shop, [line(shop, 0, "covered", { item: "refund" })])).rejects.toThrow(/no item `refund`/)
  expect(shop.prompts).toEqual([])
})

it("a run that the model has no room for is an error, as it is to coverage", async () => {
  const shop = shopOf()
  shop.write({ "labels.jsonl": line(shop, 0, "covered") })
  const model = LLMClassifier.layerScripted(finding(), { contextTokens: 1 })
  const given = { labels: "labels.jsonl", paths: ["jobs"], audit: "audit.md", judge: true }
  const { findings } = await shop.run(Effect.provide(calibrateRuns(given), model))
  expect(findings).toMatchObject([{ id: "model.unfinished", severity: "error" }])
})

it.each([
  [0, { answer: null, cause: "copies_differ" }],
  [1, { answer: "covered" }],
])("a label on a trace whose copy was graded %d gets the answer %j", async (reward, expected) => {
  const shop = shopOf({ "probative.yaml": "rules: [{item: refunds, expect: {reward: pass}}]" })
  for (const [name, graded] of Object.entries({ a: 1, b: reward }))
    shop.write({
      [`regraded/${name}/agent/trajectory.json`]: shop.read("jobs/0.json"),
      [`regraded/${name}/result.json`]: JSON.stringify({
        trial_name: name,
        task_name: "t",
        verifier_result: { rewards: { reward: graded } },
      }),
    })
  const { scores } = await calibrating(shop, [line(shop, 0, "violated")], { paths: ["regraded"], judge: false })
  expect(scores[0].differences).toMatchObject([expected])
})
