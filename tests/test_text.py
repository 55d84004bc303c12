"""Properties of the tokeniser and the vocabulary."""

import unicodedata
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textclust.text.tokens import normalize, tokenize
from textclust.text.vocabulary import Vocabulary

seeded = settings(derandomize=True, deadline=None, database=None)
ascii_texts = st.text("abC19'+#$_-. \n") | st.text(st.characters(codec="ascii"))
any_texts = st.text() | st.text("aÉ1'+# 退款のカードーน้ำकार्ड👩💻🏽🇮\u200d\ufe0f\u0301")


@seeded
@given(ascii_texts, st.booleans())
def test_the_ascii_shortcut_follows_the_general_rules(text, punctuation):
    assert tokenize(text + " é", punctuation) == [*tokenize(text, punctuation), "é"]


@seeded
@given(any_texts)
def test_tokens_are_pieces_of_the_text_without_spaces(text):
    assert all(token in normalize(text) and token.split() == [token] for token in tokenize(text))


@seeded
@given(any_texts)
def test_no_letter_or_digit_is_lost(text):
    assert set(filter(str.isalnum, normalize(text))) <= set("".join(tokenize(text)))


@seeded
@given(any_texts, any_texts)
def test_a_space_separates(first, second):
    assert tokenize(f"{first} {second}") == tokenize(first) + tokenize(second)


@seeded
@given(any_texts)
def test_decomposed_accents_change_nothing(text):
    assert tokenize(unicodedata.normalize("NFD", text)) == tokenize(text)


@pytest.mark.parametrize(
    "token",
    ["c++", "f#", "हिन्दी", "می\u200cخواهم", "น้ำ", "환불", "straße", "👨‍👩‍👧", "❤️", "1️⃣", "🇧🇷", "コーヒー"],
)
def test_survives_whole(token):
    assert tokenize(f"({token}), {token}!") == [token, token]


@seeded
@given(st.lists(any_texts, max_size=5))
def test_counts_agree_with_the_tokens(texts):
    vocabulary = Vocabulary().fit(texts)
    assert vocabulary == Vocabulary().fit(reversed(texts))
    for text, row in zip(texts, vocabulary.count(texts).toarray(), strict=True):
        assert Counter(dict(zip(vocabulary.words, row))) == Counter(tokenize(text))
