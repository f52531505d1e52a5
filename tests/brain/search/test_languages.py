"""Keyword search in other languages and scripts, with no model to help."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.recall.answers import recall
from brain.search.index import word_forms
from policies.access import OPERATOR
from policies.recall.query import terms, words
from tests.support import channel, day, message, sync

FINDS = {
    "De facturen gaan op maandag de deur uit.": ["factuur", "Wanneer gaat de factuur weg?"],
    "Het huurcontract ligt bij de notaris.": ["contracten", "huur"],
    "De prijzen zijn verhoogd": ["prijs"],
    "Eindoffertes verstuurd": ["offerte"],
    "Die Berufshaftpflichtversicherung läuft über die Kanzlei.": ["Haftpflicht", "Versicherungen"],
    "Die Nummer steht oben auf der Rechnung.": ["Rechnungsnummer", "Rechnungen"],
    "Wir betreuen drei Häuser.": ["Haus"],
    "Der Zeitplan hängt im Flur.": ["Plan"],
    "Les maquettes sont validées par l'équipe.": ["valider", "équipes"],
    "Nous lisons les journaux.": ["journal"],
    "Las reuniones son los martes.": ["reunión"],
    "I pagamenti sono in ritardo.": ["pagamento"],
    "Vi har flyttat kontoret till Malmö.": ["kontor"],
    "Wysłaliśmy umowę wczoraj": ["umowa"],
    "Projekty dla studentów są gotowe": ["projektach", "studentami"],
    "ग्राहकों ने पाँच बैठकें हिंदी में कीं": ["ग्राहक", "बैठक", "पांच", "हिन्दी"],
    "החשבוניות והמסמכים נשלחו": ["חשבונית", "מסמך"],
    "Мы подписали договоры с новым клиентом": ["договора", "новый"],
    "งบประมาณโครงการได้รับอนุมัติแล้ว": ["อนุมัติ", '"โครงการ"'],
    "ພວກເຮົາຈະເຊັນສັນຍາມື້ອື່ນ": ["ສັນຍາ"],
    "យើងនឹងផ្ញើវិក្កយបត្រនៅថ្ងៃស្អែក": ["វិក្កយបត្រ"],
    "မနက်ဖြန်အစည်းအဝေးရှိသည်": ["အစည်းအဝေး"],
    "新しいサーバーは来週届きます": ["サーバー", "ｻｰﾊﾞｰ"],
    "회의실은 삼층에 있습니다": ["회의실"],
    "وَصَلَتِ الشُّحْنَةُ إِلَى المَخْزَنِ": ['"الشحنة"', "مخزن", '"الى المخـزن"'],
    "دفعنا بالبطاقة ٤٥٠ دينارا": ["البِطَاقَة", "450"],
    "הַתַּקְצִיב אֻשַּׁר אֶתְמוֹל": ['"התקציב"', "תקציב"],
    "کتاب‌های جدید رسید": ['"كتابهاي"'],
    "किताब मेज़ पर है": ["किताब", '"मेज"'],
}


def holding(brain, question):
    return [hit.text for hit in recall(brain, question, OPERATOR).hits if hit.matched]


def store(make_brain, *texts):
    brain = make_brain("none")
    sync(brain, channel(), [day(*(message(text, at) for at, text in enumerate(texts)))])
    return brain


@pytest.mark.sqlite_only
def test_a_word_is_found_in_its_other_forms_in_compounds_and_in_any_script(make_brain):
    brain = store(make_brain, *FINDS)
    asked = [(question, text) for text, questions in FINDS.items() for question in questions]
    assert [question for question, text in asked if holding(brain, question)[:1] != [text]] == []


@pytest.mark.sqlite_only
def test_english_words_are_not_taken_for_compounds(make_brain):
    brain = store(make_brain, "We have released the new transport layer to all of them.")
    assert holding(brain, "lease port") == []


@pytest.mark.sqlite_only
def test_an_indic_vowel_is_part_of_its_word(make_brain):
    assert holding(store(make_brain, "काम पूरा हुआ"), "कीमत कम") == []


@given(st.text(max_size=60))
def test_any_text_can_be_indexed_and_looked_for(text):
    found = words(text)
    word_forms.index_keys(found, word_forms.languages_of(found))
    for term in terms(text):
        assert all(word_forms.query_keys(term.words[0]))


@pytest.mark.parametrize(
    "question",
    [
        "what's Acme's rate?",
        "Sam's rate?",
        "isn't Ada's car's MOT due?",
        "I'm Ben's PM, who'd know?",
    ],
)
def test_an_apostrophe_does_not_make_english_foreign(question):
    assert word_forms.ENGLISH in word_forms.languages_of(words(question))


def test_french_with_apostrophes_is_still_french():
    assert word_forms.languages_of(words("qui s'occupe de l'hébergement du site ?")) == ("french",)
