import base64


def put(api, content, **fields):
    encoded = base64.b64encode(content).decode()
    return api.put("/contents/data/list.json", json={"message": "Publish", "content": encoded, **fields})


def commit(api, content):
    entry = {"path": "list.json", "mode": "100644", "type": "blob", "content": content}
    tree = api.post("/git/trees", json={"tree": [entry]}).json()["sha"]
    return api.post("/git/commits", json={"message": "Publish", "tree": tree, "parents": []}).json()["sha"]


def test_a_file_is_read_from_its_own_branch_with_gits_sha(api, repo):
    repo.put_file("empty", "", branch="data")
    repo.put_file("a.txt", "text", branch="data")

    assert base64.b64decode(api.get("/contents/a.txt?ref=data").json()["content"]) == b"text"
    assert api.get("/contents/empty?ref=data").json()["sha"] == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
    assert api.get("/contents/a.txt").status_code == api.get("/contents/a.txt?ref=none").status_code == 404


def test_a_file_over_a_megabyte_comes_only_as_a_blob(api, repo):
    repo.put_file("big", content := bytes(2**20 + 1))

    file = api.get("/contents/big").json()
    assert file["content"] == ""
    assert base64.b64decode(api.get(file["git_url"]).json()["content"]) == content


def test_replacing_a_file_takes_the_sha_that_it_has_now(api, repo):
    first = put(api, b"1").json()["content"]["sha"]

    statuses = [put(api, b"2").status_code, *(put(api, each, sha=first).status_code for each in (b"3", b"4"))]

    assert statuses == [422, 200, 409]
    assert repo.file("data/list.json") == b"3"


def test_a_put_takes_only_base64_and_starts_no_branch(api):
    assert api.put("/contents/a", json={"message": "Add", "content": "{plain}"}).status_code == 422
    assert put(api, b"1", branch="data").status_code == 404


def test_an_orphan_branch_holds_only_its_own_files_and_is_made_once(api, repo):
    ref = {"ref": "refs/heads/data", "sha": commit(api, "[]")}

    assert [api.post("/git/refs", json=ref).status_code for _ in range(2)] == [201, 422]
    assert (repo.file("list.json", "data"), repo.file("README.md", "data")) == (b"[]", None)
