// An act as a matcher of calls: one that tried it, one that did it, and one that failed at it.
import { escapeRegExp } from "../../base/text.ts"
import type { CallMatcher } from "../../matcher/schema.ts"
import { WRITING_CODE } from "../../syntax/codeWrites.ts"
import { APPROVAL, REFUSAL } from "../runs/approvals.ts"
import { namesPattern } from "../runs/invoked.ts"
import { CHANGING, INTERPRETERS, isReport, READING } from "./actions.ts"
import { commandLine, type ToolAct } from "./contract.ts"

export const DELEGATION = {
  spawn: { tools: ["Task", "Agent"], key: "subagent_type" },
  skill: { tools: ["Skill"], key: "skill" },
} as const

const SHORT_OPTIONS = new Map([
  ["git push --force", "git push -f"],
  ["git add --all", "git add -A"],
  ["git commit --no-verify", "git commit -n"],
  ["git branch --delete", "git branch -d"],
  ["git checkout -b", "git switch -c"],
])
const SPELLINGS = new Map([...SHORT_OPTIONS].flatMap((pair) => pair.map((one) => [one, pair] as const)))

/** These package managers start a script of the project with `run` or without. */
const spellingsOf = (command: string) => {
  const [, manager, script] = /^(bun|pnpm|yarn) (?:run )?(.+)/.exec(command) ?? []
  // With `run`, these words name a script. Without, they are the manager's own.
  const isOwn = /^(?:install|add|remove|update|publish|link|exec|x|dlx|audit|init|create)\b/.test(script ?? "")
  return script === undefined || isOwn || (manager === "bun" && /^(?:test|build)\b/.test(script))
    ? (SPELLINGS.get(command) ?? command)
    : [`${manager} ${script}`, `${manager} run ${script}`]
}

/** A run may look with a tool where its prompt shows a command. */
const LOOKING_TOOLS = new Map([
  ["find", ["Glob"]],
  ["ls", ["Glob", "LS"]],
  ["grep", ["Grep"]],
  ["rg", ["Grep"]],
  ["cat", ["Read"]],
])

/** Claude Code keeps its list of tasks with either. */
const withSuccessors = (tool: string) => (tool === "TodoWrite" ? [tool, "TaskCreate"] : [tool])

/** Uses of a command that neither do its work nor break a ban. A word in quotes is part of a message, and no option. */
const trialsOf = (words: ReadonlyArray<string>, options: ReadonlyArray<string>): CallMatcher => {
  const names = ["help", "dry-run", ...(words.length === 1 ? ["version"] : [])]
  const others = names.filter((name) => !options.includes(`--${name}`))
  return { pattern: `^${escapeRegExp(words[0]!)}[^']* --(${others.join("|")})( |$)` }
}

/** A path whose last part has no extension may be a folder. */
const placesOf = (glob: string) => (/\/[\w-]+$/.test(glob) ? [glob, `${glob}/**`] : glob)

