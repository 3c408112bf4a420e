// Finds a file's format in one pass over its head, whose cost does not grow with the number of formats.
import { entryOf } from "../base/maps.ts"
import { parsedOrUndefined } from "../base/values.ts"
import type { FileHead, Sign, TraceFormat } from "./format.ts"

/** A place in a JSON value that some sign speaks of. An array's elements are under the key `[]`. */
interface Spot {
  readonly keys: Map<string, Spot>
  readonly values: Map<string, Spot>
  readonly prefixes: Map<string, Spot>
  /** The signs that this is a part of, with the position of their format. */
  readonly signs: Array<{ readonly rank: number; readonly spots: ReadonlyArray<Spot> }>
}

const newSpot = (): Spot => ({ keys: new Map(), values: new Map(), prefixes: new Map(), signs: [] })

const spotOf = (root: Spot, mark: string): Spot => {
  const [path = "", value] = mark.split("=")
  const spot = (path.match(/\[\]|[^.[\]]+/g) ?? []).reduce((above, key) => entryOf(above.keys, key, newSpot), root)
  if (value === undefined) return spot
  return value.endsWith("*")
    ? entryOf(spot.prefixes, value.slice(0, -1), newSpot)
    : entryOf(spot.values, value, newSpot)
}

/** These signs, and the same for records that are the elements of an array. */
export const alsoListed = (...signs: ReadonlyArray<Sign>): Array<Sign> =>
  signs.flatMap((sign) => [sign, sign.map((mark) => `[]${mark}`)])

const endOfString = (text: string, from: number): number => {
  for (let at = text.indexOf('"', from); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at
    while (text[before - 1] === "\\") before--
    if ((at - before) % 2 === 0) return at
  }
  return text.length
}

/**
 * Once a sign is seen, so much more of its record is searched for the sign of an earlier format. All of it is, where two
 * marks of such a sign were seen: a long list of messages may stand between them and the rest.
 */
const LOOK_ON = 4096
const OPENS_RECORD = /\{|\[\s*[[{]/y

/**
 * The position of the first format with a sign in the first record that has any. Other lines are passed over. `isOpen`
 * says that more text could change it.
 */
const search = (root: Spot, text: string): { readonly rank: number; readonly isOpen: boolean } => {
  const open: Array<{ readonly spot: Spot | undefined; readonly isArray: boolean }> = []
  const seen = new Set<Spot>()
  let [best, begun, stop, lineEnd] = [Infinity, Infinity, text.length, -1]
  let spot: Spot | undefined
  let expectsKey = false

  const see = (found: Spot | undefined, at: number): void => {
    if (found === undefined || found.signs.length === 0 || seen.has(found)) return
    seen.add(found)
    for (const { rank, spots } of found.signs) {
      if (rank >= best) continue
      const count = spots.reduce((sum, one) => sum + Number(seen.has(one)), 0)
      if (count > 1) begun = Math.min(begun, rank)
      if (count < spots.length) continue
      best = rank
      stop = rank === 0 ? 0 : Math.min(stop, at + LOOK_ON)
    }
  }
  const endOfLine = (at: number): number => {
    if (lineEnd < at) lineEnd = text.indexOf("\n", at)
    return lineEnd < 0 ? (lineEnd = text.length) : lineEnd
  }

  const limit = (): number => (begun < best ? text.length : stop)

  for (let at = 0; at < limit(); at++) {
    const char = text[at]!
    if (char <= " ") continue
    if (open.length === 0) {
      if (best < Infinity) break
      OPENS_RECORD.lastIndex = at
      if (!OPENS_RECORD.test(text)) {
        at = endOfLine(at)
        continue
      }
      seen.clear()
      begun = Infinity
      spot = root
    }
    if (char === '"') {
      const [from, end] = [at + 1, endOfString(text, at + 1)]
      // A line that is torn inside a string ends its record.
      if (end === text.length && endOfLine(at) === end) break
      if (end > endOfLine(at)) open.length = 0
      else if (expectsKey) see((spot = open.at(-1)?.spot?.keys.get(text.slice(from, end))), at)
      else if (spot !== undefined) {
        if (spot.values.size > 0) see(spot.values.get(text.slice(from, end)), at)
        for (const [prefix, found] of spot.prefixes) if (text.startsWith(prefix, from)) see(found, at)
      }
      expectsKey = false
      at = Math.min(end, lineEnd)
    } else if (char === "}" || char === "]") open.pop()
    else if (char === "{" || char === "[" || char === ",") {
      if (char !== ",") open.push({ spot, isArray: char === "[" })
      const around = open.at(-1)!
      expectsKey = !around.isArray
      spot = around.isArray ? around.spot?.keys.get("[]") : undefined
    }
  }
  return { rank: best, isOpen: best === Infinity || (limit() === text.length && open.length > 0) }
}

/** Whether a path has one of these endings, in any case, before any ending of compression. */
export const endsInOneOf = (endings: ReadonlyArray<string>): ((path: string) => boolean) => {
  const choices = endings.map((ending) => ending.replace(/[^\w-]/g, "\\$&"))
  const pattern = new RegExp(`(?:${choices.join("|")})(?:\\.gz|\\.gzip|\\.zstd?)?$`, "i")
  return (path) => endings.length > 0 && pattern.test(path)
}

/** The first line that opens like a row of JSON, and all that follows it. */
const FROM_FIRST_ROW = /^\[?\{(?:"|\0|$(?![^]))[^]*/m

/** Whether a head stops inside its first row of JSON, too soon to tell whose it is. */
export const endsInFirstRecord = (head: FileHead): boolean => {
  const rest = FROM_FIRST_ROW.exec(head.text())?.[0]
  return rest !== undefined && rest.length < LOOK_ON && !rest.includes("\n") && parsedOrUndefined(rest) === undefined
}

/** Gives a file's format, if it is known. */
export type Recognise = (head: FileHead) => TraceFormat | undefined

/** Formats are found by `recognises`, else by `signs`, else by `endings`. */
export const makeRecogniser = (formats: ReadonlyArray<TraceFormat>): Recognise => {
  const root = newSpot()
  formats.forEach(({ signs = [] }, rank) => {
    for (const sign of signs) {
      const spots = sign.map((mark) => spotOf(root, mark))
      for (const spot of spots) spot.signs.push({ rank, spots })
    }
  })
  const asking = formats.filter((format) => format.recognises !== undefined)
  const byEnding = formats.flatMap((format) => (format.endings ? [{ format, has: endsInOneOf(format.endings) }] : []))
  const bySigns = (head: FileHead): TraceFormat | undefined => {
    // Most files say at once what they are, and making text of a whole head costs more than searching it.
    let found = search(root, head.text(256))
    if (found.isOpen) found = search(root, head.text(2 * LOOK_ON))
    return formats[(found.isOpen ? search(root, head.text()) : found).rank]
  }
  return (head) =>
    asking.find((format) => format.recognises?.(head)) ??
    bySigns(head) ??
    byEnding.find(({ has }) => has(head.path))?.format
}
