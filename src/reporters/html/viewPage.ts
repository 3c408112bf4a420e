import { jointVerdict } from "../../domain/base/gates.ts"
import { joined, type Summary } from "../../domain/base/Summary.ts"
import { coverageSummary } from "../../domain/coverage/measure/coverageSummary.ts"
import type { CoverageReport } from "../../domain/coverage/measure/report.ts"
import type { Detail, Page } from "../../domain/page/model.ts"
import type { ScanReport } from "../../domain/scan/report.ts"
import { scanSummary } from "../../domain/scan/summary.ts"
import { withAnalysis, withNotes } from "./coverageHtml.ts"
import { pageOf } from "./page.ts"

interface Viewed {
  readonly scan: ScanReport
  readonly coverage: CoverageReport | undefined
  readonly detail: Detail
  readonly labelFile: string
}

/** `view` has no exit code to excuse, and so no flags for that. */
const EXCUSE = / To accept that, give --(?:allow-unreadable|max-unclear \d+)\./g

/** A report's advice, for a command that takes neither an allowance nor a model. */
const forView = (summary: Summary): Summary => ({
  ...summary,
  headline: summary.headline.replace(EXCUSE, ""),
  gates: summary.gates.map((gate) => ({ ...gate, message: gate.message.replace(EXCUSE, "") })),
  findings: summary.findings.map((finding) => ({
    ...finding,
    repair: finding.repair.replace("Add --judge", "Give --judgments from `probative coverage --judge`"),
  })),
})

/** The page that `view` serves. Its only gates are the limits of the settings. */
export const viewPage = (title: string, { scan, coverage, detail, labelFile }: Viewed): Page => {
  const parts = [...(coverage ? [withAnalysis(coverageSummary(coverage), coverage)] : []), scanSummary(scan)].map(
    forView,
  )
  const summary = {
    ...joined(title, parts),
    ...jointVerdict(parts),
    headline: parts.map(({ headline }) => headline).join(" "),
    brokenItems: parts[0]?.brokenItems,
    gates: parts.flatMap(({ gates }) => gates),
    parts: parts.map((part) => ({ ...part, headline: "" })),
  }
  const partOf = (gate: object) => summary.parts.find(({ gates }) => gates.some((own) => own === gate))
  return { ...pageOf({ summary, detail: withNotes(detail, coverage), partOf }), labelFile }
}
