"""Scoring vectors, and sweeping over settings."""
