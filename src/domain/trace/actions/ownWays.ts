import { once } from "../../base/maps.ts"
import type { Command, Words } from "../../syntax/shell/Command.ts"
import { subcommandIndex } from "../../syntax/shell/commandWords.ts"
import { ONE, UNKNOWN } from "../../syntax/shell/marks.ts"
import { byProgram, names, splitArguments } from "../../syntax/shell/options.ts"
import { resolvePath } from "../../syntax/shell/paths.ts"
import { foundBy, madeByMktemp } from "../../syntax/shell/printed.ts"
import { variablesOf } from "../../syntax/shell/settings.ts"
import type { Touch } from "./Action.ts"
import { addressesIn } from "./hosts.ts"
import { FETCHERS } from "./programs.ts"
import { fetching, searching, SOME_FILES, takingAway, touching } from "./touching.ts"

const setOf = once(names)
const LIKE_A_PATH = /^[^\s:]*\/[^\s:]*$|^[^\s:]*\.(?:[A-Za-z][\w-]*|7z)(?:\.\d+)?~?$|^\.\.?$/
/** What a container is given of this machine: `./a:/b:ro`, or `type=bind,src=./a`. */
const MOUNTED = /^(?:--volume=)?(?!fileb?:)([^\s:=]+):\/(?!\/)|(?:^|[,=])(?:src|source)=([^,]+)/
/** A command of SQLite's shell that takes a file. */
const DOT_COMMAND = /^\.(?:read|import|output|once|backup|restore|save|open) (?:-\S+ )*([^\s;]+)/m
/** What may stand before a path in one word: `--in=a`, `body=@a`, `file://a`, `-o/a`. */
const BEFORE_PATH = /^(?:[\w-]+=)?(?:@|fileb?:(?:\/\/)?|-[A-Za-z](?=\/))?/
/** A path from the root or a home among other text, as in `gdb -ex "source /a/b"` and `java -cp a.jar:/b`. */
const PATH_IN_TEXT = /(?<=^|[\s'"(=:,])~?\/[\w.-][^\s'"();,:]{0,255}/g
const SSH_ADDRESS = /^[\w-]+@(?:[\w-]+\.)+[a-z]{2,}:/
const QUERY = new RegExp(`[?${ONE}]\\w+=.*`)
/** An archive may hold any path. */
const UNPACKED = { below: "some", scope: "folder" } as const

/** What git does when it puts other versions of the files in place. */
const inTree = (folder: string): Array<Touch> =>
  (["write", "delete"] as const).flatMap((kind) => touching(kind, folder, ".", { ...SOME_FILES, scope: "tree" }))

const valuesAfter = (words: Words, options: string): Words =>
  words.filter((_, at) => setOf(options).has(words[at - 1]!))

/** A program such as gzip, which replaces each file by one with or without this ending. */
const packer =
  (ending: string) =>
  (words: Words, folder: string): Array<Touch> => {
    const { operands, options } = splitArguments(words, setOf("-S --suffix -T --threads"))
    const given = (list: string) => options.some(([name]) => setOf(list).has(name))
    const unpacks = words[0]!.includes("un") || given("-d --decompress --uncompress")
    const isDeep = given("-r --recursive")
    return operands.flatMap((path) => {
      const read = touching("read", folder, path, isDeep ? { below: "some" } : {})
      if (read.length === 0 || given("-c --stdout --to-stdout -l --list -t --test")) return read
      const made = unpacks ? path.replace(/\.(t?)\w+$/, (_, tar) => (tar ? ".tar" : "")) : path + ending
      return read.concat(
        isDeep ? touching("write", folder, path, { below: "some" }) : touching("write", folder, made),
        given("-k --keep") ? [] : touching("delete", folder, path, isDeep ? { below: "some" } : {}),
      )
    })
  }

/** Programs whose words no table describes. */
export const OWN_WAYS = byProgram<(words: Words, folder: string) => Array<Touch>>({
  find: (words, folder) => [
    ...(words.includes("-delete") ? foundBy(words) : []).flatMap((path) => touching("delete", folder, path)),
    ...valuesAfter(words, "-fprint -fprint0 -fprintf -fls").flatMap((path) => touching("write", folder, path)),
  ],
  xargs: (words, folder) =>
    valuesAfter(words.slice(0, 3), "-a --arg-file").flatMap((path) => touching("read", folder, path)),
  sshpass: (words, folder) => valuesAfter(words.slice(0, 3), "-f").flatMap((path) => touching("read", folder, path)),
  man: (words, folder) => words.slice(1).flatMap((word) => (word.includes("/") ? touching("read", folder, word) : [])),
  "Invoke-WebRequest Invoke-RestMethod iwr irm": (words, folder) =>
    named(words, folder).concat(possibleHosts(words.map((word) => word.split("/", 1)[0]!))),
  // SWE-agent's, where its model writes them as text.
  search_dir: ([, , path = "."], folder) => searching(folder, [path], []),
  search_file: (words, folder) => (words.length > 3 ? named(words, folder) : touching("read", folder, words[2] ?? "")),
  mktemp: (words, folder) =>
    words.some((word) => /^(?:-u|--dry-run)$/.test(word)) ? [] : touching("write", folder, madeByMktemp(words)),
  dd: (words, folder) =>
    words.flatMap((word) =>
      /^[io]f=/.test(word) ? touching(word[0] === "i" ? "read" : "write", folder, word.slice(3)) : [],
    ),
  tar: ([program = "", mode = "", ...rest], start) => {
    const { operands, options } = splitArguments(
      [program, mode.replace(/^-?/, "-"), ...rest],
      setOf("-f --file -C --directory --exclude"),
    )
    const option = (list: string) => options.find(([name]) => setOf(list).has(name))
    const [archive, folder] = [option("-f --file")?.[1] ?? "", resolvePath(start, option("-C --directory")?.[1] ?? ".")]
    if (option("-c --create -r -u"))
      return [
        ...touching("write", start, archive),
        ...operands.flatMap((path) => touching("read", folder, path, { below: "some" })),
        ...(option("--remove-files") ? operands : []).flatMap((path) => takingAway(folder, path)),
      ]
    const unpacked = option("-x --extract") && !option("-O --to-stdout") ? touching("write", folder, ".", UNPACKED) : []
    return [...touching("read", start, archive), ...unpacked]
  },
  "gzip gunzip pigz unpigz": packer(".gz"),
  "bzip2 bunzip2": packer(".bz2"),
  "xz unxz": packer(".xz"),
  unzip: (words, folder) => {
    const { operands, options } = splitArguments(words, setOf("-d -P"))
    const into = options.find(([name]) => name === "-d")?.[1] ?? "."
    const onlyShows = options.some(([name]) => setOf("-l -t -p -c -v -z -Z").has(name))
    return operands
      .slice(0, 1)
      .flatMap((archive) => [
        ...touching("read", folder, archive),
        ...(onlyShows ? [] : touching("write", folder, into, UNPACKED)),
      ])
  },
  "git:checkout": (words, folder) => {
    const at = words.findLastIndex((word) => setOf("-- --ours --theirs").has(word))
    if (at >= 0) return words.slice(at + 1).flatMap((path) => touching("write", folder, path, { below: "some" }))
    // Another branch may differ in any file. A new one that starts here differs in none.
    const { operands } = splitArguments(words, setOf("-b -B --orphan"))
    if (operands.length > 1 && !operands.includes("."))
      return [
        ...named(["git", operands[0]!], folder),
        ...operands.slice(1).flatMap((path) => touching("write", folder, path, { below: "some" })),
      ]
    const whole = operands.includes(".") ? touching("write", folder, ".", SOME_FILES) : []
    const mayBeBranch = operands.length === 1 && !operands[0]!.startsWith(".")
    return [...named(words, folder), ...(mayBeBranch ? inTree(folder) : []), ...whole]
  },
  "git:reset": (words, folder) => (words.some((word) => /^--(?:hard|merge|keep)$/.test(word)) ? inTree(folder) : []),
  "git:config": (words, folder) => {
    const { operands, options } = splitArguments(words, setOf("-f --file --type --default"))
    const option = (list: string) => options.find(([name]) => setOf(list).has(name))
    const changes = option("--unset --unset-all --remove-section") !== undefined || operands.length > 1
    if (!changes || operands[0] === "get" || options.some(([name]) => name.startsWith("--get"))) return []
    const usual = option("--global") ? "~/.gitconfig" : option("--system") ? "/etc/gitconfig" : ".git/config"
    return touching("write", folder, option("-f --file")?.[1] ?? usual)
  },
  "git:clean": (words, folder) => {
    const { operands, options } = splitArguments(words, setOf("-e --exclude"))
    if (options.some(([name]) => name === "-n" || name === "--dry-run")) return []
    return (operands.length > 0 ? operands : ["."]).flatMap((path) => touching("delete", folder, path, SOME_FILES))
  },
})

const PATH_OPTION =
  /^-(?:[odC]|-?(?:[\w-]*[-_])?(?:out(?:put|dir|Dir)?|dir(?:ectory)?|folder|path|dest|root|in(?:put)?|src))$/

/** Whether a bare word may be a folder. A program with subcommands takes most such words for names of its own. */
const mayBeFolder = (words: Words, at: number): boolean => {
  const [word, before] = [words[at]!, words[at - 1]!]
  if (PATH_OPTION.test(word.includes("=") ? word.split("=", 1)[0]! : before)) return true
  return subcommandIndex(words) === 0 && !/^(?:test|build)$/.test(word)
}

const anyUse = (folder: string, path: string, more: Partial<Touch>): Array<Touch> =>
  (["read", "write", "delete"] as const).flatMap((kind) => touching(kind, folder, path, more))

/** A word that may be a host, as in `db.io`, `me@db.io` or `TCP:db.io:80`. Many a file's name looks the same. */
const HOST_IN_WORD = /^(?:[\w.-]{1,64}[@:=]){0,2}((?:[\w-]{1,63}\.){1,8}(?:[a-z]{2,24}|\d{1,3})|localhost)(?::\d+)?$/i

/** The hosts that may stand in words whose use is not known. */
export const possibleHosts = (words: Words): Array<Touch> =>
  words.flatMap((word) => {
    const host = HOST_IN_WORD.exec(word)?.[1]
    return host === undefined ? [] : fetching(host, { doubt: "unknown_program", word })
  })

/** A program that is not known may do anything to what its words name. */
export const named = (words: Words, folder: string): Array<Touch> => {
  const doubt = "unknown_program"
  const touches = words.slice(1).flatMap((word, at) => {
    const addresses = addressesIn(word).filter((address) => !address.startsWith("file:"))
    if (SSH_ADDRESS.test(word)) addresses.push(word)
    if (addresses.length > 0)
      return addresses.flatMap((address) => fetching(address, setOf(FETCHERS).has(words[0]!) ? {} : { doubt }))
    if (word.includes(" ") && subcommandIndex(words) === 0)
      return [...(word.match(PATH_IN_TEXT) ?? []), ...(DOT_COMMAND.exec(word)?.slice(1) ?? [])].flatMap((path) =>
        anyUse(folder, path, { doubt }),
      )
    const [, volume, mounted = volume] = MOUNTED.exec(word) ?? []
    const path = mounted ?? word.replace(BEFORE_PATH, "").replace(QUERY, "")
    const isBare = /^\w[\w-]*$/.test(path) && mayBeFolder(words, at + 1)
    if (isBare) return anyUse(folder, path, { doubt, word: path })
    const whole = path.length <= 4096 && LIKE_A_PATH.test(path) ? [path] : []
    const parts = /^[^ ]*[=:,][^ ]*$/.test(word) ? (word.match(PATH_IN_TEXT) ?? []).filter((one) => one !== path) : []
    // After a mount's colon stands the place in the container.
    return whole
      .concat(mounted !== undefined && /^(?:docker|podman|)$/.test(words[0]!) ? [] : parts)
      .flatMap((one) => anyUse(folder, one, { doubt }))
  })
  return touches.concat(possibleHosts(words.slice(1)))
}

/** These list the folders in which programs or modules are looked for. */
const SEARCH_PATH = /(?:^|[A-Z]|LIBRARY_|NODE_)PATH$/

/** A program may use what its variables name, as in `KUBECONFIG=~/.kube/a kubectl` or `export PGHOST=db`. */
export const namedInVariables = (command: Command): Array<Touch> =>
  variablesOf(command).flatMap(([name, value]) => {
    if (value.startsWith(UNKNOWN) || SEARCH_PATH.test(name)) return []
    if (name.endsWith("HOST")) return fetching(value, { doubt: "unknown_program" })
    const touches =
      LIKE_A_PATH.test(value) || value.includes("://") ? named(["", value], command.folder) : possibleHosts([value])
    return touches.filter(({ kind }) => kind !== "delete")
  })
