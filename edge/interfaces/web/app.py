"""Putting the page together."""

import time

from flask import Flask, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from edge.domain.errors import LockdownError, NotRunningError, NotSignedInError, RoleTooLowError
from edge.domain.rules import Mode
from edge.interfaces.api.problems import problem_response
from edge.interfaces.client import passwords
from edge.interfaces.journal_export import local_time
from edge.interfaces.web import guard, hours, templating, wording
from edge.interfaces.web.bearer import api_routes, is_for_api
from edge.interfaces.web.replies import UnconfirmedError, questioned, refused
from edge.interfaces.web.site import Site, may, me
from edge.interfaces.web.uploads import FORM_LIMIT, UPLOAD_LIMITS, SpoolingRequest
from edge.interfaces.web.views import (
    accounts,
    audit,
    cards,
    codes,
    door,
    doors,
    faces,
    groups,
    guest,
    invitations,
    journal,
    many,
    notifications,
    owner,
    people,
    spreadsheets,
    system,
    teaching,
    uptime,
)
from edge.service.face_jobs import MAX_UPLOADED_FILES
from edge.system.errors import FacelatchError


def build_app(site: Site) -> Flask:
    app = Flask(__name__)
    app.extensions["site"] = site
    app.request_class = SpoolingRequest
    app.config.update(MAX_CONTENT_LENGTH=FORM_LIMIT, MAX_FORM_PARTS=500)
    app.before_request(guard.admit)
    app.after_request(guard.protect)
    app.add_url_rule("/page.css", "stylesheet", lambda: app.send_static_file("page.css"))
    for view in (
        owner,
        accounts,
        audit,
        door,
        doors,
        people,
        cards,
        many,
        groups,
        codes,
        faces,
        teaching,
        invitations,
        guest,
        journal,
        spreadsheets,
        system,
        notifications,
        uptime,
    ):
        app.register_blueprint(view.routes)
    app.register_blueprint(api_routes)
    for kind in (FacelatchError, OSError, HTTPException, UnconfirmedError):
        app.register_error_handler(kind, _explain)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    templating.equip(app, site)
    app.jinja_env.filters.update(
        with_code=wording.with_code,
        rows=hours.rows_of,
        local=lambda time: local_time(time, site.time_zone),
    )
    app.jinja_env.globals.update(
        steady_time=time.monotonic,
        may=may,
        me=me,
        ALARM_ADVICE=wording.ALARM_ADVICE,
        CHECK_ADVICE=wording.CHECK_ADVICE,
        DAYS=hours.DAYS,
        MOST_FILES=MAX_UPLOADED_FILES,
        SHORTEST_PASSWORD=passwords.SHORTEST,
        UPLOAD_LIMITS=UPLOAD_LIMITS,
    )
    return app


def _explain(error: Exception) -> Response:
    if is_for_api():
        return problem_response(error)
    match error:
        case RequestEntityTooLarge():
            megabytes = (request.max_content_length or 0) >> 20
            limit = f" The limit is {megabytes:,} MB." if megabytes else ""
            return refused(f"That is too large.{limit}", 413)
        case HTTPException():
            return refused(error.description or error.name, error.code or 500)
        case UnconfirmedError():
            return questioned(str(error), error.offer, [error.doubt])
        case LockdownError():
            return refused(wording.explain(error), 400, during=Mode.LOCKDOWN)
        case NotSignedInError():
            return refused(wording.explain(error), 401)
        case RoleTooLowError():
            return refused(wording.explain(error), 403)
        case NotRunningError():
            return refused("The door is not answering. Try again in a moment.", 503)
        case OSError():
            return refused(f"The door could not do that: {error.strerror}. See Health.", 500)
    return refused(wording.explain(error), 400)
