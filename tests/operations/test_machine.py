import pytest

from trodden.machine import memory_bytes
from trodden.settings import Settings

MB = 2**20


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/\n", {"memory.max": 64 * MB}, 64 * MB),
        ("0::/a/b\n", {"a/b/memory.max": "max", "a/memory.max": 48 * MB, "memory.max": 64 * MB}, 48 * MB),
        ("5:cpu:/\n4:memory:/docker/abc\n", {"memory/memory.limit_in_bytes": 32 * MB}, 32 * MB),
        ("0::/\n", {"memory.max": "max"}, None),
        ("4:memory:/\n", {"memory/memory.limit_in_bytes": 2**63 - 4096}, None),
    ],
)
def test_memory_is_the_tightest_limit_or_else_the_machines(tmp_path, groups, files, expected):
    whole = memory_bytes(tmp_path)
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{n}": v for n, v in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}".strip() + "\n")
    assert memory_bytes(tmp_path) == (expected or whole)


def test_processes_share_the_default_bound_and_each_has_one_that_was_set(monkeypatch):
    monkeypatch.delenv("TRODDEN_INDEX_MEMORY_MB", raising=False)
    assert Settings().index_memory_mb_each(2) == memory_bytes() // 8 // MB
    monkeypatch.setenv("TRODDEN_INDEX_MEMORY_MB", "300")
    assert Settings().index_memory_mb_each(2) == 300
