// Whether two names or paths, both of which may have wildcards, can be the same.
import { DEEP, hasMarks, ONE, STAR, UNKNOWN } from "../syntax/shell/marks.ts"

export type Path = ReadonlyArray<string>

/**
 * Makes the test of whether two sequences can be the same, where `isAny` items stand for any run of items. With `covers`,
 * it is whether all that the second can be is something that the first can be.
 */
const alignment =
  (isAny: (item: string) => boolean, same: (x: string, y: string, covers: boolean) => boolean) =>
  (a: ArrayLike<string>, b: ArrayLike<string>, covers: boolean): boolean => {
    // Plain items at either end have one possible partner, which settles most cases.
    let start = 0
    let endOfA = a.length
    let endOfB = b.length
    for (; endOfA > 0 && endOfB > 0 && !isAny(a[endOfA - 1]!) && !isAny(b[endOfB - 1]!); endOfA--, endOfB--)
      if (!same(a[endOfA - 1]!, b[endOfB - 1]!, covers)) return false
    for (; start < endOfA && start < endOfB && !isAny(a[start]!) && !isAny(b[start]!); start++)
      if (!same(a[start]!, b[start]!, covers)) return false

    // The places in the second that the first so far can reach, in rising order.
    let reached = [start]
    for (let i = start; reached.length > 0; i++) {
      const x = i < endOfA ? a[i] : undefined
      const next: Array<number> = []
      for (let at = 0, j = -1; at < reached.length; at++) {
        if (reached[at]! <= j) continue
        for (j = reached[at]!; ; j++) {
          const y = j < endOfB ? b[j] : undefined
          if (x === undefined && y === undefined) return true
          const isFree = (x !== undefined && isAny(x)) || (!covers && y !== undefined && isAny(y))
          if (isFree) next.push(j)
          else if (x !== undefined && y !== undefined && !isAny(y) && same(x, y, covers)) next.push(j + 1)
          if (!isFree || y === undefined) break
        }
      }
      if (x === undefined) break
      reached = next
    }
    return false
  }

const sameText = alignment(
  (char) => char === STAR || char === DEEP || char === UNKNOWN,
  (x, y, covers) => x === y || x === ONE || (!covers && y === ONE),
)

export const sameName = (wanted: string, name: string, covers: boolean): boolean => {
  if (!hasMarks(wanted) && !hasMarks(name)) return wanted === name
  // The shell's wildcards pass over hidden files, and the root has no name.
  if (wanted === "" || name === "" || (wanted[0] === "." && (name[0] === STAR || name[0] === ONE))) return false
  return sameText(wanted, name, covers)
}

export const fits: (glob: Path, path: Path, covers: boolean) => boolean = alignment((name) => name === DEEP, sameName)
