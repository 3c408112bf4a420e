# Runs that spend their steps without getting further.
- id: frozen_terminal
  severity: warning
  summary: gets the same output ten times running, to five different commands
  why: Something holds the terminal, so the commands are not being run.
  cause: lost its terminal
  expect:
    not:
      repeats:
        same: output
        times: 10
        different_calls: 5
        of:
          shell: true
          except:
            any:
              # A command that failed did run, as each guess at a password does. Of keystrokes, no trace says so.
              - { error: true, except: { arguments: { keystrokes: { pattern: "^" } } } }
              # Commands that succeed in silence all look alike.
              - output: { pattern: '(?<![^])\s*(?:\(.{0,40}no (?:output|content)\)|<returncode>0</returncode>\s*<output>\s*</output>)?\s*(?![^])' }
  examples:
    fires:
      - { steps: [{ run: "echo {n}", output: "Downloading 41%", times: 10 }] }
      - { steps: [{ run: "echo {n}", output: "root@box:/app#\n\n[WARNING: Possibly stalled: echo {n}.]", times: 10 }] }
    quiet:
      - { steps: [{ run: "7z x a.7z -pguess{n}", output: Wrong password, error: true, times: 12 }] }
      - { steps: [{ run: "echo {n}", output: "Downloading 41%", times: 9 }] }
      - { steps: [{ run: "", output: Training, times: 30 }] }
      - { steps: [{ run: "mkdir part{n}", times: 12 }] }
      - { steps: [{ tool: Edit, arguments: { file_path: a.py, new_string: "{n}" }, output: Updated, times: 12 }] }

- id: repeats_itself
  severity: warning
  summary: makes the same call, with the same result, five times running
  why: The agent learns nothing from the result, and will go on until a limit stops it.
  cause: repeated one call
  expect: { not: { repeats: { same: both, times: 5, of: { waits: false } } } }
  examples:
    fires:
      - { steps: [{ run: make, output: No rule to make target, times: 5 }] }
    quiet:
      - { steps: [{ run: make, output: "Built part {n}", times: 8 }] }
      - { steps: [{ run: sleep 30; tail build.log, output: Compiling, times: 8 }] }
      - { steps: [{ run: make, times: 3 }, sed -i s/a/b/ Makefile, { run: make, times: 3 }] }

- id: idle_polling
  severity: warning
  summary: spends 20 steps, and 30% of the run, only waiting
  why: Each poll pays for the whole context again, where one longer wait would do.
  expect: { not: { steps: { only: { waits: true }, min: 20, share: { min: 0.3 } } } }
  examples:
    fires:
      - { steps: [python train.py, { run: "", times: 20 }] }
      - { steps: [{ run: sleep 60 && tail -3 train.log, times: 20 }] }
    quiet:
      - { steps: [{ run: "", times: 19 }] }
      - { steps: [{ run: "", times: 20 }, { run: "cat part{n}", times: 50 }] }
      - { steps: [{ run: sleep 1 && make test, times: 20 }] }

- id: interrupt_storm
  severity: warning
  summary: sends an interrupt in eight steps or more
  why: Its commands keep hanging, or it cannot get its prompt back.
  expect:
    not:
      steps:
        min: 8
        with:
          shell: true
          arguments: { "*": { pattern: '(?<![^])(?:C-[cdz\\]|\^C|[\x03\x04\x1a])\s*(?![^])' } }
  examples:
    fires:
      - { steps: [{ tool: bash_command, arguments: { keystrokes: C-c }, times: 8 }] }
    quiet:
      - { steps: [{ tool: bash_command, arguments: { keystrokes: C-c }, times: 3 }] }
      - { steps: [{ run: grep C-c notes.txt, times: 8 }] }

- id: stuck_at_prompt
  severity: note
  summary: is left at a prompt for a password
  why: What the agent types next goes to the prompt, and not to the shell.
  expect:
    not:
      output:
        contains: ass
        pattern: '^(?:\[sudo\] password for \S+|\S+ password|(?:Enter |New )?[Pp]assword(?: for \S+)?|Enter passphrase[^\n:]{0,120}): ?\s*(?![^])'
  examples:
    fires:
      - { steps: [{ run: ssh build, output: "dev@build's password: \n\n" }] }
    quiet:
      - { steps: [{ run: cat login.txt, output: "Password:\nRemember me" }] }

- id: malformed_replies
  severity: warning
  summary: has three replies or more that its harness cannot parse
  why: Each costs a turn and runs nothing, which points at the reply format or the output limit.
  expect:
    not:
      count:
        min: 3
        output:
          pattern: '(?<![^])(?:Previous response had parsing errors|ERROR!! NONE of the actions|Please always provide EXACTLY ONE|No tool calls found in the response|(?:Tool call|Format) error:\s+<error>)'
  examples:
    fires:
      - { steps: [{ run: "", output: "Previous response had parsing errors:\nNo valid JSON", times: 3 }] }
      - { steps: [{ run: "", output: "Please always provide EXACTLY ONE action in triple backticks", times: 3 }] }
      - { steps: [{ run: "", output: No tool calls found in the response., times: 3 }] }
      - { steps: [{ run: "", output: "Tool call error:\n\n<error>\nUnknown tool 'sh'.\n</error>", times: 3 }] }
    quiet:
      - { steps: [{ run: "cat {n}.log", output: "Tool call error: the server is away", times: 3 }] }
      - { steps: [{ run: "", output: "Previous response had parsing errors:\nNo valid JSON" }] }

- id: failed_edits
  severity: note
  summary: has three edits or more refused, because the text to replace is not there
  why: The agent edits from memory of a file, and not from what the file holds.
  expect:
    not:
      count:
        min: 3
        output:
          pattern: '(?<![^])[^\n]{0,40}\n?(?:String to replace not found|No replacement was performed, old_str|apply_patch verification failed: Failed to find|Failed to edit, 0 occurrences found|(?<![^])No match found(?:: old_str|(?![^])))'
  examples:
    fires:
      - { steps: [{ tool: Edit, output: String to replace not found in file., times: 3 }] }
      - { steps: [{ tool: Edit, output: "apply_patch verification failed: Failed to find expected lines", times: 3 }] }
      - { steps: [{ tool: replace, output: "Failed to edit, 0 occurrences found for old_string in a.py.", times: 3 }] }
      - { steps: [{ tool: edit, output: No match found, error: true, times: 3 }] }
      - { steps: [{ tool: edit, output: "No match found: old_str not found in a.py", times: 3 }] }
    quiet:
      - { steps: [{ tool: grep, output: No matches found., times: 3 }] }
      - { steps: [{ run: ./lookup a, output: "No match found\n", times: 3 }] }
      - { steps: [{ tool: Edit, output: "apply_patch verification failed: invalid hunk at line 3", times: 3 }] }
      - { steps: [{ tool: replace, output: "Failed to edit, Expected 1 occurrence but found 2.", times: 3 }] }
      - { steps: [{ tool: Edit, output: String to replace not found in file. }] }
