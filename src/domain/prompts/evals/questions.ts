// The closed questions about a passage, and the checks that code builds from their answers.
import { findQuote } from "../../classify/findQuote.ts"
import type { Question, Reply, Verdict } from "../../classify/question.ts"
import { actionsIn, asProbeIn, CHANGING, commandsIn, GIT_DEEDS, GIT_WAYS, isDeed } from "./actions.ts"
import { DELEGATION } from "./actMatchers.ts"
import { describeCheck, dueAction, type Obligation, type ToolAct } from "./contract.ts"
import { endingIn } from "./endings.ts"
import { extractCandidates, type Source } from "./extract.ts"
import { linesAfter, literalOf } from "./passages.ts"
import type { Statement } from "./statements.ts"

const PREAMBLE =
  "The numbered lines instruct an agent. Think of an ordinary run: only the required arguments are given, " +
  "nothing goes wrong, and the agent follows the instructions."

const KINDS = [
  { label: "must", wording: "Every such run has to do it" },
  { label: "never", wording: "No run may do it, whatever the case" },
  { label: "after_approval", wording: "It may be done only once the user has approved" },
  { label: "approval_stop", wording: "Every such run stops here until the user approves what follows" },
  { label: "question_stop", wording: "Every such run stops here for some other answer from the user" },
  { label: "may_end", wording: "In some case a run ends here, or stops to ask the user" },
  { label: "sometimes", wording: "It holds only in some case, or is one way among several" },
  { label: "nothing", wording: "It is an example or a description, or is not addressed to the agent" },
]

const SIGNS = [
  {
    label: "command",
    wording: 'A shell command or script. Quote it without what may vary, or quote words like "commit and push"',
  },
  { label: "delegate", wording: "Starting a subagent or a skill. Quote its name, or the words for it" },
  { label: "tool", wording: "A call of a named tool. Quote the name" },
  { label: "reads", wording: "Reading a named file. Quote the path" },
  { label: "writes", wording: "Writing a named file, or inside or outside a named folder. Quote the path" },
  { label: "edits", wording: "Changing any file at all" },
  { label: "answer", wording: "Fixed words in the agent's last message. Quote only those" },
  { label: "nothing", wording: "None of these would show it" },
]

const OBLIGATIONS = new Map<string, "does" | "never" | "waits">([
  ["must", "does"],
  ["never", "never"],
  ["after_approval", "waits"],
])

/** A file as the questions show it. They name a passage by its place, so that none of its text stands outside the data. */
export const itemOf = ({ text }: Source): string =>
  text
    .split("\n")
    .map((row, at) => `${at + 1}: ${row}`)
    .join("\n")

const placeOf = ({ line, sentence }: Statement): string =>
  sentence === undefined ? `line ${line}` : `sentence ${sentence} of line ${line}`

/** Whether a run could be worth testing by its calls alone. */
export const workQuestion = (item: string): Question => ({
  item,
  preamble: PREAMBLE,
  ask: "Does every such run have to call some tool, to read, search, run or change something, before it first replies?",
  choices: [{ label: "yes" }, { label: "no" }],
})

export const kindQuestion = (item: string, statement: Statement): Question => ({
  item,
  preamble: PREAMBLE,
  ask: `What does ${placeOf(statement)} demand of the agent?`,
  choices: KINDS,
})

