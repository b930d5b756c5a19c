"""The build removes only what it made, and refuses a folder that it would harm."""

import json
import shutil


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def test_a_folder_with_a_site_of_its_own_is_refused_untouched(book, tmp_path):
    for index, name in enumerate(["html/index.html", "html/notes/a.txt", "bookkit/site/a.txt"]):
        plant(folder := tmp_path / str(index), name)
        for target in ("pdf", "clean"):
            assert "did not make" in book.make(target, "--build", folder, fails=True)
        assert contents(folder) == {name: b"mine"}
    assert "outside book/" in book.make("html", "--build", "book/out", fails=True)


def test_the_users_files_outlast_builds_and_cleaning(book, tmp_path):
    mine = ["outputs/a/b.json", "typst/thesis.typ", "doctrees/a", "pdf/other.pdf", "toc.yml"]
    plant(folder := tmp_path / "out", *mine)
    book.make("pdf", "--build", folder, "--chapter", "saved")
    plant(folder, *(later := ["html/CNAME", "html/files/saved/mine.txt"]))
    book.edit("_config.yml", "author: ", "author: All of ")
    book.make("html", "--build", folder, "--chapter", "saved")
    assert (folder / "html/saved.html").exists()
    book.make("clean", "--build", folder)
    assert contents(folder) == dict.fromkeys(mine + later, b"mine")


def test_a_file_in_the_way_of_a_new_page_is_not_replaced(book):
    plant(book.html, "extra.html")
    book.add_chapter("extra", "New.")
    assert "extra.html is not the build's" in book.make("html", fails=True)
    assert (book.html / "extra.html").read_text() == "mine"


def test_a_folder_left_by_version_0_1_is_taken_over(book):
    shutil.rmtree(build := book.root / "_build")
    pages = ["index", "saved", "gone"]
    plant(build, *(f"html/{p}.html" for p in pages), *(f"doctrees/{p}.doctree" for p in pages))
    mine = ["html/CNAME", "html/_static/mine.css", "html/files/mine.txt", "typst/thesis.typ"]
    plant(build, *mine, "html/files/gone/a.svg", "html/search.html", "outputs/a/b.json")
    (build / "site.json").write_text(json.dumps({"setup": "abc", "pages": {}}))
    book.make("html", "--chapter", "saved")
    assert book.text("saved").endswith("fresh output")
    assert {name for name, data in contents(build).items() if data == b"mine"} == set(mine)
