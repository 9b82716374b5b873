import zipfile
import zlib

import pytest

from memorykit.entries.tombstones import Tombstones
from memorykit.errors import Conflict, NotFound, Refused
from memorykit.home import folders
from memorykit.workspace.chats import Chat, chat_ledger

MARKER = "zorblaxian"
SECRET = f"The door code at the Oslo office is {MARKER}"


def contents(file):
    """Its name and its bytes, and those unpacked if it is a backup or a change in history."""
    data = file.read_bytes()
    yield from (file.name.encode(), data)
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            yield from map(archive.read, archive.namelist())
    elif data.startswith(b'{"format": 1, "time"'):
        yield zlib.decompress(data.partition(b"\n")[2])


@pytest.fixture
def traces(root, home):
    """The files of the vault, the home and the cache that hold a word, or its stem."""

    def holding(word=MARKER[:7]):
        forms = [word.encode(encoding) for encoding in ("utf-8", "utf-16-le")]
        every = (file for top in (root, home) for file in top.rglob("*") if file.is_file())
        return [f for f in every if any(w in data.lower() for data in contents(f) for w in forms)]

    return holding


@pytest.fixture
def forget(vault):
    return lambda ref: vault.forget(ref, confirm=vault.forget(ref).token)


@pytest.mark.parametrize("engine", ["fts5", "whoosh"])
def test_no_file_keeps_a_trace(vault, memory, log, write, read, clock, traces, files, engine):
    folders.config_file().write_text(f'index.engine = "{engine}"')
    vault.config.set("language", "en")
    log("K", "Backups run at night")
    ref = log("K", f"The door code at the Oslo office was {MARKER}, said the old porter once")
    clock.advance(days=5)
    ref = memory.revise(ref, SECRET).ref
    log("K", SECRET.upper())
    log("S", f"Locked out; fix: ring the bell → {ref.removeprefix('memory/')}")
    vault.add("K", f"{SECRET}!")
    write(
        "trip.md", f"Pack a coat. [The code]({ref}): the door code at the\nOslo office is {MARKER}."
    )
    write("wide.md", f"Keep me\n\n- {SECRET}\n".encode("utf-16"))
    write(".memorykit/quarantine/old.md", f"# A checkpoint\n\n- {SECRET}\n- Next: pack\n")
    vault.pages.create("What is the door code at the Oslo office?")
    vault.index()
    assert memory.context("door code Oslo", session="chat").memories
    vault.review.list()
    backup = vault.backups.create(label=SECRET)

    before = files()
    preview = vault.forget(ref)
    assert (files(), preview.applied) == (before, False)
    kinds = {"entry", "log", "reference", "quote", "page", "quarantine"}
    assert {removal.kind for removal in preview.removals} == kinds
    assert {copy.kind for copy in preview.copies} == {"history", "backup", "ledger"}
    assert preview.vectors > 3
    assert "git history" in preview.unreachable[0]
    assert len(traces()) > 12

    assert vault.forget(ref, confirm=preview.token).applied
    assert traces() == []
    assert read("trip.md") == "Pack a coat. …: …\n"
    assert "- Next: pack" in read(".memorykit/quarantine/old.md")
    assert "ring the bell" in read("memory/skills.md")
    assert vault.distill().changed == []
    vault.backups.restore(backup.id)
    vault.heartbeat()
    assert traces() == []
    assert "Backups run at night" in vault.search("backups").hits[0].text


def test_only_the_token_of_what_would_go_now_is_taken(vault, log, write, files):
    ref = log("K", SECRET)
    token = vault.forget(ref).token
    log("K", "Something else entirely")
    assert vault.forget(ref).token == token
    write("new.md", f"{SECRET}\n")
    before = files()
    for wrong in (token, "", "yes"):
        with pytest.raises(Conflict, match="Preview it again"):
            vault.forget(ref, confirm=wrong)
    assert files() == before


def test_it_is_not_filed_again_unless_it_is_wanted(vault, memory, workspace, log, forget):
    forget(log("K", SECRET))
    vault.add("P", f"Note that the door code at the *Oslo* office is {MARKER.upper()}.")
    report = vault.distill()
    assert (report.filed, "forgotten" in report.skipped[0].message) == ([], True)
    assert Tombstones(workspace.draft()).holds(f"Remember: {SECRET}, please")
    assert not Tombstones(workspace.draft()).holds("The door code at the Oslo office is new")
    with pytest.raises(Refused, match="--again"):
        memory.remember("K", SECRET)
    assert memory.remember("K", SECRET, again=True).action == "created"
    assert memory.remember("K", SECRET).action == "equivalent"


