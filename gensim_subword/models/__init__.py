"""The model classes that users construct."""
