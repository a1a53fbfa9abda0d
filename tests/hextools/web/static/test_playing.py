"""Games in the page, played as a newcomer plays them: too fast, out of turn and on a phone."""

from playwright.sync_api import expect

SMALL_BOARD = "R . . .\n . . . .\n. . . B\n"
# Red's first potion fills the board.
LAST_MOVE = "R B R B R B .\n"
RED_IN_A_CORRIDOR = "R . . . . . . .\n       . . . .\n      . . . B\n"
RED_HEMMED_IN = "R B B . . . . . . . . .\n"
BLUE_WITHIN_REACH = "R . B . . . . . . . . G\n"
SHAPES_THAT_GET_RED_BLOCKED = [
    [(1, 0), (2, 0), (3, 0), (2, 1)],
    [(-2, 1), (-1, 1)],
    [(-2, -1), (-1, -1), (-1, -2)],
    [(1, -2)],
]
MOVES = "view.marks.filter((mark) => mark.kind === 'move').length"
DOZING = "tile = None\n\ndef loop(_):\n    pass\n"


def pause(tab):
    tab.page.click("#pause")
    return tab.until("view.clock.paused && view.clock.ms + 1")


def run_for(tab, ms):
    """Let so much of a paused table's time pass, or more."""
    until_ms = tab.until("view.clock.ms") + ms
    tab.page.click("#pause")
    tab.until(f"view.clock.ms > {until_ms}")


def fast(tab):
    tab.page.select_option("#speed", "16")
    return tab


def ask(tab, script):
    """Evaluate an expression of the page's own state and camera."""
    return tab.page.evaluate(f"""async () => {{
        const {{ ui }} = await import("/state.js");
        const {{ camera }} = await import("/canvas/camera.js");
        return {script};
    }}""")


def test_three_quick_clicks_ask_before_they_abandon_a_game(serve, visit):
    tab = fast(visit(serve(game="slices", players="open")))
    page = tab.page
    pause(tab)
    tab.click((1, 0), click_count=3)
    tab.expect_text("#question", "abandon the game")
    page.click("text=Keep playing")
    run_for(tab, 4000)
    # The two clicks that had been made were not left to count as a move.
    assert tab.until(f"[view.scoreboard.turn, {MOVES}]") == [1, 0]

    page.locator("#table").press("3")
    page.click("button:text-is('Abandon the game')")
    tab.expect_text("#headline", "No game yet.")


def test_the_inspector_forces_a_triple_click(serve, visit):
    tab = fast(visit(serve(game="slices", players="open")))
    tab.click((1, 0), button="right")
    tab.page.click("[data-run=triple]")
    tab.expect_text("#headline", "No game yet.")


def test_the_result_stays_until_a_new_game_is_asked_for(serve, visit):
    address = serve(game="alchemize", picture=LAST_MOVE, players="open,open")
    tab = fast(visit(address))
    page = tab.page
    pause(tab)
    tab.click((6, 0))
    tab.click((0, 0))
    run_for(tab, 3000)
    assert tab.until("[view.scoreboard.turn, view.scoreboard.players.length]") == [0, 2]
    page.click("text=Keep the result")
    tab.expect_text("#headline", "A draw.")

    # This question is left open, while another tab starts the next game.
    other = visit(address)
    other.click((0, 0))
    expect(other.page.locator("#question")).to_be_visible()
    page.click("#new-game")
    expect(page.locator("#seed")).to_have_value("1")
    page.fill("#seed", "1e20")
    page.click("button:text-is('Start')")
    tab.expect_text("#toast", "The seed is a whole number")
    page.fill("#seed", "1")
    page.click("button:text-is('Start')")
    tab.expect_text("#headline", "Red to move.")
    expect(other.page.locator("#question")).to_be_hidden()


def test_a_new_game_of_slices_has_new_deals(serve, visit):
    tab = fast(visit(serve(game="slices", players="random")))
    tab.page.click("#new-game")
    tab.page.click("button:text-is('Start')")
    assert tab.until("view.setup.serial === 1 && view.setup")["seed"] == 1


