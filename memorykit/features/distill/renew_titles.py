"""Renew the headings that still state a fact which someone has corrected by hand."""

from datetime import date

from memorykit.entries.category import Category
from memorykit.entries.replace import with_new_title
from memorykit.notes.entries import Entry
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import parse_item
from memorykit.notes.references import references_in
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.notes.titles import is_cut_from, opens_with, title_for
from memorykit.store.draft import Draft
from memorykit.text.sentences import word_count
from memorykit.text.words import words


def renew_titles(draft: Draft, language: str) -> int:
    """Retitle those entries, with the old title in History. Returns how many links followed."""
    followed = 0
    for note in draft.notes(TYPE_OF_FILE):
        renewed = [(entry, title) for entry in note.entries if (title := _new_title(draft, entry))]
        if renewed and not draft.obstacle(note):
            category = Category(draft, TYPE_OF_FILE[note.path], language)
            for entry, title in renewed:
                day = entry.date or date.min  # no clock is read, so that clones agree
                entry = with_new_title(entry, category.free_title(title), day, language)
                category.put(entry.compacted())
            category.save()
            followed += category.update_references()
    return followed


def _new_title(draft: Draft, entry: Entry) -> str | None:
    if entry.has_outdated_heading:
        return entry.title
    notes, title = entry.body.statements("note"), entry.bare_title
    if len(notes) != 1 or notes[0].date or opens_with(notes[0].text, title):
        return None
    # A Note that was rewritten whole looks like one under a topic. Only its log can tell.
    if word_count(title) < 3 or set(words(title)) <= set(words(entry.body.text)):
        return None
    sources = references_in(entry.body.value("source").split("\n"))
    paths = (path for source in sources for path in draft.links.paths.find(entry.path, source.path))
    is_from_an_item = any(_gave_the_title(log, entry) for log in draft.notes(paths))
    return title_for(notes[0].text) if is_from_an_item and not entry.body.value("history") else None


def _gave_the_title(log: Note, entry: Entry) -> bool:
    title = entry.bare_title
    if not any(f" {title}" in line.partition("→")[0] for line in log.lines):
        return False
    items = (parse_item(item, log.path) for item in log.items if item.filed and not item.is_section)
    return any(
        is_cut_from(item.lead, title) and not entry.body.statements("solution") for item in items
    )
