"""Languages besides English and Chinese come whole through a briefing, and can be searched and asked."""

from typing import NamedTuple

import pytest

from pipeline.text.language import written_language
from pipeline.text.sentences import sentences
from tests.support.stand_ins.sites import Post


class Report(NamedTuple):
    title: str
    sentences: list[str]
    inflected: str  # A form of one of the last sentence's words that the report does not have.
    question: str  # The last sentence answers it.

    @property
    def text(self):
        return ("" if self.title.endswith("館") else " ").join(self.sentences)


REPORTS = {
    "de": Report(
        "Tessau bekommt ein neues Hallenbad",
        [
            "Die Gemeinde Tessau eröffnet am 9. Mai ein Hallenbad für rund 12 Mio. Euro.",
            "Es ersetzt zum 75. Jubiläum des 1. SV Tessau eine Halle aus dem 20. Jahrhundert.",
            "Kinder zahlen für den Eintritt nur zwei Euro.",
        ],
        "Kindern",
        "Wie viel zahlt ein Kind für den Eintritt?",
    ),
    "fr": Report(
        "Valcourt ouvre une nouvelle bibliothèque",
        [
            "M. Perrin et Mme. Aubry ont inauguré samedi la bibliothèque de Valcourt.",
            "Le bâtiment a coûté env. 4 millions d'euros à la commune.",
            "L'architecte a installé les journaux régionaux au premier étage.",
        ],
        "architectes",
        "Où est installé le journal régional ?",
    ),
    "es": Report(
        "Montelar estrena un tranvía eléctrico",
        [
            "La Dra. Ibarra inauguró el lunes un tranvía fabricado en EE. UU. para Montelar.",
            "La línea sale de la Avda. Mayor y costó 30 mill. de euros.",
            "Los estudiantes viajarán gratis durante el primer año.",
        ],
        "viajar",
        "¿Quiénes viajan gratis?",
    ),
    "ru": Report(
        "В Заречье открылась новая больница",
        [
            "В г. Заречье на ул. Садовой открылась больница на 2 тыс. мест.",
            "Главным врачом стал А. П. Лесков, работающий в городе с 2011 г. хирургом.",
            "Первых пациентов примут в понедельник.",
        ],
        "пациентами",
        "Когда примут первого пациента?",
    ),
    "ja": Report(
        "青葉町に新しい水族館",
        [
            "青葉町は9日、港の近くに新しい水族館を開いた。",
            "町長は「長年の夢だった。多くの人に来てほしい。」と話した。",
            "子どもの入場料は500円になる。",
        ],
        "入場料",
        "子どもの入場料はいくらですか？",
    ),
}


@pytest.mark.parametrize("language", REPORTS)
def test_sentences_stay_whole(language):
    report = REPORTS[language]
    assert written_language(report.text) == language
    assert sentences(report.text) == report.sentences


def test_a_german_sentence_may_end_in_a_number():
    said = [
        "Die Zahl der Verletzten stieg auf 14.",
        "Die Polizei sperrte die Straße bis 2029.",
        "Anwohner klagen.",
    ]
    assert sentences(" ".join(said)) == said


@pytest.mark.parametrize("language", REPORTS)
def test_a_report_is_briefed_and_found(language, daybrief, web):
    report = REPORTS[language]
    daybrief("add", web.feed("Local", [Post(report.title, report.text)]))
    daybrief("fetch")
    [story] = daybrief.json("brief")["stories"]
    assert sentences(story["summary"])[0] == report.sentences[0]
    assert set(sentences(story["summary"])) <= set(report.sentences)
    assert report.sentences[-1] in daybrief("search", report.inflected, "--json")


@pytest.mark.parametrize("language", REPORTS)
def test_a_question_is_answered(language, daybrief, web):
    daybrief("add", web.feed("World", [Post(report.title, report.text) for report in REPORTS.values()]))
    daybrief("fetch")
    report = REPORTS[language]
    assert report.sentences[-1] in daybrief.json("ask", report.question)["text"]