def test_blockedin_shows_the_shapes_left_and_why_one_is_refused(serve, visit):
    tab = fast(visit(serve(game="blockedin", picture=SMALL_BOARD, players="open,open")))
    page = tab.page
    tab.expect_text("#hint", "joined tiles, one of them pulsing, in a shape that you have left")
    expect(page.locator("#shapes li")).to_have_count(12)
    assert page.title() == "BlockedIn · hextile"
    for plies, start in enumerate([(0, 0), (2, 2)], 1):
        tab.click(start)
        tab.expect_text("#hint", "Double-click a tile of the board to place")
        page.keyboard.press("2")
        tab.until(f"{MOVES} === {plies}")
    tab.expect_text("#shapes", "Red has 11 shapes left.")
    expect(page.locator("#shapes .used polygon")).to_have_count(1)

    tab.click((1, 0))
    tab.expect_text("#toast", "never along an edge")
    tab.click((1, 1))
    tab.expect_text("#hint", "You have used this shape already.")
    page.keyboard.press("2")
    tab.expect_text("#toast", "You have used this shape already.")
    assert tab.until(MOVES) == 2


def test_the_page_tells_of_a_blocked_player_a_missed_turn_and_a_collapse(serve, visit):
    tab = fast(visit(serve(game="blockedin", picture=RED_IN_A_CORRIDOR, players="open,open")))
    page = tab.page
    for start in [(0, 0), (5, 2)]:
        tab.click(start)
        tab.expect_text("#hint", "Double-click")
        page.keyboard.press("2")
        tab.expect_text("#hint", "Click up to four")
    tab.expect_text("#prompt", "Red is out: no shape fits. Blue to move.")
    tab.expect_text("#scores", "RedOut1BlueBy hand1")
    page.close()

    tab = fast(visit(serve(game="hexxagon", picture=RED_HEMMED_IN, players="open,open")))
    tab.click((2, 0))
    tab.click((3, 0))
    tab.expect_text("#prompt", "Red could not move, and missed a turn. Blue to move.")
    tab.page.close()

    tab = fast(visit(serve(game="alchemize", picture="R . . . . . . B\n", players="open,open")))
    tab.expect_text("#hint", "Click a pulsing tile")
    tab.click((2, 0))
    tab.click((1, 0))
    tab.expect_text("#toast", "two potions of one colour, so it has collapsed")


def test_a_knock_out_is_announced(serve, visit):
    tab = fast(visit(serve(game="hexxagon", picture=BLUE_WITHIN_REACH, players="open,open,open")))
    tab.click((0, 0))
    tab.click((1, 0))
    tab.expect_text("#prompt", "Blue is out: no piece is left. Green to move.")
    tab.expect_text("#scores", "BlueOut0")


def test_a_person_blocked_by_an_ai_keeps_their_shapes_and_is_told_so(serve, visit):
    tab = fast(visit(serve(game="blockedin", layout="hex:3", seed=0, players="open,utility")))
    for turn, shape in enumerate(SHAPES_THAT_GET_RED_BLOCKED):
        tab.until(f"{MOVES} === {2 * turn} && view.scoreboard.turn === 1")
        for cell in shape:
            tab.click(cell)
        tab.page.keyboard.press("2")
    for prompt in "Red is out: no shape fits.", "Red is out: no shape fits. Blue wins.":
        tab.expect_text("#prompt", prompt)
        tab.expect_text("#shapes", "Red has 8 shapes left.")


def test_no_click_plays_the_move_of_an_ai(serve, visit):
    tab = fast(visit(serve(game="alchemize", layout="line:9", players="open,easy")))
    pause(tab)
    # The second is made while it is still red's turn.
    tab.click((0, 0))
    tab.click((8, 0))
    run_for(tab, 500)
    tab.expect_text("#toast", "It is Blue's turn")
    tab.until(f"{MOVES} === 2")
    assert tab.until("view.marks.filter((mark) => mark.kind === 'hand').length") == 1


