import { expect, it } from "vitest"
import { claude, codex, jsonl, zstdFrame } from "../support/logFixtures.ts"
import { callsByRun, readRuns } from "../support/readRuns.ts"

const text = claude.log("s", [claude.work("a"), claude.work("b")])
const SKIPPED = Buffer.of(0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 9)
/** Three calls, as `zstd -19` packed them. */
const PACKED =
  "KLUv/QRoTQMAMgcWEZB9ZCQPRPjI0cvRmmqy+7MOoHfVvxDQu+o/JqMfxD+sl6w18xTMZ/oyre15MP8gw/jND+LxB/Pu0BoxfviD+ExZxhFj9sH8szt/EFJqGsy7qFGm7zL7PAQAFlIB+5CMG1yrocBRUM46yw=="

it("reads what the zstd program wrote", async () => {
  expect(await callsByRun({ "s.jsonl.zst": Buffer.from(PACKED, "base64") })).toEqual({
    "s.jsonl.zst": ["t0", "t1", "t2"],
  })
})

it.each([
  ["several blocks", zstdFrame([text.slice(0, 99), text.slice(99), 100_000])],
  ["a frame for each character", Buffer.concat(text.split("").map((char) => zstdFrame([char])))],
  ["frames to skip", Buffer.concat([SKIPPED, zstdFrame([text]), SKIPPED])],
])("reads zstd with %s", async (_, content) => {
  const { runs } = await readRuns({ "s.jsonl.zst": content })
  expect(runs).toMatchObject([{ calls: ["a", "b"], run: { findings: [], bytes: content.length } }])
})

it("refuses zstd that is cut short at any byte", async () => {
  const packed = Buffer.from(PACKED, "base64")
  const files = Object.fromEntries(
    Array.from(packed.subarray(4), (_, n) => [`${n}.jsonl.zst`, packed.subarray(0, n + 4)]),
  )
  const { outcomes } = await readRuns(files)
  expect(outcomes.map(({ finding }) => finding?.id)).toEqual(Array(packed.length - 4).fill("trace.zstd"))
})

it("reads no other text from zstd that has a checksum and a damaged byte", async () => {
  const packed = Buffer.from(PACKED, "base64")
  const damaged = Array.from(packed, (byte, at) => [`${at}.jsonl.zst`, packed.with(at, byte ^ 1)] as const)
  // The header holds no text.
  const { outcomes } = await readRuns(Object.fromEntries(damaged.slice(6)))
  expect(outcomes.map(({ finding }) => finding?.id)).toEqual(Array(packed.length - 6).fill("trace.zstd"))
})

it("checks each frame by itself, also where a checksum lies across two reads", async () => {
  const packed = Buffer.from(PACKED, "base64")
  const skip = (size) =>
    Buffer.concat([SKIPPED.subarray(0, 4), Buffer.from(Uint32Array.of(size).buffer), Buffer.alloc(size)])
  const files = [0, 1, 2, 3, 4].map((n) => [
    `${n}.jsonl.zst`,
    Buffer.concat([skip(1016 - packed.length + n), packed, packed, zstdFrame([jsonl([claude.turnEnd])])]),
  ])
  const { runs } = await readRuns(Object.fromEntries(files))
  expect(runs.map(({ run }) => run.complete)).toEqual(Array(5).fill(true))
})

it.each([
  ["is followed by other bytes", Buffer.concat([zstdFrame([text]), Buffer.from(text)]), "damaged"],
  ["expands past the limit", zstdFrame(Array(5000).fill(2 ** 17)), "250-fold"],
  ["needs too large a window", Buffer.concat([zstdFrame([text]), zstdFrame([1], 26)]), "32 MiB"],
])("zstd that %s is unreadable", async (_, content, words) => {
  const { outcomes } = await readRuns({ "s.jsonl.zst": content })
  expect(outcomes).toMatchObject([{ finding: { id: "trace.zstd", message: expect.stringContaining(words) } }])
})

it("finds subagents that are compressed", async () => {
  const packed = (rows) => zstdFrame([jsonl(rows)])
  expect(
    await callsByRun({
      "c/s.jsonl.zst": packed(claude.of("s", claude.delegate("x"))),
      "c/s/subagents/agent-x.jsonl.zst": zstdFrame([claude.agentLog("s", claude.work("inner"))]),
      "x/p.jsonl": jsonl([codex.meta("p"), codex.spawn("k")]),
      "x/k.jsonl.zst": packed([codex.meta("k", codex.childOf("p")), codex.work("inner")]),
    }),
  ).toEqual({ "c/s.jsonl.zst": ["Agent", "inner"], "x/p.jsonl": ["spawn_agent", "inner"] })
})
