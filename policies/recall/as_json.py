"""Answers and hits as the JSON that the command line and the MCP server return."""

from datetime import datetime
from typing import Any

from policies.labels import Provenance
from policies.notes import Citation
from policies.recall.captions import headline, label
from policies.recall.hits import Answer, Hit, Summary, passage_id


def answer_json(answer: Answer) -> dict[str, Any]:
    hits = [hit_json(hit) for hit in answer.hits]
    named = {"projects": answer.projects, "rivals": answer.rivals}
    scope = {key: list(names) for key, names in named.items() if names}
    verdict = {"confident": answer.confident, "headline": headline(answer)}
    notice = {"notice": answer.notice} if answer.notice else {}
    summary = {"summary": _summary_json(answer.summary)} if answer.summary else {}
    return {"query": answer.query, **verdict, "hits": hits, **scope, **notice, **summary}


def hit_json(hit: Hit) -> dict[str, Any]:
    """The keys that every hit has, then those that apply to this one."""
    account = hit.note.account if hit.note else None
    always = {
        "id": hit.id,
        "text": hit.text,
        "provenance": hit.labels.provenance.value,
        "intake": hit.labels.intake.value,
        "audience": str(hit.labels.audience),
        "project": hit.project,
        "author": hit.author,
        "date": _iso(hit.date),
        "ref": hit.ref,
        "url": hit.url,
        "label": label(hit),
        "where": hit.where,
        "why": hit.why,
        "relevant": hit.relevant,
        "outdated": _iso(hit.outdated.since) if hit.outdated else None,
    }
    sometimes = {
        "projects": list(hit.projects) if len(hit.projects) > 1 else None,
        "replaced_by": hit.outdated.replaced_by if hit.outdated else None,
        "client": hit.client,
        "role": hit.role,
        "kind": hit.kind.value if hit.event and hit.kind else None,
        "tool": hit.event.tool if hit.event else None,
        "as_of": _iso(hit.as_of),
        "ocr_confidence": hit.ocr_confidence,
        "doubtful": list(hit.doubtful) or None,
        "approved_by": (account.approved_by or account.saved_by) if account else None,
        "account": account.as_json() if account else None,
        "evidence": [_citation_json(cited) for cited in hit.evidence] if hit.note else None,
    }
    return always | {key: value for key, value in sometimes.items() if value is not None}


def _iso(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None


def _summary_json(summary: Summary) -> dict[str, Any]:
    claims = [{"text": s.text, "quote": s.quote, "id": s.hit_id} for s in summary.sentences]
    labels = {"provenance": Provenance.SUMMARY.value, "intake": summary.intake.value}
    return {"text": summary.text, "label": summary.label, **labels, "claims": claims}


def _citation_json(cited: Citation) -> dict[str, Any]:
    return {
        "id": passage_id(cited.passage_id) if cited.passage_id else None,
        "quote": cited.quote,
        "author": cited.author,
        "date": _iso(cited.at),
        "ref": cited.ref,
        "url": cited.url,
        "intake": cited.labels.intake.value,
        "standing": cited.quote_status.value,
    }
