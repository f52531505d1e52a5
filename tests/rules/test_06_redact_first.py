import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.notes import revise
from brain.recall.answers import recall
from brain.redaction import redact, redact_all, redact_json
from policies.access import OPERATOR
from policies.evidence import Form, Passage, Source
from policies.reader import Failed
from tests.scenes import TOKEN, captured, every_value
from tests.support import ADA, channel, day, load_sources, message, remember

KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
BEGIN = "-----BEGIN RSA " + "PRIVATE KEY-----"
GITHUB = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
SENDGRID = "SG." + "Xk3fT9qLm2Vb8NzR4wYc1A.p7Hs5Dj0Ge6Ku3Oi9Rt2Wy8Qa4Zx1Cv7Bn5Ml0Fh3Js"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("use {} for the bot", TOKEN),
        ("naïve café ({}), then retry", GITHUB),
        ("is it “{}”?", GITHUB),
        ("mail goes through {}.", SENDGRID),
        ("my pass is {} btw", "Tr0ub4dor"),
        ("the wifi password is {}", "sunflower"),
        ("The password for the staging site is {}, pass it on", "hunter22"),
        ('passphrase: "{}"', "correct horse battery"),
        ("creds are admin / {}", "S3cretPony"),
        ("DB_PASSWORD={}", "plainwords"),
        ("export STRIPE_SECRET_KEY='{}'", "abcd1234efgh"),
        ('{{\\"api_key\\": \\"{}\\"}}', "9f8e7d6c5b4a3f2e"),
        ("postgres://app:{}@db.example.com/shop", "Zx81kkqPw"),
        ("Authorization: Bearer {}", "abcDEF123456ghiJKL7890"),
        ("*Password:* {}", "Tulip#4821x"),
        ("**Password**: *{}*", "tulips"),
        ("password: ```{}```", "Tulip#4821x"),
        ("Password:\n{}\nUser: ada", "Tulip#4821x"),
        ("user ada, password {}", "Tulip#4821x"),
        ("password - {}", "Tulip4821x"),
        ("mysql --password {} -u root", "Tulip4821x"),
        ("| password | {} |", "Tulip#4821x"),
        ("the password is {}", "$ummer2026!"),
        ("Password: {}\nThanks", "correct horse battery staple"),
        ("DB_PASSWORD={}", "tulip.garden"),
        ("Authorization: Basic {}", "YWRhOnR1bGlwNDgyMQ=="),
        ("postgres://app:{}@db.test/x", "Tu@lip4821x"),
        ("the door PIN is {}", "48213"),
        (BEGIN + "\n{}\n…and the rest got cut", KEY_LINE),
    ],
)
def test_secrets_are_masked_as_people_type_them(text, secret):
    masked = redact(text.format(secret))
    assert not [word for word in secret.split() if word in masked]
    assert "[redacted]" in masked
    assert redact(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "The password is stored in 1Password.",
        "my password is wrong, can someone reset it?",
        "The password policy is 12 characters or more.",
        "the first pass is done",
        "Password is case-sensitive.",
        "Password: ask Tom for it",
        "Reset your password before 2027, please",
        "Enter password:\nConnected to server",
        "The login is Google and GitHub only",
        "The first pass is 2026-Q3",
        "on branch sk-1234-fix-the-login-page-bug",
        "the token is ERC20",
        "bypass: staging2 only",
        "password = os.environ['DB_PASSWORD']",
        "API_KEY=$API_KEY",
        "max_tokens: 4096",
        "see commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "https://example.com:8443/docs?page=2",
        "周五发布新版 👍",
    ],
)
def test_look_alikes_are_left_alone(text):
    assert redact(text) == text


@given(
    st.text(max_size=40),
    st.sampled_from(" \n(“'`=,"),
    st.sampled_from(" \n).,?”'`"),
    st.text(max_size=40),
)
def test_a_token_is_masked_whatever_surrounds_it(before, opening, closing, after):
    assert TOKEN[5:] not in redact(f"{before}{opening}{TOKEN}{closing}{after}")


def test_a_key_split_between_passages_is_masked_in_both():
    assert KEY_LINE not in "".join(redact_all([f"{BEGIN}\n{KEY_LINE}", f"{KEY_LINE}\nThanks"]))


def test_a_value_is_masked_for_its_keys_sake():
    redacted = redact_json({"login": {"password": "tulip", "user": 'ada "a"'}, "n": [1]})
    assert redacted == {"login": {"password": "[redacted]", "user": 'ada "a"'}, "n": [1]}
    assert redact_json({"password": [12345678, "tulip"]}) == {"password": ["[redacted]"] * 2}


def test_no_path_stores_a_secret(brain):
    said = f"The deploy bot for the storefront uses {TOKEN} since March."
    scanned = Passage(said, place=said, author=TOKEN, scan=[(word, 0.5) for word in said.split()])
    page = Source("file:a.pdf", said, Form.DOCUMENT, [scanned], url=f"https://x.example/?t={TOKEN}")

    report = load_sources(brain, channel(), day(message(said)), page, Failed(TOKEN, said))
    revise.edit(
        brain, remember(brain, said).slug, ADA, text=f"Now it is {TOKEN} for sure.", project=TOKEN
    )
    captured(brain, f"Also: {said}", tags=(TOKEN,), author=TOKEN, fields={TOKEN: [{"a": said}]})

    shown = repr((report, recall(brain, said, OPERATOR)))
    assert TOKEN[5:].lower() not in (every_value(brain) + shown).lower()
    assert "storefront uses [redacted] since" in shown
