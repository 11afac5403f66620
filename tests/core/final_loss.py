"""The loss of a finished model. The one in training sees rows just after they were mended."""

from gensim_subword import Word2Vec


def loss_on(model, **corpus):
    model.train(**corpus, epochs=1, start_alpha=1e-9, end_alpha=1e-9)
    return model.epoch_losses[-1]


def final_loss(corpus, **settings):
    return loss_on(Word2Vec(corpus_file=corpus, sg=1, **settings), corpus_file=corpus)
