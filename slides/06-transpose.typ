#import "lib/kit.typ": *

#let lab = "06-transpose"
#let starter = recording(lab, "starter.csv")
#let reference = recording(lab, "reference.csv")
#let direct = recording(lab, "transpose-direct.csv")
#let rate(reads, writes) = pick(direct, warp_reads: reads, warp_writes: writes).gb_per_s

#show: lab-deck.with(lab, [Shared memory, barriers and banks], [
  Until now every thread has worked alone. Today the threads of a block work together, which brings
  a new memory, a new kind of bug and a new way to be slow. Every later lab uses all three. Students
  need sectors and bytes in flight from lab 05. Allow about 45 minutes.
])

#puzzle(from: direct)[The same bytes as a copy][
  ```c
  out[row * cols + col] = in[row * cols + col];    // a copy
  out[col * rows + row] = in[row * cols + col];    // a transpose
  ```
  #figures(
    (num(rate("row", "row")), [GB/s for the copy]),
    (num(rate("row", "column")), [GB/s for the transpose]),
  )
  #point[Swap the indices to mend the store, and you break the load. \ How can both be coalesced?]
][
  Both kernels move one float in each thread, and do no arithmetic. Ask lab 05's question of each of
  the four accesses: when `col` goes up by one, how far does the address move? Three move by one
  float, and one by a whole row. The handout compares with NVIDIA's own copy, which is faster still.
]

#slide[A row of `in` is a column of `out`][
  #canvas(760, 280, {
    for (x, name, is-row) in ((40, `in`, true), (440, `out`, false)) {
      words(x + 140, 10, name)
      cells(x, 28, 8, 8, 35, 26, label: (row, col) => {
        if is-row and row == 2 { col } else if not is-row and col == 2 { row }
      }, fill: (row, col) => {
        if is-row {
          if row == 2 { pale-blue } else { white }
        } else if col == 2 { pale-blue } else { pale-red }
      })
    }
    arrow((330, 93), (430, 93))
    words(180, 260, [8 threads read *1 sector*])
    words(580, 260, [and write to *8 sectors*])
  })
  #point[A whole warp reads 4 sectors, and writes to 32.]
][
  The matrices are row-major, so each row of this picture is one sector of 8 floats. Numbers are
  threads. Red cells are in a sector that the store touches and does not fill. No choice of indices
  can help, so long as the thread that reads an element is also the one that writes it. Let the room
  find that hidden assumption.
]

#slide[Blocks can have two dimensions][
  #canvas(760, 220, {
    words(420, 10, [`threadIdx.x`, from 0 to 31 →])
    words(128, 124, [`threadIdx.y`, \ from 0 to 7], side: right)
    cells(
      140, 28, 8, 32, 17, 24,
      fill: (y, _) => if y == 2 { orange } else if calc.even(y) { white } else { paper },
    )
    words(692, 88, [a warp], side: left)
  })
  ```c
  transpose_kernel<<<blocks, dim3(32, 8)>>>(...);    // 256 threads
  ```
  #point[Warps are cut along x first, so x should run along a row of memory.]
][
  The second dimension is only a convenience for indexing. The hardware numbers the threads with x
  changing fastest, and takes them 32 at a time. With a width of 32, a warp is all the threads that
  have one y.
]

#slide[Let another thread do the writing][
  #plot(lab, "tile")
  #point[`__shared__ float tile[TILE][TILE];` exists once for each block.]
][
  Shared memory is on the SM, and the program manages it. All the threads of a block see the same
  array. It starts as rubbish, and is gone when the block ends. It has no sectors, so it is the
  place to change direction. Follow the letters: the warp reads e, f, g, h and writes b, f, j, n,
  and both are rows in global memory.
]

