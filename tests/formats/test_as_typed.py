"""Dates, journals and headers as people type them."""

import unicodedata
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.content import front_matter
from pocketleaf.content.dates import DayOrder, day_order, leading_date, parse_date
from pocketleaf.content.note import plain_words
from pocketleaf.rendering.markdown import to_html
from tests.support.files import write
from tests.support.formats import read


def days(result):
    return [f"{entry.time:%d %b}" for entry in result.entries if entry.kind == "diary"]


@pytest.mark.parametrize(
    "written",
    [
        *("14. März 2026", unicodedata.normalize("NFD", "14. März 2026"), "14 Maerz 2026", "14. 3. 2026"),
        *("Samstag, den 14. März 2026", "Sa., 14.03.2026", "2026-03-14 Samstag", "2026-03-14 (Sa)"),
        *(
            "samedi 14 mars 2026",
            "sábado, 14 de marzo de 2026",
            "14 de março de 2026",
            "zaterdag 14 maart 2026",
        ),
        *(
            "14 марта 2026 г.",
            "14 marca 2026",
            "14. března 2026",
            "14. maaliskuuta 2026",
            "14 Mart 2026 Cumartesi",
        ),
        *(
            "2026. március 14.",
            "2026年3月14日 星期六",
            "2026年3月14日(土)",
            "2026년 3월 14일 토요일",
            "14 मार्च 2026",
        ),
    ],
)
def test_a_day_in_many_languages(root, written):
    assert parse_date(written) == datetime(2026, 3, 14)
    assert days(read(root, f"{written}.md", "Sowed beans.")) == ["14 Mar"]


POLISH = """stycznia lutego marca kwietnia maja czerwca
    lipca sierpnia września października listopada grudnia"""
CZECH = "ledna února března dubna května června července srpna září října listopadu prosince"


@pytest.mark.parametrize("names", [POLISH, CZECH], ids=["Polish", "Czech"])
def test_months_that_are_declined(names):
    assert [parse_date(f"14 {name} 2026") for name in names.split()] == [
        datetime(2026, month, 14) for month in range(1, 13)
    ]


def test_other_words_are_no_part_of_a_date():
    assert leading_date("2026-03-12 Do the taxes")[1] == "Do the taxes"
    assert leading_date("Meeting 2026-03-14") is None
    assert [leading_date(each) for each in ("14 marbles 2026", "14. lipnja 2026", "31.02.2026")] == [None] * 3
    assert parse_date("14. März 2026 um 9:05 Uhr") == datetime(2026, 3, 14, 9, 5)


@given(
    st.dates(datetime(1950, 1, 1).date(), datetime(2099, 1, 1).date()), st.sampled_from("./-"), st.booleans()
)
def test_a_date_is_read_right_or_not_at_all(day, mark, day_first):
    written = f"{day:%d{mark}%m{mark}%Y}" if day_first else f"{day:%m{mark}%d{mark}%Y}"
    order = day_order(f"31{mark}01{mark}2026" if day_first else f"01{mark}31{mark}2026")
    assert parse_date(written, order).date() == leading_date(written, order)[0].date() == day
    assert (alone := parse_date(written)) is None or alone.date() == day


def test_what_proves_an_order():
    assert day_order("Mittwoch, 04.03.2026") is DayOrder.DAY_FIRST
    assert day_order("04/03/2026 Friday") is DayOrder.MONTH_FIRST
    assert day_order("version 1.13.26, host 10.13.2.2026, 2026-03-14") is DayOrder.UNPROVED
    assert day_order("15.03.2026 and 03/15/2026") is DayOrder.MIXED


FILES = {
    "diary.md": "## {}\nWords.\n\n",
    "journal.txt": "[{} 09:05] Words.\n\n",
    "old-journal.txt": "{} 09:05 Words.\n\n",
    "diary.jsonl": '{{"text": "Some words.", "timestamp": "{}"}}\n',
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_has_one_order_of_day_and_month(root, name):
    def of(*dates):
        return read(root, name, "".join(map(FILES[name].format, dates)))

    assert days(of("04.03.2026", "15.03.2026", "02.04.2026")) == ["04 Mar", "15 Mar", "02 Apr"]
    assert days(result := of("04/03/2026", "04/15/2026")) == ["03 Apr", "15 Apr"]
    assert result.notices == []
    (notice,) = of("04.03.2026", "02.04.2026").notices
    assert "04.03.2026 can be read as two days" in notice
    assert "No other date in this file" in notice
    mixed = of("15.03.2026", "04.03.2026", "03.16.2026")
    assert "others with the month first" in mixed.notices[0]
    assert sum(entry.text.lower().count("words") == 1 for entry in mixed.entries) == 3


@pytest.mark.parametrize(
    ("other", "content", "expected"),
    [
        ("15.03.2026.md", "Frost.", ["04 Mar"]),
        ("03.15.2026.md", "Frost.", ["03 Apr"]),
        ("05.03.2026.md", "---\ndate: 2026-03-05\n---\nFrost.", ["04 Mar"]),
        ("05.03.2026.md", "The dentist is on 28.03.2026.", ["04 Mar"]),
        ("05.03.2026.md", "Frost.", []),
    ],
)
def test_a_folder_of_daily_notes_has_one_order(root, other, content, expected):
    write(root, other, content)
    result = read(root, "04.03.2026.md", "---\ndate: 04.03.2026\n---\nSowed beans.")
    assert days(result) == expected
    assert ["No other date in this folder" in each for each in result.notices] == [True] * (not expected)


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (("04.03.26", "15.03.26", "02.04.26"), ["04 Mar", "15 Mar", "02 Apr"]),
        (("3-4-26", "3-15-26"), ["04 Mar", "15 Mar"]),
        (("Mi 04.03.26", "Do 05.03.26"), ["04 Mar", "05 Mar"]),
        (("📅 2026-03-04", "📅 2026-03-15"), ["04 Mar", "15 Mar"]),
        (("26-03-04", "26-03-15"), []),
        (("1.2.10", "1.13.10"), []),
    ],
)
def test_a_year_of_two_digits_counts_where_the_dates_show_it(root, dates, expected):
    result = read(root, "diary.md", "".join(f"## {date}\nWords.\n\n" for date in dates))
    assert days(result) == expected
    assert all(entry.time.year == 2026 for entry in result.entries if entry.kind == "diary")
    for date in dates:
        write(root, f"notes/{date}.md", "Words.")
    assert [day for date in dates for day in days(read(root, f"notes/{date}.md"))] == expected


