import * as Result from "effect/Result"
import {
  Composer,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  type Tags,
} from "yaml"
import { InvalidInput, invalidInput, problem } from "../../base/errors.ts"
import type { Origin, ValuePath } from "./origin.ts"

/** What `parseYaml` refuses to go past. A token is a word, a mark or a space, and may take 500 bytes. `values` counts each alias as all that it stands for. */
export const YAML_LIMITS = {
  characters: 2_000_000,
  tokens: 500_000,
  frontmatterTokens: 20_000,
  depth: 100,
  aliases: 5_000,
  values: 1_000_000,
} as const

export interface YamlOptions {
  readonly file: string
  /** 1.2 unless given. 1.1 is read as PyYAML does: `no`, `1_000` and `2026-03-02` are not text, and `<<` merges. */
  readonly version?: "1.1" | "1.2"
  /** The file's line on which the text starts, for a block inside another file. */
  readonly firstLine?: number
  /** A lower limit than that of `YAML_LIMITS`. */
  readonly tokens?: number
}

/** A parsed YAML document. It serves as the `Origin` of its own value. */
export interface ParsedYaml extends Required<Origin> {
  readonly value: unknown
  /** The syntax tree. Its offsets count in the text with LF line ends. */
  readonly root: Node | null
}

type Refuse = (id: string, message: string, repair: string, offset: number) => InvalidInput

/** The `yaml` package takes these for booleans and numbers in 1.1. PyYAML reads them as text, and writes them bare. */
const TEXT_IN_PYYAML = String.raw`[yYnN]$|[-+]?\.?(?:[eE][-+]?\d+)?$|[-+]?[\d_]+[eE][-+]?\d+$|[-+]?[\d_.]+[eE]\d+$`

const asPyYaml = (tags: Tags): Tags =>
  tags.map((tag) =>
    typeof tag === "object" && tag.collection === undefined && tag.test && /:(?:bool|float)$/.test(tag.tag)
      ? { ...tag, test: new RegExp(`^(?!${TEXT_IN_PYYAML})(?:${tag.test.source})`) }
      : tag,
  )

const pastLimit = (refuse: Refuse, what: string, offset: number) =>
  refuse("yaml.limit", `The YAML has more than ${what}.`, "Make it smaller or simpler.", offset)

/** The parser's tokens, up to the first error. Depth is checked as they come, because all later steps recurse. */
function* tokensOf(text: string, lines: LineCounter, most: number, refuse: Refuse) {
  const parser = new Parser(lines.addNewLine)
  lines.addNewLine(0)
  let count = 0
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > most) throw pastLimit(refuse, `${most} tokens`, parser.offset)
    for (const token of parser.next(lexeme)) {
      yield token
      if (token.type === "error") return
    }
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > YAML_LIMITS.depth + 2) {
      throw pastLimit(refuse, `${YAML_LIMITS.depth} levels of nesting`, parser.offset)
    }
  }
  yield* parser.end()
}

/** Whether a text is past a limit on tokens. A character gives only a few, so a short text is not read at all. */
export const hasMoreTokens = (text: string, most: number): boolean => {
  if (4 * text.length < most) return false
  const lexemes = new Lexer().lex(text)
  for (let count = 0; count <= most; count++) if (lexemes.next().done) return false
  return true
}

/** The package makes an `Error` of a kilobyte for each fault, and a text can have one at every character. */
const keepingFirstErrors = (composer: Composer): Composer => {
  const report: (...fault: Array<unknown>) => void = composer["onError"]
  const seen = new Set<string>()
  composer["onError"] = (source: unknown, code: string, message: string, warning = false) => {
    if (seen.size < seen.add(`${code} ${warning}`).size) report(source, code, message, warning)
  }
  return composer
}

