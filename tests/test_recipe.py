"""A pretrained model runs as its publisher defines it or is refused, and nothing phones home."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import onnx
import pytest
from huggingface_hub import constants
from safetensors.numpy import load_file, save_file
from test_sentence import TEXTS, WIDTH, tiny_model, write_json

from textclust import TextClusterer, load
from textclust.encoders.pretrained import hub, onnx_graph, weights
from textclust.encoders.pretrained.hub import ENGLISH, PINNED, Checkpoint, fetch
from textclust.encoders.pretrained.onnx_graph import bert_network
from textclust.encoders.pretrained.recipe import PINNED_RECIPES, read_recipe
from textclust.encoders.pretrained.sentence import SentenceEncoder
from textclust.example import load_example
from textclust.utils.arrays import unit_rows

TABLE = np.random.default_rng(0).normal(size=(30522, 4)).astype(np.float32)
LOST_CARD, QUERY = [2439, 4003], [23032, 1024]
PROMPTS = "config_sentence_transformers.json"
OUTPUTS = {
    "last_hidden_state": ("float[n, l, 4]", "Identity(tokens)"),
    "logits": ("float[n, l, 4]", "Neg(tokens)"),
    "sentence_embedding": ("float[n, 4]", "ReduceMin<axes = [1], keepdims = 0>(tokens)"),
}


@pytest.fixture
def folder(tmp_path):
    return Path(tiny_model(tmp_path / "model"))


def vector(model, text="lost card"):
    return SentenceEncoder(str(model), exact=True).fit_transform([text])[0]


def token_vectors(folder, ids):
    return bert_network(weights.read_bert(fetch(str(folder))), exact=True)(np.array([[101, *ids, 102]]))[0]


def points_along(found, expected):
    return np.allclose(found, unit_rows(expected[None])[0], atol=1e-3)


def as_onnx(folder, outputs, family="other", external=None):
    """Move a tiny model's weights into a graph, which itself only looks tokens up in `TABLE`."""
    declared = ", ".join(f"{OUTPUTS[name][0]} {name}" for name in outputs)
    nodes = " ".join(f"{name} = {OUTPUTS[name][1]}" for name in outputs)
    model = onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["" : 17]> g (int64[n, l] input_ids) => ({declared})'
        f"{{ tokens = Gather(table, input_ids) {nodes} }}"
    )
    arrays = load_file(folder / "model.safetensors") | {"table": TABLE}
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(array, name) for name, array in arrays.items()
    )
    (folder / "model.safetensors").unlink()
    (folder / "onnx").mkdir()
    onnx.save(model, folder / "onnx/model.onnx", save_as_external_data=bool(external), location=external)
    configure(folder, model_type=family)


def configure(folder, **settings):
    write_json(folder / "config.json", json.loads((folder / "config.json").read_text()) | settings)


@pytest.fixture
def served(folder, tmp_path, monkeypatch):
    """`folder` as the model tiny/model, on a mock of Hugging Face on loopback. Lists the requests."""
    requests, commit = [], hashlib.sha1(bytes(tmp_path)).hexdigest()

    def listing():
        files = [path for path in folder.rglob("*") if path.is_file()]
        return [
            {
                "type": "file",
                "path": path.relative_to(folder).as_posix(),
                "size": path.stat().st_size,
                "oid": "0",
            }
            for path in files
        ]

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(SimpleNamespace(path=self.path, agent=self.headers["User-Agent"]))
            if "/resolve/" in self.path:
                body = (folder / self.path.partition(f"{commit}/")[2]).read_bytes()
            else:
                body = json.dumps(
                    listing() if "/tree/" in self.path else {"id": "tiny/model", "sha": commit}
                ).encode()
            self.send_response(200)
            headers = {
                "ETag": hashlib.sha1(body).hexdigest(),
                "X-Repo-Commit": commit,
                "Content-Length": len(body),
            }
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
        yield requests
        server.shutdown()


