"""Models and query strings give arguments in many forms."""

import json

import pytest

from pocketleaf.agents.tools import TOOLS, Read, Recall, Remember, ReportOutcome
from pocketleaf.errors import BadInput
from pocketleaf.model import Kind


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        (Recall, {"limit": "7", "budget": 90.0}, {"limit": 7, "budget": 90}),
        (Recall, {"limit": None, "kind": " ", "project": None}, {"limit": 5, "kind": None, "project": ""}),
        (Recall, {"kind": " Skill", "project": " a \n b\0"}, {"kind": Kind.SKILL, "project": "a b"}),
        (Remember, {"tags": "a, b  c,,", "importance": "0.8"}, {"tags": ["a", "b c"], "importance": 0.8}),
        (Remember, {"tags": ["a", " "], "importance": 0}, {"tags": ["a"], "importance": 0}),
        (ReportOutcome, {"success": "False", "context": {"a": 1}}, {"success": False, "context": '{"a": 1}'}),
    ],
)
def test_arguments_are_read_leniently(tool, given, expected):
    arguments = tool.read({"query": "q", "text": "t", "id": "i", "self": "unknown"} | given)

    assert {name: getattr(arguments, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("tool", "given", "message"),
    [
        (Recall, {"query": " "}, "query is missing. The task or question."),
        (Recall, {"limit": 51}, "limit has to be between 1 and 50."),
        (Recall, {"limit": 1.5}, "limit has to be a whole number."),
        (Recall, {"limit": True}, "limit has to be a whole number."),
        (Recall, {"project": "x" * 101}, "project can have at most 100 characters, not 101."),
        (Remember, {"tags": ["a"] * 21}, "tags has to be a list of up to 20 texts."),
        (Read, {"around": 1}, "around has to be true or false."),
    ],
)
def test_an_error_names_the_parameter_and_the_fix(tool, given, message):
    with pytest.raises(BadInput) as error:
        tool.read({"query": "q", "text": "t", "id": "i"} | given)

    assert str(error.value) == message


@pytest.mark.parametrize("tool", TOOLS.values())
def test_a_schema_uses_only_keywords_that_every_client_knows(tool):
    known = {"type", "description", "enum", "items", "minimum", "maximum", "default"}
    schema = tool.input_schema()

    assert all({"type", "description"} <= each.keys() <= known for each in schema["properties"].values())
    assert "null" not in json.dumps(schema)
