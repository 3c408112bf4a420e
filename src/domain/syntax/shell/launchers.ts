import type { Words } from "./Command.ts"
import { commandText, commonName, OWN_SUBCOMMANDS, subcommandIndex } from "./commandWords.ts"
import { byProgram, names, optionAwaitingValue, pastOption, splitArguments } from "./options.ts"
import { asBash } from "./powerShell.ts"
import { foundBy } from "./printed.ts"

/** What a command starts besides its own program. */
export type Launch =
  | {
      readonly kind: "commands"
      /** Where each command starts and ends among the words. */
      readonly ranges: ReadonlyArray<readonly [number, number]>
      readonly folder?: string | undefined
      /** What takes the place of `placeholder`, or is added at the end without one. */
      readonly items?: Words | "input"
      /** The file that has the items, in place of the input. */
      readonly list?: string | undefined
      readonly placeholder?: string | undefined
    }
  /** The words, joined by spaces, are a script. */
  | { readonly kind: "script"; readonly words: Words; readonly parameters?: Words }
  /** It hands this text to a terminal or a service, which may run it. */
  | { readonly kind: "handed"; readonly texts: Words }
  /** It runs a file. */
  | { readonly kind: "file"; readonly path: string; readonly isShell: boolean; readonly parameters?: Words }
  /** It runs a program in another language: this text, or else its standard input. */
  | { readonly kind: "code"; readonly text: string | undefined }
  /** It runs its standard input as a script. */
  | { readonly kind: "input" }
  | { readonly kind: "unknown" }

type Launcher = (words: Words) => Launch | undefined

const INPUT: Launch = { kind: "input" }
const UNKNOWN: Launch = { kind: "unknown" }

const scriptAt = (words: Words, at: number): Launch =>
  at < words.length ? { kind: "script", words: words.slice(at, at + 1), parameters: words.slice(at + 2) } : UNKNOWN

interface Wrapper {
  /** Options that take a value. */
  readonly valued?: string
  /** Options whose value is a script. */
  readonly scripts?: string
  /** Options with which it runs nothing. */
  readonly inert?: string
  /** Options whose value is the folder in which the command starts. */
  readonly folders?: string
  /** Options whose value is the program, to which the words after the operands go. */
  readonly programs?: string
  /** How many operands stand before the command. */
  readonly operands?: number
  /** It joins its command's words and hands them to a shell. */
  readonly joins?: boolean
  /** Without a command it may start a shell. */
  readonly opensShell?: boolean
}

const wrapper = (spec: Wrapper) => {
  const scripts = names(spec.scripts ?? "")
  const folders = names(spec.folders ?? "")
  const programs = names(spec.programs ?? "")
  const valued = new Set([...names(spec.valued ?? ""), ...scripts, ...folders, ...programs])
  const inert = names(`--help --version ${spec.inert ?? ""}`)
  return (words: Words, from = 1): Launch | undefined => {
    let operands = spec.operands ?? 0
    let at = from
    const given = (list: ReadonlySet<string>) =>
      splitArguments(words.slice(from - 1, at), valued).options.find(([name]) => list.has(name))?.[1]
    for (let word = words[at]; word !== undefined; word = words[at]) {
      if (inert.has(word)) return undefined
      if (word.startsWith("-")) {
        if (scripts.has(optionAwaitingValue(word, valued) ?? "")) return scriptAt(words, at + 1)
        for (const option of scripts) if (word.startsWith(option)) return UNKNOWN
        at = pastOption(words, at, valued)
      } else if (operands-- > 0) {
        const program = spec.programs && given(programs)
        if (program) return { kind: "script", words: [commandText([program, ...words.slice(at + 1)])] }
        at++
      } else if (!spec.joins && /^\w+=/.test(word)) at++
      else if (spec.joins) return { kind: "script", words: words.slice(at) }
      else return { kind: "commands", ranges: [[at, words.length]], folder: spec.folders && given(folders) }
    }
    return spec.opensShell ? INPUT : undefined
  }
}

/** A program that wraps a command only under some subcommands, as `uv run` does. */
const under = (subcommands: string, spec: Wrapper = {}): Launcher => {
  const [launch, paths] = [wrapper(spec), subcommands.split(", ").map((path) => path.split(" "))]
  return (words) => {
    const at = subcommandIndex(words) || 1
    const path = paths.find((some) => some.every((word, index) => words[at + index] === word))
    return path && launch(words, at + path.length)
  }
}

const sourced = ([path, ...parameters]: Words): Launch => {
  if (path === undefined || path === "/dev/stdin") return INPUT
  return path.startsWith("/dev/fd/") ? UNKNOWN : { kind: "file", path, isShell: true, parameters }
}

