import { byProgram } from "../../syntax/shell/options.ts"

/** What a program does to the things that its words name. `search` reads a file, or all the files of a folder. */
export type Use = "read" | "search" | "write" | "delete" | "move" | "fetch" | "nothing"

/** What a program does with its words. Lists of options have blanks between them. */
export interface Program {
  /** What it does to its operands. */
  readonly operands: Use
  /** What it does to them besides. */
  readonly also?: Use
  /** What it does to the first instead, unless one of the options in `firstUnless` is given. */
  readonly first?: Use
  readonly firstUnless?: string
  /** The last operand is where the others go: a file, or a folder that they go into. */
  readonly copies?: true
  /** Options whose value is something it reads, writes or fetches, and those whose value is none of them. */
  readonly reads?: string
  readonly writes?: string
  readonly fetches?: string
  readonly valued?: string
  /** Options whose value is a file or a host that it may or may not use. */
  readonly mayUse?: string
  /** Its options of one dash are words, and no clusters of letters. */
  readonly hasWordOptions?: true
  /** Given one operand, it writes a file of the same name with this ending. */
  readonly ending?: string
  /** Options that name the folder in which it works. */
  readonly folder?: string
  /** Options with which it writes its operands. */
  readonly inPlace?: string
  /** Options with which it keeps a copy of each file that it replaces, and those that give the copy's ending. */
  readonly keeps?: string
  readonly suffix?: string
  /** Options with which a copy has the whole path of its source, below the destination. */
  readonly nests?: string
  /** It writes a series of files whose names start with the one that it is given, or else with this. */
  readonly series?: string
  /** Finds, in an option, the ending of the copy that it keeps of each file that it edits in place. */
  readonly backup?: RegExp
  /** What may stand beside the path of a file that it reads, to choose a part of the file. */
  readonly selector?: RegExp
  /** Options with which it goes into folders, or `true`. It then starts from `.` if it is a search and has no operand. */
  readonly recursive?: string | true
  /** Options with which it saves a download under the name in its address, or `true`, unless one in `savesUnless` is given. */
  readonly saves?: string | true
  readonly savesUnless?: string
  /** Without operands, it takes their paths from a pipe. */
  readonly takesPiped?: true
  /** Options with which it deletes what it copied, and with which it deletes others at the destination. */
  readonly moves?: string
  readonly mirrors?: string
  /** Options whose value is a glob for the files of a folder that it searches. */
  readonly only?: string
  /** Options with which it leaves the files and their text alone, or `true`, unless one in `idleUnless` is given. */
  readonly idle?: string | true
  readonly idleUnless?: string
  /** It applies the patch in its input or its operands. */
  readonly patches?: true
  /** It takes commands of its own from its input. */
  readonly obeys?: true
}

const reader = (valued = ""): Program => ({ operands: "read", valued })
/** PowerShell's. A path after `-Path` is an operand like any other. */
const cmdlet = (operands: Use): Program => ({
  operands,
  hasWordOptions: true,
  takesPiped: true,
  valued: "--ErrorAction --Encoding --Value --InputObject --Filter --Include --Exclude --TotalCount --First --Tail",
})
const CLIENT = {
  operands: "nothing",
  first: "fetch",
  reads: "-i -F",
  mayUse: "-E -S",
  valued: "-p -P -o -l -J -L -R -D -w",
} as const
const GREP = "-e --regexp -m --max-count -A -B -C --include --exclude --exclude-dir"
const KEEPS = "-b --backup"
const COPY = { copies: true, writes: "-t --target-directory", keeps: KEEPS, suffix: "-S --suffix" } as const
const PATCHER = {
  operands: "read",
  reads: "-i --input",
  valued: "-p --strip",
  folder: "-d --directory",
  patches: true,
} as const

