"""Adverts and filler. Hiding real news is far worse than showing junk, so a doubt means "keep"."""

import re
from typing import Literal

from pipeline.labels.phrases import Phrases
from pipeline.labels.text_sample import TextSample

Junk = Literal["advert", "filler"]

_PAID = (
    r"(?:sponsor(?:ed)?(?: post| content)?|advertisement|advertorial|paid (?:post|content)|partner content"
    r"|广告|推广|赞助|软文)"
)
_LABELLED = re.compile(
    rf"[\[(【（]{_PAID}[\])】）]|^{_PAID}(?: ?[:：|｜丨]| [–—-] )|\| {_PAID}$|^sponsored by |#ad\b|^\[ad\]"
    rf"|^ad:"
)
# Show notes and newsletters carry their sponsor's words after their own.
_SPONSOR_SLOT = re.compile(
    r"(?<=.{20})(?:sponsored by|brought to you by|our sponsors?|本期.{0,12}赞助)", re.DOTALL
)
_DISCLOSED = re.compile(
    r"\W{0,3}(?:this (?:is a (?:sponsored|paid) (?:post|article)|(?:post|article|content) (?:is"
    r"|was) (?:sponsored|paid for) by)|sponsored (?:post|content)(?:[.:\n]| by| from)|advertorial"
    r"|本文[为是](?:商业)?(?:广告|推广|赞助)|以下(?:内容)?[为是]广告)"
)
_OFFER = Phrases(
    r"\d\d?% off|[$£€]\d+ off|save (?:up to |over |big|[$£€]?\d)\d*|(?:promo|coupon|discount) codes?"
    r"|coupons?|on sale|deals|discounts?|lowest price|best price|all-time low|for (?:just|only) [$£€]\d+"
    r"|free (?:shipping|trial|spins)|money-back|limited[- ]time|(?:special|exclusive) offer|half price"
    r"|(?:flash|clearance) sale|(?:welcome|deposit) bonus|is (?:just|only|now) [$£€]\d+|\(reg\.? [$£€]\d+"
    r"|free (?:bonus|gift|e-?book|quote|consultation)|limited (?:seats|spots|stock)|satisfaction guaranteed",
    r"优惠券|优惠码|折扣码|券后|到手价?|包邮|秒杀|特价|特惠|限时|立减|直降|满\d+减|低至|仅需|只要\d|原价"
    r"|[\d一二三五六七八九]折|低价|免费(?:领|试|送)|名额有限|先到先得|大促|好价|福利|运费到付|返现|买.送."
    r"|数量有限|仅剩|[0零]元|送精美|无抵押|当天放款|[零免]加盟费|月入[\d一二三五十过上]+万|[八九]成新",
)
_PITCH = Phrases(
    r"(?:buy|shop|order|call|book|join|enroll|register|act|subscribe|sign up|get)"
    r" (?:it |yours )?(?:now|today)"
    r"|(?:save|reserve) your (?:spot|seat)|(?:request|book) a demo|visit our (?:website|store|shop)"
    r"|contact us (?:on|at|today|now)|prices subject to change"
    r"|use (?:promo |coupon |the )?code|at checkout|add to cart|get yours|grab (?:yours|it|this|one)"
    r"|claim your|start your free|don't miss (?:out|this)|hurry|while (?:stocks|supplies) last"
    r"|(?:offer|sale|deal) ends|click (?:here|the link)|try it (?:free|today|now)"
    r"|you can (?:get|snag|save|score|grab|take home)|earn (?:us )?(?:a|an affiliate) commission",
    r"(?:立即|马上|赶紧|赶快|快来|速来|点此|点击)(?:购买|抢购|下单|领|报名|咨询|订购|注册|抢|入手|链接)"
    r"|扫码(?:领|购|下单|报名|咨询|添加|加)|(?:加|添加)(?:客服|助理|老师)?微信"
    r"|(?:咨询|订购|加盟|招商|抢购)(?:热线|电话)|欢迎(?:来电|咨询|选购|订购|加盟)|购买链接|直达链接|手慢无"
    r"|不要错过|错过再等|下单[即立]|领券|(?:扫描|长按|识别).{0,4}二维码|即可(?:购买|报名|领取)|(?:今天|现在)下单"
    r"|有(?:意者|需要的)|私聊|致电\d+|(?:打开|登录|上).{2,4}(?:app|搜索)|点击.{0,10}下单",
)
# A page of deals urges nothing. It lists prices under such a headline, or says that its links earn money.
_DEALS_HEADLINE = Phrases(r"best [^:]{0,50}deals", r"好价(?![格值钱])|券后价? ?\d|好物推荐")
_SHOPPING_HEADLINE = Phrases(
    r"deals|best [^:]{0,30}(?:sales|gifts)|on sale|(?:\d\d?%|[$£€]\d+) off|where to buy|gift (?:guide|ideas)"
    r"|(?:(?<=\n)|(?<=: ))(?:shop|save)",
    r"好物|清单",
)
_COMMISSION = re.compile(
    r"(?:may|can|we) (?:earn|receive)[^.]{0,50} commission|affiliate links?|(?:含|带).{0,4}返[利佣]链接"
)
_PRICE = re.compile(r"[$£€]\d{1,4}(?:\.\d\d)?(?![\d.,]*\d| ?(?:[mbk]|bn|million|billion|trillion)\b)|\d ?元")
# How to reach the lowest price. A launch or a report on prices uses one or two of these.
_CHECKOUT = Phrases(
    r"clip the (?:on-page )?coupon|at checkout|(?:promo|coupon) code|regularly|add to cart",
    r"领.{0,10}券|券后|实付|到手价|凑单|加购|日常售价|叠加|折合|直达链接|下单|满 ?\d+ ?元? ?[-减]",
)
_REPORTED = Phrases(
    r"said|says|told|according to|reported|announced|police|regulators?|lawsuit|scams?|analysts?",
    r"记者|表示|报道|据悉|据了解|宣布|警方|民警|诈骗|骗子|法院|监管|消费者|涉嫌|通报|日电|同比",
)
_FILLER_HEADLINE = Phrases(
    r"(?:daily|weekly|today's|your) horoscopes?|horoscopes? (?:for|today)"
    r"|(?:wordle|connections|strands|quordle|crossword)[^:]{0,30}[: ] ?(?:hints?|answers?|clues?)"
    r"|(?:lottery|lotto) (?:results|numbers) for|open thread|quote of the day",
    r"(?:星座|生肖|今日|每日|本周|明日).{0,6}运势|[早晚]安(?:心语|语录|问候)|心灵鸡汤|每日一[签句]"
    r"|(?:签到|打卡|水)[贴帖]",
)
# No one of these is enough: a report may quote any of them.
_FILLER_BODY = Phrases(
    r"lorem ipsum|dolor sit amet|this is (?:just )?(?:a test|your first) post|edit or delete it"
    r"|please ignore|placeholder text|nothing (?:new |much )?to (?:report|say|see|share)"
    r"|no (?:new )?(?:updates?|posts?) (?:today|this week)|check back (?:later|soon|tomorrow)|stay tuned"
    r"|coming soon|under construction|(?:was|is) auto(?:matically |-)generated",
    r"测试(?:文章|内容|帖)|请忽略|暂无(?:内容|更新)|没有?什么(?:好|可)[说写]|敬请期待|占位|水一[贴帖篇]"
    r"|凑字数|如题",
)
# Horoscopes, lottery tips and one-ticker notes that a program writes by the hundred.
_GENERATED = Phrases(
    r"lucky (?:numbers?|colou?r)|(?:aries|taurus|gemini|virgo|scorpio) \((?:mar|apr|may|aug|oct)\w*",
    r"算法生成|本文为数据整理|资金流向数据方面|最新单位净值为|资金流向名词解释|股票行情快报|重仓股调仓"
    r"|和值|跨度为|奖号|奇偶比|大小比|[杀胆]码|[独双]胆|幸运(?:色|数字)|[财爱]情?运势?[：:]",
)
_TEST_POST = re.compile(
    r"(?:test(?:ing)?(?: post)?|untitled|hello,? world|asdf|测试(?:文章|一下)?|无标题)[\s\d!.。！]*"
)
_SHORT = 120  # Words.


