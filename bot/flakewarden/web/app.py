"""Puts the routes together. A route whose secret is unset is not there."""

from fastapi import FastAPI

from flakewarden.workspace import Warden


def create_app(warden: Warden, *, loopback: bool = True) -> FastAPI:
    return FastAPI(title="flakewarden", docs_url=None, redoc_url=None, openapi_url=None)
