import { excerptOf } from "../base/secrets/excerpt.ts"
import { isTyped } from "../trace/logs/claude/rows.ts"
import type { SessionEvent } from "./events.ts"

const LONGEST = 400

/** What clients add to the user's words. */
const ADDED =
  /<(system[-_](?:reminder|instruction)|ide_\w+|current_datetime|local-command-caveat|command-message)>[^]*?<\/\1>/g
const NOT_THE_USERS =
  /^(?:Operation stopped by hook|Stop hook feedback:|Caveat: The messages below|Tool loaded\.$|<teammate-message)/
/** Commands that work the client, and ask nothing of the agent. */
const HOUSEKEEPING =
  /^\/(?:exit|quit|clear|compact|ide|model|effort|fast|resume|rename|login|logout|status|usage|cost|context|config|mcp|plugins?|permissions|hooks|agents|skills|help|doctor|export|copy|theme|tasks|add-dir|terminal-setup)(?: |$)/

/** Whether a message is Codex's question to its own reviewer of approvals, whose log is nobody's session. */
export const asksForApproval = (message: string): boolean =>
  message.startsWith("The following is the Codex agent history ")

/** A message without what its client added. */
export const ownWords = (message: string): string => message.slice(0, 50_000).replace(ADDED, "").trim()

const tagged = (text: string, tag: string) => new RegExp(`<${tag}>([^]*?)</${tag}>`).exec(text)?.[1]

const INTERRUPTED = "[Request interrupted by user"

/** What a message in the user's name asks of the agent, unmasked. Nothing, if it is the client's own. */
export const requestIn = (message: string): string | undefined => {
  const said = ownWords(message)
  if (said.startsWith(INTERRUPTED) || asksForApproval(said)) return undefined
  const [command, script] = said.startsWith("<") ? [tagged(said, "command-name"), tagged(said, "bash-input")] : []
  const text = command ? `${command} ${tagged(said, "command-args") ?? ""}` : script ? `! ${script}` : said
  return text === "" || !isTyped({}, text) || NOT_THE_USERS.test(text) || HOUSEKEEPING.test(text) ? undefined : text
}

/** What the user did, given a message in the user's name. */
export const promptEvents = (message: string, at: number): Array<SessionEvent> => {
  const text = requestIn(message)
  if (text !== undefined) return [{ kind: "prompt", at, text: excerptOf(text, LONGEST) }]
  return ownWords(message).startsWith(INTERRUPTED) ? [{ kind: "interrupt", at }] : []
}

/** What the agent said when it handed back to the user. */
export const answerEvent = (message: string, at: number): SessionEvent => ({
  kind: "answer",
  at,
  text: excerptOf(message, 1500),
})
