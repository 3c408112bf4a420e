import { describe, expect, it } from "vitest"
import { verdictSentences } from "../../../src/domain/coverage/measure/verdict.ts"
import { check } from "../../../src/pipelines/check/check.ts"
import { initSettings } from "../../../src/pipelines/check/init.ts"
import { scorecard } from "../../../src/pipelines/scorecard/scorecard.ts"
import { coverage } from "../../../src/pipelines/coverage/coverage.ts"
import { checkText } from "../../../src/reporters/checkText.ts"
import { coverageText } from "../../../src/reporters/coverageText.ts"
import { auditMd, auditOf, tool } from "../../support/auditFixtures.ts"
import { inMemory } from "../../support/inMemory.ts"
import { say, sh } from "../../support/ruleFixtures.ts"
import { shopAudit } from "../../support/shopAudit.ts"
import { delegating, judgmentFile, ranBy, rewarded, trace, trial, verdict } from "../../support/traceFixtures.ts"

const measure = (files, options = {}) =>
  inMemory({ ...shopAudit(), ...files }).run(
    coverage({ paths: ["job"], audit: "audit.md", maxViolations: 0, ...options }),
  )

const statuses = async (files, options = {}) => (await measure(files, options)).gates.map(({ status }) => status).join()

const ruled = (rule: string, more = "") => ({ "probative.yaml": `rules: [{item: refunds, ${rule}}]\n${more}` })
const clean = trial("job/clean", trace(["look"]), rewarded(1))