/** A name of several words is a program with its subcommands. */
export const PROGRAMS = byProgram<Program>({
  less: { ...reader(), writes: "-o -O" },
  "cat tac more bat rev md5sum sha1sum sha256sum sha512sum cksum wc zcat zless comm source . nm": reader(),
  od: reader("-A -j -N -t"),
  hexdump: reader("-e -n -s"),
  strings: reader("-e -n -t"),
  nl: reader("-b -i -n -s -v -w"),
  cmp: reader("-i -n"),
  paste: reader("-d"),
  join: reader("-1 -2 -a -e -j -o -t -v"),
  column: reader("-c -o -s"),
  "fold expand": reader("-t -w"),
  objdump: reader("-b -j -m -M"),
  readelf: reader("-p -x"),
  pdftotext: {
    operands: "write",
    first: "read",
    valued: "-f -l -r -x -y -W -H -enc -eol -opw -upw -fixed",
    ending: ".txt",
    hasWordOptions: true,
  },
  diff: { ...reader("-x --exclude -U -C"), recursive: "-r --recursive" },
  "head tail": reader("-n -c --lines --bytes"),
  base64: { ...reader("-w -b"), writes: "-o --output" },
  cut: reader("-d -f -c -b"),
  xxd: { operands: "write", first: "read", valued: "-c -g -l -s -o -n" },
  uniq: { operands: "write", first: "read", valued: "-f -s -w" },
  split: {
    operands: "write",
    first: "read",
    valued:
      "-a -b -C -l -n -p -t --suffix-length --bytes --line-bytes --lines --number --separator --additional-suffix",
    series: "x",
  },
  csplit: { operands: "nothing", first: "read", writes: "-f --prefix", valued: "-b -n --digits", series: "xx" },
  sort: { operands: "read", writes: "-o --output", mayUse: "-T", valued: "-k -t -S" },
  "grep zgrep": {
    operands: "search",
    first: "nothing",
    firstUnless: "-e --regexp -f",
    reads: "-f",
    valued: GREP,
    only: "--include",
    recursive: "-r -R --recursive",
  },
  "rg ag ack": {
    operands: "search",
    first: "nothing",
    firstUnless: "-e --regexp -f",
    reads: "-f",
    valued: `${GREP} -g --glob -t --type -T -r`,
    only: "-g --glob",
    idle: "--files",
    recursive: true,
  },
  sed: {
    operands: "read",
    first: "nothing",
    firstUnless: "-e --expression -f --file",
    reads: "-f --file",
    valued: "-e --expression",
    inPlace: "-i --in-place",
    backup: /^(?:-[Enrsuz]*i|--in-place=)(.+)/,
  },
  awk: { operands: "read", first: "nothing", firstUnless: "-f", reads: "-f", valued: "-F -v -i", inPlace: "-i" },
  "jq yq": {
    operands: "read",
    first: "nothing",
    firstUnless: "-f",
    reads: "-f",
    valued: "--indent",
    inPlace: "-i --inplace",
  },
  "perl ruby": { operands: "read", valued: "-e -E -I -M", inPlace: "-i", backup: /^-[\dalnpw]*i(.+)/ },
  "gofmt goimports gofumpt": { operands: "read", valued: "-r -local", inPlace: "-w", recursive: true },
  prettier: { operands: "read", valued: "--config --parser --ignore-path", inPlace: "-w --write", recursive: true },
  pytest: {
    operands: "read",
    selector: /::.*/s,
    valued: "-k -m -p -n -o -W --ignore --ignore-glob --deselect",
    reads: "-c",
    writes: "--junitxml --junit-xml --html --log-file --basetemp",
    recursive: true,
  },
  touch: { operands: "write", valued: "-t -d --date -r --reference" },
  "tee mkdir mkfifo dos2unix sponge": { operands: "write", valued: "-m -c" },
  "vi vim nvim ex": { operands: "write", also: "read", valued: "-c --cmd -t -u", obeys: true },
  "nano emacs ed": { operands: "write", also: "read", obeys: true },
  truncate: { operands: "write", valued: "-s --size -r" },
  "chmod chown chgrp": {
    operands: "write",
    first: "nothing",
    firstUnless: "-x -w -r --reference",
    recursive: "-R --recursive",
  },
  shred: { operands: "delete", also: "write", valued: "-n --iterations -s --size" },
  "rm rmdir unlink": { operands: "delete", recursive: "-r -R --recursive" },
  "Remove-Item": { ...cmdlet("delete"), recursive: "--Recurse -r" },
  "Get-Content": cmdlet("read"),
  "Set-Content Add-Content Out-File": { ...cmdlet("nothing"), first: "write", inPlace: "--Value" },
  "rimraf trash": { operands: "delete", recursive: true },
  cp: { operands: "read", ...COPY, recursive: "-r -R -a --recursive --archive", nests: "--parents" },
  install: { operands: "read", ...COPY, valued: "-m -o -g --mode", inPlace: "-d" },
  ln: { operands: "nothing", ...COPY },
  scp: { operands: "read", copies: true, reads: "-i -F", valued: "-P -o -J -l -c -S", recursive: "-r" },
  rsync: {
    operands: "read",
    copies: true,
    valued: "-e --rsh -f --filter --exclude --include --port --chmod --chown --timeout --bwlimit",
    reads: "--exclude-from --include-from --files-from --password-file",
    recursive: "-r -a --recursive --archive",
    idle: "-n --dry-run --list-only",
    nests: "-R --relative",
    keeps: KEEPS,
    suffix: "--suffix",
    moves: "--remove-source-files",
    mirrors: "--delete --del --delete-before --delete-during --delete-after --delete-excluded",
  },
  mv: { operands: "move", ...COPY, recursive: true },
  "git:mv": { operands: "move", ...COPY, recursive: true, idle: "-n --dry-run" },
  zip: {
    operands: "read",
    first: "write",
    valued: "-P --password -b -n -s -t -Z",
    recursive: "-r",
    moves: "-m --move",
  },
  patch: { ...PATCHER, keeps: KEEPS, suffix: "-z --suffix" },
  "git:apply git:am apply_patch applypatch": PATCHER,
  curl: {
    operands: "fetch",
    fetches: "--url -x --proxy",
    writes: "-o --output -D --dump-header -c --cookie-jar",
    reads: "-T --upload-file -K --config --cacert --cert --key -b --cookie",
    valued: `-X --request -H --header -d --data --data-raw --data-binary --data-urlencode --json -F --form -u --user -A
      --user-agent -e --referer -m --max-time --connect-timeout --retry --retry-delay -w --write-out
      -r --range -C --max-redirs --limit-rate --proto --unix-socket --retry-max-time --noproxy
      --interface --form-string --data-ascii --oauth2-bearer -U --proxy-user -z --time-cond -y -Y --max-filesize`,
    mayUse: "--resolve --connect-to",
    folder: "--output-dir",
    saves: "-O --remote-name",
  },
  wget: {
    operands: "fetch",
    writes: "-O --output-document -o --output-file",
    reads: "-i --input-file --post-file",
    valued: `-t --tries -T --timeout -U --user-agent --header --post-data --user --password -e -w --wait --waitretry
      -l --level -A --accept -R --reject --limit-rate --method --connect-timeout --read-timeout`,
    folder: "-P --directory-prefix",
    saves: true,
    savesUnless: "-O --output-document --spider",
    recursive: "-r --recursive -m --mirror -p --page-requisites",
  },
  "ssh nc": CLIENT,
  "sftp telnet ftp": { ...CLIENT, obeys: true },
  "ping ping6": { operands: "fetch", valued: "-c -i -I -s -t -w -W" },
  traceroute: { operands: "nothing", first: "fetch", valued: "-f -i -m -p -q -w" },
  "ssh-keyscan": { operands: "fetch", reads: "-f", valued: "-p -t -T" },
  "git:init": { operands: "write", valued: "-b --initial-branch --template" },
  "lynx w3m links": { operands: "nothing", first: "fetch" },
  "git:clone git:submodule:add": {
    operands: "write",
    first: "fetch",
    recursive: true,
    valued: "-b --branch --depth -c -o --filter -j --name",
  },
  "git:worktree:add": { operands: "nothing", first: "write", recursive: true, valued: "-b -B --reason" },
  "git:fetch git:pull git:ls-remote git:push": { operands: "nothing", first: "fetch", valued: "--depth -o" },
  "git:rm": { operands: "delete", recursive: "-r", idle: "--cached -n --dry-run" },
  "git:restore": {
    operands: "write",
    valued: "-s --source",
    recursive: true,
    idle: "-S --staged",
    idleUnless: "-W --worktree",
  },
  "git:grep": { operands: "search", first: "nothing", firstUnless: "-e", valued: GREP, recursive: true },
  "git:diff git:blame git:show git:cat-file": {
    ...reader("-U -L"),
    writes: "--output",
    idle: "--name-only --name-status --stat --numstat --shortstat",
    idleUnless: "-p --patch --output",
  },
  "git:log": {
    ...reader("-n -S -G --since --until --author --grep"),
    reads: "-L",
    selector: /^.*:/s,
    writes: "--output",
    idle: true,
    idleUnless: "-p -u --patch -U --unified --patch-with-stat --word-diff --cc -L --output",
  },
  "git:commit git:tag": { operands: "nothing", reads: "-F --file", valued: "-m --message" },
  tree: { operands: "nothing", writes: "-o" },
  file: { operands: "nothing", reads: "-f --files-from -m --magic-file" },
  [`echo printf ls ll stat du df test [ cd pushd popd Set-Location Push-Location Pop-Location pwd which whereis type command hash realpath readlink
    dirname basename export unset set local declare readonly read true false : exit return break continue sleep wait kill pkill killall
    ps pgrep tr seq date env printenv id whoami uname history alias trap eval lsof getfacl lsattr namei ldd
    info help tldr whatis apropos git:help git:status git:add git:branch git:remote git:rev-parse git:ls-files
    git:ls-tree git:check-ignore`]: { operands: "nothing" },
})

