export type Words = ReadonlyArray<string>

/** Why text that may run commands is not followed, or is followed without certainty. */
export type Unfollowed =
  | "bad_syntax"
  | "too_long"
  | "unresolved_expansion"
  | "piped_script"
  | "written_script"
  | "handed_over"
  | "own_setup"
  | "other_language"

/** One simple command. Its text has the marks of `marks.ts`. */
export interface Command {
  /** Without quotes, and with the variables that are known. The program is a bare name. A bare redirection has none. */
  readonly words: Words
  /** The program's word with its folder, if it has one. */
  readonly path: string | undefined
  /** The words with their expansions as the script has them. */
  readonly written: Words
  /** The words with the options that the run gave the program in other ways, such as a variable, if it gave any. */
  readonly configured: Words | undefined
  /** The `NAME=value` words before the program. */
  readonly assignments: Words
  readonly redirections: ReadonlyArray<{
    readonly descriptor: string
    readonly operator: string
    readonly target: string
  }>
  /** What it reads from a pipe, a here-document or a file. */
  readonly input: string | undefined
  readonly folder: string
  /** The commands that get its output: later in its pipeline, or around the substitution that it stands in. */
  readonly feeds: Array<ReadonlyArray<Command>>
  /** The command that starts it from its own words, as `sudo` does. */
  readonly wrapper: Command | undefined
  /** Its failure fails the whole script. A wrapper, as in `timeout 60 npm test`, hands that on. */
  readonly decidesExit: boolean
  /** It calls a function of the script, whose commands are listed too. */
  readonly isFunction: boolean
  /** It runs over `ssh` or in a container, so its paths are those of another machine. */
  readonly isRemote?: boolean | undefined
  /** Set when it stands in text that may not have run as it is read here. */
  readonly doubt: Unfollowed | undefined
}

/** What was found in a script. */
export interface Found {
  /** In the order in which they would start. */
  readonly commands: Array<Command>
  /** Text that may run more than `commands` has. */
  readonly unfollowed: Array<{
    readonly cause: Unfollowed
    readonly text: string
    /** For code in another language, the folder in which it runs. */
    readonly codeIn?: string | undefined
  }>
}
