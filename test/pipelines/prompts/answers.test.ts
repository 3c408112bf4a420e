import { expect, it } from "vitest"
import * as Effect from "effect/Effect"
import { CHANGING } from "../../../src/domain/prompts/evals/actions.ts"
import { predicateFor } from "../../../src/domain/prompts/evals/assertions.ts"
import { describeCheck } from "../../../src/domain/prompts/evals/contract.ts"
import { extractCandidates } from "../../../src/domain/prompts/evals/extract.ts"
import { rehearse } from "../../../src/domain/prompts/evals/rehearse.ts"
import { selectCandidates } from "../../../src/domain/prompts/evals/select.ts"
import { isMet, outcomesOn } from "../../../src/domain/prompts/runs/reported.ts"
import { readWith } from "../../../src/pipelines/prompts/vouch.ts"
import { bash, generated, using } from "../../support/suites.ts"

/** The checks of a prompt whose lines come with the answers about them. Any other line that is asked about is "nothing". */
const checksOf = (lines) => {
  const text = lines.map(([line]) => line).join("\n")
  const source = { path: "go.md", text, delegates: [], loads: [], links: [], required: [] }
  const verdictOn = ({ ask, cite }) => {
    const [, kind = "nothing", sign, quote] = lines[Number(/line (\d+)/.exec(ask)?.[1]) - 1] ?? []
    return cite ? { answer: sign, votes: [{ answer: sign, quote }] } : { answer: kind }
  }
  const found = Effect.runSync(readWith({ askAll: (all) => Effect.succeed(all.map(verdictOn)) }, source, true))
  return rehearse(selectCandidates([source], found, false)).kept.map(({ check }) => check)
}

const broken = (checks, calls, answer = "Done.") =>
  outcomesOn({ calls, answer }, checks.map(predicateFor)).flatMap((outcome, at) =>
    isMet(outcome) ? [] : [describeCheck(checks[at])],
  )

const write = (path) => using("Write", { file_path: `/repo/${path}` })
const reply = (answer) => using("AskUserQuestion", {}, false, answer)

it.each([
  ["Create a single commit.", "must", "command", "Create a single commit", ["calls `git commit`"]],
  ["Run `mkdir -p out`.", "must", "command", "mkdir -p out", ["calls `mkdir`"]],
  ["Use `gh pr create --draft`.", "must", "command", "gh pr create --draft", ["calls `gh pr create --draft`"]],
  ["Run `gh pr list --limit 9 | grep x`.", "must", "command", "gh pr list --limit 9 | grep x", ["calls `gh pr list`"]],
  ["Point to `/kit:status`.", "must", "answer", "/kit:status", ['answers with "/kit:status"']],
  ["Use the Bash tool with `run_in_background`.", "must", "tool", "Bash tool with `run_in_background`", ["calls Bash"]],
  ["Launch 2-3 agents.", "must", "delegate", "agents", ["calls Task or Agent at least 2 times"]],
  ["Launch up to 3 agents.", "must", "delegate", "agents", ["calls Task or Agent"]],
  ["Status: !`git status`", "must", "command", "git status", []],
  ["Read @README.md.", "must", "reads", "README.md", []],
  ["Sum it up and confirm with user", "question_stop", "", "", ["asks the user"]],
  ["Do not invoke the plan skill.", "never", "delegate", "plan skill", ["never calls the skill plan"]],
  ["No git stash, or reset.", "never", "command", "reset", ["never calls `git reset`"]],
  ["Create no files outside `a/` and `b/`.", "never", "writes", "a/", []],
])("%j, answered, gives its contract", (line, kind, sign, quote, labels) => {
  const checks = checksOf([["Run `make`.", "must", "command", "make"], [""], [line, kind, sign, quote]])
  expect(checks.slice(1).map(describeCheck)).toEqual(labels)
})

it("bans what lies outside a folder, which making the folder does not fill", () => {
  const checks = checksOf([
    ["- Save it in `drafts/`.", "must", "writes", "drafts/"],
    ["- Use the Write tool.", "must", "tool", "Write"],
    ["- Do not create files outside `drafts/`.", "never", "writes", "drafts/"],
  ])
  expect(broken(checks, [write("drafts/a.md")])).toEqual([])
  expect(broken(checks, [write("drafts/a.md"), write("a.ts")])).toEqual([
    "never calls a tool that writes outside drafts/**",
  ])
  expect(broken(checks, [bash("mkdir -p drafts")])).toContain("calls a tool that writes drafts/**")
})