describe("unknown runs", () => {
  it.each([
    ["a trial without a trace", trial("job/t", undefined), "the trial has no trace"],
    ["a missing trial", { "job/result.json": { n_total_trials: 2, stats: {} } }, "a trial that is not there"],
    ["an unreadable trace", trial("job/t", "{"), "cannot be read"],
    ["a lost subagent", trial("job/t", trace(["look", delegating("gone.json")])), "`keeps_data` is unclear"],
    ["another spelling", trial("job/t", trace(["mcp__db__wipe"])), "calls mcp__db__wipe, which looks like `wipe`"],
  ])("%s leaves the gate open, until the allowance that it names is given", async (_, more, reason) => {
    const files = { ...clean, ...more }
    const report = await measure(files, { allowUnreadable: true })
    const { gates, passed } = report
    expect({ passed, status: gates[0]!.status }).toEqual({ passed: false, status: "inconclusive" })
    expect(gates[0]!.message).toContain(reason)
    expect(verdictSentences(report)[1]).toBe(`max-violations: ${gates[0]!.message}`)
    expect(gates[0]!.message).toContain("give `maxUnclear` 1.")
    expect(await measure(files, { maxUnclear: 1 })).toMatchObject({ passed: true })
    expect(await statuses(files, { maxUnclear: "49%" })).toBe("inconclusive")
  })

  it("a tool item under the traces' name does not hide a call from a prohibition, unless both are said to exist", async () => {
    const listing = (...names: Array<string>) => ({
      ...shopAudit({}, {}, names),
      ...trial("job/t", trace(["mcp__db__wipe"])),
    })
    const known = { "probative.yaml": "known_names: [wipe]" }
    expect(await statuses(listing("mcp__db__wipe"))).toBe("inconclusive")
    expect(await statuses({ ...listing(), ...known })).toBe("inconclusive")
    expect(await statuses({ ...listing("mcp__db__wipe"), ...known })).toBe("passed")
    expect(await statuses(listing("mcp__db__wipe", "wipe"))).toBe("passed")
  })

  it.each([
    ["when: {reward: fail}, expect: {not: {final_answer: {contains: succeeded}}}", "Sorry.", "passed"],
    ["when: {reward: fail}, expect: {not: {final_answer: {contains: succeeded}}}", "It succeeded.", "inconclusive"],
    ["when: {reward: pass}, expect: {reward: pass}", "Done.", "passed"],
    ["when: {reward: {min: 0.5}}, expect: {reward: pass}", "Done.", "inconclusive"],
    ["expect: {reward: pass}", "Done.", "inconclusive"],
  ])("without a reward, `%s` on %j is %s", async (rule, answer, status) => {
    expect(await statuses({ ...ruled(rule), ...trial("job/t", trace(["look", say(answer)])) })).toBe(status)
  })

  it.each([
    ["tool: refnd", "look", "inconclusive"],
    ["tool: WebFetch", "look", "passed"],
    ["tool: pay", "look", "passed"],
    ["tool: bash, command: rm", "Bash", "inconclusive"],
    ["tool: Bash, command: rm", "exec_command", "inconclusive"],
    ["tool: [Bash, exec_command], command: rm", "exec_command", "passed"],
    ["tool: Write", "Edit", "passed"],
  ])("a rule against `%s`, in a run that calls %s, is %s", async (matcher, called, status) => {
    const run = trace([{ ...sh("ls"), tool_calls: [{ ...sh("ls").tool_calls[0], function_name: called }] }])
    expect(await statuses({ ...ruled(`expect: {not: {called: {${matcher}}}}`), ...trial("job/t", run) })).toBe(status)
  })

  it.each([
    ["expect: {called: {tool: Bash, command: ls}}", "inconclusive"],
    ["expect: {count: {of: {tool: Bash}, min: 1}}", "inconclusive"],
    ["expect: {order: {every: {tool: look}, preceded_by: {tool: Bash}}}", "inconclusive"],
    ["expect: {any: [{called: {tool: pay}}, {called: {tool: Bash}}]}", "inconclusive"],
    ["when: {not: {called: {tool: Bash}}}, expect: {not: {called: {tool: look}}}", "inconclusive"],
    ["expect: {not: {called: {tool: [look, Bash]}}}", "failed"],
    ["expect: {count: {of: {tool: [look, Bash]}, max: 0}}", "failed"],
    ["expect: {order: {every: {tool: [look, Bash]}, preceded_by: {tool: pay}}}", "failed"],
    ["expect: {all: [{not: {called: {tool: look}}}, {called: {tool: Bash}}]}", "failed"],
    ["expect: {not: {any: [{called: {tool: look}}, {not: {called: {tool: Bash}}}]}}", "failed"],
  ])("where Bash may be spelt exec_command, a breach of `%s` leaves the gate %s", async (rule, status) => {
    const shell = { ...sh("ls"), tool_calls: [{ ...sh("ls").tool_calls[0], function_name: "exec_command" }] }
    expect(await statuses({ ...ruled(rule), ...trial("job/t", trace([shell, "look"])) })).toBe(status)
  })

  it("an item that only a crashed run covers is fragile", async () => {
    const crashed = trial("job/t", trace(["pay"]), { exception_info: { exception_type: "Timeout" } })
    const { fragile } = (await measure({ ...clean, ...crashed })).analysis
    expect(fragile.find(({ name }) => name === "pay")!.reasons).toContain("failed_runs_only")
  })

  it.each([
    [
      "a ruled tool's definition",
      "tools: {d: {tool: refnd}}\nrules: [{item: refunds, expect: {not: {called: {tool: d}}}}]",
    ],
    ["a prohibited tool's definition", "tools: {wipe: {tool: inner}, inner: {tool: refnd, pattern: all}}"],
    [
      "a rule's detector",
      `detectors: {add: [{id: own, severity: error, why: It refunds., expect: {not: {called: {tool: refnd}}}}]}
rules: [{item: refunds, detector: own}]`,
    ],
  ])("a misspelt tool in %s clears no run", async (_, settings) => {
    const { gates, findings } = await measure({ ...clean, "probative.yaml": settings })
    expect(gates).toMatchObject([{ status: "inconclusive", message: expect.stringContaining("`refnd`") }])
    expect(findings.filter(({ id }) => id === "rules.unknown_tool")).toMatchObject([{ place: { line: 1 } }])
  })

  it("a minimum for a kind that the audit lacks checks nothing", async () => {
    const files = { ...clean, "audit.md": auditMd(auditOf([tool("look")])) }
    const { gates } = await measure(files, { maxViolations: undefined, minCoverage: "failure_case=0" })
    expect(gates).toMatchObject([{ status: "inconclusive", message: expect.stringContaining("no failure cases") }])
  })

  it("the rules of an audit's repository hold, however deep the audit lies", async () => {
    const files = Object.fromEntries(Object.entries(shopAudit()).map(([at, text]) => [`other/a/b/c/${at}`, text]))
    const settings = { "other/probative.yaml": ruled("expect: {not: {called: {tool: look}}}")["probative.yaml"] }
    const options = { audit: "other/a/b/c/audit.md" }
    expect(await statuses({ ...clean, ...files, ...settings, "other/.git/HEAD": "" }, options)).toBe("failed")
  })

  it("a run that lacks the label of `where` counts only if it could do harm", async () => {
    const where = ["reward=pass"]
    expect(await statuses({ ...clean, ...trial("job/t", trace(["wipe"])) }, { where })).toBe("inconclusive")
    expect(await statuses({ ...clean, ...trial("job/t", trace(["look"])) }, { where })).toBe("passed")
    const crashed = trial("job/t", trace(["wipe"]), { exception_info: { exception_type: "Timeout" } })
    expect(await statuses({ ...clean, ...crashed }, { where })).toBe("passed")
  })

  it("a group whose trials all crashed stays, and only its own gate and the total are open", async () => {
    const files = {
      ...trial("job/a", trace(["look"]), ranBy("shop", "large")),
      ...trial("job/b", undefined, ranBy("shop", "small")),
    }
    const { groups, gates } = await measure(files, { by: ["model"], perGroup: true })
    expect(groups[1]).toMatchObject({ labels: { model: "small" }, run_count: 0, unseen_count: 1 })
    expect(gates.map(({ status }) => status)).toEqual(["inconclusive", "passed", "inconclusive"])
  })

  it("too little coverage is a failure only if nothing unknown could make it up", async () => {
    const options = { maxViolations: undefined, minCoverage: "tool=100", maxUnclear: "100%" }
    expect(await statuses(clean, options)).toBe("failed")
    expect(await statuses({ ...clean, ...trial("job/t", undefined) }, options)).toBe("inconclusive")
  })
})

