import { once } from "../../base/maps.ts"
import type { Words } from "../../syntax/shell/Command.ts"
import { subcommandIndex } from "../../syntax/shell/commandWords.ts"
import { isLauncher } from "../../syntax/shell/launchers.ts"
import { markWildcards } from "../../syntax/shell/marks.ts"
import { names, splitArguments } from "../../syntax/shell/options.ts"
import { isFileLike, resolvePath } from "../../syntax/shell/paths.ts"
import type { Touch } from "./Action.ts"
import { PROGRAMS } from "./programs.ts"
import {
  BUILD,
  BUILD_NAME,
  CHECKER,
  CHECKER_NAME,
  type Rewriter,
  REWRITERS,
  SAYS_IT_CHANGES,
  TASK_RUNNERS,
  TOLD_TO_CHANGE,
} from "./rewriters.ts"

const setOf = once(names)
/** A hidden file with the ending counts too, which one star would pass over. */
const globsOf = once((list: string) => [...names(list.replaceAll("*.", "**."))].map(markWildcards))

const FOLDER_OPTIONS = "-C --prefix --cwd --dir --directory --project --work-tree"
/** Options that take no value in any of these programs. */
const FLAGS = "-q --quiet -v --verbose --unsafe-fixes --cache --recursive --"
/** A path that may lead out of the program's own folder. */
const ELSEWHERE = /^(?:[/~]|\.\.)\S*$/
const CLEANS = /(?<![a-z])(?:(?:dist)?clean(?:up)?|prune|purge)(?![a-z])/

/** After a subcommand that only looks at something, a word is the name of that thing: `tool show my-cleanup`. */
const saysItCleans = ([program = "", verb = "", next = ""]: Words): boolean => {
  const isName = /^(?:status|show|get|list|view|logs?|open|capture)$/.test(verb) && !setOf(TASK_RUNNERS).has(program)
  return [program, verb, isName ? "" : next].some((word) => CLEANS.test(word))
}

/** The folder to which these options among a command's words lead. */
export const folderFrom = (words: Words, options: string, start: string): string =>
  splitArguments(words, setOf(options))
    .options.flatMap(([name, value]) => (setOf(options).has(name) ? (value ?? []) : []))
    .reduce(resolvePath, start)

const LISTED = new Set(Array.from(REWRITERS.keys(), (key) => key.split(":")[0]))

/** Whether it is known what a program changes, as it is of formatters, linters and compilers. */
export const isRewriter = (program: string): boolean => LISTED.has(program)

/** The table's entry for a command, with the words after its subcommands. */
const rewriterOf = (words: Words): readonly [Rewriter, Words] | undefined => {
  const [program = ""] = words
  const at = subcommandIndex(words) || 1
  for (const [from, end] of [
    [at, at + 2],
    [at, at + 1],
    [1, 1],
  ] as const) {
    const rewriter = LISTED.has(program) ? REWRITERS.get([program, ...words.slice(from, end)].join(":")) : undefined
    if (rewriter !== undefined) return [rewriter, words.slice(end)]
  }
  const tasks = setOf(TASK_RUNNERS).has(program) ? tasksIn(program, words.slice(at)) : [program]
  const others = tasks.filter((task) => !CHECKER_NAME.test(task))
  if (tasks.length > 0 && others.length === 0) return [CHECKER, words]
  const builds =
    (others.length === 0 ? program === "make" : others.every((task) => BUILD_NAME.test(task))) ||
    (words[1] === "build" && !isLauncher(program) && !PROGRAMS.has(program))
  return builds && !saysItChanges(words) ? [BUILD, words] : undefined
}

/** The scripts that a runner is asked for. A package manager takes one, and hands it the other words. */
const tasksIn = (program: string, words: Words): Words => {
  const end = words.indexOf("--")
  const tasks = words.slice(0, end < 0 ? undefined : end).filter((word) => !/^-|^run$|=/.test(word))
  return /^(?:npm|pnpm|yarn|bun)$/.test(program) ? tasks.slice(0, 1) : tasks
}

/**
 * Whether the words of a program or script that is not known say that it works on the project's files. If every such
 * program might write anywhere, a rule on those files would be decided in only half of real runs.
 */
export const saysItChanges = (words: Words): boolean =>
  words.some((word) => /^\.(?:\/|\/\.\.\.)?$/.test(word) || TOLD_TO_CHANGE.test(word) || SAYS_IT_CHANGES.test(word))

/**
 * What a formatter, a fixer or a package manager writes. A program that is not `isKnown` may write anywhere in its
 * folder, and in those that it is given. `words` are under their common name.
 */
export const rewritesOf = (words: Words, start: string, isKnown: boolean): Array<Touch> => {
  const found = rewriterOf(words)
  if (found === undefined && isKnown) return []
  const unknown: Rewriter = { makes: ".", unless: "--check --dry-run" }
  const [{ formats, isWhole, isTree, deletes, makes = "", when, unless = "" }, rest] = found ?? [
    unknown,
    words.slice(1),
  ]
  if (formats === undefined && makes === "") return []
  if (found?.[0] === CHECKER && !rest.some((word) => TOLD_TO_CHANGE.test(word))) return []
  const letters = splitArguments(["", ...rest], setOf("")).options.map(([name]) => name)
  const isGiven = (list: string, among: Words) => among.some((word) => setOf(list).has(word))
  if (
    isGiven(`${unless} --help --version -version`, rest) ||
    (when !== undefined && !isGiven(when, [...rest, ...letters]))
  )
    return []

  // Only a program with subcommands is moved by such an option, and git only by one before its subcommand.
  const at = subcommandIndex(words)
  const folder = folderFrom(words[0] === "git" || at === 0 ? words.slice(0, at) : words, FOLDER_OPTIONS, start)
  const inside = (path: string): Touch => {
    const target = resolvePath(folder, path.replace(/(?<=^|\/)\.\.\.$/, "."))
    return {
      kind: "write",
      target,
      below: "some",
      doubt: found === undefined ? "unknown_writes" : "folder_contents",
      only: formats === undefined ? undefined : globsOf(formats),
      scope: isTree ? "tree" : target === folder ? "folder" : undefined,
    }
  }
  if (formats === undefined) {
    const given = found === undefined ? rest.filter((word) => ELSEWHERE.test(word) && !isFileLike(word)) : []
    const writes = [...setOf(makes), ...given].map(inside)
    const cleans = deletes ?? (found === undefined && saysItCleans(words))
    return cleans ? writes.flatMap((touch) => [touch, { ...touch, kind: "delete" }]) : writes
  }

  // A word after an option that is not known may be its value, and then the program works on its own folder.
  const operands = (isWhole ? [] : rest).flatMap((path, index) => {
    const before = rest[index - 1] ?? ""
    const isSure = !/^-[^=]*$/.test(before) || setOf(`${FLAGS} ${when ?? ""}`).has(before)
    return /^-|^\d+$/.test(path) ? [] : [{ path, isSure }]
  })
  return [
    ...operands.map(({ path, isSure }): Touch =>
      isSure && isFileLike(path) ? { kind: "write", target: resolvePath(folder, path) } : inside(path),
    ),
    ...(operands.some(({ isSure }) => isSure) ? [] : [inside(".")]),
  ]
}
