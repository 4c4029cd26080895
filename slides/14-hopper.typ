#import "lib/kit.typ": *

#let lab = "14-hopper"
#let starter = recording(lab, "starter.csv")
#let reference = recording(lab, "reference.csv")
#let (old, new) = (starter, reference).map(file => pick(file, task: "wgmma_peak"))
#let gemm = pick(reference, task: "hopper_gemm")

#show: lab-deck.with(lab, [Threads stop doing the work, and start directing it], [
  In this last lab the tensor cores fetch their own operands, and a copy engine moves the tiles.
  What is left for the threads is to keep the two in step. Only an H100 or an H200 runs these
  instructions, but the simulator does too. Students need lab 13. Allow about 50 minutes.
])

#puzzle(from: (starter, reference))[Faster than a loop with nothing to load][
  #figures(
    (num(old.rate), [GFLOPS for lab 12's loop, \ which does nothing but products]),
    (num(gemm.peer_rate), [GFLOPS for cuBLAS, which has \ to fetch its matrices as well]),
  )
  #point[Our loop stops at #percent(old.ratio, 1) of the peak. What does the library know?]
][
  Lab 12 showed that no number of warps or chains passes this share, so it is a limit of the
  instruction. cuBLAS does more work and is faster, so it must use another. There is a second puzzle
  for the end of the lecture: once we do reach the peak, the rate depends on which numbers we
  multiply.
]

#slide[`wgmma`: one product for four warps][
  #canvas(760, 250, {
    words(430, 10, [the sums: 64 × 256, in the registers of a _warpgroup_])
    for warp in range(4) { words(94, 50 + 40 * warp, [warp #warp], side: right) }
    cells(
      108, 30, 4, 32, 20, 40,
      fill: (warp, tile) => if warp + tile == 0 { navy } else { pale(warp) },
    )
    arrow((118, 222), (118, 194))
    words(
      108, 236, [Each small tile is 16 × 8, as for one `mma.sync`. A lane has `float sums[32][4]`.],
      side: left,
    )
  })
  #point[64 × 256 × 16 is *524,288 FLOPs*, and fills all four tensor cores for 128 cycles.]
][
  A warpgroup is four warps, of which the first has a number that is a multiple of 4. They issue the
  instruction together. It does the work of 128 of lab 12's products, and the dark tile is one of
  those. Each tile is dealt out over the lanes as before, so students can store the sums with the
  code that they have.
]

#slide[It reads its operands from shared memory][
  #canvas(760, 200, size: 20pt, {
    for (y, name) in ((4, `mma.sync`), (116, `wgmma`)) {
      words(0, y + 32, name, side: left)
      cell(110, y, 150, 64, pale-green, [shared memory])
      cell(616, y, 140, 64, pale-red, [tensor cores])
    }
    cell(400, 4, 130, 64, pale-orange, [fragments])
    arrow((262, 36), (398, 36))
    arrow((532, 36), (614, 36))
    words(330, 18, `ldmatrix`)
    arrow((262, 148), (614, 148))
    words(438, 130, [a _descriptor_ says where the tile is])
  })
  - The tiles are lab 13's: chunk j of row i is at place `j ^ (i % 8)`.
  - The hardware undoes the swizzle. It takes `i % 8` from the address, \ so a tile must start at a
    multiple of 1,024 bytes.
][
  There are no fragments to load, and no registers spent on them. The starter's wrapper builds the
  descriptor from a pointer to a chunk in the tile's first row, which the swizzle leaves in place.
  Eight rows of 128 bytes are 1,024, which is where the alignment comes from.
]

