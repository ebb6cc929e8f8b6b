"""The process behind `edge.service.refit`: a job on standard input, and its outcome out."""

import shutil
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from edge.recognition.bundle.contents import load_bundle, save_bundle
from edge.recognition.enrolment.household import joined_by, without
from edge.recognition.enrolment.newcomers import choose_portraits, lookalikes, measure_portraits
from edge.recognition.visit.judge import Judge
from edge.service.refit import MAX_UPLOADED_BYTES, MAX_UPLOADED_FILES, Refit, Refitted
from edge.store.portraits import read_album, write_album
from edge.system.errors import FacelatchError
from edge.system.paths_in_json import decode_path
from edge.system.private import scratch_file


def carry_out(job: Refit) -> Refitted:
    # The face that a newcomer replaces stays until it has been compared with the new one.
    replaced = {job.newcomer.name} if job.newcomer else set()
    bundle = without(load_bundle(job.source), job.without - replaced)
    judge = Judge(bundle, job.faces)
    judge.rehearse()
    joining = {}
    for name, album in job.albums.items():
        with suppress(FacelatchError):  # one damaged album must not keep every bundle out
            joining[name] = measure_portraits(judge, read_album(album))
    outcome = Refitted(())
    if job.newcomer:
        portraits, left_out = choose_portraits(
            judge, _unpacked(job.newcomer.upload, job.target.parent)
        )
        write_album(job.newcomer.album, portraits)
        files = joining[job.newcomer.name] = measure_portraits(judge, portraits)
        count = sum(len(file.maps) for file in files)
        alike = lookalikes(judge, files)
        others = tuple(name for name in alike if name not in replaced)
        differs = bool(files and replaced.intersection(bundle.manifest.people).difference(alike))
        outcome = Refitted((), count, left_out, others, differs)
        bundle = without(bundle, replaced)
    bundle = joined_by(bundle, {name: files for name, files in joining.items() if files})
    save_bundle(bundle, job.target)
    return msgspec.structs.replace(outcome, people=bundle.manifest.people)


def _unpacked(upload: Path, folder: Path) -> Iterator[tuple[str, Path]]:
    """Each file under its own label, and on the disk only while it is read."""
    with zipfile.ZipFile(upload) as archive:
        entries = archive.infolist()
        size = sum(entry.file_size for entry in entries)
        if len(entries) > MAX_UPLOADED_FILES or size > MAX_UPLOADED_BYTES:
            raise FacelatchError(
                f"give at most {MAX_UPLOADED_FILES} files, of {MAX_UPLOADED_BYTES >> 20} MB in all."
            )
        for entry in entries:
            with scratch_file(folder) as path:
                with archive.open(entry) as packed, path.open("wb") as file:
                    shutil.copyfileobj(packed, file)
                yield entry.filename, path


if __name__ == "__main__":
    try:
        given = msgspec.json.decode(sys.stdin.buffer.read(), type=Refit, dec_hook=decode_path)
        sys.stdout.buffer.write(b"\n" + msgspec.json.encode(carry_out(given)))
    except (FacelatchError, OSError, zipfile.BadZipFile) as error:
        sys.exit(str(error))
