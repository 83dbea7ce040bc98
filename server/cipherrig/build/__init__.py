"""From sources to flash images."""