def test_a_daily_note_whose_year_is_not_shown_gets_a_notice(root):
    result = read(root, "journal/15.03.26.md", "Words.")
    assert (result.format, result.entry.kind) == ("daily-note", "note")
    assert "“15.03.26” lacks a year of four digits" in result.notices[0]


@pytest.mark.parametrize(
    ("name", "written"),
    [*(("diary.md", each) for each in ("31.04.2026", "15 März", "March 15")), ("journal.txt", "2026-02-30")],
)
def test_a_date_that_is_no_day_gets_a_notice_and_joins_no_other(root, name, written):
    result = read(root, name, "".join(map(FILES[name].format, ("2026-03-04", written, "2026-03-20"))))
    assert days(result) == ["04 Mar", "20 Mar"]
    assert [entry.text.count("Words") for entry in result.entries] == [1, 1, 1]
    assert result.notices[0].startswith(f"“{written}")


def test_a_date_in_a_header(root):
    assert read(root, "a.md", "---\ndate: 04.03.2026\n---\nDue on 15.03.2026").entry.time.month == 3
    assert "it has the file's time" in read(root, "a.md", "---\ndate: 04.03.2026\n---\nDue.").notices[0]


def test_a_journal_with_a_title_and_an_entry_that_starts_like_a_log(root):
    text = "My garden\n\n[2026-03-04 09:05] Sowed.\n\n[2026-03-15 18:30] ERROR in the plan.\n"
    result = read(root, "garden.txt", text)
    assert (days(result), len(result.entries), result.parts[0].text) == (["04 Mar", "15 Mar"], 2, "My garden")
    assert (
        read(root, "journal.txt", "2026-03-04 09:05:00 INFO up\n2026-03-04 09:06:00 WARN hot\n").format
        == "plain"
    )


@pytest.mark.parametrize(
    "header",
    [
        "\n\n---\ntype: feedback\ntags: [a, b]\n---",
        "---\ntype: feedback\ntags: #a #b\n---",
        "---\ntype: feedback\ntags: [#a, #b]\n---",
        "---\ntype: feedback # as agreed\ntags:\n  - #a\n  - #b\n---",
        "---\ntype:feedback\ntags: a, b\n---",
        "---\ntype:feedback\ntags:[a, b]\n---",
        " ---\ntype: feedback\ntags: [“a”, “b”]\n----",
        "----\ntype: feedback\ntags: a，b\n---",
        "---\nmetadata:\n\ttype: feedback\ntags: [a, b\n---",
    ],
)
def test_a_header_with_a_slip(root, header):
    entry = read(root, "projects/-home-u-a/memory/rule.md", f"{header}\n\nNever on Fridays.\n").entry
    assert (entry.facts.type, entry.tags, entry.snippet) == ("feedback", ("a", "b"), "Never on Fridays.")


def test_a_slip_costs_the_other_fields_nothing():
    header = "---\nname: Plan: two\nabout: Mends bug #12\nmore: >\n  Folded\n  text\n---\n"
    assert front_matter.split(header)[0] == {
        "name": "Plan: two",
        "about": "Mends bug #12",
        "more": "Folded text\n",
    }


def test_a_value_with_a_slip_keeps_all_its_words():
    header = '---\nabout: The first\nand second line\nsaid: Plan: say "hi"\nname: "Open\n---\n'
    assert front_matter.split(header)[0] == {
        "about": "The first and second line",
        "said": 'Plan: say "hi"',
        "name": "Open",
    }


def test_an_ending_in_capitals(root):
    assert read(root, "MEMORY.MD", "- [Tea](tea.md)\n").entry.facts.type == "index"
    assert read(root, "tea.md", "Green.\n").entry.kind == "memory"
    assert read(root, "CLAUDE.MD", "Be brief.\n").entry.facts.agent == "Claude Code"


@pytest.mark.parametrize(
    "text",
    ["**原因：**周末", "**注意（重要）**先", "これは**「必須」**です", '**"필수"**입니다', "a**重要。**b"],
)
def test_bold_beside_chinese_japanese_and_korean_punctuation(text):
    assert (to_html(text).count("strong>"), plain_words(text)) == (2, text.replace("*", ""))


def test_other_asterisks_stay():
    assert "strong" not in to_html('a**"b"**c, 二 ** 三 ** 四, `**原因：**周`')
