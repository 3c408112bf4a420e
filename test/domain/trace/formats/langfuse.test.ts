import { describe, expect, it } from "vitest"
import { DIALECTS } from "../../../support/dialects.ts"
import { answer, asks, jsonLines, user } from "../../../support/nativeFixtures.ts"
import { readRaw, readRuns } from "../../../support/readRuns.ts"

const needs = { message: true, output: true, arguments: true }
const observation = (second: number, type: string, more: object) => ({
  id: `o${second}`,
  traceId: "t",
  startTime: `2026-01-01T00:00:0${second}.000Z`,
  type,
  name: "n",
  level: "DEFAULT",
  ...more,
})
const generation = (second: number, input: unknown, output: unknown, more = {}) =>
  observation(second, "GENERATION", { input: JSON.stringify(input), output: JSON.stringify(output), ...more })
const about = { id: "t", projectId: "p", name: "ship", timestamp: "", scores: [{ name: "right", value: 1 }] }
const download = (...observations) => ({ trace: { ...about, observations }, observations })
const one = async (content, options = {}) => (await readRuns({ "a.json": content }, { needs, ...options })).runs[0]

const ASKED = generation(1, [user("Go")], asks(["c", "bash", '{"command":"ls"}']))
const RAN = observation(2, "TOOL", { name: "running tool: bash", input: "{}", output: '"no"', level: "ERROR" })

const snake = (record: object) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key.replace(/[A-Z]/g, "_$&").toLowerCase(), value]))
const LONG = [user("Go. ".repeat(3000))]
const { level: _level, ...UNRATED } = { ...ASKED, input: LONG }
const sorted = (record: object) => Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)))

