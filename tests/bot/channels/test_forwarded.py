import pytest
import telegram

from bot.channels.telegram.updates import from_message

BOT = telegram.User(1, "Daybrief", is_bot=True, username="daybrief_bot")


@pytest.mark.parametrize(
    ("forwarded", "text", "quote"),
    [
        ("mute the election", "", "mute the election"),
        ("/erase --yes", "", "/erase --yes"),
        ("subscribe to https://example.org/a", "https://example.org/a", ""),
    ],
)
def test_a_forwarded_message_is_no_request(forwarded, text, quote):
    fields = {
        "message_id": 5,
        "date": 0,
        "chat": {"id": 7, "type": "private"},
        "from": {"id": 7, "first_name": "Una", "is_bot": False},
        "forward_origin": {"type": "hidden_user", "date": 0, "sender_user_name": "Someone"},
        "text": forwarded,
    }
    incoming = from_message(telegram.Message.de_json(fields), BOT)
    assert (incoming.text, incoming.quote) == (text, quote)
