"""This package holds what agents talk to: the tools, their MCP server, and the hook."""
