import fc from "fast-check"
import { expect, test } from "vitest"
import { fits, sameName } from "../../../src/domain/matcher/wildcards.ts"
import { DEEP, markWildcards, ONE, STAR } from "../../../src/domain/syntax/shell/marks.ts"

const textOf = (letters, maxLength) => fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength })
const wild = textOf(["a", "b", STAR, ONE], 4)
const takes = (marked, name) => new RegExp(`^${marked.replaceAll(STAR, ".*").replaceAll(ONE, ".")}$`).test(name)

/** Every name of up to eight letters, which is enough for two of four marks to meet. */
const NAMES = Array.from({ length: 510 }, (_, n) =>
  (n + 2).toString(2).slice(1).replaceAll("0", "a").replaceAll("1", "b"),
)

test("two names with wildcards can be the same exactly when some name fits both", () => {
  const property = fc.property(wild, wild, (wanted, name) => {
    const meant = NAMES.filter((one) => takes(name, one))
    expect(sameName(wanted, name, false)).toBe(meant.some((one) => takes(wanted, one)))
    if (sameName(wanted, name, true)) expect(meant.filter((one) => !takes(wanted, one))).toEqual([])
  })
  fc.assert(property, { seed: 7, numRuns: 400 })
})

test("a glob covers a plain path exactly when its regular expression matches", () => {
  const [globs, paths] = [textOf(["a", "b", DEEP], 6), textOf(["a", "b"], 7)]
  const property = fc.property(globs, paths, (glob, path) => {
    expect(fits(glob.split(""), path.split(""), true)).toBe(takes(glob.replaceAll(DEEP, STAR), path))
  })
  fc.assert(property, { seed: 7, numRuns: 1000 })
})

test.each([
  ["src/**/*.ts", "src/*/a.ts", true, true],
  ["src/a/*.ts", "src/**/b.ts", false, true],
  ["src/**/*.ts", "**/a.py", false, false],
  ["**/.env", "app/*", false, false],
])("%s against %s: covers %s, may meet %s", (glob, path, covers, meets) => {
  const [a, b] = [glob, path].map((one) => markWildcards(one).split("/"))
  expect([fits(a, b, true), fits(a, b, false)]).toEqual([covers, meets])
})
