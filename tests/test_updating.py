"""Decisions after a fit: they take effect, move nothing else, never count as labels, and last."""

import copy
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textclust import MultiLabelClassifier, TextClusterer, features, load
from textclust.cli import main
from textclust.example import load_example
from textclust.model import fitting

TABLE = load_example()
UNLABELLED = TABLE.label.isna().to_numpy()


@pytest.fixture(scope="module")
def fits():
    return {
        "given k": TextClusterer(12).fit(TABLE.text, TABLE.label),
        "auto": TextClusterer().fit(TABLE.text, TABLE.label),
        "no labels": TextClusterer().fit(TABLE.text),
    }


@pytest.fixture
def model(fits):
    return copy.copy(fits["given k"])


def truths(topic, n):
    return dict.fromkeys(TABLE.index[UNLABELLED & (TABLE.truth == topic)][:n], topic)


def new_names(model):
    return model.classes_[~model.known_].tolist()


def accuracy(model):
    return np.mean((model.labels_ == TABLE.truth)[model.assignments_.label.isna()])


def test_an_update_is_as_good_as_a_refit(fits):
    labels = truths("payment", 6) | truths("stock", 4) | truths("newsletter", 3)
    updated = copy.copy(fits["auto"]).update(labels)
    refit = TextClusterer().fit(TABLE.text, [labels.get(row, own) for row, own in TABLE.label.items()])
    assert accuracy(updated) > accuracy(refit) - 0.02 and accuracy(updated) > accuracy(fits["auto"]) + 0.1
    assert updated.assignments_.label.equals(refit.assignments_.label)
    assert (updated.labels_ == updated.predict(TABLE.text)).all()


def test_none_removes_a_label_and_with_the_last_its_class(model):
    model.update(dict.fromkeys(TABLE.index[TABLE.label == "wholesale"]))
    assert "wholesale" not in model.classes_ and model.assignments_.label.count() == TABLE.label.count() - 4


def test_removing_every_label_leaves_clusters(fits):
    model = copy.copy(fits["auto"]).update(dict.fromkeys(TABLE.index))
    assert model.labels_.tolist() == fits["no labels"].labels_.tolist()


def test_new_clusters_keep_their_names_and_rows(fits, model):
    for topic in ("delivery", "login", "returns"):
        model.update(truths(topic, 3))
    assert new_names(model) == new_names(fits["given k"])
    inside = np.isin(fits["given k"].labels_, new_names(model))
    assert np.mean((model.labels_ == fits["given k"].labels_)[inside]) > 0.9


def test_a_first_label_names_its_cluster_and_leaves_the_others(fits):
    before, model = fits["no labels"].labels_, copy.copy(fits["no labels"])
    row = model.suggest(1).index[0]
    model.update({row: "mine"})
    assert set(model.classes_) == {"mine", *before} - {before[row]}
    assert np.mean(model.labels_ == np.where(before == before[row], "mine", before)) > 0.9


def test_a_label_that_spells_a_new_cluster_accepts_it(model):
    name, before = new_names(model)[0], model.labels_
    model.update({int(np.argmax(before == name)): name})
    assert name in model.classes_[model.known_] and np.mean(model.labels_[before == name] == name) > 0.9


def test_accepting_every_cluster_moves_nothing_and_proves_nothing(fits):
    model = copy.copy(fits["no labels"])
    names = {name: f"class {number}" for number, name in enumerate(model.classes_)}
    expected = [names[name] for name in model.labels_]
    assert model.rename(names).labels_.tolist() == expected and model.known_.all()
    assert (
        model.quality() is None and model.assignments_.label.count() == 0 and model.counts().low.isna().all()
    )
    assert np.mean(model.update({0: expected[0]}).labels_ == expected) > 0.95
    assert model.quality() is None


