// Gathers what a page shows beyond a report, while the report's runs go by.
import { Buffer } from "node:buffer"
import * as Effect from "effect/Effect"
import { DEFAULT_AUDIT, SETTINGS_FILE } from "../../domain/base/projectFiles.ts"
import { VERSION } from "../../domain/base/version.ts"
import type { Criteria } from "../../domain/coverage/measure/Criteria.ts"
import { detectorMarks } from "../../domain/page/detectorMarks.ts"
import { itemMarks } from "../../domain/page/itemMarks.ts"
import type { Detail, Passage } from "../../domain/page/model.ts"
import { surroundings, worthShowing } from "../../domain/page/passages.ts"
import { RunTable } from "../../domain/page/RunTable.ts"
import { standingOf } from "../../domain/page/standing.ts"
import { SHOWN } from "../../domain/page/steps.ts"
import { embedded, encodePage } from "../../domain/page/wire.ts"
import type { LoadedSettings } from "../../domain/settings/parseSettings.ts"
import { type LabelKey, maskCondition } from "../../domain/trace/selection.ts"
import { trialLimit } from "../../services/traces/trialLimit.ts"
import { rereader } from "../traces/reread.ts"

/** Asks for a report's `detail`, which its page shows. */
export interface DetailChoice {
  /** Also holds masked text of the worst runs. */
  readonly excerpts: boolean
  /** For a report that is part of another: the whole's table, which gets the runs in place of this report. */
  readonly into?: RunTable
  /** Runs will be labelled, which takes their digests. */
  readonly labelled?: true
}

/** The bytes of trace text in one page. Where rows are many it gives way, so that both stay within `together`. */
const ROOM = { most: 2_000_000, least: 500_000, together: 4_600_000 }

const roomBeside = ({ runs, marks }: RunTable): number => {
  const free = ROOM.together - Buffer.byteLength(encodePage({ runs, marks }))
  return Math.max(ROOM.least, Math.min(ROOM.most, free - (free % 100_000)))
}

const nameOf = (path: string, key = ""): string => `${path}\0${key}`

/** Reads the worst runs a second time, until their passages fill the room. */
const excerptsOf = Effect.fnUntraced(function* (table: RunTable, detail: Detail) {
  const shown = [...worthShowing(detail)]
  const located = shown.map(([run]) => table.located[run]!)
  const byName = new Map(located.map(({ source }, at) => [nameOf(source.path, source.keys?.[0]), shown[at]!]))
  const holding = { characters: 0 }
  const start = (path: string, key?: string) => {
    const entry = byName.get(nameOf(path, key)) ?? byName.get(nameOf(path))
    return surroundings(entry ? table.wanted(...entry) : [], holding)
  }
  const read = yield* (yield* rereader({ needs: SHOWN, start })).inTurn(located)
  const passages: Record<number, Passage | null> = {}
  const room = roomBeside(table)
  let left = room
  for (const [at, [run]] of shown.entries()) {
    const passage = yield* Effect.orElseSucceed(read(at), () => null)
    const size = Buffer.byteLength(embedded(passage)) + String(run).length + 4
    // One vast run is passed over, so that it does not cost all later ones their text.
    if (size > left && left < room / 10) break
    if (size > left) continue
    left -= size
    passages[run] = passage
  }
  const leftOut = shown.filter(([run]) => !(run in passages) && standingOf(table, table.runs[run]!) === "violating")
  return { room, passages, leftOut: leftOut.length }
}, Effect.scoped)

/** Which runs a reading takes. */
interface Reading {
  readonly paths: ReadonlyArray<string>
  readonly where?: ReadonlyArray<string> | undefined
  readonly by?: ReadonlyArray<LabelKey> | undefined
  readonly side?: "before" | "after" | undefined
  readonly failOn?: string | undefined
}

/** `items` and `detectors` each give the function that takes the outcomes of one reading. */
export const gather = ({ excerpts, into }: DetailChoice) => {
  const table = into ?? new RunTable(trialLimit("page"))
  const state = ({ paths, where = [], by = [], side }: Reading, { origin, settings }: LoadedSettings, of: string) => {
    table.by ??= by[0]
    if (Object.keys(settings).length > 0 && origin.file !== SETTINGS_FILE) table.viewWith["config"] = [origin.file]
    table.state(
      {
        [side ? `Inputs ${side}` : "Inputs"]: paths,
        [side ? `--where ${side}` : "--where"]: where.length > 0 ? where.map(maskCondition) : "none: every run counts",
        Settings: Object.keys(settings).length > 0 ? origin.file : "none",
      },
      of,
    )
  }
  return {
    table,
    /** The choice to hand to the reports that this one joins. */
    shared: { excerpts, into: table } satisfies DetailChoice,
    items: (criteria: Criteria & { readonly path: string }, reading: Reading) => {
      state(reading, criteria, "items")
      if (criteria.path !== DEFAULT_AUDIT) table.viewWith["audit"] = [criteria.path]
      table.viewWith["min-confidence"] = [criteria.minConfidence]
      table.state({
        Audit: `${criteria.path} (${criteria.audit.status}), of ${criteria.audit.agent}`,
        "--min-confidence": criteria.minConfidence,
      })
      return itemMarks(table, criteria, excerpts, reading.side)
    },
    detectors: (scanner: Parameters<typeof detectorMarks>[1] & LoadedSettings, reading: Reading) => {
      state(reading, scanner, "detectors")
      return detectorMarks(table, scanner, reading)
    },
    /** Says which folders of judgments are read, and in which one a judge saves its own. */
    judgments: (read: ReadonlyArray<string> = [], saved?: string) => {
      table.state({ Judgments: read })
      table.viewWith["judgments"] = [...new Set([...read, saved])]
    },
    /** What to spread into the report. */
    finish: Effect.gen(function* () {
      if (into) return {}
      table.state({ "Measured by": `probative ${VERSION}` })
      const detail = table.detail()
      return { detail: { ...detail, excerpts: excerpts && (yield* excerptsOf(table, detail)) } }
    }),
  }
}
export type Gathering = ReturnType<typeof gather>
