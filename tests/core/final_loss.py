"""The loss of a finished model. The one in training sees rows just after they were mended."""

from gensim_subword import Word2Vec


def final_loss(corpus, **settings):
    model = Word2Vec(corpus_file=corpus, sg=1, **settings)
    model.train(corpus_file=corpus, epochs=1, start_alpha=1e-9, end_alpha=1e-9)
    return model.epoch_losses[-1]
