const ESCAPE = /`[^]|\\|\$env:\w+/gi
/** A here-string, text in quotes, a comment, an escape, a backslash, a variable, the `&` that calls a program, `type`, a comma or `-OutFile`. */
const PIECE =
  /@'\r?\n[^]*?(?:\n'@|$)|'[^']*'|"(?:`[^]|[^"`])*"|(?<!\S)#.*|`[^]|\\|\$env:\w+|(?<=(?:^|[;|\n]) {0,16})& |(?<=(?:^|[;|&\n]) {0,16})type |,\s*| -OutFile /gi
/** The words so far of a command of PowerShell's own, to which `a, b` is a list. */
const OWN_COMMAND =
  /(?<=(?:^|[;|&\n{(]) {0,16}(?:[A-Z][a-z]+-[A-Z]\w+|rm|rmdir|del|mkdir|cat|type|cp|mv)( (?:[^;|&\n]|(?<=[,`]\r?)\n){0,2048}))/y
/** Words that end in a list of filters or of text, and not of paths. */
const OTHER_LIST = / -(?:exclude|include|value) (?!.* -\w)/is

const escaped = (piece: string): string => {
  if (piece[0] === "$") return `\${${piece.slice("$env:".length).replace(/^USERPROFILE$/i, "HOME")}}`
  return piece === "\\" ? "\\\\" : `\\${piece.slice(1)}`
}

/** What stands for a comma, so that each path of a list is a word. */
const separator = (comma: string, at: number, script: string): string => {
  OWN_COMMAND.lastIndex = at
  const words = OWN_COMMAND.exec(script)?.[1]
  return words === undefined ? comma : OTHER_LIST.test(words) ? "," : " "
}

const translated = (piece: string, at: number, script: string): string => {
  if (piece[0] === ",") return separator(piece, at, script)
  // There `curl` and `wget` are short names of a cmdlet.
  if (piece[0] === " ") {
    const program = /\b(curl|wget) [^;|\n]*$/.exec(script.slice(Math.max(0, at - 1024), at + 1))?.[1]
    return program === undefined ? piece : program === "curl" ? " -o " : " -O "
  }
  if (/^type $/i.test(piece)) return "Get-Content "
  if (piece === "& ") return ""
  if (piece[0] === "@" && piece.endsWith("\n'@")) return `'${piece.slice(2, -2).trim().replaceAll("'", "'\\''")}'`
  return /^['#@]/.test(piece) ? piece : piece.replace(ESCAPE, escaped)
}

/** PowerShell's commands as Bash spells them. There a backtick escapes, and a backslash is part of a path. */
export const asBash = (script: string): string => script.replace(PIECE, translated)

/** Whether it has blocks, expressions or variables, which are not those of Bash. */
export const hasOwnSyntax = (script: string): boolean => /[{($]/.test(script.replace(/'[^']*'|"[^"$]*"/g, ""))

/** Whether a script opens with a cmdlet, which tells its language where its folder does not. */
export const opensWithCmdlet = (script: string): boolean => /^[A-Z][a-z]+-[A-Z][a-z]\w* /.test(script)

/** Whether a script has a cmdlet, a path or a continued line as PowerShell writes them, and no quote as Bash does. */
export const seemsPowerShell = (script: string): boolean =>
  !script.includes("'\\''") && /\b[A-Z][a-z]+-[A-Z][a-z]|[\w.:~]\\[\w.*]| `\r?\n/.test(script)