@settings(max_examples=10)
@given(st.lists(st.dictionaries(st.integers(0, 11), st.sampled_from(["a", "login", 7])), max_size=3))
def test_any_renaming_moves_no_other_row(fits, steps):
    model = copy.copy(fits["given k"])
    for step in steps:
        names, before = {model.classes_[i]: new for i, new in step.items() if i < len(model.classes_)}, model
        model = copy.copy(model).rename(names)
        assert model.labels_.tolist() == [names.get(name, name) for name in before.labels_]
        assert model.assignments_.label.tolist() == [names.get(own, own) for own in before.assignments_.label]
        assert np.all(model.assignments_.confidence >= before.assignments_.confidence - 0.1)
    p = model.predict_proba(TABLE.text[:50])
    assert np.allclose(p.sum(axis=1), 1) and (model.classes_[p.argmax(axis=1)] == model.labels_[:50]).all()
    assert model.describe()["size"].sum() == model.counts()["count"].sum() == len(TABLE)


def test_decisions_last_through_updates_and_saving(model, tmp_path):
    first, second, _ = new_names(model)
    before = model.rename({first: "accepted", second: "login", "sizing": "returns"}).split("delivery").labels_
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert loaded.assign(TABLE.text).equals(model.assign(TABLE.text)) and (loaded.labels_ == before).all()
    names = set(model.classes_)
    for topic in ("delivery", "returns", "gift cards"):
        model.update(truths(topic, 3))
    assert set(model.classes_) == names
    for name in ["accepted", "login", "returns", *new_names(model)]:
        assert np.mean(model.labels_[before == name] == name) > 0.85, name


def test_a_loaded_model_is_renamed_like_a_fitted_one(model, tmp_path):
    names = {new_names(model)[0]: "accepted", "sizing": "returns"}
    model.save(tmp_path / "model")
    load(tmp_path / "model").rename(names).save(tmp_path / "model")
    loaded, fitted = load(tmp_path / "model"), model.rename(names)
    assert loaded.assign(TABLE.text).equals(fitted.assign(TABLE.text))
    assert loaded.describe().iloc[:, :3].equals(fitted.describe().iloc[:, :3])
    assert (loaded.labels_ == fitted.labels_).all()
    assert np.allclose(loaded.counts(TABLE.text).share, fitted.counts(TABLE.text).share, atol=0.01)
    with pytest.raises(AttributeError, match="Fit it again"):
        loaded.update({0: "login"})


def test_a_split_undoes_a_merge_and_moves_no_other_row(model):
    before = model.rename({"login": "delivery"}).labels_
    [part] = set(model.split("delivery", 2).classes_) - set(before)
    assert (model.labels_ == before)[before != "delivery"].all() and part in new_names(model)
    assert set(model.labels_[before == "delivery"]) == {"delivery", part}
    assert np.mean(model.labels_[TABLE.truth == "login"] == part) > 0.8


def test_a_weak_candidate_can_be_accepted_or_dismissed(fits):
    model = copy.copy(fits["auto"])
    before, found = model.labels_, model.candidates(3)
    moved = np.flatnonzero(model.rename({found.name[0]: "accepted"}).labels_ != before)
    assert len(np.setxor1d(moved, found.rows[0])) <= 3 and set(model.labels_[moved]) == {"accepted"}
    found, before = model.candidates(3), model.labels_
    assert (model.dismiss(found.name[0]).labels_ == before).all()
    offered = np.concatenate(model.update(truths("login", 1)).candidates(6).rows.tolist())
    assert not np.isin(offered, [*found.rows[0], *moved]).any()


def test_a_dismissed_cluster_is_gone(model):
    first, *others = new_names(model)
    assert new_names(model.dismiss(first)) == others and first not in model.labels_


