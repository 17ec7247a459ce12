"""How surely articles are about a subject that is given in a few words, in either language."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pipeline.briefing.preferences.interests import Interest
from pipeline.models.embedder import Embedder, unit
from pipeline.models.encoder import Vectors
from pipeline.text.terms import has_unspaced

# A bare word's vector is nearest to whatever is short. So a subject is put in a sentence, and what that
# sentence has in common with the same one on other subjects is taken away.
_SENTENCE = {"en": "The latest news on {}: a report", "zh": "{}领域的最新消息和报道"}
_SECTIONS = {
    "en": "politics war crime business economy finance technology science health weather education sport "
    "films travel food family",
    "zh": "政治 战争 犯罪 商业 经济 金融 科技 科学 健康 天气 教育 体育 影视 旅游 美食 家庭",
}
# The two ends of each measure, in cosine: from no match to a sure one.
_ABOVE_USUAL = (0.06, 0.22)
_ABOVE_SECTIONS = (-0.1, 0.0)
_HIGHEST_USUAL = 0.08  # Beyond this, most of the chat's articles really are on the subject.
_OVERLAPPING = 0.5  # The cosine of two subjects of which one narrows the other.
_FEW = 5  # Articles assumed beyond the background.


def match(
    embedder: Embedder, interests: Sequence[Interest], background: Vectors, articles: Vectors
) -> Vectors:
    """From 0 to 1, with a row for each article and a column for each interest.

    An article must be nearer to the subject than the chat's usual one is. For an unwanted subject, it must
    also be about as near as to any section of a newspaper, or all of finance would go with funding rounds.
    """
    directions = np.array([_direction(embedder, interest.subject) for interest in interests])
    wanted = np.array([interest.is_wanted for interest in interests])
    # In "AI, but no AI funding", only what tells the second from the first counts against a story.
    for direction in directions[wanted]:
        shared = directions[~wanted] @ direction
        shared[shared < _OVERLAPPING] = 0
        directions[~wanted] = unit(directions[~wanted] - shared[:, None] * direction)
    assumed = np.full((_FEW, len(interests)), _HIGHEST_USUAL / 4)
    usual = np.minimum(np.median(np.vstack([background @ directions.T, assumed]), axis=0), _HIGHEST_USUAL)
    sections = [_sections(embedder, _language(interest.subject)) for interest in interests]
    nearest = np.array([(articles @ unit(each - each.mean(axis=0)).T).max(axis=1) for each in sections]).T
    cosines = articles @ directions.T
    above_usual = np.interp(cosines - usual, _ABOVE_USUAL, (0, 1))
    above_sections = np.where(wanted, 1, np.interp(cosines - nearest, _ABOVE_SECTIONS, (0, 1)))
    sureness: Vectors = np.minimum(above_usual, above_sections).astype(np.float32)
    return sureness


def _language(subject: str) -> str:
    return "zh" if has_unspaced(subject) else "en"


@lru_cache(maxsize=1000)
def _direction(embedder: Embedder, subject: str) -> Vectors:
    language = _language(subject)
    vector = embedder.embed([_SENTENCE[language].format(subject)])[0]
    return unit(vector - _sections(embedder, language).mean(axis=0))


@lru_cache(maxsize=4)
def _sections(embedder: Embedder, language: str) -> Vectors:
    return embedder.embed([_SENTENCE[language].format(name) for name in _SECTIONS[language].split()])
