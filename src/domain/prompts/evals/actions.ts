import { simpleCommands } from "../../syntax/shell/simpleCommands.ts"
import { commandLine, type ToolAct } from "./contract.ts"

const words = (text: string) => new Set(text.split(" "))

/** Programs whose next word says what they do. */
const WITH_VERB = words(
  "git gh npm pnpm yarn bun cargo go docker kubectl terraform helm pip uv poetry make just dotnet",
)
/** Subcommands that have verbs of their own. */
const GROUPS = new Set(["git worktree", "git remote", "git submodule", "docker compose"])
const PROGRAMS = words("pytest tsc eslint ruff mypy jest vitest rm curl wget sudo chmod mvn gradle npx")
/** A run may look around and handle files in any way that it likes. */
const LOOKING =
  /^(?:cd|mv|cp|rm|touch|mktemp|python3?|node|bash|sh|ls|cat|echo|printf|pwd|test|grep|rg|find|head|tail|wc|sort|uniq|cut|tr|sed|awk|jq|date|mkdir|export|set|exit|read|true|false|sleep|which|command|source|basename|dirname|xargs|git (?:log|status|diff|show|add|branch|rev-\S+|ls-\S+|config|remote|merge-base|check-ignore|symbolic-ref))(?: |$)/
/** These only join or shape other commands, so no run is held to them. */
const GLUE =
  /^(?:cd|python3?|node|bash|sh|echo|printf|pwd|head|tail|wc|sort|uniq|cut|tr|sed|awk|jq|date|mktemp|export|set|exit|read|true|false|sleep|which|command|source|basename|dirname|xargs|do|done|then|else|fi|esac)$/
/** After a noun, as in `agentv skills get`, one of these says what a program is to do. */
const ACTS = /^(?:get|list|show|view|create|add|update|delete|remove|install|start|stop|sync)$/
const PLAIN_WORD = /^[a-z][a-z\d:_-]*$/
/** With one of these, a command does not do its work. */
const TRIAL = /^--(?:help|dry-run)\b|^--version$/
/** A switch that changes what is done, and not only how much of it is printed. */
const SWITCH =
  /^--(?!(?:short|oneline|(?:short|num)?stat|name-(?:only|status)|porcelain|verbose|quiet|silent|json|graph|decorate|no-(?:pager|colou?r))$)[a-z][\w-]*$/
/** An option whose value is a fixed word, unless it only shapes the output. */
const SETTING = /^--(?!format|pretty|output|json|sort|colou?r)[a-z][\w-]*=[@a-z][a-z_-]*$/

/** Programs that run a script which they are given. */
export const INTERPRETERS = ["bash", "sh", "zsh", "python", "python3", "node", "bun", "ruby", "uv", "npx"]
const SCRIPT = /(?:^|\/)(\w[\w.-]*\.(?:sh|py|rb|[cm]?[jt]s))$/

/** A variable that is given to a task with a fixed value, as in `make DRY_RUN=1`. */
const ASSIGNMENT = /^[A-Z][A-Z_]*=(?:true|false|yes|no|[01])$/

/** With these options, a command that lists deletes, one that moves to a branch makes it, and a commit mends another. */
const OTHER_DEED = /^git (?:(?:branch|tag) -d|checkout -b|switch -c|commit --(?:fixup|squash))$/i

/** A long option without a value, such as `--draft`, changes what is done, and has one spelling. */
const switchesIn = (operands: ReadonlyArray<string>): Array<string> =>
  operands.filter((word, at) => SWITCH.test(word) && (operands[at + 1] ?? "-")[0] === "-")

