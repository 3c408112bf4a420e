import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type * as Argument from "effect/cli/Argument"
import * as Flag from "effect/cli/Flag"
import * as Param from "effect/cli/Param"
import * as Primitive from "effect/cli/Primitive"
import { inAnyCase } from "../domain/base/similar.ts"
import { CONFIDENCES } from "../domain/settings/scales.ts"
import { claim, currentLedger } from "../services/outputs/guard.ts"

/** Makes a flag optional: `undefined` when it is not given. */
export const optional = <A>(flag: Flag.Flag<A>): Flag.Flag<A | undefined> =>
  flag.pipe(Flag.optional, Flag.map(Option.getOrUndefined))

/** Shells complete it as a path. Unlike Effect's own paths it is not made absolute, since reports echo what was typed. */
const typedPath = (pathType: Primitive.PathType): Primitive.Primitive<string> =>
  Object.assign(Primitive.Path(pathType), { parse: Primitive.String.parse })

const PATH_TYPES: Readonly<Record<string, Primitive.PathType>> = {
  FILE: "either",
  PATH: "either",
  SCRIPT: "either",
  PROGRAM: "either",
  DIR: "directory",
}

/** An argument that names a file or a folder. */
export const pathArgument = (name: string, description: string): Argument.Argument<string> =>
  Param.makeSingle({ kind: Param.argumentKind, name, primitiveType: typedPath("either") }).pipe(
    Param.withDescription(description),
  )

/** A flag with a text value. `metavar` names the value in the help, and tells whether it is a path. */
export const text = (name: string, metavar: string, description: string): Flag.Flag<string> => {
  const pathType = PATH_TYPES[metavar]
  const primitiveType = pathType ? typedPath(pathType) : Primitive.String
  return Param.makeSingle({ kind: Param.flagKind, name, primitiveType }).pipe(
    Flag.withMetavar(metavar),
    Flag.withDescription(description),
  )
}

/** Whether a path is GitHub's job summary, to which the step may have written already. */
export const isJobSummary = (path: string | undefined): Effect.Effect<boolean> =>
  Effect.map(currentLedger, (ledger) => {
    const summary = process.env.GITHUB_STEP_SUMMARY
    return path && summary ? (ledger?.areSame(path, summary) ?? path === summary) : false
  })

/** A file that the command writes. Naming it here is all that keeps it from replacing an input or another output. */
export const outputFile = (name: string, description: string, opening?: RegExp): Flag.Flag<string | undefined> =>
  optional(text(name, "FILE", description)).pipe(
    Flag.mapEffect((path) =>
      isJobSummary(path).pipe(
        Effect.flatMap((isAddedTo) => claim([{ name: `--${name}`, path, opening, isAddedTo }])),
        Effect.as(path),
      ),
    ),
  )

/** A flag with a text value that may be given any number of times. */
export const repeated = (name: string, metavar: string, description: string): Flag.Flag<ReadonlyArray<string>> =>
  text(name, metavar, description).pipe(Flag.atLeast(0))

/** A flag whose value is one of a few words, in any letter case. */
export const oneOf = <const Word extends string>(
  name: string,
  words: ReadonlyArray<Word>,
  description: string,
): Flag.Flag<Word> => {
  const choice = Primitive.Choice(words.map((word) => [word, word] as const))
  const { parse } = choice
  const primitiveType = Object.assign(choice, { parse: (typed: string) => parse(inAnyCase(typed, words) ?? typed) })
  return Param.makeSingle({ kind: Param.flagKind, name, primitiveType }).pipe(Flag.withDescription(description))
}

/** A flag without a value, off unless given. */
export const toggle = (name: string, description: string): Flag.Flag<boolean> =>
  Flag.Boolean(name).pipe(Flag.withDescription(description), Flag.withDefault(false))

/** A flag with a whole number of at least `least`. */
export const count = (name: string, least: number, description: string): Flag.Flag<number> =>
  Flag.Int(name).pipe(
    Flag.withMetavar("N"),
    Flag.withDescription(description),
    Flag.filter(
      (value) => value >= least,
      () => `a whole number of at least ${least}`,
    ),
  )

/** A flag with a number that need not be whole. */
export const decimal = (name: string, metavar: string, description: string): Flag.Flag<number> =>
  Flag.Finite(name).pipe(Flag.withMetavar(metavar), Flag.withDescription(description))

export const json = toggle("json", "Print one JSON document instead of text")

export const config = optional(text("config", "FILE", "The settings (default: probative.yaml, if there is one)"))

export const minConfidence = optional(oneOf("min-confidence", CONFIDENCES, "Judgments below this decide nothing"))

/** The allowance for what a gate cannot tell. `what` names the things that it counts. */
export const maxUnclearOf = (what: string) =>
  optional(text("max-unclear", "N|PCT%", `Let the gate pass over this many ${what} (default: 0)`))

export const home = optional(text("home", "DIR", "The folder that holds the USER workspace (default: your home)"))

export const release = optional(
  text("release", "VERSION", "The version being released, for the waivers in rp1's manifest"),
)
