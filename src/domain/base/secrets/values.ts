import { type Certainty, wordsOf } from "./names.ts"
import { MASK, matchAt, type Stretch } from "./spans.ts"

/** A quote, perhaps behind the mark of a raw, wide or byte string: `b"`, `r'`, `@"`. */
const OPENING_QUOTE =
  /(?:(?:[bru]|[br]{2}|[BRL@])(?=\\{0,3}["']\w))?((?:"""|''')(?=\S{1,128}(?:"""|'''))|''(?=\w[^\s']{0,128}'')|\\{0,3}["'`])/y
/** What ends a value without quotes. The group holds what starts the next field, in a text without spaces. */
const BARE_END = /[\s"'`\\]|$|([&;,][\w-]{1,40}=|,\w{1,40}:|&&|<\/|\}@[\w.-]{1,64}[:/])/g
const CLOSERS = /[,;)}\]]{1,8}$|\):$/

const STAND_IN =
  /^(?:\$[{(]|\$[A-Za-z_]+$|\$[A-Z_][A-Z\d_]*$|\{(?:file|env):|!(?:op read|security find-)|\$\d$|\{\{|\{[\w.]*\}$|<.*>$|%[sqv]$|%\(|%\w+%$|[\W_]*$|(?:true|false|null|none|nil|undefined|yes|no|on|off|[01]|(?:un)?set|missing|incorrect|invalid|expired|accepted|rejected|disabled|enabled|v\d(?:\.\d{1,3}){0,2}|empty|flag|days|hours|minutes|seconds)\W*$)|^\[?redacted(?:\]|\/g?)?$|^\[removed\]?$/i
/** What announces that the reader is to put in a value of their own. */
const PLACEHOLDER =
  /^(?:[a-z]+[_-]){0,2}your(?:[_ -]|pass|key|token|secret)[a-z_ -]*$|^replace[_-]?(?:me|with)[a-z_-]*$|^(?:[a-z]+[_-])*placeholder$|^[a-z]{1,6}\d?[_:]$|^[a-z_-]+[_-]here$|^(?:0x|[a-z_-]{0,12})(?:\.{3}|…|x{3,}|\*{3,})$/i
/** The name of a variable that holds the secret: `{"api_key": "OPENAI_API_KEY"}`. */
const VARIABLE =
  /^(?:[A-Z]+(?:\d[A-Z]+)?_)+(?:KEY|TOKEN|SECRET|PASSWORD|PASS)>?$|^(?:KEY|TOKEN|token|PATH|FILE)$|^--?[a-z]{1,16} \$[A-Z_]+$|^\$(?:[A-Z]*(?:HOME|DIR)\/|[A-Z]+_[A-Z_]+[/@])/
/** The file that holds the secret: `~/.ssh/id_ed25519`. */
const HOME_FILE = /^~\/\.?[a-z][\w-]*[./][\w./-]+$/
/** A secret's kind, as a variable, a column, a query's parameter or a URN spells it. */
const KIND = /^:?(?:access|refresh|id|auth|api)[_-]?(?:[tT]oken|[kK]ey)$|^urn:(?:[a-z_-]+:)+[a-z_-]+$/
/** Words about a secret, as a form has them. */
const CAPTION =
  /^(?=[A-Z][A-Za-z]* )(?=.*\b(?:[pP]assword|PASSWORD|(?:API|[sS]ecret|[pP]rivate) [kK]ey)s?\b)(?:[A-Za-z ',]{8,}[.?!:]?|(?:[A-Za-z',.]+ ){5}(?:[A-Za-z ',.!?-]|(?<= )\d{1,2}(?= ))+)$/
/** What a writer puts in a value's place: a remark in brackets, a statement, or the prefix of a store's entries. */
const REMARK = /^\(\w+(?: [a-z]+)+\)$|^(?:const|let|var) \w+ = |^[a-z\d]+(?:_[a-z]+)+:$/
/** A pattern that searches for a secret, or the end of one: `grep "PASSWORD=[a-z]+"`, `sed 's/password=//p'`. */
const SEARCH = /\[(?:a-z|A-Z|0-9){1,3}\][*+{]|\.\{\d{1,3}(?:,\d{0,3})?\}|^\w{0,4}\.\*\w{0,4}$|^\/\/[gp]$/
/** A type for bytes or secrets, as declarations and tables of fields have it. */
const TYPE = /^(?:(?:Big)?(?:Uint|Int)\d{1,2}Array|ArrayBuffer|Buffer|Secret(?:Str|String|Bytes)|CryptoKey|Zeroizing)$/

/** Whether a value only stands for a secret, wherever it is found. */
export const standsIn = (value: string): boolean =>
  [STAND_IN, PLACEHOLDER, VARIABLE, HOME_FILE, KIND, REMARK, SEARCH, TYPE].some((kind) => kind.test(value))

/**
 * A password may read like a caption, so a caption has to spell out its name: it adds no word to it
 * (`"confirmPassword": "Confirm Password"`), or is a sentence around it (`"forgotPassword": "Forgot your password?"`).
 */
const spellsOut = (name: string, value: string): boolean => {
  const split = (text: string): ReadonlyArray<string> => wordsOf(text).match(/[a-z]+/g) ?? []
  const [named, said] = [split(name), split(value)]
  if (named.length < 2 || !/[a-z]/.test(name)) return false
  return (
    said.every((word) => named.includes(word)) || (/[.?:]$/.test(value) && named.every((word) => said.includes(word)))
  )
}

const WORD = /^(?=.*[aeiouyAEIOU])(?!.*[^aeiouy]{6})[A-Z]?[a-z]{1,15}$/
/** The words of a phrase or a name in camel case, without a leading abbreviation: `KMSKeyId` has `Key` and `Id`. */
const wordsIn = (value: string) => value.replace(/^[A-Z]{2,4}(?=[A-Z][a-z]{2})/, "").split(/ |(?=[A-Z])/)

/** Words that make a path or a setting's name: `exports/job-1.md`, `filters.date.last_15_days`. */
const LOCATION = /^(?=.*\/.*[./]|.*\..*\.)(?:(?:[a-z]{1,16}\d{0,5}|\d{1,4})[_./-])+[a-z]{1,16}\d{0,2}$/

/** A product's name with a digit in it, alone or in a name of code: `Web3Auth`, `IOAuth2ClientOptions`. */
const PRODUCT = /^[A-Z]{1,3}[a-z]{2,12}\d(?:[A-Z][a-z]{3,12})+$|^[A-Z]{2,12}\d[A-Z]{0,12}(?:[_.][A-Z]{2,12}){2,}$/
/** A coloured value is judged once the text has lost its colours. */
const COLOURED = /^\x1b\[[\d;]{0,32}m/

/** Chinese and Japanese set no spaces around the names in a phrase: `Codexエージェント用APIキー`. */
const UNSPACED_PHRASE = /^(?=.*[\u3040-\u9fff])(?:[A-Z][A-Za-z]{0,15}(?![A-Za-z])|[\u3000-\u9fff（）])+$/

const isPhrase = (value: string) => UNSPACED_PHRASE.test(value) || wordsIn(value).every((word) => WORD.test(word))

const LOOKS: Record<Certainty, Pick<RegExp, "test">> = {
  certain: /^/,
  // Words have vowels, and few consonants in a row.
  issued: { test: (value) => value.length > 48 || !isPhrase(value) },
  likely: /^(?=.*[a-z])(?=.*[\d!@#%^&*+])(?![./~]|[a-z]:[\\/]|\w+:\/\/)\S{6,}$/i,
  doubtful:
    /^(?=.*\d)(?=.*[a-z])(?![/.~]|%s|.*aws4_request|.*\.(?:jsonl?|csv|parquet|txt|ya?ml|png|jpe?g|pdf|zip|gz)$)(?!(?:[a-z]+\d{0,2}[_./-])+(?:[a-z]+\d{0,2}|\d+)$)[\w+/=.%~-]{16,}$/i,
}

/** Only this much of a value decides whether it is a secret, which keeps the work linear. */
const SAMPLE = 128

/** An escape in a string: a backslash, or a doubled quote as in SQL and YAML. JSON doubles the backslash before a `'`. */
const ESCAPE = /\\\\'(?=\w)|''(?=\w)|\\./sy

/** Where a quoted value ends: at its quote, or with the line if it was cut off. */
const quotedEnd = (text: string, from: number, quote: string): number => {
  let at = from
  while (at < text.length && text[at] !== "\n") {
    const escape = text[at] === "\\" || (quote === "'" && text[at] === "'") ? matchAt(ESCAPE, text, at) : null
    if (text.startsWith(quote, at) && (escape === null || quote !== "'")) break
    at += escape?.[0].length ?? 1
  }
  return at
}

/** Google's passwords for apps have four groups of letters, and lose their quotes in `.env` and lists of processes. */
const GROUPED = /^[a-z]{4}(?: [a-z]{4}){3}(?![\w-]| \w)/

const bareEnd = (text: string, from: number): number => {
  const { index, 1: next } = matchAt(BARE_END, text, from)!
  return next === undefined ? from + text.slice(from, index).replace(CLOSERS, "").length : index
}

/**
 * The value that starts at a position, if it is a secret: references and placeholders are not. `isLiteral` decides for a
 * value without quotes, and is also given the text that follows it.
 */
export const secretAt = (
  text: string,
  at: number,
  certainty: Certainty,
  isLiteral: (value: string, rest: string) => boolean,
  name = "",
): Stretch | undefined => {
  const [opening = "", quote = ""] = matchAt(OPENING_QUOTE, text, at) ?? []
  const start = at + opening.length
  const endIn = (within: string, from: number) =>
    quote === "" ? bareEnd(within, from) : quotedEnd(within, from, quote)
  const sample = text.slice(start, start + SAMPLE)
  const value = sample.slice(0, endIn(sample, 0))
  if (sample.startsWith(MASK) || standsIn(value)) return undefined
  if (CAPTION.test(value) && (certainty !== "certain" || spellsOut(name, value))) return undefined
  if (!LOOKS[certainty].test(value) || (certainty !== "certain" && LOCATION.test(value))) return undefined
  if ((certainty === "likely" || certainty === "doubtful") && (PRODUCT.test(value) || COLOURED.test(value)))
    return undefined
  // In `input("Password: ")` the quote closes a string.
  if (quote === "" ? !isLiteral(value, sample.slice(value.length)) : /^[`.]?[\s),;]|^\+\w+[,)+]/.test(value))
    return undefined
  const grouped = quote === "" ? GROUPED.exec(sample) : null
  return [start, grouped ? start + grouped[0].length : endIn(text, start)]
}

const LONG_WORD = /(?:\\?["'])?[A-Za-z]{6,48}(?![\w.([/-])/y

/** What is given to a key's environment variable at a position is the key, even when it reads like words. */
export const certaintyAsVariable = (name: string, certainty: Certainty, text: string, at: number): Certainty =>
  certainty === "issued" && /^[A-Z\d_]+$/.test(name) && matchAt(LONG_WORD, text, at) ? "certain" : certainty

/** Calls `secretAfter` for each match of a global pattern, and goes on behind each secret that it finds. */
export function* secretsAfter(
  pattern: RegExp,
  text: string,
  secretAfter: (found: RegExpExecArray, end: number) => Stretch | undefined,
): Generator<Stretch> {
  for (let at = 0, found; (found = matchAt(pattern, text, at)) !== null;) {
    at = found.index + found[0].length
    const span = secretAfter(found, at)
    if (span === undefined) continue
    at = span[1]
    yield span
  }
}

/** Whether a bare word may be a value, and is no option, redirection or call. */
export const isArgument = (value: string) => !/^(?:[-<>|[(]|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+\()/.test(value)
