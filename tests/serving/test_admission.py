"""Who is loaded once the indexes' memory is full."""

import random
from uuid import UUID

from trodden.service.admission import IDLE_S, SOON_S, Admission

ANA, BEN = UUID(int=1), UUID(int=2)


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


def test_an_active_index_gives_way_only_to_a_user_who_asks_again_soon():
    admission = Admission(clock := Clock())
    assert not admission.may_displace(ANA, used_at=clock.now - 10)
    clock.now += SOON_S + 1
    assert not admission.may_displace(ANA, used_at=clock.now - 100)
    clock.now += 5
    assert not admission.may_displace(ANA, used_at=clock.now - 1)  # that one was used between her two questions
    clock.now += 1
    assert admission.may_displace(ANA, used_at=clock.now - 2)


def test_an_idle_index_gives_way_to_anyone():
    admission = Admission(clock := Clock())
    assert all(admission.may_displace(user, used_at=clock.now - IDLE_S - 1) for user in (ANA, BEN))


def test_loading_takes_a_small_share_of_the_time_however_many_users_take_turns():
    admission, chance, loads = Admission(clock := Clock()), random.Random(0), 0
    for _ in range(6000):
        clock.now += 0.01
        if admission.may_displace(UUID(int=chance.randrange(1000)), used_at=clock.now - 30):
            loads += 1
            admission.displaced(0.1)
    assert 0 < loads * 0.1 <= 60 * 0.06
