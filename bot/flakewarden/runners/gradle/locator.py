"""A test whose trace passes through Gradle."""

from flakewarden.runners import jvm
from flakewarden.runners.locator import Sighting, shell_loop


class GradleLocator(jvm.JvmLocator):
    def recognises(self, seen: Sighting) -> bool:
        return (seen.runner == "gradle" or "org.gradle." in seen.failure) and super().recognises(seen)

    def repeat_command(self, seen: Sighting) -> str:
        if not (method := jvm.method_of(seen.test)):
            return ""
        return shell_loop(
            ["./gradlew", "cleanTest", "test", "--no-build-cache", "--tests", f"{seen.test.suite}.{method}"]
        )
