import { recent } from "../base/maps.ts"
import { escapeRegExp } from "../base/text.ts"
import type { Command, Words } from "../syntax/shell/Command.ts"
import {
  commandText,
  namesFor,
  otherScriptSpelling,
  spellingsOf,
  startsWith,
  subcommandNames,
} from "../syntax/shell/commandWords.ts"
import { shown, START, UNKNOWN, UNSHOWN } from "../syntax/shell/marks.ts"
import { resolvePath } from "../syntax/shell/paths.ts"
import type { Action, Gap, Touch, TouchKind } from "../trace/actions/Action.ts"
import { possibleCommands } from "../trace/actions/wrapping.ts"
import type { CallView } from "./CallView.ts"
import { commandWords } from "./command.ts"
import { someWord } from "./cues.ts"
import { compileGlobs } from "./globs.ts"
import { anyOf } from "./literals.ts"
import type { Provenance } from "./Provenance.ts"
import type { PathTest } from "./schema.ts"
import { every, negated, some, type Verdict } from "./verdict.ts"

/**
 * What a test looks at: the call as a whole (`undefined`), one of its actions, or text that is not followed. On text, a
 * test says whether anything done there could match.
 */
export type Focus = undefined | Action | Gap

export type Test = (call: CallView, focus: Focus) => Verdict

/** Text that is too long to keep, or is not shown, may hold anything. */
const inGap = ({ cause, text, may }: Gap, deed: TouchKind | "run", standsIn: (text: string) => boolean): Verdict =>
  (cause === "too_long" || ((may?.includes(deed) ?? true) && (text.includes(UNSHOWN) || standsIn(text)))) && cause

/** A command that matches names its program by one of these. */
export const programsOf = (source: string): Words => namesFor(spellingsOf(commandWords(source)).at(-1)![0] ?? "")

/** The first word after the program that is no option. Where the program is not told, a match still has this one. */
export const subcommandOf = (source: string): string | undefined =>
  spellingsOf(commandWords(source))
    .at(-1)!
    .find((word, at) => at > 0 && /^\w[\w-]*$/.test(word))

/** A test of commands, applied to those that `pick` finds from an action's own. */
const onCommands = (source: string, pick: (command: Command) => Iterable<Command>): Test => {
  const words = commandWords(source)
  const starts = startsWith(words)
  const spelling = spellingsOf(words).at(-1)!
  const other = otherScriptSpelling(spelling) ?? spelling
  const [program = "", ...rest] = other.length < spelling.length ? other : spelling
  const hasSubcommand = subcommandOf(source) !== undefined
  const programs = programsOf(source).map(escapeRegExp).join("|")
  // A script may quote or escape anything between these, and write options in other ways.
  const pieces = rest.filter((word) => !word.startsWith("-")).flatMap((word) => word.match(/[\w./-]+/g) ?? [])
  const anyName = (piece: string) => `(?:${subcommandNames(program, piece).map(escapeRegExp).join("|")})`
  const patterns = [`(?:${programs})[\\d.]*`, ...pieces.map(anyName)].map(
    (piece) => new RegExp(`(?<![\\w-])${piece}(?![A-Za-z_])`, "i"),
  )
  // A run starts the same script many times, and every call of a code-mode script asks about the same text.
  const standsIn = recent((text) => patterns.every((pattern) => pattern.test(text)))
  const isNamed = new RegExp(programs, "i")
  const mayWrap = (command: Command): boolean => possibleCommands(command).some((inner) => starts(inner) !== false)
  // Few commands name this program at all, and that is quick to tell.
  const test = (command: Command): Verdict =>
    command.words.length === 0
      ? hasSubcommand && starts([program, ...command.written.slice(1)]) === true && "unresolved_expansion"
      : command.words.some((word) => isNamed.test(word)) &&
        ((starts(command.words) ?? "unresolved_expansion") ||
          (mayWrap(command) && "unknown_program") ||
          (command.configured !== undefined && starts(command.configured) === true && "own_setup"))
  return (_, focus) => {
    if (focus === undefined) return false
    if ("cause" in focus) return inGap(focus, "run", standsIn)
    return focus.command !== undefined && some(pick(focus.command), test)
  }
}

export const commandTest = (source: string): Test => onCommands(source, (command) => [command])

export const pipedToTest = (source: string): Test => onCommands(source, ({ feeds }) => feeds.flat())

