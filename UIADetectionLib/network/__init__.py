"""The trained detector, run along the arteries."""
