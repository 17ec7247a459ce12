"""Each scope of a question, on the demo's articles."""

import pytest

from config.samples import QUESTIONS
from config.strings import say
from tests.support.reader import buttons


def briefing(reader):
    return reader("/brief --dry-run --limit 20")


def block_on(message, words):
    return next(block for block in message.blocks if block.subject and words in block.text())


def reply(reader, text, **fields):
    return reader(text, reply_to=reader.last_id, **fields)


def first_quote(message):
    assert message.data["found"], message.text()
    return message.data["citations"][0]["quote"]


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        (QUESTIONS["en"], "412 million"),
        (QUESTIONS["zh"], "42公里"),
        ("青嵐地鐵四號線總投資多少？", "286亿"),
        ("Who is the governor of the Bank of Tessaly?", "Odile Marchbank"),
        ("What is the range of the Tern S2 battery?", "520 kilometres"),
        ("Who won the Yunting marathon?", "叶星澜"),
    ],
)
def test_the_archive_answers_with_a_link_to_the_passage(reader, question, fact):
    message = reader(f"/ask {question}")
    assert fact in first_quote(message)
    texts = {article["url"]: f"{article['title']}\n{article['text']}" for article in reader("/articles").data}
    links = [span for line in message.blocks[-1].lines for span in line if span.url]
    for number, (citation, link) in enumerate(zip(message.data["citations"], links, strict=True), 1):
        page, _, fragment = citation["url"].partition("#")
        assert citation["quote"] in texts[page]
        assert fragment.startswith(":~:text=")
        assert link.url == citation["url"]
        assert link.text.startswith(f"[{number}] {citation['outlet']}, ")


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("How much did the Skerrow Sound bridge cost?", "The bridge cost 412 million"),
        ("How deep does the new squid live?", "3,100 metres"),
        ("青岚地铁四号线有多长？", "42公里"),
        ("青岚地铁四号线票价多少？", "8元"),
    ],
)
def test_a_figure_in_the_unit_asked_is_the_whole_answer(reader, question, fact):
    message = reader(f"/ask {question}")
    assert fact in first_quote(message)
    assert len(message.data["citations"]) == 1
    assert say("en", "questions.reports_differ") not in message.text()


@pytest.mark.parametrize(
    "question",
    [
        "Who won the football world cup?",
        "火星上有水吗？",
        "???",
        "What did Nvidia announce?",
        "How wide is the Skerrow Sound bridge?",
        "古船有多重？",
    ],
)
def test_what_no_article_says_is_declined(reader, question):
    message = reader(f"/ask {question}")
    assert (message.data["found"], message.data["citations"]) == (False, [])
    assert say("en", "questions.not_found") in message.text()


def test_words_that_ask_nothing_get_no_answer(reader):
    message = reader("/ask the of and")
    assert (message.data["found"], message.data["citations"]) == (False, [])


def test_being_on_the_topic_is_not_an_answer_and_the_nearest_story_is_offered(reader):
    message = reader("/ask What is the average salary of a nurse in Tessaly?")
    assert not message.data["found"]
    assert "Nurses call off strike" in reader.press(message, "Nurses").text()


def test_reprints_count_once(reader):
    citations = reader("/ask Who was the leader of the squid expedition?").data["citations"]
    assert "Nerys Okonde" in citations[0]["quote"]
    assert len({citation["outlet"] for citation in citations}) == 1


def test_more_on_a_number_says_what_the_briefing_did_not(reader):
    shown = block_on(briefing(reader), "Skerrow")
    for text in (f"more on {shown.subject.number}", f"第{shown.subject.number}条详细说说"):
        citations = reader(text).data["citations"]
        assert citations
        assert all("Skerrow" in citation["title"] for citation in citations)
        assert not any(citation["quote"] in shown.text() for citation in citations)


@pytest.mark.parametrize(
    ("question", "fact"),
    [("What is the range of the Tern S2?", "520"), ("青岚第一条全自动驾驶的地铁线总投资多少？", "286亿")],
)
def test_a_number_inside_a_question_names_no_story(reader, question, fact):
    briefing(reader)
    message = reader(question)
    assert fact in message.data["text"]
    assert say("en", "questions.beyond_story") not in message.text()


