"""The operations that agents get over MCP, and scripts over the dashboard's `/rpc`."""

from memorykit.errors import NotFound
from memorykit.memory import Memory
from memorykit.surfaces.tools import curation, reading, synthesis, tasks, writing
from memorykit.surfaces.tools.definition import Reply, Tool

TOOLS = {
    declared.name: declared
    for module in (reading, writing, curation, tasks, synthesis)
    for declared in vars(module).values()
    if isinstance(declared, Tool)
}


def named(name: str) -> Tool:
    if name not in TOOLS:
        raise NotFound(f"There is no tool {name!r}. The tools are {', '.join(TOOLS)}.")
    return TOOLS[name]


def call(memory: Memory, name: str, arguments: object) -> Reply:
    return named(name).call(memory, arguments)