def test_a_fresh_fit_resumes_where_another_stopped(fits, model):
    before = (
        model.update(truths("login", 3)).rename({new_names(model)[0]: "accepted"}).split("returns").labels_
    )
    resumed = copy.copy(fits["given k"]).resume(model.decisions())
    assert set(resumed.classes_) == set(model.classes_) and np.mean(resumed.labels_ == before) > 0.9
    other = {f"other {name}": rows for name, rows in fits["given k"].decisions().new.items()}
    same = copy.copy(fits["given k"]).resume(replace(fits["given k"].decisions(), new=other))
    assert [name.removeprefix("other ") for name in same.labels_] == fits["given k"].labels_.tolist()
    assert new_names(same) == list(other)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda model: model.update({600: "login"}), "from 0 to 599"),
        (lambda model: model.update({-1: "login"}), "from 0 to 599"),
        (lambda model: model.update({"3": "login"}), "position"),
        (lambda model: model.update(["login"]), "by row position"),
        (lambda model: model.update({3: ["login", "returns"]}), "several labels"),
        (lambda model: model.rename({"login": "a", "nowhere": "b"}), "'nowhere'. There are .*'login'"),
        (lambda model: model.rename({"login": " "}), "blank"),
        (lambda model: model.split("nowhere"), "'nowhere'"),
        (lambda model: model.split("login", 1), "from 2 up"),
        (lambda model: model.split("login", 500), "from 2 up"),
        (lambda model: model.dismiss("login"), "rename"),
    ],
)
def test_a_refused_decision_changes_nothing(fits, model, action, message):
    with pytest.raises((ValueError, TypeError), match=message):
        action(model)
    assert model.fitted_data() is fits["given k"].fitted_data()


@pytest.mark.parametrize("effort", ["default", "fast"])
def test_rows_outside_the_sample_can_be_labelled(monkeypatch, effort):
    monkeypatch.setattr(fitting, "SAMPLE", 300)
    monkeypatch.setattr(fitting, "FAST_SAMPLE", 300)
    model = TextClusterer(effort=effort).fit(TABLE.text, TABLE.label)
    outside = ~np.isin(model.fitted_data().data.rows, model.fitted_data().learned)
    model.update(dict.fromkeys(TABLE.index[outside & (TABLE.truth == "payment")][:8], "payment"))
    before = model.labels_
    assert np.mean(before[TABLE.truth == "payment"] == "payment") > 0.7 and len(model.suggest(5)) == 5
    after = model.rename({"sizing": "returns"}).split("delivery").labels_
    assert (after == np.where(before == "sizing", "returns", before))[before != "delivery"].mean() > 0.99
    assert (after == model.predict(TABLE.text)).all()


@pytest.mark.parametrize("budget", [1, 2**30])
def test_kept_features_answer_as_the_texts_do_and_stop_at_their_budget(monkeypatch, budget):
    monkeypatch.setattr(fitting, "SAMPLE", 300)
    monkeypatch.setattr("textclust.model.remainder.CHUNK", 100)
    monkeypatch.setattr("textclust.model.remainder.MAX_BYTES", budget)
    model = TextClusterer().fit(TABLE.text, TABLE.label)
    assert not (kept := model.fitted_data().remainder.kept)
    for row in 598, 599:
        found = model.update({row: TABLE.truth[row]}).assignments_
        assert found.cluster.tolist() == model.predict(TABLE.text).tolist()
    assert len(kept) == (1 if budget == 1 else 3)


def test_a_round_with_decisions_encodes_each_text_once(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fitting, "SAMPLE", 300)
    TABLE.to_csv("in.csv", index=False)
    (tmp_path / "merge.csv").write_text("name,includes\nreturns,sizing\n")
    encoded, read_chunks = Counter(), features.read_chunks
    assert main(["cluster", "in.csv", "-o", "first.csv"]) == 0
    monkeypatch.setattr(
        features, "read_chunks", lambda *given: encoded.update(given[1]) or read_chunks(*given)
    )
    assert main(["cluster", "first.csv", "-o", "second.csv", "--codebook", "merge.csv"]) == 0
    assert len(encoded) == len(TABLE) and set(encoded.values()) == {1}


def test_a_codebook_lasts_through_renaming_and_updates():
    model = TextClusterer(codebook=sorted(set(TABLE.truth))).fit(TABLE.text)
    before = model.rename({"payment": "P", "stock": "P"}).labels_
    model.update(truths("login", 2) | truths("delivery", 2))
    assert len(model.classes_) == 11 and np.mean(model.labels_[before == "P"] == "P") > 0.9