describe("Langfuse", () => {
  it.each([
    ["a download", download(RAN, ASKED)],
    ["the API's trace", { ...about, observations: [RAN, ASKED] }],
    ["a page of observations", { data: [RAN, ASKED] }],
    ["rows", jsonLines(RAN, ASKED)],
    ["a trace in snake case", snake({ id: "t", observations: [RAN, ASKED].map(snake) })],
    ["a page in snake case", { data: [RAN, ASKED].map(snake) }],
    ["rows in snake case", jsonLines(snake(UNRATED), snake(RAN))],
    ["a list under `traces`", { count: 1, traces: [{ ...about, observations: [RAN, ASKED] }] }],
    ["rows that open with a long chat", jsonLines({ ...UNRATED, level: "DEFAULT" }, RAN)],
    ["such rows with sorted keys", jsonLines(sorted({ ...ASKED, endTime: null, input: LONG }), RAN)],
    ["a trace that opens with one", { id: "t", timestamp: "", input: LONG, htmlPath: "/", observations: [RAN, ASKED] }],
  ])("counts once a call that was asked for and run, in %s", async (_, content) => {
    const { run, calls, steps } = await one(content)
    expect([run.format, run.complete, calls]).toEqual(["langfuse", true, ["bash"]])
    expect(steps[1]).toMatchObject({ arguments: [{ command: "ls" }], results: [["bash", "no", true]] })
  })

  it("joins the rows of one trace from several files", async () => {
    const { runs } = await readRuns({ "a.jsonl": jsonLines(ASKED), "b.jsonl": jsonLines(RAN) }, { needs })
    expect(runs.map(({ steps }) => steps[1].results)).toEqual([[["bash", "no", true]]])
  })

  it("counts a trace once, with all that its exports hold", async () => {
    const other = { ...about, id: "u", observations: [{ ...ASKED, traceId: "u" }] }
    const files = {
      "a.jsonl": jsonLines(other, { ...about, observations: [ASKED] }, other),
      "b.json": { ...about, scores: [], observations: [{ ...ASKED, output: null }] },
      "c.jsonl": jsonLines(RAN),
    }
    const { runs } = await readRuns(files, { needs, reward: { path: "rewards.right" } })
    expect(runs.map(({ run, steps }) => [run.path, run.task, run.reward, run.complete, steps[1].results])).toEqual([
      ["a.jsonl#trace-u", "ship", 1, true, []],
      ["a.jsonl#trace-t", "ship", 1, true, [["bash", "no", true]]],
    ])
  })

  it("loses no call of a trace that one file holds before and after it grew", async () => {
    const states = [[ASKED], [ASKED, generation(3, "", asks(["d", "rm"]))]]
    const { runs } = await readRuns({ "a.json": states.map((observations) => ({ ...about, observations })) })
    expect(runs.map(({ calls }) => calls)).toEqual([["bash"], ["bash", "rm"]])
  })

  it("takes the task from a row, and no cost for tokens", async () => {
    const row = snake({ ...ASKED, traceName: "ship", usage: { input: "5", output: 2, input_cost: 1 } })
    expect((await one(jsonLines(row))).run.task).toBe("ship")
    expect((await readRaw({ "a.json": row })).steps[1].metrics).toMatchObject({
      prompt_tokens: 5,
      completion_tokens: 2,
    })
  })

  it.each(Object.entries(DIALECTS).filter(([name]) => name !== "Vercel UI"))(
    "takes a call and its result from generations in the dialect %s",
    async (_, { write }) => {
      const messages = write([[{ id: "c", name: "bash", command: "ls", result: "ok", failed: false }]])
      const { run, steps } = await one(
        download(
          generation(1, messages.slice(0, 1), messages.slice(1, -2)),
          generation(2, messages.slice(0, -1), messages.at(-1)),
        ),
      )
      expect(run.complete).toBe(true)
      expect(steps.map(({ message }) => message)).toEqual(["Go.", "", "Done."])
      expect(steps[1]).toMatchObject({ arguments: [{ command: "ls" }] })
      expect(steps[1].results[0].slice(0, 2)).toEqual(["bash", "ok"])
    },
  )

  it("tells the speakers apart in an input that is one text, but not in a prompt that quotes a chat", async () => {
    const [input, done] = ["developer: Be brief.\nuser: Go", { role: "assistant", content: "Done" }]
    const later = observation(2, "GENERATION", { input: `${input}\nassistant: None\ntool: a\nb`, output: "Done" })
    const { run, steps } = await one(download({ ...ASKED, input }, later))
    expect([run.complete, steps.map(({ message }) => message)]).toEqual([true, ["Be brief.", "Go", "", "Done"]])
    expect(steps[2].results).toEqual([["bash", "a\nb", null]])
    const quoted = "user: Hi\nassistant: Hello"
    expect((await one(download({ ...generation(1, "", done), input: quoted }))).steps[0].message).toBe(quoted)
  })

  it("ties two tools to two answers that asked for one each", async () => {
    const tools = [3, 4].map((second) => observation(second, "TOOL", { name: "a", input: "{}", output: `r${second}` }))
    const { steps } = await one(
      download(generation(1, "", asks(["1", "a"])), generation(2, "", asks(["2", "a"])), ...tools),
    )
    expect(steps.map(({ results }) => results)).toEqual([[["a", "r3", null]], [["a", "r4", null]]])
  })

  it("gives the task, the cost, all tokens, and the score that the settings name", async () => {
    const usageDetails = { input: 5, input_cache_read: 4, output: 2, output_reasoning: 1, total: 12 }
    const content = download({ ...ASKED, usageDetails, costDetails: { total: 0.5 } })
    expect((await one(content)).run).toMatchObject({ task: "ship", reward: null, spend: { cost_usd: 0.5 } })
    expect((await one(content, { reward: { path: "rewards.right" } })).run.reward).toBe(1)
    const { steps, problems } = await readRaw({ "a.json": content })
    expect([steps[1].metrics, problems]).toMatchObject([{ prompt_tokens: 9, completion_tokens: 3 }, []])
  })

  it.each([
    ["no output", [generation(1, "Go", null)]],
    ["calls in an unknown shape", [generation(1, "Go", { reply: { tool_calls: [{ name: "a" }] } })]],
    ["a result that nothing asked for", [generation(1, "Go", "Hm"), generation(2, [answer("c", "ok")], "Done")]],
    ["a missing parent", [{ ...ASKED, parentObservationId: "gone" }]],
  ])("is incomplete with %s", async (_, observations) => {
    expect((await one(download(...observations))).run.complete).toBe(false)
  })

  it("refuses a page of the API's list of traces", async () => {
    const { statuses } = await readRuns({ "a.json": { data: [{ ...about, htmlPath: "/", observations: ["o1"] }] } })
    expect(statuses).toEqual(["unreadable a.json"])
  })

  it("refuses a list of traces that only names their observations", async () => {
    const { statuses } = await readRuns({ "a.json": [{ ...about, htmlPath: "/", observations: ["o1"] }] })
    expect(statuses).toEqual(["unreadable a.json"])
  })
})