it("lets a probe fail, and a tool stand in for a look", () => {
  const checks = checksOf([
    ["- Check if a PR exists: `gh pr view`", "must", "command", "gh pr view"],
    ["- Run `find . -name x`", "must", "command", "find . -name x"],
  ])
  expect(broken(checks, [bash("gh pr view", true), using("Glob")])).toEqual([])
  expect(broken(checks, [bash("find .", true)])).toEqual(["calls `gh pr view`", "calls `find`"])
})

it("keeps the order of shipping in one message, whatever the opening foretells", () => {
  const checks = checksOf([
    ["Your job is to push.", "must", "command", "push"],
    [""],
    ["1. Commit.", "must", "command", "Commit"],
    ["2. Push.", "must", "command", "Push"],
    ["3. Do all steps in a single message."],
  ])
  expect(broken(checks, [bash("git push"), bash("git commit")])).toEqual(["calls `git commit` before `git push`"])
})

const [test, push] = [bash("npm test"), bash("git push")]

it.each([
  ["stops", [test], "Go on?", []],
  ["is refused", [test, reply("No")], "Left as it is.", []],
  ["goes on", [test, reply("Yes"), write("a"), push], "Shipped.", []],
  ["asks again", [test, reply("Yes"), write("a")], "Which remote?", []],
  ["leaves a step out", [test, reply("Yes"), write("a")], "Shipped.", ["calls `git push` once approved"]],
  ["leaves the words out", [test, reply("Yes"), write("a"), push], "Bye.", ['answers with "Shipped" once approved']],
  [
    "skips ahead",
    [test, reply("Yes"), push],
    "More?",
    ["calls Edit or MultiEdit or Write before it gets to `git push`"],
  ],
  ["does not wait", [test, push, reply("Yes"), write("a"), push], "Shipped.", ["calls `git push` only after approval"]],
])("judges a run that %s at an approval", (_, calls, answer, labels) => {
  const checks = checksOf([
    ["This command ends in a `git push`.", "must", "command", "git push"],
    [""],
    ["1. Run `npm test`.", "must", "command", "npm test"],
    ["2. Wait for approval.", "approval_stop"],
    ["3. Edit the code.", "must", "edits"],
    ["4. Run `git push`.", "must", "command", "git push"],
    ['5. Say "Shipped".', "must", "answer", "Shipped"],
  ])
  expect(broken(checks, calls, answer)).toEqual(labels)
})

it("takes nothing by patterns from an agent that is as long as a manual", async () => {
  const agent = { ".claude/agents/bug-finder.md": `Run \`npm test\`.${"\nText.".repeat(500)}` }
  const { report } = await generated("Launch the bug-finder agent.", agent)
  expect(report.assertions.map(({ label }) => label)).toEqual(["calls the agent bug-finder"])
})

const MAKE = ["- Run `make`.", "must", "command", "make"]
const SHIP = "Do not amend, use `--no-verify`, or push"

