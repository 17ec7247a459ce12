"""/why: what became of an article."""

from datetime import datetime

from bot.commands.news.layout import Layout
from bot.commands.news.reference import is_link, open_news, story_named
from bot.commands.request import Request
from bot.messages.message import Block, Button, Message, Span
from config.errors import DaybriefError
from pipeline.briefing.article_status import ArticleStatus, reasons_for, trace
from pipeline.briefing.entry import story_label
from pipeline.briefing.preferences.filters import describe
from pipeline.briefing.preferences.interests import describe_interests
from pipeline.http.urls import clean_link, typed_url
from pipeline.ingest.identity import identity_of
from storage.queries.ingest import articles


def why(request: Request) -> Message:
    identity, url = _named(request)
    with open_news(request) as chat_news:
        copies = articles.seen_by(chat_news.session, chat_news.chat.id, identity, url)
        # Entries of a changelog share one link: the newest answers for them, unless a story was named.
        if copies and is_link(request.text.strip()):
            identity = copies[-1].identity
        same = [article for article in copies if article.identity == identity]
        scorer = chat_news.scorer(request.app.features)
        findings = trace(chat_news, identity, same, request.app.settings.story_open_days, scorer)
        if story := chat_news.story_with(same[0].id) if same else []:
            findings += reasons_for(story, scorer, chat_news.preferences, request.person)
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


def _named(request: Request) -> tuple[str, str]:
    """The article's identity, and its link if it has one. A story stands for its leading article."""
    typed = request.text.strip()
    if is_link(typed):
        url = clean_link(typed_url(typed))
        return identity_of(url), url
    if not (typed or request.is_reply):
        raise DaybriefError("why.needs_url")
    story_id = story_named(request, typed)
    with open_news(request) as chat_news:
        lead = chat_news.headline(story_id, chat_news.story(story_id)).lead
    return lead.identity, lead.url


def _worded(layout: Layout, finding: ArticleStatus) -> str:
    values = {
        name: layout.date(value, "year_time") if isinstance(value, datetime) else value
        for name, value in finding.values.items()
    }
    if rule := finding.values.get("rule"):
        values["rule"] = describe(rule, layout.chat.language)
    if interests := finding.values.get("interests"):
        values["interests"] = describe_interests(interests, layout.chat.language)
    if kind := finding.values.get("kind"):
        values["kind"] = layout.say(f"rules.kind_{kind}")
    return layout.say(f"why.{finding.name}", **values)
