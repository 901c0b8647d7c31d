"""Arrays in, arrays out: the model and the two ways to fit it."""
