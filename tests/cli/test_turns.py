import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from crowdqa.standalone import turns


def test_short_requests_never_overlap_even_after_one_fails(monkeypatch):
    monkeypatch.setattr(turns, "TURN_SECONDS", 60)
    inside = []

    def application(number, _):
        inside.append(number)
        threading.Event().wait(0.002)
        together = len(inside)
        inside.remove(number)
        return together / number * number

    served = turns.OneAtATime(application)
    with pytest.raises(ZeroDivisionError):
        served(0, None)
    with ThreadPoolExecutor(8) as pool:
        assert [round(n) for n in pool.map(served, range(1, 41), [None] * 40)] == [1] * 40


def test_a_long_request_holds_up_no_other():
    both_began = threading.Barrier(2, timeout=30)
    served = turns.OneAtATime(lambda *_: both_began.wait())
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(served, "ab", "ab")) == {0, 1}
