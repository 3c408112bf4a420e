import * as Effect from "effect/Effect"
import { invalidInput } from "../../domain/base/errors.ts"
import { describeFinding } from "../../domain/base/finding.ts"
import { DEFAULT_AUDIT } from "../../domain/base/projectFiles.ts"
import { maskSecrets } from "../../domain/base/secrets/mask.ts"
import { VERSION } from "../../domain/base/version.ts"
import { worded } from "../../domain/base/worded.ts"
import { LABELS } from "../../domain/coverage/calibrate/labels.ts"
import { RunTable } from "../../domain/page/RunTable.ts"
import type { LabelKey } from "../../domain/trace/selection.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { type Question, refusal, type Reply } from "../../services/loopback.ts"
import { trialLimit } from "../../services/traces/trialLimit.ts"
import { coverage } from "../coverage/coverage.ts"
import type { MeasureOptions } from "../coverage/measureRuns.ts"
import { settingsForAudit } from "../criteria/auditSettings.ts"
import { scan } from "../scan/scan.ts"
import { openLabels } from "./labelFile.ts"
import { wholeRuns } from "./wholeRuns.ts"

export const DEFAULT_LABELS = "labels.jsonl"

export interface ViewOptions extends Omit<MeasureOptions, "judge" | "audit"> {
  /** Also shows its items. Unless given, `.eval-author/audit.md` if there is one. */
  readonly audit?: string | undefined
  /** The file that labels are added to; `labels.jsonl` unless given. */
  readonly labels?: string | undefined
  readonly by?: ReadonlyArray<LabelKey> | undefined
}

const NOT_HERE = refusal(404, "There is no such thing here.")

/** Scans the runs under the paths, and measures them if there is an audit. `answer` then serves the page's questions. */
export const openView = Effect.fn("view")(function* (options: ViewOptions) {
  const { paths, where, by, judgments, minConfidence, labels: labelFile = DEFAULT_LABELS } = options
  const audit = options.audit ?? ((yield* (yield* Filesystem).stat(DEFAULT_AUDIT)) && DEFAULT_AUDIT)
  if (audit === undefined && judgments?.length)
    return yield* invalidInput("usage", worded`--judgments needs an audit.`, worded`Name it with --audit.`)
  const table = new RunTable(trialLimit("page"))
  const labels = yield* openLabels(labelFile, () => table.checks)
  const detail = { excerpts: true, into: table, labelled: true } as const
  const reading = { paths, where, by, config: options.config, detail }
  const measured = audit === undefined ? undefined : yield* coverage({ ...reading, audit, judgments, minConfidence })
  const { config } = audit === undefined ? options : yield* settingsForAudit(audit, options)
  const scanned = yield* scan({ ...reading, config })
  table.state({ "Measured by": `probative ${VERSION}` })
  const runs = wholeRuns(table)

  /** A run is named by its position among those that were found, so no question can lead to another file. */
  const valueFor = Effect.fnUntraced(function* ({ method, name, query }: Question) {
    const whole = (key: string) => (/^\d+$/.test(query.get(key) ?? "") ? Number(query.get(key)) : -1)
    const at = whole("run")
    const digest = table.located[at]?.run.digest
    if (digest === undefined) return undefined
    switch (`${method} ${name}`) {
      case "GET run":
        return yield* runs.outline(at)
      case "GET steps":
        return yield* runs.texts(at, whole("from"), whole("to"))
      case "GET find":
        return yield* runs.find(at, query.get("words") ?? "")
      case "GET spots":
        return yield* runs.spots(at)
      case "GET labels":
        return yield* labels.on(digest)
      case "POST labels": {
        const [check, given] = [table.checks[whole("check")], query.get("label")]
        const label = given === "" ? null : check && LABELS[check.kind].find((one) => one === given)
        if (check === undefined || label === undefined) return undefined
        yield* labels.add(digest, check, label)
        return yield* labels.on(digest)
      }
      default:
        return undefined
    }
  })
  const answer = (question: Question) =>
    Effect.match(valueFor(question), {
      onSuccess: (value): Reply =>
        value === undefined ? NOT_HERE : { status: 200, type: "application/json", body: JSON.stringify(value) },
      onFailure: (error) =>
        refusal(
          409,
          maskSecrets(("problems" in error ? error.problems : [error.finding]).map(describeFinding).join(" ")),
        ),
    })
  return { scan: scanned, coverage: measured, detail: table.detail(), labelFile, answer }
})
