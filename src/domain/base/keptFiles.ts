// What cannot be made again, or only at a price. No report replaces it, even for a command that does not read it.

/** An output that writes files of one of these kinds says so, and may then replace them. */
export type KeptKind =
  | "an input of this project"
  | "probative's own state"
  | "an agent's instructions or settings"
  | "git's own state"
  | "a judgment"
  | "a session's log or record"
  | "an attestation"
  | "a file of a suite"
  | "an ATIF trace"
  | "a trace"

type Places = ReadonlyArray<readonly [RegExp, KeptKind]>

/** Whatever lies here is read as one of its kind, so a new report does harm too. */
const RESERVED: Places = [
  [/\/\.probative\/judgments\/.*\.json$/, "a judgment"],
  [/\/\.github\/hooks\/\.runtime\/(?:records|sessions)\//, "a session's log or record"],
  [/\/evals\/attestation(?:s\/|\.json$)/, "an attestation"],
]

/** These places are known under any root, and the journal's in a state folder of any name. */
const PLACES: Places = [
  ...RESERVED,
  [/\/journal-v\d+\/|\/\.probative\/results\//, "probative's own state"],
  [/\/\.probative\/judgments\//, "a judgment"],
  [/\/\.github\/hooks\/\.runtime\/[^/]+\//, "a session's log or record"],
  [/\/evals\/suites\//, "a file of a suite"],
  [/\/(?:\.eval-author\/audit\.md|ETHOS\.md|probative\.yaml)$/, "an input of this project"],
  [
    /\/(?:(?:AGENTS|CLAUDE|SKILL)\.md|\.claude\/(?:settings(?:\.local)?\.json|(?:agents|commands)\/.*\.md)|(?:\.github\/hooks\/probative|hooks\/hooks)\.json)$/,
    "an agent's instructions or settings",
  ],
  [/\/\.git\/(?:(?:config|HEAD|index|packed-refs)$|(?:objects|refs)\/)/, "git's own state"],
]

const kindAmong =
  (places: Places) =>
  (real: string): KeptKind | undefined =>
    places.find(([place]) => place.test(real.replaceAll("\\", "/")))?.[1]

/** What a file is by its real path alone. */
export const keptKindAt = kindAmong(PLACES)

/** What any file at a real path would be read as. */
export const reservedKindAt = kindAmong(RESERVED)

/** Whether a file opens as a JSON report of any command, such as a baseline or a shard's result. */
export const opensAsReport = (opening: string): boolean =>
  /^\{\s*"schema": ?"probative\.(?!attestation|waiver)/.test(opening)
