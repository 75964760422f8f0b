"""Sheets need libraries that typed answers do not."""

from importlib.util import find_spec

from ideameter.records.errors import InputError

_MODULES = ("cv2", "PIL", "pypdfium2", "reportlab", "zxingcpp")


def require_extra(*more: str) -> None:
    """Imports nothing, so it answers at once."""
    if missing := [name for name in (*_MODULES, *more) if find_spec(name) is None]:
        raise InputError(
            f"Paper sheets need libraries that are not installed ({', '.join(missing)}). "
            "Install them with: pip install 'ideameter[sheets]'"
        )


def require_ocr() -> None:
    require_extra("paddleocr", "onnxruntime")
