import { GAP, LINE_END, LINE_START, MARGIN, NEWLINE, QUOTE } from "./lines.ts"
import { certaintyOf } from "./names.ts"
import { MASK, maskSpans } from "./spans.ts"
import { certaintyAsVariable, isArgument, secretAt, secretsAfter } from "./values.ts"
import { maskWrapped } from "./wrapped.ts"

const NAME = String.raw`(?<name>[\w./:@-]{3,96})`
const BEFORE_QUOTE = `(?=${QUOTE})`
/** Matches at the start of a word, perhaps behind an escaped line break. Looking back last is several times faster. */
const word = (source: string) => String.raw`(?:${source})(?<=(?:\b|\\[nrt])(?:${source}))`
const INDENT = String.raw`(?:[ \t]|\\t){1,48}`
/** What stands before a colon in aligned output, and in French. */
const SPACE = String.raw`[ \xa0\u202f]`
const NEXT_ITEM = `${NEWLINE}${MARGIN} {0,48}- `
/** What parts a flag from its value: on a command line, which may be continued, or in a list in brackets or YAML. */
const THEN = String.raw`(?: (?:\\{1,2}${NEWLINE}${MARGIN}(?:${INDENT})?)?|${QUOTE},(?:${GAP})?${BEFORE_QUOTE}|(?:${QUOTE})?${NEXT_ITEM})`
/** A `;` ends no command inside the statements that a database's client is given. */
const IN_STATEMENTS = String.raw`;(?<= (?:-[eQ] ?|--eval |--execute=)${QUOTE}[^\n"]{1,200})(?=[^\n"]{0,200}${QUOTE} -)`
/** From one item of a list to the next: in brackets, where a variable may stand between them, or in YAML. */
const NEXT_WORD = String.raw`(?:${QUOTE}(?:,(?:${GAP})?[\w.]{1,64})?,(?:${GAP})?${QUOTE}|(?:${QUOTE})?${NEXT_ITEM}(?:${QUOTE})?)`
/** From a program to the list of its arguments, where they have a key of their own. */
const TO_ARGUMENTS = String.raw`(?:${QUOTE})?\]?(?:,|,?${GAP})(?:${QUOTE})?arg(?:s|v|uments)(?:${QUOTE})?:(?: ?\[(?:${GAP})?|${NEXT_ITEM})(?:${QUOTE})?`
/** A command inside the command. Its pipes end nothing, and its flags are its own. */
const SUBSTITUTION = String.raw`(?:\$\((?:[^()\n]|\([^()\n]{0,100}\)){1,200}\)|\x60(?<=[ =].)[^\x60\n]{1,200}\x60(?= ))`
const IN_COMMAND = String.raw`(?:[^\n|;&\\$\x60]|(?!${SUBSTITUTION})[$\x60]|\\{1,2}(?:${NEWLINE}|["'t])|${IN_STATEMENTS})`
/** The rest of a command up to one of its words, over continued lines or the items of a list. */
const ARGUMENTS = String.raw`(?:\.exe)?(?:(?= |${QUOTE},)(?:${IN_COMMAND}{0,200}${SUBSTITUTION}){0,4}?${IN_COMMAND}{0,200}?(?:\s|${QUOTE})|(?:${NEXT_WORD}|${TO_ARGUMENTS})(?:[^\s\\"']{1,64}${NEXT_WORD}){0,8}?)`

