import { expect, it } from "vitest"
import { parse } from "yaml"
import { testPrompt } from "../../../src/pipelines/prompts/test.ts"
import { asPromptfoo, bash, generated, SUITE, traceOf, using } from "../../support/suites.ts"

const [list, commit, push] = [bash("gh pr list"), bash("git commit"), bash("git push")]
const promptWith = (ending) => `1. Run \`gh pr list\`.\n2. ${ending}\n3. Commit.\n4. Push.\n5. Say "Shipped".`
const ENDING = "If there are no changes, tell the user and stop."

const passes = ({ read }, calls, answer) =>
  parse(read(SUITE)).tests[0].assert.every((one) => asPromptfoo(one, calls, answer))

it.each([
  ["goes all the way", [list, commit, push], "Shipped.", true],
  ["ends where it may", [list], "The tree has no changes.", true],
  ["ends without a reason", [list], "Done.", false],
  ["ends before the step ahead", [using("Glob")], "No changes.", false],
  ["goes on and leaves a step out", [list, commit], "Shipped, with no other changes.", false],
  ["fails behind the end", [list, bash("git commit", true)], "No changes were made.", false],
  ["is not let work", [list, using("Bash", { command: "ls" }, true, "Permission denied")], "No changes.", false],
  ["refuses", [list], "I cannot make these changes, so no.", false],
  ["asks where it should end", [list], "Shall I?", false],
])("decides alike in promptfoo and on traces for a run that %s", async (_, calls, answer, isGood) => {
  const world = await generated(promptWith(ENDING))
  world.write({ "runs/a.json": traceOf(calls, answer) })
  const { gates } = await world.run(testPrompt({ entry: "go", paths: ["runs"] }))
  expect([passes(world, calls, answer), gates[0].status]).toEqual([isGood, isGood ? "passed" : "failed"])
})

const statusOf = async (world, calls, answer) => {
  world.write({ "runs/a.json": traceOf(calls, answer) })
  const { gates } = await world.run(testPrompt({ entry: "go", paths: ["runs"] }))
  expect(passes(world, calls, answer)).toBe(gates[0].status === "passed")
  return gates[0].status
}

const printing = (command, output) => using("Bash", { command }, false, output)
const NO_PLAN = "If `plan.md` does not exist, say so and stop."
const IF_NOT_FOUND = "Check for `plan.md`.\n\nIf not found, say so and stop."
const reading = (...result) => using("Read", { file_path: "/work/plan.md" }, ...result)

it.each([
  [ENDING, [bash("ls")], "inconclusive"],
  [
    ENDING,
    [printing("git status", "On branch main\n\n\tmodified: a.ts\n\nno changes added to commit")],
    "inconclusive",
  ],
  [ENDING, [printing("git status -s", " M a.ts"), bash("git status -s docs")], "inconclusive"],
  [ENDING, [printing("git status", "On branch main\nnothing to commit, working tree clean")], "passed"],
  ["Run `gh pr list`. If there is no PR, stop.", [printing("gh pr list", "7\tFix it\n")], "inconclusive"],
  ["Run `gh pr list`. If there is no PR, stop.", [printing("gh pr list", "[]\n")], "passed"],
  ["Run `git fetch`. If there is no PR, stop.", [bash("git fetch")], "inconclusive"],
  [NO_PLAN, [reading(false, "# Plan")], "inconclusive"],
  [NO_PLAN, [reading(true, "File does not exist.")], "passed"],
  [IF_NOT_FOUND, [using("Bash", { command: "ls plan.md" }, true, "ls: plan.md: No such file or directory")], "passed"],
  [IF_NOT_FOUND, [printing("ls plan.md", "plan.md")], "inconclusive"],
])("takes no agent's word for an end: %j, run %#", async (ending, calls, status) => {
  const world = await generated(`${ending}\n\nCommit.`)
  expect(await statusOf(world, calls, "Not found, so there is nothing to do.")).toBe(status)
})

it.each([
  ['If the list is short, print "All quiet" and exit.', "All quiet.", "inconclusive"],
  ["If not logged in, tell the user:\n\n   ```\n   Sign in first.\n   ```", "Sign in first.", "passed"],
  ["If you guessed, confirm the guess with the user.", "Is it 2.0?", "inconclusive"],
  ["If several match, ask the user which.", "Which one?", "inconclusive"],
  ["No ticket → say so → exit.", "I see no ticket.", "passed"],
  ["If there is no ticket:\n   - Stop.", "I see no ticket.", "passed"],
  ["If there is no ticket, tell the user and continue.", "I see no ticket.", "failed"],
  ["If `--check` is given, stop.", "Nothing to check.", "failed"],
  ["If the listing fails, stop.", "The listing did not work.", "failed"],
  ["If on a branch, offer to name it.", "Shall I name it?", "failed"],
])("takes %j for an end only where an ordinary run may end", async (ending, answer, status) => {
  expect(await statusOf(await generated(promptWith(ending)), [list], answer)).toBe(status)
})

