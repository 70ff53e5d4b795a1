"""SFTP, and the SSH connection that Git shares."""

import warnings

# asyncssh names key types that cryptography has deprecated, which is no news for the person running this.
warnings.filterwarnings("ignore", module="asyncssh")
