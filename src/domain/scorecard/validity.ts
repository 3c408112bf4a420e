import { problem } from "../base/errors.ts"
import type { Finding } from "../base/finding.ts"
import { worded } from "../base/worded.ts"
import { PLACEHOLDER_MARK } from "../coverage/audit/placeholders.ts"
import { QUESTION_IDS, type QuestionId, titleOf } from "./questions.ts"
import { type Ground, isAnswerTo, PARTS, type QuestionScore, type Scorecard } from "./report.ts"
import { rate, STRONG } from "./risk.ts"

type Checked = Pick<
  Scorecard,
  "tool" | "use_case" | "questions" | "composite" | "risk" | "compensations" | "delegation_spec"
>

/** TODO.md is a file's name, and no placeholder. */
const MARK = /\b(?:TODO|TBD|FIXME)\b(?!\.\w)|\{\{[^{}]*\}\}/
const ONLY_A_MARK = /^\s*(?:todo|tbd|fixme|<[^<>]*>|\[[^[\]]*\]|\{\{[^{}]*\}\}|\.{3}|…|\?+)?\s*$/i

const isUnfilled = (text: string): boolean =>
  ONLY_A_MARK.test(text) || MARK.test(text) || text.includes(PLACEHOLDER_MARK)

const supports = (item: Ground): boolean =>
  item.basis === "declared"
    ? !isUnfilled(item.statement) && !isUnfilled(item.source)
    : item.status !== "unknown" && item.places.length > 0

/** The evidence that would settle a question, as alternatives. */
export const settlingOf = (remedies: ReadonlyArray<string> = ["more evidence"]): string =>
  remedies.length > 1 ? `${remedies.slice(0, -1).join("; ")}; or ${remedies.at(-1)}` : remedies.join("")

/** What a scored question claims without evidence. */
export const unsupportedIn = (question: QuestionScore): Array<Finding> => {
  const { id, score } = question
  const found: Array<Finding> = []
  if (!question.evidence.some((item) => item.basis === question.basis && supports(item))) {
    const repair = `Give scores.${id}.evidence a statement and its source.`
    found.push(problem("scorecard.evidence", `The score of ${titleOf(id)} rests on no evidence.`, repair))
  }
  if ((score ?? 0) > (question.derived?.ceiling ?? 1)) {
    const message = `The score of ${titleOf(id)} is above what its sources allow.`
    found.push(problem("scorecard.evidence", message, "Make the scorecard again."))
  }
  for (const probe of question.probes) {
    const item = question.evidence.find((one) => isAnswerTo(probe, one))
    if (item === undefined || supports(item)) continue
    const repair = `Give answers.${probe.id} a statement and its source.`
    found.push(problem("scorecard.evidence", `The answer to ${probe.id} rests on no evidence.`, repair))
  }
  return found
}

/** The id of the finding on a question without a score. */
export const UNSCORED = "scorecard.unscored"

const questionViolations = (card: Checked, id: QuestionId, unfilled: (text: string) => boolean): Array<Finding> => {
  const question = card.questions.find((one) => one.id === id)
  if (question === undefined || question.score === null) {
    const repair = `Give ${settlingOf(question?.to_settle)}.`
    return [problem(UNSCORED, `${titleOf(id)} is unknown: no evidence gives it a score.`, repair)]
  }
  const found = unsupportedIn(question)
  const parts = card.compensations.find((one) => one.question === id)?.parts
  for (const name of question.score < STRONG ? PARTS[id] : []) {
    if (!unfilled(parts?.find(({ part }) => part === name)?.action ?? "")) continue
    const message = `The compensation for ${id} has no usable ${name}.`
    found.push(problem("scorecard.compensation", message, "Replace the placeholder with what is to be done."))
  }
  return found
}

/** Checks the four rules of a valid evaluation: evidence, compensations, a usable spec, and the right risk. */
export const violationsOf = (card: Checked): Array<Finding> => {
  // A use case such as "triage TODO comments" is quoted in many fields.
  const unfilled = (text: string) =>
    ONLY_A_MARK.test(text) || isUnfilled(text.replaceAll(card.use_case, "it").replaceAll(card.tool, "it"))
  const found = QUESTION_IDS.flatMap((id) => questionViolations(card, id, unfilled))
  const { composite, risk } = rate(card.questions)

  const spec = card.delegation_spec
  const fields = spec ? { ...spec.pre_flight, ...spec.execution, ...spec.post_flight } : risk && { content: [] }
  for (const [name, value] of Object.entries(fields ?? {})) {
    const texts = [value].flat().map(String)
    const left = texts.find(unfilled)
    if (texts.length > 0 && left === undefined) continue
    const message = `The delegation spec has ${left === undefined ? "no" : `a placeholder, "${left}", in`} ${name}.`
    const repair =
      name === "verify_against" ? worded`Give acceptance criteria with --accept or --audit.` : "Fill it in."
    found.push(problem("scorecard.delegation_spec", message, repair))
  }
  if (composite !== card.composite || risk !== card.risk) {
    const message = `The scores give ${composite} and ${risk}, not ${card.composite} and ${card.risk}.`
    found.push(problem("scorecard.risk", message, "Make the scorecard again."))
  }
  return found
}
