"""Messages as mailing lists send them."""

from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid

READER = "ann@home.test"
OPT_OUT = "https://lists.tide.test/u/9f8e7d6c5b4a"


def issue(subject, html="", *, text="", sender="Tide Notes <notes@tide.test>", to_list=True, **headers):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, READER, subject
    message["Date"], message["Message-ID"] = (
        format_datetime(datetime.now(UTC)),
        make_msgid(domain="tide.test"),
    )
    if to_list:
        message["List-Unsubscribe"] = f"<{OPT_OUT}>"
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    return message
