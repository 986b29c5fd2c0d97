"""The side panel, with a folder for each of its sections."""
