#import "lib/kit.typ": *

#let lab = "13-tensor-gemm"
#let starter = recording(lab, "starter.csv")
#let reference = recording(lab, "reference.csv")
#let loop = recording("12-tensor-peak", "reference.csv")
#let (slow, fast) = (starter.rows.first(), reference.rows.first())

// A square of 16 rows and 2 chunks, with the lane that gives each address. `piece` is that of a
// half and a chunk.
#let square(x, name, piece) = {
  words(x + 90, 10, name)
  for row in (0, 7, 8, 15) {
    words(x - 8, 38 + 17.4 * row, text(grey, size: 15pt)[row #row], side: right)
  }
  let piece-at(row, chunk) = piece(calc.quo(row, 8), chunk)
  cells(x, 29, 16, 2, 90, 17.4, fill: (row, chunk) => pale(piece-at(row, chunk)),
    label: (row, chunk) => {
      text(size: 15pt)[lane #(8 * piece-at(row, chunk) + calc.rem(row, 8))]
    })
}

#show: lab-deck.with(lab, [A project in moving data], [
  Lab 12's loop had nothing to load. This lecture puts the same instruction into a real matrix
  product, where nearly all of the work is in feeding it. There are three new tools: `ldmatrix`, the
  swizzle and `cp.async`. Students need labs 11 and 12. Allow about 50 minutes.
])

#puzzle(from: (loop, starter))[The faster unit loses][
  #figures(
    (num(pick(loop, task: "mma_fp16").rate), [GFLOPS for `mma.sync`, \ with nothing to load]),
    (num(slow.rate), [GFLOPS for the same instruction, \ in a real product]),
  )
  #point[On an H100, lab 11's kernel does better with no tensor cores at all. How?]
][
  The starter is lab 12's kernel with a loop along k, loading its fragments straight from global
  memory. By now the room should reach for the roofline at once. Raising the flat roof ten times has
  moved the ridge ten times to the right, and the memory is what it was.
]

#slide[The problem, and its unit][
  #canvas(760, 250, size: 20pt, {
    for (x, name, rows, cols, mark, fill) in (
      (10, [`a`: m × k, fp16], 6, 8, (row, _) => row == 2, pale-orange),
      (290, [`b`: n × k, fp16], 6, 8, (row, _) => row == 4, pale-green),
      (600, [`c`: m × n, fp32], 6, 6, (row, col) => (row, col) == (2, 4), blue),
    ) {
      words(x + 12 * cols, 10, name)
      cells(
        x, 28, rows, cols, 24, 20,
        fill: (row, col) => if mark(row, col) { fill } else { white },
      )
    }
    words(246, 88, text(size: 16pt)[× \ transpose])
    arrow((500, 88), (586, 88))
    cells(10, 200, 1, 8, 44, 36, fill: pale-orange, label: text(size: 16pt)[half])
    wire((10, 88), (10, 200), stroke: dashed)
    wire((34, 88), (34, 160), (362, 200), stroke: dashed)
    words(380, 218, [a _chunk_: 8 halves, 16 bytes, one `uint4`], side: left)
  })
  #point[c = a × transpose(b), and everything moves in chunks.]
][
  Each result is a row of `a` times a row of `b`, as in lab 12. A neural network's layers keep their
  weights this way, and it lets both operands be handled by the same code. `n` and `k` are multiples
  of 8, so a row is a whole number of chunks. A chunk is also one row of lab 12's piece.
]

#slide[Lab 11's plan, but a warp owns the patch][
  #canvas(760, 310, {
    cells(
      10, 30, 4, 4, 50, 50,
      fill: (row, col) => if (row, col) == (1, 3) { pale-blue } else { white },
    )
    cells(
      280, 30, 2, 2, 100, 100,
      fill: (row, col) => if (row, col) == (0, 1) { pale-orange } else { pale-blue },
      label: (row, col) => [warp #(2 * row + col)],
    )
    cells(550, 30, 4, 8, 25, 50, fill: pale-orange)
    for (from, top, bottom, to) in ((210, 80, 130, 280), (480, 30, 130, 550)) {
      wire((from, top), (to, 30), stroke: dashed)
      wire((from, bottom), (to, 230), stroke: dashed)
    }
    for (x, name, below) in (
      (110, [*the grid*: all of `c`], [a _phase_ is 64 deep, \ which is 8 chunks]),
      (380, [*a block*: 128 × 128], [copies 32 KiB a phase \ to shared memory]),
      (650, [*a warp*: 64 × 64], [4 × 8 tiles of sums: \ `float sums[4][8][4]`]),
    ) {
      words(x, 12, name)
      words(x, 266, below)
    }
  })
][
  Set this beside the same picture in lab 11. The block's tile is the same size, but it has only
  four warps, and each lane holds 128 sums. A phase brings 128 rows of `a` and 128 of `b`, of 128
  bytes each. The arithmetic now leaves a tenth of the time for each load, so every level has to be
  done well.
]

