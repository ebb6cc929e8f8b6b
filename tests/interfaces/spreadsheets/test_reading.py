"""Files as people save them give the same rows as a clean one, or name what is wrong."""

import io
import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest
from msgspec.structs import replace

from edge.domain.imports.rows import Row
from edge.interfaces.spreadsheets.dates import DateOrder
from edge.interfaces.spreadsheets.reading import read_sheet
from edge.interfaces.spreadsheets.table import MAX_BYTES
from edge.system.errors import UnreadableError

HEAD, ANN = "member id,name,card,until", "7,Zoë Lee,12:34,2040-03-25"
ZOE = Row(0, "Zoë Lee", "7", cards=("12:34",), ends="2040-03-25")


def read(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return read_sheet(io.BytesIO(data), **options)


def rows(content, **options):
    sheet = read(content, **options)
    assert sheet.problems == []
    return [replace(row, number=0) for row in sheet.rows]


def xlsx(edit=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    edit(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(table):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="People">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def ods_cell(kind, value):
    if kind == "string":
        head, body = "", f"<text:p>{value}</text:p>"
    else:
        head, body = f'office:{"" if kind == "float" else kind + "-"}value="{value}"', ""
    return f'<table:table-cell office:value-type="{kind}" {head}>{body}</table:table-cell>'


def ods_row(*cells, times=1):
    repeat = f'table:number-rows-repeated="{times}"'
    return f"<table:table-row {repeat}>{''.join(cells)}</table:table-row>"


@pytest.mark.parametrize(
    "text",
    [
        f"{HEAD}\n{ANN}",
        f"\ufeffsep=;\r\n{HEAD}\r\n{ANN}\r\n".replace(",", ";"),
        f"{HEAD}\r{ANN}\r".replace(",", "\t"),
        f"Members, as of March\n\n,{HEAD},\n,,,,,\n,{ANN},\n,Total,1,,,\nSource: the club's list\n",
        f"{HEAD}\n{ANN}\n{HEAD}\n,Total: 1,,\n",
        f" Member  No. , FULL_NAME ,Fob #,Valid until (last day)\n{ANN}",
        "ID,Surname,First name,Badge,Expires,Member\n7,Lee,Zoë,12:34,2040-03-25,yes",
        f'{HEAD}\n7.0," Zoë\u00a0 Lee ",12:34:00 PM,25.03.2040',
        f'{HEAD}\n"=""7""",Zoë Lee,0000786466,31-Mar-40'.replace("31-", "25-"),
        f'{HEAD}\n7,Zoë Lee,786466.0,"Sunday, March 25th, 2040"',
        f'{HEAD}\n7,Zoë Lee,"786 466",3/25/2040 0:00',
        f"{HEAD}\n7,Zoë Lee,7.86466E+05,2040-03-25T00:00:00",
        f"{HEAD}\n7,Zoë Lee,'12:34,51220",
    ],
)
def test_csv_as_it_is_saved(text):
    assert rows(text) == [ZOE]


def test_workbooks_with_real_numbers_times_and_dates():
    people = [["Members"], [], HEAD.split(","), [7, "Zoë Lee", time(12, 34), date(2040, 3, 25)]]
    assert rows(xlsx(Cover=[["Name", "The club"]], People=people)) == [ZOE]
    kinds = ("float", 7), ("string", "Zoë Lee"), ("time", "PT12H34M00S"), ("date", "2040-03-25")
    head = ods_row(*(ods_cell("string", cell) for cell in HEAD.split(",")))
    padding = ods_row('<table:table-cell table:number-columns-repeated="1024"/>', times=1_000_000)
    assert rows(ods(head + ods_row(*(ods_cell(*each) for each in kinds)) + padding)) == [ZOE]


def test_a_merged_cell_holds_for_each_row_and_an_error_is_no_blank():
    late = datetime(2040, 3, 25, 17, 30)  # noqa: DTZ001
    people = [["name", "groups", "until"], ["Ann", "Days", late], ["Bob", None, "#REF!"]]
    sheet = read(xlsx(lambda book: book.active.merge_cells("B2:B3"), People=people))
    assert [(row.groups, row.ends) for row in sheet.rows] == [
        (("Days",), "2040-03-25 17:30:00"),
        (("Days",), None),
    ]
    assert [(p.row, p.column, p.value) for p in sheet.problems] == [(3, "until", "#REF!")]


def test_merged_rows_in_ods_get_a_note():
    merged = ods_cell("string", "Ann").replace(" ", ' table:number-rows-spanned="2" ', 1)
    [note] = read(ods(ods_row(ods_cell("string", "name")) + ods_row(merged))).notes
    assert "merged" in note


def test_two_lists_are_not_chosen_between():
    book = xlsx(Left=[["name", "card"], ["Bob", 2]], Members=[["name", "card"], ["Ann", 1]])
    with pytest.raises(UnreadableError, match="'Left', 'Members'"):
        read(book)
    assert [row.name for row in rows(book, sheet="members")] == ["Ann"]


@pytest.mark.parametrize(
    ("others", "order", "meant"),
    [
        ([], None, None),
        (["25.03.2040"], None, None),
        (["25/03/2040", "03/25/2040"], None, None),
        (["25/03/2040"], None, "2040-04-03"),
        (["03/25/2040"], None, "2040-03-04"),
        ([], DateOrder.MONTH_FIRST, "2040-03-04"),
    ],
)
def test_a_date_with_two_readings_needs_evidence(others, order, meant):
    sheet = read("\nAnn,".join(["name,until", "03/04/2040", *others]), dates=order)
    assert sheet.rows[0].ends == meant
    assert ["3 April or 4 March" in p.cause for p in sheet.problems] == ([] if meant else [True])


@pytest.mark.parametrize(
    ("column", "value"),
    [
        *(("card", value) for value in ("1.23E+09", "12,345", "1234, 5678", "0.09375", "12-Mar")),
        *(("until", value) for value in ("30.02.2040", "2040", "27-03-04", "1-Mar-98", "soon")),
        ("until", "2040-03-25T10:00:00Z"),
        ("member id", "1.23457E+11"),
    ],
)
def test_what_cannot_be_recovered_is_named(column, value):
    [problem] = read(f'name,{column}\n\nAnn,"{value}"').problems
    assert (problem.row, problem.column, problem.value) == (3, column, value)


@pytest.mark.parametrize("cell", ["1:2; 3:4", "1:2, 3:4", "1:2,3:4", "1:2 3:4", "1,2\n3,4"])
def test_several_cards_in_a_cell(cell):
    assert rows(f'name,card\nAnn,"{cell}"')[0].cards == ("1:2", "3:4")


def test_other_cards_show_that_a_comma_marks_thousands():
    found = rows('name,card\nAnn,"786,466"\nBob,"8,106,606"\n\nAsk at the desk for a new card.')
    assert [row.cards for row in found] == [("12:34",), ("123:45678",)]


def test_a_comma_too_many_shifts_nothing_unnoticed():
    assert [row.name for row in rows("name\nLee, Ann")] == ["Lee, Ann"]
    assert [problem.row for problem in read("name,consent\nLee, Ann,signed").problems] == [2]


def bomb():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", "")
        archive.filelist[0].file_size = 1 << 30
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "name\nZoë".encode("cp1252"), "CSV UTF-8"),
        (lambda: "name\nZoë".encode("utf-16"), "CSV UTF-8"),
        (lambda: "", "heading 'name'"),
        (lambda: 'name\n"Ann\nBob\n', "row 2 has a stray quotation mark"),
        (lambda: "name,expires,end\nAnn,,", "'expires' and 'end'"),
        (lambda: bytes(MAX_BYTES + 1), "20 MB"),
        (lambda: "name\n" + "A\n" * 50_001, "50,000 rows"),
        (lambda: "name" + ",x" * 500, "500 columns"),
        (lambda: xlsx(People=[["name"]])[:-50], "damaged"),
        (bomb, "unpacks to more"),
        (lambda: xlsx(lambda book: book.active.cell(1 << 20, 16_000, 1), A=[["name"]]), "large"),
        (lambda: xlsx(lambda book: book.active.cell(1 << 20, 20, 1), A=[["name"]]), "large"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(make, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(make())
