from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policies.compare.grounding import Claim, supported
from policies.compare.relation import Relation, compare
from policies.language.dates import pin_relative_dates
from policies.language.end_dates import end_date
from policies.language.languages import glossary_of, language_of
from policies.language.negation import is_negated
from policies.language.note_text import title_of
from policies.language.periods import period_of
from policies.language.values import values_in
from policies.language.vocabulary import LANGUAGES

TUESDAY = date(2027, 1, 5)


def day(text):
    return date.fromisoformat(text) if text else None


@pytest.mark.parametrize(
    ("text", "code", "negated"),
    [
        ("We don’t bill Łukasz", "en", True),
        ("Priya owns billing", "en", False),
        ("Acme: €95", "en", False),
        ("We factureren Acme niet", "nl", True),
        ("We factureren pas na de oplevering", "nl", False),
        ("Wir geben keinen Rabatt", "de", True),
        ("Nous n'avons plus de budget", "fr", True),
        ("Le tarif est de 95 €", "fr", False),
        ("Nunca facturamos los viernes", "es", True),
        ("Vi fakturerar inte Globex", None, None),
        ("Não faturamos a Globex", None, None),
        ("La tariffa di Acme non è cambiata", None, None),
        ("Acme de hosting ödemiyor", None, None),
        ("Emme laskuta Globexia", None, None),
        ("Мы не выставляем счёт", None, None),
        ("Acmeには請求しない", None, None),
    ],
)
def test_negation_is_read_only_in_a_known_language(text, code, negated):
    language = language_of(text)
    assert (language and language.code, is_negated(text)) == (code, negated)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Het tarief is 1.250,50 € per dag", ["1250.5 EUR"]),
        ("The rate is EUR 1,250.50", ["1250.5 EUR"]),
        ("Le tarif est de 1\u202f250,50 euros", ["1250.5 EUR"]),
        ("€ 1.250,- of CHF 1'250", ["1250 EUR", "1250 CHF"]),
        ("Het budget is 2 miljoen, niet 1,5k", ["2000000", "1500"]),
        ("$2M or $2,000,000 or two million dollars", ["2000000 USD"] * 3),
        ("Das Budget beträgt 2,5 Mio. €", ["2500000 EUR"]),
        ("El presupuesto es de 2 mil millones de euros", ["2000000000 EUR"]),
        ("deux millions d'euros", ["2000000 EUR"]),
        ("anderhalf miljoen euro", ["1500000 EUR"]),
        ("2 millones de euros", ["2000000 EUR"]),
        ("Es kostet 95,– EUR, nicht 15 T€", ["95 EUR", "15000 EUR"]),
        ("le prix est 12€50", ["12.5 EUR"]),
        ("R$ 500, A$500 or $500", ["500 BRL", "500 AUD", "500 USD"]),
        ("la réunion est à 9h du soir", ["21:00"]),
        ("half a million", ["500000"]),
        ("It weighs 1.250 and is 2m long", ["1.25", "2m"]),
        ("Es sind 1.250 Kunden", ["1250"]),
        ("vijfentwintig dagen en 10 procent", ["25 day", "10"]),
        ("quatre-vingt-dix jours pour un client", ["90 day"]),
        ("€95 an hour, paid within a week", ["95 EUR", "1 week"]),
        ("at 9am, 9:30pm or half past nine", ["09:00", "21:30", "09:30"]),
        ("De standup is om half tien, de lunch om 14 uur", ["09:30", "14:00"]),
        ("Het kost 14 uur", ["14 hour"]),
        ("Wir starten am 3. März 2027 um 14.30 Uhr", ["2027-03-03", "14:30"]),
        ("le 1er mars à 14h30", ["03-01", "14:30"]),
        ("el 3 de marzo de 2027, los viernes", ["2027-03-03", "friday"]),
        ("We may ship v2.1 or 2.1.3 in May", ["2.1", "2.1.3", "05"]),
        ("see https://x.example/12 for 1,2,3", ["1,2,3"]),
    ],
)
def test_values_are_normalised(text, keys):
    assert [value.key for value in values_in(text)] == keys


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("Code freeze tot vrijdag", "2027-01-08"),
        ("De korting geldt t/m 30-06-2027", "2027-06-30"),
        ("Geen releases tot eind maart", "2027-03-31"),
        ("Der Rabatt gilt bis Ende Juni", "2027-06-30"),
        ("Das Büro ist bis zum 30. Juni geschlossen.", "2027-06-30"),
        ("Einstellungsstopp bis Jahresende", "2027-12-31"),
        ("Das Angebot gilt bis 30.06.", "2027-06-30"),
        ("La remise est valable jusqu’au vendredi 12 mars", "2027-03-12"),
        ("Pas de déploiement jusqu'à la fin du mois", "2027-01-31"),
        ("El descuento vale hasta el 3 de marzo de 2028", "2028-03-03"),
        ("No hay despliegues hasta finales de junio", "2027-06-30"),
        ("Kim cubre el soporte hasta el viernes", "2027-01-08"),
        ("Das Angebot muss bis Freitag raus", None),
        ("Wir liefern das Design bis Freitag", None),
        ("Kim doet de facturen. Tot vrijdag!", None),
        ("We zijn open van maandag tot vrijdag", None),
        ("De korting gold tot 30 juni", None),
        ("Abrimos hasta la mañana", None),
        ("The launch is not until June.", None),
        ("The offer is valid until 03/04/2027", None),
        ("Vi skickar fakturan till Jan 3 gånger", None),
    ],
)
def test_an_end_date_is_read_and_never_invented(text, ends):
    assert end_date(text, TUESDAY) == day(ends)


