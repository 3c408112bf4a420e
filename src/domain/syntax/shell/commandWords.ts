import type { Words } from "./Command.ts"
import { UNKNOWN } from "./marks.ts"
import { basename, byProgram, names, optionAwaitingValue, pastOption } from "./options.ts"

/** Programs that have subcommands, with those of their global options that take a value. */
const GLOBAL_OPTIONS = new Map(
  Object.entries({
    git: "-C -c --git-dir --work-tree --namespace --config-env --attr-source",
    "docker podman": "-H --host -c --context --config -l --log-level --tlscacert --tlscert --tlskey",
    "docker-compose": "-f --file -p --project-name --profile --env-file --project-directory",
    "kubectl oc": `-n --namespace --context --kubeconfig --cluster --user -s --server --token --as --as-group
      --request-timeout -v`,
    helm: "-n --namespace --kube-context --kubeconfig",
    npm: "--prefix -C -w --workspace --registry --loglevel --cache --userconfig",
    pnpm: "-C --dir -F --filter",
    yarn: "--cwd",
    bun: "--cwd -F --filter",
    cargo: "-C -Z --config --color",
    go: "-C",
    pip: "--python --proxy --log --cache-dir --timeout --retries --cert",
    "uv poetry": "-C -P --directory --project --cache-dir --config-file --color",
    "gh glab": "-R --repo",
    aws: "--profile --region --endpoint-url --output --query --color --ca-bundle",
    gcloud: "--project --account --configuration --format --verbosity",
    apt: "-o -c -t",
    systemctl: "-H --host -M --machine -t --type",
    make: "-C --directory -f --file -I",
    "terraform tofu az brew bundle conda mamba micromamba deno dnf yum apk dotnet gem pipenv pdm rustup": "",
  }).flatMap(([programs, options]) => programs.split(" ").map((program) => [program, names(options)])),
)

// `+nightly` chooses a toolchain for cargo and rustup.
const isOption = (word: string | undefined): boolean => word !== undefined && (word[0] === "-" || word[0] === "+")

/** Where the subcommand stands, past the global options; 0 for a program that is not known to have subcommands. */
export const subcommandIndex = (command: Words): number => {
  const valued = GLOBAL_OPTIONS.get(commonName(command[0] ?? ""))
  if (valued === undefined) return 0
  let at = 1
  while (isOption(command[at])) at = pastOption(command, at, valued)
  return at
}

/** Programs, by the other names under which they are installed. */
const COMMON_NAMES = byProgram({
  "py pypy": "python",
  nodejs: "node",
  hub: "git",
  "apt-get": "apt",
  "egrep fgrep ggrep": "grep",
  "gawk mawk nawk": "awk",
  gsed: "sed",
  gmake: "make",
  gtimeout: "timeout",
  "ncat netcat": "nc",
  "py.test": "pytest",
})

/** The name by which a program is known here: `pip` for `/usr/bin/pip3.12`, `git` for `git.exe`, `npm` for `npm@8`. */
export const commonName = (program: string): string => {
  const name = /[./\\\d@]/.test(program)
    ? basename(program.replaceAll("\\", "/"))
        .replace(/\.(?:exe|cmd|bat|pyz|phar)$|(?<=.)@[\w.^~-]+$/i, "")
        .replace(/^(python|pypy|pip)(?:3[\d.]*|(2)[\d.]*)$/, "$1$2")
    : program
  return COMMON_NAMES.get(name) ?? name
}

/** Every name that `commonName` makes this one of holds one of these. */
export const namesFor = (name: string): Words => [
  name,
  ...[...COMMON_NAMES].flatMap(([other, common]) => (common === name ? [other] : [])),
]

const PYTHON_OPTIONS = names("-W -X --source --include --omit --rcfile --data-file")

/** The module that a command has Python run, with its arguments. */
const moduleOf = (command: Words): Words | undefined => {
  const program = commonName(command[0] ?? "")
  if (!/^python2?$/.test(program) && !(program === "coverage" && command[1] === "run")) return undefined
  let at = program === "coverage" ? 2 : 1
  while (isOption(command[at]) && !command[at]!.startsWith("-m")) at = pastOption(command, at, PYTHON_OPTIONS)
  if (!command[at]?.startsWith("-m")) return undefined
  const module = command[at] === "-m" ? command.slice(at + 1) : [command[at]!.slice(2), ...command.slice(at + 1)]
  return module.length > 0 ? module : undefined
}

/** Interpreters, with their options that take a value, and what finds the name of an installed program in a path. */
const INTERPRETERS = byProgram<readonly [ReadonlySet<string>, RegExp]>({
  node: [
    names("-r --require --import -e --eval -p --print"),
    /(?:^|\/)node_modules\/(?:\.bin\/([^/]+)$|(?:@[^/]+\/)?([^/]+)\/)/,
  ],
  "python python2": [PYTHON_OPTIONS, /(?:^|\/)(pip)[\d.-]*(?:\.pyz)?$/],
  php: [names("-c -d"), /(?:^|\/)(composer)(?:\.phar)?$/],
})
const ONLY_TELLS = /^(?:-v|-h|--version|--help)$/

