// The made-up runs of native.mjs, as other agents and harnesses record them.
import { zip } from "../../scripts/zip.mjs"

const TIME = "2026-03-14T09:30:00.000Z"
const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("")
const callOf = ({ id, tool, command }) => ({
  id,
  type: "function",
  function: { name: tool, arguments: JSON.stringify({ command }) },
})

const claudeStream = (session_id, _, turns) => {
  const row = (type, uuid, message, more) => ({ type, message, parent_tool_use_id: null, session_id, uuid, ...more })
  const usage = { input_tokens: 2, cache_read_input_tokens: 26_000, output_tokens: 7 }
  const reply = (id, uuid, block) =>
    row("assistant", uuid, { model: "opus", id, role: "assistant", content: [block], usage })
  return lines([
    { type: "system", subtype: "init", session_id, model: "opus" },
    ...turns.flatMap(({ id, say, tool, command, output }) => [
      reply(`m${id}`, `a${id}`, { type: "text", text: say }),
      reply(`m${id}`, `b${id}`, { type: "tool_use", id, name: tool, input: { command } }),
      row(
        "user",
        `c${id}`,
        { role: "user", content: [{ tool_use_id: id, type: "tool_result", content: output }] },
        { tool_use_result: { stdout: output } },
      ),
    ]),
    { type: "result", subtype: "success", session_id, usage },
  ])
}

