"""These are the events and tools of each agent for which the hook is called."""

SHELL_TOOLS = ("Bash", "PowerShell", "Shell", "shell", "exec_command", "run_shell_command")
FILE_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write", "Delete", "apply_patch", "write_file", "replace")

_TOOLS = f"^({'|'.join((*SHELL_TOOLS, *FILE_TOOLS))})$"
_CLAUDE_EVENTS = {"SessionStart": "", "SubagentStart": "", "UserPromptSubmit": "", "PreToolUse": _TOOLS}
# Each event comes with the pattern of the tools that it is wanted for.
EVENTS = {
    "claude-code": _CLAUDE_EVENTS,
    "codex": _CLAUDE_EVENTS,
    "gemini": {
        "SessionStart": "",
        "BeforeAgent": "",
        "BeforeTool": _TOOLS,
        "AfterTool": _TOOLS,
        "PreCompress": "",
    },
    "cursor": {"sessionStart": "", "beforeSubmitPrompt": "", "preToolUse": _TOOLS, "preCompact": ""},
}
