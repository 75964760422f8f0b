"""Paper answer sheets: printing, alignment, handwriting, drawings and augmentation."""

import os

# ONNX Runtime reads this when it is imported. It would otherwise report each model that it runs to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
