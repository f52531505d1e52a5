import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.erasure.phrases import Phrase, PhraseFinder, is_blank, mask

WORDS = st.lists(st.text("abcéß7考", min_size=1, max_size=6), min_size=1, max_size=12)


def masked(text, phrase):
    return mask(text, PhraseFinder([Phrase.of(phrase)]))


@pytest.mark.parametrize(
    ("text", "phrase", "left"),
    [
        ("A. The day rate is 1400! B.", "the day rate is 1400", "A. [forgotten] B."),
        ("The day rate is 14000.", "The day rate is 1400", "The day rate is 14000."),
        ("Yes. Yes we can.", "Yes", "[forgotten] Yes we can."),
        ("前文。考拉的预付\n费用将降低。后文", "考拉的预付费用将降低", "前文。[forgotten]后文"),
        ("Cafe\u0301 code 4471 today", "Café code 4471", "[forgotten] today"),
        ("[forgotten] The day rate is 1400.", "The day rate is 1400.", "[forgotten]"),
    ],
)
def test_only_the_phrase_is_masked(text, phrase, left):
    assert masked(text, phrase) == left


@given(WORDS, st.sampled_from([" ", "\n", "\n> ", " - ", "* *"]))
def test_a_phrase_is_found_however_its_words_are_separated(words, separator):
    left = masked(f"Start here.\n{separator.join(words)}\nThe end.", " ".join(words))

    assert left == "Start here.\n[forgotten]\nThe end."
    assert is_blank(masked(separator.join(words), " ".join(words)))
