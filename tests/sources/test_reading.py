"""Files as people save them give the same rows as clean ones."""

import csv
import gzip
import io
import json
import random
import unicodedata
from datetime import UTC, datetime

import polars as pl
import pytest
import xlsxwriter

from failtrail.model.errors import FailtrailError, UnreadableFile
from failtrail.sources.reading import limits, tables
from failtrail.sources.reading.archives import zipfile
from tests.support.reads import column, reader, without_lines

HEADER = ["id", "occurred_at", "kind", "user_message", "agent_version"]
ROWS = [
    [
        "007",
        "2026-03-04 10:00:00",
        "thumbs_down",
        'Le café est "froid"; où est ma commande,\ns’il vous plaît',
        "1.10",
    ],
    ["008", "2026-03-25 15:30:00", "escalation", "# Déjà demandé", "1.2"],
]


@pytest.fixture
def load(tmp_path):
    return reader(tmp_path)


def text(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def workbook():
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        book.add_worksheet("About").write("A1", "Feedback, March")
        sheet = book.add_worksheet()
        for place, row in enumerate((HEADER, *ROWS), 2):
            sheet.write_row(place, 1, row)
        sheet.write_datetime(
            "C4", datetime.fromisoformat(ROWS[0][1]), book.add_format({"num_format": "d/m/yy"})
        )
    return out.getvalue()


def parquet():
    out = io.BytesIO()
    frame = pl.DataFrame(ROWS, HEADER, orient="row")
    frame.with_columns(pl.col("occurred_at").str.to_datetime()).write_parquet(out)
    return out.getvalue()


OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAVED = {
    "byte-order mark": lambda: text().encode("utf-8-sig"),
    "UTF-16 with tabs": lambda: text(delimiter="\t").encode("utf-16"),
    "UTF-16 unmarked": lambda: text().encode("utf-16-le"),
    "Windows-1252 with semicolons": lambda: text(delimiter=";").encode("cp1252"),
    "CRLF": lambda: text().replace("\n", "\r\n"),
    "CR": lambda: text().replace("\n", "\r"),
    "separate accents": lambda: unicodedata.normalize("NFD", text()),
    "title and blank rows": lambda: text(
        [["sep=,"], ["Feedback"], [], HEADER, ROWS[0], [" "], [""] * 5, ROWS[1]]
    ),
    "header as words": lambda: text([["ID", "Occurred At ", "KIND", "User message", "agentVersion"], *ROWS]),
    "two files joined": lambda: text([HEADER, ROWS[0]]) + "\ufeff" + text([HEADER, ROWS[1]]),
    "space after separators": lambda: text(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "separator after each row": lambda: text([HEADER, *([*row, ""] for row in ROWS)]),
    "no last line end": lambda: text().rstrip(),
    "kinds as words": lambda: text().replace("thumbs_down", "👎🏽").replace("escalation", "Handed-off"),
    "JSON": lambda: json.dumps(OBJECTS),
    "JSON in a wrapper": lambda: json.dumps({"tags": ["a"], "items": OBJECTS}, indent=2),
    "JSON Lines": lambda: "\n\n".join(map(json.dumps, OBJECTS)),
    "gzip": lambda: gzip.compress(text().encode()),
    "zip": lambda: zipped({"a/x.csv": text(), "__MACOSX/a/._x.csv": b"\0\5"}),
    "zstd in zip": lambda: zipped({"x.csv": text()}, zipfile.ZIP_ZSTANDARD),
    "xlsx": workbook,
    "Parquet": parquet,
}


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_rows(load, way):
    found = load(SAVED[way](), "export.dat")
    assert without_lines(found.signals) == [
        {"source_id": id, "occurred_at": datetime.fromisoformat(f"{at}Z"), "kind": kind}
        | {"user_message": message, "agent_version": version}
        for id, at, kind, message, version in ROWS
    ]
    assert not found.refused


def test_gb18030_is_read_even_when_its_first_letter_is_far_down(load):
    filler = "2026-03-04,comment,plain words only\n" * 40_000
    found = load(f"occurred_at,kind,comment\n{filler}2026-03-04,点踩,退款一直没有到账\n".encode("gb18030"))
    assert (found.signals[-1]["kind"], found.signals[-1]["comment"]) == ("thumbs_down", "退款一直没有到账")
    assert "gb18030" in found.notes[0]


def test_an_encoding_can_be_named_and_a_wrong_one_names_the_line(load):
    content = "occurred_at,kind,comment\n2026-03-04,comment,Привет\n".encode("cp1251")
    assert load(content, settings='files.encoding = "cp1251"').signals[0]["comment"] == "Привет"
    with pytest.raises(UnreadableFile, match=r"line 2.*files\.encoding"):
        load(content, settings='files.encoding = "utf-8"')


@pytest.mark.parametrize("seed", range(6))
def test_lines_and_cells_are_true_wherever_blocks_end(load, monkeypatch, seed):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 150 + seed)
    monkeypatch.setattr(tables, "BATCH_ROWS", 10)
    rng, content, sound, ragged = random.Random(seed), text([["occurred_at", "kind", "comment"]]), [], []
    for _ in range(40):
        line, comment = (
            content.count("\n") + 1,
            f"<{''.join(rng.choices(['é', ',', chr(34), chr(10)], k=30))}>",
        )
        is_ragged = rng.random() < 0.2
        (ragged if is_ragged else sound).append((line, comment))
        content += text([["2026-03-04", "comment", comment, *["more"] * is_ragged]]) + "\n" * rng.randrange(2)
    found = load(content.replace("\n", "\r\n" if seed % 2 else "\n"))
    assert [(row["line"], row["comment"]) for row in found.signals] == sound
    assert column(found.refused, "line") == column([{"line": line} for line, _ in ragged], "line")
    assert found.batches > 1


def test_a_cut_file_never_gives_a_shorter_quoted_cell(load):
    whole = text(
        [["occurred_at", "kind", "comment"], *[["2026-03-04", "comment", "Où\nest-il ?"]] * 2], quoting=1
    )
    start = whole.encode().rindex(b'"O')
    for end in range(start + 1, len(whole.encode()) - 1):
        try:
            found = load(whole.encode()[:end])
        except UnreadableFile:
            continue
        assert (column(found.signals, "comment"), column(found.refused, "line")) == (["Où\nest-il ?"], [4])


def test_a_file_that_stops_in_an_unquoted_cell_says_so(load):
    assert "cut short" in load(text()[:-2]).notes[0] and not load(text()).notes


def test_ids_that_were_saved_as_decimals_are_the_same_ids(load):
    rows = [
        {"id": f"{n}.0", "user_id": f"1.{n}", "occurred_at": "2026-03-04", "kind": "comment"} for n in (0, 12)
    ]
    assert [(row["source_id"], row["user_id"]) for row in load(rows).signals] == [
        ("0", "1.0"),
        ("12", "1.12"),
    ]


@pytest.mark.parametrize("way", ["JSON", "gzip", "zip", "xlsx", "Parquet"])
def test_a_cut_container_is_an_error(load, way):
    with pytest.raises(UnreadableFile, match=r"cut short|being copied"):
        load(SAVED[way]()[:-20])


def test_a_damaged_json_line_is_refused_alone(load):
    good = json.dumps({"occurred_at": 1772539200, "kind": "comment", "comment": "half \ud83d"})
    found = load(f'{{"kind": \n{good}\n{good}\n[1]\n{good[:30]}')
    assert (column(found.signals, "comment"), column(found.refused, "line")) == (
        ["half \ufffd"] * 2,
        [1, 4, 5],
    )


def test_the_members_of_an_archive_keep_their_lines_apart(load):
    found = load(
        zipped({"b.csv": text(), "a.json.gz": gzip.compress(json.dumps(OBJECTS).encode()), "n.txt": "hi"})
    )
    assert column(found.signals, "line") == [1, 2, 4, 6]
    assert "n.txt" in found.notes[0] and "Line 3 is line 1 of b.csv" in found.notes[1]


def times(load, *spellings, settings='timezone = "Europe/Berlin"'):
    rows = [{"occurred_at": spelling, "kind": "comment"} for spelling in spellings]
    return column(load(rows, settings=settings).signals, "occurred_at")


def test_the_usual_spellings_of_a_time(load):
    spellings = [
        *(
            "2026-03-14T16:05:00Z",
            "2026-03-14 16:05:00.0000000+00:00",
            "2026-03-14T21:35+0530",
            "2026-03-14 17:05",
        ),
        *(
            "2026-03-14T17:05:00",
            "Sat Mar 14 17:05:00 2026",
            "Sat Mar 14 2026 21:35:00 GMT+0530 (India Standard Time)",
            "20260314_170500",
            "2026. 3. 14. 오후 5:05:00",
            "2026/3/14 17:05",
            "14.03.2026 17:05",
            "14/03/26 5:05 pm",
            "14/Mar/26 5:05 PM",
        ),
        *("March 14th, 2026 at 5:05 p.m.", "14. März 2026, 17:05", "Sat, 14 Mar 2026 11:05:00 -0500"),
        *(
            "2026年3月14日 下午5:05",
            "2026-03-14 16:05:00 UTC",
            "1773504300",
            "1773504300000",
            "46095.7118055556",
        ),
    ]
    expected = datetime(2026, 3, 14, 16, 5, tzinfo=UTC)
    assert dict(zip(spellings, times(load, *spellings), strict=True)) == dict.fromkeys(spellings, expected)


def test_times_that_the_clocks_skip_or_repeat_are_kept(load):
    found = times(load, "2026-03-29 02:30:00", "2026-10-25 02:30:00", "3/29/2026 12:10 AM")
    assert [f"{moment:%d %H:%M}" for moment in found] == ["29 01:30", "25 00:30", "28 23:10"]


def test_what_is_not_a_time_is_a_problem_of_its_row(load):
    rows = [
        {"occurred_at": at, "kind": "comment"} for at in ("soon", "2026-02-30", "12", "2026-03-04 10:00 XYZ")
    ]
    assert set(column(load(rows).signals, "problem")) == {"occurred_at is not a date or time"}


def test_day_and_month_are_settled_by_the_file_or_a_setting_and_never_guessed(load):
    assert times(load, "03/04/2026 12:00", "12/25/2026")[0].month == 3
    assert times(load, "03-04-26 12:00", "25-12-26")[0].month == 4
    assert times(load, "03/04/2026", settings='files.date_order = "day-first"')[0].month == 4
    for others in ([], ["12/25/2026", "25/12/2026"]):
        with pytest.raises(UnreadableFile, match=r"line 2 is ambiguous.*files\.date_order"):
            times(load, "03/04/2026", *others)


@pytest.mark.parametrize(
    ("spellings", "numbers"),
    [
        (["0,5", "1,234", "1.234,5"], [0.5, 1.234, 1234.5]),
        (["0.5", "1,234", "9.5E-1", "８０ %"], [0.5, 1234, 0.95, 80]),
        (["1,234"], ["problem"]),
        (["n/a", "#DIV/0!", "about 3"], [None, None, "problem"]),
    ],
)
def test_numbers(load, spellings, numbers):
    rows = load([{"input": "q", "outcome": "pass", "score": score} for score in spellings]).results
    assert ["problem" if "problem" in row else row.get("score") for row in rows] == numbers


def test_a_wrong_format_name_lists_the_choices(load):
    with pytest.raises(FailtrailError, match=r"choices are .*copilot-evaluation.*signals"):
        load(text(), format="csv")
    with pytest.raises(UnreadableFile, match="not laid out as results"):
        load(text(), format="results")


def test_a_message_with_a_programs_zero_time_does_not_date_its_conversation(tmp_path):
    times = ("0001-01-01T00:00:00Z", "2026-03-04T10:00:00Z")
    messages = [{"role": "user", "content": "Hello", "timestamp": time} for time in times]
    (chat,) = reader(tmp_path)([{"id": "c1", "messages": messages}], "chats.jsonl").conversations
    assert chat["occurred_at"] == datetime(2026, 3, 4, 10, tzinfo=UTC)
