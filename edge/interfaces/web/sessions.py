"""Who is signed in. Only in memory, so a restart signs everyone out."""

import secrets
import threading
from dataclasses import dataclass, field

from edge.domain.accounts import Proof, Secret

IDLE_SECONDS = 3600
LONGEST_SECONDS = 12 * 3600
_MOST_EACH = 50


@dataclass
class Session:
    account_id: str
    password: Secret
    """As it was at the sign-in. Once it changes, the door refuses this session."""
    began: float
    used: float
    cookie: str = field(default_factory=secrets.token_urlsafe)
    form_token: str = field(default_factory=secrets.token_urlsafe)
    notices: list[str] = field(default_factory=list)
    """For the next page."""

    @property
    def proof(self) -> Proof:
        return Proof(self.account_id, self.password.digest)

    def take_notices(self) -> list[str]:
        notices = self.notices[:]
        del self.notices[: len(notices)]  # in place: a download may yet add to this list
        return notices


class Sessions:
    """Times are monotonic: a Pi's wall clock jumps."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[str, Session] = {}

    def begin(self, account_id: str, password: Secret, now: float) -> Session:
        """However often one administrator signs in, that signs no other out."""
        session = Session(account_id, password, now, now)
        with self._lock:
            own = [each for each in self._open.values() if each.account_id == account_id]
            if len(own) >= _MOST_EACH:
                del self._open[min(own, key=lambda each: each.used).cookie]
            self._open[session.cookie] = session
        return session

    def resume(self, cookie: str, now: float) -> Session | None:
        session = self._open.get(cookie)
        if session is None:
            return None
        if now - session.used > IDLE_SECONDS or now - session.began > LONGEST_SECONDS:
            self.end(session)
            return None
        session.used = now
        return session

    def end(self, session: Session) -> None:
        with self._lock:
            self._open.pop(session.cookie, None)