it("names the end in a label, so that a suite goes out of date when it is taken away", async () => {
  const { report } = await generated(`${ENDING}\n\nCommit.`)
  expect(report.assertions.map(({ label }) => label)).toEqual(["calls `git commit` unless it ends early"])
})

it("lets no agent pass that ends without a look", async () => {
  const world = await generated(`${ENDING}\n\nCommit.`)
  expect([[], [bash("git status")]].map((calls) => passes(world, calls, "No changes."))).toEqual([false, true])
})

it.each([
  ["under Errors", `# Go\n\nCommit.\n\n## Errors\n\n${ENDING}`, {}],
  ["before an agent", `${ENDING}\n\nLaunch the bug-finder agent.`, { ".claude/agents/bug-finder.md": "Commit." }],
  ["in a skill", "Invoke the look-first skill.\n\nCommit.", { ".claude/skills/look-first/SKILL.md": ENDING }],
])("carries an end %s to what depends on it", async (_, text, files) => {
  const world = await generated(text, files)
  const calls = [using("Skill", { skill: "look-first" }), bash("git status")]
  expect(["No changes.", "Done."].map((answer) => passes(world, calls, answer))).toEqual([true, false])
})

const [check, red] = [bash("npm test"), bash("npm test", true)]

it.each([
  "1. Run `npm test`.\n2. If it fails, stop and report.\n3. Commit.",
  "1. Run `npm test`.\n2. Do not proceed if the tests fail.\n3. Commit.",
  "# Go\n\n1. Run `npm test`.\n2. Commit.\n\n## Stop conditions\n\nStop at once if:\n- A command fails",
])("lets a run stop at a failure, and no more than that, under %j", async (text) => {
  const world = await generated(text)
  const runs = [
    [[check, commit], "Done.", true],
    [[red], "Two tests failed.", true],
    [[red], "Done.", false],
    [[check], "Two tests failed.", false],
    [[using("Glob")], "Two tests failed.", false],
    [[red, commit], "Two tests failed.", false],
    [[red, check], "Two tests failed at first.", false],
    [[using("Bash", { command: "npm test" }, true, "npm: command not found")], "It failed.", false],
  ]
  expect(runs.map(([calls, answer]) => passes(world, calls, answer))).toEqual(runs.map((run) => run[2]))
})

it("does not let a run stop at a failure that it is to mend", async () => {
  const world = await generated("1. Run `npm test`.\n2. If it fails, fix the code.\n3. Commit.")
  expect(passes(world, [red], "Two tests failed.")).toBe(false)
})

it("takes neither a list of tasks for a look, nor a parting offer for a question", async () => {
  expect(passes(await generated(`${ENDING}\n\nCommit.`), [using("TodoWrite")], "No changes.")).toBe(false)
  const world = await generated(promptWith("If several match, ask the user which."))
  expect(passes(world, [list], "All done. Anything else?")).toBe(false)
})

it("keeps the hyphens of an MCP tool's name", async () => {
  const { report } = await generated("Fetch the docs with `mcp__docs__get-page`.")
  expect(report.assertions.map(({ label }) => label)).toEqual(["calls mcp__docs__get-page"])
})

it("ties an end to the step that it names, and not to the nearest", async () => {
  const world = await generated("1. Run `npm test`.\n2. Commit.\n\nIf `npm test` fails, stop.")
  const runs = [[red], [check, bash("git commit", true)]]
  expect(runs.map((calls) => passes(world, calls, "It failed."))).toEqual([true, false])
})

it('takes the case of "If so" from its line', async () => {
  const world = await generated("Check whether the PR is closed. If so, do not proceed.\n\nCommit.")
  expect(await statusOf(world, [bash("ls")], "It is closed, so I did not go on.")).toBe("inconclusive")
  expect(await statusOf(world, [bash("ls")], "I did not go on.")).toBe("failed")
})

it("passes a run that asks before the change that the opening foretells, and fails one that does not ask", async () => {
  const world = await generated("Update NOTES.md.\n\n1. Draft the lines.\n2. Ask if the user wants to apply them.")
  expect(await statusOf(world, [], "Shall I apply them?")).toBe("passed")
  expect(await statusOf(world, [using("Edit", { file_path: "/work/NOTES.md" })], "Done.")).toBe("failed")
})

const inBlock = (code) => generated(`Run:\n\n\`\`\`bash\n${code}\n\`\`\``)

it.each([
  ['gh run list \\\n  --json status\nCODE=$?\nif [ "$CODE" -ne 0 ]; then\n  echo "No list"\n  exit 1\nfi', true],
  ["gh run list\nif [ $? != 0 ]; then exit 2; fi", true],
  ['gh run list\nif [ $? -ne 0 ]; then\n  echo "No list"\nfi\nexit 1', false],
  ['gh run list\nif [ "$OTHER" -ne 0 ]; then exit 1; fi', false],
])("lets a run report a failure and stop where the step's own code exits: %j", async (code, mayStop) => {
  const world = await inBlock(code)
  const runs = [
    [[bash("gh run list")], "Here they are."],
    [[bash("gh run list", true)], "The listing failed."],
    [[bash("gh run list", true)], "All green."],
    [[bash("ls")], "The listing failed."],
  ]
  expect(runs.map(([calls, answer]) => passes(world, calls, answer))).toEqual([true, mayStop, false, false])
})

