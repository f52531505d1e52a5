"""Passwords that a command takes by position, or after a flag of one letter."""

import re
from collections.abc import Iterator
from functools import cache

from policies.secrets.shapes import is_placeholder
from policies.secrets.text import Span, Text
from policies.secrets.words import quick_to_find

_VALUE = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'`|;<-][^\s"'`]{2,200}))"""
_OPTIONS = r"(?:[^\n|;&]|\\\n){0,300}?"
_LOGIN = r"(?: registry)? login"

# What stands between each program's name and its password. The case of a flag matters.
_PROGRAMS = {
    "mysql mariadb": rf"\w*{_OPTIONS} -p",
    "7z unrar rar": rf"a? [aextl]\b{_OPTIONS} -p",
    "sshpass": r" +-p ?",
    "docker podman helm skopeo": rf"{_LOGIN}{_OPTIONS} -p[ =]?",
    "login": rf"(?:(?<=az login)|(?<=oc login)|(?<=cf login)){_OPTIONS} -p +",
    "mongo": rf"(?:sh|dump|restore|export|import)?(?= -| mongodb| \S+ -){_OPTIONS} -p +",
    "redis-cli": rf"{_OPTIONS} -a +",
    "sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool": rf"\b{_OPTIONS} -P ?",
    "ldap": rf"[a-z]+{_OPTIONS} -w +",
    "curl": rf"""{_OPTIONS} (?:-u|--user)[ =]?["']?[^\s:]{{1,64}}:""",
    "lftp": rf"{_OPTIONS} -u [^\s,]{{1,64}},",
    "smbclient": rf"{_OPTIONS} -U ?[^\s%]{{1,64}}%",
    "sqlplus": r" +\w{1,64}/",
    "htpasswd": r" +-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} +\S{1,200} +\S{1,64} +",
    "openssl": rf"{_OPTIONS} (?:-k +|pass:)",
    "ssh-keygen": rf"{_OPTIONS} -[NP] +",
    "net": rf" (?:user +|use{_OPTIONS} /user:)\S{{1,64}} +"
    r"(?=\S{0,64}\d)",
    "rabbitmqctl": r" (?:add_user|change_password) +\S{1,64} +",
    "requirepass masterauth": r" +(?=\S{1,200} *(?:\n|$))",
    "identified": r"(?i: (?:with \w{1,40} )?by +)(?=['\"])",
    "convertto-securestring": r" +(?:-String +)?(?=['\"])",
    "echo": r""" +(?:-n +)?(?:["']?\w{1,32}:)?(?=[^\n|]{1,200}\|[^\n|]{0,200}?"""
    r"(?:--password-stdin|sudo -S|chpasswd|passwd --stdin))",
}
_AFTER = {name: between for names, between in _PROGRAMS.items() for name in names.split()}
_PROGRAM = re.compile(quick_to_find("|".join(_AFTER)))


def command_secrets(text: Text) -> Iterator[Span]:
    for program in _PROGRAM.finditer(text.lower):
        if text.before(program.start(), 1).isalnum():
            continue
        if found := _password_after(program[0]).match(text.cased, program.end()):
            group = found.lastindex or 0
            if not is_placeholder(found[group]):
                yield found.span(group)


@cache
def _password_after(program: str) -> re.Pattern[str]:
    return re.compile(_AFTER[program] + _VALUE)
