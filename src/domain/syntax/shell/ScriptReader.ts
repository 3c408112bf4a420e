import { type CommandNode, forEachChild, parse, type ParsedScript, type SyntaxNode } from "unbash"
import type { Command, Found, Unfollowed, Words } from "./Command.ts"
import { deciding } from "./deciding.ts"
import { expandWord, type Surroundings } from "./expand.ts"
import { UNKNOWN } from "./marks.ts"
import { isOverlong, MAX_SCRIPT_CHARACTERS, MAX_SCRIPT_WORDS, MAX_SHELL_NESTING } from "./scriptLimit.ts"
import type { Shell, WrittenFiles } from "./Shell.ts"
import { readCommand, readRedirected } from "./simpleCommand.ts"

/** Where a piece of a script runs. */
export interface Context {
  readonly shell: Shell
  /** Standard input, where it is not the terminal. */
  readonly input: string | undefined
  readonly doubt: Unfollowed | undefined
  /** The text of the nearest script. */
  readonly source: string
  readonly depth: number
  /** Inside what `ssh` runs. */
  readonly isRemote?: boolean | undefined
}

/** The parser's time grows with the square of the here-documents on a line. */
const CROWDED_LINE = 1000
const MAX_STAGES = 100
/** A loop over more words than this is read once, with its variable unknown. */
const MAX_TURNS = 100

const isCrowded = (script: string): boolean =>
  script.length > 3 * CROWDED_LINE && script.split("\n").some((line) => line.split("<<").length > CROWDED_LINE)

