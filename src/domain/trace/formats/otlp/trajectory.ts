// Writes the spans of one trace as a run.
import { Counter, entryOf } from "../../../base/maps.ts"
import type { JsonObject } from "../../../base/values.ts"
import type { Needs } from "../../fold.ts"
import type { Recorded, TraceFile } from "../../format.ts"
import { spelledOut } from "../../logs/sessionLog.ts"
import { argumentsOf, Conversation, type DraftCall, type DraftStep, addResult, resultOf } from "../Conversation.ts"
import type { Message } from "../messages/Message.ts"
import { lacks, noteLackOfTask } from "../unrecorded.ts"
import type { ModelWork, Span, ToolWork } from "./span.ts"
import { strangeTools } from "./strangers.ts"
import { type Node, workOf } from "./tree.ts"

/** What OpenInference writes in place of a value that it is told to hide. */
const HIDDEN = "__REDACTED__"

/** Whether arguments that were read as plain text are the start of an object, as a limit on a value's length leaves them. */
const isCut = (given: unknown, read: JsonObject): boolean =>
  typeof given === "string" && read.input === given && /^\s*\{\s*(?:"|'.*[^}\s]\s*$)/s.test(given)

/** The span of an agent that was set to work. A span that only records a user's turn may need no model. */
const isNamedAgent = ({ work }: Pick<Span, "work">): boolean =>
  work?.kind === "agent" && work.certain && work.prompt === undefined

class Agent extends Conversation {
  name: string | undefined
  readonly subagents: Array<{ readonly id: string; readonly agent: Agent }> = []
  /** How often each message has stood in one input. A user may well say the same thing twice. */
  readonly heard = { system: new Counter(), user: new Counter(), tool: new Counter() }
  /** The calls that last asked for each tool, until a span runs them. */
  readonly unrun = new Map<string, Array<DraftCall>>()
  asked: Array<DraftCall> = []
  /** The calls that a span ran, or after which the model went on. Each had some output. */
  readonly ended: Array<DraftCall> = []
  /** The number of steps when a result last came. Answers after it may be parts of one. */
  answeredAt = 0
  hasThought = false
  /** The latest model step, if its answer was not captured. */
  silent: DraftStep | undefined
  /** The latest answer that made calls and does not list them: when it ended, and how many tools have run since. */
  unlisted: { readonly end: number; ran: number } | undefined

  get root(): JsonObject {
    const model_name = this.steps.find((step) => step.model_name !== undefined)?.model_name
    const subagents = this.subagents.map(({ id, agent }) => ({ ...agent.root, trajectory_id: id, steps: agent.steps }))
    return {
      schema_version: "ATIF-v1.7",
      agent: { name: this.name ?? "unknown", version: "unknown", model_name },
      ...(subagents.length > 0 && { subagent_trajectories: subagents }),
    }
  }
}

class Trace {
  readonly main = new Agent()
  cost: number | undefined
  readonly gaps = new Set<keyof typeof GAPS>()
  private readonly agents = new Map<Node | undefined, Agent>([[undefined, this.main]])
  private readonly byId = new Map<string | undefined, DraftCall>()
  private readonly ranBy = new Map<DraftCall, Node>()
  private readonly callOf = new Map<Node | undefined, DraftCall>()
  private readonly hasToolSpans: boolean
  private readonly hasAgentSpan: boolean
  /** How many of the calls that models asked for have no span. */
  private unrunCount = 0
  private readonly failed = new Map<string | undefined, boolean>()

  private readonly needs: Needs

  constructor(spans: ReadonlyMap<string, Span>, needs: Needs) {
    this.needs = spelledOut(needs)
    const [nodes, all] = [workOf(spans), [...spans.values()]]
    for (const { parent, parentFailed } of all)
      if (parentFailed !== undefined) this.failed.set(parent, parentFailed || this.failed.get(parent) === true)
    this.hasToolSpans = nodes.some(({ work }) => work.kind === "tool")
    this.hasAgentSpan = nodes.some(isNamedAgent)
    for (const node of nodes) {
      const { work } = node
      const agent = this.agentOf(node.owner)
      if (work.kind === "model") this.think(agent, node.span, work)
      else if (work.kind === "tool") this.act(agent, node, work)
      else {
        agent.name ??= work.name
        if (work.prompt !== undefined) agent.say("user", work.prompt).timestamp = this.timeOf(node.span)
      }
    }
    for (const agent of this.agents.values()) this.settle(agent, 0)
    if (this.needs.output)
      for (const { ended } of this.agents.values())
        for (const { step, result } of ended) if (result?.content === undefined) lacks(step, "output")
    // A call that a model asked for is known, whichever span ran it.
    const isUnseen = !nodes.some(({ work }) => work.kind === "model") && all.some(({ seems }) => seems === "model")
    if (isUnseen || strangeTools(spans) > this.unrunCount) this.gaps.add("trace.unknown_span")
  }

  private timeOf({ start }: Span): string | undefined {
    return this.needs.timestamp && start > 0 && start < 2 ** 64 ? new Date(start / 1e6).toISOString() : undefined
  }

  private argumentsOf(given: unknown): JsonObject {
    if (!this.needs.arguments) return {}
    const read = argumentsOf(given)
    if (given === HIDDEN) this.gaps.add("trace.no_content")
    else if (isCut(given, read)) this.gaps.add("trace.cut")
    return read
  }

  private agentOf(owner: Node | undefined): Agent {
    return entryOf(this.agents, owner, () => {
      const { above, span } = owner!
      const [parent, agent] = [this.agentOf(above?.owner), new Agent()]
      parent.subagents.push({ id: span.id, agent })
      const call = this.callOf.get(above)
      const result = call ? resultOf(call) : addResult(parent.say("system", ""), {})
      ;(result.subagent_trajectory_ref ??= []).push({ trajectory_id: span.id })
      return agent
    })
  }

  /** A call that was refused, or left to the client, has no span. So an answer's calls are known only if enough ran. */
  private settle(agent: Agent, results: number): void {
    if (this.hasToolSpans && agent.unlisted && agent.unlisted.ran < Math.max(1, results))
      this.gaps.add("trace.no_content")
    agent.unlisted = undefined
  }

  /** Gives the number of results that are new. */
  private hear(agent: Agent, span: Span, messages: ReadonlyArray<Message>): number {
    const counts = { system: new Counter(), user: new Counter(), tool: new Counter() }
    let results = 0
    for (const { role, text, answers, failed } of messages) {
      if (role === "assistant") continue
      const key = role === "tool" ? (answers ?? "") : text
      counts[role].add(key)
      if (counts[role].get(key)! <= (agent.heard[role].get(key) ?? 0)) continue
      agent.heard[role].add(key)
      if (role !== "tool") agent.say(role, text).timestamp = this.timeOf(span)
      else {
        const call = this.byId.get(answers) ?? agent.asked.shift()
        agent.answeredAt = agent.steps.length
        results++
        if (call !== undefined) {
          resultOf(call).content ??= text
          if (failed !== undefined) resultOf(call).extra ??= { tool_result_is_error: failed }
        } else if (agent.hasThought && !this.hasToolSpans) this.gaps.add("trace.unasked")
      }
    }
    return results
  }

  private think(agent: Agent, span: Span, work: ModelWork): void {
    const { input, output, model, metrics, hidesCall, isWordless } = work
    for (const call of agent.asked) agent.ended.push(call)
    // An agent's first input may hold earlier turns. If it ends in a result, this turn began before it.
    if (
      this.hasAgentSpan &&
      this.unrunCount + this.ranBy.size === 0 &&
      !agent.hasThought &&
      input.at(-1)?.role === "tool"
    )
      this.gaps.add("trace.unasked")
    const results = this.hear(agent, span, input)
    const answers = output.filter(({ role }) => role !== "tool")
    const isUnlisted = hidesCall && answers.every(({ calls }) => calls.length === 0)
    // Spans that overlap may be two records of one answer.
    if (results > 0 || (isUnlisted && span.start >= (agent.unlisted?.end ?? 0))) this.settle(agent, results)
    if (isUnlisted) agent.unlisted ??= { end: span.end, ran: 0 }
    const all = (field: "text" | "reasoning") => answers.flatMap((message) => message[field] || []).join("\n")
    const step = agent.say("agent", all("text"))
    Object.assign(step, { timestamp: this.timeOf(span), model_name: model, metrics })
    step.reasoning_content = all("reasoning") || undefined
    agent.silent = output.length === 0 ? step : undefined
    if ((output.length === 0 || isWordless) && !span.failed) lacks(step, "message")
    // A tool that the provider runs has no span, and only the answer tells of it.
    if (output.length === 0 && !span.failed && !(isWordless && this.hasToolSpans)) this.gaps.add("trace.no_content")
    if (answers.some(({ text }) => text === HIDDEN)) this.gaps.add("trace.no_content")
    if (isUnlisted && output.length > 0 && !this.hasToolSpans) this.gaps.add("trace.shape")
    if (answers.some(({ unknown }) => unknown !== undefined)) this.gaps.add("trace.shape")
    this.cost = typeof metrics?.cost_usd === "number" ? (this.cost ?? 0) + metrics.cost_usd : this.cost
    agent.hasThought = true
    agent.asked = []
    for (const { id, name, arguments: args } of answers.flatMap(({ calls }) => calls)) {
      if (name === undefined) {
        this.gaps.add("trace.shape")
        continue
      }
      const call = agent.call(step, id, name, this.argumentsOf(args))
      if (id !== undefined) this.byId.set(id, call)
      agent.asked.push(call)
      this.unrunCount++
      if ((agent.unrun.get(name)?.[0]?.step.step_id ?? 0) > agent.answeredAt) agent.unrun.get(name)!.push(call)
      else agent.unrun.set(name, [call])
    }
    const own = output.filter(({ role }) => role === "tool")
    if (own.length > 0) this.hear(agent, span, own)
  }

  /** The call that a tool span runs, if it is known already. */
  private match(agent: Agent, node: Node, id: string | undefined, name: string): DraftCall | undefined {
    const known = this.byId.get(id)
    const earlier = known && this.ranBy.get(known)
    if (known?.call.function_name === name) {
      // With no model span between them, two runs of one id that follow each other are two calls.
      if (earlier === undefined || known.step.llm_call_count !== 0 || node.span.start < earlier.span.end) return known
    }
    const around = node.above?.work
    if (around?.kind === "tool" && around.name === name && (id === undefined || around.id === undefined)) {
      return this.callOf.get(node.above)
    }
    return agent.unrun.get(name)?.find((call) => !this.ranBy.has(call))
  }

  private act(agent: Agent, node: Node, { id, name, arguments: args, result: content, isPartial }: ToolWork): void {
    if (name === undefined) return void this.gaps.add("trace.shape")
    if (agent.unlisted) agent.unlisted.ran++
    let call = this.match(agent, node, id, name)
    if (call !== undefined && !this.ranBy.has(call)) this.unrunCount--
    if (call === undefined) {
      const step =
        agent.silent ?? Object.assign(agent.say("agent", ""), { timestamp: this.timeOf(node.span), llm_call_count: 0 })
      call = agent.call(step, id, name, this.argumentsOf(args))
      if (args === undefined || isPartial) this.gaps.add("trace.no_content")
    }
    if (id !== undefined) this.byId.set(id, call)
    this.ranBy.set(call, node)
    this.callOf.set(node, call)
    agent.ended.push(call)
    const result = resultOf(call)
    if (content === HIDDEN) this.gaps.add("trace.no_content")
    if (content !== undefined) result.content = content
    agent.answeredAt = agent.steps.length
    const failed = node.span.failed || (this.failed.get(node.span.id) ?? node.span.failed)
    if (failed !== undefined) result.extra = { tool_result_is_error: failed }
  }
}

const GAPS = {
  "trace.missing_spans": [
    "Some spans have a parent that is not in the input, so calls may be missing too.",
    "Export the whole trace, and pass all of its files together.",
  ],
  "trace.cut": [
    "A span has dropped attributes, or arguments that break off, so calls or their arguments are unknown.",
    "Raise OTEL_ATTRIBUTE_COUNT_LIMIT and OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT, or the exporter's own limits.",
  ],
  "trace.no_content": [
    "The spans were recorded without their content, so calls or their arguments are unknown.",
    "Turn on the instrumentation's capture of messages and tool arguments.",
  ],
  "trace.shape": [
    "A call has no name, or an answer has an unknown shape, so calls may be hidden.",
    "Repair the instrumentation.",
  ],
  "trace.unknown_span": [
    "A span of a tool or a model follows a convention that is not read, so calls may be hidden.",
    "Record the spans as OpenTelemetry GenAI or OpenInference.",
  ],
  "trace.unasked": [
    "A model was given the result of a call that no span shows.",
    "Export the whole trace, with its content.",
  ],
} as const

/** Starts no run, and gives false, for a trace in which no agent, model or tool was called. */
export const writeTrace = (
  id: string,
  spans: ReadonlyMap<string, Span>,
  file: TraceFile,
  key: string,
  label: string,
  recorded?: Recorded,
): boolean => {
  const all = [...spans.values()]
  const showsWork = all.some(({ work, seems }) => seems !== undefined || (work !== undefined && work.kind !== "agent"))
  // What was scored or started is a run, also when it crashed before its first step or its spans are lost.
  if (!showsWork && !all.some(isNamedAgent) && Object.keys(recorded?.rewards ?? {}).length === 0) return false
  const { gaps, main, cost } = new Trace(spans, file.needs)
  if (all.some(({ parent }) => parent !== undefined && !spans.has(parent))) gaps.add("trace.missing_spans")
  if (all.some(({ droppedSome }) => droppedSome)) gaps.add("trace.cut")
  // An agent span that only wraps another is no agent of its own.
  let agent = main
  while (agent.subagents.length === 1 && agent.steps.length === 1 && agent.steps[0]?.source === "system") {
    agent = agent.subagents[0]!.agent
  }
  const run = file.run(key)
  if (!showsWork) run.ledger.stepless({ file: file.path })
  for (const gap of gaps) run.ledger.missing(gap, GAPS[gap][0], GAPS[gap][1], { file: file.path })
  noteLackOfTask(agent.steps)
  for (const step of agent.steps) run.step(step)
  const session_id = all.find(({ session }) => session !== undefined)?.session
  run.end({ ...agent.root, session_id, trajectory_id: id }, label, undefined, { ...recorded, cost_usd: cost })
  return true
}
