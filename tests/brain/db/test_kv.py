import pytest

from brain.db import kv


@pytest.mark.parametrize("value", [1.0, 7, "12", True, {"at": 1.5}])
def test_a_value_reads_back_as_it_was_put(db, value):
    with db.write() as tx:
        kv.put(tx, "key", value)
        assert repr(kv.get(tx, "key")) == repr(value)


def test_every_worker_obeys_a_pause_until_it_is_over(db, clock):
    kv.SharedPacer(db).pause("notion", 600)
    other = kv.SharedPacer(db)
    assert (round(other.remaining("notion"), -2), other.remaining("slack")) == (600, 0)

    clock.advance(seconds=601)

    assert other.remaining("notion") == 0
