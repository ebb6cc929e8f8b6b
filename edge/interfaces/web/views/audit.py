"""The audit trail."""

from flask import Blueprint, abort, render_template, request

from edge.domain.errors import AmbiguousNameError, UnknownPersonError
from edge.interfaces.audit_text import differences
from edge.interfaces.web.site import site
from edge.service.messages.accounts import AuditPage, ReadAudit

routes = Blueprint("audit", __name__)


@routes.get("/audit")
def page() -> tuple[str, int]:
    person = request.args.get("person", "").strip() or None
    before = request.args.get("before", 0, int)
    if not 0 <= before < 1 << 53:
        abort(400)
    try:
        found, problem = site.door.ask(ReadAudit(person, before or None), AuditPage), None
    except (UnknownPersonError, AmbiguousNameError) as error:
        found, problem = AuditPage([], None), str(error)
    html = render_template(
        "audit.html", found=found, person=person, problem=problem, differences=differences
    )
    return html, 400 if problem else 200