#slide[A slice: 8 squares in, and 32 products][
  #beside(widths: (auto, 1fr), canvas(340, 330, {
    cells(
      84, 4, 1, 4, 62, 62,
      fill: (_, j) => if j == 2 { green.lighten(40%) } else { pale-green }, label: `b`,
    )
    cells(
      4, 80, 4, 1, 62, 62,
      fill: (i, _) => if i == 1 { orange } else { pale-orange }, label: `a`,
    )
    cells(
      84, 80, 4, 8, 31, 62,
      fill: (i, j) => if i == 1 and calc.quo(j, 2) == 2 { mid-blue } else { pale-blue },
    )
  }))[
    A warp takes a phase in four _slices_, each 16 deep.
    - It loads 4 squares of 16 × 16 from `a`, and 4 from `b`.
    - A square of `b` is two tiles.
    - It multiplies each with each.
  ]
][
  This is lab 11's outer product, with a tile wherever there was a float. One square of each makes
  the two dark products. A square of `a` is used 8 times while it is in registers, and a tile of `b`
  4 times.
]

#slide[`ldmatrix` fills a fragment in one load][
  #canvas(760, 270, {
    words(200, 10, [*what lanes give*: a row's address])
    for row in range(8) {
      words(66, 44 + 29 * row, [lane #row], side: right)
      arrow((72, 44 + 29 * row), (118, 44 + 29 * row))
    }
    cells(120, 30, 8, 1, 200, 29, fill: pale-blue, label: [a chunk])
    arrow((340, 146), (460, 146))
    words(600, 10, [*what lanes get*: a word each])
    cells(480, 30, 8, 4, 60, 29, fill: pale-blue, label: (g, t) => 4 * g + t)
  })
  #point[Lanes 8i to 8i + 7 give the rows of piece i. All get their word in register i.]
][
  One piece is drawn, and the instruction moves four. The surprise is that a lane does not pass the
  address of what it gets: lane 1 points to row 1, and receives a word of row 0. The right-hand side
  is lab 12's layout, so the result can go straight into `mma.sync`. The eight rows may be anywhere
  in shared memory.
]

#example[The addresses choose the order][
  #canvas(760, 310, {
    square(120, [`a`: go down first], (half, chunk) => half + 2 * chunk)
    square(490, [`b`: go across first], (half, chunk) => 2 * half + chunk)
    outline-box(120, 29 + 17.4 * 13, 90, 17.4)
    outline-box(580, 29 + 17.4 * 5, 90, 17.4)
  })
  #caption[
    Slice 1 is chunks 2 and 3. Lane 13 gives `&tile[13][2]` for `a`, and `&tile[5][3]` for `b`.
  ]
][
  Lane 13 is 8 + 5, so it gives row 5 of piece 1, which is orange. For `a`, `mma.sync` wants the
  bottom left second. A square of `b` is two tiles, and each product wants the left and right of
  one, in neighbouring registers. Any other order is still right if you pick the registers to match,
  but costs a copy for every product.
]

#slide[A piece is a column, and columns conflict][
  #canvas(760, 280, {
    words(420, 10, [a row of the tile is 128 bytes: once round the 32 banks])
    for row in range(8) { words(70, 44 + 27 * row, [row #row], side: right) }
    cells(
      84, 30, 8, 8, 84, 27,
      fill: (_, chunk) => if chunk == 2 { pale-red } else { white },
      label: (_, chunk) => [chunk #chunk],
    )
    cells(
      84, 252, 1, 32, 21, 22,
      fill: (_, bank) => if calc.quo(bank, 4) == 2 { pale-red } else { faint },
      label: (_, bank) => text(size: 14pt, str(bank)),
    )
    words(70, 263, [bank], side: right)
  })
  #point[All eight rows of a piece are in the same four banks: *8 passes*.]
][
  A piece is 128 bytes, so it could be served in one pass. This is the column of lab 06's tile, with
  chunks for floats. Someone will propose padding, and it would work. We take another way, which
  wastes no memory, and is the one that lab 14's hardware uses.
]

#slide[Swizzle: keep chunk j of row i at place j ^ (i % 8)][
  #plot(lab, "swizzle")
][
  The sign is C's exclusive or. Each row is shuffled in its own way. Follow the orange chunk: it
  lies at places 2, 3, 0, 1, 6, 7, 4, 5, which are all different. Then read along row 5: it still
  holds every chunk once, so copying a row meets no conflict either. The rule is used twice, where a
  copy lands and where a load reads. Global memory is not swizzled.
]

#question[Where is chunk 6 of row 11?][
  Chunk j of row i is at place `j ^ (i % 8)` in its row.
  #choices[place 1][place 3][place 5][place 13]
][
  C. 11 % 8 is 3, and binary 110 ^ 011 is 101. A adds and wraps round, which would be another sound
  swizzle, but is not this one. D forgets the % 8, and leaves the row. Then ask which chunk is at
  place 6 of that row. It is chunk 5, since exclusive or undoes itself.
]

