import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Result from "effect/Result"
import { invalidInput } from "../../domain/base/errors.ts"
import { childPath, echoPath } from "../../domain/base/paths.ts"
import { SETTINGS_FILE, SETTINGS_FILES } from "../../domain/base/projectFiles.ts"
import type { InitReport } from "../../domain/check/report.ts"
import { starterSettings } from "../../domain/check/starter.ts"
import { parseSettings } from "../../domain/settings/parseSettings.ts"
import { asOpenBlock } from "../../domain/syntax/documents/writeYaml.ts"
import { Filesystem } from "../../services/Filesystem.ts"
import { SECTIONS } from "./sections/index.ts"

export interface InitSettingsOptions {
  /** The repository's folder; the working folder unless given. */
  readonly root?: string | undefined
}

/** Writes a commented probative.yaml that turns on the gates whose inputs are there. Settings without `check:` gain it. */
export const initSettings = Effect.fn("initSettings")(function* (options: InitSettingsOptions = {}) {
  const fs = yield* Filesystem
  const root = echoPath(options.root ?? ".")
  const taken = (yield* fs.list(root)).find(({ name }) => SETTINGS_FILES.includes(name.toLowerCase()))
  const file = childPath(root, taken?.name ?? SETTINGS_FILE)
  const existing = taken && (yield* fs.readText(file))
  const hasCheck = invalidInput("init.exists", "The settings have `check:` already.", "Edit it, or remove it first.", {
    file,
  })
  if (existing !== undefined && (yield* Effect.fromResult(parseSettings(existing, file))).settings.check !== undefined)
    return yield* hasCheck
  const found = (...paths: ReadonlyArray<string>) =>
    Effect.filter(paths, (path) => Effect.map(fs.stat(childPath(root, path)), Boolean))
  const starters = yield* Effect.all(Record.map(SECTIONS, ({ starter }) => starter(found, root)))
  const { text, gates } = starterSettings(starters, existing && asOpenBlock(existing))
  // Only an empty `check:` stands in the way.
  if (Result.isFailure(parseSettings(text, file))) return yield* hasCheck
  const report: InitReport = { schema: "probative.init.v1", file, extended: existing !== undefined, gates }
  yield* fs.write(file, text)
  return report
})
