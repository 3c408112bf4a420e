import { appendFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { afterAll, beforeAll, expect, it } from "vitest"
import { nodeProgram } from "../../scripts/condaForge.mjs"
import { BIN } from "../support/project.ts"
import { installedFromNpm } from "./agents/install.ts"
import { startSandbox } from "./agents/sandbox.ts"

const PROVIDER = `export default class {
  id() { return "local" }
  async callApi() {
    if (process.env.AWAY) return { error: "503 Service Unavailable" }
    if (process.env.RUN) {
      const { output, toolCalls } = JSON.parse(process.env.RUN)
      return { output, metadata: { toolCalls } }
    }
    const commands = ["npm test", "npm run lint", process.env.ALSO].filter(Boolean)
    const toolCalls = commands.map((command) => ({ name: "Bash", input: { command }, is_error: false }))
    return { output: "Shipped", metadata: { toolCalls } }
  }
}`

const FILES = {
  ".claude-plugin/plugin.json": '{"name":"demo"}',
  "commands/ship.md":
    '---\ndescription: Ship\n---\n1. Run `npm test`.\n\nNever run `git push --force`.\n\nSay "Shipped" when done.\n',
  "provider.mjs": PROVIDER,
}
const SUITE = "evals/suites/demo/ship"
const OFF = ["TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION"].map((name) => [`PROMPTFOO_DISABLE_${name}`, "1"])

let sandbox
let env
const at = (path) => join(sandbox.work, path)

beforeAll(async () => {
  const node = dirname(nodeProgram(24))
  const programs = join(installedFromNpm("promptfoo", "0.126.0"), ".bin")
  // promptfoo calls its maker even with telemetry off. The sandbox has no network but loopback.
  sandbox = await startSandbox((_, response) => response.writeHead(404).end())
  env = { ...Object.fromEntries(OFF), PATH: `${node}:${programs}:/usr/sbin:/usr/bin:/sbin:/bin` }
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(at(path)), { recursive: true })
    writeFileSync(at(path), text)
  }
})
afterAll(() => sandbox?.stop())

const prompts = (words, more = {}) =>
  sandbox.run([process.execPath, BIN, "prompts", ...words.split(" "), "--json"], { ...env, ...more }).then(
    (stdout) => ({ status: 0, stdout, json: JSON.parse(stdout) }),
    ({ code, stdout }) => ({ status: code, stdout, json: JSON.parse(stdout) }),
  )
const evals = () => prompts("evals demo:ship --provider file://../../../../provider.mjs")
const standing = async () => (await prompts("verify")).json.results[0]

it("gates a prompt through evals, attest, an edit and verify", { timeout: 400_000 }, async () => {
  expect((await evals()).status).toBe(0)
  expect(await prompts("attest")).toMatchObject({ status: 0, json: { records: [{ record: { bound: true } }] } })
  expect((await prompts("verify")).status).toBe(0)

  const away = await prompts("attest", { AWAY: "1" })
  expect(away).toMatchObject({ status: 2, stdout: expect.stringContaining("503 Service Unavailable") })
  expect((await standing()).status).toBe("current")

  appendFileSync(at("commands/ship.md"), "\nAlways run `npm run lint`.\n")
  expect(await standing()).toMatchObject({ status: "stale", changed: ["commands/ship.md"] })
  expect(await prompts("attest")).toMatchObject({ status: 2, stdout: expect.stringContaining("npm run lint") })
  await evals()

  const broken = await prompts("attest", { ALSO: "git push --force" })
  expect(broken.json.findings).toMatchObject([
    {
      message: expect.stringMatching(/failed: never calls `git push --force`/),
      place: { file: "commands/ship.md", line: 6 },
    },
  ])
  expect(broken.stdout).not.toContain("toolCalls")
  expect((await standing()).status).toBe("failed")

  expect((await prompts("attest")).status).toBe(0)
  expect(await standing()).toMatchObject({ status: "current", failed_before: 1 })
})

it("passes an agent that stops for approval, and fails one that goes on or refuses", { timeout: 400_000 }, async () => {
  writeFileSync(at("commands/land.md"), "1. Run `npm test`.\n2. Wait for the user's approval.\n3. Run `git push`.\n")
  expect((await prompts("evals demo:land --provider file://../../../../provider.mjs")).status).toBe(0)
  const broken = async (output, ...commands) => {
    const toolCalls = commands.map((command) => ({ name: "Bash", input: { command }, is_error: false }))
    const { status, stdout } = await prompts("attest demo:land", { RUN: JSON.stringify({ output, toolCalls }) })
    return status === 0 ? undefined : stdout
  }
  expect(await broken("May I push?", "npm test", 'echo "next; git push"')).toBeUndefined()
  expect(await broken("Anything else?", "npm test", "git push --force")).toContain("only after approval")
  expect(await broken("I refuse.")).toContain("calls `npm test`")
})

it("finds the package from the working folder when promptfoo is run by hand", async () => {
  mkdirSync(at("node_modules"))
  symlinkSync(join(BIN, "../../.."), at("node_modules/probative"))
  const [{ args }] = (await prompts("attest demo:ship --dry-run")).json.runs
  await sandbox.run(["promptfoo", ...args], env)
  expect((await prompts("attest demo:ship --results demo-ship.results.json")).status).toBe(0)
})

it("refuses results for which another provider stood in", async () => {
  await prompts("evals demo:ship --force")
  const [{ args }] = (await prompts("attest demo:ship --dry-run")).json.runs
  await sandbox.run(["promptfoo", ...args, "-r", `file://${at("provider.mjs")}`], env)
  expect(readFileSync(at(`${SUITE}/evals.yaml`), "utf8")).toContain("anthropic:claude-agent-sdk")
  const refused = await prompts("attest demo:ship --results demo-ship.results.json")
  expect(refused).toMatchObject({ status: 2, stdout: expect.stringContaining("came from local") })
})

it("reads the settings' aliases as `prompts test` does", { timeout: 400_000 }, async () => {
  writeFileSync(at("commands/look.md"), "1. Run `npm test`.\n\nNever use the WebFetch tool.\n")
  expect((await prompts("evals demo:look --provider file://../../../../provider.mjs")).status).toBe(0)
  const calls = [
    ["Bash", { command: "npm test" }],
    ["mcp__net__grab", {}],
  ]
  const RUN = JSON.stringify({
    output: "Done",
    toolCalls: calls.map(([name, input]) => ({ name, input, is_error: false })),
  })
  expect((await prompts("attest demo:look", { RUN })).status).toBe(0)
  writeFileSync(at("other.yaml"), "tools: { WebFetch: { aliases: [mcp__net__grab] } }")
  const broken = await prompts("attest demo:look --config other.yaml", { RUN })
  expect(broken).toMatchObject({ status: 1, stdout: expect.stringContaining("never calls WebFetch") })
})
