import type { Finding } from "../base/finding.ts"
import { type Allowance, type Gate, withoutRuns } from "../base/gates.ts"
import { UNDECIDED, unseenStanding, whyUnclear } from "../coverage/gates/GateTally.ts"
import { limitGates } from "../coverage/gates/limitGates.ts"
import { LimitTally, type Standing } from "../coverage/gates/LimitTally.ts"
import { SEVERITIES } from "../settings/chooseDetectors.ts"
import type { Detector } from "../settings/detectors.ts"
import type { Limit } from "../settings/limits.ts"
import type { Unseen } from "../trace/source.ts"
import { detectionIn, type ScanRow } from "./row.ts"

/** The gate of `failOn`, and one for each detector that has a limit of its own. */
export class ScanGates {
  private readonly tally: LimitTally
  private readonly failOn: Finding["severity"] | undefined
  private hasRuns = false

  constructor(
    detectors: ReadonlyArray<Detector>,
    limits: Readonly<Record<string, Limit>>,
    failOn?: Finding["severity"],
  ) {
    const severe = failOn === undefined ? [] : SEVERITIES.slice(0, SEVERITIES.indexOf(failOn) + 1)
    // A detector that is turned off may still be allowed for some tasks, which says nothing.
    const inForce = Object.entries(limits).filter(([name]) => detectors.some(({ id }) => id === name))
    const limited = new Set(inForce.flatMap(([name, { max_violations }]) => (max_violations === undefined ? [] : name)))
    const held = detectors.flatMap(({ id, severity }) => (severe.includes(severity) || limited.has(id) ? id : []))
    this.tally = new LimitTally(held, Object.fromEntries(inForce), [], failOn !== undefined)
    this.failOn = failOn
  }

  /** Whether there is any gate. */
  get isOn(): boolean {
    return this.tally.hasGate
  }

  private standingOf(row: ScanRow): Standing {
    const where = (status: string) => this.tally.names.filter((id) => detectionIn(row, id) === status)
    return {
      broken: where("fired"),
      unknown: where("unclear").map((id) => [id, whyUnclear(id, row.detectors![id]!.doubt ?? "unclear_match")]),
      mark: row.mark,
    }
  }

  /** `unseen` is what the row stands for, if that is no run that was read. */
  add(row: ScanRow, unseen: Unseen | undefined): void {
    this.hasRuns ||= unseen === undefined
    const standing = unseen ? unseenStanding(unseen, this.tally.names) : this.standingOf(row)
    this.tally.add(row, { ...standing, stepOf: row.whole_trial?.path })
  }

  /** A run of which `where` cannot tell whether it belongs counts only where it could do harm. */
  addPossible(row: ScanRow): void {
    const { broken, unknown } = this.standingOf(row)
    const harms = [...broken, ...unknown.map(([id]) => id)].map((id) => [id, UNDECIDED] as const)
    this.tally.addPossible(row, harms)
  }

  gates(maxUnclear: Allowance, blind: ReadonlyMap<string, string>): Array<Gate> {
    const { failOn } = this
    const severity = `severity ${failOn}${failOn === "error" ? "" : " or worse"}`
    const limiting = {
      name: "fail-on",
      verb: "set off",
      subject: `a detector of ${severity}`,
      shared: failOn && { count: 0 },
      maxUnclear,
      blind,
      nothingToCheck: `No detector of ${severity} is on.`,
    }
    return limitGates(this.tally, {}, limiting).map((gate) => (this.hasRuns ? gate : withoutRuns(gate)))
  }
}
