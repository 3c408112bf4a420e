import { symlinkSync } from "node:fs"
import { expect, it } from "vitest"
import { promptDeps } from "../../../src/pipelines/prompts/deps.ts"
import { inMemory } from "../../support/inMemory.ts"
import { project } from "../../support/project.ts"

const GO = "plugins/a/commands/go.md"
const OWN = ".claude/commands/own.md"
const REVIEW = "plugins/b/agents/review.md"
const SKILL = "plugins/a/skills/tidy-up/SKILL.md"
const TREE = { [GO]: "", [REVIEW]: "", [SKILL]: "", "AGENTS.md": "", "docs/style.md": "" }
const depsOf = (entry, text, more = {}) => inMemory({ ...TREE, [entry]: text, ...more }).run(promptDeps({ entry }))

it.each([
  [OWN, "Context: !`cat docs/style.md`", "docs/style.md"],
  [OWN, "Read `docs/style.md` first.", "docs/style.md"],
  [OWN, "Read these first:\n\n- `gone.md`\n- `AGENTS.md`", "AGENTS.md"],
  [OWN, "Do not start without reading\n`AGENTS.md`.", "AGENTS.md"],
  [OWN, "The rules are in docs/style.md; follow them.", "docs/style.md"],
  [GO, "Follow docs/style.md.", "docs/style.md"],
  [GO, "1. Run `/a:tidy-up` on the diff.", SKILL],
  [GO, "**First, run the `/tidy-up` skill on the diff.**", SKILL],
  [GO, "Launch the review agent.", REVIEW],
  [GO, "Invoke `tidy-up` on the diff.", SKILL],
  [GO, "Clean the diff following the **tidy-up** skill.", SKILL],
  [GO, "Locate it with Glob for `**/tidy-up/SKILL.md`.", SKILL],
  [GO, "Find and read `**/b/agents/review.md`.", REVIEW],
  [GO, "If `tidy-up` is available, invoke it.", SKILL],
])("%s follows %j", async (entry, text, to) => {
  expect(await depsOf(entry, text)).toMatchObject({ edges: [{ to }], mentions: [], findings: [] })
})

it.each([
  [OWN, "A shim may hold only `@AGENTS.md`.", "AGENTS.md"],
  [OWN, "Write the result to `docs/style.md`.", "docs/style.md"],
  [GO, "Read the project's `AGENTS.md`.", "AGENTS.md"],
  [GO, "Never invoke `tidy-up`.", SKILL],
  [GO, "The following `tidy-up` output is typical.", SKILL],
  [GO, "Changes to `**/b/agents/review.md` are risky.", REVIEW],
  [GO, "This is called by `a:tidy-up`.", SKILL],
  [GO, "## Related skills\n\n- [tidy-up](../skills/tidy-up/SKILL.md)", SKILL],
  [GO, "## Next steps\n\n1. Run `/a:tidy-up`.", SKILL],
  [GO, "Print:\n\n```\nRun /a:tidy-up to go on.\n```", SKILL],
  [OWN, "Use this structure for AGENTS.md:", "AGENTS.md"],
  [GO, "Next, try /a:tidy-up.", SKILL],
  [GO, "Suggest that they run the `/tidy-up` skill.", SKILL],
])("%s only mentions %j", async (entry, text, to) => {
  expect(await depsOf(entry, text)).toMatchObject({ entries: [{ files: [entry] }], edges: [], mentions: [{ to }] })
})

it.each([
  "Load testing comes before the design review.",
  "- `subagent_type`: the role that fits",
  "Task: review it",
  "Open with `## Task: review`.",
])("%j is plain English", async (text) =>
  expect(await depsOf(GO, text)).toMatchObject({ edges: [], mentions: [], findings: [] }),
)

it("follows a plugin's workflow by its name", async () => {
  const workflow = "plugins/a/workflows/scan.js"
  const report = await depsOf(GO, 'Workflow({ name: "a:scan" })', { [workflow]: "" })
  expect(report).toMatchObject({ entries: [{ files: [GO, workflow] }], findings: [] })
})

it("does not take the user's @README.md for the plugin's", async () => {
  expect((await depsOf(GO, "Read @README.md first.", { "plugins/a/README.md": "" })).edges).toEqual([])
})

it("follows the agent that is spawned, and not a skill of the same name", async () => {
  const report = await depsOf(GO, 'subagent_type: "b:review"', { "plugins/b/skills/review/SKILL.md": "" })
  expect(report.edges.map(({ to }) => to)).toEqual([REVIEW])
})

