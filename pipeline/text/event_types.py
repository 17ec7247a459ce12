"""Types of event, such as an arrest or a vote, under one name in any wording or language."""

import re

from pipeline.text.terms import simplified

_EVENT_TYPES = {
    "arrest": r"arrest(?:s|ed)?|detain(?:s|ed)|captured|in(?:to)? custody|[被逮抓]捕|抓获|拘留|刑拘|落网",
    "charge": r"charged|charges (?:filed|against)|indict(?:s|ed|ments?)|被控|公诉|控罪",
    "suit": r"sue[sd]|lawsuits?|起诉|诉讼",
    "plea": r"plead(?:s|ed)|pled|admit(?:s|ted)|confess(?:es|ed)|认罪|承认",
    "conviction": r"convict(?:s|ed)|found guilty|有罪|定罪|罪名成立",
    "acquittal": r"acquit(?:s|ted)|exonerated|无罪",
    "sentence": r"sentenced|jailed|fined|判处|获刑|判刑|监禁|罚款",
    "ruling": r"ruled(?! out)|ruling|uph[eo]lds?|overturn(?:s|ed)|(?:strikes|struck) down|裁[定决]|判决",
    "appeal": r"appeal(?:s|ed)(?! court| to| for| from)|上诉",
    "inquiry": r"(?:open|launch)\w* (?:\w+ ){0,2}(?:investigation|probe|inquiry)|立案",
    "injury": r"injur\w+|wounded|missing|[受重轻]伤|失[踪联]",
    "death": r"toll (?:ris|ro|climb|hit|reach|top|at)\w*|die[sd]|dead|deaths?|kill(?:s|ed|ing)|passed away"
    r"|死|[去逝离]世|遇难|身亡|丧生",
    "finding": r"(?:body|bodies|remains|wreckage)(?: \w+){0,2} (?:found|recovered)|遗[体骸]",
    "rescue": r"rescued|found alive|freed|获救|救出|获释",
    "leaving": r"resign(?:s|ed|ation)|quits?|step(?:s|ped) down|drop(?:s|ped) out|withdr(?:aws|ew|awn)"
    r"|辞[职去任]|下台|退[出选赛]",
    "removal": r"fired|sack(?:s|ed)|oust(?:s|ed)|expel(?:s|led)|dismiss(?:es|ed)"
    r"|[解免撤]职|解[雇除]|开除|罢免",
    "appointment": r"appoint(?:s|ed)|elected|sworn in|任命|当选|就职",
    "approval": r"approve[sd]|pass(?:es|ed)(?! away)|vote[sd] to|ratifie[sd]|OKs?|authori[sz]e[sd]|批准|核准"
    r"|获批|(?:表决|投票|审议)通过",
    "signing": r"sign(?:s(?! of| that)|ed)|签[署订约]",
    "agreement": r"agree[sd]|accept(?:s|ed)|settle[sd]|(?:reach(?:es|ed)|struck) (?:an? )?(?:deal|agreement)"
    r"|达成|同意|和解",
    "refusal": r"reject(?:s|ed)|refuse[sd]|block(?:s|ed)|veto(?:es|ed)|拒绝|否决|驳回",
    "denial": r"denie[sd]|否认|辟谣",
    "apology": r"apologi[sz]e[sd]|apology|[道致]歉",
    "halt": r"cancel(?:s|l?ed)|call(?:s|ed) off|halt(?:s|ed)|suspend(?:s|ed)|postpone[sd]|delay(?:s|ed)"
    r"|取消|[暂叫]停|停[牌产运飞]|[终中]止|推迟|延期",
    "resumption": r"resume[sd]|reopen(?:s|ed)|restore[sd]|恢复|重[启开]|复[工航牌]",
    "result": r"wins|won(?!['’])|beats|defeat(?:s|ed)|loses|战胜|击败|不敌|获胜|夺冠",
    "launch": r"release[sd]|launche[sd]|unveil(?:s|ed)|正式(?:发布|推出|上线|上市)",
    "recall": r"recalls|召回",
    "bankruptcy": r"bankruptcy|破产",
    "landfall": r"ma[dk]es? landfall|登陆",
}
CASUALTIES = frozenset({"death", "injury"})
_EVENT_TYPE = re.compile(
    "|".join(f"({pattern})" for pattern in _EVENT_TYPES.values()), re.IGNORECASE | re.ASCII
)
_NAMES = ["", *_EVENT_TYPES]
# What is only expected has yet to happen, and is news when it does.
_EXPECTED = re.compile(
    r"(?:\b(?:will|would|could|may|might|should|if|unless|to be|not|faces?)\b(?: \w+){0,3} "
    r"|(?:将|拟|可能|预计|计划|是否|尚未|面临)[^，。]{0,14})$",
    re.IGNORECASE,
)
_LATIN = re.compile("[A-Za-z]{2}")


def event_types_in(text: str) -> set[str]:
    """Those that it says have happened, in English or Chinese."""
    text = simplified(text)
    return {
        _NAMES[match.lastindex or 0]
        for match in _EVENT_TYPE.finditer(text)
        if not any(_LATIN.fullmatch(text, edge - 1, edge + 1) for edge in match.span() if edge)
        and not _EXPECTED.search(text, max(0, match.start() - 40), match.start())
    }
