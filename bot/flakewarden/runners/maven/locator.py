"""Any other test on the JVM. Its build tool is a guess, so the command says which it is for."""

from flakewarden.runners import jvm
from flakewarden.runners.locator import Sighting, shell_loop


class MavenLocator(jvm.JvmLocator):
    def repeat_command(self, seen: Sighting) -> str:
        if not (method := jvm.method_of(seen.test)):
            return ""
        return shell_loop(["mvn", "test", f"-Dtest={seen.test.suite}#{method}"]) + "  # with Maven"