const codexExec = (thread_id, _, turns) =>
  lines([
    { type: "thread.started", thread_id },
    ...turns.flatMap(({ id, say, command, output }) => {
      const item = { id, type: "command_execution", command: `/bin/bash -lc ${JSON.stringify(`${command} #`)}` }
      return [
        { type: "item.completed", item: { id: `m${id}`, type: "agent_message", text: say } },
        { type: "item.started", item: { ...item, aggregated_output: "", exit_code: null, status: "in_progress" } },
        { type: "item.completed", item: { ...item, aggregated_output: output, exit_code: 0, status: "completed" } },
      ]
    }),
    { type: "turn.completed", usage: { input_tokens: 9000, output_tokens: 700 } },
  ])

/** Each model event has the conversation so far, with its texts as attachments. */
const inspect = (task_id, task, turns) => {
  const messagesOf = ({ id, say, tool, command, output }) => [
    { id: `m${id}`, content: say, role: "assistant", tool_calls: [{ id, function: tool, arguments: { command } }] },
    { id: `r${id}`, content: output, role: "tool", tool_call_id: id, function: tool },
  ]
  const messages = turns.flatMap(messagesOf)
  const condensed = messages.map((message) => ({ ...message, content: `attachment://${message.id}` }))
  const events = turns.flatMap(({ id, tool, command }, at) => [
    {
      timestamp: TIME,
      event: "model",
      input: condensed.slice(0, 2 * at),
      output: { choices: [{ message: condensed[2 * at] }] },
    },
    { timestamp: TIME, event: "tool", id, function: tool, arguments: { command }, result: `attachment://r${id}` },
  ])
  const attachments = Object.fromEntries(messages.map(({ id, content }) => [id, content]))
  const sample = { id: 1, epoch: 1, input: task, messages, scores: { match: { value: "C" } }, events, attachments }
  return JSON.stringify({ version: 2, status: "success", eval: { task: "shop", task_id }, samples: [sample] })
}

const inspectArchive = (json) => {
  const { samples, ...header } = JSON.parse(json)
  return zip([
    ["samples/1_epoch_1.json", samples[0]],
    ["header.json", header],
  ])
}

const miniSweAgent = (_, task, turns) =>
  JSON.stringify({
    info: { exit_status: "Submitted", mini_version: "2.2.8" },
    messages: [
      { role: "user", content: task },
      ...turns.flatMap((turn) => {
        const { id, say, command, output } = turn
        const message = { role: "assistant", content: say, tool_calls: [callOf(turn)] }
        const response = { choices: [{ message }], usage: { prompt_tokens: 900, completion_tokens: 7 } }
        const content = `<returncode>0</returncode>\n<output>\n${output}</output>`
        return [
          { ...message, extra: { actions: [{ command, tool_call_id: id }], response } },
          { role: "tool", tool_call_id: id, content, extra: { raw_output: output, returncode: 0 } },
        ]
      }),
    ],
    trajectory_format: "mini-swe-agent-1.1",
  })

const copilotCli = (sessionId, content, turns) => {
  const event = (type, data) => ({ type, data, timestamp: TIME })
  return lines([
    event("session.start", { sessionId }),
    event("user.message", { content }),
    ...turns.flatMap(({ id: toolCallId, say, tool, command, output }) => [
      event("assistant.message", { content: say, toolRequests: [{ toolCallId, name: tool, arguments: { command } }] }),
      event("tool.execution_start", { toolCallId, toolName: tool, arguments: { command } }),
      event("tool.execution_complete", {
        toolCallId,
        success: true,
        result: { content: output, detailedContent: output },
      }),
    ]),
    event("session.shutdown", {}),
  ])
}

const sweAgent = (_, task, turns) =>
  JSON.stringify({
    trajectory: turns.map(({ say, command, output }) => ({
      action: command,
      observation: output,
      response: say,
      thought: say,
    })),
    history: [
      { role: "user", content: task, agent: "main" },
      ...turns.flatMap((turn) => [
        { role: "assistant", content: turn.say, thought: turn.say, action: turn.command, tool_calls: [callOf(turn)] },
        { role: "tool", content: turn.output, tool_call_ids: [turn.id] },
      ]),
    ],
    info: { exit_status: "submitted" },
  })

const geminiCli = (sessionId, text, turns) =>
  lines([
    { sessionId, projectHash: sessionId },
    { id: "u", timestamp: TIME, type: "user", content: [{ text }] },
    ...turns.flatMap(({ id, say, tool, command, output }) => {
      const message = { id: `m${id}`, timestamp: TIME, type: "gemini", content: say, tokens: { input: 900, output: 7 } }
      const result = [{ functionResponse: { id, name: tool, response: { output } } }]
      const toolCalls = [{ id, name: tool, args: { command }, status: "success", result, resultDisplay: output }]
      return [message, { ...message, toolCalls }, { id: `r${id}`, timestamp: TIME, type: "user", content: result }]
    }),
    { id: "last", timestamp: TIME, type: "gemini", content: "Done." },
  ])

const openHands = (_, __, turns) =>
  JSON.stringify(
    turns.flatMap((turn, at) => {
      const { id, say, tool, command, output } = turn
      const choices = [{ message: { content: say, role: "assistant", tool_calls: [callOf(turn)] } }]
      const model_response = { id: `r${id}`, choices, usage: { prompt_tokens: 900, completion_tokens: 7 } }
      const tool_call_metadata = { function_name: tool, tool_call_id: id, model_response }
      const event = (number) => ({ id: number, timestamp: TIME, source: "agent", message: command })
      const extras = { command, metadata: { exit_code: 0 } }
      return [
        { ...event(2 * at), action: "run", tool_call_metadata, args: { command, thought: say } },
        { ...event(2 * at + 1), cause: 2 * at, observation: "run", tool_call_metadata, content: output, extras },
      ]
    }),
  )

/**
 * `tool` is the name of every call, in a format that does not keep the model's own. `pack` makes a file of the text, and
 * `unpacked` names the format with the same runs as plain JSON.
 */
export const AGENT_RECORDS = {
  "claude-stream": { ending: "jsonl", turns: 80, text: claudeStream },
  "codex-exec": { ending: "jsonl", turns: 80, text: codexExec, tool: "command_execution" },
  inspect: { ending: "json", turns: 30, text: inspect },
  "inspect-eval": { ending: "eval", turns: 30, text: inspect, pack: inspectArchive, unpacked: "inspect" },
  "mini-swe-agent": { ending: "traj.json", turns: 30, text: miniSweAgent },
  "copilot-cli": { ending: "jsonl", turns: 80, text: copilotCli },
  "swe-agent": { ending: "traj", turns: 30, text: sweAgent },
  "gemini-cli": { ending: "jsonl", turns: 80, text: geminiCli },
  openhands: { ending: "json", turns: 30, text: openHands },
}