const shell: Launcher = (words) => {
  let letters = ""
  let at = 1
  for (let word = words[at]; word !== undefined && /^[-+]/.test(word); word = words[++at]) {
    if (word === "--version" || word === "--help") return undefined
    if (word === "--command") letters += "c"
    else if (/^-[A-Za-z]/.test(word)) letters += word
    if (/^(?:[-+][A-Za-z]*[oO]|--rcfile|--init-file)$/.test(word)) at++
  }
  if (letters.includes("n")) return undefined
  if (letters.includes("c")) return scriptAt(words, at)
  return letters.includes("s") ? INPUT : sourced(words.slice(at))
}

const FIND_ACTIONS = names("-exec -execdir -ok -okdir")

const find: Launcher = (words) => {
  const ranges: Array<[number, number]> = []
  for (let at = 1; at < words.length; at++) {
    if (!FIND_ACTIONS.has(words[at] ?? "")) continue
    const start = ++at
    while (at < words.length && words[at] !== ";" && !(words[at] === "+" && words[at - 1] === "{}")) at++
    ranges.push([start, at])
  }
  return { kind: "commands", ranges, items: foundBy(words), placeholder: "{}" }
}

const XARGS = "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars"
const pastXargs = wrapper({ valued: XARGS })

const xargs: Launcher = (words) => {
  const launch = pastXargs(words)
  if (launch?.kind !== "commands") return launch
  const { options } = splitArguments(words.slice(0, launch.ranges[0]![0]), names(XARGS))
  const replacing = options.find(([name]) => /^(?:-[IJi]|--replace)$/.test(name))
  const list = options.find(([name]) => name === "-a" || name === "--arg-file")?.[1]
  return { ...launch, items: "input", list, placeholder: replacing && (replacing[1] ?? "{}") }
}

/** A program that runs another language, from the value of one of these options, from a file or from its input. */
const interpreter = (inline: string, valued = ""): Launcher => {
  const [texts, withValue] = [names(inline), names(`${inline} ${valued}`)]
  return (words) => {
    let at = /^(?:run|eval)$/.test(words[1] ?? "") ? 2 : 1
    if (words[1] === "eval") return { kind: "code", text: words[at] }
    for (; /^-./.test(words[at] ?? ""); at = pastOption(words, at, withValue)) {
      const option = optionAwaitingValue(words[at]!, withValue) ?? ""
      if (texts.has(option)) {
        const lines = words.filter((_, index) => index === at + 1 || (index > at + 2 && words[index - 1] === option))
        return { kind: "code", text: lines.length > 0 ? lines.join("\n") : undefined }
      }
      if (texts.has(words[at]!.split("=", 1)[0]!)) return { kind: "code", text: words[at] }
      if (option === "-m" && words[at + 1] === "timeit") return { kind: "code", text: words.slice(at + 2).join("\n") }
      if (option === "-m")
        return runs((words[at + 1] === "pytest" && sourceAmong(words)) || `${words[at + 1]?.split(".").at(-1)}.py`)
    }
    const path = words[at] ?? "-"
    return path === "-" ? { kind: "code", text: undefined } : { kind: "file", path, isShell: false }
  }
}

const runs = (path: string): Launch => ({ kind: "file", path, isShell: false })

/** The first source file among some words, without the name of a test in it. */
const sourceAmong = (words: Words): string | undefined =>
  words.find((word) => /^[^-].*\.(?:py|[cm]?[jt]sx?|rb|bats|java)(?:::|$)/.test(word))?.split("::")[0]

const sourceRunner: Launcher = (words) => {
  const path = sourceAmong(words)
  return path === undefined ? undefined : runs(path)
}

/** Keys may be one word or many, and an option's value looks like a key, so each tail of the words is tried. */
const terminal: Launcher = (words) => {
  const keys = words
    .slice(1)
    .map((word) => (/^(?:Enter|C-m|C-j)$/.test(word) ? "\n" : word.replace(/\\[nr]|\^M/g, "\n")))
  const starts = keys.slice(0, 12).flatMap((word, at) => (/^[-\n]/.test(word) ? [] : [at]))
  return { kind: "handed", texts: starts.map((at) => keys.slice(at).join(" ")) }
}

/** Typed at a pager, an editor or a debugger, this gives the rest of the line to a shell. An Escape may come first. */
const SHELL_ESCAPE = /^\p{Cc}?:?!/u

const packageRunner = under("exec, x, dlx", { valued: "--package -w --workspace", scripts: "--call" })

