import ast
import html
import re
from pathlib import Path

import memorykit
from memorykit import Vault
from memorykit.config.schema import SETTINGS
from memorykit.features.browse import listing
from memorykit.home import folders
from memorykit.surfaces import web
from memorykit.surfaces.web.messages import catalogue
from memorykit.surfaces.web.pages import PAGES
from memorykit.workspace.scopes import Scopes
from memorykit.workspace.workspace import Workspace

WHOLE_PAGES = PAGES.keys() - {"/forget", "/thread", "/checkpoint"}


def act(client, name, /, **fields):
    done = client.post(f"/do/{name}", json=fields).json()
    assert "error" not in done
    return done


def test_an_empty_vault_shows_every_page_and_stays_empty(client, root):
    for path in WHOLE_PAGES:
        for parameters in ({"lang": "zh"}, {"scope": "global"}):
            assert client.get(path, params=parameters).status_code == 200
    assert list(root.iterdir()) == []


def test_odd_parameters_get_a_message(client, notes):
    names = ("q", "ref", "beside", "since", "type", "offset", "task", "id", "change", "restore")
    names += ("seen", "cursor", "kind")
    for path in ("/memories", "/recall", "/thread", "/forget", "/backups", "/checkpoint"):
        for odd in ("\0", '"%_*(', "9" * 40, " "):
            assert client.get(path, params=dict.fromkeys(names, odd)).status_code < 500
    for odd in ("\0", '"%_*(', "9" * 40):
        assert client.get("/memories", params={"q": odd}).status_code == 200
    assert "Swap since and until" in client.get("/memories?since=2026-03&until=2025-03").text


def test_chinese_says_all_that_english_does():
    folder = Path(web.__file__).parent
    sources = "".join(
        path.read_text("utf-8") for path in [*folder.rglob("*.html"), *folder.glob("*.py")]
    )
    said = {text for _, text in re.findall(r"""(?:\b_|messages)\(\s*(["'])(.+?)\1[,)]""", sources)}
    english, chinese = catalogue("en"), catalogue("zh")
    assert said == chinese["text"].keys()
    assert english["one"].keys() <= said
    for text, translated in chinese["text"].items():
        assert set(re.findall(r"{\w+}", text)) == set(re.findall(r"{\w+}", translated))
    for group in english.keys() - {"text", "one"}:
        assert english[group].keys() == chinese[group].keys()
    assert chinese["setting"].keys() == SETTINGS.keys()


def test_every_translated_message_is_still_worded_so_in_the_source():
    trees = (ast.parse(path.read_bytes()) for path in Path(memorykit.__file__).parent.rglob("*.py"))
    constants = (node for tree in trees for node in ast.walk(tree) if type(node) is ast.Constant)
    source = "\n".join(str(node.value) for node in constants)
    messages = catalogue("zh")["message"]
    pieces = [piece.strip(" .:") for text in messages for piece in re.split("{}| from ", text)]
    assert [piece for piece in pieces if piece not in source] == []
    for english, chinese in messages.items():
        assert english.count("{}") == len(re.findall(r"{\d}", chinese)), english


def test_paging_through_two_scopes_gives_each_memory_once_in_order(root, write):
    folders.global_vault().joinpath("memory").mkdir(parents=True)
    for day in range(1, 21):
        write(f"memory/2026-01-{day:02}.md", "".join(f"- own {day} {n}\n" for n in range(4)))
        if day % 2:
            (folders.global_vault() / f"memory/2026-01-{day:02}.md").write_text(f"- all {day}\n")
    scopes = Scopes.find(root, root, Workspace)
    pages = [listing.browse(scopes.all, "", start, {}) for start in range(0, 90, listing.PAGE)]
    scopes.close()
    hits = [row.hit for page in pages for row in page.rows]
    assert len({hit.ref for hit in hits}) == len(hits) == pages[0].total == 90
    assert [hit.date for hit in hits] == sorted((hit.date for hit in hits), reverse=True)


def test_a_global_entry_is_edited_and_undone_in_its_own_vault(client, memory):
    saved = memory.remember("B", "Answer briefly", scope="global")
    assert "Answer briefly" not in client.get("/memories?scope=project").text
    assert "Answer briefly" in client.get("/memories").text
    done = act(client, "edit", ref=saved.ref, version=saved.version, domain="chat")
    assert "Answer briefly" in client.get("/memories?domain=chat").text
    assert "error" not in client.post(done["undo"], json={}).json()
    assert memory.show(saved.ref).version == saved.version