#example[Follow the threads with y = 1][
  #canvas(760, 130, {
    for (x, name, rows, cols, row, col) in ((190, `in`, 3, 2, 2, 1), (450, `out`, 2, 3, 1, 2)) {
      words(x - 12, 62, name, side: right)
      cells(x, 62 - 20 * rows, rows, cols, 46, 40,
        fill: (r, c) => if (r, c) == (row, col) { pale-blue } else { white }, label: (r, c) => {
          if (r, c) == (row, col) [#(4 * r), #(4 * c)]
        })
    }
    arrow((282, 112), (565, 112), (565, 96))
    words(756, 62, [4 × 4 tiles, and \ their corners], side: right)
  })
  #rows(
    "ccccc",
    ([x], [reads `in` at], [into], [then takes], [and writes `out` at]),
    ..range(4).map(
      x => (
        [#x], [(9, #(4 + x))], raw("tile[1][" + str(x) + "]"), raw("tile[" + str(x) + "][1]"),
        [(5, #(8 + x))],
      ),
    ),
  )
][
  There are two transposes here: the tile moves to its mirror position, and its contents are turned.
  In the second and last columns only the column changes, so both global accesses run along a row.
  Check one element aloud: `tile[2][1]` came from (10, 5), and goes to (5, 10). Ask who put it in
  the tile.
]

#slide[Warps run in no fixed order][
  #timeline(
    12,
    axis: none,
    ([warp 1], (0, 2.5, pale-blue, [fills row 1]), (2.5, 3.2, pale-red, [reads `tile[2][1]`])),
    ([warp 2], (4.5, 2.5, pale-blue, [fills row 2]), (7, 3.2, pale-orange, [reads its column])),
  )
  #caption[A _race_: warp 1 reads rubbish, on some runs.]
  #timeline(
    12,
    marks: ((7, `__syncthreads()`),),
    (
      [warp 1], (0, 2.5, pale-blue, [fills row 1]), (2.5, 4.5, faint, [waits]),
      (7, 3.2, pale-orange, [reads `tile[2][1]`]),
    ),
    ([warp 2], (4.5, 2.5, pale-blue, [fills row 2]), (7, 3.2, pale-orange, [reads its column])),
  )
  #caption[A _barrier_: nobody goes on until the whole block has arrived.]
][
  The cell that warp 1 wants is filled by another warp, which may not even have started. A race is a
  read and a write of one cell, by different threads, with nothing to put them in order. It may give
  the right answer a thousand times. The simulator looks for the missing barrier itself, so it
  reports the race even then.
]

#slide[At the edge, a tile sticks out][
  #canvas(760, 230, {
    let reads(y, x) = y < 2 and x < 5
    for (left, name, busy, fill) in (
      (90, [threads that read], reads, pale-blue),
      (470, [threads that write], (y, x) => reads(x, y), pale-orange),
    ) {
      words(left + 96, 10, name)
      cells(left, 30, 6, 6, 32, 32, fill: (y, x) => if busy(y, x) { fill } else { white })
    }
    words(376, 126, [2 × 5 elements, \ in one block \ of 6 × 6])
  })
  - A thread with nothing to read may have something to write.
  - Test the load and the store separately, and let everyone reach the barrier.
][
  The habit from earlier labs is to return at once when a thread is out of range. Point at a cell
  that is white on the left and orange on the right, and ask what becomes of its element. This slip
  passes on every multiple of the tile, which is why the grader tries sizes such as 65 × 63.
]

#slide[Shared memory has 32 banks][
  Float number i is in bank i % 32, and a bank delivers one float in a _pass_.
  #bank-map([thread t reads `s[t]`], t => t)
  #bank-map([`s[4 * t]`: a _bank conflict_], t => 4 * t)
  #bank-map([`s[5]`: the very same float is shared], t => 5)
][
  Grey boxes are banks, and each thread is stacked on the bank that it needs. The tallest stack is
  the number of passes. With a stride of 4, only 8 banks work, and each has four different floats to
  deliver. Threads that want the very same float get it together. As with sectors, look at one warp
  at one instruction.
]

