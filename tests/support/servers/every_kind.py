"""The suites for reading and for writing run on each of these."""

from tests.support.servers import kinds, nas

KINDS = (
    *(
        kinds.Local,
        kinds.OpenSsh,
        kinds.RcloneSftp,
        kinds.RcloneS3,
        kinds.RcloneWebdav,
        kinds.WsgiDav,
        kinds.Ftp,
    ),
    *(kinds.GitFile, kinds.GitSsh, kinds.GitHttp),
    *(nas.Apache, nas.NginxDav, nas.Minio, nas.Samba),
)
WRITABLE = [kind for kind in KINDS if kind.writable]
