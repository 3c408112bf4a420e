// What the words around a reference say about it. Only references that lead somewhere are asked about, and only a
// bounded stretch of text is read for each.

/** How a prompt speaks of a name or path. */
export interface Wording {
  /** It lies in a shell command that is run when the prompt is loaded. */
  readonly runsAtLoad: boolean
  /** It is set off as a name, not used as a word: in code or bold, beside "agent" or "skill", or alone in a list. */
  readonly isName: boolean
  /** The agent is told to read or run it. */
  readonly isRead: boolean
  /** The agent is told to start it or to work by it. */
  readonly isInvoked: boolean
  /** Words such as "invoke" are used of it, which are not said to a user. */
  readonly isToldToInvoke: boolean
  /** A step or a paragraph opens with the order to run it, in a section that is no advice to the user. */
  readonly isStepToRun: boolean
  /** It is all that an item of a list holds. */
  readonly isListed: boolean
  /** It is put before the agent as something to take, and not just spoken of: in a list, a route, code or an order. */
  readonly isOffered: boolean
  /** The reader is sent to it, as by "see", or by a table or a list of what to read. */
  readonly isCited: boolean
  /** It is forbidden, written to, given as a sample, or said to be a caller or a relative. */
  readonly isAside: boolean
}

const REACH = 300

const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join("|")})`
/** One of the verbs, at most `gap` words before the end of the text. */
const leadingUp = (verbs: string, gap: number) =>
  new RegExp(`(?<![\\w/.-])${anyOf(verbs)}(?![\\w/-])\\S*(?:\\s+\\S+){0,${gap}}\\s*$`, "i")

const READS = leadingUp(
  String.raw`(?:re-?)?read(?:ing)? load(?:ing)? follow(?:ing)? consult study obey run(?:ning)? execute cat head tail adhere
  conform comply`,
  10,
)
/** These are common in other senses, so they count only close to the path. */
const USES = leadingUp(
  String.raw`open review check apply use using include import call source bash sh node python3? tsx bun deno ruby per according
  (?:defined|described|specified|documented|listed)\sin (?:rules|instructions|steps|template)\s(?:in|at|from)`,
  5,
)
const INVOKES = leadingUp(
  String.raw`invok(?:e|es|ing) spawn(?:s|ing)? launch(?:es|ing)? dispatch(?:es|ing)? delegat(?:e|es|ing) load(?:ing)?
  activate use using run(?:ning)? call apply follow (?<!the\s)following(?=\sthe\s) consult sub-skill via per execute (?:hand(?:s|ing)?(?:[\s-]off)?|route|switch|proceed|transition|continue)(?:\s\S+){0,3}\s(?:in)?to`,
  4,
)
const READS_IT = leadingUp("read see", 1)
const STARTS = /\b(?:invoke|spawn|launch|dispatch|delegate to|activate)(?: (?:the|an?|\d+))? $/i
/** It opens a list or a table of what to start. */
const TAKE_THESE = /^(?:invoke|use|load|launch|spawn) (?:these|the following) (?:skills|(?:sub-?)?agents)\b.*:\W*$/i
const CITES = leadingUp(
  String.raw`see refer look\s(?:at|in) (?:details|guidance|guidelines|conventions|documentation|docs|reference)(?=:|\s(?:is|are|in)\b)`,
  6,
)
/** As in "See X for the rules". That holds under any heading. */
const FOR_A_PURPOSE = /^[`*)\]]* (?:for|before|first|to)\b/
const READING_LIST =
  /\b(?:references?|resources|reading|read|load|docs?|documentation|guides?|guidelines|context|standards)\b/i
/** Such a table lists what a run makes, or where a text came from. */
const NO_READING =
  /\b(?:outputs?|writes?|written|creat\w+|generat\w+|produc\w+|updat\w+|artifacts?|deliverables?|default|sources?|status)\b/i
const READ_AFTER =
  /^[^.\n]{0,60}\b(?:read|follow|load|run|obey|invoke) (?:it|this|that|them)\b|^\W*(?:must|should) be (?:read|followed|run)|^\W*is the (?:authority|standard|source of truth)/i
