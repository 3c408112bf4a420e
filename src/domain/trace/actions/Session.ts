import { recent } from "../../base/maps.ts"
import type { JsonObject } from "../../base/values.ts"
import { changesIn, isVast } from "../../syntax/patches.ts"
import type { Command } from "../../syntax/shell/Command.ts"
import { START, UNKNOWN, UNSHOWN } from "../../syntax/shell/marks.ts"
import { isOnDrive, resolvePath } from "../../syntax/shell/paths.ts"
import { asBash, hasOwnSyntax, opensWithCmdlet, seemsPowerShell } from "../../syntax/shell/powerShell.ts"
import { isOverlong } from "../../syntax/shell/scriptLimit.ts"
import { Shell, WrittenFiles } from "../../syntax/shell/Shell.ts"
import { readScript } from "../../syntax/shell/simpleCommands.ts"
import type { Action, Actions, Gap } from "./Action.ts"
import {
  fieldsOf,
  knownTool,
  listed,
  type ShellText,
  shellTextOf,
  stringsAt,
  stringsIn,
  toolOf,
  WORD_LISTS,
} from "./calls.ts"
import { lacksArguments } from "./hidden.ts"
import { addressesIn } from "./hosts.ts"
import { codeModeScriptOf, type Inner } from "./innerCalls.ts"
import { SIGNS_IN_CODE } from "./programs.ts"
import { FOLDER_ARGUMENTS, INERT_ARGUMENTS, type Tool } from "./tools.ts"
import { touchesOf } from "./touches.ts"
import { fetching, searching, takingAway, touching } from "./touching.ts"
import { unknownTool } from "./unknownTool.ts"
import { possibleInstructions, possibleScripts } from "./wrapping.ts"

const ACCOUNTED = new Set([...listed(FOLDER_ARGUMENTS), ...listed(INERT_ARGUMENTS)])

const PAGER_KEY = /^[q ]+$/
/** A pager that is open takes this key and quits, which leaves the rest of the line to the shell. */
const QUITS = /^ *:?q/i

/** Go's imports look like addresses. */
const GO_IMPORTS = /^import (?:\([^()]*\)|(?:\w+ )?"[^"\n]*")/gm
/** An edit may show one without the block around it. Elsewhere in Go, such a line ends with a comma or follows `+`. */
const LONE_IMPORT = /(?<![+=]\n)^\t"[a-z]+\.[a-z]+\/[\w./-]+"$/gm
const IS_GO = /^func |\berr != nil\b/m

/** A run starts the same program many times. */
const readCode = recent((code): Pick<Gap, "text" | "may"> => {
  const text = (IS_GO.test(code) ? code.replace(LONE_IMPORT, "") : code).replace(GO_IMPORTS, "")
  if (SIGNS_IN_CODE.run.test(text)) return { text }
  const changes = (["write", "delete"] as const).filter((kind) => SIGNS_IN_CODE[kind].test(text))
  return { text, may: ["read", "fetch", ...changes] }
})

const inCode = (cause: Gap["cause"], code: string, folder: string): Gap => {
  const { text, may } = readCode(code)
  return { cause, text, folder, may }
}

/**
 * Reads the calls of one agent in order. It remembers what each leaves for the next: the shell's folder, variables and
 * functions, and the text of the files that were written.
 */
export class Session {
  /** The agent's own folder. */
  private home: string
  private shell: Shell
  /** What was typed of a line that goes on in the next call. */
  private typed = ""
  /** All that was typed since Enter. Where it ends inside a word, it may as well have been a key for a pager. */
  private line = ""
  /** The scripts of code mode that kept values for later ones. */
  private stored = ""
  /** The last answer of `withLoaded`, which every call in a script asks for. */
  private loaded = { script: "", stored: "", text: "" }
  /** The folder that the producer last recorded for the agent. */
  private recorded: string | undefined
  /** Where a result says that the shell is put once its step is over. */
  resetTo: string | undefined
  readonly files: WrittenFiles
  /** Whether commands come with their touches. */
  private readonly touches: boolean

  constructor(home: string = START, files = new WrittenFiles(), touches = true) {
    this.touches = touches
    this.home = home
    this.shell = new Shell(home)
    this.files = files
  }

  /** One that goes on from here without changing this one. */
  copy(files: WrittenFiles): Session {
    return Object.assign(new Session(), this, { files, shell: this.shell.copy() })
  }

  /** One for a subagent. */
  delegate(): Session {
    return new Session(this.home, this.files, this.touches)
  }

  /** Takes the trace's word for the folder that the agent is in. */
  locate(folder: string): void {
    const isHome = this.shell.folder === START
    this.shell.folder = resolvePath("/", folder)
    if (isHome) this.home = this.shell.folder
  }

  /** Takes in the folder that a producer records. One that stays the same need not be following the shell's `cd`. */
  record(folder: string): void {
    if (folder === this.recorded) return
    this.recorded = folder
    this.home = this.shell.folder = resolvePath("/", folder)
  }

