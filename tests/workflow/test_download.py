"""Kaggle's real client, pointed at a stand-in server on loopback."""

import base64
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from project import Project

pytest.importorskip("kagglesdk")

SERVED = {"data_train.csv": "data_train.csv.zip", "sampleSubmission.csv": "sampleSubmission.csv"}
# Every Python that the run starts gets our server as the client's only address, or else ends.
REDIRECT = """
import os
try:
    from kagglesdk.kaggle_env import KaggleEnv, _env_to_endpoint, get_endpoint
    _env_to_endpoint.update(dict.fromkeys(KaggleEnv, "http://127.0.0.1:{port}"))
    assert get_endpoint(KaggleEnv.PROD) == "http://127.0.0.1:{port}"
except Exception:
    os._exit(3)
"""


class Kaggle(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append((asked["competitionName"], asked["fileName"]))
        if self.headers["Authorization"] != f"Basic {base64.b64encode(b'tester:right').decode()}":
            return self.send_error(401)
        self.send_response(302)
        self.send_header("Location", f"/storage/{SERVED[asked['fileName']]}?signature=1")
        return self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "7")
        self.send_header("Last-Modified", "Sat, 01 Jan 2022 00:00:00 GMT")
        self.end_headers()
        self.wfile.write(b"fetched")


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Kaggle) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def download(server, folder, key, **options):
    (folder / "sitecustomize.py").write_text(REDIRECT.format(port=server.server_port))
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "PYTHONPATH": str(folder)}
    env |= {"KAGGLE_USERNAME": "tester", "KAGGLE_KEY": key}
    printed = Project(folder).run("download", env=env, **options)
    files = (x for x in (folder / "data").iterdir() if "synthetic" not in x.name)
    return printed, {path.name: path.read_text() for path in files}


def test_both_files_arrive_under_names_that_the_workflow_reads(server, tmp_path):
    assert download(server, tmp_path, "right")[1] == dict.fromkeys(SERVED.values(), "fetched")
    assert server.asked == [("cil-collaborative-filtering-2022", name) for name in SERVED]


def test_a_refusal_says_what_to_do_and_leaves_the_users_file(server, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/data_train.csv").write_text("mine")
    printed, files = download(server, tmp_path, "wrong", fails=True)
    assert "401" in printed and "kaggle auth login" in printed and "Traceback" not in printed
    assert files == {"data_train.csv": "mine"}
    assert [name for _, name in server.asked] == ["sampleSubmission.csv"]