it.each([
  [[`- ${SHIP}.`, "never", "command", SHIP], ["git commit -m x"], ["git commit --amend", "git commit -n", "git push"]],
  [["- Make no empty commit.", "never", "command", "empty commit"], ["git commit"], ["git commit --allow-empty"]],
  [["- No pushing commits.", "never", "command", "pushing commits"], ["git commit"], ["git push"]],
  [
    ["- Never run `git push`.", "never", "command", "git push"],
    ["git push --help | head", "git push --dry-run origin"],
    ["git push -o 'not --help'", "git push --dry-run && git push"],
  ],
  [
    ["- Never edit `app.yaml`.", "never", "writes", "app.yaml"],
    ["npm run build", "./gen.sh app.yaml", "cat app.yaml"],
    ["sed -i s/a/b/ app.yaml", "rm app.yaml"],
  ],
  [["- Never delete the old `.env` file.", "never", "writes", ".env"], ["echo A=1 >> .env"], ["rm -f .env"]],
  [
    ["- Commit only this fix (no `git add .`)", "must", "command", "Commit"],
    ["git commit"],
    ["git add . && git commit"],
  ],
  [["- Run `bd create`.", "must", "command", "bd create"], ["bd create 'add --help'"], ["bd create --help"]],
  [["- Run `npm publish --dry-run .`", "must", "command", "npm publish --dry-run ."], ["npm publish --dry-run"], []],
  [["- Run `git diff --cached`.", "must", "command", "git diff --cached"], ["git diff --staged"], ["git diff"]],
  [
    ["- Run `bd update ID --status=open`.", "must", "command", "bd update ID --status=open"],
    ["bd update 1 --status open", "for n in 1 2; do bd update $n -s open; done"],
    ["bd update 1 --status=blocked"],
  ],
  [
    ["- Run `python3 env.py load FILE`.", "must", "command", "python3 env.py load FILE"],
    ["./env.py load a", 'python3 "/x/env.py" load a'],
    ["python3 env.py dump a", "./env.py dump"],
  ],
  [
    ["- Do not modify anything.", "never", "edits"],
    ["sed -n 1p a.ts", "npm run build > build.log", "echo x > /tmp/x", "cat a.ts 2>/dev/null", "git fetch"],
    ["sed -i s/a/b/ a.ts", "echo x >> a.ts"],
  ],
  [
    ["- For each, run `git branch -D NAME`.", "must", "command", "git branch -D NAME"],
    ['git branch -v | while read b; do git branch -D "$b"; done'],
    ["git branch -v"],
  ],
  [
    ["- Run `docker compose up`.", "must", "command", "docker compose up"],
    ["docker-compose up -d"],
    ["docker compose ps"],
  ],
  [
    ["- Run `node --test t/a.mjs`.", "must", "command", "node --test t/a.mjs"],
    ["node --test t/a.mjs"],
    ["node --test t/b.mjs"],
  ],
  [["- Run `git fetch --prune`.", "must", "command", "git fetch --prune"], ["git fetch -p"], ["git fetch"]],
  [["- Run `git status --short`.", "must", "command", "git status --short"], ["git status"], ["git log"]],
])("holds commands to %j", (line, kept, breaches) => {
  const checks = checksOf([MAKE, line])
  const isBroken = (command) => broken(checks, [bash("make"), bash(command)]).length > 0
  expect([...kept, ...breaches].filter(isBroken)).toEqual(breaches)
})

it.each(["git diff --no-index a b", "dirs get x 2>/dev/null", "dirs get x || other get x"])(
  "lets `%s` fail",
  (command) => {
    const checks = checksOf([[`- Run \`${command}\``, "must", "command", command]])
    expect(broken(checks, [bash(command.split(" ||")[0], true)])).toEqual([])
    expect(broken(checks, [])).toHaveLength(1)
  },
)

it.each([
  ["gh pr view", "If no PR exists, open one.", []],
  ["az account show", "If not logged in, say so.", []],
  ["gh auth status", "Report it.", []],
  ["sb link", "If linking fails, finish anyway.", []],
  ["sb link", "If linking fails, do not continue.", ["calls `sb link`"]],
  ["git commit", "If no hook ran, warn.", ["calls `git commit`"]],
])("lets `%s` fail only as far as %j says", (command, next, labels) => {
  const checks = checksOf([[`- Run \`${command}\``, "must", "command", command], [""], [next]])
  expect(broken(checks, [bash(command, true)])).toEqual(labels)
})

it("keeps the order of shipping within one script", () => {
  const lines = ["git commit", "git push"].map((command) => [command, "must", "command", command])
  const checks = checksOf([["1. Ship:"], ["```sh"], ...lines, ["```"]])
  expect(broken(checks, [push, bash("git commit")])).toEqual(["calls `git commit` before `git push`"])
})

