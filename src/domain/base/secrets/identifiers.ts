// Most random-looking text in a trace names a thing and opens nothing. Its shape, its label or its size says so.
import { wordsOf } from "./names.ts"
import { matchAt } from "./spans.ts"

const ID_WORD =
  "id|cid|buildid|uid|uuid|guid|sha[0-9]{0,3}|md5|[hr]1|hash|digest|checksum|integrity|fingerprint|e_?tag|commit|rev|cursor"

/** Ids of calls, messages and GitHub's nodes, digests, ULIDs, linkers' symbols, IPFS's addresses and Nix's packages. */
const KNOWN_SHAPE = new RegExp(
  String.raw`^[+-]?(?:(?:${ID_WORD}|(?:srv)?toolu|tooluse|call|ctco?|container|cntr|fc|rs|ws|msg|req|resp|chatcmpl|cmpl|gen|run|job|task|trace|span|step|thread|asst|file|batch|agent|user|org|proj|evt|cus|sub|price|prod|acct|dpl|prj|team|ses|prt|tmp)[_-]|[.a-z]*_+Z[NLST\d]|_R[NI]|[A-Z]{1,6}_(?:k[wg]|l[AQ])[A-H]|[UF]K_?[a-z\d]{25}$|(?:[a-z]{2,12}_)?01(?:[\dA-HJKMNP-TV-Z]{24}|(?<=_01)[A-Za-z\d]{22})$|baf[a-z2-7]{20}|k51qz|12D3KooW|Qm[^\W_0OIl]{44}$|[\da-df-np-sv-z]{32}-[a-z]{2}|0x[\da-fA-F]{16,40}$)`,
)

/** A piece of an SVG path: numbers between the letters of its commands. */
const DRAWING = /^[+-]?[MLHVCSQTAZ]{0,2}(?:[\d.-]+[MLHVCSQTAZ]{1,2}){3,}[\d.-]*$/

/** A test runner's line of progress, with a letter for each test that failed or was skipped. */
const PROGRESS = /^[.EFsxX]+$/

/** An alphabet or a part of one, which random text never spells: nine characters in ten follow a lower one. */
const isAlphabet = (token: string): boolean =>
  Array.from(token).filter((character, at) => character <= token.charAt(at - 1)).length <= token.length / 10

/** An image in a well-known registry, which its tag follows. */
const IMAGE = String.raw`(?:ecr\.aws|\.ecr\.[\w-]{1,24}\.amazonaws\.com|(?:docker|quay|cr)\.io|docker\.pkg\.dev)/[\w/-]{1,128}`
/** The kind in a record's id, `order:…`. None may be an account's name, since `ann:…` gives a password. */
const RECORD = String.raw`(?<![\w.-])(?:person|task|record|order|invoice|issue|comment|post|document|thread|event|item)`
/** A public key, a digest, a tag or a record's id, a weak ETag, or 16 bytes in base64 on a line about MD5 or ETags. */
const KNOWN_PLACE = new RegExp(
  String.raw`(?<=(?:ssh-\w{3,7}|nistp\d{3}) |sha\d{1,3}-[\w%/]{1,96}|(?:${IMAGE}|${RECORD}):|W/\\?")|(?=[\w+/]{22}==)(?<=(?:md5|etag).{0,64})`,
  "iy",
)

/** A part of a linker's symbol that a `$` sets off: Rust writes `$LT$` for `<`, and Swift's symbols start with `$s`. */
const IN_SYMBOL = /(?<=_ZN\d[\w$.]{1,512}\$)|(?<=(?<![A-Za-z\d])\$)s\d{1,2}[A-Z]/y

/** The one or two words that a value follows, as in `"public_key": "` or `Runner name: `. */
const LABEL = /(?<=((?:\w{1,32} )?[\w.-]{1,48})[\\"'`*]{0,4} ?[:= ](?: ?b(?=["']))?[ \\"'`*[(]{0,5})/y
const NAMES_A_THING = new RegExp(
  `(?:(?:^|_)(?:${ID_WORD}|gid|name|host|project|owner|mint|wallet|addr|address|boundary|tx|txid)|hash|pub(?:lic)?_?key)(?:e?s)?_?$`,
)
/** A session's id opens the session, and some services take a token in place of a user's name. */
const OPENS_A_THING = /sess(?:ion)?_?id|secret_id|user_?name/

const hasLabel = (text: string, start: number): boolean => {
  const label = wordsOf(matchAt(LABEL, text, start)?.[1]?.replace(/^[nrt](?=[A-Z]{2})/, "") ?? "")
  return NAMES_A_THING.test(label) && !OPENS_A_THING.test(label)
}

/**
 * An id needs only to be unique, so it has no more than a UUID's 128 bits, after a word for its kind or in lower case.
 * Issuers give secrets more. The last forms are in base32: a digest of 160 bits, as Dolt writes it, and Docker's layers.
 */
const ID_SIZED =
  /^(?:(?:(?:[a-z]{2,16}_){1,2}|[a-z]{2}-)[A-Za-z\d]{1,22}|(?:[a-z]{2,16}[_-]){0,2}[a-z\d]{1,26}|[\da-v]{32}|[A-Z2-7]{26})$/
const SPEAKS_OF_SECRETS =
  /pass(?!ed)|pwd|secret|token|key|auth(?!or\b)|cred|login|otp|oath|\b[2m]fa|bearer|session|user_?name|api_|live_|[sprt]k_|pat_|\b[sprt]k-/i
const NEAR = 120

/** Whether a token that looks generated, and starts here in the text, is no secret all the same. */
export const isIdentifier = (token: string, text: string, start: number): boolean =>
  KNOWN_SHAPE.test(token) ||
  DRAWING.test(token) ||
  PROGRESS.test(token) ||
  isAlphabet(token) ||
  matchAt(KNOWN_PLACE, text, start) !== null ||
  matchAt(IN_SYMBOL, text, start) !== null ||
  hasLabel(text, start) ||
  (ID_SIZED.test(token) && !SPEAKS_OF_SECRETS.test(text.slice(Math.max(0, start - NEAR), start + token.length + NEAR)))
