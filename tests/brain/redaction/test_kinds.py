import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.redaction import redact, redact_all, redact_ref

PASSWORD = "Tul1p-Garden42"
GITHUB = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
SENDGRID = "SG." + "Xk3fT9qLm2Vb8NzR4wYc1A.p7Hs5Dj0Ge6Ku3Oi9Rt2Wy8Qa4Zx1Cv7Bn5Ml0Fh3Js"

FORMS = [
    "I changed the password to {}",
    "the password for https://acme.example/admin is {}.",
    "Password (staging): {}",
    "use {} as the password",
    "password is still {}, sorry",
    "password -> {}",
    "password -&gt; {}",
    "_password_: {}",
    "password:\u00a0{}",
    "I reset the password. It's {} now",
    "het wachtwoord voor staging is {}",
    "Das WLAN-Passwort lautet {}",
    "mot de passe : {}",
    "пароль: {}",
    "密码：{}",
    "密码是{}，别外传",
    "パスワードは{}です",
    "비밀번호는 {}입니다",
    "Passwords:\n- staging: {}\n\nThanks",
    "| Site | Password | Owner |\n|---|---|---|\n| Shop | {} | Ada |",
    "site,user,wachtwoord\nshop,ada,{}",
    "<table><tr><td>Site</td><td>Password</td></tr><tr><td>Shop</td><td>{}</td></tr></table>",
    "mysql -u root -p{} shop",
    "sshpass -p {} ssh ada@host",
    "docker login -u ada -p {} registry.example",
    "redis-cli -h cache -a {} ping",
    "echo {} | docker login --password-stdin",
    "keytool -list -storepass {}",
    "CREATE USER ada IDENTIFIED BY '{}';",
    "<password>{}</password>",
    "&lt;password&gt;{}&lt;/password&gt;",
    '<add key="DbPassword" value="{}"/>',
    "define('DB_PASSWORD','{}');",
    "- name: DB_PASSWORD\n  value: {}",
    "<http://app:{0}@db.example/x|app:{0}@db.example/x>",
    "wifi password {}.txt",
]


@pytest.mark.parametrize("password", [PASSWORD, "hunter22", "k9$Wq!zP2#"])
@pytest.mark.parametrize("form", FORMS)
def test_only_the_password_is_masked(form, password):
    if password == "hunter22" and form.startswith("Passwords:"):
        password = "Hunter22"
    masked = redact(form.format(password))
    assert masked == form.format("[redacted]")
    assert redact(masked) == masked


@pytest.mark.parametrize(
    "form",
    [
        "Site: Shop | Password: {} | Owner: Ada",
        "Site | Password\nSite: Shop | Password: {}",
        "| Site | Passwort |\n|---|---|\n| Shop | {} |",
        "<password>{}</password>",
    ],
)
def test_a_passphrase_is_masked_whole(form):
    assert redact(form.format("correct horse battery")) == form.format("[redacted]")


@pytest.mark.parametrize("line_break", [" ", "\n", "\r\n", " \n> ", "\n    "])
@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("The alarm¶code for the¶studio is¶{}.", "5082"),
        ("The door code for the side entrance of¶the old depot is {}", "5082"),
        ("I changed the password for the staging¶server to {} this morning.", PASSWORD),
        ("Het wachtwoord van de router is¶{} en het werkt boven ook.", PASSWORD),
        ("The wifi password is¶{}.", "sunflower"),
        ("The password of the shop is¶{}", "spring#27"),
        ("The password is¶{}", "DEPOT-2027"),
        ("sending you the password for the ads¶account {}", "B1lls&Banners"),
    ],
)
def test_a_secret_is_masked_wherever_its_sentence_is_wrapped(form, secret, line_break):
    wrapped = form.replace("¶", line_break)
    assert redact(wrapped.format(secret)) == wrapped.format("[redacted]")


def test_an_address_that_slack_took_for_e_mail_is_masked():
    linked = f"postgres://app:<mailto:{PASSWORD}@db.example|{PASSWORD}@db.example>/shop"
    assert redact(linked) == "postgres://app:[redacted]/shop"


def test_an_answer_is_masked_for_its_questions_sake():
    assert redact_all(["what's the wifi password?", PASSWORD])[1] == "[redacted]"


@pytest.mark.parametrize("key", [GITHUB, SENDGRID])
@pytest.mark.parametrize("cut", ["*", "\n"])
def test_a_key_that_is_cut_in_two_is_masked(key, cut):
    assert redact(f"use {key[:14]}{cut}{key[14:]}\nThanks") == "use [redacted]\nThanks"


def test_a_key_with_an_escaped_underscore_is_masked():
    assert redact(GITHUB.replace("_", "\\_")) == "[redacted]"


@pytest.mark.parametrize(
    "text",
    [
        "Sharing a password is forbidden",
        "The design token is color-primary-500",
        "The conference pass is EUR450",
        "Passwords are hashed with Argon2id since v2.4.1",
        "The password for Office365 is in the vault",
        "Het wachtwoord is verlopen",
        "Das Passwort ist falsch.",
        "mysql -u root -p shop",
        "docker run -p 8080:80 nginx",
        "| Site | Password |\n|---|---|\n| Shop | see the vault |",
        "| Password | required |\n| Username | optional |",
        "Password-Policy-2026.pdf",
        "The password is\nnot to be shared.",
        "The password reset bug is in shop#412",
        "The password for the account Acme-Prod-01 expired",
        "The door code for the depot is on the card and the year is 2027",
        "forget 2027-01-02-the-wifi-password-is-redacted-1b2c",
    ],
)
def test_ordinary_sentences_stay_whole(text):
    assert redact(text) == text


def test_a_ref_loses_its_secret_and_stays_distinct():
    one, other = (redact_ref(f"file:/d/wifi password {x}.txt") for x in (PASSWORD, "Ros3-Bed77"))
    assert one.startswith("file:/d/wifi password [redacted].txt")
    assert one != other
    assert redact_ref(one) == one
    assert redact_ref("file:/Passwords/Acme2026.md") == "file:/Passwords/Acme2026.md"


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=30), st.sampled_from(FORMS), st.text(max_size=30))
def test_what_is_on_other_lines_hides_no_password(before, form, after):
    assert PASSWORD not in redact(f"{before}\n{form.format(PASSWORD)}\n{after}")
