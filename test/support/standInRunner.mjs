#!/usr/bin/env node
// Takes promptfoo's `eval` arguments and writes results in its format. A test passes unless its name starts with "fails".
import { readFileSync, realpathSync, writeFileSync } from "node:fs"
import { parseArgs } from "node:util"
import { parse } from "yaml"

export const resultsFor = (args, read) => {
  const text = { type: "string" }
  const options = {
    c: text,
    o: text,
    j: text,
    var: text,
    tag: { ...text, multiple: true },
    "no-cache": { type: "boolean" },
  }
  const { values } = parseArgs({ args, options, allowPositionals: true })
  const { tests, providers } = parse(read(values.c))
  const rows = tests.map((testCase, testIdx) => {
    const pass = !testCase.description.startsWith("fails")
    const componentResults = testCase.assert.map((assertion) => ({ pass, reason: "as scripted", assertion }))
    return {
      testIdx,
      promptIdx: 0,
      success: pass,
      provider: { id: providers[0] },
      testCase,
      gradingResult: { componentResults },
    }
  })
  const tags = Object.fromEntries(values.tag.map((tag) => tag.split("=")))
  return {
    file: values.o,
    document: { results: { timestamp: new Date().toISOString(), results: rows }, config: { tests, tags } },
  }
}

if (realpathSync(process.argv[1]) === import.meta.filename) {
  const { file, document } = resultsFor(process.argv.slice(2), (path) => readFileSync(path, "utf8"))
  writeFileSync(file, JSON.stringify(document))
}
