#import "lib/kit.typ": *

#let lab = "10-sgemm-tiled"
#let starter = recording(lab, "starter.csv")
#let reference = recording(lab, "reference.csv")
#let (slow, fast) = (starter, reference).map(file => pick(file, task: "sgemm"))

// One phase of the handout's product with TILE = 2, for the thread at y = 1, x = 0.
#let phase(number, sums) = canvas(760, 220, size: 21pt, {
  let a = ((1, 2, 3, 0), (4, 5, 6, 0))
  let b = ((1, 0), (2, 1), (0, 3), (0, 0))
  let shade(step, mine, colour) = {
    if calc.quo(step, 2) != number { if step == 3 { faint } else { white } } else {
      if mine { colour } else { colour.lighten(70%) }
    }
  }
  matrix(40, 78, `a`, a, side: 44, fill: (row, col) => shade(col, row == 1, orange.lighten(30%)))
  outline-box(40 + 88 * number, 78, 88, 88)
  words(260, 122, [×])
  matrix(304, 34, `b`, b, side: 44, fill: (row, col) => shade(row, col == 0, green.lighten(45%)))
  outline-box(304, 34 + 88 * number, 88, 88)
  arrow((430, 122), (520, 122))
  matrix(
    560, 78, [the sums so far], sums, side: 44,
    fill: (row, col) => if (row, col) == (1, 0) { pale-blue } else { white },
  )
})

#show: lab-deck.with(lab, [Fetch once, and use many times], [
  The rest of the course is about one problem, the matrix product, since it has reuse to offer at
  every level of the machine. Today's level is shared memory. Students need barriers and banks from
  lab 06, and intensity from lab 08. The worked examples are for an H100. Allow about 45 minutes.
])

#puzzle(from: starter)[Plenty of arithmetic, and little data][
  Two 2048 × 2048 matrices: 17 billion FLOPs, on only 50 MB.
  #figures(
    (num(slow.peer_rate), [GFLOPS for NVIDIA's cuBLAS]),
    (num(slow.rate), [GFLOPS with a thread for each result]),
  )
  #point[It has millions of threads, and every access is coalesced. \ What is it waiting for?]
][
  SGEMM is the customary name for a matrix product in fp32. Have the room place it on the roofline:
  17 billion over 50 million is 341 FLOPs a byte, far to the right of any card's ridge. So it should
  be limited by the lanes. The catch is in which bytes we counted.
]

#slide[A result needs a row and a column][
  #beside(widths: (auto, 1fr), canvas(340, 330, {
    cells(176, 4, 8, 8, 19, 19, fill: (_, col) => if col == 5 { pale-green } else { white })
    cells(4, 174, 8, 8, 19, 19, fill: (row, _) => if row == 2 { pale-orange } else { white })
    cells(
      176, 174, 8, 8, 19, 19,
      fill: (row, col) => if (row, col) == (2, 5) { blue } else { white },
    )
    words(166, 30, [`b`: k × n], side: right)
    words(4, 160, [`a`: m × k], side: left)
    arrow((158, 221), (268, 221))
    arrow((280, 158), (280, 210))
  }))[
    ```c
    for (int i = 0; i < k; i++)
        sum += a[row * k + i]
             * b[i * n + col];
    ```
    - `c` is m × n, so the work is 2mnk FLOPs.
    - A trip asks for 8 bytes, for 2 FLOPs.
  ]
][
  This layout, with `b` above and `a` to the left, puts each result where its row and its column
  cross. We use it for the rest of the course. Ask who else needs the orange row: every result in
  that row of `c`. Yet each thread fetches it for itself.
]

#slide[The problem has the intensity, and the kernel wastes it][
  #rows(
    "lrr",
    ([at 2048 × 2048], [FLOPs a byte], [3,352 GB/s can feed]),
    ([each float moved once], [341], [far more than the peak]),
    ([the ridge of an H100], [20], [66,900 GFLOPS]),
    ([what the starter asks for], [*0.25*], [*838 GFLOPS*]),
  )
  #point[The starter asks for each float 2048 times. It waits for the caches.]
][
  Someone should object that the starter measured more than 838. It does so because the caches
  answer nearly all of its requests, and they have a speed limit too. The cure is to ask less often,
  by keeping what has been fetched where we can reach it.
]

