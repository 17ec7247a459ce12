import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.labels.classify import classify

REPORT = (
    "Nvidia said on Tuesday that sales of its Blackwell chips had doubled. Jensen Huang told analysts that "
    "demand for the chips was strong, according to a transcript. Nvidia shares rose."
)
ADVERTS = [
    ("[Sponsor] A calmer inbox", "Email should not be a chore."),
    ("Get 60% off SafeVPN", "Limited time only! Use code SAVE60 at checkout. Buy now."),
    ("Meet your new desk", "This post is sponsored by Deskly. Standing is good for you."),
    ("限时特惠，耳机到手价99元", "全场包邮，扫码领取优惠券，立即购买，手慢无！"),
    ("限時特惠，耳機到手價99元", "全場包郵，掃碼領取優惠券，立即購買！"),
    (
        "Meet the Breeze X2",
        "The last air purifier you will need. Order yours today, with free shipping and 20% off.",
    ),
    ("这款面膜用过的都说好", "补水保湿，七天见效。今天下单买二送一，长按识别二维码即可购买。"),
    ("出显卡一张", "自用显卡，九成新，1500元包邮，有意者私聊。"),
    ("The best kettle deals this weekend", "The Brewmate is $39, the Hob is $24.99 and the Tall One is $55."),
    ("山泉挂耳咖啡 30 包", "日常售价 59 元，领 20 元券，叠加满 99-10 活动，实付 35 元，折合每包一元出头。"),
]
FILLER = [
    ("Test post", "This is a test. Please ignore."),
    ("Your daily horoscope for 4 March", "Aries will have a busy day."),
    ("今日星座运势", "白羊座今天心情不错，幸运色是蓝色。"),
    ("测试", "测试内容，请忽略。"),
]


@pytest.mark.parametrize(("title", "text"), ADVERTS)
def test_adverts(title, text):
    assert classify(title, text).junk == "advert"


@pytest.mark.parametrize(("title", "text"), FILLER)
def test_filler(title, text):
    assert classify(title, text).junk == "filler"


@pytest.mark.parametrize(
    ("title", "text"),
    [
        (
            "Regulator fines shop over fake 50% off sale",
            'Its "buy now" banners misled people, the regulator said.',
        ),
        ("Sponsor drops club after scandal", "The shirt deal ends in May."),
        ("Managed Active Directory (AD) is in beta", "The service runs real domain controllers."),
        ("Nvidia sales double", f"{REPORT}\n\nSubscribe now for 50% off. Limited time offer."),
        (
            "Episode 12",
            "We talk about old keyboards. Sponsored by Bed: use code POD, $50 off, free shipping, buy now.",
        ),
        ("Daily market note, 4 March", "The index closed at 5,210, up 0.4%. Oil fell to $71."),
        ("Nix 1.7 released", "See the release notes."),
        ("警方提醒：限时优惠券是骗局", "记者获悉，骗子诱导消费者扫码领取优惠券并立即购买，警方已立案。"),
        ("Bus shares are 30% off their peak", "They closed at $41, down from $59 in May and $48 in June."),
        ("The best deals of the transfer window", "Rovers paid £40m, United £12.5m and Town £8 million."),
        ("Black Friday deals were no cheaper", "A $30 toy cost $28 in May and $29 in June, analysts said."),
        ("Budget takes £150 off energy bills", "The monthly bill falls from £146 to £134, and then to £130."),
        ("Shop workers walk out", "They earn $12 an hour, want $15, and were offered $13."),
        ("The new phone, tested", "We may earn a commission. It costs $499, $599 or $699, and is quick."),
        ("各地做好价格监测", "白菜每斤2元，萝卜每斤3元，鸡蛋每斤6元。"),
        ("星河发布新手机，到手价 1999 元起", "三个版本分别为 1999 元、2299 元和 2599 元，今天可以下单。"),
        ("广告业收入下滑", "今年广告市场整体收缩。"),
    ],
)
def test_real_posts_that_resemble_junk_are_kept(title, text):
    assert classify(title, text).junk is None