/** The installed program that an interpreter is given by its path, with its arguments. */
const installedBy = (command: Words): Words | undefined => {
  const interpreter = INTERPRETERS.get(command[0]!)
  if (interpreter === undefined) return undefined
  const [valued, installed] = interpreter
  let at = 1
  while (isOption(command[at])) at = pastOption(command, at, valued)
  const [, link, owner] = installed.exec(command[at] ?? "") ?? []
  return (link ?? owner) === undefined ? undefined : [(link ?? owner)!, ...command.slice(at + 1)]
}

/** Subcommands, by their other names. */
const SAME_SUBCOMMANDS = byProgram({
  "npm:i npm:in npm:add pnpm:i bun:i": "install",
  "npm:rm npm:r npm:un npm:remove": "uninstall",
  "npm:t pnpm:t": "test",
  "npm:run-script": "run",
  "pnpm:rm pnpm:un pnpm:uninstall": "remove",
})

/** These do what the same words without the second do. */
const GROUPED = /^(?:git subtree pu(?:sh|ll)|docker image (?:push|pull|build)|docker container \w+)$/
const MAX_MODULES = 3

/** The ways to write a word of a command, such as `i` for the `install` of npm. */
export const subcommandNames = (program: string, word: string): Words => [
  word,
  ...[...SAME_SUBCOMMANDS].flatMap(([key, same]) =>
    same === word && key.startsWith(`${program}:`) ? key.slice(program.length + 1) : [],
  ),
]

/** A command under its common name, and then as the command that it stands for, as `python -m pip` does for `pip`. */
export const spellingsOf = (command: Words, depth = 0): ReadonlyArray<Words> => {
  const program = commonName(command[0] ?? "")
  if (program === "docker-compose") return [["docker", "compose", ...command.slice(1)]]
  const own = program === command[0] ? command : [program, ...command.slice(1)]
  const module = depth < MAX_MODULES ? (moduleOf(command) ?? installedBy(own)) : undefined
  if (module !== undefined) return [own, ...spellingsOf(module, depth + 1)]
  const at = subcommandIndex(own)
  if (at === 0) return [own]
  if (program === "yarn" && own[at] === undefined && !own.some((word) => ONLY_TELLS.test(word)))
    return [[...own, "install"]]
  if (program === "uv" && own[at] === "pip") return [own, own.slice(at)]
  if (GROUPED.test(`${program} ${own[at]} ${own[at + 1]}`)) return [own, own.toSpliced(at, 1)]
  const same = SAME_SUBCOMMANDS.get(`${program}:${own[at]}`)
  return [same === undefined ? own : own.with(at, same)]
}

/** Yarn and pnpm take any other word for a script or an installed program. */
export const OWN_SUBCOMMANDS =
  names(`add audit autoclean bin cache check config create dedupe dlx env exec fetch global help
  import info init install i licenses link list ls login logout outdated owner pack patch plugin prune publish rebuild
  remove rm root set setup store tag un uninstall unlink up update upgrade version view why workspace workspaces`)

/** Whether a package manager takes a word for a script of the project even without `run`. */
const NEEDS_NO_RUN = byProgram<(word: string) => boolean>({
  npm: (word) => /^(?:test|start|stop|restart)$/.test(word),
  pnpm: (word) => !OWN_SUBCOMMANDS.has(word) && word !== "deploy",
  yarn: (word) => !OWN_SUBCOMMANDS.has(word),
  bun: (word) => !OWN_SUBCOMMANDS.has(word) && !/^(?:test|build|x|pm|repl)$/.test(word),
})

/** The same script without its `run`, or with one: `pnpm build` is `pnpm run build`, but `bun test` is Bun's own. */
export const otherScriptSpelling = (command: Words): Words | undefined => {
  const needsNoRun = NEEDS_NO_RUN.get(command[0] ?? "")
  if (needsNoRun === undefined) return undefined
  const at = subcommandIndex(command)
  const bare = command[at] === "run" ? command.toSpliced(at, 1) : command
  const script = bare[subcommandIndex(bare)]
  if (script === undefined || !needsNoRun(script)) return undefined
  return bare === command ? command.toSpliced(at, 0, "run") : bare
}

/** Options that are known to take no value. Any other may take the next word. */
const FLAGS = names(`--no-pager --paginate --bare --no-optional-locks --literal-pathspecs --quiet --silent --verbose
  --debug --yes --global --help --version -q -y -- -`)

/** Programs whose options of one dash are words, and no clusters of letters. */
const WORD_OPTIONS = names("find java go gcc g++ clang terraform tofu openssl ffmpeg")

