"""Streaming normalization: equivalence to batch output, latency and memory."""

from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.streams import feed_in_chunks

from bootstrap_tn.text.markup import MARKUPS, markdown_converter

NUMBERS = ["2", "3.", "21", "1994", "1.500", "2,5", "300"]
WORDS = [
    *NUMBERS,
    *("kr.", "km", "kl.", "t.d.", "hv.", "þm."),
    *("með", "frá", "og", "til", "börnum", "sæti", "konur", "maí", "Jón", "heim.", "Svo"),
    *("-", ",", "langferðabílunum"),
]
SYNTAX_BY_MARKUP = {
    None: ["\n", "\n\n", "\r\n", "\x1b[1m", "(", '"'],
    "markdown": [
        *("\n", "\n\n", "**", "*", "`", "\n- ", "\n1. ", "\n# ", "\n> ", "[", "](a.is)", "\n```\n"),
        *("&amp;", "$x^2$", "\n\n|a|2|\n|-|-|\n|", "|", "😀", "<b>"),
    ],
    "html": [
        *("\n", "<b>", "</b>", "<p>", "</p>", "<li>", "<td>", "<br>"),
        *("&nbsp;", "<sup>", "</sup>", "<!-- 2 -->", "😀"),
    ],
    "ssml": [
        *("\n", "<break/>", '<mark name="a b"/>', "&amp;", "<s>2 ær</s>"),
        '<say-as interpret-as="ordinal">2</say-as>',
    ],
}


@settings(max_examples=400)
@pytest.mark.parametrize("markup", SYNTAX_BY_MARKUP)
@given(data=st.data(), chunk_sizes=st.lists(st.integers(1, 25), min_size=1, max_size=4))
def test_stream_output_equals_batch_output(normalizer, markup, data, chunk_sizes):
    tokens = st.sampled_from([*(word + " " for word in WORDS), *NUMBERS, *SYNTAX_BY_MARKUP[markup]])
    min_token_count = data.draw(st.sampled_from([0, 40]))
    text = "".join(data.draw(st.lists(tokens, min_size=min_token_count, max_size=70)))
    stream_output = feed_in_chunks(normalizer.stream(markup=markup), text, chunk_sizes)
    assert stream_output == normalizer.normalize(text, markup=markup)


def test_stream_output_equals_batch_output_for_binding_word_alone_on_line(normalizer):
    text = "Já\n\nkl. \n2 "
    assert feed_in_chunks(normalizer.stream(), text, [1]) == normalizer.normalize(text)


@pytest.mark.parametrize("markup", MARKUPS)
def test_stream_emits_text_as_soon_as_it_is_final(normalizer, markup):
    stream = normalizer.stream(markup=markup)
    assert stream.feed("Hún kom í gær með 2 bö").rstrip() == "Hún kom í gær með"
    assert stream.feed("rnum. Sv").strip() == "tveimur börnum."
    assert "þrjár" in stream.feed("o keypti hún 3 bækur " + "og margt fleira " * 5)


@pytest.mark.parametrize(
    ("markup", "prefix", "repeated_chunk", "suffix"),
    [
        ("text", "", "hún á 2 kýr og ", ""),
        ("html", "<p>", "hún á <b>2</b> kýr og ", ""),
        ("ssml", "<speak>", "hún á <mark name='a'/>2 kýr og ", "</speak>"),
        ("markdown", "", "Hún á **2** kýr heima. ", ""),
        ("markdown", "", "- 2 kýr\n", ""),
        ("markdown", "Já\n```\n", "x = 2\n", ""),
        ("markdown", "|a|b|\n|-|-|\n", "|kýr|2|\n", ""),
    ],
)
def test_stream_buffers_stay_bounded(normalizer, markup, prefix, repeated_chunk, suffix):
    stream = normalizer.stream(markup=markup)
    chunks = [prefix, *[repeated_chunk] * 500]
    outputs = [stream.feed(chunk) for chunk in chunks]

    # A compiled class has no `__dict__`.
    parser_state = stream._parser._partial_word, getattr(stream._parser, "__dict__", None)
    assert len(repr(parser_state)) < 2500
    assert len(repr([stream._left_context, stream._pending, parser_state])) < 20_000

    outputs += [stream.feed(suffix), stream.flush()]
    assert "".join(outputs) == normalizer.normalize("".join(chunks) + suffix, markup=markup)


def test_markdown_stream_does_not_reparse_for_plain_words(normalizer):
    parser = markdown_converter._get_markdown_it()
    text = "Hún kom með **2** börnum, " + "og svo gengu þau heim, " * 10
    with patch.object(parser, "parse", wraps=parser.parse) as parse:
        output = feed_in_chunks(normalizer.stream(markup="markdown"), text, [3])
    assert output.startswith("Hún kom með tveimur börnum, og")
    assert 0 < parse.call_count < 10