def test_a_correction_starts_from_the_wording_and_changes_only_what_was_edited(client, write, read):
    fields = "- **Problem**: Slow\n- **Solution**: Use Tokyo\n- **Context**: Payments\n"
    write("memory/skills.md", f"### [S] Relay\n{fields}- **Status**: candidate\n")
    shown = client.get("/review").text
    offered = re.search(r"<textarea[^>]*>(.*?)</textarea>", shown, re.DOTALL)[1]
    version = re.search(r'name="version" value="(\w+)"', shown)[1]
    text = offered.replace("Tokyo", "Osaka")
    act(client, "decide", ref="Relay", version=version, decision="correct", text=text)
    assert f"### [S] Relay\n{fields.replace('Tokyo', 'Osaka')}" in read("memory/skills.md")


def test_older_logs_have_their_suggestions_on_a_later_page(client, write):
    lesson = "Always pin the Node version in CI, because the default changed without warning"
    write("memory/2025-12-31.md", f"## Lessons\n- {lesson}\n")
    for day in range(1, 31):
        write(f"memory/2026-01-{day:02}.md", "- Lunch\n")
    newest = client.get("/suggestions").text
    assert "Always pin" not in newest
    older = client.get(html.unescape(re.search(r'href="([^"]+)" rel="next"', newest)[1])).text
    id = re.search(r'name="id" value="(\w+)"', older)[1]
    act(client, "dismiss", id=id, log="memory/2025-12-31.md")
    assert "Always pin" not in client.get("/suggestions?offset=30").text


def test_a_lookalike_is_superseded_by_its_form(client, write, vault):
    entries = ("Lantern installs packages with pnpm", "Lantern installs packages with pnpm 10")
    write("memory/knowledge.md", "".join(f"### [K] {e}\n- **Status**: active\n\n" for e in entries))
    forms = re.findall(r"<form.*?</form>", client.get("/review").text, re.DOTALL)
    form = next(one for one in forms if 'value="supersede"' in one)
    fields = dict(re.findall(r'name="(\w+)" value="([^"]*)"', form))
    act(client, "decide", **fields)
    assert vault.show(fields["ref"]).status == "superseded"


def test_another_project_can_be_opened(client, tmp_path):
    with Vault.init(tmp_path / "moth") as other:
        other.add("K", "Moth runs at night")
    link = re.search(r'href="/\?(project=\w+)">moth<', client.get("/projects").text)[1]
    assert "Moth runs at night" in client.get(f"/memories?{link}").text
    assert "Moth runs at night" not in client.get("/memories").text


def test_a_page_goes_stale_and_is_refreshed(client, notes, memory):
    act(client, "create_page", question="gateway times out")
    assert "Up to date" in client.get("/pages").text
    memory.revise("The gateway times out after 30 seconds", "The gateway times out after a minute")
    assert "state-stale" in client.get("/pages").text
    act(client, "refresh_page", name="gateway times out")
    assert "state-stale" not in client.get("/pages").text


def test_a_backup_is_previewed_and_restored(client, notes, vault, read, write):
    before = read("memory/skills.md")
    act(client, "back_up", label="safe")
    write("memory/skills.md", "Oops\n")
    id = vault.backups.list()[0].id
    assert "<del>-Oops</del>" in client.get("/backups", params={"restore": id}).text
    act(client, "restore", id=id)
    assert read("memory/skills.md") == before


def test_problems_and_a_broken_config_are_shown(client, write, vault):
    write("memory/2026-03-04.md", "- See → nowhere.md\n")
    vault.add("K", "A write of ours needs no watcher")
    assert "There is no file nowhere.md" in client.get("/problems").text
    write(".memorykit/config.toml", "not = [toml")
    assert "config.toml" in client.get("/memories").text


def test_a_credential_in_a_note_is_masked(client, write):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    write("memory/knowledge.md", f"### [K] Relay\n- **Note**: The relay uses {token}\n")
    for path in ("/memories", "/memories?ref=knowledge.md", "/review", "/recall?task=relay"):
        text = client.get(path).text
        assert "The relay uses" in text and token not in text


def test_an_edit_of_prose_does_not_double_the_code_beside_it(client, write, read):
    write("memory/skills.md", "### [S] Docs\nBuild on Monday\n\n```sh\nmake docs\n```\n")
    shown = client.get("/memories").text
    offered = re.search(r'<textarea name="text"[^>]*>(.*?)</textarea>', shown, re.DOTALL)[1]
    version = re.search(r'name="version" value="(\w+)"', shown)[1]
    act(client, "edit", ref="Docs", version=version, text=offered.replace("Monday", "Friday"))
    assert "Build on Friday" in read("memory/skills.md")
    assert read("memory/skills.md").count("make docs") == 1
