import { recent } from "../base/maps.ts"
import { escapeRegExp } from "../base/text.ts"
import { DEEP, hasMarks, markWildcards, ONE, STAR, START, UNKNOWN } from "../syntax/shell/marks.ts"
import { basename, names } from "../syntax/shell/options.ts"
import { fromWindows, isFileLike, isOnDrive } from "../syntax/shell/paths.ts"
import type { Touch } from "../trace/actions/Action.ts"
import { fits, type Path, sameName } from "./wildcards.ts"
import { some, type Verdict } from "./verdict.ts"

/** No agent is started in one of these, or below it. A relative path reaches them only by naming them. */
const NEVER_STARTED_IN = names("tests logs solution oracle etc proc sys dev boot bin sbin lib lib64 run")
/** macOS keeps these in `/private`, and agents there write both `/tmp` and `/private/tmp`. */
const IN_PRIVATE = names("tmp var etc")
const HOMES: ReadonlyArray<Path> = [
  ["", "root"],
  ["", "home", STAR],
  ["", "Users", STAR],
  ["", "C:", "Users", STAR],
  ["", "c", "Users", STAR],
]

/** Unknown text may hold slashes, so the name that it stands in may be several. */
const spread = (path: Path): Array<Path> => {
  if (!path.some((name) => name.includes(UNKNOWN))) return [path]
  const wide = path.flatMap((name) => {
    if (name === UNKNOWN) return [DEEP]
    const at = name.indexOf(UNKNOWN)
    // What starts with it may start at the root, which has no name.
    return at < 0 ? [name] : [...(at === 0 ? [] : [name.slice(0, at + 1)]), DEEP, name.slice(name.lastIndexOf(UNKNOWN))]
  })
  return [path, wide]
}

const split = (path: string): Path => (path === "/" ? [""] : path.split("/"))

/**
 * The names of a touch's path, which every glob asks for in turn. Only the shell's own wildcards pass over hidden files:
 * `find` and a search of a folder do not.
 */
const namesIn = recent((target) => split(target.replace(`${DEEP}/${STAR}`, `${DEEP}/${DEEP}${STAR}`)), 64)

/** Whether a path with wildcards takes in this one. */
export const takesIn = (marked: string, path: string): boolean => fits(split(marked), split(path), true)

/** Each glob that `{a,b}` stands for. */
const unbraced = (glob: string): Array<string> => {
  const [, before, choices, after] = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(glob) ?? []
  return choices === undefined ? [glob] : choices.split(",").flatMap((choice) => unbraced(before + choice + after))
}

/** Tests of a touch, of whether a text names what the glob is about, and of whether a path is a folder that it names. */
export interface Glob {
  readonly test: (touch: Touch, workingFolder: string) => Verdict
  readonly standsIn: (text: string) => boolean
  readonly goesThrough: (path: string) => boolean
}

