"""Rule 3: derivation never launders."""

from collections.abc import Iterable, Sequence

from policies.errors import RefusedError
from policies.labels import NOBODY, TEAM, Audience, Intake, Labels, Provenance


def derive(inputs: Sequence[Labels], *, graduate: bool = False) -> Labels:
    """The labels of a note made from `inputs`: their least trusted intake, narrowest audience.

    It is an assertion only if all of them are. Graduation alone widens an audience, and a
    private channel's external note does not graduate.
    """
    intake = least_trusted(labels.intake for labels in inputs)
    asserted = all(labels.provenance is Provenance.ASSERTION for labels in inputs)
    audience = narrowest(*(labels.audience for labels in inputs))
    if len({labels.audience for labels in inputs} - {TEAM}) > 1:
        raise RefusedError("These have different private audiences, so they cannot be combined.")
    if graduate and audience == TEAM:
        raise RefusedError("The whole team can already read this note.")
    if graduate and intake is Intake.EXTERNAL and audience.scope != "person":
        raise RefusedError(
            "An external note cannot be shared further. Say it in your own words instead."
        )
    return Labels(
        intake,
        Provenance.ASSERTION if asserted else Provenance.SUMMARY,
        TEAM if graduate else audience,
    )


def least_trusted(intakes: Iterable[Intake]) -> Intake:
    """External if any of them is."""
    return Intake.EXTERNAL if Intake.EXTERNAL in intakes else Intake.INTERNAL


def narrowest(*audiences: Audience) -> Audience:
    """The audience that may read all of them. For unrelated private ones, that is nobody."""
    private = set(audiences) - {TEAM}
    return NOBODY if len(private) > 1 else next(iter(private), TEAM)
