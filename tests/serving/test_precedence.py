from concurrent.futures import ThreadPoolExecutor, wait

from trodden.service import precedence


def test_bulk_work_waits_for_the_last_question_but_not_for_ever(monkeypatch):
    order = precedence.Precedence()
    with order.question():
        assert list(order.between_questions("ab")) == ["a", "b"]
    monkeypatch.setattr(precedence, "_LONGEST_WAIT_S", 120)
    with ThreadPoolExecutor(1) as thread:
        with order.question():
            with order.question():
                work = thread.submit(list, order.between_questions("ab"))
            assert not wait([work], timeout=0.05).done
        assert work.result(timeout=60) == ["a", "b"]
