import { isObject } from "../base/values.ts"
import type { CallView } from "../matcher/CallView.ts"
import { Matchers } from "../matcher/Matchers.ts"
import type { CallMatcher, ToolDefinitions } from "../matcher/schema.ts"
import { nameTest } from "../matcher/toolNames.ts"
import { shown, START } from "../syntax/shell/marks.ts"
import type { Action } from "../trace/actions/Action.ts"
import { knownTool } from "../trace/actions/calls.ts"
import { localActions } from "../trace/actions/local.ts"
import { MEMORY_TOOL } from "./stores.ts"

export type AccessKind = "read" | "search" | "write"

/** Which calls count as reads and writes, besides the built-in ones. */
export interface AccessOptions {
  readonly tools?: ToolDefinitions | undefined
  readonly reads?: CallMatcher | undefined
  readonly writes?: CallMatcher | undefined
}

/** Tools of people's own, by what their names say. */
const BY_NAME: Readonly<Record<AccessKind, ReadonlyArray<string>>> = {
  write: ["write_*", "edit_*", "*_write", "*write_file", "*edit_file"],
  search: ["*search*"],
  read: ["read_*", "view_*", "*_read", "*read_file"],
}

const PATH_KEY = /^(?:\w*path|file|file_?name|target_file)$/i

type Access = readonly [AccessKind, string]

const namedBy = (args: unknown): Array<string> =>
  Object.entries(isObject(args) ? args : {}).flatMap(([key, value]) =>
    typeof value === "string" && PATH_KEY.test(key) ? value : [],
  )

const pathOf = (target: string): string => shown(target.startsWith(`${START}/`) ? target.slice(2) : target)

const accessesIn = ({ touches, doubt, command }: Action): Array<Access> =>
  touches.flatMap((touch): Array<Access> => {
    if ((doubt ?? touch.doubt) !== undefined || touch.kind === "fetch" || touch.kind === "delete") return []
    // It makes a place for files, and stores nothing.
    if (command?.words.includes("mkdir")) return []
    return [[touch.isSearch ? "search" : touch.kind, pathOf(touch.target)]]
  })

const MEMORY_TOOL_NAME = /(?<![a-z])(?:memory|memories|remember|recall)(?![a-z])/i
const SAVES = /save|write|store|add|create|remember|insert|replace|update|append/i
const LOOKS_UP = /search|query|find|recall/i

/** Makes the function that lists what a call, which has been read, itself reads, searches and writes. */
export const accessFinder = ({ tools, reads, writes }: AccessOptions) => {
  const matchers = new Matchers(tools)
  const own = { read: reads, write: writes, search: undefined }
  const kinds = (["write", "search", "read"] as const).map((kind) => ({
    kind,
    isNamed: nameTest(BY_NAME[kind]),
    matches: own[kind] && matchers.compile(own[kind]),
  }))
  return (view: CallView): Array<Access> => {
    const { name = "", arguments: args } = view.call
    const given = isObject(args) ? args : {}
    if (MEMORY_TOOL_NAME.test(name)) {
      const verb = [name, given["command"], given["action"]].filter((part) => typeof part === "string").join(" ")
      return [[SAVES.test(verb) ? "write" : LOOKS_UP.test(verb) ? "search" : "read", MEMORY_TOOL]]
    }
    if (name === "Skill" && typeof given["skill"] === "string") return [["read", `skills/${given["skill"]}/SKILL.md`]]
    const found = localActions(view.done.actions)
      .filter(({ command }) => command?.wrapper === undefined)
      .flatMap(accessesIn)
    for (const { kind, isNamed, matches } of kinds) {
      const add = (paths: ReadonlyArray<string>) => paths.forEach((path) => found.push([kind, path]))
      if (knownTool(name) === undefined && isNamed(name)) add(namedBy(args))
      matches?.(view, ({ verdict, view: matched, action }) => {
        if (verdict === true && matched === view)
          add(action?.touches.map(({ target }) => pathOf(target)) ?? namedBy(args))
      })
    }
    return found
  }
}
