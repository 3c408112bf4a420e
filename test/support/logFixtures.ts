export const jsonl = (rows) =>
  rows
    .flat()
    .map((row) => `${typeof row === "string" ? row : JSON.stringify(row)}\n`)
    .join("")

export const uuid = (n) => `00000000-0000-4000-8000-${String(n).padStart(12, "0")}`

/** Rows of a Claude Code session. Each call makes rows with new ids. */
let serial = 0
const row = (type, more) => ({
  parentUuid: null,
  type,
  uuid: `row-${++serial}`,
  timestamp: new Date(1.8e12 + serial * 1000).toISOString(),
  ...more,
})
export const claude = {
  row,
  user: (content, more = {}) => row("user", { message: { role: "user", content }, ...more }),
  reply: (content, message = {}) =>
    row("assistant", { message: { id: `msg-${serial}`, model: "opus", content, ...message } }),
  use: (name, id = name, input = {}) => ({ type: "tool_use", id, name, input }),
  result: (id, content = "ok", block = {}, more = {}) =>
    claude.user([{ type: "tool_result", tool_use_id: id, content, ...block }], more),
  work: (name, input = {}, block = {}) => [
    claude.reply([claude.use(name, name, input)]),
    claude.result(name, "ok", block),
  ],
  delegate: (agentId) => [
    claude.reply([claude.use("Agent", `to-${agentId}`)]),
    claude.result(`to-${agentId}`, "done", {}, { toolUseResult: { agentId } }),
  ],
  of: (sessionId, rows, more = {}) =>
    rows.flat().map((own) => ({ ...own, sessionId, cwd: "/home/me/shop", version: "2.1.0", ...more })),
  /** Without it, a log that does not end in an answer stops inside a turn. */
  turnEnd: { type: "system", subtype: "turn_duration" },
  log: (sessionId, rows, more = {}) => jsonl(claude.of(sessionId, [...rows, claude.turnEnd], more)),
  agentLog: (sessionId, rows) => claude.log(sessionId, rows, { isSidechain: true }),
}

const envelope = (type, payload) => ({ timestamp: "2026-03-14T12:00:00.000Z", type, payload })
const usage = (n) => ({ input_tokens: n, cached_input_tokens: 0, output_tokens: n / 10 })
/** Rows of a Codex rollout. */
export const codex = {
  envelope,
  meta: (id, more = {}) => envelope("session_meta", { id, cwd: "C:\\code\\shop", cli_version: "0.146.0", ...more }),
  turn: (turn_id) => envelope("turn_context", { turn_id, model: "gpt", effort: "high" }),
  item: (type, more) => envelope("response_item", { type, ...more }),
  say: (role, text) => codex.item("message", { role, content: [{ type: "input_text", text }] }),
  work: (name, output = "ok", args = {}, call_id = name) => [
    codex.item("function_call", { name, call_id, arguments: JSON.stringify(args) }),
    codex.item("function_call_output", { call_id, output }),
  ],
  spawn: (agent_id) => codex.work("spawn_agent", JSON.stringify({ agent_id }), {}, `to-${agent_id}`),
  count: (last, total) =>
    envelope("event_msg", {
      type: "token_count",
      info: { last_token_usage: usage(last), total_token_usage: usage(total) },
    }),
  childOf: (parent_thread_id) => ({ source: { subagent: { thread_spawn: { parent_thread_id } } } }),
}

/** A zstd frame, since Node 20 cannot make one. Each block is a text as it is, or a number of spaces. */
export const zstdFrame = (blocks, windowBits = 17) =>
  Buffer.concat([
    Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, (windowBits - 10) << 3),
    ...blocks.flatMap((block, index) => {
      const [size, kind, bytes] = typeof block === "number" ? [block, 1, " "] : [Buffer.byteLength(block), 0, block]
      const header = Buffer.alloc(3)
      header.writeUIntLE((size << 3) | (kind << 1) | Number(index === blocks.length - 1), 0, 3)
      return [header, Buffer.from(bytes)]
    }),
  ])
