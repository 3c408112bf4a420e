// Finds what may be a reference in a prompt's text. The text is searched for the few marks that a reference must hold,
// and never split into lines or words, so that plain prose costs almost nothing.
import type { Form } from "./graph.ts"
import { type Header, namesOf } from "./header.ts"
import { modulePaths, RUN_MODULE } from "./imports.ts"

/** Something that may refer to another file. Whether it does is decided against the tree. */
export interface Mention {
  readonly form: Exclude<Form, "configured">
  readonly target: string
  readonly line: number
  /** Where the target stands in the text, if the words around it decide what it means. */
  readonly at?: number
  /** What the spelling says that the target is. */
  readonly kind?: "agent" | "skill"
  /** For a link or include: it lies in a code fence or span, where it may well be an example. For `/p:n`: in a fence. */
  readonly quoted?: boolean
}

const KEYED =
  /(?<![\w/])(?:(subagent_type)["'`*]{0,3}[ \t]*[:=]|(Task|Agent)\*{0,2}:|([Ss]kill)(?:["'*]{0,2}:| ?=(?= ?["']))|([Ss]kill)(?= `))[ \t*]{0,8}(["'`]?)(\w[\w-]*(?:::?\w[\w-]*)*)/g
const IN_TOOL_LIST = /\b(Agent|Task|Skill)\(([^()]*)\)/g
const LINK = /\]\([ \t]*(?:<([^<>\n]+)>|([^\s()]+))|^ {0,3}\[[^\]\n]+\]:[ \t]+(\S+)/gm
const ROOTED = /\$\{?CLAUDE_(?:PLUGIN_ROOT|SKILL_DIR|PROJECT_DIR)\}?(?:\\?")?\/[^\s"'`()[\],;:|&#\\]*/g
/** A file behind a variable or a stand-in of the author's own, as in `$SCRIPTS/x.sh` or `<root>/scripts/x`. */
const BEHIND_STAND_IN =
  /(?<![\w/${])(?!\$\{?CLAUDE_\w+\}?"?\/)(?:\$\w{1,60}|\$?\{[^{}\n]{1,80}\}\}?|<[\w -]{1,60}>)"?\/([\w./-]{1,200}(?:\.[a-z]{1,4}1?\b|\/\w[\w-]*(?![\w/-]|\.\w)))/g
/** A script that prose names without its folder and ending. */
const NAMED_SCRIPT = /\b(?:run|execute) the `?(\w[\w-]*)`? script\b/gi
/** Any file of a folder: by a wildcard, by a stand-in for its name, or in words. */
const WILDCARD = /(?<![\w./}>-])[\w./-]{1,200}\/(?:\*|\$\w{1,60}|\$?\{[\w -]{1,60}\}|<[\w -]{1,60}>)\.\w+/g
const WHOLE_FOLDER = /\b(?:every|each|all)(?: \w+){0,2} files? (?:in|under) `([\w./-]{1,200})\/`/g
/** A file that the agent is to find by the end of its path. */
const SOUGHT = /\*\*\/[\w.-]{1,100}(?:\/[\w.-]{1,100}){1,8}\.[a-z]{1,4}1?\b/g
/** An agent's type as a script gives it, or a string that is just `plugin:name`. */
const AGENT_TYPE = /(?:\b(?:agentType|subagent_type)["']?\s?[:=]\s?["'`]|["'`](?=[\w-]+:))([\w-]+(?::[\w-]+)*)["'`]/g
/** A path with spaces, which only a code span sets off. */
const SPACED = /`((?:[\w.-]+\/)+[\w.-]+(?: [\w./-]+){1,6}\.[a-z]{2,4})`/g
/** A script that is run from its folder. */
const IN_FOLDER =
  /\bcd ([\w./-]{1,200}) (?:&&|;) (?:(?:node|bun|python3?|(?:ba)?sh|uv run) )?(?:\.\/)?([\w./-]{1,200}\.(?:sh|py|[cm]?[jt]s))\b/g
const JOINT = /[-:/.@][\p{L}\d_]/gu
const TOKEN_CHARACTER = /[\p{L}\d_\-:/.@${}~]/u
const TOKEN_REST = /[\p{L}\d_\-:/.@${}~]*/uy
const CUE =
  /\b(?:(?:sub-?)?agent|skill|spawn|launch|dispatch|invok|load|delegat|activat|us|run|call)(?:e|s|es|ed|ing)?\b/gi
const WORD = /(?<![\w:/.@$-])\w[\w-]*(?![\w/-]|[:.]\w)/g
const LISTED = /^[ \t]*(?:[-*+]|\d+\.)[ \t]+[*`]*(\w[\w-]*)[*`]*[ \t]*$|^\| *`(\w+)` *\|/gm
/** How Codex names a skill. */
const DOLLAR_NAME = /(?<![\w$\\])\$(?:[\w-]+:)?([a-z][\w-]*\w)(?![\w/-]|\.\w)/g
const PROGRAM = /(?<![\w/.:$@-])\w[\w.-]*(?<!\.)(?![\w/-]|[:.]\w)/g
/** What stands before a program outside code spans and fences. */
const RUNNING = /(?:\b(?:run|execute|call|invoke|use|start|with|via)(?:s|ning)?:? (?:the )?[*"']*|\bBash\(|\n {4,})$/i
const FENCE = /^[ \t]*(?:```|~~~)/gm

const offsetsOf = (text: string, mark: string): Array<number> => {
  const offsets: Array<number> = []
  for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) offsets.push(at)
  return offsets
}

/** How many of the sorted offsets lie before `offset`. */
const countBefore = (offsets: ReadonlyArray<number>, offset: number): number => {
  let low = 0
  for (let high = offsets.length; low < high;) {
    const middle = (low + high) >> 1
    if (offsets[middle]! < offset) low = middle + 1
    else high = middle
  }
  return low
}

const eachMatch = (pattern: RegExp, text: string, use: (match: RegExpExecArray) => void): void => {
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) use(match)
}

const withoutEnd = (token: string, marks: string): string => {
  let end = token.length
  while (end > 0 && marks.includes(token[end - 1]!)) end--
  return token.slice(0, end)
}

/** The line of each offset in a text. */
export const lineFinder = (text: string) => {
  let breaks: Array<number> | undefined
  return (offset: number) => countBefore((breaks ??= offsetsOf(text, "\n")), offset) + 1
}

/** Paths under `${CLAUDE_PLUGIN_ROOT}` and its kin. */
export const rootedMentions = (text: string, lineAt = lineFinder(text)): Array<Mention> => {
  const mentions: Array<Mention> = []
  eachMatch(ROOTED, text, ({ 0: path, index }) => {
    const form = text[index - 1] === "@" ? "include" : "root-variable"
    const target = withoutEnd(path.replace(/\\?"/, "").replace(/(?<=\w)\*\*$/, ""), path.endsWith("/..") ? "" : ".!?")
    mentions.push({ form, target, line: lineAt(index) })
  })
  return mentions
}

/** Paths whose start only a run knows. Each target has `$/` in its place. */
export const standInMentions = (text: string, lineAt = lineFinder(text)): Array<Mention> =>
  [...text.matchAll(BEHIND_STAND_IN)].map(({ 1: rest, index }) => ({
    form: "root-variable",
    target: `$/${rest}`,
    line: lineAt(index),
  }))

/** The agents that a script starts. */
export const spawnMentions = (text: string, lineAt = lineFinder(text)): Array<Mention> =>
  [...text.matchAll(AGENT_TYPE)].map(({ 1: target, index }) => ({
    form: "subagent_type",
    target: target!,
    line: lineAt(index),
    kind: "agent",
  }))

const BEFORE_COMMAND = /(?:^\s*|["'`(|&;!{] *|\b(?:exec|then|do|else|if|xargs|env|sudo|timeout \S+|\w+=\S*) +)$/

/** Whether a command may start at this place in a script or its settings. */
export const isCommandAt = (text: string, at: number): boolean => {
  const row = text
    .slice(Math.max(0, at - 200), at)
    .split("\n")
    .at(-1)!
  return !/^\s*(?:#|\/\/|\* )|"name": *"$/.test(row) && BEFORE_COMMAND.test(row)
}

/** The programs in a plugin's `bin/` that a text names. Its folder is on the PATH, so they need no path. */
export const programMentions = (
  text: string,
  programs: ReadonlyMap<string, string>,
  isRun: (at: number) => boolean,
  lineAt = lineFinder(text),
): Array<Mention> =>
  [...(programs.size > 0 ? text.matchAll(PROGRAM) : [])].flatMap(({ 0: name, index }) =>
    programs.has(name) && isRun(index) ? [{ form: "import", target: programs.get(name)!, line: lineAt(index) }] : [],
  )

const headerMentions = ({ fields }: Header): Array<Mention> => {
  const mentions: Array<Mention> = []
  for (const [key, { value, line }] of fields) {
    const add = (kind: "agent" | "skill", list: string) => {
      for (const target of namesOf(list)) mentions.push({ form: "frontmatter", target, line, kind })
    }
    if (key === "skills" || key === "agent") add(key === "agent" ? "agent" : "skill", value)
    if (key === "tools" || key === "allowed-tools") {
      eachMatch(IN_TOOL_LIST, value, ([, tool, list]) => add(tool === "Skill" ? "skill" : "agent", list!))
    }
  }
  return mentions
}

const formOfToken = (token: string): Mention["form"] | undefined => {
  if (token.includes("://") || token.includes("$") || token.includes("{") || token.includes("}")) return undefined
  if (token[0] === "@") return "include"
  if (/^\/[\w-]+(?::[\w-]+)*$/.test(token)) return "slash"
  if (token.includes("/") || token.includes(".")) return "path-mention"
  return token.includes(":") ? "namespaced" : "bare-name"
}

/** The mentions in a prompt with LF line ends, the surest spellings first. `isName` knows the agents and skills. */
export const findMentions = (
  text: string,
  header: Header,
  isName: (word: string) => boolean,
  programs: ReadonlyMap<string, string> = new Map(),
): Array<Mention> => {
  const lineAt = lineFinder(text)
  const mentions = headerMentions(header).concat(rootedMentions(text, lineAt), standInMentions(text, lineAt))

  eachMatch(KEYED, text, ({ 1: type, 2: task, 4: spoken, 5: quote, 6: written = "", index }) => {
    const target = written.replace("::", ":")
    // "Task: review the tests" and "`subagent_type`: the role that fits" are prose.
    const goesOn = !quote && /^ \w/.test(text.slice(KEYED.lastIndex, KEYED.lastIndex + 2))
    if (goesOn && !/[:-]/.test(target)) return
    // So is the heading "Task: plan".
    if (task && !target.includes(":") && text.endsWith("# ", index)) return
    // A call of the Skill tool has no other key than `args`.
    if (/^",\s*"(?!args")\w+":/.test(text.slice(KEYED.lastIndex, KEYED.lastIndex + 40)) && !type && !task) return
    // A word that nothing in the tree has for a name must be set off as one.
    const isSetOff = quote !== "" || (target.includes("-") && !goesOn)
    if (type === undefined && !target.includes(":") && !isName(target) && !(isSetOff && spoken === undefined)) return
    const form = type ? "subagent_type" : task ? "task" : "skill-key"
    mentions.push({ form, target, line: lineAt(index), kind: form === "skill-key" ? "skill" : "agent" })
  })

  // An agent and a skill may share a name. A file that spells out which it starts means that one throughout.
  const kinds = new Map(mentions.map(({ target, kind }) => [target, kind]))

  let fences: Array<number> | undefined
  let ticks: Array<number> | undefined
  let breaks: Array<number> | undefined
  const isFenced = (offset: number): boolean =>
    countBefore((fences ??= [...text.matchAll(FENCE)].map(({ index }) => index)), offset) % 2 === 1
  const isQuoted = (offset: number): boolean => {
    ticks ??= [...text.matchAll(/`+/g)].map(({ index }) => index)
    const lineStart = (breaks ??= offsetsOf(text, "\n"))[lineAt(offset) - 2] ?? 0
    const inSpan = (countBefore(ticks, offset) - countBefore(ticks, lineStart)) % 2 === 1
    return inSpan || isFenced(offset)
  }
  const isRun = (at: number) => isQuoted(at) || RUNNING.test(text.slice(Math.max(0, at - 20), at))
  mentions.push(...programMentions(text, programs, isRun, lineAt))

  eachMatch(DOLLAR_NAME, text, ({ 0: target, 1: name, index }) => {
    // A variable of a script may be called as a skill is.
    if (!isName(name!) || new RegExp(`\\b(?:${name} ?=|(?:for|read) ${name}\\b(?! \\w{3}))`).test(text)) return
    mentions.push({ form: "bare-name", target, line: lineAt(index), at: index, kind: "skill" })
  })

  eachMatch(LINK, text, (link) => {
    const target = link[1] ?? link[2] ?? link[3]!
    const at = link.index + link[0].lastIndexOf(target)
    const quoted = link[3] !== undefined || isQuoted(link.index)
    mentions.push({ form: "link", target, line: lineAt(link.index), at, quoted })
  })

  for (const { 0: target, index } of /\/[*${<]/.test(text) ? text.matchAll(WILDCARD) : [])
    mentions.push({ form: "path-mention", target, line: lineAt(index), at: index })

  const addPath = (target: string, at: number) => mentions.push({ form: "path-mention", target, line: lineAt(at), at })
  eachMatch(WHOLE_FOLDER, text, ({ 0: all, 1: folder, index }) =>
    addPath(`${folder}/*.md`, index + all.indexOf("`") + 1),
  )
  eachMatch(NAMED_SCRIPT, text, ({ 0: all, 1: name, index }) => {
    for (const file of [`${name}.sh`, `${name}.py`, `scripts/${name}`])
      mentions.push({
        form: "path-mention",
        target: `$/${file}`,
        line: lineAt(index),
        at: index + all.indexOf(name!, 7),
      })
  })
  eachMatch(SOUGHT, text, ({ 0: path, index }) => addPath(path, index))
  eachMatch(SPACED, text, ({ 1: path, index }) => addPath(path!, index + 1))
  eachMatch(IN_FOLDER, text, ({ 0: all, 1: folder, 2: file, index }) =>
    addPath(`${folder}/${file}`, index + all.length - file!.length),
  )
  eachMatch(RUN_MODULE, text, ({ 0: all, 1: name, index }) => {
    for (const path of modulePaths(name!)) addPath(path, index + all.length - name!.length)
  })

  eachMatch(JOINT, text, ({ index }) => {
    let start = index
    while (start > 0 && TOKEN_CHARACTER.test(text[start - 1]!)) start--
    TOKEN_REST.lastIndex = index
    TOKEN_REST.test(text)
    JOINT.lastIndex = TOKEN_REST.lastIndex
    const token = withoutEnd(text.slice(start, JOINT.lastIndex), ".:-")
    const form = formOfToken(token)
    if (form === undefined || (form === "bare-name" && !isName(token))) return
    if (form === "slash" && text[start - 1] === "<") return
    const target = form === "include" || form === "slash" ? token.slice(1) : token
    const quoted = form === "include" ? isQuoted(start) : form === "slash" && isFenced(start)
    const kind = form === "namespaced" ? kinds.get(target) : undefined
    const at = start + token.length - target.length
    mentions.push({ form, target, line: lineAt(start), at, quoted, ...(kind && { kind }) })
  })

  const addCued = (word: string, offset: number) => {
    if (isName(word)) mentions.push({ form: "bare-name", target: word, line: lineAt(offset), at: offset })
  }
  eachMatch(CUE, text, ({ index }) => {
    const end = text.indexOf("\n", index)
    CUE.lastIndex = end < 0 ? text.length : end
    const start = text.lastIndexOf("\n", index) + 1
    eachMatch(WORD, text.slice(start, CUE.lastIndex), (word) => addCued(word[0], start + word.index))
  })
  eachMatch(LISTED, text, ({ 0: row, 2: cell, 1: word = cell!, index }) => addCued(word, index + row.lastIndexOf(word)))
  return mentions
}
