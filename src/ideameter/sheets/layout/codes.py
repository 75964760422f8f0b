"""What a page's QR code says: whose page it is, and how it was laid out."""

import zlib
from typing import NamedTuple

import numpy as np
import zxingcpp

from ideameter.core.settings.items import Item
from ideameter.core.settings.sheets import BICYCLE
from ideameter.sheets.boxes import Gray

#: Longer codes have modules too small for a scan at 150 dpi.
MAX_CODE_BYTES = 150
PREFIX = "IM1"
#: No label holds it, since tidying takes it for a space.
_SEPARATOR = "\x1f"
_QR = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)

#: What is printed below the header.
NO_PICTURE, OUR_BICYCLE, OWN_FIGURE, OWN_SHEET = "", "b", "f", "t"


class SheetId(NamedTuple):
    """Names one page of one student's sheet for an item. "" stands for none."""

    school: str
    wave: str
    student_id: str
    item: str
    page: int = 1
    pages: int = 1
    form: str = ""
    language: str = ""


class SheetLayout(NamedTuple):
    """Says enough to remove what was printed, whatever has since become of the fonts and the prompt."""

    #: Millimetres from the top of the page to the end of the header.
    header: int
    #: One of the four kinds above.
    picture: str
    lines: bool


class Code(NamedTuple):
    """Holds all that a page's QR code says."""

    sheet: SheetId
    layout: SheetLayout


def picture_kind(item: Item) -> str:
    """Return which kind of picture an item's sheet has, as the code stores it."""
    if item.template:
        return OWN_SHEET
    return {None: NO_PICTURE, BICYCLE: OUR_BICYCLE}.get(item.figure or None, OWN_FIGURE)


def encode(code: Code) -> bytes:
    """Return a code's bytes, which end in a checksum."""
    fields = (PREFIX, *code.sheet, *code.layout[:-1], int(code.layout.lines))
    body = _SEPARATOR.join(map(str, fields)).encode()
    return body + _checksum(body)


def decode(content: bytes) -> Code | None:
    """Read a code. Return None for another maker's, and for one that error correction has changed."""
    body = content[:-8]
    if content[-8:] != _checksum(body):
        return None
    try:
        prefix, *names, page, pages, form, language, header, picture, lines = body.decode().split(_SEPARATOR)
        school, wave, student, item = names
        sheet = SheetId(school, wave, student, item, int(page), int(pages), form, language)
        return Code(sheet, SheetLayout(int(header), picture, lines == "1")) if prefix == PREFIX else None
    except ValueError:
        return None


def modules(code: Code) -> Gray:
    """Return the QR symbol, a pixel for each module."""
    symbol = zxingcpp.create_barcode(encode(code), zxingcpp.BarcodeFormat.QRCode, ec_level="M")
    return np.array(zxingcpp.write_barcode_to_image(symbol, add_quiet_zones=False))


def codes_in(image: Gray) -> set[Code]:
    """Return all of our codes that can be read in an image."""
    found = zxingcpp.read_barcodes(np.ascontiguousarray(image), _QR, try_rotate=False, try_invert=False)
    return {code for symbol in found if (code := decode(symbol.bytes))}


def _checksum(body: bytes) -> bytes:
    return b"%08x" % zlib.crc32(body)