#slide[It only starts the product][
  #timeline(
    12,
    axis: none,
    (
      [the warps], (0, 1.3, faint, [begin]),
      ..range(4).map(i => (1.3 + 0.5 * i, 0.5, pale(i), none)), (3.3, 1.5, faint, [commit]),
      (4.8, 5.8, white, [await]), (10.6, 1.4, faint, [go on]),
    ),
    ([tensor cores], ..range(4).map(i => (1.8 + 2.2 * i, 2.2, pale(i), [product #i]))),
  )
  #rows(
    "lll",
    ([after], [and before], [call]),
    ([threads store to a tile], [the barrier], `publish()`),
    ([you clear the sums], [the first product], `pin(sums)`),
    ([the last product], [you read the sums], [`await_products<0>()`, `pin(sums)`]),
    ([a product reads a tile], [it is filled again], [a wait for that group]),
  )
  #caption[The simulator checks the two about tiles. *It cannot check those about the sums.*]
][
  It is lab 02's launch, inside a kernel: the call returns, and the work goes on. A phase 64 deep is
  four products, committed as one group. `publish` lets the tensor cores see ordinary stores. `pin`
  stops the compiler from moving a use of the sums, which it does not know are changing. A GPU may
  punish a slip here only now and then.
]

#slide[TMA: a copy that addresses itself][
  #canvas(760, 270, {
    words(170, 10, [a matrix, described once in a _map_])
    cells(
      20, 30, 4, 5, 60, 50,
      fill: (row, col) => if (row, col) == (3, 2) { pale-blue } else { white },
    )
    cell(140, 230, 60, 34, faint, [0])
    outline-box(140, 180, 60, 84)
    dot(140, 180)
    arrow((206, 246), (400, 246), (400, 150), (516, 150))
    words(420, 104, [one thread asks for \ a _box_, by its corner])
    words(630, 10, [in shared memory])
    cells(520, 30, 12, 8, 28, 19, fill: (row, place) => {
      if row >= 7 { faint } else if place.bit-xor(row) == 2 { mid-blue } else { pale-blue }
    })
  })
  #point[It arrives swizzled, with zeros for whatever lies outside the matrix.]
][
  In lab 13 every thread worked out 16 addresses in a phase, tested them and swizzled them. The
  tensor memory accelerator does all of that. The host makes the map, and passes it to the kernel by
  value. This box sticks out at the bottom, so its grey rows are zeros. The darker cells are one
  chunk of each row, after the swizzle.
]

#example[An mbarrier counts threads and bytes][
  #rows(
    "lrrl",
    ([what happens], [threads missing], [bytes missing], [round]),
    ([set up for 1 thread], [1], [0], [0]),
    ([it arrives, expecting two boxes], [0], [49,152], [0]),
    ([the box of `a` is there: 128 rows], [0], [32,768], [0]),
    ([the box of `b` is there: 256 rows], [*0*], [*0*], [*0 ends*]),
    ([the next round begins by itself], [1], [0], [1]),
  )
  #point[Anybody can wait for a round, without arriving.]
][
  `__syncthreads` cannot wait for a copy engine, so we need a new kind of barrier. It is a
  `uint64_t` in shared memory. A row of a box is 128 bytes, so the two are (128 + 256) × 128. The
  boxes may come in either order. Arriving and waiting are separate acts, which is what lets
  different warps do different jobs.
]

#question[How many bytes should it expect?][
  A box is 128 rows of 128 bytes. \ At the bottom of the matrix, only 40 of its rows exist.
  #choices[5,120][11,264][16,384][either A or C]
][
  C. A box always brings all its bytes, and the zeros count. Ask what follows from a wrong number.
  With too many, the round never ends, and a GPU hangs. With too few, it may end before the tile is
  whole. The simulator says what a barrier is still waiting for, so students should use it first.
]

#slide[A producer, consumers, and a ring between them][
  #plot(lab, "ring")
][
  The warps no longer all do the same thing. One, the producer, only starts copies. The two
  warpgroups, or consumers, only multiply, and each has 64 of the block's 128 rows. This is the
  bounded buffer of an operating systems course. The picture is one moment, with the ring full.
]

#slide[Each stage has two barriers][
  #canvas(760, 270, size: 20pt, {
    cell(10, 90, 220, 90, pale-orange, [*the producer* \ starts the loads])
    cell(530, 90, 220, 90, pale-blue, [*the consumers* \ multiply])
    cell(320, 20, 120, 50, paper, `full`)
    cell(320, 200, 120, 50, paper, `empty`)
    arrow((120, 88), (120, 45), (318, 45))
    arrow((442, 45), (640, 45), (640, 88))
    arrow((640, 182), (640, 225), (442, 225))
    arrow((318, 225), (120, 225), (120, 182))
    words(214, 26, [1 thread, and the bytes])
    words(540, 26, [they wait for it])
    words(546, 244, [8 warps arrive])
    words(214, 244, [it waits for them])
  })
  #point[Phase p uses stage p % 4, in round p / 4 of that stage's barriers.]
][
  These are the two hazards of lab 10: do not read before it is written, and do not overwrite before
  it has been read. Each now has its own barrier, and only those who need to wait do so. A consumer
  must wait for its products before it arrives at `empty`. In round 0 the stage is empty already, so
  the producer does not wait.
]

