"""Judges whether text taken from a page is the article."""

import re

from pipeline.extract.plain_text import length

SHORTEST = 300
MOST_LINKS = 0.3
# Wording weighs only in a text this short: a real article may well be about cookies or paywalls.
_NOTICE_LENGTH = 1500
_LONGEST_MENU = 20_000  # More scraps than this, with few links among them, are a table or a list.

_WALL = re.compile(
    r"(?:subscribe|sign in|log ?in|sign up|register|account)(?: \w+){0,4} to (?:keep reading|read|unlock)"
    r"|(?:subscribe|sign in|log ?in) to continue|to (?:continue|keep) reading"
    r"|already (?:a subscriber|a member|have an account)\?"
    r"|(?:subscriber|member)s?[ -]only (?:content|article)"
    r"|this (?:article|story|content|post) is [\w ]{0,25}(?:for|to) (?:\w+ )?(?:subscriber|member)"
    r"|you(?:'ve|’ve| have) (?:reached|used)[\w ]{0,30}(?:limit|articles)"
    r"|(?:登录|登錄|登入|订阅|訂閱|付费|付費|购买|会员)(?:[后後](?:即可|可|才能)?|即可|以|才能)"
    r"(?:继续|繼續)?(?:阅读|閱讀|查看|解锁)|(?:登录|订阅|付费)(?:阅读|查看|解锁)(?:全文|全部|剩余)"
    r"|(?:会员|會員|订户)专[享属](?:内容|文章)|本文为付费"
)
_NOTICE = re.compile(
    r"(?:we|this (?:web)?site)(?: and our partners)? uses? cookies|accept (?:all )?cookies"
    r"|cookie (?:settings|preferences)|enable (?:javascript|js|cookies)|javascript is (?:disabled|required)"
    r"|checking your browser|disable your ad ?blocker"
    r"|(?:verify|confirm)(?:ing)? (?:that )?you are (?:a )?human"
    r"|unusual traffic from your|^access denied|^(?:404\W*)?page not found|skip to (?:main )?content"
    r"|(?:我们|本网站|本站)使用\s?cookie|请(?:启用|开启)\s?javascript|请完成(?:安全)?验证|当前环境异常"
    r"|页面不存在|内容已被(?:发布者)?删除"
)
_SENTENCE_END = re.compile(r"[.!?。！？；，]|, ")


def suspicion(text: str, link_share: float = 0.0, is_walled: bool = False) -> str | None:
    """Why the text may not be the article: "boilerplate", "links" or "short". None if it looks right."""
    size = length(text)
    if size < _NOTICE_LENGTH and (is_walled or _is_notice(text, size)):
        return "boilerplate"
    if link_share > MOST_LINKS:
        return "links"
    if size < SHORTEST:
        return "short"
    return "boilerplate" if size < _LONGEST_MENU and _is_menu(text) else None


def has_wall(text: str) -> bool:
    """Whether the text asks the reader to pay or sign in for the rest."""
    return bool(_WALL.search(text.lower()))


def _is_notice(text: str, size: int) -> bool:
    """A wall follows the text it cuts, so wording further up is the article's own."""
    paragraphs = text.lower().split("\n\n")
    notices = sum(length(part) for part in paragraphs if _NOTICE.search(part))
    return has_wall(text[-SHORTEST:]) or notices * 3 > size


def _is_menu(text: str) -> bool:
    """Many scraps and hardly a sentence."""
    parts = text.split("\n\n")
    scraps = sum(len(part) for part in parts if length(part) < 30 and not _SENTENCE_END.search(part))
    return scraps > 0.7 * sum(map(len, parts))
