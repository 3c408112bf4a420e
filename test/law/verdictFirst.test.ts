import * as Effect from "effect/Effect"
import { describe, expect, it } from "vitest"
import { OPENINGS } from "../../src/domain/base/ownReports.ts"
import { checkSummary } from "../../src/domain/check/verdict.ts"
import { compareSummary } from "../../src/domain/compare/summary.ts"
import { coverageSummary } from "../../src/domain/coverage/measure/coverageSummary.ts"
import { scanSummary } from "../../src/domain/scan/summary.ts"
import { check } from "../../src/pipelines/check/check.ts"
import { compareRuns } from "../../src/pipelines/compare/compare.ts"
import { coverage } from "../../src/pipelines/coverage/coverage.ts"
import { scan } from "../../src/pipelines/scan/scan.ts"
import { checkText } from "../../src/reporters/checkText.ts"
import { junit } from "../../src/reporters/junit.ts"
import { sarif } from "../../src/reporters/sarif.ts"
import { scanText } from "../../src/reporters/scanText.ts"
import { Git } from "../../src/services/Git.ts"
import { summaryMarkdown } from "../../src/reporters/summaryMarkdown.ts"
import { inMemory } from "../support/inMemory.ts"
import { graded, ran } from "../support/scanFixtures.ts"
import { shopAudit } from "../support/shopAudit.ts"
import { trace } from "../support/traceFixtures.ts"

const files = {
  ...shopAudit(),
  ...graded("j/a", "a", 1, {}, trace(["look", "wipe"])),
  ...graded("j/b", "b", 1, {}, ran("git push --force")),
}
const measure = (options, more = {}) =>
  inMemory({ ...files, ...more }).run(coverage({ paths: ["j"], audit: "audit.md", ...options }))

describe("a report without a gate", () => {
  it("does not say that it passed, in Markdown, JUnit or SARIF", async () => {
    const scanned = await inMemory(files).run(scan({ paths: ["j"] }))
    const compared = await inMemory({ ...files, ...graded("k/a", "a", 1, {}, ran("ls")) }).run(
      compareRuns({ before: ["j"], after: ["k"] }),
    )
    for (const summary of [coverageSummary(await measure({})), scanSummary(scanned), compareSummary(compared)]) {
      expect(JSON.parse(sarif(summary)).runs[0].properties.status).toBe("ungated")
      expect(summaryMarkdown(summary)).toMatch(/^## .*\n\n\*\*No gate is set\.\*\* /)
      expect(summaryMarkdown(summary)).toMatch(OPENINGS.markdown)
      expect(junit(summary)).toContain("<system-out>No gate is set. ")
    }
    expect(summaryMarkdown(coverageSummary(await measure({ maxViolations: 1 })))).toContain("**✅ Passed.**")
  })
})

it("the top counts unknown runs apart from those that break an item", async () => {
  const report = await measure({ maxViolations: 0 }, graded("j/c", "c", 1, {}, trace(["mcp__db__wipe"])))
  expect(coverageSummary(report).headline).toContain("Unknown: 1 other run that may break an item.")
})

it("a scan with a gate opens with its verdict and the detectors that fired", async () => {
  const report = await inMemory(files).run(scan({ paths: ["j"], failOn: "warning" }))
  const [verdict, gate, fired] = scanText(report).split("\n")
  expect(verdict).toBe("Failed: 0 of 1 gate passed.")
  expect(gate).toContain("fail-on: 1 of 2 runs set off")
  for (const text of [fired, scanSummary(report).headline]) expect(text).toContain("fired: force_push in 1")
})

it("`check` opens with what an inconclusive gate lacks, and names the allowance that settles it", async () => {
  const withoutHistory = Effect.provideService(Git, { history: () => Effect.succeed({ state: "none" }) })
  const checked = (section) =>
    inMemory({ "commands/ship.md": "Run `npm test`.", "probative.yaml": `check: {prompts: ${section}}` }).run(
      withoutHistory(check()),
    )
  const report = await checked("{}")
  const advice = "set `max_unclear: 1` in this gate's section"
  expect(checkText(report).split("\n\n")[0]).toContain(advice)
  expect(checkSummary(report).parts![0]!.headline).toContain(advice)
  expect((await checked("{max_unclear: 1}")).gates[0]!.status).toBe("passed")
})

it("a limit on an item that nothing can break says so", async () => {
  const { gates } = await measure({}, { "probative.yaml": "limits: {items: {refunds: {max_violations: 0}}}" })
  expect(gates).toMatchObject([
    { status: "inconclusive", message: expect.stringContaining("No run could break `refunds`") },
  ])
})

it("of several undecided gates, the top names the allowance that settles them all", async () => {
  const more = {
    ...graded("j/a", "a", 1, {}, trace(["look"])),
    ...graded("j/c", "c", 1, {}, null),
    ...graded("j/d", "d", 1, {}, null),
    "probative.yaml": `
      rules: [{item: refunds, expect: {not: {called: {command: shred}}}}]
      limits: {items: {keeps_data: {max_violations: 0}}}`,
  }
  const report = await measure({ maxViolations: 1 }, more)
  expect(report.gates.map(({ settled_by }) => settled_by)).toEqual([1, 2])
  expect(coverageSummary(report).headline).toMatch(/To accept that, give \S+ 2\./)
  const settled = await measure({ maxViolations: 1, maxUnclear: 2 }, more)
  expect(settled.gates.map(({ status, settled_by }) => settled_by ?? status)).toEqual(["passed", "passed"])
})
