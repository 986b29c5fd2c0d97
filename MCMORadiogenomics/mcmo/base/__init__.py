"""Errors, progress, parallel work and safe files."""
