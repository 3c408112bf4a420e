import type { Assignment, Command as CommandNode, Redirected, Redirection } from "unbash"
import { remember } from "./builtins.ts"
import type { Command, Unfollowed, Words } from "./Command.ts"
import { defaultProgram, expandText, expandWord, type Surroundings } from "./expand.ts"
import { foundAmong } from "./foundFiles.ts"
import { type Launch, launchOf } from "./launchers.ts"
import { hasMarks, UNKNOWN, UNSHOWN } from "./marks.ts"
import { basename } from "./options.ts"
import { resolvePath } from "./paths.ts"
import { printedBy } from "./printed.ts"
import type { Context, ScriptReader } from "./ScriptReader.ts"
import { scriptsSetBy } from "./settings.ts"
import type { WrittenFiles } from "./Shell.ts"
import { MADE_BY, noteOutput, scriptsLike, scriptsNamedIn, startedFrom } from "./writtenScripts.ts"

/** A command before it is placed in its script. `isPiped` says that its input is not its own here-document. */
type Draft = Omit<Command, "path" | "configured" | "folder" | "feeds" | "doubt" | "isFunction"> & {
  readonly isPiped: boolean
}

const NO_WORDS = { words: [], written: [], assignments: [], wrapper: undefined, decidesExit: false }
/** Those of a longer list are unknown. */
const MAX_ITEMS = 100
const IN_SAME_SHELL = new Set(["eval", "source", ".", "builtin", "command"])
const SHELL_FILE = /^(?:#!.*\b(?:ba|z|da|k)?sh\b|(?!#!))/

const redirected = (
  reader: ScriptReader,
  nodes: ReadonlyArray<Redirection>,
  context: Context,
  around: Surroundings,
) => {
  const redirections: Array<Command["redirections"][number]> = []
  let { input } = context
  let isPiped = true
  for (const node of nodes) {
    const descriptor = node.descriptor?.type === "FileDescriptor" ? String(node.descriptor.value) : ""
    const word = node.type === "HereDoc" ? { parts: node.body.parts, value: node.body.text } : node.target
    const target = expandText(word?.parts, word?.value ?? "", around)
    if (node.type === "Redirect") redirections.push({ descriptor, operator: node.operator, target })
    if (node.type === "HereDoc" && node.closing === undefined)
      reader.giveUp(context.doubt ?? "bad_syntax", context.source)
    if (!node.operator.startsWith("<") || Number(descriptor) !== 0) continue
    isPiped = node.type === "Redirect"
    input = isPiped ? (reader.files.read(context.shell.folder, target) ?? UNKNOWN) : target
  }
  return { redirections, input, isPiped }
}

/** Keeps what goes into files, and gives what is left for a pipe. */
const delivered = (
  reader: ScriptReader,
  { redirections }: Pick<Command, "redirections">,
  folder: string,
  { source }: Context,
  output: string,
): string => {
  const file = redirections.findLast(({ descriptor, operator }) => /^1?&?>[>|]?$/.test(descriptor + operator))
  if (file === undefined) return output
  noteOutput(reader.files, folder, file.target, output, file.operator.endsWith(">>"), source)
  return ""
}

/** Gives up on code or a list of tasks, and on the written files that it starts. */
const unfollowed = (reader: ScriptReader, cause: Unfollowed, text: string, folder: string, isCode: boolean): string => {
  reader.giveUp(cause, text, isCode ? folder : undefined)
  for (const [name, other] of startedFrom(text, folder, reader.files))
    if (other.includes(UNSHOWN) || name.endsWith(".sh")) reader.giveUp("written_script", other)
    else reader.giveUp("written_script", other, folder)
  return UNKNOWN
}

const runFile = (reader: ScriptReader, launch: Extract<Launch, { kind: "file" }>, context: Context): string => {
  const text = reader.files.read(context.shell.folder, launch.path)
  if (text === undefined) return mayRun(reader, scriptsLike(launch.path, reader.files), context)
  if (text === null) return reader.giveUp("too_long", "")
  if (text.includes(UNSHOWN)) return reader.giveUp("written_script", UNSHOWN)
  const { shell } = context
  if (!launch.isShell || !SHELL_FILE.test(text)) {
    const isCode = launch.isShell || /\.(?!(?:json|mk|ya?ml|toml|ini)$)\w+$/.test(launch.path)
    return unfollowed(reader, "written_script", text, shell.folder, isCode)
  }
  if (text.includes(MADE_BY)) unseen(reader, "written_script", text, context)
  const { parameters } = shell
  shell.parameters = launch.parameters
  shell.set("0", [launch.path])
  reader.script(text, { ...context, doubt: context.doubt ?? "written_script" })
  shell.parameters = parameters
  return UNKNOWN
}

/** Reads written files of which any may be the one that is run. */
const mayRun = (reader: ScriptReader, names: Words, context: Context): string => {
  for (const path of names) {
    if (hasMarks(path) || reader.guessed.has(path)) continue
    reader.guessed.add(path)
    const inner = { ...context, shell: context.shell.copy(), depth: context.depth + 1 }
    runFile(reader, { kind: "file", path, isShell: /^[^.]+(?<!file)$|sh$/.test(path) }, inner)
  }
  return UNKNOWN
}

/** Gives up on a script that is made or handed on unseen. It may be, or start, a written one that `text` names. */
const unseen = (reader: ScriptReader, cause: Unfollowed, text: string, context: Context): string => {
  reader.giveUp(cause, text)
  return mayRun(reader, scriptsNamedIn(text, reader.files), context)
}

/** The commands that a wrapper starts from its own words. */
const wrapped = (
  command: Command,
  launch: Extract<Launch, { kind: "commands" }>,
  files: WrittenFiles,
): Array<Pick<Command, "words" | "written">> => {
  const { placeholder, list } = launch
  const input = (list === undefined ? command.input : files.read(command.folder, list)) ?? UNKNOWN
  const given = launch.items === "input" ? input.trim().split(/\s+/, MAX_ITEMS + 1) : (launch.items ?? [])
  const items = given.length > MAX_ITEMS ? given.with(MAX_ITEMS, UNKNOWN) : given
  const filled = (words: Words): Words =>
    placeholder === undefined
      ? [...words, ...items]
      : words.flatMap((word) =>
          word.includes(placeholder) ? items.map((item) => word.split(placeholder).join(item)) : word,
        )
  const aligned = command.written.length === command.words.length ? command.written : command.words
  return launch.ranges.map((range) => ({
    words: filled(command.words.slice(...range)),
    written: aligned.slice(...range),
  }))
}

/** The text that a command is given besides its words: its input, and the written files that it names. */
const givenTo = ({ files }: ScriptReader, { words, folder, input }: Command): Words =>
  [input, ...words.slice(1).map((word) => files.read(folder, word))].flatMap((text) =>
    text === undefined || text === UNKNOWN ? [] : (text ?? UNSHOWN),
  )

const RUNS_ELSEWHERE = /^(?:ssh|docker(?:-compose)?|podman|kubectl|oc)$/

const launched = (reader: ScriptReader, draft: Draft, command: Command, launch: Launch, outer: Context): string => {
  const { input } = command
  const shell = IN_SAME_SHELL.has(command.words[0]!) ? outer.shell : outer.shell.copy()
  const isRemote = RUNS_ELSEWHERE.test(command.words[0]!) || outer.isRemote
  const context = { ...outer, shell, input, depth: outer.depth + 1, isRemote }
  const script = (text: string, doubt = context.doubt) => {
    const cause = draft.isPiped && launch.kind === "input" ? "piped_script" : "unresolved_expansion"
    if (text === UNKNOWN) return unseen(reader, cause, context.source, context)
    if (text.includes(UNKNOWN)) reader.giveUp(cause, context.source)
    return reader.script(text, { ...context, doubt, input: launch.kind === "input" ? undefined : input })
  }
  for (const assignment of command.assignments) {
    const equals = assignment.indexOf("=")
    shell.set(assignment.slice(0, equals), [assignment.slice(equals + 1)])
  }
  switch (launch.kind) {
    case "commands":
      if (launch.folder !== undefined) shell.folder = resolvePath(shell.folder, launch.folder)
      return wrapped(command, launch, reader.files)
        .map((inner) => place(reader, { ...draft, ...inner, wrapper: command }, context))
        .join("")
    case "script":
      if (shell !== outer.shell) shell.parameters = launch.parameters
      return script(launch.words.join(" "))
    case "input":
      return input === undefined ? UNKNOWN : script(input, draft.isPiped ? "piped_script" : context.doubt)
    case "handed": {
      const given = givenTo(reader, command)
      for (const text of [...launch.texts, ...given])
        reader.script(text, { ...context, input: undefined, shell: shell.copy(), doubt: "handed_over" })
      return reader.giveUp("handed_over", [...command.words, ...given].join(" "))
    }
    case "file":
      return runFile(reader, launch, context)
    case "code":
      return (launch.text ?? input) === undefined
        ? UNKNOWN
        : unfollowed(reader, "other_language", (launch.text ?? input)!, shell.folder, true)
    case "unknown":
      return unseen(reader, "handed_over", [context.source, ...givenTo(reader, command)].join("\n"), context)
  }
}

/** Reads what a command runs if an alias of the run's is in force. An alias may call the program of its own name. */
const asAlias = (reader: ScriptReader, { words, input }: Command, context: Context): void => {
  const alias = reader.files.setup.aliasOf(words)
  if (alias === undefined || reader.running.has(alias[0])) return
  const [name, script] = alias
  reader.running.add(name)
  reader.script(script, { shell: context.shell.copy(), input, depth: context.depth + 1, doubt: "own_setup" })
  reader.running.delete(name)
}

/** Lists a command with all that it launches. */
const place = (reader: ScriptReader, draft: Draft, context: Context): string => {
  const size = draft.words.reduce((sum, word) => sum + word.length + 1, 0)
  if (!reader.affords(size, context, Math.max(1, draft.words.length + draft.redirections.length))) return UNKNOWN
  const { shell, doubt, isRemote } = context
  const path = draft.words[0] ?? ""
  const program = basename(path)
  const isComputed = hasMarks(program)
  const words = isComputed || path === "" ? [] : program === path ? draft.words : draft.words.with(0, program)
  const { written, assignments, redirections, input, wrapper, decidesExit } = draft
  const definition = wrapper === undefined ? shell.functions.get(path) : undefined
  const [{ folder }, isFunction] = [shell, definition !== undefined]
  const command = {
    words,
    path: program === path ? undefined : path,
    written,
    configured: reader.files.setup.configured(words, assignments),
    assignments,
    redirections,
    input,
    wrapper,
    decidesExit,
    folder,
    feeds: [],
    doubt,
    isFunction,
    isRemote,
  }
  reader.found.commands.push(command)
  if (isComputed) {
    reader.giveUp("unresolved_expansion", context.source)
    // It may be a written script, or the interpreter of one.
    const given = draft.words.slice(1, 2).filter((word) => reader.files.has(word))
    return mayRun(reader, path === UNKNOWN ? given : scriptsLike(path, reader.files), context)
  }
  if (words.length === 0) return ""
  if (definition !== undefined) {
    if (reader.running.has(definition)) return UNKNOWN
    const outer = shell.parameters
    reader.called.add(definition)
    reader.running.add(definition)
    shell.parameters = words.slice(1)
    const output = reader.node(definition.body, { ...context, input, depth: context.depth + 1 })
    shell.parameters = outer
    reader.running.delete(definition)
    return output
  }
  for (const text of scriptsSetBy(command))
    reader.script(text, {
      ...context,
      input: undefined,
      shell: shell.copy(),
      depth: context.depth + 1,
      doubt: "handed_over",
    })
  remember(command, shell, reader.files, context.source)
  asAlias(reader, command, context)
  const launch = launchOf(words)
  const output = launch === undefined ? UNKNOWN : launched(reader, draft, command, launch, context)
  if (!reader.files.isEmpty) {
    const named = launch?.kind === "file" ? basename(launch.path) : undefined
    const found = foundAmong(reader.files.names(), words).filter((name) => name !== named)
    mayRun(reader, found, context)
  }
  // A runner such as `uv run` takes a script by its bare name.
  const isBareScript = wrapper !== undefined && /\.(?:py|[cm]?[jt]s|rb)$/.test(path)
  if (launch === undefined && (isBareScript || path.includes("/") || reader.files.has(path)))
    launched(
      reader,
      draft,
      command,
      { kind: "file", path, isShell: !isBareScript, parameters: words.slice(1) },
      context,
    )
  return launch === undefined || program === "find" ? printedBy(command, reader.files) : output
}

/** The value of an assignment, as a list. */
const assigned = ({ name, value, append, index }: Assignment, around: Surroundings): Words => {
  const own =
    value.type === "Word"
      ? [expandText(value.parts, value.value, around)]
      : value.elements.flatMap((word) => expandWord(word, around))
  if (index !== undefined) return [UNKNOWN]
  const earlier = append ? (around.shell.get(name) ?? [UNKNOWN]) : []
  return value.type === "Word" ? [earlier.join(" ") + own[0]] : [...earlier, ...own]
}

/** Reads one simple command, and gives what it prints. */
export const readCommand = (reader: ScriptReader, node: CommandNode, context: Context): string => {
  const { commands } = reader.found
  const start = commands.length
  const around = reader.surroundings(context)
  const assignment = (one: Assignment, lasts: boolean): string => {
    const value = assigned(one, around)
    if (lasts) context.shell.set(one.name, value)
    const text = `${one.name}=${value.join(" ")}`
    if (lasts) reader.files.setup.assign(text)
    return text
  }
  const assignments: Array<string> = []
  for (const one of node.prefix) if (one.type === "Assignment") assignments.push(assignment(one, !node.name))
  const given = node.name === undefined ? [] : [node.name, ...node.args]
  const words: Array<string> = []
  const written: Array<string> = []
  for (const one of given) {
    if (one.type !== "Word") words.push(assignment(one, true))
    else if (one.parts === undefined) words.push(one.value)
    else words.push(...((one === node.name ? defaultProgram(one, around) : undefined) ?? expandWord(one, around)))
    written.push(one.type === "Word" ? one.value : one.text)
  }
  const { redirections, input, isPiped } = redirected(reader, node.redirects, context, around)
  const decidesExit = reader.deciding.has(node)
  const draft = { words, written, assignments, wrapper: undefined, decidesExit, redirections, input, isPiped }
  const substituted = commands.slice(start)
  const { folder } = context.shell
  const output = place(reader, draft, context)
  if (substituted.length > 0) {
    const own = commands.slice(start + substituted.length)
    const targets = node.redirects.flatMap((one) => (one.type === "Redirect" ? (one.target?.text ?? []) : []))
    const isOutlet = [...targets, ...given.map(({ text }) => text)].some((text) => text.startsWith(">("))
    for (const command of isOutlet ? own : substituted) command.feeds.push(isOutlet ? substituted : own)
  }
  return delivered(reader, draft, folder, context, output)
}

/** Reads a compound command that has redirections. They are listed as a command without words. */
export const readRedirected = (reader: ScriptReader, node: Redirected, context: Context): string => {
  const draft = { ...NO_WORDS, ...redirected(reader, node.redirects, context, reader.surroundings(context)) }
  place(reader, draft, context)
  return delivered(
    reader,
    draft,
    context.shell.folder,
    context,
    reader.node(node.command, { ...context, input: draft.input }),
  )
}
