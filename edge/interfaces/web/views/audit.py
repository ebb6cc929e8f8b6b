"""The audit trail."""

from flask import Blueprint, abort, render_template, request

from edge.domain.errors import RoleTooLowError
from edge.interfaces.audit_text import differences
from edge.interfaces.web.site import site
from edge.interfaces.web.wording import explain
from edge.service.messages.accounts import AuditPage, ReadAudit
from edge.system.errors import FacelatchError

routes = Blueprint("audit", __name__)


@routes.get("/audit")
def page() -> tuple[str, int]:
    person = request.args.get("person", "").strip() or None
    before = request.args.get("before", 0, int)
    if not 0 <= before < 1 << 53:
        abort(400)
    try:
        found, problem = site.door.ask(ReadAudit(person, before or None), AuditPage), None
    except FacelatchError as error:
        if person is None or isinstance(error, RoleTooLowError):
            raise
        found, problem = AuditPage([], None), explain(error)
    html = render_template(
        "audit.html", found=found, person=person, problem=problem, differences=differences
    )
    return html, 400 if problem else 200