const packageManager: Launcher = (words) => {
  const at = subcommandIndex(words)
  const subcommand = words[at] ?? "help"
  if (/^(?:run|test|start)/.test(subcommand)) return runs("package.json")
  if (commonName(words[0]!) === "npm" || OWN_SUBCOMMANDS.has(subcommand)) return packageRunner(words)
  return { kind: "commands", ranges: [[at, words.length]] }
}

const javaScript = interpreter("-e --eval -p --print", "-r --require --import")

/** Bun and Deno take a bare word for a subcommand or a script of the project, and not for a file. */
const runtime: Launcher = (words) => {
  const launch = javaScript(words)
  if (launch?.kind !== "file" || !/^[\w:-]+$/.test(launch.path)) return launch
  if (words[1] === "x") return packageRunner(words)
  return OWN_SUBCOMMANDS.has(words[1]!) ? undefined : (sourceRunner(words) ?? runs("package.json"))
}

/** A program that runs the words after one of these, whatever stands before it. */
const after =
  (marks: string): Launcher =>
  (words) => {
    const at = words.findIndex((word) => names(marks).has(word))
    return at < 0 ? undefined : { kind: "commands", ranges: [[at + 1, words.length]] }
  }

/** A program that runs the words after `--`, or the script in one of these options. */
const withSecrets =
  (scripts: string): Launcher =>
  (words) =>
    after("--")(words) ?? scriptIn(words, scripts)

const scriptIn = (words: Words, list: string): Launch | undefined => {
  const options = names(list)
  const script = splitArguments(words, options).options.find(([name]) => options.has(name))?.[1]
  return script === undefined ? undefined : { kind: "script", words: [script] }
}

const [inSubmodules, inBisection] = [under("submodule foreach", { joins: true }), under("bisect run")]

const git: Launcher = (words) => {
  if (words[subcommandIndex(words)] !== "rebase") return inSubmodules(words) ?? inBisection(words)
  return scriptIn(words, "-x --exec")
}

const plain = wrapper({})
const inContainer = wrapper({
  valued: `-e --env --env-file -u --user --detach-keys --index -v --volume --mount -p --publish --name --network
    --platform -m --memory --cpus --gpus -l --label --device --cap-add --health-cmd`,
  folders: "-w --workdir",
  programs: "--entrypoint",
  operands: 1,
})

const container: Launcher = (words) => {
  let at = subcommandIndex(words)
  if (words[at] === "build") return runs("Dockerfile")
  if (words[at] === "container") at++
  else if (words[at] === "compose") at += subcommandIndex(["docker-compose", ...words.slice(at + 1)])
  return words[at] === "exec" || words[at] === "run" ? inContainer(words, at + 1) : undefined
}

/** rtk shortens what a command prints. These subcommands are its own, and the second kind stand before a command. */
const RTK_OWN = /^(?:read|smart|json|log|env|deps|lint|format|gain|discover|init|config)$/
const rtk: Launcher = (words) =>
  RTK_OWN.test(words[1] ?? "") ? undefined : plain(words, /^(?:proxy|err|test|summary)$/.test(words[1] ?? "") ? 2 : 1)

const UV: Wrapper = {
  valued: `--with --with-requirements --with-editable -p --python --project --directory --package --extra --group
    --env-file --index --from`,
}