@pytest.mark.parametrize(
    "text", ["what about the second one?", "more on the second story", "第二个新闻讲了什么"]
)
def test_a_story_may_be_named_by_its_place(reader, text):
    [second] = [b.subject for b in briefing(reader).blocks if b.subject and b.subject.number == 2]
    assert {c["story"] for c in reply(reader, text).data["citations"]} == {f"s{second.story_id}"}


@pytest.mark.parametrize(
    "text", ["summarize the news", "what happened in the past two days?", "最近两天的新闻"]
)
def test_asking_for_the_news_does_not_go_on_from_the_last_answer(reader, text):
    reader(f"/ask {QUESTIONS['en']}")
    assert len({citation["story"] for citation in reader(text).data["citations"]}) > 2


def test_who_someone_is_is_told_by_what_is_said_of_them(reader):
    assert "叶星澜" in first_quote(reader("/ask 叶星澜是谁"))
    assert not reader("/ask 市长是谁").data["found"]


def test_a_remark_on_a_quote_leads_to_its_article(reader):
    quote = "The bridge cost 412 million crowns"
    assert quote in first_quote(reader("source?", quote=quote))
    assert "Skerrow" in reader("is that a lot?", quote=quote).text()


def test_a_number_that_the_briefing_lacks_is_refused(reader):
    briefing(reader)
    assert "99" in reader.refused("more on 99")


def test_a_reply_finds_its_story_from_the_question(reader):
    briefing(reader)
    assert "conveyor belt" in reply(reader, "Where did the Dunmarrow blaze begin?").data["text"]


def test_a_reply_is_unclear_only_if_several_stories_fit(reader):
    which = say("en", "questions.which_story")
    briefing(reader)
    assert which in reply(reader, "how many people?").text()
    briefing(reader)
    assert which not in reply(reader, "how heavy is the squid?").text()


def test_an_unclear_reply_gets_buttons_that_keep_the_question(reader):
    briefing(reader)
    choice = reply(reader, "when?")
    [button] = [button for button in buttons(choice) if "Nurses" in button.label]
    answer = reply(reader, f"/{button.command}", pressed=True)
    assert "Friday" in answer.data["text"]


def test_a_follow_up_keeps_its_subject(reader):
    reader("/ask Who is the governor of the Bank of Tessaly?")
    assert "2.1%" in first_quote(reply(reader, "And what is inflation?"))
    reader("/ask What is the toll on the Skerrow bridge?")
    assert "soft rock" in first_quote(reader("why was it over budget?"))


def test_a_bare_why_finds_the_reason(reader):
    briefing(reader)
    answer = reply(reader, "why?", quote="The 2.4-kilometre bridge came in 27 million crowns over its budget")
    assert "because of soft rock" in first_quote(answer)


def test_a_bare_why_takes_no_reason_for_something_else(reader):
    reader("/ask 青岚地铁四号线有多长？")
    assert "8元" in first_quote(reply(reader, "那票价呢？"))
    assert not reply(reader, "为什么？").data["found"]


def test_a_bare_when_finds_a_date_of_the_story(reader):
    reader("/ask Who leads the nurses' union?")
    assert "Friday" in first_quote(reply(reader, "when?"))


def test_figures_of_different_things_do_not_differ(reader):
    assert say("en", "questions.reports_differ") not in reader("/ask Tessaly的通胀率是多少？").text()


def test_who_is_he_shows_the_quoted_name_in_its_place(reader):
    assert "fire chief Tobias Wrenfield" in first_quote(reader("who is he?", quote="Tobias Wrenfield"))


def test_how_an_outlet_covered_a_topic_is_an_overview_of_that_outlet(reader):
    for question, outlet in (
        ("云汀观察怎么报道台风的？", "云汀观察"),
        ("How did the Tessaly Ledger cover the bridge?", "The Tessaly Ledger"),
    ):
        assert {citation["outlet"] for citation in reader(f"/ask {question}").data["citations"]} == {outlet}


