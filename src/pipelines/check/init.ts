import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Result from "effect/Result"
import { invalidInput } from "../../domain/base/errors.ts"
import { childPath, echoPath } from "../../domain/base/paths.ts"
import { SETTINGS_FILE, SETTINGS_FILES } from "../../domain/base/projectFiles.ts"
import type { InitReport } from "../../domain/check/report.ts"
import { starterSettings } from "../../domain/check/starter.ts"
import { parseSettings } from "../../domain/settings/parseSettings.ts"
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
  if (existing !== undefined && (yield* Effect.fromResult(parseSettings(existing, file))).settings.check !== undefined)
    return yield* invalidInput("init.exists", "The settings have `check:` already.", "Edit it, or remove it first.", {
      file,
    })
  const found = (...paths: ReadonlyArray<string>) =>
    Effect.filter(paths, (path) => Effect.map(fs.stat(childPath(root, path)), Boolean))
  const starters = yield* Effect.all(Record.map(SECTIONS, ({ starter }) => starter(found, root)))
  const { text, gates } = starterSettings(starters, existing)
  // Lines cannot be added to settings in braces, or to those that have an empty `check:`.
  if (Result.isFailure(parseSettings(text, file))) {
    const repair = "Write the settings with a key on each line, and without an empty `check:`."
    return yield* invalidInput("init.exists", "`check:` cannot be added to the end of these settings.", repair, {
      file,
    })
  }
  const report: InitReport = { schema: "probative.init.v1", file, extended: existing !== undefined, gates }
  yield* fs.write(file, text)
  return report
})
