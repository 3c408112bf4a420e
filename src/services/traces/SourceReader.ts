import { basename, dirname, isAbsolute, join, posix } from "node:path"
import { some } from "../../domain/base/counting.ts"
import { echoPath, isInside } from "../../domain/base/paths.ts"
import { byCodePoint } from "../../domain/base/text.ts"
import { type BadLine, scanLines } from "../../domain/syntax/json/lines.ts"
import { scanJson } from "../../domain/syntax/json/scanner.ts"
import { type FileReference, runWriter, type Written } from "../../domain/trace/atif/writer.ts"
import type { Folding, Needs } from "../../domain/trace/fold.ts"
import type { Survey, TraceFormat } from "../../domain/trace/format.ts"
import { atif } from "../../domain/trace/formats/atif.ts"
import type { Recognise } from "../../domain/trace/recognition.ts"
import type { RunFile } from "../../domain/trace/run.ts"
import type { RunLedger } from "../../domain/trace/RunLedger.ts"
import type { LinkedFile, RunSource } from "../../domain/trace/source.ts"
import type { Trajectory } from "../../domain/trace/step.ts"
import type { Disk } from "../disk/Disk.ts"
import { explainFailure } from "./explainFailure.ts"
import type { Neighbours } from "./Neighbours.ts"
import { withTrace } from "./openTrace.ts"
import { withZip } from "./zip.ts"

export const MAX_RUN_FILES = 10_000
const LISTED_BAD_LINES = 20

/** A run on its way through a fold. */
export interface OpenRun<A> {
  readonly ledger: RunLedger
  readonly folding: Folding<A>
}

type Position = Pick<Trajectory, "role" | "file" | "inMainFile" | "parent" | "parentStep">

const reportBadLines = (ledger: RunLedger, file: string, bad: ReadonlyArray<BadLine>, count: number): void => {
  const [first] = bad
  if (first === undefined) return
  const place = { file, line: first.line }
  if (first.torn) {
    const repair = "Wait for its writer to finish, or copy the file again."
    return ledger.missing("trace.torn_line", "The last line is cut off, so calls may be hidden.", repair, place)
  }
  const lines = some(
    bad.map(({ line }) => line),
    bad.length,
    count,
  )
  const message = `${count === 1 ? `Line ${lines} cannot` : `Lines ${lines} cannot`} be read, so calls may be hidden. ${first.fault.message}`
  ledger.missing("trace.bad_line", message, "Repair or remove each such line.", place)
}

/** Reads a source's file, and the files that its runs refer to, and remembers what it looked at. */
export class SourceReader {
  readonly links: Array<LinkedFile> = []
  /** The first line of the source's own file that is not JSON. */
  damage: BadLine | undefined
  /** Whether the files that are read get their digests. */
  hashed = true
  private readonly watched = new Set<string>()
  private readonly disk: Disk
  private readonly source: RunSource
  private readonly recognise: Recognise
  private readonly needs: Needs
  private readonly neighbours: Neighbours | undefined

  /** Without `neighbours`, a format sees no other file. */
  constructor(disk: Disk, source: RunSource, recognise: Recognise, needs: Needs, neighbours?: Neighbours) {
    this.neighbours = neighbours
    this.disk = disk
    this.source = source
    this.recognise = recognise
    this.needs = needs
  }

  /** Reads one file in its format. `open` gives the run that the steps under each key go to. */
  read<A>(position: Position, open: (key: string | undefined) => OpenRun<A>, adapt = (format: TraceFormat) => format) {
    const path = position.file
    const beside = (name: string) => echoPath(join(dirname(path), name))
    const runs: Array<OpenRun<A> & Written & { readonly key: string | undefined }> = []
    const bad: Array<BadLine> = []
    let badCount = 0
    let format = atif
    const file: RunFile = withTrace(this.disk, path, this.hashed, ({ head, bytes, identify }) => {
      format = this.recognise(head) ?? atif
      adapt(format).read({
        path,
        head,
        named: this.source.kind !== "candidate",
        needs: this.needs,
        bytes,
        json: (projection, onElement) => scanJson(bytes, projection, onElement),
        lines: (projection, onRow, opening, isNoise) =>
          scanLines(
            bytes,
            projection,
            onRow,
            ({ bytes: text, ...line }) => {
              if (text !== undefined && isNoise?.(text.toString("latin1"))) return
              if (path === this.source.path) this.damage ??= line
              if (badCount++ < LISTED_BAD_LINES) bad.push(line)
            },
            undefined,
            opening,
          ),
        zip: (use) => withZip(this.disk, path, use),
        list: (folder) => this.list(beside(folder)),
        find: (folder, survey, key) =>
          this.find(beside(folder), survey, key)
            .map((name) => posix.join(folder, name))
            .filter((found) => beside(found) !== beside(basename(path))),
        consult: (other, projection, onRow) => {
          if (this.watch(beside(other), "file")) this.neighbours?.rows(beside(other), projection, onRow)
        },
        run: (key) => {
          const { ledger, folding } = open(key)
          const trajectory = { ...position, jsonPath: "$", id: undefined }
          return runWriter(trajectory, ledger, folding, this.needs, ({ header, references }) => {
            runs.push({ key, ledger, folding, header, references })
            if (position.role === "main" && references.length === 0) folding.rest?.()
          })
        },
      })
      return { path, ...identify() }
    })
    for (const { ledger } of runs) reportBadLines(ledger, path, bad, badCount)
    return { file, runs, format }
  }

