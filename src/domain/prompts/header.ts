import type { Finding } from "../base/finding.ts"
import { splitFrontmatter } from "../syntax/documents/frontmatter.ts"
import { hasMoreTokens, YAML_LIMITS } from "../syntax/documents/yaml.ts"

/** A top-level key with all the text under it, lines joined by line feeds. */
export interface HeaderField {
  readonly value: string
  readonly line: number
}

/** A prompt's frontmatter. It is read line by line, because agents load files whose frontmatter is not strict YAML. */
export interface Header {
  readonly fields: ReadonlyMap<string, HeaderField>
  readonly problems: ReadonlyArray<Finding>
}

const KEY = /^["']?([\w-]+)["']?[ \t]*:(.*)$/
const CLOSERS: Readonly<Record<string, string>> = { '"': '"', "'": "'", "[": "]", "{": "}" }

const flawIn = (value: string): string | undefined => {
  const closer = CLOSERS[value.charAt(0)]
  if (closer !== undefined) return value.includes(closer, 1) ? undefined : `has no closing ${closer}`
  return /^[^\n|>#][^\n#]*: /.test(value) ? "holds `: ` without quotes" : undefined
}

/** Reads the frontmatter of a text with LF line ends. */
export const readHeader = (text: string, file: string): Header => {
  const fields = new Map<string, { value: string; line: number }>()
  const problems: Array<Finding> = []
  const complain = (severity: Finding["severity"], line: number, message: string, repair: string) =>
    problems.push({ id: "prompts.frontmatter", severity, message, place: { file, line }, repair })
  if (!/^---[ \t]*\n/.test(text)) return { fields, problems }
  const end = /\n---[ \t]*(?:\n|$)/.exec(text)
  if (end === null) {
    complain("error", 1, "The frontmatter is never closed.", "End it with a line `---`.")
    return { fields, problems }
  }
  const flawed = (line: number, flaw: string) =>
    complain("warning", line, `The frontmatter is not valid YAML: ${flaw}.`, "It was read line by line. Repair it.")
  let field: { value: string; line: number } | undefined
  const { frontmatter = "" } = splitFrontmatter(text.slice(0, end.index + 4))
  const most = YAML_LIMITS.frontmatterTokens
  if (hasMoreTokens(frontmatter, most))
    complain("warning", 2, `The YAML has more than ${most} tokens.`, "It was read line by line. Shorten it.")
  frontmatter.split("\n").forEach((row, index) => {
    const [, key, value = ""] = KEY.exec(row) ?? []
    if (key !== undefined) {
      if (fields.has(key)) flawed(index + 2, `\`${key}\` is given twice`)
      fields.set(key, (field = { value: value.trim(), line: index + 2 }))
    } else if (field !== undefined && /^[\s\]}-]/.test(row)) field.value += `\n${row}`
    else if (!/^\s*(?:#|$)/.test(row)) flawed(index + 2, "this line is not `key: value`")
  })
  for (const [key, { value, line }] of fields) {
    const flaw = flawIn(value)
    if (flaw !== undefined) flawed(line, `\`${key}\` ${flaw}`)
  }
  return { fields, problems }
}

const unquoted = (text: string): string => text.trim().replace(/^(["'])(.*)\1$/s, "$2")

const uncommented = (text: string): string => text.replace(/(?:^|[ \t])#.*/gm, "")

/** A field as one text. */
export const fieldText = (field: HeaderField | undefined): string | undefined =>
  field && (unquoted(uncommented(field.value).replace(/^[|>][-+]?\n/, "")) || undefined)

/** A field as a list of names, whether it is a comma string, a flow list or a block list. */
export const namesOf = (value: string): Array<string> => uncommented(value).match(/\w[\w:.-]*/g) ?? []
