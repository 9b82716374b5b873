"""The rule of docs/vaults.md."""

import json
import math
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from memorykit.home import checkouts, folders, locate, registry
from memorykit.home.identity import Identity
from memorykit.surfaces.hook.respond import respond

FACT = "The kiln listens on port 7311"
SHOP, OTHER = "https://example.com/acme/shop", "https://example.com/acme/other"


def delete(folder):
    os.chdir(folder.parent)
    for file in (folder / ".git/objects").rglob("*"):
        file.chmod(0o700)  # Windows does not delete read-only files
    shutil.rmtree(folder)


def test_a_moved_repository_keeps_its_memory_and_its_install(
    home, repository, install, move, run, where
):
    shop = repository("shop")
    vault = install()
    run("remember", "K", FACT)
    moved = move(shop, "store")
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Which port does the kiln use?"}
    assert FACT in respond("claude", "", json.dumps(prompt), math.inf, None, str(moved))
    assert where() == vault and registry.registration(vault).project == moved
    assert [outcome["project"] for outcome in run("update")] == [str(moved)]
    assert list(json.loads((home / ".claude.json").read_text())["projects"]) == [moved.as_posix()]
    run("uninstall", "claude")
    assert not (moved / ".claude").exists()


def test_a_moved_shared_vault_keeps_its_consent_and_its_history(repository, install, move, run):
    shop = repository("shop")
    install("--shared")
    run("remember", "K", FACT)
    moved = move(shop, "store")
    run("undo")
    assert registry.registration(moved) and not registry.registration(shop)
    assert FACT not in run("context", "kiln port")["text"]


def test_two_projects_that_swap_folders_keep_their_own(repository, install, move, where):
    first, first_vault = repository("first"), install()
    second, second_vault = repository("second"), install()
    move(first, "aside"), move(second, "first"), move(first.with_name("aside"), "second")
    assert (where(first), where(second)) == (second_vault, first_vault)


def test_the_usual_lookup_starts_no_process_and_writes_nothing(
    home, repository, install, commit, monkeypatch
):
    shop, vault = repository("shop", SHOP), install()
    commit()
    stranger = repository("stranger")
    before = {file: file.stat().st_mtime_ns for file in home.rglob("*")}
    monkeypatch.setattr(subprocess, "Popen", None)
    assert (locate.vault_of_folder(shop), locate.vault_of_folder(stranger)) == (vault, None)
    assert {file: file.stat().st_mtime_ns for file in home.rglob("*")} == before


@pytest.mark.parametrize("options", [(), ("--depth=1",)])
@pytest.mark.parametrize("remote", [SHOP, None])
def test_a_second_clone_joins_on_install_and_says_so(
    options, remote, repository, clone, commit, install, run, where
):
    first, vault = repository("first", remote), install()
    commit()
    clone(first, "second", *options, remote=remote and "git@example.com:acme/shop.git")
    assert where() is None
    installed = run("install", "claude")
    assert Path(installed["vault"]) == where() == where(first) == vault
    assert str(first) in installed["notes"][0] and "--separate" in installed["notes"][0]


def test_a_clone_can_be_kept_apart(repository, clone, install, run, where):
    first, vault = repository("first", SHOP), install()
    clone(first, "second")
    install()
    separate = install("--separate")
    assert install("--separate") == separate
    run("update")
    assert where() == separate != vault == where(first)


def test_forks_and_projects_from_one_template_stay_apart(repository, clone, install, git):
    template = repository("template", "https://example.com/starter")
    vaults = [install()]
    for name, remote in ("shop", SHOP), ("other", OTHER), ("local", None), ("also local", None):
        clone(template, name)
        git("remote", "rename", "origin", "upstream")
        if remote:
            git("remote", "add", "origin", remote)
        vaults.append(install())
    assert len(set(vaults)) == 5


