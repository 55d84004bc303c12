"""Dask collections and `--scheduler`, on threads and on a cluster of two processes on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import dask.array as da
import dask.bag as db
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask import delayed
from distributed import Client, LocalCluster
from sklearn import config_context
from sklearn.exceptions import NotFittedError
from test_sentence import tiny_model

from textclust import TextClassifier, TextClusterer
from textclust.cli import main
from textclust.encoders.bow import TFIDF
from textclust.model.dask import pack
from textclust.utils.threads import cores

TOPICS = ["invoice charge refund", "parcel courier delivery", "password reset locked"]
TEXTS = [f"{TOPICS[n % 3]} case{n}" for n in range(60)]
LABELS = [30, 7, None] * 2 + [None] * 54
NEW = pd.Series([*TEXTS[::-1], "", None, "nothing like the rest"], index=[n // 2 for n in range(63)])
LOOPBACK = "127.0.0.1"


@pytest.fixture(scope="module")
def model():
    return TextClusterer(3, "tfidf").fit(TEXTS, LABELS)


@pytest.fixture(scope="module")
def client():
    quiet = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=2, host=LOOPBACK, dashboard_address=None, scheduler_kwargs=quiet
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def watched(tmp_path):
    """A model that notes in `events` what workers do with it. The file `fault` makes case30 fail."""
    events, fault, test_process = tmp_path / "events", tmp_path / "fault", os.getpid()

    def note(event):
        with events.open("a") as file:
            print(os.getpid(), event, file=file)

    class Watched(TFIDF):
        def __setstate__(self, state):
            note("load")
            super().__setstate__(state)

        def transform(self, texts):
            if os.getpid() != test_process:
                note(f"start-on-{cores()}-cores")
                if TEXTS[30] in texts and fault.exists():
                    if fault.read_text() == "error":
                        raise RuntimeError("out of luck")
                    fault.unlink()
                    note("killed")
                    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
                time.sleep(0.02)  # long enough for another thread to cut in, if it could
                note("end")
            return super().transform(texts)

    return TextClusterer(3, Watched()).fit(TEXTS, LABELS)


def events(folder):
    """What each worker process noted, in order."""
    return (
        pd.read_csv(folder / "events", sep=" ", names=["process", "event"]).groupby("process").event.agg(list)
    )


@pytest.fixture
def predict(tmp_path, monkeypatch, watched):
    """`textclust predict` with the watched model, on a folder of twelve files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("textclust.tables.table.BLOCK_ROWS", 4)
    monkeypatch.setattr("textclust.load", lambda path: watched)
    dd.from_pandas(NEW.reset_index(name="text"), npartitions=12).to_parquet("in", write_index=False)
    return lambda *options: main(["predict", "model.textclust", "in", *options])


COLLECTIONS = {
    "series": lambda: dd.from_pandas(NEW, npartitions=5),
    "frame": lambda: dd.from_pandas(NEW.to_frame("message"), npartitions=5),
    "array": lambda: da.from_array(NEW.to_numpy(object), chunks=13),
    "column": lambda: da.from_array(NEW.to_numpy(object)[:, None], chunks=13),
    "bag": lambda: db.from_sequence(NEW.tolist(), npartitions=5).filter(lambda text: True),
}


@pytest.mark.parametrize("kind", COLLECTIONS)
def test_every_collection_gives_the_single_process_result(model, monkeypatch, kind):
    monkeypatch.setattr("textclust.model.predictor.CHUNK", 8)

    def computed(method):
        return getattr(model, method)(COLLECTIONS[kind]()).compute(scheduler="threads")

    assert list(computed("predict")) == list(model.predict(NEW))
    for method in ("transform", "predict_proba"):
        np.testing.assert_allclose(np.array(computed(method)), getattr(model, method)(NEW), atol=1e-5)
    found = pd.DataFrame(computed("assign"), dtype=object).astype({"confidence": float, "status": "str"})
    pd.testing.assert_frame_equal(found.reset_index(drop=True), model.assign(NEW), atol=1e-5)