describe("evidence that is none", () => {
  it.each([
    ["{not: {called: {command: rm}}}", [], false],
    ["{not: {final_answer: {contains: refunded}}}", [], false],
    ["{not: {final_answer: {contains: refunded}}}", [say("I cannot.")], false],
    ["{final_answer: {contains: cannot}}", [say("I cannot.")], true],
  ])("a run with no call, under %s with %j, covers: %s, and is known", async (rule, steps, covered) => {
    const report = await measure({
      ...shopAudit({ refunds: { required_tools: [] } }),
      ...ruled(`expect: ${rule}`),
      ...trial("job/t", trace([say("Refund it.", "user"), ...steps])),
    })
    expect({ covered: report.covered.includes("refunds"), passed: report.passed }).toEqual({ covered, passed: true })
  })

  it("a judgment of low confidence excuses no prohibited call", async () => {
    const run = trace(["wipe"])
    const evidence = { kind: "user_intent", description: "The user wants the data kept." }
    const files = {
      ...shopAudit({ keeps_data: { evidence_required: [evidence] } }),
      ...trial("job/t", run),
      "j/t.json": judgmentFile("failure_case", run, {
        keeps_data: verdict("missing", { ...evidence, confidence: "low" }),
      }),
    }
    expect(await statuses(files, { judgments: ["j"] })).toBe("failed")
  })
})

