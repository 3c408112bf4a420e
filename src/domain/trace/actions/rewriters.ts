import { byProgram } from "../../syntax/shell/options.ts"

/** A program that changes files which its words need not name. Lists have blanks between their entries. */
export interface Rewriter {
  /** Globs for the names of the files that it changes, in the folders that it is given or else in its own. */
  readonly formats?: string
  /** Its operands are no paths, so it works on all of its own folder. */
  readonly isWhole?: true
  /** What it may write in its own folder, where `.` is anything. */
  readonly makes?: string
  /** Its folder stands for the git working tree around it. */
  readonly isTree?: true
  /** It may also delete there. */
  readonly deletes?: true
  /** It changes files only with one of these words, and with none of those. */
  readonly when?: string
  readonly unless?: string
}

const PYTHON = "*.py *.pyi *.ipynb"
const SCRIPTS = "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.vue *.svelte"
const STYLES = "*.css *.scss *.less"
const WEB = `${SCRIPTS} ${STYLES} *.json *.jsonc *.md *.mdx *.html *.yml *.yaml *.graphql`
const CHECKS = "--check --check-only --diff --dry-run"
const INSTALLS = "-g --global --dry-run"

/** A test runner, a linter or a compiler leaves the sources alone, unless it is told otherwise. */
export const CHECKER: Rewriter = { makes: "." }
export const TOLD_TO_CHANGE = /^(?:fmt|format|fix|-u)$|^--?(?:[\w-]+-)?(?:fix|write|update|bless|regen|accept)/

/** A program's name, subcommand or option that says that it makes or changes a project's files. */
export const SAYS_IT_CHANGES =
  /^(?:-[iwF]|--in-?place|new|init|apply|sync|snapshots?|install|add|remove)$|(?:^|\/)[\w:-]*(?:fmt|format|fix(?!t)|gen(?!t)|lint|tidy|codemod|scaffold|migrat|up(?:grade|date)|clean|commit|rename|replace|rewrite|(?<!dis)patch|bump|create)[\w:-]*(?:\.(?:sh|py|[cm]?[jt]s|rb|pl|go))?$/

/** A build makes its own folders. */
export const BUILD: Rewriter = { makes: "build dist out target" }
export const BUILD_NAME = /^(?:build|compile|all|package|assemble)(?:[:_-][\w:-]+)?$/

/** A name of a project's script, or of a program, that says it is a checker: `test`, `lint:css`, `format:check`. */
export const CHECKER_NAME =
  /^(?:[\w-]+[:_-])?(?:tests?|lint|check|typecheck|vet|help)(?:[:_-](?!.*(?:fix|update))[\w:-]+)?$/

/** Programs that run a project's own scripts by name. */
export const TASK_RUNNERS = "npm pnpm yarn bun make just task mise composer rake tox nox gradle gradlew mvn mvnw"

const TREE: Rewriter = { makes: ".", isTree: true, deletes: true }

const under = (program: string, subcommands: string): string => subcommands.replace(/\S+/g, `${program}:$&`)

/**
 * These change no file of the project that their words do not name, whatever those words say. Any other subcommand of
 * git may change any file in its folder, so a gap here makes a rule unclear, and never held.
 */
const QUIET = `break continue shift shopt let getopts mapfile readarray typeset wait jobs fg bg disown umask ulimit
  clear reset exec time sudo su xargs expr bc yes nproc free top uptime hostname groups getent sync tput
  stty ss netstat ip dig nslookup host uuidgen md5 shasum base32 shuf fmt locale lscpu lsblk nvidia-smi pidof
  journalctl systemctl service launchctl apt apt-cache dpkg dpkg-query apk dnf yum brew rustup nvm pyenv pip
  kubectl aws gcloud az gh glab psql mysql gpg redis-cli json.tool py_compile compileall tmux screen crontab q y n
  ${under("docker", "ps images logs inspect info version pull push build login stop start kill rm rmi")}
  ${under("go", "env list doc version install clean mod:download mod:graph mod:why mod:verify tool:cover")}
  ${under("cargo", "tree metadata search install doc")}
  ${["npm", "pnpm", "yarn"].map((program) => under(program, "view info list ls why root bin config outdated audit cache")).join(" ")}
  ${under("poetry", "show env")} ${under("mise", "tasks trust ls which where current install")}
  ${under(
    "git",
    `reflog rev-list merge-base describe shortlog show-ref show-branch for-each-ref symbolic-ref update-ref name-rev
    diff-index diff-tree diff-files range-diff cherry check-ref-format check-attr fsck gc count-objects hash-object
    write-tree commit-tree notes version maintenance worktree submodule:status submodule:sync submodule:init submodule:summary`,
  )}`

