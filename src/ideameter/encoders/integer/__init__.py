"""BERT and its kin in 8-bit arithmetic that gives the same bits in every batch and on every processor.

Rounding to 8 bits turns a difference in a float's last place into a difference in the third, so with ordinary
int8 runtimes a concept would depend on the CPU. Here, matrix products are of integers, sums whose order may vary
are taken in float64, and every other step is one IEEE float32 operation. Stored norms and models are applied
through this arithmetic, so a change to it needs a new format version.
"""
