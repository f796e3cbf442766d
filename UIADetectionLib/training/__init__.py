"""Training a detector. The only package that needs PyTorch."""
