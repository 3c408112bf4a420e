/**
 * How sure a name makes it that its value is a secret. `certain`: any literal is. `issued`: any but plain words, since a
 * key or token is generated. `likely`: one that mixes letters with digits or signs. `doubtful`: only one that looks generated.
 */
export type Certainty = "certain" | "issued" | "likely" | "doubtful"

/** Every name of a secret holds one of these, in some letter case. */
export const NAME_PART = "(?:pass|pwd|(?<![a-z])pw(?![a-z])|secret|token|key|auth|sig|cred|pat(?![hct]))"

// These read a name in lower case, with `_` between its words.
const SECRET_WORD =
  /(?<!^no)pass(?:word|wd|phrase)|secret(?:_access)?(?:_?key)?|(?:api|access|private|account|signing|encryption|master|subscription|license)_?key|(?:access|auth|api|refresh|session|bearer|private|bot)_?token|(?:sql|db|redis|smtp|mail|ftp|ldap|proxy|wifi)_?(?:pwd?|pass)|(?:admin|root|user)_(?:pw|pass)|(?:require|store|key|ssh)pass|masterauth/
const AMBIGUOUS_WORD = /(?<![a-z])(?:token|key|pass|pat|pwd?|auth|credentials?|creds)/
const splitAt = (word: RegExp) => new RegExp(`^(.*?)(?:${word.source})(s?)(?![a-z])(.*)`)
const [WITH_SECRET_WORD, WITH_AMBIGUOUS_WORD] = [splitAt(SECRET_WORD), splitAt(AMBIGUOUS_WORD)]

/** People make these up themselves, so plain words may be one. */
const CHOSEN = /pass|pw|secret|master|signing|encryption|private|jwt|hmac/
/** Before `key` or `token`, these make it another kind of thing. */
const OTHER_KIND =
  /(?:^|_)(?:public|pub|gpg|metadata|label|i18n|translation|object|primary|foreign|unique|row|country|city|sort|cache|storage|partition|idempotency|dedupe?|page|[be]os|pad|unk|max|min|num)_$/
/** Before `secret`, these make the value the name of a secret that a cluster holds. */
const HELD_ELSEWHERE = /(?:^|_)(?:existing|pull)_?secrets?$/
/** After the word, these only say which of several secrets it is. */
const VARIANT =
  /^(?:_?\d+|_(?:v\d|prod|production|live|dev|development|stage|staging|test|qa|ci|local|old|new|next|primary|secondary|backup|admin|value|base|base64|b64|hex|raw|plain|confirm|confirmation))*$/
/** After the word, these say that the value tells of a secret and is not one. */
const ABOUT =
  /_(?:file|filename|path|dir|url|uri|endpoint|host|port|name|id|ids|arn|ref|env|var|type|kind|mode|method|provider|format|prefix|suffix|pattern|regex|re|header|field|param|label|placeholder|hint|prompt|error|warning|message|policy|length|len|size|count|limit|budget|usage|min|max|ttl|timeout|age|expiry|expires|expiration|at|ms|seconds|minutes|days|enabled|required|set|version|algorithm|hash|hashing|encoding|strength|rotation|sha256|digest|fingerprint|fp|template|spec|scope|user|username|email|stdin|command|authentication)s?(?![a-z])/

/** A name in lower case, with `_` between its words. */
export const wordsOf = (name: string) =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^A-Za-z\d]+/g, "_")
    .toLowerCase()

const isSure = (certainty: Certainty | undefined) => certainty === "certain" || certainty === "issued"

/** What a name says of its value, wherever the telling word stands in it. `undefined` for an ordinary name. */
export const certaintyOf = (name: string): Certainty | undefined => {
  const words = wordsOf(name)
  if (HELD_ELSEWHERE.test(words)) return undefined
  const isVariable = !/[a-z]/.test(name)
  const secret = WITH_SECRET_WORD.exec(words)
  const [, before = "", plural, after = ""] = secret ?? WITH_AMBIGUOUS_WORD.exec(words) ?? []
  if (plural === undefined) return /^[?&][\w-]*sig(?:nature)?$/i.test(name) ? "doubtful" : undefined
  // A secret's word may come again, as in `SECRET_FILE_PASSWORD` or `PASSWORD_RESET_TOKEN`.
  const later = after === "" ? undefined : certaintyOf(isVariable ? after.toUpperCase() : after)
  const sure = CHOSEN.test(words) ? "certain" : "issued"
  if (isSure(later)) return sure
  if (ABOUT.test(after)) return later
  const isWhole = plural === "" && VARIANT.test(after)
  if (secret) return isWhole || (isVariable && plural === "") ? sure : "likely"
  if (OTHER_KIND.test(before) || words === "key") return undefined
  if (/^(?:(?:[?&]|--?)token|[?&]?(?:pwd?|pass))$/i.test(name)) return "likely"
  if (!isVariable || plural !== "" || (words.startsWith("key_") && !isWhole)) return "doubtful"
  return isWhole && /_(?:KEY|TOKEN|PASS|PAT)(?![A-Z])|^(?:TOKEN|PAT)_/.test(name) ? sure : "likely"
}

/** Whether whatever this name holds is a secret, however short. */
export const namesSecret = (name: string): boolean => isSure(certaintyOf(name.slice(-96)))