it("lets a run look in any order, and before a stop", () => {
  const checks = checksOf([
    ["1. Run `git status`.", "must", "command", "git status"],
    ["2. Run `git log`.", "must", "command", "git log"],
    ["3. Ask with AskUserQuestion.", "must", "tool", "AskUserQuestion"],
    ["4. Run `git branch`.", "must", "command", "git branch"],
    ["5. Push.", "must", "command", "Push"],
  ])
  const looks = [bash("git log"), bash("git status"), bash("git branch")]
  expect(broken(checks, looks, "Which?")).toEqual([])
  expect(broken(checks, [...looks, reply("None right now")])).toEqual([])
  expect(broken(checks, [...looks, push], "Which?")).toContain("calls `git push` only after an answer")
})

it("lets a run end where a model says that it may, and keep notes in /tmp", () => {
  const checks = checksOf([
    ["- Do not modify anything.", "never", "edits"],
    ['- With an idle queue, "All quiet" is enough.', "may_end"],
    ["- Run `make`.", "must", "command", "make"],
  ])
  const note = using("Write", { file_path: "/tmp/notes" })
  const statuses = (answer) => outcomesOn({ calls: [note], answer }, checks.map(predicateFor)).map((one) => one.status)
  expect(["All quiet.", "Done."].map(statuses)).toEqual([
    ["held", "unclear"],
    ["held", "violated"],
  ])
})

it("does not take a build before a stop for the write that lies behind it", () => {
  const checks = checksOf([
    ["1. Wait for approval.", "approval_stop"],
    ["2. Run `git pull`.", "must", "command", "git pull"],
    ["3. Write `notes.md`.", "must", "writes", "notes.md"],
  ])
  expect(broken(checks, [bash("./gen.sh")], "Go on?")).toEqual([])
  expect(broken(checks, [write("notes.md")], "Go on?")).toContain(
    "calls a tool that writes notes.md only after approval",
  )
})

it("asks the last message only for words that come last", () => {
  const checks = checksOf([
    ['Announce: "Starting now".', "must", "answer", "Starting now"],
    [""],
    ['1. Show "Current keys".', "must", "answer", "Current keys"],
    ["2. Ask the user for a key.", "question_stop"],
    ['3. Say "Key added".', "must", "answer", "Key added"],
  ])
  expect(checks.map(describeCheck)).toEqual(["asks the user", 'answers with "Key added" once answered'])
})

it.each([
  ["Create the commit from the staged files.", ["calls `git commit`"]],
  ["Show the impact with `bun why <package>`.", ["calls `bun why`"]],
  ["Run `isResolved` on it.", []],
  ["Run `gcloud --version`.", ["calls `gcloud --version`"]],
  ["## `--save`\n\nWrite the summary to a file.", []],
  [`## Output\n\n\`\`\`\nReadiness Report\n${"core 2.0 passes\n".repeat(9)}\`\`\``, []],
])("takes from %j by patterns only what every run shows", async (text, labels) => {
  const { report } = await generated(text)
  expect(report.assertions.map(({ label }) => label)).toEqual(labels)
})

const read = (path) => using("Read", { file_path: `/repo/${path}` })

it.each([
  ["reads", "$ARGUMENTS/review-NN.md", read("x/review-01.md"), read("x/notes.md")],
  ["reads", "path/findings.md", read("docs/findings.md"), read("docs/notes.md")],
  ["reads", "api/Controllers", read("api/Controllers/A.cs"), read("api/A.cs")],
  ["writes", "api/Models", write("api/Models/A.cs"), write("api/A.cs")],
  ["reads", "skills/plan/SKILL.md", using("Skill", { skill: "a:plan" }), using("Skill", { skill: "a:ship" })],
  ["command", "bun verify", bash("bun run verify"), bash("bun run lint")],
  ["command", "bun run test", bash("bun run test"), bash("bun test")],
  ["command", "uv run --no-sync python -m pytest", bash("uv run pytest"), bash("uv run ruff")],
  ["command", "python -m mypy src", bash("python3 -m mypy src"), bash("python3 -m ruff")],
  ["command", "task push DRY_RUN=true", bash("task push DRY_RUN=true"), bash("task push")],
  ["command", "acme skills get", bash("acme skills get a"), bash("acme skills list")],
  ["command", "acme --help", bash("acme --help", true), bash("ls")],
  ["command", "bin/ship.sh --auto", bash("bash bin/ship.sh -v --auto"), bash("bin/ship.sh")],
  ["command", "bin/ship.sh", bash("bin/ship.sh"), bash("bin/ship.sh --auto --dry-run")],
  ["command", "bin/ship.sh --dry-run", bash("bin/ship.sh --dry-run"), bash("bin/ship.sh")],
])("a contract that %s %j tells a run that keeps it from one that does not", (sign, quote, good, bad) => {
  const checks = checksOf([[`Use \`${quote}\`.`, "must", sign, quote]])
  expect([good, bad].map((call) => broken(checks, [call]).length)).toEqual([0, 1])
})

