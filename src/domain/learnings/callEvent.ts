import { excerptOf, startOfMasked } from "../base/secrets/excerpt.ts"
import type { Command } from "../syntax/shell/Command.ts"
import { markWildcards, shown } from "../syntax/shell/marks.ts"
import { resolvePath } from "../syntax/shell/paths.ts"
import { decodedArguments, fieldsOf, shellTextOf, toolOf } from "../trace/actions/calls.ts"
import { innerCalls } from "../trace/actions/innerCalls.ts"
import { localActions } from "../trace/actions/local.ts"
import { actionsOf } from "../trace/actions/Sessions.ts"
import type { Session } from "../trace/actions/Session.ts"
import { TOOLS } from "../trace/actions/tools.ts"
import type { Call } from "../trace/step.ts"
import { codeEditsOf, editsOf, mayEditMore } from "./callEdits.ts"
import { complaintIn, errorIn, showsFailure } from "../trace/errorLines.ts"
import type { ToolEvent } from "./events.ts"
import { withoutLoneWords } from "./loneWords.ts"
import { ownWords } from "./prompts.ts"

const LONGEST_SUBJECT = 160
const LONGEST_SCRIPT = 8000

/** How Claude Code, Copilot and Gemini CLI say that the user refused a call. The group is what the user said. */
const REFUSED =
  /^(?:The user (?:doesn't want to (?:proceed|take this action)|rejected this tool call)|Permission for this tool use was denied|\[Operation Cancelled\] Reason: |(?:Exit code \d+\n)?\[Request interrupted by user)(?:[^]*?(?:[Tt]he user said|reason for the rejection|User feedback):([^]*))?/
const NOT_THE_USERS = /^\s*The user wants to clarify these questions[^]*|Note: The user's next message may contain[^]*/
/** How they say that a rule or a hook did, or that nobody was there to allow it. */
const DENIED =
  /^(?:Permission (?:to (?:use|run) [^]{0,2000}denied|denied because|for this action was denied)|Hook PreToolUse:\S+ denied this tool|Tool permission request failed|Claude requested permissions? to|This (?:Bash )?command (?:contains multiple operations\. The following parts? )?requires? approval|Command contains [^\n]{1,100}$|[^\n]{1,1000} was blocked\. For security, Claude Code )/
/** Claude Code drops the other calls of a response when one fails. */
const DROPPED = /^<tool_use_error>(?:Sibling tool call errored|Cancelled: parallel tool call)/

/** Whether an error only says that the call was not made. */
export const wasNotMade = (output: string): boolean => [DROPPED, REFUSED, DENIED].some((notice) => notice.test(output))

/** These set the scene for a script's work, or trim its output. */
const ASIDE = /^(?:cd|pushd|popd|echo|printf|pwd|export|set|source|sleep|true|:|head|tail|tee|wc)$/

/** Codex's stream shows each script inside the `bash -lc` that ran it. */
const isShell = ({ words, wrapper }: Command) => !wrapper && /^(?:ba|z)?sh -l?c$/.test(words.slice(0, 2).join(" "))

const workOf = (commands: ReadonlyArray<Command>): Array<Command> =>
  commands.filter(
    (one) => one.words.length > 0 && (one.wrapper ? isShell(one.wrapper) : !isShell(one)) && !ASIDE.test(one.words[0]!),
  )

/** A bare `cat` only hands on a text, such as a commit's message. */
const isQuoting = ({ words }: Command) => words.join(" ") === "cat"

/** Whether both the exit code and the errors of a command may be lost in what follows it. */
const isFiltered = (script: string, work: ReadonlyArray<Command>) =>
  /\|\| *(?:true|:|echo)/.test(script) ||
  work.some((one) => !isQuoting(one) && one.feeds.flat().some((fed) => work.includes(fed)))

/** Output that is only counted, or goes to a file that is not printed, with no word of its exit code. */
const OUT_OF_SIGHT = /\| *wc\b|> *\S+ 2>&1 *[;\n](?![^]*(?:\$\?|\b(?:cat|tail|head)\b))/

/** For a script that loses its work's exit code: the output shows an error or such a code, or it is not all there. */
const mayHaveFailed = (script: string, output: string): boolean => {
  const head = /\| *head\b(?: +-(?:n *)?(\d+))?/.exec(script)
  return (
    OUT_OF_SIGHT.test(script) ||
    (head !== null && output.trimEnd().split("\n").length >= Number(head[1] ?? 10) - 1) ||
    showsFailure(script, output)
  )
}

/**
 * A command's words, masked as a line, since a secret may be known only by the option before it. `[id]` reads the same
 * whether or not it was quoted, which is often what mended the command.
 */
const wordsToCompare = ({ words }: Command): Array<string> =>
  startOfMasked(shown(markWildcards(withoutLoneWords(shown(words.join(" "))))).trim(), 300).split(" ")

const worktreeAddedBy = ({ words, folder }: Command) => {
  if (words.slice(0, 3).join(" ") !== "git worktree add") return []
  const path = words.find((word, at) => at > 2 && !word.startsWith("-") && !/^(?:-[bB]|--reason)$/.test(words[at - 1]!))
  return path === undefined ? [] : [{ path: resolvePath(folder, path), from: folder }]
}

/** How a call ended, as far as its client says. */
export interface Ending {
  readonly result: ToolEvent["result"]
  readonly output: string
}

const settled = ({ result, output }: Ending, isScript: boolean): Pick<ToolEvent, "result" | "text" | "objection"> => {
  if (result === "success" || result === "unknown") return { result }
  if (DROPPED.test(output)) return { result: "skipped" }
  const refusal = REFUSED.exec(output)
  if (refusal)
    return { result: "denied", objection: excerptOf(ownWords(refusal[1] ?? "").replace(NOT_THE_USERS, ""), 400) }
  return { result: DENIED.test(output) ? "denied" : result, text: isScript ? errorIn(output) : complaintIn(output) }
}

/** The shell text of a call, or that of the calls which its code makes. */
const scriptOf = (call: Pick<Call, "name" | "arguments">): string | undefined => {
  const scripts = [call, ...innerCalls(call)].flatMap((one) => {
    const fields = fieldsOf(decodedArguments(one.arguments))
    return shellTextOf(toolOf(one.name ?? "", fields), fields)?.script ?? []
  })
  return scripts.length > 0 ? scripts.join("\n") : undefined
}

/** Reads a call when it is made, since `session` follows the shell. The function gives its event once it has ended. */
export const callEvent = (call: Pick<Call, "name" | "arguments">, session: Session) => {
  const fields = fieldsOf(decodedArguments(call.arguments))
  const parts = actionsOf(call, session)
  const actions = parts.flatMap((part) => part.actions)
  const script = scriptOf(call)
  const commands = actions.flatMap(({ command }) => command ?? [])
  const work = workOf(commands)
  const worktrees = work.flatMap(worktreeAddedBy)
  const subject = script === undefined ? shown(actions[0]?.touches[0]?.target ?? "") : withoutLoneWords(script).trim()

  return (ending: Ending | undefined): ToolEvent => {
    const outcome = ending ? settled(ending, script !== undefined) : ({ result: "unknown" } as const)
    const isDone = ending !== undefined && (ending.result === "success" || ending.result === "unknown")
    const hasRun = isDone || (outcome.result === "failure" && script !== undefined)
    // Of a script that failed, only the first command is sure to have done its work, and only if it is not the last.
    const local = localActions(actions)
    const done = isDone ? local : hasRun && work.length > 1 ? local.filter(({ command }) => command === work[0]) : []
    const edits = [...editsOf(call.name, fields, done), ...(isDone ? codeEditsOf(parts) : [])]
    const hidesItsCode = commands.at(-1) !== work[0] && !/^[^|;\n]*$/.test(script ?? "")
    return {
      kind: "tool",
      // Masking takes a fresh process longer than all else, and a plain read has nothing to mask.
      name: TOOLS.has(call.name) ? call.name : excerptOf(call.name, 120),
      ...outcome,
      ...(subject !== "" && {
        subject:
          script !== undefined
            ? startOfMasked(subject, LONGEST_SUBJECT)
            : isDone && !subject.includes("://")
              ? subject.slice(0, 1000)
              : excerptOf(subject, 1000),
      }),
      ...(script !== undefined &&
        script.length > LONGEST_SUBJECT && { script: startOfMasked(subject, LONGEST_SCRIPT) }),
      ...(work.length > 0 && {
        commands: work.slice(0, 8).map(wordsToCompare),
        ranIn: work[0]!.folder,
      }),
      ...(hasRun && worktrees.length > 0 && { worktrees }),
      ...(script?.includes("<<") && work.some((one) => one.input !== undefined && !isQuoting(one)) && { isFed: true }),
      ...(outcome.result === "success" &&
        hidesItsCode &&
        mayHaveFailed(script ?? "", ending!.output) && { isDoubtful: true }),
      ...(isFiltered(script ?? "", work) && { isFiltered: true }),
      ...(edits.length > 0 && { edits }),
      ...(hasRun && mayEditMore(parts, !isDone) && { mayEditMore: true }),
    }
  }
}
