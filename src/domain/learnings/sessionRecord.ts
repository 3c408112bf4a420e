import { Counter, entryOf } from "../base/maps.ts"
import { excerptOf } from "../base/secrets/excerpt.ts"
import { isArray, isObject, type JsonObject, valueAt } from "../base/values.ts"
import type { SessionEvent } from "./events.ts"
import { OUTCOME_AGENTS, durableEntry, OWN_RUN_MARK } from "./layout.ts"
import { closingAnswerIn, correctionsIn, failuresIn, fixesIn } from "./lessons.ts"
import { type Changes, diffOf, type Namer } from "./ownEdits.ts"
import { type SectionName, SECTIONS } from "./sections.ts"

/** Keeps a record far below the size that the evaluator reads. */
const MOST_ITEMS = 500

const listed = (name: SectionName, items: ReadonlyArray<string>): Array<string> => {
  const { heading, placeholder } = SECTIONS[name]
  const shown = items.length > 0 ? items.slice(0, MOST_ITEMS) : placeholder ? [placeholder] : []
  return shown.length === 0 ? [] : ["", heading, ...shown.map((item) => `- ${item}`)]
}

const toolLines = (events: ReadonlyArray<SessionEvent>): Array<string> => {
  const tools = new Map<string, Counter>()
  for (const event of events)
    if (event.kind === "tool") entryOf(tools, event.name, () => new Counter()).add(event.result)
  return Array.from(tools, ([name, counts]) => {
    const results = ["success", "failure", "denied", "skipped", "unknown"].filter((result) => counts.has(result))
    return `${name}: ${results.map((result) => `${counts.get(result)} ${result}`).join(", ")}`
  })
}

/** All that a record is made from. */
export interface SessionStory {
  readonly id: string
  /** The agent's name as traces have it, such as `claude-code`. */
  readonly agent: string
  readonly source: "hooks" | "imported"
  readonly started: number
  readonly reason: string
  readonly events: ReadonlyArray<SessionEvent>
  /** Some of the session, such as a subagent's work, is missing from its log. */
  readonly isPartial?: boolean
  readonly changes: Changes
  readonly nameOf: Namer
  readonly durable: ReadonlyArray<string>
}

const TITLES = new Map([
  ["claude-code", "Claude Code"],
  ["copilot", "Copilot"],
  ["copilot-cli", "Copilot"],
  ["codex", "Codex"],
])

/** The record of a session. None for one in which nothing happened, or that we started. */
export const recordOf = (story: SessionStory) => {
  const { id, agent, source, started, reason, events, changes, nameOf, durable } = story
  const textsOf = (kind: "prompt" | "start") => events.flatMap((event) => (event.kind === kind && event.text) || [])
  // The first prompt usually comes twice, with the start and by itself.
  const prompts = textsOf("prompt").length > 0 ? textsOf("prompt") : textsOf("start")
  const failures = failuresIn(events, nameOf)
  if (prompts.length + changes.size + failures.length === 0 || prompts[0]?.startsWith(OWN_RUN_MARK)) return undefined

  const ended = events.reduce((latest, { at }) => Math.max(latest, at), started)
  const [startedAt, endedAt] = [new Date(started).toISOString(), new Date(ended).toISOString()]
  const isUndated = source === "imported" && events.every(({ at }) => at === 0)
  const isDoc = (file: string) => durableEntry(file, durable) !== undefined
  const changed = [...changes.keys()].sort()
  const docs = changed.filter(isDoc)
  // A list that has to be cut keeps its docs, since the score rests on them.
  const kept = changed.length > MOST_ITEMS ? [...new Set([...docs, ...changed])].slice(0, MOST_ITEMS) : changed
  const files = kept.map((file) => excerptOf(file, 1000))
  const tools = toolLines(events)
  const agentsUpdated = docs.length > 0
  const description = [
    "# Markdown self-learning session",
    "",
    `- Session: ${started}`,
    `- Started: ${isUndated ? "unknown; the record is dated by the log's file" : startedAt}`,
    `- End reason: ${reason}`,
    `- Durable docs updated: ${agentsUpdated ? "yes" : "no"}`,
    ...(story.isPartial ? ["- Part of the log is missing, so these lists may lack entries"] : []),
    ...listed("prompts", prompts),
    ...listed("files", files),
    ...listed("tools", tools),
    ...listed("failures", failures),
    ...listed("corrections", correctionsIn(events, nameOf)),
    ...listed(
      "fixes",
      fixesIn(events, (path) => (changes.has(nameOf(path) ?? "") ? nameOf(path) : undefined)),
    ),
    ...listed("answer", closingAnswerIn(events)),
  ].join("\n")
  const outcome = {
    status: reason === "complete" ? "success" : ["error", "timeout"].includes(reason) ? "failure" : "partial",
    agent: OUTCOME_AGENTS.session,
    notes: excerptOf(prompts[0] ?? "Markdown session summary", 240),
    test_results: `reason=${reason}; agentsUpdated=${agentsUpdated}`,
    recorded_at: endedAt,
  }
  return {
    type: "reference",
    name: `${TITLES.get(agent) ?? agent} session ${startedAt}`,
    description,
    classification: "tactical",
    recorded_at: endedAt,
    files: files.slice(0, 25),
    tags: [agent, source, "self-learning", "markdown", "session"],
    ...(changes.size > 0 && { diff: diffOf(changes, isDoc) }),
    evidence: { date: startedAt, ...(files[0] !== undefined && { file: files[0] }) },
    metadata: {
      agentsUpdated,
      promptCount: prompts.length,
      toolCount: tools.length,
      sessionId: id,
      durableDocs: durable,
    },
    outcomes: [outcome],
  }
}

export type MadeRecord = NonNullable<ReturnType<typeof recordOf>>

/**
 * A session's newer record in the place of its stored one, whose other fields stay. If the user has asked for more since,
 * it is due for scoring and promotion again, and what came of it before moves to `earlier_outcomes`.
 */
export const renewed = (stored: JsonObject, record: MadeRecord): JsonObject => {
  const { semanticScore, ...metadata } = isObject(stored.metadata) ? stored.metadata : {}
  const listAt = (key: string) => (isArray(stored[key]) ? stored[key] : [])
  const later = listAt("outcomes").filter((outcome) => valueAt(outcome, "agent") !== OUTCOME_AGENTS.session)
  const hasGrown = metadata.promptCount !== record.metadata.promptCount
  return {
    ...stored,
    diff: undefined,
    ...record,
    metadata: { ...metadata, ...(!hasGrown && { semanticScore }), ...record.metadata },
    outcomes: [...record.outcomes, ...(hasGrown ? [] : later)],
    ...(hasGrown && later.length > 0 && { earlier_outcomes: [...listAt("earlier_outcomes"), ...later] }),
  }
}
