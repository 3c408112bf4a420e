// Secrets that only the words around them give away: in a sentence, in another language, or under the bare name `key`.
import { QUOTE } from "./lines.ts"
import { matchAt, type Stretch } from "./spans.ts"
import { secretsAfter, standsIn } from "./values.ts"

const IN_OTHER_LANGUAGES =
  "passwort|kennwort|mot[ _]de[ _]passe|contrase[ñn]a|senha|wachtwoord|has[łl]o|heslo|jelszó|lösenord|passord|adgangskode|salasana|[şs]ifre|kata sandi|mật khẩu|пароль|密[码碼]|口令|パスワード|비밀번호|암호"
const IS = String.raw`(?: (?:is|was|ist|lautet|est|es|é)(?: now| set to)?:? |[是为為は는][:：]? ?)`
/** With nothing between the word and the value: "log in with the password X", and a report's "password found: X". */
const GIVEN = String.raw`pass(?:word|phrase)(?:(?<=\b(?:with|us(?:e|ing)|try|enter) (?:the )?\w{8,10}) (?=${QUOTE}|\x60)|(?:(?: found| generated(?: for \S{1,64})?):|(?<![\w./-]pass(?:word|phrase))) (?=(?:${QUOTE}|\x60)?(?=[^\s\d]{0,64}\d)\d{0,64}[A-Za-z])(?=(?:${QUOTE}|\x60)?[\w!@#$%^&*+]{8}))`
const LABEL = new RegExp(
  String.raw`(?:pass(?:word|phrase|code)|(?<issued>api key|(?:access|api|auth) token))(?: (?:for|of) (?:the )?[\w.@'\x60-]{1,64})?(?:${IS}|(?<aim> (?:(?:was |has been )?(?:changed|reset|set) )?to )| ?： ?)` +
    String.raw`|${GIVEN}|(?:${IN_OTHER_LANGUAGES})(?:${IS}|(?:${QUOTE})?[ \xa0\u202f]{0,4}[:=：](?!=) {0,8})`,
  "gi",
)
const WORD = String.raw`[\w!@#$%^&*+?.~/=-]`
/** One word in quotes, or a bare one without the full stop behind it. */
const VALUE = new RegExp(
  String.raw`(${QUOTE}|[\x60“‘«「])(${WORD}{4,128})(?=\1|[”’»」])|(${WORD}{5,127}[\w!@#$%^&*+=])(?![\w([{À-ɏ]|${WORD}{2})`,
  "y",
)
/** Digits or signs make a word a password, as long as it is not the name of an algorithm, a measure or a place. */
const CHOSEN = /\d|[A-Za-z][!@#$%^&*+]+[A-Za-z]/
const TERM = new RegExp(
  String.raw`^(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|u?int|varchar)-?\d|^\d{1,4}[+-]?[a-z-]*$|-[a-z]+ed$|^\d{4}-\d\d-\d\d|^[./~]|\.[a-z]{2,}|^(?:required|optional|hashed|string|wrong|correct|valid|pass(?:word)?|${IN_OTHER_LANGUAGES})$`,
  "i",
)
const VARIABLE = /^[a-z]+(?:[A-Z][a-z]+)+$|^[a-z]+(?:_[a-z]+)+$/

/** The password in "the password is X", and behind the word for it in other languages. */
export const toldSecrets = (text: string): Iterable<Stretch> =>
  secretsAfter(LABEL, text, ({ groups }, end) => {
    const [, quote = "", quoted, value = quoted] = matchAt(VALUE, text, end) ?? []
    if (value === undefined || standsIn(value) || TERM.test(value) || (groups?.issued && value.length < 16))
      return undefined
    const isLiteral = quote !== "" && !groups?.aim && !groups?.issued && !(quote === "`" && VARIABLE.test(value))
    return isLiteral || CHOSEN.test(value) ? [end + quote.length, end + quote.length + value.length] : undefined
  })

const BARE_KEY = new RegExp(
  String.raw`key(?<=(?:(?<![\w.-])|\\[nt])key)(?:${QUOTE})? ?[:=] {0,8}(?:${QUOTE})?(?=((?:\d{1,10}-)?[\da-f]{24,64})(?![\w/-]|\.\w))`,
  "gi",
)
const OF_A_SERVICE = /https?:|(?<![a-z])(?:url|host|endpoint|api|auth|credentials?|secret)(?![a-z])/i
const OF_AN_ENTRY = /cache|hash|digest|checksum|sha-?\d|md5|etag|bucket|public|\bgpg|fingerprint|idempoten|commit/i
const NEAR = 160

/** Hexadecimal digits under `key`, beside a service's address. Elsewhere they name an entry. */
export const serviceKeys = (text: string): Iterable<Stretch> =>
  secretsAfter(BARE_KEY, text, ({ index, 1: key = "" }, end) => {
    const near = text.slice(Math.max(0, index - NEAR), end + key.length + NEAR)
    return OF_A_SERVICE.test(near) && !OF_AN_ENTRY.test(near) ? [end, end + key.length] : undefined
  })
