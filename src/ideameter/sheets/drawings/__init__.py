"""Finding and naming drawings. Only `yolo` and `encoder`, which serve training, import torch."""
