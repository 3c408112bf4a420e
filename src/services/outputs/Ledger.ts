import { sep } from "node:path"
import { type InvalidInput, invalidInput } from "../../domain/base/errors.ts"
import { explainTrouble, quietly } from "../../domain/base/fileTrouble.ts"
import { type KeptKind, keptKindAt, opensAsReport, reservedKindAt } from "../../domain/base/keptFiles.ts"
import { OPENING_BYTES } from "../../domain/base/ownReports.ts"
import { DEFAULT_AUDIT, SETTINGS_FILE } from "../../domain/base/projectFiles.ts"
import { worded } from "../../domain/base/worded.ts"
import { descriptorOf, type Disk } from "../disk/Disk.ts"
import { placeOf } from "../disk/places.ts"
import { readOpening } from "../disk/wholeFiles.ts"

/** The id of the finding that refuses an output. */
export const OUTPUT_REFUSED = "output.refused"

/** What the user writes by hand. No report replaces these, even for a command that does not read them. */
const PROJECT_FILES = [DEFAULT_AUDIT, "ETHOS.md", SETTINGS_FILE]

/** A file or folder that is to be written. */
export interface Output {
  /** What the user knows it by, such as `--rows`. */
  readonly name: string
  /** `undefined` when it was not asked for. */
  readonly path: string | undefined
  /** How an earlier report of this kind opens. */
  readonly opening?: RegExp | undefined
  /** For a folder: how the names start that are written into it. */
  readonly prefix?: string
  /** It is always probative's own, so it may be read as well. */
  readonly losesNothing?: boolean
  /** It is no report, but a file of a kind that is kept from reports. */
  readonly writes?: KeptKind
  /** It is only added to, so it may lie among files that are listed and not read. */
  readonly isAddedTo?: boolean
}

/** In place of an output's name: the file was only listed. */
export const LISTED = "listed"

interface Claim extends Output {
  readonly path: string
  readonly real: string
  /** Whether it would replace a file that may be an input. */
  readonly isRisky: boolean
}

const isStream = (path: string): boolean => descriptorOf(path) !== undefined

const holds = (folder: Claim, { real }: Claim): boolean =>
  folder.prefix !== undefined && real.startsWith(folder.real + sep + folder.prefix)

/**
 * What one command reads and is to write. When the two meet, in either order, the method throws an `InvalidInput`, and
 * so does every later write, in case some reader took the first for a bad file and went on.
 */
export class Ledger {
  refusal: InvalidInput | undefined
  /** The real paths of outputs that hold an earlier report. */
  readonly earlierReports: Array<string> = []
  readonly disk: Disk
  /** By the identity of their files. */
  private readonly claims = new Map<string, Claim>()
  private readonly folders: Array<Claim> = []
  private readonly riskyPaths: Array<string> = []
  private readonly riskySizes = new Set<number>()
  /** Each path that was read, by the output for whose update it was read, if any. */
  private readonly reads = new Map<string | undefined, Set<string>>()

  constructor(disk: Disk) {
    this.disk = disk
  }

  /** Whether an output would replace a file that may be an input. Until then, reads cost no system call. */
  get isWary(): boolean {
    return this.riskySizes.size > 0
  }

  /** Takes outputs on. One that is claimed again under its name counts once. */
  claim(outputs: ReadonlyArray<Output>): void {
    for (const { path, ...output } of outputs) if (path) this.add(path, output)
    if (!this.isWary) return
    for (const [updated, paths] of this.reads) for (const path of paths) this.check(path, updated)
  }

  /** Notes an input, for the outputs that are claimed so far and for later ones. */
  read(path: string, updated?: string): void {
    this.reads.set(updated, (this.reads.get(updated) ?? new Set<string>()).add(path))
    this.check(path, updated)
  }

  /** As `read`, but remembers nothing: for inputs that come in millions. */
  check(path: string, updated?: string): void {
    const claim = this.replacing(path)
    if (claim === undefined || claim.name === updated || (claim.isAddedTo && updated === LISTED)) return
    const spelling = this.disk.resolve(claim.path) === this.disk.resolve(path) ? "" : `, which is read as ${path}`
    this.refuse(claim, `${worded([claim.name])} would replace an input${spelling}.`)
  }

  /** The output that would replace this file. A known `size` spares most files the look. */
  replacing(path: string, size?: number): Claim | undefined {
    if (!this.isWary || (size !== undefined && !this.riskySizes.has(size))) return undefined
    const claim = this.claims.get(quietly(() => this.identityOf(path)) ?? "")
    return claim?.isRisky ? claim : undefined
  }

  /** Whether an output would replace a file of this name, in any folder. It costs no system call. */
  replacesNamed(name: string): boolean {
    return this.riskyPaths.some((real) => real.endsWith(sep + name))
  }

  /** The real paths of the files under a real folder that outputs would replace. */
  replacedUnder(folder: string): Array<string> {
    return this.riskyPaths.filter((real) => real.startsWith(folder + sep))
  }

