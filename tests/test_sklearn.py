"""Both estimators inside scikit-learn's own tools."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone, is_classifier, is_clusterer
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import KFold, cross_validate
from sklearn.pipeline import make_pipeline

from textclust import TextClassifier, TextClusterer

TOPICS = ["invoice charge refund", "parcel courier delivery", "password reset locked"]
TEXTS = pd.Series([f"{TOPICS[n % 3]} case{n}" for n in range(18)], index=range(100, 118))
LABELS = ["bill", "post", "login"] * 6


@pytest.fixture(params=[TextClusterer(3, "tfidf"), TextClassifier("tfidf")], ids=["clusterer", "classifier"])
def estimator(request):
    return clone(request.param)


def test_each_estimator_declares_its_type():
    assert is_clusterer(TextClusterer()) and is_classifier(TextClassifier())


def test_each_column_of_the_vectors_has_a_name(estimator):
    with pytest.raises(NotFittedError):
        estimator.get_feature_names_out()
    vectors = estimator.fit(TEXTS, LABELS).transform(texts=TEXTS)
    prefix = type(estimator).__name__.lower()
    assert list(estimator.get_feature_names_out()) == [f"{prefix}{n}" for n in range(vectors.shape[1])]


def test_set_output_gives_a_frame_under_the_texts_index(estimator):
    vectors = estimator.fit_transform(TEXTS, LABELS)
    with config_context(transform_output="pandas"):
        frames = [clone(estimator).fit_transform(TEXTS, LABELS)]
    frames.append(estimator.set_output(transform="pandas").transform(TEXTS))
    columns = make_column_transformer((estimator, "text"), verbose_feature_names_out=False)
    frames.append(columns.set_output(transform="pandas").fit_transform(TEXTS.to_frame("text"), LABELS))
    for frame in frames:
        pd.testing.assert_frame_equal(
            frame, pd.DataFrame(vectors, TEXTS.index, estimator.get_feature_names_out())
        )


def test_a_pipeline_scores_with_metadata_routing(estimator):
    truth, weights = ["post", None, *LABELS[2:]], np.array([4, 100] + [1] * 16)
    with config_context(enable_metadata_routing=True):
        assert make_pipeline(estimator).fit(TEXTS, LABELS).score(TEXTS, truth) == 16 / 17
        pipeline = make_pipeline(estimator.set_score_request(sample_weight=True))
        assert pipeline.score(TEXTS, truth, sample_weight=weights) == 16 / 20
        scores = cross_validate(pipeline, TEXTS, LABELS, cv=KFold(2), error_score="raise")
    assert scores["test_score"].tolist() == [1, 1]
