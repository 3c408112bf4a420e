// Where harnesses write a command's exit code into the text of its result.
import { GLANCED_BYTES, type Glance } from "../syntax/json/projection.ts"

/**
 * Each pattern is tied to an end of the text and to the harness's own wording, since programs print exit codes too. Its
 * group is the code; without one, it means failure. `opens` lists how such a text starts, and `closes` its last letters.
 */
const OPENINGS: ReadonlyArray<readonly [opens: ReadonlyArray<string>, pattern: RegExp]> = [
  // Codex
  [["Chunk ID", "Wall time"], /^(?:(?:Chunk ID|Wall time)[^\n]*\n)+(?:Exit code:|Process exited with code) (-?\d+)/],
  [
    ["Exit code", "Process exited"],
    /^(?:Exit code:|Process exited with code) (-?\d+)\n(?:Wall time|Total output|Original token|Output:)/,
  ],
  [["apply_patch verification"], /^apply_patch verification failed: /],
  // A script of Codex that completes may have run commands that failed, so only its failure is known.
  [
    ["Script failed", "[{'type': 'input_text', 'text': 'Script f"],
    /^(?:\[\{'type': 'input_text', 'text': ')?Script failed/,
  ],
  // It may print the record of one, whose own keys tell it from a program's output.
  [
    ["Script completed", "[{'type': 'input_text', 'text': 'Script c"],
    /^(?:\[\{'type': 'input_text', 'text': ')?Script completed[^]{0,140}?"wall_time_seconds": ?[\d.e-]+,\s*"exit_code": ?(-?[1-9])/,
  ],
  // Claude Code
  [["Exit code", "<tool_use_error>"], /^(?:Exit code [1-9]\d*(?:\n|$)|<tool_use_error>)/],
  // mini-swe-agent
  [["<returncode>"], /^<returncode>(-?\d+)<\/returncode>/],
  [["The last command <command>"], /^The last command <command>/],
  [['{\n  "returncode"', '{"returncode"'], /^\{\s*"returncode": ?(-?\d+),\s*"output/],
]

const CLOSINGS: ReadonlyArray<readonly [closes: string, pattern: RegExp]> = [
  // OpenHands. Its -1 is a command that still runs.
  ["]", /\[Command finished with exit code (\d+)\]$/],
  ["]", /\[The command completed with exit code (\d+)\.\](?:\n\[(?:Current working|Python interpreter)[^\n]*\])*$/],
  // OpenClaw
  [")", /\(Command exited with code (-?\d+)\)$/],
  // Copilot CLI
  [">", /<(?:(?:command with id: \S+ )?exited|shellId: \S+ completed) with exit code (-?\d+)>$/],
  // Hermes, and Codex's older shell
  ["}", /", "exit_code": (-?\d+), "error": null\}$/],
  ["}", /", ?"metadata": ?\{"exit_code": ?(-?\d+), ?"duration_seconds": ?[\d.]+\}\}$/],
  // Gemini CLI
  [
    "0123456789)>",
    /\nExit Code: (-?\d+)\n(?:(?:Signal|Background PIDs): [^\n]*\n)*Process Group PGID: \S+(?:\n<\/untrusted_context>)?$/,
  ],
]

/** A harness's answer to a response of which it ran nothing. */
const REFUSALS = [
  "Previous response had parsing errors",
  "ERROR!! NONE of the actions",
  "Please always provide EXACTLY ONE",
]

/** Whether a result says that the harness could not read the response, and ran none of it. */
export const isRefusal = (text: string): boolean => REFUSALS.some((words) => text.startsWith(words))

/** Some versions of Codex repeat the command, of any length, before the first line of a result. */
const [ECHO, AFTER_ECHO] = ["Command: ", "\nChunk ID: "]

export const withoutEcho = (text: string): string =>
  text.startsWith(ECHO) ? text.slice(text.indexOf(AFTER_ECHO) + 1) : text

const failed = (match: RegExpExecArray): boolean => Number(match[1]) !== 0

/** Whether a result's text says that its command failed. `undefined` when it does not say. */
export const failureIn = (text: string): boolean | undefined => {
  if (text === "") return undefined
  const head = withoutEcho(text).slice(0, GLANCED_BYTES)
  for (const [, pattern] of OPENINGS) {
    const match = pattern.exec(head)
    if (match) return failed(match)
  }
  for (const [closes, pattern] of CLOSINGS) {
    const match = closes.includes(text.at(-1)!) && pattern.exec(text.slice(-GLANCED_BYTES))
    if (match) return failed(match)
  }
  return undefined
}

const spelt = (words: string): Buffer => Buffer.from(JSON.stringify(words).slice(1, -1))

/** The openings as JSON spells them, by their first byte. */
const SPELT: Array<Array<Buffer>> = Array.from({ length: 256 }, () => [])
for (const words of [...OPENINGS.flatMap(([opens]) => opens), ...REFUSALS]) {
  const bytes = spelt(words)
  SPELT[bytes[0]!]!.push(bytes)
}
const CLOSES = new Uint8Array(256)
for (const byte of Buffer.from(CLOSINGS.map(([closes]) => closes).join(""))) CLOSES[byte] = 1

const unescaped = (bytes: Buffer, from: number, to: number): string =>
  bytes.toString("latin1", from, to).replace(/\\(["n\\])/g, (_, letter: string) => (letter === "n" ? "\n" : letter))

/** The first words of a text. */
export const opening: Glance = (bytes, from, to) => unescaped(bytes, from, Math.min(to, from + 48))

/** The last words of a text. */
export const closing: Glance = (bytes, from, to) => unescaped(bytes, Math.max(from, to - GLANCED_BYTES), to)

const standsAt = (bytes: Buffer, from: number, words: Buffer): boolean => {
  for (let at = 0; at < words.length; at++) if (bytes[from + at] !== words[at]) return false
  return true
}

/** Every closing has these letters. */
const XIT = Buffer.from("xit")

const [SPELT_ECHO, SPELT_AFTER_ECHO] = [spelt(ECHO), spelt(AFTER_ECHO)]

/**
 * As much of a result as `failureIn` and `isRefusal` need, which for most results is nothing. What follows a long echo
 * is not at hand when the scanner's window ends inside the text, and the flag then stays unknown.
 */
export const tellingEnds: Glance = (bytes, from, to) => {
  const echoed = standsAt(bytes, from, SPELT_ECHO) ? bytes.subarray(from, to).indexOf(SPELT_AFTER_ECHO) : -1
  if (echoed >= 0) return tellingEnds(bytes, from + echoed + 2, to)
  for (const words of SPELT[bytes[from]!]!) {
    if (!standsAt(bytes, from, words)) continue
    if (to - from <= 2 * GLANCED_BYTES) return unescaped(bytes, from, to)
    return `${unescaped(bytes, from, from + GLANCED_BYTES)} ${unescaped(bytes, to - GLANCED_BYTES, to)}`
  }
  if (CLOSES[bytes[to - 1]!] === 0) return ""
  const start = Math.max(from, to - GLANCED_BYTES)
  for (let at = start; at < to; at++)
    if (bytes[at] === 0x78 && standsAt(bytes, at, XIT)) return ` ${unescaped(bytes, start, to)}`
  return ""
}
