"""What happens to the measured features before a classifier sees them."""