#slide[Neighbouring results want the same floats][
  #beside(widths: (auto, 1fr), canvas(340, 330, {
    cells(176, 4, 8, 8, 19, 19, fill: (_, col) => if col >= 4 { pale-green } else { white })
    cells(4, 174, 8, 8, 19, 19, fill: (row, _) => if row < 4 { pale-orange } else { white })
    cells(
      176, 174, 8, 8, 19, 19,
      fill: (row, col) => if row < 4 and col >= 4 { blue } else { white },
    )
    words(166, 30, `b`, side: right)
    words(4, 160, `a`, side: left)
  }))[
    A `TILE` × `TILE` square of `c` needs only `TILE` rows and `TILE` columns.

    Here 16 results need 4 + 4 strips, \ and not 16 + 16.

    #point[Give the square to one block, \ and share what it fetches.]
  ]
][
  The work grows with the area of the square, and the data with its side. That is the whole idea,
  and labs 11, 13 and 14 only repeat it at other levels. Each fetched float is wanted by `TILE`
  threads. Whole rows are too long for shared memory, which leads to the next slide.
]

#slide[Move along k in phases][
  #beside(widths: (auto, 1fr), canvas(340, 330, size: 21pt, {
    cells(
      176, 4, 3, 3, 50, 50,
      fill: (row, col) => if col == 1 { pale(row) } else { white },
      label: (row, col) => if col == 1 { row },
    )
    cells(
      4, 174, 3, 3, 50, 50,
      fill: (row, col) => if row == 1 { pale(col) } else { white },
      label: (row, col) => if row == 1 { col },
    )
    cells(
      176, 174, 3, 3, 50, 50,
      fill: (row, col) => if (row, col) == (1, 1) { blue } else { white },
    )
    words(166, 30, `b`, side: right)
    words(4, 160, `a`, side: left)
    arrow((156, 249), (224, 249))
    arrow((251, 156), (251, 222))
  }))[
    In each phase, the block
    + copies two tiles to shared memory,
    + waits at a barrier,
    + does `TILE` FMAs in each thread,
    + and waits again.
  ]
][
  In a phase, the block holds one tile of `a` and one of `b`, with the same number. Each thread
  copies one float of each, and then does `TILE` FMAs from shared memory. Its sum stays in a
  register through all the phases, and is stored once at the end. The intensity rises from 1/4 to
  `TILE`/4.
]

#example[Phase 0, with TILE = 2 and k = 3][
  #phase(0, ((5, 2), (14, 5)))
  #point[The thread at y = 1, x = 0 adds 4 × 1 + 5 × 2 = *14*.]
][
  The outlined squares are in shared memory. Our thread copied cell `[1][0]` of each: the 4 and
  the 2. It uses the 5 and the 1 as well, which other threads copied, so there has to be a barrier
  in between. Have the room work out the other three sums. The grey cells lie outside the matrices.
]

#example[Phase 1 sticks out][
  #phase(1, ((5, 11), (14, 23)))
  #point[
    A cell outside `a` or `b` gets a 0, so the inner loop needs no test. \ Our thread adds 6 × 0 + 0
    × 0.
  ]
][
  The zeros add nothing. They are the executed FLOPs of lab 01 that are not useful. Over both phases
  the block has fetched 12 floats, where the starter asks for 24. Note that a thread has two jobs:
  it copies for the whole block, and sums for itself. One that lies outside `c` must still copy.
]

#question[How often is a float fetched?][
  The matrices are 1024 × 1024, and `TILE` is 16. \ How many times is one element of `a` read from
  global memory?
  #choices[once][16 times][64 times][1024 times]
][
  C. An element of `a` is needed by one row of `c`. That row crosses 1024 ÷ 16 = 64 tiles, and each
  of those blocks fetches it once. B is how often each fetch is used, and D is the starter. Tiling
  divides the traffic by `TILE`, and does not bring it down to once, since blocks share nothing with
  each other.
]