def test_a_download_asks_for_the_models_files_and_nothing_else(folder, served, monkeypatch):
    monkeypatch.setenv("AI_AGENT", "some-agent")  # which the client's telemetry would report
    write_json(folder / PROMPTS, {"truncate_dim": 5})
    assert np.array_equal(vector("tiny/model"), vector(folder)) and len(vector(folder)) == 5
    assert served and all(
        "/tiny/model" in request.path and "agent/" not in request.agent for request in served
    )


def test_a_saved_encoder_needs_none_of_the_files_that_its_recipe_came_from(folder, served):
    write_json(folder / PROMPTS, {"truncate_dim": 5})
    encoder = SentenceEncoder("tiny/model").fit(TEXTS)
    (encoder.load().checkpoint.folder / PROMPTS).unlink()
    served.clear()
    assert SentenceEncoder("tiny/model").set_state(encoder.get_state()).transform(TEXTS).shape == (5, 5)
    assert not served


def test_a_run_leaves_no_device_id_and_imports_no_tensorflow(folder, tmp_path):
    (home := tmp_path / "home").mkdir()
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    code = "import os, sys; from textclust.encoders.pretrained.sentence import SentenceEncoder as S;"
    code += "S(sys.argv[1]).transform(['card']); assert not {'keras', 'tensorflow'} & set(sys.modules);"
    code += "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    subprocess.run([sys.executable, "-c", code, folder], check=True, env=kept | {"HOME": str(home)})
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("name", PINNED)
def test_a_pinned_recipe_is_the_one_in_the_publishers_files(name):
    settings = hub.download_settings(name, PINNED[name])
    checkpoint = (
        fetch(name)
        if name == ENGLISH
        else Checkpoint(name, PINNED[name], settings, settings / hub.SAFETENSORS)
    )
    assert read_recipe(checkpoint) == PINNED_RECIPES[PINNED[name]]


def test_a_copy_of_the_default_model_runs_as_the_default():
    copy = SentenceEncoder(str(fetch(ENGLISH).folder)).fit([])
    assert copy.revision_.startswith("sha256:") and copy.recipe_ == SentenceEncoder().fit([]).recipe_


@pytest.mark.parametrize("modules", [None, [{"type": "models.Pooling", "path": "1_Pooling"}]])
def test_missing_pooling_settings_are_refused(folder, modules):
    shutil.rmtree(folder / "1_Pooling")
    configure(folder, architectures=["BertForMaskedLM"])  # as some sentence encoders still say
    if modules:
        write_json(folder / "modules.json", modules)
    with pytest.raises(ValueError, match="how to pool.*1_Pooling/config.json"):
        vector(folder)


def test_pooling_settings_are_read_from_where_the_modules_say(folder, served):
    write_json(folder / "modules.json", [{"type": "models.Pooling", "path": "2_Pooling"}])
    write_json(folder / "2_Pooling/config.json", {"pooling_mode": "max"})
    assert points_along(vector("tiny/model"), token_vectors(folder, LOST_CARD).max(axis=0))


def test_a_masked_language_model_with_the_oldest_names_gets_the_mean(folder):
    expected, arrays = vector(folder), load_file(folder / "model.safetensors")
    old = {
        "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): array
        for name, array in arrays.items()
    }
    save_file(old | {"cls.predictions.bias": np.zeros(3)}, folder / "model.safetensors")
    shutil.rmtree(folder / "1_Pooling")
    configure(folder, architectures=["BertForMaskedLM"])
    assert np.array_equal(vector(folder), expected)


def test_weights_in_bfloat16_load(folder):
    expected, arrays = vector(folder), load_file(folder / "model.safetensors")
    save_file(
        {name: array.astype(ml_dtypes.bfloat16) for name, array in arrays.items()},
        folder / "model.safetensors",
    )
    assert vector(folder) @ expected > 0.999