def test_several_labels_are_updated_and_merged():
    texts = TABLE.text[:300].to_numpy() + " " + TABLE.text[300:].to_numpy()
    truth = [sorted({a, b}) for a, b in zip(TABLE.truth[:300], TABLE.truth[300:])]
    model = MultiLabelClassifier().fit(texts, truth[:20] + [None] * 280)
    first = model.score(texts[80:], truth[80:])
    before = model.update(dict(enumerate(truth[:80])) | {0: None}).labels_
    assert model.score(texts[80:], truth[80:]) > first + 0.05 and model.assignments_.label.count() == 79
    after = model.rename({"sizing": "returns"}).labels_
    assert list(map(set, after)) == [{name.replace("sizing", "returns") for name in own} for own in before]
    assert "sizing" not in model.update({0: ["login"]}).classes_ and model.quality().n_labels == 80


def test_a_network_is_trained_again_and_keeps_its_clusters():
    model = TextClusterer(11, "nbow").fit(TABLE.text, TABLE.label)
    first, second = new_names(model)
    model.rename({first: "accepted"}).split("delivery").update({int(np.argmin(UNLABELLED)): None})
    assert {"accepted", second} <= set(model.labels_) and len(model.classes_) == 12
    fitted = model.fitted_data()
    assert (fitted.y[fitted.fit.tested] >= 0).all() and model.assignments_.label.count() == 59


def test_labels_on_suggested_rows_are_left_out_of_the_estimate():
    model = TextClusterer().fit(TABLE.text, TABLE.truth.where(TABLE.index % 8 == 0))
    for _ in range(2):
        model.update(TABLE.truth[model.suggest(15).index])
    assert model.assignments_.label.count() > 90 and 70 <= model.quality().n_labels <= 77
    assert model.update(TABLE.truth[model.suggest(20, random=True).index]).quality().n_labels >= 90


def test_suggestions_that_are_answered_one_by_one_are_no_random_labels(model):
    rows = [row for row in model.suggest(6).index if UNLABELLED[row]]
    model.rename({"login": "account"})
    for row in rows:
        model.update({row: "delivery"})
    assert sorted(model.decisions().chosen) == sorted(rows)


def test_a_doubted_label_is_suggested_in_the_row_that_has_it():
    row = TABLE.index[UNLABELLED & (TABLE.truth == "gift cards")][0]
    model = TextClusterer().fit([*TABLE.text, TABLE.text[row]], [*TABLE.label, "delivery"])
    assert model.suggest(20).reason[len(TABLE)] == "label looks wrong"


def test_a_list_of_candidates_can_be_answered_one_by_one(fits):
    model = copy.copy(fits["auto"])
    found = model.candidates(16)
    model.dismiss(found.name[0]).rename({found.name[1]: "a"}).update(truths("login", 1))
    model.rename({found.name.iloc[-1]: "b"})
    for name, rows in ("a", found.rows[1]), ("b", found.rows.iloc[-1]):
        assert np.mean(model.labels_[rows] == name) > 0.8
    with pytest.raises(ValueError, match="No class, cluster or candidate"):
        model.rename({found.name[1]: "again"})


def test_a_label_of_a_new_class_names_a_part_of_a_split(model):
    part = model.rename({"login": "delivery"}).split("delivery").classes_[-1]
    inside = (model.labels_ == part) & UNLABELLED
    model.update({int(inside.argmax()): "account"})
    assert part not in model.classes_ and np.mean(model.labels_[inside] == "account") > 0.8


def test_a_part_that_was_labelled_away_does_not_return():
    model = TextClusterer(encoder="tfidf").fit(TABLE.text[:40], ["a", "b", *[None] * 38])
    part = model.split("a").classes_[-1]
    model.update(dict.fromkeys(np.flatnonzero(model.labels_ == part), "a"))
    assert part not in model.update({1: "c"}).classes_


def test_a_split_makes_no_members_of_labelled_rows(model):
    members = model.rename({new_names(model)[0]: "login"}).decisions().accepted["login"]
    assert set(model.split("login").decisions().accepted["login"]) <= set(members)


def test_a_class_that_took_over_a_cluster_does_not_swallow_the_others():
    model = TextClusterer(12, "tfidf").fit(TABLE.text[:300], TABLE.label[:300])
    before = model.rename({new_names(model)[0]: "sizing"}).labels_
    after = model.update(truths("delivery", 1)).labels_
    assert np.sum(after == "sizing") < 1.5 * np.sum(before == "sizing") and np.mean(after == before) > 0.8