const isTest = (node: SyntaxNode): boolean =>
  node.type === "TestCommand" ||
  (node.type === "Command" && /^(?:\[|test|grep|which|type|false)$/.test(node.name?.value ?? ""))

/** The tree of a script, unless it is past a limit. A carriage return would become part of a word. */
export const parseScript = (script: string): ParsedScript | undefined =>
  isOverlong(script) || isCrowded(script) ? undefined : parse(script.replaceAll("\r\n", "\n"))

/** Follows a script as a shell would, but runs nothing. Its methods give what the commands print. */
export class ScriptReader {
  readonly found: Found = { commands: [], unfollowed: [] }
  readonly files: WrittenFiles
  /** The functions whose bodies have been read. */
  readonly called = new Set<SyntaxNode>()
  /** The written files that were read because a path could stand for them. Each is read so once. */
  readonly guessed = new Set<string>()
  /** The functions and aliases that are being read. One that calls itself runs no other commands than it already has. */
  readonly running = new Set<SyntaxNode | string>()
  /** The commands whose exit code is that of the outermost script. */
  deciding = new Set<SyntaxNode>()
  /** Loops, functions and variables multiply the work, which must stay in proportion to a script. */
  private allowance = 4 * MAX_SCRIPT_CHARACTERS
  private wordsLeft = MAX_SCRIPT_WORDS

  constructor(files: WrittenFiles) {
    this.files = files
  }

  giveUp(cause: Unfollowed, text: string, codeIn?: string): string {
    const last = this.found.unfollowed.at(-1)
    if (last?.cause !== cause || last.text !== text || last.codeIn !== codeIn)
      this.found.unfollowed.push({ cause, text, codeIn })
    return UNKNOWN
  }

  /** Whether there is room for work of this size, which lists so many words. */
  affords(characters: number, { depth }: Context, words = 0): boolean {
    const fits = (this.allowance -= characters) >= 0 && (this.wordsLeft -= words) >= 0 && depth <= MAX_SHELL_NESTING
    if (!fits) this.giveUp("too_long", "")
    return fits
  }

  script(source: string, { shell, input, doubt, depth, isRemote }: Omit<Context, "source">): string {
    const context = { shell, input, doubt, source, depth, isRemote }
    if (!this.affords(source.length, context)) return UNKNOWN
    const tree = parseScript(source)
    if (tree === undefined) return this.giveUp("too_long", "")
    if (depth === 0) this.deciding = new Set(deciding(tree))
    const known = context.shell.functions
    const output = this.node(tree, context)
    // A function that the script does not call by name may still be called, by a trap or in a later call.
    for (const [name, definition] of context.shell.functions) {
      if (known.get(name) === definition || this.called.has(definition)) continue
      this.node(definition.body, { ...context, shell: Object.assign(context.shell.copy(), { parameters: undefined }) })
    }
    return output
  }

  /** For the words of a command. */
  surroundings(context: Context): Surroundings {
    return {
      shell: context.shell,
      run: (node) => this.children(node, { ...context, shell: context.shell.copy(), depth: context.depth + 1 }),
    }
  }

  private children(node: SyntaxNode, context: Context): string {
    let output = ""
    forEachChild(node, (child) => {
      const more = this.node(child, context)
      output = isOverlong(output) ? UNKNOWN : output + more
    })
    return output
  }

  /** A shell stops at a fault, while a terminal goes on with the next line, so what comes from there on is in doubt. */
  private broken({ commands }: ParsedScript, fault: number, context: Context): string {
    const doubt = context.doubt ?? "bad_syntax"
    for (const statement of commands) this.node(statement, statement.end < fault ? context : { ...context, doubt })
    return this.giveUp(doubt, context.source)
  }

  private branch(node: SyntaxNode, context: Context): Shell {
    const shell = context.shell.copy()
    this.node(node, { ...context, shell })
    return shell
  }

  private oneOf(branches: ReadonlyArray<SyntaxNode>, context: Context): string {
    for (const shell of branches.map((node) => this.branch(node, context))) context.shell.join(shell)
    return UNKNOWN
  }

  /** What follows `&&` is taken to run, unless it follows a test. */
  private chain(commands: ReadonlyArray<SyntaxNode>, operators: Words, context: Context): string {
    let inner = context
    let output = ""
    for (let at = 0; at < commands.length; at++) {
      const one = commands[at]!
      output += at > 0 && operators[at - 1] === "||" ? this.oneOf([one], inner) : this.node(one, inner)
      if (inner === context && operators[at] === "&&" && isTest(one))
        inner = { ...context, shell: context.shell.copy() }
    }
    context.shell.join(inner.shell)
    return output
  }

  private pipeline(stages: ReadonlyArray<CommandNode>, context: Context): string {
    if (stages.length === 1) return this.node(stages[0]!, context)
    if (stages.length > MAX_STAGES) return this.giveUp("too_long", "")
    const { commands } = this.found
    const earlier: Array<Command> = []
    let { input } = context
    for (const stage of stages) {
      const start = commands.length
      input = this.node(stage, { ...context, shell: context.shell.copy(), input })
      const own = commands.slice(start)
      for (const command of earlier) command.feeds.push(own)
      for (const command of own) earlier.push(command)
    }
    return input ?? ""
  }

  private turns(name: string, values: Words, body: SyntaxNode, context: Context): string {
    for (const value of values.length > MAX_TURNS || values.length === 0 ? [UNKNOWN] : values) {
      context.shell.set(name, [value])
      this.node(body, context)
    }
    return UNKNOWN
  }

  /** What a loop assigns has another value in each turn. */
  private forget(node: SyntaxNode, shell: Shell): void {
    if (node.type === "Assignment") shell.set(node.name, [UNKNOWN])
    else if (node.type !== "Word") forEachChild(node, (child) => this.forget(child, shell))
  }

  node(node: SyntaxNode, context: Context): string {
    if (!this.affords(1, context)) return UNKNOWN
    const { shell } = context
    switch (node.type) {
      case "Script":
        return node.errors?.length ? this.broken(node, node.errors[0]!.pos, context) : this.children(node, context)
      case "Statement":
        return this.node(node.command, node.background ? { ...context, shell: shell.copy() } : context)
      case "Command":
        return readCommand(this, node, context)
      case "Redirected":
        return readRedirected(this, node, context)
      case "Pipeline":
        return this.pipeline(node.commands, context)
      case "AndOr":
        return this.chain(node.commands, node.operators, context)
      case "Subshell":
        return this.node(node.body, { ...context, shell: shell.copy() })
      case "If":
        this.node(node.clause, context)
        return this.oneOf([node.then, ...node.elif, ...(node.else ? [node.else] : [])], context)
      case "Case":
        this.node(node.word, context)
        return this.oneOf(node.items, context)
      case "For":
      case "Select": {
        const around = this.surroundings(context)
        const values = node.wordlist?.flatMap((word) => expandWord(word, around)) ?? shell.parameters ?? []
        return this.turns(node.name.value, values, node.body, context)
      }
      case "While":
      case "ArithmeticFor":
        this.forget(node.body, shell)
        this.children(node, context)
        return UNKNOWN
      case "Function":
        if (shell.define(node)) return ""
        return this.oneOf([node.body], context)
      case "CommandExpansion":
      case "ProcessSubstitution":
        return this.surroundings(context).run(node)
      default:
        return this.children(node, context)
    }
  }
}
