"""These tables hold where an account's notifications go, and what each of those places has been told."""

import base64
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from pocketleaf.database import Database
from pocketleaf.serialization import dumps, loads
from pocketleaf.state.accounts import Account
from pocketleaf.state.grant import GrantedTable

# A session that has run out stays in its table until the next sign-in.
_SIGNED_IN = """(session IS NULL OR EXISTS (
    SELECT 1 FROM credentials WHERE digest = session AND expires > (julianday() - 2440587.5) * 86400))"""


@dataclass(frozen=True)
class Progress:
    """Progress is what one target has been told. It is stored before sending, so nothing goes twice."""

    # The keys of the events. Each is kept while its event lasts, and at least until its time.
    told: Mapping[str, float] = field(default_factory=dict)
    # Since when each source, by its id, has been seen offline.
    offline_since: Mapping[str, float] = field(default_factory=dict)
    last_sent: float = 0.0
    # When the last morning digest was due.
    last_morning: float = 0.0
    # The failures since the last success, when the last of them was, and its cause.
    failures: int = 0
    last_failed: float = 0.0
    problem: str = ""


@dataclass(frozen=True)
class SubscriptionKeys:
    p256dh: str
    auth: str


@dataclass(frozen=True)
class Target:
    """A Target is a browser's push subscription if it has `keys`, and else an Apprise URL."""

    address: str = field(repr=False)
    keys: SubscriptionKeys | None
    label: str
    site: str
    added: float = field(default_factory=time.time)
    progress: Progress = field(default_factory=Progress)
    id: int = 0


@dataclass(frozen=True)
class ServerKey:
    private: str = field(repr=False)
    public: str


class Targets(GrantedTable):
    def all(self) -> list[Target]:
        rows = self._database.query(
            f"""SELECT address, keys, label, site, added, progress, id FROM notification_targets
                WHERE account = ? AND {_SIGNED_IN} ORDER BY id""",
            (self._account.id,),
        )
        return [
            Target(
                address,
                loads(SubscriptionKeys, keys) if keys else None,
                label,
                site,
                added,
                loads(Progress, told),
                number,
            )
            for address, keys, label, site, added, told, number in rows
        ]

    def add(self, target: Target, session: str) -> None:
        """Add a target. A subscription lasts as long as the session with this digest, if there is one."""
        keys = target.keys and dumps(target.keys)
        with self._database.transaction() as connection:
            if keys:
                # A browser has one subscription, whoever used it before.
                connection.execute(
                    "DELETE FROM notification_targets WHERE (address = ? AND keys = ?) OR session = ?",
                    (target.address, keys, session),
                )
            connection.execute(
                """REPLACE INTO notification_targets VALUES
                   (NULL, ?, (SELECT digest FROM credentials WHERE digest = ?), ?, ?, ?, ?, ?, ?)""",
                (self._account.id, session if keys else None, target.address, keys, target.label, target.site,
                 target.added, dumps(target.progress)),
            )  # fmt: skip

    def remove(self, target: Target) -> None:
        self._database.execute(
            "DELETE FROM notification_targets WHERE id = ? AND account = ?", (target.id, self._account.id)
        )

    def record(self, target: Target, progress: Progress) -> None:
        self._database.execute(
            "UPDATE notification_targets SET progress = ? WHERE id = ? AND account = ?",
            (dumps(progress), target.id, self._account.id),
        )

    def server_key(self) -> ServerKey:
        """Return the server's key for Web Push, which is made when it is first asked for."""
        while not (rows := self._database.query("SELECT private, public FROM push_key")):
            self._database.execute("INSERT OR IGNORE INTO push_key VALUES (1, ?, ?)", _new_key_pair())
        return ServerKey(*rows[0])


def accounts_with_targets(database: Database) -> list[Account]:
    sql = "SELECT id, name FROM accounts WHERE id IN (SELECT account FROM notification_targets)"
    return [Account(*row) for row in database.query(sql)]


def _new_key_pair() -> list[str]:
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    key = ec.generate_private_key(ec.SECP256R1())
    private = key.private_numbers().private_value.to_bytes(32)
    public = key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return [base64.urlsafe_b64encode(each).decode().rstrip("=") for each in (private, public)]
