from pathlib import Path

import pytest

MOLE = Path(__file__).parents[4] / "examples" / "group" / "mole.py"


@pytest.mark.parametrize("engine", ["cpython", "micropython"])
def test_the_leader_the_tree_and_the_cells_are_drawn(serve, visit, engine):
    tab = visit(serve(firmware=str(MOLE), layout="hex:1", engine=engine))
    page = tab.page
    page.evaluate("""() => {
        window.texts = new Set();
        const { fillText } = CanvasRenderingContext2D.prototype;
        CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
            texts.add(text);
            fillText.call(this, text, ...place);
        };
    }""")
    tab.click((0, 0), button="right")
    page.click("[data-tab=links]")
    page.click("[data-overlay=tree]")
    page.click("[data-overlay=group]")
    # In one look, since a group that has just come together may still change its cells.
    is_drawn = "view.group.every((p) => p?.[3] && texts.has(`${p[0]},${p[1]}`))"
    places = tab.until(f"view.group?.length && {is_drawn} && view.group")
    assert [place[:2] for place in places if place[2]] == [[0, 0]]
    assert sum(faces.bit_count() for faces in tab.until("view.tree")) == 2 * 6
