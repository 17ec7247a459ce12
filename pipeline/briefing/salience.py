"""How much of each sentence of an article belongs in its summary."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from json import loads

from pipeline.briefing.sources import Source
from pipeline.briefing.standalone import leans_back, quoted_share, surnames
from pipeline.text.excerpt import Excerpt
from pipeline.text.language import language_of
from pipeline.text.prose import is_whole, prose_spans
from pipeline.text.terms import terms

_READ = 100_000  # Characters; a book-length page costs no more than this.
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur|[Yy]our)\b|我(?![国國省市])|[你您]")
_DATED = re.compile(
    r"\d\s?[日号]|近日|日前|[今昨][天日]|\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun|[Yy]ester|[Tt]o)day|this week)\b"
)
_ATTRIBUTED = re.compile(r"\b(?:said|says|told|added)\b|表示|[说說]|介绍|认为|告诉")
_POINT = re.compile(
    r"\b(?:the (?:\w+ )?(?:trick|key|fix|solution|answer|point|idea|secret|takeaway|lesson|upshot|cause|way)"
    r"(?: \w+){0,6} (?:is|was)|in (?:short|summary|conclusion)|to sum up|turns out|all you (?:need|have) to"
    r"|lets you|allows you to|you can|you should|you need to|make sure|instead of|works by|by (?:using|adding|setting))\b"
    r"|^(?:use|set|add|run|always|never|avoid|to \w+ [^,]{3,60},) "
    r"|关键|核心|总之|总结|简单来说|简而言之|解决(?:办法|方法|方案)|只需|即可|就可以|原因是|本质|原理",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"\b(?:in (?:this|today.s|(?:my|the|a) (?:last|previous|next)) (?:\w+ )?(?:post|article|tutorial|guide|part|series)"
    r"|this (?:post|article|tutorial|guide) (?:will|is|assumes)|let.s|welcome|hello|hi (?:all|every\w+)|hope (?:you|this)"
    r"|I(?:.ve| have| had) (?:been|always|recently)|recently,? I|I (?:recently|decided|wanted|thought|was)"
    r"|(?:a while|(?:days|weeks|months|years)) ago|have you ever|stay tuned|before we|it.s been a)\b"
    r"|大家好|哈喽|本文将|这篇文章|本篇|上一?篇|[今]天(?:就|我|给|来|跟)|最近(?:我|在)|废话不|话不多说|希望.{0,8}帮助|众所周知|前言|小编",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sentence:
    excerpt: Excerpt
    language: str
    place: int  # Among the article's prose sentences.
    terms: frozenset[str]
    length: int  # In words, or in Chinese characters.
    leans: bool  # It may only follow the sentence before it.
    introduces: frozenset[str]
    assumes: frozenset[str]  # Surnames that an earlier sentence gave in full.
    features: dict[str, float]
    worth: float  # The share of its wording that a writer's summary is expected to hold.

    @property
    def weight(self) -> float:
        """Its worth to a reader, who has no use for a question and little for a far-off detail."""
        return self.worth * math.pow(self.features["early"], 0.15) * (0.3 if self.features["question"] else 1)

    def follows(self, other: "Sentence") -> bool:
        return other.excerpt.article_id == self.excerpt.article_id and other.place == self.place - 1


def read(article: Source) -> list[Sentence]:
    """The article's whole prose sentences, weighed; its fragments if it has nothing else."""
    if article.suspect:
        return []
    text, language = article.text[:_READ], language_of(article.text)
    spans = [(start, end, terms(text[start:end])) for start, end in prose_spans(text, article.title)]
    spans = [span for span in spans if span[2]]
    places = [n for n, (start, end, _) in enumerate(spans) if is_whole(text[start:end])] or range(len(spans))
    counts = Counter(term for place in places for term in set(spans[place][2]))
    title, seen, known = set(terms(article.title)), set[str](), set[str]()
    lead = set(spans[places[0]][2]) if places else set()
    sentences = []
    for rank, place in enumerate(places):
        start, end, found = spans[place]
        said, own = text[start:end], frozenset(found)
        length = len(said.split()) if language == "en" else len(said) - said.count(" ")
        leans = leans_back(said) and start > 0
        repeats = [counts[term] - 1 for term in own]
        features = _wording(said) | {
            "constant": 1.0,
            "first": rank == 0,
            "early": 1 / math.sqrt(rank + 1),
            "top": math.exp(-rank / 4),
            "depth": rank / len(places),
            "long_article": math.log(len(places)) / 3,
            "opens_paragraph": text[start - 1 : start] == "\n",
            "length": math.log(length) / 3,
            "in_title": len(own & title) / len(own),
            "covers_title": len(own & title) / (len(title) or 1),
            "in_lead": len(own & lead) / len(own) if rank else 0.0,
            "recurs": sum(map(bool, repeats)) / len(own),
            "central": sum(map(math.log1p, repeats)) / len(own),
            "sets_up": sum(counts[term] > 1 for term in own - seen) / len(own),
            "leans": leans,
        }
        full, bare = surnames(said)
        if article.kind == "tutorial":
            # The weights come from news, which opens with its point and seldom says "you".
            features |= {
                "first": 0.0,
                "early": 0.4 + 0.1 / (rank + 1),
                "top": 0.3,
                "personal": 0.0,
                "dated": 0.0,
            }
        worth = _worth(features, language, said, article.kind)
        excerpt = Excerpt(article.id, start, end, said)
        assumes = frozenset(bare & known - full)
        sentences.append(
            Sentence(excerpt, language, place, own, length, leans, frozenset(full), assumes, features, worth)
        )
        seen |= own
        known |= full
    return sentences


def _wording(sentence: str) -> dict[str, float]:
    return {
        "quoted": quoted_share(sentence),
        "personal": bool(_FIRST_PERSON.search(sentence)),
        "question": sentence.endswith(("?", "？")),
        "figures": any(map(str.isdigit, sentence)),
        "dated": bool(_DATED.search(sentence)),
        "attributed": bool(_ATTRIBUTED.search(sentence)),
    }


def _worth(features: dict[str, float], language: str, sentence: str, kind: str) -> float:
    boost = 0.0
    if kind == "tutorial":
        boost = 0.6 * bool(_POINT.search(sentence)) - 1.5 * bool(_PREAMBLE.search(sentence))
    score = sum(weight * features[name] for name, weight in weights()[language].items())
    return 1 / (1 + math.exp(-score - boost))


@cache
def weights() -> dict[str, dict[str, float]]:
    """By language; tests/benchmarks/fit_summaries.py writes them."""
    fitted: dict[str, dict[str, float]] = loads(files(__package__).joinpath("salience.json").read_bytes())
    return fitted
