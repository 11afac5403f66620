import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from gensim_subword import TextEncoder

pytest.importorskip("sklearn")
from sklearn.base import clone  # noqa: E402
from sklearn.compose import make_column_transformer  # noqa: E402
from sklearn.linear_model import LogisticRegression  # noqa: E402
from sklearn.model_selection import GridSearchCV  # noqa: E402
from sklearn.pipeline import make_pipeline  # noqa: E402


def test_a_grid_search_finds_the_setting_that_matters(topical):
    texts = pd.Series(["the rain", "the storm", "the bread", "the soup"] * 3)
    labels = ["weather", "weather", "food", "food"] * 3
    pipeline = make_pipeline(TextEncoder(topical), LogisticRegression(C=100))
    grid = {"textencoder__stop_words": [["rain", "storm", "bread", "soup"], None]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(texts, labels)
    assert search.cv_results_["mean_test_score"].tolist() == [0.5, 1]
    assert search.predict(["snow", "cheese"]).tolist() == ["weather", "food"]
    assert search.best_estimator_[0].wv is topical


def test_a_clone_forgets_what_was_fitted(topical):
    encoder = TextEncoder(topical, remove_component=True).fit(["rain", "soup"])
    assert clone(encoder).get_params() == encoder.get_params()
    with pytest.raises(ValueError, match="fit"):
        clone(encoder).transform(["rain"])


def test_a_changed_setting_takes_effect_without_a_fit(topical):
    encoder = TextEncoder(topical)
    assert encoder.transform(["the"]).any()
    assert not encoder.set_params(stop_words="english").transform(["the"]).any()


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize("column", ["text", ["text"]])
def test_pandas_columns_with_missing_values(topical, dtype, column):
    frame = pd.DataFrame({"text": pd.Series(["rain storm", None, "soup"], [7, 3, 5], dtype)})
    expected = TextEncoder(topical).transform(["rain storm", "", "soup"])
    columns = make_column_transformer((TextEncoder(topical), column)).set_output(transform="pandas")
    result = columns.fit_transform(frame)
    if column == ["text"]:  # scikit-learn 1.6 and 1.7 keep the index of a frame, not of a series
        assert result.index.tolist() == [7, 3, 5]
    assert_array_equal(result.to_numpy(), expected)


def test_arrays_of_tokens_and_whole_frames(topical):
    encoder = TextEncoder(topical)
    tokens = pd.Series([np.array(["rain", "storm"]), ["soup"]])
    assert_array_equal(encoder.transform(tokens), encoder.transform(["rain storm", "soup"]))
    with pytest.raises(ValueError, match="one column"):
        encoder.transform(pd.DataFrame({"a": ["rain"], "b": ["soup"]}))
