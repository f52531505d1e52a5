"""Rule 1: the run stamps intake, and whatever a candidate claims for itself is discarded."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from policies.access import SAYSO, Actor
from policies.derivation import derive
from policies.evidence import Speaker
from policies.labels import TEAM, Audience, Intake, Labels, Provenance
from policies.notes import WORK_STATUSES, Candidate, Kind

_LABELS = frozenset({"intake", "provenance", "audience"})
_CLAIMS = _LABELS | frozenset(
    "id state status verdict verified graduate graduated_from supersedes superseded_by"
    " contradicts".split()
)
_FRONTMATTER = re.compile(r"[\ufeff\s]*+---[ \t]*+\r?\n(.*?)^---[ \t\r]*+$", re.S | re.M)
# A claim's value is one word. "Status: blocked on legal" is something that its author said.
_CLAIM_LINE = re.compile(
    rf"^[^\w\n]*+(?:{'|'.join(_CLAIMS)})[\"']?[ \t]*+:[ \t]*+\S*+[ \t\r]*+(?:#.*)?\n", re.I | re.M
)


class Consent(Enum):
    """What stands between a run's candidates and canon."""

    GIVEN = auto()
    """A member asked for the save: the request is the yes."""
    ASKED = auto()
    """Sayso asks "remember that?", and silence saves nothing."""
    CURATED = auto()
    """The curator's promote is enough, if the team allows that."""
    REVIEWED = auto()
    """A person decides from the queue."""


@dataclass(frozen=True, slots=True)
class Run:
    """One capture by a trusted caller, who declares the labels of all that it proposes."""

    name: str
    labels: Labels
    consent: Consent
    actor: Actor = SAYSO
    channel: str | None = None
    """The conversation it happened in, whose privacy its notes follow."""

    @classmethod
    def save(cls, saver: Actor, audience: Audience = TEAM, channel: str | None = None) -> "Run":
        labels = Labels(Intake.INTERNAL, Provenance.ASSERTION, audience)
        return cls(f"a save by {saver.name}", labels, Consent.GIVEN, saver, channel)

    @classmethod
    def prompt(cls, audience: Audience, channel: str) -> "Run":
        labels = Labels(Intake.INTERNAL, Provenance.ASSERTION, audience)
        return cls("a live message", labels, Consent.ASKED, channel=channel)

    @classmethod
    def capture(cls, operator: Actor, *, external: bool) -> "Run":
        if external:
            return cls.conclusions("an external capture", Intake.EXTERNAL, operator)
        labels = Labels(Intake.INTERNAL, Provenance.ASSERTION, TEAM)
        return cls("a capture", labels, Consent.CURATED, operator)

    @classmethod
    def conclusions(
        cls, name: str, intake: Intake, actor: Actor = SAYSO, audience: Audience = TEAM
    ) -> "Run":
        """What a machine drew: a connector's run, or a coding agent's proposal."""
        return cls(name, Labels(intake, Provenance.SUMMARY, audience), Consent.REVIEWED, actor)


def stamp(run: Run, candidate: Candidate) -> Labels:
    """A candidate's labels: the run's, made no more trusted than what it rests on or quotes."""
    labels = derive([run.labels, *(c.labels for c in candidate.citations if c.basis)])
    if any(not c.basis and c.speaker is not Speaker.MEMBER for c in candidate.citations):
        return replace(labels, intake=Intake.EXTERNAL)
    return labels


def attributed(candidate: Candidate) -> Candidate:
    """Mark an outsider's words as their claim, which is never one of the team's decisions."""
    spoken = candidate.citations[0] if candidate.citations else None
    claimant = candidate.claimed_by
    if spoken and spoken.speaker is Speaker.OUTSIDER and candidate.kind is not Kind.MEETING:
        claimant = claimant or spoken.author or "someone"
    kind = Kind.MEMORY if claimant and candidate.kind is Kind.DECISION else candidate.kind
    return replace(candidate, claimed_by=claimant, kind=kind)


def without_claims(candidate: Candidate) -> Candidate:
    """Drop what a candidate says of its own id, labels and state, wherever it says it."""
    fields = _unclaimed(candidate.fields, _CLAIMS)
    if candidate.kind is Kind.WORK_STATE and candidate.fields.get("status") in WORK_STATUSES:
        fields["status"] = candidate.fields["status"]  # This is the work's status, not a claim.
    body = candidate.body
    while block := _FRONTMATTER.match(body):
        body = _CLAIM_LINE.sub("", block[1]) + body[block.end() :]
    return replace(candidate, body=body.strip(), fields=fields)


def _unclaimed(value: Any, claims: frozenset[str] = _LABELS) -> Any:
    """Drop claimed keys. A nested `id` or `status` stays: it may be a ticket's, for example."""
    if isinstance(value, Mapping):
        return {k: _unclaimed(v) for k, v in value.items() if str(k).strip().lower() not in claims}
    if isinstance(value, list):
        return [_unclaimed(item) for item in value]
    return value
