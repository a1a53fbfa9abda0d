/**
 * What the server tells the page; `view.py` makes it. Each message holds only the sections of
 * `View` that have changed. What the page may say is in `messages.py`.
 *
 * @typedef {[number, number]} Cell
 *
 * @typedef {object} Tile
 * @property {number} id
 * @property {Cell} cell
 * @property {number} rotation Face f points in direction f + rotation.
 * @property {boolean} lifted
 * @property {boolean} ai
 * @property {boolean} crashed
 * @property {boolean} asleep
 * @property {boolean} astray Whether Mend would move it, or put a tile beside it.
 * @property {boolean} inHand Whether it stays lifted until someone puts it down.
 *
 * @typedef {object} App
 * @property {string} name
 * @property {string} title
 * @property {Record<number, Record<string, number[]>>} shapes By players: the least and most sizes.
 * @property {number} usualLevel
 * @property {string} layout
 * @property {string[]} levels Empty unless it is a game.
 * @property {string[]} minds The user's own, which may take a seat too.
 * @property {number[]} playerCounts
 * @property {string[]} seats
 *
 * @typedef {object} Setup
 * @property {number} serial Changes whenever the table is laid anew.
 * @property {App[]} apps
 * @property {string} app
 * @property {string} layout
 * @property {string[]} seats
 * @property {number} seed
 * @property {string} link
 * @property {string} engine
 *
 * @typedef {object} Clock
 * @property {number} ms
 * @property {number} startMs
 * @property {number} endMs
 * @property {boolean} paused
 * @property {number} speed
 * @property {number | null} seekingMs
 * @property {boolean} settingUp
 * @property {boolean} lagging
 *
 * @typedef {object} Scoreboard
 * @property {"lobby" | "turn" | "broken" | "over"} state
 * @property {{player: number, shapes: {cells: Cell[], left: boolean}[]} | null} hand
 * @property {number} turn
 * @property {string} headline
 * @property {string} hint
 * @property {{player: number, name: string, score: number, level: string | null}[]} players
 *
 * @typedef {object} Crash
 * @property {number} count
 * @property {Cell} cell
 * @property {number} ms
 * @property {string} summary
 * @property {string} traceback
 *
 * @typedef {{ms: number, kind: string, data: string, harm: string}} Frame
 * @typedef {{neighbour: Cell | null, sent: Frame[], heard: Frame[]}} FaceReport
 * @typedef {{cell: Cell, ms: number, text: string}} LogLine
 *
 * @typedef {object} Report
 * @property {number} id
 * @property {[string, string][]} facts
 * @property {{used: number, limit: number} | null} heap
 * @property {FaceReport[]} faces
 * @property {LogLine[]} log
 *
 * @typedef {[Cell, Cell]} Move
 *
 * @typedef {object} Candidate
 * @property {Move} move
 * @property {number} score
 * @property {boolean} bound Whether the move is only known to be worth no more than its score.
 * @property {Record<string, number>} terms
 * @property {Move[]} line
 *
 * @typedef {object} Choice With the keys of `bestmove --explain`.
 * @property {string} title
 * @property {object} position
 * @property {Move} move
 * @property {string} how
 * @property {number | null} nodes
 * @property {number | null} ties
 * @property {Candidate[]} candidates
 * @property {Candidate[]} shallower
 *
 * @typedef {[number, number, number]} Spark A tile's id, a face, and how many ms ago.
 *
 * @typedef {object} View
 * @property {Setup} setup
 * @property {Tile[]} tiles
 * @property {string[]} lights For each tile, six colours by face in hexadecimal.
 * @property {Clock} clock
 * @property {{ms: number, kind: string}[]} marks
 * @property {Scoreboard | null} standing
 * @property {object | null} position
 * @property {Choice | string | null} thoughts An AI tile's last choice, or why there is none.
 * @property {Record<string, number>} faults
 * @property {Crash[]} crashes
 * @property {LogLine[]} log
 * @property {Report | null} report
 * @property {{sent: number, lost: number} | null} frames
 * @property {Spark[]} traffic
 * @property {Spark[]} drops
 * @property {number[]} tree For each tile, a bit for each face that the tree crosses.
 */

export {};
