"""Files, trees, commits and refs."""

import base64
from urllib.parse import quote

from ..state.git import Commit
from ..state.profile import RepositoryProfile
from .scalars import Json, timestamp

MAX_INLINE_BYTES = 1024 * 1024


def pointer(repo: RepositoryProfile, kind: str, sha: str) -> Json:
    return {"sha": sha, "url": f"{repo.url}/git/{kind}s/{sha}"}


def file_entry(repo: RepositoryProfile, ref: str, path: str, blob: str) -> Json:
    url = f"{repo.url}/contents/{quote(path)}?ref={quote(ref)}"
    git_url, html_url = pointer(repo, "blob", blob)["url"], f"{repo.html_url}/blob/{quote(f'{ref}/{path}')}"
    return {
        "type": "file",
        "name": path.rpartition("/")[2],
        "path": path,
        "sha": blob,
        "size": len(repo.git.blobs[blob]),
        "url": url,
        "git_url": git_url,
        "html_url": html_url,
        "download_url": f"{repo.html_url}/raw/{quote(f'{ref}/{path}')}",
        "_links": {"self": url, "git": git_url, "html": html_url},
    }


def file(repo: RepositoryProfile, ref: str, path: str, blob: str) -> Json:
    """A large file comes without its content, which its blob has."""
    content = repo.git.blobs[blob]
    inline = len(content) <= MAX_INLINE_BYTES
    return {
        **file_entry(repo, ref, path, blob),
        "encoding": "base64" if inline else "none",
        "content": base64.encodebytes(content).decode() if inline else "",
    }


def blob(repo: RepositoryProfile, sha: str) -> Json:
    content = repo.git.blobs[sha]
    return {
        **pointer(repo, "blob", sha),
        "node_id": f"B_{sha}",
        "size": len(content),
        "encoding": "base64",
        "content": base64.encodebytes(content).decode(),
    }


def tree(repo: RepositoryProfile, sha: str) -> Json:
    entries = [
        {"path": path, "mode": "100644", "type": "blob", **pointer(repo, "blob", blob)}
        for path, blob in sorted(repo.git.trees[sha].items())
    ]
    return {**pointer(repo, "tree", sha), "tree": entries, "truncated": False}


def commit(repo: RepositoryProfile, commit: Commit) -> Json:
    def link(sha: str) -> Json:
        return {**pointer(repo, "commit", sha), "html_url": f"{repo.html_url}/commit/{sha}"}

    author = {"name": commit.author, "email": "git@example.com", "date": timestamp(commit.created_at)}
    return {
        **link(commit.sha),
        "node_id": f"C_{commit.sha}",
        "message": commit.message,
        "author": author,
        "committer": author,
        "tree": pointer(repo, "tree", commit.tree),
        "parents": [link(parent) for parent in commit.parents],
        "verification": {
            "verified": False,
            "reason": "unsigned",
            **dict.fromkeys(("payload", "signature", "verified_at")),
        },
    }


def ref(repo: RepositoryProfile, branch: str) -> Json:
    return {
        "ref": f"refs/heads/{branch}",
        "node_id": f"REF_{branch}",
        "url": f"{repo.url}/git/refs/heads/{quote(branch)}",
        "object": {"type": "commit", **pointer(repo, "commit", repo.git.branches[branch].sha)},
    }