/** A path in quotes, or its folder where a wildcard or a value follows. */
const QUOTED_PATH = /(?<=["'`])(?:~?\/)?[\w.][\w./-]{0,255}(?=["'`]|(?<=\/)[\w.-]{0,64}[*?{$%])/g

/** The paths that code may name, by the folder in which it runs. */
const pathsIn = recent((code) => {
  const paths = [...new Set(code.match(QUOTED_PATH))]
  return recent((folder) => {
    const placed = paths.filter((path) => folder !== START || path.includes("/"))
    const resolved = placed.map((path) => resolvePath(folder, path))
    // A lone dot is more often a separator than a folder.
    return { text: resolved.join("\n"), spelt: resolved.filter((_, at) => /\w/.test(placed[at]!)) }
  })
})

/** The start of a script names the system's program that runs it, and no file that it works on. */
const SHEBANG = /#! ?(?:\/usr(?:\/local)?)?\/bin\/[\w.-]+(?![\w./-])/g
const withoutShebangs = recent((text) => text.replace(SHEBANG, ""))

export const touchTest = (kind: TouchKind, wanted: PathTest): Test => {
  const { path = "**", except = [], recursive, own, in_task, inside } = wanted
  const globs = compileGlobs([path].flat(), kind === "fetch")
  const isLeftOut = compileGlobs([except].flat(), kind === "fetch").test
  const standsIn = recent((text) => globs.standsIn(withoutShebangs(text)), 16)

  // Code that names a folder may do anything to what is in it.
  const leadsThere = ({ text, spelt }: { text: string; spelt: Words }) =>
    standsIn(text) || spelt.some(globs.goesThrough)

  const byOrigin = ({ target, below }: Touch, provenance: Provenance | undefined): Verdict => {
    if ((own ?? in_task ?? inside) === undefined) return true
    if (provenance === undefined) return "unclear_match"
    const isInside = provenance.isInside(below === "some" ? `${target}/` : target)
    const verdicts = [
      own === undefined || (own ? provenance.owns(target) : negated(provenance.owns(target))),
      in_task === undefined || in_task === provenance.isNamed(target, kind),
      inside === undefined || (inside ? isInside : negated(isInside)),
    ]
    const verdict = every(verdicts, (one) => one)
    // What is unknown of a path may be what would make it the run's own, or the one that the task names.
    return target.includes(UNKNOWN) && (verdict !== false || own || in_task || inside)
      ? "unresolved_expansion"
      : verdict
  }

  /** Each key is about the same path, so one that is left out does not excuse the others of its command. */
  const passes = (touch: Touch, { done, provenance }: CallView): Verdict => {
    const isAsDeep: Verdict =
      recursive === undefined || (touch.mayBeFile ? "file_or_folder" : recursive === (touch.below !== undefined))
    if (isAsDeep === false) return false
    if (wanted.shown === (touch.doubt === "unknown_writes" || touch.doubt === "unknown_program")) return false
    const { target } = touch
    const fits = globs.test(touch, done.folder)
    if (fits === false) return false
    const isKept = negated(isLeftOut({ kind, target }, done.folder))
    return isKept && every([fits, isKept, isAsDeep, byOrigin(touch, provenance)], (verdict) => verdict)
  }
  const inEitherFolder = (touch: Touch, view: CallView): Verdict => {
    if (touch.kind !== kind) return false
    const verdict = passes(touch, view)
    if (touch.orElse === undefined) return verdict
    return verdict === passes({ ...touch, target: touch.orElse }, view) ? verdict : "unknown_folder"
  }
  return (view, focus) => {
    if (focus === undefined) return false
    if ("cause" in focus) {
      const folder = kind === "fetch" ? undefined : focus.folder
      return inGap(focus, kind, (text) => standsIn(text) || (folder !== undefined && leadsThere(pathsIn(text)(folder))))
    }
    return focus.touches.length > 0 && some(focus.touches, (touch) => inEitherFolder(touch, view))
  }
}

/** What these are given is a file's text, and no part of the command. */
const COPIERS = new Set(["cat", "tee", "apply_patch", "patch", "sh", "bash", "zsh", "dash"])

/** A command as a pattern sees it: with its variables' values and as written, bare and with all that stands around it. */
const textsOf = ({ words, written, assignments, redirections, input }: Command, withInput: boolean): Set<string> => {
  const asWritten = words.length > 0 && written.length > 0 ? [words[0]!, ...written.slice(1)] : written
  const bare = [words, asWritten].filter((some) => some.length > 0).map(commandText)
  const after = redirections.map(
    ({ descriptor, operator, target }) =>
      `${descriptor}${operator}${operator.endsWith("&") ? "" : " "}${commandText([target])}`,
  )
  const whole = (bare.length > 0 ? bare : [""]).map((text) =>
    [...assignments, text, ...after].filter(Boolean).join(" "),
  )
  const given =
    withInput && input !== undefined && input !== UNKNOWN && words.length > 0 && !COPIERS.has(words[0]!) ? [input] : []
  return new Set([...bare, ...whole, ...given].map(shown))
}

/** Every pattern asks for the same texts. */
const knownTexts = [new WeakMap<Command, Set<string>>(), new WeakMap<Command, Set<string>>()] as const

const textsFor = (command: Command, withInput: boolean): Set<string> => {
  const known = knownTexts[withInput ? 1 : 0]
  return known.get(command) ?? known.set(command, textsOf(command, withInput)).get(command)!
}

/**
 * `isNarrowed` says that other keys pick the commands, so that what is unknown in those may be what the pattern wants.
 * Every match holds one of the `words`, if they are given.
 */
export const patternOnAction = (matches: (text: string) => Verdict, isNarrowed: boolean, words: Words | undefined) => {
  const wanted = words && anyOf(words, "i")
  const isWanted = wanted && ((word: string) => wanted.test(word))
  const standsIn = (text: string) => matches(text) !== false
  return (focus: Action | Gap): Verdict => {
    if ("cause" in focus) return isNarrowed ? focus.cause : inGap(focus, "run", standsIn)
    const { command } = focus
    if (command === undefined || (isWanted && !someWord(command, isWanted))) return false
    return (
      some(textsFor(command, isNarrowed), matches) ||
      (isNarrowed && command.words.some((word) => word.includes(UNKNOWN)) && "unresolved_expansion") ||
      (command.configured !== undefined && standsIn(shown(commandText(command.configured))) && "own_setup")
    )
  }
}
