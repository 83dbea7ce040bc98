"""What follows from stored results."""
