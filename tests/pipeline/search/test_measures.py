from pipeline.search.measures import measures_asked


def test_what_is_saved_is_money_unless_the_question_names_something_else():
    assert measures_asked("How much will the town save?") == {"money"}
    assert not measures_asked("How much water do moss roofs save?")
