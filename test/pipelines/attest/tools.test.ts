import { expect, it, onTestFinished } from "vitest"
import { planAttestation } from "../../../src/pipelines/attest/attest.ts"
import { check } from "../../../src/promptfoo.ts"
import { gate, SUITE, suiteOf } from "../../support/gate.ts"
import { project } from "../../support/project.ts"

const config = { match: { not: { called: { tool: "deploy" } } } }
const suite = { ...suiteOf("first"), defaultTest: { assert: [{ type: "javascript", value: "true", config }] } }
const TOOLS = {
  deploy: { any: [{ tool: "launch" }] },
  launch: { aliases: ["mcp__*__go_live"] },
  other: { aliases: ["a"] },
}
const worldWith = (tools) => gate({ [SUITE]: suite, "probative.yaml": { tools } })

const graded = (name, vars) =>
  check("", { config, vars, providerResponse: { metadata: { toolCalls: [{ name, input: {}, is_error: false }] } } })

const varsOf = async (world) => {
  const [{ args }] = (await world.run(planAttestation())).runs
  return Object.fromEntries([args[args.indexOf("--var") + 1].split("=")])
}

const workIn = (files) => {
  const before = process.cwd()
  process.chdir(project(files).path("."))
  onTestFinished(() => process.chdir(before))
}

it("hands the settings' tools to promptfoo, so that an alias breaks a ban", async () => {
  const vars = await varsOf(worldWith(TOOLS))
  expect(["mcp__ops__go_live", "Read"].map((name) => graded(name, vars).pass)).toEqual([false, true])
})

it("takes the working folder's tools only where none are handed over", async () => {
  workIn({ "probative.yaml": JSON.stringify({ tools: TOOLS }) })
  expect(graded("mcp__ops__go_live").pass).toBe(false)
  expect(graded("mcp__ops__go_live", await varsOf(worldWith(undefined))).pass).toBe(true)
})

it("passes nothing under settings that cannot be read", () => {
  workIn({ "probative.yaml": "tools: [" })
  expect(graded("Read")).toMatchObject({ pass: false, reason: expect.stringContaining("settings") })
})

it.each([
  ["is defined", undefined, TOOLS, "stale"],
  ["is dropped", TOOLS, undefined, "stale"],
  ["gains an alias through another", TOOLS, { ...TOOLS, launch: { aliases: ["ship"] } }, "stale"],
  ["stays, and another changes", TOOLS, { ...TOOLS, other: { aliases: ["b"] } }, "current"],
])("judges an attestation after a tool of its suite %s", async (_, before, after, status) => {
  const world = worldWith(before)
  await world.attest()
  expect((await world.standing()).status).toBe("current")
  world.write({ "probative.yaml": { tools: after } })
  expect(await world.standing()).toMatchObject({ status, changed: status === "stale" ? ["probative.yaml#tools"] : [] })
})
