import { join } from "node:path"
import * as Effect from "effect/Effect"
import { loadModule, type PipelineError } from "../../domain/base/errors.ts"
import { echoPath } from "../../domain/base/paths.ts"
import { SETTINGS_FILE, SETTINGS_FILES } from "../../domain/base/projectFiles.ts"
import type { LoadedSettings } from "../../domain/settings/parseSettings.ts"
import { Filesystem } from "../../services/Filesystem.ts"

export interface SettingsChoice {
  /** The settings file. Unless given, probative.yaml in the working folder if there is one; `false` for none. */
  readonly config?: string | false | undefined
}

/**
 * The settings file in a folder, if it has one. It is found by its name in any letter case, and also as a link that
 * leads nowhere, so that a checkout on another machine never loses its limits in silence.
 */
export const findSettings = Effect.fnUntraced(function* (folder: string) {
  const fs = yield* Filesystem
  for (const name of SETTINGS_FILES.map((one) => join(folder, one))) if (yield* fs.stat(name)) return name
  const entries = yield* Effect.orElseSucceed(fs.list(folder), () => [])
  const found = entries.find(({ name }) => SETTINGS_FILES.includes(name.toLowerCase()))
  return found && join(folder, found.name)
})

/** Reads and checks the settings, by default those in `folder`. Without a file they are empty. */
export const loadSettings = Effect.fn("loadSettings")(function* (
  { config }: SettingsChoice = {},
  folder = ".",
): Effect.fn.Return<LoadedSettings, PipelineError, Filesystem> {
  const fs = yield* Filesystem
  const file = config ?? (yield* findSettings(folder))
  if (file === undefined || file === false) return { settings: {}, origin: { file: SETTINGS_FILE } }
  const { parseSettings } = yield* loadModule(() => import("../../domain/settings/parseSettings.ts"))
  return yield* Effect.fromResult(parseSettings(yield* fs.readText(echoPath(file)), echoPath(file)))
})
