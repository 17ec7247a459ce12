import pytest

from bot.conversation.input_parser import is_only_courtesy
from bot.messages.incoming import AT_THE_TERMINAL, TERMINAL, Incoming


@pytest.mark.parametrize(
    "typed",
    [
        *["Thank you!!", "thanks, that helps", "Thanks bot, very helpful", "ok thanks a lot 🙏", "nice one"],
        *["That's great", "got it", "hahaha", "I agree with this", "good morning", "👍", "+1", ":tada:"],
        *["好的，谢谢", "感谢分享", "了解", "太棒了！", "哈哈哈", "非常感谢你", "666"],
    ],
)
def test_courtesy_gets_no_answer(app, typed):
    assert is_only_courtesy(app, Incoming(TERMINAL, AT_THE_TERMINAL, text=typed))


@pytest.mark.parametrize(
    "typed",
    [
        *["thanks, and who paid", "is that good", "ok?", "good news", "Great Wall", "ISIS", "you", "3"],
        *["/ask thanks", "hello", "你好", "好吗", "谢谢，多少钱", "哈马斯", "棒球", "+10"],
    ],
)
def test_anything_more_is_answered(app, typed):
    assert not is_only_courtesy(app, Incoming(TERMINAL, AT_THE_TERMINAL, text=typed))