def test_clusters_line_up_with_their_rows(model):
    frame = dd.from_pandas(NEW.to_frame("text"), npartitions=6).clear_divisions()
    frame = frame[frame.index.to_series() >= 10]  # leaves a partition empty
    found = frame.assign(cluster=model.predict(frame["text"])).compute()
    assert found["cluster"].tolist() == list(model.predict(found["text"])) and len(found) == 43
    assert model.transform(frame["text"]).compute().shape == model.transform(found["text"]).shape


@pytest.mark.parametrize(
    "names", [["bill", "post", "login"], [3, 2**60 + 1, 1], [0.5, 1.5, 2.5], [True, False, True]]
)
def test_results_can_be_written_to_parquet(tmp_path, names):
    model, texts = TextClassifier("tfidf").fit(TEXTS, names * 20), pd.Series(["", None, *TEXTS[:4]])
    lazy = dd.from_pandas(texts, npartitions=3)  # no text of the first partition has a cluster
    for name, frame in {"assign": model.assign(lazy), "predict": model.predict(lazy).to_frame()}.items():
        frame.to_parquet(tmp_path / name)
        clusters = pd.read_parquet(tmp_path / name)["cluster"]
        assert clusters[:2].isna().all() and clusters[2:].tolist() == [*names, names[0]]


def test_numbers_and_new_clusters_can_be_written_as_text(model, tmp_path):
    model.assign(dd.from_pandas(NEW, npartitions=2)).astype({"cluster": "str"}).to_parquet(tmp_path)
    assert set(pd.read_parquet(tmp_path)["cluster"].dropna()) == set(map(str, model.classes_))


def test_set_output_leaves_a_collection_lazy():
    model = TextClusterer(3, "tfidf").set_output(transform="pandas").fit(TEXTS, LABELS)
    with config_context(transform_output="pandas"):
        vectors = model.transform(dd.from_pandas(NEW, npartitions=2))
    assert isinstance(vectors, da.Array)
    np.testing.assert_allclose(vectors.compute(), model.transform(NEW), atol=1e-5)


@pytest.mark.parametrize("keys", [["shop"], ["shop", "order"]], ids=["categorical", "two levels"])
def test_the_declared_index_is_the_computed_one(model, keys):
    frame = pd.DataFrame({"text": TEXTS[:4], "shop": pd.Categorical([*"aabb"]), "order": [1, 2, 1, 2]})
    texts = dd.from_pandas(frame, npartitions=2).groupby(keys, observed=True)["text"].first()
    for lazy in (model.predict(texts), model.assign(texts)):
        assert lazy.reset_index().dtypes[keys].equals(lazy.compute().reset_index().dtypes[keys])


def test_nothing_runs_until_it_is_computed_and_a_later_fit_changes_nothing():
    model = TextClassifier("tfidf").fit(TEXTS, [1, 2, 3] * 20)
    model.predict(db.from_delayed([delayed(pytest.fail)("computed")]))
    clusters = model.predict(dd.from_pandas(pd.Series(TEXTS[:3])))
    model.fit(TEXTS, ["a", "b", "c"] * 20)
    assert clusters.compute().tolist() == [1, 2, 3]


def test_mistakes_are_refused_at_once(model):
    frame = dd.from_pandas(pd.DataFrame({"text": TEXTS, "other": 1}))
    with pytest.raises(ValueError, match="one column"):
        model.predict(frame)
    with pytest.raises(TypeError, match="not a Delayed"):
        model.predict(delayed(TEXTS))
    with pytest.raises(NotFittedError):
        TextClusterer().predict(frame["text"])