#question[How many passes?][
  Thread t of a warp reads `s[3 * t]`, from an array of floats in shared memory.
  #choices[1][2][3][32]
][
  A. Most will say 3, by analogy with the stride of 4, or with sectors. Have them list the banks: 0,
  3, and so on to 30, and then 33 is bank 1. The threads go round three times, and land in a new
  bank each time. The next slide shows it.
]

#slide[A larger stride can be a better one][
  #bank-map(`s[2 * t]`, t => 2 * t)
  #bank-map(`s[3 * t]`, t => 3 * t)
  #v(8pt)
  #point[A column of `tile[32][32]` has a stride of 32: one bank, and 32 passes.]
][
  Distance does not matter in shared memory, only the remainder by 32. Any odd stride meets every
  bank. Now turn to the tile: reading down a column is the worst case there is. Ask how to make that
  stride odd, and someone will propose the next slide.
]

#slide[A spare column moves each row by one bank][
  #plot(lab, "banks")
  #point[With rows of 33 floats, cell `[r][c]` is in bank (r + c) % 32.]
][
  The toy has four banks, so that it fits. The spare column is never read or written. It only
  changes where each row starts, at a cost of 3% more shared memory. Rows still meet every bank, and
  now columns do too.
]

#predict[Two predictions][
  + A copy touches 4 + 4 sectors for each warp, and the starter 4 + 32. \ What speed does that
    predict for the starter? And for its mirror image, which reads down a column and writes along a
    row?
  + How many passes does it take to read 32 cells of a column, if the tile's rows are 64, 65, 66, 72
    or 80 floats long? \ Which of those will slow the transpose down?
][
  Give four minutes. The handout takes 3,000 GB/s for a copy on an H100. The measurements are in
  `transpose-direct.csv` and `transpose-tiles.csv`, in the lab's `measured/` folder. Each holds a
  surprise that one of the handout's questions takes up, so leave them for the lab.
]

#slide[What each step is worth][
  #plot(lab, "steps")
][
  The tile mends the sectors, and the spare column mends the banks. The last bar is lab 05 again:
  with one float for each thread, too few bytes are in flight. Each cure uncovers the next limit,
  which is how tuning usually goes. These kernels take whole tiles only, so they have no test at the
  edges. The next slide shows how to add that test and keep the speed.
]

#slide[Start all the loads together][
  ```c
  for (int i = 0; i < TILE / 8; i++) {         // a fixed count
      const int y = threadIdx.y + 8 * i;
      tile[y][x] = is_inside ? in[...] : 0;    // in place of an if
  }
  ```
  #timeline(
    12,
    pitch: 32,
    ([with `if`], ..range(3).map(i => (4 * i, 4, pale-red, [load #(i + 1)]))),
    ..range(3).map(i => (if i == 0 [with `? :`] else [], (0.3 * i, 4, pale-blue, [load #(i + 1)]))),
  )
  #point[The compiler needs a loop that it can unroll, with no branch in it.]
][
  Several elements for each thread put more bytes in flight only if their loads overlap. With an
  `if` round the load and the store, a thread waits for each load before it starts the next. So
  count the loop from 0 to a constant, and store 0 in the cells that lie outside the matrix. Those
  cells never reach `out`, since the second loop keeps its test. The timeline is a sketch.
]

#assignment(lab, from: (starter, reference))[
  Make `transpose` nearly as fast as a copy, for any `rows` and `cols`.
  + *Tile.* Get it right on shapes that are neither square nor multiples of 32.
  + *Pad.* Remove the bank conflicts.
  + *More bytes in flight.* Move a 64 × 64 tile with 64 × 8 threads.
  + *Start all the loads together.* Use a fixed count, and load with no `if`.
  From *#num(starter.rows.first().rate) GB/s* to the reference's
  *#num(reference.rows.first().rate)*.
][
  It takes about two hours. Advise drawing one tile on paper, with unequal sides, before writing any
  index. Square matrices hide a swap of `rows` and `cols`. The stretch task removes the conflicts
  with no spare column, which is an idea that lab 13 needs. Steps 1 to 3 earn the 60 points for
  predicted speed, with no GPU.
]
