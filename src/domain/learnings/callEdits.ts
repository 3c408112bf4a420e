import { startOfMasked } from "../base/secrets/excerpt.ts"
import { maskSecrets } from "../base/secrets/mask.ts"
import { MASK } from "../base/secrets/spans.ts"
import { isArray, isObject, type JsonObject } from "../base/values.ts"
import type { Command } from "../syntax/shell/Command.ts"
import { commandHead, commandText } from "../syntax/shell/commandWords.ts"
import { hasMarks, shown } from "../syntax/shell/marks.ts"
import { resolvePath } from "../syntax/shell/paths.ts"
import type { Action, Actions } from "../trace/actions/Action.ts"
import { listed, stringsAt, toolOf } from "../trace/actions/calls.ts"
import { changesIn } from "../syntax/patches.ts"
import { PROGRAMS } from "../trace/actions/programs.ts"
import { writesIn } from "../syntax/codeWrites.ts"
import type { Edit } from "./events.ts"
import { withoutLoneWords } from "./loneWords.ts"

const LONGEST_DIFF = 2000
const COMPARED = 20_000
/** Files whose whole point is to hold secrets. */
const PRIVATE =
  /(?:^|\/)(?:\.env\.[^/]*|\.(?:envrc|npmrc|netrc|pypirc|pgpass)|[^/]*\.(?:env|pem|key)|id_\w+|\.?[\w-]{0,64}(?:secret|passw(?:or)?d|credential|token)s?(?:\.txt)?|secrets\/[\w-]+(?:\.txt)?)$/

/** What is kept of a change to a file, whose parts are masked. Side by side, they may show one more secret. */
const keptDiff = (path: string, diff: string): string =>
  PRIVATE.test(path) ? "" : maskSecrets(startOfMasked(diff.trim(), LONGEST_DIFF, "keep lines"))

/** These put work that is already in git into the working tree. */
const BRINGS_IN =
  /^(?:git (?:checkout|switch|restore|reset|pull|merge|rebase|cherry-pick|revert|stash|am|bisect|worktree|submodule|clone|clean)|gh (?:pr|repo))$/
const WRITES_WHOLE = /^(?:cp|mv|git mv|touch)$/
const LEAVES_CONTENT = /^(?:mkdir|rmdir|chmod|chown|chgrp)$/

const headOf = (command: Command | undefined) => (command ? commandHead(command.words) : "")
const bringsIn = ({ command }: Action) => BRINGS_IN.test(headOf(command))

const linesOf = (text: string) =>
  text === "" ? [] : maskSecrets(text.slice(0, COMPARED)).replace(/\n$/, "").split("\n")

/** Without the name before it, masking cannot tell a password from any other word. */
const BARE_VALUE = /^\s*\S+\s*$/
const BARE_WORD = /^\s*[^\s(){}[\]<>;]{4,}\s*$/

