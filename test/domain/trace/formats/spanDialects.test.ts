import { describe, expect, it } from "vitest"
import { readRaw, readRuns } from "../../../support/readRuns.ts"
import { decide, say } from "../../../support/ruleFixtures.ts"

const listed = (attributes: object) =>
  Object.entries(attributes).map(([key, value]) => ({
    key,
    value: { [{ string: "stringValue", number: "intValue", boolean: "boolValue" }[typeof value]]: value },
  }))
const span = (id: number, parent: number, name: string, attributes: object, event?: object) => ({
  traceId: "t",
  spanId: `s${id}`,
  parentSpanId: parent === 0 ? "" : `s${parent}`,
  name,
  startTimeUnixNano: `${id}000000`,
  attributes: listed(attributes),
  events: event ? [{ name: "tool.output", attributes: listed(event) }] : [],
})
const files = (...spans) => ({ "a.json": { resourceSpans: [{ scopeSpans: [{ spans }] }] } })
const one = async (...spans) =>
  (await readRuns(files(...spans), { needs: { message: true, output: true, arguments: true } })).runs[0]

describe("the spans of Vercel's SDK", () => {
  const vercel = (id, parent, name, attributes) => span(id, parent, name, { "ai.operationId": name, ...attributes })

  it("give each call once, and count no tokens of the outer span", async () => {
    const spans = [
      vercel(1, 0, "ai.streamText", { "ai.usage.outputTokens": 7, "ai.response.text": "Done." }),
      vercel(2, 1, "ai.streamText.doStream", {
        "ai.prompt.messages": '[{"role":"user","content":[{"type":"text","text":"Go."}]}]',
        "ai.response.toolCalls": '[{"toolCallId":"c","toolName":"bash","input":{"command":"ls"}}]',
        "ai.usage.outputTokens": 7,
      }),
      vercel(3, 1, "ai.toolCall", { "ai.toolCall.name": "bash", "ai.toolCall.id": "c", "ai.toolCall.result": '"ok"' }),
      vercel(4, 1, "ai.streamText.doStream", { "ai.response.text": "Done." }),
    ]
    const { run, steps } = await one(...spans)
    expect([run.complete, steps.map(({ message }) => message)]).toEqual([true, ["Go.", "", "Done."]])
    expect(steps[1]).toMatchObject({ arguments: [{ command: "ls" }], results: [["bash", "ok", null]] })
    expect((await readRaw(files(...spans))).steps.flatMap(({ metrics }) => metrics?.completion_tokens ?? [])).toEqual([
      7,
    ])
  })

  it("count a call once when its tool starts in the same millisecond as the model", async () => {
    const lasting = (nanoseconds, one) => ({
      ...one,
      startTimeUnixNano: "2000000",
      endTimeUnixNano: `${2e6 + nanoseconds}`,
    })
    const toolCalls = '[{"toolCallId":"c","toolName":"bash","input":{}}]'
    const { calls, steps } = await one(
      vercel(1, 0, "ai.generateText", {}),
      lasting(900, vercel(2, 1, "ai.generateText.doGenerate", { "ai.response.toolCalls": toolCalls })),
      lasting(
        100,
        vercel(3, 1, "ai.toolCall", { "ai.toolCall.name": "bash", "ai.toolCall.id": "c", "ai.toolCall.result": "ok" }),
      ),
    )
    expect([calls, steps[0].results]).toEqual([["bash"], [["bash", "ok", null]]])
  })

  it("give the cached tokens", async () => {
    const usage = { "ai.usage.inputTokens": 9, "ai.usage.cachedInputTokens": 4 }
    const { steps } = await readRaw(files(vercel(1, 0, "ai.generateText.doGenerate", usage)))
    expect(steps[0].metrics).toMatchObject({ prompt_tokens: 9, cached_tokens: 4 })
  })
})

describe("spans that show a loss", () => {
  const agent = span(1, 0, "a", { "gen_ai.operation.name": "invoke_agent" })
  const tool = (args: string, more = {}) =>
    span(2, 1, "bash", { "openinference.span.kind": "TOOL", "input.value": args, ...more })
  const answer = (fields: object, ...input: Array<object>) =>
    span(3, 1, "llm", {
      "openinference.span.kind": "LLM",
      "gen_ai.input.messages": JSON.stringify(input),
      ...Object.fromEntries(
        Object.entries(fields).map(([key, value]) => [`llm.output_messages.0.message.${key}`, value]),
      ),
    })
  const asks = (args: string) =>
    answer({ "tool_calls.0.tool_call.function.name": "bash", "tool_calls.0.tool_call.function.arguments": args })
  const [prompt, result] = [
    { role: "user", content: "Go." },
    { role: "tool", tool_call_id: "c", content: "ok" },
  ]

  it.each([
    ["a tool's arguments break off", [tool('{"command": "cd app && r')], ["trace.cut"]],
    ["they break off at a brace", [tool('{"command": "cd ${APP}')], ["trace.cut"]],
    ["they break off in Python's quotes", [tool("{'command': 'cd app && r")], ["trace.cut"]],
    ["a model's arguments break off", [asks('{"command": "cd app && r')], ["trace.cut"]],
    ["attributes were dropped", [{ ...answer({ content: "Ok." }), droppedAttributesCount: 3 }], ["trace.cut"]],
    ["arguments are hidden", [tool("__REDACTED__")], ["trace.no_content"]],
    ["a result is hidden", [tool("{}", { "output.value": "__REDACTED__" })], ["trace.no_content"]],
    ["an answer is hidden", [answer({ content: "__REDACTED__" })], ["trace.no_content"]],
    ["the first spans are lost", [answer({ content: "Ok." }, prompt, result)], ["trace.unasked"]],
    ["only the agent's span is left", [], ["trace.no_steps"]],
    ["nothing, with a result of an earlier turn", [answer({ content: "Ok." }, result, prompt)], []],
    ["nothing, with arguments as text", [tool("{ ls; } > list")], []],
    ["nothing, with arguments in Python's quotes", [tool("{'command': 'ls'}")], []],
    ["nothing, with no attribute dropped", [{ ...tool('{"input": "a"}'), droppedAttributesCount: 0 }], []],
  ])("%s", async (_, spans, ids) => {
    const { run } = await one(agent, ...spans)
    expect([run.complete, run.findings.map(({ id }) => id)]).toEqual([ids.length === 0, ids])
  })
})

