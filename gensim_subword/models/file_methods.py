"""A model's ways in and out: files, and stock gensim objects."""

import dataclasses
from typing import Any, TypeVar

from ..boundary import conversion
from ..boundary.formats import native
from ..boundary.formats.archive import Archive, write_archive
from ..boundary.formats.facebook import write_facebook
from ..boundary.formats.word_attributes import restore_attributes, store_attributes
from ..foundations.files import BinaryFile
from ..training.state import ModelState
from .loading import open_model
from .vocabulary_methods import VocabularyMethods

Model = TypeVar("Model", bound="FileMethods")


class FileMethods(VocabularyMethods):
    """A kind of model that holds more than a `ModelState` extends `_pack` and `_unpack`."""

    def save(
        self,
        fname_or_handle: BinaryFile,
        separately: Any = None,
        sep_limit: int | None = None,
        ignore: Any = None,
        pickle_protocol: int | None = None,
    ) -> None:
        """Write one file, with all that training needs. gensim's other arguments have no effect."""
        write_archive(self._pack(), fname_or_handle)

    @classmethod
    def load(
        cls: type[Model],
        fname: BinaryFile,
        mmap: str | None = None,
        *,
        allow_pickle: bool = False,
        encoding: str = "utf-8",
    ) -> Model:
        """Like `gensim_subword.load`, for a file that holds this kind of model."""
        return open_model(fname, mmap, allow_pickle, encoding, cls)

    def save_facebook(self, path: BinaryFile, encoding: str | None = None) -> None:
        """Write fastText's .bin, compressed if the name says so."""
        write_facebook(self._state(), path, encoding)

    def to_gensim(self) -> Any:
        """A stock gensim model with the same vectors, which can go on training."""
        return conversion.to_gensim(self._state(), self.wv)

    @classmethod
    def from_gensim(cls: type[Model], model: Any) -> Model:
        """A copy of a gensim model, or of its vectors alone, which can go on training."""
        ours = cls._from_state(cls._as_own_kind(conversion.from_gensim(model), "the gensim model"))
        conversion.copy_attributes(getattr(model, "wv", model), ours.wv)
        return ours

    @classmethod
    def _as_own_kind(cls, state: ModelState, name: str) -> ModelState:
        """Word2vec is FastText without n-grams, so `FastText` takes both."""
        if state.kind != cls._KIND and (state.kind, cls._KIND) != ("Word2Vec", "FastText"):
            raise ValueError(f"{name} is a {state.kind}, not a {cls._KIND}; use {state.kind}")
        return dataclasses.replace(state, kind=cls._KIND)

    @classmethod
    def _from_state(cls: type[Model], state: ModelState) -> Model:
        model = cls()  # type: ignore[call-arg]
        VocabularyMethods.__init__(model, state.settings, None)
        model._restore(state)
        return model

    def _with_state(self: Model, state: ModelState) -> Model:
        """A model of some of this one's words, with all that was noted about them."""
        model = self._from_state(state)
        conversion.copy_attributes(self.wv, model.wv)
        return model

    def _pack(self) -> Archive:
        state = self._state()
        if self._KIND == "FastText":  # so that a first query need not compose them
            state = dataclasses.replace(state, vectors=self.wv.vectors)
        archive = native.pack(state)
        archive.fields["comment"] = getattr(self, "comment", None)
        store_attributes(self.wv, archive)
        return archive

    @classmethod
    def _unpack(cls: type[Model], archive: Archive) -> Model:
        model = cls._from_state(cls._as_own_kind(native.unpack(archive), "the saved model"))
        model.comment = archive.fields["comment"]
        restore_attributes(model.wv, archive)
        return model