def test_forks_on_this_machine_stay_apart_but_a_clone_of_a_checkout_joins_it(
    code, repository, clone, install, git
):
    upstream, vaults = repository("upstream"), []
    for name in ("ana", "ben"):
        git("clone", "-q", "--bare", upstream, code / f"{name}.git")
        clone(code / f"{name}.git", name)
        vaults.append(install())
    clone(code / "ben", "experiment")
    assert vaults[0] != vaults[1] == install()


def test_a_damaged_record_is_named_and_can_be_done_without(repository, install, cli, where):
    repository("shop")
    vault, record = install(), folders.data_dir() / "checkouts.json"
    record.write_text("{")
    assert "move it away" in cli("where", vault=None).err
    assert cli("context", "kiln", vault=vault).code == 0
    record.unlink()
    assert where() == vault


def test_a_changed_remote_keeps_the_vault_and_frees_the_old_address(
    repository, clone, install, git, where
):
    template = repository("template")
    shop, vault = clone(template, "shop"), install()
    git("remote", "set-url", "origin", SHOP)
    clone(template, "next project")
    assert install() != vault == where(shop)
    clone(shop, "shop again", remote=SHOP)
    assert install() == vault


def test_an_empty_repository_is_followed_as_it_gains_commits_and_a_remote(
    code, clone, install, move, git, commit, where
):
    git("init", "-q", code / "new")
    os.chdir(code / "new")
    vault = install()
    shop = move(code / "new", "shop")
    assert where() == vault
    commit()
    git("clone", "-q", "--bare", ".", code / "shop.git")
    git("remote", "add", "origin", code / "shop.git")
    assert where() == vault
    delete(shop)
    clone(code / "shop.git", "elsewhere")
    assert install() == vault


def test_a_new_clone_in_the_same_place_keeps_the_vault(repository, clone, install, where):
    origin = repository("origin")
    shop, vault = clone(origin, "shop"), install()
    delete(shop)
    clone(origin, "shop")
    assert where() == vault


@pytest.mark.parametrize("remote", [SHOP, None])
def test_another_project_in_the_same_place_inherits_nothing(
    remote, repository, install, move, where
):
    shop, vault = repository("shop", remote), install()
    moved = move(shop, "aside")
    repository("shop", remote)
    assert where() is None
    assert install() != vault == where(moved)


def test_consent_to_a_shared_vault_does_not_pass_to_the_next_clone_there(
    repository, install, move, run, save, where
):
    shop = repository("shop")
    install("--shared")
    run("capture", "on")
    moved = move(shop, "aside")
    save(repository("shop") / ".memorykit/config.toml", "")
    assert not locate.is_trusted(shop) and registry.registration(shop) is None
    assert where(moved) == moved and registry.registration(moved).capture


@pytest.mark.parametrize("top", ["work/notes", "work"])
def test_a_vault_that_is_put_under_git_stays_trusted(top, code, run, git):
    notes = code / "work/notes"
    notes.mkdir(parents=True)
    run("--vault", str(notes), "init")
    git("init", "-q", code / top)
    assert locate.is_trusted(notes) and locate.locate_folder(notes).is_trusted


def test_a_clone_in_the_place_of_a_plain_vault_is_not_trusted(code, run, repository, clone):
    (code / "notes").mkdir()
    run("--vault", str(code / "notes"), "init")
    delete(code / "notes")
    assert not locate.is_trusted(clone(repository("theirs"), "notes"))


def test_a_copy_is_not_taken_for_the_original_even_once_that_is_gone(
    code, repository, install, where
):
    shop, vault = repository("shop"), install()
    assert where(shutil.copytree(shop, code / "copy")) is None
    assert where(shop) == vault
    delete(shop)
    assert where(code / "copy") is None


def test_a_copy_with_another_remote_does_not_take_the_vault_of_an_original_that_moved(
    code, repository, install, where, git, move
):
    shop, vault = repository("shop", "git@example.org:one/shop.git"), install()
    copy = shutil.copytree(shop, code / "copy")
    git("-C", copy, "remote", "set-url", "origin", "git@example.org:two/app.git")
    archived = move(shop, "archived")
    git("remote", "set-url", "origin", "git@example.org:one/archived.git")
    assert where(copy) is None and where(archived) == vault


