"""/follow, /mute and /filter. Alone, each lists what is set; `--remove` undoes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from unicodedata import normalize

from bot.commands.news.reference import names_story, open_news, story_named, tag_named, words_of
from bot.commands.request import Request, whole_number
from bot.commands.spec import Role
from bot.messages.message import Block, Button, Message, Span
from bot.messages.rendering import label
from config.errors import DaybriefError
from pipeline.briefing.entry import story_label
from pipeline.briefing.preferences.filters import describe, read_filters
from pipeline.briefing.preferences.interests import describe_interests, read_interests
from pipeline.text.terms import simplified
from storage.queries.messaging import chats
from storage.queries.reader import rules
from storage.tables.briefings import Rule, RuleKind

MOST_RULES = 200
LONGEST_SUBJECT = 100
_SUBJECT_LIKE = re.compile(r"S\d+|\d{3,}")
_INTERESTS = re.compile(r"(?:interests?\b|兴趣|興趣)[:：\s]*(.*)", re.IGNORECASE | re.DOTALL)


def follow(request: Request) -> Message:
    return _subjects(request, RuleKind.FOLLOW)


def mute(request: Request) -> Message:
    return _subjects(request, RuleKind.MUTE)


def unfollow(request: Request) -> Message:
    return _remove(request, RuleKind.FOLLOW)


def unmute(request: Request) -> Message:
    return _remove(request, RuleKind.MUTE)


def filter_command(request: Request) -> Message:
    if interests := _INTERESTS.fullmatch(request.text.strip()):
        return _set_interests(request, interests[1])
    if request.flag("remove"):
        return _remove(request, RuleKind.FILTER)
    if not request.text.strip():
        return _list(request, RuleKind.FILTER)
    request.require(Role.ADMIN)
    return _add(request, RuleKind.FILTER, read_filters(request.text, request.chat.id, _tag(request)))


def unrule(request: Request) -> Message:
    with request.app.db.write() as session:
        rule = _with_id(rules.of_chat(session, request.chat.id), request.text)
        rules.remove(session, [rule])
    return replace(_list(request, rule.kind, _told(request, "rules.removed", [rule])), replaces=True)


def alerts(request: Request) -> Message:
    """Switches a followed subject's alerts on or off."""
    with request.app.db.write() as session:
        rule = _with_id(rules.of_chat(session, request.chat.id, RuleKind.FOLLOW), request.text)
        rule.alerts, rule.created_at = not rule.alerts, request.now
    return replace(_list(request, RuleKind.FOLLOW), replaces=True)


def _with_id(own: Sequence[Rule], typed: str) -> Rule:
    wanted = whole_number(typed, 1, 2**31)
    if rule := next((rule for rule in own if rule.id == wanted), None):
        return rule
    raise DaybriefError("news.stale_button")


def _subjects(request: Request, kind: RuleKind) -> Message:
    if request.flag("remove"):
        return _remove(request, kind)
    replied = {subject.story_id for subject in request.subjects if request.is_reply and subject.story_id}
    if not request.text.strip() and len(replied) != 1:
        return _list(request, kind)
    request.require(Role.ADMIN)
    chat_id, tag, alerting = request.chat.id, _tag(request), request.flag("alert")
    if story_ids := _stories(request):
        with open_news(request) as chat_news:
            leads = [chat_news.headline(story_id, chat_news.story(story_id)).lead for story_id in story_ids]
        wanted: list[tuple[str, int | None]] = [(lead.title, lead.id) for lead in leads]
    else:
        wanted = list({_plain(words): (words, None) for words in _phrases(request.text)}.values())
    new = [
        Rule(chat_id=chat_id, kind=kind, tag=tag, words=words, article_id=article_id, alerts=alerting)
        for words, article_id in wanted
    ]
    return _add(request, kind, new, story_ids)


def _stories(request: Request) -> list[int]:
    """Empty if it is words. 737 and S24 are subjects, and so is any number in quotation marks."""
    words = words_of(request.text)
    if not all(names_story(word) and not _SUBJECT_LIKE.fullmatch(word) for word in words):
        return []
    if request.text.strip() and not words:
        return []
    try:
        return list(dict.fromkeys(story_named(request, word) for word in words or [""]))
    except DaybriefError as error:
        raise DaybriefError("rules.no_such_story", typed=request.text.strip()[:40]) from error


def _phrases(text: str) -> list[str]:
    parts = (
        " ".join(part.split()).strip("\"'“”‘’「」。 ")
        for part in re.split(r"[，、；;\n]|(?<!\d),|,(?!\d)", text)
    )
    phrases = list(filter(None, ("".join(filter(str.isprintable, part)) for part in parts)))
    if not phrases:
        raise DaybriefError("rules.no_words")
    if max(map(len, phrases)) > LONGEST_SUBJECT:
        raise DaybriefError("rules.too_long", most=LONGEST_SUBJECT)
    return phrases


