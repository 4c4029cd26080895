#import "lib/kit.typ": *

#let lab = "11-sgemm-registers"
#let tiled = recording("10-sgemm-tiled", "reference.csv")
#let reference = recording(lab, "reference.csv")
#let (before, after) = (tiled, reference).map(file => pick(file, task: "sgemm"))

// One step along k for a 2 x 2 patch.
#let step(x, name, a, b, sums) = {
  words(x + 140, 10, strong(name))
  cells(x + 110, 34, 1, 2, 56, 46, fill: pale-green, label: (_, j) => b.at(j))
  cells(x + 42, 92, 2, 1, 56, 46, fill: pale-orange, label: (i, _) => a.at(i))
  cells(x + 110, 92, 2, 2, 56, 46, fill: pale-blue, label: (i, j) => sums.at(i).at(j))
  words(x + 32, 138, `a`, side: right)
  words(x + 232, 57, `b`, side: left)
}

// The banks that 8 lanes use for a load of 16 bytes each, where lane x starts at column
// `stride * x`.
#let wide-banks(title, stride) = canvas(760, 32 + 28 * calc.quo(stride, 4) + 22, {
  let floor = 32 + 28 * calc.quo(stride, 4)
  words(0, 12, title, side: left)
  cells(
    0, floor, 1, 32, 23.75, 20, fill: faint,
    label: (_, bank) => text(grey, size: 14pt, str(bank)),
  )
  for x in range(8) {
    let pass = calc.quo(stride * x, 32)
    cell(
      23.75 * calc.rem(stride * x, 32), floor - 28 * (pass + 1), 95, 28,
      if pass == 0 { pale-blue } else { pale-red }, [x = #x],
    )
  }
})

#show: lab-deck.with(lab, [Fewer threads, each doing more], [
  Lab 10 ended far below cuBLAS, limited by shared memory. This lecture applies the same idea one
  level down, and gets most of the way. It also ends the belief that more occupancy is always
  better. The worked examples are for the SM of an H100. Allow about 45 minutes.
])

#puzzle(from: (tiled, reference))[The same FMAs, on the same lanes][
  #figures(
    (num(after.rate), [GFLOPS for today's kernel, \ with 512 threads on an SM]),
    (num(before.rate), [GFLOPS for lab 10's, \ which fills the SM with threads]),
  )
  #point[How can fewer threads be #times(after.rate, before.rate) times as fast?]
][
  Lab 10's kernel did all that we have taught. It hardly touches DRAM, has no bank conflict, and
  runs at full occupancy. Today's leaves three quarters of an H100's places for threads empty. Ask
  the room what limited lab 10, since they have worked that out. Each figure is at the size that its
  lab grades: 2048³ for lab 10, and 4096 × 4096 × 2048 today.
]

#slide[Shared memory cannot feed the lanes][
  #canvas(760, 220, size: 20pt, {
    words(0, 14, [In one cycle, shared memory delivers *32 floats*], side: left)
    cells(0, 34, 1, 32, 23, 23, fill: pale-green)
    words(0, 96, [and the lanes can do *128 FMAs*.], side: left)
    cells(
      0, 116, 4, 32, 23, 23,
      fill: (row, col) => if row == 0 and col < 16 { orange } else { white },
    )
  })
  #point[Each float loaded has to serve *four* FMAs. In lab 10 it served half of one.]
][
  With two loads for each FMA, 32 floats are enough for the 16 orange lanes. It is the roofline
  again, with shared memory as the slope, and a ridge at four FMAs a float. The only memory that is
  fast enough for all of the lanes is their own registers.
]

#slide[Give each thread a patch of results][
  #plot(lab, "patch")
  #point[An r × c patch loads r + c floats, for r × c FMAs.]
][
  For one step along k, the thread loads a piece of a column of `a` and a piece of a row of `b`, and
  multiplies each with each. That is an outer product. As with lab 10's tile, the work grows with
  the area and the loads with the side. The loop along k is now the outer one.
]

#example[A 2 × 2 patch, with k = 2][
  #canvas(760, 200, size: 22pt, {
    step(40, [step 0], (1, 3), (5, 6), ((5, 6), (15, 18)))
    arrow((320, 138), (420, 138))
    step(440, [step 1], (2, 4), (7, 8), ((19, 22), (43, 50)))
  })
  #point[Each step loads 4 floats for 4 FMAs. The last sum is 18 + 4 × 8 = 50.]
][
  The sums start at 0. Check one the usual way: row 0 of `a` is 1, 2, column 0 of `b` is 5, 7, and
  5 + 14 is 19. Each sum gets the same products in the same order as before. Only the order among
  the sums has changed, so that a loaded float is used up before it is dropped.
]