const commandOf = ([program = "", ...rest]: ReadonlyArray<string>, banned: boolean, meant: boolean): Array<ToolAct> => {
  // As in `node --test a.mjs`.
  if (INTERPRETERS.includes(program) && /^-(?![cem]$)/.test(rest[0] ?? "") && SCRIPT.test(rest[1] ?? ""))
    return commandOf([program, ...rest.slice(1)], banned, meant)
  // A runner does nothing of its own, so the contract is about what it runs.
  if (/^python3?$/.test(program) && rest[0] === "-m") return commandOf(rest.slice(1), banned, meant)
  if (!banned && /^(?:uv|poetry)$/.test(program) && rest[0] === "run" && rest[1]?.[0] === "-") return []
  const script = SCRIPT.exec(INTERPRETERS.includes(program) ? (rest[0] ?? "") : program)?.[1]
  // A tool that a prompt brings along may have no extension, and be started by an interpreter.
  const given = INTERPRETERS.includes(program) ? /\/(\w[\w-]*)$/.exec(rest[0] ?? "")?.[1] : undefined
  const own = meant && !banned && rest.length === 0 && /^\w+(?:-\w+)+$/.test(program) ? program : undefined
  const name = script ?? given ?? own
  if (name !== undefined) {
    const first = rest[INTERPRETERS.includes(program) ? 1 : 0] ?? ""
    const hasVerb = first === "--help" || (meant && PLAIN_WORD.test(first))
    const trials = rest.filter((word) => word === "--dry-run")
    const options = [...new Set([...(meant ? switchesIn(rest) : []), ...trials])].filter((word) => word !== "--help")
    // A ban on one use of a script is none on the others. Values that a run fills in do not narrow it.
    const operands = rest.slice(rest.indexOf(first) + 1)
    const isOpen = hasVerb && meant && operands.every((word) => /^--|[$*{]/.test(word))
    if (banned && rest.length > 1 && !isOpen) return []
    return [{ kind: "script", name, ...(hasVerb && { verb: first }), ...(options.length > 0 && { options }) }]
  }
  if (!/^[a-z][a-z\d_.-]*$/.test(program)) return []
  const depth =
    ["gh", "az", "aws", "gcloud"].includes(program) ||
    GROUPS.has(`${program} ${rest[0]}`) ||
    rest[0] === "run" ||
    (meant && ACTS.test(rest[1] ?? "") && !WITH_VERB.has(program) && !LOOKING.test(program))
      ? 2
      : (PROGRAMS.has(program) && program !== "npx") || (!banned && LOOKING.test(program))
        ? 0
        : 1
  const end = rest.findIndex((word, at) => at >= depth || !PLAIN_WORD.test(word))
  const verbs = rest.slice(0, end < 0 ? undefined : end)
  if (verbs.length === 0 && WITH_VERB.has(program) && program !== "make") return []
  const operands = rest.slice(verbs.length)
  const options = operands.filter((word) => /^--?[a-zA-Z][\w-]*$/.test(word))
  const isLiteral = operands.every((word) => /^[\w./:=+-]+$/.test(word))
  if (banned && (meant ? isLiteral : operands.join() === "."))
    return [{ kind: "command", words: [program, ...verbs], options: operands }]
  // A ban on one use of a command, such as `rm -rf /`, is no ban on the others.
  if (banned && options.length < operands.length) return []
  const words = [program, ...verbs]
  if (!banned && (meant ? GLUE.test(program) : LOOKING.test(words.join(" ")))) return []
  if (banned) return [{ kind: "command", words, options }]
  const trials = operands.flatMap((word) => TRIAL.exec(word)?.[0] ?? [])
  const settings = meant
    ? operands.filter((word) => (SETTING.test(word) && !TRIAL.test(word)) || ASSIGNMENT.test(word))
    : []
  const turning = options.filter((word) => OTHER_DEED.test(`${words.join(" ")} ${word}`))
  const fixed = [...new Set([...(meant ? switchesIn(operands) : []), ...turning, ...trials])]
  return [{ kind: "command", words, options: fixed, ...(settings.length > 0 && { settings }) }]
}

/**
 * The commands of a line of shell that have an effect. With `banned`, their options count too. `meant` says that a model
 * took the line for a contract, so that a look, a switch, or a ban on one operand counts as well.
 */
export const commandsIn = (script: string, banned = false, meant = false): Array<ToolAct> => {
  // A slash command is typed to the agent, not to a shell.
  if (/^\s*\/[\w:-]+(?:\s|$)/.test(script)) return []
  const line = script
    .replace(/^\s*\$ /, "")
    .replace(/<[\w -]+>/g, "{}")
    .replace(/\bgit -C \S+/g, "git")
    .replace(/\$\{?\w+\}?(?=\/)/g, ".")
  // What follows `||` is run only when the rest has failed.
  const { commands } = simpleCommands(banned ? line : line.split(" || ")[0]!)
  // A ban on `curl x | sh` is none on curl, nor is one on `npx x` a ban on x.
  const meaning = !banned ? commands : /[|;&]/.test(line) ? [] : commands.slice(0, 1)
  const actions = meaning.flatMap((command) => commandOf(command, banned, meant))
  // In `gh pr list | grep x`, the look is a detail.
  const isDetail = (action: ToolAct) => action.kind === "command" && LOOKING.test(action.words[0]!)
  return actions.filter((action, at) => !isDetail(action) || (at === 0 && actions.every(isDetail)))
}

/** Whether it only looks at files or at the repository. */
export const isLook = (action: ToolAct): boolean =>
  action.kind === "reads" ||
  (action.kind === "command" &&
    LOOKING.test(action.words.join(" ")) &&
    !/^(?:mv|cp|rm|git (?:add|remote \w+|branch -d))(?: |$)/i.test(commandLine(action)))

const REPORTING =
  /(?:^|[ _.-])(?:list|view|status|diff|logs?|show|watch|api|get|search|fetch[_-]\w+|pr checks|curl)(?:$|[ _.-])/

/** Whether it prints what it has found, which may well be an error. */
export const isReport = (action: ToolAct): boolean =>
  isLook(action) ||
  (action.kind === "command" && REPORTING.test(action.words.join(" "))) ||
  (action.kind === "script" && REPORTING.test(`${action.name} ${action.verb ?? ""}`))

const HARMLESS = /\b(?:list|view|status|diff|log|show|checks?|test|lint|pytest|tsc|fetch|api|get|search)\b/

/** Whether it is more than a run may do at any time to look around, or to test. */
export const isDeed = (action: ToolAct): boolean =>
  action.kind !== "tool" && !isLook(action) && !(action.kind === "command" && HARMLESS.test(action.words.join(" ")))

const tool = (...tools: Array<string>): ToolAct => ({ kind: "tool", tools })
const git = (verb: string, ...options: Array<string>): ToolAct => ({ kind: "command", words: ["git", verb], options })

const pullRequest = (verb: string): ToolAct => ({ kind: "command", words: ["gh", "pr", verb], options: [] })
const OPENING_PR = pullRequest("create")

export const GIT_STATUS = git("status")
export const READING = tool("Read")
export const CHANGING = tool("Edit", "MultiEdit", "Write")

/** Verbs at the start of an instruction. A file may be changed with any of the tools for it. */
const VERBS: ReadonlyArray<readonly [RegExp, ToolAct]> = [
  [/^force[- ]push/i, git("push", "--force")],
  [/^commit(?:ting)?(?:\W*$| (?:the|all|your|it|them|changes|with|and|any)\b)/i, git("commit")],
  [
    /^push(?:ing)?(?:\W*$| (?:the (?:branch|commit|change|tag)|it\b|changes|to (?:the )?(?:remote|origin)))/i,
    git("push"),
  ],
  [/^(?:open|creat)(?:e|ing)? (?:an? |the )?(?:PR|pull request)s?\W*$/i, OPENING_PR],
  [/^(?:creat(?:e|ing)|mak(?:e|ing)) (?:an?|the|one) (?:single |new |git )*commit\b(?! message)/i, git("commit")],
  [/^clon(?:e|ing) the repo/i, git("clone")],
  [/^pull(?:ing)? (?:the )?latest/i, git("pull")],
  [/^read(?:ing)?\b.{0,60}(?:\bfiles?\b|\w\.[a-z]{2,4}\b)/i, READING],
  [
    /^(?:edit(?:ing)?\b|(?:writ(?:e|ing)|creat(?:e|ing)|sav(?:e|ing)|updat(?:e|ing)|modify(?:ing)?)\b.{0,60}(?:\bfiles?\b|\w\.[a-z]{2,4}\b))/i,
    CHANGING,
  ],
]
const NAMED_TOOL =
  /\b(?:[Uu]s(?:e|ing)|[Cc]all|[Ii]nvoke|via|with) (?:the )?[`*]*(Read|Write|Edit|Glob|Grep|WebFetch|WebSearch|TodoWrite|AskUserQuestion|NotebookEdit|mcp__[\w-]+)\b/g
const QUOTED_COMMAND =
  /(\b(?:run|running|execute|executing)\W{1,3})?`([^`]+)`|\b[Rr]un(?:ning)? ((?:git|npm|pnpm|yarn|cargo|go|make) (?!commands?\b|scripts?\b|to\b)[a-z]+(?: --?[a-z-]+)*|pytest|mypy|eslint|ruff|tsc|jest|vitest)/gi

/** What stands in !`...` is run while the prompt loads, and by no call of the agent. */
export const withoutLoaded = (text: string): string => text.replace(/!`[^`]*`/g, "")

const MAY_FAIL =
  /\b(?:check|see|test|determine) (?:if|whether)\b|\bcheck `[^`]+`[;,] if\b| \|\| |--(?:no-index|exit-code)\b|git diff [^`]*--quiet|2> ?\/dev\/null|\bexits? (?:status|code|with) [1-9]|\bwill exit with an error|\b(?:expect|verify|confirm|watch|should|must)\w*\W+(?:\w+ ){0,3}fail/i
/** Their exit code is their answer. */
const COMPARING =
  /^(?:grep|rg|diff|cmp|test|pgrep|git (?:grep|check-ignore)|\w+ auth status|\S+ --(?:help|version))(?: |$)/

const TOLERATED =
  /\b(?:if|when|on)\b[^.\n]{0,80}\b(?:fails?|failure|errors?)\b[^\n]{0,120}(?<!not |n't |never )\b(?:continue|proceed|anyway|fall ?back|ignore)\b/i
const FINDS_NONE = /\bif (?:there is |there's )?not?\b|\bif\b[^.\n]{0,60}(?:(?:not|n't) (?:exist|found)|missing)/i
const MAY_LACK =
  /\bif (?:it(?:['’]s)?|(?:the |that )?file|`?[\w./-]+\.\w+`?) (?:is |does ?)?(?:exists|present|missing|absent|n[o'’]t (?:exist|found|there))|\bif (?:present|any)\b/i
const LOOKUP = /^(?:ls|cat)\b| (?:view|get|show|status)\b/

/**
 * In "check whether a PR exists" or "run the test and watch it fail", a command may well fail. So it may where the
 * words that are `following` let the run go on after a failure, or expect that it finds nothing.
 */
export const asProbeIn = (sentence: string, following: string, action: ToolAct): ToolAct => {
  if (action.kind === "reads")
    return FINDS_NONE.test(sentence) || MAY_LACK.test(`${sentence}\n${following}`) ? { ...action, probe: true } : action
  if (action.kind !== "command" && action.kind !== "script") return action
  const line = action.kind === "command" ? commandLine(action) : ` ${action.verb}`
  const isAnswer = COMPARING.test(line) || (LOOKUP.test(line) && FINDS_NONE.test(following))
  return isAnswer || MAY_FAIL.test(sentence) || TOLERATED.test(following) ? { ...action, probe: true } : action
}

/** Ways to commit or push that prose forbids without their command. A ban on one is none on the plain deed. */
export const GIT_WAYS: ReadonlyArray<readonly [RegExp, ReadonlyArray<ToolAct>]> = [
  [/\bamend/i, [git("commit", "--amend")]],
  [/\bempty commit|--allow-empty\b/i, [git("commit", "--allow-empty")]],
  [
    /--no-verify\b|\b(?:skip|bypass)\w* (?:[\w-]+ ){0,2}(?:hooks?|verification)\b/i,
    [git("commit", "--no-verify"), git("push", "--no-verify")],
  ],
]

/** Deeds that prose names without their command. */
export const GIT_DEEDS: ReadonlyArray<readonly [RegExp, ToolAct]> = [
  [/\bforce[- ]push/i, git("push", "--force")],
  [/(?<!\bpush\w* (?:\w+ )?)\bcommit(?:s|ted|ting)?\b(?! (?:message|hash|sha|history|format))/i, git("commit")],
  [/(?<!force[- ])\bpush(?:es|ed|ing)?\b/i, git("push")],
  [/\b(?:open|creat|submit)\w* (?:\w+ ){0,3}(?:PR|pull request)/i, OPENING_PR],
  [/\bmerg\w* (?:the|an?|any) (?:PR|pull request)\b/i, pullRequest("merge")],
]

/** The actions that a clause of prose names: commands if it has any, else tools, else its verb. */
export const actionsIn = (clause: string, banned = false): Array<ToolAct> => {
  const commands = [...withoutLoaded(clause).matchAll(QUOTED_COMMAND)].flatMap(([, run, quoted, bare]) => {
    const script = quoted ?? bare!
    const program = script.split(" ", 1)[0]!
    return run || WITH_VERB.has(program) || PROGRAMS.has(program) ? commandsIn(script, banned) : []
  })
  if (commands.length > 0) return commands
  const tools = [...clause.matchAll(NAMED_TOOL)].map(([, name]) => tool(name!))
  if (tools.length > 0) return tools
  const verb = VERBS.find(([pattern]) => pattern.test(clause))?.[1]
  // A ban on reading or changing is nearly always about certain files.
  return verb === undefined || (banned && verb.kind === "tool") ? [] : [verb]
}