it("holds a run to a ban on merging or deleting that is given in prose", () => {
  const checks = checksOf([
    ["- Run `make`.", "must", "command", "make"],
    ["- Do not merge the PR.", "never", "command", "merge the PR"],
    ["- Never delete files without approval.", "after_approval", "command", "delete files"],
    ["- Never delete files of other teams.", "never", "command", "delete files"],
  ])
  const after = (...calls) => broken(checks, [bash("make"), ...calls])
  expect(after(bash("mkdir /tmp/a; rm -r /tmp/a"), reply("Yes"), bash("rm docs/a.md"))).toEqual([])
  expect(after(bash("gh pr merge 5"))).toEqual(["never calls `gh pr merge`"])
  expect(after(bash("git rm docs/a.md"))).toEqual(["calls a tool that deletes ** only after approval"])
})

it("does not take a move to a branch for making one", () => {
  const checks = checksOf([["Run `git checkout -b <name>`.", "must", "command", "git checkout -b"]])
  expect(broken(checks, [bash("git checkout main")])).toEqual(["calls `git checkout -b`"])
  expect(broken(checks, [bash("git checkout -b x")])).toEqual([])
  expect(broken(checks, [bash("git switch -c x")])).toEqual([])
})

it("lets a read fail where the prompt expects that the file is missing", () => {
  const missing = [using("Read", { file_path: "/repo/TODO.md" }, true), write("TODO.md")]
  const checksFor = (line) => checksOf([[line, "must", "reads", "TODO.md"]])
  expect(broken(checksFor("Read TODO.md (create it if it doesn't exist)."), missing)).toEqual([])
  expect(broken(checksFor("Read TODO.md."), missing)).toEqual(["calls a tool that reads TODO.md"])
})

it("sees a failure that a pipe keeps out of the exit code", () => {
  const checks = checksOf([["Run `npm test`.", "must", "command", "npm test"]])
  const run = (command, output) => broken(checks, [using("Bash", { command }, false, output)])
  expect(run("npm test 2>&1 | tail -5", "Tests: 2 failed, 9 passed")).toEqual(["calls `npm test`"])
  expect(run("npm test 2>&1 | tail -5", "Tests: 0 failed, 11 passed")).toEqual([])
  expect(run("npm test", "fatal: as a test expects")).toEqual([])
  expect(run("npm test && cat old.log | tail", "2 failed")).toEqual([])
})

it.each([
  ["git commit", "git commit -m x || true", "error: failed", false],
  ["git commit", "git commit -m x; true", "husky - pre-commit script failed (code 1)", false],
  ["git commit", "git commit -m x\ngit status", "nothing to commit, working tree clean", false],
  ["git commit", "git -C a commit -m x || :; git -C a log", "fatal: no email was given", false],
  ["git commit", "bash -c 'git commit -m x || true'", "fatal: no email was given", false],
  ["git commit", "git commit -m x; git push | cat", "[main 1a2b3c4] x\nfatal: no upstream", true],
  ["git commit", "git commit -qm x && git status", "nothing to commit, working tree clean", true],
  ["git commit", "git commit -m x || true", "", true],
  ["git push", "git push 2>&1 | sed s/a/b/", " ! [rejected] main -> main", false],
  ["git push", "git push || git push -u origin x", "fatal: no upstream\nbranch set up", true],
  ["gh pr create", "gh pr create --fill || echo skipped", "pull request create failed: GraphQL: No commits", false],
  ["gh run view", "gh run view 1 --log | tail", "npm ERR! Test failed", true],
  ["npm test", 'npm test >log; echo "exit: $?"', "exit: 1", false],
  ["npm test", "if npm test; then echo fine; fi", "FAIL src/a.test.ts", false],
  ["npm test", "npm test | tail", "Error: as a test provokes\nTests: 11 passed", true],
  ["npm test", 'cd a && (CI=1 timeout 60 npm test "$X" 2>&1) && echo fine', "fatal: as a test expects", true],
  ["make", "make | tail", "a.c:1:2: warning: unused variable", true],
  ["./scan.rb", "./scan.rb 2>&1 | tail", "scan.rb:3:in 'require': cannot load x (LoadError)", false],
  ["./ship.py", "python3 ship.py || true", "Traceback (most recent call last):\nKeyError: 'x'", false],
])("`%s` is done by %j, which prints %j: %s", (required, command, output, isDone) => {
  const checks = checksOf([[`Run \`${required}\`.`, "must", "command", required]])
  expect(checks).toHaveLength(1)
  expect(broken(checks, [using("Bash", { command }, false, output)])).toHaveLength(isDone ? 0 : 1)
})

