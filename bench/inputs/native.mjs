// The same made-up runs, written as each native format has them.
import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { AGENT_RECORDS } from "./agentRecords.mjs"
import { makeText } from "./text.mjs"

const TIME = "2026-03-14T09:30:00.000Z"
const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("")
const attributes = (object) =>
  Object.entries(object).map(([key, value]) => ({
    key,
    value: typeof value === "number" ? { intValue: String(value) } : { stringValue: value },
  }))

const chatMessages = ({ id, say, tool, command, output }) => [
  {
    role: "assistant",
    content: say,
    tool_calls: [{ id, type: "function", function: { name: tool, arguments: JSON.stringify({ command }) } }],
  },
  { role: "tool", tool_call_id: id, content: output },
]

const anthropicMessages = ({ id, say, tool, command, output }) => [
  {
    role: "assistant",
    content: [
      { type: "text", text: say },
      { type: "tool_use", id, name: tool, input: { command } },
    ],
  },
  { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: output }] },
]

const responseItems = ({ id, say, tool, command, output }) => [
  { type: "message", role: "assistant", content: [{ type: "output_text", text: say }] },
  { type: "function_call", call_id: id, name: tool, arguments: JSON.stringify({ command }) },
  { type: "function_call_output", call_id: id, output },
]

/** A download has every observation twice, and each generation has the conversation so far. */
const langfuseTrace = (traceId, task, turns) => {
  const history = [{ role: "user", content: task }]
  const observations = turns.flatMap((turn) => {
    const [asked, answered] = chatMessages(turn)
    const observation = (type, second, name, input, output) => ({
      id: `${type}-${turn.id}`,
      traceId,
      startTime: new Date(Date.parse(TIME) + second * 1000).toISOString(),
      type,
      name,
      input: JSON.stringify(input),
      output: JSON.stringify(output),
    })
    const generation = observation("GENERATION", turn.number * 2, "chat", history, asked)
    history.push(asked, answered)
    return [generation, observation("TOOL", turn.number * 2 + 1, turn.tool, { command: turn.command }, turn.output)]
  })
  return JSON.stringify({ trace: { id: traceId, projectId: "p", timestamp: TIME, observations }, observations })
}

const claudeRows = (sessionId, { id, say, tool, command, output }) => {
  const row = (type, part, more) => ({
    parentUuid: null,
    isSidechain: false,
    ...more,
    type,
    uuid: `${id}-${part}`,
    timestamp: TIME,
    cwd: "/app",
    sessionId,
    version: "2.1.220",
    gitBranch: "main",
  })
  const usage = { input_tokens: 4, cache_read_input_tokens: 9000, cache_creation_input_tokens: 300, output_tokens: 200 }
  const message = (block) => ({ message: { id: `msg_${id}`, role: "assistant", model: "m", content: [block], usage } })
  return [
    row("assistant", 1, message({ type: "text", text: say })),
    row("assistant", 2, message({ type: "tool_use", id, name: tool, input: { command } })),
    row("user", 3, {
      message: { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: output, is_error: false }] },
      toolUseResult: { stdout: output, stderr: "", interrupted: false },
    }),
  ]
}

const codexRow = (type, payload) => ({ timestamp: TIME, type, payload })
const codexRows = ({ id, number, say, tool, command, output }) => {
  const usage = (times) => ({ input_tokens: 9000 * times, cached_input_tokens: 0, output_tokens: 200 * times })
  const info = { total_token_usage: usage(number), last_token_usage: usage(1) }
  return [
    codexRow("event_msg", { type: "agent_message", message: say }),
    codexRow("response_item", { type: "message", role: "assistant", content: [{ type: "output_text", text: say }] }),
    codexRow("response_item", {
      type: "function_call",
      name: tool,
      arguments: JSON.stringify({ command }),
      call_id: id,
    }),
    codexRow("response_item", { type: "function_call_output", call_id: id, output }),
    codexRow("event_msg", { type: "token_count", info }),
  ]
}

