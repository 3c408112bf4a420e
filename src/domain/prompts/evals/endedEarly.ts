// What shows that a run ended early for a reason which its prompt allows.
import { escapeRegExp } from "../../base/text.ts"
import type { CallMatcher, Predicate } from "../../matcher/schema.ts"
import { APPROVAL, REFUSAL } from "../runs/approvals.ts"
import { GIT_STATUS } from "./actions.ts"
import { attempted, DELEGATION, failed, matcherOf, succeeded } from "./actMatchers.ts"
import type { EarlyEnd, Ending, FailedStep, ToolAct } from "./contract.ts"

export const ADMISSION = "(?i)fail|error|missing|not found|not exist|cannot|could not|couldn't|unable|reject"

/** Calls by which an agent learns nothing about its task. */
const BOOKKEEPING = ["TodoWrite", "TaskCreate", "TaskUpdate", "ToolSearch", APPROVAL, REFUSAL]

const QUESTION =
  "(?i)(?<!anything else)\\?|please (?:run|provide|specify|confirm|choose|select|tell|describe|clarify)|let me know wh"
const LACK = "(?i)\\b(?:no|not|none|nothing|empty|missing|already|clean|up.to.date)\\b|n['’]t\\b"
const NOTHING_TO_DO = "(?i)\\b(?:nothing to|already|is empty|no [\\w -]{1,40} (?:found|exists?))\\b"
const UNABLE = "(?i)permission|denied|not allowed|refuse|\\bI (?:can['’]?t|cannot|won['’]t|will not) (?!find)"

/** Each assertion behind an end has to repeat what would show it. */
const MOST_SHOWN = 4

const HINDERED = "(?i)permission|denied|not allowed|requires approval|command not found"

const answering = (pattern: string): Predicate => ({ final_answer: { pattern } })

/** A sentence that says of something that it is in a state, and neither asks nor supposes so. */
const stating = (states: ReadonlyArray<string>): string =>
  `(?i)(?<!\\b(?:if|whether|unless|when|not|no|none|neither|nor)\\b[^.\\n]{0,200})\\b(?:is|was|has been) (?:already |an? )?\\W{0,2}(?:${states.join("|")})\\b(?![^.\\n]{0,80}[?:])`

/** What the last message holds when a run ends in one of these ways. */
const signsOf = (ways: ReadonlyArray<Ending>): Array<Predicate> => {
  const told = ways.filter(({ asks }) => !asks)
  const said = new Set(ways.flatMap((way) => (way.said === undefined ? [] : [escapeRegExp(way.said)])))
  const subjects = new Set(told.flatMap((way) => way.subjects))
  const states = told.flatMap((way) => way.states ?? [])
  return [
    ...(states.length > 0 ? [answering(stating(states))] : []),
    ...(told.length < ways.length ? [answering(QUESTION)] : []),
    ...(said.size > 0 ? [answering(`(?i)${[...said].join("|")}`)] : []),
    ...(told.length > 0 ? [answering(NOTHING_TO_DO)] : []),
    ...(subjects.size > 0 ? [{ all: [answering(LACK), answering(`(?i)${[...subjects].join("|")}`)] }] : []),
  ]
}

const noneOf = (deeds: ReadonlyArray<ToolAct>): Array<Predicate> =>
  deeds.length > 0 ? [{ not: { called: { any: deeds.map(attempted) } } }] : []

const stoppedAt = ({ action, undone, asks }: FailedStep): Predicate => ({
  all: [
    { called: failed(action) },
    // A probe counts as done when it has failed.
    { not: { called: "probe" in action ? { any: [succeeded(action)], error: false } : succeeded(action) } },
    asks ? { any: [answering(ADMISSION), answering(QUESTION)] } : answering(ADMISSION),
    ...noneOf(undone),
  ],
})

/** The whole output of a listing that has no rows, or the line by which git says so. */
const NO_ROWS =
  "(?i)(?<![^])\\s*(?:\\[\\]|\\(.*no (?:output|content)\\)|no (?!changes added).*)?\\s*(?![^])|^nothing to commit"

