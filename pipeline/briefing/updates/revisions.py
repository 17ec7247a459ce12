"""What a new version of an article corrects in the old one, and what it adds."""

import re
from itertools import filterfalse

from rapidfuzz import fuzz, process

from pipeline.briefing.summary.salience import LONGEST_READ
from pipeline.briefing.summary.source_text import SourceText
from pipeline.ingest.change_detection import essence, is_timestamped
from pipeline.labels.clutter import is_clutter
from pipeline.text.claims import Claim, claim_of
from pipeline.text.excerpt import Excerpt
from pipeline.text.facts import facts_of
from pipeline.text.prose import is_whole, prose_spans
from pipeline.text.sentences import sentence_spans
from pipeline.text.terms import terms

MOST = 2
_MOST_ADDED, _ADDED_LENGTH = 3, 600  # Sentences and bytes.
_STAMP_LINE = 40  # Characters. A line with a time and little else heads an entry.
_GROWN = 0.25  # The share by which a text with no times must grow at its end.
_UPDATE = re.compile(r"\W{0,3}(?:updated?|edit|更新|追记|追記)\b.{0,30}[:：—–]", re.IGNORECASE)
_COMPARED = 200  # Changed sentences on each side.
_SAME_SENTENCE = 65  # Of 100.
_NOTICE = re.compile(
    r"^\W{0,3}(?:correct(?:ions?|ed)|clarifications?|retraction|erratum)(?: ?[:—–(]| (?:&|and) \w+:"
    r"|,? \w+\.? \d)|\b(?:earlier|previous|original|prior) versions? of (?:this|the) (?:story|article|post"
    r"|report|piece)|\bthis (?:story|article|post|report|piece) (?:has been|was) (?:corrected|retracted"
    r"|(?:updated|amended).{0,30} to correct)|^\W{0,3}(?:更正|勘误|勘誤|订正|訂正|撤稿)(?:声明|聲明|启事"
    r"|说明)?[：:】\s]|特此更正|[现現已]已?更正|(?:本文|原文|此前报道|早前版本).{0,40}(?:有误|有誤"
    r"|误[将写称为]|誤[將寫稱為])",
    re.IGNORECASE,
)
_MINOR = re.compile(
    r"\b(?:typos?|misspel\w+|spelling|grammar|photo (?:credit|caption))\b|错别字|錯別字", re.IGNORECASE
)
# Figures that change on their own.
_TICKING = re.compile(
    r"\d[\d,.]{0,12}k? (?:views|comments|likes|shares|points|reads|(?:second|minute|min|hour|day)s? (?:ago"
    r"|read))\b|\b(?:updated|modified)\b:?(?: on| at)? (?:\w+\.? )?\d[\d:/, -]{0,20}"
    r"|\d+\s?(?:分钟|小时|天)前|(?:阅读|浏览|评论|点赞)[量数]?[：:\s]{0,2}\d+"
    r"|\d+\s?[次条人](?:阅读|浏览|评论|点赞)",
    re.IGNORECASE,
)
_OPPOSITES = [
    tuple(frozenset(terms(side)) for side in pair.split("/"))
    for pair in (
        "rose rise increased gained up higher raised 上涨 增长 上升 增加 上调"
        "/fell fall decreased dropped down lower cut 下跌 下降 减少 下调",
        "approved passed accepted upheld 批准 通过 同意/rejected blocked failed overturned 否决 拒绝 驳回",
        "won wins 获胜 胜诉/lost loses 落败 败诉",
        "convicted guilty 有罪/acquitted innocent 无罪",
        "killed dead died 死亡 遇难 身亡/injured wounded survived alive 受伤 生还",
        "confirmed admitted 证实 承认/denied 否认",
        "profit 盈利/loss 亏损",
    )
]


def material_correction(old_text: str, article: SourceText) -> list[Excerpt]:
    """The publisher's notice of a correction, and the sentences whose facts were replaced.

    Rewording, a mended typo, added or removed text, a counter and a timestamp are not material.
    """
    text, old_text = article.text[:LONGEST_READ], old_text[:LONGEST_READ]
    was, now = ({version[a:b]: (a, b) for a, b in prose_spans(version)} for version in (old_text, text))
    old = [*filterfalse(is_clutter, [sentence for sentence in was if sentence not in now][:_COMPARED])]
    new = [*filterfalse(is_clutter, [sentence for sentence in now if sentence not in was][:_COMPARED])]
    notices = [
        (start, end)
        for start, end in sentence_spans(text)
        if _NOTICE.search(said := text[start:end]) and not _MINOR.search(said) and said not in old_text
    ]
    replaced = []
    for sentence in new:
        twin = process.extractOne(sentence, old, scorer=fuzz.token_sort_ratio, score_cutoff=_SAME_SENTENCE)
        if twin and now[sentence] not in notices and _contradicts(twin[0], sentence, new):
            replaced.append(now[sentence])
    return [
        Excerpt(article.id, start, end, text[start:end]) for start, end in [*notices[:1], *replaced][:MOST]
    ]


