// Results are tied to the files that they tested by tags, which the runner copies from its arguments into its results.
import { valueAt } from "../../base/values.ts"
import { worded } from "../../base/worded.ts"
import type { Subject } from "./decide.ts"
import { packTools, type Tools, TOOLS_VARIABLE } from "./suiteTools.ts"

const tagsOf = ({ closure, suite }: Subject) =>
  Object.entries({ probative_closure: closure.digest, probative_suite: suite.digest })

/** The arguments of `promptfoo` for one run. */
export const runnerArguments = (
  suiteFile: string,
  resultsFile: string,
  subject: Subject,
  tools: Tools | undefined,
  concurrency?: number,
): Array<string> => [
  "eval",
  "-c",
  suiteFile,
  "-o",
  resultsFile,
  "--no-cache",
  ...(concurrency === undefined ? [] : ["-j", String(concurrency)]),
  ...(tools === undefined ? [] : ["--var", `${TOOLS_VARIABLE}=${packTools(tools)}`]),
  ...tagsOf(subject).flatMap(([key, digest]) => ["--tag", `${key}=${digest}`]),
]

export type TagState = "bound" | "untagged" | "other_files"

export const bindingOf = (tags: unknown, subject: Subject): TagState => {
  const wanted = tagsOf(subject)
  if (wanted.every(([key]) => valueAt(tags, key) === undefined)) return "untagged"
  return wanted.every(([key, digest]) => valueAt(tags, key) === digest) ? "bound" : "other_files"
}

/** Why results are not taken, and what to do about it. */
export const UNBOUND = {
  untagged: [
    "The results carry no digests, so nothing shows which files they tested.",
    worded`Run the suite with the tags that \`--dry-run\` prints, or accept them with \`--allow-unbound\`.`,
  ],
  other_files: [
    "The results are of other files: another prompt, or this prompt or its suite before an edit.",
    "Run the suite again.",
  ],
} as const
