"""Which paper runs what on which database."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from calibration import console
from calibration.methods.base import TooLittleDataError
from calibration.papers import direct, gabor, haar, msng, subpattern
from calibration.papers.bench import Bench
from calibration.papers.curves import Curves
from calibration.papers.databases import Database, find_databases
from calibration.papers.names import Paper
from calibration.wording import listed
from edge.system.errors import FacelatchError

Protocol = Callable[[Bench], Iterator[Curves]]

_ORL, _YALE = Database.ORL, Database.YALE
_PROTOCOLS: dict[Paper, dict[Database, Protocol]] = {
    Paper.SUBPATTERN: {_ORL: subpattern.on_orl, _YALE: subpattern.on_yale},
    Paper.HAAR: {Database.USTB: haar.on_ustb, _ORL: haar.on_faces, _YALE: haar.on_faces},
    Paper.MSNG: {_ORL: msng.on_orl, _YALE: msng.on_yale, Database.AR: msng.on_ar},
    Paper.GABOR: {_ORL: gabor.on_orl, _YALE: gabor.on_yale, Database.FERET: gabor.on_feret},
    Paper.DIRECT: {_ORL: direct.on_faces, _YALE: direct.on_faces},
}


def folders_for(papers: Sequence[Paper], data: Path) -> dict[Database, Path]:
    wanted = [one for one in Database if any(one in _PROTOCOLS[paper] for paper in papers)]
    folders = {one: folder for one, folder in find_databases(data).items() if one in wanted}
    missing = [one.folder for one in wanted if one not in folders]
    if not folders:
        raise FacelatchError(
            f"{data} holds none of the folders {listed(missing)}. For other pictures, use compare."
        )
    if missing:
        console.say(f"Skipping {listed(missing)}: not in {data}.")
    return folders


def experiments(paper: Paper, benches: dict[Database, Bench]) -> Iterator[Curves]:
    for database, protocol in _PROTOCOLS[paper].items():
        if database in benches:
            try:
                yield from protocol(benches[database])
            except TooLittleDataError as error:
                raise FacelatchError(
                    f"a method cannot learn from {database.folder}: {error}. Check its pictures."
                ) from error
