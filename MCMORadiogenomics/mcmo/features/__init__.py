"""From a tumour region to named numbers."""
