"""Fitting the atlas. Detection never imports this."""