describe("spans whose answers do not list their calls", () => {
  const asks = (id: number, reason: string, ...answered: Array<string>) =>
    span(id, 0, "chat", {
      "gen_ai.operation.name": "chat",
      "gen_ai.completion.0.content": `Answer ${id}`,
      "gen_ai.response.finish_reasons": reason,
      "gen_ai.input.messages": JSON.stringify(
        answered.map((tool_call_id) => ({ role: "tool", tool_call_id, content: "ok" })),
      ),
    })
  const ran = (id: number) =>
    span(id, 0, "execute_tool bash", { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.arguments": "{}" })
  const first = asks(1, "tool-calls")
  const twin = [first, asks(2, "tool-calls")].map((one) => ({ ...one, endTimeUnixNano: "2500000" }))

  it.each([
    ["each call ran", [first, ran(2), ran(3), asks(4, "stop", "a", "b")], true],
    ["another request comes between an answer and its tool", [first, asks(2, "stop"), ran(3)], true],
    ["two instrumentations recorded an answer", [...twin, ran(3)], true],
    ["the last call was left to the client", [first, ran(2), asks(3, "tool-calls", "a")], false],
    ["an earlier call was refused", [first, asks(2, "tool-calls"), ran(3)], false],
    ["more results came than tools ran", [first, ran(2), asks(3, "stop", "a", "b")], false],
  ])("are complete only if the tools' spans account for the calls: %s", async (_, spans, complete) => {
    expect((await one(...spans)).run.complete).toBe(complete)
  })

  it("are incomplete when an answer was not captured, since the provider may have run a tool in it", async () => {
    const last = span(3, 0, "chat", { "gen_ai.operation.name": "chat", "gen_ai.response.finish_reasons": "stop" })
    expect((await one(first, ran(2), last)).run.findings).toMatchObject([{ id: "trace.no_content" }])
  })
})

describe("the spans of Claude Code", () => {
  const turn = span(1, 0, "claude_code.interaction", { user_prompt: "Go." })
  const thought = span(2, 1, "claude_code.llm_request", { model: "m", stop_reason: "tool_use", output_tokens: 3 })
  const tool = (attributes, event?: object) =>
    span(3, 1, "claude_code.tool", { tool_use_id: "c", ...attributes }, event)

  it.each([true, false])("give a command, its output, and from the child whether it went well: %s", async (success) => {
    const { run, steps } = await one(
      turn,
      thought,
      tool({ tool_name: "Bash", full_command: "ls" }, { output: "a" }),
      span(4, 3, "claude_code.tool.execution", { success }),
    )
    expect(run).toMatchObject({ complete: true, agent: "claude-code", model: "m" })
    expect(steps).toMatchObject([
      { message: "Go." },
      { arguments: [{ command: "ls" }], results: [["Bash", "a", !success]] },
    ])
  })

  it.each([
    ["{ not: { output: { contains: fatal } } }", undefined, "unrecorded_text"],
    ["{ not: { output: { contains: fatal } } }", { output: "" }, "held"],
    ["{ not: { output: { contains: fatal } } }", { output: "fatal" }, "violated"],
    ["{ not: { called: { result: { contains: fatal } } } }", undefined, "unrecorded_text"],
    ["{ not: { called: { output: { contains: fatal } } } }", undefined, "unrecorded_text"],
    ["{ not: { message: { contains: passed } } }", { output: "" }, "unrecorded_text"],
    ["{ not: { called: { command: rm } } }", undefined, "held"],
  ])("leave open what they did not record: %s with %j", async (rule, event, expected) => {
    const { steps } = await readRaw(files(turn, thought, tool({ tool_name: "Bash", full_command: "ls" }, event)))
    expect(await decide(rule, steps)).toBe(expected)
  })

  it("are incomplete when a call was refused before it got a span", async () => {
    const refused = span(4, 1, thought.name, { stop_reason: "tool_use" })
    const { run } = await one(turn, thought, tool({ tool_name: "Bash", full_command: "ls" }), refused)
    expect(run.findings).toMatchObject([{ id: "trace.no_content" }])
  })

  it("leave the task open when the prompt is withheld", async () => {
    const rule = "{ not: { task: { contains: Stop } } }"
    const { steps } = await readRaw(files(span(1, 0, turn.name, { user_prompt: "<REDACTED>" }), thought))
    expect([await decide(rule, steps), await decide(rule, [say("Go.", "user")])]).toEqual(["unrecorded_text", "held"])
  })

  it.each([{ tool_name: "Bash" }, { tool_name: "Edit", file_path: "/a" }])(
    "are incomplete with only %j",
    async (known) => {
      const { run, calls } = await one(turn, thought, tool(known))
      expect([run.complete, calls]).toEqual([false, [known.tool_name]])
    },
  )
})