  /** Some inputs were never reached, so any file with content that is not an earlier report may be one of them. */
  missInputs(why: string): void {
    for (const claim of this.claims.values()) {
      if (!claim.isRisky || claim.isAddedTo || claim.opening === undefined || isStream(claim.path)) continue
      if (this.openingOf(claim.real) === "") continue
      this.refuse(
        claim,
        `${worded([claim.name])} would replace a file that is no earlier report, and may be an input: ${why}`,
      )
    }
  }

  /** Refuses an output that would replace what `kindOf` says is kept. */
  spare(kindOf: (real: string) => KeptKind | undefined, outputs?: ReadonlyArray<Output>): void {
    const paths = outputs && new Set(outputs.map(({ path }) => path))
    for (const claim of this.claims.values())
      if (claim.isRisky && !claim.isAddedTo && paths?.has(claim.path) !== false)
        this.spareKind(claim, kindOf(claim.real))
  }

  /** Refuses an output, even a new one, that `kindOf` says would later be read as something else. */
  reserve(kindOf: (real: string) => KeptKind | undefined, claims: Iterable<Claim> = this.claims.values()): void {
    for (const claim of claims) {
      const kind = claim.losesNothing ? undefined : kindOf(claim.real)
      if (kind !== undefined && kind !== claim.writes)
        this.refuse(claim, `${worded([claim.name])} would ${claim.isRisky ? "replace" : "be read as"} ${kind}.`)
    }
  }

  /** Whether two paths lead to one file, which need not exist yet. */
  areSame(one: string, other: string): boolean {
    return placeOf(this.disk, one) === placeOf(this.disk, other)
  }

  beforeWrite(): void {
    if (this.refusal) throw this.refusal
  }

  private add(path: string, output: Omit<Output, "path">): void {
    // `new/../file` names nothing yet, but is `file` once its folder has been made.
    const real = placeOf(this.disk, path)
    const stat = quietly(() => this.disk.stat(path) ?? this.disk.stat(real))
    if (!output.isAddedTo && stat?.kind !== "directory" && !isStream(path) && quietly(() => this.disk.isLink?.(path))) {
      const { cause, repair } = explainTrouble("LINK")
      this.refuse({ ...output, path }, `Cannot write it: ${cause}.`, repair)
    }
    // Nothing is replaced in a pipe or a device, so outputs may share one.
    if (stat?.kind === "other") return
    const identity = quietly(() => this.identityOf(real)) ?? real
    const isReplaced = stat?.kind === "file" && !output.isAddedTo && !isStream(path)
    if (isReplaced && quietly(() => this.identityOf("/dev/stdout")) === identity)
      this.refuse({ ...output, path }, `${worded([output.name])} and stdout would both write here.`)
    const rival = this.claims.get(identity)
    if (rival !== undefined && (rival.name === output.name || (isStream(path) && isStream(rival.path)))) return
    const isReport = stat?.kind === "file" && output.opening?.test(this.openingOf(real))
    const claim = { ...output, path, real, isRisky: stat?.kind === "file" && !isReport && !output.losesNothing }
    const other = rival ?? this.overlapping(claim)
    if (other) {
      const movable = claim.losesNothing ? other : claim
      this.refuse(movable, `${worded([other.name])} and ${worded([claim.name])} would both write here.`)
    }
    this.claims.set(identity, claim)
    if (claim.prefix !== undefined) this.folders.push(claim)
    if (isReport) this.earlierReports.push(real)
    this.reserve(reservedKindAt, [claim])
    if (!claim.isRisky) return
    const isProjectFile = PROJECT_FILES.some((file) => quietly(() => this.identityOf(file)) === identity)
    this.spareKind(claim, isProjectFile ? "an input of this project" : keptKindAt(real))
    this.riskyPaths.push(real)
    this.riskySizes.add(stat!.size)
  }

  private spareKind(claim: Claim, kind: KeptKind | undefined): void {
    if (kind === undefined || kind === claim.writes || opensAsReport(this.openingOf(claim.real))) return
    this.refuse(claim, `${worded([claim.name])} would replace ${kind}.`)
  }

  /** An output that lies among the files of a folder's, or the other way round. */
  private overlapping(claim: Claim): Claim | undefined {
    const others = claim.prefix === undefined ? this.folders : [...this.claims.values()]
    return others.find((other) => holds(other, claim) || holds(claim, other))
  }

  private refuse(
    { path, name }: Pick<Claim, "path" | "name">,
    message: string,
    repair = `Choose another place for ${worded([name])}.`,
  ): never {
    this.refusal ??= invalidInput(OUTPUT_REFUSED, message, repair, { file: path })
    throw this.refusal
  }

  private identityOf(path: string): string {
    return this.disk.identity?.(path) ?? this.disk.realPath(path)
  }

  private openingOf(path: string): string {
    return quietly(() => readOpening(this.disk, path, OPENING_BYTES)) ?? ""
  }
}