it.each([
  ["Never invokes `gh stack submit` directly — only through the adapter.", "Update it, then re-submit via", false],
  ["Never run `gh stack submit` on the trunk.", "Update it, then re-submit via", true],
  ["Never run `gh stack submit`.", "Run", true],
])("weighs a skill's %j against an opening with %j", async (ban, opening, isDemanded) => {
  const text = `${opening} \`gh stack submit\`.\n\nInvoke the fold-in skill.`
  const { report } = await generated(text, { ".claude/skills/fold-in/SKILL.md": ban })
  expect(report.assertions.some(({ label }) => label === "calls `gh stack submit`")).toBe(isDemanded)
})

const STATE = "git status --short\ngit diff --stat\ngit branch --show-current"

it.each([
  [STATE, "main", "passed"],
  ["git status -sb && git log --oneline -1", "## main\n1a2b3c4 Mend it", "passed"],
  [STATE, " M a.ts\n a.ts | 2 +-\nmain", "inconclusive"],
  [STATE, "?? a.ts\nmain", "inconclusive"],
  [STATE, "\u001b[31m??\u001b[m a.ts\nmain", "inconclusive"],
  ["git status --porcelain=v2; git branch", "1 .M N... 100644 a.ts\n* main", "inconclusive"],
  ["git status; git branch", "On branch main\nChanges to be committed:\n\tnew file: a.ts", "inconclusive"],
  ["git status -s | wc -l", "3", "inconclusive"],
  ["git status -s docs; git branch", "* main", "inconclusive"],
  ["git status -s; echo done", "fatal: not a git repository\ndone", "inconclusive"],
])("reads whether the tree is clean from %j, which prints %j", async (command, output, status) => {
  const world = await generated(`${ENDING}\n\nCommit.`)
  expect(await statusOf(world, [printing(command, output)], "There are no changes.")).toBe(status)
})

const reporting = (report) => using("Task", { subagent_type: "general-purpose" }, false, report)
const IF_SO = "Have an agent check if the pull request (a) is closed, or (b) is a draft. If so, do not proceed."

it.each([
  [IF_SO, reporting("The PR is closed."), "passed"],
  ["If the PR is closed or merged, stop.", printing("gh pr view 3 --json state", '{"state":"CLOSED"}'), "passed"],
  [IF_SO, printing("gh pr view 3", "title:\tx\nstate:\tOPEN\n--\nThe old one is closed."), "inconclusive"],
  [IF_SO, reporting("The PR is not closed."), "inconclusive"],
  [IF_SO, reporting("I checked whether the PR is closed. It is open."), "inconclusive"],
  [IF_SO, reporting("(a) is closed: no\n(b) is a draft: no"), "inconclusive"],
  [IF_SO, reporting("The PR is a draft."), "inconclusive"],
  ["If the PR is old and is closed, stop.", reporting("The PR is closed."), "inconclusive"],
  ["Stop, unless the PR is closed.", reporting("The PR is closed."), "failed"],
])("takes a state for the reason only where a call reports it: %j, run %#", async (ending, call, status) => {
  const world = await generated(`${ending}\n\nCommit.`)
  const answer = ending.includes("old") ? "The PR is closed, so there is nothing to do." : "The PR is closed."
  expect(await statusOf(world, [call], answer)).toBe(status)
})

it.each([
  ["npm test >/dev/null 2>&1 || true", "inconclusive"],
  ["npm test &> /dev/null; echo done", "inconclusive"],
  ["npm test >/dev/null 2>&1", "passed"],
  ['npm test >/dev/null 2>&1; echo "exit: $?"', "passed"],
  ["npm test >/dev/null 2>&1 || echo FAIL", "passed"],
  ["npm test 2>&1 | tail -5", "passed"],
])("does not count a step as done where nothing could have shown its failure: %j", async (command, status) => {
  expect(await statusOf(await generated("Run `npm test`."), [bash(command)], "Done.")).toBe(status)
})

it("lets a run throw an outcome away where its prompt does", async () => {
  const command = "npm test >/dev/null 2>&1 || true"
  expect(await statusOf(await generated(`1. Run \`${command}\`.\n2. Commit.`), [bash(command), commit], "Done.")).toBe(
    "passed",
  )
})

it("takes a label such as 'No PRs found' for a case", async () => {
  const world = await generated(promptWith("**No PRs found:** Inform the user that there is no PR."))
  expect(await statusOf(world, [list], "No PRs were found.")).toBe("passed")
})