#question[Which patch loads least?][
  A thread has registers for 36 sums. Which shape needs the fewest loads from shared memory for each
  step along k?
  #choices[6 × 6][3 × 12][1 × 36][all the same]
][
  A. All do 36 FMAs, and they load 12, 15 and 37 floats. So a float serves 3, 2.4 and 0.97 FMAs. A
  long thin patch can never pass one FMA for each float, however long it is. Ask whether 6 × 6 is
  enough to feed the lanes: not quite, as we need four.
]

#slide[Tiles within tiles][
  #canvas(760, 300, {
    cells(
      10, 30, 4, 4, 50, 50,
      fill: (row, col) => if (row, col) == (1, 3) { pale-blue } else { white },
    )
    cells(
      280, 30, 16, 16, 12.5, 12.5,
      fill: (row, col) => if (row, col) == (5, 15) { orange } else { pale-blue },
    )
    cells(550, 30, 8, 8, 25, 25, fill: pale-orange)
    for (from, top, bottom, to) in ((210, 80, 130, 280), (480, 92.5, 105, 550)) {
      wire((from, top), (to, 30), stroke: dashed)
      wire((from, bottom), (to, 230), stroke: dashed)
    }
    for (x, name, words-below) in (
      (110, [*the grid*: all of `c`], [operands in \ global memory]),
      (380, [*a block*: 128 × 128], [16 × 16 threads; operands \ in shared memory]),
      (650, [*a thread*: 8 × 8], [operands and sums \ in registers]),
    ) {
      words(x, 12, name)
      words(x, 262, words-below)
    }
  })
  #caption[At a depth of 8, each operand's tile has 1024 floats: one `float4` for a thread to copy.]
][
  Each level reuses what it takes from the one before. The block's tile has grown from 32 to 128 on
  a side, with a quarter of the threads, so global traffic falls as well. Stress that which floats a
  thread copies has nothing to do with which it multiplies. Keeping those two sets of indices apart
  is most of the work.
]

#slide[Registers have no addresses][
  #beside[
    ```c
    #pragma unroll
    for (int i = 0; i < 4; i++)
        total += v[i];
    ```
    #canvas(360, 90, {
      cells(20, 10, 1, 4, 80, 40, fill: pale-green, label: (_, i) => raw("R" + str(4 + i)))
      words(180, 72, [every index is known: *registers*])
    })
  ][
    ```c
    // `which` is an argument

    total += v[which];
    ```
    #canvas(360, 90, {
      cell(20, 10, 320, 40, pale-red, [global memory, behind the caches])
      words(180, 72, [known only at run time: *local memory*])
    })
  ]
  #point[Every loop over the patch has to be unrolled.]
][
  An instruction names its registers, so an array can live in them only if the compiler knows every
  index. Otherwise it goes to local memory, which is private to the thread, but is no nearer than
  any other global memory. The source looks the same either way. The grader reports it as
  `local-memory`.
]

#example[Registers run out][
  An SM has 65,536 registers for all of its threads.
  #timeline(
    12,
    axis: none,
    names: 190,
    ([32 for a thread], ..range(8).map(i => (1.5 * i, 1.5, pale(i), [block]))),
    ([64 for a thread], ..range(4).map(i => (3 * i, 3, pale(i), [block]))),
    ([128 for a thread], ..range(2).map(i => (6 * i, 6, pale(i), [a block of 256 threads]))),
  )
  ```c
  __global__ void __launch_bounds__(256, 2) sgemm_kernel(...)
  ```
  #point[65,536 ÷ (256 × 2) = 128 for each thread. What does not fit is _spilled_.]
][
  Registers are traded against threads. The rows are 100%, 50% and 25% occupancy.
  `__launch_bounds__` tells the compiler how many blocks to leave room for, and it keeps to that by
  spilling to local memory if it must. No thread can have more than 255. An 8 × 8 patch takes 64 for
  its sums alone.
]