def additions(old_text: str, article: SourceText) -> list[Excerpt]:
    """The main sentences of the entries that a status page or a live report has gained.

    Rewording, and detail that is worked into the middle of an article, add no entry.
    """
    text = article.text
    entries = _new_entries(old_text, text)
    if not entries:
        return []
    was = dict.fromkeys(old_text[a:b] for a, b in sentence_spans(old_text))
    gone = [sentence for sentence in was if sentence not in text][:_COMPARED]

    def is_news(said: str) -> bool:
        is_stamp = len(said) < _STAMP_LINE and is_timestamped(said) and not is_whole(said)
        if is_stamp or said in old_text or not essence(said) or _NOTICE.search(said) or _MINOR.search(said):
            return False
        return not process.extractOne(said, gone, scorer=fuzz.token_sort_ratio, score_cutoff=_SAME_SENTENCE)

    news = [
        [
            (start + a, start + b)
            for a, b in prose_spans(text[start:end])
            if is_news(text[start + a : start + b])
        ]
        for start, end in entries
    ]
    # Each entry's opening comes before any entry's second sentence.
    ranked = sorted(
        (place, number, span) for number, spans in enumerate(news) for place, span in enumerate(spans)
    )
    chosen: list[Excerpt] = []
    for _, _, (start, end) in ranked[:_MOST_ADDED]:
        excerpt = Excerpt(article.id, start, end, text[start:end])
        if not chosen or sum(len(e.text.encode()) for e in [*chosen, excerpt]) <= _ADDED_LENGTH:
            chosen.append(excerpt)
    return sorted(chosen, key=lambda excerpt: excerpt.start)


def _new_entries(old_text: str, text: str) -> list[tuple[int, int]]:
    """Their spans, the newest first."""
    old_lines = {line for line in old_text.split("\n") if line.strip()}
    at = text.find(old_text)
    runs: list[tuple[int, int]] = []
    is_open = False
    for line in re.finditer(r".+", text):
        if line[0] in old_lines:
            is_open = False
        elif is_timestamped(line[0]) or _UPDATE.match(line[0]):
            # A label under a time, such as "Update - ", belongs to that time.
            is_headed = is_open and runs[-1][1] - runs[-1][0] < _STAMP_LINE
            runs.append((runs.pop()[0] if is_headed else line.start(), line.end()))
            is_open = True
        elif is_open:
            runs[-1] = (runs[-1][0], line.end())
    kept = [found for line in old_lines if len(line) >= _STAMP_LINE and (found := text.find(line)) >= 0]
    if runs:
        is_appended = bool(kept) and runs[0][0] > max(kept)
        return (runs[::-1] if is_appended else runs)[:_COMPARED]
    # With no times to go by, the old text must stand whole, and have the new before or after it.
    if at < 0:
        return []
    end = at + len(old_text)
    has_grown = len(text) - end >= _GROWN * len(old_text) and is_whole(old_text)
    # An advert may come there too, but has no word in common with the item.
    known = set(terms(old_text))
    spans = [(0, at), (end, len(text))] if has_grown else [(0, at)]
    return [(a, b) for a, b in spans if not known.isdisjoint(terms(text[a:b]))]


def _contradicts(old: str, new: str, all_new: list[str]) -> bool:
    was, now = (claim_of(_TICKING.sub("", sentence)) for sentence in (old, new))
    if (was.denies != now.denies and _same_but_for_denial(was, now)) or _reversed(was, now):
        return True
    gone_names, new_names = (
        facts_of(a, tagged=True).names - facts_of(b, tagged=True).names for a, b in ((old, new), (new, old))
    )
    # A name that is only respelt, or has moved to another sentence, was not replaced.
    swapped = any(
        all(fuzz.ratio(name, other) < 75 for other in new_names)
        and not any(name in sentence.lower() for sentence in all_new)
        for name in gone_names
    )
    return (
        _replaced(was.facts.numbers, now.facts.numbers)
        or _replaced(was.facts.dates, now.facts.dates)
        or (swapped and any(name not in old.lower() for name in new_names))
    )


def _replaced(was: frozenset[object], now: frozenset[object]) -> bool:
    return bool(was - now and now - was)


def _same_but_for_denial(was: Claim, now: Claim) -> bool:
    """No other word may have gone, since "failed to agree" and "did not agree" mean the same."""
    plain, denial = (now, was) if was.denies else (was, now)
    return sum(1 if term.isascii() else 0.5 for term in plain.terms - denial.terms) < 1


def _reversed(was: Claim, now: Claim) -> bool:
    gone, come = was.terms - now.terms, now.terms - was.terms
    return any((gone & one and come & other) or (gone & other and come & one) for one, other in _OPPOSITES)