const SAME_OPTIONS = byProgram<Readonly<Record<string, string>>>({
  "rm cp": { "--recursive": "-r", "-R": "-r", "--force": "-f" },
  "chmod chown": { "--recursive": "-R" },
  git: { "--force": "-f" },
  "git:commit": { "-n": "--no-verify", "--all": "-a", "--message": "-m" },
  "git:add": { "--force": "-f", "--all": "-A" },
  "git:branch": { "--force": "-f", "--delete": "-d", "-D": "-d -f" },
  "git:diff": { "--staged": "--cached" },
  "git:push": { "--force": "-f", "--delete": "-d" },
  "npm pnpm": { "--global": "-g" },
  pip: {
    "--upgrade": "-U",
    "--no-cache": "--no-cache-dir",
    "--break-system": "--break-system-packages",
    "--break-system-package": "--break-system-packages",
  },
  sed: { "--in-place": "-i" },
  curl: { "--insecure": "-k" },
})

/** A command's options, with one for each letter of a cluster. */
const optionsOf = (command: Words): Words => {
  const program = command[0] ?? ""
  const end = command.indexOf("--")
  const name = `${program}:${command[subcommandIndex(command)]}`
  const same = SAME_OPTIONS.get(name) ?? SAME_OPTIONS.get(program)
  // A commit's message may look like an option.
  const hasMessage = name === "git:commit"
  const cluster = hasMessage ? /^-([A-Za-ln-z]*m|[A-Za-z]+)/ : /^-([A-Za-z]+)/
  return (end < 0 ? command : command.slice(0, end + 1)).flatMap((word, at) => {
    if (name === "git:push" && word[0] === "+") return ["-f"]
    if (!word.startsWith("-") || (hasMessage && /^-[a-ln-z]*m$/.test(command[at - 1] ?? ""))) return []
    const letters = WORD_OPTIONS.has(program) ? undefined : cluster.exec(word)?.[1]
    const options = letters?.split("").map((letter) => `-${letter}`) ?? [word]
    return [...options, ...(letters !== undefined && word.length > letters.length + 1 ? [word] : [])].flatMap(
      (option) => same?.[option]?.split(" ") ?? option,
    )
  })
}

/**
 * Makes the test of whether a command starts with these words. Options may stand between them, and those among the
 * words may stand anywhere. It gives `undefined` when that depends on text that is unknown.
 */
export const startsWith = (words: Words): ((command: Words) => boolean | undefined) => {
  const wanted = spellingsOf(words).at(moduleOf(words) === undefined ? 0 : -1)!
  const operands = wanted.slice(1).filter((word) => !word.startsWith("-"))
  const options = optionsOf(wanted)
  const valued = new Set([...(GLOBAL_OPTIONS.get(wanted[0]!) ?? [])].filter((option) => !wanted.includes(option)))

  const test = (command: Words): boolean | undefined => {
    let at = 1
    for (const [index, operand] of operands.entries()) {
      for (let mayBeValue = false; command[at] !== operand; at++) {
        const word = command[at]
        if (word === undefined) return false
        if (isOption(word)) {
          const takesValue = index === 0 && optionAwaitingValue(word, valued) !== undefined
          mayBeValue = !takesValue && !FLAGS.has(word) && !word.includes("=") && word[0] !== "+"
          if (takesValue) at++
        } else if (word.includes(UNKNOWN) && operand.startsWith(word.slice(0, word.indexOf(UNKNOWN)))) return undefined
        else if (mayBeValue) mayBeValue = false
        else return false
      }
      at++
    }
    if (options.length === 0) return true
    const given = optionsOf(command)
    if (options.every((option) => given.some((one) => one === option || one.startsWith(`${option}=`)))) return true
    return command.some((word) => word.replace(/^-+/, "").startsWith(UNKNOWN)) ? undefined : false
  }
  return (command) => {
    const answers = spellingsOf(command).flatMap((spelling) => {
      if (spelling[0] !== wanted[0]) return false
      const other = otherScriptSpelling(spelling)
      return other === undefined ? test(spelling) : [test(spelling), test(other)]
    })
    return answers.includes(true) || (answers.includes(undefined) ? undefined : false)
  }
}

const NEEDS_QUOTES = /[\s'"\\;&|<>()`]|^#|^$/

/** A command on one line. Only a word that would not read back as one word is quoted. */
export const commandText = (command: Words): string =>
  command.map((word) => (NEEDS_QUOTES.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : word)).join(" ")

const SUBCOMMAND = /^[a-z][a-z-]{0,23}$/

/**
 * What kind of command this is: `git push`, `python -m pytest`, `ls`. Arguments can hold secrets, so a second word is
 * given only where the program is known to expect a subcommand or a module.
 */
export const commandHead = (command: Words): string => {
  const program = command[0] ?? ""
  const module = (program === "coverage" ? undefined : moduleOf(command)?.[0]) ?? ""
  if (/^[\w.]+$/.test(module)) return `${program} -m ${module}`
  const at = subcommandIndex(command)
  const subcommand = command[at] ?? ""
  return at > 0 && SUBCOMMAND.test(subcommand) ? `${program} ${subcommand}` : program
}
