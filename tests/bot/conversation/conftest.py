"""One real service with all three adapters. Each conversation is held on each, through its real client."""

import logging
from dataclasses import dataclass

import pytest

from tests.support.running import Running
from tests.support.stand_ins.discord import Discord
from tests.support.stand_ins.telegram import Telegram
from tests.support.terminal import Terminal


@dataclass
class World:
    bot: Running
    telegram: Telegram
    discord: Discord
    terminal: Terminal


@pytest.fixture
async def world(clock, home, caplog):
    async with (
        Telegram() as telegram,
        Discord() as discord,
        Terminal(home) as terminal,
        Running(home, telegram, discord, terminal) as bot,
    ):
        yield World(bot, telegram, discord, terminal)
    assert not [
        record.getMessage() for record in caplog.get_records("call") if record.levelno >= logging.ERROR
    ]


@pytest.fixture(params=["telegram", "discord", "terminal"])
def me(request, world):
    """The owner, alone with the bot."""
    return getattr(world, request.param).private()


@pytest.fixture(params=["telegram", "discord"])
def platform(request, world):
    """For groups, strangers and the schedule, which the terminal does not have."""
    return getattr(world, request.param)
