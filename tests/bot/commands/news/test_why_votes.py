from tests.support.reader import BANK, FERRY


def test_why_says_in_words_which_way_votes_move_a_story(me, store):
    liked, disliked = FERRY.report(), BANK.report()
    store("Wire", [liked, disliked])
    assert "Votes" not in me(f"/why {liked.url}").text()
    me(f"/like {liked.url}")
    me(f"/dislike {disliked.url}")
    assert "up the ranking." in me(f"/why {liked.url}").text()
    assert "down the ranking." in me(f"/why {disliked.url}").text()