@pytest.mark.parametrize(
    ("own", "tokenizers", "length"), [(None, 20, 20), (10, 20, 10), (None, 10**30, 40), (99, None, 40)]
)
def test_the_token_limit_is_the_publishers(folder, own, tokenizers, length):
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": own})
    write_json(folder / "tokenizer_config.json", {"model_max_length": tokenizers})
    expected = token_vectors(folder, LOST_CARD[1:] * (length - 2)).mean(axis=0)
    assert points_along(vector(folder, "card " * 100), expected)


@pytest.mark.parametrize(
    ("settings", "prompt"),
    [
        ({"prompts": {"a": "query: ", "clustering": "other"}, "default_prompt_name": "a"}, QUERY),
        ({"prompts": {"Clustering": "query: "}, "default_prompt_name": None}, QUERY),
        ({"prompts": {"query": "query: ", "document": ""}}, []),
    ],
)
def test_the_publishers_prompt_is_used(folder, settings, prompt):
    write_json(folder / PROMPTS, settings)
    tokens = token_vectors(folder, prompt + LOST_CARD)
    [pooled], [first_word] = SentenceEncoder(str(folder), exact=True).views(["lost card"])
    assert points_along(pooled, tokens.mean(axis=0))
    assert np.allclose(first_word, tokens[-3] - tokens.mean(axis=0), atol=1e-2)


def test_a_prompt_can_be_left_out_of_the_pooling_and_the_vector_cut_short(folder):
    write_json(folder / PROMPTS, {"prompts": {"a": "query: "}, "default_prompt_name": "a", "truncate_dim": 6})
    write_json(folder / "1_Pooling/config.json", {"pooling_mode": "mean", "include_prompt": False})
    assert points_along(vector(folder), token_vectors(folder, QUERY + LOST_CARD)[3:, :6].mean(axis=0))


@pytest.mark.parametrize(
    ("name", "card", "prompt"),
    [
        ("multilingual-e5-base", "", QUERY),
        ("models--intfloat--e5-small-v2/snapshots/0", "", QUERY),
        ("renamed", '# Each input text should start with "query: " or "passage: ".', QUERY),
        ("e5-small-trials/minilm", "", []),
        ("phase5-base", "", []),
    ],
)
def test_e5_is_known_by_its_name_or_its_card(folder, tmp_path, name, card, prompt):
    (folder / "README.md").write_text(card)
    copy = shutil.copytree(folder, tmp_path / name)
    assert points_along(vector(copy), token_vectors(folder, prompt + LOST_CARD).mean(axis=0))


@pytest.mark.parametrize("pooling", ["cls", None])
def test_an_encoder_saved_without_a_recipe_runs_as_it_did(tmp_path, pooling):
    folder = Path(tiny_model(tmp_path / "e5-small"))
    write_json(folder / "1_Pooling/config.json", {"pooling_mode": pooling})
    write_json(folder / "tokenizer_config.json", {"model_max_length": 3})
    write_json(folder / PROMPTS, {"truncate_dim": 6})
    state = {"revision": fetch(str(folder)).revision, "tuned": [], "mix": None}
    old, tokens = SentenceEncoder(str(folder), exact=True).set_state(state), token_vectors(folder, LOST_CARD)
    for encoder in old, SentenceEncoder(str(folder), exact=True).set_state(old.get_state()):
        assert points_along(
            encoder.transform(["lost card"])[0], tokens[0] if pooling else tokens.mean(axis=0)
        )


def test_recipes_do_not_share_cached_vectors(folder):
    assert len(vector(folder)) == WIDTH
    write_json(folder / PROMPTS, {"truncate_dim": 6})
    assert len(vector(folder)) == 6


