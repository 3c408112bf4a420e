// What a skill's text takes for granted, for R4's checks to verify.
import type { MarkdownDocument } from "../../syntax/markdown/document.ts"
import { plainText } from "../../syntax/markdown/parse.ts"
import { sectionsOf, visibleLines, within } from "../../syntax/markdown/sections.ts"
import { names } from "../../syntax/shell/options.ts"
import { outlineScript } from "../../syntax/shell/simpleCommands.ts"
import type { LocalLink, MarkdownFile } from "../workspace.ts"

/** A name or a piece of text, and its line in SKILL.md. */
export interface Placed {
  readonly text: string
  readonly line: number
}

/** A path under a "Supporting Files" heading. */
export interface SupportingFile extends Placed {
  /** The words of its row and of the line that introduces its list, which may name the skill that has it. */
  readonly words: ReadonlyArray<string>
}

export interface SkillClaims {
  /** Shell blocks, without prompts and placeholders. `line` is that of the opening fence. */
  readonly scripts: ReadonlyArray<Placed & { readonly wellFormed: boolean }>
  readonly programs: ReadonlyArray<Placed>
  /** They start with `~/`, `./` or `/`. */
  readonly paths: ReadonlyArray<Placed>
  readonly files: ReadonlyArray<SupportingFile>
}

const BUILT_IN = names(`
  alias bg bind break builtin caller cd command compgen complete continue declare dirs disown echo enable eval exec exit
  export false fc fg getopts hash help history jobs kill let local logout mapfile popd printf pushd pwd read readarray
  readonly return set shift shopt source test time times trap true type typeset ulimit umask unalias unset wait`)

