"""The loopback Hub, with the requests that create repositories, commit to them, and load Parquet from them."""

import base64
import hashlib
import json
from urllib.parse import parse_qs

from loopback_hub import LoopbackHub, Refusal, Reply, json_reply

TOKEN = "hf_loopbackWriteToken"

_REPO = r"(?P<kind>dataset|space)s/(?P<repo_id>[^/]+/[^/]+)"
_LARGE = (".png", ".parquet")


class UploadHub(LoopbackHub):
    def __init__(self):
        super().__init__()
        self.sdks = {}
        # Given a request, it may return a Reply to send instead of the usual one.
        self.intercept = lambda request: None
        self._large_files = {}
        self.routes += [
            (("POST",), "/api/repos/create", self._create),
            (("POST",), "/api/validate-yaml", lambda request: json_reply({})),
            (("POST",), f"/api/{_REPO}/preupload/main", self._preupload),
            (("POST",), f"/api/{_REPO}/commit/main", self._commit),
            (("POST",), rf"/{_REPO}\.git/info/lfs/objects/batch", self._batch),
            (("PUT",), "/lfs/(?P<oid>[0-9a-f]+)", self._put),
            (("GET",), f"/api/{_REPO}/tree/(?P<revision>[^/]+)/(?P<folder>.+)", self._subtree),
            (("POST",), f"/api/{_REPO}/paths-info/(?P<revision>[^/]+)", self._paths_info),
        ]

    def files(self, repo_id, kind="space"):
        return self.repos[kind, repo_id].at()[1]

    def commit_counts(self):
        """By repository, without the commit that each is created with."""
        return {repo_id: len(repo.commits) - 1 for (_, repo_id), repo in self.repos.items()}

    def answer(self, request):
        if reply := self.intercept(request):
            return reply
        writes = request.method == "POST" and "/paths-info/" not in request.path
        if writes and request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return json_reply({"error": "Invalid credentials"}, 401)
        return super().answer(request)

    def _info(self, request, kind, repo_id, revision):
        info = json.loads(super()._info(request, kind, repo_id, revision).body)
        return json_reply(info | {"private": bool(self.repos[kind, repo_id].token)})

    def _entries(self, request, kind, repo_id, revision):
        return json.loads(self._tree(request, kind, repo_id, revision).body)

    def _subtree(self, request, folder, **repo):
        entries = [entry for entry in self._entries(request, **repo) if entry["path"].startswith(f"{folder}/")]
        if not entries:
            raise Refusal(404, "EntryNotFound")
        return json_reply(entries)

    def _paths_info(self, request, **repo):
        paths = parse_qs(request.body.decode())["paths"]
        return json_reply([entry for entry in self._entries(request, **repo) if entry["path"] in paths])

    def _create(self, request):
        asked = json.loads(request.body)
        kind, repo_id = asked["type"], f"{asked['organization']}/{asked['name']}"
        url = {"url": f"{self.url}/{kind}s/{repo_id}"}
        if (kind, repo_id) in self.repos:
            return json_reply(url, 409)
        private = asked.get("private") or asked.get("visibility") == "private"
        self.add_repo(repo_id, {".gitattributes": b"*.png filter=lfs\n"}, kind, TOKEN if private else None)
        self.sdks[repo_id] = asked.get("sdk")
        return json_reply(url)

    def _preupload(self, request, kind, repo_id):
        held = self.repo(request, kind, repo_id).at()[1]

        def entry(name):
            large, content = name.endswith(_LARGE), held.get(name)
            answer = {"path": name, "uploadMode": "lfs" if large else "regular", "shouldIgnore": False}
            if content is None:
                return answer
            digest = hashlib.sha256(content) if large else hashlib.sha1(b"blob %d\0" % len(content) + content)
            return answer | {"oid": digest.hexdigest()}

        return json_reply({"files": [entry(file["path"]) for file in json.loads(request.body)["files"]]})

    def _batch(self, request, kind, repo_id):
        objects = json.loads(request.body)["objects"]
        for each in objects:
            if each["oid"] not in self._large_files:
                each["actions"] = {"upload": {"href": f"{self.url}/lfs/{each['oid']}"}}
        return json_reply({"objects": objects})

    def _put(self, request, oid):
        if hashlib.sha256(request.body).hexdigest() != oid:
            raise Refusal(400, "WrongContent")
        self._large_files[oid] = request.body
        return Reply(200, b"", {})

    def _commit(self, request, kind, repo_id):
        repo, changes = self.repo(request, kind, repo_id), {}
        for line in map(json.loads, request.body.splitlines()):
            key, value = line["key"], line["value"]
            if key == "header" and value.get("parentCommit", repo.at()[0]) != repo.at()[0]:
                raise Refusal(412, "BranchHasMoved")
            if key == "file":
                changes[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile":
                changes[value["path"]] = self._large_files[value["oid"]]
            elif key == "deletedFile":
                changes[value["path"]] = None
        sha = repo.commit(changes)
        return json_reply({"commitOid": sha, "commitUrl": f"{self.url}/{kind}s/{repo_id}/commit/{sha}"})
