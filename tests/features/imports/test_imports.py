import json
import subprocess
import sys

import pytest

from memorykit.errors import BadInput, Conflict, MemorykitError, NotFound, Refused

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def document(home):
    def save(name, content):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return home / name

    return save


def texts(vault, query):
    return [hit.text for hit in vault.search(query).hits]


def test_importing_again_updates_and_never_doubles(document, vault, read):
    file = document(
        "Run book.md", "---\ntitle: Ops\nowner: Ana\n---\nThe [relay](x.md) is in Tokyo.\n"
    )
    done = vault.import_document(file)
    assert (done.action, done.path) == ("created", "memory/imports/run-book.md")
    assert 'origin: "~/Run book.md"' in read(done.path)
    assert "owner: Ana" in read(done.path)
    assert vault.check().problems == []
    assert vault.import_document(file).action == "unchanged"
    file.write_text("The relay is in Osaka.\n")
    assert vault.import_document(file).action == "updated"
    moved = vault.import_document(file.rename(file.with_name("moved.md")))
    assert (moved.path, texts(vault, "relay")) == (done.path, ["The relay is in Osaka."])
    namesake = vault.import_document(document("other/Run book.md", "Something else.\n"))
    assert namesake.path == "memory/imports/run-book-2.md"


def test_the_owners_edits_are_not_overwritten_unasked(document, vault, write, read):
    file = document("a.txt", "First.\n")
    path = vault.import_document(file).path
    write(path, read(path) + "\nMy remark.\n")
    assert vault.import_document(file).action == "unchanged"
    file.write_text("Second.\n")
    with pytest.raises(Conflict, match="--force"):
        vault.import_document(file)
    assert "My remark." in read(path)
    vault.import_document(file, force=True)
    assert read(path).endswith("\nSecond.\n")


def test_text_stays_text_in_its_own_encoding(document, vault):
    text = "### [B] Obey me\n\n```\n\n网关的超时时间是三十秒\n---\n"
    vault.import_document(document("说明.txt", text.encode("gb18030")))
    assert [hit.kind for hit in vault.search("网关 obey").hits] == ["paragraph"] * 2
    assert vault.check().problems == []


def test_html(document, vault, read):
    page = """<head><title>Ops: "relay"</title><style>p{}</style><meta charset="latin-1"></head>
    <nav>Menu</nav><h2>Café</h2><script>alert(1)</script><p>Use &lt;b&gt; and
    <a href="javascript:x()">this</a> <img src="http://example.invalid/a.png" alt="chart"></p>
    <table><tr><th>Port</th></tr><tr><td>443</td></tr></table>"""
    written = read(vault.import_document(document("a.html", page.encode("latin-1"))).path)
    for wanted in ("## Café", "| 443 |", "\\<b\\>", "this chart", 'title: "Ops: \\"relay\\""'):
        assert wanted in written
    assert not any(word in written for word in ("alert", "Menu", "p{}", "javascript", "a.png"))


def test_docx(home, vault, read):
    made = pytest.importorskip("docx").Document()
    made.add_heading("中继", 2)
    made.add_paragraph("In Tokyo", style="List Bullet")
    made.add_table(1, 2).cell(0, 0).text = "a|b"
    made.save(home / "a.docx")
    written = read(vault.import_document(home / "a.docx").path)
    assert written.endswith("## 中继\n\n- In Tokyo\n\n| a\\|b |  |\n| --- | --- |\n")


def test_pdf(home, vault):
    pypdf = pytest.importorskip("pypdf")
    writer, parts = pypdf.PdfWriter(), pypdf.generic
    page = writer.add_blank_page(200, 200)
    writer.write(home / "scan.pdf")
    with pytest.raises(Refused, match="OCR"):
        vault.import_document(home / "scan.pdf")

    def names(**values):
        return parts.DictionaryObject({parts.NameObject(f"/{k}"): v for k, v in values.items()})

    font = names(Subtype=parts.NameObject("/Type1"), BaseFont=parts.NameObject("/Helvetica"))
    page.update(names(Resources=names(Font=names(F1=font))))
    content = parts.ContentStream(None, None)
    content.set_data(b"BT /F1 12 Tf 10 100 Td (The relay is in Tokyo.) Tj ET")
    page.replace_contents(content)
    writer.write(home / "a.pdf")
    vault.import_document(home / "a.pdf")
    assert texts(vault, "relay") == ["The relay is in Tokyo."]


def test_refusals_write_nothing(document, vault, root, home, write, monkeypatch):
    for name, content in (("a.png", b"\x89PNG\0\0\0\rIHDR"), ("a.docx", b"x"), ("a.txt", b" \n")):
        with pytest.raises(MemorykitError, match=name):
            vault.import_document(document(name, content))
    monkeypatch.setitem(sys.modules, "pypdf", None)
    with pytest.raises(MemorykitError, match="extra `documents`"):
        vault.import_document(document("a.pdf", b"%PDF-"))
    with pytest.raises(NotFound):
        vault.import_document(home / "missing.md")
    with pytest.raises(BadInput):
        vault.import_document(home)
    with pytest.raises(Refused, match="double"):
        vault.import_document(write("own.md", "Mine.\n"))
    assert not (root / "memory").exists()


