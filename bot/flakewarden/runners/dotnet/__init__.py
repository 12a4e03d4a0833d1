"""dotnet test, with xUnit.net or MSTest."""

from flakewarden.runners.dotnet.dialect import DotnetDialect
from flakewarden.runners.runner import Runner

RUNNER = Runner("dotnet", dialect=DotnetDialect())
