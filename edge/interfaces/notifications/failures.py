"""Why a delivery failed, in fixed words. A library's own could quote the secret address."""

import re

_NETWORK = {
    "CERTIFICATE_VERIFY_FAILED": (
        "its certificate is not trusted. Check the host's name, and the door's clock."
    ),
    r"\[SSL": "it does not speak TLS there. Check the scheme and the port.",
    "Connection refused": "it refused the connection. Check the host and the port.",
    "not known|name resolution|No address associated": (
        "its host was not found. Check the address, and the door's network."
    ),
    "timed out": "it did not answer in time. Check that it is running.",
    "unreachable|No route": "it cannot be reached. Check the door's network.",
    r"\(53[045],": "it refused the login. Check the user and the password in the address.",  # SMTP
}


def of_status(status: int) -> str:
    if status in (401, 403):
        advice = "Check the key, token or secret."
    elif status in (404, 405, 410):
        advice = "Check the address."
    elif 300 <= status < 400:
        advice = "Redirects are not followed, so give the final address."
    elif status == 429 or status >= 500:
        advice = "It is busy or broken."
    else:
        advice = "It refuses the payload, or its signature."
    return f"it answered HTTP {status}. {advice}"


def of_report(report: str) -> str:
    """`report` is an exception's text, or Apprise's log."""
    for pattern, cause in _NETWORK.items():
        if re.search(pattern, report):
            return cause
    if status := re.search(r"\b(?:error|code|status)[=: ]+([345]\d\d)\b", report):
        return of_status(int(status[1]))
    return "it did not take the message. Check the address, and that the service is running."
