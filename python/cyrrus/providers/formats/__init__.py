"""One class for each wire format. Vendors differ from them only by settings."""
