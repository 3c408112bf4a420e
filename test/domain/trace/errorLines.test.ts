import fc from "fast-check"
import { expect, test } from "vitest"
import { complaintIn, errorIn, showsFailure } from "../../../src/domain/trace/errorLines.ts"

const noise = (line) => `${line}\n`.repeat(30)

test.each([
  [
    "Gemini CLI's shell",
    "Output: Unit bot.service could not be found.\nExit Code: 4\nProcess Group PGID: 332",
    "Unit bot.service could not be found.",
  ],
  ["Gemini CLI's shell, when nothing was printed", "Output: (empty)\nExit Code: 1\nProcess Group PGID: 332", ""],
  [
    "a command in a script of Codex",
    'Script completed\nWall time 0.4 seconds\nOutput:\n{\n  "chunk_id": "f5",\n  "exit_code": 128,\n  "output": "\nfatal: no such path\n"\n}',
    "fatal: no such path",
  ],
  [
    "Codex, when it repeats the command",
    "Command: /bin/zsh -lc 'echo\nwhich app'\nChunk ID: 8c\nProcess exited with code 1\nOutput:\napp not found\n",
    "app not found",
  ],
  [
    "a box of Rich",
    `Usage: app [OPTIONS]\n╭─ Error ───────╮\n│ No such       │\n│ command 'x'.  │\n╰───────────────╯\n${noise("ready")}`,
    "Error: No such command 'x'.",
  ],
  ["a command that ran out of time", "Exit code 124\nbun test v1.3.5 (1e86cebd)\n[SETUP] Done!", "it timed out"],
  ["one that had stated an error by then", "Exit code 124\nbun test v1.3.5 (1e86cebd)\nError: no db", "Error: no db"],
  ["zsh", `${noise("12:func a() error {")}(eval):1: == not found`, "(eval):1: == not found"],
  [
    "PowerShell's parser",
    "ParserError: \nLine |\n   2 |  cd app && $a = 1\n     |               ~\n     | Unexpected token '='.\n<exited with exit code 1>",
    "ParserError: Unexpected token '='.",
  ],
  [
    "Ruff",
    "F401 `os` imported but unused\n --> a.py:1:8\n  |\n1 | import os\n  |        ^^\n  |\nhelp: Remove it\n\nFound 1 error.\nNo fixes available.",
    "a.py:1:8: F401 `os` imported but unused",
  ],
  [
    "Bun's tests behind a monorepo's runner",
    `${noise("@a/b:test: (pass) throws an error for unknown flags")}@a/b:test: error: expect(received).toBe(expected)\n@a/b:test: Expected: 0\n@a/b:test: Received: 1\n@a/b:test: (fail) exits\nerror: script "test" exited with code 1`,
    "(fail) exits error: expect(received).toBe(expected) Expected: 0 Received: 1",
  ],
  [
    "a package's script",
    'Exit code 126\n$ turbo run test\nVolta error: no executable turbo\nerror: script "verify" exited with code 126',
    "Volta error: no executable turbo",
  ],
  [
    "a linter behind a task runner",
    "Exit code 1\n[lint] $ golangci-lint run\na.go:3:1: x is unused (unused)\n\tx := 1\n\t^\n1 issues:\n* unused: 1\n[lint] ERROR task failed",
    "a.go:3:1: x is unused (unused)",
  ],
  [
    "verbose Go tests",
    `${noise("=== RUN   TestB")}=== RUN   TestA\n    a_test.go:8: set up\n    a_test.go:9: got 1, want 2\n--- FAIL: TestA (0.00s)\n=== RUN   TestC\n    c_test.go:1: fine\nFAIL`,
    "--- FAIL: TestA (0.00s) a_test.go:9: got 1, want 2",
  ],
  [
    "Python",
    `Traceback (most recent call last):\n${noise('  File "a.py", line 1, in f\n    f()')}ModuleNotFoundError: No module named 'x'`,
    "ModuleNotFoundError: No module named 'x'",
  ],
  [
    "pytest",
    `===== test session starts =====\n${noise("tests/a.py ..")}E   assert 1 == 2\nFAILED tests/a.py::test_a - assert 1 == 2\n===== 1 failed in 0.1s =====`,
    "FAILED tests/a.py::test_a - assert 1 == 2",
  ],
  [
    "vitest in colour",
    `> app@1.0.0 test\n> vitest\n RUN v4\n × adds 3ms\n⎯⎯ Failed Tests 1 ⎯⎯\n\x1b[31m FAIL \x1b[0m a.test.ts > adds\nAssertionError: expected 1 to be 2\n Tests 1 failed`,
    "FAIL a.test.ts > adds AssertionError: expected 1 to be 2",
  ],
  [
    "jest",
    `> jest\nFAIL src/a.test.js\n  ● adds\n\n    expect(received).toBe(expected)\n\n    Expected: 2\n    Received: 1\n${noise("  3 | code")}Tests: 1 failed`,
    "FAIL src/a.test.js expect(received).toBe(expected) Expected: 2 Received: 1",
  ],
  [
    "a compiler after much progress",
    `${noise("Compiling a v1")}error[E0425]: cannot find value \`x\`\n${noise("  |")}`,
    "error[E0425]: cannot find value `x`",
  ],
  [
    "a commit hook",
    `${noise("[STARTED] Reverting because of errors...")}[FAILED] mdlint [FAILED]\n✖ mdlint:\n/a/b.md:4 error MD040/fence No language\nhusky - pre-commit script failed (code 1)`,
    "/a/b.md:4 error MD040/fence No language",
  ],
  [
    "Biome's warning",
    `a.ts:3:7 lint/style/useConst  FIXABLE  ━━━━\n\n  ! Use const.\n\n${noise("  > 3 │ let error")}  i It should not change.\nFound 1 warning.\ncheck ━━━━\n\n  × Some warnings were emitted while running checks.`,
    "a.ts:3:7: Use const. (lint/style/useConst)",
  ],
  [
    "Biome's formatter",
    `a.ts format ━━━━\n\n  × Not formatted:\n${noise("  1 1 │ throw error")}Found 1 error.\ncheck ━━━━\n\n  × Some errors were emitted while running checks.`,
    "× a.ts: Not formatted: (format)",
  ],
  [
    "a push",
    `${noise("Lint....Passed")} ! [rejected] main -> main (fetch first)\nerror: failed to push some refs\nhint: Pull.`,
    "! [rejected] main -> main (fetch first) error: failed to push some refs",
  ],
  [
    "Cargo's tests",
    `${noise("test a::error ... ok")}failures:\n---- a::b stdout ----\nthread 'a::b' (7) panicked at src/a.rs:1:4:\nno key\nnote: run with \`RUST_BACKTRACE=1\`\nfailures:\n a::b\ntest result: FAILED. 30 passed; 1 failed\nerror: test failed, to rerun pass \`--lib\``,
    "thread 'a::b' (7) panicked at src/a.rs:1:4: no key",
  ],
  [
    "rustfmt",
    `Diff in src/a.rs:15:\n${noise('\x1b(B\x1b[m\x1b[31m-  x.expect("failed")')}Diff in src/b.rs at line 2:\n }`,
    "Diff in src/a.rs:15 Diff in src/b.rs at line 2",
  ],
  ["a program that resets its colours", "\x1b[31mno such task\x1b(B\x1b[m", "no such task"],
  ["a script that lists what is wrong", `❌ Not clean:\n${noise("M a.ts")}`, "❌ Not clean: M a.ts"],
  ["a script that lists what it lacks", `Missing files:\n${noise("a.ts")}`, "Missing files: a.ts"],
  ["a command that went on", "Command running in background with ID: b1. See x", "it failed in the background"],
  ["a silent command over ssh", "Exit code 1\nUbuntu 24.04.4 LTS", ""],
  [
    "a command over ssh",
    "Warning: Permanently added 'web' (ED25519) to the list of known hosts.\nAuthorized uses only.\nDebian GNU/Linux 12\nUnit a.service could not be found.\nConnection to web closed.",
    "Unit a.service could not be found.",
  ],
  ["ssh itself", "Connection to web closed by remote host.", "Connection to web closed by remote host."],
  ["an installer", "Ubuntu 18.04 is not supported", "Ubuntu 18.04 is not supported"],
  ["a command that is silent", "Exit code 1", ""],
])("the error of %s is kept, and not its banner", (_, output, error) => expect(errorIn(output)).toBe(error))

