"""Scores a password, in a process of its own: zxcvbn's word lists would stay in memory."""

from zxcvbn import zxcvbn

from edge.system.processes import serve_one

_JUDGED = 64  # its time grows steeply with the length


def _score(job: tuple[str, str]) -> int:
    password, name = job
    return zxcvbn(password[:_JUDGED], ["facelatch", name, *name.split()])["score"]


if __name__ == "__main__":
    serve_one(tuple[str, str], _score)
