"""Reads a question: the things it is about, in both languages, and the kind of answer it wants."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pipeline.search.measures import EXACT, measures_asked
from pipeline.text.facts import normalised
from pipeline.text.glossary import LONGEST_PHRASE, translations_of_key
from pipeline.text.language import HAN, stop_words, written_language
from pipeline.text.names import forms_of, known_names
from pipeline.text.terms import STEMMED, UNSPACED, has_unspaced, stems, terms
from pipeline.text.transliteration import pinyin

MOST_CONCEPTS = 40
# They leave a question as open as it was: "how many people?", "what happens next?".
VAGUE = frozenset(re.findall(r"\w+", "peopl happen next now els long take say said 人 发生 造成 后来 说"))

Form = tuple[str, ...]

_ASKING_EN = re.compile(
    r"\b(?:[Ww]ho(?:['’]s)?|[Hh]ow (?:many|much|come|long|big|large|far|fast|old|high|soon)|"
    r"(?:called|named)(?=\W*$)|the name of|happen(?:s|ed)? to|"
    r"(?:(?<=it )|(?<=this )|(?<=that ))happen|"
    r"(?:kind|type|sort) of|(?:tell|show|give) (?:me|us)|[Pp]lease|[Ee]xplain"
    r"|[Cc]an you|(?:right )?now|currently|anyone|anybody|recently|lately|reportedly|exactly)\b"
)
_ASKING_ZH = re.compile(
    r"(?:花了?|要)?多少钱|(?:几|多少)个?[年月天周岁]|多长时间|多(?=[深宽重])"
    r"|几(?:分钟|个?小时|[级点位名座条次家件])|[这那][座艘条家台辆款场]|(?<=(\w))[不没]\1"
    r"|为什么|为何|什么时候|什么样|什么|怎么样|怎么|怎样|如何|多[少久大长高远]"
    r"|哪一?[个些里儿位家年天种部项]?|何时|何地|是否"
    r"|有没有|请问|告诉我|解释一?下|最近|[谁啥吗呢]"
)
# The question words that the lists of stop words lack.
_ASKING_OTHER = frozenset(
    re.findall(
        r"\w+",
        "wann warum wieso quand combien pourquoi où comment quién quiénes cuándo cuánto cuánta cuántos "
        "cuántas dónde cómo cuál cuáles",
    )
)
# The last word of "how far does it go?" adds nothing to its first two.
_IDLE_VERB = re.compile(r"(\b[Hh]ow (?:deep|far|high|tall|fast) .*)\b(?:go|get|live|lie|reach|stand)\W*$")
_PARTICLES = frozenset(
    [
        *"的了是在有和与及或被把对为从到于以由将会都也还又就而这那它他她其之个些几一中上下里时着过得地所等叫",
        *"要能可给向让使来去做用第年月日我你该种次名位何啊呀吧后前",
        *re.findall("..", "一个一种这个那个这些这样他们它们我们可以关于以及进行时候一下其中现在目前有人"),
    ]
)
_KINDS = {
    "date": r"\bwhen\b(?: (?:was|is|did|does|do|will|were|are|has|have|can|could|would)\b|\W*$)"
    r"|\b(?:what|which) (?:year|date|day|month)"
    r"|什么时[候间]|何时|哪一?[年天]|几月|几号|(?:时间|日期)\W*(?:是|$)",
    "number": r"\bhow (?:many|much|long|old|far|big|large|high|fast|deep|tall|wide|heavy)"
    r"|\bwhat (?:percent|share|age)|\b(?:price|cost|number|percentage|amount) of"
    r"|\bwhat(?: is|['’]s| was| are| does| did)\b.*\b(?:price|cost|toll|fare|fee|salary|budget|rate|range"
    r"|length|height|depth|weight|population)\b|多[少久大长高远深宽重]|几(?!乎)"
    r"|(?:[票售股]价|价格|数量|人[数次口]|收入|营收|票房|销量|率)呢?\W*$",
    "reason": r"\bwhy\b|\bwhat caus|\breason|为什么|为何|原因",
    "name": r"\bwho(?:m|se)?\b|\bwhich\b|\bwhere\b|\bname\b|\bcalled\b|谁|哪|叫什么",
}
# Words of one family that the stemmer leaves apart: a question says "did it win" and an article "won".
_FAMILIES = """
    say said, win won winner, lose lost, pay paid, buy bought, sell sold, build built,
    find found discover, lead led leader, take took taken, make made, give gave given,
    begin began begun start,
    rise rose risen, fall fell fallen, grow grew grown, spend spent, hold held, leave left, meet met,
    tell told, write wrote written, speak spoke spoken, choose chose chosen, break broke broken,
    steal stole stolen, shoot shot, strike struck, sink sank sunk, fly flew flown, run ran, see saw seen,
    go went gone, come came, become became, get got, send sent, bring brought, catch caught, fight fought,
    teach taught, keep kept, eat ate eaten, wear wore worn, sing sang sung, flee fled,
    withdraw withdrew withdrawn, dig dug, die died dead death kill, injured injury hurt wounded hospital,
    child children, woman women, man men, own owner belong, deep depth down, tall height, wide width,
    heavy weigh weight"""
_RELATIVES = {
    stem: tuple((relative,) for relative in family)
    for family in (dict.fromkeys(terms(words)) for words in _FAMILIES.split(","))
    for stem in family
}
_CAPITALISED = re.compile(r"(?<=[^\s.?!] )\W?(?![A-Z][a-z]{2,5}day\b)[A-Z]\S*|\w+[A-Z]\w*")
_RUN = re.compile(f"([{UNSPACED}]+)")
# Japanese writes its grammar in hiragana and asks with 何 and 誰. French joins "l'" to the next word.
_CONTENT_WORD = re.compile(rf"(?:(?![何誰])[{HAN}々])+|[\u30a1-\u30fc]+|\d[\d.]*\d|[^\W_{UNSPACED}]{{2,}}")
_HAN = re.compile(f"[{HAN}]")


@dataclass(frozen=True)
class Concept:
    """One word of a question, with the ways that an article in each language might put it."""

    word: str
    forms: dict[str, tuple[Form, ...]]
    is_name: bool = False
    is_known: bool = False  # A name whose usual forms are listed in both languages.

    def in_language(self, language: str) -> tuple[Form, ...]:
        return self.forms.get(language, self.forms["en"])


@dataclass(frozen=True)
class Question:
    text: str
    language: str
    concepts: tuple[Concept, ...]
    kind: str  # "date", "number", "reason", "name" or "".
    measures: frozenset[str]  # What a number may measure.

    @property
    def needs_figure(self) -> bool:
        return bool(self.measures) and self.measures <= EXACT

    @property
    def for_models(self) -> str:
        """Their scores move with the end punctuation, so it is always the same."""
        return self.text.rstrip("?？!！.。…~～,， ") + "?"

    @property
    def words(self) -> list[str]:
        """Each concept as it was typed, where the concept has only its stem."""
        typed = {stem: word for word in re.findall(r"[A-Za-z]+", self.text) for stem in terms(word)}
        return [typed.get(concept.word, concept.word) for concept in self.concepts]

    @property
    def glossed(self) -> str:
        """Word for word in the other language. Chinese terms are overlapping pairs of characters."""
        if self.language == "zh":
            return " ".join(term for c in self.concepts for form in c.forms["en"][:3] for term in form)
        forms = (form for concept in self.concepts for form in concept.forms["zh"][:3] if form)
        return " ".join(form[0] + "".join(term[-1] for term in form[1:]) for form in forms)


def read_question(text: str) -> Question:
    plain = normalised(text)
    kind = next((kind for kind, sign in _KINDS.items() if re.search(sign, plain, re.IGNORECASE)), "")
    subject = _ASKING_ZH.sub(" ", _ASKING_EN.sub(" ", _IDLE_VERB.sub(r"\1", plain)))
    # One Chinese name does not make an English question Chinese, nor one English name the reverse.
    is_chinese = len(_HAN.findall(plain)) > 1.5 * len(re.findall(r"\b[a-z]{2,}", plain, re.ASCII))
    written = written_language(text)
    is_third = written == "ja" or written in STEMMED
    concepts = _third_language(text, written) if is_third else concepts_of(subject)
    found = {concept.word: concept for concept in concepts}
    return Question(
        text,
        "zh" if is_chinese and not is_third else "en",
        tuple(found.values())[:MOST_CONCEPTS],
        kind,
        measures_asked(plain) if kind == "number" else frozenset(),
    )


def concepts_of(text: str) -> Iterator[Concept]:
    """Of a normalised text, in order."""
    start = 0
    for name in known_names(text):
        yield from _plain_concepts(text[start : name.start])
        start = name.end
        word = text[name.start : name.end]
        written = [word, *forms_of(name.key)]
        chinese = _forms(form for form in written if has_unspaced(form))
        english = _forms(form for form in written if not has_unspaced(form))
        yield Concept(word, {"en": english, "zh": chinese + english[:1]}, is_name=True, is_known=True)
    yield from _plain_concepts(text[start:])


def _third_language(text: str, language: str) -> Iterator[Concept]:
    """There is no dictionary for these, so each word is sought as it is written, and by its stem."""
    grammar = stop_words(language) | _ASKING_OTHER
    for at, word in enumerate(_CONTENT_WORD.findall(text)):
        # The lists hold some nouns too, which German writes with a capital.
        if (word if at else word.lower()) not in grammar and (own := _forms([word])):
            stem = tuple(stems(word, language)) if word.isalpha() else ()
            forms = (*own, stem) if stem else own
            yield Concept(" ".join(own[0]), {"en": forms, "zh": own})


def _plain_concepts(text: str) -> Iterator[Concept]:
    for number, part in enumerate(_RUN.split(text)):
        yield from _chinese(part) if number % 2 else _english(part)


def _english(text: str) -> Iterator[Concept]:
    words = terms(text)
    names = set(terms(" ".join(_CAPITALISED.findall(text))))
    for at, stem in enumerate(words):
        phrases = [
            " ".join(words[start : start + size])
            for size in range(LONGEST_PHRASE, 0, -1)
            for start in range(max(0, at - size + 1), min(at, len(words) - size) + 1)
        ]
        chinese = [word for phrase in phrases if not phrase.isdigit() for word in translations_of_key(phrase)]
        english = _with_relatives([(stem,)])
        # The dictionary has "won" only as money, so a family's first word always counts.
        relatives = _RELATIVES.get(stem, ())[: 1 if chinese else None]
        chinese += [word for (other,) in relatives for word in translations_of_key(other)]
        yield Concept(stem, {"en": english, "zh": ((stem,), *_forms(chinese))}, stem in names)


def _chinese(run: str) -> Iterator[Concept]:
    for word in _words(run):
        english = _with_relatives([tuple(meaning.split()) for meaning in translations_of_key(word)])
        own = _forms([word])
        # What the dictionary lacks is a name, or a word of a third language: it is sought as written.
        yield Concept(word, {"en": english or own, "zh": own}, is_name=not english)


def _words(run: str) -> Iterator[str]:
    import rjieba

    words = rjieba.cut(run)
    at = 0
    while at < len(words):
        # The dictionary knows names and set phrases that the segmenter takes apart.
        size = next((n for n in (3, 2) if _is_listed(words[at : at + n])), 1)
        word = "".join(words[at : at + size])
        at += size
        # The dictionary has 大桥 only as someone's name.
        if translations_of_key(word) in ([], [" ".join(pinyin(word))]):
            word = next(
                filter(translations_of_key, (word.lstrip("大小新老古坐"), word.rstrip("了过着"))), word
            )
        if word in _PARTICLES:
            continue
        cuts = range(2, len(word) - 1) if not translations_of_key(word) else ()
        halves = ((word[:cut], word[cut:]) for cut in cuts)
        yield from next((pair for pair in halves if all(map(translations_of_key, pair))), (word,))


def _is_listed(words: list[str]) -> bool:
    joined = "".join(words)
    return _PARTICLES.isdisjoint(words) and bool(translations_of_key(joined))


def _with_relatives(forms: list[Form]) -> tuple[Form, ...]:
    relatives = (other for form in forms if len(form) == 1 for other in _RELATIVES.get(form[0], ()))
    return tuple(dict.fromkeys([*forms, *relatives]))


def _forms(words: Iterable[str]) -> tuple[Form, ...]:
    return tuple(dict.fromkeys(form for word in words if (form := tuple(terms(word)))))