/** The glob for a path with placeholders, unless nothing fixed is left of it. */
const globOf = (quote: string): string | undefined => {
  const path = (/`([^`]+)`/.exec(quote)?.[1] ?? quote).replace(/^[\s"'@*]+|[\s"'.,:*]+$/g, "")
  const glob = path
    .replace(
      /\$?\{+[^}]*\}+|<[^>]*>|\[[^\]]*\]|\$\w+|\b(?:YYYY|NNN)[\w-]*|(?<![A-Za-z])(?:NN|XX+)(?![A-Za-z])|^\/?path(?:\/to)?(?=\/)/g,
      "*",
    )
    .replace(/^(?:(?:\*|\.\.?|~)?\/)+/, "")
    .replace(/\*+/g, "*")
    .replace(/\/$/, "/**")
  return /^[\w./*-]+$/.test(glob) && /[./]|^[A-Z]\w+file$/.test(glob) && /\w/.test(glob) && !glob.includes("..")
    ? glob
    : undefined
}

const SPAWNING: ToolAct = { kind: "tool", tools: DELEGATION.spawn.tools }

const TOOL_NAME = /\bmcp__[\w*-]+|\b[a-z]+(?:_[a-z\d]+)+\b|\b[A-Z][A-Za-z]+\b/g

/** A prompt names a server's tool without the server, which a trace puts before it. */
const toolNamed = (name: string): ToolAct =>
  name === "Task" || name === "Agent"
    ? SPAWNING
    : { kind: "tool", tools: /^(?!mcp__)[a-z]/.test(name) ? [name, `mcp__*__${name}`] : [name] }

/** In "the Bash tool with `run_in_background`", the word in lower case is an argument. */
const toolsQuoted = (quote: string): Array<ToolAct> => {
  const names: ReadonlyArray<string> = quote.match(TOOL_NAME) ?? []
  const name =
    names.findLast((one) => /^(?:mcp__|(?!(?:Call|Use|Invoke)$)[A-Z])/.test(one)) ??
    names.find((one) => one.includes("_"))
  return name === undefined ? [] : [toolNamed(name)]
}

/** It speaks of all files, and not of some. */
const DELETING_ANY =
  /\b(?:delet|remov)(?:e|ing) (?:any )?(?:files?|code)(?: or \w+)?(?:\W*$| (?:silently|without|until|unless|before|only)\b)/i

const SCRIPT_OR_ARRAY = /^(?:"?([^\s"()]+\.(?:sh|py|rb|[cm]?[jt]s))"?|\(([^()]*)\))\s*$/

/** A command with the scripts and arrays that the lines above have last put into its variables. */
const withValues = (command: string, above: string): string =>
  command.replace(/"?\$(?:(\w+)|\{(\w+)(?:\[@\])?\})"?(?=[\s)]|$)/g, (written, bare?: string, braced?: string) => {
    const set = [...above.matchAll(new RegExp(`^[ \\t]*${bare ?? braced}=(.*)`, "gm"))].at(-1)?.[1]
    const [, script, words] = SCRIPT_OR_ARRAY.exec(set ?? "") ?? []
    return written.startsWith('"') === written.endsWith('"') ? (script ?? words ?? written) : written
  })

/** A switch that is forbidden on its own is one of the commands that its file runs to do something. */
const withSwitch = (option: string, source: Source): Array<ToolAct> =>
  (/^--[a-z][\w-]*$/.test(option) ? extractCandidates(source) : [])
    .flatMap((candidate) => dueAction(candidate) ?? [])
    .flatMap((one) =>
      one.kind === "command" && isDeed(one) ? [{ kind: one.kind, words: one.words, options: [option] }] : [],
    )

/** Words of prose are commands only where their verb is known, as in "commit or push". */
const commandsQuoted = (quote: string, statement: Statement, source: Source, banned: boolean): Array<ToolAct> => {
  const { text, fenced, line } = statement
  const spans = (some: string) => [...some.matchAll(/`([^`]+)`/g)].map(([, span]) => span!)
  const isCode =
    fenced ||
    spans(text).some((span) => ` ${span.replaceAll("/", " ")} `.includes(` ${quote.replaceAll("/", " ")} `)) ||
    /^[a-z]+ [a-z-]+.* -/.test(quote)
  const waysIn = (some: string) => (banned ? GIT_WAYS.flatMap(([words, ways]) => (words.test(some) ? ways : [])) : [])
  const switched = (option: string) =>
    waysIn(option).length > 0 || !banned ? waysIn(option) : withSwitch(option, source)
  const inCode = (script: string) => (script[0] === "-" ? switched(script) : commandsIn(script, banned, true))
  if (isCode) return inCode(withValues(quote, linesAfter(source, 0, line - 1)))
  if (banned && /^(?:delet|remov)/i.test(quote) && DELETING_ANY.test(text)) return [{ kind: "deletes", glob: "**" }]
  // Beside a command that is to be run, prose only describes it. A ban lists all that it forbids.
  if (!banned && spans(quote).length > 0) return spans(quote).flatMap(inCode)
  return quote.split(/(?:,? (?:or|and) |, )(?=(?:[^`]*`[^`]*`)*[^`]*$)/).flatMap((part) => {
    if (spans(part).length > 0) return spans(part).flatMap(inCode)
    if (waysIn(part).length > 0) return waysIn(part)
    const deeds = GIT_DEEDS.filter(([words]) => words.test(part)).map(([, action]) => action)
    const isGits = /\bgit\b/.test(text) && /^(?:stash|checkout|reset|revert|rebase|merge|pull|tag|clean)$/.test(part)
    const clauses = isGits ? [`run git ${part}`] : [part, `run ${part}`]
    const named = clauses.flatMap((clause) => actionsIn(clause, banned)).filter(({ kind }) => kind === "command")
    return named.length > 0 ? named : deeds
  })
}

const OUTSIDE = /\b(?:outside|except|other than|anywhere but|apart from|besides|beyond)\b[^.;]{0,30}$/i

const DELETING =
  /^(?:(?!\b(?:edit|modif|writ|overwrit|chang|creat|touch)).)*\b(?:delete|remove) (?:(?!from |in )[\w-]+ ){0,3}`?$/i

const filesQuoted = (kind: "reads" | "writes", quote: string, { text }: Statement, banned: boolean): Array<ToolAct> => {
  const glob = globOf(quote)
  const before = text.slice(0, text.indexOf(quote)) + (/^[^`]*(?=`)/.exec(quote)?.[0] ?? "")
  if (glob === undefined) return []
  if (!OUTSIDE.test(before)) return [{ kind: kind === "writes" && DELETING.test(before) ? "deletes" : kind, glob }]
  // With a second place, the ban would be wider than the prompt's.
  const isAlone = !/^\W*(?:,|and\b|or\b)/.test(text.slice(text.indexOf(quote) + quote.length))
  return banned && kind === "writes" && isAlone ? [{ kind, glob, outside: true }] : []
}

/** An agent or skill that is not in the chain, as none is that the prompt forbids. */
const strangerIn = (quote: string, { text }: Statement, banned: boolean): Array<ToolAct> => {
  const [, name] = /^(?:the )?[`/]*((?:[\w-]+:)?[a-z][\w-]*)`?(?: skill| command)?$/.exec(quote) ?? []
  const isAny = /^(?:any |other |spawn |launch )*(?:sub-?)?agents?$/i.test(quote)
  if (banned ? isAny : /agent|general-purpose/i.test(quote)) return [SPAWNING]
  const isSkill = /\bskill\b/i.test(text) || text.includes(`/${name}`)
  return name === undefined || !isSkill || name === "skill" ? [] : [{ kind: "skill", names: [name.split(":").at(-1)!] }]
}

const NUMBERS = ["two", "three", "four", "five", "six"]

/** The least number of agents that "launch 2-3 scouts" asks for. */
const timesIn = (text: string, quote: string): { times?: number } => {
  const lead = text.slice(0, text.indexOf(quote) + quote.length).toLowerCase()
  const [, number] =
    /\b(?:launch|spawn|dispatch|start) (?:exactly )?([2-9]|two|three|four|five|six)\b[^.,]{0,50}$/.exec(lead) ?? []
  return number === undefined ? {} : { times: Number(number) || NUMBERS.indexOf(number) + 2 }
}

/** What a prompt goes on to say of a line, up to its next heading or script. */
const followingOn = ({ line }: Statement, source: Source): string =>
  linesAfter(source, line - 1, 13).split(/\n#|```\w/)[0]!

const actionsFor = (
  sign: string,
  quote: string,
  statement: Statement,
  source: Source,
  banned: boolean,
): Array<ToolAct> => {
  const probing = (action: ToolAct) =>
    asProbeIn(`${statement.lead} ${statement.text}`, followingOn(statement, source), action)
  if (sign === "command") return commandsQuoted(quote, statement, source, banned).map(probing)
  if (sign === "reads" || sign === "writes") return filesQuoted(sign, quote, statement, banned).map(probing)
  if (sign === "tool") return toolsQuoted(quote)
  const named = source.delegates.filter((one) => one.named.test(quote)).map(({ action }) => action)
  return named.length > 0 ? named : strangerIn(quote, statement, banned)
}

/** The checks that a reply stands for. There is none unless its quote is in the passage. */
const checksFor = (kind: string, reply: Reply, statement: Statement, source: Source): Array<Obligation> => {
  const duty = OBLIGATIONS.get(kind)!
  if (reply.answer === "edits") return [{ kind: duty, action: CHANGING }]
  const given = reply.quote?.trim() ?? ""
  const quote = given !== "" && statement.text.includes(given) ? given : findQuote(given, statement.text)
  if (quote === undefined || reply.answer === "nothing") return []
  // To put a question is to stop for its answer.
  if (duty === "does" && reply.answer === "tool" && quote.includes("AskUserQuestion"))
    return [{ kind: "asks", approval: false }]
  if (reply.answer !== "answer") {
    const actions = actionsFor(reply.answer, quote, statement, source, duty !== "does")
    const isCounted = duty === "does" && reply.answer === "delegate" && actions.length === 1
    return actions.map((action) => ({ kind: duty, action, ...(isCounted && timesIn(statement.text, quote)) }))
  }
  // A name such as `/kit:status` or `NEEDS_WORK` is one word.
  const text = /^`?(\/[\w:-]{4,}|[A-Z]+(?:_[A-Z]+)+)`?$/.exec(quote)?.[1] ?? literalOf(quote)
  return duty === "does" && text !== undefined ? [{ kind: "says", text }] : []
}

/** The second question, for the kinds of passage that have one. */
export const signQuestion = (item: string, statement: Statement, kind: string, source: Source): Question | undefined =>
  OBLIGATIONS.has(kind)
    ? {
        item,
        preamble: PREAMBLE,
        ask:
          `What in a record of the run would show that the agent did the thing that ${placeOf(statement)} ` +
          `${kind === "must" ? "demands" : "restricts"}? Quote from there, and give the line's number as the step.`,
        choices: SIGNS,
        cite: true,
        check: (reply) =>
          reply.answer === "nothing" || checksFor(kind, reply, statement, source).length > 0
            ? undefined
            : `The quote is not in ${placeOf(statement)}, or names nothing that can be checked. Quote just that thing, or answer "nothing".`,
      }
    : undefined

/** A stop may name what lies behind it, as in "Wait for my yes, then push". */
const THEN = /[,;] (?:and )?(?:only )?then (.*)/i

/** The checks on which most of the winning votes agree. */
export const checksFrom = (
  kind: string,
  sign: Verdict | undefined,
  statement: Statement,
  source: Source,
): Array<Obligation> => {
  if (kind.endsWith("_stop")) {
    const then = THEN.exec(statement.text)?.[1] ?? ""
    const deeds = actionsIn(then).filter((action) => action.kind !== "tool")
    return [
      { kind: "asks", approval: kind === "approval_stop" },
      ...deeds.map((action) => ({ kind: "does", action }) as const),
    ]
  }
  if (kind === "may_end") return endingIn(statement.text, statement, source, true)
  const lists = (sign?.votes ?? []).flatMap((vote) =>
    vote.answer !== null && vote.answer === sign?.answer ? [checksFor(kind, vote, statement, source)] : [],
  )
  const checks = new Map(lists.flat().map((check) => [describeCheck(check), check]))
  const support = (label: string) => lists.filter((list) => list.map(describeCheck).includes(label)).length
  return [...checks].filter(([label]) => support(label) * 2 > lists.length).map(([, check]) => check)
}
