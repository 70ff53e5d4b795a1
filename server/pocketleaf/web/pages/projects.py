"""These pages list the projects, show one and its work, and rename, merge and hide it."""

from itertools import islice
from math import inf, nextafter

from starlette.responses import Response

from pocketleaf.errors import BadInput
from pocketleaf.library import diary, feed, work
from pocketleaf.library.feed import FeedFilter
from pocketleaf.memory import overview
from pocketleaf.memory.health import startup
from pocketleaf.memory.overview import MemoryFilters
from pocketleaf.memory.project_summaries import summaries
from pocketleaf.memory.review.queue import diff_summaries
from pocketleaf.model import Kind, Project
from pocketleaf.web.display.work import work_cards
from pocketleaf.web.visit import Visit

STRETCHES = 3
SAMPLE_SIZE = 3


def show_projects(visit: Visit) -> Response:
    return visit.render("projects/list.html", summaries=summaries(visit.access))


def show_project(visit: Visit) -> Response:
    access, project = visit.access, _project(visit)
    stretches = list(islice(feed.work_in(access, project, FeedFilter()).stretches(inf), STRETCHES))
    shelves = {}
    for kind in (Kind.MEMORY, Kind.DECISION):
        newest = overview.entries(access, MemoryFilters(kind, project.id), None, SAMPLE_SIZE).items
        shelves[kind] = newest, access.projects.counts([kind], [project])[project]
    return visit.render(
        "projects/project.html",
        project=project,
        summary=next(iter(summaries(access, project)), None),
        cards=work_cards(visit, stretches),
        shelves=shelves,
        startups=startup.startups(access, project.id),
        others=sorted((each for each in access.projects.last_changes() if each != project), key=_by_name),
    )


def show_work(visit: Visit) -> Response:
    """List what one card stands for. With `whole`, the times are those of a day or a week."""
    oldest, newest = visit.number("oldest"), visit.number("newest")
    if oldest is None or newest is None:
        raise BadInput("oldest and newest have to be given, in seconds since 1970.")
    access, project, sources = visit.access, _project(visit), visit.values("source")
    is_whole = "whole" in visit.query
    kinds = diary.BY_CHANGE if is_whole else tuple(Kind)
    file_kinds = [kind for kind in kinds if kind in work.FILE_KINDS]
    files = FeedFilter(sources, file_kinds, oldest=oldest, newest=newest, project=project, mutes=True)
    page = feed.recent(access, files, visit.cursor, visit.rows)
    if visit.wants_fragment:
        return visit.render("projects/files.html", page=page)
    project_work = feed.work_in(access, project, FeedFilter(sources, kinds, oldest=visit.number("since")))
    found = (project_work.during if is_whole else project_work.stretch)(oldest, newest)
    found = project_work.in_full(found, nextafter(newest, -inf) if is_whole else newest)
    return visit.render(
        "projects/work.html",
        work=found,
        page=page,
        diff_summaries=diff_summaries(access, found.memories),
    )


def rename(visit: Visit) -> Response:
    visit.access.projects.rename(project := _project(visit), visit.form.get("name", ""))
    return _back_to(visit, project)


def merge(visit: Visit) -> Response:
    into = visit.access.projects.find(visit.form.get("into", ""))
    visit.access.projects.merge(_project(visit), into)
    return _back_to(visit, into)


def separate(visit: Visit) -> Response:
    visit.access.projects.separate(project := _project(visit))
    return _back_to(visit, project)


def hide(visit: Visit) -> Response:
    visit.access.projects.hide(project := _project(visit), hidden=visit.form.get("hidden") == "true")
    return _back_to(visit, project)


def _project(visit: Visit) -> Project:
    return visit.access.projects.find(visit.params["id"])


def _by_name(project: Project) -> str:
    return project.name.casefold()


def _back_to(visit: Visit, project: Project) -> Response:
    return visit.redirect(visit.urls.project(project))
