"""`scripts/bench bad-input slow-text` times the stages. Here they only have to take each shape."""

import pytest

from benchmarks.bad_input.slow_text import SHAPES, measure, text_of
from benchmarks.bad_input.stages import STAGES
from trodden.retrieve.words import terms_of


@pytest.mark.filterwarnings("ignore:SOCKS support")
@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_takes_every_shape(stage):
    failed = []
    for shape in SHAPES:
        try:
            STAGES[stage](text_of(shape, 1_200 if stage == "imported file" else 150))
        except Exception as error:  # noqa: BLE001 - all are shown together
            failed.append((shape, error))
    assert failed == []


@pytest.mark.parametrize(("power", "too_steep"), [(1, False), (2, True)])
def test_quadratic_work_is_told_from_linear(power, too_steep):
    spent = []
    cost = measure(lambda text: spent.append((len(text) / 64_000) ** power), "spaces", 64_000, lambda: sum(spent))
    assert cost.too_steep is too_steep


def test_a_long_text_has_the_terms_of_its_parts():
    assert terms_of("Crème brûlée à Köln. " * 200) == terms_of("creme brulee a koln") * 200
