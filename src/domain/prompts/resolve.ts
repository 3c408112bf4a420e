import { unescape } from "node:querystring"
import type { Finding } from "../base/finding.ts"
import { isMarkdown, joinPath, leavesRoot, type Listing, parentOf, type Unit } from "./catalog.ts"
import { isNested, type Lead, type Referrer, roleOf } from "./following.ts"
import type { Edge, References, Unresolved } from "./graph.ts"
import type { Mention } from "./mentions.ts"

/** Where a mention leads. With a `reason` it leads nowhere, and `to` is what was looked for. */
interface Target extends Lead {
  readonly reason?: Unresolved["reason"]
}

interface Scope extends Referrer {
  readonly listing: Listing
  readonly textOf: (path: string) => string
  readonly followSlash: boolean
  readonly isSample: (reference: Unresolved) => boolean
}

const BUILT_IN_AGENTS = new Set(["general-purpose", "Explore", "Plan", "Bash", "statusline-setup", "claude-code-guide"])
const PLACEHOLDER = /[{}$<>*~]|\.\.\./
const LONGEST_PATH = 1024
const VARIABLE = /^\$\{?CLAUDE_(\w+)\}?\/(.*)$/

/** A name that a run fills in may be of any document or script there. Data under such a name is what a run writes. */
const EVERY_FILE = /^([^*]+)\/(?:\*\.\w+|[^/]*[{$<][^/]*\.(?:md|txt|sh|py|[cm]?[jt]s))$/
const SCRIPT = /\.(?:sh|py|rb|ps1|pl|php|lua|[cm]?[jt]s)$/

const found = (units: ReadonlyArray<Unit>): Array<Target> => units.map(({ path }) => ({ to: path }))

/** A skill and a command are invoked alike, so either answers to the other's spelling. */
const fitting = (units: ReadonlyArray<Unit>, { form, kind }: Mention): ReadonlyArray<Unit> => {
  if (form === "bare-name" && kind === undefined) return units.filter((unit) => unit.kind !== "command")
  if (kind === undefined && form !== "slash") return units
  return units.filter((unit) => (unit.kind === "agent") === (kind === "agent"))
}

const DECLARED_NAME = /\bmeta\s*=\s*\{[^]{0,2000}?\bname["']?:\s*["'`]([\w-]+)/

/** The script of a plugin's workflow, which is started as `plugin:name` too: by its file's name, or the one it declares. */
const workflowOf = (plugin: string, name: string, { catalog, listing, textOf }: Scope): Array<Target> => {
  const folder = joinPath(catalog.plugins.get(plugin)!.folder, "workflows")
  return (listing.kindOf(folder) === "directory" ? listing.filesUnder(folder) : [])
    .filter((path) => /\.(?:m?js|ts)$/.test(path))
    .filter((path) => path.startsWith(`${folder}/${name}.`) || DECLARED_NAME.exec(textOf(path))?.[1] === name)
    .map((to) => ({ to }))
}

const byName = (mention: Mention, scope: Scope): Array<Target> => {
  const { from, catalog } = scope
  const { kind } = mention
  const target = mention.target.replace(/^\$/, "")
  const colon = target.indexOf(":")
  if (colon > 0 && catalog.plugins.has(target.slice(0, colon))) {
    const [plugin, name] = [target.slice(0, colon), target.slice(colon + 1).replace(/^:/, "")]
    const units = catalog.namedIn(plugin, name)
    const fit = fitting(units, mention)
    const all = [...found(fit.length > 0 ? fit : units), ...(kind === undefined ? workflowOf(plugin, name, scope) : [])]
    return all.length === 0 ? [{ to: target, reason: "missing" }] : all
  }
  const own = fitting(catalog.namedIn(catalog.homeOf(from)?.plugin ?? null, target), mention)
  if (own.length > 0) return found(own)
  const project = fitting(catalog.namedIn(null, target), mention)
  if (project.length > 0 || BUILT_IN_AGENTS.has(target)) return found(project)
  const others = fitting(catalog.named(target), mention)
  if (others.length > 1) return [{ to: target, reason: "ambiguous" }]
  if (others.length === 1 || kind === undefined) return found(others)
  return [{ to: target, reason: colon > 0 ? "external" : "missing" }]
}

/** The folder that `notes/*.md` takes its files from. One that is added to it changes the prompt too. */
const folderOfFiles = (path: string, bases: ReadonlyArray<string>, listing: Listing): Array<Target> => {
  const folder = EVERY_FILE.exec(path)?.[1]
  if (folder === undefined || !/^(?:\.\.?\/)*\w[\w/-]*$/.test(folder)) return []
  const to = bases
    .map((base) => joinPath(base, folder))
    .find((place) => !leavesRoot(place) && listing.kindOf(place) === "directory")
  // Such a pattern may as well be about the user's files, so the words around it decide.
  return to === undefined ? [] : [{ to, inProject: true }]
}

/** The folders that hold a prompt's own files: its skill's, and its plugin's. */
const ownFolders = ({ from, catalog }: Scope): Array<string> => {
  const [skill, home] = [catalog.skillOf(from), catalog.homeOf(from)]
  return [...(skill ? [parentOf(skill.path)] : []), ...(home?.plugin ? [home.folder] : [])]
}

/** The file of the prompt's own that a path ends in. A bare `README.md` may be anyone's, but a script is meant to run. */
const behindStandIn = (rest: string, scope: Scope): Array<Target> => {
  const { from, listing } = scope
  const isScript = SCRIPT.test(rest)
  if (!isScript && !isNested(rest)) return []
  const folders = ownFolders(scope)
  const project = isScript && !scope.catalog.homeOf(from)?.plugin ? [""] : []
  const places = [parentOf(from), ...folders, ...project].map((base) => joinPath(base, rest))
  const near = places.find((to) => !leavesRoot(to) && listing.kindOf(to) === "file")
  if (near !== undefined) return [{ to: near }]
  if (!isScript || folders.length === 0) return []
  return listing.filesUnder(folders.at(-1)!).flatMap((to) => (to.endsWith(`/${rest}`) ? [{ to }] : []))
}

/** What a search for the end of a path finds among the prompt's own files, or else in the other plugins. */
const sought = (end: string, { from, catalog, listing }: Scope): Array<Target> => {
  const among = (folders: ReadonlyArray<string>) =>
    folders.flatMap((folder) => listing.filesUnder(folder)).filter((path) => `/${path}`.endsWith(end))
  const home = catalog.homeOf(from)
  const own = among(home?.folder || home?.plugin ? [home.folder] : [])
  return (own.length > 0 ? own : among([...catalog.plugins.values()].map(({ folder }) => folder))).map((to) => ({ to }))
}

const underVariable = (variable: string, rest: string, { from, catalog, listing }: Scope): Array<Target> => {
  const skill = catalog.skillOf(from)
  const base =
    variable === "PROJECT_DIR"
      ? ""
      : variable === "SKILL_DIR"
        ? parentOf(skill?.path ?? from)
        : catalog.homeOf(from)?.folder
  if (base === undefined) return []
  if (PLACEHOLDER.test(rest)) return variable === "PROJECT_DIR" ? [] : folderOfFiles(rest, [base], listing)
  const to = joinPath(base, rest)
  if (leavesRoot(to)) return [{ to, reason: "outside_root" }]
  const kind = listing.kindOf(to)
  // A folder above is a place to start from, and the project's also holds what a run works on and writes.
  if (to === "" || `${base}/`.startsWith(`${to}/`) || (variable === "PROJECT_DIR" && kind !== "file")) return []
  return [kind === undefined ? { to, reason: "missing" } : { to }]
}

/** The folders that a relative path may start from, likeliest first. */
const basesOf = (form: Mention["form"], { from, catalog }: Scope): Array<string> => {
  const skill = catalog.skillOf(from)
  const near = skill === undefined ? [parentOf(from)] : [parentOf(from), parentOf(skill.path)]
  if (form !== "include") return near
  const home = catalog.units.get(from)?.home
  return home === undefined ? [...near, ""] : [home.plugin === null ? parentOf(home.folder) : "", ...near]
}

/** The one document of a name that the prompts share. A template's name stands for the copy that a run makes of it. */
const sharedDocument = (name: string, { from, catalog, listing }: Scope): Array<Target> => {
  const folder = catalog.homeOf(from)?.folder
  if (!folder || !isMarkdown(name)) return []
  const [to, other] = listing.filesUnder(folder).filter((path) => path.endsWith(`/${name}`))
  if (
    to === undefined ||
    other !== undefined ||
    catalog.units.has(to) ||
    catalog.skillOf(to) ||
    /\/templates?\//.test(to)
  )
    return []
  return [{ to, byName: true }]
}

const byPath = ({ form, target, quoted }: Mention, scope: Scope): Array<Target> => {
  const { from, catalog, listing } = scope
  if (target.length > LONGEST_PATH) return []
  if (form === "import") {
    const [to, kind] = target.endsWith("/*") ? [parentOf(target), "directory"] : [target, "file"]
    return listing.kindOf(to) === kind ? [{ to }] : []
  }
  if (target.startsWith("$/")) return behindStandIn(target.slice(2), scope)
  if (target.startsWith("**/")) return sought(target.slice(2), scope)
  const [, variable, rest] = VARIABLE.exec(target) ?? []
  if (variable !== undefined) return form === "link" ? [] : underVariable(variable, rest!, scope)
  const path = form === "link" ? unescape(target.replace(/[#?].*/, "")) : target.replace(/:\d[\d:-]*$/, "")
  if (path === "" || path[0] === "/" || path.includes(":")) return []
  if (PLACEHOLDER.test(path)) {
    const folders = folderOfFiles(path, path[0] === "." ? [parentOf(from)] : ownFolders(scope), listing)
    // A skill's folder comes along anyway, and there a stand-in is mostly for a file that is yet to be written.
    const skill = path.includes("*") ? undefined : catalog.skillOf(from)
    return folders.filter(({ to }) => skill === undefined || catalog.skillOf(`${to}/`) !== skill)
  }
  const places = basesOf(form, scope).map((base) => joinPath(base, path))
  for (const to of places) {
    const kind = listing.kindOf(to)
    const isAside = kind === "directory" && path.startsWith("../") && catalog.skillOf(`${to}/`) !== undefined
    if (kind === "file" || kind === "outside" || isAside)
      return [{ to, inProject: form === "include" && !to.includes("/") }]
  }
  const home = catalog.homeOf(from)
  const project = home?.plugin === null ? parentOf(home.folder) : ""
  // `@README.md` is the user's, not the one that describes the plugin.
  const isUsers = form === "include" && !isNested(path)
  for (const base of [isUsers ? project : (home?.folder ?? ""), project, ""]) {
    const to = joinPath(base, path)
    if (listing.kindOf(to) !== "file") continue
    const its = catalog.homeOf(to)
    // Where a plugin runs, `.claude/` is the user's.
    const amongPrompts = (its?.plugin || !home?.plugin) && (its?.folder || catalog.units.has(to) || catalog.skillOf(to))
    return [{ to, inProject: !(amongPrompts && isNested(path)) }]
  }
  const to = places[0]!
  if (form === "path-mention") return sharedDocument(path, scope)
  if (quoted || !/\.\w+$/.test(path)) return []
  if (leavesRoot(to)) return [{ to, reason: "outside_root" }]
  return isMarkdown(to) ? [{ to, reason: "missing" }] : []
}

const TROUBLES = {
  missing: ["is not in the tree", "Correct the reference or add its target"],
  external: ["belongs to a plugin outside the tree, so changes to it are not seen", "Choose a root that holds both"],
  ambiguous: ["is a name in several plugins, so none of them is followed", "Write it as `plugin:name`"],
  outside_root: ["lies outside the root, so it is not read", "Move it inside or choose a wider root"],
} as const

/** Spellings that an agent acts on. Prose, links and advice to the user may well name what is not there. */
const BINDING = new Set(["task", "subagent_type", "skill-key", "frontmatter", "root-variable", "configured"])

/** Without its plugin, a name may be of something built in or installed beside the tree. */
export const mayBeElsewhere = ({ to, form, reason }: Unresolved): boolean =>
  reason === "missing" && (form === "skill-key" || form === "task") && !to.includes(":")

/** The finding for a reference that leads nowhere. */
export const explainUnresolved = (reference: Unresolved, isSample = false): Finding => {
  const { from, to, line, form, reason } = reference
  const isBroken = reason === "missing" && BINDING.has(form) && !isSample && !mayBeElsewhere(reference)
  return {
    id: `prompts.${reason === "missing" ? "dangling" : reason}`,
    severity: reason === "outside_root" || isBroken ? "error" : "warning",
    message: `\`${to}\` ${TROUBLES[reason][0]}.`,
    place: { file: from, ...(line > 0 && { line }) },
    repair: `${TROUBLES[reason][1]}, or list it under \`prompts.drop_edges\` in the settings.`,
  }
}

const PATH_FORMS = new Set(["include", "root-variable", "link", "path-mention", "import"])

/** Sorts what a file names: one row for each target, by its surest spelling, in the order of their lines. */
export const resolveMentions = (named: ReadonlyArray<Mention>, scope: Scope): Omit<References, "problems"> => {
  const { from } = scope
  const edges = new Map<string, Edge>()
  const mentions = new Map<string, Edge>()
  const unresolved = new Map<string, Unresolved>()
  const keep = <A extends Edge>(rows: Map<string, A>, row: A) => {
    const known = rows.get(row.to)?.form
    const isSurer = known === "slash" ? row.form !== "slash" : known === "bare-name" && row.form === "namespaced"
    if (known === undefined || isSurer) rows.set(row.to, row)
  }
  for (const mention of named) {
    const { form, line } = mention
    for (const target of PATH_FORMS.has(form) ? byPath(mention, scope) : byName(mention, scope)) {
      const { to, reason } = target
      if (to === from || (form !== "namespaced" && edges.has(to) && edges.get(to)?.form !== "slash")) continue
      const role = form === "slash" && scope.followSlash ? "edge" : roleOf(mention, target, scope)
      if (reason === undefined) {
        if (role !== undefined) keep(role === "edge" ? edges : mentions, { from, to, line, form })
      } else if (role === "edge" || form !== "bare-name") {
        const [row, known] = [{ from, to, line, form, reason }, unresolved.get(to)]
        // An example of it must not hide the line that needs it.
        if (known !== undefined && BINDING.has(form) && scope.isSample(known) && !scope.isSample(row))
          unresolved.delete(to)
        keep(unresolved, row)
      }
    }
  }
  const inOrder = <A extends Edge>(rows: Map<string, A>) => [...rows.values()].sort((a, b) => a.line - b.line)
  return {
    edges: inOrder(edges),
    mentions: inOrder(mentions).filter(({ to }) => !edges.has(to)),
    unresolved: inOrder(unresolved),
  }
}