@pytest.mark.parametrize("style", ["arrow", "markdown", "wiki"])
@pytest.mark.parametrize(
    "text",
    [
        MARKER,
        f"办公室的门口暗号叫 {MARKER}，不要告诉别人，每个季度会更换一次",
        f"{MARKER} fails, as it always has; fix: use `{MARKER} --force`",
        f"Setting up {MARKER}\n- install {MARKER}\n- then:\n  ```\n  {MARKER} init\n  ```",
    ],
)
def test_any_shape_goes_with_its_skeleton(vault, log, forget, clock, traces, read, text, style):
    vault.config.set("link_style", style)
    log("S", text)
    log("S", "Something that stays")
    clock.advance(days=5)
    vault.distill()
    vault.backups.create()
    forget("memory/2026-03-04.md:3")
    assert traces() == []
    assert read("memory/2026-03-04.md").startswith("# 2026-03-04\n\n- [S] Something that stays")


def test_an_entry_goes_from_every_place_that_it_has_been(vault, log, forget, traces, write, read):
    ref = log("K", f"{MARKER} is the name of the cat")
    note = f"- **Note**: Surely {MARKER} is the name of a pet\n- **Source"
    write("memory/knowledge.md", read("memory/knowledge.md").replace("- **Source", note))
    ref = vault.review.decide(ref, "retag", type="P", version=vault.show(ref).version).ref
    forget(vault.rename(ref, "Pet").ref)
    assert traces() == []


def test_a_plain_passage_goes_and_other_bytes_stay(vault, write, read, forget, traces):
    write("notes.md", f"#  Notes\r\n\r\n* keep\r\n* {MARKER}\r\n* this too  \r\n")
    vault.backups.create()
    vault.index()
    forget("notes.md:4")
    assert read("notes.md") == "#  Notes\r\n\r\n* keep\r\n* this too  \r\n"
    assert traces() == []
    assert not (vault.root / "MEMORY.md").exists()


def test_a_whole_file_goes_with_the_links_to_it(vault, write, read, forget, traces):
    write(f"{MARKER}.md", f"# {MARKER}\n\n{SECRET}\n")
    write("index.md", f"See [[{MARKER}]] and [[other]].\n")
    vault.backups.create()
    vault.index()
    forget(f"{MARKER}.md")
    assert read("index.md") == "See … and [[other]].\n"
    assert traces() == []


def test_other_memories_keep_the_words_that_they_share(vault, log, forget, memory):
    ref = log("S", f"When deploying, {MARKER} hangs; fix: restart the server")
    others = [
        log("S", "When deploying, the queue fills; fix: restart the server"),
        log("K", "When deploying, tell the team"),
    ]
    before = [vault.show(other).text for other in others]
    forget(ref)
    assert [vault.show(other).text for other in others] == before
    assert memory.remember("S", "The disk is full; fix: restart the server").action == "created"


def test_a_template_s_lines_stay_in_other_notes(write, read, forget, traces):
    template = "- What did I learn today, and what comes next?\n"
    for name in "abc":
        write(f"{name}.md", template)
    write("quoting.md", f"- Mind: {SECRET}\n")
    write("diary.md", f"{template}- {SECRET}\n")
    forget("diary.md")
    assert (read("a.md"), read("quoting.md"), traces()) == (template, "- Mind: …\n", [])


def test_it_says_what_stays(vault, log, write):
    ref = log("K", SECRET)
    write("odd.md", f"{SECRET} caf".encode() + b"\xe9\n")
    write("other.md", f"At the Oslo office, {MARKER} is the code for the door\n")
    preview = vault.forget(ref)
    assert "other.md:1" in preview.similar
    assert any(place.startswith("odd.md") for place in preview.unreachable)


def test_a_credential_can_be_forgotten_and_is_not_shown(vault, write, forget, traces):
    write("notes.md", f"Keep me\n\nThe gateway password is {MARKER}77x\n")
    assert MARKER not in repr(forget("notes.md:3"))
    assert traces() == []


