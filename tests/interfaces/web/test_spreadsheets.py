"""Importing, exporting and archiving, on a small phone."""

import zipfile

from tests.interfaces.web.phone import press, see, sign_in

PEOPLE = "Member No.;Name;Fob;Expires\n007;<b>Zoë</b> Wolfeschlegelsteinhausenberg;1:7;03/04/2040\n"


def choose(tab, text):
    file = {"name": "club.csv", "mimeType": "text/csv", "buffer": text.encode()}
    tab.get_by_label("File", exact=True).set_input_files(file)


def fits(tab):
    return tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_file_is_previewed_and_imported_and_comes_out_again(tab, porch):
    tab.set_viewport_size({"width": 320, "height": 640})
    sign_in(tab, porch)
    tab.goto(f"{porch.url}/spreadsheet")
    choose(tab, PEOPLE)
    press(tab, "Show the changes")
    see(tab, "row 2, column 'Expires', value '03/04/2040': it is ambiguous")
    tab.get_by_text("Dates and sheets").click()
    tab.get_by_label("3 April").check()
    press(tab, "Show the changes")
    see(tab, "Row 2: add <b>Zoë</b>")
    assert fits(tab)
    assert not any("imported" in change for change in porch.changes())
    tab.get_by_role("button", name="Import this").click()
    see(tab, "Imported. Added: 1.")
    person = porch.listing("<b>Zoë</b> Wolfeschlegelsteinhausenberg")
    assert (person.member_id, person.ends) == ("007", "2040-04-04 00:00")

    tab.goto(f"{porch.url}/spreadsheet")
    with tab.expect_download() as export:
        tab.get_by_text("Export CSV").click()
    exported = export.value.path().read_text()
    choose(tab, exported)
    press(tab, "Show the changes")
    see(tab, "There is nothing to change.")
    choose(tab, exported.replace("1:7", "1:8"))
    press(tab, "Show the changes")
    press(tab, "Import this, and widen access")
    see(tab, "Imported. Added: 0. Changed: 1.")
    assert porch.listing(person.id).cards == ("1:8",)

    tab.goto(f"{porch.url}/person?name={person.id}")
    with tab.expect_download() as archive:
        tab.get_by_text("Download their data").click()
    assert person.name in zipfile.ZipFile(archive.value.path()).read("README.txt").decode()