/** What may stand between the name and the value of a pair: a comment, or the value's type. */
const ASIDE = String.raw`(?:# [^\r\n\\]{1,120}(?=${NEWLINE})|(?:${QUOTE}|--)?[tT]ype(?:${QUOTE})?(?: {0,8}[:=] ?| )(?:${QUOTE})?\w{1,16}\b(?:${QUOTE})?,?)`
const PAIR_NAME = String.raw`(?:[nN]ame|[kK]ey)(?:${QUOTE})?[ \t]{0,8}[:=> ][ \t]{0,4}(?:${QUOTE})?${NAME}(?:${QUOTE}>?|</\w{3,4}>)?,?(?:(?:${GAP})?${ASIDE}){0,2}(?:${GAP})?`
const PAIR_VALUE = String.raw`(?:(?:${QUOTE}|--)?(?:Parameter)?(?:[vV]alue|secret-string)(?:${QUOTE})?(?:[ \t]{0,8}[:=][ \t]{0,4}(?:[|>]-?${GAP})?| )|<(?:value|string)>)`
const NEXT_KEY = `(?:,|,?${GAP})(?:${QUOTE})?`
const ELEMENT_TEXT = String.raw`(?:${GAP})?(?:<!\[CDATA\[)?(?=[^<\s]{1,4096}(?:${GAP})?(?:\]\]>)?</)`
const STRING = String.raw`${QUOTE}[^\n"']{1,256}?${QUOTE}`
/** A quote in SQL, also as a shell's single quotes have to spell it. The group ends before the quote that opens the value. */
const SQL_QUOTE = String.raw`(?:'\\{1,2}'|'\\?"'\\?"|[EN])?(?=\\{0,3}')`
/** Where the place alone says too little: a value of eight or more characters, with both letters and digits. */
const MIXED = String.raw`(?=(?:${QUOTE}|\x60)?(?=[^\s\d]{0,64}\d)(?=\d{0,64}[A-Za-z])[\w!@#%^&*+=-]{8})`

/** A call that only holds, converts or hashes the text that it is given. */
const WRAPPER = String.raw`(?:(?:Field|Secret(?:Str|String::from)|String::from|\[\]byte|crypt)\((?:default ?= ?)?)`

/** From a name to a value of one piece that is too long for a counter, and too mixed for a word. */
const TO_HALF = String.raw`(?:${QUOTE})?(?: ?[=:,>] ?| |${GAP}value: )(?=(?:${QUOTE})?(?=[A-Za-z]{0,63}\d|[a-z]{0,8}[A-Z]{2}|[A-Za-z]{20})[A-Za-z\d]{14,64}(?![\w.(-]))`

/** A command that prints its next word. */
const PRINTS = String.raw`(?:echo(?: -[neE]{1,2})?|printf(?: (?:${QUOTE})?%s(?:\\{1,2}n)?(?:${QUOTE})?)?)`