#slide[Lay the tiles out for wide loads][
  #canvas(760, 250, {
    words(120, 10, `a_tile[row][step]`)
    cells(60, 30, 8, 4, 30, 22, fill: (_, step) => if step == 1 { orange } else { white })
    words(120, 230, [8 loads of one float])
    arrow((230, 118), (350, 118))
    words(290, 86, [transpose it \ as you store])
    words(540, 10, `a_tile[step][row]`)
    cells(400, 62, 4, 8, 35, 28, fill: (step, _) => if step == 1 { orange } else { white })
    for half in range(2) { outline-box(400 + 140 * half, 90, 140, 28) }
    words(540, 230, [2 loads of four floats])
  })
  #point[
    The compiler merges four loads if they are neighbours, \ and the first is at a multiple of 16
    bytes.
  ]
][
  Every load takes an issue slot from the FMAs, so we want few and wide ones. Orange is what one
  thread needs of `a` for one step. It is a column, so store the tile turned. The floats of `b` are
  neighbours already. Declare both tiles with `__align__(16)`. The handout also pads the rows of
  `a_tile` by four, which keeps the stores apart and the rows aligned.
]

#slide[Split the patch, to keep clear of bank conflicts][
  A load of 16 bytes is served 8 lanes at a time.
  #wide-banks([Thread x owns columns 8x to 8x + 7, and loads the first four: *2 passes*], 8)
  #v(6pt)
  #wide-banks([It owns 4x to 4x + 3, and four more that are half a tile away: *1 pass*], 4)
  #point[A thread's results need not be next to each other.]
][
  Grey boxes are the 32 banks. Eight lanes with four floats each could just fill them. With a solid
  patch, lanes 4 apart are 32 floats apart, and half of the banks stand idle. With two runs of four,
  each load is one unbroken row. The same rule has to be used again when the results are stored.
]

#slide[Fetch a phase early][
  #timeline(
    15,
    axis: none,
    ([global loads], ..range(3).map(i => (5 * i, 2, pale-orange, [fetch #i]))),
    ([FMAs], ..range(3).map(i => (5 * i + 2, 3, pale-blue, [multiply #i]))),
  )
  #caption[With few warps, nobody covers the wait. So let the next floats wait in registers:]
  #timeline(
    15,
    (
      [global loads], (0, 2, pale-orange, [fetch 0]),
      ..range(1, 4).map(i => (3 * i - 1, 2, pale-orange, [fetch #i])),
    ),
    ([FMAs], ..range(4).map(i => (3 * i + 2, 3, pale-blue, [multiply #i]))),
  )
][
  The lengths are a sketch. Recall from lab 05 that a warp stops at the first use of a load, and not
  at the load. So start the next phase's loads before multiplying, and store them to the tiles
  afterwards. It costs 8 registers. This is a pipeline of two stages, and lab 13 makes it longer.
]

#predict[Three predictions][
  + If shared memory is the limit, what share of the peak can patches of \ 1 × 1, 4 × 4, 8 × 4 and 8
    × 8 reach?
  + How many bytes does a block fetch from global memory in a phase, for how many FLOPs? An H100's
    ridge is at 20 FLOPs a byte.
  + The kernel needs a little under 128 registers. What happens to its speed if you ask for three
    blocks on an SM?
][
  Give five minutes. For the third, ask for a direction and a size, and take a show of hands: more
  occupancy sounds like a good thing. The first and the third are in `measured/sgemm-patches.csv`,
  and the next slide plots them.
]

#slide[What each step is worth][
  #plot(lab, "patches")
][
  Each bar changes one thing from the bar above, and the first five have tiles 16 deep. The size of
  the patch does most of the work, and the layout and the early fetch add the rest. The last bar is
  the same source, with room asked for three blocks. Ask the room to work out how many registers
  that leaves, and where the others went.
]

#assignment(lab, from: reference)[
  + *Patches* of 8 × 8, on any shape. Start from your kernel of lab 10.
  + *Layout:* transpose and pad the tile of `a`, and split the patch.
  + *Wide copies,* where the rows are aligned.
  + *Fetch early,* and leave room for two blocks.
  The reference measures *#num(after.rate) GFLOPS*, which is #percent(after.ratio, 1) of cuBLAS.
][
  It takes about three hours. Steps 1 to 3 earn the 60 points for predicted speed, with no GPU, and
  step 4 is for the measured speed. The grader reports step 1's copies as `uncoalesced` until
  step 3. Warn about that step: a row starts at a multiple of 16 bytes only if the rows' length is a
  multiple of 4, and the grader tries others. One function that loads four floats of any matrix
  keeps that in one place.
]