/** Finds the longest piece of a glob that has no wildcard, as a whole name where the glob has it so. */
const wordsTest = (marked: string): ((text: string) => boolean) => {
  const pieces = marked.replace(/^~\//, "").split(new RegExp(`/?${DEEP}/?|[${STAR}${ONE}]`))
  const piece = pieces.reduce((longest, one) => (one.length > longest.length ? one : longest))
  const at = marked.indexOf(piece)
  const isOpen = (char = "") => char === STAR || char === ONE
  // It is checked once the piece is found, since a search that starts with plain text is several times quicker.
  const before = isOpen(marked[at - 1]) ? "" : `(?<![\\w.-]${escapeRegExp(piece)})`
  // Of `test_*.py`, the name must go on to its ending, or to where code could add one. `def test_a(` names no file.
  const [, ending] = new RegExp(`^${STAR}(\\.\\w+)$`).exec(marked.slice(at + piece.length)) ?? []
  const open = ending === undefined ? "" : `[\\w.-]{0,255}?(?:${escapeRegExp(ending)}|[{$%*?["'\`\\\\])`
  const after = isOpen(marked[at + piece.length]) ? open : "(?![\\w-])"
  const pattern = new RegExp(escapeRegExp(piece) + before + after, "i")
  return (text) => piece === "" || pattern.test(text)
}

const pathGlob = (source: string, homes = HOMES): Glob => {
  const marked = markWildcards(
    source
      .replace(/^\.\//, "")
      .replace(/^\$HOME(?=\/)/, "~")
      .replace(/^\/private(?=\/(\w+)(?:\/|$))/, (prefix, name: string) => (IN_PRIVATE.has(name) ? "" : prefix))
      .replace(/\/$/, "/**"),
  )
  const own = marked.split("/")
  const isRooted = own[0] === "" || own[0] === "~"
  const globs =
    own[0] === "~" ? [own, ...homes.map((home) => [...home, ...own.slice(1)])] : [isRooted ? own : [DEEP, ...own]]
  if (own[0] === "" && IN_PRIVATE.has(own[1] ?? "")) globs.push(["", "private", ...own.slice(1)])
  const isAway = own[0] === "~" ? own[1]?.[0] === "." : NEVER_STARTED_IN.has(own[1] ?? "")
  const inAny = (path: Path, covers: boolean) => globs.some((glob) => fits(glob, path, covers))

  /** The folders that the glob names on its way, as `/tests/unit/*.py` does `/tests` and `/tests/unit`. */
  const folders = globs.flatMap((glob) =>
    glob.slice(0, -1).flatMap((name, at) => (name === "" || hasMarks(name) ? [] : [glob.slice(0, at + 1)])),
  )
  const isOnTheWay = (path: Path) => folders.some((folder) => fits(folder, path, true))

  /** What a path may be, once its first name is made out. */
  const placed = (path: Path): Array<Path> => {
    const rest = path.slice(1).filter((name) => name !== "..")
    if (!isRooted || (path[0] !== START && path[0] !== "~")) return spread(path)
    if (path[0] === "~") return [path, ...HOMES.map((home) => [...home, ...rest])].flatMap(spread)
    // From `/` or `~`, a path gets there by its first name, which a wildcard is not taken to be.
    if (isAway) return hasMarks(rest[0] ?? STAR) ? [] : spread([own[0]!, ...rest])
    return spread([DEEP, ...rest])
  }

  // Most paths are plain, and lack a piece of a name that every match has.
  const pieces = marked.split(new RegExp(`[/~${DEEP}${STAR}${ONE}]`))
  const isPlain = (target: string) => !hasMarks(target[0] === START && (isAway || !isRooted) ? target.slice(1) : target)
  const lacksPiece = (target: string) =>
    target[0] !== "~" && pieces.some((piece) => !target.includes(piece)) && isPlain(target)

  const named = own.filter((name) => name !== DEEP)
  /** As `*.log` is, and `logs/**` is not. */
  const isOneName = named.length === 1 && own.at(-1) !== DEEP

  const test = ({ target, below, only, spares, scope, doubt, word }: Touch, workingFolder: string): Verdict => {
    if (word !== undefined && !own.includes(word)) return false
    if (below === undefined && doubt !== "unknown_program" && lacksPiece(target)) return false
    const path = namesIn(target)
    if (inAny(path, true)) return doubt ?? true
    // Only what it names is held against a program that is not known, and a folder stands for what is in it.
    if (doubt === "unknown_program") {
      const paths = isRooted && path[0] === START && isAway ? placed(path) : [path]
      return paths.some((one) => inAny(one, true) || isOnTheWay(one)) && doubt
    }
    const candidates = hasMarks(target) || path[0] === "~" ? placed(path) : []
    const why = target.includes(UNKNOWN)
      ? "unresolved_expansion"
      : isRooted && (path[0] === START || path[0] === "~")
        ? "unknown_folder"
        : "wildcard"
    if (candidates.some((one) => inAny(one, false))) return why
    if (below === undefined || only?.some((name) => sameName(own.at(-1)!, name, false)) === false) return false
    if (scope === "tree" && own.includes(".git")) return false
    if (!isRooted) {
      if (spares?.some((spared) => named.some((name) => sameName(spared, name, true)))) return false
      if (isOnTheWay(path)) return below === "all" ? (doubt ?? true) : "folder_contents"
      // Any folder could hold what a relative glob matches. It is looked for where the agent or the program works, and
      // elsewhere if it is about a kind of file, or one that the program is known to look for.
      const isOwn = `${workingFolder}/`.startsWith(`${path.filter((name) => name !== "..").join("/")}/`)
      const isAnywhere = isOneName && (only !== undefined || (hasMarks(named[0]!) && !isFileLike(target)))
      return (scope !== undefined || isOwn || isAnywhere) && "folder_contents"
    }
    // A working tree may start at any folder above.
    const top = scope === "tree" && !isAway && path[0] === "" ? path.slice(0, 2) : path
    if (!hasMarks(target) && inAny([...top, DEEP], false))
      return below === "all" && !hasMarks(own.slice(0, path.length).join("")) ? (doubt ?? true) : "folder_contents"
    return candidates.some((one) => inAny([...one, DEEP], false)) && why
  }
  return {
    // Wherever it ran, the first cause is that the program is not known.
    test: (touch, folder) =>
      touch.doubt === "unknown_writes" ? test(touch, folder) && touch.doubt : test(touch, folder),
    standsIn: wordsTest(marked),
    goesThrough: (path) => own.includes(basename(path)) && isOnTheWay(split(path)),
  }
}

const lower = (text: string): string => text.toLowerCase()
const LOWER_HOMES = HOMES.map((home) => home.map(lower))

/** On a drive of Windows, letter case does not tell paths apart. */
const systemsGlob = (source: string): Glob => {
  const exact = pathGlob(source)
  let folded: Glob | undefined
  const test: Glob["test"] = (touch, folder) => {
    const { target, only, spares = [], word } = touch
    if (!isOnDrive(target)) return exact.test(touch, folder)
    const names = {
      target: lower(target),
      only: only?.map(lower),
      spares: spares.map(lower),
      word: word && lower(word),
    }
    return (folded ??= pathGlob(lower(source), LOWER_HOMES)).test({ ...touch, ...names }, lower(folder))
  }
  return { ...exact, test }
}

/** A folder on a drive of Windows, also as Git Bash names it. */
const onEitherDrive = (source: string): Array<string> => {
  const glob = /^\/?[A-Za-z]:?\//.test(source) ? fromWindows(source) : source
  return isOnDrive(glob) ? [glob, `/${glob[1]!.toLowerCase()}${glob.slice(3)}`] : [source]
}

const hostGlob = (source: string): Glob => {
  const marked = markWildcards(source.toLowerCase())
  const namesHost = /\w/.test(source)
  const test = ({ target, doubt, word }: Touch): Verdict => {
    if (word !== undefined && !namesHost) return false
    if (sameName(marked, target, true)) return doubt ?? true
    return doubt === undefined && sameName(marked, target, false) && "unresolved_expansion"
  }
  const standsIn = marked === STAR ? (text: string) => text.includes("://") : wordsTest(marked)
  return { test, standsIn, goesThrough: () => false }
}

/** Compiles globs of paths or of hosts, of which any may match. */
export const compileGlobs = (sources: ReadonlyArray<string>, ofHosts: boolean): Glob => {
  const globs = sources
    .flatMap(unbraced)
    .flatMap((glob) => (ofHosts ? hostGlob(glob) : onEitherDrive(glob).map(systemsGlob)))
  return {
    test: (touch, workingFolder) => some(globs, ({ test }) => test(touch, workingFolder)),
    standsIn: (text) => globs.some(({ standsIn }) => standsIn(text)),
    goesThrough: (path) => globs.some(({ goesThrough }) => goesThrough(path)),
  }
}
