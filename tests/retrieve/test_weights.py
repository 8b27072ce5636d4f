import json

import pytest

from tests.support.client import new_person
from tests.support.replica import Replica
from trodden.domain.errors import StartupError
from trodden.retrieve.network import WEIGHTS, fitted_weights


def test_a_file_of_other_weights_is_what_ranks(servers, data_dir, replica, tmp_path):
    strict = tmp_path / "strict.json"
    strict.write_text(json.dumps(json.loads(WEIGHTS.read_text()) | {"min_relevance": 1.1}))
    person = new_person(replica.url)
    person.turn("The kayak is in the shed.")
    assert person.found("Where is the kayak?")
    with Replica(servers, worker=False, ranker_weights=strict, data_dir=data_dir) as other:
        assert person.on(other).found("Where is my kayak?") == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read"),
        ("[1]", "is not a file that"),
        (WEIGHTS.read_text().replace('"hidden_bias": [', '"hidden_bias": [1,'), "is not a file that"),
        (WEIGHTS.read_text().replace("words.bm25", "words.novel"), "no signal `words.novel"),
    ],
    ids=["missing", "another shape", "another size", "unknown signal"],
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, cause):
    if content:
        (tmp_path / "weights.json").write_text(content)
    with pytest.raises(StartupError, match=f"TRODDEN_RANKER_WEIGHTS.*{cause}"):
        fitted_weights(tmp_path / "weights.json")
