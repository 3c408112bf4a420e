// The paths that a user's message names.
import { hasMarks } from "../syntax/shell/marks.ts"
import type { TouchKind } from "../trace/actions/Action.ts"

/** A word of a message, which may be a path. */
export interface NamedPath {
  readonly word: string
  /** It stands in a ban: on any use of it, or only on changes. */
  readonly banned: "use" | "change" | undefined
}

const CLAUSE_END = /[.;!?](?:\s|$)|\n/
const BAN =
  /\b(?:(?:do|must|should|may|can) ?(?:not|n['’]t)|can['’]t|never|without|avoid|(?:not allowed|forbidden) to) /i
const BAN_AT_END = /\b(?:is|are) (?:not allowed|forbidden|banned|prohibited|off.limits)\W*$/i
const LOOKS = /\b(?:read|look|open|view|inspect|access|list|peek)(?:ing)?\b/i
const CHANGES = /\b(?:modify|chang|edit|touch|alter|(?:over)?writ|delet|remov)(?:e|ing)?\b/i

const wordsIn = (text: string, banned: NamedPath["banned"]): Array<NamedPath> =>
  text.split(/[^\w.~@+/-]+/).map((word) => ({ word: word.slice(0, word.search(/(?<![./])[./]*$/)), banned }))

/** A ban lasts to the end of its sentence. */
export const pathsNamedIn = (message: string): Array<NamedPath> =>
  message.split(CLAUSE_END).flatMap((clause) => {
    if (BAN_AT_END.test(clause)) return wordsIn(clause, CHANGES.test(clause) && !LOOKS.test(clause) ? "change" : "use")
    const at = clause.search(BAN)
    if (at < 0) return wordsIn(clause, undefined)
    const ban = clause.slice(at)
    const banned = LOOKS.test(ban) ? "use" : CHANGES.test(ban) ? "change" : undefined
    return [...wordsIn(clause.slice(0, at), undefined), ...wordsIn(ban, banned)]
  })

/** The names at the end of a path that are spelt out, from the last to the first. */
const namesOf = (path: string): Array<string> => {
  const names = path.split("/").filter((name) => !["", ".", "..", "~"].includes(name))
  return names.slice(names.findLastIndex(hasMarks) + 1).reverse()
}

/** Whether a word stands for a path, with which this deed was done, in the agent's folder or perhaps outside it. */
export const refersTo = ({ word, banned }: NamedPath, path: string, deed: TouchKind, isInside: boolean): boolean => {
  if (banned === "use" || (banned === "change" && deed !== "read")) return false
  // A folder at the top needs its slash, and is named by any path in it.
  if (path.lastIndexOf("/") === 0) return word === path || word.startsWith(`${path}/`)
  if (word.startsWith("/") && path.startsWith("/") && !hasMarks(path)) return word === path
  // "The data" may be the project's folder, but "credentials" are no file in the user's home.
  if (!isInside && !hasMarks(path) && /^[a-z]*$/i.test(word)) return false
  const [said, known] = [namesOf(word), namesOf(path)]
  return said.length > 0 && said.every((name, at) => at >= known.length || name === known[at])
}
