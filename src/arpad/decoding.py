"""Turns the bytes of a user's file into text."""

import codecs
import re

_REST_OF_LINE = re.compile(rb"[^\r\n]*")


def decode(data: bytes) -> tuple[str, str]:
    """Returns the text without its byte-order mark, and the codec that the mark names, which by default is UTF-8.

    Whatever is not UTF-8 is read as cp1252, so a file that was put together from both kinds is read too. A byte that
    means nothing in either becomes a lone surrogate, which cannot be encoded again.
    """
    import webencodings

    text, encoding = webencodings.decode(data, "utf-8", errors=__name__)
    return text, encoding.codec_info.name


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    """Takes the rest of the line too, since a later pair of cp1252 characters may happen to be valid UTF-8."""
    assert isinstance(error, UnicodeDecodeError)
    if error.encoding == "utf-8" and (rest := _REST_OF_LINE.match(error.object, error.start)):
        return rest[0].decode("cp1252", "surrogateescape"), rest.end()
    return "\udcff", error.end


codecs.register_error(__name__, _as_cp1252)
