// Where a project's own files lie, unless the user names others.

/** The audit that commands read without `--audit`. */
export const DEFAULT_AUDIT = ".eval-author/audit.md"

/** The settings that commands read without `--config`. */
export const SETTINGS_FILE = "probative.yaml"
export const SETTINGS_FILES = [SETTINGS_FILE, "probative.yml"]
