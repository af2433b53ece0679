"""Text to phones. All knowledge of a language is data in its pack."""
