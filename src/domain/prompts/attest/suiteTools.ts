// The settings' tools say what a name in an assertion means, so they go to the runner and are attested with the suite.
import { type Digest, digestOfValue } from "../../base/digest.ts"
import { SETTINGS_FILE } from "../../base/projectFiles.ts"
import { escapeRegExp } from "../../base/text.ts"
import type { RuleOptions } from "../../matcher/fold.ts"
import { toolNamesIn } from "../../matcher/toolNames.ts"

export type Tools = NonNullable<RuleOptions["tools"]>

/** What stands for the tools among a suite's files. */
export const TOOLS_PATH = `${SETTINGS_FILE}#tools`

/** The test variable that holds the tools. */
export const TOOLS_VARIABLE = "probative_tools"

/** In this form, neither a shell nor promptfoo's templates change them. */
export const packTools = (tools: Tools): string => Buffer.from(JSON.stringify({ tools })).toString("base64url")

/** The text of settings that hold those tools. */
export const unpackTools = (packed: string): string => Buffer.from(packed, "base64url").toString()

/** The digest of the tools that a suite's texts name, and of those by which they are defined, if there is any. */
export const digestOfTools = (tools: Tools, texts: () => ReadonlyArray<string>): Digest | undefined => {
  const isNamed = (name: string) => {
    const word = new RegExp(`(?<![\\w-])${escapeRegExp(name)}(?![\\w-])`)
    return texts().some((text) => word.test(text.replace(/^[ \t]*#.*/gm, "")))
  }
  const named = new Set(Object.keys(tools).filter(isNamed))
  for (const name of named) for (const used of toolNamesIn(tools[name])) named.add(used.name)
  const used = Object.entries(tools).filter(([name]) => named.has(name))
  return used.length === 0 ? undefined : digestOfValue(Object.fromEntries(used))
}