/** Each pattern ends where a value starts. Its group `name` says whether that is a secret; without one, it is. */
const BINDINGS = [
  // Dockerfiles, shells and `config set`.
  String.raw`${word("ENV|setenv|setx|set -[gxU]{1,3}|(?:config|configure|secrets?|vars|variables?|env|npm|CONFIG)[ :](?:set|SET)|git config")}(?: --?[a-z-]{1,16}){0,3}${INDENT}(?:${QUOTE})?${NAME}(?:${QUOTE})?${INDENT}(?:(?:--body|-b) )?`,
  String.raw`(?:git config|config set)(?: --[a-z]{1,16}){0,3} [\w.-]{1,96}\.(?:token|pat) (?=(?:${QUOTE})?[\w!@#%^&*+=-]{8})`,
  String.raw`bundle config(?: set)?(?: --[a-z]{1,16}){0,2} (?:https?://)?[\w-]{1,64}\.[\w./-]{1,128} (?:${QUOTE})?[\w.@%+-]{1,64}:(?!//)`,
  String.raw`BUNDLE_[A-Z\d]{1,64}__\w{1,96}(?:=|: )(?:${QUOTE})?[\w.@%+-]{1,64}:(?!//)`,
  String.raw`composer config(?: --?[a-z]{1,16}){0,2} (?:http-basic\.\S{1,96} \S{1,64}|(?:bearer|github-oauth|gitlab-token)\.\S{1,96}) `,
  String.raw`poetry config(?: --local)? (?:pypi-token\.[\w-]{1,64}|http-basic\.[\w-]{1,64} \S{1,64}) `,
  String.raw`${PRINTS} (?=[^\s|]{1,512} ?\|[^\n|;&]{0,48}? (?:secrets?|env) (?:put|set|add|create) ${NAME})`,
  // C's macros, and a declaration that has a type between the name and `=`, or a wrapper around the value.
  String.raw`#define ${NAME}${INDENT}${BEFORE_QUOTE}`,
  String.raw`= ?(?=${WRAPPER}?${QUOTE})(?<=\b(?<name>\w{3,96})(?:\[\d{0,4}\]| string| \{ get;(?: \w{3,4};)? \}|\??: ?[A-Za-z][\w[\]]{1,32}\??(?: \| \w{1,9})?) ?= ?)${WRAPPER}?`,
  String.raw`${WRAPPER}${BEFORE_QUOTE}(?<=\b(?<name>\w{3,96})(?:${QUOTE})? ?[=:] ?${WRAPPER})`,
  // A line of a name, white space and a value that is no type: a properties file, or a listing such as Vault's.
  String.raw`(?:[pP]assw|PASSW|_PASS|[sS]ecret|SECRET|[tT]oken|TOKEN|[kK]ey|KEY)[\w-]{0,40}${INDENT}${MIXED}(?!\w{1,64}(?:\(\d|\.[A-Z][a-z]))(?=\S{1,256}?${LINE_END})(?<=${LINE_START} {0,16}(?<name>\w[\w.-]{2,127})${INDENT})`,
  // Flags: `--client-secret VALUE`, Go's `-db-password` and PowerShell's `-ApiKey`. One dash at a line's start is a diff's.
  String.raw`(?<name>-(?<![\w-]-)(?:-|(?<=[ \t\x22']-)(?<!${LINE_START}(?<![+-])-))(?![nN]o-|-)(?<!config set --)[\w-]{0,24}?(?:[pP]ass|[sS]ecret|[tT]oken|[kK]ey)[\w-]{0,24}?)(?:-string|-value)?${THEN}`,
  // XML elements.
  String.raw`<${NAME}(?: [^<>\n]{0,80})?>${ELEMENT_TEXT}`,
  String.raw` (?:key|name)=${QUOTE}${NAME}${QUOTE}>${ELEMENT_TEXT}`,
  // A name and a value as a pair: Kubernetes, ECS, NuGet, property lists, Hadoop.
  PAIR_NAME + PAIR_VALUE,
  // A diff shows the new value below the old one, which is masked by now, or is no secret.
  String.raw`${PAIR_NAME}${PAIR_VALUE}(?:[^\r\n\\]|\\{1,3}["']){1,128}${GAP}(?<=\+\s{0,48})${PAIR_VALUE}`,
  // The value comes first only where it opens the pair. Elsewhere the name that follows is the next pair's.
  String.raw`[vV]alue(?<=(?:- |\{(?:${GAP})?|<\w{1,32} )(?:${QUOTE})?(?:Parameter)?.alue)(?:${QUOTE})? ?[:=] ?(?=(?:${STRING}|[^\s"'\\,]{1,256}),?(?:${GAP})?(?<!(?:\n|\\n)${MARGIN}- )(?:${QUOTE})?(?:Parameter)?${PAIR_NAME})`,
  // The default of a variable or setting, or what a call sets it to.
  String.raw`(?:[eE]nv(?:::var)?|[gG]et|[sS]et|put|fetch|define|config)\w{0,24}\((?:${GAP})?${QUOTE}${NAME}${QUOTE}(?:,(?:${GAP})?(?:(?:\w{1,16}=\w{1,32}, )?default(?:Value)? ?[=:] ?)?|\) (?:or|\|\||\?\?|\?:) |\) \{ ?|\)(?:${GAP})?\.(?:unwrap_or|orElse|unwrap_or_else)\((?:\|_?\| )?)${BEFORE_QUOTE}`,
  String.raw`\| ?default[( ]${BEFORE_QUOTE}(?<=[\s"']${NAME}(?:${QUOTE}\))? ?\| ?default.)`,
  // Spring's default. Behind the colon a shell has a sign, or a number at which to cut.
  String.raw`\$\{(?<name>[\w.-]{3,96}):(?=(?:\d{0,3}[A-Za-z]|\d{4})[^\s}]{0,128}\})`,
  String.raw`(?:env|ENV)(?:\.|\[${QUOTE})${NAME}(?:${QUOTE}\])?${GAP}(?:\|\|=?|\?\?)${GAP}${BEFORE_QUOTE}`,
  String.raw`variable ${QUOTE}${NAME}${QUOTE} \{[^{}]{0,400}?default {0,24}= ?${BEFORE_QUOTE}`,
  String.raw`(?:add_argument|option|addoption)\((?:${GAP})?(?:${QUOTE}-\w${QUOTE}, ?)?${QUOTE}--${NAME}${QUOTE},[^()]{0,200}?default ?= ?${BEFORE_QUOTE}`,
  // The public half of an issuer's pair of credentials, unless it is a UUID or has words: `PLAID_CLIENT_ID`.
  String.raw`I[dD](?<=[A-Za-z](?:_(?:CLIENT|ACCESS|API)_ID|(?:Client|Access|Api)Id))${TO_HALF}|id(?<=[a-z][_-](?:client|access|api)[_-]id)${TO_HALF}`,
  // Setters, and a user with a password.
  String.raw`\((?=${STRING}\))(?<=(?<name>\b(?:[sS]et|[wW]ith)[A-Z]\w{2,48}|\.password)\()`,
  String.raw`(?:auth ?= ?|(?:Basic|Digest)Auth)\((?:${STRING}|\w{1,64}), ?${BEFORE_QUOTE}`,
  String.raw`: [&!](?<=${NAME}: .)(?:(?<=&)[\w-]{1,64}|!str) (?=\S{1,256}${LINE_END})`,
  // YAML's block scalars, and a value that has the next line to itself.
  String.raw`: [|>](?<=${NAME}: .)-?${NEWLINE}${MARGIN} {1,48}(?=\S)`,
  String.raw`:(?=${NEWLINE})(?<=${LINE_START}[ -]{0,48}(?<name>\w[\w.-]{2,95}):)${NEWLINE}${MARGIN} {1,48}(?=(?:${STRING}|[^\s\\]{1,256}(?<![:,{]))${LINE_END})`,
  // A secret that is an object, with the value as its first key.
  String.raw`(?:[vV]alue|default)(?:${QUOTE})?: ?(?<=\b(?<name>\w[\w.-]{2,95})(?:${QUOTE})?:(?: ?\{(?:${GAP})?|${NEWLINE}${MARGIN} {1,48})(?:${QUOTE})?\w{5,7}(?:${QUOTE})?: ?)(?! |\d{1,5}\b)`,
  // A formatter moves a long string to the line after its name, in Python within brackets.
  String.raw`[=:](?=(?: \()?${NEWLINE})(?<=(?<name>\w[\w-]{2,95})(?:${QUOTE}\]?|: ?str(?:ing)?)? ?.)(?: \()?${NEWLINE}${MARGIN}${INDENT}(?=${STRING}(?! ?:))`,
  // A label in Markdown, unless a sentence follows or a tick makes it a verdict.
  String.raw`\*\*(?<![✅✓✔]\ufe0f? ?\*\*(?=PASS[:*]))(?<name>[\w -]{3,48})(?::\*\*|\*\*${SPACE}?:) (?=\x60|[^\s\\]{1,256}${LINE_END}|[^\s\d]{1,64}\d)`,
  // A label of two words, as a program prints it.
  String.raw`[:=] {1,24}${MIXED}(?=\S{16})(?<=(?:\b(?<!\\)|\\[nrt])(?<name>[A-Za-z]{3,12} (?:[kK]ey|KEY|[tT]oken|TOKEN))(?:${SPACE}{0,24}:|(?<=\b(?:api|Api|API|[aA]ccess) \w{3,5}) {0,24}=) {1,24})`,
  // Two cells of a Markdown table.
  String.raw` \| {1,48}${MIXED}(?=\S{8,256} {1,96}\|)(?<=\| {1,48}[*\x60]{0,2}(?<name>\w[\w .-]{1,46}\w)[*\x60]{0,2} {1,48}\| {1,48})`,
  // A form's password field, and a browser test that fills it.
  String.raw`type=${QUOTE}password${QUOTE}[^<>\n]{0,200}? value=${BEFORE_QUOTE}`,
  String.raw`\.(?:fill|type)\(${QUOTE}[^\n,()]{0,64}[pP]assword[\\"'\]]{1,9}, ?${BEFORE_QUOTE}`,
  String.raw`\)\.(?:fill|type|send_?[kK]eys|setValue|pressSequentially)\(${BEFORE_QUOTE}(?<=[pP]assword[\\"'\]/i }]{1,9}(?:, \{ exact: true \})?\)\.\w{4,17}\()`,
  // A browser tool names the field in one argument, and types what a later one holds.
  String.raw`[pP]assword(?<=(?:element|selector|name|label)(?:${QUOTE})?: ?[^\n,]{0,48}.{8})(?: (?:field|input|textbox|box))?[\\"'\]]{0,9}${NEXT_KEY}(?:(?:ref|type)(?:${QUOTE})?: ?(?:${QUOTE})?\w{1,16}(?:${QUOTE})?${NEXT_KEY}){0,3}(?:text|value)(?:${QUOTE})?: ?`,
  // A line of .pgpass: host, one of PostgreSQL's usual ports, database and user.
  String.raw`:(?=[\d*])(?<=(?:${LINE_START}|[\s"'])[\w.*/-]{1,253}:)(?:\d?[56]43\d|6543|\*):[\w*-]{1,63}:[\w.@*-]{1,63}:`,
  // Connection strings. A shell's PWD is a path.
  String.raw`(?:\bPwd|; ?(?:PWD|pwd|Password)|;password(?==\w{1,64};))=(?![/~.])`,
  // netrc, and Redis's settings.
  String.raw`(?:machine [\w.:-]{1,128}|default)(?:${GAP}(?:login|account|port) [^\s\\]{1,128}){1,3}${GAP}password +`,
  String.raw`machine [\w-]{1,64}\.[\w.:-]{1,128}${GAP}password +`,
  String.raw`machine [\w:-]{1,128}${GAP}password +(?=[^\s\\]{1,128}${GAP}login )`,
  String.raw`(?:requirepass|masterauth) (?<=(?:${LINE_START} {0,48}|--)\w{10,11} )`,
  // SQL.
  String.raw`(?:IDENTIFIED(?: WITH \w{1,32})? BY|identified(?: with \w{1,32})? by)(?: PASSWORD)? (?:${SQL_QUOTE}|${BEFORE_QUOTE}|(?=[\w!#$%*+@^-]{1,64};))`,
  String.raw`(?:\bPASSWORD(?: FOR \S{1,96} ?= ?| |\()|(?:with|encrypted|login|(?:user|role) \w{1,64}) password |PRAGMA (?:re)?key ?= ?)${SQL_QUOTE}`,
  String.raw`(?:PASSWORD|password) ?= ?N(?=\\{0,3}')`,
  // Programs that take a password behind a short flag.
  String.raw`${word("mysql|mariadb")}[a-z-]{0,8}${ARGUMENTS}-p`,
  String.raw`sshpass(?:${THEN}|${TO_ARGUMENTS})(?:-v${THEN})?(?:${QUOTE})?-p${THEN}?`,
  String.raw`${word("login|mongo(?:sh|dump|restore|import|export)?|cqlsh|cypher-shell|twine")}${ARGUMENTS}-p(?:=|${THEN}|(?!ass|ort)${MIXED})`,
  String.raw`(?:redis|valkey)-cli${ARGUMENTS}(?:-a|--pass|AUTH)${THEN}`,
  String.raw`${word("sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool")}${ARGUMENTS}-P${THEN}?`,
  String.raw`ldap[a-z]{3,6}${ARGUMENTS}-w${THEN}`,
  String.raw`curl${ARGUMENTS}(?:-[fgGiIkLnNOsSv]{0,8}[uU]|--(?:proxy-)?user)(?:=|${THEN})?(?:${QUOTE})?[\w.@-]{0,64}:`,
  String.raw`htpasswd -[a-zA-Z]{0,3}b[a-zA-Z]{0,3} \S{1,128} \w{1,64} `,
  String.raw`${word("7z[ar]?|rar|unrar")} [aextu]${ARGUMENTS}-p`,
  String.raw`ssh-keygen${ARGUMENTS}-[NP]${THEN}`,
  String.raw`mysqladmin${ARGUMENTS}password (?=${QUOTE}|${MIXED}|\w{1,64}(?:${LINE_END}|${QUOTE}))`,
  String.raw`openssl (?:enc|aes[\w-]{0,12}|des3)${ARGUMENTS}-[kK]${THEN}`,
  // Any other program that is given a user and then a password, which is neither a port nor a path.
  String.raw` -[uU] [\w.@-]{1,64} -[pP] ${MIXED}(?![\w.-]{0,64}[:/]|\d[\d-]{0,16}\b)(?<!\b(?:docker|podman|journalctl|ps|psql|sudo|mkdir|git|diff) [^\n|;&]{0,200})`,
  String.raw`rabbitmqctl (?:add_user|change_password|authenticate_user) \S{1,64} `,
  String.raw`(?:smbclient|rpcclient)${ARGUMENTS}(?:-U ?|--user[= ])(?:${QUOTE})?[\w.@/\\-]{1,64}%`,
  String.raw`lftp${ARGUMENTS}-u (?:${QUOTE})?[\w.@-]{1,64},`,
  String.raw`${word("https?|xh")}${ARGUMENTS}(?:-a |--auth[= ])(?:${QUOTE})?[\w.@-]{1,64}:(?!//)`,
  String.raw`ConvertTo-SecureString(?: -(?:AsPlainText|Force|String)){0,3} ${BEFORE_QUOTE}`,
  String.raw` -pass(?:in|out)? pass:`,
  String.raw`${PRINTS} (?=[^\s|]{1,128} ?\|(?= )[^\n|;&]{0,120}? (?:sudo -S|--password-stdin|--with-token|chpasswd))`,
  String.raw`(?:sudo -S|--password-stdin|--with-token)[^\n|;&<]{0,120}<<< ?`,
  String.raw`${word("login")}${ARGUMENTS}--token(?:=|${THEN})(?=(?:${QUOTE})?[^\s"'\x60]{8})`,
  // A login that takes a token alone. One in hexadecimal digits would pass for a digest.
  String.raw`${word("login|authtoken")}(?: --?[a-z-]{1,16}){0,3} (?=(?:${QUOTE})?[\da-f][\da-f-]{31})`,
  // `tool login USER PASSWORD`, where the password mixes letters and digits, and `client.login("USER", "PASSWORD")`.
  String.raw`${word("login")} (?!(?:to|with|via|using) )(?:[\w.@-]{1,64} )?(?=(?=[^\s\d]{0,64}\d)(?=\d{0,8}[A-Za-z])[\w!@#%^*+]{8,65}(?:$|[\r\n"']|\\n| &&| -))`,
  String.raw`\.login\([^\n,()]{1,80}, ?${BEFORE_QUOTE}`,
].map((source) => new RegExp(source, "g"))

