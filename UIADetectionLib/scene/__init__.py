"""Results as MRML nodes. The only package that knows RAS."""
