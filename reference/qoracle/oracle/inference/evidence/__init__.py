"""What runners hand to diagnosis, and the means of collecting it."""