  private script(script: string, shell: Shell): Pick<Actions, "actions" | "gaps"> {
    const { commands, unfollowed } = readScript(script, shell, this.files)
    const actions = commands.map((command) => ({
      command,
      touches: this.touches ? touchesOf(command, this.files) : [],
      doubt: command.doubt,
    }))
    // A wrapper does what the command inside it does.
    let byCommand: Map<Command, (typeof actions)[number]> | undefined
    for (let at = actions.length - 1; at >= 0; at--) {
      const { command, touches } = actions[at]!
      if (command.wrapper === undefined || touches.length === 0) continue
      const outer = (byCommand ??= new Map(actions.map((action) => [action.command, action]))).get(command.wrapper)
      if (outer) outer.touches = outer.touches.concat(touches)
    }
    return {
      actions,
      gaps: unfollowed
        .map(({ cause, text, codeIn }): Gap => (codeIn ? inCode(cause, text, codeIn) : { cause, text }))
        .concat(
          commands.flatMap((command) => possibleScripts(command).concat(possibleInstructions(command, this.files))),
        ),
    }
  }

  /** Notes keys, and gives what they may do besides, as the rest of a line that earlier calls began, or after a pager's key. */
  private type(keys: string, shell: Shell): Pick<Actions, "actions" | "gaps"> | undefined {
    const { typed, line } = this
    this.typed = /(?: |\\\n)$/.test(keys) ? (typed + keys).slice(-4096) : ""
    this.line = PAGER_KEY.test(line + keys) ? "" : (line + keys).slice(-4096).replace(/^.*(?<!\\)\n/s, "")
    const [rest = ""] = keys.split(/(?<!\\)\n/, 1)
    const goesOn = line !== typed && line !== ""
    if (!(goesOn || (line === "" && QUITS.test(rest))) || rest.trim() === "") return undefined
    const { actions, gaps } = this.script(goesOn ? line + rest : rest.replace(QUITS, ""), shell.copy())
    return { actions: actions.map((action) => ({ ...action, doubt: "handed_over" })), gaps }
  }

  private shellCall(tool: Tool, fields: JsonObject, { key, script, isTyped, keys }: ShellText): Actions {
    const shell = tool.fresh ? new Shell(this.home) : this.shell
    const [given] = stringsAt(fields, FOLDER_ARGUMENTS)
    if (given) shell.folder = resolvePath(shell.folder, given)
    const { folder } = shell
    const isPowerShell =
      tool.isPowerShell || (tool.fresh && (isOnDrive(folder) ? seemsPowerShell(script) : opensWithCmdlet(script)))
    const whole = isTyped ? script && this.typed + script : isPowerShell ? asBash(script) : script
    const joined = keys ? this.type(keys, shell) : undefined
    const mayBeHome = tool.mayBeFresh || (this.recorded !== undefined && !isTyped && !given)
    const from = (other: string) => this.script(whole, Object.assign(shell.copy(), { folder: other }))
    const anywhere = tool.hides === "folder" && !given ? from(UNKNOWN) : undefined
    const afresh = anywhere ?? (this.touches && mayBeHome && folder !== this.home ? from(this.home) : undefined)
    const { actions, gaps: own } = this.script(whole, shell)
    const gaps = own.concat(anywhere?.gaps.flatMap(inAnyFolder) ?? [], joined?.gaps ?? [])
    const placed = afresh === undefined ? actions : actions.map((one, at) => inEitherFolder(one, afresh.actions[at]))
    if (isPowerShell && hasOwnSyntax(script))
      gaps.push({ cause: "other_language", text: script.replaceAll("\\", "/"), folder })
    // Codex keeps a terminal for what is typed later.
    if (tool.fresh && (fields.tty === true || /(?:^|\s)(?:ba|z)?sh(?: -\w+)*\s*$/.test(script))) this.shell = shell
    const others = Object.keys(fields).filter(
      (name) => name !== key && !ACCOUNTED.has(name) && !(WORD_LISTS.includes(name) && Array.isArray(fields[name])),
    )
    const text = others.flatMap((name) => stringsIn(fields[name])).join("\n")
    return {
      folder,
      actions: joined === undefined ? placed : [...joined.actions, ...placed],
      gaps: text === "" ? gaps : [...gaps, { cause: "unknown_argument", text: `${script}\n${text}` }],
    }
  }

  /** A script of code mode, with the earlier ones whose values it may load. */
  private withLoaded(script: string): string {
    const { stored, loaded } = this
    if (script !== loaded.script || stored !== loaded.stored)
      this.loaded = { script, stored, text: script.includes("load(") ? script + stored : script }
    return this.loaded.text
  }

