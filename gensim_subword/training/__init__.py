"""Training an epoch. Start with update.py."""
