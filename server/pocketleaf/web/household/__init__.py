"""The screens for signing in, people, devices and share links."""