def test_a_story_that_lacks_the_answer_widens_and_says_so(reader):
    story = block_on(briefing(reader), "Skerrow").subject.number
    message = reader(f"/ask Who is the governor of the Bank of Tessaly? --story {story}")
    assert "Marchbank" in first_quote(message)
    assert say("en", "questions.beyond_story") in message.text()


def test_a_vague_question_does_not_widen_to_another_event(reader):
    story = block_on(briefing(reader), "Nurses").subject.number
    assert not reader(f"/ask Was it arson? --story {story}").data["found"]


@pytest.mark.parametrize(
    "text",
    [
        "> SIXTY firefighters kept it\n> from reaching a fuel-depot\nwhat does this mean?",
        "“Sixty firefighters kept it from reaching a fuel depot” 什么意思？",
        "Dunmarrow fire chief Tobias Wrenfield said the blaze began in an overheated conveyor belt. Sixty "
        "firefighters kept it from reaching a fuel depot next door.",
        "blaze began in an overheated conveyor belt. Sixty firefighters kept it from reaching a fuel depot",
    ],
)
def test_text_pasted_from_an_article_is_shown_among_its_neighbours(reader, text):
    quote = first_quote(reader(text))
    assert "overheated conveyor belt" in quote
    assert "Harrowgate Milling" in quote


def test_a_quote_may_span_two_stories(reader):
    one, two = [block for block in briefing(reader).blocks if block.subject][:2]
    quote = f"{one.text()[-400:]}\n\n{two.title[-1].text}\n{two.lines[0][0].text}"
    stories = {c["story"] for c in reply(reader, "explain", quote=quote).data["citations"]}
    assert {f"s{one.subject.story_id}", f"s{two.subject.story_id}"} <= stories


def test_a_quote_from_nowhere_is_said_to_be_so(reader):
    message = reader("/ask what does this mean?", quote="Purple elephants negotiated a treaty with the moon")
    assert not message.data["found"]
    assert say("en", "questions.quote_unknown") in message.text()


def test_an_overview_gives_a_sentence_for_each_story(reader):
    message = reader("/ask What has been said about warehouse fires lately?")
    assert sorted(c["title"].split()[-1] for c in message.data["citations"]) == ["Dunmarrow", "Vale"]


def test_another_chat_learns_nothing(reader):
    stranger = reader.elsewhere()
    for text in (
        QUESTIONS["en"],
        "what's new?",
        "> The bridge cost 412 million crowns\nexplain",
        "/search bridge",
    ):
        message = stranger(text)
        assert "Skerrow" not in f"{message.text()} {message.data}"


def test_a_question_may_share_no_word_with_its_answer(reader):
    story = block_on(briefing(reader), "Calder Vale").subject.number
    answer = reader(f"/ask Was anyone injured? --story {story}").data
    assert "taken to hospital" in (answer["citations"] or answer["closest"])[0]["quote"]


@pytest.mark.parametrize(
    ("fact", "typings"),
    [
        ("周三", ["台风什么时候登陆？", "台风什么时候登陆", "台风 什么时候 登陆 ?!", "颱風什麼時候登陸。"]),
        ("412 million", ["大桥花了多少钱", "大桥花了多少钱？"]),
        (
            "412 million",
            [
                "How much did the Skerrow Sound bridge cost?",
                "how much  did the skerrow sound bridge cost",
                "HOW MUCH DID THE SKERROW SOUND BRIDGE COST???",
                "Ｈｏｗ　Ｍｕｃｈ Did The Skerrow Sound Bridge Cost？",
                "How much did the Skerrow Sound brige cost?",
                "How mcuh did the Skerow Sound bridge cost?",
            ],
        ),
    ],
)
def test_how_a_question_is_typed_does_not_change_its_answer(reader, fact, typings):
    messages = [reader(f"/ask {question}") for question in typings]
    assert fact in first_quote(messages[0])
    assert len({message.data["text"] for message in messages}) == 1


@pytest.mark.parametrize(
    "question",
    [
        "What is the mouse price on Skerrow?",
        "Who is Mira Moss?",
        "油价涨了多少",
        "地铁是谁设计的",
    ],
)
def test_a_question_on_something_else_is_not_bent_to_fit(demo_room, reader, question):
    assert not reader(f"/ask {question}").data["found"]