def _plain(words: str) -> str:
    return simplified(normalize("NFKC", words)).casefold()


def _tag(request: Request) -> str:
    with open_news(request) as chat_news:
        return tag_named(chat_news, request.option("tag"))


def _add(request: Request, kind: RuleKind, new: Sequence[Rule], story_ids: Sequence[int] = ()) -> Message:
    """It replaces a rule on the same thing: a subject cannot be both muted and followed."""

    def about(rule: Rule) -> tuple[str, str, str]:
        return rule.tag, _plain(rule.words), rule.article_kind

    targets = set(map(about, new))
    with request.app.db.write() as session:
        own = rules.of_chat(session, request.chat.id)
        now_in = rules.story_ids(session, request.chat.id)
        replaced = [rule for rule in own if about(rule) in targets or now_in.get(rule.id) in story_ids]
        if len(own) - len(replaced) + len(new) > MOST_RULES:
            raise DaybriefError("rules.too_many", most=MOST_RULES)
        rules.remove(session, replaced)
        rules.add(session, new)
    return _list(request, kind, _told(request, f"rules.added_{kind}", new))


def _remove(request: Request, kind: RuleKind) -> Message:
    """By its words, its number in the list, or its story's id."""
    request.require(Role.ADMIN)
    with request.app.db.write() as session:
        own = rules.of_chat(session, request.chat.id, kind)
        labels = {
            rule: story_label(story) for rule, story in rules.story_ids(session, request.chat.id).items()
        }
        gone = []
        for typed in _phrases(request.text):
            named = [
                rule
                for rule in own
                if _plain(typed) in (_plain(rule.words), rule.article_kind, labels.get(rule.id))
            ]
            numbered = [rule for number, rule in enumerate(own, 1) if _plain(typed) == str(number)]
            if not (named or numbered):
                raise DaybriefError("rules.not_set", typed=typed, command=kind)
            gone += named or numbered
        rules.remove(session, gone)
    return _list(request, kind, _told(request, "rules.removed", gone))


def _set_interests(request: Request, typed: str) -> Message:
    if not (typed or request.flag("remove")):
        return _list(request, RuleKind.FILTER)
    request.require(Role.ADMIN)
    if len(typed) > 5 * LONGEST_SUBJECT:
        raise DaybriefError("rules.too_long", most=5 * LONGEST_SUBJECT)
    if not (request.flag("remove") or read_interests(typed)):
        raise DaybriefError("rules.no_interests")
    with request.app.db.write() as session:
        chats.change(
            session, request.chat, interests="" if request.flag("remove") else " ".join(typed.split())
        )
    return _list(request, RuleKind.FILTER)


def _told(request: Request, key: str, changed: Sequence[Rule]) -> str:
    separator = request.say("news.semicolon")
    return request.say(key, what=separator.join(describe(rule, request.chat.language) for rule in changed))


def _list(request: Request, kind: RuleKind, news: str = "") -> Message:
    chat, say = request.chat, request.say
    with request.app.db.read() as session:
        own = rules.of_chat(session, chat.id, kind)
    listing = Block(title=[Span(say(f"rules.title_{kind}"))])
    choices = []
    for number, rule in enumerate(own, 1):
        listing.lines.append([Span(f"{number}. {describe(rule, chat.language)}")])
        buttons = [Button(f"✕ {label(rule.words, 20) if rule.words else number}", f"unrule {rule.id}")]
        if kind == RuleKind.FOLLOW:
            buttons.append(
                Button(say("rules.alerts_off" if rule.alerts else "rules.alerts_on"), f"alerts {rule.id}")
            )
        choices.append(Block(buttons=buttons))
    hints = [
        [Span(say(f"rules.how_{kind}"), style="italic"), Span(say(f"rules.example_{kind}"), style="code")]
    ]
    if own:
        hints.append(
            [Span(say("rules.how_remove"), style="italic"), Span(f"/{kind} --remove 1", style="code")]
        )
    else:
        listing.lines.append([Span(say("rules.none"))])
    blocks = [Block([[Span(news)]])] if news else []
    blocks += [listing, *(choices if request.role >= Role.ADMIN else []), Block(hints)]
    if kind == RuleKind.FILTER:
        blocks.append(_other_filters(request))
    data = [
        rule.model_dump(exclude={"id", "chat_id", "article_id", "created_at"}, warnings=False)
        | {"text": describe(rule, chat.language)}
        for rule in own
    ]
    return Message(blocks, data=data)


def _other_filters(request: Request) -> Block:
    block = Block([[Span(request.say("rules.also_filtered"), style="italic"), Span("/mute", style="code")]])
    if interests := request.chat.interests:
        read = describe_interests(read_interests(interests), request.chat.language)
        block.lines.insert(0, [Span(request.say("rules.interests", interests=read or interests))])
        block.buttons = [Button(request.say("rules.clear_interests"), "filter --remove interests")]
    return block
