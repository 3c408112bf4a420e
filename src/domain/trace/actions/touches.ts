import { entryOf, once, recent } from "../../base/maps.ts"
import { changesIn } from "../../syntax/patches.ts"
import { patchesOf, remoteFile } from "../../syntax/shell/builtins.ts"
import type { Command, Words } from "../../syntax/shell/Command.ts"
import { spellingsOf, subcommandIndex } from "../../syntax/shell/commandWords.ts"
import { launchOf } from "../../syntax/shell/launchers.ts"
import { ONE, STAR, UNKNOWN } from "../../syntax/shell/marks.ts"
import { basename, names, splitArguments } from "../../syntax/shell/options.ts"
import { isFileLike, resolvePath } from "../../syntax/shell/paths.ts"
import type { WrittenFiles } from "../../syntax/shell/Shell.ts"
import type { Touch } from "./Action.ts"
import { addressesIn, hostsOf } from "./hosts.ts"
import { named, namedInVariables, OWN_WAYS, possibleHosts } from "./ownWays.ts"
import { withPaths } from "./pathspecs.ts"
import { ADDRESS_LISTS, type Program, PROGRAMS, SIGNS_IN_CODE, TAKE_PATHSPECS, type Use } from "./programs.ts"
import { TASK_RUNNERS } from "./rewriters.ts"
import { folderFrom, rewritesOf, saysItChanges } from "./rewrites.ts"
import { fetching, isSpeltAsFolder, searching, SOME_FILES, takingAway, touching } from "./touching.ts"
import { possibleCommands } from "./wrapping.ts"