@pytest.mark.parametrize("family", ["bert", "other"])
@pytest.mark.parametrize("outputs", [["last_hidden_state", "sentence_embedding"], ["sentence_embedding"]])
def test_a_graphs_own_sentence_embedding_is_used(folder, tmp_path, family, outputs):
    as_onnx(folder, outputs, family)
    write_json(folder / "modules.json", [{"type": "sentence_transformers.models.Dense"}])
    assert points_along(vector(folder), TABLE[[101, *LOST_CARD, 102]].min(axis=0))
    model = TextClusterer(2, folder).fit(TEXTS, ["a", "b", None, None, None])
    model.save(tmp_path / "saved")
    assert np.array_equal(load(tmp_path / "saved").predict_proba(TEXTS), model.predict_proba(TEXTS))


def test_logits_are_passed_over(folder):
    as_onnx(folder, ["logits", "last_hidden_state"])
    assert points_along(vector(folder), TABLE[[101, *LOST_CARD, 102]].mean(axis=0))


@pytest.mark.parametrize("family", ["bert", "other"])
def test_a_graph_with_only_logits_is_refused(folder, family):
    as_onnx(folder, ["logits"], family)
    with pytest.raises(ValueError, match="gives logits"):
        vector(folder)


@pytest.mark.parametrize(("family", "external"), [("bert", "model.onnx_data"), ("other", "arrays.bin")])
def test_external_data_loads_from_the_hubs_cache(folder, served, family, external):
    tokens = token_vectors(folder, LOST_CARD) if family == "bert" else TABLE[[101, *LOST_CARD, 102]]
    as_onnx(folder, ["last_hidden_state"], family, external)
    assert points_along(vector("tiny/model"), tokens.mean(axis=0))


def test_a_folders_external_data_is_part_of_its_revision(folder):
    as_onnx(folder, ["last_hidden_state"], external="arrays.bin")
    found, data = fetch(str(folder)), folder / "onnx/arrays.bin"
    assert fetch(str(folder), hub.folder_revision(found.files[:-1])) == found  # as format 2 saved it
    data.write_bytes(bytes(data.stat().st_size + 1))
    with pytest.raises(ValueError, match="are not revision"):
        fetch(str(folder), found.revision)
    data.unlink()
    with pytest.raises(FileNotFoundError, match="lacks .*arrays.bin"):
        vector(folder)


def test_external_data_must_lie_in_the_models_folder(folder):
    as_onnx(folder, ["last_hidden_state"], external="arrays.bin")
    (folder / "onnx/arrays.bin").rename(folder / "arr.bin")
    graph = folder / "onnx/model.onnx"
    graph.write_bytes(graph.read_bytes().replace(b"arrays.bin", b"../arr.bin"))
    with pytest.raises(ValueError, match="unreadable"):
        vector(folder)


@pytest.mark.parametrize(("module", "function"), [(weights, "read_arrays"), (onnx_graph, "open_session")])
@pytest.mark.parametrize(
    "error", [MemoryError(), RuntimeError("std::bad_alloc"), OSError("Cannot allocate memory (os error 12)")]
)
def test_too_little_memory_is_not_called_damage(tmp_path, monkeypatch, module, function, error):
    def fail(*args, **kwargs):
        raise error

    monkeypatch.setattr(module, function, fail)
    with pytest.raises(MemoryError, match="Out of memory"):
        vector(tiny_model(tmp_path / "model", seed=12))


def test_the_best_effort_follows_the_recipe(folder, tmp_path):
    write_json(folder / PROMPTS, {"prompts": {"a": "query: "}, "default_prompt_name": "a", "truncate_dim": 6})
    texts, labels = load_example()["text"], load_example()["label"]
    model = TextClusterer(9, folder, effort="best").fit(texts, labels)
    assert model.encoder_.tuned_ and model.encoder_.mix_["means"].shape == (2, 6)
    assert model.score(texts, labels) > 0.8
    model.save(tmp_path / "saved")
    assert np.array_equal(load(tmp_path / "saved").predict_proba(texts), model.predict_proba(texts))
