"""Takes `gate` off a step that has it already, so that its tests are seen and no gate wraps another."""

import re

from flakewarden.setup.fit.documents import Table, table, text_of

_GATE = re.compile(r"(?:\S+ -m )?\S*flakewarden[ .]gate\b(?P<options>(?:\\\n|.)*?)\s--\s[\s\\]*")
_PLATFORM = re.compile(r"--platform[= ][\"']?((?:\$\{\{.*?\}\}|[^\s\"'])+)")


def calls_gate(script: str) -> bool:
    return bool(_GATE.search(script))


def without_gate(step: Table) -> Table:
    inputs = table(step.get("with"))
    if "command" in inputs and "flakewarden" in text_of(step):
        return _from_action(step, inputs)
    if not isinstance(script := step.get("run"), str) or not calls_gate(script):
        return step
    platforms = [name for gate in _GATE.finditer(script) for name in _PLATFORM.findall(gate["options"])]
    return _on(",".join(dict.fromkeys(platforms)), step | {"run": _GATE.sub("", script)})


def _from_action(step: Table, inputs: Table) -> Table:
    bare = {key: value for key, value in step.items() if key not in ("uses", "with")}
    bare |= {"run": inputs["command"], "shell": "bash"}
    bare["working-directory"] = inputs.get("working-directory", ".")  # an action ignores the job's default
    return _on(str(inputs.get("platform", "")), bare)


def _on(platforms: str, step: Table) -> Table:
    env = table(step.get("env")) | {"FLAKEWARDEN_PLATFORM": platforms}
    return step | {"env": env} if platforms else step
