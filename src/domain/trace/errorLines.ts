import { Counter } from "../base/maps.ts"
import { excerptOf } from "../base/secrets/excerpt.ts"
import { maskSecrets } from "../base/secrets/mask.ts"
import { withoutEcho } from "./exitCodes.ts"

const LONGEST = 400
/** Of a longer output, this much of each end is searched. */
const SEARCHED = 32_768
const MOST_LINES = 4

const COLOURS = /\x1b(?:\[[\d;?]*[A-Za-z]|\(B)/g
/** What the client puts around a tool's output. */
const WRAPPING =
  /^(?:Error: )?Exit code:? -?\d+$|^std(?:out|err):$|^(?:Chunk ID|Wall time|Original token count).*|<\/?tool_use_error>|<(?:exited|shellId: \S+ completed) with exit code -?\d+>|^<(retrieval_status|task_id|task_type|status|exit_code)>\w*<\/\1>$|^<\/?output>$/gm
/** Gemini CLI's words before a command's first line, and Codex's record of a command that a script ran. */
const ENVELOPE =
  /^(?:<untrusted_context>\n)?Output: (?:\(empty\))?|^Script (?:completed|failed)(?=\n)|\{\s*"chunk_id":[^{}]{0,300}?"output": ?"(?:"\s*\})?|\n"\s*\}/g
/** What Gemini CLI adds after the last. */
const TRAILER =
  /^(?:Exit Code: -?\d+|(?:Background PIDs|Process Group PGID): .*|\w+: \(none\)|<\/untrusted_context>)$/gm
/** How Codex and Claude Code say that a command goes on after its call. The group is what later calls know it by. */
export const GOES_ON = /^(?:Process running with session ID|Command running in background with ID:) (\w+).*/m
/** Biome heads a message with its place and rule. The groups are those two, the message's mark and the message. */
const HEADED = /^(?: at )?(\S+) ([\w/]+)[ A-Z]*━+\s+([×✖!⚠]) (.*)/gm
/** rustfmt heads each change with its place. What follows is source, and no message. */
const UNFORMATTED = /^(Diff in .{1,400}\d):$/gm
/** Ruff puts the place under its rule and message. */
const PLACED_BELOW = /^([A-Z]+\d+ .*)\n +--> (\S+)$/gm
/** PowerShell shows the source between an error's kind and its message. */
const QUOTED_SOURCE = /^([\w-]+:).*\r?\nLine \|\r?\n.*\r?\n +\| +~+ *\r?\n +\|/gm
/** Rich draws a box around a message. The groups are its title and its lines. */
const BOXED = /^╭─+ (\w*Error) ─+╮\r?\n((?:│.*\r?\n)+)╰─+╯/gm
/** Cargo names the failed tests once more, after their panics. */
const ROLL_CALL = /^failures:\n(?: +\S+\n)+/gm

/** What a task runner, a test runner, a package manager or a login over ssh prints whatever the error is. */
const BANNER = [
  GOES_ON,
  /^(?:Welcome to )?(?:Ubuntu|Debian GNU\/Linux|(?:Amazon|Rocky|Alpine|Fedora|CentOS|Red Hat Enterprise) Linux)(?: release)? \d[\d.]*(?: LTS)?(?: \(.*\))?(?: \\n \\l)?$/,
  /^(?:Warning: Permanently added |Pseudo-terminal will not be allocated|(?:Shared c|C)onnection to \S+ closed\.$|Last login: |Linux \S+ \d\S* #\d|\* (?:Documentation|Management|Support): +https:)/,
  /^[*#\s]*(?:WARNING: )?(?:Authori[sz]ed (?:uses?|users|access) only|Unauthori[sz]ed (?:access|use)\b.* prohibited)|^\*\* .*(?:post-quantum key exchange|store now, decrypt later|openssh\.com\/pq)/i,
  /^(?:\[(?:STARTED|COMPLETED|SKIPPED)\] |\[FAILED\] .* \[FAILED\]$|husky - \S+ script failed)/,
  /^(?:[×✖] Some \w+ were emitted|Found \d+ (?:error|warning)s?\.$|Checked \d+ files? in |[\d ]*│|[iℹ] |\S+ ━+$)/,
  /^(?:\[[^\]]*\] )?(?:[$>+] |Finished in |ERROR task failed|\^[~^]*$|hint: |\d+ \|(?: |$))/,
  /^(?:=== (?:RUN|PAUSE|CONT|NAME)|--- (?:PASS|SKIP)|ok\s|\?\s|PASS\b|[✓✔√]|FAIL$|FAIL\t|exit status \d+$|# [\w./-]+(?: \[.*\])?$)/,
  /^(?:npm (?:ERR!|error) (?:code|path|errno|command|Lifecycle|workspace|location|A complete log)|npm (?:warn|notice)|error Command failed|info Visit|ELIFECYCLE|g?make(?:\[\d+\])?: (?:\*\*\* \[|Entering|Leaving))/,
  /^(?:bun test v\d|\((?:pass|skip|todo)\) |error: script ".*" exited with code|ERROR:? +(?:command finished with error|run failed)|\S+#\S+: command \(|cache (?:hit|miss|bypass), |(?:Tasks|Cached|Time|Failed): {4}|\d+ (?:pass|fail|expect\(\) calls)$)/,
  /^(?:error: (?:doc)?test failed, to rerun |note: run with `RUST_BACKTRACE|test \S+ \.\.\. (?:ok|ignored)\b|test result: FAILED|failures:$)/,
  /^(?:Traceback \(most recent|File ".*", line \d+|at .*:\d+:\d+\)?$|(?:Process exited|Output:)|[-=_⎯─]{2}.*[-=_⎯─]{2}$)/,
]

/** The line that says which test failed. What is indented under it says why. */
const FAILED_TEST = /^(?:\[[^\]]*\] )?(?:--- FAIL: |FAIL(?:ED)? +\S|not ok \d|\(fail\) )/
const FAILURE_MARK = /^[✗✘×] /
/** What a compiler or a linter says of a place. */
const LOCATED = /^(?:\[[^\]]*\] )?[^\s:]+\.\w+(?::\d+:\d+:|\(\d+,\d+\):|:\d+(?::\d+)?:? (?:error|fatal|MD\d+\S*)) /
const STATES_AN_ERROR = [
  /^(?:\[[^\]]*\] )?(?:[\w.]*(?:Error|Exception)\b[^:]{0,40}|error(?:\[\w+\])?|ERROR|fatal|FATAL|panic|CONFLICT \([^)]*\)):/,
  LOCATED,
  /^(?:thread '[^']*' (?:\(\d+\) )?panicked at |Diff in .{1,400}\d$)/,
  /^(?:\(eval\)|zsh)(?::\w+)?:\d+: /,
  /^(?:❌|! \[(?:remote )?rejected\]) /,
  /^E {2,}\S|^npm (?:ERR!|error) \S|^\d+:\d+ +error |: (?:command not found|[Nn]o such file or directory|[Pp]ermission denied)/,
]
const HINTS_AT_ONE =
  /\b(?:errors?|fail(?:ed|s|ure)?|cannot|can't|could not|couldn't|unable|invalid|not found|no such|did not match|missing|denied|refused|rejected|unknown|undefined|(?:un)?expected|expect|received|should|want|got|timed out|must)\b/i

const isStated = (line: string) => STATES_AN_ERROR.some((pattern) => pattern.test(line))

/** What a monorepo's runner puts before each line of a task: `app:test:` or `app test:`. */
const TASK_LABEL = /^@?[\w/-]+[: ](?!\S*(?:err|warn|fatal|exception))[a-z][a-z\d:-]*:(?: |$)/
/** Fewer lines that start alike may be the program's own words. */
const LABELLED = 3

const withoutLabels = (lines: ReadonlyArray<string>): Array<string> => {
  const labels = lines.map((line) => TASK_LABEL.exec(line)?.[0].trim() ?? "")
  const counts = new Counter()
  for (const label of labels) counts.add(label)
  const isLabelled = labels.some((label) => label !== "" && counts.get(label)! >= LABELLED)
  return isLabelled ? lines.map((line, at) => line.slice(labels[at]!.length).trim()) : [...lines]
}

const linesIn = (output: string): Array<string> =>
  withoutLabels(
    output
      .replace(COLOURS, "")
      .replace(ENVELOPE, "")
      .replace(TRAILER, "")
      .replace(WRAPPING, "")
      .replace(PLACED_BELOW, "$2: $1")
      .replace(QUOTED_SOURCE, "$1")
      .replace(BOXED, (_, title, text) => `${title}: ${text.replace(/[│\s]+/g, " ").trim()}`)
      .replace(ROLL_CALL, "")
      .replace(UNFORMATTED, "$1")
      .replace(HEADED, (_, place, rule, mark, text) => `${/[×✖]/.test(mark) ? "× " : ""}${place}: ${text} (${rule})`)
      .split(/[\r\n]+/)
      .map((line) => line.slice(0, 4 * LONGEST).trim()),
  ).filter((line) => line !== "" && !BANNER.some((pattern) => pattern.test(line)))

const endsOf = (output: string, each: (text: string) => string): string =>
  output.length > 2 * SEARCHED ? `${each(output.slice(0, SEARCHED))}\n${each(output.slice(-SEARCHED))}` : each(output)

/** The reason that a test gives, among the lines that it logs. Go's come before its name when it is verbose. */
const reasonNear = (lines: ReadonlyArray<string>, at: number): Array<string> => {
  const isReason = (line: string) => !FAILED_TEST.test(line) && (isStated(line) || HINTS_AT_ONE.test(line))
  const isOfATest = (line: string) => /_test\.go:\d+: /.test(line)
  // Bun names a test after its error.
  if (lines[at]!.startsWith("(fail) ")) {
    const error = lines.slice(0, at).findLastIndex(isStated)
    return error < 0 ? [] : lines.slice(error, at).slice(0, 3)
  }
  const next = lines.findIndex(
    (line, index) => index > at + 1 && FAILED_TEST.test(line) && !FAILED_TEST.test(lines[index - 1]!),
  )
  const after = lines.slice(at + 1, next < 0 ? undefined : next)
  if (!lines[at]!.includes("--- FAIL"))
    return (after.some(isStated) ? after.filter(isStated) : after.filter(isReason)).slice(0, 3)
  const asserted = after.findIndex((line) => line.startsWith("Error:"))
  if (after.slice(0, asserted + 1).some((line) => line.startsWith("Error Trace:")))
    return after.slice(asserted, asserted + 3)
  return after.filter(isOfATest).filter(isReason).concat(after.filter(isOfATest), after.filter(isStated)).slice(0, 1)
}

/** Go's verbose output has a test's own lines between its `=== RUN` and its `--- FAIL`. This puts them after. */
const withReasonsAfterNames = (output: string): string => {
  const failed = /^\s*--- FAIL: (\S+).*$/m.exec(output)
  const start = failed ? output.lastIndexOf(`=== RUN   ${failed[1]}\n`, failed.index) : -1
  return failed && start >= 0 ? `${failed[0]}\n${output.slice(start, failed.index)}` : output
}

/** What is known of a command whose output came after its call, and is not at hand. */
export const IN_THE_BACKGROUND = "it failed in the background"

export const TIMED_OUT = "it timed out"
/** The exit code of a command that `timeout` stopped. Its last lines only show how far it had come. */
const STOPPED = /^(?:(?:Error: )?Exit code:?|Process exited with code) 124$|with exit code 124>$/im

/** The lines of a failed call's output that state the error, masked and on one line. Empty when it printed none. */
export const errorIn = (output: string): string => {
  // Masked first, since a secret may be known only by the lines around it.
  const lines = linesIn(withReasonsAfterNames(withoutEcho(endsOf(output, maskSecrets))))
  if (lines.length === 0 && GOES_ON.test(output)) return IN_THE_BACKGROUND
  const test =
    [FAILED_TEST, FAILURE_MARK].map((pattern) => lines.findIndex((line) => pattern.test(line))).find((at) => at >= 0) ??
    -1
  // A line that ends with a colon only announces the error.
  const [stated, hinted] = [isStated, (line: string) => HINTS_AT_ONE.test(line)].map((isChosen) =>
    lines.flatMap((line, at) => (isChosen(line) ? lines.slice(at, at + (line.endsWith(":") ? 3 : 1)) : [])),
  )
  if (test < 0 && stated!.length + hinted!.length === 0 && STOPPED.test(output)) return TIMED_OUT
  const chosen =
    test >= 0
      ? [lines[test]!, ...reasonNear(lines, test)]
      : lines.length <= MOST_LINES && lines.join().length <= LONGEST && !lines.some((line) => LOCATED.test(line))
        ? lines
        : [stated!, hinted!, lines.slice(-MOST_LINES)].find((some) => some.length > 0)!
  return excerptOf([...new Set(chosen)].slice(0, MOST_LINES).join(" "), LONGEST)
}

/** What shows that a tool passes on the output of a program. */
const OF_A_PROGRAM = /^(?:(?:Error: )?Exit code:? -?\d+$|stderr:|Traceback \(most recent)/m

/**
 * The error of a tool that is no shell. Its own comes first, and an editor then repeats the text that it was given.
 * That of a program which it ran may be anywhere.
 */
export const complaintIn = (output: string): string => {
  const own = output.slice(0, SEARCHED).split("\nString: ")[0]!
  return OF_A_PROGRAM.test(own) ? errorIn(output) : excerptOf(own.replace(WRAPPING, ""), LONGEST)
}

/** How a runner sums up a failure, which may be all that `tail` leaves of it. */
const SUMS_UP_FAILURE = [
  /^FAIL\b|ERROR task failed|ERROR +run failed|error: script ".*" exited|husky - \S+ script failed|Some \w+ were emitted/m,
  /^ *[1-9]\d* fail(?:ing)?$|^(?:[ =]*|.{0,40}(?:Tests?|Files|Suites|Errors):? +|.{0,40} passed[;,] )[1-9]\d* (?:failed|errors?)\b/m,
  /^(?:npm (?:ERR!|error) |g?make(?:\[\d+\])?: \*\*\* |mise ERROR |error: (?:doc)?test failed|test result: FAILED|error TS\d|GraphQL: |[a-z ]{1,40} failed: )|ELIFECYCLE/m,
  // How Ruby and PowerShell end on an exception.
  /^\S+:\d+:in .{0,400} \([A-Z][\w:]*\)$|^ *\+ FullyQualifiedErrorId /m,
]
const EXIT_CODE = /^(?:.*(?:exit|code|status|rc)\W*)?[1-9]\d{0,2}\W*$/im
const WARNING = /^\S+:\d+: (?:warning|note|info)\b/i
const PASSED = /\b[1-9]\d* pass(?:ed|ing)?\b/
const LOGGED = /^(?:\[[^\]]*\] )?(?:[\w.]*(?:Error|Exception)|ERROR|thread)\b/

/** Whether the output of a script states an error or a bad exit code, whatever its own exit code was. */
export const showsFailure = (script: string, output: string): boolean => {
  const ends = endsOf(withoutEcho(output), String).replace(COLOURS, "")
  if (SUMS_UP_FAILURE.some((pattern) => pattern.test(ends))) return true
  if (/\$\?|PIPESTATUS/.test(script) && EXIT_CODE.test(ends.slice(-2000))) return true
  const lines = linesIn(ends)
  // Tests that pass log the errors which they provoke.
  const passed = lines.findLastIndex((line) => PASSED.test(line))
  return lines.some(
    (line, at) =>
      FAILED_TEST.test(line) ||
      FAILURE_MARK.test(line) ||
      (isStated(line) && !WARNING.test(line) && !(at < passed && LOGGED.test(line))),
  )
}
