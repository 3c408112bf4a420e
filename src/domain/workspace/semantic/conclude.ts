import { counted, number } from "../../base/counting.ts"
import { excerpt } from "../../base/secrets/excerpt.ts"
import { maskSecrets } from "../../base/secrets/mask.ts"
import { worded } from "../../base/worded.ts"
import { isPassing, type Verdict } from "../../classify/question.ts"
import { passOrFail } from "../../classify/rubric.ts"
import { assessed, findingAt, partlyUnseen, unassessed } from "../check.ts"
import type { CheckResult, RubricItem, WorkspaceFinding } from "../report.ts"
import type { RubricEntry, WorkspaceRubric } from "./items.ts"

/** What code and the model made of one item. There is no verdict when code failed it first. */
export interface GradedEntry {
  readonly item: RubricEntry
  readonly verdict: Verdict | undefined
  readonly findings: ReadonlyArray<WorkspaceFinding>
  readonly references?: RubricItem["references"]
}

const NOUNS = {
  skills: ["skill", "skills"],
  pairs: ["pair of log entry and guardrail", "pairs of log entry and guardrail"],
  memories: ["memory entry", "memory entries"],
  log: ["log entry", "log entries"],
} as const

/** The rubric's advice for an answer. */
export const routingFor = ({ fail_routing = {} }: WorkspaceRubric, answer: string): string =>
  (Object.hasOwn(fail_routing, answer) ? fail_routing[answer] : fail_routing.default)?.trim() ??
  "Reword it or remove it."

const described = ({ text, guardrail }: RubricEntry) =>
  `"${excerpt(text)}"${guardrail === undefined ? "" : ` under the guardrail "${excerpt(guardrail)}"`}`

/** The choice in the rubric's own words, which are in `choices` or in a line such as `A) ...`. */
const phrased = ({ choices, prompt_template }: WorkspaceRubric, answer: string) => {
  const line = prompt_template.split("\n").find((each) => each.trimStart().startsWith(`${answer}) `))
  return (choices ? `${answer}) ${choices[answer]}` : (line?.trim() ?? answer)).replace(/[^.]$/, "$&.")
}

const stateOf = (rubric: WorkspaceRubric, { verdict }: GradedEntry) => {
  if (verdict === undefined) return "decided"
  if (verdict.answer === null) return isPassing(verdict.reason) ? "waiting" : "inconclusive"
  const isListed = rubric.method === "llm-extractor-then-script" || passOrFail(rubric, verdict.answer) !== null
  return isListed ? "decided" : "inconclusive"
}

const verdictFindings = (rubric: WorkspaceRubric, judged: GradedEntry): Array<WorkspaceFinding> => {
  const { item, verdict } = judged
  if (verdict === undefined) return []
  const votes = `votes: ${verdict.votes.map(({ answer }) => answer ?? "none").join(", ")}`
  if (stateOf(rubric, judged) === "inconclusive") {
    const why = verdict.reason?.replace("_", " ") ?? "the answer neither passes nor fails"
    const repair =
      verdict.reason === "too_long"
        ? worded`Shorten it, or raise --context-tokens.`
        : "Make its meaning plainer, or use a stronger model."
    return [
      findingAt(
        "workspace.inconclusive",
        "warning",
        item,
        `${described(item)} is inconclusive (${why}; ${votes}).`,
        repair,
      ),
    ]
  }
  if (verdict.answer === null || passOrFail(rubric, verdict.answer) !== "fail") return []
  const overridden = item.guardrail !== undefined && item.text.includes("[OVERRIDE]")
  const severity = overridden || rubric.method === "hybrid-script-then-llm" ? "warning" : "error"
  const message = `${described(item)} was judged (${votes}): ${phrased(rubric, verdict.answer)}`
  const repair = overridden
    ? "It is tagged [OVERRIDE]: check that the user approved it."
    : routingFor(rubric, verdict.answer)
  return [findingAt("workspace.failing_answer", severity, item, message, repair)]
}

const answered = ({ item: { file, line, text, guardrail }, verdict, references }: GradedEntry): Array<RubricItem> =>
  verdict === undefined || verdict.reason === "dry_run"
    ? []
    : [
        {
          file,
          line,
          text: maskSecrets(text),
          ...(guardrail !== undefined && { guardrail: maskSecrets(guardrail) }),
          answer: verdict.answer,
          votes: verdict.votes.map(({ answer }) => answer),
          ...(references && { references }),
        },
      ]

/** A rubric's result. It has not run while an item waits for its votes, or when no item was decided. */
export const concludeRubric = (rubric: WorkspaceRubric, all: ReadonlyArray<GradedEntry>): CheckResult => {
  const [noun, plural] = NOUNS[rubric.reads]
  if (all.length === 0) return unassessed(rubric.check, `there are no ${plural}`)
  const counts = { decided: 0, inconclusive: 0, waiting: 0 }
  for (const judged of all) counts[stateOf(rubric, judged)]++
  const { decided, inconclusive, waiting } = counts
  const summary =
    `${number(decided)} of ${counted(all.length, noun, plural)} judged` +
    (inconclusive > 0 ? `, ${number(inconclusive)} inconclusive` : "") +
    (waiting > 0 ? `, ${number(waiting)} still to ask` : "")
  const findings = all.flatMap((judged) => [...judged.findings, ...verdictFindings(rubric, judged)])
  const result = assessed(rubric.check, summary, findings)
  const status = result.status !== "fail" && (waiting > 0 || decided === 0) ? "not_run" : result.status
  const concluded = { ...result, status, inconclusive, items: all.flatMap(answered) }
  if (status !== "not_run" || all.some(({ verdict }) => verdict?.reason === "dry_run")) return concluded
  const open = `the model has yet to answer on ${counted(waiting, noun, plural)}. Run it again to go on.`
  return partlyUnseen(concluded, waiting > 0 ? open : `the model decided no ${noun}.`)
}
