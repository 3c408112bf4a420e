// A call has one exit code, so a command whose own is lost can be seen to fail only in what the call printed.
import type { Command } from "../syntax/shell/Command.ts"
import { showsFailure } from "../trace/errorLines.ts"
import type { Test } from "./actionTests.ts"
import { ofText, resultTest } from "./resultTests.ts"

const discardsOutput = ({ redirections }: Command): boolean => {
  const written = redirections.map(({ descriptor, operator, target }) => descriptor + operator + target).join(" ")
  return /&>\/dev\/null|^1?>\/dev\/null 2>(?:&1|\/dev\/null)|^2>\/dev\/null 1?>\/dev\/null/.test(written)
}

/** A script that looks at an exit code can tell of it in its own words. */
const LOOKS_AT_EXIT = /\$\?|\b(?:if|while|until|exit|set -\w*e)\b|&&|\|\|\s*(?!true\b|:)\S/

/**
 * Whether a pipe, `||` or a later command takes the place of a command's exit code, and the output shows a failure.
 * Where the output is thrown away as well, its silence proves nothing.
 */
export const hiddenFailureTest: Test = (view, focus) => {
  const [script, command] = [view.shell?.script, focus && "touches" in focus ? focus.command : undefined]
  if (script === undefined || command === undefined || command.decidesExit) return false
  const isSilenced = discardsOutput(command) && !LOOKS_AT_EXIT.test(script.slice(script.indexOf("/dev/null")))
  return resultTest(ofText((text) => showsFailure(script, text) || (isSilenced && "no_error_flag")))(view, focus)
}
