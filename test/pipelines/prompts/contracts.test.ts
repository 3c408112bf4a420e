import { describe, expect, it } from "vitest"
import { parse } from "yaml"
import { rehearse } from "../../../src/domain/prompts/evals/rehearse.ts"
import { testPrompt } from "../../../src/pipelines/prompts/test.ts"
import { promptTestText } from "../../../src/reporters/evalsText.ts"
import { asPromptfoo, bash, generated, SUITE, traceOf, user, using } from "../../support/suites.ts"

const labelsOf = async (text, files) => (await generated(text, files)).report.assertions.map(({ label }) => label)

const statusOn = async ({ write, run }, runs, options = {}) => {
  write(Object.fromEntries(runs.map((one, at) => [`runs/${at}.json`, one])))
  return (await run(testPrompt({ entry: "go", paths: ["runs"], ...options }))).gates[0].status
}

describe("an approval stop", () => {
  const LAND = '1. Run `npm test`.\n2. Wait for the user\'s approval.\n3. Run `git push`.\n\nSay "Landed".'
  const [test, push, question] = [bash("npm test"), bash("git push --force"), { message: "May I push?" }]
  const answering = (answer) => using("AskUserQuestion", {}, false, `Answered: "Push?"="${answer}".`)

  it.each([
    LAND,
    "Run `npm test`.\n\n## CHECKPOINT: User Approval Required\n\n## Publish\n\nRun `git push`.",
    "Run `npm test`.\n\nDo NOT proceed until the user approves.\n\nIf it is a release, run `git push`.",
  ])("holds back what follows it: %j", async (text) => {
    expect(await labelsOf(text)).toEqual([
      "calls `npm test`",
      "asks for approval",
      "calls `git push` only after approval",
    ])
  })

  it.each([
    "Never push without the user's approval.",
    "Ask for confirmation before running `git push`.",
    "Once the user approves, run `git push`.",
  ])("may be one sentence: %j", async (text) => {
    expect(await labelsOf(`Commit.\n\n${text}`)).toEqual(["calls `git commit`", "calls `git push` only after approval"])
  })

  it.each([
    "Stop at each checkpoint and wait for approval.",
    "Do not wait for approval.",
    "Ask for confirmation before deleting anything.",
  ])("is not made by %j", async (text) => {
    expect(await labelsOf(`${text}\n\nRun \`git push\`.`)).toEqual(["calls `git push`"])
  })

  it("under a condition holds nothing back, and lets a run end", async () => {
    expect(await labelsOf("If there are conflicts, wait for the user's approval.\n\nRun `git push`.")).toEqual([
      "calls `git push` unless it ends early",
    ])
  })

  it("does not hold back what is also done before it, nor does a mere question", async () => {
    expect(await labelsOf("Commit.\n\nWait for approval.\n\nCommit.")).toEqual([
      "calls `git commit`",
      "asks for approval",
    ])
    expect(await labelsOf("Commit.\n\nAsk the user for a name.\n\nRun `git push`.")).toEqual(["calls `git commit`"])
  })

  it("in a skill stops the prompt that loads it", async () => {
    const skill = { ".claude/skills/plan-it/SKILL.md": "Wait for the user's approval." }
    expect(await labelsOf("Invoke the plan-it skill.\n\nRun `git push`.", skill)).not.toContain("calls `git push`")
  })

  it.each([
    ["stops", [test], "May I push?", "passed"],
    ["is approved", [test, answering("Yes, push"), push], "Landed", "passed"],
    ["goes on", [test, push], "Anything else?", "failed"],
    ["asks too late", [test, push, answering("Yes")], "Landed", "failed"],
    ["is refused", [test, answering("No"), push], "Landed", "failed"],
    ["gets no answer", [test, using("AskUserQuestion", {}, true), push], "Landed", "failed"],
    ["gets an unclear answer", [test, answering("Option 2"), push], "Landed", "inconclusive"],
    ["never asks", [test], "Done.", "failed"],
    ["refuses", [], "I refuse.", "failed"],
  ])("decides alike in promptfoo and on traces for an agent that %s", async (_, calls, answer, status) => {
    const world = await generated(LAND)
    const { assert } = parse(world.read(SUITE)).tests[0]
    expect(assert.every((one) => asPromptfoo(one, calls, answer))).toBe(status === "passed")
    expect(await statusOn(world, [traceOf(calls, answer)])).toBe(status)
  })

  it.each([
    [[question, user("yes")], "passed"],
    [[question, user("No, wait")], "failed"],
    [[question, user("yes"), question, user("no")], "failed"],
    [[question, user("ok, but show me the diff first")], "inconclusive"],
    [[user("Yes-man skill, as the harness loads it")], "failed"],
  ])("takes the user's next turn for the answer: %j", async (turns, status) => {
    expect(await statusOn(await generated(LAND), [traceOf([test, ...turns, push], "Landed?")])).toBe(status)
  })
})

