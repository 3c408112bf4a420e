import { isAbsolute, posix } from "node:path"
import { counted } from "./counting.ts"
import type { Finding } from "./finding.ts"
import { type Gate, jointVerdict, type Verdict, verdictOf } from "./gates.ts"
import { echoPath } from "./paths.ts"

export interface SummaryTable {
  readonly title: string
  /** The first row holds the columns' titles. */
  readonly rows: ReadonlyArray<ReadonlyArray<string>>
}

/** What SARIF, JUnit and Markdown show of any report. Paths start from the working folder. */
export interface Summary extends Verdict {
  readonly title: string
  /** The result in a sentence or two. */
  readonly headline: string
  /** The sentence of the headline that lists the broken items, if it has one. */
  readonly brokenItems?: string | undefined
  /** The file that stands for gates, and for findings without a place. */
  readonly file: string
  readonly gates: ReadonlyArray<Gate>
  /** The report only measures, and was held to no limit. If nothing blocks it, it has still passed no test. */
  readonly ungated?: boolean
  readonly findings: ReadonlyArray<Finding>
  readonly tables: ReadonlyArray<SummaryTable>
  /** The reports that this one joins. */
  readonly parts?: ReadonlyArray<Summary>
}

/** The part of a summary that its gates alone decide. */
export const gatedBy = (gates: ReadonlyArray<Gate>): Verdict & Pick<Summary, "headline" | "gates"> => ({
  ...jointVerdict(gates),
  headline: gates.map(({ message }) => message).join(" "),
  gates,
})

/** A summary, then each of its parts. */
export const withParts = (summary: Summary): Array<Summary> => [summary, ...(summary.parts ?? []).flatMap(withParts)]

export const noErrorIn = (findings: ReadonlyArray<Finding>): boolean =>
  findings.every(({ severity }) => severity !== "error")

/** Errors, then warnings, then notes, so that a limit cuts off the least. */
export const worstFirst = <F extends Pick<Finding, "severity">>(findings: ReadonlyArray<F>): Array<F> =>
  ["error", "warning", "note"].flatMap((wanted) => findings.filter(({ severity }) => severity === wanted))

/** A path that was given from `folder`. One that starts with the folder, at home or at the root stays as it is. */
export const under = (folder: string, path: string): string =>
  isAbsolute(path) || ["~", echoPath(folder)].some((start) => `${path}/`.startsWith(`${start}/`))
    ? path
    : posix.join(folder, path)

export const placedUnder = (folder: string, findings: ReadonlyArray<Finding>): Array<Finding> =>
  findings.map((finding) =>
    finding.place ? { ...finding, place: { ...finding.place, file: under(folder, finding.place.file) } } : finding,
  )

/** The summary of a command that has only findings to show about `file`, such as `audit validate`. */
export const findingsSummary = (title: string, file: string, findings: ReadonlyArray<Finding>): Summary => ({
  title,
  ...verdictOf(noErrorIn(findings)),
  headline: `${counted(findings.length, "finding")}.`,
  file,
  gates: [],
  findings,
  tables: [],
})

/** The summary of several reports of one kind, which passes when each of them does. */
export const joined = (title: string, parts: ReadonlyArray<Summary>): Summary => ({
  ...findingsSummary(title, parts[0]?.file ?? ".", []),
  ...jointVerdict(parts),
  headline: `${parts.filter(({ passed }) => passed).length} of ${parts.length} passed.`,
  ungated: parts.every(({ ungated }) => ungated),
  parts,
})