const setOf = once(names)
const REMOTE = /^(?:[\w.-]+@)?[\w.-]{2,}:/
/** The revision before a path, as in `HEAD:.env`. */
const REVISION = /^[^:]*:(?:\d:)?/
/** A word that is much more likely a commit, or a range of them, than a file. */
const COMMIT = /^(?:[\da-f]{7,40}|\w*HEAD|main|master|(?:origin|upstream)\/[^:]+)(?:[~^]\d*)*$|^[^:]*\w\.{2,3}\w[^:]*$/
/** A command of sed that reads or writes a file, whose name takes the rest of the line. */
const SED_FILE = /(?:^(?:-e|--expression=)?|[;{}]|[\d$/|#!][gipI]{0,4}) {0,2}([rRwW]) {1,8}([^\s;|]+)$/gm

const sedFiles = (words: Words, folder: string): Array<Touch> =>
  words.flatMap((word) =>
    [...word.matchAll(SED_FILE)].flatMap(([, letter, path]) =>
      path!.endsWith("/") ? [] : touching(/r/i.test(letter!) ? "read" : "write", folder, path!),
    ),
  )

/** The path in a word of `scp` or `rsync`. One on another machine counts as it does inside `ssh`, from the home there. */
const copiedPath = (word: string): string =>
  REMOTE.test(word) && !word.includes("://")
    ? word.replace(/^[^:]*:+(?=[/~])|(^[^:]*:+)/, (_, fromHome) => (fromHome ? "~/" : ""))
    : word

/** Where copies land, given the path of each below a folder. A destination without an extension may be a folder. */
const copied = (sources: Words, to: string, isFolder: boolean, folder: string, reach: Partial<Touch>): Array<Touch> => {
  if (to.includes("://")) return []
  const isSurelyFolder = isFolder || sources.length > 1 || isSpeltAsFolder(to)
  const inside = (more: Partial<Touch>) => sources.flatMap((path) => touching("write", folder, `${to}/${path}`, more))
  if (isSurelyFolder) return inside(reach)
  const maybeInside = basename(to).includes(".") ? [] : inside({ doubt: "folder_contents" })
  return [...touching("write", folder, to, reach), ...maybeInside]
}

/** The hosts of a git remote that the run added. */
const remotes = (name: string, files: WrittenFiles): Array<Touch> =>
  (files.read("/", remoteFile(name)) ?? "").split("\n").flatMap((address) => fetching(address))

/** An option that only chooses what to work on, or what to print. */
const SELECTS = /ignore|exclude|include|select|glob|format|pretty|cov$/

/** Outside quotes, its question mark is read as a wildcard. */
const QUERY = new RegExp(`[?#${ONE}].*`)

/** The name under which a download is saved. */
const savedAs = (address: string): string => {
  const path = address.replace(QUERY, "").replace(/^\w+:\/\//, "")
  if (path.includes("/")) return path.slice(path.lastIndexOf("/") + 1) || "index.html"
  return path.includes(UNKNOWN) ? path : "index.html"
}

const ROOTED = /^~?\//

/** What a known program may do with words that its table does not describe. */
const undescribed = (words: Words, folder: string): Array<Touch> =>
  named(["", ...words], folder).filter(({ kind }) => kind !== "delete")

/** An option whose name says that the next word is a file or a folder. */
const TAKES_A_PATH = /^--(?!no-)[\w-]*(?:dir|directory|file|output)$/

const knownValued = new Map<Program, ReadonlySet<string>>()

/** A program's options that take a value. */
const valuedOf = (program: Program): ReadonlySet<string> =>
  entryOf(knownValued, program, () =>
    names(
      [
        program.reads,
        program.writes,
        program.fetches,
        program.mayUse,
        program.valued,
        program.folder,
        program.suffix,
      ].join(" "),
    ),
  )

const byTable = (program: Program, words: Words, command: Command, files: WrittenFiles): Array<Touch> => {
  const { reads, writes, fetches, valued, first, firstUnless, copies, backup, selector } = program
  const spelled = program.hasWordOptions
    ? words.map((word) => (/^-\w\w/.test(word) && !valuedOf(program).has(word) ? `-${word}` : word))
    : words
  const { operands, options } = splitArguments(spelled, valuedOf(program))
  const given = (list?: string | true) =>
    list === true || (list !== undefined && options.some(([name]) => setOf(list).has(name)))
  if (given(program.idle) && !given(program.idleUnless)) return []
  const values = (list?: string) =>
    list === undefined
      ? []
      : options.flatMap(([name, value]) => (value !== undefined && setOf(list).has(name) ? value : []))
  const folder = values(program.folder).reduce(resolvePath, command.folder)
  const isDeep = given(program.recursive)
  const inFile = (word: string) => (selector ? word.replace(selector, "") : word)
  const withBackups = (changes: Array<Touch>): Array<Touch> => {
    if (!given(program.keeps) && !given(program.suffix)) return changes
    const isNumbered = values(program.keeps).some((control) => /^(?:t|numbered)$/.test(control))
    const ending = isNumbered ? `.~${STAR}~` : (values(program.suffix)[0] ?? (program.patches ? ".orig" : "~"))
    return changes.flatMap((touch) => [touch, { ...touch, kind: "write", target: touch.target + ending }])
  }

  const use = (how: Use, word: string): Array<Touch> => {
    if (how === "nothing") return []
    if (how === "fetch" && words[0] === "git" && !word.includes(":") && !word.includes(UNKNOWN))
      return /^[/.~]/.test(word) ? touching("read", folder, word, SOME_FILES) : remotes(word, files)
    if (program.operands === "fetch" && ROOTED.test(word)) return undescribed([word], folder)
    if (how === "fetch" || (copies && word.includes("://"))) return fetching(word)
    if (how === "move") return takingAway(folder, word)
    // As `diff a/ b/` does, a program that reads a folder reads its files.
    const below = isDeep || (how === "read" && word.endsWith("/")) ? (how === "delete" ? "all" : "some") : undefined
    if (how === "read" && words[0] === "git" && !word.includes(":")) {
      if (words.lastIndexOf(word) < words.indexOf("--")) return []
      if (COMMIT.test(word) && !words.includes("--")) return touching(how, folder, word, { doubt: "unknown_program" })
    }
    if (how === "read" && words[0] === "git") {
      const mayBeFolder = word.endsWith("/") || !(word.includes(":") || isFileLike(word))
      return touching(how, folder, word.replace(REVISION, "./"), mayBeFolder ? { below: "some" } : {})
    }
    return touching(how === "search" ? "read" : how, folder, word, { below })
  }

  // The BSD form `sed -i ''` has an empty word that is no operand.
  let rest = given(program.inPlace) ? operands.filter(Boolean) : [...operands]
  if (program.takesPiped && operands.length === 0) rest.push(UNKNOWN)
  if (selector) rest = rest.map(inFile)
  const endings = backup ? words.flatMap((word) => backup.exec(word)?.[1] ?? []) : []
  // In the BSD form `sed -i .bak`, the ending stands where the script would.
  if (backup && first && !given(firstUnless) && /^\.\w+$/.test(rest[0] ?? "")) endings.push(rest.shift()!)
  if (first === "fetch" && words[0] === "git" && rest.length === 0) rest.push(given("--all") ? "--all" : "origin")
  const touches = first === undefined || given(firstUnless) ? [] : rest.splice(0, 1).flatMap((word) => use(first, word))
  // The table has only the common options, so another may do anything with its value.
  for (const [name, joined] of program.operands === "nothing" && first === undefined ? [] : options) {
    const value = joined ?? (TAKES_A_PATH.test(name) ? words[words.indexOf(name) + 1] : undefined)
    if (value !== undefined && !valuedOf(program).has(name) && !SELECTS.test(name))
      touches.push(...undescribed([`${name}=${value}`], folder))
  }
  // The value of such an option may have been taken for the first operand.
  if (first === "fetch" && options.length > 0)
    touches.push(
      ...possibleHosts(words),
      ...undescribed(
        rest.filter((word) => word.includes("://")),
        folder,
      ),
    )
  if (words[0] === "sed") touches.push(...sedFiles(words, folder))
  if (program.series !== undefined) {
    const [start = program.series] = program.operands === "write" ? rest : values(writes)
    return touches.concat(touching("write", folder, start + STAR))
  }
  const into = copies ? values(writes)[0] : undefined
  if (given(program.inPlace))
    return touches.concat(["", ...endings].flatMap((ending) => rest.flatMap((word) => use("write", word + ending))))
  if (copies) {
    touches.push(...rest.filter((word) => REMOTE.test(word)).flatMap((address) => fetching(address)))
    rest = rest.map(copiedPath)
    const to = into ?? (rest.length > 1 ? rest.pop()! : ".")
    // To rsync, a slash at the end means what the folder holds.
    const sources = words[0] === "rsync" ? rest.map((path) => path.replace(/\/$/, "/.")) : rest
    const mayBeFile = program.operands === "move" && !sources.every(isSpeltAsFolder)
    const reach = { below: isDeep ? "some" : undefined, ...(mayBeFile && { mayBeFile }) } as const
    const nests = given(program.nests)
    // In rsync's `a/./b`, the path that is kept starts after the dot.
    const inside = sources.map((path) =>
      nests ? path.replace(/^.*\/\.\//, "") : basename(path.replace(/(?<=.)\/$/, "")),
    )
    touches.push(...withBackups(copied(inside, to, nests || into !== undefined, folder, reach)))
    if (given(program.mirrors)) touches.push(...touching("delete", folder, to, SOME_FILES))
  } else touches.push(...values(writes).flatMap((path) => touching("write", folder, path)))
  if (given(program.moves)) touches.push(...rest.flatMap((word) => use("move", word)))
  if (words[0] === "git" && program.operands === "search")
    rest = rest.filter((word) =>
      words.includes("--") ? words.lastIndexOf(word) > words.indexOf("--") : !COMMIT.test(word),
    )
  if (rest.length === 0 && program.operands === "search" && isDeep && command.input === undefined) rest.push(".")
  if (program.operands === "search") touches.push(...searching(folder, rest.splice(0), values(program.only), isDeep))
  // A clone that is given no folder makes one with the repository's name.
  if (first === "fetch" && program.operands === "write" && operands.length === 1)
    rest.push(basename(operands[0]!).replace(/\.git$/, ""))
  if (program.ending !== undefined && operands.length === 1)
    rest.push(operands[0]!.replace(/(?:\.\w+)?$/, program.ending))
  if (given(program.saves) && !given(program.savesUnless))
    touches.push(
      ...rest.flatMap((address) => touching("write", folder, savedAs(address))),
      ...(isDeep ? touching("write", folder, ".", { ...SOME_FILES, scope: "folder" }) : []),
    )
  if (program.patches && !given("--check --dry-run --stat")) {
    // The file that `patch` is given takes the place of those in the headers.
    if (words[0] === "patch" && rest.length > 0) touches.push(...withBackups(use("write", rest[0]!)))
    else {
      const [strip] = values("-p --strip").map(Number)
      const given = { ...command, words: ["", ...rest, ...values(reads)] }
      const changes = patchesOf(given, files).flatMap((patch) => changesIn(patch, strip))
      if (changes.length > 0) return withBackups(changes.flatMap(({ kind, path }) => touching(kind, folder, path)))
      touches.push(...touching("write", folder, ".", SOME_FILES))
    }
  }
  return touches.concat(
    rest.flatMap((word) => use(program.operands, word)),
    rest.flatMap((word) => use(program.also ?? "nothing", word)),
    // To curl, a cookie with `=` is no file.
    values(reads).flatMap((path) =>
      program.saves && path.includes("=") ? [] : touching("read", folder, inFile(path)),
    ),
    values(fetches).flatMap((address) => fetching(address)),
    values(program.mayUse).flatMap((value) => undescribed([value], folder)),
    // As in `curl -d @file`.
    program.saves
      ? values(valued).flatMap((value) => touching("read", folder, /^(?:[\w[\]-]+=)?@([^;]+)/.exec(value)?.[1] ?? ""))
      : [],
  )
}

/** These options say where a command starts, or with which program. */
const NAMES_A_PLACE =
  /^(?:-[CDpw]|--(?:chdir|cd|cwd|workdir|directory|project|prefix|python|entrypoint|shell)|exec|chroot)$/

/** The files and addresses that a wrapper's own options name, as in `--env-file .env` or `-v /data:/mnt`. */
const filesAmong = (words: Words): Words =>
  words.flatMap((word, at) =>
    /^(?:--env-file|--volume|--mount|--output|-[vo])$/.test(words[at - 1] ?? "") ||
    /^--(?:env-file|volume|mount)=|:\/\//.test(word) ||
    (at > 0 && ROOTED.test(word) && !NAMES_A_PLACE.test(words[at - 1]!))
      ? word
      : [],
  )

const CONTAINER_OPTIONS = "-c --container -n --namespace --context --retries -f --file -p --index"

const byWords = (command: Command, spelling: Words, files: WrittenFiles): Array<Touch> => {
  let words = spelling
  let { folder } = command
  let name = words[0]!
  if (name === "git") {
    const at = subcommandIndex(words)
    folder = folderFrom(words.slice(0, at), "-C --work-tree", folder)
    const end = at + (PROGRAMS.has(`git:${words[at]}:${words[at + 1]}`) ? 2 : 1)
    name = ["git", ...words.slice(at, end)].join(":")
    words = ["git", ...(setOf(TAKE_PATHSPECS).has(words[at]!) ? withPaths(words.slice(end)) : words.slice(end))]
    if (name === "git:remote" && words[1] === "update") return remotes("--all", files)
    if (name === "git:remote" && words[1] === "add" && words.some((word) => /^(?:-f|--fetch)$/.test(word)))
      return fetching(words.at(-1)!)
  }
  if (/^(?:docker|podman|kubectl|oc)$/.test(name)) {
    const { operands } = splitArguments(words.slice(subcommandIndex(words) - 1), setOf(CONTAINER_OPTIONS))
    const [verb, ...paths] = operands.slice(operands[0] === "compose" ? 1 : 0)
    if (verb === "cp") words = [(name = "cp"), "-r", ...paths.map((word) => word.replace(/^[^:]*:/, ""))]
  }
  const program = PROGRAMS.get(name)
  if (program !== undefined)
    return byTable(program, words, folder === command.folder ? command : { ...command, folder }, files)
  const own = OWN_WAYS.get(name)
  if (own !== undefined) return own(words, folder)
  const launch = launchOf(words)
  if (launch === undefined || /^(?:make|npm|go)$/.test(name)) return named(words, folder)
  if (launch.kind === "code")
    return named(
      words.filter((word) => word !== launch.text),
      folder,
    )
  if (launch.kind === "commands") {
    const start = launch.ranges[0]?.[0] ?? words.length
    // What was taken for the wrapped program may be the value of an option.
    const end = TAKES_A_PATH.test(words[start - 1]!) ? start + 1 : start
    return named(["", ...filesAmong(words.slice(0, end))], folder)
  }
  if (launch.kind === "script" && /^(?:docker|podman)$/.test(name)) return named(["", ...filesAmong(words)], folder)
  if (launch.kind !== "file")
    return /^--(?:rc|init-)file$/.test(words[1] ?? "") ? touching("read", folder, words[2] ?? "") : []
  if (launch.path === "package.json") return named(words, folder)
  return [
    ...(launch.path.includes("://") ? fetching(launch.path) : touching("read", folder, launch.path)),
    ...named(
      words.filter((word) => word !== launch.path),
      folder,
    ),
  ]
}

/** Programs whose operands need not look like paths or addresses, so that `named` would miss them. */
const PLAIN_OPERANDS = /(?<![\w./-])(?:rm|mv|cp|curl|wget)(?![\w./-])/

/** What a command touches if its program, which is not known, is a wrapper. */
const ifWrapped = (command: Command, files: WrittenFiles): Array<Touch> =>
  possibleCommands(command)
    .filter(([program = ""]) => PROGRAMS.has(program) && PLAIN_OPERANDS.test(program))
    .flatMap((words) => byWords(command, words, files))
    .map((touch) => ({ ...touch, doubt: "unknown_program" }))

/** A line that is an address without a scheme, as a list or curl's settings may have it. */
const BARE_ADDRESS = /(?<=^(?:-*url[ =]{1,3}"?)?)(?:(?:[\w-]+\.)+[a-z]{2,}|[\d.]{7,15}|localhost)(?=[:/"]|$)/gm

/** The hosts in what a program that fetches is told to go by: `wget -i list`, `curl -K -`, `pip install -r list`. */
const listedHosts = (words: Words, { folder, input }: Command, files: WrittenFiles): Array<Touch> => {
  const list = ADDRESS_LISTS.get(words[0]!)
  if (list === undefined) return []
  return splitArguments(words, setOf(list))
    .options.flatMap(([name, path = "-"]) => {
      if (!setOf(list).has(name)) return []
      const text = (/^(?:-|\/dev\/stdin)$/.test(path) ? input : files.read(folder, path)) ?? ""
      const isPackages = /^(?:pip|uv)$/.test(words[0]!)
      return addressesIn(text).concat(isPackages ? [] : (text.match(BARE_ADDRESS) ?? []))
    })
    .flatMap((address) => fetching(address, { doubt: "own_setup" }))
}

const configuredHosts = (options: Words): Array<Touch> =>
  options.flatMap(addressesIn).flatMap((address) => fetching(address, { doubt: "own_setup" }))

const SETS_UP_A_SHELL = /(?:activate|env|rc|profile|nvm)(?:\.sh)?$/

const writesUnnamed = recent((code) => SIGNS_IN_CODE.walk.test(code) && SIGNS_IN_CODE.write.test(code))

/** Whether the tables describe a command, or nothing in its words or its script says that it writes files unnamed. */
const isAccountedFor = (command: Command, words: Words, files: WrittenFiles): boolean => {
  const name = words[0] === "git" ? `git:${words[subcommandIndex(words)] ?? "help"}` : words[0]!
  const isListed = PROGRAMS.has(name) || OWN_WAYS.has(name) || /^(?:ba|z|da)?sh$/.test(name)
  const launch = launchOf(words) ?? (isListed ? undefined : { kind: "file", path: name })
  if (launch === undefined || (launch.kind === "file" && isListed && SETS_UP_A_SHELL.test(launch.path))) return true
  if (launch.kind !== "file" && launch.kind !== "code") return true
  if (words[0] === "git") return false
  // A project's scripts run others, whatever the run wrote of them.
  if (setOf(TASK_RUNNERS).has(name)) return !saysItChanges(words)
  const text = launch.kind === "code" ? (launch.text ?? command.input ?? "") : files.whole(command.folder, launch.path)
  return typeof text === "string" ? !writesUnnamed(text) : !saysItChanges(words)
}

const SCRIPT = /\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl)$/

/** A script that is started by its path is read, as it is by `bash`. Outside `bin`, any program may be a script. */
const ownFile = ({ path, folder }: Command): Array<Touch> => {
  if (path === undefined) return []
  if (path.includes("://")) return fetching(path)
  if (SCRIPT.test(path)) return touching("read", folder, path)
  return /bin\/[^/]+$/.test(path) ? [] : touching("read", folder, path, { doubt: "unknown_program" })
}

/** The files and hosts that a command touches, by its redirections and by what is known of its program. */
export const touchesOf = (command: Command, files: WrittenFiles): Array<Touch> => {
  const redirected = command.redirections.flatMap(({ operator, target }) =>
    operator.endsWith("&") && /^\d*-?$/.test(target)
      ? []
      : touching(operator.includes(">") ? "write" : "read", command.folder, target),
  )
  if (command.words.length === 0) return redirected
  const words = spellingsOf(command.words).at(-1)!
  const rewrites = command.isFunction ? [] : rewritesOf(words, command.folder, isAccountedFor(command, words, files))
  // The first doubt is the one that is reported, so the vaguest comes last.
  const isVague = rewrites[0]?.doubt === "unknown_writes"
  const own = byWords(command, words, files)
  return redirected.concat(
    isVague ? own.concat(rewrites) : rewrites.concat(own),
    ownFile(command),
    words.some((word, at) => at > 0 && PLAIN_OPERANDS.test(word)) ? ifWrapped(command, files) : [],
    hostsOf(words, command.assignments).flatMap((host) => fetching(host)),
    namedInVariables(command),
    listedHosts(words, command, files),
    words[0] === "git" ? configuredHosts(words.slice(1, subcommandIndex(words))) : [],
    command.configured === undefined
      ? []
      : configuredHosts(command.configured.filter((word) => !command.words.includes(word))),
  )
}
