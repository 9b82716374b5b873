"""Entries against the project's code, in real repositories."""

import subprocess
from datetime import date

import pytest

from memorykit import Vault
from memorykit.entries.drift.check import check_code, refresh_drift_if_changed
from memorykit.text.symbols import bound_symbols, defined_symbols, named_symbols

FILES = {
    "src/billing/charge.py": "MAX_RETRIES = 3\n\n\ndef charge_card(card):\n    return card\n",
    "src/billing/refund.py": "import json\n\n\nclass RefundQueue:\n    loader = json.load_all\n",
    "web/format.ts": "export function formatPrice(cents: number) {\n  return cents\n}\n",
    "docs/支付.md": "# Payments\n\ncharge_card takes a card.\n",
    "setup.cfg": "[metadata]\nname = shop\n",
}


@pytest.fixture
def git(root, write):
    def run(*arguments):
        subprocess.run(["git", "-C", root, *arguments], check=True, capture_output=True)

    for path, text in FILES.items():
        write(path, text)
    run("init", "-q")
    run("add", ".")
    run("commit", "-qm", "Start")
    return run


@pytest.fixture
def drift(workspace, write):
    """drift(text, …) checks a vault of those entries, and gives what was found."""

    def check(*texts):
        entries = (f"### [K] Fact {n}\n- **Note**: {text}\n\n" for n, text in enumerate(texts))
        write("memory/knowledge.md", "".join(entries))
        return [(one.name, one.state, one.moved_to) for one in check_code(workspace).drift]

    return check


def test_a_move_is_followed_through_renames_committed_or_staged(git, drift):
    fact = "Cards are charged in src/billing/charge.py, and refunds are in `src/billing/`"
    assert drift(fact) == []
    git("mv", "src/billing", "src/payments")
    git("commit", "-qm", "Rename")
    git("mv", "src/payments/charge.py", "src/payments/cards.py")
    assert set(drift(fact)) == {
        ("src/billing/charge.py", "moved", "src/payments/cards.py"),
        ("src/billing/", "moved", "src/payments/"),
    }


@pytest.mark.parametrize("committed", [False, True])
def test_what_has_gone_is_found_though_comments_and_docs_name_it(
    git, drift, root, write, committed
):
    facts = [
        "Use charge_card, up to MAX_RETRIES",
        "价格用 `formatPrice()`",
        "See `docs/支付.md`",
        "format.ts",
    ]
    assert drift(*facts) == []
    write("src/billing/charge.py", "# charge_card was here\nMAX_RETRIES = 5\n")
    (root / "web/format.ts").unlink()
    if committed:
        git("commit", "-qam", "Remove")
    assert {name for name, _, _ in drift(*facts)} == {"charge_card", "formatPrice", "format.ts"}
    git("rm", "-q", "docs/支付.md")
    assert ("docs/支付.md", "gone", None) in drift(*facts)


def test_what_only_changed_or_never_existed_is_no_alarm(git, drift, write):
    write("src/billing/charge.py", "from cards import charge_card\n")
    write("src/billing/refund.py", "")
    write("src/queues.py", "class RefundQueue(list):\n    pass\n")
    git("commit", "-qam", "Reorganise")
    git("rm", "-q", "--cached", "setup.cfg")
    assert (
        drift(
            "charge_card is in billing/charge.py, and RefundQueue was written for src/billing/*.py",
            "json.load_all reads /etc/shop/app.yaml, ../other/main.go and src/planned.py, up/down",
            "We removed MAX_RETRIES. The name is in setup.cfg",
        )
        == []
    )