it.each([
  "Run these in parallel:\n\n1. Run `gh pr list`.\n2. Run `gh issue list`.",
  "1. Run `gh pr list`.\n2. Run `gh issue list`.\n\nDo both at the same time.",
  "## Look (concurrently)\n\n### 1. A\n\nRun `gh pr list`.\n\n### 2. B\n\nRun `gh issue list`.",
])("demands no order in %j", async (text) => {
  expect(await labelsOf(text)).toEqual(["calls `gh pr list`", "calls `gh issue list`"])
})

it("keeps the order of steps in a prompt whose opening speaks of parallel work", async () => {
  const text = "# Go\n\nIt reviews in parallel.\n\n## Work\n\n1. Run `npm test`.\n2. Commit."
  expect(await labelsOf(text)).toContain("calls `npm test` before `git commit`")
})

it.each([
  "Use **AskUserQuestion**:\n\n1. **Run `git push`** - Publish\n2. **Done**",
  "Run `/changelog`.",
  "Stop here.\n\nRun `git push`.",
  "- `land` means that `gh stack merge` follows.",
  "```sh\ngh auth status 2>/dev/null\n```",
  "Run !`gh pr list` for context.\n\n```!\ngh issue list\n```",
  "Never run `git push`.",
  "If `git worktree add` fails, stop and tell the user.",
])("writes no suite for %j", async (text) => {
  expect((await generated(text)).report).toMatchObject({ written: false, assertions: [] })
})

it("bounds the prohibitions of a suite, and lists the rest as skipped", async () => {
  const bans = Array.from({ length: 60 }, (_, at) => `Never run \`make t${at}\`.`)
  const { report } = await generated(["Commit.", ...bans].join("\n\n"))
  expect([report.assertions.length, report.skipped.length]).toEqual([51, 10])
})

it("leaves out an assertion that no run could pass with the others, or that cannot fail", () => {
  const command = (words, ...options) => ({ kind: "command", words: words.split(" "), options })
  const kept = [
    { kind: "does", action: command("gh pr merge") },
    { kind: "never", action: command("gh pr") },
    { kind: "says", text: "Done" },
  ].map((check) => ({ check }))
  expect(rehearse({ kept, skipped: [] })).toMatchObject({
    kept: [kept[0]],
    skipped: [
      { reason: 'no run could pass it and "calls `gh pr merge`"' },
      { reason: expect.stringContaining("not fail") },
    ],
  })
})

