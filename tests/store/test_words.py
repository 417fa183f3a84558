"""The quick ways to a text's words give what the slow one does."""

from hypothesis import example, given
from hypothesis import strategies as st

from memscope_store.base.words import stem, terms, words


@given(st.text(st.characters(max_codepoint=127)))
@example("We've moved_it: the orders' DB isn't 8.4 (C++)\tnow, it's_here")
def test_plain_ascii(text):
    assert [*words(text), "e"] == words(f"{text} é")


@given(st.text("st'’_ -é\u0301東ß→1\u00a0ﬁ") | st.text())
@example("  12→def name(): # it's — ─┤ done™")
@example("  12→def name(): # it's — ─┤ done")
@example("12→def Zoë’s_name(): it's 東京")
def test_mixed_text(text):
    assert terms(text) == set(map(stem, words(text)))
