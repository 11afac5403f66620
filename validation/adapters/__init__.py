"""The built-in subjects, and how to find any subject by name."""

import importlib

from ..protocol import Subject

BUILT_IN = {
    "gensim-subword": f"{__name__}.ours:GensimSubword",
    "gensim": f"{__name__}.stock_gensim:Gensim",
    "fasttext": f"{__name__}.fasttext_command:FastTextCommand",
}


def find_subject(name: str) -> Subject:
    """Make the subject that a built-in name or `module:Class` stands for."""
    module, _, attribute = BUILT_IN.get(name, name).partition(":")
    if not attribute or not module or module.startswith("."):
        raise ValueError(f"unknown subject {name!r}: use {', '.join(BUILT_IN)} or module:Class")
    adapter = getattr(importlib.import_module(module), attribute, None)
    if not (isinstance(adapter, type) and issubclass(adapter, Subject)):
        raise ValueError(f"{name} is not a subclass of gensim_subword_validation.Subject")
    return adapter()


def import_name(subject: Subject) -> str:
    """The name by which another process finds this subject."""
    return f"{type(subject).__module__}:{type(subject).__qualname__}"
