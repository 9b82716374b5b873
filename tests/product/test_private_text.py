"""`<private>` text stays in its file, and comes out of no command."""

import json

import pytest

from memorykit.errors import Refused
from memorykit.features.sync.merge import NoteMerge, conflict_copy
from memorykit.notes.note import Note
from memorykit.text.secrets import mask

LOG = """# 2026-03-03

- [K] The billing gateway is <private>hosted by zorb</private> in Tokyo
<private>

## The zorb talk
- [K] Billing moves to zorb in May

</private>

- [K] Billing closes on the first
"""
TOPIC = """<private>
# The zorb plan

Billing by zorb, see [it](zorb-deal.md)
One zorb → memory/skills.md#Relay
Two zorb
</private>

Billing is public knowledge

```ini
billing = <private>zorb.internal</private>
```
"""
SKILLS = """### [S] Relay
- **Note**: Billing goes through a relay <private>of zorb
- **Domain**: zorb
- **Context**: ends</private>

### [B] Billing vendor <private>zorb</private>
- **Note**: Ask before changing the billing vendor
"""


def test_no_command_prints_it_and_no_generated_text_holds_it(cli, vault, write, read):
    write("memory/2026-03-03.md", LOG)
    write("memory/topic.md", TOPIC)
    write("memory/skills.md", SKILLS)
    vault.distill()
    assert "zorb" in read("memory/knowledge.md") and "zorb" not in read("MEMORY.md")
    assert "in May" not in read("memory/knowledge.md") and "talk" not in read("memory/knowledge.md")
    for command in (
        "search billing",
        "context billing",
        "context --opening",
        "reflect billing",
        "show memory/topic.md:5 memory/topic.md:9",
        "show memory/topic.md#the-plan-nope",
        "show memory/skills.md#billing-vendr",
        "forget memory/topic.md:6",
        "rename Relay Proxy --dry-run",
        "history",
        "review",
        "check",
        "export",
        "stats",
    ):
        done = cli(*command.split(), "--json")
        assert done.out and "zorb" not in done.out + done.err, command
    assert "Billing is public knowledge" in json.dumps(cli("search", "billing", "--json").json)
    assert vault.threads.create("Move <private>zorb</private> billing").id == "move-billing"


def test_an_agent_cannot_save_the_mask_in_its_place(memory):
    saved = memory.remember("K", "The vendor is <private>zorb</private> and bills monthly")
    with pytest.raises(Refused, match="mask"):
        memory.revise(saved.ref, saved.text.replace("monthly", "yearly"))


@pytest.mark.parametrize("path", ["memory/2026-03-03.md", "memory/knowledge.md"])
def test_a_merge_keeps_each_machines_private_part_whole(path):
    base = "# Notes\n\n"
    parts = [f"<private>\n### [K] Talk {n}\n- **Note**: zorb {n}\n</private>\n" for n in "AB"]
    merge = NoteMerge(*(Note(path, (base + part).encode()) for part in ("", *parts)))
    merged = merge.merged().decode()
    assert all(part in merged for part in parts) and not merge.disputes


def test_a_conflict_inside_it_stays_private():
    texts = (f"<private>\nzorb {n}\n</private>\n" for n in "ABC")
    merge = NoteMerge(*(Note("plan.md", text.encode()) for text in texts))
    merge.merged()
    copy = conflict_copy("plan.md", merge.disputes, is_private=merge.has_private_text).decode()
    assert "zorb B" in copy and "zorb" not in mask(copy)