def test_a_separate_install_is_not_joined_to_a_synced_vault(repository, clone, install):
    shop = repository("shop", "git@example.org:one/template.git")
    elsewhere = checkouts.identify(shop)._replace(id="f" * 32)
    vault = install("--separate")
    assert checkouts.receive_private_vault("shop", [elsewhere]) != vault


def test_a_plain_folder_keeps_its_vault_through_git_init_but_not_a_clone(
    code, repository, clone, install, git, where
):
    vaults = {}
    for name in ("kept", "replaced"):
        (code / name).mkdir()
        os.chdir(code / name)
        vaults[name] = install()
    git("init", "-q", code / "kept")
    assert where(code / "kept") == vaults["kept"]
    delete(code / "replaced")
    assert where(clone(repository("stranger"), "replaced")) is None


def test_repositories_under_a_vault_share_it_only_if_asked(code, repository, install, run, where):
    run("init", code / "work")
    first = repository("work/first")
    assert where() is None
    vault = install()
    repository("work/second")
    assert install() not in (vault, code / "work")
    run("--vault", code / "work", "install", "claude")
    assert (where(), where(first)) == (code / "work", vault)


@pytest.mark.parametrize(
    ("names", "is_vault"),
    [
        (["alloc.c"], False),
        (["README.md", "design.md", "pool.rs", "src/mod.rs"], False),
        (["__init__.py", "CLAUDE.md"], False),
        (["people.md", "state.json", "scan.png"], True),
        (["2026-03-04.md", "tidy.sh", "count.py"], True),
        (["projects/kiln.md"], True),
    ],
)
def test_a_folder_named_memory_is_a_vault_if_it_holds_notes(
    names, is_vault, repository, save, where, cli
):
    shop = repository("shop")
    for name in names:
        save(shop / "memory" / name, "text\n")
    assert where() == (shop if is_vault else None)
    assert (cli("remember", "K", FACT, vault=None).code == 0) == is_vault


def test_a_submodule_has_the_vault_of_its_superproject(repository, clone, install, git, where):
    library, app = repository("library"), repository("app")
    git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "vendor/lib")
    vault = install()
    assert where(app / "vendor/lib") == install() == vault
    assert where(repository("app/unrelated")) is None
    clone(library, "library alone")
    assert install() != vault
    os.chdir(app / "vendor/lib")
    assert install("--separate") == where() != vault


def test_a_bare_layout_is_one_project(code, repository, install, git, save, where):
    git("clone", "-q", "--bare", repository("origin"), code / "shop/.bare")
    save(code / "shop/.git", "gitdir: ./.bare\n")
    for name in ("main", "feature"):
        git("-C", code / "shop", "worktree", "add", "-q", "--detach", name)
    os.chdir(code / "shop/main")
    assert install() == where(code / "shop") == where(code / "shop/feature")


def test_where_and_doctor_say_why(repository, install, run, cli):
    repository("shop")
    assert run("where")["reason"] == "none"
    vault = install()
    why = run("where")["why"]
    assert "installed" in why and why in cli("doctor", vault=None).out
    printed = cli("where", vault=None)
    assert (printed.out, printed.err) == (f"{vault}\n", f"{why}\n")


def test_a_vault_from_another_machine_waits_for_an_install(repository, clone, install, where, git):
    origin = repository("origin", SHOP)
    first_commit = git("rev-parse", "HEAD").strip()
    theirs = [Identity("their id", (first_commit,), "example.com/acme/shop", True)]
    vault = checkouts.receive_private_vault("../shop", theirs)
    assert checkouts.private_vaults() == {vault: []}
    clone(origin, "shop", remote=SHOP)
    assert where() is None
    assert install() == vault == checkouts.receive_private_vault("shop", theirs)
    apart = [theirs[0]._replace(id="another id")]
    assert checkouts.receive_private_vault("shop", apart, taken=[vault]) != vault
