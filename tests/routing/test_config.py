import copy

import pytest

from cyrrus import ConfigError, Slide, get_token_counter
from cyrrus.routing import config
from cyrrus.routing.config import parse_slides


def test_defaults_and_order():
    written = {
        "_note": "a comment",
        "b": {"content": "Bee.", "triggers": "bee", "owner": "ops", "context": 1, "priority": None},
        "core_lamp": {"content": "Lamp.", "tokens": 50},
        "a": {"type": "tool", "handler": "run", "tool_estimate_tokens": 9, "priority": -1, "group": "g"},
        "c": {"content": "Sea.", "always": True, "triggers": ["sea"], "active_turns": 0},
    }
    before = copy.deepcopy(written)
    catalogue = parse_slides(written, count=len)
    assert catalogue.lamp == Slide("core_lamp", "lamp", "Lamp.", 50, 1000)
    assert list(catalogue.slides.values()) == [
        Slide("b", "lens", "Bee.", 4, 500),
        Slide("a", "tool", "", 0, -1, handler="run", tool_estimate_tokens=9, group="g"),
        Slide("c", "lens", "Sea.", 4, 500, active_turns=0, always=True),
    ]
    assert list(catalogue.triggers) == ["b"]
    assert written == before


def test_a_slide_costs_at_least_its_real_count():
    content = "退款政策：三十天内可以退货。"
    catalogue = parse_slides({"a": {"content": content, "tokens": 1}})
    assert catalogue.slides["a"].tokens == get_token_counter().count(content) > 1
    assert catalogue.lamp is None


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"content": None}, "'content' is missing"),
        ({"content": " "}, "'content' has a blank"),
        ({"content": ["a"]}, "'content' takes text"),
        ({"triggers": {"a": 1}}, "'triggers' must be a list"),
        ({"triggers": ["a", 404]}, "'triggers' takes text, not 404"),
        ({"triggers": [""]}, "'triggers' has a blank"),
        ({"triggers": ["*"]}, "'triggers' holds .* nothing to match"),
        ({"unless": ["\u200b"]}, "'unless' holds .* nothing to match"),
        ({"requires": ["x" * 501]}, "'requires' holds .* longer than 500"),
        ({"examples": [None]}, "'examples' takes text"),
        ({"priority": "high"}, "'priority' must be a whole number"),
        ({"priority": True}, "'priority' must be a whole number"),
        ({"priority": float("nan")}, "'priority' must be a whole number"),
        ({"tokens": -1}, "'tokens' must be at least 0"),
        ({"active_turns": 1.5}, "'active_turns' must be a whole number"),
        ({"tool_estimate_tokens": 0}, "'tool_estimate_tokens' must be at least 1"),
        ({"match": "fuzzy"}, "'match' must be 'exact' or"),
        ({"always": "yes"}, "'always' must be true or false"),
        ({"always": True, "group": "g"}, "'group' cannot apply"),
        ({"always": True, "type": "tool", "handler": "h"}, "'handler' cannot apply"),
        ({"type": "tool"}, "'handler' is missing"),
        ({"handler": "h"}, "'handler' needs 'type' to be 'tool'"),
        ({"trigger": ["a"]}, "'trigger' is not a field; did you mean 'triggers'"),
        ({"Triggers": ["a"]}, "'Triggers' .* 'triggers'"),
        ({"prioirty": 1}, "'prioirty' .* 'priority'"),
        ({"tpye": "lens"}, "'tpye' .* 'type'"),
        ({"activeTurns": 1}, "'activeTurns' .* 'active_turns'"),
        ({"content": None, "contents": "a"}, "'contents' .* 'content'"),
    ],
)
def test_an_error_names_slide_and_field(fields, message):
    with pytest.raises(ConfigError, match=f"slide 'mine': {message}"):
        parse_slides({"mine": {"content": "Text.", **fields}}, count=len)


@pytest.mark.parametrize(
    "name", ["description", "tags", "title", "comment", "intent", "notes", "id", "batch"]
)
def test_other_fields_are_the_authors_own(name):
    assert "a" in parse_slides({"a": {"content": "Text.", name: object()}}, count=len).slides


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("slides.yaml", "load_slides"),
        ({1: {"content": "a"}}, "slide id"),
        ({"a\nb": {"content": "a"}}, "slide id"),
        ({"core_lamp": "Be kind."}, "slide 'core_lamp' must be a mapping"),
    ],
)
def test_a_config_of_the_wrong_shape(written, message):
    with pytest.raises(ConfigError, match=message):
        parse_slides(written, count=len)


@pytest.mark.parametrize("limit", ["MAX_SLIDES", "MAX_PHRASES"])
def test_limits(limit, monkeypatch):
    monkeypatch.setattr(config, limit, 2)
    written = {name: {"content": name, "triggers": [name]} for name in "ab"}
    parse_slides(written, count=len)
    with pytest.raises(ConfigError, match=r"limit (is|of) 2"):
        parse_slides({**written, "c": written["a"]}, count=len)
