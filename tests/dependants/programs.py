"""Small jobs for packages that are built on gensim. None of them mentions gensim-subword.

`python programs.py NAME [SCALE]` prints a score from 0 to 1, and the modules that did the training.
"""

import json
import sys
import tempfile
from pathlib import Path

import gensim.utils
import networkx as nx
import numpy as np
from gensim.test.utils import lee_corpus_list
from sklearn.metrics.pairwise import cosine_similarity


def purity(vectors, labels):
    """How often an item's nearest neighbour has its label."""
    cosines = cosine_similarity(vectors) - 2 * np.eye(len(labels))
    return float(np.mean(np.asarray(labels)[cosines.argmax(1)] == labels))


def communities(scale):
    graph = nx.planted_partition_graph(5 * scale, 40, 0.3, 0.005 / scale, seed=1)
    return nx.Graph(graph.edges), np.arange(len(graph)) // 40


def node2vec(scale, folder):
    from node2vec import Node2Vec

    graph, labels = communities(scale)
    model = Node2Vec(graph, dimensions=64, quiet=True, workers=1).fit(min_count=1, workers=2)
    return purity(model.wv[[str(node) for node in sorted(graph)]], labels)


def pecanpy(scale, folder):
    from pecanpy.pecanpy import SparseOTF

    graph, labels = communities(scale)
    nx.write_edgelist(graph, folder / "edges", delimiter="\t", data=False)
    walker = SparseOTF(workers=2)
    walker.read_edg(str(folder / "edges"), weighted=False, directed=False)
    return purity(walker.embed(), labels[list(map(int, walker.nodes))])


def deepwalk(scale, folder):
    from karateclub import DeepWalk

    graph, labels = communities(scale)
    (model := DeepWalk(workers=2)).fit(graph)
    return purity(model.get_embedding(), labels)


def graph2vec(scale, folder):
    from karateclub import Graph2Vec

    kinds = nx.barabasi_albert_graph, lambda n, k, seed: nx.watts_strogatz_graph(n, 4, 0.3, seed)
    labels = np.arange(200 * scale) % 2
    graphs = [kinds[label](60, 2, seed) for seed, label in enumerate(labels)]
    (model := Graph2Vec(workers=2, down_sampling=0.01)).fit(graphs)
    assert model.infer(graphs[:2]).shape == (2, 128)
    return purity(model.get_embedding(), labels)


def spec2vec(scale, folder):
    from matchms import Spectrum
    from spec2vec import SpectrumDocument, calc_vector
    from spec2vec.model_building import train_new_word2vec_model

    random, labels = np.random.default_rng(0), np.arange(200 * scale) % 10
    peaks = [np.sort(random.choice(100, 30, replace=False)) * 10.0 + label + 50 for label in labels]
    metadata = {"precursor_mz": 1100.0}
    documents = [SpectrumDocument(Spectrum(mz, np.ones(30), metadata)) for mz in peaks]
    train_new_word2vec_model(documents, 10, filename=str(folder / "m"), workers=2, vector_size=64)
    model = gensim.models.Word2Vec.load(str(folder / "m"))
    return purity([calc_vector(model, each) for each in documents], labels)


def compress_fasttext(scale, folder):
    import compress_fasttext as package

    model = gensim.models.FastText(lee_corpus_list * scale, bucket=50_000, workers=2, sg=1)
    package.prune_ft_freq(model.wv, 1000, 20_000, pq=False).save(str(folder / "m"))
    small = package.models.CompressedFastTextKeyedVectors.load(str(folder / "m"))
    words = ["government", "goverment", "australians"]
    return float(np.diag(cosine_similarity([small[w] for w in words], model.wv[words])).min())


def top2vec(scale, folder):
    from top2vec import Top2Vec

    texts = [" ".join(words) for words in lee_corpus_list] * scale
    model = Top2Vec(texts, embedding_model="doc2vec", min_count=5, workers=2, speed="fast-learn")
    return float("palestinian" in model.similar_words(["israeli"], 20)[0])


def pyrdf2vec(scale, folder):
    from pyrdf2vec.embedders import FastText, Word2Vec

    graph, labels = communities(scale)
    walks = [[(str(a), str(b), str(c)) for b in graph[a] for c in graph[b]] for a in sorted(graph)]
    nodes = [str(node) for node in sorted(graph)]
    settings = {"workers": 2, "epochs": 5, "sg": 1}
    embedders = Word2Vec(**settings), FastText(bucket=10_000, **settings)
    return min(purity(each.fit(walks).transform(nodes), labels) for each in embedders)


if __name__ == "__main__":
    trainers, note = set(), gensim.utils.SaveLoad.add_lifecycle_event

    def watch(model, event, **details):
        if event == "train":
            trainers.update(each.__module__.split(".")[0] for each in type(model).__mro__)
        note(model, event, **details)

    gensim.utils.SaveLoad.add_lifecycle_event = watch
    with tempfile.TemporaryDirectory() as folder:
        score = globals()[sys.argv[1]](int([*sys.argv, 1][2]), Path(folder))
    print(json.dumps({"score": score, "trainers": sorted(trainers)}))
