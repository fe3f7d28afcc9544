import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from failtrail.flows.patterns.vectors import vectors_for
from failtrail.model.errors import FailtrailError, TransientError
from failtrail.model.settings.patterns import PatternSettings
from failtrail.services.encoders import LocalEncoder
from failtrail.services.model_files import locate
from failtrail.warehouse import writing
from tests.flows.patterns.test_grouping import FIRST, LATER, night, patterns_of
from tests.support.subjects import signals


@pytest.fixture
def endpoint():
    """An embeddings service whose vectors all lie close together, as some models' do."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.calls.append((self.path, self.headers["Authorization"], body["input"]))
            vectors = LocalEncoder(PatternSettings().model)(body["input"])[:, :200]
            vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True) + 0.15
            data = [{"index": index, "embedding": vector.tolist()} for index, vector in enumerate(vectors)]
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(json.dumps({"data": data[::-1]}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.status = [], 200
        server.settings = (
            f'[patterns.endpoint]\nurl = "http://127.0.0.1:{server.server_port}/v1"\n'
            'model = "tiny"\napi_key_env = "EMBEDDINGS_KEY"'
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_changing_to_an_endpoint_keeps_the_ids_and_sends_each_text_once(ws, endpoint, monkeypatch):
    before = night(ws, signals("password", "refund", part=FIRST))
    ws.configure(endpoint.settings)
    monkeypatch.setenv("EMBEDDINGS_KEY", "k1")
    night(ws, signals("password", "refund", part=LATER))
    found = night(ws, signals("printer"))
    assert [patterns_of(found, subject) for subject in ("password", "refund", "printer")] == [
        {before["password-0"]},
        {before["refund-0"]},
        {"P-0003"},
    ]
    assert {call[:2] for call in endpoint.calls} == {("/v1/embeddings", "Bearer k1")}
    sent = [text for call in endpoint.calls for text in call[2]]
    assert len(sent) == len(set(sent))


def test_an_endpoints_faults_say_what_to_do(ws, endpoint, monkeypatch):
    ws.configure(endpoint.settings)
    with writing(ws.open()) as db:
        with pytest.raises(FailtrailError, match="Set EMBEDDINGS_KEY"):
            vectors_for(db, ["a question"])
        monkeypatch.setenv("EMBEDDINGS_KEY", "k1")
        for endpoint.status, kind in ((401, FailtrailError), (503, TransientError)):
            with pytest.raises(kind, match=f"answered {endpoint.status}"):
                vectors_for(db, ["a question"])


def test_a_model_comes_from_a_folder_and_an_incomplete_one_is_explained(ws):
    with writing(ws.open()) as db:
        by_name = vectors_for(db, ["Where is my parcel?"])
    tokenizer, graph = locate(PatternSettings().model)
    ws.write("encoder/tokenizer.json", tokenizer.read_bytes())
    ws.configure('[patterns]\nmodel = "encoder"')
    with writing(ws.open()) as db:
        with pytest.raises(FailtrailError, match=r"encoder must hold .*model\.onnx"):
            vectors_for(db, ["Where is my parcel?"])
        ws.write("encoder/model.onnx", graph.read_bytes())
        assert np.array_equal(vectors_for(db, ["Where is my parcel?"]), by_name)


@pytest.mark.parametrize("model", [PatternSettings().model, PatternSettings().multilingual_model])
def test_a_vector_does_not_depend_on_the_texts_beside_it(model):
    texts = [f"Where is my {thing}?" for thing in ("parcel", "refund", "card")] + ["It broke", "为什么"]
    encoder = LocalEncoder(model)
    assert np.array_equal(encoder(texts), np.vstack([encoder([text]) for text in texts]))
