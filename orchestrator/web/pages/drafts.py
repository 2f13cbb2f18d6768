"""A context as the editor's fields hold it: all text, and perhaps not yet valid."""

from typing import Any

from orchestrator.datasets.templates.model import Context, Question
from orchestrator.files.documents import Document, validated
from orchestrator.web.pages.fields import as_rows, as_variables

Draft = dict[str, Any]


def blank_question() -> Draft:
    return {"id": "", "text": "", "truth": "", "query": ["", ""], "variables": [], "lists_before": {}}


def blank_draft() -> Draft:
    texts = {"id": "", "title": "", "k": "2", "text": "", "wildcard": False}
    return {**texts, "variables": [], "lists_before": {}, "facts": [], "questions": [blank_question()]}


def as_draft(context: Context) -> Draft:
    return {
        **context.model_dump(include={"id", "title", "text", "wildcard"}),
        **_lists(context),
        "k": str(context.k),
        "facts": [list(fact) for fact in context.facts],
        # Each keeps its id, and so its samples theirs, when one before it is removed.
        "questions": [
            {"id": key, "text": each.text, "truth": each.truth, "query": list(each.query or ("", "")), **_lists(each)}
            for key, each in zip(context.question_ids(), context.questions, strict=True)
        ],
    }


def as_context(draft: Draft) -> Context:
    """Questions and facts that are wholly blank are left out."""
    taken = {each["id"] for each in draft["questions"]}
    free_ids = (key for number in range(1, 2 * len(draft["questions"]) + 1) if (key := f"q{number}") not in taken)
    asked = [each for each in draft["questions"] if _any_text(each["text"], each["truth"], *each["query"])]
    questions = []
    for number, each in enumerate(asked, 1):
        key = each["id"] or next(free_ids)
        questions.append(
            {
                "id": "" if key == f"q{number}" else key,
                "text": each["text"],
                "truth": each["truth"],
                "query": each["query"] if _any_text(*each["query"]) else None,
                "variables": as_variables(each["variables"], each["lists_before"]),
            }
        )
    fields = {
        **{name: draft[name] for name in ("id", "title", "k", "text", "wildcard")},
        "variables": as_variables(draft["variables"], draft["lists_before"]),
        "facts": [fact for fact in draft["facts"] if _any_text(*fact)],
        "questions": questions,
    }
    return validated(Context, Document(fields, ""))


def _lists(part: Context | Question) -> Draft:
    return {"variables": as_rows(part.variables), "lists_before": dict(part.variables)}


def _any_text(*texts: str) -> bool:
    return any(text.strip() for text in texts)
