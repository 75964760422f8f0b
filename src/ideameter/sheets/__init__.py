"""Paper answer sheets: printing, alignment, handwriting, drawings and augmentation."""
