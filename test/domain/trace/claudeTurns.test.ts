import { expect, it } from "vitest"
import { claude, jsonl } from "../../support/logFixtures.ts"
import { readRuns } from "../../support/readRuns.ts"

const { delegate, of, reply, row, use, user, work } = claude
const words = (text) => [{ type: "text", text }]
const answer = () => reply(words("Done."))
const logOf = (rows, more = {}) => jsonl(of("s", [user("Go."), ...rows], more))

it.each([
  ["a call", [reply([use("a")])], false],
  ["a result", [work("a")], false],
  ["thinking", [reply([{ type: "thinking", thinking: "So." }])], false],
  ["the words before a call", [reply(words("Next."), { stop_reason: "tool_use" })], false],
  ["a prompt", [answer(), user(words("More."))], false],
  ["a skill's text", [work("Skill"), user(words("Steps."), { isMeta: true })], false],
  ["a subagent's answer", [reply([use("a")]), { ...answer(), isSidechain: true }], false],
  ["an answer", [work("a"), answer()], true],
  ["an answer that fits a schema", [work("StructuredOutput")], true],
  ["a turn after one that was killed", [reply([use("a")]), user("Again."), answer()], true],
  ["an interruption", [work("a"), user(words("[Request interrupted by user for tool use]"))], true],
  ["a command for the program", [answer(), user("<command-name>/exit</command-name>")], true],
  ["a notification", [answer(), user("<task-notification>done</task-notification>")], true],
  ["a summary", [answer(), user("So far.", { isCompactSummary: true })], true],
  [
    "the start of the Stop hook",
    [work("a"), row("progress", { data: { type: "hook_progress", hookEvent: "Stop" } })],
    true,
  ],
])("a session that ends in %s is whole or not, whatever is read of it", async (_, rows, complete) => {
  for (const needs of [{}, { message: true, output: true }]) {
    const { runs } = await readRuns({ "s.jsonl": logOf(rows) }, { needs })
    const findings = runs[0].run.findings.map(({ id }) => id)
    expect([runs[0].run.complete, findings.includes("trace.cut")]).toEqual([complete, !complete])
  }
})

it("a subagent's log that stops inside its turn makes the session incomplete", async () => {
  const isWhole = async (rows) => {
    const { runs } = await readRuns({
      "s.jsonl": logOf([delegate("x"), answer()]),
      "s/subagents/agent-x.jsonl": logOf(rows, { isSidechain: true }),
    })
    return runs.map(({ run }) => run.complete)
  }
  expect([await isWhole([work("a"), answer()]), await isWhole([work("a")])]).toEqual([[true], [false]])
})