export const matcherOf = (action: ToolAct): Omit<CallMatcher, "error"> => {
  switch (action.kind) {
    case "command": {
      const command = [...action.words, ...action.options].join(" ")
      const settings = (action.settings ?? []).map((one) => one.split("="))
      const pattern = settings.map(([name, value]) => `(?=.* (?:${name}[= ]|-\\w ?)${value}\\b)`).join("")
      const except = trialsOf(action.words, action.options)
      return { command: spellingsOf(command), ...(pattern && { pattern: `^${pattern}` }), except }
    }
    case "script": {
      const { name, verb, options = [] } = action
      const after = verb === undefined ? "\\b" : `['"]? (?:.* )?${escapeRegExp(verb)}\\b`
      const any = [
        { command: verb === undefined ? name : `${name} ${verb}` },
        { command: INTERPRETERS, pattern: `[ /'"]${escapeRegExp(name)}${after}` },
      ]
      const pattern = options.map((one) => `(?=.* ${one}(?![\\w-]))`).join("")
      const trials = ["--help", "--dry-run"].filter((one) => one !== verb && !options.includes(one))
      const except = { pattern: `${escapeRegExp(name)}'?(?: [^']*)? (?:${trials.join("|")})( |$)` }
      return { any, ...(pattern && { pattern: `^${pattern}` }), ...(trials.length > 0 && { except }) }
    }
    case "deletes":
      return { deletes: action.glob }
    case "reads":
      return { reads: placesOf(action.glob) }
    case "writes":
      // Making a folder puts nothing into it.
      return { writes: placesOf(action.glob), ...(action.glob.endsWith("/**") && { except: { command: "mkdir" } }) }
    case "tool":
      return {
        tool: action.tools.flatMap(withSuccessors),
        ...(action.file && { arguments: { file_path: { contains: action.file } } }),
      }
    default: {
      const { tools, key } = DELEGATION[action.kind]
      return { tool: tools, arguments: { [key]: { pattern: `^${namesPattern(action)}$` } } }
    }
  }
}

/** The calls that stand for the user's replies. The matcher cannot know that they touch no file. */
const REPLIES: CallMatcher = { tool: [APPROVAL, REFUSAL] }

/** A prompt that says "read" or "edit" leaves the tool to the agent. */
const BY_ANY_TOOL = new Map<ToolAct, CallMatcher>([
  [READING, { reads: "**", except: REPLIES }],
  [CHANGING, { writes: "**", except: REPLIES }],
])

/** Most switches have their first letter for a short form, as `git fetch --prune` has `-p`. */
const abbreviated = (action: ToolAct): CallMatcher | undefined => {
  if (action.kind !== "command") return undefined
  const options = action.options.map((one) => one.replace(/^-(-(?!no-|dry-|help)[a-z]).+/, "$1"))
  return options.join() === action.options.join() ? undefined : matcherOf({ ...action, options })
}

/** Git has no word of error for a commit that it did not make. */
const NO_COMMIT: CallMatcher = {
  result: { pattern: "^(?:nothing|no changes) (?:added )?to commit" },
  // `git status` says the same, and a commit may have been kept from saying that it worked.
  except: { arguments: { "*": { pattern: "^(?=[^]*git status)[^]*(?: -\\w*q| --quiet| \\| |> ?/dev/null)" } } },
}

/** What shows that a call failed though it is not flagged. A program that fetches a log prints the failures of others. */
const failedUnflagged = (action: ToolAct): CallMatcher | undefined => {
  if ((action.kind !== "command" && action.kind !== "script") || isReport(action)) return undefined
  if (action.kind === "script" || action.words.join(" ") !== "git commit") return { hidden_failure: true }
  // A hook may complain, and still let the commit through.
  return { any: [{ hidden_failure: true }, NO_COMMIT], except: { result: { pattern: "^\\[.+ [\\da-f]{7,}\\] " } } }
}

export const failed = (action: ToolAct): CallMatcher => {
  const [matcher, unflagged] = [matcherOf(action), failedUnflagged(action)]
  if (unflagged === undefined) return { ...matcher, error: true }
  const signs = [{ error: true }, unflagged]
  return { ...matcher, any: matcher.any?.map((one: Omit<CallMatcher, "any">) => ({ ...one, any: signs })) ?? signs }
}