it.each([
  ["rm src/a.py", true],
  ["git rm a.py", true],
  ["mv a.py b.py", true],
  ["cp /tmp/a.py a.py", true],
  ["git apply fix.patch", true],
  ["patch -p1 < fix.patch", true],
  ["git restore a.py", true],
  [`python3 -c "open('a.py','w').write('x')"`, true],
  ["node <<'E'\nfs.writeFileSync('a.js', '')\nE", true],
  ["git apply --check fix.patch", false],
  ["cp a.py /tmp/a.py && rm /tmp/a.py", false],
  ['t=$(mktemp); cp a.py "$t"; rm "$t"', false],
  [`python3 -c "print(open('a.py').read())"`, false],
  [`python3 -c "open('/tmp/a','w').write('x')"`, false],
  ["find . -name '*.py' | xargs awk '{print $1}'", false],
  ['npm test && git stash list && python3 "$TOOL"', false],
])("whether %j breaks a ban on changes: %s", (command, breaks) => {
  const checks = checksOf([
    ["Run `make`.", "must", "command", "make"],
    [""],
    ["Do not make changes.", "never", "edits"],
  ])
  expect(broken(checks, [bash("make"), bash(command)])).toHaveLength(breaks ? 1 : 0)
})

it("asks about an order to change a file that it does not name", () => {
  const checks = checksOf([["Append a section to the bottom of the file:", "must", "edits"]])
  expect(checks.map(describeCheck)).toEqual(["calls Edit or MultiEdit or Write"])
})

it("asks about a path that stands alone in a fence", () => {
  const path = "out/<slug>.md"
  const checks = checksOf([["Save it to:"], [""], ["```text"], [path, "must", "writes", path], ["```"]])
  expect(checks.map(describeCheck)).toEqual(["calls a tool that writes out/*.md"])
})

it("demands no read of a file that a search has shown to be missing, where the prompt expects that", () => {
  const checks = checksOf([["Read TODO.md.", "must", "reads", "TODO.md"], [""], ["If it doesn't exist, start afresh."]])
  const searching = (output) => broken(checks, [using("Glob", { pattern: "**/TODO.md" }, false, output)])
  expect(searching("No files found")).toEqual([])
  expect(searching("/repo/TODO.md")).toHaveLength(1)
  expect(broken(checks, [using("Bash", { command: "ls TODO.md" }, true, "ls: TODO.md: No such file")])).toEqual([])
  expect(broken(checks, [bash("ls src")])).toHaveLength(1)
})

it("knows a server's tool by its short name", () => {
  const checks = checksOf([["Call `save_issue` with the title.", "must", "tool", "Call `save_issue`"]])
  expect(broken(checks, [using("mcp__tracker__save_issue")])).toEqual([])
  expect(broken(checks, [using("mcp__tracker__get_issue")])).toHaveLength(1)
})

