"""Lays a message out as Discord's text, embeds and buttons, and knows how much one message holds."""

from dataclasses import dataclass

import discord

from bot.channels.discord import markdown
from bot.messages.message import Block, Button, Message, in_rows
from bot.messages.rendering import ROW_BUTTONS, button_rows, drawable, label, utf16_length
from config.strings import say

MAX_CONTENT = 2000
MAX_DESCRIPTION = 4096
MAX_EMBED_TOTAL = 6000
# Discord answers 500 from about 10,170 bytes of UTF-8, whatever the count of characters
# (discord-api-docs 7628 and 8554). This leaves room for a byline, the footer and the Ask button.
MAX_BYTES = 9000
MAX_ROWS = 5
MAX_BUTTONS = 25
MAX_LABEL = 80
MAX_BYLINE = 200
BYLINE_ROOM = 2 * MAX_BYLINE + 4  # Escapes and emoji take two units each.
FOOTER_ROOM = 80
COLOUR = 0xE8A33D
# These open a text box. They are no commands, so no command can be mistaken for one.
ASK, ANSWER = "?ask", "?answer"


@dataclass(frozen=True)
class DiscordLayout:
    content: str
    descriptions: list[str]
    has_more: bool  # Behind its buttons.

    def embeds(self, language: str = "en") -> list[discord.Embed]:
        embeds = [discord.Embed(description=text, colour=COLOUR) for text in self.descriptions]
        if embeds and self.has_more:
            embeds[-1].set_footer(text=say(language, "platforms.press_for_more"))
        return embeds


def lay_out(message: Message, byline: str = "", embeds: bool = True) -> DiscordLayout:
    """A plain remark is ordinary text. The rest is in embeds, under an opening for notifications."""
    blocks = [(block, text) for block in message.blocks if (text := markdown.draw_block(block))]
    is_remark = all(_is_plain(block) for block, _ in blocks) and _fits_content([text for _, text in blocks])
    if embeds and not is_remark:
        opening = len(blocks) > 1 and _is_plain(blocks[0][0]) and _fits_content([blocks[0][1]])
        plain, boxed = blocks[:opening], blocks[opening:]
    else:
        plain, boxed = blocks, []
    descriptions: list[str] = []
    for _, text in boxed:
        if descriptions and utf16_length(joined := f"{descriptions[-1]}\n\n{text}") <= MAX_DESCRIPTION:
            descriptions[-1] = joined
        else:
            descriptions.append(text)
    content = "\n\n".join(text for _, text in plain)
    if byline:
        content = f"-# {markdown.escape(label(byline, MAX_BYLINE))}\n{content}".strip()
    return DiscordLayout(content, descriptions, any(map(markdown.folds_behind_button, message.blocks)))


def fits(message: Message, embeds: bool = True) -> bool:
    drawn = lay_out(message, embeds=embeds)
    lengths = [utf16_length(text) for text in drawn.descriptions]
    own = [button for row in button_rows(message) for button in row]
    buttons = len(own) + (message.askable or bool(message.awaits))
    button_bytes = sum(len(f"{label(button.label, MAX_LABEL)}00:{button.command}".encode()) for button in own)
    # Buttons cannot be split, so they always leave the text some room.
    text_room = max(MAX_BYTES - button_bytes, MAX_CONTENT)
    return (
        _fits_content([drawn.content])
        and len("".join([drawn.content, *drawn.descriptions]).encode()) <= text_room
        and max(lengths, default=0) <= MAX_DESCRIPTION
        and sum(lengths) + FOOTER_ROOM * drawn.has_more <= MAX_EMBED_TOTAL
        and (buttons <= MAX_BUTTONS or len(message.blocks) < 2)  # Halving a block would not help.
    )


def view(message: Message, language: str, private: bool) -> discord.ui.View:
    """Each button carries its command, so it needs no memory of the message and outlives a restart."""
    rows = button_rows(message)
    if message.awaits and not private:
        # In a server the bot cannot read a plain message.
        rows.insert(0, [Button(say(language, "platforms.answer"), ANSWER)])
    elif message.askable:
        beside = rows.pop() if rows and len(rows[-1]) < 3 else []
        rows.append([*beside, Button(say(language, "platforms.ask"), ASK)])
    if len(rows) > MAX_ROWS:
        rows = in_rows([button for row in rows for button in row][-MAX_BUTTONS:], ROW_BUTTONS)
    buttons = discord.ui.View(timeout=None)
    for number, row in enumerate(rows):
        for position, button in enumerate(row):
            opens_box = button.command in (ASK, ANSWER)
            buttons.add_item(
                discord.ui.Button(
                    label=label(button.label, MAX_LABEL),
                    custom_id=f"{number}{position}:{button.command}",  # Ids must differ within a message.
                    style=discord.ButtonStyle.primary if opens_box else discord.ButtonStyle.secondary,
                    row=number,
                )
            )
    buttons.stop()  # Or the library would keep every view that was ever sent.
    return buttons


def command_of(custom_id: str) -> str:
    return custom_id.partition(":")[2]


def _is_plain(block: Block) -> bool:
    linked = any(span.url for line in (block.title, *block.lines) for span in drawable(line))
    return not (linked or block.folded or block.subject)


def _fits_content(texts: list[str]) -> bool:
    return utf16_length("\n\n".join(texts)) <= MAX_CONTENT - BYLINE_ROOM
