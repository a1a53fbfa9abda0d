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
 * @property {number} us What is left over from `ms`.
 * @property {number} startMs
 * @property {number} endMs
 * @property {boolean} paused
 * @property {number} speed
 * @property {number | null} seekingMs A moment of which there is no recording, until it is reached.
 * @property {boolean} recorded Whether the board is shown from a recording, and the panel is stale.
 * @property {number | null} progress How much of its way a replay has come: the table's to the
 *   moment, or if that is not `recorded`, the one that draws the lights of a stop.
 * @property {boolean} waiting Whether something that a page did waits for that.
 * @property {boolean} settingUp
 * @property {boolean} lagging
 *
 * @typedef {object} Scoreboard
 * @property {"lobby" | "turn" | "broken" | "over"} state
 * @property {{player: number, shapes: {cells: Cell[], left: boolean}[]} | null} hand
 * @property {number} turn
 * @property {string} headline
 * @property {string} news Who is out, or has missed a turn.
 * @property {string} hint
 * @property {{player: number, name: string, score: number, level: string | null, out: boolean}[]} players
 *
 * @typedef {object} Crash
 * @property {number} count
 * @property {Cell | null} cell Null for what `build` would refuse.
 * @property {number} ms
 * @property {string} place Its file and line.
 * @property {string} summary
 * @property {string} traceback
 * @property {string} [caption] For another kind of failure, in a shared run.
 *
 * @typedef {{ms: number, kind: string, fields: string[][], data: string, harm: string}} Frame
 * @typedef {{neighbour: Cell | null, arrived: Frame | null, sent: Frame[], heard: Frame[]}} FaceReport
 * @typedef {{tile: number, face: number, ms: number, harm: string}} Cross
 * @typedef {{cell: Cell, ms: number, text: string}} LogLine
 *
 * @typedef {object} Frames
 * @property {number} sent
 * @property {number} lost
 * @property {number} damaged
 * @property {Record<string, number>} harm By cause.
 * @property {Cross[]} crossed
 *
 * @typedef {object} Heap
 * @property {number} used
 * @property {number} limit
 * @property {boolean} ranOut
 * @property {[number, number, number][]} points A time in ms, and the least and most bytes in use.
 *
 * @typedef {object} Pin
 * @property {number} number
 * @property {string} name
 * @property {string} mode
 * @property {number} value
 * @property {number} hertz
 * @property {number} duty
 * @property {number | null} applied From outside, up to 65,535.
 *
 * @typedef {object} DeviceInput
 * @property {string} name
 * @property {number} low
 * @property {number} high
 * @property {string} unit
 * @property {boolean} isWhole
 * @property {number} value
 *
 * @typedef {object} Device
 * @property {string} name
 * @property {string} fault
 * @property {{name: string, png: string}[]} pictures Each file is in base 64.
 * @property {[string, string][]} outputs
 * @property {DeviceInput[]} inputs
 *
 * @typedef {object} Variable
 * @property {string} name
 * @property {string} path
 * @property {string} kind
 * @property {string} text
 * @property {boolean} canOpen
 * @property {number} depth
 *
 * @typedef {object} Watch
 * @property {number} tile
 * @property {string} path
 * @property {string} stop Nothing, "changes", or a comparison.
 * @property {boolean} everywhere
 * @property {string} text
 * @property {boolean} [missing] Whether its text says why it has no value.
 * @property {{us: number, by: "tick" | "repl" | "other"} | null} change The last that was seen.
 *
 * @typedef {object} Report
 * @property {number} id
 * @property {[string, string][]} facts
 * @property {Heap | null} heap
 * @property {FaceReport[]} faces
 * @property {Pin[]} pins
 * @property {Device[]} devices
 * @property {{name: string, bytes: number, text: string}[]} files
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
 * @property {Scoreboard | null} scoreboard
 * @property {object | null} position
 * @property {Choice | string | null} thoughts An AI tile's last choice, or why there is none.
 * @property {Record<string, number>} faults
 * @property {Crash[]} crashes
 * @property {LogLine[]} log
 * @property {Report | null} report
 * @property {Variable[] | string | null} variables Or why there are none.
 * @property {Watch[]} watches
 * @property {number} watchCommands How many the table has obeyed or refused.
 * @property {{tile: number, us: number, cause: string, by: "tick" | "other"} | null} stop The call
 *   that paused the table.
 * @property {string} run Changes whenever the timeline starts again.
 * @property {{code: string, reply: string}[]} replies
 * @property {string | null} noRepl Why this page has none.
 * @property {Frames | null} frames
 * @property {Spark[]} traffic
 * @property {Spark[]} drops
 * @property {number[]} tree For each tile, a bit for each face that the tree crosses.
 * @property {([number, number, boolean, boolean] | null)[]} group For each tile in a group: its q and r,
 *   whether it leads, and whether it is stable.
 */

export {};
