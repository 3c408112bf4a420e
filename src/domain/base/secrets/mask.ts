import { assignedSecrets } from "./assignments.ts"
import { maskBoundSecrets } from "./bindings.ts"
import { maskHeadersAndUrls, maskKnownTokens } from "./formats.ts"
import { generatedTokens } from "./generated.ts"
import { insertedSecrets } from "./inserts.ts"
import { listedSecrets, phraseSecrets } from "./lists.ts"
import { maskPrivateKeys } from "./privateKeys.ts"
import { serviceKeys, toldSecrets } from "./prose.ts"
import { hiddenInAnyReading } from "./readings.ts"
import { maskSpans } from "./spans.ts"
import { maskWrappedQuoted } from "./wrapped.ts"
import { WRAPPINGS } from "./wrappings.ts"

/** A mask shortens the text, which may bring a telling word near the next token. Only a few fit into that distance. */
const maskGenerated = (text: string): string => {
  const masked = maskSpans(text, generatedTokens(text))
  return masked === text ? text : maskGenerated(masked)
}

/** Rules that know where a secret ends come before those that go by its looks. */
const PASSES: ReadonlyArray<(text: string) => string> = [
  maskWrappedQuoted,
  maskPrivateKeys,
  maskHeadersAndUrls,
  (text) => maskSpans(text, insertedSecrets(text)),
  (text) => maskSpans(text, listedSecrets(text)),
  (text) => maskSpans(text, phraseSecrets(text)),
  maskBoundSecrets,
  (text) => maskSpans(text, assignedSecrets(text)),
  maskKnownTokens,
  (text) => maskSpans(text, toldSecrets(text)),
  (text) => maskSpans(text, serviceKeys(text)),
  maskGenerated,
]

const maskPlain = (text: string): string => PASSES.reduce((masked, pass) => pass(masked), text)

/**
 * Replaces keys, tokens and passwords with `[masked]`, in time linear in the text. Masking twice changes nothing more.
 * Mask before shortening a text: half a secret may not be recognised.
 */
export const maskSecrets = (text: string): string => maskSpans(text, hiddenInAnyReading(text, WRAPPINGS, maskPlain))

/** Masks a text as a whole, and keeps its lines where they were: those of a private key are left empty. */
export const maskKeepingLines = (text: string): string => maskSecrets(maskPrivateKeys(text, "keep lines"))