  private ownWork(tool: Tool, fields: JsonObject): Actions {
    const folder = this.home
    const patches = listed(tool.patch ?? "").map((key) => fields[key])
    if (patches.some(isVast)) return { folder, actions: [], gaps: [{ cause: "too_long", text: "" }] }
    const changes = patches.flatMap((patch) => changesIn(patch))
    const written = stringsAt(fields, tool.writes)
    const named = stringsAt(fields, tool.searches)
    const searched = tool.searches && named.length === 0 ? ["."] : named
    for (const path of written)
      this.files.write(
        folder,
        path,
        stringsAt(fields, tool.text).join("\n"),
        !listed(WHOLE_TEXT).some((key) => key in fields),
      )
    for (const { path, text } of changes) this.files.write(folder, path, tool.hides === "text" ? UNSHOWN : text, true)
    const touches = [
      ...stringsAt(fields, tool.reads).flatMap((path) => touching("read", folder, path)),
      ...searching(folder, searched, stringsAt(fields, tool.only)),
      ...written.flatMap((path) => touching("write", folder, path)),
      ...stringsAt(fields, tool.deletes).flatMap((path) => takingAway(folder, path)),
      ...changes.flatMap(({ kind, path }) => touching(kind, folder, path)),
      ...stringsAt(fields, tool.fetches)
        .flatMap((text) => (/\s|^\w+\(/.test(text) ? addressesIn(text) : [text]))
        .concat(stringsAt(fields, tool.resource).filter((address) => /^(?:file|https?):/i.test(address)))
        .flatMap((address) => fetching(address)),
    ]
    const gaps = stringsAt(fields, tool.code).map((text) => inCode("other_language", text, folder))
    const isLost = touches.length + gaps.length === 0 && tool.script === undefined && Object.keys(tool).length > 0
    // The tool is known, but these are not the arguments that it is known to have.
    if (isLost && !tool.mayIdle) gaps.push({ cause: "unknown_argument", text: stringsIn(fields).join("\n") })
    return { folder, actions: touches.length > 0 ? [{ touches }] : [], gaps }
  }

  /** What a call did, apart from the calls inside it. Its arguments must be decoded. */
  read({ name = "", arguments: args, source, doubt }: Inner): Actions {
    const fields = fieldsOf(args)
    if (source === undefined && lacksArguments({ name, arguments: args }))
      return {
        folder: this.home,
        actions: [],
        gaps: [{ cause: "no_arguments", text: UNSHOWN, may: deedsOf(knownTool(name)!) }],
      }
    const tool = toolOf(name, fields)
    const text = shellTextOf(tool, fields)
    const read: Actions =
      tool === undefined
        ? { folder: this.home, actions: [], gaps: unknownTool(name, fields, this.home) }
        : text === undefined
          ? this.ownWork(tool, fields)
          : this.shellCall(tool, fields, text)
    const script = codeModeScriptOf(name, args)
    if (script?.includes("store(")) this.stored = isOverlong(this.stored) ? UNSHOWN : `${this.stored}\n${script}`
    if (source === undefined && doubt === undefined) return read
    const isInert = knownTool(name) !== undefined && Object.keys(tool ?? {}).length === 0
    const hidden: Array<Gap> =
      source === undefined || isInert
        ? []
        : [{ cause: name === "" ? doubt! : "computed_call", text: this.withLoaded(source) }]
    return {
      folder: read.folder,
      actions: read.actions.map((action) => ({ ...action, doubt: action.doubt ?? doubt })),
      gaps: [...hidden, ...read.gaps.filter(({ text }) => text !== UNKNOWN)],
    }
  }
}

/** The arguments that hold a whole file, and not an edit to it. */
const WHOLE_TEXT = "content contents file_text"

/** What a tool could do with some arguments. One that runs commands or code could do anything. */
const deedsOf = (tool: Tool): Gap["may"] => {
  if (tool.runs ?? tool.code) return undefined
  const means = {
    read: tool.reads ?? tool.searches ?? tool.verbs,
    write: tool.writes ?? tool.patch ?? tool.verbs,
    delete: tool.deletes ?? tool.patch,
    fetch: tool.fetches,
  }
  return (["read", "write", "delete", "fetch"] as const).filter((deed) => means[deed] !== undefined)
}

const RELATIVE_FILE = /["'`][\w.-]{1,255}[./][\w./-]{1,255}["'`]/

/** Code that names a file from a folder that is not known may touch any. */
const inAnyFolder = ({ text, folder, may = ["read", "write", "delete"] }: Gap): Array<Gap> =>
  folder?.startsWith(UNKNOWN) && RELATIVE_FILE.test(text)
    ? [{ cause: "unknown_folder", text: UNSHOWN, may: may.filter((deed) => deed !== "fetch") }]
    : []

/** What two readings of a command, from different folders, do not agree on is not sure. */
const inEitherFolder = (action: Action, other: Action | undefined): Action => ({
  ...action,
  touches: action.touches.map((touch, at) => {
    const { target } = other?.touches[at] ?? touch
    return target === touch.target ? touch : { ...touch, orElse: target }
  }),
})