def junk_of(sample: TextSample) -> Junk | None:
    if _LABELLED.search(sample.headline):
        return "advert"
    if sample.body.strip() in ("", sample.headline):
        return None  # A bare headline gives nothing to judge by.
    if _DISCLOSED.match(sample.body) or any(
        test(sample) and test(_without_sponsors(sample)) for test in (_sells, _lists_deals)
    ):
        return "advert"
    return "filler" if _is_filler(sample) else None


def _sells(sample: TextSample) -> bool:
    """An advert makes an offer and urges the reader to take it; news of a sale quotes someone instead."""
    pitches = _PITCH.in_body(sample) + _PITCH.in_headline(sample)
    if not pitches:
        return False
    in_headline = _OFFER.in_headline(sample)
    offers = _OFFER.in_body(sample) + 2 * in_headline
    # A long piece under a plain headline may just carry a sponsor's line or a subscription plea.
    needed = 3 if in_headline or sample.words < _SHORT else 6
    return offers > 0 and offers + pitches - 2 * _REPORTED.in_body(sample) >= needed


def _lists_deals(sample: TextSample) -> bool:
    prices = len(_PRICE.findall(sample.body))
    return (
        (_SHOPPING_HEADLINE.in_headline(sample) and bool(_COMMISSION.search(sample.body)))
        or (prices >= 3 and _DEALS_HEADLINE.in_headline(sample))
        or (prices >= 2 and _CHECKOUT.in_body(sample) >= 4)
    ) and not _REPORTED.in_body(sample)


def _without_sponsors(sample: TextSample) -> TextSample:
    return sample._replace(body=_SPONSOR_SLOT.split(sample.body, 1)[0])


def _is_filler(sample: TextSample) -> bool:
    if _FILLER_HEADLINE.in_headline(sample):
        return _REPORTED.in_body(sample) < 2
    if sample.words < _SHORT:
        empty = _FILLER_BODY.in_body(sample) + bool(_TEST_POST.fullmatch(sample.headline))
        if empty >= 2 and not _REPORTED.in_body(sample):
            return True
    return _GENERATED.in_body(sample) >= 2
