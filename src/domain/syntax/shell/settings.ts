// What a command is told through variables and options, and may act on.
import type { Command, Words } from "./Command.ts"

const SETTING = /^(\w+)=(.+)$/s

/** The variables that a command is started with, or that it passes on, each as its name and its value. */
export const variablesOf = ({ words, assignments, wrapper }: Command): Array<readonly [string, string]> =>
  [...(wrapper === undefined ? assignments : []), ...(/^(?:env|export|sudo)$/.test(words[0]!) ? words : [])].flatMap(
    (word) => {
      const [, name, value] = SETTING.exec(word) ?? []
      return name === undefined ? [] : [[name, value!] as const]
    },
  )

const HOLDS_A_COMMAND = /(?:EDITOR|VISUAL|PAGER|ASKPASS|_COMMAND|_CMD|_SSH|_RSH|_EXTERNAL_DIFF)$/

/** What stands before a command among the words of these programs, in the same word or in the one before. */
const BEFORE_A_COMMAND = new Map([
  [
    "git",
    /^(?:[\w.-]+\.(?:editor|pager|\w*command|cmd|external|textconv|clean|smudge|driver)[= ]|\w+\.[\w.-]+[= ]!|--extcmd[= ])/i,
  ],
  ["make", /^(?:--eval[= ]|-E )(?:[^;\n:]*:[^;\n]*;)?/],
  ["sed", /^(?:\/[^/]*\/ ?|[\d$,]+ ?)?e /],
  ...["vi", "vim", "nvim", "ex"].map((program) => [program, /^(?:\+|-c )?:?(?:silent )?!/] as const),
  ["tar", /^(?:--use-compress-program[= ]|-I )/],
  ["rsync", /^(?:--rsh[= ]|--rsync-path[= ]|-e )/],
  ...["ssh", "scp", "sftp"].map((program) => [program, /^(?:-o)?(?:Proxy|Local|Remote)Command[= ]/i] as const),
])

/** An option of any program that says that its value is a command, as `--health-cmd` does. */
const TAKES_A_COMMAND = /^--(?!no-)[\w-]+-(?:cmd|command)[= ]/

/** The scripts that a command is set up to run, as by `GIT_EDITOR=...` or `tar --to-command=...`. */
export const scriptsSetBy = (command: Command): Words => {
  const { words } = command
  const own = BEFORE_A_COMMAND.get(words[0]!)
  const inOptions = words.flatMap((word, at) => {
    const before = word.startsWith("--") && TAKES_A_COMMAND.test(`${word} `) ? TAKES_A_COMMAND : own
    const text = before && [word, `${word} ${words[at + 1] ?? ""}`].find((one) => before.test(one))
    return text ? text.replace(before, "") : []
  })
  return [...variablesOf(command).flatMap(([name, value]) => (HOLDS_A_COMMAND.test(name) ? value : [])), ...inOptions]
}