const SPAN_WORDS = {
  genai: (history, { id, say, tool, command, output }) => {
    const parts = ({ role, content }) => ({ role, parts: [{ type: "text", content }] })
    const answer = [
      { type: "text", content: say },
      { type: "tool_call", id, name: tool, arguments: { command } },
    ]
    return [
      {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "m",
        "gen_ai.usage.input_tokens": 9000,
        "gen_ai.usage.output_tokens": 200,
        "gen_ai.input.messages": JSON.stringify(
          history.map((message) =>
            message.role === "tool"
              ? {
                  role: "tool",
                  parts: [{ type: "tool_call_response", id: message.tool_call_id, response: message.content }],
                }
              : parts(message),
          ),
        ),
        "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts: answer }]),
      },
      {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": tool,
        "gen_ai.tool.call.id": id,
        "gen_ai.tool.call.result": output,
      },
    ]
  },
  openinference: (history, { id, say, tool, command, output }) => {
    const answer = "llm.output_messages.0.message"
    const flat = history.flatMap((message, index) =>
      ["role", "content", "tool_call_id"]
        .filter((key) => key in message)
        .map((key) => [`llm.input_messages.${index}.message.${key}`, message[key]]),
    )
    return [
      {
        "openinference.span.kind": "LLM",
        "llm.model_name": "m",
        "llm.token_count.prompt": 9000,
        "llm.token_count.completion": 200,
        "input.value": JSON.stringify({ messages: history }),
        ...Object.fromEntries(flat),
        [`${answer}.content`]: say,
        [`${answer}.tool_calls.0.tool_call.id`]: id,
        [`${answer}.tool_calls.0.tool_call.function.name`]: tool,
        [`${answer}.tool_calls.0.tool_call.function.arguments`]: JSON.stringify({ command }),
      },
      { "openinference.span.kind": "TOOL", "tool.name": tool, "input.value": command, "output.value": output },
    ]
  },
}

/** Each model span repeats the history, and has a span for its HTTP request. */
const spansIn = (words) => (traceId, task, turns) => {
  const history = [{ role: "user", content: task }]
  const spans = turns.flatMap((turn) => {
    const [model, tool] = SPAN_WORDS[words](history, turn)
    history.push(...chatMessages(turn))
    const http = {
      "http.request.method": "POST",
      "url.full": "https://example.com/v1",
      "http.response.status_code": 200,
    }
    return [model, http, tool].map((own, part) => ({
      traceId,
      spanId: `${turn.id}${part}`,
      name: "work",
      startTimeUnixNano: `${1_800_000_000 + turn.number * 3 + part}000000000`,
      endTimeUnixNano: `${1_800_000_001 + turn.number * 3 + part}000000000`,
      attributes: attributes(own),
      status: {},
    }))
  })
  return JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] })
}

/** For each format: a file's ending, the turns of an ordinary run, and the text of a run or of more of one. */
export const NATIVE = {
  "claude-code": {
    ending: "jsonl",
    turns: 80,
    text: (id, _, turns) =>
      lines([...turns.flatMap((turn) => claudeRows(id, turn)), { type: "system", subtype: "turn_duration" }]),
  },
  codex: {
    ending: "jsonl",
    turns: 80,
    text: (id, _, turns) =>
      lines([codexRow("session_meta", { id, cli_version: "0.146.0" }), ...turns.flatMap(codexRows)]),
  },
  "openai-chat": {
    ending: "json",
    turns: 30,
    text: (_, task, turns) => JSON.stringify([{ role: "user", content: task }, ...turns.flatMap(chatMessages)]),
  },
  anthropic: {
    ending: "json",
    turns: 30,
    text: (_, task, turns) =>
      JSON.stringify({ messages: [{ role: "user", content: task }, ...turns.flatMap(anthropicMessages)] }),
  },
  responses: {
    ending: "jsonl",
    turns: 30,
    text: (_, input, turns) =>
      lines([{ responses_create_params: { input }, response: { output: turns.flatMap(responseItems) }, reward: 1 }]),
  },
  langfuse: { ending: "json", turns: 12, text: langfuseTrace },
  genai: { ending: "json", turns: 12, text: spansIn("genai") },
  openinference: { ending: "json", turns: 12, text: spansIn("openinference") },
  ...AGENT_RECORDS,
}

/** Writes runs until there are so many bytes. With `single`, they are all one session in one file. */
export const writeNative = (folder, random, format, bytes, single = false) => {
  const { ending, turns, text, pack, tool: only } = NATIVE[format]
  const { prose, command, output } = makeText(random)
  const pool = Array.from({ length: 500 }, () => ({
    say: prose(random.int(40, 600)),
    tool: only ?? random.pick(["shell", "read", "edit", "search"]),
    command: command(),
    output: output(random.int(50, 5000)),
  }))
  const [counts, files] = [{}, new Set()]
  for (let written = 0, id = random.hex(32); written < bytes; id = single ? id : random.hex(32)) {
    const run = Array.from({ length: turns }, (_, at) => ({ ...random.pick(pool), id: random.hex(24), number: at + 1 }))
    for (const { tool } of run) counts[tool] = (counts[tool] ?? 0) + 1
    const [file, content] = [join(folder, `${id}.${ending}`), Buffer.from(text(id, prose(800), run))]
    appendFileSync(file, pack?.(content) ?? content)
    files.add(file)
    written += content.length
  }
  return { traces: files.size, counts, native: true }
}
