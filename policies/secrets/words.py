"""The words that announce a secret, and those that only describe one, in many languages."""

import re
from collections import defaultdict


def quick_to_find(alternatives: str) -> str:
    """The same choice of words, grouped by first letter, which `re` searches far faster."""
    by_letter = defaultdict(list)
    for word in re.findall(r"(?:\([^()]*\)|[^|])+", alternatives):
        by_letter[word[0]].append(word[1:])
    return "|".join(f"{letter}(?:{'|'.join(rests)})" for letter, rests in by_letter.items())


def _any_of(words: str) -> str:
    """A pattern for any of the words, in which "_" stands for a space."""
    return "|".join(word.replace("_", " ") for word in words.split())


PASSWORD = _any_of(
    """passw(?:or)?ds? pass-?phrases? pass_phrase passcodes? wachtwoord(?:en)?
    paswoord pas(?:wor|swro|sowr)d passw[oö]rt(?:er)? kennw[oö]rt(?:er)?
    mots?_de_passe contrase[nñ]as? contrasenya senhas? palavra-(?:passe|chave)
    parola(?:_d'ordine)? l[oö]senord(?:et)? passord(?:et)? adgangskoden?
    kodeord(?:et)? salasana[a-z]{0,3} has[lł][oa] hesl[oa] jelsz[oó][a-z]{0,3}
    lozink[au] geslo sifre[a-z]{0,4} şifre[a-z]{0,4} kata_(?:sandi|laluan)
    m[aậ]t_kh[aẩ]u nenosiri парол[а-я]{1,2} лозинка κωδικ[όο]ς? סיסמ[הת]?
    كلمة_(?:المرور|السر) رمز(?:_عبور)? گذرواژه पासवर्ड পাসওয়ার্ড รหัสผ่าน 密码 密碼 口令
    パスワード 暗証番号 비밀번호 비번 패스워드 암호"""
)
SHORT_PASSWORD = _any_of("pwd pswd psw pw p/w ww mdp psk clave bindpw rootpw")
"""These have other meanings, or are parts of other words."""
PIN = _any_of(
    """pin(?:[-_]?code)? door_code alarm_code gate_code access_code safe_code entry_code
    lockbox_code toegangscode zugangscode code_d'acc[eè]s digicode c[oó]digo_de_acceso"""
)
KEY = "secret(?:[ _-]?key)?|token|" + "|".join(
    f"{kind}[ _-]?key" for kind in ("api", "access", "private", "wi-?fi", "wpa2?", "account")
)
LOGIN = _any_of(
    "creds basic_auth credentials log-?in inlog(?:gegevens)? zugangsdaten identifiants credenciales"
)

IS = _any_of("is was are ist lautet war est c'est es era é è är er on to je jest este adalah là")
LEADS_TO_VALUE = re.compile(
    rf"(?:[:=>→—–是为為成はが는은]|คือ|\s-|\b(?:{IS}|now|still|it's|its|be|try|use|nu|naar|jetzt"
    r"|auf|nun|maintenant|ahora|agora|ora|на|это|теперь|είναι|هي|היא))[\s*_`\"'(]*$"
)
LEADS_TO_NAME = re.compile(
    r"(?:\b(?:for|on|in|of|at|by|via|and|or|the|our|a|an|see|ticket|since|with|from|under"
    r"|voor|van|op|für|von|im|bei|pour|de|du|sur|dans|para|del|en|do|da|per|di|для|от|в)"
    r"|\b(?:user(?:name)?|login|account|host|server|ssid|network|db|id)\b(?: is|[:=])?)[\s*_`\"']*$"
)
AS_THE = re.compile(
    r"(?:\b(?:as|als|comme|como|come|som|jako|как|is|ist|est|es)|\bfor the)"
    r"(?: (?:the|a|your|our|my|het|das|le|la|new|temp\w*|nieuwe?|neues?|wi-?fi|admin|default))"
    r"{0,3} $"
)
ANY_PASSWORD = re.compile(r"\b(?:an?|any|no|each|every|one|een|ein|un|una)(?: \w+)? $")
ABOUT_PASSWORDS = re.compile(
    r"[ _-]?(?:polic|manager|reset(?! to| it to|:)|rule|hash|field|length|expir|rotation"
    r"|strength|page|requirement|recovery|protection|prompt|file|form|screen|flow|link|complexity"
    r"|valid|auth|less|min|max|box|input|hint|histor|vault|store|storage|generator|spray|bug"
    r"|issue|guid|audit|check)"
)
"""What follows the word when the subject is passwords in general, as in "password policy"."""

DESCRIPTION = re.compile(
    r"[a-z-]{2,}(?:ed|ing|ble|ly|ive|ous|ful|less|ory|ary|ient|ial|ical|tion|sion|ness|ity)|"
    r"\w{3,}ward|geheim|"
    r"(?:ge|ver|be|ab|on|un)\w{3,}(?:en|d|t)|\w{3,}(?:lijk|lich|ig|ée?|ad[ao]|id[ao]|oire|ori[ao])|"
    + _any_of(
        """wrong (?:in)?correct[aeo]? (?:in)?valide? optional blank empty weak strong long short
        same different fine set reset unset secret private public below above here there null none
        nil true false str string text varchar password passwords pass pwd unknown lost gone right
        what sent kept (?:for|)(?:bidden|gotten) hidden broken stolen taken given written chosen
        known shown (?:in)?secure (?:un)?safe bad good ok okay old new simple easy hard random
        unique enough important irrelevant personal plain(?:text)? clear ready done due stale
        overdue current yours mine ours his hers theirs elsewhere somewhere inside obsolete
        illegal absent present default fake dead live out off up over back again better worse best
        key yes n/?a tbd todo tbc sso any number bool(?:ean)? undefined example error fail failure
        success why how where who which that this fout goed leeg zwak sterk kwijt nodig hetzelfde
        nieuw oud onjuist juist falsch leer schwach stark sicher weg neu alt gleich korrekt
        pflicht faux vide faible fort bon perdu requis nouveau incorrecte débil fuerte segura
        nueva vacía igual ja nee nein oui non sí"""
    )
)
SENTENCE_WORD = re.compile(
    r"\b(?:"
    + _any_of(
        """the an? i[nst] not? see ask use to too still now only your? for at be as also just and
        or of we i must should please same on with from will has have are was can by de het een
        zie vraag niet staat van der die das im siehe nicht bitte wie le la les voir dans pas el
        en ver con por"""
    )
    + r")\b"
)
