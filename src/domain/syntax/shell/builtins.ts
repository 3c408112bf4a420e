import { changesIn } from "../patches.ts"
import type { Command } from "./Command.ts"
import { spellingsOf } from "./commandWords.ts"
import { UNKNOWN } from "./marks.ts"
import { basename, byProgram, names, splitArguments } from "./options.ts"
import { resolvePath } from "./paths.ts"
import type { Shell, WrittenFiles } from "./Shell.ts"
import { noteMaker, noteOutput } from "./writtenScripts.ts"

/** `source` is the script that the command stands in. */
type Effect = (command: Command, shell: Shell, files: WrittenFiles, source: string) => void

const NONE = names("")
const READ_OPTIONS = names("-d -n -N -p -t -u")

const enter = (shell: Shell, folder: string): void => {
  shell.previous = shell.folder
  shell.folder = folder.length > 4096 ? UNKNOWN : folder
}

const cd: Effect = ({ words }, shell) => {
  const [path = "~"] = splitArguments(words, NONE).operands
  enter(shell, path === "-" ? shell.previous : resolvePath(shell.folder, path))
}

/** The name under which a git remote's address is kept among the written files. `--all` has every one, a line each. */
export const remoteFile = (name: string): string => `git remote ${name}`

const addRemote = (files: WrittenFiles, name: string, address: string): void => {
  files.write("/", remoteFile(name), address, false)
  files.write("/", remoteFile("--all"), address, true)
}

/** An alias or a remote's address, as `git config` and `git -c` take them. */
const GIT_SETTING = /^(?:alias\.([^=]+)|remote\.([^=]+)\.(?:push)?url)(?:=(.*)|$)/s

/** The patches that a command may be given: as its input, in a file that the run wrote, or as a word. */
export const patchesOf = ({ words, folder, input }: Command, files: WrittenFiles): Array<string | undefined> => [
  input,
  ...words.slice(1).map((word) => files.read(folder, word) ?? word),
]

const patched: Effect = (command, _, files) => {
  for (const patch of patchesOf(command, files))
    for (const { path, text } of changesIn(patch)) files.write(command.folder, path, text, true)
}

/** As in `pip config set global.no-deps true` and `npm set fund=false`. */
const configured: Effect = ({ words, folder }, _, files) => {
  if (!words.includes("set")) return
  if (words[1] === "pkg") return files.write(folder, "package.json", words.slice(3).join("\n"), true)
  const [key = "", ...value] = splitArguments(words.slice(words.indexOf("set")), NONE)
    .operands.join("=")
    .split("=")
  files.setup.configure(spellingsOf(words).at(-1)![0]!, key, value.join("="))
}

/** A written file keeps its text under a new name, also on another machine or in a container. */
const copied: Effect = ({ words, folder }, _, files) => {
  const [from, to] = words.slice(-2).map((word) => word.replace(/^[\w@.-]{2,}:/, ""))
  const text = words.length < 3 || basename(from!) === basename(to!) ? undefined : files.read(folder, from!)
  if (text !== undefined) files.write(folder, to!, text, false)
}

const EFFECTS = byProgram<Effect>({
  "cd Set-Location": cd,
  "pushd Push-Location": (command, shell, ...rest) => {
    shell.pushed = [...shell.pushed.slice(-32), shell.folder]
    cd(command, shell, ...rest)
  },
  "popd Pop-Location": (_, shell) => {
    enter(shell, shell.pushed.at(-1) ?? UNKNOWN)
    shell.pushed = shell.pushed.slice(0, -1)
  },
  read: ({ words, input = UNKNOWN }, shell) => {
    const { operands } = splitArguments(words, READ_OPTIONS)
    const line = input.trim()
    for (const name of operands) shell.set(name, [operands.length === 1 && !line.includes("\n") ? line : UNKNOWN])
  },
  "unset mapfile readarray getopts": ({ words }, shell) => words.slice(1).forEach((name) => shell.set(name, [UNKNOWN])),
  shift: ({ words }, shell) => {
    shell.parameters = shell.parameters?.slice(Number(words[1] ?? 1))
  },
  set: ({ words }, shell) => {
    if (words[1] === "--") shell.parameters = words.slice(2)
  },
  sed: ({ words, folder }, _, files) => {
    if (words.some((word) => word.startsWith("-i"))) noteMaker(files, folder, words.at(-1)!, words.join(" "))
  },
  printf: ({ words }, shell) => {
    if (words[1] === "-v") shell.set(words[2] ?? "", [UNKNOWN])
  },
  git: (command, shell, files, source) => {
    const { words } = command
    words.forEach((word, at) => {
      const setting = GIT_SETTING.exec(word)
      if (setting === null) return
      const [, alias, remote, value = words[at + 1]] = setting
      if (value === undefined) return
      if (alias === undefined) addRemote(files, remote!, value)
      else files.setup.subcommandAlias("git", alias, value)
    })
    if (words.includes("config") && /^https?\.proxy$/.test(words.at(-2)!))
      files.setup.configure("git", "proxy", words.at(-1)!)
    if (words.includes("apply")) patched(command, shell, files, source)
    const [name, address] = words.slice(-2)
    if (words.includes("remote") && (words.includes("add") || words.includes("set-url")))
      addRemote(files, name!, address!)
  },
  "gh glab": ({ words }, _, { setup }) => {
    if (words[1] !== "alias" || words[2] !== "set") return
    const [name = "", value = ""] = splitArguments(words.slice(2), NONE).operands
    const isShell = words.includes("--shell") || words.includes("-s")
    setup.subcommandAlias(words[0]!, name, isShell ? `!${value}` : value)
  },
  alias: ({ words }, _, { setup }) => {
    for (const [, name, script] of words.map((word) => /^([^=]+)=(.*)/s.exec(word) ?? []))
      if (name !== undefined) setup.alias(name, script!)
  },
  "env export sudo": ({ words }, _, { setup }) => words.forEach((word) => setup.assign(word)),
  "pip pip3 python python3 npm pnpm yarn gcloud": configured,
  "tee sponge": ({ words, folder, input = UNKNOWN }, _, files, source) => {
    for (const path of splitArguments(words, NONE).operands)
      noteOutput(files, folder, path, input, words.includes("-a"), source)
  },
  dd: ({ words, folder, input = UNKNOWN }, _, files, source) => {
    const path = words.find((word) => word.startsWith("of="))?.slice("of=".length)
    if (path !== undefined) noteOutput(files, folder, path, input, words.includes("oflag=append"), source)
  },
  "cp mv install ln scp rsync": copied,
  "docker podman kubectl": (command, ...rest) => {
    if (command.words.includes("cp")) copied(command, ...rest)
  },
  // What a compiler makes does what its sources say. The first line tells it from a shell script.
  "gcc g++ cc c++ clang clang++ rustc": ({ words, folder }, _, files) => {
    const sources = words.filter((word) => /\.(?:c|cc|cpp|rs)$/.test(word) && files.has(word))
    if (sources.length === 0) return
    const usual = words[0] === "rustc" ? basename(sources[0]!).slice(0, -".rs".length) : "a.out"
    const texts = sources.map((path) => files.read(folder, path))
    const text = texts.includes(null) ? null : ["#!compiled", ...texts].join("\n")
    files.write(folder, words.find((_, at) => words[at - 1] === "-o") ?? usual, text, false)
  },
  "patch apply_patch applypatch": patched,
})

/** Notes what a command changes for those after it: the folder, a variable, or a file that may then be run. */
export const remember: Effect = (command, shell, files, source) =>
  EFFECTS.get(command.words[0] ?? "")?.(command, shell, files, source)
