import { GAP } from "./lines.ts"
import { type Certainty, certaintyOf, NAME_PART, wordsOf } from "./names.ts"
import { matchAt, type Stretch } from "./spans.ts"
import { certaintyAsVariable, secretAt, secretsAfter } from "./values.ts"

/** The end of a name that may hold a secret, and what joins it to its value. Quotes may be JSON-escaped. */
const ASSIGNMENT = new RegExp(
  String.raw`(${NAME_PART}(?:[\w-]|\.(?=\w)){0,40})(?![\w-])(?:\\{0,3}["']\]?)?([ \t]{0,24}(?:[:?]=|=>|:[ \t]?(?:&|'static )?str(?:ing)?[ \t]?=|:-(?<=\$\{\w{1,64}:-)|[:=](?![:=]))[ \t]{0,24})`,
  "gi",
)
const NAME_BEFORE = /(?<=(?:\\[nrt])?([?&]?(?:(?<!\\)[\w.-]){0,48}))/y
const LINE_END = /^[ \t]{0,24}(?:$|[\r\n#"']|\\)/

const CODE =
  /^(?:[A-Za-z_][\w.?:]*!?[([<]|!{0,2}[A-Za-z_]+(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*)+!?(?:$|[,)}])|\w+(?:Error|Exception):|[([{<]|[&*][A-Za-z_.]+$|&[a-z_]+::[A-Za-z]|[a-z]+(?:Key|Token)!$)/
/** Minified code has no space to end a value: a short name or a constant runs on into keywords, a spread or a member. */
const MINIFIED =
  /^(?:![01]|null|[A-Za-z$_](?:[A-Za-z]?\d)?)(?=[.,;}=])(?:.*[,;{}=?|](?:this\.|if\(|(?:null|void|return|else|async|continue|let|var)(?!\w))|,\.\.\.|=\w{1,4}\($)/
/** What is code even as the whole of a line of `.env`, where a password may hold brackets and dots. */
const LOOKUP = /[([{<]$|^[A-Za-z_.]*(?:env|config|settings|pass|secret|token|key)[A-Za-z_.]*$/i
const CHAINED_CALL = /^(?:\r?\n|\\n)[\s\d→]{1,48}\.[a-z]\w*\(/
const WORD_OF_CODE = /^(?:str|string|int|bool|boolean|number|bytes|uint8array|any|await|new|required|optional)$/i
const SECRET_VARIABLE = /^[a-z_]*(?:pass|secret|token|key)[a-z_]*(?:$|[)}\]]{1,4}\.[a-z])/i
const CLOSING_BRACKET = new RegExp(String.raw`^${GAP}[)}\]]`)
/** A name or type with a number between its words, where a line of code ends: `privateKey: ed25519Seed,`. */
const NUMBERED_NAME = /^[A-Za-z][a-z]{1,15}\d{1,5}(?:[A-Z][a-z]{2,15})+[,;][ \t]{0,24}(?:$|[\r\n]|\\[rn]|\/\/)/
const ENTRY_CONSTANT = /^(?!.*(?:API|ACCESS|SECRET|PASS|PRIVATE|SIGNING|ENCRYPTION|MASTER|AUTH))[A-Z_]+_(KEY|TOKEN)$/
const COUNT = /\d{1,16}(?:[a-z]{0,8}[_./=]|[kmbt]?-[a-z]{2,16}[=_-])/iy
const QUOTED_WORDS = /\\?["']([a-z_.:-]{3,64})\\?["']/y

/** Whether a constant only names an entry of a map or a store: `THEME_KEY = "theme"`, `THEME_KEY = "app.colours"`. */
const namesEntry = (name: string, text: string, at: number): boolean => {
  const [kind, words] = [ENTRY_CONSTANT.exec(name)?.[1], matchAt(QUOTED_WORDS, text, at)?.[1]]
  if (kind === undefined || words === undefined) return false
  return (
    name.includes(words.toUpperCase()) || (kind === "KEY" && /[_.:-]/.test(words) && !/secret|key|pass/.test(words))
  )
}

const QUOTED_NAME = /\\?["']([A-Za-z _-]{3,64})\\?["']/y

/** Whether an enum's member is only spelt out: `Self::ShopApiKey => "shop_api_key"`, `ApiSecret = "API secret"`. */
const spellsMember = (name: string, joint: string, text: string, at: number): boolean =>
  /^ +=>? +$/.test(joint) &&
  /^(?:[A-Z][a-z]+){2,}$/.test(name) &&
  !/Pass/.test(name) &&
  wordsOf(matchAt(QUOTED_NAME, text, at)?.[1] ?? "") === wordsOf(name)

/** People choose passwords such as `supersecret`. In code such a word has a comma or a bracket after it, or repeats the name. */
const isChosenWord = (name: string, joint: string, value: string, rest: string): boolean =>
  /^[a-z_]+$/.test(value) &&
  (/^:\s+$/.test(joint) || (joint === "=" && !name.endsWith(value))) &&
  /^ {0,24}(?:$|[\r\n#`"]|\\)/.test(rest) &&
  !CLOSING_BRACKET.test(rest) &&
  certaintyOf(name) === "certain"

/** Without quotes, `password = other` is code, while `PASSWORD=other` and a line `password: other` are settings. */
const isSetting = (name: string, joint: string, value: string, rest: string): boolean => {
  if (joint === "=" && !/[a-z]/.test(name) && !LOOKUP.test(value) && /^(?:$|[\r\n]|\\[rn])/.test(rest)) return true
  if (CODE.test(value) || (/^[A-Za-z]+$/.test(value) && CHAINED_CALL.test(rest))) return false
  if (/^(?:=|:-)$/.test(joint) && /^[?&-]|^[^a-z]*$/.test(name)) return true
  if (MINIFIED.test(value)) return false
  if (WORD_OF_CODE.test(value) || (joint.endsWith(" ") && NUMBERED_NAME.test(value + rest))) return false
  if (SECRET_VARIABLE.test(value)) return isChosenWord(name, joint, value, rest)
  if (/^(?=.*[^A-Za-z_]).{6,}|^[A-Za-z]{24}/.test(value)) return true
  return /^(?::\s+|=)$/.test(joint) && LINE_END.test(rest)
}

/**
 * What the earlier parts of a dotted name say: `db.password.prod`, `api.key.search`. They count only as a setting is
 * written, since `password.ts:12` is a place in a file and `secrets.timeout = limit` is code.
 */
const certaintyAsPath = (name: string, joint: string): Certainty | undefined => {
  const certainty = name.includes(".") && joint !== ":" ? certaintyOf(name) : undefined
  return joint === "=" || certainty === "certain" || certainty === "issued" ? certainty : undefined
}

/** Each value that `=`, `:` or the like gives to a name such as `password` or `STRIPE_KEY_PROD`. */
export const assignedSecrets = (text: string): Iterable<Stretch> =>
  secretsAfter(ASSIGNMENT, text, ({ index, 1: ending, 2: joint = "" }, end) => {
    const name = `${matchAt(NAME_BEFORE, text, index)?.[1]}${ending}`
    // Test runners print `PASS: TestName`.
    if (name === "PASS" && joint.startsWith(":")) return undefined
    // A shell cuts or demands a variable with `${TOKEN:0:8}` and `${TOKEN:?}`.
    if (joint === ":" && text.endsWith("${", index + ending!.length - name.length)) return undefined
    // A number of tokens may stand inside a longer name: `seed=1-tokens=2000_small`.
    if (/tokens$/i.test(name) && matchAt(COUNT, text, end)) return undefined
    const last = name.replace(/^.*\.(?!(?:key|token)$)/i, "")
    const certainty = certaintyOf(last) ?? certaintyAsPath(name, joint)
    if (certainty === undefined || (joint === " = " && namesEntry(name, text, end))) return undefined
    if (spellsMember(last, joint, text, end)) return undefined
    const sure = /^(?:=|:-|: +)$/.test(joint) ? certaintyAsVariable(name, certainty, text, end) : certainty
    return secretAt(text, end, sure, (value, rest) => isSetting(name, joint, value, rest), last)
  })