def test_quick_clicks_on_infrared_land_or_are_said_not_to(serve, visit):
    tab = fast(visit(serve(game="hexxagon", picture=SMALL_BOARD, players="open,open", link="ir")))
    pause(tab)
    for cell in [(0, 0), (2, 0), (2, 2), (0, 2), (2, 0), (1, 0)]:
        tab.click(cell)
    tab.page.click("#pause")
    tab.until(f"{MOVES} === 3")
    tab.click((3, 0))
    tab.expect_text("#toast", "That click made no move.")


def test_a_sleeping_table_says_so_and_how_to_wake_it(serve, visit, tmp_path):
    (tmp_path / "sketch.py").write_text(DOZING, encoding="utf-8")
    for keys, awake in [
        ({"game": "slices", "players": "open"}, "Click a pie"),
        ({"firmware": "sketch.py", "layout": "line:2", "heap": "48K"}, "press its button"),
    ]:
        tab = fast(visit(serve(**keys)))
        tab.click((1, 0), button="right")
        tab.page.click("[data-run=sleep]")
        tab.expect_text("#prompt", "Asleep. Click any tile to wake the table.")
        tab.until("view.tiles.every((tile) => tile.asleep)")
        tab.expect_text("#facts", "asleep; a click wakes it")
        tab.click((0, 0))
        tab.expect_text("#hint", awake)
        tab.page.close()


def test_the_menu_offers_what_a_game_takes_and_a_refusal_gives_the_cause(serve, visit):
    tab = fast(visit(serve(game="hexxagon", layout="line:3")))
    page = tab.page
    tab.click((0, 0))
    tab.expect_text("#headline", "Setting up.")
    page.keyboard.press("2")
    tab.expect_text("#prompt", "the board has 3 tiles, but the game needs at least 12.")

    offered = page.locator("#shape option:enabled")
    page.click("#open-menu")
    page.select_option("#shape", "hex")
    page.select_option("#players", "2")
    tab.expect_text("#size-name", "Radius, 3 to 6")
    page.select_option("#app", "blockedin")
    page.select_option("#shape", "classic")
    page.select_option("#players", "3")
    expect(offered).to_have_text(["Hexagon", "Ring", "Line", "Blob", "As the tiles lie"])
    tab.expect_text("#size-name", "Radius, 2 to 6")
    page.select_option("#app", "slices")
    expect(offered).to_have_text(["Hexagon", "As the tiles lie"])
    page.select_option("#shape", "")
    page.click("button:text-is('Start')")
    expect(page.locator("#toast")).to_have_text(
        "Slices cannot be played on this layout: the game needs a flower of seven tiles."
    )


def test_the_cursor_stays_on_a_tile_and_in_view(serve, visit):
    tab = visit(serve(firmware="selftest", picture=". . - . . .\n"))
    keys = tab.page.keyboard
    for key in ["+"] * 5 + ["ArrowRight"] * 8 + ["ArrowUp"]:
        keys.press(key)
    assert ask(tab, "ui.cursor") == [5, 0]
    free = tab.page.locator("#free").bounding_box()
    assert free["x"] < tab.point((5, 0))[0] < free["x"] + free["width"]

    keys.press("Delete")
    tab.until("view.tiles.length === 4")
    assert ask(tab, "ui.cursor") == [4, 0]
    for key in ["a", "ArrowRight", "ArrowRight", "Enter"]:
        keys.press(key)
    assert tab.until("view.tiles[4]")["cell"] == [5, 0]


def test_a_game_begins_with_its_seats_right_and_a_paused_one_asks_for_no_move(serve, visit):
    tab = visit(serve(game="hexxagon", picture=SMALL_BOARD, players="open,2"))
    tab.page.locator("#seek").press("Home")
    # A simulated hand is still clicking the AI tile to its level.
    tab.until("view.clock.ms === 0 && view.clock.seekingMs === null && view.tiles[12].lifted")
    tab.expect_text("#scores", "RedBy hand1BlueAI 21")
    tab.expect_text("#prompt", "Paused on Red's turn. Clicks wait")
