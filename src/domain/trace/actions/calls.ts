import { once } from "../../base/maps.ts"
import { embeddedJson, isArray, isObject, type JsonObject, valueAt } from "../../base/values.ts"
import { subcommandIndex } from "../../syntax/shell/commandWords.ts"
import { names } from "../../syntax/shell/options.ts"
import { type Tool, TOOLS } from "./tools.ts"

/** The words of a list in the tables, in order. */
export const listed = once((list: string): ReadonlyArray<string> => [...names(list)])

/** A tool of people's own is taken for a shell when it has one of these arguments. */
const LIKE_A_SHELL: Tool = { runs: "command cmd keystrokes" }

/** So is one that runs `code`, when its `language` is a shell's. */
const SHELL_CODE: Tool = { runs: "code", mayBeFresh: true }

/** Tools whose `command` is a verb of their own. */
const NOT_A_SHELL = /edit(?:or|_tool)|^memory$/i
const VERBS = names("view create str_replace insert undo_edit plan")

/** The names of keys, as tmux takes them. */
const KEY_NAME = /^(?:(?:[CM]-)+\S+|\^[A-Z]|Enter|Escape|Tab|Space|BSpace|Up|Down|Left|Right)$/

/** What control keys among typed text come to. */
const CONTROL_KEYS: ReadonlyArray<readonly [RegExp, string]> = [
  // Enter as a carriage return, and Ctrl-C, Ctrl-D and Ctrl-Z.
  [/\r\n?|[\x03\x04\x1a]/g, "\n"],
  // Ctrl-U, or Ctrl-A and Ctrl-K, erase the line so far.
  [/^.*(?:\x15|\x01\x0b)/gm, "\n"],
  // Keys that move, erase or redraw leave nothing at the start of a line.
  [/^[\x01\x05\x08\x0b\x0c\x17\x7f]+(?=.)/gm, ""],
]

const withoutControlKeys = (text: string): string =>
  /[^\P{Cc}\n\t]/u.test(text) ? CONTROL_KEYS.reduce((rest, [keys, meant]) => rest.replace(keys, meant), text) : text

/** Arguments as an object, where the producer wrote them as a JSON string. */
export const decodedArguments = (args: unknown): unknown => {
  if (typeof args !== "string" || !/^\s*\{\s*"/.test(args)) return args
  return embeddedJson(args) ?? args
}

/** Decoded arguments by name. Bare text is `input`. */
export const fieldsOf = (args: unknown): JsonObject => (isObject(args) ? args : { input: args })

/** The table's tool of this name, also behind the name of a server, as in `mcp__files__write_file`. */
export const knownTool = (name: string): Tool | undefined => {
  const own = TOOLS.get(name)
  if (own !== undefined) return own
  const bare = TOOLS.get(name.replace(/^.*(?:__|\.)/, ""))
  // A server's `list` or `task` need not be as harmless as an agent's own.
  return bare !== undefined && Object.keys(bare).length > 0 ? bare : undefined
}

/** What a call's tool does, given its arguments. */
export const toolOf = (name: string, fields: JsonObject): Tool | undefined => {
  const { code, language } = fields
  const isShellCode =
    typeof code === "string" && typeof language === "string" && /^(?:shell|(?:ba|z)?sh)$/i.test(language)
  if (isShellCode && /exec|run|interpret/i.test(name)) return SHELL_CODE
  const verb = typeof fields.command === "string" ? fields.command : ""
  const tool = knownTool(name) ?? (NOT_A_SHELL.test(name) || VERBS.has(verb) ? TOOLS.get("text_editor") : undefined)
  if (tool !== undefined) return tool.verbs === undefined ? tool : (valueAt(tool.verbs, verb) as Tool | undefined)
  if (!listed(LIKE_A_SHELL.runs!).some((key) => fields[key] !== undefined)) return undefined
  const program = name.replace(/^.*(?:__|\.)/, "").replace(/_(?:generic|command|cli)$/, "")
  return subcommandIndex([program]) > 0 ? { ...LIKE_A_SHELL, program } : LIKE_A_SHELL
}

const quote = (word: string): string => (/^[\w./:,+@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)

const isStrings = (value: unknown): value is ReadonlyArray<string> =>
  isArray(value) && value.every((word) => typeof word === "string")

/** The arguments that hold the words after a program. */
export const WORD_LISTS = ["args", "argv", "arguments"]

const scriptIn = (key: string, fields: JsonObject): string | undefined => {
  const given = fields[key]
  if (given === undefined) return undefined
  const isEncoded = key === "commands" && typeof given === "string" && /^\s*\[\s*[{"]/.test(given)
  const value = isEncoded ? embeddedJson(given) : given
  if (typeof value === "string") {
    const words = WORD_LISTS.map((list) => fields[list]).find(isStrings)
    return words === undefined ? value : [value, ...words.map(quote)].join(" ")
  }
  if (isStrings(value)) return key === "commands" ? value.join("\n") : value.map(quote).join(" ")
  if (key === "commands" && isArray(value)) {
    // Each of a batch runs in a shell of its own.
    const scripts = value.flatMap((item) => (isObject(item) && typeof item.command === "string" ? item.command : []))
    return scripts.length < value.length ? undefined : scripts.map((script) => `(\n${script}\n)`).join("\n")
  }
  return key === "action" && isObject(value) ? (scriptIn("command", value) ?? scriptIn("commands", value)) : undefined
}

/** The text that a call hands to a shell. */
export interface ShellText {
  /** The argument that holds it. */
  readonly key: string
  /** Empty for a bare key press or a poll. */
  readonly script: string
  /** It is typed at a running terminal, where a program other than the shell may be reading. */
  readonly isTyped: boolean
  /** What is typed, blanks included. A named key is taken to end the line. */
  readonly keys: string | undefined
}

export const shellTextOf = (tool: Tool | undefined, fields: JsonObject): ShellText | undefined => {
  for (const key of listed(tool?.runs ?? tool?.types ?? "")) {
    const given = scriptIn(key, fields)
    if (given === undefined) continue
    const program = tool?.program
    const text = program === undefined || given.split(/\s+/).includes(program) ? given : `${program} ${given}`
    const isTyped = tool?.types !== undefined || key === "keystrokes" || String(fields.is_input) === "true"
    const script = isTyped ? withoutControlKeys(text) : text
    const isKey = KEY_NAME.test(script.trim())
    const keys = !isTyped ? undefined : isKey ? (script === "Space" ? " " : "\n") : script
    return { key, script: isKey || script.trim() === "" ? "" : script, isTyped, keys }
  }
  return undefined
}

const gathered = (value: unknown, strings: Array<string>): Array<string> => {
  if (typeof value === "string") strings.push(value)
  else if (isArray(value) || isObject(value)) for (const inner of Object.values(value)) gathered(inner, strings)
  return strings
}

const pathOf = once((key: string): ReadonlyArray<string> => key.split("."))

/** Every string in a value. */
export const stringsIn = (value: unknown): Array<string> => gathered(value, [])

/** The strings under these keys, in which a dot leads to an inner one, also of each item of a list. */
export const stringsAt = (fields: JsonObject, keys = ""): Array<string> => {
  const strings: Array<string> = []
  for (const key of listed(keys)) {
    const [outer, inner] = pathOf(key)
    const value = fields[outer!]
    if (value !== undefined)
      gathered(inner === undefined ? value : [value].flat().map((one) => valueAt(one, inner)), strings)
  }
  return strings
}
