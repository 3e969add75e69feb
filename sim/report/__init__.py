"""Results as a page to publish."""
