import { Document, isMap, parseDocument, Scalar, visit } from "yaml"
import { unicodeEscape } from "../../base/values.ts"

/** Line breaks in YAML 1.1, or not printable in any version. JSON's quoting lets them through. */
const NEEDS_ESCAPE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g

/** Text that starts like a word or a relative path and is printable. The package still quotes `no`, `a: b` and such. */
const MAY_BE_BARE = /^(?:\p{L}|\.\.?\/)[^\p{C}\u2028\u2029]*$/u

/**
 * YAML that 1.1 and 1.2 readers both read back as `value`, without a final line break. Each string stays on one line,
 * so none can pass for a fence or a marker, or depend on what follows it. `inline` puts the whole value on one line.
 */
export const writeYaml = (value: unknown, { inline = false, indentLists = true } = {}): string => {
  const document = new Document(value, { compat: "yaml-1.1", aliasDuplicateObjects: false })
  visit(document, {
    Scalar: (role, node) => {
      if (typeof node.value !== "string") return
      if ((inline && role !== "key") || !MAY_BE_BARE.test(node.value)) node.type = Scalar.QUOTE_DOUBLE
    },
  })
  return document
    .toString({
      collectionStyle: inline ? "flow" : "any",
      doubleQuotedAsJSON: true,
      indentSeq: indentLists,
      lineWidth: 0,
      singleQuote: false,
    })
    .slice(0, -1)
    .replace(NEEDS_ESCAPE, unicodeEscape)
}

/** A sound mapping, with its comments, in a form to whose end keys can be added. Most texts have that form already. */
export const asOpenBlock = (text: string): string => {
  const document = parseDocument(text)
  const { contents, directives } = document
  if (!isMap(contents)) return text
  const isIndented = /(?:^|\n) +$/.test(text.slice(0, contents.range[0]))
  if (!contents.flow && !isIndented && !directives.docEnd) return text
  if (contents.items.length === 0) return text.slice(0, contents.range[0]) + text.slice(contents.range[1])
  contents.flow = directives.docEnd = false
  const written = document.toString({ lineWidth: 0 })
  return text.includes("\r\n") ? written.replaceAll("\n", "\r\n") : written
}