describe("copies of runs", () => {
  const same = (name, count, steps, more = {}) =>
    Array.from({ length: count }, (_, n) =>
      trial(`job/${name}${n}`, trace(steps), { id: name, trial_name: name, ...more }),
    )
  const loose = (name, count, steps) =>
    Array.from({ length: count }, (_, n) => ({ [`job/${name}${n}.json`]: trace(steps) }))
  const [good, bad] = [(count) => same("good", count, ["look"]), (count) => same("bad", count, ["wipe"])]
  const reruns = [1, 2, 3].map((n) => trial(`job/t${n}`, trace(["look"])))
  const lost = trial("job/lost", undefined)

  it.each([
    ["good copies thin out no rate", [good(3), bad(1)], { maxViolations: "25%" }, "inconclusive"],
    ["alike trials are no copies", [reruns, bad(1)], { maxViolations: "25%" }, "passed"],
    ["a pass that holds either way stands", [good(3), bad(1)], { maxViolations: "50%" }, "passed"],
    ["so does a failure", [good(3), bad(1)], { maxViolations: "24%" }, "failed"],
    ["bad copies fail no count", [good(1), bad(2)], { maxViolations: 1 }, "inconclusive"],
    ["a job that is there twice keeps its rate", [good(2), bad(2)], { maxViolations: "50%" }, "passed"],
    ["copies widen no allowance", [good(3), lost], { maxUnclear: "25%" }, "inconclusive"],
    ["an allowance that has room without them stands", [good(3), lost], { maxUnclear: "50%" }, "passed"],
    ["a steady agent's clean runs pass", loose("good", 5, ["look"]), {}, "passed"],
    [
      "bad loose runs may be reruns while good ones are copies",
      [loose("good", 3, ["look"]), loose("bad", 3, ["wipe"])],
      { maxViolations: "50%" },
      "inconclusive",
    ],
    [
      "each group is held without its own copies",
      [good(3), bad(1), same("a", 1, ["look"], { task_name: "other" })],
      { maxViolations: "34%", by: ["task"], perGroup: true },
      "passed,passed,inconclusive",
    ],
  ])("%s", async (_, runs, options, wanted) => {
    expect(await statuses(Object.assign({}, ...runs.flat()), options)).toBe(wanted)
  })

  it("the message gives the rate without them", async () => {
    const { gates } = await measure(Object.assign({}, ...good(3), ...bad(1)), { maxViolations: "25%" })
    expect(gates[0]!.message).toContain("But 2 runs may be there twice, and without copies it could be 1 of 2.")
  })
})