/** The subcommands of git that touch the files which their pathspecs match. */
export const TAKE_PATHSPECS = "grep diff show log rm restore checkout clean"

/** Programs that fetch every address among their words. */
export const FETCHERS = "pip npm pnpm yarn uv cargo go gem conda http https aria2c svn hg"

/** The options that give a program a file of addresses to fetch. */
export const ADDRESS_LISTS = byProgram({
  "wget aria2c": "-i --input-file",
  curl: "-K --config",
  "yt-dlp youtube-dl": "-a --batch-file",
  "pip uv": "-r --requirement --requirements --with-requirements -c --constraint",
})

/** Code in another language can do one of these only if it has such a word. Any code may read. */
export const SIGNS_IN_CODE = {
  run: /system|subprocess|popen|spawn|exec|shell|\.main\(|\bsh\b|\bqx\b|%x|^\s*(?:!|%%?[a-z]{2})/im,
  write:
    /write|create|open|save|dump|copy|move|rename|replace|mkdir|makedirs|touch|chmod|link|append|extract|connect|\bto_|>/i,
  walk: /\b(?:r?glob|walk|listdir|iterdir|scandir|readdir)(?:Sync|Dir)?\(/i,
  delete: /remove|unlink|\brm|delete|rename|move|replace/i,
} as const