#slide[`cp.async` copies with no register between][
  #canvas(760, 190, size: 20pt, {
    for (y, name) in ((4, [lab 11]), (112, `cp.async`)) {
      words(0, y + 32, name, side: left)
      cell(120, y, 160, 64, pale-red, [global memory])
      cell(596, y, 160, 64, pale-green, [shared memory])
    }
    cell(368, 4, 140, 64, pale-orange, [registers])
    arrow((282, 36), (366, 36))
    arrow((510, 36), (594, 36))
    words(324, 20, [load])
    words(552, 20, [store])
    arrow((282, 144), (594, 144))
    words(438, 126, [a chunk, while the thread goes on])
  })
  - The chunk may arrive at any time until the thread waits for it.
  - That wait covers only the thread's *own* copies.
  #point[So wait, and then meet at a barrier, before anybody reads.]
][
  Fetching early into registers would take 64 for each thread here, beside 128 sums. The starter
  wraps the instruction as `start_copy`, which can also write zeros for a chunk that lies outside
  the matrix. A T4 has no `cp.async`. There the wrapper is a load and a store, and the students'
  code does not change.
]

#slide[Two stages: fill one while you multiply the other][
  #let (fill, use) = (pale-orange, pale-blue)
  #timeline(
    14,
    axis: none,
    names: 90,
    (
      [one stage], ..range(3).map(i => (5 * i, 2, fill, [copy #i])),
      ..range(2).map(i => (5 * i + 2, 3, use, [multiply #i])),
    ),
  )
  #timeline(
    14,
    names: 90,
    pitch: 52,
    marks: range(4).map(i => (2 + 3 * i, [wait; barrier])),
    (
      [stage 0], (0, 2, fill, [copy 0]), (2, 3, use, [multiply 0]), (5, 2, fill, [copy 2]),
      (8, 3, use, [multiply 2]), (11, 2, fill, [copy 4]),
    ),
    (
      [stage 1], (2, 2, fill, [copy 1]), (5, 3, use, [multiply 1]), (8, 2, fill, [copy 3]),
      (11, 3, use, [multiply 3]),
    ),
  )
  #point[A _stage_ is a tile of `a` and a tile of `b`. Two are 64 KiB.]
][
  The lengths are a sketch. Read down any moment of the lower picture: one stage is being
  multiplied, and the other filled. The first copy comes before the loop. There is now only one
  barrier in a phase, and the handout asks why that is enough.
]

#slide[More than 48 KiB has to be asked for][
  ```c
  // in the kernel: `stage` is your struct of two tiles
  extern __shared__ stage stages[];
  ```
  ```c
  // on the host
  cudaFuncSetAttribute(hgemm_kernel,
      cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  hgemm_kernel<<<grid, threads, bytes>>>(...);
  ```
  #point[Leave out the attribute, and the launch fails, as in lab 02.]
][
  An array whose size is in the source may have 48 KiB at most. Dynamic shared memory gets its size
  from a third argument of the launch, and the host must also raise the kernel's limit. A T4 allows
  64 KiB, which is just enough. Larger blocks leave room for fewer on an SM.
]

#predict[Three predictions][
  An SM starts four products every 6 cycles. \ Its shared memory delivers 128 bytes a cycle.
  + How many FLOPs does the starter get from each byte of global memory? A warp of it owns 16 × 32.
    And a block of 128 × 128?
  + With the tensor cores at full speed, what share of the time is shared memory busy? Work it out
    for patches of 64 × 64, 32 × 32 and 16 × 32.
  + What does that limit the first of those to with no swizzle, in TFLOPS?
][
  Give seven minutes, in pairs. For the second, count the squares and the products in one slice, and
  turn each into cycles. It is lab 10's method of listing what a trip needs. The next two slides
  show the measurements.
]

#slide[What each step is worth][
  #plot(lab, "steps")
][
  Each bar adds one idea to the bar above. None of them changes a single product. Ask which gain is
  smaller than the room expected, and leave the reason to the handout's fourth question. This kernel
  is written to be varied, so its last bar is a little below the reference.
]

#slide[Large patches still matter][
  #plot(lab, "patches")
][
  All of these have `cp.async` and two stages, and only the patch of a warp or the layout changes.
  Have students hold their shares of shared memory's time against the first four bars, and their
  limit against the last. Leaving out the swizzle costs more than any choice of patch here.
]

#assignment(lab, from: (starter, reference))[
  Write `hgemm`. The starter wraps the four instructions that you need.
  + *One stage,* with `start_copy` and `load_matrices`. Get every shape right.
  + *Swizzle,* where you copy and where you load.
  + *Two stages.*
  From *#num(slow.rate) GFLOPS* to the reference's *#num(fast.rate)*, which is #percent(fast.ratio,
  1) of cuBLAS.
][
  This is a project of about five hours, and the first step is most of it. Steps 1 and 2 earn the 60
  points for predicted speed, with no GPU. Every loop that indexes the sums or the fragments must be
  unrolled. On Hopper, cuBLAS uses lab 14's instructions, so it is out of reach here.
]