/** Checks keys and aliases in one pass. The package's own checks take quadratic time and do not say where. */
const inspect = (root: unknown, text: string, refuse: Refuse): void => {
  const anchors = new Map<string, { size?: number }>()
  let aliases = 0
  let values = 0
  const walk = (node: unknown): void => {
    if (!isNode(node)) return
    const [start = 0, end] = node.range ?? []
    if (isAlias(node)) {
      const size = anchors.get(node.source)?.size
      if (size === undefined) {
        const message = `The alias *${node.source} follows no finished anchor of that name.`
        throw refuse("yaml.alias", message, "Define the anchor first, or quote the text.", start)
      }
      if (++aliases > YAML_LIMITS.aliases) throw pastLimit(refuse, `${YAML_LIMITS.aliases} aliases`, start)
      if ((values += size) > YAML_LIMITS.values) throw pastLimit(refuse, `${YAML_LIMITS.values} values`, start)
      return
    }
    const anchor: { size?: number } = {}
    if (node.anchor !== undefined) anchors.set(node.anchor, anchor)
    const before = values++
    if (isSeq(node)) node.items.forEach(walk)
    if (isMap(node)) {
      const keys = new Set<string>()
      for (const { key, value } of node.items) {
        const at = (isNode(key) ? key.range?.[0] : undefined) ?? start
        if (!isScalar(key)) throw refuse("yaml.key", "This key is not plain text.", "Put it in quotes.", at)
        const name = key.value === null ? "" : key.toString()
        if (typeof key.value !== "symbol" && keys.size === keys.add(name).size) {
          throw refuse("yaml.duplicate_key", `The key \`${name}\` is given twice.`, "Keep one of them.", at)
        }
        walk(key)
        walk(value)
      }
    }
    // A block scalar that ends the text without a line break has none. The package adds one.
    if (isScalar(node) && node.type?.startsWith("BLOCK") && end === text.length && typeof node.value === "string") {
      if (text.slice(text.lastIndexOf("\n") + 1).trim() !== "") node.value = node.value.replace(/\n$/, "")
    }
    anchor.size = values - before
  }
  walk(root)
}

/** The offset of the entry at `path`: of its key in a mapping. An alias or a missing key ends the descent. */
const offsetOf = (root: unknown, path: ValuePath): number => {
  let node = root
  let mark = root
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined
    node = isSeq(node) && typeof step === "number" ? node.items[step] : pair?.value
    mark = pair?.key ?? node ?? mark
  }
  return (isNode(mark) ? mark.range?.[0] : undefined) ?? 0
}

const SYNTAX_REPAIR = "Check the indentation, and quote text that holds `: ` or ` #` or starts with a symbol."

/** Text pasted from a page or a chat brings along things that the parser's own message does not name. */
const repairAt = (text: string, offset: number): string => {
  const line = text.slice(text.lastIndexOf("\n", offset) + 1).split("\n", 1)[0] ?? ""
  if (line.startsWith("```")) return "Remove the Markdown fence."
  return line.includes("\u00a0") ? "Replace each no-break space (U+00A0) with a plain one." : SYNTAX_REPAIR
}

/** Parses one YAML document, within `YAML_LIMITS`. A repeated key and an unknown tag are errors. */
export const parseYaml = (source: string, options: YamlOptions): Result.Result<ParsedYaml, InvalidInput> => {
  const { file, version = "1.2", firstLine = 1, tokens = YAML_LIMITS.tokens } = options
  const lines = new LineCounter()
  const lineOfOffset = (offset: number) => Math.max(1, lines.linePos(offset).line) + firstLine - 1
  const refuse: Refuse = (id, message, repair, at) =>
    invalidInput(id, message, repair, { file, line: lineOfOffset(at) })
  if (source.length > YAML_LIMITS.characters) {
    return Result.fail(pastLimit(refuse, `${YAML_LIMITS.characters} characters`, 0))
  }
  const text = source.replace(/\r\n?/g, "\n")
  try {
    const composer = new Composer({ version, uniqueKeys: false, customTags: version === "1.1" ? asPyYaml : null })
    const [first, second] = keepingFirstErrors(composer).compose(
      tokensOf(text, lines, tokens, refuse),
      true,
      text.length,
    )
    const document = first as Document.Parsed
    // Later syntax errors are mostly echoes of the first.
    const error = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED")
    if (error) throw refuse("yaml.syntax", `Not YAML: ${error.message}.`, repairAt(text, error.pos[0]), error.pos[0])
    if (second) throw refuse("yaml.syntax", "A second YAML document starts here.", "Keep one.", second.range[0])
    const root = document.contents
    inspect(root, text, refuse)
    const value: unknown = document.toJS({ maxAliasCount: -1 })
    return Result.succeed({ file, value, root, lineOf: (path) => lineOfOffset(offsetOf(root, path)) })
  } catch (error) {
    if (error instanceof InvalidInput) return Result.fail(error)
    // The package throws plain errors while it builds the value, as for `<<` with something that is no mapping.
    const problems = [problem("yaml.syntax", `Not YAML: ${(error as Error).message}.`, SYNTAX_REPAIR, { file })]
    return Result.fail(new InvalidInput({ problems }))
  }
}

/** Parses the frontmatter of a skill or prompt. A tree has many, and half a million tokens take a second each. */
export const parseFrontmatter = (source: string, file: string): Result.Result<ParsedYaml, InvalidInput> =>
  parseYaml(source, { file, firstLine: 2, tokens: YAML_LIMITS.frontmatterTokens })