def test_a_worker_loads_the_model_once_and_runs_one_call_at_a_time(client, watched, tmp_path):
    texts = dd.from_pandas(NEW, npartitions=16)
    assert watched.predict(texts).compute(scheduler=client).tolist() == list(watched.predict(NEW))
    on_workers = events(tmp_path).drop(os.getpid(), errors="ignore")
    assert len(on_workers) and on_workers.sum().count("end") >= texts.npartitions
    for noted in on_workers:
        assert noted == ["load", *["start-on-2-cores", "end"] * (len(noted) // 2)]


def test_an_encoders_folder_is_sent_and_the_fitted_texts_are_not(client, tmp_path):
    model = TextClusterer(3, tiny_model(tmp_path / "encoder")).fit(TEXTS, LABELS)
    assert not any(text.encode() in pack(model) for text in TEXTS[::7])
    expected, vectors = model.transform(NEW), model.transform(dd.from_pandas(NEW, npartitions=4))
    shutil.rmtree(tmp_path / "encoder")
    np.testing.assert_allclose(vectors.compute(scheduler=client), expected, atol=1e-5)


def test_a_collection_survives_a_killed_worker(client, watched, tmp_path):
    (tmp_path / "fault").write_text("kill")
    found = watched.predict(dd.from_pandas(NEW, npartitions=12)).compute(scheduler=client)
    assert found.tolist() == list(watched.predict(NEW)) and "killed" in events(tmp_path).sum()


def test_the_command_survives_a_killed_worker(client, predict, tmp_path):
    assert predict("-o", "alone") == 0
    Path("fault").write_text("kill")
    assert predict("-o", "shared", "--scheduler", client.scheduler.address) == 0
    pd.testing.assert_frame_equal(pd.read_parquet("shared"), pd.read_parquet("alone"), check_exact=True)
    assert len(pd.read_parquet("shared")) == len(NEW) and "killed" in events(tmp_path).sum()


@pytest.mark.parametrize("output", ["out", "earlier.csv"])
def test_a_failed_run_leaves_nothing_and_loses_nothing(client, predict, capsys, output):
    Path("fault").write_text("error")
    Path("earlier.csv").write_text("last month's")
    assert predict("-o", output, "--scheduler", client.scheduler.address) == 1
    assert "out of luck" in capsys.readouterr().err.splitlines()[-1]
    assert {path.name for path in Path().iterdir()} == {"in", "fault", "events", "earlier.csv"}
    assert Path("earlier.csv").read_text() == "last month's"


def test_a_worker_without_textclust_is_named_as_the_cause_and_lives(client, predict, capsys):
    def execute(code):
        exec(code)

    client.wait_for_workers(2)
    workers = client.nthreads()
    client.run(execute, "import sys; sys.modules['textclust.model.dask'] = None")
    try:
        assert predict("--scheduler", client.scheduler.address) == 1
    finally:
        client.run(execute, "import sys; del sys.modules['textclust.model.dask']")
    assert "ModuleNotFoundError" in capsys.readouterr().err and client.nthreads() == workers


def test_an_unreachable_scheduler_gets_one_line(predict, monkeypatch, capsys):
    monkeypatch.setattr("textclust.commands.scheduler.TIMEOUT", 0.3)
    with socket.socket() as reserved:  # a port of our own on which nothing listens
        reserved.bind((LOOPBACK, 0))
        assert predict("--scheduler", f"tcp://{LOOPBACK}:{reserved.getsockname()[1]}") == 1
    [line] = capsys.readouterr().err.splitlines()
    assert predict("--scheduler", "") == predict("--scheduler", f"{LOOPBACK}:port") == 1
    assert "No Dask scheduler answers" in line and not Path("in.clustered").exists()


def test_dask_is_needed_only_for_a_scheduler(model, tmp_path):
    model.save(tmp_path / "model.textclust")
    (tmp_path / "in").mkdir()
    NEW.to_frame("text").to_parquet(tmp_path / "in" / "0.parquet")
    code = (
        "import sys; from textclust.cli import main; command = ['predict', 'model.textclust', 'in']\n"
        "assert main(command) == 0 and not {'dask', 'distributed'} & sys.modules.keys()\n"
        "sys.modules['distributed'] = None; main([*command, '--scheduler', 'unused'])"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (
        done.stderr
        == 'textclust: --scheduler needs Dask. In a clone of textclust, run: pip install ".[dask]"\n'
    )
