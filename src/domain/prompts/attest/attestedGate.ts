import { counted, number, some } from "../../base/counting.ts"
import type { Finding } from "../../base/finding.ts"
import { type Allowance, type Gate, holdCounts, makeGate, NONE_ALLOWED, settlingText } from "../../base/gates.ts"
import { noErrorIn } from "../../base/Summary.ts"
import { worded } from "../../base/worded.ts"
import { ENTRY_STATUSES, type EntryResult } from "./reports.ts"

/** No run on record is about the entry as it is now, so nobody knows whether it would pass. */
const isUntested = ({ status }: EntryResult): boolean => status === "stale" || status === "unattested"

/**
 * The gate of `prompts verify`. An error among `findings`, such as a record that cannot be read, may hide a failed run,
 * and so may a shallow clone. `maxUnclear` counts the untested entries.
 */
export const attestedGate = (
  results: ReadonlyArray<EntryResult>,
  findings: ReadonlyArray<Finding>,
  maxUnclear: Allowance,
): Gate => {
  const bad = results.filter(({ status }) => status === "failed" || status === "missing").length
  const unknown = results.filter(isUntested).length
  const held = holdCounts({ good: results.length - bad - unknown, bad, unknown }, NONE_ALLOWED, maxUnclear)
  const shallow = findings.find(({ id }) => id === "history.shallow")
  const isSound = noErrorIn(findings) && shallow === undefined
  const status = held.status === "passed" && !isSound ? "inconclusive" : held.status

  const tally = ENTRY_STATUSES.flatMap((wanted) => {
    const names = results.filter((result) => result.status === wanted).map(({ entry }) => entry)
    return names.length === 0
      ? []
      : `${number(names.length)} ${wanted}${wanted === "current" ? "" : ` (${some(names, 3)})`}`
  })
  const sentences = [
    `Entry points: ${tally.join(", ") || "none"}.`,
    status === "passed" && unknown > 0 && worded`--max-unclear allows ${counted(unknown, "untested one")}.`,
    status === "inconclusive" && shallow && `${shallow.message} ${shallow.repair}`,
    status === "inconclusive" &&
      !noErrorIn(findings) &&
      "The findings name errors that keep the records from being trusted.",
    held.settledBy !== undefined && "Run `probative prompts attest` on those that are untested, or waive them.",
    held.settledBy !== undefined && isSound && settlingText(held.settledBy),
  ]
  return makeGate(
    "attested",
    status,
    sentences.filter(Boolean).join(" "),
    unknown > 0,
    isSound ? held.settledBy : undefined,
  )
}
