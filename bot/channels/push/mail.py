"""Email. Apprise reads the URL, but its sender cannot tell a refusal from an outage or a lost answer."""

import asyncio
import logging
import smtplib
import socket
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr, formatdate
from typing import Any

from python_socks import ProxyError
from python_socks.sync import Proxy

from bot.channels.push.plain_text import as_text
from bot.channels.push.sender import PRODUCT, TIMEOUT_SECONDS, PushSender, busy, refused, titled, unreachable
from bot.messages.documents import render
from bot.messages.message import Message
from bot.messages.platform import Delivery, OutcomeUnknown, Rejected, Sent
from bot.messages.rendering import drawable
from config.proxies import BadProxy, Proxies
from config.strings import say

log = logging.getLogger(__name__)

MOST_BYTES = 100_000  # Of HTML. Gmail hides what comes after 102 KB.
_TOO_LARGE = 552


class _Smtp(smtplib.SMTP):
    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        if not (proxy := Proxies().for_url(f"smtp://{f'[{host}]' if ':' in host else host}:{port}")):
            return socket.create_connection((host, port), timeout)
        return Proxy.from_url(proxy, rdns=True).connect(host, port, timeout)


class _SmtpOverTls(smtplib.SMTP_SSL, _Smtp):
    """Wraps the socket that `_Smtp` opens."""


class Mail(PushSender):
    def __init__(self, account: Any) -> None:
        """`account` is Apprise's plugin, which knows the large providers' servers."""
        self._account = account
        self._to = [address for _, address in account.targets]
        self.name = f"Email ({', '.join(self._to)})"

    def fits(self, message: Message, address: str) -> bool:
        return len(_html(message, "en").encode()) <= MOST_BYTES

    async def send(self, message: Message, delivery: Delivery) -> Sent:
        await asyncio.to_thread(self._send, message, delivery)
        return Sent(delivery.key)

    def _send(self, message: Message, delivery: Delivery) -> None:
        account, mail, is_under_way = self._account, self._compose(message, delivery), False
        recipients = list(dict.fromkeys([*self._to, *account.cc, *account.bcc]))
        context = ssl.create_default_context()
        if not account.verify_certificate:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        try:
            with closing(self._connect(context)) as server:
                if account.secure_mode == "starttls":
                    server.starttls(context=context)
                if account.user and account.password:
                    server.login(account.user, account.password)
                is_under_way = True
                if left_out := server.send_message(mail, account.from_addr[1], recipients):
                    log.warning("The mail server refused %d of %d recipients", len(left_out), len(recipients))
                with suppress(OSError):
                    server.quit()
        except smtplib.SMTPRecipientsRefused as error:
            raise _failure(delivery, min(code for code, _ in error.recipients.values())) from None
        except smtplib.SMTPResponseException as error:
            raise _failure(delivery, error.smtp_code) from None
        except (smtplib.SMTPNotSupportedError, ssl.SSLCertVerificationError, UnicodeError) as error:
            raise refused(delivery, type(error).__name__) from None
        except (OSError, ValueError, ProxyError, BadProxy):
            raise (OutcomeUnknown() if is_under_way else unreachable(delivery)) from None

    def _connect(self, context: ssl.SSLContext) -> smtplib.SMTP:
        host, port = self._account.smtp_host.strip("[]"), self._account.port
        if self._account.secure_mode == "ssl":
            return _SmtpOverTls(host, port, timeout=TIMEOUT_SECONDS, context=context)
        return _Smtp(host, port, timeout=TIMEOUT_SECONDS)

    def _compose(self, message: Message, delivery: Delivery) -> EmailMessage:
        account, mail = self._account, EmailMessage(SMTP.clone(cte_type="7bit"))
        name, address = account.from_addr
        headers = {
            "Subject": titled(message)[0] + (f" ({delivery.part + 1})" if delivery.part else ""),
            "From": formataddr((name or PRODUCT, address)),
            "To": ", ".join(self._to),
            "Cc": ", ".join(sorted(account.cc - account.bcc)),
            "Reply-To": ", ".join(sorted(account.reply_to)),
            "Date": formatdate(),
            # The same on every try, so that a mailbox can drop a second copy.
            "Message-ID": f"<{delivery.key}@{address.rpartition('@')[2]}>",
            "Auto-Submitted": "auto-generated",
        }
        for header, value in headers.items():
            if value:
                mail[header] = value
        mail.set_content(as_text(message.blocks, drawable))
        mail.add_alternative(_html(message, delivery.language), subtype="html")
        return mail


def _html(message: Message, language: str) -> str:
    title, blocks = titled(message)
    return render("email.html", language, title=title, blocks=blocks)


def _failure(delivery: Delivery, code: int) -> Exception:
    if code == _TOO_LARGE:
        return Rejected(say(delivery.language, "destinations.rejected", code=f"SMTP {code}"))
    return (busy if code < 500 else refused)(delivery, f"SMTP {code}")
