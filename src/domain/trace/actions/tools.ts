/**
 * What a tool does, and in which of its arguments. Each field lists arguments, with blanks between them. Agents that
 * share a tool's name spell its arguments differently, so a list has every spelling.
 */
export interface Tool {
  /** Shell text, or a program with its arguments as a list. The first that is present counts. */
  readonly runs?: string
  /** The program that it stands for, as `kubectl_generic` does, so that its command may start with a subcommand. */
  readonly program?: string
  /** Keys for a program that is already running, which may be a shell. */
  readonly types?: string
  /** Each call starts in the agent's own folder: a `cd` does not outlast it. */
  readonly fresh?: true
  /** Some agents' tool of this name is `fresh`, and others' is not. */
  readonly mayBeFresh?: true
  /** It runs PowerShell, as a `fresh` shell on Windows may. */
  readonly isPowerShell?: true
  /** What the record of a call leaves out: the folder that it was given, or the text that it wrote. */
  readonly hides?: "folder" | "text"
  /** JavaScript that calls other tools as `tools.NAME(...)`. */
  readonly script?: string
  /** A program in another language, which is run at once. */
  readonly code?: string
  /** Paths. */
  readonly reads?: string
  readonly writes?: string
  readonly deletes?: string
  /** A file, or a folder whose files are all searched. */
  readonly searches?: string
  /** A glob for the files that it searches. */
  readonly only?: string
  /** The text that it writes. */
  readonly text?: string
  /** The text that this takes the place of. */
  readonly replaces?: string
  /** A patch, which names its own files. */
  readonly patch?: string
  /** Addresses, or text that holds them. */
  readonly fetches?: string
  /** The address of a server's resource, which may be a file or a page. */
  readonly resource?: string
  /** Without those arguments it does nothing. */
  readonly mayIdle?: true
  /** What it does for each value of its argument `command`. */
  readonly verbs?: Readonly<Record<string, Tool>>
}

/** The arguments that say in which folder a shell call starts. */
export const FOLDER_ARGUMENTS = "workdir cwd working_directory dir_path directory Cwd"

/** The arguments of shell tools that are known to run nothing. */
export const INERT_ARGUMENTS = `description explanation justification summary thought security_risk prefix_rule
  timeout timeout_ms timeout_sec duration yield_time_ms yieldMs initial_wait delay max_output_tokens max_output_length
  timeoutMs maxOutputLength
  run_in_background is_background background blocking is_input reset restart mode tty pty login shell user session_id
  sessionId shellId sandbox_permissions with_escalated_permissions dangerouslyDisableSandbox requires_approval type
  language intent`

const PATH = "file_path path filePath file filename file_name target_file absolute_path notebook_path TargetFile"
const TEXT = "content contents text file_text new_string newString new_str newText new_source code_edit edits diff"
const SCRIPT = "command cmd keystrokes commands raw_action action script input CommandLine"

const SHELL: Tool = { runs: SCRIPT }
const FRESH_SHELL: Tool = { runs: SCRIPT, fresh: true }
const POWERSHELL: Tool = { runs: SCRIPT, isPowerShell: true }
const READ: Tool = { reads: `${PATH} paths AbsolutePath` }
const WRITE: Tool = {
  writes: `${PATH} ${PATH.replace(/\S+/g, "edits.$&")}`,
  text: TEXT,
  replaces: "old_string oldString old_str oldText",
}
const PATCH: Tool = { patch: "input patch patchText command changes" }
const FETCH: Tool = { fetches: "url urls uri Url" }
const EDITOR: Tool = { verbs: { view: READ, create: WRITE, str_replace: WRITE, insert: WRITE, undo_edit: WRITE } }

/** It runs no command, and names no file whose text it touches, nor a host. */
const NO_ACTION: Tool = {}

