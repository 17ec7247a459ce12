"""Draws the picture in docs/ from what the Telegram stand-in receives for the sample feeds.

Run `python -m tests.support.pictures`. It needs chromium on PATH and a font for Chinese.
"""

import asyncio
import html
import os
import re
import subprocess
import tempfile
from pathlib import Path

from tests.support.running import Running
from tests.support.stand_ins.sites import Sites
from tests.support.stand_ins.telegram import Telegram

DOCS = Path(__file__).parents[2] / "docs"
STYLE = """
body { margin: 0; padding: 14px; width: 432px; font: 14px/1.35 "Noto Sans", "Noto Sans CJK SC", sans-serif }
p { margin: 0; white-space: pre-wrap }
nav { display: flex; gap: 4px; margin-top: 4px }
nav span { padding: 7px 14px; border-radius: 7px; text-align: center; color: white }
.telegram { background: #a9c39a }
.telegram article { background: white; border-radius: 12px; padding: 9px 12px; white-space: pre-wrap }
.telegram a { color: #1f6fb2; text-decoration: none }
.telegram nav span { flex: 1; background: #0005 }
blockquote { margin: 3px 0 -19px; padding: 2px 8px; border-left: 3px solid #3d8fd1; background: #e9f2fa;
  border-radius: 4px; max-height: 36px; overflow: hidden; position: relative; padding-right: 20px }
blockquote::after { content: "⌄"; position: absolute; right: 6px; bottom: 4px; color: #3d8fd1 }
"""
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars"
)


def keys(rows):
    return "".join(f"<nav>{''.join(f'<span>{html.escape(key)}</span>' for key in row)}</nav>" for row in rows)


def telegram_html(request):
    rows = request.get("reply_markup", {}).get("inline_keyboard", [])
    return f"<article>{request['text']}</article>" + keys([key["text"] for key in row] for row in rows)


def photograph(name, body, folder):
    page = folder / f"{name}.html"
    measure = "<script>document.title = document.body.offsetHeight</script>"
    page.write_text(
        f"<!doctype html><meta charset=utf-8><style>{STYLE}</style><body class={name}>{body}{measure}"
    )
    chromium = ["chromium", *FLAGS.split(), f"--user-data-dir={folder / 'browser'}", page.as_uri()]
    chromium += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    document = subprocess.run([*chromium, "--dump-dom"], check=True, capture_output=True, text=True).stdout
    size = f"--window-size=460,{re.search('<title>([0-9]+)', document)[1]}"
    subprocess.run([*chromium, size, f"--screenshot={DOCS / f'{name}.png'}"], check=True, capture_output=True)


async def main(folder):
    feeds = " ".join(Sites().samples())
    async with Telegram() as telegram, Running(folder / "home", telegram):
        seat = telegram.private()
        await seat.command(f"/add {feeds}")
        await seat.command("/settings length 3")
        briefing = await seat.command("/brief")
        photograph(telegram.name, "".join(telegram_html(shown.request) for shown in briefing), folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
