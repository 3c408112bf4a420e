import { once } from "../../base/maps.ts"
import type { Command, Words } from "./Command.ts"
import { DEEP, markWildcards, STAR, START, UNKNOWN } from "./marks.ts"
import { basename, byProgram, names, splitArguments } from "./options.ts"
import { isFileLike } from "./paths.ts"
import type { WrittenFiles } from "./Shell.ts"

type Printer = (command: Command, files: WrittenFiles) => string

const setOf = once(names)
const operandsOf = ({ words }: Command, valued = ""): Words => splitArguments(words, setOf(valued)).operands
const unescaped = (text: string): string => text.replaceAll("\\n", "\n").replaceAll("\\t", "\t")
const below = (folders: Words, name = STAR): Words =>
  (folders.length === 0 ? ["."] : folders).flatMap((path) => [
    ...(name === STAR && isFileLike(path) ? [path] : []),
    `${path}/${DEEP}/${name}`,
  ])

/** The paths that `find` may come upon. */
export const foundBy = (words: Words): Words => {
  const rest = words.slice(/^-[HLP]$/.test(words[1] ?? "") ? 2 : 1)
  const end = rest.findIndex((word) => /^[-(!]/.test(word))
  const roots = end < 0 ? rest : rest.slice(0, end)
  // What stands before `-prune -o` is passed over.
  const tests = rest.slice(rest.findLastIndex((word, at) => word === "-o" && rest[at - 1] === "-prune") + 1)
  const named = tests.flatMap((word, at) =>
    word === "-name" && tests[at - 1] !== "!" && tests[at - 1] !== "-not" ? markWildcards(tests[at + 1] ?? "*") : [],
  )
  const narrows = named.length > tests.filter((word) => word === "-o" || word === "-or").length
  return (narrows ? named.slice(0, 16) : [STAR]).flatMap((name) => below(roots.slice(0, 16), name))
}

/** It prints some of the lines that it is given. */
const filter =
  (valued: string): Printer =>
  (command) =>
    operandsOf(command, valued).length === 0 ? (command.input ?? UNKNOWN) : UNKNOWN

const grep: Printer = (command) => {
  const operands = operandsOf(command, "-m -A -B -C -g -t --glob --type --include --exclude --exclude-dir")
  const paths = operands.slice(command.words.includes("--files") ? 0 : 1)
  if (command.words.some((word) => /^-[a-zA-Z]*l|^--files/.test(word))) return below(paths).join("\n")
  return paths.length === 0 && !command.words.some((word) => /^-[a-zA-Z]*[or]/.test(word))
    ? (command.input ?? UNKNOWN)
    : UNKNOWN
}

/** The path that `mktemp` makes and prints. */
export const madeByMktemp = (words: Words): string => {
  const { operands, options } = splitArguments(words, setOf("-p --suffix"))
  const into = options.find(([name]) => /^(?:-[pt]|--tmpdir)$/.test(name))
  const folder = into !== undefined || operands.length === 0 ? `${into?.[1] ?? "/tmp"}/` : ""
  return folder + (operands[0] ?? "tmp.XXX").replace(/X{3,}/, STAR)
}

const PRINTERS = byProgram<Printer>({
  echo: ({ words }) => {
    const hasOption = /^-[neE]+$/.test(words[1] ?? "")
    const text = words.slice(hasOption ? 2 : 1).join(" ")
    return `${hasOption && words[1]!.includes("e") ? unescaped(text) : text}\n`
  },
  printf: ({ words }) => {
    const [format = "", ...values] = words.slice(words[1] === "--" ? 2 : 1)
    let used = 0
    const first = unescaped(format).replace(/%[-\d.]*[a-z]/g, () => values[used++] ?? "")
    return [first, ...values.slice(used)].join("\n")
  },
  cat: (command, files) => {
    const paths = operandsOf(command)
    if (paths.length === 0) return command.input ?? UNKNOWN
    return paths.length === 1 ? (files.read(command.folder, paths[0]!) ?? UNKNOWN) : UNKNOWN
  },
  tee: ({ input }) => input ?? UNKNOWN,
  "head tail": filter("-n -c"),
  "sort uniq": filter("-k -t"),
  "grep egrep rg": grep,
  find: ({ words }) => (words.some((word) => /^-(?:exec|printf)/.test(word)) ? UNKNOWN : foundBy(words).join("\n")),
  ls: (command) =>
    operandsOf(command)
      .map((path) =>
        basename(path).includes(STAR) || isFileLike(path) || command.words.some((word) => /^-\w*d/.test(word))
          ? path
          : STAR,
      )
      .join("\n") || STAR,
  git: ({ words }) => {
    if (words.includes("--show-toplevel")) return START
    if (words.includes("ls-files") || words.includes("--name-only")) return below([]).join("")
    return words[1] === "rev-parse" && words.includes("HEAD") ? STAR : UNKNOWN
  },
  pwd: ({ folder }) => folder,
  mktemp: ({ words }) => madeByMktemp(words),
  "which command": (command) => `${UNKNOWN}/${operandsOf(command)[0] ?? ""}`,
  basename: ({ words }) => (words.length === 2 ? basename(words[1]!).replaceAll(UNKNOWN, STAR) : STAR),
  dirname: ({ words: [, path = UNKNOWN] }) =>
    basename(path).includes(UNKNOWN) ? path : path.includes("/") ? path.replace(/\/[^/]*$/, "") || "/" : ".",
  realpath: (command) => operandsOf(command)[0] ?? UNKNOWN,
  "date seq nproc wc id whoami uname hostname pgrep pidof expr": () => STAR,
  "cd true : export set mkdir": () => "",
})

/** What a command prints, as far as its words tell. */
export const printedBy = (command: Command, files: WrittenFiles): string =>
  PRINTERS.get(command.words[0] ?? "")?.(command, files) ?? UNKNOWN