#slide[The tiles are used again, so there are two hazards][
  #timeline(
    13,
    pitch: 54,
    marks: ((3, [all written]), (8, [all read])),
    (
      [a fast warp], (0, 2, pale-orange, [copy 0]), (2, 1, faint, none),
      (3, 3, pale-blue, [multiply 0]), (6, 2, faint, [waits]), (8, 2, pale-orange, [copy 1]),
    ),
    (
      [a slow warp], (1, 2, pale-orange, [copy 0]), (5, 3, pale-blue, [multiply 0]),
      (9.5, 2, pale-orange, [copy 1]),
    ),
  )
  - Do not read a cell before it has been written.
  - Do not overwrite a cell before it has been read.
  #point[Each hazard needs its own barrier.]
][
  The first barrier is the one from lab 06. The second is new, and is the one that people leave out.
  A kernel without it often gives right answers on a real GPU, since the warps happen to stay close
  together. The simulator reports the race whatever the output.
]

#slide[Next, read the inner loop][
  A published kernel, on an early card with a peak of 345.6 GFLOPS:
  #canvas(760, 70, size: 20pt,
    cells(4, 10, 1, 8, 94, 50, fill: (_, i) => if i == 7 { orange } else { faint },
      label: (_, i) => {
    if i == 7 [*FMA*] else [other]
  }))
  #figures(([43.2], [GFLOPS predicted: 345.6 ÷ 8]), ([46.49], [GFLOPS, as its authors measured]))
  #point[List what one trip needs, and see what runs out first.]
][
  One instruction in eight was an FMA, and the others took issue slots, as the loop did in lab 04.
  Counting instructions predicted the speed to within 8%, with no profiler. Once global memory is
  out of the way, this is how to find the next limit.
]

#slide[What a trip needs, and what an SM has][
  ```c
  sum += a_tile[y][i] * b_tile[i][x];    // two loads, and one FMA
  ```
  #canvas(760, 190, size: 20pt, {
    words(0, 10, [In each cycle, an H100's SM can:], side: left)
    for (row, (count, what, label)) in (
      (4, [issue 4 instructions], [issue]),
      (4, [do 4 warps' FMAs], [FMA]),
      (1, [serve 1 pass of shared memory], [pass]),
    ).enumerate() {
      words(290, 56 + 52 * row, what, side: right)
      cells(306, 36 + 52 * row, 1, count, 100, 42, fill: pale(row), label: label)
    }
  })
][
  These are three separate budgets. For each, divide what the SM has by what one warp's FMA needs,
  and the smallest result is the limit. Do not do the sum here, as it is the second prediction. The
  number of passes for each load has to come first.
]

#predict[Three predictions][
  + With `TILE` = 32, a warp is one row of the block. How many passes does its load of
    `a_tile[y][i]` take? And of
    `b_tile[i][x]`? \ Do the tiles need a spare column?
  + Which of the three limits does the inner loop meet first, and at how many GFLOPS? The peak is
    66,900.
  + The kernel now asks global memory for 32 times fewer bytes. \ How many times faster will it be?
][
  Give five minutes. For the first, remind them to freeze the warp: which of x, y and i differ
  between its threads? Take a show of hands on the third before you show the next slide.
]

#slide[Larger tiles are faster][
  #plot(lab, "tiles")
][
  Both lines give a block a square of `c`. The one with shared memory wins once the tile is large
  enough to pay for its barriers. The other rises too, which is the handout's first question.
  Compare the top of this axis with cuBLAS on the puzzle's slide: there is a long way to go, and
  that is lab 11.
]

#assignment(lab, from: (starter, reference))[
  Tile `sgemm`, for any `m`, `n` and `k` from 1 up.
  + *Whole tiles.* `TILE` = 32, and `threadIdx.x` picks the column.
  + *Any size.* Round up, fill with zeros, and guard the final store.
  From *#num(slow.rate) GFLOPS* to the reference's *#num(fast.rate)*, which is #percent(fast.ratio,
  1) of cuBLAS.
][
  It takes two to three hours. After the first step the grader should pass the whole tiles and find
  fault with the other shapes, which is the expected half-way point. `c` holds rubbish at first, so
  the kernel must store to it, and not add. Students should keep their kernel, since lab 11 starts
  from it.
]
