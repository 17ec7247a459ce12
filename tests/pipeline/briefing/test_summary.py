from hypothesis import given
from hypothesis import strategies as st

from pipeline.briefing.summary.extractive import key_sentences, summarise
from pipeline.briefing.summary.source_text import SourceText

EVENT = "A fire destroyed a battery factory in Leeds on Tuesday, injuring 12 workers."
FACTS = [
    "Firefighters needed nine hours to bring the factory blaze under control.",
    "Voltix, which owns the Leeds site, put the damage at 40 million pounds.",
    "Investigators suspect a faulty charging rack in the battery store.",
    "Two nearby schools will stay shut until Friday because of the smoke.",
]
CLUTTER = [
    "By Jane Smith and Tom Reed.",
    "The Leeds battery factory fire on Tuesday (Getty Images).",
    "Sign up for our morning newsletter to follow the Leeds battery factory fire.",
    "Read more: the Leeds factory fire in pictures.",
    "Contact Jane Smith at jane@example.com about the fire.",
]
FIRE = SourceText(1, "Fire destroys Leeds battery factory", "\n\n".join([EVENT, *FACTS]))
FIRE_ZH = SourceText(
    2,
    "利兹电池厂发生火灾",
    "新华社伦敦3月4日电（记者李明）英国利兹一家电池厂4日发生火灾，造成12名工人受伤。"
    "图为利兹电池厂火灾现场。消防员用了九个小时才控制住火势。厂方估计损失达4000万英镑。"
    "调查人员怀疑仓库内的充电架出现故障。欢迎关注我们的公众号，了解利兹电池厂火灾进展。",
)


def said(articles, language="en"):
    return [excerpt.text for excerpt in summarise(articles, language)]


def with_text(*paragraphs):
    return FIRE._replace(text="\n\n".join(paragraphs))


def test_the_event_comes_first_and_clutter_never():
    summary = said([with_text(*CLUTTER[:2], f"LEEDS (AP) — {EVENT}", *CLUTTER[2:], *FACTS)])
    assert summary[0] == EVENT
    assert len(summary) >= 3
    assert set(summary[1:]) <= set(FACTS)


def test_chinese_clutter_is_left_out():
    summary = said([FIRE_ZH], "zh")
    assert summary[0] == "英国利兹一家电池厂4日发生火灾，造成12名工人受伤。"
    assert len(summary) >= 3
    assert not any("图为" in sentence or "公众号" in sentence for sentence in summary)


def test_a_teasing_opening_gives_way_to_the_event():
    assert said([with_text("Smell that?", "It was a quiet morning.", EVENT, *FACTS)])[0] == EVENT


def test_a_pronoun_appears_only_after_the_sentence_that_explains_it():
    who = "Mark Dole has lived across the road for many years."
    dangling = "He said the battery factory fire in Leeds had destroyed the jobs of 300 workers."
    summary = said([with_text(EVENT, *FACTS, who, dangling)])
    assert dangling not in summary or summary[summary.index(dangling) - 1] == who


def test_a_fact_is_not_told_twice():
    again = "Twelve workers were injured on Tuesday when fire destroyed the Leeds battery factory."
    other = SourceText(2, "Leeds blaze", f"{again} {FACTS[3]}")
    summary = said([with_text(EVENT, again, FACTS[0]), other])
    assert summary == [EVENT, FACTS[0], FACTS[3]]


def test_a_look_alike_event_lends_no_sentence():
    other = "Fire destroyed a Quillon factory in Dover, and 30 factory workers fled the battery blaze."
    deaths = "Four people died when the roof of the battery store fell in."
    lead = with_text(EVENT, "Traffic was slow.", "Parking was free.")
    assert deaths not in said([lead, SourceText(2, "Dover factory fire", f"{other} {deaths}")])
    last_week = EVENT.replace("Tuesday", "Friday").replace("12", "30")
    assert deaths not in said([lead, SourceText(2, "Leeds factory fire", f"{last_week} {deaths}")])
    assert deaths in said([lead, SourceText(2, "Leeds factory fire", f"{EVENT} {deaths}")])