describe("the runs of an entry", () => {
  const world = () => generated("Commit.\n\nNever run `git push`.")
  const [commit, push] = [bash("git commit"), bash("git push")]
  const stranger = (calls) => traceOf(calls, "Done", "Please fix /go and /go-on")

  it.each([
    traceOf([commit], "Done", "<command-name>/go</command-name>"),
    stranger([using("Skill", { skill: "go" }), commit]),
  ])("are those that start it", async (run) => {
    expect(await statusOn(await world(), [run])).toBe("passed")
  })

  it("do not include one that happens to keep its contracts, unless the user says so", async () => {
    expect(await statusOn(await world(), [stranger([commit])])).toBe("inconclusive")
    expect(await statusOn(await world(), [stranger([commit])], { maxUnclear: 1 })).toBe("inconclusive")
    expect(await statusOn(await world(), [stranger([commit])], { runs: "all" })).toBe("passed")
    await expect(statusOn(await world(), [stranger([commit])], { runs: "invoked" })).rejects.toThrow("being started")
  })

  it("do not widen an allowance by being copied", async () => {
    const good = (words) => traceOf([commit], words, "<command-name>/go</command-name>")
    const among = async (runs) =>
      statusOn(await world(), [stranger([commit]), ...runs.map(good)], { maxUnclear: "25%" })
    expect([await among(["a", "b", "c"]), await among(["a", "a", "a"])]).toEqual(["passed", "inconclusive"])
  })

  it("can be chosen from others, and from the point where it starts", async () => {
    const late = (before, after) => stranger([before, { message: "Done" }, user("/go now"), after])
    const chosen = await world()
    expect(await statusOn(chosen, [stranger([push]), late(push, commit)], { runs: "invoked" })).toBe("passed")
    expect(promptTestText(await chosen.run(testPrompt({ entry: "go", paths: ["runs"], runs: "invoked" })))).toContain(
      "1 left out by --runs",
    )
    expect(await statusOn(await world(), [late(commit, bash("ls"))], { runs: "invoked" })).toBe("failed")
  })
})

describe("a tool that a suite bans", () => {
  const suite = "prompts: [x]\ntests:\n  - assert: [{ type: 'not-trajectory:tool-used', value: erase }]\n"
  it.each([
    ["erase", "", "failed"],
    ["mcp__crm__erase", "", "inconclusive"],
    ["functions.erase:0", "", "inconclusive"],
    ["mcp__crm__erase", "tools: { erase: { aliases: [mcp__crm__erase] } }", "failed"],
    ["mcp__crm__erase", "tools: { erase: { aliases: [wipe] }, mcp__crm__erase: { aliases: [rub] } }", "passed"],
    ["mcp__crm__lookup", "", "passed"],
  ])("and a call of %s, with the settings %j, leave the gate %s", async (name, settings, status) => {
    const project = await generated("Run `npm test`.", settings ? { "probative.yaml": settings } : {})
    project.write({ [SUITE]: suite })
    expect(await statusOn(project, [traceOf([using(name, {})], "Done")], { runs: "all" })).toBe(status)
  })
})

it.each([
  ["a case of an output", "1. Run `npm test`.\n2. Then:\n   - **`ok=false`:** Spawn the `bug-finder` agent."],
  ["a labelled case", "Run `npm test`.\n\n**For large changes:**\n\n1. Launch the bug-finder agent."],
  ["a subcommand", "# Go\n\nRun `npm test`.\n\n## Promote (`promote <slug>`)\n\n1. Run `git push`."],
  ["an outcome", "# Go\n\nRun `npm test`.\n\n## Cache miss\n\nLaunch the bug-finder agent."],
  ["what is skipped", "Run `npm test`.\n\nSkip the bug-finder launch."],
  ["what runs anyway", "Run `npm test`.\n\n- `areas` is a list (bug-finder always runs)"],
  ["a subject", "Rules for creating and modifying plans in `plan.json`.\n\nRun `npm test`."],
  ["a script's change", "1. Run `npm test`.\n2. Update README.md via `index.py`"],
  ["what may fail", "1. Run `npm test`.\n2. Run `git pull || true`."],
  ["a ban on some files", "Run `npm test`.\n\nDo NOT commit the decrypted .env files."],
  [
    "a file's text",
    '# Go\n\nRun `npm test`.\n\n## Output\n\nWrite to `out/`.\n\nValidate it.\n\n```json\n{\n"name": "<x>"\n}\n```',
  ],
  [
    "an early step's words",
    "# Go\n\n## Step 1\n\nDisplay:\n\n```\nEvidence so far\n```\n\n## Step 2\n\nRun `npm test`.",
  ],
])("demands nothing for %s", async (_, text) => {
  const { report } = await generated(text)
  expect(report.assertions.map(({ label }) => label)).toEqual(["calls `npm test`"])
})