it.each([
  [".claude/shared/rules.md", true],
  [".claude/README.md", false],
  ["docs/rules.md", false],
])("follows what %s cites only if it instructs the agent", async (path, isFollowed) => {
  const { entries } = await depsOf(OWN, `Read ${path}.`, { [path]: "**See:** `docs/style.md` for more." })
  expect(entries[0].files.includes("docs/style.md")).toBe(isFollowed)
})

it("follows nothing from a changelog", async () => {
  const { entries } = await depsOf(OWN, "Read `CHANGELOG.md`.", { "CHANGELOG.md": "- Use `a:tidy-up` for this." })
  expect(entries[0].files).toEqual([OWN, "CHANGELOG.md"])
})

it("reads a doubled colon as one", async () => {
  expect(await depsOf(GO, 'subagent_type="b::review"')).toMatchObject({ edges: [{ to: REVIEW }], findings: [] })
})

it.each([
  ["run.mjs", 'import {\n  a\n} from\n  "./lib/a.js"', "lib/a.ts"],
  ["run.cjs", 'require("../shared")', "../shared/index.js"],
  ["run.py", "import os, helper as h", "helper.py"],
  ["run.py", "from core import (\n  rules,\n)", "../core/rules.py"],
  ["run.py", "from ..core.rules import x", "../core/__init__.py"],
  ["run", '#!/bin/sh\n. "$(dirname "$0")/lib.sh"', "lib.sh"],
])("the chain holds what %s loads with %j", async (name, code, loaded) => {
  const path = new URL(loaded, "file:///plugins/a/scripts/").pathname.slice(1)
  const files = { [`plugins/a/scripts/${name}`]: code, [path]: "" }
  const { entries } = await depsOf(GO, `Run \${CLAUDE_PLUGIN_ROOT}/scripts/${name}`, files)
  expect(entries[0].files).toContain(path)
})

it("hashes a plugin's hooks, and what they run, with its entries alone", async () => {
  const hooks = {
    "plugins/a/hooks/hooks.json": { command: "${CLAUDE_PLUGIN_ROOT}/bin/guard.py" },
    "plugins/a/bin/guard.py": "import rules",
    "plugins/a/bin/rules.py": "",
  }
  expect((await depsOf(GO, "", hooks)).entries[0].files).toEqual([GO, ...Object.keys(hooks)].sort())
  expect((await depsOf(REVIEW, "", hooks)).entries[0].files).toEqual([REVIEW])
})

it("a skill that is linked into two folders is one entry, by either path", () => {
  const { run, path } = project({ ".agents/skills/lone/SKILL.md": "", ".claude/settings.json": {} })
  symlinkSync("../.agents/skills", path(".claude/skills"))
  for (const args of [[], [".claude/skills/lone"]]) {
    expect(run("prompts", "deps", ...args, "--json").json.entries).toMatchObject([
      { id: "lone", path: ".agents/skills/lone/SKILL.md" },
    ])
  }
})

it("prints a summary of a whole tree", () => {
  const commands = Array.from({ length: 200 }, (_, at) => [`.claude/commands/c${at}.md`, "@AGENTS.md"])
  const lines = project({ "AGENTS.md": "", ...Object.fromEntries(commands) })
    .run("prompts", "deps")
    .stdout.split("\n")
  expect(lines[0]).toBe("200 entry points with 201 files: 200 edges followed, 0 mentions not followed.")
  expect(lines.length).toBeLessThan(30)
})

const OWN_FILES = { "plugins/a/scripts/run.sh": "", "plugins/a/notes/one.md": "", "plugins/a/commands/next.md": "" }