def test_a_common_name_that_left_long_before_is_not_meant(git, write, drift, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T12:00")
    git("commit", "-q", "--amend", "--no-edit")
    git("rm", "-q", "setup.cfg", "web/format.ts")
    git("commit", "-qm", "Remove")
    fact = "Options go in setup.cfg, as formatPrice does\n- **Date**: {}"
    assert [name for name, _, _ in drift(fact.format("2019-12-01"))] == ["setup.cfg", "formatPrice"]
    git("reflog", "expire", "--expire=all", "--all")
    assert [name for name, _, _ in drift(fact.format("2026-03-01"))] == ["formatPrice"]
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    git("checkout", "-q", "HEAD~")  # the entry may have been written about this commit
    git("checkout", "-q", "-")
    assert len(drift(fact.format(date.today()))) == 2


def test_a_partial_clone_is_checked_without_fetching(git, root, tmp_path, write):
    git("mv", "setup.cfg", "shop.cfg")
    git("rm", "-q", "web/format.ts")
    write("memory/knowledge.md", "### [K] formatPrice reads setup.cfg\n")
    git("add", ".")
    git("commit", "-qm", "Tidy")
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--filter=blob:none", root.as_uri(), clone := tmp_path / "clone")
    packs = set(clone.glob(".git/objects/pack/*"))
    with Vault.open(clone) as vault:
        assert [found.moved_to for found in vault.check(code=True).drift] == ["shop.cfg"]
    assert set(clone.glob(".git/objects/pack/*")) == packs


def test_nothing_that_a_note_or_the_repository_names_is_run(git, drift, root, write):
    write(".gitattributes", "*.py diff=marker\n")
    git("config", "diff.marker.textconv", "touch ran-textconv; cat")
    git("config", "diff.external", "touch ran-diff")
    git("rm", "-q", "src/billing/charge.py")
    git("commit", "-qm", "Remove")
    assert drift("`touch ran-note` $(touch ran-shell) --output=ran/x charge_card")
    assert list(root.glob("ran*")) == []


def test_a_drifted_entry_is_recalled_with_a_warning_until_it_is_decided(
    git, memory, vault, workspace
):
    ref = memory.remember("K", "Prices are rounded half up", applies_to=["web/format.ts"]).ref
    vault.review.keep_all()
    git("mv", "web/format.ts", "web/price.ts")
    warning = "web/format.ts has moved to web/price.ts"
    assert warning not in memory.context("How are prices rounded?").text
    refresh_drift_if_changed(workspace)
    assert warning in memory.context("How are prices rounded?").text
    assert warning in vault.reflect("How are prices rounded?").text
    (item,) = vault.review.list().items
    assert (item.status, item.reasons, item.drift) == ("active", ("drifted",), (warning,))
    assert vault.review.status().undecided == 1

    kept = vault.review.decide(ref, "keep", version=item.version)
    assert warning not in memory.context("How are prices rounded?").text
    assert (check_code(workspace).drift, vault.review.status().waiting) == ([], 0)
    vault.history.undo(kept.change)
    assert warning in memory.context("How are prices rounded?").text
    memory.revise(ref, applies_to=["web/price.ts"])
    assert warning not in memory.context("How are prices rounded?").text


def test_without_a_repository_or_git_it_says_so(workspace, drift, monkeypatch, request):
    assert "no git repository" in check_code(workspace).skipped
    request.getfixturevalue("git")
    monkeypatch.setenv("PATH", "")
    assert drift("See web/format.ts") == []
    assert "git could not be asked" in check_code(workspace).skipped


@pytest.mark.parametrize(
    "line",
    [
        "    async def target(self):",
        "class target(Base):",
        "func (s *Server) target(ctx context.Context) error {",
        "type target struct {",
        "pub(crate) async fn target<T>(a: T) {",
        "export const target = () => {",
        "export default function target() {",
        "static CURLcode *target(struct easy *data,",
        "#define target 4",
        "target(tsdn_t *tsdn, size_t size) {",
        "target(const ckh_t *ckh,",
        "  public static List<Order> target(int id) throws IOException {",
        "  def self.target",
        "  target: function (test) {",
        "    const target = async (a, b) => {",
        "\ttarget struct{}",
    ],
)
def test_definitions_are_read_in_many_languages(line):
    assert defined_symbols(line) == {"target"}


@pytest.mark.parametrize(
    "line", ["    return target(1)", "x = a.target(b)", "// def target():", "  if (target(x)) {"]
)
def test_a_use_or_a_comment_defines_nothing(line):
    assert "target" not in bound_symbols(line)


def test_ordinary_words_and_paths_are_no_symbols():
    text = "Call `render` or Cart.add_item() in src/old_name/a.py, see run-all_tests, 用parseDate吧"
    assert named_symbols(text) == ["render", "Cart", "add_item", "parseDate"]


def test_ordinary_changes_and_warnings_against_a_file_raise_no_alarm(git, drift, root, write):
    write(".env", "KEY=1\n")
    git("add", ".")
    git("commit", "-qm", "Oops")
    git("rm", "-q", ".env", "setup.cfg", "src/billing/refund.py")
    write(".gitignore", ".env\n")
    write("web/format.ts", "export const { formatPrice } = makeFormats()\n")
    git("commit", "-qam", "Tidy")
    harmless = (
        "Secrets go in `.env`",
        "Never use setup.cfg",
        "不要使用 setup.cfg",
        "Call formatPrice()",
    )
    assert drift(*harmless) == []
    assert drift("Rows are dropped silently by src/billing/refund.py")[0][1] == "gone"
