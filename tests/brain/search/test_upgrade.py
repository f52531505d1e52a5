"""A store that was embedded with the former default model."""

import pytest

from brain.core import Brain
from brain.erasure.forget import forget_notes
from brain.erasure.scrub import scrub
from brain.recall.answers import recall
from brain.search import Search, embedder
from brain.search.upgrade import FORMER_DEFAULT
from policies.access import OPERATOR, THE_OPERATOR
from tests.support import channel, day, message, remember, sync

DOGS = "Dogs are welcome in the studio."
CHAT = [DOGS, "Receipts go into Pleo.", "The build is green.", "Lunch is at noon."]
PETS = "May I bring my pet to work?"


@pytest.fixture
def old(db, tmp_path):
    brain = Brain(db, Search(db, tmp_path, FORMER_DEFAULT))
    sync(brain, channel(), [day(*(message(text, at) for at, text in enumerate(CHAT)))])
    brain.search.embed_pending()
    return brain


@pytest.fixture
def new(old, tmp_path):
    return Brain(old.db, Search(old.db, tmp_path))


def first(brain, question):
    answer = recall(brain, question, OPERATOR)
    assert answer.notice is None
    return answer.hits[0].text


def test_it_answers_by_meaning_before_during_and_after_embedding_again(new, tmp_path):
    assert first(new, PETS) == DOGS
    while new.search.embed_pending(limit=1):
        assert first(new, PETS) == DOGS
    assert first(new, "Darf ich meinen Hund mitbringen?") == DOGS
    assert len(list(tmp_path.glob("era-*/*"))) == 1


def test_the_former_model_carries_on_if_the_new_one_cannot_be_had(new, monkeypatch):
    folder_of = embedder.model_folder

    def offline(model):
        if model != FORMER_DEFAULT:
            raise OSError
        return folder_of(model)

    monkeypatch.setattr(embedder, "model_folder", offline)
    sync(new, channel(), [day(message("Salaries are paid on the 25th.", 9), whole=False)])
    assert new.search.embed_pending() == 1
    assert first(new, "When do we get our wages?").startswith("Salaries")


def test_a_team_that_chose_the_former_model_keeps_it(old, tmp_path):
    again = Brain(old.db, Search(old.db, tmp_path, FORMER_DEFAULT))
    assert again.search.embed_pending() == 0
    assert first(again, PETS) == DOGS


def test_erased_words_do_not_stay_in_the_index_of_another_model(old, new, tmp_path):
    note = remember(old, "The courier is called Zyxwvut.")
    old.search.catch_up()
    (former,) = tmp_path.glob("era-*/*")
    forget_notes(new, [note.id], THE_OPERATOR)
    scrub(new)
    assert not former.exists()