it.each([
  ['bash "$PLUGIN_ROOT/scripts/run.sh"', ["plugins/a/scripts/run.sh"]],
  ['bash "${A_SCRIPTS}"/run.sh', ["plugins/a/scripts/run.sh"]],
  [
    "Run `{scripts}/run.sh`, then read `<plugin dir>/notes/one.md`.",
    ["plugins/a/notes/one.md", "plugins/a/scripts/run.sh"],
  ],
  ["Read `notes/*.md`.", ["plugins/a/notes/one.md"]],
  ["Read ${CLAUDE_PLUGIN_ROOT}/notes/*.md", ["plugins/a/notes/one.md"]],
  ["If `/a:tidy-up` is there, invoke it.", [SKILL]],
  ["Run `a:next`.", ["plugins/a/commands/next.md"]],
  ["Read `docs/*.md`, `$OUT/one.md`, `$OUT/gone.sh` and `apps/$name/scripts/run.sh`.", []],
  ["Scanned: `notes/*.md`", []],
  ["---\nwhen_to_use: |\n  For a mess, use the `tidy-up` skill.\n---\n", []],
  ["> Others can now find it with `tidy-up`.", []],
  ["The affected commands:\n\n- `a:next`", []],
  ["## When to use\n\n- Following `a:tidy-up`", []],
  ["## When not to use\n\n- For a mess, `a:tidy-up`", []],
  ["Tidying is the job of `a:tidy-up`, not ours.", []],
  ["- Too messy → `a:tidy-up`", [SKILL]],
  ["## Routing\n\n| Case | Skill |\n|---|---|\n| Mess | `a:tidy-up` |", [SKILL]],
  ["## Owners\n\n| Case | Skill |\n|---|---|\n| Mess | `a:tidy-up` |", []],
  ["## What this does not do\n\n- Tidy (use `tidy-up`)", []],
  ["Start `/a:tidy-up` with the Skill tool.", [SKILL]],
  ['```json\n[\n  "Skill(a:tidy-up)",\n  "Skill(x)"\n]\n```', []],
  ["Found: !`find . -name 'AGENTS.md'`, and `test -f docs/style.md`", []],
  ["## Related skills\n\n### Tools that use this\n\n- `tidy-up`", []],
  ['{"skill": "tidy-up", "findings": []}', []],
  ['{"skill": "tidy-up", "args": "all"}', [SKILL]],
  ["## Skills to load\n\n| Skill |\n|---|\n| `tidy-up` |", [SKILL]],
  ["## Source list\n\n| File |\n|---|\n| `docs/style.md` |", []],
  ["See `docs/style.md` for the reasons.", ["docs/style.md"]],
  ["| Task | Guide |\n|---|---|\n| Prose | `docs/style.md` |", ["docs/style.md"]],
  ["1. Pick one:\n\n   | Task | Doc |\n   |---|---|\n   | Any | `one.md` |", ["plugins/a/notes/one.md"]],
  ["| Output | Holds |\n|---|---|\n| `docs/style.md` | The result |", []],
  ["## References\n\n- `docs/style.md`: the house style", ["docs/style.md"]],
  ["Full details are in docs/style.md.", ["docs/style.md"]],
  ["## Related\n\nSee `docs/style.md` for the rules.", ["docs/style.md"]],
  ["Keep it short (see `one.md`).", ["plugins/a/notes/one.md"]],
  ["It leaves `one.md` behind.", []],
  ['node x.js "${CLAUDE_PLUGIN_ROOT}/notes/.."', []],
])("the chain of %j", async (text, files) => {
  const { entries, findings } = await depsOf(GO, text, OWN_FILES)
  expect([entries[0].files.filter((file) => file !== GO), findings]).toEqual([files, []])
})

it.each([
  ['```json\n{ "command": "GONE" }\n```', "warning"],
  ["```bash\n#!/bin/bash\nsource GONE\n```", "warning"],
  ["## Examples\n\n```bash\nbash GONE\n```", "warning"],
  ["Run `mkdir -p GONE`, then list GONE", "warning"],
  ["Create a backup at `GONE`", "warning"],
  ["Create the report with `GONE`", "error"],
  ["## Usage\n\n```bash\nbash GONE\n```", "error"],
  ["## Examples\n\nRun GONE\n\n## Steps\n\nRun GONE", "error"],
  ["## Steps\n\nRun GONE\n\n## Examples\n\nRun GONE", "error"],
])("a missing file in %j is reported as %s", async (text, severity) => {
  const { findings } = await depsOf(GO, text.replaceAll("GONE", "${CLAUDE_PLUGIN_ROOT}/gone.sh"))
  expect(findings).toMatchObject([{ id: "prompts.dangling", severity }])
})

it.each([
  ["Run `python3 -m tools.check`.", "tools/check.py"],
  ["Run `python -m tools.check --all`.", "tools/check/__main__.py"],
  ["Run `cd tools && node b.js`.", "tools/b.js"],
  ["Follow `docs/house rules.md`.", "docs/house rules.md"],
])("follows %j, which does not spell the path as one word", async (text, to) => {
  expect(await depsOf(OWN, text, { [to]: "" })).toMatchObject({ edges: [{ to }], findings: [] })
})

