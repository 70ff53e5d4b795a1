"""This page is the Diary tab."""

from calendar import Calendar
from datetime import date, datetime, time, timedelta

from starlette.responses import Response

from pocketleaf.errors import BadInput
from pocketleaf.library import diary
from pocketleaf.model import Project
from pocketleaf.web.display.times import day_name
from pocketleaf.web.display.work import work_cards
from pocketleaf.web.visit import Visit

_YEARS = range(1000, 9001)
_WEEK = timedelta(days=7)


def show_diary(visit: Visit) -> Response:
    """Show a day, with the calendar of its week and the one before, or with `month` of a whole month."""
    access, zone, today = visit.access, visit.now.tzinfo, visit.now.date()
    project = visit.project
    if week := _date(visit, "week", "2026-03-14"):
        return _show_week(visit, week - timedelta(days=week.weekday()), project)
    wanted, month = _date(visit, "day", "2026-03-14"), _date(visit, "month", "2026-03")
    if month and not wanted:
        last = _next_month(month) - timedelta(days=1)
        wanted = max(
            diary.activity(access, month, last, zone, project),
            default=today if month <= today <= last else month,
        )
    photos = visit.rows if "rows" in visit.query else diary.FIRST_PHOTOS
    day = (
        diary.day(access, wanted, zone, project, photos)
        if wanted
        else diary.latest_day(access, today, zone, project)
    )
    first = month or day.on.replace(day=1)
    if month:
        days = list(Calendar().itermonthdates(month.year, month.month))
    else:
        days = [day.on - _WEEK + timedelta(days=step - day.on.weekday()) for step in range(14)]
    return visit.render(
        "diary/day.html",
        day=day,
        name=day_name(datetime.combine(day.on, time()), visit.now),
        days=days,
        today=today,
        activity=diary.activity(access, days[0], days[-1], zone, project),
        cards=work_cards(visit, day.works, diary.span(day.on, day.on, zone)),
        project=project,
        projects=access.projects.listed(),
        month=first,
        whole_month=month is not None,
        earlier_month=first - timedelta(days=1),
        later_month=_next_month(first),
        rows=visit.rows,
    )


def _show_week(visit: Visit, monday: date, project: Project | None) -> Response:
    access, zone, sunday = visit.access, visit.now.tzinfo, monday + timedelta(days=6)
    works = diary.works(access, monday, sunday, zone, project)
    return visit.render(
        "diary/week.html",
        monday=monday,
        sunday=sunday,
        earlier=monday - _WEEK,
        later=monday + _WEEK,
        today=visit.now.date(),
        cards=work_cards(visit, works, diary.span(monday, sunday, zone)),
        day_entries=diary.unfolded(diary.between(access, monday, sunday, zone, project)),
        project=project,
        projects=access.projects.listed(),
        rows=visit.rows,
    )


def _date(visit: Visit, name: str, example: str) -> date | None:
    if not (text := visit.query.get(name)):
        return None
    try:
        day = date.fromisoformat(f"{text}-01" if name == "month" else text)
        if day.year in _YEARS:
            return day
    except ValueError:
        pass
    raise BadInput(f"{name} has to be written like {example}.")


def _next_month(first: date) -> date:
    return (first + timedelta(days=31)).replace(day=1)
