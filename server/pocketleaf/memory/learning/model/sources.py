"""The owner chooses the sources whose text may go to the model's server."""

from collections.abc import Iterable

from pocketleaf.library.access import Access
from pocketleaf.library.language_model import LanguageModel
from pocketleaf.memory.learning.model.tables import ChosenSources, ProgressTable
from pocketleaf.model import SourceSet


def chosen(access: Access) -> SourceSet:
    """Return the asker's sources that the model may read. Until a choice is made, only a local one reads."""
    if not (model := access.language_model):
        return SourceSet(())
    ids = ChosenSources(access.grant).of(model.destination)
    names = access.readable.where(lambda name: model.is_local if ids is None else name.id in ids)
    return access.without_inner_sources(names)


def readable_by_model(access: Access) -> Access:
    return access.within(chosen(access))


def model_to_ask(access: Access, text: str) -> LanguageModel | None:
    """Return the model, if a search reads like a question and it may read some of the asker's sources."""
    is_question = len(text.split()) > 2 or text.rstrip().endswith(("?", "？"))
    return access.language_model if is_question and chosen(access) else None


def choose(access: Access, names: Iterable[str]) -> None:
    access.require_owner()
    ids = [access.readable.named(name).id for name in names]
    ChosenSources(access.grant).set(access.require_language_model().destination, ids)
    ProgressTable(access.grant).update(problem="", retry_at=0)
