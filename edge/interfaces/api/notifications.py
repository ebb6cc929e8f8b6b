"""The routes for notifications and monitoring."""

from edge.interfaces.api.answers import every, list_of
from edge.interfaces.api.route import File, Route
from edge.interfaces.client.connection import Client
from edge.service.messages import notifications
from edge.service.messages.metrics import GetMetrics
from edge.service.messages.notifications import RecipientListing, SavedRecipient


def _metrics(door: Client, request: GetMetrics) -> bytes:
    from edge.interfaces.api.metrics import exposition  # a door that nobody scrapes never loads it

    return exposition(door, request)


# fmt: off
NOTIFICATION_ROUTES = [
    Route("list_recipients", "GET", "/notifications", "The recipients, without their addresses",
          notifications.ListRecipients, list_of(RecipientListing), every(RecipientListing)),
    Route("add_recipient", "POST", "/notifications", "Add a messaging service or a webhook",
          notifications.AddRecipient, SavedRecipient, creates=True),
    Route("edit_recipient", "PATCH", "/notifications/{name}", "Change a recipient",
          notifications.EditRecipient, SavedRecipient),
    Route("remove_recipient", "DELETE", "/notifications/{name}", "Remove a recipient",
          notifications.RemoveRecipient),
    Route("test_recipient", "POST", "/notifications/{name}/test", "Send a test, and wait for it",
          notifications.SendTest),
    Route("get_metrics", "GET", "/metrics", "Metrics for Prometheus, which name no person",
          GetMetrics, File("text/plain; version=0.0.4"), _metrics),
]
# fmt: on
