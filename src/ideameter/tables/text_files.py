"""Text files as lines."""

import io
from collections.abc import Iterator

import charset_normalizer

from ideameter.records.errors import InputError
from ideameter.records.storage import Location

#: What survey tools save, and Excel in Western and Chinese settings.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030", "cp1252"]
_SAMPLE_BYTES = 16_000_000
_MAX_LINE = 16_000_000
_REMEDY = "Save the file as UTF-8, or name its encoding in the study file (reading.encoding)."


def find_encoding(file: Location) -> str:
    with file.open() as stream:
        sample = stream.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        sample = sample.rpartition(b"\n")[0] or sample  # Whole characters only.
    # With the default threshold, long German words pass for garbled text.
    matches = charset_normalizer.from_bytes(
        sample, steps=4, chunk_size=8192, threshold=0.5, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    if not matches:
        raise InputError(f"{file}: this is not text in an encoding that ideameter recognises. {_REMEDY}")
    # The library misjudges short files. Other encodings almost never form valid UTF-8, and an umlaut with the
    # letter after it forms a Chinese character, but one too rare to be in GB2312.
    best = min(matches, key=lambda match: (match.encoding != "utf_8", _is_rare_chinese(match)))
    return best.encoding.replace("_", "-")


def _is_rare_chinese(match: charset_normalizer.CharsetMatch) -> bool:
    if match.encoding != "gb18030":
        return False
    beyond_ascii = "".join(character for character in set(str(match)) if not character.isascii())
    return len(beyond_ascii.encode("gb2312", "ignore").decode("gb2312")) <= len(beyond_ascii) / 4


def read_lines(file: Location, encoding: str) -> Iterator[str]:
    """Lines, each ending in \\n whatever system saved them."""
    number = 0
    try:
        with io.TextIOWrapper(io.BufferedReader(file.open()), encoding=encoding) as text:
            while line := text.readline(_MAX_LINE):
                number += 1
                if len(line) == _MAX_LINE:
                    raise InputError(
                        f"{file}, line {number}: the line passes the limit of {_MAX_LINE:,} characters. "
                        "Save the file as a table with a line for each row."
                    )
                yield line.lstrip("\ufeff")
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object.count(b"\n", 0, error.start)
        raise InputError(f"{file}, line {number + 1}: this is not valid {encoding}. {_REMEDY}") from error
    except LookupError as error:
        raise InputError(
            f"The study, key reading.encoding: {encoding} is not a known encoding. "
            "Use a name such as utf-8, cp1252 or gb18030."
        ) from error