def test_a_read_only_vault_and_a_bad_ref_are_refused(vault, log, forget):
    ref = log("K", SECRET)
    with pytest.raises(NotFound, match="nothing to forget"):
        vault.forget("memory/knowledge.md:2")
    vault.config.set("controls.mode", "read-only")
    with pytest.raises(Refused, match="read-only"):
        forget(ref)
    assert MARKER in vault.history.list()[1].diff


def test_the_command_previews_then_erases_a_global_entry(cli, memory, traces):
    ref = memory.remember("P", SECRET, scope="global").ref
    token = cli("forget", ref, "--json").json["token"]
    assert f"--confirm {token}" in cli("forget", ref).out
    assert cli("forget", ref, "--confirm", "wrong").code == 1
    assert cli("forget", ref, "--confirm", token).out.startswith("Forgotten")
    assert traces() == []


@pytest.mark.parametrize("line", ["", ":3"])
def test_a_short_line_goes_from_under_its_file_s_former_name(vault, write, forget, traces, line):
    write("bank.md", f"# Bank\n\nPIN {MARKER}\n")
    vault.backups.create()
    vault.move("bank.md", "money.md")
    forget(f"money.md{line}")
    assert traces() == []


def test_a_step_is_known_without_its_time_and_box(vault, forget, traces):
    vault.threads.create("Trip")
    vault.threads.advance("trip", SECRET, done=False)
    vault.threads.advance("trip", SECRET, by="ana")
    vault.checkpoints.save("trip", SECRET)
    forget("memory/threads/trip.md:9")
    assert traces() == []


def test_a_checkpoint_goes_and_the_next_keeps_its_bookkeeping(vault, forget, traces, read):
    first = vault.checkpoints.save("move-the-billing", SECRET, owner="Ana Maria Lopez")
    second = vault.checkpoints.save("move-the-billing", "Pack")
    vault.threads.advance(vault.threads.create("Trip").id, SECRET)
    before = read(second.path)
    forget(first.path)
    assert (read(second.path), traces()) == (before, [])


def test_a_line_of_history_goes_with_its_log_line(memory, log, forget, traces, read):
    memory.revise(log("K", SECRET), "The door has a key now")
    last = len(read("memory/knowledge.md").splitlines())
    forget(f"memory/knowledge.md:{last}-{last}")
    assert traces() == []
    assert "The door has a key now" in read("memory/knowledge.md")


def test_a_short_pitfall_goes_from_its_thread(vault, forget, traces):
    vault.threads.create("Trip")
    forget(vault.threads.advance("trip", f"{MARKER} hangs", fix="reboot").entry)
    assert traces() == []


@pytest.mark.parametrize("word", ["word", "a ", "门口"])
def test_a_long_text_goes_from_the_summary_that_clipped_it(vault, log, forget, traces, word):
    text = f"The {MARKER} merger " + " ".join(f"{word}{number}" for number in range(70))
    ref = log("K", f"{text} incomprehensibilities")
    for _ in range(9):
        vault.checkpoints.save("job", f"{text} incomprehensibilities")
    assert vault.checkpoints.apply(vault.checkpoints.plan(fast=True)).quarantined
    forget(ref)
    assert traces() == []


def test_other_entries_keep_the_fields_that_they_share(vault, write, forget):
    fields = "- **Owner**: Ana Lopez\n- **Context**: Work › Alpha\n- **Expires**: 2027-05-01\n"
    entries = (f"### [K] Box {n}\n- **Note**: It serves site {n}\n{fields}\n" for n in "abc")
    write("memory/knowledge.md", "".join(entries))
    vault.review.decide("Box b", "merge", replacement="Box a", version=vault.show("Box b").version)
    before = vault.show("Box c").text
    forget("Box a")
    assert vault.show("Box c").text == before


@pytest.mark.parametrize(
    "body",
    ["- **Note**: Vegetarian", "- **Team**: Billing and payments", "Run:\n\n```\nssh {}\n```"],
)
def test_the_same_few_words_about_another_subject_stay(vault, write, forget, body):
    entries = (f"### [P] {name}\n{body.format(name)}\n\n" for name in ("Ana", "Bo"))
    write("memory/profile.md", "".join(entries))
    before, backup = vault.show("Bo").text, vault.backups.create()
    forget("Ana")
    assert vault.show("Bo").text == before
    vault.backups.restore(backup.id)
    assert vault.show("Bo").text == before


