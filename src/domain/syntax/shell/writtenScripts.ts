// What a run wrote earlier may be run by code that is not followed, or may have been made by a command that is not.
import { recent } from "../../base/maps.ts"
import { UNKNOWN, UNSHOWN } from "./marks.ts"
import { basename } from "./options.ts"
import type { WrittenFiles } from "./Shell.ts"

/** Opens a comment that holds the command which made or changed a script. */
export const MADE_BY = `#${UNKNOWN}made by `

const SCRIPT_NAME = /^[^.]+$|\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl)$/

/** Keeps, in a script whose new text cannot be told, the words that it was made from. */
export const noteMaker = (files: WrittenFiles, folder: string, path: string, maker: string): void => {
  if (SCRIPT_NAME.test(basename(path)) && !path.startsWith("/dev/") && !path.endsWith(UNKNOWN))
    files.write(folder, path, MADE_BY + maker.replaceAll("\n", " "), true)
}

/** Keeps what goes into a file. Where whole lines of it are unknown, they may be any that `maker` spells out. */
export const noteOutput = (
  files: WrittenFiles,
  folder: string,
  path: string,
  output: string,
  append: boolean,
  maker: string,
): void => {
  // Output that is unknown may be a changed copy of what the file held.
  if (output !== UNKNOWN) files.write(folder, path, output, append)
  if (output.startsWith(UNKNOWN) || output.includes(`\n${UNKNOWN}`)) noteMaker(files, folder, path, maker)
}

/** The written files that a path with a wildcard or an unknown part may start. Without an ending, it is a script. */
export const scriptsLike = (path: string, files: WrittenFiles): Array<string> =>
  files.namesLike(path).filter((name) => /\.\w+$/.test(path) || SCRIPT_NAME.test(name))

/** The written shell scripts that some text names. */
export const scriptsNamedIn = (text: string, files: WrittenFiles): Array<string> =>
  files.isEmpty ? [] : (text.match(/(?<![\w.-])[\w.-]{1,64}\.(?:ba|z)?sh\b/g) ?? []).filter((name) => files.has(name))

const IMPORTED = /^[ \t]*(?:from|import) (?:\w*\.)*(\w+)/gm
const STARTED =
  /(?:\b(?:(?:ba)?sh|python3?|node|tsx|bun)["', ]{1,6}|\.\/)(?:[\w.-]{0,64}\/){0,16}([\w.-]{1,64}\.(?:sh|py|[cm]?[jt]s))\b/g

const startedBy = recent((code) => [
  ...Array.from(code.matchAll(IMPORTED), ([, module]) => `${module}.py`),
  ...Array.from(code.matchAll(STARTED), ([, name]) => name!),
])

/** The written files that some code imports or starts, also through others, by name. */
export const startedFrom = (code: string, folder: string, files: WrittenFiles): Map<string, string> => {
  const found = new Map<string, string>()
  const take = (text: string) => {
    for (const name of startedBy(text))
      if (!found.has(name) && files.has(name)) found.set(name, files.read(folder, name) ?? UNSHOWN)
  }
  take(code)
  for (const text of found.values()) take(text)
  return found
}