/** A name of several words is a program with its subcommands. */
export const REWRITERS = byProgram<Rewriter>({
  [QUIET]: {},
  [`go:test go:vet go:build cargo:test cargo:check cargo:bench pytest unittest mocha tap ava rspec ctest mypy
    pyright flake8 pyflakes pylint staticcheck revive shellcheck gcc g++ cc c++ clang clang++ rustc`]: CHECKER,
  tsc: { makes: ".", unless: "--noEmit -v" },
  "black ruff:format pyupgrade": { formats: PYTHON, unless: CHECKS },
  isort: { formats: PYTHON, unless: `${CHECKS} -c` },
  "ruff ruff:check": { formats: PYTHON, when: "--fix --fix-only --add-noqa", unless: "--diff" },
  "autopep8 yapf autoflake docformatter": { formats: PYTHON, when: "-i --in-place" },
  prettier: { formats: WEB, when: "-w --write" },
  "eslint oxlint standard xo": { formats: SCRIPTS, when: "--fix" },
  stylelint: { formats: STYLES, when: "--fix" },
  "biome:format biome:check biome:lint": { formats: WEB, when: "--write --fix --apply --apply-unsafe" },
  "deno:fmt dprint:fmt oxfmt": { formats: WEB, unless: CHECKS },
  "markdownlint markdownlint-cli2": { formats: "*.md", when: "-f --fix" },
  "jest vitest": { formats: `*.snap ${SCRIPTS}`, isWhole: true, when: "-u --update --updateSnapshot" },
  "gofmt goimports gofumpt": { formats: "*.go", when: "-w" },
  "go:fmt go:fix": { formats: "*.go", unless: "-n" },
  "golangci-lint:fmt": { formats: "*.go", unless: CHECKS },
  "golangci-lint:run": { formats: "*.go", when: "--fix" },
  "go:mod:tidy go:mod:init go:mod:edit go:get": { makes: "go.mod go.sum", unless: "-diff -json -print" },
  "go:mod:vendor": { makes: "vendor" },
  rustfmt: { formats: "*.rs", unless: CHECKS },
  "cargo:fmt cargo:fix": { formats: "*.rs", isWhole: true, unless: CHECKS },
  "cargo:clippy": { formats: "*.rs", isWhole: true, when: "--fix" },
  "cargo:add cargo:remove": { makes: "Cargo.toml Cargo.lock", unless: CHECKS },
  "cargo:build": { makes: "target" },
  "cargo:clean": { makes: "target", deletes: true },
  "cargo:update": { makes: "Cargo.lock", unless: CHECKS },
  "clang-format": { formats: "*.c *.h *.cc *.cpp *.hpp", when: "-i" },
  shfmt: { formats: "*.sh *.bash", when: "-w --write" },
  "rubocop standardrb": { formats: "*.rb", when: "-a -A -x --fix --autocorrect --autocorrect-all --auto-correct" },
  "terraform:fmt tofu:fmt": { formats: "*.tf *.tfvars", unless: "-check -write=false" },
  "dotnet:format": { formats: "*.cs *.vb", isWhole: true, unless: "--verify-no-changes" },
  "mix:format": { formats: "*.ex *.exs", unless: "--check-formatted" },
  "dart:format": { formats: "*.dart" },
  "php-cs-fixer:fix phpcbf pint": { formats: "*.php", unless: `${CHECKS} --test` },
  codespell: { formats: "*", when: "-w --write-changes" },
  "npm:install npm:uninstall npm:update": { makes: "node_modules package.json package-lock.json", unless: INSTALLS },
  "npm:init:-y npm:init:--yes": { makes: "package.json" },
  "npm:pkg:set npm:pkg:delete npm:pkg:fix pnpm:pkg:set pnpm:pkg:delete": { makes: "package.json" },
  "npm:version pnpm:version yarn:version": { makes: "package.json package-lock.json" },
  "npm:config:set npm:config:delete npm:set pnpm:config:set pnpm:config:delete": { makes: "~/.npmrc .npmrc" },
  "pip:config:set pip:config:unset": { makes: "~/.config/pip/pip.conf ~/.pip/pip.conf" },
  "conda:init mamba:init micromamba:shell:init pnpm:setup": { makes: "~/.bashrc ~/.zshrc ~/.bash_profile" },
  "changeset:version": { makes: ".", deletes: true },
  "dart:pub:get flutter:pub:get": { makes: ".dart_tool pubspec.lock", unless: CHECKS },
  "git:submodule:add": { makes: ".gitmodules" },
  "npm:ci": { makes: "node_modules", unless: INSTALLS },
  "npm:audit:fix": { makes: "node_modules package.json package-lock.json", unless: INSTALLS },
  "pnpm:install pnpm:add pnpm:remove pnpm:update": {
    makes: "node_modules package.json pnpm-lock.yaml",
    unless: INSTALLS,
  },
  "yarn:install yarn:add yarn:remove yarn:upgrade": { makes: "node_modules package.json yarn.lock" },
  "bun:install bun:add bun:remove bun:update": { makes: "node_modules package.json bun.lock", unless: INSTALLS },
  "uv:add uv:remove": { makes: ".venv pyproject.toml uv.lock" },
  "uv:lock uv:sync": { makes: ".venv uv.lock", unless: CHECKS },
  "poetry:add poetry:remove": { makes: "pyproject.toml poetry.lock", unless: CHECKS },
  "poetry:lock poetry:update": { makes: "poetry.lock", unless: CHECKS },
  "git:pull git:merge git:rebase git:cherry-pick git:revert git:submodule:update gh:pr:checkout": TREE,
  "aws:s3:sync pip:download gh:repo:clone gh:run:download gh:release:download": { makes: "." },
  "7z 7za 7zr 7zz unrar": { makes: ".", when: "x e" },
  cpio: { makes: ".", when: "-i --extract", unless: "-t --list" },
  // To delete the branch, these leave it for another.
  "gh:pr:merge gh:pr:close": { ...TREE, when: "-d --delete-branch" },
  "gh:repo:sync": TREE,
  "git:stash": { ...TREE, unless: "list show drop clear" },
  "git:switch": { ...TREE, unless: "-c --create" },
})
