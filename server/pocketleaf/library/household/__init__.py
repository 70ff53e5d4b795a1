"""Who may come in: sign-in, people, devices, tokens and share links."""
