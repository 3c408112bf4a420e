import type { Finding } from "../../base/finding.ts"
import { Counter } from "../../base/maps.ts"
import { noErrorIn } from "../../base/Summary.ts"
import { worded } from "../../base/worded.ts"
import { isUnseen, type Outcome } from "../../trace/accounting.ts"
import type { LabelKey } from "../../trace/selection.ts"
import { AnalysisTally, Grouping } from "../analysis/AnalysisTally.ts"
import { SnapshotTally } from "../analysis/SnapshotTally.ts"
import { generationFor, summarizeCoverage } from "../audit/referenceReport.ts"
import type { Grounds } from "../gates/coverageGates.ts"
import { GateTally, unseenKeys } from "../gates/GateTally.ts"
import { statementsOf } from "../judge/statements.ts"
import { RuleTally } from "../rules/RuleTally.ts"
import type { Criteria } from "./Criteria.ts"
import { ItemTally } from "./ItemTally.ts"
import type { CoverageReport, ItemReport } from "./report.ts"
import type { RunRow } from "./row.ts"
import { SeenNames } from "./SeenNames.ts"
import { aliasHints, isDeclared, unknownNames, unusedTools } from "./toolFindings.ts"

const POOLED_KEYS = ["job", "agent", "model"] as const

/** The fold from rows to a coverage report. Rows may come in any order, and from any number of machines. */
export class CoverageTally {
  readonly analysis: AnalysisTally
  readonly tasks: SnapshotTally
  readonly grouping: Grouping
  /** Runs and trials in which something could not be read. */
  damaged = 0
  private readonly gates: GateTally
  private readonly criteria: Criteria
  private readonly rules: ReadonlyArray<RuleTally>
  private readonly by: ReadonlyArray<LabelKey>
  private readonly items: ReadonlyArray<ItemTally>
  private readonly calls = new Counter()
  private readonly pooled = { job: new Set<string>(), agent: new Set<string>(), model: new Set<string>() }
  private readonly seen: SeenNames
  private callless = 0
  private readonly definedTools = new Set<string>()
  private someRunIsOwn = false

  /** `hasSharedGate` says that the runs will be held to one limit on violations, besides those of the settings. */
  constructor(criteria: Criteria, by: ReadonlyArray<LabelKey> = [], keep = 1, hasSharedGate = false) {
    this.analysis = new AnalysisTally(criteria, keep)
    this.grouping = new Grouping(criteria, by)
    this.criteria = criteria
    this.rules = criteria.rules.map((rule) => new RuleTally(rule))
    this.by = by
    this.seen = new SeenNames(criteria.settings)
    this.seen.add({ agent: criteria.audit.agent })
    this.tasks = new SnapshotTally(criteria)
    this.gates = new GateTally(criteria, by, hasSharedGate)
    this.items = criteria.audit.items.map((item) => new ItemTally(item))
  }

  add(row: RunRow): void {
    const verdict = this.addOutcomes(row) ? "violating" : row.may_break ? "unclear" : "clean"
    this.gates.add(row, verdict === "violating")
    if (!noErrorIn(row.findings)) this.damaged++
    this.tasks.add(row)
    this.seen.add(row, row.arguments_seen)
    const marks = this.analysis.add(row, verdict)
    this.grouping.add(row, marks)
    row.rules?.forEach((outcome, position) => this.rules[position]?.add(row.path, outcome))
    for (const key of POOLED_KEYS) if (row[key] !== null) this.pooled[key].add(row[key])
    if (!this.addCalls(row)) this.callless++
  }

  /** Adds a run's outcomes for some of the items, and says whether it breaks any. */
  addOutcomes({ path, agent, items }: Pick<RunRow, "path" | "agent" | "items">): boolean {
    const own = agent === this.criteria.audit.agent
    this.someRunIsOwn ||= own
    let violates = false
    for (const tally of this.items) {
      const outcome = items[tally.item.name]
      if (outcome?.status === undefined) continue
      tally.add(path, outcome, own)
      violates ||= outcome.status === "violated"
    }
    return violates
  }

  /** Says whether there were any. */
  addCalls({
    tool_call_counts: counts,
    defined_tools = [],
  }: Pick<RunRow, "tool_call_counts" | "defined_tools">): boolean {
    for (const name of defined_tools) this.definedTools.add(name)
    const tools = Object.keys(counts)
    for (const tool of tools) this.calls.add(tool, counts[tool])
    return tools.length > 0
  }

