"""Ideas, validity, codebooks, norms and the formulae."""