/** The lines under `data:` in a Kubernetes Secret, whatever their names. */
const SECRET_DATA = new RegExp(
  String.raw`(kind: Secret\b(?:(?!kind:)[^]){0,600}?(?:data|stringData):(?<=(?:\s|${LINE_START})(?:data|stringData):))((?:${NEWLINE}${MARGIN} +(?!\d{1,6}: )[\w.-]{1,128}: [^\r\n\\]{1,8192}){1,200})`,
  "g",
)
const DATA_VALUE = /: (?<= [\w.-]{1,128}: )(?!["']?(?:\{\{|\$|<)|[|>])[^\r\n\\]+/g

/** Masks the secrets that are bound without an assignment: in markup, calls, SQL and command lines. */
export const maskBoundSecrets = (text: string): string =>
  BINDINGS.reduce(
    (masked, pattern) =>
      maskSpans(
        masked,
        secretsAfter(pattern, masked, ({ groups }, end) => {
          const name = groups?.name ?? ""
          const certainty = name === "" ? "certain" : certaintyOf(name)
          return certainty && secretAt(masked, end, certaintyAsVariable(name, certainty, masked, end), isArgument, name)
        }),
      ),
    maskWrapped(text).replace(
      SECRET_DATA,
      (_, head: string, lines: string) => head + lines.replace(DATA_VALUE, `: ${MASK}`),
    ),
  )
