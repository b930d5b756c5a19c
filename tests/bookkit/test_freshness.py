"""A build shows every change, and runs no more than it must."""

import re
import shutil
import signal


def chapters_run(log):
    return set(re.findall(r"\] ran (\S+)", log))


def test_a_build_reports_each_chapter_and_ends_with_the_outputs(built):
    assert chapters_run(built.log) == {"lines", "deep/pictures", "blocks", "saved"}
    site, pdf = built.log.splitlines()[-2:]
    assert site.endswith("_build/html/index.html")
    assert pdf.endswith("_build/pdf/book.pdf")


def test_an_unlisted_page_is_named_but_neither_run_nor_published(built):
    assert "book/scratch.md is unlisted" in built.log
    assert not list(built.html.rglob("scratch*"))


def test_a_module_reruns_the_chapters_that_load_it_and_undoing_the_edit_reruns_none(book):
    (book.root / "src/unused.py").write_text("UNUSED = 1\n")
    book.edit("src/tinylib.py", "2", "3")
    log = book.make("pdf")
    assert chapters_run(log) == {"lines"}
    assert "Running lines: src/tinylib.py changed" in log
    assert "The slope is 3.0" in book.text("lines")
    assert "The slope is 3.0" in book.pdf_text()
    book.edit("src/tinylib.py", "3", "2")
    assert book.ran() == {}
    assert "The slope is 2.0" in book.text("lines")


def test_the_lock_and_the_seed_each_rerun_the_chapters(book):
    before = re.search(r"draw is \d+", book.text("lines"))[0]
    assert book.ran("--seed", "1", "--chapter", "lines") == {"lines": "SEED changed"}
    assert before not in book.text("lines")
    (book.root / "requirements.lock").write_text("numpy==2.4.6\n")
    assert book.ran("--chapter", "saved") == {"saved": "the lock changed"}


def test_whatever_a_page_reads_is_followed_wherever_it_lies(book, tmp_path):
    outside, folder = tmp_path / "outside.txt", book.root / "tables"
    folder.mkdir()
    worker = "import subprocess, sys\nsubprocess.getoutput(f'{sys.executable} ../worker.py')"
    book.add_chapter("opens", code=f"print(open({str(outside)!r}).close() or 'read')")
    book.add_chapter("lists", code="import os\nos.listdir('../tables')")
    book.add_chapter("starts", code=worker)
    book.add_chapter(
        "appends", code="with open('../log.txt', 'a+') as f: f.seek(0); print(f.read())"
    )
    book.add_chapter("tries", code="try: import newer\nexcept ImportError: print('older')")
    book.add_chapter("loads", code=":load: ../loaded.py")
    book.add_chapter("declares", code="import subprocess\nsubprocess.getoutput('cat ../a.dat')")
    book.edit("book/declares.md", "# declares", "---\ndepends_on: [../*.dat]\n---\n# declares")
    for word in ("older", "newer"):
        outside.write_text(word)
        (folder / word).touch()
        for file in (
            "worker.py",
            f"src/{word}.py",
            "log.txt",
            "loaded.py",
            "a.dat",
            "book/_included.txt",
        ):
            (book.root / file).write_text(f"print('{word}')")
        printing = {"lists", "starts", "appends", "tries", "loads", "declares"}
        assert set(book.ran()) == {"opens", *printing}
        for page in (*printing, "blocks"):
            assert word in book.text(page)[-20 if page != "blocks" else 0 :]


def test_stray_files_and_those_that_a_cell_saves_rerun_nothing(book):
    saves = "from pathlib import Path\nimport tempfile, time\n"
    saves += "Path('saved.txt').write_text(str(time.time()))\nPath('saved.txt').read_text()\n"
    saves += "with tempfile.TemporaryDirectory() as name:\n    Path(name, 'a').touch()"
    saves += (
        "\nimport sqlite3\nsqlite3.connect('a.db').execute('create table t(x)').connection.close()"
    )
    book.add_chapter("saves", code=saves)
    assert set(book.ran()) == {"saves"}
    for stray in ("lines.md.bak", "notes.txt", "saved.txt"):
        (book.root / "book" / stray).write_text("stray")
    assert book.ran() == {}


def test_a_page_follows_what_it_shows_of_another(book):
    book.add_chapter(
        "giver",
        "```{exercise} Older\n:label: ex-far\nAsk.\n```",
        "from myst_nb import glue\nglue('k', 41)",
    )
    book.add_chapter("taker", "It is {glue}`giver.md::k`.\n\n```{solution} ex-far\nSo.\n```")
    book.make("html")
    book.edit("book/giver.md", "Older", "Newer")
    book.make("html")
    assert "Newer" in (book.html / "taker.html").read_text()
    book.edit("book/giver.md", "41", "42")
    book.make("html")
    assert "It is 42." in book.text("taker")


def test_a_damaged_cache_is_rebuilt(book):
    book.make("html")
    work = book.root / "_build/bookkit"
    for path in [*work.glob("runs/saved/*.json"), *work.glob("doctrees/*.doctree")]:
        path.write_bytes(path.read_bytes()[:50])
    assert book.ran() == {"saved": "its outputs were damaged"}
    book.edit("book/lines.md", "## Prose", "$$ b $$ (eq-newer)\n\n## Prose")
    for path in [*work.glob("runs/saved/*.run"), *work.glob("*.record")]:
        path.write_bytes(b"\xff{")
    assert set(book.ran()) == {"saved"}
    assert book.text("saved").endswith("fresh output")


def test_one_chapter_is_updated_within_the_full_site(built, book):
    book.edit("book/lines.md", "Bagging lowers", "Averaging lowers")
    book.edit("book/deep/pictures.md", "plt.close(fig)", "1 / 0")
    assert book.ran("--chapter", "lines") == {}
    assert "Averaging lowers" in book.text("lines")
    for page in ("index", "deep/pictures", "blocks"):
        assert book.text(page) == built.text(page)


def test_with_no_site_yet_one_chapter_is_built_alone(book):
    shutil.rmtree(book.root / "_build")
    log = book.make("pdf", "--chapter", "saved")
    assert chapters_run(log) == {"saved"}
    assert "not in this build" in log
    assert "fresh output" in book.pdf_text()
    assert (book.html / "index.html").exists()


def test_prose_and_styles_run_no_cell_and_a_cell_runs_its_chapter_alone(book):
    book.edit("book/lines.md", "Bagging lowers", "Averaging lowers")
    book.edit("book/_static/css/text.css", "1.1875rem", "1.25rem")
    assert not chapters_run(book.make("pdf"))
    assert "Averaging lowers" in book.text("lines")
    assert "Averaging lowers" in book.pdf_text()
    assert "1.25rem/" in (book.html / "_static/css/text.css").read_text()

    written = (book.html / "glossary.html").stat().st_mtime_ns
    book.edit("book/lines.md", "Averaging lowers", "A mean lowers")
    book.make("html")
    assert (book.html / "glossary.html").stat().st_mtime_ns == written

    book.edit("book/lines.md", "[1, 2, 3]", "[1, 2]")
    assert book.ran() == {"lines": "its cells changed"}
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
