import type { Words } from "../../syntax/shell/Command.ts"
import { DEEP, markWildcards, STAR } from "../../syntax/shell/marks.ts"

const EXCLUDES = /^:(?:[!^]|\([^)]*exclude)/
/** As in `:/a` and `:(glob)a`. */
const MAGIC = /^:(?:\/|\([^)]*\))/
const OPENS_A_NAME = new RegExp(`(?<=^|/)${STAR}`, "g")
const ENDS_A_NAME = new RegExp(`(?<=[^/]${STAR})$`)

const asPath = (word: string): string =>
  markWildcards(word.replace(MAGIC, "./")).replace(OPENS_A_NAME, `${DEEP}/${STAR}`).replace(ENDS_A_NAME, `/${DEEP}`)

/** Git's words, with paths for its pathspecs. Their wildcards work inside quotes too, and a star goes into folders. */
export const withPaths = (words: Words): Words => {
  const kept = words.flatMap((word) => (EXCLUDES.test(word) ? [] : word.startsWith("-") ? word : asPath(word)))
  // Exclusions alone leave the rest of the folder.
  return kept.length < words.length && kept.at(-1) === "--" ? [...kept, "."] : kept
}