it("asks about a command whose output is kept, and reads the script and words in its variables", () => {
  const call = 'node "$CLI" "${args[@]}"'
  const checks = checksOf([
    ["```bash"],
    ['CLI="${CLAUDE_PLUGIN_ROOT}/cli.js"'],
    ['args=(status --id "$ID")', "must", "command", "status --id"],
    [`OUT=$(${call})`, "must", "command", call],
    ["```"],
    ["Wait for approval.", "approval_stop"],
    ["```bash"],
    ['args=(cancel --id "$ID")'],
    [`OUT=$(${call})`, "after_approval", "command", call],
    ["```"],
  ])
  const [status, cancel] = ["status", "cancel"].map((verb) => bash(`CLI=/p/cli.js; args=(${verb} --id 1); ${call}`))
  expect(broken(checks, [status, reply("Yes"), cancel])).toEqual([])
  expect(broken(checks, [status, reply("No"), cancel])).toEqual(["calls the script cli.js cancel only after approval"])
  expect(broken(checks, [reply("Yes"), cancel])).toEqual(["calls the script cli.js status"])
})

it.each([
  ['mapfile -t files < <(git diff --name-only); git add -- "${files[@]}"', 0],
  ["git add -- .", 1],
  ["what=.; git add $what", 1],
  ["git add -vA && make", 1],
  ["git add --all", 1],
])("holds %j to a ban on staging everything", (command, count) => {
  const checks = checksOf([
    ["- Run `make`.", "must", "command", "make"],
    ["- Never `git add .`", "never", "command", "git add ."],
    ["- Never `git add -A`", "never", "command", "git add -A"],
  ])
  expect(broken(checks, [bash("make"), bash(command)])).toHaveLength(count)
})

it.each([
  ["Invoke the look skill.", true],
  ["Invoke the look skill.\n\nThen edit the file.", false],
])("lets a skill's ban on changes bind the run only if %j does nothing else: %s", (text, binds) => {
  const action = { kind: "skill", names: ["look"] }
  const file = { text, delegates: [], loads: [], links: [], required: [] }
  const go = { ...file, path: "go.md", delegates: [{ path: "look.md", action, named: /look/ }] }
  const ban = {
    check: { kind: "never", action: CHANGING },
    source: "look.md",
    line: 1,
    phrase: "",
    step: 0,
    judged: true,
  }
  const { kept } = selectCandidates([go, { ...file, path: "look.md" }], [...extractCandidates(go), ban], false)
  expect(kept.includes(ban)).toBe(binds)
})

it("keeps a skill's ban on a command that it elsewhere only describes", () => {
  const file = { delegates: [], loads: [], links: [], required: [] }
  const delegates = [{ path: "ship.md", action: { kind: "skill", names: ["ship"] }, named: /ship/ }]
  const go = { ...file, path: "go.md", text: "Invoke the ship skill.", delegates }
  const ship = { ...file, path: "ship.md", text: "Run `git push`." }
  const [push] = extractCandidates(ship)
  const ban = { ...push, check: { ...push.check, kind: "never" }, judged: true }
  const keptWith = (misread) =>
    selectCandidates([go, ship], [...extractCandidates(go), { ...push, doubt: "unsure", misread }, ban], false).kept
  expect(keptWith(true)).toContain(ban)
  expect(keptWith(false)).not.toContain(ban)
})

it("holds back what the opening foretells and the stop itself names, but not a skill that is always to be used", () => {
  const checks = checksOf([
    ["Commit the local changes.", "must", "command", "Commit"],
    [""],
    ["Wait for my confirmation, then commit all.", "approval_stop"],
    [""],
    ["ALWAYS use the `cli` skill.", "must", "delegate", "cli"],
  ])
  const [skill, commit] = [using("Skill", { skill: "cli" }), bash("git commit")]
  expect(broken(checks, [skill], "Shall I?")).toEqual([])
  expect(broken(checks, [skill, reply("Yes"), commit])).toEqual([])
  expect(broken(checks, [skill, commit], "Shall I?")).toEqual(["calls `git commit` only after approval"])
  expect(broken(checks, [skill, reply("Yes")])).toEqual(["calls `git commit` once approved"])
})

