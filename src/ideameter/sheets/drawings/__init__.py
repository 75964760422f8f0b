"""Finding and naming drawings. `finder` and what it imports serve reading, and need no torch."""

import os

# ONNX Runtime reads this when it is imported. It would otherwise report each model that it runs to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