@pytest.mark.parametrize(
    "pinned",
    [
        "We lanceren vrijdag [8 January 2027]",
        "Wir starten übermorgen [7 January 2027].",
        "We ship the day after tomorrow [7 January 2027]",
        "On livre vendredi prochain [said on 5 January 2027]",
        "Lanzamos mañana [6 January 2027] por la mañana",
        "Guten Morgen, wir liefern freitags",
        "Hier is de planning",
        "no Friday deploys for Acme",
        "no, Friday [8 January 2027] is the launch",
        "We shipped on Friday [said on 5 January 2027]",
        "We moved the launch to Friday [8 January 2027]",
        "We agreed to launch Friday [8 January 2027]",
        "We hebben vrijdag [said on 5 January 2027] opgeleverd",
        "Wir haben am Freitag [said on 5 January 2027] geliefert",
        "Nous avons livré vendredi [said on 5 January 2027]",
        "Acme llamó el lunes [said on 5 January 2027]",
        "Der Launch ist Freitag [said on 5 January 2027] in zwei Wochen",
        "De lancering is vrijdag volgende week [said on 5 January 2027]",
        "Wir treffen uns Montag [11 January 2027] Morgen",
        "Morgen! Acme will das Logo in Blau",
        "El lanzamiento es el viernes 22",
        "Domingo lleva la cuenta de Acme",
        "God morgen, vi fakturerer ikke Acme",
        "Pas de déploiement le vendredi",
        "No desplegamos los viernes",
        "Wir starten am Freitag, 12. März",
    ],
)
def test_relative_days_are_pinned_once(pinned):
    said = pinned.partition(" [")[0] + pinned.partition("]")[2]
    assert pin_relative_dates(said, TUESDAY) == pinned == pin_relative_dates(pinned, TUESDAY)


@pytest.mark.parametrize(
    ("question", "start", "end"),
    [
        ("what did we decide |last week|?", "2026-12-28", "2027-01-03"),
        ("what changed |in the past week|", "2026-12-29", "2027-01-05"),
        ("what did we decide |in June|?", "2026-06-01", "2026-06-30"),
        ("decisions |in September 2026|", "2026-09-01", "2026-09-30"),
        ("the rate |before 3 March|", None, "2026-03-02"),
        ("what happened |since Friday|", "2027-01-01", None),
        ("what was said |between November and January|", "2026-11-01", "2027-01-31"),
        ("who joined |two months ago|", "2026-11-01", "2026-11-30"),
        ("wat was het tarief |vorige maand|?", "2026-12-01", "2026-12-31"),
        ("Was galt |vor dem 3. März|?", None, "2026-03-02"),
        ("Was haben wir |vor zwei Wochen| beschlossen?", "2026-12-21", "2026-12-27"),
        ("qu'a-t-on décidé |la semaine dernière| ?", "2026-12-28", "2027-01-03"),
        ("¿qué decidimos |en marzo de 2025|?", "2025-03-01", "2025-03-31"),
        ("what is the |latest| rate?", None, None),
    ],
)
def test_a_question_names_its_period(question, start, end):
    before, words, after = question.split("|")
    period = period_of(before + words + after, TUESDAY)
    assert (period.start, period.end) == (day(start), day(end))
    assert period.span == (len(before), len(before + words))
    assert period.latest == (words == "latest")


@pytest.mark.parametrize(
    "question",
    [
        "may we deploy on Friday?",
        "what did June say?",
        "is the budget 2026 euros?",
        "what is Ada's last name?",
        "how long does the trial last for Acme?",
        "what is the last day of the month for invoices?",
        "wat is het budget voor 2027?",
    ],
)
def test_other_questions_have_no_period(question):
    assert period_of(question, TUESDAY) is None


def test_a_title_does_not_end_inside_a_german_date():
    assert title_of("Der Rabatt gilt bis 30. Juni. Danke!") == "Der Rabatt gilt bis 30. Juni"


PHRASES = sorted({phrase for language in LANGUAGES for phrase in glossary_of(language)})
FIGURES = "0 1 31 999 1.250,5 1900 2027 2027-13-45 31.02. 24:00 € - . , k m half until in İ".split()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PHRASES) | st.sampled_from(FIGURES), max_size=8).map(" ".join))
def test_any_run_of_date_words_can_be_read(text):
    assert all(value.text for value in values_in(text))
    assert (end_date(text, TUESDAY) or TUESDAY) >= TUESDAY
    assert len(pin_relative_dates(text, TUESDAY)) >= len(text)
    period_of(text, TUESDAY)


def test_a_note_in_another_language_is_never_taken_for_a_restatement():
    compared = compare("Ana of Ben doet de facturen", "Ana Ben doet de facturen")
    assert compared is not Relation.RESTATED


@pytest.mark.parametrize(
    ("said", "claimed"),
    [("Acme de hosting ödemiyor", "Acme de hosting ödüyor"), ("Acme to neplatí", "Acme to platí")],
)
def test_a_denial_is_kept_in_a_language_that_shares_a_word_with_ours(said, claimed):
    assert supported(Claim(said, said), said)
    assert not supported(Claim(claimed, said), said)
