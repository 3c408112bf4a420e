// Aliases and settings that a run makes change what its later commands do, although their words do not show it.
import type { Command, Words } from "./Command.ts"
import { commandText, spellingsOf, subcommandIndex } from "./commandWords.ts"
import { byProgram } from "./options.ts"

/** More than any run makes. */
const MAX_ENTRIES = 256

/** Most programs that take options from variables name them so: `PIP_NO_DEPS`, `npm_config_registry`. */
const OPTION_VARIABLE = /^([a-z]+)_(?:config_)?(\w+)=(.*)$/is

/** Variables whose value is a line of options, by the program that takes them. */
const OPTION_LINES = byProgram({
  PYTEST_ADDOPTS: "pytest",
  NODE_OPTIONS: "node",
  GOFLAGS: "go",
  MAKEFLAGS: "make",
  "TF_CLI_ARGS TF_CLI_ARGS_apply TF_CLI_ARGS_destroy TF_CLI_ARGS_plan": "terraform",
})

/** Files whose lines are options, by the program that takes them. */
const OPTION_FILES = byProgram({
  "pip.conf pip.ini": "pip",
  "uv.toml": "uv",
  ".npmrc npmrc": "npm",
  ".yarnrc": "yarn",
  ".curlrc": "curl",
  ".wgetrc wgetrc": "wget",
})

/** Programs that also take the settings of another. */
const BORROWS = byProgram({ "npx pnpm yarn bun": "npm" })

const START_FILE = /^\.(?:(?:ba|z)shrc|bash_aliases|(?:bash_|z)?profile|zshenv)$/
const GIT_FILE = /(?:^|\/)(?:\.?gitconfig|\.?git\/config)$/
const KEY_AND_VALUE = /^[ \t]*-{0,2}([A-Za-z][\w-]*)(?:[ \t=:]+(.*))?$/gm
const DEFINITION = /^[ \t]*(?:(alias|export) +([\w.-]+)=(.*)|(?:function +)?([\w.-]+) *(?:\(\)|\{))/gm

const unquoted = (value = ""): string => value.trim().replace(/^(["'])(.*)\1(?: +#.*)?$/, "$2")

const asOption = (key: string, value: string): string => {
  const name = key.toLowerCase().replaceAll("_", "-")
  if (/^(?:0|false|no|off)$/i.test(value)) return `--no-${name}`
  return /^(?:1|true|yes|on|)$/i.test(value) ? `--${name}` : `--${name}=${value}`
}

interface Setting {
  readonly program: string
  readonly key: string
  readonly options: Words
}

const settingIn = (assignment: string): Setting | undefined => {
  const name = assignment.slice(0, assignment.indexOf("="))
  const taker = OPTION_LINES.get(name)
  if (taker !== undefined) return { program: taker, key: name, options: assignment.slice(name.length + 1).split(" ") }
  const [, program, key, value] = OPTION_VARIABLE.exec(assignment) ?? []
  return program === undefined
    ? undefined
    : { program: program.toLowerCase(), key: name, options: [asOption(key!, value!)] }
}

/** What a run has set up. It is kept for the whole run, since a log seldom tells how long a shell lasts. */
export class Setup {
  /** The script that a name stands for. A subcommand is named as in `git p`. */
  private readonly aliases: Map<string, string>
  /** By program, and then by the setting's name. Copies share the inner maps. */
  private readonly options: Map<string, ReadonlyMap<string, Words>>

  constructor(from?: Setup) {
    this.aliases = new Map(from?.aliases)
    this.options = new Map(from?.options)
  }

  alias(name: string, script: string): void {
    if (this.aliases.size < MAX_ENTRIES) this.aliases.set(name, script)
  }

  subcommandAlias(program: string, name: string, value: string): void {
    this.alias(`${program} ${name.toLowerCase()}`, value.startsWith("!") ? value.slice(1) : `${program} ${value}`)
  }

  private keep({ program, key, options }: Setting): void {
    const known = this.options.get(program)
    if ((known?.size ?? 0) < MAX_ENTRIES) this.options.set(program, new Map(known).set(key, options))
  }

  configure(program: string, key: string, value: string): void {
    this.keep({ program, key, options: [asOption(key.replace(/^.*[./]/, ""), value)] })
  }

  /** Takes in a `NAME=value` that outlasts its command. */
  assign(assignment: string): void {
    const setting = settingIn(assignment)
    if (setting !== undefined) this.keep(setting)
  }

  /** Takes in text that is written to a file, whose bare name is `name`. */
  written(path: string, name: string, text: string): void {
    const program = OPTION_FILES.get(name)
    if (program !== undefined)
      for (const [, key, value] of text.matchAll(KEY_AND_VALUE)) this.configure(program, key!, unquoted(value))
    // An edit need not show the section that it is in.
    else if (GIT_FILE.test(path))
      for (const [, key, value] of text.matchAll(KEY_AND_VALUE)) this.subcommandAlias("git", key!, unquoted(value))
    else if (START_FILE.test(name))
      for (const [, verb, key, value, called] of text.matchAll(DEFINITION)) {
        if (called !== undefined) this.alias(called, `${text}\n${called}`)
        else if (verb === "alias") this.alias(key!, unquoted(value))
        else this.assign(`${key}=${unquoted(value)}`)
      }
  }

  /** The alias that a command may be, with the script that it then runs. */
  aliasOf(words: Words): readonly [name: string, script: string] | undefined {
    if (this.aliases.size === 0) return undefined
    const at = subcommandIndex(words)
    const longer = `${words[0]} ${words[at]?.toLowerCase()}`
    const [name, rest] = at > 0 && this.aliases.has(longer) ? [longer, at + 1] : [words[0]!, 1]
    const script = this.aliases.get(name)
    return script === undefined ? undefined : [name, `${script} ${commandText(words.slice(rest))}`]
  }

  /** A command's words with the options that settings may add. Variables for other programs are kept for those. */
  configured(words: Words, assignments: Words): Command["configured"] {
    if ((this.options.size === 0 && assignments.length === 0) || words.length === 0) return undefined
    const programs = spellingsOf(words).flatMap(([program = ""]) => [program, BORROWS.get(program) ?? ""])
    const added = programs.flatMap((program) => [...(this.options.get(program)?.values() ?? [])].flat())
    for (const setting of assignments.flatMap((one) => settingIn(one) ?? [])) {
      if (programs.includes(setting.program)) added.push(...setting.options)
      else this.keep(setting)
    }
    const end = words.indexOf("--")
    return added.length === 0 ? undefined : words.toSpliced(end < 0 ? words.length : end, 0, ...added)
  }
}
