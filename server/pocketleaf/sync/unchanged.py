"""Fingerprints let a scan pass over an unchanged folder, for the cost of the bare system calls."""

from pocketleaf.storage.store import Store


class FolderFingerprints:
    """Only the scanner's thread uses it. It starts empty, so a new worker compares everything once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._compared: dict[str, tuple[int, list[str]]] = {}
        self._being_listed: dict[str, int] = {}

    def subfolders(self, path: str) -> list[str] | None:
        """Return an unchanged folder's subfolders, or None if it has to be listed and compared."""
        fingerprint = self._store.fingerprint(path)
        if fingerprint is None:
            return None
        known, subfolders = self._compared.get(path, (None, None))
        if fingerprint == known:
            return subfolders
        # Taken before the listing, so that a change in between is met by the next scan.
        self._being_listed[path] = fingerprint
        return None

    def distrust(self, path: str) -> None:
        """Have the folder that is being compared listed by the next scan too."""
        self._being_listed.pop(path, None)

    def compared(self, path: str, subfolders: list[str], removed: list[str]) -> None:
        """Note that the catalog agrees with the folder, and has dropped the removed names."""
        self._compared.pop(path, None)
        if (fingerprint := self._being_listed.pop(path, None)) is not None:
            self._compared[path] = (fingerprint, subfolders)
        if gone := tuple(f"{path}/{name}/".lstrip("/") for name in removed):
            self._compared = {
                folder: known for folder, known in self._compared.items() if not f"{folder}/".startswith(gone)
            }
