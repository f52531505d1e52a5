from datetime import date

import pytest

from policies.language.end_dates import end_date

WEDNESDAY = date(2027, 3, 10)


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("korting acme geldig t/m 30-6", "2027-06-30"),
        ("Korting geldt tot en met vr 12 maart", "2027-03-12"),
        ("Anna is met verlof tot a.s. vrijdag", "2027-03-12"),
        ("Der Rabatt gilt bis 30.6.", "2027-06-30"),
        ("Der Rabatt gilt bis 30.06.28. Danke!", "2028-06-30"),
        ("Der Satz von 95 € gilt bis Freitag, 17 Uhr", "2027-03-12"),
        ("Code freeze until Friday 5pm", "2027-03-12"),
        ("Code freeze until Friday 26/3", "2027-03-26"),
        ("Code freeze until Friday [19 March 2027]", "2027-03-19"),
        ("Code freeze until this Wednesday", "2027-03-10"),
        ("Anna and Bob are away until Friday", "2027-03-12"),
        ("Kim covers until Friday and Bob until Monday", "2027-03-15"),
        ("Deploys go through Kim until Friday", "2027-03-12"),
    ],
)
def test_an_end_is_read_as_people_type_it(text, ends):
    assert end_date(text, WEDNESDAY) == date.fromisoformat(ends)


@pytest.mark.parametrize(
    "text",
    [
        "The discount runs until Friday the 26th",
        "The discount runs until 30 June '28",
        "The discount runs until end of Q2 next year",
        "The discount runs until Friday, extended to 30 June",
        "The discount runs until Friday or longer",
        "The discount runs until Wednesday",
        "De korting geldt tot vrijdag volgende week",
        "De korting geldt minstens tot vrijdag",
        "Der Rabatt gilt bis Freitag in zwei Wochen",
        "Der Rabatt gilt bis Ende Juni nächsten Jahres",
        "La remise est valable jusqu'à la fin du mois de mai",
        "El descuento es válido hasta el viernes 26",
        "Het kantoor is open tot 17.10",
    ],
)
def test_a_day_that_is_only_partly_understood_is_no_end(text):
    assert end_date(text, WEDNESDAY) is None


@pytest.mark.parametrize(
    "text",
    [
        "Acme pays €95 an hour. Bob is away until Friday.",
        "Acme pays €95 an hour and Bob is away until Friday",
        "Kim covers until Friday and Bob until further notice",
        "The rate is €95 until 30 June, then €110",
        "Der Satz beträgt 95 € bis Ende Juni, danach 110 €",
        "La tarifa es de 95 € hasta el 30 de junio, luego 110 €",
        "Acme's contract ends 30 June and renews automatically",
        "The fiscal year ends 31 March",
        "Acme has until 30 June to pay",
        "On a jusqu'à vendredi pour envoyer le devis",
        "Urlaub bitte bis Freitag eintragen",
        "De lancering is uitgesteld tot vrijdag",
        "Wir arbeiten bis heute mit Jira",
        "La oficina abre desde el lunes hasta el viernes",
        "Acme wil blauw, tot morgen allemaal!",
        "Acme wil blauw. Tot vrijdag dan :wave:",
        "Is the discount valid until Friday?",
    ],
)
def test_a_statement_that_outlasts_its_date_has_no_end(text):
    assert end_date(text, WEDNESDAY) is None