/** Such as `<number>` or `{command}`. The end of `sort <in >out` has a space before it. */
const PLACEHOLDER =
  /(?<!<)<[\p{L}\d.](?:[\p{L}\w ./|:,=@#'+*?…-]{0,80}[\p{L}\w.+*?…])?>|(?<!\$)\{[A-Za-z][\w .-]{0,80}\}/gu

/** A comment may stand for a whole body, which the shell would refuse. `:` fills it, and is harmless in any other. */
const BEFORE_COMMENT = /(?<![^\s;)])(?:then|else|do|\{)(?=\s+#)/g

/** A `> ` is a prompt only before a command with arguments, since it may also empty a file. */
const PROMPTED = [/^\s*\$ (.*)/, /^\s*> ([a-z][\w-]* [a-z-].*)/]

/** In a block with prompts, the other lines are output. They are blanked, so that line numbers hold. */
const withoutPrompts = (block: string): string => {
  const prompted = PROMPTED.find((pattern) => pattern.test(block.replace(/^[ \t]*#.*$/gm, "")))
  if (prompted === undefined) return block
  let continued = false
  return block.replace(/^.*$/gm, (line) => {
    const typed = continued ? line.replace(/^> /, "") : (prompted.exec(line)?.[1] ?? "")
    continued = /(?:\\|\||&&)$/.test(typed)
    return typed
  })
}

const pathIn = (word: string): string | undefined => {
  const path = word.replace(/^\$(?:HOME|\{HOME\})\//, "~/")
  return /^[~.]?\/[\p{L}\p{N}_.@+-][\p{L}\p{N}_.@+/-]*$/u.test(path) && !/^\/(?:dev|path\/to)\/|\.\.\./.test(path)
    ? path
    : undefined
}

const firstOfEach = (items: ReadonlyArray<Placed>) =>
  [...new Map(items.toReversed().map((item) => [item.text, item])).values()].sort((a, b) => a.line - b.line)

/** An item or row names its file first. Links are left to the caller, who has looked them up. */
const fileIn = (markdown: string): string | undefined => {
  const lead = markdown.replace(/^[*_\s]+/, "")
  const [, code, word] = /^(?:`([^`]+)`|([^\s[]\S*))/.exec(lead) ?? []
  const path = code?.split(/ +[-<[]/)[0] ?? plainText(word ?? "").replace(/[*:,;.]{1,4}$/, "")
  const isPath = /\.[A-Za-z]\w*$|\/$/.test(path) || (code !== undefined && path.includes("/"))
  return isPath && !/^[/~]|[*<{$(:]|^(?:e\.g|i\.e)$/.test(path) ? path : undefined
}

/** Where a skill teaches how to name or lay out files, those that it lists are examples and not its own. */
const TEACHES = /\b(?:naming|conventions?|examples?)\b/i

const supportingSections = (document: MarkdownDocument) => {
  const sections = sectionsOf(document)
  const lessons = sections.filter(({ heading }) => heading.level > 1 && TEACHES.test(heading.text))
  const examples = new Set(lessons.flatMap((lesson) => within(sections, lesson).slice(1)))
  return sections.filter((section) => /\bsupporting files\b/i.test(section.heading.text) && !examples.has(section))
}

/** The links under a "Supporting Files" heading. */
export const supportingLinks = ({ document, links }: MarkdownFile): Array<LocalLink> =>
  supportingSections(document).flatMap((section) => within(links, section))

/** For each line, the nearest one above that is a heading or a sentence, and no part of a list or table. */
const introductions = (lines: ReadonlyArray<string>): Array<string> => {
  let latest = ""
  return lines.map((line) => (/^(?:\s|$|[-*+]\s|\d+[.)]\s|\|)/.test(line) ? latest : (latest = line)))
}

const supportingFiles = (document: MarkdownDocument, lines: ReadonlyArray<string>): Array<SupportingFile> => {
  const introduced = introductions(lines)
  return supportingSections(document)
    .flatMap((section) => [
      ...within(document.blocks, section).flatMap(({ kind, line }) =>
        kind === "item" ? [{ line, text: lines[line - 1]!.replace(/^\s*\S+/, "") }] : [],
      ),
      ...within(document.tables, section).flatMap(({ rows }) =>
        rows.map(({ line, cells }) => ({ line, text: cells[0] ?? "" })),
      ),
    ])
    .flatMap(({ line, text: markdown }) => {
      const text = fileIn(markdown)
      const words = `${lines[line - 1]} ${introduced[line - 1]}`.match(/[\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)*/gu) ?? []
      return text === undefined ? [] : [{ line, text, words }]
    })
}

/** Reads a SKILL.md. Each program and path is given once. */
export const skillClaims = (document: MarkdownDocument): SkillClaims => {
  const blocks = document.code.filter(({ language }) => /^(?:bash|shell|sh)$/i.test(language))
  const prose = visibleLines(document, document.code)
  const spans = prose.flatMap((row, index) =>
    Array.from(row.matchAll(/`([^`]+)`/g), ([, text = ""]) => ({ text, line: index + 1 })),
  )
  const scripts = blocks.map(({ text: block, line }) => {
    const text = withoutPrompts(block)
      .replace(PLACEHOLDER, () => "${_}")
      .replace(BEFORE_COMMENT, "$& :")
    return { text, line, ...outlineScript(text) }
  })
  const defined = new Set(scripts.flatMap(({ functions }) => functions))
  const [programs, paths] = [new Array<Placed>(), new Array<Placed>()]
  for (const { text, line, commands } of scripts.filter(({ wellFormed }) => wellFormed)) {
    const lineOfWord = new Map<string, number>()
    for (const [index, row] of text.split("\n").entries())
      for (const word of row.trimStart().startsWith("#") ? [] : row.split(/[\s"'`;|&()]+/))
        if (!lineOfWord.has(word)) lineOfWord.set(word, line + 1 + index)
    const lineOf = (word: string) => lineOfWord.get(word) ?? line
    for (const words of commands) {
      const [program = ""] = words
      if (/^\w[\w.+-]*$/.test(program) && !BUILT_IN.has(program) && !defined.has(program))
        programs.push({ text: program, line: lineOf(program) })
      for (const word of words) {
        const path = pathIn(word)
        if (path !== undefined) paths.push({ text: path, line: lineOf(word) })
      }
    }
  }
  for (const { text, line } of spans) {
    // In prose, `/deploy` is a slash command.
    const path = /^\/[^/]*$/.test(text) ? undefined : pathIn(text)
    if (path !== undefined) paths.push({ text: path, line })
  }
  return {
    scripts,
    programs: firstOfEach(programs),
    paths: firstOfEach(paths),
    files: supportingFiles(document, prose),
  }
}
