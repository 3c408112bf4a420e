import { readFileSync, truncateSync } from "node:fs"
import { gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { LONGEST_LINE_BYTES } from "../../src/domain/classify/itemLines.ts"
import { YAML_LIMITS } from "../../src/domain/syntax/documents/yaml.ts"
import { SCAN_LIMITS } from "../../src/domain/syntax/json/scanner.ts"
import { MARKDOWN_LIMITS, TREE_LIMITS } from "../../src/domain/syntax/markdown/document.ts"
import { MAX_NESTING } from "../../src/domain/syntax/markdown/parse.ts"
import {
  MAX_SCRIPT_CHARACTERS,
  MAX_SCRIPT_WORDS,
  MAX_SHELL_NESTING,
} from "../../src/domain/syntax/shell/scriptLimit.ts"
import { MAX_TRANSCRIPT_CHARACTERS } from "../../src/domain/trace/transcript.ts"
import { MAX_WHOLE_FILE_BYTES } from "../../src/services/disk/wholeFiles.ts"
import { EXPANSION_LIMITS, MAX_ZSTD_WINDOW } from "../../src/services/traces/decompress.ts"
import { MAX_RUN_FILES } from "../../src/services/traces/SourceReader.ts"
import { MOST_RUNS } from "../../src/domain/page/RunTable.ts"
import { MAX_TRIALS } from "../../src/domain/trace/source.ts"
import { HELD_BYTES, TRIAL_BYTES } from "../../src/services/traces/trialLimit.ts"
import { project } from "../support/project.ts"

const MIB = 2 ** 20
const AUDIT = `${import.meta.dirname}/../../examples/support-agent/.eval-author/audit.md`
const times = (length, make) => Array.from({ length }, (_, index) => make(index))
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth)
const atif = (steps, more = {}) =>
  JSON.stringify({ schema_version: "ATIF-v1.7", agent: { name: "a", version: "1" }, steps, ...more })
const calling = (args) => ({ step_id: 1, source: "agent", tool_calls: [{ function_name: "Bash", arguments: args }] })
const [beforeArguments, afterArguments] = atif([calling("@")]).split('"@"')
const withArguments = (json) => beforeArguments + json + afterArguments

it.each([
  ["built from a trace", SCAN_LIMITS.builtBytes / MIB, SCAN_LIMITS.builtValues],
  ["Other JSON", SCAN_LIMITS.builtValues],
  ["Trials in one", MAX_TRIALS, TRIAL_BYTES.reading, TRIAL_BYTES.merging],
  ["Groups of", HELD_BYTES.group, HELD_BYTES.item],
  ["both sides of", HELD_BYTES.compared],
  ["Runs in a page", MOST_RUNS, TRIAL_BYTES.page],
  ["length of a script", MAX_SCRIPT_CHARACTERS, MAX_SCRIPT_WORDS],
  ["where it is built", SCAN_LIMITS.builtDepth],
  ["where it is skipped", SCAN_LIMITS.skippedDepth],
  ["of gzip or zstd", EXPANSION_LIMITS.ratio, EXPANSION_LIMITS.freeBytes / MIB],
  ["window of zstd", MAX_ZSTD_WINDOW / MIB],
  ["Files in one run", MAX_RUN_FILES],
  ["a shell command", MAX_SHELL_NESTING],
  ["read whole", MAX_WHOLE_FILE_BYTES / MIB],
  ["A YAML document", YAML_LIMITS.characters, YAML_LIMITS.tokens],
  ["The frontmatter", YAML_LIMITS.frontmatterTokens],
  ["Nesting in YAML", YAML_LIMITS.depth],
  ["Aliases in YAML", YAML_LIMITS.aliases, YAML_LIMITS.values],
  ["Markdown file", MARKDOWN_LIMITS.bytes / MIB, MARKDOWN_LIMITS.parts, MAX_NESTING],
  ["All the text of one", TREE_LIMITS.bytes / MIB, TREE_LIMITS.pieces],
  ["transcript of one run", MAX_TRANSCRIPT_CHARACTERS],
  ["items to classify", LONGEST_LINE_BYTES / MIB],
])("the manual's limit is the code's: %s", (words, ...limits) => {
  const [, table] = readFileSync(new URL("../../docs/reference/formats.md", import.meta.url), "utf8").split("## Limits")
  const [, , stated] = table
    .split("\n")
    .find((row) => row.includes(words))
    .split("|")
  expect(stated.replaceAll(",", "").match(/\d+/g).map(Number)).toEqual(limits)
})

