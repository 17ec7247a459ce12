"""A question gets the same answer in its spoken form as in its written one."""

import pytest


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("whens the nurses' strike", "when is the nurses' strike"),
        ("how come the Skerrow bridge was over budget?", "why the Skerrow bridge was over budget?"),
        ("台风啥时候登陆", "台风什么时候登陆"),
    ],
)
def test_spoken_question_words_are_understood(reader, spoken, written):
    expected = reader(f"/ask {written}").data
    assert expected["found"]
    assert reader(f"/ask {spoken}").data["citations"] == expected["citations"]
