"""From a mark to a measured aneurysm, its risk scores and its growth."""
