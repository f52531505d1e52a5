import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.connectors.files.samples import read


def srt(*cues):
    return "".join(
        f"{n}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{cue}\n\n"
        for n, cue in enumerate(cues, 1)
    )


def said(captions, name="a.srt"):
    return [(passage.author, passage.text) for passage in read(name, captions).passages]


@given(st.integers(3, 12), st.integers(2, 3))
def test_rolling_captions_are_read_once(count, shown):
    lines = [f"line number {n}" for n in range(count)]
    cues = ["\n".join(lines[max(0, end - shown) : end]) for end in range(1, count + 1)]
    assert said(srt(*cues)) == [(None, " ".join(lines))]


def test_captions_that_grow_word_by_word_are_read_once():
    assert said(srt("we start", "we start in", "we start in May")) == [(None, "we start in May")]


def test_someone_who_repeats_a_word_is_not_corrected():
    assert said(srt("No.", "No.", "Not in May.")) == [(None, "No. No. Not in May.")]


@pytest.mark.parametrize("label", ["- [{}] ", "[{}] ", ">> {}: ", "{}: ", "({})\n"])
def test_a_speaker_speaks_until_another_is_named(label):
    cues = srt(label.format("Ana") + "We start", "in May.", label.format("Li") + "Fine.")
    assert said(cues) == [("Ana", "We start in May."), ("Li", "Fine.")]


def test_a_sound_is_no_speaker_and_a_dash_is_someone_else():
    assert said(
        srt("- [Ana] Ready?", "- Yes.", "[Music] Go.", "[door closes] Bye.", "OK: off.")
    ) == [
        ("Ana", "Ready?"),
        (None, "Yes. [Music] Go. [door closes] Bye. OK: off."),
    ]


@pytest.mark.parametrize(
    "captions",
    [
        "0:0:1.0 --> 0:0:2.0\n\nWe start\n\n0:0:2.0 --> 0:0:3.0\n\nin May.",
        "WEBVTT\n\na1\n00:01.000 --> 00:02.000\nWe start\n\na2\n00:02.000 --> 00:03.000\nin May.",
        "1\n00:00:01,000 --> 00:00:02,000\nWe start\n2\n00:00:02,000 --> 00:00:03,000\nin May.",
        "WEBVTT\n\n00:01.000 --> 00:02.000\nWe start\n\nin May.\n\nNOTE checked by Li\n",
    ],
)
def test_captions_are_read_however_they_are_spaced(captions):
    assert said(captions, "a.vtt") == [(None, "We start in May.")]


@pytest.mark.parametrize(
    ("label", "author"),
    [
        ("", None),
        ("+44 7700 900123: ", "+44 7700 900123"),
        ("Li [Fjord]: ", "Li [Fjord]"),
        ("李：", "李"),
    ],
)
def test_another_voice_is_not_taken_for_the_last_speaker(label, author):
    assert said(srt("Ana: It is 900.", f"{label}We pay 700.", "Ana: No.")) == [
        ("Ana", "It is 900."),
        (author, "We pay 700."),
        ("Ana", "No."),
    ]


def test_struck_words_are_marked():
    assert said(srt("In <s>May</s> June")) == [(None, "In ~~May~~ June")]


@given(st.integers(5, 12), st.integers(1, 2))
def test_captions_that_roll_word_by_word_are_read_once(shown, step):
    words = [f"word{n}" for n in range(shown + 6)]
    cues = [" ".join(words[at : at + shown]) for at in range(0, 7, step)]
    assert said(srt(*cues)) == [(None, " ".join(words))]


def test_captions_that_show_every_cue_twice_are_read_once():
    cues = [cue for cue in ("we start", "in May", "at nine") for _ in range(2)]
    assert said(srt(*cues)) == [(None, "we start in May at nine")]


def test_a_line_that_rolls_up_keeps_its_speaker():
    lines = ["Ana: We agreed", "on 900.", "Ben: No, it is", "700 a day.", "From May."]
    cues = ["\n".join(lines[max(0, end - 2) : end]) for end in range(1, 6)]
    assert said(srt(*cues)) == [
        ("Ana", "We agreed on 900."),
        ("Ben", "No, it is 700 a day. From May."),
    ]


def test_a_spoken_figure_is_no_cue_number_where_cues_have_none():
    captions = "0:0:1.0 --> 0:0:2.0\nThe fee is\n900\n0:0:2.0 --> 0:0:3.0\na day."
    assert said(captions, "a.vtt") == [(None, "The fee is 900 a day.")]


def test_webex_names_the_speaker_above_the_times():
    captions = (
        'WEBVTT\n\n1 "Ana Berg" (1201)\n00:00:01.000 --> 00:00:02.000\nIt is 900.\n\n'
        '2 "Li" (77)\n00:00:02.000 --> 00:00:03.000\nNo.\n'
    )
    assert said(captions, "a.vtt") == [("Ana Berg", "It is 900."), ("Li", "No.")]
