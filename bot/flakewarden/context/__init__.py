"""Joins the settings, the database and GitHub for the work on one repository."""

from flakewarden.context.repo import Clock, ConnectedRepo, StoredRepo
from flakewarden.context.selection import LOCAL_REPOSITORY, Newcomer
from flakewarden.context.warden import Warden

__all__ = ["LOCAL_REPOSITORY", "Clock", "ConnectedRepo", "Newcomer", "StoredRepo", "Warden"]