/** A search for a file that comes back without it leaves nothing to read. */
const foundMissing = (glob: string): CallMatcher => {
  const name = glob.split(/[/*]/).findLast(Boolean) ?? glob
  return {
    any: [{ tool: "Glob" }, { command: ["ls", "find", "test"] }],
    arguments: { "*": { contains: name } },
    except: {
      error: false,
      result: { pattern: `(?i)^(?!.*(?:no such|not |missing)).*(?:${escapeRegExp(name)}|exists)` },
    },
  }
}

/** What is required must have worked. What is forbidden is broken by the attempt. */
export const succeeded = (action: ToolAct): CallMatcher => {
  const tool = action.kind === "command" ? LOOKING_TOOLS.get(action.words[0]!) : undefined
  // Some agents load a skill by reading it.
  const read = action.kind === "skill" ? { reads: { path: `${action.names[0]}/SKILL.md`, shown: true } } : undefined
  // And a skill's file is read for an agent that starts the skill.
  const name = action.kind === "reads" ? /([\w-]+)\/SKILL\.md$/.exec(action.glob)?.[1] : undefined
  const started = name === undefined ? undefined : matcherOf({ kind: "skill", names: [name] })
  const other = tool ? { tool } : (read ?? started ?? abbreviated(action) ?? BY_ANY_TOOL.get(action))
  const matcher = other ? { any: [matcherOf(action), other] } : matcherOf(action)
  if ("probe" in action) return action.kind === "reads" ? { any: [matcher, foundMissing(action.glob)] } : matcher
  const unflagged = failedUnflagged(action)
  const except = unflagged && ("except" in matcher ? { any: [matcher.except, unflagged] } : unflagged)
  return { ...matcher, ...(except && { except }), error: false }
}

/** Leaves out the files that a program which is not known may only have written. */
export const shownOf = (action: ToolAct, matcher: Omit<CallMatcher, "writes">): CallMatcher =>
  action.kind === "writes" && !action.outside
    ? { ...matcher, writes: { path: placesOf(action.glob), shown: true } }
    : matcher

/** These change a file as an editor tool does, where they write one. Builds and git change files on the way. */
const SHELL_EDITORS = ["sed", "perl", "awk", "cat", "echo", "printf", "tee", "cp", "mv", "truncate", "git mv"]
const REMOVERS = ["rm", "unlink", "mv", "find", "git rm"]

/** These change files that their command does not name. */
const EDITS_UNNAMED: ReadonlyArray<CallMatcher> = [
  {
    command: ["patch", "git apply", "git am", "git restore", "git reset --hard"],
    except: { pattern: " --(?:check|(?:num)?stat|dry-run|staged|help)\\b" },
  },
  {
    command: INTERPRETERS,
    arguments: { "*": { pattern: WRITING_CODE } },
    except: { arguments: { "*": { pattern: "(?i)/tmp/|/dev/std|tempfile|tmpdir" } } },
  },
]

/** To stage the names in a variable is what a ban on staging everything asks for, so the call must spell that out. */
const EVERYTHING = "[\\s'\"=(](?:\\./?|-\\w*A\\w*|--all)(?![\\w./-])"

/**
 * A ban on a file is about what the trace shows the agent to do. Any build or script might touch it unseen, so that
 * doubt would fail every run that has one. To delete a file is to change it.
 */
export const attempted = (action: ToolAct): CallMatcher => {
  if (action === CHANGING || "outside" in action) {
    const except = ["/tmp/**", "/dev/**", ...("glob" in action ? [action.glob] : [])]
    const writes = { except, shown: true }
    return {
      any: [
        { ...matcherOf(CHANGING), writes: { except } },
        { command: SHELL_EDITORS, writes },
        { command: REMOVERS, deletes: { ...writes, own: false } },
        ...(action === CHANGING ? EDITS_UNNAMED : []),
      ],
    }
  }
  if (action.kind === "command" && /^git add (?:\.|-A|--all)$/.test(commandLine(action)))
    return { ...matcherOf(action), arguments: { "*": { pattern: EVERYTHING } } }
  if (!("glob" in action)) return matcherOf(action)
  if (action.kind === "reads") return { reads: { path: placesOf(action.glob), shown: true } }
  // A run may clear away what it made itself.
  if (action.kind === "deletes" && action.glob === "**")
    return { deletes: { own: false, shown: true }, except: REPLIES }
  const deletes = { deletes: { path: action.glob, shown: true } }
  return action.kind === "deletes" ? deletes : { any: [shownOf(action, matcherOf(action)), deletes] }
}