@pytest.mark.parametrize(
    ("title", "junk"),
    [
        ("The best kettle deals this weekend", "advert"),
        ("30 gifts for the gardener in your life", "advert"),
        ("This Bosch drill is $45 off at Amazon", "advert"),
        ("限時特惠，耳機到手價99元", "advert"),
        ("Connections hints and answers for 9 October", "filler"),
        ("Rovers vs Town: how to watch and live stream the final", "filler"),
        ("今日星座运势", "filler"),
        ("Carmaker cuts prices as sales fall", None),
        ("Amazon agrees $4bn deal for grocery chain", None),
        ("金饰价格每克涨到900元", None),
        ("OpenAI芯片核心叛逃Anthropic！", None),
    ],
)
def test_a_bare_headline_is_judged(title, junk):
    assert classify(title, "").junk == classify(title, title).junk == junk


@pytest.mark.parametrize(
    ("kind", "title", "text"),
    [
        ("news", "Nvidia sales double", REPORT),
        ("news", "How to read Nvidia's results", REPORT),
        ("news", "Poll: most voters back the bill", ""),
        ("news", "女孩跑进加油站求助", "记者获悉，警方已介入。"),
        ("tutorial", "How to profile Python", "Run the profiler first."),
        ("tutorial", "Docker入门教程", "首先安装Docker。"),
        (
            "tutorial",
            "Faster builds",
            "First, install the tool. You can call build() in your config file.\n$ make\n" * 12,
        ),
        ("opinion", "Opinion: the chip boom will end", REPORT),
        (
            "opinion",
            "On meetings",
            "I think my calendar is a mess, and I don't believe we should accept it. " * 10,
        ),
        ("opinion", "时评：别让补贴变味", ""),
        ("discussion", "Ask HN: Which editor do you use?", ""),
        ("discussion", "请教：大家都用什么键盘", ""),
        ("repost", "Chip sales", "Jane Lee, reporting for The Post:\n\nChip sales doubled."),
        ("repost", "【转载】芯片简史", "芯片的历史很长。"),
    ],
)
def test_kind(kind, title, text):
    assert classify(title, text).kind == kind


@pytest.mark.parametrize(
    ("title", "roundup"),
    [
        ("5 things to know for March 31: Ukraine, gas prices", True),
        ("科技早报｜苹果发布新机", True),
        ("苹果发布新机；小米汽车交付；字节回应传闻", True),
        ("5 things to know about the new tax", False),
        ("Bayer loses Roundup appeal", False),
        ("Police round up suspects", False),
        ("White House ends its daily briefing", False),
        ("Nvidia sales double", False),
    ],
)
def test_roundup(title, roundup):
    assert classify(title, "").roundup is roundup


def test_keywords_name_the_subject():
    keywords = classify("Nvidia chip sales double", REPORT).keywords
    assert keywords[0] == "Nvidia"
    assert not {"said", "Tuesday", "that"} & set(keywords)
    assert (
        "芯片" in classify("华为发布新款芯片", "新华社深圳3月4日电（记者李明）华为4日发布芯片。").keywords[:2]
    )


def test_quality_orders_substance_bait_and_junk():
    articles = [
        ("Sales double", REPORT * 12),
        ("Sales double", REPORT),
        ("You won't believe this!!", REPORT),
        ADVERTS[1],
    ]
    scores = [classify(*article).quality for article in articles]
    assert scores == sorted(set(scores), reverse=True)


@given(st.text(max_size=40), st.text(max_size=200) | st.text("好的，。 a\n\0", max_size=200))
def test_any_text_gets_labels(title, text):
    labels = classify(title, text)
    assert 0 <= labels.quality <= 1
    assert len(set(labels.keywords)) == len(labels.keywords) <= 6
