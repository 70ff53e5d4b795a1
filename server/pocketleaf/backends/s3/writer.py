"""An S3 write uploads parts, which stay unseen until a last, conditional request.

That goes for small files too, because a plain PUT that breaks off makes rclone delete the old object.
"""

from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from hashlib import md5
from typing import Any
from urllib.parse import quote, urlencode

from pocketleaf.backends.s3.store import S3Store, status_of
from pocketleaf.content.media_types import media_type_of
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Node
from pocketleaf.storage import writer
from pocketleaf.storage.chunks import rechunk
from pocketleaf.storage.content_encoding import is_packed
from pocketleaf.storage.visibility import FOLDER_MARKER
from pocketleaf.storage.writer import SLOW_STEP_SECONDS, Attributes, Commit, Content, NoRename, Writer

PART_BYTES = 8 * 1024 * 1024
_MAX_PARTS = 10_000
_LARGEST_COPY = 5 * 1000**3
_DESCRIPTION = ("ContentType", "ContentLanguage", "ContentDisposition", "CacheControl", "Expires", "Metadata")
# A copy on the server gets the bucket's defaults for these, unless it names them.
_STORAGE = (
    "StorageClass",
    "ServerSideEncryption",
    "SSEKMSKeyId",
    "BucketKeyEnabled",
    "WebsiteRedirectLocation",
)


class WritableS3Store(S3Store, Writer):
    def begin(self, path: str, attributes: Attributes | None = None) -> str:
        fields = self._fields(path, attributes)
        return str(self._request("create_multipart_upload", path, **fields)["UploadId"])

    def stage(self, path: str, staged: str, content: Content, old: Node | None) -> Commit:
        part_bytes = max(PART_BYTES, (content.size or 0) // _MAX_PARTS + 1)
        pieces = enumerate(rechunk(content.chunks, part_bytes), start=1)
        parts = [self._send_part(path, staged, number, piece) for number, piece in pieces]
        condition = {"IfMatch": writer.etag_of(old)} if old else {"IfNoneMatch": "*"}

        def commit() -> None:
            if parts:
                upload = {"UploadId": staged, "MultipartUpload": {"Parts": parts}}
                method = "complete_multipart_upload"
                self._request_if(method, path, condition, slow=len(parts) > 1, **upload)
            else:  # Not every server takes an empty part.
                self.discard(path, staged)
                self._request_if(
                    "put_object", path, condition, Body=b"", **self._fields(path, content.attributes)
                )

        return commit

    def discard(self, path: str, staged: str) -> None:
        self._request("abort_multipart_upload", path, UploadId=staged)

    def recover(self, path: str, staged: str) -> None:
        """Discard the upload, as S3 never removes the old object first."""
        self.discard(path, staged)

    def make_folder(self, path: str) -> None:
        """Do nothing, as a key's folders need not exist."""

    def keep_folder(self, path: str) -> None:
        # The usual marker, a key that ends in a slash, turns into a file on some servers.
        self._request("put_object", f"{path}/{FOLDER_MARKER}", Body=b"")

    def rename(self, path: str, to: str, node: Node) -> None:
        if node.is_folder or node.size > _LARGEST_COPY:
            raise NoRename
        origin = {"Bucket": self._bucket, "Key": self._key(path)}
        condition = {"IfNoneMatch": "*", "CopySourceIfMatch": writer.etag_of(node)}
        storage = _chosen(self._request("head_object", path), _STORAGE)
        self._request_if(
            "copy_object", to, condition, slow=node.size > PART_BYTES, CopySource=origin, **storage
        )
        if self.stat(to).size != node.size:
            raise Offline(f"The server's copy of {path} is not whole, so the original was kept.")
        if self.stat(path).version != node.version:
            raise writer.changed(path)
        self.remove_file(path)

    def remove_file(self, path: str) -> None:
        self._request("delete_object", path)

    def remove_folder(self, path: str) -> None:
        with suppress(NotFound):
            if self.list(path):
                raise writer.not_allowed(path, "it is not empty")
            self._request("delete_object", f"{path}/{FOLDER_MARKER}")
            self._request("delete_object", path, Key=self._prefix(path))

    def attributes(self, path: str) -> Attributes:
        head = self._request("head_object", path)
        found = _chosen(head, (*_DESCRIPTION, *_STORAGE, "ContentEncoding"))
        if is_packed(path, head["ContentLength"], head.get("ContentEncoding", "")):
            del found["ContentEncoding"]  # The copy gets the unpacked bytes.
        if head.get("TagCount"):
            tags = self._request("get_object_tagging", path)["TagSet"]
            found["Tagging"] = urlencode([(tag["Key"], tag["Value"]) for tag in tags], quote_via=quote)
        return found | {"endpoint": self._settings.endpoint}

    def _fields(self, path: str, original: Attributes | None) -> dict[str, Any]:
        """Return what a new object takes from the `original` of a copy, or else from what it replaces."""
        kept = [*_DESCRIPTION, "Tagging"]
        if original:
            kept.append("ContentEncoding")
        else:
            try:
                original = self.attributes(path)
            except NotFound:
                return _chosen({"ContentType": media_type_of(path)}, kept)
        # Another server has other keys and classes.
        if original["endpoint"] == self._settings.endpoint:
            kept += _STORAGE
        return _chosen(original, kept)

    def _send_part(self, path: str, upload: str, number: int, data: bytes) -> dict[str, Any]:
        checksum = b64encode(md5(data, usedforsecurity=False).digest()).decode()
        reply = self._request(
            "upload_part", path, UploadId=upload, PartNumber=number, Body=data, ContentMD5=checksum
        )
        return {"PartNumber": number, "ETag": reply["ETag"]}

    def _request_if(self, method: str, path: str, condition: dict[str, Any], **fields: Any) -> None:
        try:
            self._request(method, path, **fields, **condition)
        except OSError as error:
            # Some look-alikes refuse conditions. The version was compared a moment ago.
            if status_of(error) != 501:
                raise
            self._request(method, path, **fields)

    def _request(self, method: str, path: str, *, slow: bool = False, **fields: Any) -> Any:
        s3 = self._client(max(self._settings.timeout, SLOW_STEP_SECONDS)) if slow else self._s3
        try:
            with self._errors(path):
                return s3.call_s3(method, **{"Bucket": self._bucket, "Key": self._key(path)} | fields)
        except Refused:
            raise writer.not_allowed(path) from None
        except OSError as error:
            if status_of(error) in (409, 412):
                raise writer.changed(path) from None
            if status_of(error) == 507:
                raise writer.no_space(path) from None
            raise


def _chosen(fields: Attributes, names: Iterable[str]) -> dict[str, Any]:
    return {name: fields[name] for name in names if fields.get(name)}