/** Names, with blanks between them, and what those tools do. */
const TABLE: ReadonlyArray<readonly [names: string, tool: Tool]> = [
  // Claude Code
  ["Bash Monitor", SHELL],
  ["PowerShell", POWERSHELL],
  ["Read NotebookRead", READ],
  ["Write Edit MultiEdit NotebookEdit", WRITE],
  ["Grep", { searches: "path file_path", only: "glob" }],
  ["LSP", { reads: PATH, mayIdle: true }],
  ["WebFetch", FETCH],
  ["ReadMcpResourceTool read_mcp_resource", { resource: "uri", mayIdle: true }],
  [
    `Glob LS WebSearch Task Agent TodoWrite TodoRead TaskCreate TaskUpdate TaskList TaskGet TaskOutput TaskStop
    BashOutput KillShell KillBash Skill SlashCommand ToolSearch AskUserQuestion EnterPlanMode ExitPlanMode
    EnterWorktree ExitWorktree SendMessage TeamCreate TeamDelete ListMcpResourcesTool`,
    NO_ACTION,
  ],
  // Codex. OpenClaw's `exec` takes a shell command.
  ["exec", { runs: "command cmd", script: "input code source", fresh: true }],
  ["exec_command shell shell_command local_shell local_shell_call container.exec", FRESH_SHELL],
  ["command_execution", { ...FRESH_SHELL, hides: "folder" }],
  ["write_stdin", { types: "chars" }],
  ["apply_patch apply_patch_call", PATCH],
  ["file_change", { patch: "changes", hides: "text" }],
  ["view_image", READ],
  ["web_search_call", { fetches: "url action.url", mayIdle: true }],
  ["js_repl", { code: "input code" }],
  [
    `wait update_plan todo_list web_search tool_search request_user_input spawn_agent send_input
    wait_agent resume_agent close_agent list_dir list_mcp_resources list_mcp_resource_templates`,
    NO_ACTION,
  ],
  // Terminus
  ["bash_command", SHELL],
  ["image_read", READ],
  ["mark_task_complete", NO_ACTION],
  // OpenHands, and the providers' own tools
  ["execute_bash terminal", SHELL],
  ["bash shell_call", { ...SHELL, mayBeFresh: true }],
  ["str_replace_editor str_replace_based_edit_tool file_editor text_editor", EDITOR],
  ["execute_ipython_cell", { code: "code" }],
  ["browser_navigate web_read", FETCH],
  ["browser", { fetches: "url code" }],
  ["think finish task_tracker delegate", NO_ACTION],
  // SWE-agent. The mini one has `bash`.
  ["swe_agent_action", SHELL],
  ["open", READ],
  ["create insert str_replace", WRITE],
  ["search_dir search_file", { searches: "dir file" }],
  ["find_file goto scroll_up scroll_down submit", NO_ACTION],
  // Gemini CLI
  ["run_shell_command", FRESH_SHELL],
  ["read_file", READ],
  ["read_many_files", { searches: "paths include" }],
  ["write_file replace", WRITE],
  ["search_file_content grep_search", { searches: "path dir_path", only: "include include_pattern" }],
  ["web_fetch", { fetches: "url prompt" }],
  [
    `list_directory glob google_web_search save_memory write_todos invoke_agent complete_task update_topic
    activate_skill enter_plan_mode exit_plan_mode get_internal_docs list_background_processes read_background_output
    cli_help codebase_investigator`,
    NO_ACTION,
  ],
  // Copilot CLI, which also has `bash`, `create`, `str_replace_editor` and `web_fetch`
  ["powershell", POWERSHELL],
  ["write_bash write_powershell", { types: "input" }],
  ["view", READ],
  ["edit", WRITE],
  ["grep rg", { searches: "path paths", only: "glob include" }],
  ["read_bash stop_bash list_bash read_powershell stop_powershell list_powershell", NO_ACTION],
  ["read_agent task_complete report_intent update_todo task ask_user store_memory", NO_ACTION],
  // Inspect, which also has `bash` and `text_editor`
  ["bash_session", { types: "input" }],
  ["python", { code: "code" }],
  ["web_browser_go", FETCH],
  // Hermes, which also has `terminal`, `read_file` and `write_file`
  ["execute_code", { code: "code" }],
  ["patch", { ...WRITE, patch: "patch patchText" }],
  ["search_files", { searches: "path", only: "file_glob file_pattern" }],
  ["process", { types: "data" }],
  ["web_extract", FETCH],
  ["todo delegate_task clarify", NO_ACTION],
  // Cursor
  ["Shell run_terminal_cmd", SHELL],
  ["edit_file search_replace StrReplace", WRITE],
  ["delete_file Delete", { deletes: PATH }],
  ["codebase_search file_search read_lints todo_write", NO_ACTION],
  // OpenCode, pi and OpenClaw, which also have `bash`, `edit`, `grep` and `patch`
  ["read", READ],
  ["write multiedit", WRITE],
  ["webfetch", FETCH],
  ["list ls find todowrite todoread websearch skill", NO_ACTION],
  // The MCP server for files, which also has `read_file`, `write_file` and `edit_file`
  ["read_text_file read_media_file read_multiple_files", READ],
  ["create_directory", WRITE],
  ["move_file", { deletes: "source", writes: "destination" }],
  // The MCP server context-mode, which also runs `code` in a `language`
  ["batch_execute ctx_batch_execute", { runs: "commands", fresh: true }],
  // Cline, Windsurf, VS Code and agents of people's own
  ["sh execute execute_command run_command run_in_terminal", SHELL],
  ["view_file open_file", READ],
  ["write_to_file create_file replace_in_file apply_diff replace_string_in_file", WRITE],
  ["fetch fetch_webpage read_url_content", FETCH],
  ["list_files attempt_completion", NO_ACTION],
]

/** The tools of common agents, by name. */
export const TOOLS: ReadonlyMap<string, Tool> = new Map(
  TABLE.flatMap(([names, tool]) => names.split(/\s+/).map((name) => [name, tool] as const)),
)

/** The names of the tools of common agents. */
export const KNOWN_TOOLS: ReadonlySet<string> = new Set(TOOLS.keys())