const LAUNCHERS = byProgram<Launcher>({
  "sh bash zsh dash ash ksh mksh fish": shell,
  "source .": (words) => sourced(words.slice(1)),
  eval: (words) => ({ kind: "script", words: words.slice(words[1] === "--" ? 2 : 1) }),
  trap: (words) => {
    const at = words[1] === "--" ? 2 : 1
    return words.length < at + 2 || words[at]?.startsWith("-") ? undefined : scriptAt(words, at)
  },
  // These run text in ways that are not followed here.
  "alias parallel script": (words) => (words.length > 1 ? UNKNOWN : undefined),
  newgrp: () => INPUT,
  "at batch crontab": (words) => (words.includes("-l") ? undefined : UNKNOWN),
  "tmux screen": terminal,
  "python python2": interpreter("-c", "-m -W -X"),
  "node tsx ts-node": javaScript,
  "bun deno": runtime,
  "perl ruby lua Rscript julia osascript": interpreter("-e -E", "-I -r"),
  php: interpreter("-r"),
  awk: (words) => ({ kind: "code", text: splitArguments(words, names("-F -v -i")).operands[0] ?? "" }),
  expect: (words) => ({ kind: "handed", texts: [words.slice(2).join(" ")] }),
  "pwsh powershell cmd": (words) => {
    const at = words.findIndex((word) => /^(?:-c|-command|\/\/?c)$/i.test(word))
    return { kind: "handed", texts: [asBash(words.slice(Math.max(at, 1) + 1).join(" "))] }
  },
  make: (words) => runs(words.find((_, at) => words[at - 1] === "-f") ?? "Makefile"),
  "pytest jest vitest mocha rspec bats java": sourceRunner,
  rtk,
  corepack: (words) => (/^(?:npm|npx|pnpm|yarn)\b/.test(words[1] ?? "") ? plain(words) : undefined),
  go: (words) => (words[1] === "run" ? runs(words.find((word) => word.endsWith(".go")) ?? "main.go") : undefined),
  git,
  mise: (words) => (/^(?:exec|x)$/.test(words[1] ?? "") ? after("--")(words) : undefined),
  "op aws-vault dotenvx": after("--"),
  doppler: withSecrets("--command"),
  infisical: withSecrets("--command -c"),
  nix: after("-c --command"),
  "nix-shell": wrapper({ valued: "-p -A -I", scripts: "--run --command", operands: Infinity }),
  direnv: under("exec", { operands: 1 }),
  "asdf rbenv pyenv": under("exec"),
  find,
  xargs,
  "nohup builtin setsid busybox unbuffer fakeroot xvfb-run caffeinate proxychains ssh-agent": plain,
  "sudo doas": wrapper({
    valued: `-u --user -g --group -h --host -p --prompt -C --close-from -R --chroot -r --role -t --type
      -T --command-timeout -U --other-user`,
    folders: "-D --chdir",
    inert: "-l --list -v --validate -e --edit -V -K",
    opensShell: true,
  }),
  su: wrapper({ valued: "-s --shell -g --group -G", scripts: "-c --command", operands: 1, opensShell: true }),
  env: wrapper({ valued: "-u --unset -P", folders: "-C --chdir", scripts: "-S --split-string" }),
  time: wrapper({ valued: "-f --format -o --output" }),
  timeout: wrapper({ valued: "-s --signal -k --kill-after", operands: 1 }),
  nice: wrapper({ valued: "-n --adjustment" }),
  ionice: wrapper({ valued: "-c --class -n --classdata", inert: "-p" }),
  stdbuf: wrapper({ valued: "-i -o -e --input --output --error" }),
  command: wrapper({ inert: "-v -V -pv -pV" }),
  exec: wrapper({ valued: "-a" }),
  "gosu su-exec": wrapper({ operands: 1 }),
  runuser: wrapper({ valued: "-u --user -g -l", scripts: "-c --command" }),
  sshpass: wrapper({ valued: "-p -f -d" }),
  flock: wrapper({ valued: "-w --wait --timeout -E --conflict-exit-code", scripts: "-c --command", operands: 1 }),
  chroot: wrapper({ valued: "--userspec --groups", operands: 1, opensShell: true }),
  taskset: wrapper({ inert: "-p -pc -cp", operands: 1 }),
  strace: wrapper({ valued: "-e -o -p -s -u -E -P" }),
  watch: wrapper({ valued: "-n --interval", joins: true }),
  ssh: wrapper({
    valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w",
    operands: 1,
    joins: true,
    opensShell: true,
  }),
  wsl: wrapper({
    valued: "-d --distribution -u --user",
    folders: "--cd",
    inert: "-l --list -t --terminate --install --unregister --export --import",
    opensShell: true,
  }),
  "docker podman docker-compose": container,
  rustup: under("run", { operands: 1 }),
  "kubectl oc": under("exec", { valued: "-c --container -n --namespace --context", operands: 1 }),
  "npx bunx": wrapper({ valued: "-p --package -w --workspace", scripts: "-c --call" }),
  "npm pnpm yarn": packageManager,
  bundle: under("exec"),
  "poetry pipenv pdm hatch pixi rye": under("run"),
  pipx: under("run", { valued: "--spec --python" }),
  "conda mamba micromamba": under("run", { valued: "-n --name -p --prefix --cwd" }),
  uv: under("run, tool run", UV),
  uvx: wrapper(UV),
})

/** Whether it is known what this program starts. */
export const isLauncher = (program: string): boolean => LAUNCHERS.has(program)

/** What a command runs on its own account: a wrapped command, a script, or nothing. */
export const launchOf = (words: Words): Launch | undefined =>
  SHELL_ESCAPE.test(words[0] ?? "")
    ? { kind: "handed", texts: [words.join(" ").replace(SHELL_ESCAPE, "")] }
    : LAUNCHERS.get(commonName(words[0] ?? ""))?.(words)
