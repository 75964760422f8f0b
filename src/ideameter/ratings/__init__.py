"""Human ratings: designs, sheets, and the IRT models that turn ratings into scores."""
