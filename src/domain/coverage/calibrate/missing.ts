import { counted } from "../../base/counting.ts"
import { worded } from "../../base/worded.ts"
import type { Score } from "./report.ts"

const UNJUDGED = worded`no judgment (give --judge, with model calls that succeed, or --judgments)`
const UNSURE = "a judgment that decides nothing (judge again, with more votes or a stronger model)"

/** What a labelled run without an answer has, by its cause. */
const LACKS: Readonly<Record<string, string>> = {
  run_not_found: worded`no run (add its folder with --traces, or label it again if the trace has changed)`,
  copies_differ: "copies with different answers (give each run once)",
  unjudged: UNJUDGED,
  not_asked: UNJUDGED,
  judged_otherwise: UNJUDGED,
  missing_unexplained: UNJUDGED,
  judged_unclear: UNSURE,
  low_confidence: UNSURE,
}

const UNCLEAR = "a trace that leaves it unclear (the list of differences says why)"

/** Why labels have no answer, and how to get one. */
export const missingIn = ({ differences }: Score): string => {
  const lacks = differences.flatMap(({ answer, cause = "" }) => (answer === null ? (LACKS[cause] ?? UNCLEAR) : []))
  const parts = [...new Set(lacks)].map((lack) => {
    const count = lacks.filter((one) => one === lack).length
    return `${counted(count, "label")} ${count === 1 ? "has" : "have"} ${lack}`
  })
  return `${parts.join("; ")}.`
}
