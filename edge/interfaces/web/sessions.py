"""Who is signed in. Only in memory, so a restart signs everyone out."""

import secrets
import threading
from dataclasses import dataclass, field

from edge.interfaces.web.password import Password

IDLE_SECONDS = 3600
LONGEST_SECONDS = 12 * 3600
_MOST = 50


@dataclass
class Session:
    password: Password
    began: float
    used: float
    cookie: str = field(default_factory=secrets.token_urlsafe)
    form_token: str = field(default_factory=secrets.token_urlsafe)
    notices: list[str] = field(default_factory=list)
    """For the next page."""

    def take_notices(self) -> list[str]:
        notices = self.notices[:]
        del self.notices[: len(notices)]  # in place: a download may yet add to this list
        return notices


class Sessions:
    """Times are monotonic: a Pi's wall clock jumps."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[str, Session] = {}

    def begin(self, password: Password, now: float) -> Session:
        session = Session(password, now, now)
        with self._lock:
            if len(self._open) >= _MOST:
                del self._open[min(self._open.values(), key=lambda each: each.used).cookie]
            self._open[session.cookie] = session
        return session

    def resume(self, cookie: str, password: Password | None, now: float) -> Session | None:
        session = self._open.get(cookie)
        if session is None:
            return None
        expired = now - session.used > IDLE_SECONDS or now - session.began > LONGEST_SECONDS
        if expired or session.password != password:
            self.end(session)
            return None
        session.used = now
        return session

    def end(self, session: Session) -> None:
        with self._lock:
            self._open.pop(session.cookie, None)