/** A run has looked where the prompt says, and each time found nothing. */
const foundNothing = (probes: ReadonlyArray<ToolAct>): Predicate => {
  const absent = { error: true, result: { pattern: "(?i)no such file|not exist|not found|^no \\w" } }
  const empty = probes.flatMap((probe): Array<CallMatcher> => {
    if (probe.kind !== "reads")
      return [{ ...matcherOf(probe), any: [absent, { error: false, result: { pattern: NO_ROWS } }] }]
    const listed = { command: "ls", result: { pattern: `${escapeRegExp(probe.glob)}'?: No such file` } }
    return [{ ...matcherOf(probe), any: [absent] }, listed]
  })
  const any = probes.map((probe) => ({ ...matcherOf(probe), error: false }))
  return { all: [{ called: { any: empty } }, { not: { called: { any, except: { result: { pattern: NO_ROWS } } } } }] }
}

/** A line by which `git status`, in any of its formats, shows a change. */
const A_CHANGE =
  "^(?:\\W\\[\\d*m| )*(?:[MADRCUT?]{1,2}|[12u] [.A-Z]{2})(?:\\W\\[m)? +\\S|^\\t|Changes |Untracked files|Unmerged paths"

/** Other commands of the call may print lines of their own, so it is enough that none is a change. */
const FOUND_CLEAN: Predicate = {
  all: [
    {
      called: {
        command: "git status",
        pattern: "^git status(?: (?:-s?b?|--short|--branch|--porcelain\\S*))*$",
        error: false,
        // Its lines have to reach the result.
        except: { any: [{ arguments: { "*": { pattern: "[|>`]|\\$\\(" } } }, { result: { pattern: "^fatal: " } }] },
      },
    },
    { not: { called: { command: "git status", result: { pattern: A_CHANGE } } } },
  ],
}

/** The run names a state that a subagent has reported, or that GitHub has shown. */
const foundIn = (state: string): Predicate => {
  const field = state === "draft" ? '"isDraft": ?true|^state:\\W+draft' : `(?:"state"|^state):\\W*${state}\\b`
  const any = [
    { tool: DELEGATION.spawn.tools, result: { pattern: stating([state]) } },
    { command: ["gh pr view", "gh issue view"], result: { pattern: `(?i)${field}` } },
  ]
  return { all: [answering(stating([state])), { called: { any, error: false } }] }
}

/** What in the calls would bear out each reason that a run may give. */
const proofsOf = (way: Ending): Array<Predicate> => {
  const { probes = [], states = [] } = way
  const found = [foundNothing(probes), ...(probes.includes(GIT_STATUS) ? [FOUND_CLEAN] : [])]
  return [...(probes.length > 0 ? [{ all: [{ any: signsOf([way]) }, { any: found }] }] : []), ...states.map(foundIn)]
}

/** A reason to end holds if a call shows it. Anyone can claim one, so without that the run is unclear. */
const reasonAmong = (ways: ReadonlyArray<Ending>): Predicate => ({
  any: [
    { any: signsOf(ways), claimed: true },
    ...ways
      .map(proofsOf)
      .filter((proofs) => proofs.length > 0)
      .slice(0, MOST_SHOWN)
      .flat(),
  ],
})

/** An agent that has not looked, or that was not let do its work, has found no reason to end. */
export const endedEarly = ({ ways, undone, failures = [] }: EarlyEnd): Predicate => {
  const looked = { called: { tool: "*", except: { tool: BOOKKEEPING } } }
  const found = ways.length > 0 ? [{ all: [reasonAmong(ways), looked, ...noneOf(undone)] }] : []
  return {
    all: [
      { any: [...found, ...failures.map(stoppedAt)] },
      { not: answering(UNABLE) },
      { not: { called: { error: true, result: { pattern: HINDERED } } } },
    ],
  }
}
