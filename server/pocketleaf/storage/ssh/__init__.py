"""SFTP, and the SSH connection that Git shares."""
