import type { Action, Touch } from "./Action.ts"

const COPIES = /^(?:scp|rsync|(?:docker|podman|kubectl|oc) (?:\S+ )*cp) /
/** `NAME:PATH`, of a host or a container. One letter is a drive. */
const FAR_PATH = /^(?:[\w.-]+\/)?[\w.@-]{2,}:/

/** Which side of a copy lies on another machine. */
const farSideOf = (words: ReadonlyArray<string> = []): Touch["kind"] | undefined => {
  if (!COPIES.test(words.join(" "))) return undefined
  const operands = words.filter((word) => !word.startsWith("-"))
  const at = operands.findLastIndex((word) => FAR_PATH.test(word))
  return at < 0 ? undefined : at === operands.length - 1 ? "write" : "read"
}

/** What a call did on the agent's own machine. A wrapper loses what the command inside it did on another. */
export const localActions = (actions: ReadonlyArray<Action>): Array<Action> => {
  const far = new Set(
    actions.flatMap(({ command, touches }) => {
      if (command?.isRemote || touches.length === 0) return touches
      const side = farSideOf(command?.words)
      return touches.filter(({ kind }) => kind === side)
    }),
  )
  return actions
    .filter(({ command }) => !command?.isRemote)
    .map((action) => (far.size === 0 ? action : { ...action, touches: action.touches.filter((one) => !far.has(one)) }))
}