test("an editor's complaint leaves out the text that it was given", () => {
  expect(complaintIn("<tool_use_error>String to replace not found.\nString: error</tool_use_error>")).toBe(
    "String to replace not found.",
  )
})

test.each([
  [`${noise('1 | const a = require("a")')}    ^\nReferenceError: a is not defined`, "ReferenceError: a is not defined"],
  ["Expecting value: line 1", "Expecting value: line 1"],
  ["", ""],
])("a tool that ran a program gives that program's error: %#", (stderr, error) => {
  expect(complaintIn(`Exit code: 1\n\nstdout:\n${noise("=== Agents ===")}\nstderr:\n${stderr}`)).toBe(error)
})

test("any output gives one short line, without the secret in it", () => {
  const secret = `ghp_${"a1B2".repeat(9)}`
  const line = fc.oneof(fc.string(), fc.constantFrom("--- FAIL: T", "=== RUN   T", "FAIL a", `Error: ${secret}`))
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      expect(errorIn(lines.join("\n"))).toMatch(/^(?!.*ghp_).{0,400}$/)
    }),
    { seed: 1, numRuns: 200 },
  )
})

test.each([
  ["error: test failed, to rerun pass `--lib`", true],
  ["thread 'main' panicked at src/a.rs:1:4:\nno key", true],
  ["thread 'refuses' panicked at src/a.rs:1:4:\nno key\ntest result: ok. 2 passed; 0 failed", false],
])("a panic shows a failure unless the tests then pass: %#", (output, hasFailed) => {
  expect(showsFailure("cargo test | tail", output)).toBe(hasFailed)
})