describe("under a cap on memory and time", () => {
  const bomb = () => Buffer.concat([gzipSync(`${beforeArguments}"`), ...Array(4096).fill(gzipSync("a".repeat(MIB)))])
  const subagents = (depth) => `${atif([]).slice(0, -1)},"subagent_trajectories":[`.repeat(depth) + "]}".repeat(depth)
  const deepText = { id: "c", type: "function", function: { name: "Bash", arguments: `{"command":${nested(1e5)}}` } }
  const chat = {
    messages: [
      { role: "user", content: "Go" },
      { role: "assistant", tool_calls: [deepText] },
    ],
  }

  it.each([
    [
      "a string",
      () => Buffer.concat([Buffer.from(`${beforeArguments}"`), Buffer.alloc(65 * MIB, "a")]),
      "longer than 64 MiB",
    ],
    ["built nesting", () => withArguments(nested(5000)), "nested more than 1000 deep"],
    ["embedded subagents", () => subagents(1000), "nested more than 1000 deep"],
    [
      "skipped nesting",
      () => atif([], { other: "@" }).replace('"@"', nested(2e6)),
      "nested more than 1000000 deep",
      "stats",
    ],
    ["nesting inside a string", () => chat, "nested too deeply"],
    ["gzip", bomb, "expands more than 250-fold"],
  ])("refuses a trace past the limit on %s", (_, content, words, command = "convert") => {
    const { status, stdout, stderr } = project({ "t.json": content() }).runCapped("traces", command, "t.json")
    expect([status, stdout + stderr]).toEqual([1, expect.stringContaining(words)])
  })

  it("follows references no further than the limit", () => {
    const chain = times(MAX_RUN_FILES + 2, (at) => [
      `${at}.json`,
      atif([calling({})], { continued_trajectory_ref: `${at + 1}.json` }),
    ])
    const { stdout } = project(Object.fromEntries(chain)).runCapped("traces", "stats", "0.json")
    expect(stdout).toContain("past the limit of 10,000 files")
  })

  it.each([
    ["2000000 characters", () => `# ${"a".repeat(2e6)}`],
    ["100 levels of nesting", () => nested(1e6)],
    ["5000 aliases", () => `[&a 1${", *a".repeat(5001)}]`],
    [
      "1000000 values",
      () => `a0: &a0 1\n${times(30, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}, *a${at}]\n`).join("")}`,
    ],
  ])("refuses YAML with more than %s", (words, content) => {
    const { status, stderr } = project({ "probative.yaml": content() }).runCapped("check")
    expect([status, stderr]).toEqual([2, expect.stringContaining(`more than ${words}`)])
  })

  it("reads frontmatter up to its limit, and names each skill that is past it", () => {
    const skill = (name, tokens) => [
      `.agents/skills/${name}/SKILL.md`,
      `---\nname: ${name}\ndescription: d\nmetadata: { tags: [a] }\nx: [${"{},".repeat(tokens / 3)}]\n---\n`,
    ]
    const most = YAML_LIMITS.frontmatterTokens
    const skills = [skill("under", most - 100), skill("over", most), ...times(12, (at) => skill(`s${at}`, 490_000))]
    const { runCapped } = project(Object.fromEntries(skills))
    const { findings } = runCapped("prompts", "deps", "--json").json
    expect(findings.map(({ severity, message }) => `${severity}: ${message}`)).toEqual(
      Array(13).fill(`warning: The YAML has more than ${most} tokens.`),
    )
    expect(runCapped("workspace", "--extra", "--json").stdout).toContain("1 of 14 skills valid")
  })

  it("refuses a file that is too large to read whole", () => {
    const { path, runCapped } = project({ "probative.yaml": "" })
    truncateSync(path("probative.yaml"), MAX_WHOLE_FILE_BYTES + 1)
    const { status, stderr } = runCapped("check")
    expect([status, stderr]).toEqual([2, expect.stringContaining("(64 MiB)")])
  })

  it("leaves a workspace's oversized Markdown unread", () => {
    const { runCapped } = project({ ".agents/index.md": "[a](b) ".repeat(MIB / 2) })
    const { status, stdout } = runCapped("workspace", "--json")
    expect([status, stdout]).toEqual([1, expect.stringContaining("over 2 MiB")])
  })

  it.each([
    ["tied to their calls", (at) => ({ source_call_id: `c${at}` })],
    ["tied to no call", () => ({})],
  ])("applies rules to a step of 100,000 calls, with results %s", (_, tie) => {
    const tool_calls = times(1e5, (at) => ({ tool_call_id: `c${at}`, function_name: "kb.search" }))
    const results = times(1e5, (at) => ({ ...tie(at), content: "ok" }))
    const called = (more) => ({ called: { tool: "kb.search", ...more } })
    const any = [
      called({ output: { pattern: "down" } }),
      called({ result: { pattern: "down" } }),
      called({ error: true }),
    ]
    const { status, json } = project({
      "t.json": atif([{ step_id: 1, source: "agent", tool_calls, observation: { results } }]),
      "probative.yaml": { rules: [{ item: "search_outage", expect: { any } }] },
    }).runCapped("coverage", "t.json", "--audit", AUDIT, "--json")
    expect([status, json.traces.measured]).toEqual([0, 1])
  })
})

describe("a script", () => {
  const push = { command: "git push" }
  const padded = (start, length) => start.padEnd(length, " ")
  const shell = (length) => ["Bash", { command: padded("ls", length) }]
  const code = (length) => ["exec", { input: padded("tools.other({})", length) }]
  const verdict = ([function_name, args], predicate) => {
    const step = { step_id: 1, source: "agent", tool_calls: [{ function_name, arguments: args }] }
    const { json } = project({
      "t.json": atif([step]),
      "probative.yaml": { rules: [{ item: "search_outage", expect: predicate }] },
    }).run("coverage", "t.json", "--audit", AUDIT, "--json")
    return ["held", "violated", "unclear"].find((outcome) => json.rules[0][outcome] === 1)
  }

  it.each([
    ["a ban on a command", shell, { not: { called: push } }],
    ["a cap on a command", shell, { count: { of: push, max: 5 } }],
    ["a ban on a pattern", shell, { not: { called: { pattern: "--force" } } }],
    ["a cap on a command in code mode", code, { count: { of: push, max: 5 } }],
    ["a cap on a tool in code mode", code, { count: { of: { tool: "deploy" }, max: 5 } }],
  ])("is read up to its limit, and past it is unclear to %s", (_, script, predicate) => {
    const verdicts = [0, 1].map((more) => verdict(script(MAX_SCRIPT_CHARACTERS + more), predicate))
    expect(verdicts).toEqual(["held", "unclear"])
  })

  it("is read up to its limit on words, and past it is unclear", () => {
    const script = (words) => ["Bash", { command: `git add${" a".repeat(words - 3)}; ls` }]
    const verdicts = [0, 1].map((more) => verdict(script(MAX_SCRIPT_WORDS + more), { not: { called: push } }))
    expect(verdicts).toEqual(["held", "unclear"])
  })

  it("past its limit leaves a rule on another tool decided", () => {
    expect(verdict(shell(MAX_SCRIPT_CHARACTERS + 1), { not: { called: { tool: "deploy" } } })).toBe("held")
  })
})
