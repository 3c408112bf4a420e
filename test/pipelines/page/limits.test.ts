import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { RunTable } from "../../../src/domain/page/RunTable.ts"
import { coverage } from "../../../src/index.ts"
import { rereader } from "../../../src/pipelines/traces/reread.ts"
import { wholeRuns } from "../../../src/pipelines/view/wholeRuns.ts"
import { TraceReader } from "../../../src/services/TraceReader.ts"
import { inMemory } from "../../support/inMemory.ts"
import { release, RELEASES, running } from "../../support/page.ts"

const measuring = (into) => coverage({ paths: ["job"], audit: "audit.md", detail: { excerpts: false, into } })
const ONE = { ...RELEASES, ...release("job/a", [running("ls")]) }

it("a page takes 500,000 runs, and refuses one more", async () => {
  const holding = (count) => {
    const table = new RunTable()
    table.runs.length = count
    return table
  }
  const { run } = inMemory(ONE)
  const table = holding(499_999)
  await run(measuring(table))
  expect(table.runs).toHaveLength(500_000)
  const refused = await run(Effect.flip(measuring(holding(500_000))))
  expect(refused.problems[0]).toMatchObject({ id: "page.too_many", repair: expect.stringContaining("where") })
})

it("a page takes as many runs as the heap has room for, and refuses one more", async () => {
  const { run } = inMemory({ ...ONE, ...release("job/b", [running("pwd")]) })
  const table = new RunTable(2)
  await run(measuring(table))
  expect(table.runs).toHaveLength(2)
  const refused = await run(Effect.flip(measuring(new RunTable(1))))
  expect(refused.problems[0]).toMatchObject({ id: "page.too_many", repair: expect.stringContaining("raise the heap") })
})

/** Reads as the given reader does, but each of a run's steps says this. */
const saying = (message) =>
  Effect.updateService(TraceReader, (reader) => ({
    ...reader,
    open: (fold) =>
      reader.open({
        ...fold,
        start: (path) => {
          const { step, end } = fold.start(path)
          return { step: (one) => step({ ...one, message }), end }
        },
      }),
  }))

it("view opens a run of up to 200,000,000 characters, and names the repair for a longer one", async () => {
  const steps = Array.from({ length: 199 }, () => running("ls"))
  const { run } = inMemory({ ...RELEASES, ...release("job/a", steps) })
  const table = new RunTable()
  await run(measuring(table))
  const opening = (length) =>
    wholeRuns(table)
      .texts(0, 0, 0)
      .pipe(saying("x".repeat(length)))
  expect(await run(opening(999_000))).toEqual([])
  const { problems } = await run(Effect.flip(opening(1_000_001)))
  expect(problems[0]).toMatchObject({ id: "view.too_long", repair: expect.stringContaining("traces show --step") })
})

it("a page needs no digests, and still refuses the text of a run that has grown", async () => {
  const table = new RunTable()
  await inMemory(ONE).run(measuring(table))
  const again = Effect.scoped(
    Effect.flatMap(rereader({ needs: {}, start: () => ({ step: () => {}, end: () => "read" }) }), ({ read }) =>
      read(table.located),
    ),
  )
  expect(await inMemory(ONE).run(again)).toEqual(["read"])
  const grown = inMemory(release("job/a", [running("ls -l")]))
  expect((await grown.run(Effect.flip(again))).problems[0].id).toBe("trace.changed")
})
