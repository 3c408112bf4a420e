import { expect, it } from "vitest"
import { overview } from "../../../src/domain/compare/summary.ts"
import { compareRuns } from "../../../src/pipelines/compare/compare.ts"
import { scan } from "../../../src/pipelines/scan/scan.ts"
import { inMemory } from "../../support/inMemory.ts"

/** A folder of SWE-agent's logs, which say how each run ended and hold no reward. */
const logs = (folder: string, ends: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(ends).map(([task, exit_status]) => [
      `${folder}/${task}.traj`,
      {
        environment: "swe_main",
        trajectory: [{ action: `ls ${folder}`, observation: task, response: "Look.", thought: "Look." }],
        history: [
          { role: "user", content: `Do ${task}.`, agent: "primary" },
          { role: "assistant", content: "Look.", thought: "Look.", action: `ls ${folder}`, agent: "primary" },
          { role: "user", content: task, agent: "primary" },
        ],
        info: { exit_status },
      },
    ]),
  )

const world = () =>
  inMemory({
    ...logs("old", { hard: "exit_cost", middling: "exit_cost", easy: "submitted" }),
    ...logs("new", { hard: "exit_cost", middling: "submitted", easy: "submitted" }),
  })

it("a task with a run that nobody graded may have passed, and is one of the tasks", async () => {
  const { never_passed, outcomes } = await world().run(scan({ paths: ["old", "new"] }))
  expect(never_passed).toEqual({ count: 1, tasks: [{ task: "hard", trials: 2 }] })
  expect(outcomes).toMatchObject({ task_count: 3, trials: 3, ungraded: 3, pass_rate: null })
})

it("crashes among runs that nobody graded give a comparison no pass rate", async () => {
  const report = await world().run(compareRuns({ before: ["old"], after: ["new"], gate: true }))
  expect(report.pass_rate).toMatchObject({ before: null, after: null, difference: null, interval: null })
  expect(overview(report)).toBe("3 tasks in common. The pass rate is unknown.")
  expect(report.status).toBe("inconclusive")
})
