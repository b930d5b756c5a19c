"""`make serve`, with its page open in a browser."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

PATIENCE = {"timeout": 90_000}


@contextmanager
def preview(book, browser, path):
    with book.start("serve", "--port", "0") as server:
        page = browser.new_page()
        try:
            page.goto(re.search(r"http://\S+", server.stdout.readline())[0] + path)
            yield page, server
        finally:
            page.close()
            server.terminate()


def shows(page, words, where="article"):
    expect(page.locator(where)).to_contain_text(words, **PATIENCE)


def test_the_page_follows_each_source_and_shows_a_failure(book, browser, tmp_path):
    (outside := tmp_path / "word.txt").write_text("twelve")
    book.edit("book/lines.md", '"word.txt"', repr(str(outside)))
    with preview(book, browser, "lines.html") as (page, _):
        shows(page, "the word is twelve")
        book.edit("book/lines.md", "{glue:text}`word`", "{glue:text}`<b>wrod</b>`")
        shows(page, "<b>wrod</b>", "[role=alert]")
        book.edit("book/lines.md", "`<b>wrod</b>`", "`word`")
        outside.write_text("thirteen")
        shows(page, "the word is thirteen")
        expect(page.get_by_role("alert")).to_have_count(0)
        book.edit("src/tinylib.py", "2", "7")
        shows(page, "The slope is 7.0")
        for old, new in [("First part", "Second name"), ("Second name", "Third name")]:
            (draft := book.root / "draft").write_text(
                (book.root / "_toc.yml").read_text().replace(old, new)
            )
            draft.replace(book.root / "_toc.yml")
            shows(page, new, "#contents")


def test_a_new_page_waits_names_its_run_and_a_save_replaces_that(book, browser):
    book.add_chapter("stuck", code="open('began.txt', 'w').close()\nwhile True: pass")
    with preview(book, browser, "stuck.html") as (page, server):
        shows(page, "Running stuck", "[role=alert]")
        book.edit("book/stuck.md", "while True: pass", "print('un' + 'stuck')")
        shows(page, "unstuck")
        log = []
        for line in iter(server.stdout.readline, ""):
            log.append(line)
            if line.startswith("Watching"):
                break
        assert "Stopped stuck, which has changed\n" in log
        assert sum(line.startswith("Running") for line in log) == 2
