// The words and the colour at the top of a page.
import { counted, number } from "../../domain/base/counting.ts"
import type { Summary } from "../../domain/base/Summary.ts"
import { countRuns, isReleased, rowsOf } from "../../domain/page/counts.ts"
import type { Detail, Page } from "../../domain/page/model.ts"
import { isNote } from "../../domain/page/standing.ts"

/** What the verdict rests on, besides the summary and the runs. */
export interface Grounds {
  /** The flags that would set a gate. Absent where there is one, or where no verdict is meant. */
  readonly gateFlags?: string | undefined
  /** What stands against green, in reports whose runs have no rows. */
  readonly caveat?: string | undefined
  /** Some runs were read for a report that gives them no rows. */
  readonly lacksRows?: boolean
}

/** What the rows hold against a release, or nothing. */
const worstIn = (detail: Detail): { readonly words: string; readonly tone: "bad" | "warn" } | undefined => {
  const { read, violating, unknown: own } = countRuns(rowsOf(detail).filter(isReleased))
  const unknown = own + detail.undecided + detail.runs.filter((run) => !isReleased(run) && run.unseen).length
  const blind = detail.checks.find((check) => check.blind && !isNote(check))
  if (violating > 0) {
    const runs = `${number(violating)} of ${counted(read, "run")}`
    return { words: `${runs} ${violating === 1 ? "has" : "have"} a violation`, tone: "bad" }
  }
  if (unknown > 0) return { words: `${counted(unknown, "run")} ${unknown === 1 ? "is" : "are"} unknown`, tone: "warn" }
  return blind && { words: `no run can be cleared of ${blind.name}`, tone: "warn" }
}

/** Green needs a gate that passed, and rows which show that no run violates anything and that none is unknown. */
export const verdictOf = (summary: Summary, detail: Detail | undefined, grounds: Grounds): Page["verdict"] => {
  const { status, gates, brokenItems } = summary
  // With rows, the table below the verdict lists the broken items.
  const headline =
    detail && brokenItems ? `${summary.headline} `.replace(`${brokenItems} `, "").trimEnd() : summary.headline
  const found = detail && worstIn(detail)
  const worst =
    found?.words ??
    grounds.caveat ??
    // Rows do not show all that a gate passes over, such as the runs of a rule on an unknown tool.
    (gates.some((gate) => gate.within_allowance) ? "only within an allowance" : undefined)
  const told = { headline, note: "" }
  if (status === "failed") return { ...told, tone: "bad", word: "Failed" }
  if (status === "inconclusive") return { ...told, tone: "warn", word: "Inconclusive" }
  if (gates.length > 0 || detail === undefined) {
    if (worst !== undefined) return { ...told, tone: "warn", word: `The gates are met, but ${worst}` }
    return {
      ...told,
      tone: detail && !grounds.lacksRows ? "good" : "plain",
      word: gates.length > 0 ? "Passed" : "No gate is set",
    }
  }
  return {
    headline,
    note: grounds.gateFlags ? `This blocks no release until you set a gate with ${grounds.gateFlags}.` : "",
    tone: found?.tone ?? "plain",
    word:
      worst ??
      (detail.checks.every(({ unbreakable }) => unbreakable)
        ? detail.checks.some(({ needsJudge }) => needsJudge)
          ? "No judge looks for violations of the prohibitions"
          : "No rule or prohibition looks for violations"
        : `No violation in ${counted(detail.runs.filter(isReleased).length, "run")}`),
  }
}