const A = "plugins/a/"
const chainOf = async (text, more) => {
  const files = Object.fromEntries(Object.entries(more).map(([path, content]) => [A + path, content]))
  return (await depsOf(GO, text, files)).entries[0].files.map((path) => path.replace(A, ""))
}

it.each([
  ["scripts/a.py", 'sys.path.insert(0, str(Path(__file__).parent.parent / "lib"))\nimport util', "lib/util.py"],
  ["scripts/a.py", '(ROOT / "templates" / "t.md").read_text()', "templates/t.md"],
  ["scripts/a.py", 'open(os.path.join(HERE, "rules.json"))', "scripts/rules.json"],
  ["scripts/a.js", 'path.join(__dirname, "..", "data", "p.md")', "data/p.md"],
  ["scripts/a.sh", "python3 -m tool.cli", "tool/cli.py"],
  ["scripts/a.sh", 'for f in "$HERE"/checks/*.sh; do . "$f"; done', "scripts/checks/one.sh"],
  ["passes/manifest.json", '[{ "prompt": "passes/races.md" }]', "passes/races.md"],
  ["workflows/a.js", 'agent(task, { agentType: "judge" })', "agents/judge.md"],
  ["workflows/a.js", 'const JUDGE = "a:judge"', "agents/judge.md"],
])("follows what %s names as %j", async (file, text, to) => {
  expect(await chainOf(`Use \${CLAUDE_PLUGIN_ROOT}/${file}`, { [file]: text, [to]: "" })).toContain(to)
})

it.each([
  ["scripts/a.py", 'open("README.md")', "README.md"],
  ["scripts/test_a.py", 'open("notes/a.md")', "notes/a.md"],
  ["scripts/package.json", '{ "main": "index.js" }', "scripts/index.js"],
])("does not follow what %s names as %j", async (file, text, to) => {
  expect(await chainOf(`Use \${CLAUDE_PLUGIN_ROOT}/${file}`, { [file]: text, [to]: "" })).toEqual([
    "commands/go.md",
    file,
  ])
})

it.each([
  ["Read `${CLAUDE_PLUGIN_ROOT}/refs/{language}.md`.", "refs/go.md"],
  ["Read `refs/<language>.md`.", "refs/go.md"],
  ["Read every file in `refs/`.", "refs/go.md"],
  ["Your output must conform to `refs/go.md`.", "refs/go.md"],
  ['Skill(skill="tidy-up")', "skills/tidy-up/SKILL.md"],
  ["> You must use the\n> `tidy-up` skill.", "skills/tidy-up/SKILL.md"],
  ["Never commit without running the `tidy-up` skill.", "skills/tidy-up/SKILL.md"],
  ["First, execute /a:tidy-up.", "skills/tidy-up/SKILL.md"],
])("follows %j", async (text, to) => expect(await chainOf(text, { [to]: "" })).toContain(to))

it("follows a workflow by the name that it declares", async () => {
  const workflows = { "workflows/x.js": 'export const meta = { name: "scan" }', "workflows/y.js": "" }
  expect(await chainOf('name: "a:scan"', workflows)).toEqual(["commands/go.md", "workflows/x.js"])
})

it("hashes a hook's script whose root is in quotes", async () => {
  const hooks = JSON.stringify({ command: '"${CLAUDE_PLUGIN_ROOT}"/scripts/h.py' })
  expect(await chainOf("", { "hooks/hooks.json": hooks, "scripts/h.py": "" })).toContain("scripts/h.py")
})

it.each([
  ["scripts/a.rb", "require_relative 'helper'", "scripts/helper.rb"],
  ["scripts/a.rb", "require_relative '../lib/kit/util'", "lib/kit/util.rb"],
  ["scripts/a.rb", '$LOAD_PATH << LIB\nrequire "kit/util"', "lib/kit/util.rb"],
  ["scripts/a.rb", 'File.read(File.join(__dir__, "..", "data", "rules.yml"))', "data/rules.yml"],
  ["scripts/a", "#!/usr/bin/env ruby\nrequire_relative 'helper'", "scripts/helper.rb"],
  ["scripts/a.ps1", '. "$PSScriptRoot\\..\\lib\\Common.ps1"', "lib/Common.ps1"],
  ["scripts/a.ps1", ". (Join-Path $PSScriptRoot 'Common.ps1')", "scripts/Common.ps1"],
  ["scripts/a.ps1", "Import-Module $PSScriptRoot/Tools", "scripts/Tools/Tools.psm1"],
  ["scripts/a.pl", "use Kit::Util;", "lib/Kit/Util.pm"],
  ["scripts/a.lua", 'local u = require("lib.util")', "lib/util.lua"],
  ["scripts/a.sh", "cat x | lint --all", "bin/lint"],
  ["scripts/a.py", 'subprocess.run(["lint", path])', "bin/lint"],
])("follows the file that %s names in %j", async (file, text, to) => {
  expect(await chainOf(`Use \${CLAUDE_PLUGIN_ROOT}/${file}`, { [file]: text, [to]: "" })).toContain(to)
})