const SETTINGS = /\.(?:ya?ml|json|xml|config|plist|tf)$/i
const PAIR_NAME = /(?:name|key)["']? ?[ :=>]/i
const PAIR_VALUE = /^([\s-]*(?:["']?(?:Parameter)?value["']? *[:=] *|<(?:value|string)>))(?![\s$[{]|\d{1,6}\W*$).+/i
const MIXED_VALUE = /^( *[\w.-]+: +["']?)(?=\S*[\d=])(?=\S*[a-z])[\w!@#%^&*+=/]{8,}(?=["']?\s*$)/i

/**
 * The lines of a piece of a file. In settings, what makes a value a secret may stand above the piece: the name of a
 * pair, or `kind: Secret`.
 */
const withoutSettings = (path: string, lines: ReadonlyArray<string>) =>
  lines.map((line, at) => {
    if (!SETTINGS.test(path)) return line
    const isNamed = PAIR_NAME.test(lines[at - 1] ?? "")
    return (isNamed ? line : line.replace(PAIR_VALUE, `$1${MASK}`)).replace(MIXED_VALUE, `$1${MASK}`)
  })

const linesOfPiece = (path: string) => (text: string) => withoutSettings(path, linesOf(text))

/** What is kept of git's account of a change, which shows as little around it as an edit does. */
export const keptHunks = (path: string, diff: string): string => {
  const marked = linesOf(diff)
  const lines = withoutSettings(
    path,
    marked.map((line) => line.slice(1)),
  )
  if (lines.length > 0 && lines.length <= 2 && lines.every((line) => BARE_WORD.test(line)))
    return keptDiff(path, "(one word written)")
  return keptDiff(path, lines.map((line, at) => marked[at]!.charAt(0) + line).join("\n"))
}

/** One text in the place of another, without the lines that both start and end with. */
const replacing = (old: string, text: string, read = linesOf): string => {
  if (BARE_VALUE.test(old) && BARE_VALUE.test(text)) return "(one word replaced)"
  if (old === "" && BARE_WORD.test(text)) return "(one word written)"
  const [before, after] = [read(old), read(text)]
  while (before.length > 0 && before[0] === after[0]) for (const lines of [before, after]) lines.shift()
  while (before.length > 0 && before.at(-1) === after.at(-1)) for (const lines of [before, after]) lines.pop()
  return [...before.map((line) => `-${line}`), ...after.map((line) => `+${line}`)].join("\n")
}

const byTool = (name: string, fields: JsonObject, path: string): Pick<Edit, "how" | "diff"> => {
  const { text, replaces, patch = "" } = toolOf(name, fields) ?? {}
  const patched = listed(patch).flatMap((key) => changesIn(fields[key]))
  const change = patched.find((one) => one.kind === "write" && path.endsWith(one.path.replace(/^(?:\.*\/)+/, "")))
  if (change) return { how: "change", diff: replacing("", change.text, linesOfPiece(path)) }
  const parts = (isArray(fields.edits) ? fields.edits.filter(isObject) : [fields]).map(
    (part) => [stringsAt(part, replaces).join("\n"), stringsAt(part, text).join("\n")] as const,
  )
  const isWhole = fields.content !== undefined || fields.file_text !== undefined
  const read = isWhole ? linesOf : linesOfPiece(path)
  return { how: isWhole ? "replace" : "change", diff: parts.map((part) => replacing(...part, read)).join("\n") }
}

const byCommand = ({ words, written, input, redirections }: Command): Pick<Edit, "how" | "diff"> => ({
  how:
    WRITES_WHOLE.test(commandHead(words)) || redirections.some(({ operator }) => operator === ">")
      ? "replace"
      : "change",
  diff: [`$ ${withoutLoneWords(shown(commandText(written)))}`, replacing("", shown(input ?? ""))].join("\n"),
})

/** The files whose content these actions of a call surely changed, each with what it did. */
export const editsOf = (name: string, fields: JsonObject, actions: ReadonlyArray<Action>): Array<Edit> =>
  actions.flatMap((action) => {
    const { command, touches, doubt } = action
    // A wrapper has the touches of the command inside it too.
    const wraps = command !== undefined && actions.some((other) => other.command?.wrapper === command)
    if (doubt !== undefined || wraps || LEAVES_CONTENT.test(headOf(command))) return []
    return touches.flatMap(({ kind, target: path, below, doubt, orElse }): Edit | [] => {
      if ((kind !== "write" && kind !== "delete") || (doubt ?? orElse) !== undefined) return []
      if (bringsIn(action)) return { path, how: "restore" }
      if (kind === "delete") return { path, how: "delete" }
      if (below !== undefined && !/[^/]\.\w+$/.test(path)) return []
      const { how, diff = "" } = command ? byCommand(command) : byTool(name, fields, path)
      return { path, how, diff: keptDiff(path, diff) }
    })
  })

/** The files that a call's code in another language writes by name. The code stands for the change. */
export const codeEditsOf = (parts: ReadonlyArray<Actions>): Array<Edit> =>
  parts
    .flatMap(({ gaps }) => gaps)
    .flatMap(({ cause, text, folder }) => {
      if (cause !== "other_language" || folder === undefined) return []
      const writes = writesIn(text)
      const isShown = writes.length > 0 && !writes.some(({ path }) => PRIVATE.test(path))
      const diff = isShown ? `(written by this code)\n${withoutLoneWords(shown(text).trim())}` : ""
      return writes.map(({ path, isWhole }): Edit => ({
        path: resolvePath(folder, path),
        how: isWhole ? "replace" : "change",
        diff: keptDiff(path, diff),
      }))
    })

const isOpaque = ({ command, touches, doubt }: Action) =>
  doubt !== undefined ||
  (command !== undefined &&
    command.words.length > 0 &&
    command.words[0] !== "git" &&
    !PROGRAMS.has(command.words[0]!)) ||
  touches.some(
    ({ kind, target, ...touch }) =>
      (kind === "write" || kind === "delete") && (hasMarks(target) || (touch.doubt ?? touch.below ?? touch.orElse)),
  )

/** Whether a call may have written files that it does not name. What git brings in is never the call's own work. */
export const mayEditMore = (parts: ReadonlyArray<Actions>, hasFailed: boolean): boolean => {
  const actions = parts.flatMap((part) => part.actions)
  return (
    !actions.some(bringsIn) &&
    (parts.some(({ gaps }) => gaps.some(({ may }) => may?.includes("write") ?? true)) ||
      actions.some((action) => isOpaque(action) || (hasFailed && action.touches.some(({ kind }) => kind === "write"))))
  )
}
