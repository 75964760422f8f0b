"""The routes behind the review: ideas, drawings by group, the history of decisions, and the update."""

from dataclasses import asdict

from fastapi import APIRouter, HTTPException, Response

from ideameter.app.open_run import OpenRun
from ideameter.app.routing import TheRun, TheWorkspace
from ideameter.core.students import Row
from ideameter.review.checks import ConflictError, checked_fields
from ideameter.review.decisions import Choice, Decision
from ideameter.review.drawing_groups import DrawingGroups, GroupChoice, GroupView
from ideameter.review.listing import View
from ideameter.review.pictures import crop_of
from ideameter.review.session import ReviewSession

routes = APIRouter(prefix="/api/review")


@routes.get("")
def overview(opened: TheRun) -> Row:
    """Describe the run, and say what is left to do."""
    with opened.reading() as session:
        about = {"updating": opened.is_updating, "edition": session.edition}
        return session.overview() | opened.derived(DrawingGroups).progress() | about


@routes.get("/ideas")
def ideas(
    opened: TheRun,
    view: View = "open",
    school: str = "",
    item: str = "",
    student: str = "",
    start: int = 0,
    around: str = "",
) -> Row:
    """List a page of ideas."""
    with opened.reading() as session:
        return session.find(
            view, school=school, item=item, student=student.strip(), start=start, around=around
        )


@routes.get("/ideas/{idea_id}")
def idea(opened: TheRun, idea_id: str) -> Row:
    """Describe one idea."""
    with opened.reading() as session:
        if idea_id not in session.places:
            raise HTTPException(404, "The run has no such idea any more.")
        return session.detail(idea_id)


@routes.get("/ideas/{idea_id}/page")
def page(opened: TheRun, idea_id: str) -> Response:
    """Send the picture of an idea's page, in which names are white."""
    with opened.reading() as session:
        image = session.idea(idea_id).get("image")
    if not image or not (content := session.run.picture(image)):
        raise HTTPException(404, "The run has no picture of this idea's page.")
    return Response(content, media_type="image/jpeg")


@routes.get("/ideas/{idea_id}/crop")
def crop(opened: TheRun, idea_id: str) -> Response:
    """Send an idea's drawing alone, or the line that is held as a possible name."""
    with opened.reading() as session:
        found = session.idea(idea_id)
        is_held = session.is_held(found)
    if not (content := crop_of(session.run, found, held=is_held)):
        raise HTTPException(404, "The run has no such picture of this idea.")
    return Response(content, media_type="image/png")


@routes.get("/groups")
def groups(opened: TheRun, view: GroupView = "open", item: str = "", start: int = 0, around: str = "") -> Row:
    """List a page of the groups of drawings."""
    with opened.reading():
        return opened.derived(DrawingGroups).find(view, item=item, start=start, around=around)


@routes.get("/groups/{group_id}")
def group(opened: TheRun, group_id: str) -> Row:
    """Describe one group, with its drawings."""
    try:
        with opened.reading():
            return opened.derived(DrawingGroups).detail(group_id)
    except ConflictError as error:
        raise HTTPException(404, str(error)) from None


@routes.get("/concepts")
def concepts(opened: TheRun, item: str, language: str = "") -> Row:
    """List an item's concepts."""
    with opened.reading() as session:
        return {"concepts": list(session.concepts((item, language)).values())}


@routes.get("/merge")
def merge_effect(opened: TheRun, item: str, concept_id: str, into: str, language: str = "") -> Row:
    """Say what a merge would change, or why it would be refused."""
    key = item, language
    with opened.reading() as session:
        checked_fields(session, Choice(kind="merge", codebook=key, concept_id=concept_id, into=into))
        return asdict(session.merge_effect(key, concept_id, into)) | {"version": session.latest}


@routes.get("/history")
def history(opened: TheRun, before: int | None = None, item: str = "", on_concepts: bool = False) -> Row:
    """List a page of decisions, the newest first."""
    with opened.reading() as session:
        return session.history.page(before=before, item=item, on_concepts=on_concepts)


@routes.post("/decisions")
def decide(opened: TheRun, choice: Choice, seen: int = 0) -> Row:
    """Store a decision, unless its idea or concepts were decided on after the decision numbered `seen`."""
    with opened.deciding() as session:
        return _receipt(opened, session, session.decide(choice, seen))


@routes.post("/groups/{group_id}/decisions")
def decide_group(opened: TheRun, group_id: str, choice: GroupChoice, seen: int = 0) -> Row:
    """Store a decision on a group's drawings."""
    with opened.deciding() as session:
        return _receipt(opened, session, opened.derived(DrawingGroups).decide(group_id, choice, seen))


@routes.post("/apply")
def apply(workspace: TheWorkspace, opened: TheRun) -> Row:
    """Bring the scores up to date with the decisions."""
    opened.update(workspace.namesakes(opened.run.manifest.models))
    return overview(opened)


def _receipt(opened: OpenRun, session: ReviewSession, decision: Decision) -> Row:
    """Return the history's entry for what was stored or undone, and what is left to do."""
    entry = session.history.entry(decision.undoes if decision.kind == "undo" else decision.number)
    return {"entry": entry, **session.progress(), **opened.derived(DrawingGroups).progress()}
