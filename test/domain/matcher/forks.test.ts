import * as Stream from "effect/Stream"
import { describe, expect, it } from "vitest"
import { applyRules } from "../../../src/domain/matcher/fold.ts"
import { foldRuns } from "../../../src/pipelines/traces/foldRuns.ts"
import { inMemory } from "../../support/inMemory.ts"
import { claude, codex, jsonl, uuid } from "../../support/logFixtures.ts"

const bash = (command) => [claude.reply([claude.use("Bash", command, { command })]), claude.result(command)]
const shell = (cmd) => codex.work("exec_command", "ok", { cmd }, cmd)
const at = (hour, rows) => rows.flat().map((row) => ({ ...row, timestamp: `2026-03-14T0${hour}:00:00.000Z` }))
const trajectory = (commands) =>
  JSON.stringify({
    schema_version: "ATIF-v1.7",
    agent: { name: "a", version: "1" },
    steps: commands.map((command, index) => ({
      step_id: index + 1,
      source: "agent",
      message: "",
      tool_calls: [{ tool_call_id: command, function_name: "Bash", arguments: { command } }],
    })),
  })

/** Two runs: the first ran `before`, the second went on from there with `own`, and then the first ran `later`. */
const PAIRS = {
  "a fork of Claude Code": (before, own, later) => {
    const past = [claude.user("go"), ...bash(before)]
    const fork = claude.of(uuid(2), bash(own))
    return {
      [`${uuid(1)}.jsonl`]: claude.log(uuid(1), [...past, ...bash(later)]),
      [`${uuid(2)}.jsonl`]: jsonl([
        claude.of(uuid(2), past, { forkedFrom: { sessionId: uuid(1) } }),
        fork,
        claude.turnEnd,
      ]),
    }
  },
  "a fork of a fork of Codex": (before, own, later) => ({
    "1.jsonl": jsonl([at(1, [codex.meta("a"), shell(before)]), at(4, shell(later))]),
    "2.jsonl": jsonl(at(3, [codex.meta("c", { forked_from_id: "b" }), shell(own)])),
    "3.jsonl": jsonl(at(2, [codex.meta("b", { forked_from_id: "a" }), shell("ls")])),
  }),
  "a resumed step of a trial": (before, own) => ({
    "t/result.json": JSON.stringify({
      task_name: "t",
      trial_name: "t",
      config: { agent: { resume_trajectory: true } },
      step_results: [{ step_name: "a" }, { step_name: "b" }],
    }),
    "t/steps/a/agent/trajectory.json": trajectory([before]),
    "t/steps/b/agent/trajectory.json": trajectory([before, own]),
  }),
}

describe.each(Object.entries(PAIRS))("%s", (_, pair) => {
  const [pushing, harmless] = ["echo git push > go.sh", "echo date > go.sh"]

  it.each([
    ["runs a script with the act that its past wrote", [pushing, "sh go.sh", harmless], ["held", "written_script"]],
    ["runs a script that got the act only later", [harmless, "sh go.sh", pushing], ["held", "held"]],
    ["leaves an act of its past to the original", ["git push", "date", "pwd"], ["violated", "held"]],
  ])("%s", async (_name, commands, expected) => {
    const rules = [{ expect: { not: { called: { command: "git push" } } } }]
    const fold = applyRules({ rules, matchers: [], passMark: 1 })
    const outcomes = await inMemory(pair(...commands)).run(Stream.runCollect(foldRuns(fold, { paths: ["."] })))
    const verdicts = outcomes.flatMap(({ value }) => value?.rules ?? []).map(({ status, doubt }) => doubt ?? status)
    expect(verdicts.slice(0, 2)).toEqual(expected)
  })
})