  /** Reads the referenced files into a run, depth first, each once. */
  follow(run: OpenRun<unknown>, references: ReadonlyArray<FileReference>): Array<RunFile> {
    const parts: Array<RunFile> = []
    const visited = new Set([this.disk.realPath(this.source.path)])
    const waiting = references.toReversed()
    for (let reference; (reference = waiting.pop()) !== undefined;) {
      const { role, from, step, path } = reference
      const file = echoPath(isAbsolute(path) ? path : join(dirname(from.file), path))
      const dangle = (why: string, repair: string) => {
        const place = { file: from.file, ...(step === undefined ? undefined : { step }) }
        const record = role === "subagent" ? "missingSubagent" : "missing"
        if (role !== "twin") run.ledger[record]("trace.dangling", `The ${role} file ${path} ${why}`, repair, place)
      }
      try {
        const real = /^[a-z][a-z0-9+.-]+:/i.test(path) ? undefined : this.link(file)
        if (real === null) dangle("is missing.", "Put it back, or export the run again.")
        else if (real === undefined) dangle("is outside the input folder.", "Pass a folder that holds both files.")
        else if (visited.size > MAX_RUN_FILES) dangle("is past the limit of 10,000 files a run.", "Split the run.")
        else if (role !== "twin" && visited.size < visited.add(real).size) {
          const part = this.read({ role, file, inMainFile: false, parent: from, parentStep: step }, () => run)
          parts.push(part.file)
          for (const next of part.runs.flatMap((inner) => inner.references).reverse()) waiting.push(next)
        }
      } catch (error) {
        const finding = explainFailure(this.disk, file, error)
        if (finding === undefined) throw error
        // No stamp equals this one, so that a passing fault is not remembered.
        if (finding.id === "file.read") this.links.push({ path: file, real: null, stamp: "unread", boundary: "" })
        const line = finding.place?.line
        dangle(`cannot be read${line === undefined ? "" : ` at line ${line}`}. ${finding.message}`, finding.repair)
      }
    }
    return parts
  }

  private isAllowed(real: string): boolean {
    return isInside(this.source.boundary, real) || isInside(dirname(this.source.real), real)
  }

  private dependOn(path: string, stamp: string | null): void {
    if (this.watched.size < this.watched.add(`${stamp} ${path}`).size)
      this.links.push({ path, real: null, stamp, boundary: this.source.boundary })
  }

  /** Notes that the run depends on a path that is no part of it. Says whether it is there and may be read. */
  watch(path: string, kind: "file" | "directory"): boolean {
    const stat = this.disk.stat(path)
    this.dependOn(path, stat?.stamp ?? null)
    return stat?.kind === kind && this.isAllowed(this.disk.realPath(path))
  }

  private find(folder: string, survey: Survey, key: string): ReadonlyArray<string> {
    if (this.neighbours === undefined || !this.watch(folder, "directory")) return []
    const { byKey, stamps } = this.neighbours.survey(folder, survey)
    for (const [path, stamp] of stamps) this.dependOn(path, stamp)
    return byKey.get(key) ?? []
  }

  /** The names in a folder, on which the run then depends. */
  list(folder: string): Array<string> {
    if (!this.watch(folder, "directory")) return []
    return this.disk
      .list(folder)
      .map(({ name }) => name)
      .sort(byCodePoint)
  }

  /** The file's real path; `null` when it is missing, and `undefined` when it may not be read. */
  private link(path: string): string | null | undefined {
    const stat = this.disk.stat(path)
    const real = stat?.kind === "file" ? this.disk.realPath(path) : null
    const allowed = real === null || this.isAllowed(real)
    this.links.push({ path, real: allowed ? real : null, stamp: stat?.stamp ?? null, boundary: this.source.boundary })
    return allowed ? real : undefined
  }
}
