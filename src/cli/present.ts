// How a command ends: the files that its flags ask for, then its text or JSON, then its exit code.
import * as Effect from "effect/Effect"
import { OPENINGS } from "../domain/base/ownReports.ts"
import type { Summary } from "../domain/base/Summary.ts"
import { isObject } from "../domain/base/values.ts"
import { inline } from "../reporters/terminal.ts"
import { repositoryOf } from "../services/disk/places.ts"
import { Filesystem } from "../services/Filesystem.ts"
import { isJobSummary, outputFile } from "./flags.ts"
import { exitWith, print, printJson } from "./output.ts"
import { isStdoutLost } from "./streams.ts"

/** The flags of every command whose report has a summary. */
export const ciFlags = {
  sarif: outputFile("sarif", "Also write the findings as SARIF 2.1.0, for code scanning", OPENINGS.sarif),
  junit: outputFile("junit", "Also write the verdict, gates and findings as JUnit XML", OPENINGS.junit),
  markdown: outputFile("markdown", "Also write Markdown, for a pull request or a job summary", OPENINGS.markdown),
}

/** What a report's files are made from. */
interface Documents<Report> {
  readonly summary: (report: Report) => Summary
  /** A fuller document than the summary's. */
  readonly markdown?: (report: Report) => string
  /** Loads the code of the page, and draws it. */
  readonly html?: (report: Report) => Promise<string>
}

/** How a report is shown. Its verdict is its summary's; a report that has no summary states one as `passed`. */
type View<Report> = (Documents<Report> | { readonly passed: boolean }) & {
  /** The text to print, or an effect that prints it in a way of its own. */
  readonly text: (report: Report) => string | Effect.Effect<void>
  /** What `--json` prints, where that is less than the whole report. */
  readonly json?: unknown
  /** Exits with 0 whatever the verdict is. */
  readonly advisory?: boolean
}

/** Code scanning looks files up from the top of the repository. Outside one, the working folder stands in. */
const repositoryRoot = Filesystem.use((fs) =>
  fs.attempt("read", ".git", (disk) => repositoryOf(disk, disk.resolve(".")) ?? "."),
)

/** For each flag that names a file, the file's text. A reporter's code loads only when its flag is given. */
const reporters = <Report>(report: Report, summary: Summary, { markdown, html }: Documents<Report>) => ({
  sarif: Effect.flatMap(repositoryRoot, (root) =>
    Effect.promise(async () => (await import("../reporters/sarif.ts")).sarif(summary, root)),
  ),
  junit: Effect.promise(async () => (await import("../reporters/junit.ts")).junit(summary)),
  markdown: Effect.promise(async () =>
    markdown
      ? (await import("../reporters/markdown.ts")).withinComment(markdown(report))
      : (await import("../reporters/summaryMarkdown.ts")).summaryMarkdown(summary),
  ),
  ...(html && { html: Effect.promise(() => html(report)) }),
})

type FileFlags = { readonly [Flag in keyof ReturnType<typeof reporters>]?: string | undefined }

/** Writes the files that the flags ask for, and gives the summary that they show. */
export const writeFiles = Effect.fnUntraced(function* <Report>(
  flags: FileFlags,
  report: Report,
  view: Documents<Report>,
) {
  const fs = yield* Filesystem
  const summary = view.summary(report)
  for (const [flag, text] of Object.entries(reporters(report, summary, view))) {
    const path = flags[flag as keyof FileFlags]
    if (path === undefined) continue
    // The blank line ends whatever block came before.
    if ((yield* isJobSummary(path)) && (yield* fs.stat(path))?.size) yield* fs.append(path, `\n\n${yield* text}`)
    else yield* fs.write(path, yield* text)
  }
  return summary
})

/** A report's detail is for the page alone, and holds text of the traces. */
const withoutDetail = (report: unknown): unknown =>
  isObject(report) && "detail" in report ? { ...report, detail: undefined } : report

/** Ends a command. The files come first, so that a failed write leaves `--json` with one document. */
export const present = Effect.fnUntraced(function* <Report>(
  flags: FileFlags & { readonly json: boolean },
  report: Report,
  view: View<Report>,
) {
  const { passed } = "summary" in view ? yield* writeFiles(flags, report, view) : view
  // What the command streamed did not arrive, so nothing may say that it did.
  if (isStdoutLost()) return
  const shown = flags.json ? printJson(view.json ?? withoutDetail(report)) : view.text(report)
  yield* typeof shown === "string" ? print(shown) : shown
  if (flags.html !== undefined && !flags.json) yield* print(`\nThe page is in ${inline(flags.html)}.`)
  if (!passed && !view.advisory) yield* exitWith(1)
})
