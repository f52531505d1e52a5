"""Whether one statement only repeats another. A wrong yes loses a note, so doubt means no."""

import re
from collections.abc import Sequence
from dataclasses import replace

from policies.compare.alignment import TOPICAL, keys_of
from policies.language import lexicon
from policies.language.grammar import Part, Statement
from policies.language.tokens import TokenType

_DIRECTIONS = frozenset({"from", "to", "into", "by", "with"})
_WHOSE = frozenset({"for", "of"})
_ALIKE = (frozenset({"in", "on", "at", "of"}), _WHOSE)
_NO_OBJECT = frozenset({"in", "on", "at", "for", "by", "every", "#", "$", "€", "£"})
_PAST = re.compile(r"[^e]ed$")
_SCOPING = frozenset({"not", "only", "all", "minimum", "maximum"})
_IMPLIED = [(set(given.split()), keys_of(words)) for given, words in lexicon.IMPLIED.items()]
_LIGHT_VERBS, _ALWAYS = keys_of(lexicon.LIGHT_VERBS), keys_of(["all", "always"])


def restates(old: Statement, new: Statement) -> bool:
    """Whether both hold the same content, in an order that gives it the same sense."""
    if _is_past(old) != _is_past(new):
        return False
    if _light_verbs(old, new) and _light_verbs(new, old) and old.passive == new.passive:
        return False  # "Kim runs the course" is not "Kim takes the course".
    old, new = _content(old, new), _content(new, old)
    was, now = ([part.key for part in each.parts] for each in (old, new))
    if not was or sorted(was) != sorted(now):
        return False
    by_key = (sorted(each.parts, key=lambda part: part.key) for each in (old, new))
    pairs = list(zip(*by_key, strict=True))
    if any(_other_name(*pair) or _other_count(*pair) for pair in pairs):
        return False
    if ("and" in old.words) != ("and" in new.words):
        return False  # "Mon and Fri" is not "Mon-Fri".
    if any(_turned_passive(*both) or _turned_tool(*both) for both in ((old, new), (new, old))):
        return True
    if any(_other_role(*pair) for pair in pairs) or _roles_traded(pairs):
        return False
    if was == now:
        return old.passive == new.passive  # "Acme pays" is not "Acme is paid".
    if len(was) != len(set(was)) or not _same_bearings(old, new):
        return False
    owners = [a.key for a, b in pairs if a.capital and {a.preposition, b.preposition} <= _WHOSE]
    return _one_move(*([key for key in keys if key not in owners[:1]] for keys in (was, now)))


def _light_verbs(mine: Statement, other: Statement) -> set[str]:
    """Linking verbs that the other leaves out, such as "lasts" beside "is 14 days"."""
    joining = (p for p in mine.parts if p.before == "we" or p.after in _NO_OBJECT)
    return {p.key for p in joining if p.after and not p.in_subject} & _LIGHT_VERBS - other.keys


def _content(mine: Statement, other: Statement) -> Statement:
    """The statement without the words that add nothing to the other."""
    given = mine.words | {part.measure for part in mine.parts}
    spare = {key for needed, keys in _IMPLIED if needed <= given for key in keys} - other.keys
    spare |= _light_verbs(mine, other) | (set() if "not" in mine.keys else _ALWAYS)
    kept = (part for part in mine.parts if part.key not in spare or part.type is TokenType.NAME)
    return replace(mine, parts=tuple(replace(part, at=at) for at, part in enumerate(kept)))


def _is_past(statement: Statement) -> bool:
    return not statement.passive and any(_PAST.search(part.word) for part in statement.parts)


def _other_name(was: Part, now: Part) -> bool:
    """Whether two names differ though their stems agree, as Ann and Anne do."""
    named = TokenType.NAME in (was.type, now.type) or (was.capital and now.capital)
    return named and was.word != now.word


def _other_count(was: Part, now: Part) -> bool:
    """The second floor is not two floors, nor "every 2 days" "in 2 days". 14 May is May 14th."""
    ordinals = {part.word.endswith(("st", "nd", "rd", "th")) for part in (was, now)}
    dates = was.measure == now.measure == "date"
    repeats = {part.before in {"every", "each", "per"} for part in (was, now)}
    return was.type is TokenType.NUMBER and ((len(ordinals) > 1 and not dates) or len(repeats) > 1)


def _other_role(was: Part, now: Part) -> bool:
    both = {was.preposition, now.preposition}
    if len(both) == 1:
        possessive = both == {"of"} and was.capital and "of" not in (was.before, now.before)
        return possessive and was.after != now.after
    return bool(both & _DIRECTIONS) or not ("" in both or any(both <= ways for ways in _ALIKE))


def _roles_traded(pairs: Sequence[tuple[Part, Part]]) -> bool:
    """Such as "Ann is Bo's manager" and "Bo is Ann's manager"."""
    moves = {(a.preposition, b.preposition) for a, b in pairs if a.type in TOPICAL}
    return any(was != now and (now, was) in moves for was, now in moves)


def _turned_passive(active: Statement, passive: Statement) -> bool:
    """Such as "Priya owns billing" and "billing is owned by Priya"."""
    agent = [part.key for part in passive.parts if part.preposition == "by"]
    rest = [part.key for part in passive.parts if part.preposition != "by"]
    plain = not (active.words | passive.words) & (_DIRECTIONS - {"by"})
    turned = [part.key for part in active.parts] == agent + rest[-1:] + rest[:-1]
    return bool(agent) and passive.passive and not active.passive and plain and turned


def _turned_tool(using: Statement, done: Statement) -> bool:
    """Such as "we use Linear to track issues" and "issues are tracked in Linear"."""
    tool, job = using.parts[0], using.parts[1:]
    named = "we" in using.words and tool.before == "use" and tool.after in {"for", "to"}
    plain = all(part.type is TokenType.WORD and part.preposition == tool.after for part in job)
    *rest, last = done.parts
    ours = bool(done.words & {"we", "is", "are"}) and not any(part.preposition for part in rest)
    closes = last.key == tool.key and last.before in {"in", "on", "with", "is"}
    return named and plain and ours and closes


def _one_move(was: Sequence[str], now: Sequence[str]) -> bool:
    """Whether moving a single run of words turns one into the other."""
    moved = [at for at, (a, b) in enumerate(zip(was, now, strict=True)) if a != b]
    if not moved:
        return True
    before, after = (list(keys[moved[0] : moved[-1] + 1]) for keys in (was, now))
    cut = before.index(after[0])
    return before[cut:] + before[:cut] == after


def _same_bearings(old: Statement, new: Statement) -> bool:
    """Whether a move left alone who does what, which value is whose and what "not" denies."""
    acts = any(part.verb for part in (*old.parts, *new.parts))
    if acts and ("we" in old.words) != ("we" in new.words) and old.passive == new.passive:
        return False
    return _bearings(old) == _bearings(new)


def _bearings(statement: Statement) -> list[list[str]]:
    parts = statement.parts
    return [
        [part.key for part in parts if part.type in (TokenType.NUMBER, TokenType.TIME)],
        *(
            [part.key for part in parts if part.type is token_type]
            for token_type in (TokenType.WEEKDAY, TokenType.MONTH)
        ),
        [statement.key_at(part.at + 1) for part in parts if part.key in _SCOPING],
        [part.key for part in parts if part.capital and not part.preposition][1:],
    ]
