"""Shape regression with a cascade of ferns."""