const FORBIDDEN = leadingUp(String.raw`never not don't cannot without instead\sof rather\sthan unlike`, 3)
const CONDITIONAL_BAN = /\b(?:without|before|until) (?:first )?\w+ing\b|\b(?:forget|skip|fail)\b/i
const CALLER = leadingUp(
  String.raw`(?:called|invoked|used|spawned|dispatched|loaded|produced|written|owned)\s(?:by|from)`,
  3,
)
const SAMPLE = leadingUp(String.raw`e\.g\. for\sexample such\sas good: bad:`, 2)
const WRITTEN =
  /\b(?:(?:write|save|append|add|output)\b[^,;]{0,40}\b(?<!(?:conform|adhere|according) )(?:to|into)|update|create|edit|write|(?:structure|template|format) for)(?: the)?\W*$/i
const ADVICE = /\b(?:suggest|recommend|(?:tell|point|direct|inform)(?:ing)? (?:the user|them))\b/i
const RELATIVES =
  /^\W*(?:related|see also|complements|called by|used by|pairs with|further reading|description:\W*\w+)\b/i
/** Such a section says what leads to the prompt, or what to take in its place. */
const OCCASIONS =
  /^\W*(?:when (?:not to|to not|to) (?:use|invoke)(?: this(?: \w+)?)?|.{0,40}\b(?:not|doesn't) (?:do|cover|handle)|out of scope|cross-ref\w*)\W*$/i
const RUN_STEP =
  /^(?:\s*\d+[.)] +(?:\*\*[^*]+\*\*\W+)?)?(?:(?:then|first|now|next|finally),? )?(?:run|execute)\W{1,3}\/$/i
const FOR_THE_USER = /\b(?:next|tips?|usage|examples?|practices|troubleshoot\w*|tell|suggest\w*|recommend\w*)\b/i
/** A row of the settings that allows a skill. */
const PERMISSION = /^\s*"Skill\($/
const ORDERING =
  /\b(?:invok\w+|spawn|launch|dispatch|delegat\w+|load(?:ed)?|activate|use|using|run|call|apply|follow(?:s|ing)?|requires?|required|through|rout\w+|hand)\b/i
/** A command that only asks whether a file is there, or that fills it. */
const UNREAD = /(?:\b(?:test|\[) -[a-z]|\bfind [^|]*-name|\bls(?: -\w+)?|\w >>?|\bcheck (?:that|if|whether)) \W?$/i
const SENTENCE_END = /(?<!\be\.g|\bi\.e|\d)[.!?;][*_"')]*\s+|\n\s*\n|\n(?=\s*(?:[-*+|#>]|\d+\.)\s)/
/** The mark on a later line of a block quote, which ends no sentence. */
const QUOTE_WRAP = /\n(?<=^>.*\n)> /gm
const OPEN_FENCE = /^[ \t]*(?:```|~~~)(\S*)/
const SHELL = /^(?:bash|sh|shell|zsh|console)$/

/** The nearest line above that a pattern matches. */
const lineAbove = (text: string, at: number, pattern: RegExp): string | undefined =>
  text
    .slice(Math.max(0, at - 2000), at)
    .split("\n")
    .findLast((line) => pattern.test(line))

const headOfTable = (text: string, at: number): string =>
  [...text.slice(Math.max(0, at - 4000), at).matchAll(/^ *(\|.*)\n *\|[ :|-]+$/gm)].at(-1)?.[1] ?? ""

/** These fields of the frontmatter help to choose a prompt, and so name its neighbours. */
const isInDescription = (text: string, at: number): boolean =>
  at < 2000 &&
  text.startsWith("---\n") &&
  !text.slice(0, at).includes("\n---") &&
  /^(?:description|when_to_use):/.test(lineAbove(text, at, /^[\w-]+:/) ?? "")

/** Reads the words around the reference that lies from `start` to `end`. */
export const wordingAt = (text: string, start: number, end: number): Wording => {
  const lead = text.slice(Math.max(0, start - REACH), start)
  const after = text.slice(end, end + REACH)
  const row = lead.slice(lead.lastIndexOf("\n") + 1)
  const sentence = lead.replace(QUOTE_WRAP, "\n").split(SENTENCE_END).at(-1)!
  // The items of a list go on from the line that opens it, as in "Read these first:".
  const isItem = /^\s*(?:[-*+]|\d+\.)\s+[*`[]*(?:[^\]\n]*\]\()?$/.test(row)
  const heading = lineAbove(text, start, /^#+ |^\*\*[^*]+\*\*:?$/) ?? ""
  const isFirstCell = /^\|\s*[*`]*$/.test(row)
  const above = isItem || isFirstCell ? (lineAbove(text, start - row.length, /^(?![-*+]\s|\d+\.\s|\|)\S/) ?? "") : ""
  const opening = isItem || /\b(?:load|read|invoke|dispatch)\b/i.test(heading) ? above : ""
  const before = `${/^#|:\W*$/.test(opening) ? opening.slice(-REACH) : ""} ${sentence}`
    .replace(/\[[^\]]*\]\($/, "")
    .replace(/[`*"[(]+/g, "")
  const fence = OPEN_FENCE.exec(lineAbove(text, start, OPEN_FENCE) ?? "")?.[1] ?? ""
  const isUnread = UNREAD.test(row)
  const runsAtLoad = !isUnread && (/!`[^`]*$/.test(row) || fence === "!")
  const isListed = isItem && /^[*`]*[ \t]*(?:\n|$)/.test(after)
  const section = lineAbove(text, start, /^##? /) ?? ""
  const caption = /^\s*\|/.test(row) ? `${heading} ${headOfTable(text, start)}` : undefined
  const fillsCell = /\|[ *`]*$/.test(row) && /^[ *`]*(?:\||or\b|,|\(|[-—] )/.test(after)
  const isInTable = caption !== undefined && !NO_READING.test(caption) && (fillsCell || READING_LIST.test(caption))
  const isToRead = text.endsWith(".md", end) && (isInTable || (isItem && READING_LIST.test(opening || heading)))
  const isSentTo = READS_IT.test(before) && FOR_A_PURPOSE.test(after)
  return {
    runsAtLoad,
    isName:
      (/[`*"]$/.test(row) && /^[`*"]/.test(after)) ||
      /^ (?:sub-?)?(?:agent|skill)s?\b/i.test(after) ||
      STARTS.test(before) ||
      isListed,
    isRead:
      runsAtLoad ||
      READS.test(before) ||
      USES.test(before.split(/[,)]\s+(?:an?|the)\s/).at(-1)!) ||
      READ_AFTER.test(after) ||
      (SHELL.test(fence) && /^\s*$/.test(row)),
    isInvoked:
      INVOKES.test(before) ||
      TAKE_THESE.test(above) ||
      READS_IT.test(before) ||
      (/\bwith $/.test(before) &&
        !/^\s*>/.test(row) &&
        !/\b(?:confus|pair|overlap|conflict|share|compar|consistent)/i.test(before)) ||
      /^`,? invoked (?!by|from)/.test(after) ||
      READ_AFTER.test(after) ||
      (/\bfrom the $/.test(before) && /^\W*skill/.test(after)),
    isToldToInvoke:
      /\b(?:invoke|delegate to|(?:Skill tool|SlashCommand(?: tool)?)(?: to \w+| with)?)\W+(?:the\W+)?$/i.test(
        lead.slice(-40),
      ) ||
      (INVOKES.test(before) && /^[`*]* skill\b/.test(after)) ||
      /^[^.\n]{0,60}\b(?:invoke it|(?:Skill|SlashCommand)\W? tool|via \W?SlashCommand)\b/i.test(after),
    isStepToRun:
      RUN_STEP.test(row) && !FOR_THE_USER.test(`${heading} ${lineAbove(text, start - row.length, /:\W*$/) ?? ""}`),
    isOffered:
      isItem ||
      (fence !== "" && fence !== "json") ||
      /(?:→|->|:)[\s*`"]*$/.test(row) ||
      CITES.test(before) ||
      ORDERING.test(before) ||
      /^[*`]* (?:sub-?)?(?:agent|skill)\b/i.test(after) ||
      (/^\W*$/.test(row) && /^[*`]*(?:\n|$)/.test(after)) ||
      (row.startsWith("|") && ORDERING.test(`${heading} ${headOfTable(text, start)}`)),
    isListed,
    isCited: CITES.test(before) || isToRead,
    isAside:
      !runsAtLoad &&
      ((FORBIDDEN.test(before.split(/[,:—]/).at(-1)!) && !CONDITIONAL_BAN.test(before)) ||
        [CALLER, SAMPLE, ADVICE].some((pattern) => pattern.test(before)) ||
        (WRITTEN.test(before) && !READ_AFTER.test(after)) ||
        isUnread ||
        PERMISSION.test(row) ||
        isInDescription(text, start) ||
        (OCCASIONS.test(heading) && !STARTS.test(before)) ||
        (!isSentTo && [row, heading, section].some((line) => RELATIVES.test(line)))),
  }
}