it.each([
  ["scripts/a.rb", "# See helper.rb\nhelper = 1", "scripts/helper.rb"],
  ["scripts/a.rb", "puts 'Now run b.sh'", "scripts/b.sh"],
  ["scripts/a.rb", "require 'json'", "notes/json.md"],
  ["scripts/a.rb", 'File.write("README.md", text)', "README.md"],
  ["scripts/a.sh", "# lint it\necho nothing to lint", "bin/lint"],
])("finds no file that %s names in %j", async (file, text, to) => {
  expect(await chainOf(`Use \${CLAUDE_PLUGIN_ROOT}/${file}`, { [file]: text, [to]: "" })).not.toContain(to)
})

it("follows a project's script to what it loads from another folder", async () => {
  const files = { "tools/a.rb": "require_relative '../lib/util'", "lib/util.rb": "" }
  expect((await depsOf(OWN, "Run `ruby tools/a.rb`.", files)).entries[0].files).toContain("lib/util.rb")
})

it.each([
  ["Start with `lint --all`.", ["bin/lint"]],
  ["```sh\ngit diff | lint\n```", ["bin/lint"]],
  ["Next, try `/b:lint`.", []],
  ["Run lint.", ["bin/lint"]],
  ["Fix what the lint finds in `src/lint`.", []],
  ["Then $tidy-up the diff.", ["skills/tidy-up/SKILL.md"]],
  ["Use `$a:tidy-up`.", ["skills/tidy-up/SKILL.md"]],
  ["Use $plan first.", ["skills/plan/SKILL.md"]],
  ["Never use $tidy-up.", []],
  ['```sh\nplan=$(ls)\necho "$plan"\n```', []],
])("what %j starts without a path", async (text, files) => {
  const chain = await chainOf(text, { "bin/lint": "", "skills/plan/SKILL.md": "" })
  expect(chain.filter((path) => path !== "commands/go.md")).toEqual(files)
})

it.each(["b:checks:deep:audit", "b:checks:deep:auditor", "b:auditor"])(
  "finds an agent in a folder as %s",
  async (name) => {
    const to = "plugins/b/agents/checks/deep/audit.md"
    const deps = await depsOf(GO, `Task(subagent_type="${name}")`, { [to]: "---\nname: auditor\n---\n" })
    expect(deps).toMatchObject({ edges: [{ to }], findings: [] })
  },
)

it("holds a skill in the chain of the command whose name it takes", async () => {
  const files = { "skills/go/SKILL.md": "", "skills/go/notes.md": "", "agents/go.md": "" }
  expect(await chainOf("Commit.", files)).toEqual(["commands/go.md", "skills/go/SKILL.md", "skills/go/notes.md"])
})

it.each([
  ["```sh\n<plugin-root>/scripts/sync-all\n```", ["scripts/sync-all"]],
  ["Run `$ROOT/scripts/sync-all`.", ["scripts/sync-all"]],
  ["Run `$ROOT/scripts/sync-all-too`, then `$ROOT/scripts/sync-all.d/x`.", []],
  ["Execute the sync-all script.", ["scripts/sync-all"]],
  ["Execute the bisect script with $ARGUMENTS.", ["commands/bisect.sh"]],
  ["Never run the bisect script.", []],
  ["Invoke these skills freely:\n\n| Skill | When |\n|---|---|\n| `plan` | First |", ["skills/plan/SKILL.md"]],
  ["Others have these skills:\n\n| Skill | When |\n|---|---|\n| `plan` | First |", []],
])("what %j runs without naming a file's ending", async (text, files) => {
  const chain = await chainOf(text, { "scripts/sync-all": "", "commands/bisect.sh": "", "skills/plan/SKILL.md": "" })
  expect(chain.filter((path) => path !== "commands/go.md")).toEqual(files)
})