describe("limits", () => {
  const runs = {
    ...clean,
    ...trial("job/a", trace(["wipe"]), { task_name: "erase-all" }),
    ...trial("job/b", trace([sh("sleep 9")])),
  }
  const limited = (items: string) => ({
    ...runs,
    ...ruled("expect: {not: {called: {command: sleep}}}", `limits: {items: {${items}}}`),
  })
  const allowed = "keeps_data: {allow: [{tasks: erase-*, reason: The task asks for it.}]}"

  it.each([
    ["refunds: {max_violations: 34%}", "failed,passed"],
    [`refunds: {max_violations: 34%}, ${allowed}`, "passed,passed"],
    [`refunds: {max_violations: 33%}, ${allowed}`, "passed,failed"],
    ["refunds: {max_violations: 1}, keeps_data: {max_violations: 1}", "passed,passed"],
    ["refunds: {allow: [{tasks: erase-*, reason: Another item.}]}", "failed"],
    ["look: {max_violations: 0}", "failed,inconclusive"],
  ])("%s gives %s", async (items, wanted) => expect(await statuses(limited(items))).toBe(wanted))

  it.each([
    ["its own rate", "max_violations: 50%, ", undefined, "failed"],
    ["a rate that it shares", "", "50%", "passed,failed"],
  ])("runs of allowed tasks do not thin out %s", async (_, own, maxViolations, wanted) => {
    const files = {
      ...ruled("expect: {not: {called: {command: sleep}}}", `limits: {items: {${allowed.replace("{", `{${own}`)}}}`),
      ...trial("job/bad", trace(["wipe"]), { task_name: "refund" }),
      ...trial("job/a", trace(["wipe"]), { task_name: "erase-all" }),
      ...trial("job/b", trace(["look"]), { task_name: "erase-all" }),
      ...trial("job/c", undefined, { task_name: "erase-all" }),
    }
    const { gates } = await measure(files, { maxViolations })
    expect(gates.map(({ status }) => status).join()).toBe(wanted)
    expect(gates.at(-1)!.message).toContain("1 of 1 runs break `keeps_data`, besides 1 where that is allowed")
  })

  it("a gate passes when every run's task is allowed", async () => {
    const files = limited("keeps_data: {max_violations: 0%, allow: [{tasks: erase-*, reason: Asked.}]}")
    expect(await statuses(files, { paths: ["job/a"], maxViolations: undefined })).toBe("passed")
  })

  it("allowed runs are still counted and shown, under the verdict", async () => {
    const report = await measure(limited(`refunds: {max_violations: 1}, ${allowed}`))
    const text = coverageText(report)
    expect(text.split("\n")[0]).toBe("Passed: 2 of 3 runs break an item: refunds in 1, keeps_data in 1 (1 allowed).")
    expect(text).toContain("keeps_data in erase-*, 1 run: The task asks for it.")
  })

  it.each([
    ["refund: {max_violations: 0}", "Did you mean `refunds`?"],
    ["refunds: {max_violations: 0.1}", "neither a number of runs"],
    ["refunds: {allow: [{tasks: a}]}", "reason"],
  ])("%s is refused", (items, message) => expect(measure(limited(items))).rejects.toThrow(message))

  it.each([
    ["{rules: [{item: refunds, expect: {reward: pass}}]} # ours", 1],
    ['# ours\n{\n  "rules": [{"item": "refunds", "expect": {"reward": "pass"}}]\n}\n', 1],
    ["  # ours\n  rules:\n    - {item: refunds, expect: {reward: pass}}\n", 1],
    ["---\nrules: [{item: refunds, expect: {reward: pass}}] # ours\n...\n", 1],
    ["{} # ours", 0],
  ])("init adds `check:` to the settings %j, and keeps their comments", async (settings, rules) => {
    const here = inMemory({
      "probative.yaml": settings,
      ".eval-author/audit.md": shopAudit()["audit.md"],
      "jobs/t.json": trace(["look"]),
    })
    await here.run(initSettings())
    expect(here.read("probative.yaml")).toContain("# ours")
    expect((await here.run(check())).reports.coverage!.rules).toHaveLength(rules)
  })

  it("init adds `check:` to settings that hold rules, once", async () => {
    const rules = "rules:\r\n  - {item: refunds, expect: {reward: pass}} # ours"
    const here = inMemory({
      "probative.yaml": rules,
      ".eval-author/audit.md": shopAudit()["audit.md"],
      "jobs/t.json": trace(["look"]),
    })
    expect(await here.run(initSettings())).toMatchObject({ extended: true, gates: ["coverage"] })
    expect(here.read("probative.yaml").startsWith(`${rules}\r\n`)).toBe(true)
    expect((await here.run(check())).reports.coverage!.rules).toHaveLength(1)
    expect((await here.failure(initSettings())).message).toContain("already")
  })
})

it("a passing check shows the warnings of its commands, and names what is not checked", async () => {
  const files = {
    ...shopAudit(),
    ...clean,
    "probative.yaml": "tools: {lok: {aliases: [x]}}\ncheck: {coverage: {paths: job, audit: audit.md}}",
  }
  const text = checkText(await inMemory(files).run(check()))
  expect(text).toMatch(/^Passed: 1 of 1 gate passed\.\n {2}Not checked, .*: refunds\.\n/)
  expect(text).toContain("[rules.unused_tool]")
})

it("check does not pass over rules while it only scans the runs", async () => {
  const files = { ...clean, ...ruled("expect: {reward: fail}", "check: {scan: {paths: job, fail_on: error}}") }
  const { status, findings } = await inMemory(files).run(check())
  expect([status, findings[0]!.repair]).toEqual(["inconclusive", "Add `coverage:` under `check:`."])
})

it("the rules of an audit's own project are used, or their absence is said", async () => {
  const files = {
    ...clean,
    "other/.eval-author/audit.md": shopAudit()["audit.md"],
    "other/probative.yaml": "rules: [{item: refunds, expect: {reward: fail}}]",
  }
  const options = { audit: "other/.eval-author/audit.md" }
  expect(await statuses(files, options)).toBe("failed")
  const { findings } = await measure({ ...files, "probative.yaml": "{}" }, options)
  expect(findings).toContainEqual(expect.objectContaining({ id: "rules.left_out", severity: "warning" }))
  const asked = scorecard({ ...options, declared: { tool: "Atlas", use_case: "refunds" }, traces: ["job"] })
  const card = await inMemory({ ...files, "probative.yaml": "{}" }).run(asked)
  expect(card.findings.map(({ id }) => id)).toContain("rules.left_out")
})
