# What the machine lacked. These say more about the image than about the agent.
- id: missing_command
  severity: note
  summary: meets "command not found"
  why: The agent spends steps on a program that its image lacks.
  # Bash signs with the name of the script that it runs, and a workspace's runner puts the package and task before that.
  # Only what is spelt as programs are is named: other text that reaches a shell may be a password.
  group_by: &missing
    contains: not found
    pattern: '^(?: *[@\w/.-]+ [\w:-]+: (?=/))?(?:\S*sh|sudo|\(eval\)|[^\s:]+(?=: line \d+: \S+ command)):(?: line \d+:| ?\d+:)? (?:(?:(\d?[a-z][a-z_+-]{0,19}(?:\d|64|\d\.\d\d?)?)|[\w.+-]+): (?:command )?not found|command not found: (?:(\d?[a-z][a-z_+-]{0,19}(?:\d|64|\d\.\d\d?)?)|\S+))\r?$'
  expect: { not: { output: *missing } }
  examples:
    fires:
      - { steps: [{ run: jq ., output: "bash: jq: command not found" }] }
      - { steps: [{ run: jq ., output: "/bin/sh: 1: jq: not found" }] }
      - { steps: [{ run: jq ., output: "(eval):1: command not found: jq" }] }
      - { steps: [{ run: git commit, output: ".git/hooks/pre-commit: line 3: jq: command not found" }] }
      - { steps: [{ run: bun run build, output: "@app/core build: /usr/bin/bash: line 1: tsc: command not found" }] }
    quiet:
      - { steps: [{ run: lint, output: "app.conf: line 3: include: not found" }] }
      - { steps: [{ run: cat notes.md, output: "It said: bash: jq: command not found" }] }
      - { steps: [{ run: cat run.py, output: 'print("error: command not found")' }] }

- id: missing_module
  severity: note
  summary: meets a Python or Node module that cannot be imported
  why: The agent spends steps on installing it, or on finding the interpreter that has it.
  expect:
    not:
      any:
        - output: { contains: No module named, pattern: '^(?:(?:E +)?ModuleNotFoundError|\S*python[\d.]*): No module named ' }
        - output: { contains: Cannot find, pattern: '^(?:[@\w/.-]+ [\w:-]+: )?[Ee]rror(?: \[ERR_MODULE_NOT_FOUND\])?: Cannot find (?:module|package) [''"][^./]' }
  examples:
    fires:
      - { steps: [{ run: python a.py, output: "ModuleNotFoundError: No module named 'numpy'" }] }
      - { steps: [{ run: node a.cjs, output: "Error: Cannot find module 'zod'" }] }
      - { steps: [{ run: node a.mjs, output: "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod' imported from /app/a.mjs" }] }
      - { steps: [{ run: bun test, output: "error: Cannot find package 'zod' from '/app/a.ts'" }] }
      - { steps: [{ run: bun run test, output: "@app/cli test: error: Cannot find module '@app/core' from '/app/a.ts'" }] }
    quiet:
      - { steps: [{ run: bun test, output: "error: Cannot find module './b' from '/app/a.ts'" }] }
      - { steps: [{ run: cat a.py, output: "except ModuleNotFoundError:  # No module named yaml" }] }

- id: no_network
  severity: note
  summary: cannot resolve a host's name
  why: A task that needs a download cannot pass without a network.
  expect:
    not:
      output:
        contains: resol
        pattern: '^(?:curl: \(6\) Could not resolve host|fatal: unable to access \S+ Could not resolve host|wget: unable to resolve host|ssh: Could not resolve hostname| *Temporary failure resolving |(?:WARNING: Retrying|\S+Error:) [^\n]{0,400}Temporary failure in name resolution)'
  examples:
    fires:
      - { steps: [{ run: curl example.com, output: "curl: (6) Could not resolve host: example.com" }] }
    quiet:
      - { steps: [{ run: cat retry.py, output: 'if "Could not resolve host" in error:' }] }

- id: out_of_resources
  severity: note
  summary: runs out of memory or of disk
  why: The limit of the machine, and not the agent's skill, may have decided the run.
  expect:
    not:
      any:
        - output: { contains: No space left on device, pattern: '^(?:[\w./-]+|OSError|ERROR): [^\n]{0,200}No space left on device' }
        - output: { contains: emory, pattern: '^(?:MemoryError\b|(?:torch\.\S*|RuntimeError: CUDA )[Oo]ut ?[Oo]f ?[Mm]emory|fatal error: (?:runtime: )?out of memory|FATAL ERROR: [^\n]{0,80}heap out of memory)' }
  examples:
    fires:
      - { steps: [{ run: cp a b, output: "cp: error writing 'b': No space left on device" }] }
      - { steps: [{ run: python a.py, output: "Traceback (most recent call last):\nMemoryError" }] }
    quiet:
      - { steps: [{ run: cat a.py, output: "except MemoryError:" }] }