#example[Phase 6 uses stage 2, in round 1][
  #timeline(
    9.3,
    names: 80,
    pitch: 52,
    marks: ((4.3, [`empty[2]`, round 0]), (7.3, [needs `full[2]`, round 1])),
    ..range(4).map(stage => (
      [stage #stage],
      (0.1 * stage, 1.3, pale-orange, [fill #stage]),
      (1.3 + stage, 1, pale-blue, [use #stage]),
      (2.3 + stage, 1.3, if stage == 2 { orange } else { pale-orange }, [fill #(stage + 4)]),
      (5.3 + stage, 1, if stage == 2 { mid-blue } else { pale-blue }, [use #(stage + 4)]),
    )),
  )
  #point[Nobody waits for long, unless the ring is full or empty.]
][
  Follow the dark boxes. The producer waits for round 0 of `empty[2]`, which ends when all 8
  consumer warps have finished phase 2. It announces the bytes and starts two loads. When they are
  there, round 1 of `full[2]` ends, well before the consumers want it. The blue boxes join end to
  end, so the tensor cores never stop. The lengths are a sketch.
]

#slide[The last limit is power][
  #flow(
    ([bits that \ change], [a transistor takes \ energy to switch]),
    ([more \ power], [up to the \ card's limit]),
    ([a lower \ clock], [chosen by \ the card]),
    ([a lower \ peak], [with the \ same code]),
    height: 76,
  )
  #point[
    Report a share of the peak _at the clock that you measured_, \ and say what the inputs were.
  ]
][
  Every limit so far could be counted from the source. This one depends on the data, and on how long
  the card has been busy. It brings the course back to lab 03: the clock is the one factor of the
  peak that is not built in. There a card ran above its listed clock, and here it runs below.
]

#predict[Three predictions][
  + How many bytes of shared memory does a product of 64 × 256 × 16 read? What share is that of 128
    a cycle? And 64 × 32 × 16, in an eighth of the time?
  + A block owns 128 × 256 of `c`. For how many cycles does a phase keep the tensor cores busy? If a
    stage takes 1,400 cycles to fill, what share of the time are they busy with one stage, and how
    many do you need?
  + The peak loop runs on zeros, and on random numbers. \ Which differ: FLOPs for each cycle, the
    clock, GFLOPS?
][
  Give seven minutes, in pairs. A product takes 128 cycles, and a phase is 64 deep. The second is
  Little's law for the last time. The next two slides check the second and the third.
]

#slide[How long must the ring be?][
  #plot(lab, "stages")
][
  With one stage, filling and multiplying take turns. Each further stage puts another copy in
  flight, until the wait is covered. Ask why we do not simply take eight: a stage is 48 KiB, and an
  SM has room for four.
]

#slide[The same kernel, on different numbers][
  #plot(lab, "power")
][
  Every point is within a few percent of the peak at its own clock, so nothing about the code differs.
  Ask which point a vendor would quote, and which a user would get. Benchmarks that fill their
  matrices with zeros, or run for a few milliseconds, measure the top left corner.
]

#slide[The course, in one table][
  #rows(
    "lll",
    ([the limit], [count], [labs]),
    ([latency], [operations, bytes or stages in flight], [04, 05, 12, 14]),
    ([issue slots], [instructions that are not the work], [04, 08]),
    ([global memory], [sectors, and FLOPs a byte], [05, 08, 09, 10]),
    ([shared memory], [passes, and reuse in registers], [06, 11, 13]),
    ([taking turns], [atomics on one address], [07]),
    ([power], [nothing: measure the clock], [03, 14]),
  )
][
  The instructions of this lab will be replaced, as lab 12's were. The method will not: count the
  work, divide by a limit, predict, measure, and explain the gap. Ask each student for the
  prediction that they got most wrong during the course, and what the model had left out.
]

#assignment(lab, from: reference)[
  + `wgmma_peak.cu`: one warpgroup, with its tiles filled once. \ The reference reaches
    *#percent(new.ratio, 1, digits: 1)* of the peak.
  + `hopper_gemm.cu`: one stage, filled by TMA.
  + The ring: a producer warp, four stages, and the blocks' order. \ The reference measures
    *#num(gemm.rate) GFLOPS*, which is #percent(gemm.ratio, 1) of cuBLAS.
][
  This is a project of about six hours. Each starter begins with the wrappers that it needs, so
  students should read those first. The 60 points for predicted speed need no GPU, and take
  everything but the blocks' order. A wrong count at an mbarrier hangs a GPU, so advise
  `--backend sim` until the answer is right.
]
