"""The template is current, the translations are complete, and the programs speak them."""

import gettext
import json
import shutil

import pytest
from support.installed import run
from support.locales import speaking
from support.programs import BUILD, SOURCE, cli

PO = SOURCE / "po"
LANGUAGES = (PO / "LINGUAS").read_text().split()
LOCALES = {"de": "de_DE", "zh_CN": "zh_CN"}


@pytest.fixture(scope="module", params=LOCALES)
def language(request):
    """The environment of a user of that language, and its translation of a message."""
    catalog = gettext.translation("stakeout", BUILD / "po", [request.param])

    def translate(message):
        assert catalog.gettext(message) != message
        return catalog.gettext(message)

    return speaking(LOCALES[request.param]), translate


def test_the_template_is_current(folder):
    for name in ("build-aux", "data", "po", "src"):
        shutil.copytree(SOURCE / name, folder / name)
    run(folder / "build-aux/update-translations")
    stale = [
        path.name
        for path in PO.iterdir()
        if path.is_file() and path.read_text() != (folder / "po" / path.name).read_text()
    ]
    assert stale == [], "run build-aux/update-translations"


def test_every_translation_is_listed():
    assert sorted(path.stem for path in PO.glob("*.po")) == LANGUAGES


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_translation_is_valid(name):
    run("msgfmt", "--check", "--output-file=/dev/null", PO / f"{name}.po")


@pytest.mark.parametrize("name", LOCALES)
def test_a_translation_is_complete(name):
    for selection in ("--untranslated", "--only-fuzzy"):
        assert run("msgattrib", "--no-obsolete", selection, PO / f"{name}.po") == ""


def test_the_command_line_speaks_it_and_its_json_does_not(language, folder):
    env, translate = language
    profile = folder / "stacks.txt"
    profile.write_text("main (app.py:1);work (app.py:7) 1234\nmain (app.py:2) 567\n")

    assert translate("List running Python jobs") in cli("--help", env=env).stdout
    assert translate("Function") in cli("analyze", profile, env=env).stdout
    translated = cli("analyze", "--json", profile, env=env).stdout
    assert translated == cli("analyze", "--json", profile).stdout
    assert json.loads(translated)["total"] == 1801


def test_the_window_speaks_it(language, desktop):
    env, translate = language
    window = desktop.open(env=env)
    window.wait_for(translate("Main Menu"))
    window.wait_for(translate("Runtime"))
