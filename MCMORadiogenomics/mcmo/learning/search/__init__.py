"""The immune search: first for each classifier's features, then for the weights that fuse them."""