def test_a_notice_from_the_same_template_lends_no_sentence():
    def notice(number, firm, *more):
        lines = ["今日盘中创上市以来股价新低", "未回应", "已停牌", *more]
        return SourceText(number, "股价创新低", "".join(f"{firm}{line}。" for line in lines))

    probe = "股价创新低后，控股股东于7月21日宣布增持2亿元股份"
    assert probe not in "".join(said([notice(1, "澜川"), notice(2, "云江", probe)], "zh"))
    assert probe in "".join(said([notice(1, "澜川"), notice(2, "澜川", probe)], "zh"))


def test_chinese_captions_and_credits_are_left_out_and_a_quote_keeps_its_speaker():
    facts = [
        "3月4日，利兹一家电池厂发生火灾。",
        "“仓库已经全部烧毁。”厂长王建国说。",
        "消防员用了九个小时才控制住火势。",
    ]
    text = f"□ 记者 李明{facts[0]}浓烟从利兹电池厂升起。新华社 图{facts[1]}{facts[2]}"
    assert said([FIRE_ZH._replace(text=text)], "zh") == facts


def test_a_key_fact_is_found_at_the_end():
    asides = [f"Local {thing} was much as usual." for thing in ("traffic", "weather", "trade", "parking")]
    last = "Voltix will not rebuild the battery factory, and its 300 Leeds workers will lose their jobs."
    assert last in said([with_text(EVENT, *asides, last)])


def test_the_chats_language_is_preferred_and_never_mixed():
    for language, article_id in (("zh", 2), ("en", 1)):
        assert {excerpt.article_id for excerpt in summarise([FIRE, FIRE_ZH], language)} == {article_id}
    assert said([FIRE], "zh")[0] == EVENT


def test_a_bare_headline_is_not_summarised():
    bare = SourceText(3, "利兹发生火灾", "")
    assert said([bare], "zh") == []
    assert said([bare, FIRE], "zh")[0] == EVENT


def test_a_cut_off_teaser_is_never_shown():
    teaser = SourceText(3, "Leeds fire", "Crews were called to a factory in Leeds after…")
    assert said([teaser]) == []
    assert said([teaser, FIRE])[0] == EVENT
    assert said([with_text(f"{EVENT} Crews were called at…")]) == [EVENT]


def test_a_tutorial_gives_its_point_and_not_its_preamble():
    preamble = [
        "Hello everyone, and welcome back to the blog!",
        "The rain kept me indoors all weekend with too much coffee.",
        "In this post we will look at slow Postgres queries.",
    ]
    point = "The fix for slow Postgres queries is a partial index on the rows that you really read."
    steps = [
        "Run EXPLAIN ANALYZE to see which queries scan a whole table.",
        "Create the index concurrently so that writes are not blocked.",
        "A partial index stays small because it skips archived rows.",
    ]
    article = SourceText(
        1, "How to speed up slow Postgres queries", " ".join([*preamble, point, *steps]), "tutorial"
    )
    summary = said([article])
    assert summary[0] == point
    assert not set(summary) & set(preamble)


def test_key_sentences_are_a_fifth_taken_from_anywhere():
    asides = [f"The x{n}a was by the y{n}b of the z{n}c." for n in range(45)]
    kept = key_sentences(with_text(EVENT, *asides, *FACTS))
    assert len(kept) == 10
    assert [e.start for e in kept] == sorted(e.start for e in kept)
    assert {EVENT, FACTS[1]} <= {e.text for e in kept}


PIECES = [EVENT, *FACTS, *CLUTTER, "He denied it.", "“No”", "…", "火势已被控制。", "他说没事。", "\n\n", "?"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join), max_size=4))
def test_a_summary_is_verbatim_short_and_free_of_repeats(texts):
    summary = summarise([SourceText(n, "Fire", text) for n, text in enumerate(texts)], "en")
    assert len(summary) <= 5
    assert len({e.text for e in summary}) == len(summary)
    assert all(texts[e.article_id][e.start : e.end] == e.text for e in summary)
