"""A build shows every change, and runs no more than it must."""

import re
import shutil
import signal
import urllib.request


def chapters_run(log):
    return set(re.findall(r"\] ran (\S+)", log))


def test_a_build_reports_each_chapter_and_ends_with_the_outputs(built):
    assert chapters_run(built.log) == {"lines", "deep/pictures"}
    site, pdf = built.log.splitlines()[-2:]
    assert site.endswith("_build/html/index.html")
    assert pdf.endswith("_build/pdf/book.pdf")


def test_an_unlisted_page_is_named_but_neither_run_nor_published(built):
    assert "book/scratch.md is unlisted" in built.log
    assert not list(built.html.rglob("scratch*"))


def test_the_library_reaches_the_site_and_the_pdf(book):
    book.edit("src/tinylib.py", "2", "3")
    book.make("pdf")
    assert "The slope is 3.0" in book.text("lines")
    assert "The slope is 3.0" in book.pdf_text()


def test_a_data_file_the_lock_and_the_seed_each_rerun_the_chapters(book):
    book.edit("book/word.txt", "eleven", "twelve")
    book.make("html")
    before = book.text("lines")
    assert "the word is twelve" in before
    (book.root / "requirements.lock").write_text("numpy==2.4.6\n")
    assert "lines" in chapters_run(book.make("html"))
    book.make("html", "--seed", "1")
    assert re.search(r"draw is \d+", before)[0] not in book.text("lines")


def test_prose_and_styles_run_no_cell_and_a_cell_runs_its_chapter_alone(book):
    book.edit("book/lines.md", "Bagging lowers", "Averaging lowers")
    book.edit("book/_static/css/text.css", "1.1875rem", "1.25rem")
    assert not chapters_run(book.make("pdf"))
    assert "Averaging lowers" in book.text("lines")
    assert "Averaging lowers" in book.pdf_text()
    assert "1.25rem/" in (book.html / "_static/css/text.css").read_text()

    book.edit("book/lines.md", "[1, 2, 3]", "[1, 2]")
    assert chapters_run(book.make("html")) == {"lines"}
    assert not (book.html / "files/lines/powers.2.svg").exists()
    assert not (book.html / "book.pdf").exists(), "the site may not offer an outdated PDF"
    assert not (book.root / "_build/pdf/book.pdf").exists()


def test_a_removed_chapter_vanishes(book):
    book.edit("_toc.yml", "      - file: book/deep/pictures\n", "")
    book.edit("book/index.md", " and {ref}`pictures`", "")
    book.make("pdf")
    assert not list(book.html.rglob("*pictures*"))
    for file in ("lines.html", "searchindex.js"):
        assert "pictures" not in (book.html / file).read_text()
    assert "Pictures" not in book.pdf_text()


def test_other_pages_follow_a_new_number_and_notice_a_lost_label(book):
    book.edit("book/lines.md", "Bagging", "\n\n$$ a $$ (eq-new)\n\nFirst")
    book.make("html")  # settles the copy, so that the builds below are partial
    book.edit("book/lines.md", "## Prose", "$$ b $$ (eq-newer)\n\n## Prose")
    book.make("html")
    assert "equation (1.3)" in book.text("index")

    book.edit("book/lines.md", ":name: fig-line", ":name: fig-renamed")
    for _ in range(2):
        assert re.search("book/index.md.*fig-line", book.make("html", fails=True))
    book.edit("book/lines.md", ":name: fig-renamed", ":name: fig-line")
    book.make("html")
    assert "See Figure 1.1" in book.text("index")


def test_the_number_of_workers_changes_no_file(built, book):
    def contents(folder):
        found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pdf")
        return {path.relative_to(folder): path.read_bytes() for path in found}

    shutil.rmtree(book.root / "_build")
    book.make("html", "--jobs", "1")
    assert contents(book.html) == contents(built.html)


def test_an_interrupted_chapter_is_run_again(book):
    wait = "import os, time\nprint('late' if os.path.exists('.go') else time.sleep(60))"
    book.add_chapter("slow", code=wait)
    book.add_chapter("quick", code="print(1)")
    with book.start("html", "--jobs", "2") as build:
        next(line for line in build.stdout if "ran quick" in line)
        build.send_signal(signal.SIGINT)
        assert "Traceback" not in build.communicate(timeout=30)[0]
    (book.root / "book/.go").touch()
    assert chapters_run(book.make("html")) == {"slow"}
    assert book.text("slow").endswith("late")


def test_the_preview_follows_a_chapter_and_the_library_and_survives_a_failure(book):
    def next_build():
        log = ""
        for line in server.stdout:
            log += line
            if address := re.search(r"http://127\.0\.0\.1:\d+/", line):
                return log, address[0]
        raise AssertionError(log)

    def fetch(address):
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as reply:
            return reply.read().decode()

    with book.start("serve", "--port", "0", "--chapter", "lines") as server:
        try:
            _, address = next_build()
            first = fetch(address + ".built")
            assert first in fetch(address + "lines.html")
            book.edit("book/lines.md", "{glue:text}`word`", "{glue:text}`wrod`")
            assert "The build failed" in next_build()[0]
            book.edit("book/lines.md", "`wrod`", "`word`")
            next_build()
            book.edit("src/tinylib.py", "2", "7")
            assert chapters_run(next_build()[0]) == {"lines"}
            assert ">7.0<" in fetch(address + "lines.html")
            assert fetch(address + ".built") != first
        finally:
            server.terminate()