def test_an_entry_with_code_of_its_own_is_no_twin(vault, write, forget):
    entry = "### [S] {0}\nRun the following command:\n\n```\nssh {0}\n```\n\n"
    write("memory/skills.md", entry.format("staging") + entry.format("production"))
    forget("staging")
    assert "ssh production" in vault.show("production").text


def test_a_revision_does_not_bring_it_back(memory, log, forget):
    other = log("K", "The office is in Oslo")
    forget(log("K", SECRET))
    with pytest.raises(Refused, match="--again"):
        memory.revise(other, f"The office is in Oslo. {SECRET}.")


def test_wording_with_a_number_is_known_again(memory, log, write, forget, traces):
    text = f"Owes 40 euros to {MARKER}"
    ref = log("K", text)
    write("notes.md", f"Mind: {text}.\n")
    forget(ref)
    assert traces() == []
    with pytest.raises(Refused, match="--again"):
        memory.remember("K", text)


def test_what_checkpoints_carry_along_is_no_template(vault, forget, traces):
    thread = vault.threads.create("Trip", SECRET)
    for _ in range(3):
        vault.checkpoints.save(thread.id, "Pack")
    forget(thread.path)
    assert traces() == []


@pytest.mark.parametrize(
    "text", [f"Door is {MARKER}\n\nTell nobody", f"Problem: {MARKER} hangs\n- Solution: kill it"]
)
def test_a_quotation_in_several_short_parts_goes(log, write, read, forget, traces, text):
    write("notes.md", f"Keep me\n\nMind: {text}\n\nAnd me\n")
    forget(log("S", text))
    assert traces() == []
    assert read("notes.md").startswith("Keep me\n") and read("notes.md").endswith("\nAnd me\n")


def test_a_quotation_with_code_leaves_no_fence_open(vault, log, write, read, forget, traces):
    text = f"Set it up so:\n\n```sh\n{MARKER} init\n```"
    write("notes.md", f"{text}\n\n## Next\n\nKeep me\n")
    forget(log("K", text))
    assert (read("notes.md").count("```"), traces()) == (2, [])


def test_a_title_that_prose_quotes_is_erased(vault, memory, write, read, forget, traces):
    ref = memory.remember("P", "She sees Dr. Lind on Fridays", title=f"Ana's {MARKER} therapy").ref
    write("notes.md", f"Ask about ana's {MARKER.upper()}\ntherapy before booking.\n")
    vault.backups.create(label=f"after Ana's {MARKER} therapy")
    forget(ref)
    assert read("notes.md") == "Ask about …\n… before booking.\n"
    assert traces() == []


@pytest.mark.parametrize("title", ["Home address", "The staging host"])
def test_a_short_or_shared_title_goes_only_in_quotation_marks(memory, write, read, forget, title):
    memory.remember("K", "Restart the staging host on Sundays")
    ref = memory.remember("K", "It is at 12 Elm Street in Bergen", title=title).ref
    write("notes.md", f"See “{title}” for that.\n\n{title} is a field of the form.\n")
    forget(ref)
    assert read("notes.md") == f"See “…” for that.\n\n{title} is a field of the form.\n"
    assert "Restart the staging host on Sundays" in read("memory/knowledge.md")


def test_a_chats_activity_loses_the_memory_and_keeps_its_opt_out(log, forget, traces):
    ref = log("K", SECRET)
    Chat("one").give(["print"], [{"ref": f"global:{ref}"}, {"ref": "memory/other.md#Tea"}])
    with chat_ledger("one").update() as record:
        record["off"] = "chat"
    forget(ref)
    record = chat_ledger("one").read()
    assert [item["ref"] for item in record["activity"]] == ["memory/other.md#Tea"]
    assert (record["off"], traces()) == ("chat", [])


def test_the_topic_that_memory_md_made_of_it_leaves_history(log, read, forget, traces):
    ref = log("K", f"Service {MARKER} listens on the second port of the staging host")
    assert f"Covers Service {MARKER}." in read("MEMORY.md")
    log("B", "Always run the tests")
    forget(ref)
    assert traces() == []