  /** Adds an input that gives no row. A trial's group is reported, even if no run of it is measured. */
  addUnmeasured(outcome: Outcome<unknown>): void {
    if (outcome.status === "excluded" && outcome.undecided) {
      this.gates.addUndecided(outcome.undecided)
      this.tasks.addUnseen()
    }
    if (!isUnseen(outcome)) return
    this.gates.addUnseen(outcome)
    this.tasks.addUnseen(outcome.labels, outcome.whole_trial)
    if (!noErrorIn(outcome.findings ?? []) && outcome.status !== "unreadable") this.damaged++
    // Labels that are not known would make up a group that is none. A crashed trial has no reward to know.
    const open = unseenKeys(outcome).filter((key) => key !== "reward" || !outcome.labels.has_result)
    if (!this.by.some((key) => open.includes(key))) this.grouping.addUnseen(outcome.labels)
  }

  private unknownNames() {
    return unknownNames(this.criteria, [...this.calls.keys()].sort(), this.seen)
  }

  /** What the gates are held to, once every run has been added. */
  grounds(): Grounds {
    const blind = new Map(this.unknownNames().map(({ item, reason }) => [item, reason]))
    return {
      audit: this.criteria.audit,
      breaches: this.gates.breaches,
      blind,
      unmeasuredIn: (labels) => this.gates.unmeasuredIn(labels),
    }
  }

  private notes(): Array<Finding> {
    const mixed = POOLED_KEYS.filter((key) => this.pooled[key].size > 1 && !this.by.includes(key))
    const pooling: Finding = {
      id: "coverage.pooled",
      severity: "note",
      message: `This report pools ${mixed.map((key) => `${this.pooled[key].size} ${key}s`).join(", ")}: an item counts as covered when any of them covers it.`,
      repair: worded`Use --by ${mixed.at(-1)!} to see them apart, or --where to choose one.`,
    }
    const silence: Finding = {
      id: "coverage.no_calls",
      severity: "note",
      message: `No tool is called in ${this.callless} of the runs.`,
      repair: "They ended before the first call, or their agent writes commands as plain text.",
    }
    return [...(mixed.length > 0 ? [pooling] : []), ...(this.callless > 0 ? [silence] : [])]
  }

  finish(): Omit<CoverageReport, "schema" | "audit" | "traces" | "gates" | "passed" | "analysis" | "snapshot"> {
    const { criteria, pooled } = this
    const { audit } = criteria
    const total = this.analysis.total()
    const declared = isDeclared(criteria)
    const undeclared = this.calls.ranked().filter(([tool]) => !declared(tool))
    const covered = new Set(this.items.filter(({ covering }) => covering.count > 0).map(({ item }) => item.name))
    return {
      pooled: { job: pooled.job.size, agent: pooled.agent.size, model: pooled.model.size },
      tool_call_counts: this.calls.toRecord(),
      undeclared_tools: Object.fromEntries(undeclared),
      ...summarizeCoverage(audit, covered),
      violating_run_count: total.violating_run_count,
      unclear_run_count: total.unclear_run_count,
      items: this.items.map((tally): ItemReport => ({
        ...tally.report((tool) =>
          (Object.hasOwn(criteria.settings.tools ?? {}, tool) ? this.definedTools : this.calls).has(tool),
        ),
        ...(criteria.hasJudge && { statements: statementsOf(criteria, tally.item) }),
        ...(tally.covering.count > 0 ? undefined : { needs: generationFor(audit, tally.item) }),
      })),
      not_checked: ["failure_case", "capability"].flatMap((wanted) =>
        audit.items.flatMap(({ kind, name }) =>
          kind === wanted && !this.gates.breaches.names.includes(name) ? name : [],
        ),
      ),
      allowed: this.gates.breaches.allowed(),
      rules: this.rules.map((tally) => tally.report()),
      groups: this.grouping.report(),
      findings: [
        ...this.items.flatMap((tally) => tally.weakCover(this.someRunIsOwn)),
        // Several items may depend on one definition.
        ...new Map(this.unknownNames().map(({ finding }) => [JSON.stringify(finding), finding])).values(),
        ...unusedTools(criteria),
        ...aliasHints(
          criteria,
          undeclared.map(([tool]) => tool),
        ),
        ...this.notes(),
      ],
    }
  }
}
