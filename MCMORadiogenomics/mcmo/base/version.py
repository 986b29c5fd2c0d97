"""The version of the engine and of the extension."""

VERSION = "0.2.0"
