"""Importing, exporting and archiving through the API."""

import io
import zipfile

from edge.interfaces.api import PREFIX
from tests.interfaces.web.in_process import in_process


def test_a_program_previews_imports_exports_and_archives(tmp_path):
    with in_process(tmp_path) as door:
        program = door.program_with(door.add_token("membership", "manager"))

        def send(content, **query):
            kind = "application/x-www-form-urlencoded"  # as curl labels any file
            url = f"{PREFIX}/bulk/import"
            return program.post(url, data=content, query_string=query, content_type=kind)

        bad = send("name,until\nAnn,03/04/2040")
        [problem] = bad.json["fields"]["problems"]
        assert (bad.status_code, problem["row"], problem["value"]) == (422, 2, "03/04/2040")
        assert send("name,until\nAnn,03/04/2040", dates="day-first").json["changes"][0]["row"] == 2

        file = "name,card\nAnn,1:2"
        assert (send(file).json["withheld"], door.context.rules.people.holder("1:2")) == (
            True,
            None,
        )
        revision = send(file, dry_run=True, widen_access=True).json["revision"]
        assert send(file + "3", widen_access=True, revision=revision).status_code == 409
        assert send(file, widen_access=True, revision=revision).status_code == 200

        export = program.get(f"{PREFIX}/people.csv").data
        assert b'"Ann","","\'1:2","","2040-04-03"' in export
        assert send(export).json["changes"] == []
        archive = zipfile.ZipFile(io.BytesIO(program.get(f"{PREFIX}/people/Ann/archive").data))
        assert b"1:2" in archive.read("README.txt")
        assert b"membership" not in b"".join(map(archive.read, archive.namelist()))
        assert program.get(f"{PREFIX}/people/Bob/archive").status_code == 404
