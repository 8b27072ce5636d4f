"""Each parser gives a result or a named error. `scripts/bench bad-input parsers` tries many more inputs."""

import tracemalloc

import pytest
from hypothesis import strategies as st

from benchmarks.bad_input.parsers import PARSERS, fuzz
from benchmarks.bad_input.stages import read_export
from tests.support.extraction import texts
from trodden.capture.imports import records, streaming
from trodden.domain.errors import Invalid
from trodden.domain.imports import ImportProblem, Note
from trodden.govern.secrets import redact


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_gives_a_result_or_a_named_error(name):
    read, _ = fuzz(PARSERS[name], examples=50, seed=1)
    assert read


def test_any_other_exception_is_a_fault():
    with pytest.raises(ZeroDivisionError):
        fuzz(lambda data: 1 / data.draw(st.integers(0, 1)), examples=5, seed=1)


def test_a_fragment_with_no_words_makes_no_claim():
    assert texts("I I \t api_key \u200b \n \n [redacted] , \u0301 “ “") == []


@pytest.mark.parametrize("opening", [b"[", b'{"a":'])
def test_a_deeply_nested_file_takes_memory_in_proportion(opening):
    depth = 5_000
    tracemalloc.start()
    try:
        [problem] = read_export(opening * depth)
        assert tracemalloc.get_traced_memory()[1] < 1_000 * depth
    finally:
        tracemalloc.stop()
    assert "ends too soon" in problem.detail


@pytest.mark.parametrize("file", [b"[%b,%b]", b"%b\n%b"])
def test_a_record_of_too_many_values_is_reported(monkeypatch, file):
    for module in (records, streaming):
        monkeypatch.setattr(module, "MAX_RECORD_VALUES", 6)
    first, second = read_export(file % (b'{"memory": "a, b, c, d, e, f, g"}', b'{"memory": "b", "c": [[[[[[1]]]]]]}'))
    assert isinstance(first, Note) and isinstance(second, ImportProblem) and "values" in second.detail


@pytest.mark.parametrize("encoding", ["punycode", "unicode_escape", "hex"])
def test_a_codec_that_is_no_character_set_is_refused(encoding):
    with pytest.raises(Invalid, match="encoding"):
        read_export(b"[]", encoding)


@pytest.mark.parametrize("text", ["my password is hunter2!", "card 4111 1111 1111 1111"])
def test_spaces_that_do_not_break_hide_no_secret(text):
    assert redact(text.replace(" ", "\u00a0")).endswith("\u00a0[redacted]")