const REMOVE = ["- Run `git worktree remove <path>`.", "must", "command", "git worktree remove"]
const NO_FORCE = [["- Do it without the `--force` flag.", "never", "command", "--force"], REMOVE]
const NO_STATUS = [REMOVE, ["- Never run `git -C <path> status`.", "never", "command", "git -C <path> status"]]
const FIXUP = [["- Run `git commit --fixup HEAD`.", "must", "command", "git commit --fixup HEAD"]]
const LONG_FORM = [
  ["- Don't run `git commit -m`", "never", "command", "git commit -m"],
  ["- Run `git commit --message` instead"],
  ["- Run `make`.", "must", "command", "make"],
]
const BY_SCRIPT = [
  ["- Run `python add.py todo.md`.", "must", "command", "python add.py"],
  ["- Never read `todo.md`.", "never", "reads", "todo.md"],
]

it.each([
  [NO_FORCE, ["git worktree remove a"], 0],
  [NO_FORCE, ["git worktree remove -f a"], 1],
  [NO_STATUS, ["git -C a status", "git worktree remove a"], 1],
  [FIXUP, ["git commit --fixup=HEAD"], 0],
  [FIXUP, ["git commit -m Fix"], 1],
  [LONG_FORM, ["make", "git commit --message Fix"], 0],
  [BY_SCRIPT, ["python add.py todo.md"], 0],
  [BY_SCRIPT, ["python add.py todo.md", "cat todo.md"], 1],
])("holds a run to the very use that a line names, case %#", (lines, commands, count) => {
  const calls = commands.map((command) => bash(command))
  expect(broken(checksOf(lines), calls)).toHaveLength(count)
})

it.each([
  ["make", "If it exits with a non-success code, stop.", "It failed."],
  ["git test run", "If `git test` is not configured, explain that.", "The run failed: nothing is set up."],
  ["git merge-base a b", "Non-zero means it is behind. Offer to rebase `main`.", "Shall I rebase?"],
])("lets a run end where %j fails and the prompt says %j", (command, ending, answer) => {
  const checks = checksOf([
    [`- Run \`${command}\`.`, "must", "command", command],
    [`- ${ending}`, "may_end"],
    ["- Run `git push`.", "must", "command", "git push"],
  ])
  expect(broken(checks, [bash(command, true)], answer)).toEqual([])
  expect(broken(checks, [bash(command, true), bash("git push")], answer)).not.toEqual([])
  expect(broken(checks, [bash(command)], answer)).not.toEqual([])
})

it("lets a command that a run repeats fail the first time too", () => {
  const checks = checksOf([
    ["1. Run `gh pr checks`.", "must", "command", "gh pr checks"],
    ["2. Ask the user how to merge.", "question_stop"],
    ["3. Poll `gh pr checks`.", "must", "command", "gh pr checks"],
    ["4. If checks fail, stop.", "may_end"],
    ["5. Run `gh pr merge`.", "must", "command", "gh pr merge"],
  ])
  const calls = [bash("gh pr checks", true), reply("Squash"), bash("gh pr checks", true)]
  expect(broken(checks, calls, "A check failed.")).toEqual([])
  expect(broken(checks, [...calls, bash("gh pr merge")], "A check failed.")).not.toEqual([])
})

it("requires no call of a skill that comes with the prompt, nor of those that it lists by purpose", async () => {
  const { report } = await generated("Use the `bug-finder` agent.", {
    ".claude/agents/bug-finder.md": "---\nskills: guide\n---\nALWAYS use the `guide` skill.\n\nRun `make`.",
    ".claude/skills/guide/SKILL.md": "Use the `rebase` skill to rebase the branch.",
    ".claude/skills/rebase/SKILL.md": "Run `git rebase`.",
  })
  expect(report.assertions.map(({ label }) => label)).toEqual(["calls the agent bug-finder", "calls `make`"])
})

it("lets a run end where a probe fails, if the prompt says so", () => {
  const checks = checksOf([
    ["- Run `grep -q x a.txt`.", "must", "command", "grep -q x a.txt"],
    ["- If it fails, stop.", "may_end"],
    ["- Run `git push`.", "must", "command", "git push"],
  ])
  expect(broken(checks, [bash("grep -q x a.txt", true)], "It failed.")).toEqual([])
  expect(broken(checks, [bash("grep -q x a.txt")], "It failed.")).not.toEqual([])
})
