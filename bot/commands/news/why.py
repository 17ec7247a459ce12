"""/why: what became of an article."""

from datetime import datetime

from bot.commands.news.layout import Layout
from bot.commands.news.reference import open_desk, story_named
from bot.commands.request import Request
from bot.message import Block, Button, Message, Span
from config.errors import DaybriefError
from pipeline.briefing.entry import story_label
from pipeline.briefing.filters import describe
from pipeline.briefing.trace import Finding, trace
from pipeline.collect.identity import identity_of
from pipeline.collect.urls import clean_link, typed_url
from storage import articles


def why(request: Request) -> Message:
    url = _url(request)
    with open_desk(request) as desk:
        copies = articles.seen_by(desk.session, desk.chat.id, identity_of(url), url)
        # Entries of a changelog share one link: the newest answers for them.
        same = [article for article in copies if article.identity == copies[-1].identity]
        findings = trace(desk, identity_of(url), same, request.room.settings.story_open_days)
    layout = Layout(request.chat)
    lines = [[Span(_worded(layout, finding), finding.values.get("url", ""))] for finding in findings]
    title = [Span(same[0].title, same[0].url)] if same else []
    stories = [story_label(finding.values["story"]) for finding in findings if finding.name == "story"]
    buttons = [[Button(request.say("why.open_story"), f"story {story}")] for story in stories]
    reasons = [line[0].text for line in lines]
    data = {
        "url": url,
        "status": findings[0].name,
        "text": "\n".join(reasons),
        "story": next(iter(stories), None),
    }
    return Message([Block(lines, title)], buttons, data=data)


def _url(request: Request) -> str:
    """A story stands for its leading article."""
    typed = request.text.strip()
    if "." in typed.strip(".") or "/" in typed or "．" in typed:
        return clean_link(typed_url(typed))
    if not (typed or request.is_reply):
        raise DaybriefError("why.needs_url")
    story_id = story_named(request, typed)
    with open_desk(request) as desk:
        return desk.headline(story_id, desk.story(story_id)).lead.url


def _worded(layout: Layout, finding: Finding) -> str:
    values = {
        name: layout.date(value, "year_time") if isinstance(value, datetime) else value
        for name, value in finding.values.items()
    }
    if rule := finding.values.get("rule"):
        values["rule"] = describe(rule, layout.chat.language)
    if kind := finding.values.get("kind"):
        values["kind"] = layout.say(f"rules.kind_{kind}")
    return layout.say(f"why.{finding.name}", **values)