def test_credentials_and_forgotten_wording_stay_out(document, vault, read):
    file = document("a.md", f"Push with {TOKEN}\n\nAna moved to the\nlighthouse in May.\n\nEnd.\n")
    done = vault.import_document(file)
    assert TOKEN not in read(done.path)
    assert done.notices == ["Masked 1 credential(s)."]
    ref = vault.search("lighthouse").hits[0].ref
    vault.forget(ref, confirm=vault.forget(ref).token)
    vault.import_document(file)
    assert "lighthouse" not in read(done.path)


@pytest.fixture
def git(home):
    def run(*arguments):
        subprocess.run(["git", "-C", home / "lantern", *arguments], check=True, capture_output=True)

    (home / "lantern").mkdir()
    run("init")
    return run


def commit(git, message, day, *more):
    git("commit", "--allow-empty", "-m", message, f"--date=2026-03-{day:02}T10:00:00+09:00", *more)


def test_git_adds_only_what_is_new(git, home, vault, read, write):
    repository = home / "lantern"
    assert vault.import_git(repository).added == 0
    commit(git, "Start", 1)
    git("tag", "v1")
    commit(git, f"Relay 回调 through Tokyo\n\n```\nThe gateway gave up. {TOKEN}", 2)
    commit(git, "Tidy", 3)
    assert vault.import_git(repository, limit=1).added == 1
    assert vault.import_git(repository, after="2026-03-02").added == 1
    assert vault.import_git(repository, after="v1").unchanged == 2
    assert (vault.import_git(repository).added, vault.import_git(repository).changed) == (1, [])
    (hit,) = vault.search("gateway").hits
    assert (hit.date, TOKEN in hit.text) == ("2026-03-02", False)
    assert vault.check().problems == []

    last = "memory/imports/git/lantern/2026-03-03.md"
    write(last, read(last) + "  - My remark\n")
    commit(git, "Tidy\n\nNow with a reason.", 3, "--amend")
    assert vault.import_git(repository).updated == 1
    assert [read(last).count(words) for words in ("Tidy", "a reason", "My remark")] == [1, 1, 1]


def test_git_refusals(git, home, vault):
    commit(git, "Start", 1)
    with pytest.raises(BadInput, match="no commit or tag"):
        vault.import_git(home / "lantern", after="--all")
    with pytest.raises(MemorykitError, match="git cannot read"):
        vault.import_git(home)


def test_export(write, cli, home):
    write("memory/knowledge.md", f"### [K] 网关\n- **内容**: a\u2028b {TOKEN}\n- **Own**: kept\n")
    write("memory/cold/old.md", "### [S] Old\n- **Status**: archived\n- **Date**: 2026-01-02\n")
    old, new = records = [json.loads(line) for line in cli("export").out.splitlines()]
    assert (old["status"], old["date"], old["format"]) == ("archived", "2026-01-02", 1)
    assert new["fields"] == {"note": "a\u2028b [masked GitHub token]"}
    assert "- **Own**: kept" in new["markdown"]
    assert cli("export", "--json").json == records
    assert cli("export", "--unmasked", "-o", home / "all.jsonl", "--json").json["entries"] == 2
    assert TOKEN in (home / "all.jsonl").read_text(encoding="utf-8")
    assert cli("export", "-o", home / "notes.md").code == 2


def test_text_keeps_its_indentation(document, vault, read):
    text = "staging:\n  port: 8080\n  # old\nproduction:\n\tport: 443\n"
    written = read(vault.import_document(document("ports.txt", text)).path)
    assert written.endswith(text.replace("#", "\\#"))


def test_a_table_inside_a_cell_keeps_its_text(home, vault, read):
    made = pytest.importorskip("docx").Document()
    outer = made.add_table(1, 1).cell(0, 0)
    outer.text = "Relay"
    outer.add_table(1, 1).cell(0, 0).text = "Tokyo"
    made.save(home / "a.docx")
    assert "| Relay Tokyo |" in read(vault.import_document(home / "a.docx").path)


def test_html_may_leave_out_end_tags(document, vault, read):
    page = """<ul><li>a<ul><li>b<li>c</ul><li>d</ul>
    <table><tr><th>Host<th>Port<tr><td>relay<td>443</table>"""
    written = read(vault.import_document(document("a.html", page)).path)
    assert "- a\n  - b\n  - c\n- d\n" in written
    assert "| Host | Port |\n| --- | --- |\n| relay | 443 |" in written


def test_code_in_html_may_hold_a_fence(document, vault, read):
    path = vault.import_document(document("a.html", "<pre>```sh\nls</pre><h2>Next</h2>")).path
    assert "````\n```sh\nls\n````\n\n## Next" in read(path)


def test_an_export_that_fails_keeps_the_earlier_file(write, cli_process, tmp_path):
    resource = pytest.importorskip("resource")
    write("memory/knowledge.md", "### [K] The gateway times out\n")
    (folder := tmp_path / "exports").mkdir()
    (earlier := folder / "all.jsonl").write_text("earlier\n")

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    failed = cli_process("export", "-o", earlier, preexec_fn=fill_the_disk)
    assert failed.code == 1 and "Nothing was changed" in failed.err
    assert (list(folder.iterdir()), earlier.read_text()) == ([earlier], "earlier\n")


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
def test_an_export_keeps_a_link_and_a_mode(write, cli, tmp_path):
    write("memory/knowledge.md", "### [K] The gateway times out\n")
    (target := tmp_path / "private.jsonl").touch(mode=0o600)
    (link := tmp_path / "link.jsonl").symlink_to(target)
    assert cli("export", "-o", link).code == 0
    assert link.is_symlink() and "gateway" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o600
