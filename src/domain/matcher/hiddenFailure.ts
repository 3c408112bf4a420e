// A call has one exit code, so a command whose own is lost can be seen to fail only in what the call printed.
import { showsFailure } from "../trace/errorLines.ts"
import type { Test } from "./actionTests.ts"
import { ofText, resultTest } from "./resultTests.ts"

/** Whether a pipe, `||` or a later command takes the place of a command's exit code, and the output shows a failure. */
export const hiddenFailureTest: Test = (view, focus) => {
  const [script, command] = [view.shell?.script, focus && "touches" in focus ? focus.command : undefined]
  if (script === undefined || command === undefined || command.decidesExit) return false
  return resultTest(ofText((text) => showsFailure(script, text)))(view, focus)
}
