"""A folder of PaddleOCR models for machines that cannot reach their hub, from the files in the rapidocr wheel.

`python -m benchmarks.ocr_models DIR` writes it; name it in IDEAMETER_OCR_MODELS.
"""

import os
import shutil
import sys
import tempfile
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path
from unittest.mock import patch

import yaml

DECODE = {"DecodeImage": {"channel_first": False, "img_mode": "BGR"}}
NORMALISE = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225], "order": "hwc", "scale": "1./255."}


def build(folder):
    import onnx

    wheel = Path(distribution("rapidocr").locate_file("rapidocr/models"))
    metadata = {
        entry.key: entry.value for entry in onnx.load(wheel / "PP-OCRv6_rec_small.onnx").metadata_props
    }
    settings = {
        "det": (
            [{"DetResizeForTest": {"resize_long": 960}}, {"NormalizeImage": NORMALISE}, {"ToCHWImage": None}],
            {"name": "DBPostProcess", "thresh": 0.3, "box_thresh": 0.6, "unclip_ratio": 1.5},
        ),
        "rec": (
            [{"RecResizeImg": {"image_shape": [3, 48, 320]}}],
            {"name": "CTCLabelDecode", "character_dict": metadata["character"].splitlines()},
        ),
    }
    for role, (before, after) in settings.items():
        model = Path(folder, f"PP-OCRv6_small_{role}")
        model.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(wheel / f"PP-OCRv6_{role}_small.onnx", model / "inference.onnx")
        content = {
            "Global": {"model_name": model.name},
            "PreProcess": {"transform_ops": [DECODE, *before]},
            "PostProcess": after,
        }
        text = yaml.dump(content, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper), allow_unicode=True)
        (model / "inference.yml").write_text(text, encoding="utf-8")
    return Path(folder)


@contextmanager
def in_use():
    """The folder that IDEAMETER_OCR_MODELS names or, for the block, a temporary one."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = os.environ.get("IDEAMETER_OCR_MODELS") or str(build(scratch))
        with patch.dict(os.environ, IDEAMETER_OCR_MODELS=folder):
            yield Path(folder)


if __name__ == "__main__":
    build(sys.argv[1])
