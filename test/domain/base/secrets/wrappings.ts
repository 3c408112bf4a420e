/** What tools, terminals and logs do to a text on its way into a trace. None changes a value of letters and digits. */
type Wrap = (text: string) => string

const eachLine =
  (edit: (line: string, number: number) => string): Wrap =>
  (text) =>
    text
      .split("\n")
      .map((line, at) => edit(line, at + 9))
      .join("\n")
const json: Wrap = (text) => JSON.stringify({ output: `first\n${text}\nlast` })
const hex = (character: string, digits: number) => character.charCodeAt(0).toString(16).padStart(digits, "0")
const asciiJson: Wrap = (text) => json(text).replace(/[^ -~]|[<>&']/g, (one) => `\\u${hex(one, 4)}`)
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "#x27" }
const NAME = /[\w.-]*(?:password|secret|token|key|_pat)[\w.-]*/gi

/** How a text is shown. */
export const LAYOUTS: Record<string, Wrap> = {
  "as it is": (text) => text,
  "Read's numbers": eachLine((line, number) => `${String(number).padStart(6)}→${line}`),
  "cat -n": eachLine((line, number) => `${String(number).padStart(6)}\t${line}`),
  "grep -n": eachLine((line, number) => `${number}:${line}`),
  "grep -rn": eachLine((line, number) => `deploy/app.conf:${number}:${line}`),
  "grep's context": eachLine((line, number) => `deploy/app.conf-${number}-${line}`),
  "a code frame": eachLine((line, number) => `  ${number} | ${line}`),
  "added lines": eachLine((line) => `+${line}`),
  "removed lines": eachLine((line) => `-${line}`),
  "a numbered diff": eachLine((line, number) => `    ${number}→+${line}`),
  "a CI log": eachLine((line, number) => `2026-03-01T10:00:${String(number).padStart(2, "0")}.1234567Z ${line}`),
  "Compose's log": eachLine((line) => `web-1  | ${line}`),
  "coloured lines": eachLine((line) => `\x1b[32m+${line}\x1b[m`),
  "coloured words": (text) => text.replace(/\w+/g, "\x1b[38;5;81m$&\x1b[0m"),
  "grep's colours": eachLine(
    (line, number) =>
      `\x1b[32m\x1b[K${number}\x1b[m\x1b[K:${line.replace(/pass|key|token/gi, "\x1b[01;31m\x1b[K$&\x1b[m\x1b[K")}`,
  ),
  "a fence": (text) => `\`\`\`sh\n${text}\n\`\`\``,
  "a quotation": eachLine((line) => `> ${line}`),
  "inline code": (text) => (/[\n`]/.test(text) ? text : `Run \`${text}\` first.`),
  "bold text": (text) => (/[\n*]/.test(text) ? text : `Run **${text}** first.`),
  "bold names": (text) => (text.includes("*") ? text : text.replace(NAME, "**$&**")),
  "names as code": (text) => (text.includes("*") ? text : text.replace(NAME, "`$&`")),
  "a table's cell": (text) =>
    text.includes("`") ? text : `| step | \`${text.replaceAll("|", "\\|").replaceAll("\n", "<br>")}\` |`,
  "Markdown's escapes": (text) => text.replace(/[_*[\]<>#|\\]/g, "\\$&"),
  CRLF: (text) => `${text}\n`.replaceAll("\n", "\r\n"),
  "continued lines": (text) => (text.includes("\n") ? text : text.replace(/ (?=-)/g, " \\\n    ")),
  "a block scalar": (text) => `steps:\n  - run: |\n${eachLine((line) => `      ${line}`)(text)}\n  - run: make`,
}

/** How a text is stored inside another. */
export const ENCODINGS: Record<string, Wrap> = {
  "as it is": (text) => text,
  JSON: json,
  "JSON in ASCII": asciiJson,
  "JSON twice": (text) => json(asciiJson(text)),
  "Python's repr": (text) =>
    `Result(stdout='${`\n${text}\n`.replace(/[\\']/g, "\\$&").replace(/[^ -\uffff]/g, (one) => ({ "\n": "\\n", "\r": "\\r", "\t": "\\t" })[one] ?? `\\x${hex(one, 2)}`)}')`,
  HTML: (text) => `<pre>\n${text.replace(/[&<>"']/g, (one) => `&${ENTITIES[one]};`)}\n</pre>`,
  "a URL": (text) => `https://example.com/new?body=${encodeURIComponent(`\n${text}\n`)}`,
  "a form": (text) => new URLSearchParams({ body: `\n${text}\n` }).toString(),
  "single quotes": (text) => `sh -c '\n${text.replaceAll("'", "'\\''")}\n'`,
  "shlex's quotes": (text) => `sh -c '\n${text.replaceAll("'", `'"'"'`)}\n'`,
  "double quotes": (text) => `sh -c "\n${text.replace(/["$`\\]/g, "\\$&")}\n"`,
}

/** A line as a terminal of 80 columns shows it, broken after `at` of its characters. */
export const brokenAt = (line: string, at: number): string =>
  `${"$".padEnd(79 - (at % 79), ".")} ${line}`.replace(/.{80}(?=.)/g, "$&\n")
