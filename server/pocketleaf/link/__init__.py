"""This program links a computer to a Pocketleaf server. It needs only Python 3.9's standard library.

It sends the server what agents keep here: their memory, instructions, skills and conversations, and the
instruction and decision files and Git remote of each project that a conversation names. `AGENT_FOLDERS` and
`PROJECT_FOLDER` list them all, and nothing that the server says can add to that. It writes back the person's
decisions, into memory, instruction and skill Markdown only. It opens no port.
What is seldom needed is imported where it is used, which keeps the running link small.

    python3 link.py --url URL          list what would be sent, ask, and install (POCKETLEAF_TOKEN is set)
    python3 link.py --url URL --once   exchange once without asking
    python3 link.py list               list what is sent
    python3 link.py uninstall          remove all that was installed
"""
