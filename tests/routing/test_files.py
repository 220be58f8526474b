from pathlib import Path

import pytest

from cyrrus import ConfigError, IntentRouter, load_slides

EXPECTED = {
    "core_lamp": {"content": "Café.\nBe kind."},
    "404": {"content": "Lost.", "triggers": ["404"], "priority": 700},
    "answer": {"content": "Sure.", "triggers": ["no", "3.10", "010"], "always": False},
}
FILES = {
    "json": """{"core_lamp": {"content": "Café.\\nBe kind."},
        "404": {"content": "Lost.", "triggers": 404, "priority": 700},
        "answer": {"content": "Sure.", "triggers": ["no", 3.10, "010"], "always": false}}""",
    "yaml": """
core_lamp:
  content: |-
    Café.
    Be kind.
404: {content: Lost., triggers: 404, priority: 700}
answer: {content: Sure., triggers: [no, 3.10, 010], always: no}
""",
    "toml": '''
core_lamp.content = """Café.
Be kind."""
404 = {content = "Lost.", triggers = [404], priority = 700}
[answer]
content = "Sure."
triggers = ["no", 3.10, "010"]
always = false
''',
}


def saved(name, text, encoding="utf-8", newline="\n"):
    Path(name).write_text(text, encoding=encoding, newline=newline)
    return name


@pytest.mark.parametrize("suffix", FILES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_formats_as_people_save_them(suffix, encoding, newline):
    slides = load_slides(saved(f"slides.{suffix.upper()}", FILES[suffix], encoding, newline))
    assert slides == EXPECTED
    assert {type(slides), *map(type, slides.values())} == {dict}
    assert IntentRouter(slides).match("No, a 404") == ["404", "answer"]


def test_yaml_anchors_merges_and_empty_fields():
    text = """
_base: &base {priority: 7, content: Base., triggers: [on, null]}
a: {<<: *base, content: Own., examples: }
b: *base
"""
    slides = load_slides(saved("s.yml", text))
    assert slides["a"] == {"priority": 7, "content": "Own.", "triggers": ["on", "null"], "examples": None}
    assert slides["b"]["content"] == "Base."


def test_commas_nesting_and_zeros_that_are_meant():
    text = """
a:
  content: x
  triggers: 1,000 points
  unless: ["no, thanks"]
  examples: hi, where is it
  priority: 050
  tokens: 090
  fr: {content: y}
"""
    assert load_slides(saved("s.yaml", text))["a"] == {
        "content": "x",
        "triggers": ["1,000 points"],
        "unless": ["no, thanks"],
        "examples": ["hi, where is it"],
        "priority": 50,
        "tokens": 90,
        "fr": {"content": "y"},
    }


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("s.json", '{"a": {"content": "1"}, "a": {"content": "2"}}', "slide 'a' is a duplicate"),
        ("s.yaml", "a: {content: x}\n'a': {content: y}", "slide 'a' is a duplicate"),
        ("s.toml", "[a]\ncontent='x'\n[a]\ncontent='y'", "'a'.* twice"),
        ("s.toml", "a = {content='x'}\na = {content='y'}\n", "line 2.*a = "),
        ("s.yaml", "a: {content: x, content: y}", "slide 'a': 'content' is a duplicate"),
        ("s.yaml", "a: {content: x, trigger: y}", "slide 'a': 'trigger'"),
        ("s.yaml", "a: {content: x, triggers: [[y]]}", "slide 'a': 'triggers'"),
        ("s.yaml", "a:\n  content: x\n  triggers:\n    - #help", "slide 'a': 'triggers'"),
        ("s.json", '{"a": {"content": "x", "triggers": [true]}}', "slide 'a': 'triggers'"),
        ("s.json", '{"a": {"content": "x"},\n}', "line"),
        ("s.yaml", "a:\n\tcontent: x", "line 2"),
        ("s.yaml", "a: !!python/object/apply:os.getcwd []", "constructor"),
        ("s.yaml", "a: &a {content: x, self: *a}", "recursive"),
        ("s.yaml", "a:\n  content: x\n  triggers: fine, late fee", "slide 'a': 'triggers' has a comma"),
        ("s.toml", "[a]\ncontent='x'\nunless='zoo,pet'", "slide 'a': 'unless' has a comma"),
        ("s.toml", "[a]\ncontent='x'\n[a.b]\ncontent='y'\ntriggers='z'", "slide 'a': 'b' is a slide inside"),
        ("s.yaml", "a:\n  content: x\n  b: {content: y, examples: z}", "slide 'a': 'b' is a slide inside"),
        ("s.yaml", "", "mapping from ids"),
        ("s.json", "[]", "mapping from ids"),
        ("s.txt", "{}", "must end in .json"),
    ],
)
def test_an_error_names_the_file_and_the_cause(name, text, message):
    with pytest.raises(ConfigError, match=f"(?s)^{name}: .*{message}"):
        load_slides(saved(name, text))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_refused(encoding):
    with pytest.raises(ConfigError, match="save it as UTF-8"):
        load_slides(saved("s.yaml", FILES["yaml"], encoding))
